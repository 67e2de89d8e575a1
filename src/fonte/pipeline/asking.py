"""From a question to an answer: understand, plan, gather, assemble, write."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from fonte.answering.assembly import assemble
from fonte.domain.answer import Answer, Entity
from fonte.domain.catalogue import Node
from fonte.domain.conversation import Memory, Reference
from fonte.domain.finding import Finding
from fonte.domain.plan import Situation
from fonte.pipeline.gathering import first_finding
from fonte.sources.context import Context
from fonte.store.view import View
from fonte.understanding.clauses import split_clauses
from fonte.understanding.dialogue import completed, template
from fonte.understanding.reading import Reading
from fonte.understanding.rules import Ask, Carried, plan

_REMEMBERED_RESULTS = 200


def answer(question: str, memory: Memory, on: date | None, context: Context) -> tuple[Answer, Memory]:
    """The answer, and what the conversation should remember after it."""
    started, view = time.perf_counter(), context.view
    context.consults("identity")
    reading = Reading(question, context.language, view)
    if whole := completed(reading, memory):
        context.language = memory.language if memory.asked_back else context.language
        reading = Reading(whole, memory.language, view)
    clauses = split_clauses(reading)
    readings = (
        [Reading(clause, reading.sentence.language, view) for clause in clauses] if len(clauses) > 1 else [reading]
    )
    understood = time.perf_counter()

    known = Situation(memory.serial, memory.firmware, memory.configuration)
    carried = Carried(_recalled(memory.subjects, view), _recalled(memory.results, view), known)
    if len(readings) > 1 and reading.subjects:
        same = not set(reading.subjects).isdisjoint(carried.subjects)
        carried = Carried(reading.subjects, (), reading.situation(known if same else Situation(), on))
    findings: list[Finding] = []
    for clause in readings:
        ask = Ask(clause, carried, on, context.encoders)
        finding, about = first_finding(plan(ask), context)
        if intent := ask.guessed:
            context.notes.append({"intent": intent.name, "score": round(intent.score, 3)})
        findings.append(finding)
        if (
            finding.status != "answered"
            and finding.final
            and not finding.about
            and len(readings) > 1
            and not _names_subject(readings[len(findings) :])
        ):
            break  # the rest asks about what was not found
        carried = _after(clause, finding, about, carried, compound=len(readings) > 1 and clause is not readings[-1])
    gathered = time.perf_counter()

    written = assemble(findings, context.language, context.settings.answers)
    ended = time.perf_counter()
    spans = {
        "understand_ms": understood - started,
        "gather_ms": gathered - understood,
        "write_ms": ended - gathered,
        "total_ms": ended - started,
    }
    trace: dict[str, object] = {name: round(seconds * 1000, 1) for name, seconds in spans.items()} | {
        "steps": context.notes
    }
    trace |= {"understood_as": whole} if whole else {}
    situation = carried.situation
    memory = Memory(
        template(reading),
        reading.sentence.language,
        _references(carried.subjects),
        _references(carried.results),
        situation.serial,
        situation.firmware,
        situation.configuration,
        written.status == "clarify" or bool(written.options),
        written.options,
    )
    return replace(
        written, route=tuple(context.route), entities=_entities(reading, findings, carried), trace=trace
    ), memory


def _names_subject(readings: Sequence[Reading]) -> bool:
    return any(reading.subjects for reading in readings)


def _after(clause: Reading, finding: Finding, about: tuple[Node, ...], carried: Carried, *, compound: bool) -> Carried:
    """A new subject drops the old one, with its serial number. A question about the results keeps both."""
    subjects = clause.subjects or about or finding.nodes
    if not subjects and finding.status == "not_found" and not clause.marked("code"):
        return carried
    if not clause.subjects and about and set(about) <= set(carried.results) and not finding.nodes:
        return carried
    same = not set(subjects).isdisjoint(carried.subjects)
    situation = clause.situation(
        carried.situation if same or (not subjects and not carried.subjects) else Situation(), None
    )
    results = tuple(node for node in finding.nodes if node not in subjects)
    if compound:
        return Carried(subjects, results, situation, within=True)
    return Carried(subjects, results or (carried.results if same and not clause.subjects else ()), situation)


def _references(nodes: Iterable[Node]) -> tuple[Reference, ...]:
    return tuple((node.name, node.kind, node.brand) for node in nodes)[:_REMEMBERED_RESULTS]


def _recalled(references: Sequence[Reference], view: View) -> tuple[Node, ...]:
    nodes = ((view.graph.node(name, brand), kind) for name, kind, brand in references)
    return tuple(node for node, kind in nodes if node.kind == kind)


def _entities(reading: Reading, findings: Sequence[Finding], carried: Carried) -> tuple[Entity, ...]:
    found = [
        Entity(
            m.node.name,
            m.node.product.name if m.node.product else "",
            m.resolution.match if m.resolution else "exact",
            m.node.kind,
        )
        for m in reading.marked("subject")
        if m.node
    ]
    if (
        not found
        and len(carried.subjects) == 1
        and findings[0].status == "answered"
        and findings[0].nodes != carried.subjects
    ):
        found = [
            Entity(node.name, node.product.name, "context")
            for node in carried.subjects
            if node.product and not findings[0].guessed
        ]
    for anchor in reading.anchors:
        if mentions := reading.view.passages.mentions(anchor):
            found.append(
                Entity(mentions[0].written, "", "exact" if mentions[0].written == anchor else "normalised", "code")
            )
    return tuple({entity.code: entity for entity in found}.values())
