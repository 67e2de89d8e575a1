"""The documents that a question may be answered from, given its product, its machine and the names it uses."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from fonte.domain.catalogue import Node, Volume
from fonte.domain.plan import Consult, Filters, Situation, Word
from fonte.domain.search import Scope
from fonte.settings.file import matches
from fonte.sources.context import Context
from fonte.sources.editions import in_force, in_language, passes
from fonte.sources.walk import Walker
from fonte.store.view import View
from fonte.text.codes import lookup_key
from fonte.text.headers import held
from fonte.text.phrases import phrasebook
from fonte.text.product_terms import searchable_terms
from fonte.text.words import text_terms

_SALES = ("brochure", "catalog")
_SPECIFIC = ("manual", "datasheet", "bulletin", "safety_data_sheet")


@dataclass(frozen=True)
class Shelf:
    volumes: dict[int, Volume]  # by part
    own: frozenset[int]  # the parts that are about the subject
    scope: Scope
    mentioning: frozenset[int] = frozenset()  # passages of other documents that name the subject
    names: tuple[Word, ...] = ()  # the words that only said which document
    outdated: bool = False  # the subject has documents, and none applies to this machine
    likely: frozenset[int] = frozenset()  # the parts about the kind of product that the question speaks of

    def is_specific(self, part: int) -> bool:
        return part in self.volumes and bool(self.volumes[part].edition.applies_to)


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


def _takers(parts: Sequence[Node], situation: Situation, context: Context) -> list[Node]:
    walker = Walker(situation, context)
    links = [link for part in parts for link in walker.links(part, ("has_spare_part", "has_accessory"), outgoing=False)]
    links += [link for part in parts for link in walker.links(part, ("component_of",), outgoing=True)]
    return [machine for link in links for machine in walker.members(link.end)]


def shelf_for(step: Consult, nodes: Sequence[Node], context: Context) -> Shelf:
    view, words, situation = context.view, step.words, step.situation
    visible = [
        v for v in view.volumes if passes(v.edition, context.filters) and not (step.priced and v.edition.type in _SALES)
    ]
    # A note's name is a topic, of which other notes speak too.
    names, named = _named(words, [v for v in visible if v.part not in view.notes.parts], view)
    if situation.documents:
        named = [v for v in visible if not situation.documents.isdisjoint((v.edition.document, *v.edition.amends))]
    own = [volume for volume in own_volumes(nodes, situation, context) if volume in visible]
    if nodes and not own and step.procedure:  # a part is changed by the manual of the machine that takes it
        own = [
            volume
            for volume in own_volumes(_takers(nodes, situation, context), situation, context)
            if volume in visible
        ]
    own = [volume for volume in own if volume in named] or own or named

    def chosen(volumes: Sequence[Volume], known: Situation) -> dict[int, Volume]:
        return {v.part: v for v in in_language(in_force(volumes, known, context.today), context.language)}

    applicable = chosen(own, situation)
    if named and not nodes:
        return Shelf(
            applicable,
            frozenset(applicable),
            replace(view.scope, kind="passage", parts=frozenset(applicable)),
            names=names,
        )
    # A serial number or a revision says nothing about another product's documents.
    own_parts = {volume.part for volume in own}
    others = chosen([v for v in visible if v.part not in own_parts], Situation(on=situation.on) if own else situation)
    general = {part: v for part, v in others.items() if not nodes or _is_general(v, view, has_own=bool(own))}
    mentions = (
        mention
        for node in nodes
        for mention in view.passages.mentions(node.name, context.settings.identity.model.rules)
    )
    mentioning = frozenset(
        mention.passage for mention in mentions if mention.part in others and mention.part not in general
    )
    manuals = {volume.part for volume in own if volume.edition.type in ("manual", "")}
    outdated = bool(manuals) and manuals.isdisjoint(applicable) and bool(situation.serial or situation.firmware)
    nouns, likely = (
        (_neighbours(step.subject_at, words, own), frozenset[int]())
        if nodes
        else _by_product_noun(words, others.values(), view)
    )
    scope = scope_of(view, [*applicable.values(), *general.values()], context.filters)
    return Shelf(others | applicable, frozenset(applicable), scope, mentioning, (*names, *nouns), outdated, likely)


def _by_product_noun(
    words: Sequence[Word], volumes: Collection[Volume], view: View
) -> tuple[tuple[Word, ...], frozenset[int]]:
    """ "The band saw" points to the documents about band saws. Gives those words, if others remain, and those parts."""
    nouns = [word for word in words if word.is_noun or word.pieces or len(word.text) > 6]
    found = {
        v.part: [word for word in nouns if held(word, view.graph.subject_terms(v))]
        for v in volumes
        if v.edition.applies_to
    }
    most = max(map(len, found.values()), default=0)
    likely = frozenset(part for part, held_words in found.items() if most and len(held_words) == most)
    named = tuple(dict.fromkeys(word for part in likely for word in found[part]))
    # In terms that list several kinds of product, the noun is what picks the line.
    general = {volume.part for volume in volumes if not volume.edition.applies_to}
    counts = view.passages.counts(word.wordings[0][0] for word in named)
    named = tuple(word for word in named if general.isdisjoint(counts.get(word.wordings[0][0], ())))
    return named if len(words) - len(named) > 1 else (), likely


def _is_general(volume: Volume, view: View, *, has_own: bool) -> bool:
    """Terms of sale hold for every product. Another product's manual holds for none but that."""
    edition = volume.edition
    if edition.applies_to and (volume.listed or edition.type in _SPECIFIC or view.products.known(edition.applies_to)):
        return False
    return not (has_own and (edition.type in _SPECIFIC or (edition.revision and not volume.listed)))


