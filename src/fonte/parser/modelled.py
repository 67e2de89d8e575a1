"""A language model's plan for a question that the rules are unsure of. It names steps; it never supplies a value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, create_model

from fonte.models.assistant import Assistant, Form
from fonte.parser.reading import Reading
from fonte.text.codes import lookup_key
from fonte.text.words import has_digit

OTHER = "other"
_MOST_PARTS = 4
_LONGEST_PART = 300
_CHOOSING = f"""is the entry of "sources" that answers it exactly. It is "{OTHER}" if manuals must be searched,
if products must be found by description, or if no entry fits exactly."""
_PLANNING = f"""You plan how to answer a customer's question about technical products.
Reply with JSON: {{"parts": [{{"question": "...", "source": "..."}}]}}.
Make one part for each thing that is asked, at most {_MOST_PARTS}, in the order needed. Most questions have one part.
"question" is that part as a question of its own, in the customer's own words, with every code and number as typed.
Where a part is about what the part before it finds, say "it".
A part's source {_CHOOSING}"""
_TRYING = f"""Reply with JSON: {{"sources": [...]}}, one source for each question, in order.
A question's source {_CHOOSING}"""
TRIAL = {
    "Who invented the ZX-1?": OTHER,
    "What do you charge for a ZX-1?": "live: price",
    "How do I clean the ZX-1?": OTHER,
    "How heavy is the ZX-1?": "attribute: Weight",
    "Which model took over from the ZX-1?": "relation: successor",
}
_TRIAL_SOURCES = (
    "attribute: Colour",
    "attribute: Weight",
    "relation: spare_parts",
    "relation: successor",
    "live: stock",
    "live: price",
    OTHER,
)


@dataclass(frozen=True, slots=True)
class Part:
    reading: Reading
    source: str


class _Part(Form):
    question: str = Field(max_length=_LONGEST_PART)
    source: str


class Plan(Form):
    parts: list[_Part]


class Trial(Form):
    sources: list[str] = Field(max_length=len(TRIAL))


def can_plan(assistant: Assistant) -> bool:
    """A weak model picks any source, and would turn "not found" into a true answer to another question."""

    def trial() -> bool | None:
        reply = assistant.fill("understand", _TRYING, {"sources": _TRIAL_SOURCES, "questions": list(TRIAL)}, Trial)
        return reply.sources == list(TRIAL.values()) if reply else None

    return assistant.passes("understand", trial)


def planned(reading: Reading, sources: Sequence[str], assistant: Assistant) -> list[Part]:
    """Empty if the model fails, or if its parts do not add up to the question."""
    valid = (*sources, OTHER)
    choice: Any = Literal[valid]
    part = create_model("Part", __base__=_Part, source=(choice, ...))
    form = create_model("Plan", __base__=Plan, parts=(list[part], Field(min_length=1, max_length=_MOST_PARTS)))  # type: ignore[valid-type]
    plan = assistant.fill("understand", _PLANNING, {"sources": valid, "question": reading.sentence.original}, form)
    if plan is None:
        return []
    if len(plan.parts) == 1:
        return [Part(reading, plan.parts[0].source)]
    parts = [Part(Reading(part.question, reading.sentence.language, reading.view), part.source) for part in plan.parts]
    return parts if adds_up([part.reading for part in parts], reading) else []


def adds_up(parts: Sequence[Reading], whole: Reading) -> bool:
    """The same codes, numbers and denials, and no word lost: "foot bolt torque" must not become "torque"."""

    def fixed(reading: Reading) -> set[object]:
        numbers = {lookup_key(token.text) for token in reading.sentence.tokens if has_digit(token.text)}
        marks = {(mark.kind, lookup_key(mark.text)) for mark in reading.marks}
        return {
            *numbers,
            *marks,
            *(m.quantity for m in reading.measures),
            *(c.name for c in reading.sentence.negations),
        }

    def things(reading: Reading) -> set[tuple[str, ...]]:
        return {word.wordings[0] for word in reading.words() if word.kind != "word"}

    said = {term for part in parts for word in part.words() for wording in word.wordings for term in wording}
    return (
        set().union(*map(fixed, parts)) == fixed(whole)
        and set().union(*map(things, parts)) <= things(whole)
        and all(said.issuperset(word.wordings[0]) for word in whole.words())
        and len({part.sentence.original for part in parts}) == len(parts)
    )
