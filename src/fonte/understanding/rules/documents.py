"""Questions for the documents, and about them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fonte.domain.catalogue import Node
from fonte.domain.plan import Consult, ListDocuments, Situation, Step, Word
from fonte.text.glossary import detect_language
from fonte.text.headers import QUALIFIERS
from fonte.understanding.criteria import read_criteria
from fonte.understanding.reading import Reading
from fonte.understanding.rules.ask import Ask, Nodes
from fonte.understanding.senses import number_word


def is_anchored(ask: Ask) -> bool:
    """Whether the question is about an error or a parameter, rather than a class that products have too."""
    reading = ask.reading
    if reading.marked("error") or not reading.anchors:
        return bool(reading.anchors)
    codes = (word for word in reading.words() if word.text in reading.anchors)
    return ask.advice or not all(ask.view.products.with_terms(word.wordings) for word in codes)


def listings(ask: Ask) -> Iterator[Step]:
    reading = ask.reading
    typed = reading.section("documents.types")
    named = {position for cue in typed for position in cue.positions}
    words = [
        word
        for word in ask.words("manual", "supersedes", "revision", "error", beside=named)
        if word.text not in reading.anchors
    ]
    bare = not words and not reading.anchors and (reading.marked("document") or (typed and ask.subjects))
    if not (reading.cued("manual") or bare):
        return
    types = tuple(cue.name for cue in typed if cue.name != "manual" or not reading.anchors)
    step = ListDocuments(ask.subjects, ask.situation, types, reading.anchors, bool(reading.cued("supersedes")))
    if ask.subjects or ask.situation.documents or reading.anchors:
        yield step
    elif any(word.kind != "word" for word in words) or not ask.remembered():
        yield replace(step, about=read_criteria(reading, words)) if words else step
    else:
        yield from (replace(step, about=about) for about in ask.remembered())


def consults(ask: Ask, *, priced: bool = False) -> Iterator[Step]:
    """For the product named or remembered, and then for none."""
    known = ask.named_or_remembered()
    yield from (replace(consult(ask, about), priced=priced) for about in known)
    # An error that the remembered machine lacks must not be answered from another's manual.
    if not ask.subjects and not (known and (ask.reading.anchors or ask.carried.within)):
        yield replace(consult(ask, ()), priced=priced, situation=ask.reading.situation(Situation(), ask.situation.on))


def consult(ask: Ask, about: Nodes) -> Consult:
    reading = ask.reading
    documented = (
        mark.text for mark in reading.marked("code") if not mark.text.isdigit() and ask.view.passages.known([mark.text])
    )
    anchors = reading.anchors or tuple(documented)
    # The "long" of "how long" is checked as a kind of value, not looked for as a word.
    timed = (cue for cue in reading.section("measures") if cue.name == "time")
    interrogative = [p for cue in timed if reading.sentence.tokens[cue.start].stop for p in cue.positions]
    words = [
        word for word in reading.words(*["error"] * bool(anchors), beside=interrogative) if word.text not in anchors
    ]
    subject_at = tuple(position for mark in reading.marked("subject") for position in mark.positions)
    # In "the pump AB-12" the noun only says what the code is.
    nouns = [word for word in words if word.positions[-1] + 1 in subject_at and not reading.beyond(about, [word])]
    numbers = [number_word(reading.sentence, measure) for measure in reading.measures]
    procedure = bool(reading.cued("procedure"))
    # "How do I fit it?" says too little without the part's name, and is answered by its machine's manual.
    vague = procedure and sum(word.kind in ("word", "thing", "group") for word in words) < 3
    part = next((node.product.name for node in about[:1] if node.product and vague and _is_part(ask, node)), "")
    if part and about == ask.carried.results:
        about = (*about, *ask.carried.subjects)
    named = Reading(part, detect_language(part, reading.sentence.language), ask.view).words()[:2] if part else []
    return Consult(
        about,
        reading.sentence.original,
        reading.masked(position for word in nouns for position in word.positions),
        (*_pointed_at([word for word in words if word not in nouns], ask), *numbers, *named),
        anchors,
        ask.situation,
        frozenset() if procedure else reading.dimensions,
        procedure,
        valued=not ask.advice and bool(reading.cued("asks", "count") or not reading.cued("opens")),
        counted=bool(reading.cued("count")),
        part=part,
        subject_at=subject_at,
    )


def _pointed_at(words: Sequence[Word], ask: Ask) -> Iterator[Word]:
    """Marks what an instruction must be about ("the filter"), or what a value must be of ("storage temperature")."""
    reading = ask.reading
    things = {position for word in words if word.kind in ("thing", "group") for position in word.positions}
    properties = {word.positions[0] for word in words if word.kind == "property" and not word.concepts & QUALIFIERS}
    after_article = {cue.end for cue in reading.cued("article")}
    english = reading.sentence.language == "en"  # where a noun stands before the one it qualifies
    for word in words:
        start, end = word.positions[0], word.positions[-1] + 1
        if ask.advice:
            definite = start in after_article or (english and (end in things or start - 1 in things & after_article))
        else:
            definite = english and (end in properties or (end in things and end + 1 in properties and start + 1 == end))
        yield replace(word, definite=definite and start in things)


def _is_part(ask: Ask, node: Node) -> bool:
    graph = ask.view.graph
    taken = graph.edges(node, ("has_spare_part", "has_accessory"), outgoing=False)
    return node in ask.carried.results or bool(taken or graph.edges(node, ("component_of",), outgoing=True))
