"""Reading relations. An end is stored as written, and linked to a product, group or term when it is read."""

import hashlib
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from sqlalchemy import Row

from fonte.domain.catalogue import Edge, Node, Volume
from fonte.settings.file import Settings
from fonte.settings.ontology import Ontology
from fonte.store import schema
from fonte.store.codec import load_relation
from fonte.store.view.products import ProductView
from fonte.store.view.sight import Sight
from fonte.text.codes import canonical, lookup_key, lookup_keys
from fonte.text.glossary import phrase_key
from fonte.text.product_terms import searchable_terms

_PAGE = 5000
_NAMED_PRODUCTS = 3


class GraphView:
    def __init__(self, sight: Sight, settings: Settings, products: ProductView) -> None:
        self._sight, self._settings, self._products = sight, settings, products
        self._subject_terms: dict[Volume, frozenset[str]] = {}

    @cached_property
    def ontology(self) -> Ontology:
        return Ontology(
            self._settings.relations, {r for part in self._sight.parts.values() for r in part.facts.relations}
        )

    def node(self, written: str, brand: str = "") -> Node:
        products = self._products.resolve(written).products
        own = [product for product in products if not brand or canonical(product.brand) == canonical(brand)]
        if len(own) == 1:
            return Node.of(own[0])
        if brand:
            return Node(written, "foreign", brand=brand)
        key = phrase_key(written)
        kinds = {phrase.kind for phrase in self._products.phrases([key]).get(key, ())}
        if kinds & {"family", "category"}:
            return Node(written, "group")
        return Node(written, "term" if kinds else "model")

    def names(self, node: Node) -> list[str]:
        """Every way in which a table may write this end."""
        return (
            [node.name]
            if node.kind in ("product", "model", "foreign")
            else [node.name, *self._products.synonyms(node.name)]
        )

    def volumes_of(self, node: Node) -> list[Volume]:
        """The documents that are about a product, its family or its category."""
        groups = node.product.groups if node.product else ()
        found = [
            volume
            for name in (node.name, *groups)
            for written, volume in self._covering.get(lookup_key(name), ())
            if name != node.name or self._is(written, node)
        ]
        if node.product and node.product.family and (family := phrase_key(node.product.family)):
            found += [volume for volume, title in self._unlisted_titles if f" {family} " in title]
        return list(dict.fromkeys(found))

    def subject_terms(self, volume: Volume) -> frozenset[str]:
        """The words for what a document is about: its title, and its products' names."""
        if volume not in self._subject_terms:
            titles = [self.node(code).title for code in volume.edition.applies_to[:_NAMED_PRODUCTS]]
            self._subject_terms[volume] = searchable_terms(" ".join([volume.title, *titles]), "de")
        return self._subject_terms[volume]

    def covered(self, typed: str) -> str | None:
        """A code that some document is about, as that document spells it."""
        keys = lookup_keys(typed, self._settings.identity.model.rules)
        return next((written for key in sorted(keys) for written, _ in self._covering.get(key, ())), None)

    def edges(self, node: Node, relations: Collection[str] | None, *, outgoing: bool) -> list[Edge]:
        table = schema.edges
        end = table.c.source if outgoing else table.c.target
        statement = self._sight.select(table)
        if relations is not None:
            statement = statement.where(table.c.relation.in_(relations))
        limit = self._settings.graph.fan_out + 1  # one more shows that the list was cut
        statement = statement.order_by(table.c.id).limit(limit)
        rows = self._sight.rows(statement.where(end.in_({lookup_key(name) for name in self.names(node)} - {""})))
        edges = [self._edge(row) for row in rows]
        edges = [edge for edge in edges if self._is_end(edge, node, outgoing)]
        # A parts table in a manual has an empty end: it stands for whatever the manual covers.
        if parts := {volume.part for volume in self.volumes_of(node)}:
            edges += map(self._edge, self._sight.rows(statement.where(end == "", table.c.part.in_(parts))))
        return edges

    def foreign(self, typed: Collection[str]) -> dict[str, Node]:
        """Those of these texts that a cross-reference records as another maker's code."""
        table = schema.edges
        keys = {lookup_key(text): text for text in typed}
        statement = self._sight.select(table).where(table.c.relation == "equivalent_to")
        found = {}
        for column, outgoing in ((table.c.target, False), (table.c.source, True)):
            for row in self._sight.rows(statement.where(column.in_(keys))):
                record = load_relation(row.record)
                written = record.source if outgoing else record.target
                found[keys[lookup_key(written)]] = Node(written, "foreign", brand=record.target_brand)
        return found

    def ends(self, typed: Collection[str]) -> dict[str, Node]:
        """Those of these texts that only a relation knows, such as a machine that is not for sale."""
        table = schema.edges
        found = {}
        for text in typed:
            for column, field in ((table.c.source, "source"), (table.c.target, "target")):
                statement = self._sight.select(table, "record").where(
                    column == lookup_key(text), table.c.method != "sentence"
                )
                for row in self._sight.rows(statement.limit(1)):
                    found[text] = Node(row.record[field], "model")
        return found

    def every_edge(self, *, only_extracted: bool = False) -> Iterator[Edge]:
        table, after = schema.edges, 0
        statement = self._sight.select(table).order_by(table.c.id).limit(_PAGE)
        if only_extracted:
            statement = statement.where(table.c.method != "recorded")
        while rows := self._sight.rows(statement.where(table.c.id > after)):
            yield from map(self._edge, rows)
            after = rows[-1].id

    @cached_property
    def _covering(self) -> dict[str, list[tuple[str, Volume]]]:
        index: dict[str, list[tuple[str, Volume]]] = {}
        for volume in self._sight.volumes:
            for written in volume.edition.applies_to:
                index.setdefault(lookup_key(written), []).append((written, volume))
        return index

    @cached_property
    def _unlisted_titles(self) -> list[tuple[Volume, str]]:
        """A document that names no product of the catalogue may name a family."""
        unlisted = (v for v in self._sight.volumes if not v.listed and not self._products.known(v.edition.applies_to))
        return [(volume, f" {phrase_key(f'{volume.title} {volume.edition.file}')} ") for volume in unlisted]

    def _is(self, written: str, node: Node) -> bool:
        """Codes that share a lookup key can still be different products."""
        if node.product is None or canonical(written) == node.product.key:
            return True
        return [product.key for product in self._products.resolve(written).products] == [node.product.key]

    def _is_end(self, edge: Edge, node: Node, outgoing: bool) -> bool:
        record = edge.record
        if (
            not outgoing
            and record.target_brand
            and node.product
            and canonical(node.brand) != canonical(record.target_brand)
        ):
            return False
        return self._is(record.source if outgoing else record.target, node)

    def _edge(self, row: Row[Any]) -> Edge:
        record, part = load_relation(row.record), self._sight.parts[row.part]
        volume = (
            next((volume for volume in self._sight.volumes if volume.part == row.part), None)
            if part.facts.edition
            else None
        )
        owner = volume.edition.document if volume and "" in (row.source, row.target) else ""
        natural = "\n".join(
            [row.source, row.relation, row.target, owner, record.scope, record.serial_from, record.serial_to]
        )
        key = hashlib.sha256(natural.encode()).hexdigest()[:10]
        return Edge(key, record, self._sight.source(row.part, record.place), part.facts.read_at, volume)
