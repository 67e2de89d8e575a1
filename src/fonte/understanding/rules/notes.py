"""Questions about a vault's notes, and about how two products are related. Each must be the whole question."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from fonte.domain.catalogue import Node
from fonte.domain.notes import Concept
from fonte.domain.plan import Connect, ReadNotes, Step
from fonte.text.languages import language_data
from fonte.text.words import plain
from fonte.understanding.reading import LIVE_CUES, Reading
from fonte.understanding.rules.ask import Ask

_LONGEST_QUESTION = 250
_QUOTES = "\"'“”„«»「」『』《》[] "


def steps(ask: Ask) -> Iterator[Step]:
    notes, on = ask.view.notes, ask.situation.on
    if not (notes.concepts or ask.subjects[1:]) or len(ask.reading.sentence.original) > _LONGEST_QUESTION:
        return
    text = _bare(ask.reading.sentence.original).strip("¿¡?!.。 ")
    text = re.sub(rf"(?i)^(?:{_any('openings')})[ ,:]*", "", text)
    for kind in ("related", "joined"):
        for one, other in _pairs(kind, text):
            # "How is A connected to B?" asks of two products how they are wired or piped.
            if kind == "related" and (start := _product(one, ask)) and (end := _product(other, ask)) and start != end:
                yield Connect((start,), end, ask.situation)
            first, second = _concepts(one, ask), _concepts(other, ask)
            if first and second and set(first).isdisjoint(second):
                yield ReadNotes("path", first, second, on=on)
    for pair in _pairs("related", text) if not ask.subjects else ():
        for one, other in (pair, pair[::-1]):
            if (first := _concepts(one, ask)) and not _concepts(other, ask):
                yield ReadNotes("path", first, typed=_shortened(other), on=on)
    if not notes.concepts:
        return
    for tag in _slots("tagged", text):
        yield ReadNotes("tagged", typed=tag.strip(_QUOTES + "#"), on=on)
    for asks in ("links_from", "links_to", "definition"):
        for found in filter(None, (_concepts(name, ask) for name in _slots(asks, text))):
            if asks != "definition" or not _is_about_a_product(ask):
                yield ReadNotes(asks, found, on=on)


def _is_about_a_product(ask: Ask) -> bool:
    """After a question about an oil, "what is the viscosity?" asks for that oil's."""
    if any(node.product for node in ask.subjects):
        return True
    reading, remembered = ask.reading, any(node.product for nodes in ask.remembered() for node in nodes)
    return remembered and bool(reading.cued(*LIVE_CUES) or any(word.kind == "property" for word in reading.words()))


def _concepts(name: str, ask: Ask) -> tuple[Concept, ...]:
    return tuple(ask.view.notes.named(name.strip(_QUOTES)) or ask.view.notes.named(_shortened(name)))


def _shortened(name: str) -> str:
    return re.sub(rf"(?i)^(?:{_any('before_name')})|(?:{_any('after_name')})$", "", name).strip(_QUOTES)


def _product(text: str, ask: Ask) -> Node | None:
    if not ask.subjects[1:]:
        return None
    reading = Reading(text, ask.reading.sentence.language, ask.view)
    alone = len(reading.subjects) == 1 and not reading.unknown and not reading.beyond(reading.subjects, reading.words())
    return reading.subjects[0] if alone else None


def _slots(kind: str, text: str) -> Iterator[str]:
    for before, after in _forms(kind):
        if match := re.fullmatch(f"(?i){before}(?P<slot>.+?){after}", text):
            yield match["slot"]


def _pairs(kind: str, text: str) -> Iterator[tuple[str, str]]:
    """Every way to cut, since a name may itself hold the "and"."""
    for before, between, after in _forms(kind):
        if match := re.fullmatch(f"(?i){before}(?P<slot>.+?){after}", text):
            both = match["slot"]
            yield from ((both[: cut.start()], both[cut.end() :]) for cut in re.finditer(f"(?i){between}", both))


def _bare(text: str) -> str:
    """Without accents."""
    letters = "".join(c for c in unicodedata.normalize("NFD", plain(text)) if not "\u0300" <= c <= "\u036f")
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", letters))


@cache
def _forms(kind: str) -> list[list[str]]:
    """Those of all languages, since a question of two names and three small words hardly shows its own."""
    forms = (form for data in language_data("notes").values() for form in data.get(kind, ()))
    return [[f"(?:{part})" for part in _bare(form).split("_")] for form in forms]


def _any(kind: str) -> str:
    return "|".join(form[0] for form in _forms(kind))
