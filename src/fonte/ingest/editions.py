"""Reads from a document's name and first lines which edition of what it is."""

import re
from datetime import date
from pathlib import PurePosixPath

from fonte.domain.content import Document
from fonte.domain.records import Edition
from fonte.text.codes import lookup_key
from fonte.text.glossary import detect_language
from fonte.text.mentions import codes_in
from fonte.text.phrases import Cue, outermost, phrasebook
from fonte.text.words import fold, has_digit, plain, word_spans, words

_COVER = 400  # characters in which a document introduces itself
_SUBTITLE = 300
_REVISION = re.compile(r"[ .:]*(\d{1,3}(?:\.\d+)*[a-zA-Z]?|[A-Z])(?![\w-]|[./]\d)")
_SHORT_REVISION = re.compile(r"(?i)(?<![a-z\d])(?:v|r|rev|ver)[ .]?(\d{1,2}(?:\.\d+)*[a-z]?)(?![a-z\d])")
_DOTTED = re.compile(r"(?<![\w.])\d+(?:\.\d+)+[a-z]?(?![\w.])")
_DATE = re.compile(r"(?<![\dA-Z])(20\d\d)(?:[-. ]?(0[1-9]|1[0-2])(?:[-. ]?([0-2]\d|3[01]))?)?(?![\dA-Za-z])")
_SERIAL = re.compile(r"(?=[\w-]*\d{3})[A-Za-z\d]+(?:-(?=\w*[A-Za-z])[A-Za-z\d]+|(?<=[A-Za-z])-\d+|-0\d+)*")


def read_edition(file: str, document: Document) -> Edition:
    path = PurePosixPath(file)
    name = plain(path.stem).replace("_", " ")
    opening = " ; ".join(p.text for p in document.passages[:2] if p.kind == "prose")[:_COVER]
    cover = plain(f"{document.title} ; {document.front[:_COVER]}")
    step = max(1, len(document.passages) // 30)
    language = detect_language(" ".join(passage.text[:130] for passage in document.passages[::step]))

    revision, name = _revision_in_name(name, document)
    revision = revision or _stated_revision(cover)[0] or _stated_revision(plain(document.front), tight=True)[0]
    if revision and len(name.split()) > 1:  # "manual B", where the cover says "revision B"
        name = " ".join(name.split()[:1] + [word for word in name.split()[1:] if word.upper() != revision.upper()])
    issued, name = _date_in_name(name)
    states = phrasebook("documents").names(f"{name} ; {document.title} ; {path.parent}")
    types = phrasebook("documents.types").names(f"{name} ; {document.title}") or phrasebook("documents.types").names(
        f"{cover[:150]} ; {path.parent}"
    )
    serial_from, serial_to = _serial_range(f"{cover} ; {plain(opening)}")
    amends = _amended(f"{cover} ; {plain(opening)}") if "bulletin" in types else ()
    not_products = {lookup_key(code) for code in (serial_from, serial_to, revision, *amends)}
    # Under the title, a short line or two may name the models; the text beyond names anything.
    subtitle = [
        p.text for p in document.passages[:1] if p.kind == "prose" and len(p.headings) < 2 and len(p.text) < _SUBTITLE
    ]
    subject = " ; ".join([name, document.title, *(subtitle if document.title else [])])
    covered = [code for code in codes_in(subject) if lookup_key(code) not in not_products and _may_be_model(code)]
    return Edition(
        file,
        document=_document_name(path.parent, name),
        revision=revision,
        type=types[0] if types else "",
        language=language,
        issued=issued,
        applies_to=tuple({lookup_key(code): code for code in covered}.values()),
        serial_from=serial_from,
        serial_to=serial_to,
        status="draft" if "draft" in states else "withdrawn" if "withdrawn" in states else "current",
        amends=amends,
    )


def _cues(section: str, text: str) -> list[tuple[Cue, int, int]]:
    spans = word_spans(text)
    found = outermost(phrasebook(section).find([fold(text[start:end]) for start, end in spans]))
    return [(cue, spans[cue.start][0], spans[cue.end - 1][1]) for cue in found]


def _stated_revision(text: str, *, tight: bool = False) -> tuple[str, str]:
    """The revision after a word such as "Rev.", and the text without both. `tight` takes no "version" of running text."""
    for cue, start, end in _cues("cues", text):
        if cue.name == "revision" and (stated := _REVISION.match(text, end)) and not (tight and end - start > 3):
            return stated[1], text[:start] + text[stated.end() :]
    return "", text


def _revision_in_name(name: str, document: Document) -> tuple[str, str]:
    if short := _SHORT_REVISION.search(name):
        return short[1], name[: short.start()] + name[short.end() :]
    if (stated := _stated_revision(re.sub(r"(?i)(rev)-?([a-z\d])(?![a-z])", r"\1 \2", name).replace("-", " ")))[0]:
        return stated
    for dotted in _DOTTED.finditer(name):
        # "pump 1.5" may be a size, so the document has to call the number a revision, or list it as one.
        texts = (document.front, *(f"{' '.join(p.headings)} {p.text}" for p in document.passages))
        if any(dotted[0] in text and {"revision", "history"} & set(phrasebook("cues").names(text)) for text in texts):
            return dotted[0], name[: dotted.start()] + name[dotted.end() :]
    return "", name


def _date_in_name(name: str) -> tuple[date | None, str]:
    found = _DATE.search(name)
    if not found or re.search(r"\b[A-Z]{1,5}[- ]$", name[: found.start()]):  # the 2000 of a model, not a year
        return None, name
    try:
        return date(*(int(part or 1) for part in found.groups())), name[: found.start()] + name[found.end() :]
    except ValueError:
        return None, name


def _document_name(folder: PurePosixPath, name: str) -> str:
    """The same for every revision and language of a document."""

    def kept(word: str) -> bool:
        return not {"language", "draft", "withdrawn"} & set(phrasebook("documents").names(word))

    folders = [part for part in folder.parts if kept(part) and not _SHORT_REVISION.fullmatch(part)]
    return "/".join([*folders, "-".join(filter(kept, filter(None, re.split(r"[\s()-]+", name))))])


def _may_be_model(code: str) -> bool:
    key = lookup_key(code)
    dated = re.fullmatch(r"(19|20)\d\d([-./]\d\d?){0,2}|\d\d?[-./]\d\d?[-./]\d{4}", code)
    return (
        has_digit(key)
        and len(key) > 2
        and not dated
        and not _SHORT_REVISION.fullmatch(code)
        and not _DOTTED.fullmatch(code)
    )


def _serial_range(text: str) -> tuple[str, str]:
    for cue, start, end in _cues("cues", text):
        if cue.name != "serial":
            continue
        rest = re.split(r";|\.\s+[A-Z]", text[end : end + 60].lstrip(". "))[0]
        numbers = list(_SERIAL.finditer(rest))
        if not numbers or len(words(rest[: numbers[0].start()])) > 2:
            continue
        if len(numbers) > 1 and len(numbers[0][0]) == len(numbers[1][0]):
            return numbers[0][0], numbers[1][0]
        around = phrasebook("documents").names(" ".join(words(text[:start])[-3:]) + " " + rest[: numbers[0].end() + 12])
        if "serial_from" in around or "serial_to" in around:
            return (numbers[0][0], "") if "serial_from" in around else ("", numbers[0][0])
    return "", ""


def _amended(text: str) -> tuple[str, ...]:
    after = [text[end : end + 60] for cue, _, end in _cues("documents", text) if cue.name == "amends"]
    return tuple(dict.fromkeys(code for rest in after for code in codes_in(rest)[:1]))
