"""Makes a follow-up a whole question again, from what the conversation remembers."""

from fonte.domain.conversation import Memory
from fonte.domain.plan import GAP
from fonte.text.codes import lookup_key
from fonte.text.headers import match_headers
from fonte.understanding.reading import LIVE_CUES, Reading

_LONGEST_REPLY = 4  # content words


def template(reading: Reading) -> str:
    """The question with a gap for another subject, and without its serial number."""
    subjects = [position for mark in reading.marked("subject", "collision")[:1] for position in mark.positions]
    serial = [position for mark in reading.marked("serial") for position in mark.positions]
    text = reading.sentence.without([*subjects, *serial], min(subjects, default=None))
    return text if subjects else f"{text.rstrip('?.! ？。')} {GAP}"


def completed(reading: Reading, memory: Memory) -> str | None:
    """The whole question that a reply to a question back, or an ellipsis, stands for."""
    if not memory.question or reading.anchors or reading.cued(*LIVE_CUES, "procedure", "advice", "compare", "manual"):
        return None
    marks = reading.marked("subject", "serial", "firmware", "revision")
    words = reading.beyond(reading.subjects, reading.words("variant", "serial", "customer"))
    if reading.relation_cues() or match_headers(words, (), reading.view.products.columns.values()):
        return None
    given = [reading.sentence.between(mark.start, mark.end) for mark in marks]
    if memory.asked_back and len(words) <= _LONGEST_REPLY:
        if not reading.subjects and (option := _chosen(reading, memory)):
            given.insert(0, option)
        elif not marks and reading.marked("code"):
            given = [mark.text for mark in reading.marked("code")]
        if given:
            return memory.question.replace(GAP, " ".join(given))
    if marks and not words and not reading.measures and (reading.cued("continues") or not reading.subjects):
        subject = [] if reading.subjects else [name for name, _, _ in memory.subjects[:1]]
        return memory.question.replace(GAP, " ".join([*subject, *given]))
    return None


def _chosen(reading: Reading, memory: Memory) -> str | None:
    """The option that a reply picks by its place, its name or its spelling."""
    if rejected := {mark.node.name for mark in reading.marked("excluded") if mark.node}:
        others = [option for option in memory.options if option not in rejected]
        return others[0] if len(others) == 1 else None
    for cue in reading.section("ordinals"):
        if int(cue.name) <= len(memory.options):
            return memory.options[int(cue.name) - 1]
    words = reading.words()
    typed = lookup_key(reading.sentence.text)
    nodes = {option: reading.view.graph.node(option) for option in memory.options}
    fits = {
        option: len(words) - len(reading.beyond([node], words)) + (typed in lookup_key(option))
        for option, node in nodes.items()
    }
    best = [option for option, fit in fits.items() if fit and fit == max(fits.values())]
    return best[0] if len(best) == 1 else None
