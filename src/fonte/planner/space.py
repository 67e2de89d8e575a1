"""How a policy sees a text: the encoder's vector, which tells its topic, and a few counts, which tell its form."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from fonte.planner.vectors import Embed, Floats

TOPICS, FORM = 16, 12
_LONGEST = 4000  # characters
_KINDS = (("N",), ("Lu",), ("Po",), ("Ps", "Pe"), ("S",), ("Z",))  # Unicode categories
_LEAST_SPREAD = 0.05


class Space(NamedTuple):
    """Fitted to the training queries. Encoders put all texts close together, so each is measured from their centre."""

    centre: Floats
    axes: Floats  # text, TOPICS: the directions in which the queries differ most
    scales: Floats  # FORM
    hub_centre: Floats

    @classmethod
    def fit(cls, queries: Floats, hubs: Floats, *, form: bool = True) -> Self:
        centre = queries.mean(0)
        texts = (queries - centre)[:, :-FORM]
        axes = np.linalg.eigh(texts.T @ texts)[1][:, -TOPICS:].copy()
        return cls(centre, axes, form / queries[:, -FORM:].std(0).clip(min=_LEAST_SPREAD), hubs.mean(0))

    def texts(self, described: Any) -> Floats:
        return unit((described.reshape(-1, len(self.centre)) - self.centre)[:, :-FORM])

    def keys(self, described: Any) -> Floats:
        """The coarse likeness of texts, whose parts the attention learns to weigh."""
        centred = described.reshape(-1, len(self.centre)) - self.centre
        return np.concatenate([unit(centred[:, :-FORM] @ self.axes), unit(centred[:, -FORM:] * self.scales)], 1)


def describe(texts: Sequence[str], embed: Embed) -> Floats:
    forms = np.array([_form(text.strip()[:_LONGEST]) for text in texts], np.float32)
    return np.concatenate([embed(texts), forms], 1)


def unit(vectors: Any) -> Floats:
    scaled: Floats = (vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-4)).astype(np.float32)
    return scaled


@lru_cache(maxsize=8192)
def _form(text: str) -> tuple[float, ...]:
    """Code, a sum and a trivia question can share a topic, and still need different models."""
    if not text:
        return (0.0,) * FORM
    counts = Counter(text)
    kinds = [(unicodedata.category(character), count) for character, count in counts.items()]
    shares = [sum(count for kind, count in kinds if kind.startswith(wanted)) for wanted in _KINDS]
    shares.append(sum(count for character, count in counts.items() if not character.isascii()))
    ends = (text[0].isupper(), text[-1] in "?？", text[-1].isalnum())
    return (math.log(len(text)), math.log1p(counts["\n"]), *(math.sqrt(share / len(text)) for share in shares), *ends)
