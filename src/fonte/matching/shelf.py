"""Our catalogue, indexed for one run: how rare each term is, and which products share a row's rare terms."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from fonte.domain.catalogue import Product
from fonte.matching.items import Item, squashed
from fonte.sources.context import Context

_PAGE = 2000
_BY_TERMS, _BY_MEANING = 25, 10
_KEPT = 5000  # products held in memory
_SAMPLED = 20_000  # names from which the rarity of letter groups is counted


class Shelf:
    def __init__(self, context: Context, progress: Callable[[int, int], None]) -> None:
        self._context, self._products = context, context.view.products
        self._keys = self._products.keys()
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("I"))
        self._grams: Counter[str] = Counter()
        self._lengths = np.ones(len(self._keys), np.float32)
        self.load = lru_cache(_KEPT)(self._load)
        self.letter_groups = lru_cache(_KEPT)(self._letter_groups)
        self._stride = len(self._keys) // _SAMPLED + 1
        for start in range(0, len(self._keys), _PAGE):
            places = {key: n for n, key in enumerate(self._keys[start : start + _PAGE], start)}
            for product in self._products.load(places):
                self._add(places[product.key], Item.of(product))
            progress(start + len(places), len(self._keys))

    def __len__(self) -> int:
        return len(self._keys)

    def count(self, term: str) -> int:
        return len(self._postings.get(term, ()))

    def weight(self, term: str) -> float:
        """A term that we have nowhere may be the list's own jargon, so it weighs less than the rarest."""
        count = self.count(term)
        return math.log(1 + len(self) / count) if count else 0.6 * math.log(1 + len(self))

    def _letter_groups(self, title: str) -> dict[str, float]:
        """The name as a TF-IDF vector of unit length."""
        names = len(self) / self._stride
        weights = {gram: math.log((2 + names) / (1 + self._grams[gram])) + 1 for gram in _grams(title)}
        length = math.hypot(*weights.values()) or 1.0
        return {gram: weight / length for gram, weight in weights.items()}

    def by_terms(self, item: Item) -> list[str]:
        scores = np.zeros(len(self), np.float32)
        for term, strength in _entries(item).items():
            if places := self._postings.get(term):
                scores[np.frombuffer(places, np.uint32)] += strength * self.weight(term) ** 1.5
        scores /= self._lengths
        found = np.flatnonzero(scores)
        return [self._keys[n] for n in found[np.argsort(-scores[found], kind="stable")[:_BY_TERMS]]]

    def by_meaning(self, item: Item) -> dict[str, float]:
        """The nearest products, each with its cosine."""
        if not item.name:
            return {}
        view = self._context.view
        vector = self._context.encoders.embed([f"{item.name} {item.brand}"[:400].strip()])[0]
        hits = view.vectors.nearest(vector, replace(view.scope, kind="product"), _BY_MEANING)
        keys = self._products.keys_of_rows([hit.id for hit in hits])
        return {keys[hit.id]: hit.score for hit in reversed(hits) if hit.id in keys}

    def _load(self, key: str) -> list[tuple[Product, Item]]:
        return [(product, Item.of(product)) for product in self._products.load([key])]

    def _add(self, place: int, item: Item) -> None:
        for term in _entries(item):
            self._postings[term].append(place)
        self._lengths[place] = (3 + len(item.terms)) ** 0.3
        if place % self._stride == 0:
            self._grams.update(_grams(item.title))


def _entries(item: Item) -> dict[str, float]:
    """What an item is filed and looked up under, and how much each counts."""
    entries = dict.fromkeys(item.all_terms, 0.3 if item.name else 0.6) | dict.fromkeys(item.terms, 1.0)
    entries |= {f"~{key}": 0.5 for key in item.named_concepts}
    entries |= {f"={q.dimension}:{q.si[0]:.3g}": 0.7 for q in (*item.measures, *item.quantities)}
    entries |= {figure: 1.0 for figure in item.figures if "x" in figure}
    for key in {*item.models, squashed(item.code)} - {""}:
        entries |= {f"#{key}": 1.5, f"^{model_stem(key)}": 1.0}
    return entries


def model_stem(key: str) -> str:
    """Without the letters at its end, which name a colour, a market or a packing."""
    return re.sub(r"(?<=\d)\D+$", "", key)


def _grams(title: str) -> list[str]:
    padded = (f" {word} " for word in map(squashed, title.split()) if word)
    return sorted({word[n : n + 3] for word in padded for n in range(len(word) - 2)})
