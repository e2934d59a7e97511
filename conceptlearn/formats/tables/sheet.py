"""A table as a reader leaves it: named columns of text or of floats, not yet typed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

import numpy as np
import polars as pl
from numpy.typing import NDArray

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.notation import Notation
from conceptlearn.core.vocabulary import AttributeDomain

MAX_EXACT = 2**53
"""From here on a float cannot tell neighbouring whole numbers apart."""
FRAME = "<frame>"
"""What stands for a file's name where the rows come from a data frame."""
SECONDS = "s"
"""The unit that durations are read in."""


@dataclass
class Sheet:
    """`nominal` columns are text whatever they look like, and in `verbatim` ones even `?` is a value.

    `separator` is that of a delimited file. `notations` say what a data frame knows of its columns' types.
    """

    header: Place
    columns: dict[str, pl.Series]
    lines: NDArray[np.int32]
    declared: Mapping[str, AttributeDomain] = field(default_factory=dict)
    nominal: frozenset[str] = frozenset()
    warnings: list[Problem] = field(default_factory=list)
    verbatim: frozenset[str] = frozenset()
    separator: str | None = None
    notations: Mapping[str, Notation] = field(default_factory=dict)

    def without(self, rows: Sequence[int] | NDArray[np.int64]) -> Sheet:
        if not len(rows):
            return self
        kept = np.delete(np.arange(len(self.lines)), rows)
        columns = {name: column.gather(kept) for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[kept])


def series_of(cells: Sequence[object]) -> pl.Series:
    """Python values as a raw column."""
    types = set(map(type, cells)) - {type(None)}
    if types <= {str}:
        return pl.Series(cells, dtype=pl.String)
    if types == {timedelta}:
        return pl.Series(cells, dtype=pl.Duration).dt.total_microseconds() / 1e6
    if types == {float}:
        return pl.Series(cells, dtype=pl.Float64)
    return pl.Series([None if cell is None else text_of(cell) for cell in cells], dtype=pl.String)


def text_of(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def as_text(series: pl.Series) -> pl.Series:
    if series.dtype.is_float():
        return series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return series.cast(pl.String)


def raw(series: pl.Series, place: Place) -> pl.Series:
    """A column of any polars type as text or floats."""
    if isinstance(series.dtype, pl.Extension):
        kind, series = series.dtype.ext_name(), series.ext.storage()
        if series.dtype not in (pl.String, pl.Binary):
            raise InputError(f"column '{series.name}' has the type {kind}; convert it to numbers, dates or text", place)
    if series.dtype == pl.Binary:  # Hive and Impala store text so, and others their ids
        try:
            series = series.cast(pl.String)
        except pl.exceptions.PolarsError:
            series = series.bin.encode("hex")
    if series.dtype.is_nested() or series.dtype == pl.Object:
        raise InputError(f"column '{series.name}' holds lists or objects, but a cell must be a single value", place)
    series = series.alias("")  # polars would take a name such as `^a.*$` for a pattern
    if series.dtype == pl.Float32:
        return series.cast(pl.String).cast(pl.Float64)  # so that 0.1 stays 0.1
    if series.dtype.is_numeric():
        floats = series.cast(pl.Float64)
        if series.dtype.is_float() or not (floats.abs() >= MAX_EXACT).any():
            return floats
    if series.dtype == pl.Duration:
        return series.dt.total_microseconds() / 1e6
    return series.cast(pl.String)
