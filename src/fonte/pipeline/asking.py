"""From a question to an answer: understand, plan, gather, assemble, write."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from fonte.answering.assembly import assemble
from fonte.domain.answer import Answer, Entity
from fonte.domain.conversation import Memory
from fonte.domain.finding import Finding
from fonte.pipeline.gathering import first_finding
from fonte.pipeline.remembering import after, recalled, remembered, turned_to
from fonte.sources.context import Context
from fonte.understanding.clauses import split_clauses
from fonte.understanding.dialogue import completed
from fonte.understanding.reading import Reading
from fonte.understanding.rules import Ask, Carried, plan


def answer(question: str, memory: Memory, on: date | None, context: Context) -> tuple[Answer, Memory]:
    """The answer, and what the conversation should remember after it."""
    started = time.perf_counter()
    context.consults("identity")
    reading = Reading(question, context.language, context.view)
    if whole := completed(reading, memory):
        context.language = memory.language if memory.asked_back else context.language
        context.notes.append({"understood_as": whole})
        reading = Reading(whole, memory.language, context.view)
    texts = split_clauses(reading)
    clauses = [Reading(text, reading.sentence.language, context.view) for text in texts] if texts[1:] else [reading]
    understood = time.perf_counter()

    carried = recalled(memory, context.view)
    if clauses[1:] and reading.subjects:  # any clause may name the product for all
        carried = turned_to(reading.subjects, reading, carried)
    findings, carried = _gathered(clauses, carried, on, context)
    gathered = time.perf_counter()

    written = assemble(findings, context.language, context.settings.answers)
    ended = time.perf_counter()
    spans = {"understand": understood - started, "gather": gathered - understood, "write": ended - gathered}
    timings = {f"{name}_ms": round(seconds * 1000, 1) for name, seconds in (spans | {"total": ended - started}).items()}
    entities = _entities(reading, findings, carried)
    written = replace(written, route=tuple(context.route), entities=entities, trace={**timings, "steps": context.notes})
    return written, remembered(reading, carried, written)


def _gathered(
    clauses: Sequence[Reading], carried: Carried, on: date | None, context: Context
) -> tuple[list[Finding], Carried]:
    findings: list[Finding] = []
    for n, clause in enumerate(clauses):
        ask = Ask(clause, replace(carried, within=n > 0), on, context.encoders)
        finding, about = first_finding(plan(ask), context)
        if ask.guessed:
            context.notes.append({"intent": ask.guessed.name, "score": round(ask.guessed.score, 3)})
        findings.append(finding)
        carried = after(clause, finding, about, carried)
        if finding.final and not finding.about and not any(later.subjects for later in clauses[n + 1 :]):
            break  # the rest asks about what was not found
    return findings, carried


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
