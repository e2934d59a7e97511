"""A column of text as its distinct cells, so that each is judged once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from conceptlearn.core.errors import Place
from conceptlearn.core.table import Places
from conceptlearn.formats.tables.sheet import as_text


@dataclass(frozen=True, eq=False)
class Texts:
    """`cells` are stripped of outer spaces, and null where unknown. `codes` gives each row's place in them."""

    name: str
    cells: pl.Series
    codes: NDArray[np.int32]
    places: Places

    @classmethod
    def of(cls, name: str, series: pl.Series, places: Places) -> Texts:
        if not isinstance(series.dtype, pl.Enum):
            series = as_text(series)
            series = series.cast(pl.Enum(series.drop_nulls().unique().sort()))
        assert isinstance(series.dtype, pl.Enum)
        cells, codes = series.dtype.categories, series.to_physical().cast(pl.Int32)
        if series.null_count():
            cells, codes = cells.extend_constant(None, 1), codes.fill_null(len(cells))
        cells = cells.str.strip_chars().str.strip_chars("\u200b\ufeff").str.normalize("NFC")
        return cls(name, cells.set(cells.is_in(["", "?"]).fill_null(False), None), codes.to_numpy(), places)

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.cells))

    def first(self, wanted: pl.Series) -> tuple[str, Place]:
        """The earliest cell of the column among the `wanted` ones, and where it is."""
        row = int(wanted.fill_null(False).to_numpy()[self.codes].argmax())
        return self.cells[int(self.codes[row])], self.places.of(row)
