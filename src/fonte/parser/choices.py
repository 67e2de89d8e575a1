"""The steps that a language model may choose from."""

from dataclasses import dataclass

from fonte.domain.catalogue import IndexedColumn
from fonte.domain.plan import Hop
from fonte.domain.query import Codes, Field, Select, Traverse
from fonte.parser.rules.ask import Ask, Nodes
from fonte.parser.rules.guesses import HOPS

_MOST_COLUMNS = 60


@dataclass(frozen=True, slots=True)
class Choice:
    column: IndexedColumn | None = None
    hop: Hop | None = None
    live: str = ""

    def fits(self, ask: Ask) -> bool:
        """A choice cannot honour a condition such as "at 40 °C", nor give another kind of value than was asked."""
        wanted = ask.reading.dimensions
        return not ask.reading.measures and not (self.column and wanted and wanted.isdisjoint(self.column.dimensions))

    def query(self, ask: Ask, about: Nodes) -> Select:
        codes = Codes.of(about)
        if self.hop:
            return Select(Traverse(codes, (self.hop,)), situation=ask.situation)
        field, parse = Field(self.column.column.label if self.column else self.live), ask.parse
        return Select(
            codes, fields=(field,), situation=ask.situation, arguments=parse.arguments, customer=parse.customer
        )


def choices(ask: Ask, subjects: Nodes) -> dict[str, Choice]:
    """By the name that the model sees. Closed columns are not in the view, and live queries check roles as they run."""
    view = ask.view
    own = (attribute.column_id for node in subjects if node.product for attribute in node.product.attributes)
    columns = [view.products.columns[id_] for id_ in dict.fromkeys([*own, *view.products.columns])][:_MOST_COLUMNS]
    hops = HOPS | {name: Hop((name,)) for name in view.graph.ontology.own}
    return (
        {f"attribute: {column.column.label}": Choice(column=column) for column in reversed(columns)}
        | {f"relation: {name}": Choice(hop=hop) for name, hop in hops.items()}
        | {f"live: {name}": Choice(live=name) for name in view.settings.live}
    )
