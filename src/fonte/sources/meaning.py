"""Which products a description means, where its words alone do not say."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from fonte.domain.answer import Certainty
from fonte.domain.catalogue import Product
from fonte.domain.plan import Find, Word
from fonte.domain.search import Candidate, CandidateSource
from fonte.sources.context import Context
from fonte.sources.described import Fields, described_as
from fonte.sources.search import DenseSource, KeywordSource
from fonte.sources.widened import Widened
from fonte.store.schema import DESCRIPTION
from fonte.text.words import has_digit, terms_of, words

_PREFILTER_UP_TO = 3000  # products; a larger set is checked among the hits instead
_SAME_KIND = 1.5  # logits within which a product is as good as the best
_ALIKE_AMONG = 2000


@dataclass(frozen=True, slots=True)
class _Neighbours:
    """The products that a relation leads to, as candidates for fusion."""

    source: CandidateSource
    name: str = "graph"
    side: Literal["graph", "documents"] = "graph"

    def search(self, query: str, limit: int) -> list[Candidate]:
        return self.source.search(query, limit)


def closest(
    step: Find, held: Mapping[Word, Fields], among: set[str] | None, meeting: set[str] | None, context: Context
) -> tuple[list[str], Certainty]:
    """The products of the kind described, best first. `meeting` are those that the hard conditions leave."""
    known = {word: fields for word, fields in held.items() if any(found - {DESCRIPTION} for found in fields.values())}
    things = {word: fields for word, fields in known.items() if word.kind in ("thing", "group")}
    kind = (described_as(known, among) or described_as(dict(list(things.items())[:1]), among)) if known else None
    pool = kind or among
    ranked = _ranked(step, pool, among is not None, context)
    if meeting and not any(product.key in meeting for _, product in ranked[:1]):
        ranked += _ranked(step, meeting & pool if pool else meeting, among is not None, context)
    ranked.sort(key=lambda pair: -pair[0])
    context.notes.append(
        {"products": [{"code": product.code, "score": round(score, 2)} for score, product in ranked[:3]]}
    )
    if not ranked or not _fits(ranked[0][0], ranked[0][1], held, kind, context):
        return [], "probable"
    best = [product for score, product in ranked if score >= ranked[0][0] - _SAME_KIND]
    alike = [key for product in best for key in _alike(product, context) if among is None or key in among]
    return list(dict.fromkeys([*(product.key for product in best), *alike])), "probable"


def _fits(score: float, product: Product, held: Mapping[Word, Fields], kind: set[str] | None, context: Context) -> bool:
    """The more of the description a product has in so many words, the less the cross-encoder must vouch for."""
    has = sum(product.key in fields for fields in held.values()) / len(held)
    lacks = any(word.kind in ("thing", "group") and not fields for word, fields in held.items())
    return score + 4 * has - 2 * lacks + (1 if kind else 0) >= context.settings.catalogue.description_logit


def _ranked(step: Find, keys: set[str] | None, related: bool, context: Context) -> list[tuple[float, Product]]:
    view = context.view
    ids = view.products.rows_of_keys(keys) if keys is not None and len(keys) <= _PREFILTER_UP_TO else None
    scope = replace(view.scope, kind="product", ids=ids)
    dense: CandidateSource = DenseSource(view.vectors, context.encoders, scope)
    keyword = Widened(KeywordSource(view.vectors, scope, context.language), step.words)
    found = context.retrieve(step.text, [_Neighbours(dense) if related else dense, keyword]).candidates
    key_of = view.products.keys_of_rows([candidate.id for candidate in found])
    scores = {
        key_of[c.id]: c.logit for c in reversed(found) if c.logit is not None and (keys is None or key_of[c.id] in keys)
    }
    return sorted(((scores[product.key], product) for product in view.products.load(scores)), key=lambda pair: -pair[0])


def _alike(product: Product, context: Context) -> list[str]:
    """The same product in its other sizes."""

    def kind(other: Product) -> tuple[object, ...]:
        return other.category, [word for word in words(f"{other.name} {other.description}") if not has_digit(word)]

    terms = [term for word in words(product.name) if word.isalpha() for term in terms_of(word)]
    keys = sorted(context.view.products.with_terms([terms]))[:_ALIKE_AMONG]
    return [other.key for other in context.view.products.load(keys) if kind(other) == kind(product)]
