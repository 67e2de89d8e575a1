"""Steps for a question whose kind only the encoder recognises."""

from collections.abc import Iterator

from fonte.domain.plan import Follow, Hop, ReadLive, Step
from fonte.parser.intents import LIVE
from fonte.parser.rules.ask import Ask, Nodes

HOPS = {
    "spare_parts": Hop(("has_spare_part",), True),
    "accessories": Hop(("has_accessory",), True),
    "used_in": Hop(("component_of",), True),
    "components": Hop(("component_of",), False),
    "successor": Hop(("replaces",), False),
    "predecessor": Hop(("replaces",), True),
}


def steps(ask: Ask, about: Nodes, *, sure: bool) -> Iterator[Step]:
    """A sure guess goes before the documents; a fair one only after they have had nothing to say."""
    live = ask.view.settings.live
    if ask.reading.cued("procedure") or not (about or any(query.examples for query in live.values())):
        return
    intent, limits = ask.intent, ask.view.settings.intents
    if intent.score < (limits.sure if sure else limits.fair):
        return
    if not sure and any(word.kind == "property" and "barcode" not in word.concepts for word in ask.words()):
        return
    name = intent.name.removeprefix(LIVE)
    if name in live and (about or "code" not in live[name].binds):
        yield ReadLive(about, (name,), ask.reading.sentence.text, ask.situation, guessed=True, customer=ask.customer)
    elif about and name in HOPS and not any(word.kind == "property" for word in ask.words()):
        yield Follow(about, (HOPS[name],), ask.situation)
    elif about and name == "identity" and not ask.reading.dimensions:
        yield ask.identify(about)
