"""A column read as the kind that a model expects, whichever kind the examples at hand made it."""

import numpy as np

from conceptlearn.core.columns import Amounts, Column, Words
from conceptlearn.core.terms import magnitude


def amounts_in(column: Column) -> Amounts:
    """Its numbers or dates. Any other value is unknown."""
    if isinstance(column, Amounts):
        return column
    sizes = map(magnitude, column.values)
    return Amounts(np.array([size.amount if size else np.nan for size in sizes], float)[column.codes])


def words_in(column: Column) -> Words:
    if isinstance(column, Words):
        return column
    amounts, codes = column.distinct()
    return Words(tuple(map(column.term, amounts)), codes)
