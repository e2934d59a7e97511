"""Checking that a column is written as the model learned it, and as earlier parts of its file were."""

from collections.abc import Mapping
from math import ceil, floor, log10
from unicodedata import category

import numpy as np

from conceptlearn.core.columns import Numeric
from conceptlearn.core.errors import InputError
from conceptlearn.core.notation import Notation, joined_notations
from conceptlearn.core.table import Places
from conceptlearn.core.terms import number

_ROWS_TO_JUDGE_BY = 1000


def notation_of(column: Numeric, mark: str | None = None, unit: str | None = None) -> Notation:
    """That of a column of numbers. Without a `mark`, they came as numbers and not as text."""
    amounts = column.amounts
    first = amounts[:_ROWS_TO_JUDGE_BY]
    has_fractions = bool((first > np.floor(first)).any() or (amounts > np.floor(amounts)).any())
    largest = None
    is_small = not (abs(first) > 1).any() and not column.unknown.all()
    if is_small and 0 < (top := np.nanmax(abs(amounts))) <= 1 and (has_fractions or unit or np.nanmin(amounts) >= 0):
        # One digit is enough, and gives away no row's own value.
        exponent = max(floor(log10(top)), -9)
        largest = number(float(f"{ceil(round(top / 10.0**exponent, 9)) or 1}e{exponent}"))
    if mark == "comma":
        return Notation("comma", unit, largest)
    return Notation("point" if mark or (has_fractions and unit != "%") else "none", unit, largest)


def check_unit(name: str, column: Numeric, found: Notation, learned: Notation | None, places: Places) -> None:
    """Refuse amounts in another unit than was learned. Percentages and fractions of the same size are one scale."""
    if learned is None or found.unit == learned.unit or not (learned.decimal or learned.unit):
        return
    wrong = ~column.unknown
    if found.unit and learned.unit:
        problem = f"learned column '{name}' in {learned.unit}, but here it is in {found.unit}; convert it"
    elif learned.unit == "%":
        wrong = abs(column.amounts) > (learned.largest or 1)
        problem = f"learned column '{name}' from percentages, but this cell has no % sign; write it with one"
    elif found.unit == "%" and learned.largest is None:
        problem = f"learned column '{name}' from plain numbers, but here it has percentages; write it without % signs"
    elif found.unit and found.unit != "%" and all(category(letter) != "Sc" for letter in found.unit):
        problem = f"learned column '{name}' from plain numbers, but here it is in {found.unit}; write it without that"
    else:
        return
    if wrong.any():
        raise InputError(f"the model {problem}", places.of(int(wrong.argmax())))


def read_one_way(earlier: Mapping[str, Notation], later: Mapping[str, Notation]) -> Mapping[str, Notation]:
    """The `Table.notations` of a file's parts so far, with those of the next part.

    Refuses a part that shows another decimal mark or order of dates than the earlier parts were read with.
    """
    for name in sorted(earlier.keys() & later.keys()):
        first, second = earlier[name], later[name]
        if {first.decimal, second.decimal} == {"point", "comma"}:
            raise InputError(
                f"column '{name}' was read with a decimal {first.decimal}, but later rows are read with a decimal "
                f"{second.decimal}; say which holds throughout with --decimal point or --decimal comma"
            )
        if first.dates and second.dates and first.dates != second.dates:
            raise InputError(
                f"column '{name}' was read with {first.dates} dates, but later rows are read with {second.dates} "
                "dates; say which holds throughout with --dates day-first or --dates month-first"
            )
    return joined_notations(earlier, later)
