"""The nearest rows. Each column adds its weight times a squared difference of at most about 1."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.attribute_value import as_nominal, as_numeric
from conceptlearn.core.columns import INFINITY, Column, Numeric
from conceptlearn.core.terms import Term, sort_key
from conceptlearn.hypotheses.nearest.votes import Neighbours
from conceptlearn.matching.arrays import Floats, Ints

_MAX_CELLS = 1 << 21
"""Distances that are held at a time."""

_MAX_MARKED = 48
"""A column of more names is compared directly, and not through a coordinate for each."""

_GROUPS = 256
_FURTHEST = 1e6


@dataclass(frozen=True)
class Dimension:
    """A column of names, which have `places`, or of amounts, which count as a share of their range."""

    name: str
    places: Mapping[Term, int] | None = None
    middle: float = 0
    span: float = 1

    @classmethod
    def of(cls, name: str, column: Column) -> Dimension | None:
        """None for a column in which the rows do not differ."""
        if isinstance(column, Numeric):
            known = column.amounts[np.abs(column.amounts) < INFINITY]
            span = float(known.max() / 2 - known.min() / 2) if len(known) else 0
            return cls(name, None, float(np.median(known / 2)), span) if span else None
        values = sorted((v for v, count in zip(column.values, column.counts, strict=True) if count), key=sort_key)
        return cls(name, {value: at for at, value in enumerate(values)}) if len(values) > 1 else None

    def read(self, column: Column | None, size: int) -> NDArray[Any]:
        """An unknown amount counts as the median, and an unknown name as a name of its own. A new name is -1."""
        column = Numeric(np.full(size, np.nan)) if column is None else column
        if self.places is None:
            # Halves, so that no difference overflows.
            amounts = as_numeric(column).amounts
            shares = np.where(np.abs(amounts) == INFINITY, np.sign(amounts), (amounts / 2 - self.middle) / self.span)
            return np.where(np.isnan(shares), 0, shares.clip(-_FURTHEST, _FURTHEST))
        words = as_nominal(column)
        return np.array([self.places.get(value, -1) for value in words.values], np.int64)[words.codes]


class Rows:
    """The kept rows, read along `axes`."""

    def __init__(self, columns: Mapping[str, Column], size: int) -> None:
        self.size = size
        self.axes = [axis for name in sorted(columns) if (axis := Dimension.of(name, columns[name]))]
        self.cells = self.read(columns, size)
        self.weights: Floats = np.ones(len(self.axes))

    def read(self, columns: Mapping[str, Column], size: int) -> list[NDArray[Any]]:
        return [axis.read(columns.get(axis.name), size) for axis in self.axes]

    def neighbours(self, cells: list[NDArray[Any]], rows: Ints, count: int) -> Iterator[tuple[Ints, Neighbours]]:
        """A few of the rows at a time, with their neighbours.

        One matrix product shortlists them. Its rounding depends on the batch, so the shortlist is measured anew.
        """
        kept = self._points(self.cells, self.size)
        lengths = np.square(kept).sum(axis=1)
        kept = np.vstack([-2 * kept.T, lengths])
        step = max(1, _MAX_CELLS // max(self.size, len(kept)))
        for start in range(0, len(rows), step):
            batch = rows[start : start + step]
            own = [column[batch] for column in cells]
            points = self._points(own, len(batch))
            rough = np.column_stack([points, np.ones(len(batch), np.float32)]) @ kept
            for axis, weight, mine, theirs in zip(self.axes, self.weights, own, self.cells, strict=True):
                if len(axis.places or ()) > _MAX_MARKED:
                    rough += np.float32(weight) * (mine[:, None] != theirs)
            slack = 1e-5 * (1 + lengths.max() + np.square(points).sum(axis=1))
            asked, near = np.divmod(np.flatnonzero(rough <= (_bound(rough, count) + slack)[:, None]), self.size)
            yield batch, Neighbours(asked, near, self._distances(own, asked, near)).nearest(count)

    def _points(self, cells: list[NDArray[Any]], size: int) -> NDArray[np.float32]:
        parts = [np.zeros((size, 0), np.float32)]
        for axis, weight, column in zip(self.axes, self.weights, cells, strict=True):
            if axis.places is None:
                parts.append((column[:, None] * np.sqrt(weight)).astype(np.float32))
            elif len(axis.places) <= _MAX_MARKED:
                parts.append((column[:, None] == np.arange(len(axis.places))) * np.float32(np.sqrt(weight / 2)))
        return np.hstack(parts)

    def _distances(self, cells: list[NDArray[Any]], asked: Ints, near: Ints) -> Floats:
        total = np.zeros(len(asked))
        for axis, weight, mine, theirs in zip(self.axes, self.weights, cells, self.cells, strict=True):
            total += weight * (
                np.square(mine[asked] - theirs[near]) if axis.places is None else mine[asked] != theirs[near]
            )
        return np.sqrt(total.round(12))


def _bound(rough: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """For each line, a distance within which `count` rows lie. The least of each group is quicker than a partition."""
    groups = min(rough.shape[1], max(_GROUPS, 4 * count))
    least = rough[:, : rough.shape[1] // groups * groups].reshape(len(rough), -1, groups).min(axis=1)
    at = min(count, groups) - 1
    return np.partition(least, at, axis=1)[:, at]
