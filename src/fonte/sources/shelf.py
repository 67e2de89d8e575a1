"""The documents that a question may be answered from, given its product, its machine and the names it uses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from fonte.domain.catalogue import Node, Volume
from fonte.domain.plan import Filters, Situation, Word
from fonte.domain.search import Scope
from fonte.settings.file import matches
from fonte.sources.context import Context
from fonte.sources.editions import in_force, in_language, passes
from fonte.sources.walk import Walker
from fonte.store.view import View
from fonte.text.codes import lookup_key
from fonte.text.phrases import phrasebook
from fonte.text.words import text_terms

_SPECIFIC = ("manual", "datasheet", "bulletin", "safety_data_sheet")


@dataclass(frozen=True)
class Shelf:
    volumes: dict[int, Volume]  # by part
    own: frozenset[int]  # the parts that are about the subject
    scope: Scope
    mentioning: frozenset[int] = frozenset()  # passages of other documents that name the subject
    names: tuple[Word, ...] = ()  # the words that only said which document
    outdated: bool = False  # the subject has documents, and none applies to this machine


def scope_of(view: View, volumes: Sequence[Volume], filters: Filters) -> Scope:
    """Passages of these volumes, and of passage tables, which have no editions."""
    left_out = {volume.part for volume in view.volumes} - {volume.part for volume in volumes}
    if filters != Filters():
        tables = {part: file for part, file in view.files.items() if part not in view.passages.volume_of}
        left_out |= {
            part
            for part, file in tables.items()
            if not filters.files or not any(matches(file, p) for p in filters.files)
        }
    return replace(view.scope, excluded=view.scope.excluded | left_out, kind="passage")


def own_volumes(nodes: Sequence[Node], situation: Situation, context: Context) -> list[Volume]:
    graph = context.view.graph
    found = [volume for node in nodes for volume in graph.volumes_of(node)]
    if not found and "variant_of" in graph.ontology.recorded:
        walker = Walker(situation, context)
        found = [
            v
            for node in nodes
            for link in walker.links(node, ("variant_of",), outgoing=True)
            for v in graph.volumes_of(link.end)
        ]
    return list(dict.fromkeys(found))


def shelf_for(
    nodes: Sequence[Node], words: Sequence[Word], situation: Situation, context: Context, *, priced: bool = False
) -> Shelf:
    view = context.view
    visible = [
        v
        for v in view.volumes
        if passes(v.edition, context.filters) and not (priced and v.edition.type in ("brochure", "catalog"))
    ]
    names, named = _named(words, visible, view)
    if situation.documents:
        named = [
            v
            for v in visible
            if v.edition.document in situation.documents or any(a in situation.documents for a in v.edition.amends)
        ]
    own = [volume for volume in own_volumes(nodes, situation, context) if volume in visible]
    own = [volume for volume in own if volume in named] or own or named

    def chosen(volumes: Sequence[Volume], known: Situation) -> list[Volume]:
        return in_language(in_force(volumes, known, context.today), context.language)

    applicable = chosen(own, situation)
    if named and not nodes:
        return Shelf(
            {v.part: v for v in applicable},
            frozenset(v.part for v in applicable),
            replace(view.scope, kind="passage", parts=frozenset(v.part for v in applicable)),
            names=names,
        )
    # A serial number or a revision says nothing about another product's documents.
    others = chosen([v for v in visible if v not in own], Situation(on=situation.on) if own else situation)
    general = [v for v in others if not nodes or _is_general(v, view, has_own=bool(own))]
    elsewhere = {v.part for v in others} - {v.part for v in general}
    rules = context.settings.identity.model.rules
    mentioning = {m.passage for node in nodes for m in view.passages.mentions(node.name, rules) if m.part in elsewhere}
    volumes = {volume.part: volume for volume in (*others, *applicable)}
    ranged = [v for v in own if v.edition.type in ("manual", "")]
    outdated = (
        bool(ranged)
        and not any(volume in applicable for volume in ranged)
        and bool(situation.serial or situation.firmware)
    )
    scope = scope_of(view, [*applicable, *general], context.filters)
    return Shelf(volumes, frozenset(v.part for v in applicable), scope, frozenset(mentioning), names, outdated)


def _is_general(volume: Volume, view: View, *, has_own: bool) -> bool:
    """Terms of sale hold for every product. Another product's manual holds for none but that."""
    edition = volume.edition
    if edition.applies_to and (volume.listed or edition.type in _SPECIFIC or view.products.known(edition.applies_to)):
        return False
    return not (has_own and edition.type in _SPECIFIC)


def _named(words: Sequence[Word], volumes: Sequence[Volume], view: View) -> tuple[tuple[Word, ...], list[Volume]]:
    """Words that name some documents: they stand in those files' names, are no ordinary words, and occur nowhere else."""
    proper = [word for word in words if word.kind == "word" and not phrasebook("documents").names(word.text)]
    if not proper or len({lookup_key(volume.edition.document) for volume in volumes}) < 2:
        return (), []
    counts = view.passages.counts(word.wordings[0][0] for word in proper)
    stems = {volume: lookup_key(PurePosixPath(volume.edition.file).stem) for volume in volumes}
    groups: list[list[Word]] = []
    for word in proper:  # "Flow.Master" and "Flow Master" are one name
        joined = groups and groups[-1][-1].positions[-1] + 1 == word.positions[0]
        if joined and any(lookup_key("".join(w.text for w in (*groups[-1], word))) in stem for stem in stems.values()):
            groups[-1].append(word)
        else:
            groups.append([word])
    for group in groups:
        key = lookup_key("".join(word.text for word in group))
        hits = [volume for volume, stem in stems.items() if len(key) > 4 and key in stem]
        parts = {volume.part for volume in hits}
        spread = [counts.get(word.wordings[0][0], {}).keys() for word in group]
        capitalised = any(c.isupper() for word in group for c in word.text)
        titled = capitalised or any(group[0].wordings[0][0] in text_terms(volume.title) for volume in hits)
        if hits and titled and set.intersection(*map(set, spread)) <= parts:
            return tuple(group), hits
    return (), []
