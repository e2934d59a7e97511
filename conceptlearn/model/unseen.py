"""The names in a table that a model has never seen, which it can only take for none of those that it has."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.example import Example
from conceptlearn.core.quoting import abridged, spell_name
from conceptlearn.core.table import Nominal, Table
from conceptlearn.core.terms import UNKNOWN, Term, spell

MAX_VALUES_SHOWN = 5

Unseen = Counter[tuple[str, Term]]
"""The number of rows with each column and value. Those of several parts of a table can be added up."""


def count_unseen(rows: Sequence[Example], known: Mapping[str, Collection[Term]]) -> Unseen:
    found = Unseen()
    for name, column, is_new in _columns(rows, known):
        found.update((name, value) for value in column.terms(is_new))
    return found


def remarks_on_unseen(
    rows: Sequence[Example], known: Mapping[str, Collection[Term]], among: NDArray[np.bool_]
) -> dict[int, str]:
    """What the reason of each row with such a name adds."""
    tests: dict[int, list[str]] = {}
    for name, column, is_new in _columns(rows, known):
        numbers = np.flatnonzero(is_new & among)
        for row, value in zip(numbers.tolist(), column.terms(numbers), strict=True):
            tests.setdefault(row, []).append(f"{spell_name(name)} = {spell(value)}")
    return {row: f"the model has never seen `[{', '.join(own)}]`" for row, own in tests.items()}


def notes_on_unseen(unseen: Unseen) -> list[str]:
    """A sentence for each column.

    >>> notes_on_unseen(Unseen({("sky", "foggy"): 2, ("sky", "hazy"): 1}))
    ["In 3 rows, column 'sky' has a value that the model has never seen: foggy (2), hazy (1)."]
    """
    columns: dict[str, list[tuple[int, str]]] = {}
    for (name, value), count in unseen.items():
        columns.setdefault(name, []).append((count, spell(value)))
    notes = []
    for name, values in sorted(columns.items()):
        values.sort(key=lambda pair: (-pair[0], pair[1]))
        shown = abridged([f"{value} ({count:,})" for count, value in values], MAX_VALUES_SHOWN)
        total = sum(count for count, _ in values)
        rows = "1 row" if total == 1 else f"{total:,} rows"
        notes.append(f"In {rows}, column '{name}' has a value that the model has never seen: {shown}.")
    return notes


def _columns(
    rows: Sequence[Example], known: Mapping[str, Collection[Term]]
) -> Iterator[tuple[str, Nominal, NDArray[np.bool_]]]:
    for name, values in known.items():
        if isinstance(rows, Table) and isinstance(column := rows.cells.get(name), Nominal):
            is_new = np.array([value is not UNKNOWN and value not in values for value in column.values], bool)
            if is_new.any():
                yield name, column, is_new[column.codes]
