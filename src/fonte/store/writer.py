"""Writes the rows of one part. Nothing written here is seen until the part is published."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Table, insert, select

from fonte.domain.answer import jsonable
from fonte.domain.content import Passage
from fonte.domain.quantity import Quantity
from fonte.domain.records import Column, Place, ProductRecord, RelationRecord, TermRecord
from fonte.domain.search import TextKind
from fonte.store import schema
from fonte.store.codec import compact, dump_quantity
from fonte.store.index import Index
from fonte.store.sqlite import transaction
from fonte.store.vectors import IndexedText
from fonte.text.codes import canonical, lookup_key
from fonte.text.glossary import phrase_key
from fonte.text.product_terms import is_yes, measures_in, name_measures, searchable_terms, split_purpose, whole
from fonte.text.terms import index_terms
from fonte.text.words import fold, terms_of, words

Embed = Callable[[Sequence[str]], NDArray[np.float32]]
_BATCH_ROWS = 50_000
_BATCH_TEXTS = 4096
_EMBED_AT_ONCE = 256  # also the most work that an interruption loses
_LONGEST_INDEXED_CELL = 300


class PartWriter:
    def __init__(self, index: Index, file: str, embed: Embed) -> None:
        self.id = index.begin_part(file)
        self._index, self._file, self._embed = index, file, embed
        self._last_id = self.id << schema.ROW_BITS
        self._rows: dict[Table, list[dict[str, Any]]] = defaultdict(list)
        self._texts: list[tuple[int, TextKind, str, list[str]]] = []
        self._columns: dict[Column, tuple[int, set[str], frozenset[str]]] = {}
        self._groups: set[str] = set()
        self._vocabulary: Counter[str] = Counter()

    def product(self, product: ProductRecord, language: str) -> None:
        key = canonical(product.code)
        values = [(self._column(value.column, language), value) for value in product.values]
        measures = [value.quantities or measures_in(value.text) for _, value in values]
        aliases = [(self._column(column, language), alias) for column, alias in product.aliases]
        record = compact(replace(product, values=(), aliases=()))
        record["values"] = [
            [id_, v.text, v.link, *map(dump_quantity, found)] for (id_, v), found in zip(values, measures, strict=True)
        ]
        record["values"] += [[id_, alias, None] for id_, alias in aliases]
        row = self._add(
            schema.products, id=self._next_id(), key=key, code=product.code, name=product.name, record=record
        )
        for field, written in [(schema.CODE, product.code), *aliases]:
            self._add(schema.spellings, lookup=lookup_key(written), written=written, key=key, field=field)

        kind, purpose = split_purpose(product.name)
        translated = [text for _, text in product.translations]
        groups = [group for group in (*product.category, product.family) if group]
        fields = {
            schema.NAME: searchable_terms(" ".join([kind, *translated]), language) | {whole(product.name)} - {"="},
            schema.GROUP: searchable_terms(" ".join([*groups, product.brand]), language) | set(map(whole, groups)),
            schema.DESCRIPTION: searchable_terms(f"{purpose} {product.description}", language),
        }
        self._measures(key, schema.NAME, name_measures(product.name))
        for (field, value), found in zip(values, measures, strict=True):
            self._measures(key, field, found)
            self._columns[value.column][1].update(quantity.dimension for quantity in found)
            if not value.quantities:
                text = value.column.label if is_yes(value.text) else value.text[:_LONGEST_INDEXED_CELL]
                fields[field] = fields.get(field, frozenset()) | searchable_terms(text, language)
        for field, terms in fields.items():
            self._rows[schema.words] += [{"part": self.id, "term": t, "key": key, "field": field} for t in terms]
        for depth, group in enumerate(groups):
            if group not in self._groups:
                self._groups.add(group)
                kind = "family" if group == product.family else "category"
                parent = groups[depth - 1] if depth and kind == "category" else ""
                self._add(schema.phrases, key=phrase_key(group), kind=kind, text=group, head=parent)

        # Attributes stay out of the embedded text: any of them may be closed to some users tomorrow.
        pieces = [product.name, *translated, product.description, " ".join(product.category[-1:]), product.brand]
        if text := ". ".join(piece.rstrip(".") for piece in pieces if piece):
            self._texts.append((row["id"], "product", text, index_terms(f"{product.code} {text}", language)))
        self._flush_if_full()

    def term(self, term: TermRecord) -> None:
        for text in dict.fromkeys((term.term, *term.synonyms)):
            self._add(schema.phrases, key=phrase_key(text), kind="term", text=text, head=term.term)
        self._flush_if_full()

    def relation(self, relation: RelationRecord) -> None:
        ends = {"source": lookup_key(relation.source), "target": lookup_key(relation.target)}
        kind = {"relation": relation.relation, "method": relation.method}
        self._add(schema.edges, id=self._next_id(), record=compact(relation), **kind, **ends)
        for end in (relation.source, relation.target):
            if end not in self._groups and end.replace(" ", "").isalpha():
                self._groups.add(end)
                self._add(schema.phrases, key=phrase_key(end), kind="end", text=end, head="")
        self._flush_if_full()

    def passage(
        self, passage: Passage, text: str, language: str, codes: Iterable[tuple[str, int]], ref: str, place: Place
    ) -> None:
        """`text` is what is searched; `codes` are those it names, each with its weight."""
        record = compact(passage) | {"place": jsonable(place)}
        row = self._add(schema.passages, id=self._next_id(), ref=ref, folded=fold.__wrapped__(text), record=record)
        if passage.kind == "contents":
            return
        for code, weight in codes:
            self._add(schema.mentions, lookup=lookup_key(code), written=code, passage=row["id"], weight=weight)
        self._vocabulary.update({word for word in words(text) if word.isalpha()})
        self._texts.append((row["id"], "passage", text, index_terms(text, language)))
        self._flush_if_full()

    def finish(self) -> None:
        for column, (id_, dimensions, terms) in self._columns.items():
            self._add(schema.columns, id=id_, dimensions=sorted(dimensions), terms=sorted(terms), **jsonable(column))
        for word, count in self._vocabulary.items():
            for term in terms_of(word):
                self._add(schema.vocabulary, term=term, word=word, passages=count)
        self._flush()

    def _next_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def _add(self, table: Table, **row: Any) -> dict[str, Any]:
        self._rows[table].append({"part": self.id, **row})
        return row

    def _column(self, column: Column, language: str) -> int:
        if column not in self._columns:
            self._columns[column] = (self._next_id(), set(), searchable_terms(column.label, language))
        return self._columns[column][0]

    def _measures(self, key: str, field: int, quantities: Iterable[Quantity]) -> None:
        for quantity in quantities:
            low, high = quantity.si
            unit = quantity.unit.symbol if quantity.unit else ""
            where = {"key": key, "field": field, "dimension": quantity.dimension, "unit": unit}
            self._add(schema.measures, low=low, high=high, written=quantity.low, **where)

    def _flush_if_full(self) -> None:
        if len(self._texts) >= _BATCH_TEXTS or sum(map(len, self._rows.values())) >= _BATCH_ROWS:
            self._flush()

    def _flush(self) -> None:
        vectors: dict[str, NDArray[np.float32]] = {}
        distinct = list(dict.fromkeys(text for _, _, text, _ in self._texts))
        for start in range(0, len(distinct), _EMBED_AT_ONCE):
            vectors |= self._vectors(distinct[start : start + _EMBED_AT_ONCE])
        texts = [IndexedText(id_, self.id, kind, text, terms, vectors[text]) for id_, kind, text, terms in self._texts]
        self._index.vectors.add(texts)
        with transaction(self._index.engine) as connection:
            for table, rows in self._rows.items():
                if rows:
                    connection.execute(insert(table), rows)
        self._rows.clear()
        self._texts.clear()

    def _vectors(self, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        hashes = {text: hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts}
        table = schema.vectors
        cached = {
            row.hash: row.vector for row in self._index.rows(select(table).where(table.c.hash.in_(hashes.values())))
        }
        if missing := [text for text in texts if hashes[text] not in cached]:
            embedded = zip(missing, self._embed(missing), strict=True)
            fresh = {hashes[text]: vector.astype(np.float16).tobytes() for text, vector in embedded}
            with transaction(self._index.engine) as connection:
                connection.execute(insert(table), [{"hash": key, "vector": value} for key, value in fresh.items()])
            cached |= fresh
        return {text: np.frombuffer(cached[key], np.float16).astype(np.float32) for text, key in hashes.items()}
