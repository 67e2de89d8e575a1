"""The codes that a passage names, and how much it is about each."""

import re

from fonte.domain.content import Passage
from fonte.text.codes import code_spans, looks_like_code, lookup_key
from fonte.text.phrases import outermost, phrasebook
from fonte.text.quantities import find_quantities
from fonte.text.words import fold, has_digit, plain, word_spans

PASSING, HEADED, DEFINED = 0, 1, 2
_LEAD = re.compile(r"\s*(\w[\w.-]*(?:(?:, ?| / ?)\w[\w.-]*){0,7})(?:\s*[:=]|\s-\s)")
_SPACED_LEAD = re.compile(r"\s*([A-Za-z]{1,4}\.? \d{1,4}[A-Za-z]?)\s*:")  # "Err 12:"
_SHORT_RANGE = re.compile(r"(\d{1,5})-(\d{1,5})")
_LONGEST_CODE = 32


def codes_in(text: str) -> list[str]:
    """Code-like strings that are not measures."""
    text = plain(text)
    spans = list(code_spans(text))
    measures = [q for q in find_quantities(text) if q.unit] if any(text[start].isdigit() for start, _ in spans) else []
    free = (text[start:end] for start, end in spans if not any(q.start <= start and end <= q.end for q in measures))
    return list(dict.fromkeys(code for code in free if len(code) <= _LONGEST_CODE))


def defined_by(line: str) -> list[str]:
    """The codes that a line explains: "E12: ...", "41, 42: ...", "Error 7 ..."."""
    line = plain(line)
    if spaced := _SPACED_LEAD.match(line):
        return [spaced[1], *labelled_codes(line)]
    lead = _LEAD.match(line)
    codes = [code for code in re.split(r", ?| / ?", lead[1]) if has_digit(code)] if lead else []
    for code in list(codes):
        if (span := _SHORT_RANGE.fullmatch(code)) and 0 < int(span[2]) - int(span[1]) < 50:
            codes += map(str, range(int(span[1]), int(span[2]) + 1))
    return codes + labelled_codes(line)


def labelled_codes(text: str) -> list[str]:
    """The codes that follow a word such as "error" or "parameter"."""
    if not has_digit(text):
        return []
    spans = word_spans(text)
    cues = outermost(phrasebook("cues").find([fold(text[start:end]) for start, end in spans]))
    following = (text[spans[cue.end][0] :] for cue in cues if cue.name == "error" and cue.end < len(spans))
    return [code[0] for rest in following if (code := re.match(r"[A-Za-z]{0,3}-?\d+(?:[.-]?[A-Za-z0-9]+)*", rest))]


def weighted_codes(passage: Passage) -> list[tuple[str, int]]:
    weights = dict.fromkeys(codes_in(passage.text), PASSING)
    weights |= {family[1]: PASSING for code in list(weights) if (family := re.fullmatch(r"(.*\d)-?[xX]{2,}", code))}
    weights |= dict.fromkeys(codes_in(" ; ".join(passage.headings)), HEADED)
    defined = labelled_codes(plain(passage.headings[-1])) if passage.headings else []
    if passage.cells:
        values = [plain(value).strip() for _, value in passage.cells]
        keys = [value for value in values[:2] if re.fullmatch(r"[\w.-]{1,12}", value) and has_digit(value)]
        defined += keys[:1] + [
            value
            for value in values
            if len(value.split()) == 1 and looks_like_code(value) and codes_in(value) == [value]
        ]
        defined += defined_by(values[0] + ":") + (codes_in(values[0]) if len(values[0]) < _LONGEST_CODE else [])
    else:
        defined += [code for line in passage.lines for code in defined_by(line.text)]
    weights |= dict.fromkeys(defined, DEFINED)
    return [(code, weight) for code, weight in weights.items() if lookup_key(code)]
