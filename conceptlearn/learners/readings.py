"""A column read as the kind that a model expects, whichever kind the examples at hand made it."""

import numpy as np

from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.terms import magnitude


def as_numeric(column: Column) -> Numeric:
    """Its numbers or dates. Any other value is unknown."""
    if isinstance(column, Numeric):
        return column
    sizes = map(magnitude, column.values)
    return Numeric(np.array([size.amount if size else np.nan for size in sizes], float)[column.codes])


def as_nominal(column: Column) -> Nominal:
    if isinstance(column, Nominal):
        return column
    amounts, codes = column.distinct()
    return Nominal(tuple(map(column.term, amounts)), codes)
