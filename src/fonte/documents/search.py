"""Searches the applicable documents, and ranks what is found by how well it answers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from fonte.documents.codes import AskedCodes
from fonte.documents.datasheets import described_models
from fonte.documents.excerpts import Excerpt, Excerpts
from fonte.documents.features import Assessed, Assessor, Features
from fonte.documents.ranking import ranked
from fonte.documents.scope import ApplicableDocuments
from fonte.documents.terms import Term, question_terms
from fonte.domain.plan import GAP, Consult
from fonte.domain.search import Candidate, CandidateSource, SourceScores
from fonte.sources.context import Context
from fonte.sources.neighbourhood import note_sources, usual_scenario
from fonte.sources.search import DenseSource, KeywordSource, sparse_sources
from fonte.sources.widened import StoreLexicon, Widened
from fonte.text.languages import language_data
from fonte.text.thesaurus import is_ordinary
from fonte.text.words import fold

_CANDIDATES = 30  # from each source
_READ_CHARS = 420  # of a passage, around its best line
_UNREAD = -6.0  # the logit of a passage that is beside the point
_MOST_DATASHEETS = 8  # documents whose models a figure may pick among


@dataclass(frozen=True)
class Found:
    candidates: list[Assessed]
    codes: AskedCodes
    question: Features
    refused: frozenset[int]  # the passages that a language model graded low


class DocumentSearch:
    def __init__(self, step: Consult, documents: ApplicableDocuments, context: Context) -> None:
        self._step, self._documents, self._context = step, documents, context
        view, own = context.view, sorted(documents.own)
        attributes = (
            [a for part in own for a in view.passages.specs(part)]
            if step.measures and len(own) <= _MOST_DATASHEETS
            else []
        )
        names, used = described_models(step.measures, attributes, documents.models)
        described = {spec.model for a in attributes for spec in a.passage.specs if spec.name in names}
        self.excerpts = Excerpts(described or documents.models, names, context)
        text = step.text
        for typed in used:
            text = text.replace(typed, GAP, 1)
        self.terms = question_terms(f"{text} {step.part}", context.language, self._synonyms)
        self.codes = AskedCodes(step, documents, view)
        self._query = _readable(text, step.part, context.language)
        self._loaded: dict[int, Excerpt | None] = {}
        self._assessed = lru_cache(1)(self._assess)

    @property
    def key(self) -> Hashable:
        return self._step, self._documents.models, self._documents.own

    def run(self) -> Found:
        context = self._context
        retrieved = context.retrieve(
            self._query,
            self._sources(),
            rewrite=True,
            limit=_CANDIDATES,
            logits=True,
            scenario=usual_scenario(context.view),
            shortlist=self,
        )
        found = [candidate for candidate in retrieved.unless_failed() if candidate.kind == "passage"]
        assessed, question = self._candidates(found, retrieved.source_scores)
        logits = {c.id: c.logit for c in found if c.logit is not None}
        best = max(logits.values(), default=0.0)
        for each in assessed:
            logit = logits.get(each.excerpt.found.id)
            each.features |= (
                {"unread": 1.0, "logit": _UNREAD} if logit is None else {"logit": logit, "logit_lag": logit - best}
            )
        least = context.settings.retrieval.grade_medium
        refused = frozenset(c.id for c in found if c.verdict is not None and c.verdict < least)
        return Found(assessed, self.codes, question, refused)

    def __call__(self, fused: Sequence[Candidate], scores: SourceScores) -> list[Candidate]:
        """The shortlist: the likeliest first, each as the lines that the reranker is to read."""
        by_id = {candidate.id: candidate for candidate in fused}
        assessed = ranked(self._candidates(fused, scores)[0], "shortlist")
        return [replace(by_id[each.excerpt.found.id], text=_focus(each), score=each.chance) for each in assessed]

    def _candidates(self, found: Sequence[Candidate], scores: SourceScores) -> tuple[list[Assessed], Features]:
        pool = frozenset(id_ for own in scores.values() for id_ in own).union(candidate.id for candidate in found)
        assessed, question = self._assessed(pool)
        dense, keyword = scores.get("dense", {}), scores.get("keyword", {})
        top, floor, most = (
            max(dense.values(), default=0),
            min(dense.values(), default=0),
            max(keyword.values(), default=1),
        )
        chosen = []
        for each in (assessed[candidate.id] for candidate in found if candidate.id in assessed):
            cosine = dense.get(each.excerpt.found.id, floor)
            searched = {
                "cosine": cosine - 0.7,
                "dense": cosine - top,
                "keyword": keyword.get(each.excerpt.found.id, 0) / most,
            }
            chosen.append(replace(each, features=each.features | searched))
        return chosen, question

    def _assess(self, pool: frozenset[int]) -> tuple[dict[int, Assessed], Features]:
        for found in self._context.view.passages.load(sorted(pool - self._loaded.keys())):
            self._loaded[found.id] = self.excerpts.of(found)
        excerpts = [excerpt for id_ in sorted(pool) if (excerpt := self._loaded.get(id_))]
        assessor = Assessor(self._step, self.terms, self._documents, excerpts, self._context)
        assessed = {each.found.id: assessor.assess(each, self.codes.explained_in(each)) for each in excerpts}
        return assessed, assessor.of_question()

    def _sources(self) -> list[CandidateSource]:
        context, documents = self._context, self._documents
        view, scope = context.view, documents.scope
        scopes = [scope]
        if documents.own and not documents.named:
            scopes.append(replace(scope, parts=documents.own))
        if listed := documents.mentioning | self.codes.passages:
            scopes.append(replace(view.scope, ids=listed))
        languages = {s.language for p in documents.own or view.cards.by_part for s in view.cards.of(p).sections} or {
            "en"
        }
        synonyms = tuple(
            dict.fromkeys(w for t in _with_pieces(self.terms) for code in sorted(languages) for w in t.wordings(code))
        )
        sources: list[CandidateSource] = []
        for each in scopes:
            sources.append(DenseSource(view.vectors, context.encoders, each))
            sources.append(Widened(KeywordSource(view.vectors, each, context.language), synonyms))
            sources += sparse_sources(view, context.encoders, each)
        return [*sources, *note_sources(self._query, view, scope, context.language)]

    def _synonyms(self, text: str) -> list[str]:
        """The company's own, or the spelling that the documents have."""
        own = [
            synonym
            for word in self._step.words
            if word.text == text
            for synonym in word.synonyms
            if word.kind != "code"
        ]
        if own or " " in text or is_ordinary(fold(text), self._context.language):
            return own
        return list(filter(None, [StoreLexicon(self._context.view).spelling(text)]))


def _with_pieces(terms: Sequence[Term]) -> list[Term]:
    return [each for term in terms for each in (term, *term.pieces)]


def _readable(text: str, part: str, language: str) -> str:
    """The encoders read a whole sentence better than one with a hole in it."""
    first, gap, rest = text.partition(GAP)
    stand_in = part or language_data("words")[language]["stand_in"]
    return " ".join((f"{first}{stand_in}{rest.replace(GAP, '')}" if gap else f"{text} {part}").split())


def _focus(assessed: Assessed) -> str:
    lines = [line.text for line in assessed.excerpt.lines]
    first = last = assessed.line
    for step in (1, -1, 1, 1, -1, 1, -1):
        low, high = max(first + min(step, 0), 0), min(last + max(step, 0), len(lines) - 1)
        if sum(map(len, lines[low : high + 1])) <= _READ_CHARS:
            first, last = low, high
    return "\n".join(filter(None, (" > ".join(assessed.excerpt.headings), " ".join(lines[first : last + 1]))))
