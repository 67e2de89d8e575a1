"""What is fixed about a policy before it learns anything: the JSON half of the artefact."""

from dataclasses import dataclass
from typing import Literal

from fonte.planner.environment import Card
from fonte.planner.process import Limits

Memory = Literal["attention", "mean", "none"]  # how a hub weighs its history: by the query, evenly, or not at all


@dataclass(frozen=True, slots=True)
class Design:
    embedder: str
    cards: tuple[Card, ...]  # those that it was trained with
    limits: Limits
    alpha: float
    reference_cost: float  # of one call of the dearest model, in training; a reward is utility - alpha * cost / this
    memory: Memory
    homogeneous: bool  # one projection for all types of node
    history: int  # the most query nodes

    @property
    def reference_price(self) -> float:
        return max(map(price, self.cards)) or 1.0


def price(card: Card) -> float:
    return (card.input_price + card.output_price) / 2
