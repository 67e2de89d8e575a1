"""The figures in a datasheet's cell."""

from dataclasses import replace
from functools import lru_cache

from fonte.domain.quantity import Quantity
from fonte.text.quantities import find_quantities, parse_unit, split_header


@lru_cache(maxsize=16384)
def spec_quantities(label: str, value: str, decimal: str | None = None) -> tuple[Quantity, ...]:
    """A bare number has the label's unit. Of one value in two units, both are given."""
    found = find_quantities(value, decimal)
    if any(quantity.unit for quantity in found):
        return tuple(quantity for quantity in found if quantity.unit)
    unit = parse_unit(split_header(label)[1])
    return tuple(replace(quantity, unit=unit) for quantity in found)
