"""A question, or a part of one, as a query on products. Each word goes to one part of it, or is left over."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fonte.domain.catalogue import Node
from fonte.domain.plan import Hop, Situation
from fonte.domain.query import (
    PRICE,
    STOCK,
    Among,
    Catalogue,
    Code,
    Codes,
    Compare,
    Condition,
    Field,
    Matches,
    Predicate,
    Products,
    Select,
    Traverse,
    changed,
    names_kind,
)
from fonte.domain.records import SALE_PRICE
from fonte.parser.atoms import Atom
from fonte.parser.claims import Claims
from fonte.parser.description import read_fields, read_words
from fonte.parser.limits import LimitReader, with_shared_fields
from fonte.parser.live import arguments_in, asked_queries
from fonte.parser.logic import joined
from fonte.parser.occasion import take_occasion
from fonte.parser.ordering import read_order
from fonte.parser.quantities import read_pieces
from fonte.parser.reading import Reading
from fonte.parser.references import read_references
from fonte.text.headers import PRICE_KINDS
from fonte.text.units import is_currency

IN_STOCK = Compare(STOCK, ">", 0.0)


class Parse:
    """`spent` are words that something else accounts for. `hops` are the relation that a denied code would share."""

    def __init__(
        self, reading: Reading, spent: Iterable[int] = (), *, hops: Sequence[Hop] = (), remembered: Sequence[Node] = ()
    ) -> None:
        self.reading, self._hops = reading, tuple(hops)
        claims = self.claims = Claims(reading, spent)
        self.told, self.complaints = take_occasion(claims)
        self.arguments, self.customer = arguments_in(claims)
        atoms = list(read_references(claims, self._described, Codes.of(remembered) if remembered else None))
        pieces = read_pieces(claims)[:1]
        claims.take(*(each.positions for each in pieces))
        limits = LimitReader(claims)
        atoms += limits.read(bounds_only=True)
        self.order, unranked = read_order(claims)
        atoms = with_shared_fields([*atoms, *limits.read(bounds_only=False)], claims)
        atoms += self._denied_codes()
        marks = claims.codes()
        self.subjects = tuple(dict.fromkeys(mark.node for mark in marks if mark.node))
        self.codes = Codes(
            tuple(
                dict.fromkeys(
                    Code.of(m.node, m.text * bool(m.resolution and m.resolution.alias)) for m in marks if m.node
                )
            )
        )
        self.count = bool(claims.cues("count"))
        self.quantity = pieces[0].count if pieces else None
        atoms += self._availability(has_limits=bool(atoms or self.order))
        priced = [word for word in claims.words() if word.concepts & PRICE_KINDS]
        live = asked_queries(claims)
        claims.take(*live.values(), *(word.positions for word in priced), *(mark.positions for mark in marks))
        claims.take(*(word.positions for word in claims.words() if not reading.beyond(self.subjects, [word])))
        self.described = set(range(len(claims.tokens))) - claims.taken  # the positions of fields and descriptions
        fields, labelled = read_fields(claims)
        self.fields = (*map(Field, live), *fields)
        atoms += labelled
        self.where, undenied = joined([*atoms, *read_words(claims, atoms)], claims)
        self.unapplied = (*limits.unapplied, *unranked, *undenied)
        self.count &= not (fields or live) or bool(claims.every("models"))
        for word in priced[:1]:
            self._qualify_prices(word.text)

    @property
    def has_kind(self) -> bool:
        return any(map(names_kind, self.where))

    def is_optional(self, text: str) -> bool:
        """Whether a word stands in a choice or a denial, so that products need not have it."""
        return not any(isinstance(part, Matches) and part.text == text for part in self.where)

    def select(self, products: Products | None = None, situation: Situation | None = None) -> Select:
        return Select(
            products or Catalogue(),
            self.where,
            self.fields,
            self.order,
            self.count,
            bool(self.claims.every("compare")),
            self.quantity,
            situation or Situation(),
            self.arguments,
            self.customer,
            self.unapplied,
        )

    def _described(self, span: range) -> Select:
        select = Parse(self.reading, set(range(len(self.reading.sentence))) - set(span)).select()
        return replace(select, fields=(Field("name"),), count=False, compare=False)

    def _denied_codes(self) -> list[Atom]:
        """ "Except AB-12" leaves that product out. "That the AB-12 does not have" leaves out what it is related to."""
        claims, atoms = self.claims, list[Atom]()
        marks = claims.codes()
        for n, mark in enumerate(marks):
            cues = [*claims.negations(), *claims.cues("drops")]
            before = [
                cue
                for cue in cues
                if cue.end <= mark.start <= claims.after_small(cue.end) + 1
                and (
                    mark.start <= claims.after_small(cue.end)
                    or not claims.reading.beyond(
                        [mark.node] if mark.node else [], filter(None, [claims.word_at(mark.start - 1)])
                    )
                )
            ]
            after = [
                cue
                for cue in cues
                if n
                and self._hops
                and mark.end <= cue.start <= claims.after_small(mark.end)
                and claims.after_small(cue.end) >= len(claims.tokens)
            ]
            goes_on = (
                bool(atoms)
                and claims.after_small(atoms[-1].end) == mark.start
                and not claims.cue_at(atoms[-1].end, "owner", "purpose")
            )
            if mark.node and (before or after or goes_on):
                own: Products = Codes.of([mark.node])
                is_related = self._hops and all(cue.name == "plain" for cue in before) and not goes_on
                among = Among(Traverse(own, self._hops) if is_related else own, said=mark.text)
                start = claims.after_small(before[0].end) if before else mark.start
                atoms.append(Atom(among, "code", min(start, mark.start), mark.end))
                claims.take(range(min(start, mark.start), mark.end))
        return atoms

    def _availability(self, *, has_limits: bool) -> list[Atom]:
        """ "In stock" is a condition on a list. Of one product, and after "how many", it asks for the figure."""
        claims, atoms = self.claims, []
        is_list = not self.subjects or self.subjects[1:] or self._hops or claims.cues("equivalent", "another")
        opens = [
            cue
            for cue in claims.every("opens")
            if not any(cue.start in each.positions for each in claims.every("shopping", "asks"))
        ]
        is_yes_no = (
            any(
                cue.start == 0
                or claims.segments[cue.start - 1] != claims.segments[cue.start]
                or claims.cue_at(cue.start - 1, "and")
                for cue in opens
            )
            and not claims.every("asks", "vague", "narrows")
            and not has_limits
        )
        offered = {position for cue in claims.every("shopping") for position in cue.positions}
        is_selecting = claims.every("asks", "narrows") if self.subjects[1:] and not self._hops else is_list
        for cue in claims.cues("sold_out", "stock") if is_selecting and not is_yes_no else ():
            figure = claims.cue_at(cue.start, "stock_figure")
            is_figure = (
                figure
                and figure.positions == cue.positions
                and not claims.cue_at(cue.start - 1, "with", "plain")
                and not claims.cue_at(cue.start, "sold_out")
            )
            is_out = any(each.positions == cue.positions for each in claims.every("sold_out"))
            is_counted = self.count and not (is_out or claims.every("models") or claims.negations())
            is_own = any(each.positions == cue.positions for each in claims.every("count")) or cue.start in {
                c.start for c in claims.every("count")
            }
            if claims.is_free(cue.positions) and not (
                is_figure or is_counted or is_own or offered.issuperset(cue.positions)
            ):
                limit = (
                    Compare(STOCK, "<=", 0.0)
                    if is_out
                    else Compare(STOCK, ">=", self.quantity)
                    if self.quantity and not claims.every("price", "total")
                    else IN_STOCK
                )
                self.quantity = None if limit.op == ">=" else self.quantity
                atoms.append(Atom(replace(limit, said=claims.said(cue.positions)), "stock", cue.start, cue.end))
                claims.take(cue.positions)
        for cue in claims.cues("on_sale"):
            atoms.append(
                Atom(Compare(SALE_PRICE, ">", 0.0, said=claims.said(cue.positions)), "stock", cue.start, cue.end)
            )
            claims.take(cue.positions)
        return atoms

    def _qualify_prices(self, name: str) -> None:
        """ "Without VAT" holds for every price that the question speaks of."""

        def qualified(condition: Condition) -> Predicate:
            if (
                isinstance(condition, Compare)
                and condition.op != "="
                and (
                    condition.field == PRICE
                    or (not condition.field and (not condition.unit or is_currency(condition.unit)))
                )
            ):
                return replace(condition, field=name)
            return condition

        before = self.where, self.order
        self.where = tuple(changed(part, qualified) for part in self.where)
        self.order = replace(self.order, field=name) if self.order and self.order.field == PRICE else self.order
        if before == (self.where, self.order) or Field(PRICE) in self.fields:
            self.fields = (*dict.fromkeys((*self.fields, Field(PRICE), Field(name))),)
