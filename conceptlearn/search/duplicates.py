"""Which examples are copies of one another. A model that is tested on a copy of a training example is not tested.

Equal rows are not always copies: in a table of a few nominal columns they are natural, and new data will repeat them
too. To hold all of one such row out would measure the error on unseen combinations, which is another question.
"""

from collections.abc import Hashable, Iterable, Sequence
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.table import Nominal, Table
from conceptlearn.matching.arrays import Ints

MIN_DISTINCT = 5
"""With fewer distinct examples, a fold without one of them would lack too much of the data."""
_CROWDED = 10
"""So many examples for each distinct one suggest that the data has few possible examples."""
_MEASUREMENT_VALUES = 50
"""A numeric column with more values is a measurement, and a model loses little by not seeing one of them."""


def copies_in(table: Table) -> Ints | None:
    """`copies_among` the table's attributes."""
    return copies_among([it.codes if isinstance(it, Nominal) else it.amounts for it in table.columns.values()])


def copies_among(columns: Sequence[NDArray[Any]]) -> Ints | None:
    """A number for each row, which it shares with its copies; or `None` if equal rows are absent or natural.

    A column holds floats for numbers, or integers for the codes of names. The target is not among the columns.
    Equal rows are copies if there are clearly more of them than when each column is shuffled on its own.

    >>> copies_among([np.tile([0, 1, 2, 3, 4], 2), np.tile([0.5, 0.1, 0.7, 0.2, 0.9], 2)]).tolist()
    [0, 1, 2, 3, 4, 0, 1, 2, 3, 4]
    >>> print(copies_among([np.arange(600) % 2, np.arange(600) % 3]))
    None
    """
    if not columns:
        return None
    _, firsts, groups, sizes = np.unique(row_keys(columns), return_index=True, return_inverse=True, return_counts=True)
    if not MIN_DISTINCT <= len(sizes) < len(groups):
        return None
    random = np.random.default_rng(0)
    sizes_by_chance = np.unique(row_keys(map(random.permutation, columns)), return_counts=True)[1]
    rows, single, single_by_chance = len(groups), int((sizes == 1).sum()), int((sizes_by_chance == 1).sum())
    if rows >= _CROWDED * len(sizes) and single_by_chance < rows / 2:
        return None
    are_copies = (
        single_by_chance == rows
        or _is_clearly_more(single_by_chance, single)
        or _is_clearly_more(rows - single, rows - single_by_chance)
        or any(column.dtype == float and len(np.unique(column)) > _MEASUREMENT_VALUES for column in columns)
    )
    return firsts[groups] if are_copies else None


def copies_by_key(keys: Iterable[Hashable]) -> Ints | None:
    """The same for examples that have no columns to shuffle, such as scenes: equal ones are copies, unless crowded."""
    firsts: dict[Hashable, int] = {}
    groups = np.array([firsts.setdefault(key, at) for at, key in enumerate(keys)], np.int64)
    return groups if MIN_DISTINCT <= len(firsts) < len(groups) < _CROWDED * len(firsts) else None


def row_keys(columns: Iterable[NDArray[Any]]) -> NDArray[np.uint64]:
    """A 64-bit hash of each row, mixed as in SplitMix64 (Steele et al. 2014). There is at least one column."""
    keys: Any = np.uint64(0)
    for column in columns:
        # Adding zero turns -0.0 into 0.0, and every NaN must have the same bits.
        cells = np.where(np.isnan(column), np.nan, column + 0.0) if column.dtype == float else column.astype(np.int64)
        keys = (cells.view(np.uint64) + np.uint64(0x9E3779B97F4A7C15)) + keys
        keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        keys ^= keys >> np.uint64(31)
    return np.asarray(keys)


def _is_clearly_more(count: int, other: int) -> bool:
    """By about three standard errors, since the square root of a Poisson count has a deviation of one half."""
    return sqrt(count) - sqrt(other) > 2
