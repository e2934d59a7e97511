"""A perceptron's inputs: which there are, and what each example has for them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from conceptlearn.core.columns import INFINITY, Column, Nominal, Numeric
from conceptlearn.core.conditions import Compared, IsUnknown, Link, Test, has_value
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, UNKNOWN, Number, Term, Variable, number, sort_key
from conceptlearn.core.weights import Input, Measure
from conceptlearn.learners.attribute_value import as_numeric
from conceptlearn.matching.arrays import Floats
from conceptlearn.matching.coverage import cover, witnesses
from conceptlearn.matching.index import Index

MAX_VALUES = 64
_CUTS = 16
_YES_FOR = {"no": "yes", "false": "true", "No": "Yes", "False": "True", "NO": "YES", "FALSE": "TRUE"}
_VALUE = Variable("value")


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


def values_of(index: Index, head: tuple[Term, ...], on: Input) -> Floats:
    if not isinstance(on, Measure):
        return cover(index, Description(head, on, of_scene=False)).astype(float)
    if (column := index.column(on.attribute)) is not None:
        amounts = as_numeric(column).amounts
    else:
        found = witnesses(index, Description(head, (Link(on.attribute, (IT, _VALUE)),), of_scene=False))
        amounts = np.full(index.size, np.nan)
        amounts[found.goals] = index.symbols.measure(index.symbols_of(found[_VALUE]))[1]
    return np.where(np.isnan(amounts), float(on.fallback or 0), amounts)


def matrix_of(index: Index, head: tuple[Term, ...], inputs: Sequence[Input]) -> Floats:
    """A line for each example."""
    matrix = np.empty((index.size, len(inputs)))
    for at, on in enumerate(inputs):
        matrix[:, at] = values_of(index, head, on)
    return matrix


def rounded(amount: float, digits: int) -> Number:
    return number(float(f"{amount:.{digits}g}"))


def _values(column: Nominal) -> list[Term]:
    counts = {value: count for value, count in zip(column.values, column.counts.tolist(), strict=True) if count}
    commonest = sorted(counts, key=lambda value: (-counts[value], sort_key(value)))[:MAX_VALUES]
    return sorted(commonest, key=sort_key)
