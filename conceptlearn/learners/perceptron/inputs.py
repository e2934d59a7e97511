"""A perceptron's inputs: the numbers and tests that a table's columns give."""

from collections.abc import Iterator, Mapping

import numpy as np

from conceptlearn.core.columns import INFINITY, Column, Nominal, Numeric
from conceptlearn.core.conditions import Compared, IsUnknown, Test, has_value
from conceptlearn.core.terms import IT, UNKNOWN, Number, Term, number, sort_key
from conceptlearn.core.weights import Input, Measure

MAX_VALUES = 64
_CUTS = 16
_YES_FOR = {"no": "yes", "false": "true", "No": "Yes", "False": "True", "NO": "YES", "FALSE": "TRUE"}


def plain_inputs(columns: Mapping[str, Column]) -> list[Input]:
    """As one would do by hand: a number as it stands, one input for yes or no, else one for each name."""
    inputs: list[Input] = []
    for name, column in columns.items():
        if isinstance(column, Numeric):
            inputs.append(Measure(name))
        else:
            values = [value for value in _values(column) if value is not UNKNOWN]
            affirmed = {_YES_FOR.get(str(value), value) for value in values}
            inputs += [(has_value(IT, name, value),) for value in (affirmed if len(affirmed) == 1 else values)]
    return inputs


def scaled_inputs(columns: Mapping[str, Column]) -> Iterator[Input]:
    """Each number with its mean and spread, and a test for each common name and for being unknown."""
    for name, column in columns.items():
        if isinstance(column, Nominal):
            values = _values(column)
            for value in values if len(values) > 2 else values[1:]:
                yield (Test(IT, name, IsUnknown()) if value is UNKNOWN else has_value(IT, name, value),)
            continue
        known = column.amounts[~column.unknown]
        if INFINITY in np.abs(known):
            # A sum cannot hold an infinite cell, so such a column is weighed by its side of each of a few cuts.
            cuts = np.unique(np.quantile(known, np.arange(1, _CUTS) / _CUTS, method="lower"))
            yield from ((Test(IT, name, Compared(">", number(cut))),) for cut in cuts.tolist() if cut < known.max())
        elif len(known) and known.min() < known.max():
            largest = np.abs(known).max()
            mean, spread = (known / largest).mean() * largest, (known / largest).std() * largest
            yield Measure(name, number(round(float(mean), 2 - int(np.floor(np.log10(spread))))), rounded(spread, 3))
        if 0 < len(known) < len(column):
            yield (Test(IT, name, IsUnknown()),)


def rounded(amount: float, digits: int) -> Number:
    return number(float(f"{amount:.{digits}g}"))


def _values(column: Nominal) -> list[Term]:
    counts = {value: count for value, count in zip(column.values, column.counts.tolist(), strict=True) if count}
    commonest = sorted(counts, key=lambda value: (-counts[value], sort_key(value)))[:MAX_VALUES]
    return sorted(commonest, key=sort_key)
