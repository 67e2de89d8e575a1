"""The steps that a language model may choose from, and whether a choice is credible."""

from collections.abc import Sequence
from dataclasses import dataclass

from fonte.domain.plan import GAP, About, Describe, Follow, Hop, ReadLive, Step
from fonte.models.encoders import Encoders
from fonte.models.examples import example_vectors
from fonte.text.headers import QUALIFIERS, held
from fonte.text.languages import language_data
from fonte.understanding.rules.ask import Ask, Nodes
from fonte.understanding.rules.guesses import HOPS

_MOST_COLUMNS = 60
_AS_LIKELY = 0.04  # cosine within which the encoder cannot tell two choices apart


@dataclass(frozen=True, slots=True)
class Choice:
    examples: tuple[str, ...]
    column: int | None = None
    hop: Hop | None = None
    query: str = ""

    def step(self, ask: Ask, about: About) -> Step:
        if self.column is not None:
            return Describe(about, columns=frozenset({self.column}))
        if self.hop:
            return Follow(about, (self.hop,), ask.situation)
        return ReadLive(about, (self.query,), ask.reading.sentence.text, ask.situation, customer=ask.customer)


def choices(ask: Ask, subjects: Nodes) -> dict[str, Choice]:
    """By the name that the model sees. Closed columns are not in the view, and live queries check roles as they run."""
    view, examples = ask.view, _examples(ask)
    own = dict.fromkeys(a.column_id for node in subjects if node.product for a in node.product.attributes)
    columns = [view.products.columns[id_] for id_ in dict.fromkeys([*own, *view.products.columns])][:_MOST_COLUMNS]
    found = {f"attribute: {c.column.label}": Choice((c.column.label,), column=c.id) for c in reversed(columns)}
    found |= {f"relation: {name}": Choice(tuple(examples[name]), hop=hop) for name, hop in HOPS.items()}
    for name, kind in view.graph.ontology.own.items():
        wordings = tuple(text.replace("_", " ") for text in (name, *kind.phrases, *kind.forward, *kind.backward))
        found[f"relation: {name}"] = Choice(wordings, hop=Hop((name,)))
    for name, query in view.settings.live.items():
        found[f"live: {name}"] = Choice((name.replace("_", " "), *query.examples, *examples.get(name, ())), query=name)
    return found


def is_credible(choice: Choice, others: Sequence[Choice], ask: Ask, encoders: Encoders) -> bool:
    """A weak model picks anything. It may explain words that the rules do not know, if the encoder agrees."""
    words = [word for word in ask.words() if not word.concepts & QUALIFIERS]
    column = ask.view.products.columns[choice.column] if choice.column is not None else None
    if any(word.kind != "word" and not (column and held(word, column.terms)) for word in words):
        return False
    if ask.reading.measures or (ask.reading.dimensions and not (column and ask.reading.dimensions & column.dimensions)):
        return False
    question, unknown = encoders.embed([ask.reading.masked().replace(GAP, ""), " ".join(w.text for w in words) or "?"])

    def likeness(examples: Sequence[str], *, bare: bool) -> float:
        # A header is compared with the bare words, an example question with the whole question.
        vectors = encoders.embed(examples) if bare else example_vectors(encoders, tuple(examples))
        return float((vectors @ (unknown if bare else question)).max())

    bare = column is not None
    rivals = [other.examples for other in others if (other.column is not None) == bare]
    rivals += [] if bare else [tuple(_examples(ask)[name]) for name in ("attribute", "advice")]
    least = max(likeness(examples, bare=bare) for examples in rivals) - _AS_LIKELY
    return likeness(choice.examples, bare=bare) >= max(least, ask.view.settings.assist.agreement)


def _examples(ask: Ask) -> dict[str, list[str]]:
    lists = language_data("intents")
    return lists.get(ask.reading.sentence.language, lists["en"])
