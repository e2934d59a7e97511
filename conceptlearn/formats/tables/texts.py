"""A dictionary-encoded column of text, so that each distinct cell is judged once, and the columns made from it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from conceptlearn.core.columns import Nominal, Numeric, Rows, items_at
from conceptlearn.core.errors import Place, Problem
from conceptlearn.core.quoting import abridged
from conceptlearn.core.table import Places
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.formats.spellings import MAX_WITH_ANSWERS, KnownValues, respelt
from conceptlearn.formats.tables.sheet import as_text

_ROWS_TO_JUDGE_BY = 1000
_MAX_MERGERS_SHOWN = 3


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
        if not _is_ascii(cells):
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


def _is_ascii(cells: pl.Series) -> bool:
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


def as_written(texts: Texts) -> Nominal:
    """Cells that were equal but for outer spaces are one value."""
    cells = texts.cells
    values: list[Term] = cells.to_list()
    for at in cells.is_null().arg_true():
        values[at] = UNKNOWN
    words = Nominal(tuple(values), texts.codes)
    return words if cells.hash().n_unique() == len(cells) else words.renamed(values)


def nominal_of(texts: Texts, declared: KnownValues) -> tuple[Nominal, list[Problem]]:
    """Each name spelled as declared, else as most rows spell it, and a warning if that joins undeclared names."""
    written, cells = as_written(texts), texts.cells
    if not declared and len(cells) > MAX_WITH_ANSWERS:
        lowered = (cells if _is_ascii(cells) else cells.str.normalize("NFKC").str.to_uppercase()).str.to_lowercase()
        if lowered.str.replace_all(r"\W", "").hash().n_unique() == len(written.values):
            return written, []
    words = respelt(written, declared)
    if len(words.values) == len(written.values):
        return words, []
    _, first_rows = np.unique(written.codes, return_index=True)
    first_rows.sort()
    pairs = zip(first_rows.tolist(), written.terms(first_rows), words.terms(first_rows), strict=True)
    merged = [(row, old, new) for row, old, new in pairs if old != new and new is not UNKNOWN and new not in declared]
    words = Nominal(words.values, words.codes, written)
    if not merged:
        return words, []
    shown = abridged([f"'{old}' as '{new}'" for _, old, new in merged], _MAX_MERGERS_SHOWN)
    message = f"column '{texts.name}' spells one value in several ways, and is read with {shown}"
    return words, [Problem(message, texts.places.of(merged[0][0]), True)]


def texts_of(words: Nominal) -> pl.Series:
    return pl.Series([None if value is UNKNOWN else str(value) for value in words.values], dtype=pl.String)


@dataclass(frozen=True, eq=False)
class FormattedNumeric(Numeric):
    """Dates, amounts with a unit or a guessed decimal mark, or those among which `n/a` was taken for unknown."""

    written: Texts = field(kw_only=True, repr=False)
    separator: str | None = field(default=None, kw_only=True)
    """That of the file, which is a sign of its decimal mark."""

    def take(self, rows: Rows) -> FormattedNumeric:
        written = replace(self.written, codes=items_at(self.written.codes, rows), places=self.written.places.take(rows))
        return replace(self, amounts=items_at(self.amounts, rows), written=written)

    def as_written(self) -> Nominal:
        return as_written(self.written)
