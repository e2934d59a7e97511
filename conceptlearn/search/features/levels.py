"""Bottom-up enumeration with observational equivalence (Udupa and others 2013; Albarghouthi and others 2013).

Features of one cost form a level. Of those that have the same values, only the first, and so the cheapest, is kept.
"""

from collections.abc import Callable, Iterable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from conceptlearn.matching.arrays import Mask

Syntax = TypeVar("Syntax")
Words = NDArray[np.uint64]

_BIT_VALUES = 1 << np.arange(8, dtype=np.uint8)


class Batch(NamedTuple, Generic[Syntax]):
    """Features as the columns of a matrix. The syntax of a column is only built if it is asked for."""

    values: NDArray[Any]
    syntax: Callable[[int], Syntax]

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    def part(self, start: int, stop: int) -> "Batch[Syntax]":
        syntax = self.syntax
        return Batch(self.values[:, start:stop], lambda column: syntax(start + column))


def packed(masks: Mask) -> Words:
    """A row of 64-bit words for each column, whose first row is the lowest bit."""
    rows, width = masks.shape
    whole = rows // 8
    bytes_ = np.zeros((max(1, -(-rows // 64)) * 8, width), np.uint8)
    bits = masks.view(np.uint8)
    np.einsum("gbk,b->gk", bits[: whole * 8].reshape(whole, 8, width), _BIT_VALUES, out=bytes_[:whole])
    if rows % 8:
        bytes_[whole] = np.einsum("bk,b->k", bits[whole * 8 :], _BIT_VALUES[: rows % 8])
    return np.ascontiguousarray(bytes_.T).view("<u8")


def side_by_side(batches: list[Batch[Syntax]], rows: int) -> Batch[Syntax]:
    starts = np.cumsum([0, *(batch.width for batch in batches)])
    makers = [batch.syntax for batch in batches]

    def syntax(column: int) -> Syntax:
        at = int(starts.searchsorted(column, "right")) - 1
        return makers[at](column - int(starts[at]))

    return Batch(np.hstack([batch.values for batch in batches]) if batches else np.zeros((rows, 0), bool), syntax)


class Levels(Generic[Syntax]):
    """Features whose values are true or false in each of so many `rows`, by their cost."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.levels: list[Batch[Syntax]] = []
        self._none: Batch[Syntax] = side_by_side([], rows)
        self._places: dict[bytes, tuple[int, int]] = {}

    def __getitem__(self, cost: int) -> Batch[Syntax]:
        return self.levels[cost] if 0 <= cost < len(self.levels) else self._none

    def cheapest(self, values: Mask) -> Syntax | None:
        """The feature that has these values, if there is one yet."""
        place = self._places.get(packed(values[:, None]).tobytes())
        return None if place is None else self.levels[place[0]].syntax(place[1])

    def add_level(self, batches: Iterable[Batch[Syntax]]) -> None:
        values, syntax = side_by_side(list(batches), self.rows)
        words, places, cost, new = packed(values), self._places, len(self.levels), list[int]()
        for column, key in enumerate(words.view(f"V{8 * words.shape[1]}").ravel().tolist()):
            if key not in places:
                places[key] = cost, len(new)
                new.append(column)
        self.levels.append(Batch(values.take(new, axis=1), lambda column: syntax(new[column])))