def _named(words: Sequence[Word], volumes: Sequence[Volume], view: View) -> tuple[tuple[Word, ...], list[Volume]]:
    """Words that name some documents, and those documents.

    A name stands in the files' names, is no ordinary word, and is not used by other documents.
    """
    proper = [word for word in words if word.kind == "word" and not phrasebook("documents").names(word.text)]
    if not proper or len({lookup_key(volume.edition.document) for volume in volumes}) < 2:
        return (), []
    counts = view.passages.counts(word.wordings[0][0] for word in proper)
    stems = {volume: lookup_key(PurePosixPath(volume.edition.file).stem) for volume in volumes}
    pairs = [pair for pair in pairwise(proper) if pair[0].positions[-1] + 1 == pair[1].positions[0]]  # "Flow.Master"
    for name in (*pairs, *((word,) for word in proper)):
        key = lookup_key("".join(word.text for word in name))
        hits = [volume for volume, stem in stems.items() if len(key) > 4 and key in stem]
        term = name[0].wordings[0][0]
        titled = any(c.isupper() for c in name[0].text) or any(term in text_terms(volume.title) for volume in hits)
        if hits and titled and (len(name) > 1 or counts.get(term, {}).keys() <= {volume.part for volume in hits}):
            return (
                *name,
                *_neighbours([p for word in name for p in word.positions], [w for w in words if w not in name], hits),
            ), hits
    return (), []


def _neighbours(name_at: Iterable[int], words: Sequence[Word], volumes: Sequence[Volume]) -> tuple[Word, ...]:
    """The "meter" of "the FlowMaster meter" is part of the name, if the title has it."""
    terms = searchable_terms(" ".join(f"{volume.title} {volume.edition.file}" for volume in volumes), "de")
    found: list[Word] = []
    taken = set(name_at)
    for word in (*words, *reversed(words)):
        touches = any(position + side in taken for position in word.positions for side in (-1, 1))
        if word not in found and touches and held(word, terms) and len(words) > len(found) + 1:
            found.append(word)
            taken.update(word.positions)
    return tuple(found)
