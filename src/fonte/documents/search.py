"""Searches the shelf, and narrows the best passages to the lines that answer."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from heapq import nlargest
from statistics import median

from fonte.documents.mismatch import Mismatch, is_for_other_family
from fonte.documents.quoting import Quote, around, eligible, for_subject
from fonte.documents.scope import Shelf
from fonte.documents.support import Coverage, Signals, gives
from fonte.domain.catalogue import IndexedPassage, Node
from fonte.domain.plan import Consult
from fonte.domain.search import Candidate, CandidateSource, Scope
from fonte.sources.context import Context
from fonte.sources.neighbourhood import note_sources, usual_scenario
from fonte.sources.search import DenseSource, KeywordSource, sparse_sources
from fonte.sources.widened import Widened
from fonte.text.codes import lookup_key
from fonte.text.glossary import detect_language
from fonte.text.headers import QUALIFIERS, dimension_of
from fonte.text.mentions import codes_in
from fonte.text.names import name_key
from fonte.text.words import has_digit

Lines = dict[int, dict[int, Signals]]  # by passage, then by the line's place in it

_FORMS = {"procedure": 1.0, "row": -1.0, "figure": -1.0}
_CANDIDATES = 24
_WIDEST_MARGIN = 2.5
_UNSEEN = 0.03  # how far below the worst candidate's cosine an unrelated passage would lie
_NO_RIVAL = -3.2  # the strength of a passage that is beside the point; leading such ones proves little
_SCORED_LINES = (3, 2, 1, 1)  # of the best passage, the next, and so on; twice as many are embedded
_CLOSE = 1.2  # strength within which a line is worth the encoders' time
_OUT_OF_REACH = 2.0  # strength by which a passage trails too far to be narrowed


class PassageSearch:
    def __init__(self, step: Consult, nodes: Sequence[Node], shelf: Shelf, context: Context) -> None:
        self._step, self._nodes, self._shelf, self._context = step, nodes, shelf, context
        self._ours = {lookup_key(node.name) for node in nodes}
        covered = (code for part in shelf.own for code in shelf.volumes[part].edition.applies_to)
        self._siblings = set(map(lookup_key, covered)) - self._ours
        self._question = step.masked
        self._cosines: dict[int, float] = {}
        self._coverage = Coverage(step.words, ())
        properties = [word for word in step.words if word.kind == "property" and not word.concepts & QUALIFIERS]
        implied = next(filter(None, map(dimension_of, reversed(properties))), None) if step.valued else None
        self._dimensions, self._wants_number = step.dimensions or implied, step.valued and (properties or step.counted)

    def quotes(self, scopes: Sequence[Scope]) -> list[Quote]:
        """The strongest first."""
        candidates = self._retrieved(scopes)
        loaded = self._context.view.passages.load(candidate.id for candidate in candidates)
        self._coverage = Coverage(
            self._step.words, [f"{self._title(found)} {self._headed(found, found.passage.text)}" for found in loaded]
        )
        logits = {candidate.id: candidate.logit for candidate in candidates if candidate.logit is not None}
        usual = median(logits.values()) if logits else 0.0
        # The one line that answers can be lost in a long passage, so passages compete by their best line's words.
        lines = {found.id: self._line_signals(found, logits.get(found.id, usual)) for found in loaded}
        strengths = {
            id_: max(signal.strength for signal in signals.values()) for id_, signals in lines.items() if signals
        }
        within_reach = max(strengths.values(), default=0.0) - _OUT_OF_REACH
        best = sorted(
            (found for found in loaded if strengths.get(found.id, -math.inf) > within_reach),
            key=lambda f: -strengths[f.id],
        )
        quotes = sorted(self._narrowed(best, lines, logits), key=lambda quote: -quote.signals.strength)
        least = self._context.settings.retrieval.grade_medium
        if quotes and any(
            c.id == quotes[0].found.id and c.verdict is not None and c.verdict < least for c in candidates
        ):
            return []  # a model may refuse the best passage, but never put a weaker one in its place
        if quotes and self._has_only_the_topic(quotes[0]):
            return []
        rest = [
            (found, strengths[found.id])
            for found in loaded
            if found.id in strengths and found not in best[: len(quotes)]
        ]
        rivals = [*((quote.found, quote.signals.strength) for quote in quotes), *rest]
        return [replace(quote, margin=self._margin(quote, rivals)) for quote in quotes if not self._is_mismatch(quote)]

    def _is_mismatch(self, quote: Quote) -> bool:
        step, context, volume = self._step, self._context, self._shelf.volumes.get(quote.found.part)
        if volume and is_for_other_family(step, self._nodes, quote, volume, context):
            return True
        subject = context.view.graph.subject_terms(volume) if volume else frozenset()
        language = volume.edition.language if volume else detect_language(quote.text, context.language)
        return bool(Mismatch(step, quote, subject, language, context.language))

    def _margin(self, quote: Quote, rivals: Sequence[tuple[IndexedPassage, float]]) -> float:
        """Another revision's or a bulletin's word on the same point is no rival."""
        volumes = self._shelf.volumes

        def is_rival(other: IndexedPassage) -> bool:
            if other.part == quote.found.part or not {other.part, quote.found.part} <= volumes.keys():
                return other.passage.text != quote.found.passage.text
            one, two = volumes[other.part].edition, volumes[quote.found.part].edition
            return one.document != two.document and not one.amends and not two.amends

        strongest = max([_NO_RIVAL, *(strength for other, strength in rivals if is_rival(other))])
        return min(quote.signals.strength - strongest, _WIDEST_MARGIN)

    def _retrieved(self, scopes: Sequence[Scope]) -> Sequence[Candidate]:
        context, vectors = self._context, self._context.view.vectors
        sources: list[CandidateSource] = []
        for scope in scopes:
            sources.append(DenseSource(vectors, context.encoders, scope))
            sources.append(Widened(KeywordSource(vectors, scope, context.language), self._step.words))
            sources += sparse_sources(context.view, context.encoders, scope)
        sources += note_sources(self._question, context.view, scopes[0], context.language)
        retrieved = context.retrieve(
            self._question, sources, rewrite=True, limit=_CANDIDATES, logits=True, scenario=usual_scenario(context.view)
        )
        self._cosines = dict(retrieved.source_scores.get("dense", {}))
        return retrieved.unless_failed()

    def _has_only_the_topic(self, quote: Quote) -> bool:
        """A note on X is close to "who invented X?" by every measure, with no other word of the question in it."""
        notes, text = self._context.view.notes, quote.found.passage.headed_text
        if quote.found.part not in notes.parts or quote.signals.logit > 0:
            return False
        topic = {piece for name in notes.mentioned(self._question, self._context.language).values() for piece in name}
        rest = [word for word in self._step.words if topic and not topic.issuperset(name_key(word.text))]
        return bool(rest) and not Coverage(rest, [text])(text)

    def _translated(self, found: IndexedPassage) -> bool:
        volume = self._shelf.volumes.get(found.part)
        return volume is not None and volume.edition.language != self._context.language

    def _covers(self, found: IndexedPassage, text: str) -> float:
        return self._coverage(self._headed(found, text), translated=self._translated(found))

    def _title(self, found: IndexedPassage) -> str:
        return self._shelf.volumes[found.part].title if found.part in self._shelf.volumes else ""

    def _headed(self, found: IndexedPassage, text: str) -> str:
        """A document's title stands over all its passages, so it shows nothing about one of them. A note's does."""
        headings = found.passage.headings
        titled = len(headings) > 1 and headings[0] == self._title(found)
        return " ".join([*self._context.view.notes.names_of(found.part), *headings[1 if titled else 0 :][-2:], text])

    def _line_signals(self, found: IndexedPassage, logit: float) -> dict[int, Signals]:
        """For each line that could answer, what is known before the encoders have read it alone."""
        step, passage, subject = self._step, found.passage, self._subject(found)
        if subject is None:
            return {}
        floor = min(self._cosines.values(), default=0.0)
        cosine = self._cosines.get(found.id, floor)
        others = [*self._cosines.values(), *[floor - _UNSEEN] * (_CANDIDATES - len(self._cosines))]
        whole = Signals(
            logit,
            cosine,
            lead=cosine - median(others),
            passage_coverage=self._covers(found, passage.text),
            astray=self._coverage.astray(f"{self._title(found)} {self._headed(found, passage.text)}")
            * (not self._translated(found)),
            advice=not step.valued,
            form=_FORMS.get(passage.kind, 0.0) if step.procedure else 0.0,
        )
        signals, in_heading = {}, self._coverage.phrased("".join(passage.headings[-1:]))
        for n in eligible(step, found):
            text = passage.lines[n].text
            named = _keys(text) if self._siblings else set()
            signals[n] = replace(
                whole,
                line_coverage=self._covers(found, text),
                phrased=max(self._coverage.phrased(text), in_heading),
                valued=self._valued(text),
                subject=subject + (0.5 if named & self._ours else -1.5 if named & self._siblings else 0.0),
            )
        return signals

    def _valued(self, text: str) -> float:
        if self._dimensions:
            return 1.0 if gives(text, self._dimensions) else -2.0
        return (0.5 if has_digit(text) else -0.5) if self._wants_number else 0.0

    def _subject(self, found: IndexedPassage) -> float | None:
        """What being about the subject adds to a passage. None when it is about another product."""
        passage, shelf = found.passage, self._shelf
        if not self._nodes:
            return -1.0 if shelf.likely and found.part not in shelf.likely and shelf.is_specific(found.part) else 0.0
        headed = _keys(" ; ".join([*passage.headings[-1:], *(value for _, value in passage.cells[:1])]))
        named = headed | _keys(f"{' ; '.join(passage.headings)} ; {passage.text}")
        if headed & self._siblings and not (headed | _keys(passage.text)) & self._ours:
            return None
        if self._step.part and lookup_key(self._nodes[0].name) in named:
            return 2.0 if lookup_key(self._nodes[0].name) in headed else 1.0
        if found.part in shelf.own or named & self._ours:
            return 0.0
        # A general document may give a product's warranty, never its weight.
        dimensions = self._step.dimensions
        if self._context.view.products.known(named) or (dimensions and "time" not in dimensions):
            return None
        return -0.7 if shelf.own else -0.3

    def _narrowed(self, best: Sequence[IndexedPassage], lines: Lines, scored: Collection[int]) -> list[Quote]:
        """Each encoder gets the lines of all passages in one call, which keeps its threads busy."""
        encoders, counts = self._context.encoders, list(zip(best, _SCORED_LINES, strict=False))
        if texts := self._strongest(lines, ((found, 2 * n) for found, n in counts if len(lines[found.id]) > 1)):
            vectors = encoders.embed([self._question, *texts.values()])
            lines = _measured(lines, texts, "cosine", (vectors[1:] @ vectors[0]).tolist())
        unread = ((found, n) for found, n in counts if len(found.passage.lines) > 1 or found.id not in scored)
        texts = self._strongest(lines, unread)
        lines = _measured(lines, texts, "logit", encoders.score(self._question, list(texts.values())))
        return [self._quote(found, lines[found.id]) for found, _ in counts]

    def _strongest(self, lines: Lines, counts: Iterable[tuple[IndexedPassage, int]]) -> dict[tuple[int, int], str]:
        """At most so many lines of each passage, as the encoders are to read them."""
        texts = {}
        for found, most in counts:
            strengths = {n: signals.strength for n, signals in lines[found.id].items()}
            over = dict.fromkeys([*self._context.view.notes.names_of(found.part)[:2], *found.passage.headings[-1:]])
            for n in nlargest(most, strengths, key=strengths.__getitem__):
                if strengths[n] > max(strengths.values()) - _CLOSE:
                    texts[found.id, n] = "\n".join([*over, found.passage.lines[n].text])
        return texts

    def _quote(self, found: IndexedPassage, signals: dict[int, Signals]) -> Quote:
        strengths = {n: signal.strength for n, signal in signals.items()}
        best = max(strengths, key=strengths.__getitem__)
        quote = Quote(found, around(self._step, found, best, strengths), signals[best])
        return for_subject(quote, self._ours, self._siblings)


def _measured(lines: Lines, places: Iterable[tuple[int, int]], signal: str, values: Sequence[float]) -> Lines:
    """A passage of which some lines were measured keeps only those."""
    kept: Lines = {}
    for (passage, n), value in zip(places, values, strict=True):
        kept.setdefault(passage, {})[n] = replace(lines[passage][n], **{signal: value})
    return lines | kept


def _keys(text: str) -> set[str]:
    return set(map(lookup_key, codes_in(text)))
