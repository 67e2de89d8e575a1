"""What the searches need around the plain sources: synonyms, spelling, and the cosines kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from fonte.domain.plan import Word
from fonte.domain.search import Candidate, CandidateSource
from fonte.store.view import View
from fonte.text.glossary import phrase_terms
from fonte.text.words import fold, stem, words

_TYPO_FROM = 5  # letters


@dataclass(frozen=True, slots=True)
class Widened:
    """A source that is also asked for the synonyms and translations of the question's words."""

    source: CandidateSource
    words: Sequence[Word]
    name: str = "keyword"
    side: Literal["graph", "documents"] = "documents"

    def search(self, query: str, limit: int) -> list[Candidate]:
        synonyms = (synonym for word in self.words for part in (word, *word.pieces) for synonym in part.synonyms)
        return self.source.search(" ".join([query, *dict.fromkeys(synonyms)]), limit)


@dataclass(frozen=True, slots=True)
class Recorded:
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


@dataclass(frozen=True, slots=True)
class StoreLexicon:
    """What a rewrite knows: the terms table, and the words that the open documents use."""

    view: View

    def synonyms(self, query: str) -> list[str]:
        terms = phrase_terms(query)
        windows = (" ".join(terms[start : start + size]) for start in range(len(terms)) for size in (1, 2, 3))
        named = (
            phrase.text
            for phrases in self.view.products.phrases(windows).values()
            for phrase in phrases
            if phrase.kind == "term"
        )
        return [synonym for text in named for synonym in self.view.products.synonyms(text)]

    def spelling(self, word: str) -> str | None:
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extractOne

        folded = fold(word)
        if len(folded) < _TYPO_FROM or len(words(word)) > 1 or self.view.passages.counts([stem(folded)]):
            return None
        best = extractOne(
            folded,
            self.view.passages.words_starting(folded[:2]),
            scorer=OSA.distance,
            score_cutoff=1 + len(folded) // 9,
        )
        return best[0] if best else None
