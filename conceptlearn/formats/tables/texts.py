"""A column of text as its distinct cells, so that each is judged once."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from conceptlearn.core.errors import Place
from conceptlearn.core.table import Places
from conceptlearn.formats.tables.sheet import as_text

_ROWS_TO_JUDGE_BY = 1000


@dataclass(frozen=True, eq=False)
class Texts:
    """`cells` are stripped of outer spaces, and null where unknown. `codes` gives each row's place in them."""

    name: str
    cells: pl.Series
    codes: NDArray[np.int32]
    places: Places

    @classmethod
    def of(cls, name: str, series: pl.Series, places: Places, is_verbatim: bool = False) -> Texts:
        cells, codes = _coded(series if isinstance(series.dtype, pl.Enum) else as_text(series))
        cells = cells.str.strip_chars()
        if not is_ascii(cells):
            cells = cells.str.strip_chars("\u200b\ufeff").str.normalize("NFC")
        return cls(
            name, cells.set(cells.is_in([""] if is_verbatim else ["", "?"]).fill_null(False), None), codes, places
        )

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.cells))

    def without(self, unwanted: pl.Series) -> Texts:
        """With these cells unknown."""
        return replace(self, cells=self.cells.set(unwanted.fill_null(False), None)) if unwanted.any() else self

    def first(self, wanted: pl.Series) -> tuple[str, Place]:
        """The earliest cell of the column among the `wanted` ones, and where it is."""
        row = int(wanted.fill_null(False).to_numpy()[self.codes].argmax())
        return self.cells[int(self.codes[row])], self.places.of(row)


def is_ascii(cells: pl.Series) -> bool:
    return not cells.str.contains(r"[^\x00-\x7f]").any()


def _coded(series: pl.Series) -> tuple[pl.Series, NDArray[np.int32]]:
    if isinstance(series.dtype, pl.Enum):
        cells = series.dtype.categories
    elif series.head(_ROWS_TO_JUDGE_BY).n_unique() == _ROWS_TO_JUDGE_BY:
        # Few cells repeat, if any, so finding those that do would cost more than it saves.
        return series, np.arange(len(series), dtype=np.int32)
    else:
        cells = series.drop_nulls().unique().sort()
        series = series.cast(pl.Enum(cells))
    codes = series.to_physical().cast(pl.Int32)
    if series.null_count():
        cells, codes = cells.extend_constant(None, 1), codes.fill_null(len(cells))
    return cells, codes.to_numpy()
