"""Questions about a known product, and questions that describe one."""

from collections.abc import Iterator
from dataclasses import replace

from fonte.domain.plan import Decline, Describe, Find, Step, Word
from fonte.parser.classes import class_bounds
from fonte.parser.criteria import property_word, read_criteria
from fonte.parser.degrees import read_degrees
from fonte.parser.rules import documents, guesses, live, relations
from fonte.parser.rules.ask import Ask, Nodes
from fonte.text.headers import QUALIFIERS, is_header

_FIELDS = frozenset({"name", "family", "category", "brand"})


def about(ask: Ask, subjects: Nodes) -> Iterator[Step]:
    reading = ask.reading
    in_unit = bool(reading.counted_in)
    words = reading.beyond(subjects, reading.words("compare", "variant", "available", *["at_most"] * in_unit))
    quantities = tuple(measure.quantity for measure in reading.measures)
    timed = "time" in reading.dimensions and "length" not in reading.dimensions  # "how long until" asks for no length
    described = tuple(word for word in words if not (timed and "length" in word.concepts and not word.pieces))
    describe = Describe(subjects, described, quantities, reading.dimensions, in_unit=in_unit)
    procedure = bool(reading.cued("procedure"))
    if len(subjects) > 1 and (reading.cued("compare") or reading.section("most") or reading.section("least")):
        degrees = (property_word(degree.cue.name) for degree in read_degrees(reading) if degree.cue.name != "any")
        yield replace(describe, words=(*described, *degrees), compare=True)
    sized = {p for size in reading.sentence.sizes for p in range(size[0].start, size[-1].end)}
    stated = any(word.positions[0] not in sized for word in words) or any(
        m.start not in sized for m in reading.measures
    )
    if not (stated or ask.advice or reading.dimensions or (sized and reading.cued("variant", "continues"))):
        yield ask.identify(subjects)
    if len(subjects) == 1 and not ask.advice:
        yield from relations.ranked_parts(ask, subjects, words)
    changed = quantities or any(word.hard for word in words)
    another = reading.cued("variant", "available") or (changed and reading.cued("continues", "shopping"))
    if another and not ask.advice and (words or quantities):
        yield replace(read_criteria(reading, words), about=subjects, variants=True)
    if not procedure:
        headers = [word for word in words if is_header(word, ask.view.products.columns.values())]
        if 0 < len(headers) < len(words):  # "the material of the seal of X"
            yield from (
                Describe(part, tuple(headers))
                for part in relations.implied(ask, subjects, [w for w in words if w not in headers], spare=0)
            )
        yield describe
    if not ask.advice and not reading.dimensions:
        yield from relations.implied(ask, subjects, words, spare=bool(reading.cued("asks", "shopping")))
    if reading.cued("asks", "opens") or not reading.cued("shopping") or any(word.kind != "word" for word in words):
        yield from guesses.steps(ask, subjects, sure=True)
        yield documents.consult(ask, subjects)
    if not procedure:
        yield replace(describe, loose=True)
    yield from guesses.steps(ask, subjects, sure=False)
    asks = ask.advice or reading.dimensions or quantities or _asks_something(ask, words)
    if (
        len(ask.subjects) == 1
        and not asks
        and (all(word.kind == "word" for word in words) or _asks_which_item(ask))
        and (reading.cued("shopping") or ask.intent.name != "advice")
    ):
        yield ask.identify(subjects)  # the other words were only chatter


def _asks_which_item(ask: Ask) -> bool:
    ends = {cue.end for cue in ask.reading.cued("asks")}
    return any(cue.start in ends for cue in ask.reading.cued("code")) or (bool(ends) and ask.intent.name == "identity")


def _asks_something(ask: Ask, words: list[Word]) -> bool:
    """In "the label says AB-12, what is that?" the words before the question are only its occasion."""
    cues = ask.reading.cued("asks", "count") or ask.reading.cued("opens")
    return (
        bool(cues)
        and not ask.reading.cued("shopping")
        and (ask.reading.sentence.language == "zh" or any(word.positions[0] >= cues[0].start for word in words))
    )


def described(ask: Ask) -> Iterator[Step]:
    """No code is given: the question goes on from the last one, describes products, or is for the documents."""
    reading = ask.reading
    words = reading.words("variant", "available")
    columns = ask.view.products.columns.values()
    headers = [word for word in words if word.concepts & (_FIELDS | QUALIFIERS) or is_header(word, columns)]
    only_headers = len(headers) == len(words)
    if (
        ask.refers
        or ask.carried.within
        or reading.cued("variant", "continues")
        or (only_headers and not reading.measures)
    ):
        for subjects in ask.remembered(results_first=len(ask.carried.results) == 1):
            yield from about(ask, subjects)
        if ask.carried.within and (ask.refers or (ask.carried.subjects and not reading.cued("shopping"))):
            return
        if not ask.remembered() and only_headers and (ask.refers or reading.cued("continues")):
            yield Decline("no_subject")

    find = replace(read_criteria(reading, words), shopping=bool(reading.cued("shopping")))
    find = replace(find, by_meaning=not ask.is_about_a_group)
    wanted = not ask.advice and bool(find.words or find.constraints or find.extreme or find.unread)
    if wanted:
        yield from live.priced(ask, find)
    attribute = _attribute_of_description(ask, words, headers, find) if wanted else None
    if attribute and isinstance(attribute.about, Find) and (find.shown or reading.dimensions):
        yield replace(attribute, about=replace(attribute.about, by_meaning=False))
    if wanted or (find.count and not words):
        yield replace(find, by_meaning=False)
    shopping = reading.cued("shopping") or find.constraints or find.extreme
    if (
        wanted
        and not reading.dimensions
        and (shopping or not (reading.cued("asks", "opens") or _documented(ask, words)))
    ):
        yield find
    yield from guesses.steps(ask, (), sure=True)
    if words or reading.measures:
        yield from documents.consults(ask)
    if attribute and not shopping and not find.count:
        yield attribute
    elif (
        find.words and not reading.dimensions and (reading.cued("shopping") or (wanted and not _documented(ask, words)))
    ):
        yield find


def _attribute_of_description(ask: Ask, words: list[Word], headers: list[Word], find: Find) -> Describe | None:
    """ "How heavy is the bench grinder?" """
    if not 0 < len(headers) < len(words) or find.extreme or any(c.columns for c in find.constraints):
        return None
    if find.shown and class_bounds(ask.reading):  # "protection at least IP65"
        return None
    if not (ask.reading.cued("asks") or ask.reading.dimensions or headers[0] is words[0]) or ask.reading.cued(
        "shopping", "count"
    ):
        return None
    described = read_criteria(ask.reading, [word for word in words if word not in headers])
    named = replace(described, count=False, by_meaning=find.by_meaning)
    return Describe(named, tuple(headers), (), ask.reading.dimensions)


def _documented(ask: Ask, words: list[Word]) -> bool:
    """Whether some word belongs to the documents' vocabulary, and to no product's."""
    own = [word for word in words if len(word.wordings[0]) == 1 and word.kind != "property"]
    counts = ask.view.passages.counts(word.wordings[0][0] for word in own)
    return any(word.wordings[0][0] in counts and not ask.view.products.with_terms(word.wordings) for word in own)
