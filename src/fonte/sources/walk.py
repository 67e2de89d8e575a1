"""One step along the graph: the edges in force from a node, its own and those it inherits."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from fonte.domain.catalogue import Edge, Node
from fonte.domain.plan import Situation
from fonte.sources.context import Context
from fonte.sources.editions import in_force
from fonte.store.schema import GROUP
from fonte.text.codes import in_range, lookup_key
from fonte.text.mentions import codes_in
from fonte.text.product_terms import whole


@dataclass(frozen=True, slots=True)
class Link:
    start: Node
    end: Node
    edge: Edge
    outgoing: bool
    validated: bool
    through: str = ""  # the family, category or base product that the edge was recorded for

    @property
    def relation(self) -> str:
        return self.edge.record.relation


class Walker:
    def __init__(self, situation: Situation, context: Context) -> None:
        self._situation, self._context = situation, context
        self._graph = context.view.graph
        self._day = situation.on or context.today
        self.cut = False  # a node had more edges than the fan-out allows

    def links(self, node: Node, relations: Collection[str], *, outgoing: bool) -> list[Link]:
        types = self._graph.ontology.types
        relations = [name for name in relations if name in self._graph.ontology.recorded]
        found = self._direct(node, relations, outgoing)
        if inherited := [name for name in relations if types[name].inherited]:
            for parent in self._ancestors(node):
                found += [
                    replace(link, start=node, through=parent.name) for link in self._direct(parent, inherited, outgoing)
                ]
        # A recorded edge makes a document's word for the same thing needless.
        sure = {(link.relation, link.end.name) for link in found if link.edge.record.method == "recorded"}
        kept: dict[tuple[str, ...], Link] = {}
        for link in sorted(found, key=lambda link: not link.validated):
            record = link.edge.record
            if link.end.name != node.name and (
                record.method == "recorded" or (link.relation, link.end.name) not in sure
            ):
                kept.setdefault(
                    (link.relation, link.end.name, record.position, record.serial_from, record.serial_to, record.scope),
                    link,
                )
        return list(kept.values())

    def members(self, node: Node) -> list[Node]:
        """A family or category as its products; anything else as itself."""
        if node.kind != "group":
            return [node]
        products = self._context.view.products
        keys = sorted(key for key, fields in products.with_terms([(whole(node.name),)]).items() if GROUP in fields)
        return [Node.of(product) for product in products.load(keys[: self._context.settings.catalogue.results])]

    def _ancestors(self, node: Node) -> list[Node]:
        found = [Node(group, "group") for group in node.product.groups] if node.product else []
        upward = [name for name in ("variant_of", "belongs_to") if name in self._graph.ontology.recorded]
        frontier = [node, *found]
        for _ in range(self._context.settings.graph.hops if upward else 0):
            reached = [link.end for start in frontier for link in self._direct(start, upward, True) if link.validated]
            frontier = [parent for parent in dict.fromkeys(reached) if parent != node and parent not in found]
            found += frontier
        return found

    def _direct(self, node: Node, relations: Collection[str], outgoing: bool) -> list[Link]:
        types = self._graph.ontology.types
        both = [name for name in relations if types[name].symmetric]
        edges = [(edge, outgoing) for edge in self._edges(node, relations, outgoing)]
        edges += [(edge, not outgoing) for edge in self._edges(node, both, not outgoing)]
        return [
            link for edge, forward in edges if self._holds(edge) for link in self._linked(node, edge, forward, outgoing)
        ]

    def _edges(self, node: Node, relations: Collection[str], outgoing: bool) -> list[Edge]:
        edges = self._graph.edges(node, relations, outgoing=outgoing) if relations else []
        most = self._context.settings.graph.fan_out
        self.cut |= len(edges) > most
        return edges[:most]

    def _holds(self, edge: Edge) -> bool:
        record, serial = edge.record, self._situation.serial
        if (record.valid_from and record.valid_from > self._day) or (record.valid_to and record.valid_to < self._day):
            return False
        if edge.volume and edge.volume.part not in {
            v.part for v in in_force(self._context.view.volumes, self._situation, self._day)
        }:
            return False
        return not serial or in_range(serial, record.serial_from, record.serial_to)

    def _linked(self, node: Node, edge: Edge, forward: bool, outgoing: bool) -> Iterator[Link]:
        record = edge.record
        decision = None if record.validated else self._context.decisions().get(edge.key)
        if decision is False:
            return
        covered = edge.volume.edition.applies_to if edge.volume else ()
        far = record.target if forward else record.source
        # In a manual for several models, a row that names some of them is for those alone.
        named = {lookup_key(code) for code in codes_in(record.quote)} & set(map(lookup_key, covered)) - {
            lookup_key(record.source),
            lookup_key(record.target),
        }
        if far and named and "" in (record.source, record.target) and lookup_key(node.name) not in named:
            return
        for written in [far] if far else [code for code in covered if not named or lookup_key(code) in named]:
            end = self._graph.node(written, record.target_brand if forward else "")
            if end.product or (record.method != "sentence" and (far or (edge.volume and edge.volume.listed))):
                yield Link(node, end, edge, outgoing, record.validated or bool(decision))
