"""Each table has its own headers. "Weight" names one exactly, but the products meant may have only a "Net weight"."""

from dataclasses import replace

from fonte.domain.plan import Find
from fonte.store.view.products import ProductView
from fonte.text.headers import QUALIFIERS, specialised


def with_own_columns(step: Find, kind: set[str], products: ProductView) -> Find:
    asked = {term for word in step.words for wording in word.wordings for term in wording}

    def is_filled(columns: frozenset[int] | list[int]) -> bool:
        return bool(products.measured(columns, among=kind))

    def own(named: frozenset[int]) -> frozenset[int]:
        wider = specialised([products.columns[id_] for id_ in named], products.columns.values())
        if not wider or is_filled(named):
            return named
        filled = [id_ for id_ in wider if is_filled([id_])]
        meant = [id_ for id_ in filled if all(sense & {*QUALIFIERS, "net", *asked} for sense in wider[id_])]
        only_one = len({products.columns[id_].terms for id_ in filled}) == 1
        return frozenset(meant or (filled if only_one else named))

    constraints = tuple(replace(constraint, columns=own(constraint.columns)) for constraint in step.constraints)
    extreme = step.extreme and replace(step.extreme, columns=own(step.extreme.columns))
    return replace(step, constraints=constraints, extreme=extreme)
