"""The cells of a table's body, put under the names that its layout gives them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.vocabulary import AttributeDomain
from conceptlearn.formats.tables.records import Record
from conceptlearn.formats.tables.sheet import Sheet

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,8}")

Types: TypeAlias = tuple[tuple[str, str, tuple[str, ...]], ...]
"""What a header declares: a column's name, its type and any list of its values."""


class Layout(NamedTuple):
    """`first` is the header, or else the first example. `heading` has every row of the header, if there is one.

    `names` gives the columns to read by position, with the default target last. `margins` have no name or content.
    """

    file: str
    first: Record
    heading: Sequence[Record]
    first_line: int
    names: dict[int, str]
    margins: Sequence[int]
    types: Types
    warnings: Sequence[Problem]

    @property
    def width(self) -> int:
        return len(self.first.cells)

    @property
    def last(self) -> int:
        """The position that each row must reach."""
        return max(self.names)

    @property
    def repeatable(self) -> list[list[str]]:
        """The rows of the header that cannot be examples too. They recur where files were joined."""
        rows = [row.cells for row in self.heading if len(row.cells) == self.width > 1]
        least = (1 if cells == self.first.cells else 2 for cells in rows)  # a type such as `d` may be a value too
        return [cells for cells, n in zip(rows, least, strict=True) if re.search(rf"[^\W\d]{{{n}}}", " ".join(cells))]

    def body(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records below the header, each as wide as the table. One may differ only by an empty margin."""
        width, first_line = self.width, self.first_line
        for record in records:
            if record.line >= first_line:
                if len(record.cells) == width:
                    yield record
                elif record.filled:
                    yield record._replace(cells=self._fitted(record))

    def _fitted(self, record: Record) -> list[str]:
        count, width = len(record.cells), self.width
        if count > self.last and record.filled[-1] < width:
            return [*record.cells, *[""] * width][:width]
        found = f"this row has {count} cell{'' if count == 1 else 's'}"
        advice = "put quotes round a cell that holds the separator" if count > width else "write ? for an unknown value"
        above = "the header" if self.heading else "the first row"
        raise InputError(f"{found}, but {above} has {width}; {advice}", record.place(self.file))

    def in_the_margin(self, at: int, line: int) -> Problem:
        message = f"column {at + 1} has no name and is empty at the top of the table, so it is not read"
        return Problem(message, Place(self.file, line), True)

    def repeated_at(self, line: int) -> Problem:
        return Problem("the header is repeated, and such rows are not read", Place(self.file, line), True)


def column_name(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def unique_names(texts: Iterable[str]) -> list[str]:
    """
    >>> unique_names(["town", "", " town", "town_2"])
    ['town', 'column2', 'town_3', 'town_2']
    """
    names = list(map(column_name, texts))
    given = set(names)
    if len(given) == len(names) and "" not in given:
        return names
    copies: dict[str, int] = {}
    for at, written in enumerate(names):
        name = stem = written or f"column{at + 1}"
        while name in copies or (name != written and name in given):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        names[at], copies[name] = name, 1
    return names


def raw_column(cells: Sequence[str | None], is_numeric: bool = False) -> pl.Series:
    """Small whole numbers are given as floats, which loses nothing and spares the typing of a column of text."""
    distinct = {cell for cell in set(cells) if cell is not None}
    column = pl.Series(cells, dtype=pl.String)
    return column.cast(pl.Float64) if (distinct or is_numeric) and all(map(_WHOLE.fullmatch, distinct)) else column


def declared_by(types: Types) -> tuple[dict[str, AttributeDomain], frozenset[str]]:
    """The domains that the types declare, and the columns that are names whatever they look like."""
    domains = {name: AttributeDomain("number") for name, type, _ in types if type == "number"}
    domains |= {name: AttributeDomain("values", values) for name, _, values in types if values}
    return domains, frozenset(name for name, type, values in types if type in ("nominal", "string") and not values)


def sheet_of(layout: Layout, columns: Sequence[pl.Series], lines: NDArray[np.int32]) -> Sheet:
    """`columns` are all those of the body, by position."""
    named = {name: columns[at] for at, name in layout.names.items()}
    sheet = Sheet(layout.first.place(layout.file), named, lines, *declared_by(layout.types))
    sheet.warnings += layout.warnings
    for at in layout.margins:
        if not (is_blank := columns[at].to_frame("cell").select(_is_blank("cell", columns[at])).to_series()).all():
            sheet.warnings.append(layout.in_the_margin(at, int(lines[is_blank.arg_min()])))
    for cells in layout.repeatable if not any(column.dtype.is_float() for column in columns) else ():
        tests = [pl.col(str(at)).cast(pl.String).fill_null("") == cell for at, cell in enumerate(cells)]
        if len(repeats := _rows_where(tests, columns)):
            if cells == layout.first.cells:
                sheet.warnings.append(layout.repeated_at(int(lines[repeats[0]])))
            sheet = sheet.without(np.flatnonzero(np.isin(sheet.lines, lines[repeats])))
    columns = list(sheet.columns.values())
    return sheet.without(_rows_where([_is_blank(str(at), column) for at, column in enumerate(columns)], columns))


def _is_blank(name: str, column: pl.Series) -> pl.Expr:
    cell = pl.col(name)
    return cell.is_null() if column.dtype.is_float() else cell.cast(pl.String).str.strip_chars().fill_null("") == ""


def _rows_where(tests: Sequence[pl.Expr], columns: Sequence[pl.Series]) -> NDArray[np.int64]:
    """The rows that pass every column's test. Each test sees only the rows that are left, cheapest first."""
    rows: pl.Series | None = None
    for at in sorted(range(len(columns)), key=lambda at: (not columns[at].dtype.is_float(), columns[at].null_count())):
        left = (columns[at] if rows is None else columns[at].gather(rows)).to_frame(str(at))
        passing = left.select(tests[at]).to_series().arg_true()
        rows = passing if rows is None else rows.gather(passing)
        if not len(rows):
            break
    return np.empty(0, np.int64) if rows is None else rows.to_numpy().astype(np.int64)
