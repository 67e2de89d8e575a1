"""Infers our equivalent of another maker's product, from its characteristics. Such a result is only ever probable."""

from collections.abc import Sequence
from dataclasses import replace

from fonte.domain.catalogue import Node
from fonte.domain.finding import Finding, say
from fonte.domain.plan import Substitute
from fonte.sources.catalogue import find
from fonte.sources.context import Context
from fonte.sources.facts import attribute_facts, product_fact


def substitute(step: Substitute, nodes: Sequence[Node], context: Context) -> Finding:
    traits = replace(step.traits, count=False)
    if traits.constraints or any(word.kind != "word" for word in traits.words):
        found = find(traits, (), context)
        if found.status == "answered" and (product := found.nodes[0].product):
            statement = say(
                "probable",
                product_fact(product),
                *attribute_facts(product, ()),
                foreign=step.foreign.title,
                product=product.title,
            )
            return Finding("answered", (statement,), tuple((node, "probable") for node in found.nodes[:3]))
    return Finding("not_found", (say("no_equivalent", foreign=step.foreign.title),), final=True)
