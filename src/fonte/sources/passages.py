"""Searches the shelf, and narrows the best passages to the lines that answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Literal

from fonte.domain.catalogue import IndexedPassage, Node
from fonte.domain.plan import Consult
from fonte.domain.search import Candidate, CandidateSource, Scope
from fonte.errors import SourceError
from fonte.sources.context import Context
from fonte.sources.quoting import Quote, around, eligible, for_subject
from fonte.sources.search import DenseSource, KeywordSource
from fonte.sources.shelf import Shelf
from fonte.sources.support import Coverage, Signals, gives
from fonte.sources.widened import Widened
from fonte.text.codes import lookup_key
from fonte.text.headers import QUALIFIERS, dimension_of, held
from fonte.text.mentions import codes_in
from fonte.text.words import has_digit

_CANDIDATES = 24
_RESCUED = 2  # passages that the reranker did not reach, but that have the question's words
_NARROWED = 3
_SCORED_LINES = 3  # of one passage
_OUT_OF_REACH = 2.5  # strength by which a passage trails too far to be narrowed


@dataclass(frozen=True, slots=True)
class _Recorded:
    """A dense source whose cosines are kept."""

    source: CandidateSource
    cosines: dict[int, float] = field(default_factory=dict)
    name: str = "dense"
    side: Literal["graph", "documents"] = "documents"

    def search(self, query: str, limit: int) -> list[Candidate]:
        found = self.source.search(query, limit)
        for candidate in found:
            self.cosines.setdefault(candidate.id, candidate.score)
        return found


class PassageSearch:
    def __init__(self, step: Consult, nodes: Sequence[Node], shelf: Shelf, context: Context) -> None:
        self._step, self._nodes, self._shelf, self._context = step, nodes, shelf, context
        self._ours = {lookup_key(node.name) for node in nodes}
        covered = (code for part in shelf.own for code in shelf.volumes[part].edition.applies_to)
        self._siblings = set(map(lookup_key, covered)) - self._ours
        # "How is it fitted?" says too little without the product's name.
        names = [node.product.name for node in nodes[:1] if node.product and len(step.words) < 2 and step.procedure]
        self._question = " ".join([step.masked, *names])
        self._cosines: dict[int, float] = {}
        self._coverage = Coverage(step.words, ())

    def quotes(self, scopes: Sequence[Scope]) -> list[Quote]:
        """The strongest first."""
        candidates = self._retrieved(scopes)
        loaded = self._context.view.passages.load(candidate.id for candidate in candidates)
        self._coverage = Coverage(self._step.words, [found.passage.headed_text for found in loaded])
        usable = [found for found in loaded if eligible(self._step, found) and self._subject(found) is not None]
        logits = {candidate.id: candidate.logit for candidate in candidates if candidate.logit is not None}
        missing = self._missing()
        signals = {found.id: self._signals(found, missing) for found in usable}
        rescued = [
            found
            for found in sorted(usable, key=lambda f: -signals[f.id].strength)[:_RESCUED]
            if found.id not in logits
        ]
        scores = self._context.encoders.score(self._question, [found.passage.headed_text for found in rescued])
        logits |= {found.id: score for found, score in zip(rescued, scores, strict=True)}
        wholes = [
            Quote(
                found,
                found.passage.lines,
                replace(signals[found.id], passage_logit=logits[found.id], line_logit=logits[found.id]),
            )
            for found in usable
            if found.id in logits
        ]
        best = sorted(wholes, key=lambda quote: -quote.signals.strength)[:_NARROWED]
        narrowed = [
            self._narrowed(quote) for quote in best if quote.signals.strength > best[0].signals.strength - _OUT_OF_REACH
        ]
        return sorted(narrowed, key=lambda quote: -quote.signals.strength)

    def _retrieved(self, scopes: Sequence[Scope]) -> Sequence[Candidate]:
        context, vectors = self._context, self._context.view.vectors
        sources: list[CandidateSource] = []
        for scope in scopes:
            sources.append(_Recorded(DenseSource(vectors, context.encoders, scope), self._cosines))
            sources.append(Widened(KeywordSource(vectors, scope, context.language), self._step.words))
        retrieved = context.retrieve(self._question, sources, rewrite=True, limit=_CANDIDATES)
        if retrieved.failures and not retrieved.candidates:
            raise SourceError("; ".join(retrieved.failures.values()))
        return retrieved.candidates

    def _missing(self) -> float:
        words, scope = self._step.words, self._shelf.scope
        known = [part for word in words for part in word.pieces or (word,) if part.synonyms or part.text[:1].isupper()]
        counts = self._context.view.passages.counts(
            term for word in known for wording in word.wordings for term in wording
        )
        terms = {term for term, parts in counts.items() if any(scope.sees(part) for part in parts)}
        return sum(not held(word, terms) and not word.hard for word in known) / max(len(known), len(words), 1)

    def _translated(self, found: IndexedPassage) -> bool:
        volume = self._shelf.volumes.get(found.part)
        return volume is not None and volume.edition.language != self._context.language

    def _covers(self, found: IndexedPassage, text: str) -> float:
        return self._coverage(self._headed(found, text), translated=self._translated(found))

    def _headed(self, found: IndexedPassage, text: str) -> str:
        """A document's title stands over all its passages, so it shows nothing about one of them."""
        volume, headings = self._shelf.volumes.get(found.part), found.passage.headings
        titled = volume and len(headings) > 1 and headings[0] == volume.title
        return " ".join([*headings[1 if titled else 0 :][-2:], text])

    def _signals(self, found: IndexedPassage, missing: float) -> Signals:
        cosines = self._cosines.values()
        cosine = self._cosines.get(found.id, min(cosines, default=0.0))
        covered = self._covers(found, found.passage.text)
        return Signals(
            cosine=cosine,
            lead=cosine - median([*cosines, *[min(cosines, default=0.0) - 0.03] * (_CANDIDATES - len(cosines))]),
            passage_coverage=covered,
            line_coverage=covered,
            missing=missing,
            lacking=self._coverage.lacking(self._headed(found, found.passage.text)),
            breadth=math.log1p(len(self._cosines)),
            brevity=1 / (1 + len(self._step.words)),
            advice=not self._step.valued,
            valued=self._valued(found.passage.text),
            translated=self._translated(found),
            subject=self._subject(found) or 0.0,
        )

    def _valued(self, text: str) -> float:
        step = self._step
        properties = [word for word in step.words if word.kind == "property" and not word.concepts & QUALIFIERS]
        if dimensions := step.dimensions or (
            dimension_of(properties[-1]) if properties and step.valued else frozenset()
        ):
            return 1.0 if gives(text, dimensions) else -1.0
        return (0.5 if has_digit(text) else -0.5) if step.valued and (properties or step.counted) else 0.0

    def _subject(self, found: IndexedPassage) -> float | None:
        """What being about the subject adds to a passage. None when it is about another product."""
        passage, shelf = found.passage, self._shelf
        if not self._nodes:
            return -1.0 if shelf.likely and found.part not in shelf.likely and shelf.is_specific(found.part) else 0.0
        headed = _keys(" ; ".join([*passage.headings[-1:], *(value for _, value in passage.cells[:1])]))
        named = headed | _keys(f"{' ; '.join(passage.headings)} ; {passage.text}")
        if headed & self._siblings and not (headed | _keys(passage.text)) & self._ours:
            return None
        if headed & self._ours and self._siblings and self._step.procedure:
            return 2.0
        if found.part in shelf.own or named & self._ours:
            return 0.0
        # A general document may give a product's warranty, never its weight.
        dimensions = self._step.dimensions
        if self._context.view.products.known(named) or (dimensions and "time" not in dimensions):
            return None
        return -0.7 if shelf.own else -0.3

    def _narrowed(self, whole: Quote) -> Quote:
        found, encoders = whole.found, self._context.encoders
        lines = found.passage.lines
        if len(lines) == 1:
            return for_subject(whole, self._ours, self._siblings)

        def lexical(n: int) -> Signals:
            named = _keys(lines[n].text)
            subject = 0.5 if named & self._ours and self._siblings else -1.5 if named & self._siblings else 0.0
            covered, valued = self._covers(found, lines[n].text), self._valued(lines[n].text)
            return replace(whole.signals, line_coverage=covered, valued=valued, subject=whole.signals.subject + subject)

        signals = {n: lexical(n) for n in eligible(self._step, found)}
        places = sorted(signals, key=lambda n: -signals[n].strength)[: 3 * _SCORED_LINES]
        texts = {n: "\n".join([*found.passage.headings[-1:], lines[n].text]) for n in places}
        vectors = encoders.embed([self._question, *texts.values()])
        signals = {
            n: replace(signals[n], cosine=float(cosine))
            for n, cosine in zip(places, vectors[1:] @ vectors[0], strict=True)
        }
        places = sorted(signals, key=lambda n: -signals[n].strength)[:_SCORED_LINES]
        logits = encoders.score(self._question, [texts[n] for n in places])
        signals = {n: replace(signals[n], line_logit=logit) for n, logit in zip(places, logits, strict=True)}
        strengths = {n: signal.strength for n, signal in signals.items()}
        best = max(strengths, key=strengths.__getitem__)
        return Quote(found, around(self._step, found, best, strengths), signals[best])


def _keys(text: str) -> set[str]:
    return set(map(lookup_key, codes_in(text)))
