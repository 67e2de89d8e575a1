"""Plans one question: the steps that may answer it, the likeliest first. The first that finds something wins."""

from collections.abc import Iterator

from fonte.domain.plan import Decline, Describe, Follow, Step
from fonte.parser.classes import class_bounds
from fonte.parser.criteria import read_criteria
from fonte.parser.live import asked_queries
from fonte.parser.rules import documents, equivalents, guesses, live, notes, products, relations
from fonte.parser.rules.ask import Ask, Carried
from fonte.store.view.graph import GraphView

__all__ = ["Ask", "Carried", "plan"]
_SHORT_CLASS = 5  # characters of a size or class, such as M99


def plan(ask: Ask) -> Iterator[Step]:
    """Lazy, so that a question which facts settle is never planned further."""
    reading = ask.reading
    yield from notes.steps(ask)
    for mark in reading.marked("collision"):
        found = mark.resolution.products if mark.resolution else ()
        branded = len({product.code for product in found}) < len(found)
        yield Decline(
            "collision", mark.text, tuple(f"{p.brand} {p.code}".strip() if branded else p.code for p in found)
        )
    queries, spent = asked_queries(reading)
    yield from documents.overviews(ask)
    if ask.is_for_documents:
        yield from _of_documents(ask, queries, spent)
        return
    yield from equivalents.steps(ask, queries)
    if queries:
        yield from live.steps(ask, queries, spent)
    if not reading.marked("error"):
        yield from _unknown_codes(ask)
    yield from documents.listings(ask)
    if documents.is_anchored(ask):
        yield from documents.consults(ask)
        return
    yield from relations.steps(ask)
    yield from products.about(ask, ask.subjects) if ask.subjects else products.described(ask)


def _of_documents(ask: Ask, queries: tuple[str, ...], spent: set[int]) -> Iterator[Step]:
    """With no catalogue behind the product, only a live query or a recorded relation goes before its documents."""
    reading, graph = ask.reading, ask.view.graph
    if set(queries) & ask.view.settings.live.keys() or ("cost" in queries and ask.subjects):
        yield from live.steps(ask, queries, spent)
    yield from documents.listings(ask)
    if not reading.marked("error") and ask.named_or_remembered():
        yield from (step for step in relations.steps(ask) if not isinstance(step, Follow) or _is_recorded(step, graph))
    words = ask.words("compare", "between", beside=reading.positions_of(reading.naming))
    if ask.subjects and not (words or ask.advice or reading.dimensions or reading.measures or reading.anchors):
        compares = len(ask.subjects) > 1 and reading.cued("compare")
        yield Describe(ask.subjects, compare=True) if compares else ask.identify(ask.subjects)
    yield from guesses.steps(ask, ask.subjects, sure=True) if ask.view.settings.live else ()
    yield documents.consult(ask, ask.subjects, costs="price" in queries or "customer_price" in queries)


def _is_recorded(step: Follow, graph: GraphView) -> bool:
    """That no relation is recorded is no answer where manuals are all there is."""
    nodes = step.about if isinstance(step.about, tuple) else ()
    return any(graph.edges(node, step.hops[0].relations, outgoing=way) for node in nodes for way in (True, False))


def _unknown_codes(ask: Ask) -> Iterator[Step]:
    for mark in ask.reading.unknown:
        if any(mark.start in bound.positions for bound in class_bounds(ask.reading)):
            continue  # no product need have the bound itself
        near = tuple(ask.view.products.near(mark.text))
        described = any(word.is_noun for word in ask.words())
        if described and not (ask.subjects or ask.advice or near) and len(mark.text) <= _SHORT_CLASS:
            yield read_criteria(ask.reading, ask.words())  # a size or class that no product has
        yield Decline("unknown", mark.text, near)
