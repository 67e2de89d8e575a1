"""Measures of one ranking against the items that are relevant, each equally."""

import math
from collections.abc import Collection, Hashable, Iterable

DEPTH = 10


def recall(ranking: Iterable[Hashable], relevant: Collection[Hashable]) -> float:
    return len(_ranks(ranking, relevant)) / len(set(relevant))


def reciprocal_rank(ranking: Iterable[Hashable], relevant: Collection[Hashable]) -> float:
    return 1 / min(_ranks(ranking, relevant), default=math.inf)


def ndcg(ranking: Iterable[Hashable], relevant: Collection[Hashable]) -> float:
    return _gain(_ranks(ranking, relevant)) / _gain(_ranks(relevant, relevant))


def _ranks(ranking: Iterable[Hashable], relevant: Collection[Hashable]) -> list[int]:
    return [rank for rank, item in enumerate(list(dict.fromkeys(ranking))[:DEPTH], 1) if item in relevant]


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks)
