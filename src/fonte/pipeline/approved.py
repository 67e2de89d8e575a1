"""Recognises a question that has an approved answer. A near miss would be a wrong answer, so every word counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from weakref import WeakKeyDictionary

from fonte.domain.answer import Source
from fonte.domain.catalogue import Node
from fonte.domain.finding import Fact, Finding, say
from fonte.domain.plan import Word
from fonte.parser.clauses import split_clauses
from fonte.parser.reading import Reading
from fonte.pipeline.precedence import overriding_value
from fonte.sources.context import Context
from fonte.store.index import Part
from fonte.store.view import View
from fonte.text.codes import canonical
from fonte.text.glossary import detect_language
from fonte.text.headers import held
from fonte.text.languages import language_data
from fonte.text.phrases import occurrences, pattern
from fonte.text.words import entries, wording_key


@dataclass(frozen=True)
class _Gist:
    language: str
    wording: tuple[str, ...]
    codes: tuple[tuple[str, str], ...]  # in order: "does A replace B" is not "does B replace A"
    figures: tuple[object, ...]  # and any other word that has no synonyms
    decisive: frozenset[str]  # the kinds of small words that change a question: "not", "when", "before"
    words: tuple[Word, ...]

    def means(self, other: "_Gist") -> bool:
        if self.codes != other.codes:
            return False
        alike = (self.figures, self.decisive) == (other.figures, other.decisive) and bool(self.words)
        return self.wording == other.wording or (alike and self._within(other) and other._within(self))

    def _within(self, other: "_Gist") -> bool:
        pieces = [piece for word in other.words for piece in (word, *word.pieces)]
        terms = {term for word in pieces for term in word.wordings[0]}
        same = {wording for word in pieces for wording in word.wordings}
        return all(held(word, terms) or word.wordings[0] in same for word in self.words)


_known: WeakKeyDictionary[View, list[tuple[_Gist, Part]]] = WeakKeyDictionary()


def approved(clauses: Sequence[Reading], remembered: Sequence[Node], context: Context) -> Finding | None:
    """`remembered` is what the conversation is about, which a question without a code may mean."""
    view, filters = context.view, context.filters
    if not view.contents.approved or filters.types or filters.files:
        return None
    if view not in _known:
        _known[view] = [(_gist(_as_asked(part.facts.title, view)), part) for part in view.contents.approved]
    reading = clauses[0]
    if clauses[1:]:
        reading = Reading(" ".join(clause.sentence.original for clause in clauses), reading.sentence.language, view)
    implied = tuple(remembered) if reading.cued("pronoun") and not reading.marks else ()
    asked = _gist(reading, implied)
    fitting = [(gist, part) for gist, part in _known[view] if asked.means(gist)]
    if not fitting:
        return None
    _, part = min(fitting, key=lambda found: (found[0].wording != asked.wording, found[0].language != asked.language))
    text = part.facts.understood["answer"]
    if overriding_value(text, clauses, reading.subjects or implied, context):
        return None
    context.consults("documents")
    context.notes.append({"step": "approved", "status": "answered"})
    fact = Fact("passage", text, Source(part.file, section=part.facts.title), exact=True)
    about = reading.subjects or implied
    return Finding("answered", (say("quote", fact, text=text),), about=about, interpretation=say("query_approved"))


def _as_asked(question: str, view: View) -> Reading:
    """Split and joined again, as a question of several clauses is when it comes."""
    reading = Reading(question, detect_language(question), view)
    texts = split_clauses(reading)
    return Reading(" ".join(texts), reading.sentence.language, view) if texts[1:] else reading


def _gist(reading: Reading, implied: Sequence[Node] = ()) -> _Gist:
    sentence = reading.sentence
    codes = [(node.brand, canonical(node.name)) for node in implied]
    for mark in sorted(reading.marks, key=lambda mark: mark.start):
        codes.append((mark.node.brand, canonical(mark.node.name)) if mark.node else ("", wording_key(mark.text)))
    marked = {position for mark in reading.marks for position in mark.positions}
    found = {
        kind: {at + n for p in patterns for at in occurrences(p, sentence.folded) for n in range(len(p))} - marked
        for kind, patterns in _small_words(sentence.language).items()
    }
    small = set[int]().union(*found.values())
    words = reading.words(beside=small | marked)
    explained = marked | small | {at for word in words for at in word.positions}
    explained |= {at for measure in reading.measures for at in range(measure.start, measure.end)}
    rest = [
        token.folded
        for at, token in enumerate(sentence.tokens)
        if not (at in explained or token.stop) or (at not in marked and token.folded[:1].isdigit())
    ]
    return _Gist(
        sentence.language,
        (*sentence.folded, *(repr(measure.quantity) for measure in reading.measures)),
        tuple(codes),
        (*rest, *(measure.quantity for measure in reading.measures)),
        frozenset(kind for kind, positions in found.items() if positions and kind != "light"),
        tuple(word for word in _beyond_the_name(words, reading) if word.wordings),
    )


def _beyond_the_name(words: list[Word], reading: Reading) -> list[Word]:
    """Less the "pump" of "the pump AB-12". Elsewhere, a word of the product's name may be what is asked."""
    telling = reading.beyond(reading.subjects, words)
    starts, kept = {mark.start for mark in reading.marked("subject")}, []
    for word in reversed(words):
        if word not in telling and word.positions[-1] + 1 in starts:
            starts.add(word.positions[0])
        else:
            kept.append(word)
    return kept


@cache
def _small_words(language: str) -> dict[str, list[tuple[str, ...]]]:
    listed = language_data("approved").get(language, {})
    return {kind: [pattern(entry) for entry in entries(listing)] for kind, listing in listed.items()}
