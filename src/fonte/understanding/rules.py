"""Plans one question: the steps that may answer it, the likeliest first. The first that finds something wins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from fonte.domain.catalogue import Node
from fonte.domain.plan import (
    About,
    Consult,
    Decline,
    Describe,
    Find,
    Follow,
    Hop,
    Identify,
    ListDocuments,
    ReadLive,
    Situation,
    Step,
    Substitute,
    Word,
)
from fonte.text.headers import QUALIFIERS, match_headers
from fonte.understanding.criteria import read_criteria
from fonte.understanding.hops import RelationCue, read_hops, relation_cues
from fonte.understanding.live import asked_queries
from fonte.understanding.reading import Reading

FIELDS = frozenset({"name", "family", "category", "brand"})
_NEIGHBOURS = ("has_spare_part", "has_accessory", "compatible_with", "component_of")


@dataclass(frozen=True, slots=True)
class Carried:
    """What an earlier question or clause was about, and what it found."""

    subjects: tuple[Node, ...] = ()
    results: tuple[Node, ...] = ()
    situation: Situation = Situation()
    within: bool = False  # from a clause of the same question, where "it" is what that clause found


def plan(reading: Reading, carried: Carried, on: date | None) -> Iterator[Step]:
    """Lazy, so that a question which facts settle is never planned further."""
    return _Rules(reading, carried, on).steps()


class _Rules:
    def __init__(self, reading: Reading, carried: Carried, on: date | None) -> None:
        self._reading, self._carried, self._view = reading, carried, reading.view
        self._subjects = reading.subjects
        same = not self._subjects or not set(self._subjects).isdisjoint(carried.subjects)
        self._situation = reading.situation(carried.situation if same else Situation(), on)
        self._advice = bool(reading.cued("procedure", "advice"))
        self._refers = bool(reading.cued("pronoun")) and not self._subjects

    def steps(self) -> Iterator[Step]:
        reading = self._reading
        for mark in reading.marked("collision"):
            products = mark.resolution.products if mark.resolution else ()
            branded = len({product.code for product in products}) < len(products)
            yield Decline(
                "collision", mark.text, tuple(f"{p.brand} {p.code}".strip() if branded else p.code for p in products)
            )
        queries, spent = asked_queries(reading)
        if reading.marked("foreign") or (reading.cued("equivalent") and not self._advice):
            yield from self._equivalents(queries)
        if queries:
            yield from self._live(queries, spent)
        if not reading.marked("error"):
            for mark in reading.unknown:
                yield from self._unknown(mark.text)
        if reading.cued("manual") or (
            reading.marked("document") and not self._words("supersedes", "revision") and not reading.anchors
        ):
            yield from self._documents_list()
        if reading.marked("error") or (
            reading.anchors and not reading.cued("shopping") and not self._in_catalogue(reading.anchors)
        ):
            yield from self._consults()
            return
        if not self._advice or reading.marked("position"):
            yield from self._relations()
        if self._subjects:
            yield from self._about(self._subjects)
        else:
            yield from self._open()

    def _words(self, *used: str, beside: Sequence[int] | set[int] = ()) -> list[Word]:
        return self._reading.beyond(self._subjects, self._reading.words(*used, beside=beside))

    def _remembered(self, *, results_first: bool = True) -> list[tuple[Node, ...]]:
        """What "it" may be, the likeliest first."""
        subjects, results = self._carried.subjects, self._carried.results
        order = (
            (results or subjects,)
            if self._carried.within
            else (results, subjects)
            if results_first
            else (subjects, results)
        )
        return [nodes for nodes in order if nodes]

    def _in_catalogue(self, codes: Sequence[str]) -> bool:
        wanted = [word for word in self._reading.words() if word.text in codes]
        return not self._advice and all(self._view.products.with_terms(word.wordings) for word in wanted)

    def _unknown(self, code: str) -> Iterator[Step]:
        described = [word for word in self._words() if word.text != code and word.kind in ("thing", "group", "term")]
        if (
            described
            and not self._subjects
            and not self._advice
            and len(code) < 6
            and not self._view.products.near(code)
        ):
            yield read_criteria(self._reading, self._words())  # a size or class that no product has
        yield Decline("unknown", code, tuple(self._view.products.near(code)))

    def _equivalents(self, queries: tuple[str, ...]) -> Iterator[Step]:
        reading = self._reading
        theirs = next(iter(reading.marked("foreign") or reading.unknown), None)
        if theirs is None:
            for about in (
                [self._subjects] if self._subjects else self._remembered() if not self._words("equivalent") else []
            ):
                for hop in (Hop(("equivalent_to",)), Hop(("replaces",), False)):
                    yield self._priced(Follow(about, (hop,), self._situation), queries)
            return
        # The maker's name stands right before its code, and is a word that nothing here knows.
        words = reading.words("equivalent")
        brand: list[Word] = []
        for word in reversed([word for word in words if word.positions[-1] < theirs.start]):
            if (
                word.positions[-1] == (brand[0].positions[0] if brand else theirs.start) - 1
                and word.kind == "word"
                and (not brand or word.text[0].isupper())
            ):
                brand.insert(0, word)
        foreign = theirs.node or Node(theirs.text, "foreign", brand=" ".join(word.text for word in brand))
        if theirs.node:
            yield self._priced(Follow((foreign,), (Hop(("equivalent_to",)),), self._situation), queries)
        traits = [word for word in words if word not in brand and word.positions[0] != theirs.start]
        yield Substitute(foreign, read_criteria(reading, traits))

    def _priced(self, step: Follow, queries: tuple[str, ...]) -> Step:
        return ReadLive(step, queries, self._reading.sentence.text, self._situation) if queries else step

    def _live(self, queries: tuple[str, ...], spent: set[int]) -> Iterator[Step]:
        reading, live = self._reading, self._view.settings.live
        unindexed = tuple(mark.text for mark in reading.unknown if spent.isdisjoint(mark.positions))
        read = ReadLive((), queries, reading.sentence.text, self._situation, which=bool(reading.cued("asks")))
        words = self._words("available", "customer", beside=spent)
        if not any(name not in live or "code" in live[name].binds for name in queries):
            yield replace(read, about=self._subjects)
            return
        followed = [step for step in self._relations(beside=spent, named=True) if isinstance(step, Follow)]
        yield from (replace(read, about=step) for step in followed)
        if followed and self._subjects:
            return
        if self._subjects:
            yield replace(read, about=self._subjects)
        elif unindexed:
            yield replace(read, unindexed=unindexed)
        elif not words or self._refers:
            yield from (replace(read, about=about) for about in self._remembered())
        if not self._subjects and not unindexed and words:
            find = replace(read_criteria(reading, words), count=False)
            yield replace(read, about=replace(find, by_meaning=False))
            yield from self._consults(priced=True)
            yield replace(read, about=find)
        if not words and not unindexed and not self._remembered():
            yield Decline("no_subject")

    def _documents_list(self) -> Iterator[Step]:
        reading = self._reading
        types = tuple(
            cue.name for cue in reading.section("documents.types") if cue.name != "manual" or not reading.anchors
        )
        named = {position for cue in reading.section("documents.types") for position in cue.positions}
        step = ListDocuments(self._subjects, self._situation, types, reading.anchors, bool(reading.cued("supersedes")))
        words = [
            word
            for word in self._words("manual", "supersedes", "revision", beside=named)
            if word.text not in reading.anchors
        ]
        if self._subjects or self._situation.documents or reading.anchors:
            yield step
        elif words:
            yield replace(step, about=read_criteria(reading, words))
        else:
            yield from (replace(step, about=about) for about in self._remembered(results_first=False))

    def _relations(self, beside: set[int] | None = None, *, named: bool = False) -> Iterator[Step]:
        reading = self._reading
        at = next((mark.start for mark in reading.marked("subject")), None)
        if at is None and self._refers:
            at = reading.cued("pronoun")[0].start
        cues = relation_cues(reading, at)
        if position := reading.value("position"):
            for about in [self._subjects] if self._subjects else self._remembered(results_first=False):
                yield Follow(about, (Hop(("component_of",), False),), self._situation, position=position)
                yield Follow(about, (Hop(("has_spare_part",), True),), self._situation, position=position)
        if not cues:
            if len(self._subjects) == 2 and reading.cued("count") and not named:
                yield Follow(self._subjects[:1], (Hop(_NEIGHBOURS),), self._situation, other=self._subjects[1])
            return
        spent = {position for cue in cues for position in cue.positions} | (beside or set())
        words = self._words("available", beside=spent)
        if self._subjects:
            yield from self._follow(self._subjects, cues, words)
        elif not words or (self._refers and self._remembered()):
            for about in self._remembered(results_first=False):
                yield from self._follow(about, cues, words)
            if not self._remembered() and (self._refers or reading.cued("continues")):
                yield Decline("no_subject")
        else:
            yield from self._follow_description(cues, words)

    def _follow(
        self, about: About, cues: list[RelationCue], words: list[Word], within: range | None = None
    ) -> Iterator[Step]:
        reading, hops = self._reading, read_hops(self._reading, cues)
        follow = Follow(about, hops, self._situation)
        if isinstance(about, tuple) and len(about) > 1 and about == self._subjects:
            if not reading.cued("asks") or reading.cued("count"):
                yield replace(follow, about=about[:1], other=about[1])
                return
            follow = replace(follow, common=any(cue.relation == "compatible_with" for cue in cues))
        if len(hops) == 1 and hops[0].relations == ("suitable_for",):
            others = [word for word in words if word.kind in ("term", "value", "group")]
            if others and not reading.cued("asks"):
                yield replace(follow, other=Node(others[0].text, "term"))
                return
            words = []  # "for which material": the word names the kind of the answer
        only = read_criteria(reading, words, within)
        if only.words or only.constraints or only.extreme:
            yield replace(follow, only=replace(only, count=False))
            # A word that is no product's or header's is only padding.
            if (
                only.constraints
                or any(word.kind != "word" for word in only.words)
                and follow.hops[-1].outgoing is not False
                and "replaces" not in hops[0].relations
                and "component_of" not in hops[0].relations
            ):
                return
        yield follow

    def _follow_description(self, cues: list[RelationCue], words: list[Word]) -> Iterator[Step]:
        """The start is named or described, on one side of the relation's wording."""
        reading = self._reading
        if all(cue.relation == "suitable_for" for cue in cues):
            spent = {position for cue in cues for position in cue.positions}
            yield replace(read_criteria(reading, reading.words(beside=spent)), by_meaning=False)
        first, last = min(min(cue.positions) for cue in cues), max(max(cue.positions) for cue in cues)
        start = [word for word in words if word.positions[0] > first] or words
        others = [word for word in words if word not in start]
        span = range(first, len(reading.sentence)) if start[0].positions[0] > first else range(last)
        cues = relation_cues(reading, start[0].positions[0]) or cues
        rest = range(first) if span.start else range(0)
        for word in start if len(start) == 1 and start[0].kind in ("group", "term") else ():
            yield from self._follow((self._view.graph.node(word.text),), cues, others, rest)
        yield from self._follow(replace(read_criteria(reading, start, span), count=False), cues, others, rest)

    def _about(self, subjects: tuple[Node, ...]) -> Iterator[Step]:
        reading = self._reading
        words = reading.beyond(subjects, reading.words("compare", "variant", "available"))
        quantities = tuple(measure.quantity for measure in reading.measures)
        describe = Describe(subjects, tuple(words), quantities, reading.dimensions)
        if len(subjects) > 1 and (reading.cued("compare") or reading.section("most") or reading.section("least")):
            yield replace(describe, compare=True)
        if not words and not quantities and not self._advice and not reading.dimensions:
            aliases = (mark.resolution.alias for mark in reading.marked("subject") if mark.resolution)
            yield Identify(subjects, tuple(filter(None, aliases)))
        if reading.cued("variant", "available") and not self._advice and (words or quantities):
            yield replace(read_criteria(reading, words), about=subjects, variants=True)
        if not reading.cued("procedure"):
            yield describe
        if (
            words
            and not self._advice
            and not reading.dimensions
            and any(word.kind in ("thing", "group", "term") for word in words)
        ):
            only = replace(read_criteria(reading, words), by_meaning=False, count=False)
            yield Follow(subjects, (Hop(_NEIGHBOURS),), self._situation, only=only)  # "which belt does X take"
        if any(query.examples for query in self._view.settings.live.values()):
            yield ReadLive(subjects, (), reading.masked(), self._situation)
        yield self._consult(subjects, words)
        if not reading.cued("procedure"):
            yield replace(describe, loose=True)
        asks = (
            self._advice
            or reading.dimensions
            or quantities
            or (reading.cued("asks", "opens") and not reading.cued("shopping"))
        )
        if self._subjects and not asks and all(word.kind == "word" for word in words):
            yield Identify(subjects)

    def _open(self) -> Iterator[Step]:
        """No code is given: the question describes products, goes on from the last one, or is for the documents."""
        reading = self._reading
        words = reading.words("variant", "available")
        columns = self._view.products.columns.values()
        headers = [
            word for word in words if word.concepts & (FIELDS | QUALIFIERS) or match_headers([word], (), columns)
        ]
        goes_on = (
            self._refers
            or self._carried.within
            or reading.cued("variant", "continues")
            or (len(headers) == len(words) and not reading.measures)
        )
        if goes_on:
            for about in self._remembered(results_first=len(self._carried.results) == 1):
                yield from self._about(about)
            if self._carried.within and self._remembered():
                yield from self._about(self._carried.subjects)
                return
            if not self._remembered() and len(headers) == len(words) and (self._refers or reading.cued("continues")):
                yield Decline("no_subject")
        find = read_criteria(reading, words)
        wanted = find.words or find.constraints or find.extreme
        if not self._advice and (wanted or find.count):
            if headers and len(headers) < len(words) and not find.extreme:
                named = replace(read_criteria(reading, [word for word in words if word not in headers]), count=False)
                if not find.constraints or reading.cued("asks") and not any(c.columns for c in find.constraints):
                    describe = Describe(replace(named, by_meaning=False), tuple(headers), (), reading.dimensions)
                    yield from [describe] if find.shown or reading.dimensions else []
            yield replace(find, by_meaning=False)
        shopping = (
            reading.cued("shopping", "count") or find.constraints or find.extreme or not reading.cued("asks", "opens")
        )
        if wanted and shopping and not self._advice and not reading.dimensions:
            yield find
        if any(query.examples and "code" not in query.binds for query in self._view.settings.live.values()):
            yield ReadLive((), (), reading.sentence.text, self._situation)
        if words or reading.measures:
            yield from self._consults()
        if wanted and not self._advice:
            if headers and len(headers) < len(words) and not find.extreme and not find.constraints:
                named = read_criteria(reading, [word for word in words if word not in headers])
                yield Describe(named, tuple(headers), (), reading.dimensions)
            elif not reading.dimensions:
                yield find

    def _consults(self, *, priced: bool = False) -> Iterator[Step]:
        remembered = [] if self._subjects else self._remembered(results_first=False)
        for about in [*remembered, self._subjects]:
            step = self._consult(about, self._reading.beyond(about, self._reading.words()))
            # An error that the remembered machine lacks must not be answered from another's manual.
            if about or not (remembered and step.anchors):
                yield replace(
                    step,
                    priced=priced,
                    situation=step.situation if about else self._reading.situation(Situation(), step.situation.on),
                )

    def _consult(self, about: About, words: Sequence[Word]) -> Consult:
        reading = self._reading
        documented = [
            mark.text
            for mark in reading.marked("code")
            if self._view.passages.known([mark.text]) and not mark.text.isdigit()
        ]
        anchors = reading.anchors or tuple(documented)
        spent = {position for cue in reading.cued("error") for position in cue.positions} if anchors else set()
        rest = tuple(word for word in words if word.text not in anchors and not spent.issuperset(word.positions))
        procedure = bool(reading.cued("procedure"))
        dimensions = frozenset() if procedure else reading.dimensions
        return Consult(
            about, reading.sentence.original, reading.masked(), rest, anchors, self._situation, dimensions, procedure
        )
