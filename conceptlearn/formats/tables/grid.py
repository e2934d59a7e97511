"""Rows of cells as people lay them out: titles, then a header, then the data, with empty rows anywhere."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.formats.tables.sheet import Sheet

ROWS_TO_JUDGE_BY = 200


class Record(NamedTuple):
    line: int
    cells: Sequence[str]

    @property
    def filled(self) -> list[int]:
        return [at for at, cell in enumerate(self.cells) if cell.strip()]

    def place(self, file: str, separator: str = ", ") -> Place:
        return Place(file, self.line, 1, separator.join(self.cells))


def find_header(file: str, records: Sequence[Record]) -> tuple[int, list[Problem]]:
    """Which record is the header, and a warning for each title above it."""
    rows = [(at, record) for at, record in enumerate(records[:ROWS_TO_JUDGE_BY]) if record.filled]
    if not rows:
        raise InputError("the table is empty", Place(file))
    titles: list[Problem] = []
    for skipped, (at, record) in enumerate(rows):
        if not _is_title(record, [below for _, below in rows[skipped + 1 :]]):
            return at, titles
        titles.append(Problem("this line is above the header, and is not read", record.place(file, " "), True))
    return rows[0][0], []


def _is_title(record: Record, below: Sequence[Record]) -> bool:
    if not below:
        return False
    width = Counter(len(row.cells) for row in reversed(below)).most_common(1)[0][0]
    fullest = max((row for row in below if len(row.cells) == width), key=lambda row: len(row.filled))
    if record.cells[0].startswith("# ") and len(record.cells) != width:
        return True
    if len(record.filled) >= len(fullest.filled) and len(record.cells) == width:
        return False
    if len(record.filled) == 1 and (len(fullest.filled) > 2 or record.filled[0] <= fullest.filled[0]):
        return True
    # It may be a header that lacks a name, unless a better one follows.
    return _is_like_a_header(fullest, [row for row in below if row.line > fullest.line])


def _is_like_a_header(record: Record, below: Sequence[Record]) -> bool:
    names = [record.cells[at].strip() for at in record.filled]
    if len(below) < 2 or len(set(names)) < len(names) or not all(any(map(str.isalpha, name)) for name in names):
        return False
    return not any(name and name == cell for row in below for name, cell in zip(record.cells, row.cells, strict=False))


def ragged(place: Place, cells: int, width: int) -> InputError:
    advice = "put quotes round a cell that holds the separator" if cells > width else "write ? for an unknown value"
    return InputError(f"this row has {cells} cell{'s' * (cells != 1)}, but the header has {width}; {advice}", place)


def column_name(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def sheet_of(header: Place, names: Sequence[str], columns: Sequence[pl.Series], lines: NDArray[np.int32]) -> Sheet:
    """The columns under their names, without the empty rows and the empty margins."""
    sheet = Sheet(header, {}, lines)
    empty = _rows_where([_is_blank(pl.col(str(at)), column) for at, column in enumerate(columns)], columns)
    repeats = _repeated_headers(names, columns)
    if len(repeats):
        place = Place(header.file, int(lines[repeats[0]]))
        sheet.warnings.append(
            Problem(f"the header is repeated, and {len(repeats):,} such rows are not read", place, True)
        )
    if len(empty) or len(repeats):
        kept = np.delete(np.arange(len(lines)), np.concatenate([empty, repeats]))
        columns, sheet.lines = [column.gather(kept) for column in columns], lines[kept]
    is_first = True
    for number, (name, column) in enumerate(zip(map(column_name, names), columns, strict=True), 1):
        if name in sheet.columns:
            raise InputError(f"two columns are called '{name}'; rename column {number}", header)
        if name:
            sheet.columns[name] = column
        elif column.to_frame("cell").select(_is_blank(pl.col("cell"), column).all()).item():
            continue
        elif is_first and column.n_unique() == len(column):
            message = f"column {number} has no name and differs in every row, so it is left out as an index"
            sheet.warnings.append(Problem(message, header, True))
        else:
            raise InputError(f"column {number} has no name in the header", header)
        is_first = False
    return sheet


def _is_blank(cell: pl.Expr, column: pl.Series) -> pl.Expr:
    return cell.is_null() if column.dtype.is_float() else cell.cast(pl.String).str.strip_chars().fill_null("") == ""


def _repeated_headers(names: Sequence[str], columns: Sequence[pl.Series]) -> NDArray[np.int64]:
    if len(columns) < 2 or any(column.dtype.is_float() for column in columns):
        return np.empty(0, np.int64)
    return _rows_where([pl.col(str(at)).cast(pl.String) == name for at, name in enumerate(names)], columns)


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
