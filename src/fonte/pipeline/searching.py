"""Ranked passages and products for a query. Search never abstains."""

from dataclasses import replace

from fonte.documents.scope import scope_of
from fonte.domain.answer import Hit
from fonte.domain.catalogue import Product
from fonte.domain.plan import Filters, Situation
from fonte.domain.search import CandidateSource
from fonte.ranking.grade import shares
from fonte.sources.context import Context
from fonte.sources.editions import in_force, in_language, passes
from fonte.sources.facts import product_fact
from fonte.sources.neighbourhood import note_sources, usual_scenario
from fonte.sources.search import DenseSource, KeywordSource, sparse_sources
from fonte.understanding.reading import Reading

_PASSAGES_A_FILE = 3  # a file is one hit, so more passages are fetched than hits are wanted


def search(query: str, k: int, context: Context) -> list[Hit]:
    view, filters = context.view, context.filters
    coded: list[Product] = []
    situation = Situation()
    if view.volumes or view.products.keys(limit=1):
        reading = Reading(query, context.language, view)
        situation = reading.situation(situation, None)
        coded = [
            p for mark in reading.marked("subject", "collision") if mark.resolution for p in mark.resolution.products
        ]
    hits = {product.code: _product_hit(product, 1.0) for product in coded if filters == Filters()}
    current = in_force([volume for volume in view.volumes if passes(volume.edition, filters)], situation, context.today)
    scope = scope_of(view, in_language(current, context.language), filters)
    scope = replace(scope, kind=None) if filters == Filters() else scope
    sources: list[CandidateSource] = [
        DenseSource(view.vectors, context.encoders, scope),
        KeywordSource(view.vectors, scope, context.language),
        *sparse_sources(view, context.encoders, scope),
        *note_sources(query, view, scope, context.language),
    ]
    # Memory is on the graph's side, but must not choose a fusion under which it could displace the documents.
    scenario = usual_scenario(view) if any(source.side == "graph" for source in sources) else "daily_search"
    memory = context.memory if filters == Filters() else None
    sources += memory.sources(context) if memory else []
    retrieved = context.retrieve(query, sources, limit=k * (_PASSAGES_A_FILE if view.volumes else 1), scenario=scenario)
    found = retrieved.unless_failed()
    passages = {p.id: p for p in view.passages.load(c.id for c in found if c.kind == "passage")}
    keys = view.products.keys_of_rows([c.id for c in found if c.kind == "product"])
    products = {product.key: product for product in view.products.load(keys.values())}
    for candidate, share in zip(found, shares(retrieved, context.settings.retrieval), strict=True):
        if passage := passages.get(candidate.id):
            hits.setdefault(passage.ref, Hit(passage.ref, round(share, 4), passage.passage.text, passage.source))
        elif product := products.get(keys.get(candidate.id, "")):
            hits.setdefault(product.code, _product_hit(product, round(share, 4)))
        elif memory and candidate.kind == "memory":
            hit = memory.hit(candidate, round(share, 4), context.language)
            hits.setdefault(hit.id, hit)
    return list(hits.values())[:k]


def _product_hit(product: Product, score: float) -> Hit:
    return Hit(product.code, score, product_fact(product).text, product.source)
