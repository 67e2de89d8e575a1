"""Which of the ranked passages may be quoted, and how likely the best of them is to answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fonte.documents.codes import AskedCodes
from fonte.documents.datasheets import picked_specs
from fonte.documents.excerpts import spec_values
from fonte.documents.features import Assessed, Features
from fonte.documents.quoting import Quote, quote
from fonte.documents.ranking import confidence, ranked
from fonte.documents.scope import ApplicableDocuments
from fonte.documents.search import Found
from fonte.domain.content import Line
from fonte.domain.plan import Consult
from fonte.text.quantities import find_quantities

_RIVAL = 0.35  # of the best passage's chance, from which another competes with it
_QUOTED_CHARS = 720
_MONEY = frozenset({"euro", "dollar", "sterling", "franc", "yuan"})


@dataclass(frozen=True)
class Verdict:
    quotes: list[Quote]  # all that may be quoted, best first
    rivals: list[Quote]  # those about as good as the best, and the best
    shown: list[Quote]
    explaining: list[Quote]  # those that explain a code of the question
    features: Features

    @property
    def support(self) -> float:
        return confidence(self.features)


def judge(step: Consult, found: Found, documents: ApplicableDocuments) -> Verdict | None:
    candidates = ranked(found.candidates, "rank")
    allowed = [(each, own) for each in candidates if (own := quotable(step, each, found.codes, documents))]
    if not allowed or allowed[0][0].excerpt.found.id in found.refused:
        return None  # a model may refuse the best passage, but never put a weaker one in its place
    best, quotes = allowed[0][0], [own for _, own in allowed]
    rivals = [own for own in quotes if own.chance >= _RIVAL * best.chance]
    shown = _together(rivals, step)
    chance = sum(own.chance for own in quotes if own in shown or _says_the_same(own, quotes[0], documents))
    # A code or a choice among models leaves few passages, and the others say nothing against these.
    total = sum(own.chance for own in quotes) if found.codes.explaining or step.chooses else 1.0
    features = {"bias": 1.0, "chance": chance / (total or 1), "rank_score": best.score, "chooses": step.chooses}
    explaining = [own for each, own in allowed if each.features["explains_code"]]
    return Verdict(quotes, rivals, shown, explaining, best.features | found.question | features)


def quotable(step: Consult, each: Assessed, codes: AskedCodes, documents: ApplicableDocuments) -> Quote | None:
    """None if the passage cannot be the answer, however it scores."""
    excerpt, found = each.excerpt, each.excerpt.found
    if not codes.allow(excerpt) or each.line in excerpt.theirs:
        return None
    # A general document may give a product's warranty, never its weight. Another product's gives nothing.
    general = found.part in documents.general and not (documents.named and step.dimensions - {"time"})
    own = found.part in documents.own or found.id in documents.mentioning
    if (documents.own or documents.named) and not (own or general):
        return None
    quoted = quote(step, each)
    if step.costs and _MONEY.isdisjoint(quantity.dimension for quantity in find_quantities(quoted.text)):
        return None
    if not step.chooses:
        return quoted
    if not (specs := picked_specs(found.passage, quoted.specs, step.limit, step.extreme)):
        return None
    line = Line(f"{found.passage.label}: {spec_values(specs, named=True)}")
    return replace(quoted, lines=(line, *quoted.lines[1:]), specs=tuple(specs))


def _together(rivals: Sequence[Quote], step: Consult) -> list[Quote]:
    """The best quotation, and one of the same document that answers about as well."""
    best = rivals[0]
    close = [
        other
        for other in rivals[1:]
        if (other.found.part, other.found.ref) == (best.found.part, best.found.ref)
        and other.text != best.text
        and len(other.text) + len(best.text) <= _QUOTED_CHARS
    ]
    return [best] if step.chooses else [best, *close[:1]]


def _says_the_same(one: Quote, other: Quote, documents: ApplicableDocuments) -> bool:
    """Another revision's or a bulletin's word on the same point is no rival."""
    first, second = (documents.volumes.get(each.found.part) for each in (one, other))
    if first and second and first is not second:
        return first.edition.document == second.edition.document or bool(first.edition.amends or second.edition.amends)
    return one.text == other.text
