"""Relations that a document states, in a parts table or in so many words. They stay unvalidated until reviewed."""

from collections.abc import Iterator, Sequence
from functools import cache

from fonte.domain.content import Passage
from fonte.domain.records import Place, RelationRecord
from fonte.text.codes import code_spans, looks_like_code
from fonte.text.languages import language_data
from fonte.text.mentions import codes_in
from fonte.text.phrases import Pattern, Phrasebook, occurrences, pattern, phrasebook
from fonte.text.words import entries, plain, words

_GAP = 4  # words that may stand between those of a wording
_CODE = "_"
_TABLE_RELATIONS = ("has_spare_part", "has_accessory", "component_of")


def stated_relations(passage: Passage, language: str) -> Iterator[RelationRecord]:
    if passage.cells:
        yield from _from_row(passage)
    elif passage.kind != "contents":
        for line in passage.lines:
            yield from _from_sentence(line.text, passage.page, language)


@cache
def _wordings(language: str) -> list[tuple[str, bool, Pattern]]:
    return [
        (relation, form == "states_inverse", (*pattern(before), _CODE, *pattern(after)))
        for relation, forms in language_data("words").get(language, {}).get("relations", {}).items()
        for form in ("states", "states_inverse")
        for before, _, after in (wording.partition(_CODE) for wording in entries(forms.get(form, "")))
    ]


def _from_sentence(sentence: str, page: int | None, language: str) -> Iterator[RelationRecord]:
    codes = codes_in(sentence)
    if len(codes) < 2 or "without" in phrasebook("cues", language).names(sentence):
        return
    text, at = plain(sentence), 0
    tokens: list[str] = []
    code_at: dict[int, str] = {}
    for start, end in sorted(code_spans(text), key=lambda span: (span[0], -span[1])):
        if start >= at and text[start:end] in codes:
            tokens += words(text[at:start])
            code_at[len(tokens)] = text[start:end]
            tokens.append(_CODE)
            at = end
    tokens += words(text[at:])
    for relation, inverse, wording in sorted(_wordings(language), key=lambda found: -len(found[2])):
        if places := _in_order(wording, tokens):
            first = code_at[places[wording.index(_CODE)]]
            last = places[-1]
            for place, other in code_at.items():
                if last < place <= last + _GAP + 1:
                    last = place
                    source, target = (other, first) if inverse else (first, other)
                    yield RelationRecord(
                        source,
                        relation,
                        target,
                        validated=False,
                        method="sentence",
                        confidence=0.7,
                        quote=sentence,
                        place=Place(page=page),
                    )
            return


def _in_order(wording: Pattern, tokens: Sequence[str]) -> list[int]:
    for first in reversed(list(occurrences(wording[:1], tokens))):
        places = [first]
        for word in wording[1:]:
            after = places[-1] + 1
            offset = next(occurrences((word,), tokens[after : after + _GAP + 1]), None)
            if offset is None:
                break
            places.append(after + offset)
        else:
            return places
    return []


@cache
def _table_titles() -> Phrasebook:
    languages = language_data("words").values()
    return Phrasebook(
        {name: ",".join(data["documents"]["tables"][name] for data in languages) for name in _TABLE_RELATIONS}
    )


def _from_row(row: Passage) -> Iterator[RelationRecord]:
    headers = [header for header, _ in row.cells]
    if any("error" in phrasebook("cues").names(text) for text in (*row.headings[-1:], *headers)):
        return
    titled = [name for text in (*reversed(row.headings[-2:]), *headers) for name in _table_titles().names(text)]
    coded = [
        (header, value)
        for header, value in row.cells
        if len(value.split()) <= 2 and looks_like_code(value) and codes_in(value)
    ]
    coded.sort(key=lambda cell: not {"code"} & set(phrasebook("cues").names(cell[0])))
    if not titled or not coded or (len(coded[0][1].split()) > 1 and coded[0][1] not in codes_in(coded[0][1])):
        return

    def cell(role: str) -> str:
        named = (value for header, value in row.cells if role in phrasebook("documents").names(header))
        return next((value for value in named if value != coded[0][1] and len(value) < 6), "")

    owners = codes_in(row.headings[-1]) if row.headings else []
    for owner in owners or [""]:  # empty: whatever the document covers
        ends = (coded[0][1], owner) if titled[0] == "component_of" else (owner, coded[0][1])
        yield RelationRecord(
            ends[0],
            titled[0],
            ends[1],
            validated=False,
            position=cell("position"),
            quantity=cell("quantity"),
            method="table",
            confidence=0.8,
            quote=row.text,
            place=Place(page=row.page),
        )
