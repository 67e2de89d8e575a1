"""Follows relations as a question asks, and writes the path as short cited statements."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from fonte.domain.answer import Certainty
from fonte.domain.catalogue import Node
from fonte.domain.finding import NOTHING, Fact, Finding, Statement, say
from fonte.domain.plan import Find, Follow, Hop
from fonte.sources.catalogue import find
from fonte.sources.context import Context
from fonte.sources.facts import MOST_OPTIONS, range_notes
from fonte.sources.walk import Link, Walker
from fonte.text.codes import lookup_key
from fonte.text.glossary import phrase_key

_MOST_STARTS = 50


def follow(step: Follow, nodes: Sequence[Node], context: Context) -> Finding:
    if not nodes:
        return NOTHING
    context.consults("graph")
    walker = Walker(step.situation, context)
    levels: list[list[Link]] = []
    starts = list(nodes[:_MOST_STARTS])
    for hop in step.hops:
        levels.append(
            [link for start in starts for link in _hop(start, hop, walker, context, either=step.other is not None)]
        )
        starts = list(dict.fromkeys(member for link in levels[-1] for member in walker.members(link.end)))[
            :_MOST_STARTS
        ]
    levels[-1] = _narrowed(levels[-1], step, nodes, walker, context)
    if not levels[-1]:
        return _none(step, nodes)
    for depth in range(len(levels) - 2, -1, -1):  # keep only the paths that lead somewhere
        reached = {link.start for link in levels[depth + 1]}
        levels[depth] = [link for link in levels[depth] if not reached.isdisjoint(walker.members(link.end))]
    about = tuple(dict.fromkeys(link.start for link in levels[0] if link.start in nodes))
    if (
        isinstance(step.about, Find)
        and len(about) > MOST_OPTIONS
        and len({link.end for link in levels[-1]}) > MOST_OPTIONS
    ):
        shown = about[:MOST_OPTIONS]
        return Finding(
            "clarify", (say("which_of", options=tuple(n.title for n in shown)),), options=tuple(n.name for n in shown)
        )
    doubtful = {
        member for level in levels[:-1] for link in level if not link.validated for member in walker.members(link.end)
    }
    results: dict[Node, Certainty] = {}
    last = levels[-1]
    replacements = [link for link in last if link.relation == "replaces" and not link.outgoing]
    for link in reversed(last) if replacements else last:
        certain = link.validated and link.start not in doubtful and all(other.validated for other in replacements)
        for member in [step.other] if step.other else walker.members(link.end):
            if member.kind in ("product", "model") and results.get(member) != "validated":
                results[member] = "validated" if certain else "unvalidated"
    statements = [statement for level in levels for statement in _written(level)]
    if len({link.start for link in replacements}) > 1 and len(nodes) == 1:
        statements.append(say("current_model", _fact(replacements[-1]), product=replacements[-1].end.title))
    if walker.cut:
        statements.append(say("live_cut", count=str(context.settings.graph.fan_out)))
    return Finding("answered", tuple(statements), tuple(results.items()), about)


def _hop(start: Node, hop: Hop, walker: Walker, context: Context, *, either: bool) -> list[Link]:
    types = context.view.graph.ontology.types
    found: list[Link] = []
    for relation in hop.relations:
        directions = (True, False) if hop.outgoing is None else (hop.outgoing,)
        if hop.implied:  # what a product takes, and what takes it
            directions, either = (True, False), True
        elif hop.outgoing is None and relation in ("component_of", "replaces", "variant_of"):
            directions = (False, True)
        for outgoing in directions:
            links = walker.links(start, (relation,), outgoing=outgoing)
            if relation == "has_accessory" and outgoing:
                links += [
                    link
                    for link in walker.links(start, ("compatible_with",), outgoing=True)
                    if link.end not in {own.end for own in links}
                ]
            if relation == "component_of" and outgoing and not hop.implied:  # where it is used
                links = links or walker.links(start, ("has_spare_part", "has_accessory"), outgoing=False)
            if relation == "compatible_with" and either:
                links += walker.links(start, ("has_accessory", "has_spare_part"), outgoing=outgoing)
            elif relation == "compatible_with" and outgoing and len(hop.relations) == 1:
                links += walker.links(start, ("has_accessory",), outgoing=True)
                links = links or walker.links(start, ("has_accessory", "has_spare_part"), outgoing=False)
            if relation in types and types[relation].transitive and (either or relation != "replaces" or not outgoing):
                links = _closure(links, relation, outgoing, walker, context.settings.graph.hops)
            found += links
            if links and not either:
                break
    return list({(link.edge.key, link.start, link.end, link.edge.record.position): link for link in found}.values())


def _closure(links: list[Link], relation: str, outgoing: bool, walker: Walker, hops: int) -> list[Link]:
    seen = {link.start for link in links} | {link.end for link in links}
    found, frontier = list(links), links
    for _ in range(hops):
        frontier = [
            new
            for link in frontier
            for new in walker.links(link.end, (relation,), outgoing=outgoing)
            if new.end not in seen
        ]
        seen.update(link.end for link in frontier)
        found += frontier
    return found


def _narrowed(links: list[Link], step: Follow, nodes: Sequence[Node], walker: Walker, context: Context) -> list[Link]:
    if step.position:
        links = [
            link
            for link in links
            if lookup_key(link.edge.record.position).lstrip("0") == lookup_key(step.position).lstrip("0")
        ]
    if step.other:
        names = {phrase_key(name) for name in context.view.graph.names(step.other)} if not step.other.product else set()
        groups = step.other.product.groups if step.other.product else ()
        links = [
            link
            for link in links
            if link.end == step.other or link.end.name in groups or phrase_key(link.end.name) in names
        ]
        if not links and step.other.product:  # the other end may inherit the edge
            back = (
                link
                for hop in step.hops
                for link in _hop(
                    step.other,
                    Hop(hop.relations, None if hop.outgoing is None else not hop.outgoing),
                    walker,
                    context,
                    either=True,
                )
            )
            links = [link for link in back if link.end in nodes]
    if step.common:
        links = [
            link for link in links if all(any(o.start == node and o.end == link.end for o in links) for node in nodes)
        ]
    if step.only and links:
        links = [
            replace(link, end=member, through=link.through or (link.end.name if member != link.end else ""))
            for link in links
            for member in walker.members(link.end)
        ]
        ends = list(dict.fromkeys(link.end for link in links if link.end.product))
        kept = set(find(step.only, ends, context).nodes) if ends else set()
        links = [link for link in links if link.end in kept]
    return links


def _none(step: Follow, nodes: Sequence[Node]) -> Finding:
    if step.hops[0].implied:
        return NOTHING
    start = ", ".join(node.title for node in nodes[:3])
    statement = say("no_link", start=start, other=step.other.title) if step.other else say("none_recorded", start=start)
    # Only a hard relation is closed by the graph's silence. What a product suits or is made of may be in a document.
    open_ended = (
        step.only
        or isinstance(step.about, Find)
        or step.position
        or (
            not step.other
            and {"suitable_for", "belongs_to", "component_of", "equivalent_to", "variant_of"}
            & set(step.hops[0].relations)
        )
    )
    return Finding("not_found", (statement,), final=not open_ended and not (step.other and not step.other.product))


def _fact(link: Link) -> Fact:
    record = link.edge.record
    stated = " ".join(filter(None, (record.source, record.relation, record.target_brand, record.target)))
    details = {
        name: getattr(record, name)
        for name in ("scope", "position", "quantity", "serial_from", "serial_to", "valid_from", "valid_to", "origin")
    }
    details = {name: value for name, value in details.items() if value}
    text = record.quote or "; ".join([stated, *(f"{name}: {value}" for name, value in details.items())])
    provenance = {
        "edge": link.edge.key,
        "validated": link.validated,
        "method": record.method,
        "confidence_score": record.confidence,
    }
    return Fact(
        "relation",
        text,
        link.edge.source,
        {"relation": record.relation, **details, **provenance, "read_at": link.edge.read_at},
    )


def _written(links: Sequence[Link]) -> list[Statement]:
    statements: list[Statement] = []
    for (start, relation, outgoing), same in groupby(
        links, key=lambda link: (link.start, link.relation, link.outgoing)
    ):
        statements.append(
            say("relation", start=start.title, relation=relation, direction="relation" if outgoing else "inverse")
        )
        statements += [
            say("entry", _fact(link), product=link.end.title, notes=_notes(link), listed=True) for link in same
        ]
    return statements


def _notes(link: Link) -> tuple[Statement, ...]:
    record = link.edge.record
    stated = {"position": record.position, "quantity": record.quantity, "scope": record.scope}
    notes = [Statement(name, {name: value}) for name, value in stated.items() if value]
    notes += range_notes("serials", record.serial_from, record.serial_to)
    notes += [say("through", group=link.through)] if link.through else []
    return *notes, *([] if link.validated else [say("unvalidated")])
