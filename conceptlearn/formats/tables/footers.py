"""The rows that a spreadsheet has among and below its data: totals, and notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.table import Places
from conceptlearn.formats.tables.numbers import Numbers
from conceptlearn.formats.tables.sheet import Sheet, text_of
from conceptlearn.formats.tables.texts import Texts

_TOTAL = r"(?i)^\s*(?:(?:sub-?)?totals?\b.*|.*\s(?:sub-?)?totals?|sum|average|mean)\s*:?\s*$"
_PLAIN_TOTAL = re.compile(r"(?i)(?:(?:grand |sub-?)?totals?|sum|average|mean)\s*:?")
_AMOUNT = re.compile(r"\W*|\W*(?:[A-Z]{1,3}\W+)?\d[\d\W]*(?:[A-Z]{3})?")
_LABELLING_COLUMNS = 3
MAX_FOOTER_ROWS = 10
"""Rows of totals and notes. A stream holds back as many."""
_MIN_SUMMED = 3


def without_footers(sheet: Sheet) -> Sheet:
    if len(sheet.columns) < 2 or len(sheet.lines) <= _MIN_SUMMED:
        return sheet
    rows = _BodyRows(sheet)
    end = rows.end_of_data()
    unread = [*rows.subtotals(end), *range(end, len(sheet.lines))]
    if not unread:
        return sheet
    place = Place(sheet.header.file, int(sheet.lines[unread[0]]), 1, " ".join(filter(None, rows.cells(unread[0]))))
    told = f"{len(unread):,} rows of totals or notes are" if unread[1:] else "this row is a total or a note, and is"
    return replace(sheet.without(unread), warnings=[*sheet.warnings, Problem(f"{told} not read", place, True)])


def ends_in_a_subtotal(sheet: Sheet) -> bool:
    """Whether the last row is called a total, and sums all the others."""
    rows, last = _BodyRows(sheet), len(sheet.lines) - 1
    return [*rows.subtotals(last + 1)] == [last]


def looks_like_a_total(cells: Sequence[str]) -> bool:
    """A word such as `Total`, and then nothing but numbers and blanks."""
    at, label = next(((at, cell) for at, cell in enumerate(cells) if cell.strip()), (0, ""))
    return at < _LABELLING_COLUMNS and bool(re.match(_TOTAL, label[:100])) and _are_amounts(cells[at + 1 :])


def _are_amounts(cells: Sequence[str]) -> bool:
    return all(len(cell) < 40 and _AMOUNT.fullmatch(cell) for cell in cells)


class _BodyRows:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._columns = sheet, list(sheet.columns.values())
        self._running: dict[int, NDArray[np.float64]] = {}

    def cells(self, row: int) -> list[str]:
        return ["" if (cell := column[row]) is None else text_of(cell).strip() for column in self._columns]

    def end_of_data(self) -> int:
        """Where the totals and notes at the foot begin. Notes alone are set off by an empty row."""
        lines = self._sheet.lines
        end = len(lines)
        for row in range(end - 1, max(end - 1 - MAX_FOOTER_ROWS, _MIN_SUMMED - 1), -1):
            cells = self.cells(row)
            if self._is_total(row, cells):
                end = row
            elif not self._is_note(row, cells):
                break
            elif lines[row] > lines[row - 1] + 1:
                end = row
        return end

    def subtotals(self, end: int) -> Iterator[int]:
        """The rows that are called totals, and sum the run of rows above them."""
        texts = [column for column in self._columns[:_LABELLING_COLUMNS] if not column.dtype.is_float()]
        called = sorted({row for column in texts for row in _called_totals(column) if row < end})
        start = 0
        for row in called:
            if not (looks_like_a_total(cells := self.cells(row)) and "" in cells and self._sums(start, row, cells)):
                return
            yield row
            start = row + 1

    def _is_total(self, row: int, cells: list[str]) -> bool:
        """A total shows two of three signs: a word such as `Total`, blank cells, and numbers that sum their columns."""
        label = next(at for at, cell in enumerate([*cells, "end"]) if cell)
        # A blank in the last column may only be a label that is asked for, so it counts beside "total" alone.
        telling = cells if "total" in "".join(cells[: label + 1]).lower() else cells[:-1]
        if looks_like_a_total(cells):
            is_bare = _PLAIN_TOTAL.fullmatch(cells[label]) and any(cells[label + 1 :]) and self._has_blanks(telling)
            return self._is_apart(label, row) and (bool(is_bare) or self._sums(0, row, cells))
        may_be = "" in cells and _are_amounts(cells[label + 1 :])
        return may_be and self._sums(0, row, cells, must_all=True) and self._has_blanks(telling)

    def _is_note(self, row: int, cells: list[str]) -> bool:
        filled = [at for at, cell in enumerate(cells) if cell]
        return len(cells) > 2 and filled == [0] and not _are_amounts(cells[:1]) and self._is_apart(0, row)

    def _has_blanks(self, cells: list[str]) -> bool:
        """Whether the row has a blank in a column where most rows have a value."""
        blank = (column.head(100) for column, cell in zip(self._columns, cells, strict=False) if not cell)
        return any(2 * (it.cast(pl.String).str.strip_chars() != "").sum() > len(it) for it in blank)

    def _is_apart(self, at: int, row: int) -> bool:
        """Whether the cell is no ordinary value of its column: any row above that has it looks like a total too."""
        column = self._columns[at]
        twins = (column.head(row) == column[row]).arg_true().head(MAX_FOOTER_ROWS)
        return all("" in (cells := self.cells(twin)) and looks_like_a_total(cells) for twin in twins)

    def _sums(self, start: int, row: int, cells: list[str], must_all: bool = False) -> bool:
        """Whether some number of the row, or every one, is the sum of its column from `start` on."""
        matches = []
        for at in (at for at, cell in enumerate(cells) if cell and _are_amounts([cell])):
            running = self._running_sums(at)
            own, above = running[row + 1] - running[row], running[row] - running[start]
            is_telling = not must_all or np.count_nonzero(np.diff(running[: row + 1])) >= _MIN_SUMMED
            matches.append(bool(own and is_telling and np.isclose(own, above, rtol=1e-4, atol=0)))
            if matches[-1] != must_all:
                break
        return bool(matches) and matches[-1]

    def _running_sums(self, at: int) -> NDArray[np.float64]:
        if at not in self._running:
            column = self._columns[at]
            amounts = column.to_numpy() if column.dtype.is_float() else self._parsed(column)
            with np.errstate(all="ignore"):
                self._running[at] = np.concatenate([[0], np.where(np.abs(amounts) < 1e200, amounts, 0).cumsum()])
        return self._running[at]

    def _parsed(self, column: pl.Series) -> NDArray[np.float64]:
        texts = Texts.of("", column, Places.within(self._sheet.header.file, self._sheet.lines))
        try:
            amounts = Numbers(texts).amounts(None, ["point"])
        except InputError:
            return np.zeros(len(column))
        parsed: NDArray[np.float64] = amounts.to_numpy()[texts.codes]
        return parsed


def _called_totals(column: pl.Series) -> list[int]:
    if isinstance(column.dtype, pl.Enum) and not column.dtype.categories.str.contains(_TOTAL).any():
        return []
    return column.cast(pl.String).str.contains(_TOTAL).arg_true().to_list()
