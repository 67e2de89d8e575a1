"""Questions about the documents themselves: which applies, which replaces it, which describes a code."""

from collections.abc import Sequence

from fonte.documents.scope import own_volumes
from fonte.domain.answer import Source
from fonte.domain.catalogue import Node, Volume
from fonte.domain.finding import NOTHING, Fact, Finding, Statement, say
from fonte.domain.plan import ListDocuments
from fonte.sources.context import Context
from fonte.sources.editions import in_force, in_language, is_revision, label, names, recency
from fonte.sources.facts import applicability, no_revision
from fonte.text.mentions import DEFINED


def list_documents(step: ListDocuments, nodes: Sequence[Node], context: Context) -> Finding:
    view, situation = context.view, step.situation
    context.consults("graph")
    volumes = own_volumes(nodes, situation, context) if nodes else list(view.volumes)
    if situation.documents:
        volumes = [volume for volume in volumes if volume.edition.document in situation.documents]
    if step.successors:
        return _successors(volumes, step, context)
    wanted = [volume for volume in volumes if volume.edition.type in step.types]
    volumes = wanted if wanted or set(step.types) - {"manual"} else volumes
    current = in_language(in_force(volumes, situation, context.today), context.language)
    facts = {volume: _fact(volume) for volume in current}
    if step.anchors:
        context.consults("documents")
        mentions = sorted(view.passages.mentions(step.anchors[0]), key=lambda mention: mention.weight == DEFINED)
        where = {
            found.part: Fact("passage", found.passage.text, found.source)
            for found in view.passages.load(m.passage for m in mentions)
        }
        facts = {volume: where[volume.part] for volume in current if volume.part in where}
    if facts:
        return Finding("answered", tuple(_line(volume, fact) for volume, fact in facts.items()))
    product = ", ".join(node.name for node in nodes) or ", ".join(sorted(situation.documents))
    if step.anchors:
        return Finding("not_found", (say("not_documented", code=step.anchors[0]),), final=True)
    if volumes and (situation.serial or situation.firmware):
        return no_revision(product, situation)
    return Finding("not_found", (say("no_document", product=product),)) if product else NOTHING


def _successors(volumes: Sequence[Volume], step: ListDocuments, context: Context) -> Finding:
    named = [
        volume for volume in volumes if step.situation.revision and is_revision(volume.edition, step.situation.revision)
    ]
    if not volumes:
        return NOTHING
    old = named[0] if named else min(volumes, key=recency)
    later = [
        volume
        for volume in context.view.volumes
        if volume.edition.status == "current"
        and (volume.edition.document, volume.edition.revision) != (old.edition.document, old.edition.revision)
        and (
            any(names(r, old.edition) for r in volume.edition.supersedes)
            or (volume.edition.document == old.edition.document and recency(volume) > recency(old))
        )
    ]
    if not later:
        return Finding("not_found", (say("not_superseded", document=label(old)),), final=True)
    newest_first = sorted(in_language(later, context.language), key=recency, reverse=True)
    return Finding(
        "answered",
        tuple(
            say("superseded", _fact(v), old=label(old), new=label(v), notes=applicability(v.edition))
            for v in newest_first
        ),
    )


def _line(volume: Volume, fact: Fact) -> Statement:
    return say(
        "applies",
        fact,
        document=label(volume),
        title=volume.edition.file,
        notes=applicability(volume.edition),
        listed=True,
    )


def _fact(volume: Volume) -> Fact:
    edition = volume.edition
    stated = {name: getattr(edition, name) or None for name in ("document", "revision", "serial_from", "serial_to")}
    text = "; ".join(
        filter(
            None,
            (volume.title, edition.type, edition.language, str(edition.issued or ""), ", ".join(edition.applies_to)),
        )
    )
    return Fact("document", text, Source(edition.file, **stated))
