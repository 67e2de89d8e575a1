"""Reads large: the closest passages, each with the text around it."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fonte.documents.excerpts import Excerpt, Excerpts
from fonte.documents.features import Assessed
from fonte.domain.answer import MOST_RELATED, Related
from fonte.store.view import View

_CHARS = 1300
_REACH = 14  # passages on either side
_ANCHORS = 10
_NEARNESS = 0.004  # of a passage's chance goes to each neighbour, in which its subject may go on


def related_passages(candidates: Sequence[Assessed], excerpts: Excerpts, view: View) -> tuple[Related, ...]:
    chances = {each.excerpt.found.id: each.chance for each in candidates}
    loaded = view.passages.beside(list(chances)[:_ANCHORS], _REACH)
    near = {found.id: each for found in loaded if found.passage.kind != "contents" and (each := excerpts.of(found))}
    related: list[Related] = []
    for anchor in candidates[:_ANCHORS]:
        if anchor.excerpt.found.id in near and len(related) < MOST_RELATED:
            window = _window(anchor, near, chances)
            for each in window:
                del near[each.found.id]
            found = anchor.excerpt.found
            related.append(
                Related(_text(window, anchor)[:_CHARS], found.source, view.cards.of(found.part).label or None)
            )
    return tuple(related)


def _window(anchor: Assessed, near: dict[int, Excerpt], chances: dict[int, float]) -> list[Excerpt]:
    """The likeliest of the passages around the anchor that fit, in the document's order."""
    own = anchor.excerpt.found

    def worth(excerpt: Excerpt) -> float:
        found = excerpt.found
        together = found.passage.headings == own.passage.headings
        nearness = _NEARNESS * (4 if together else 1) * (1.5 if found.id > own.id else 1) / abs(found.id - own.id)
        return (chances.get(found.id, 0.0) + nearness) / math.sqrt(max(len(found.passage.text), 60))

    around = (
        each
        for id_, each in near.items()
        if 0 < abs(id_ - own.id) <= _REACH and abs((each.found.passage.page or 0) - (own.passage.page or 0)) <= 1
        if each.found.source.file == own.source.file and (each.found.ref == own.ref)
    )
    window = [anchor.excerpt]
    for excerpt in sorted(around, key=worth, reverse=True):
        wider = sorted([*window, excerpt], key=lambda each: each.found.id)
        window = wider if len(_text(wider, anchor)) <= _CHARS else window
    return window


def _text(window: Sequence[Excerpt], anchor: Assessed) -> str:
    """A passage a line, under its heading where that changes. The source names the anchor's own."""
    if len(anchor.excerpt.found.passage.text) > _CHARS:
        lines = anchor.excerpt.lines
        window = [replace(anchor.excerpt, lines=lines[max(anchor.line - 1, 0) :])]
    shown: list[str] = []
    headings = anchor.excerpt.found.passage.headings
    for before, excerpt in zip([None, *window], window, strict=False):
        own = excerpt.found.passage.headings
        if own != headings and own:
            shown.append(own[-1])
        elif before and excerpt.found.id - before.found.id > 1:
            shown.append("…")
        shown.append(" ".join(line.text for line in excerpt.lines))
        headings = own
    return "\n".join(shown)
