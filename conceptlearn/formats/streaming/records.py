"""CSV, TSV and JSON Lines, a few whole rows at a time."""

import io
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain

import numpy as np
import polars as pl

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.formats.streaming.rows import Row
from conceptlearn.formats.streaming.text import count_lines
from conceptlearn.formats.tables.delimited import fitted, records_of, separator_of
from conceptlearn.formats.tables.footers import looks_like_a_total, without_footers
from conceptlearn.formats.tables.grid import ROWS_TO_JUDGE_BY, Record, column_name, find_header, sheet_of
from conceptlearn.formats.tables.json_lines import object_at
from conceptlearn.formats.tables.sheet import Sheet, series_of

LONGEST_ROW = 2**20
"""Characters in a row that a quote keeps open."""

_MOST_ROWS_IN_DOUBT = 10


def json_batches(blocks: Iterable[str], file: str) -> Iterator[list[Row]]:
    line = 1
    for block in blocks:
        yield from _before_any_error(_json_rows(block, file, line))
        line += block.count("\n")


def delimited_batches(
    blocks: Iterator[str], file: str, usual_separator: str, columns: Collection[str], warn: Callable[[Problem], None]
) -> Iterator[list[Row]]:
    """A line that names only known `columns` is the header for certain."""
    judged, arrived = _opening(blocks, file, usual_separator, columns)
    separator = separator_of(judged, usual_separator)
    records = list(records_of(file, judged, separator, is_whole=False))
    at, titles = find_header(file, records)
    body = _Body(file, separator, records[at], warn)
    for title in titles:
        warn(title)
    foot = _Foot()
    for block in chain([arrived], blocks):
        yield from _before_any_error(foot.passed(body.rows(block)))
    yield from _before_any_error(foot.rest(warn))
    if body.unclosed:
        raise body.unclosed


def _before_any_error(rows: Iterator[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    failure = None
    try:
        batch.extend(rows)
    except InputError as error:
        failure = error
    if batch:
        yield batch
    if failure:
        raise failure


def _json_rows(block: str, file: str, first_line: int) -> Iterator[Row]:
    for line, text in enumerate(map(str.strip, block.split("\n")), first_line):
        if text:
            place = Place(file, line, 1, text)
            found = object_at(place)
            cells = tuple([None if cell is None else str(cell) for cell in found.values()])
            try:
                names = _names(tuple(found))
                filled = "".join(filter(None, cells)).strip().encode()
            except UnicodeError:
                raise InputError("this line has half of a surrogate pair, which is no character", place) from None
            except InputError as error:
                raise InputError(error.problems[0].message, place) from None
            if filled:
                yield Row(file, line, names, cells)


@lru_cache(maxsize=256)
def _names(keys: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(column_name(key.encode().decode()) for key in keys)
    if len(set(names) - {""}) < len(names):
        raise InputError("each key needs a name of its own")
    return names


def _opening(blocks: Iterator[str], file: str, usual: str, columns: Collection[str]) -> tuple[str, str]:
    """The fewest lines that show the header, and all the text that has come with them."""
    arrived, taken = "", 0
    for block in blocks:
        arrived += block
        lines = io.StringIO(arrived, newline="").readlines()
        for count in range(taken + 1, len(lines) + 1):
            judged = "".join(lines[:count])
            is_long = count >= ROWS_TO_JUDGE_BY or len(judged) > LONGEST_ROW
            if is_long or _shows_header(judged, file, usual, columns):
                return judged, arrived
        taken = len(lines)
    return arrived, arrived


def _shows_header(text: str, file: str, usual: str, columns: Collection[str]) -> bool:
    try:
        records = [record for record in records_of(file, text, separator_of(text, usual)) if record.filled]
        at, _ = find_header(file, records)
    except InputError:
        return False
    header, *below = records[at:]
    if not below:
        return False
    named, width = header.filled, len(header.cells)
    if len(below) >= _MOST_ROWS_IN_DOUBT or all(column_name(header.cells[at]) in columns for at in named):
        return True
    # A title has fewer cells than the lines below it. So has the header of a table with an index, but only by that.
    fits = all(len(row.cells) == width and {*row.filled} <= {0, *named} for row in below)
    return fits and len(named) > 1


class _Foot:
    """Holds back the rows that may be totals or notes, until another row shows that the table goes on."""

    def __init__(self) -> None:
        self._latest: deque[Row] = deque(maxlen=ROWS_TO_JUDGE_BY)
        self._held: list[Row] = []

    def passed(self, rows: Iterator[Row]) -> Iterator[Row]:
        try:
            for row in rows:
                if self._latest and len(self._held) < _MOST_ROWS_IN_DOUBT and self._is_in_doubt(row):
                    self._held.append(row)
                else:
                    yield from self._released(row)
        except InputError:
            yield from self._released()
            raise

    def rest(self, warn: Callable[[Problem], None]) -> Iterator[Row]:
        """The held rows that are data after all."""
        if self._held:
            rows = [*self._latest, *self._held]
            columns = dict(
                zip(rows[0].names, map(series_of, zip(*(row.cells for row in rows), strict=True)), strict=True)
            )
            sheet = without_footers(Sheet(Place(rows[0].file), columns, np.array([row.line for row in rows], np.int32)))
            yield from (row for row in self._held if row.line in sheet.lines)
            for warning in sheet.warnings if self._held[-1].line not in sheet.lines else ():
                warn(warning)

    def _is_in_doubt(self, row: Row) -> bool:
        before = self._latest[-1]
        if all(row.cells) or all(own or not above for own, above in zip(row.cells, before.cells, strict=True)):
            return False
        is_set_off = bool(self._held) or row.line > before.line + 1
        return (is_set_off and not any(row.cells[1:])) or looks_like_a_total([cell or "" for cell in row.cells])

    def _released(self, *more: Row) -> list[Row]:
        rows, self._held = [*self._held, *more], []
        self._latest += rows
        return rows


class _Body:
    """Reads a table's text from its start, and gives the rows below the header."""

    def __init__(self, file: str, separator: str, header: Record, warn: Callable[[Problem], None]) -> None:
        self._file, self._separator, self._header, self._warn = file, separator, header, warn
        self._place = header.place(file, separator)
        empty = [pl.Series(dtype=pl.String)] * len(header.cells)
        self._names = tuple(sheet_of(self._place, header.cells, empty, np.empty(0, np.int32)).columns)
        self._named = header.filled
        self._held, self._line, self._after_return = "", 1, False
        self._warned: set[str] = set()
        self.unclosed: InputError | None = None
        """What is wrong if the text ends here."""

    def rows(self, block: str) -> Iterator[Row]:
        file, header, names = self._file, self._header, self._names
        for record in self._records(block):
            line, cells = record
            if line <= header.line or not "".join(cells).strip():
                continue
            if len(cells) != len(header.cells):
                cells = fitted(record, header, file, self._separator)
            if cells == header.cells and len(cells) > 1:
                self._warn_once("the header is repeated, and such rows are not read", Place(file, line))
            else:
                yield Row(file, line, names, tuple(cells) if len(cells) == len(names) else self._under_names(record))

    def _records(self, block: str) -> Iterator[Record]:
        text = self._held + (block.removeprefix("\n") if self._after_return and not self._held else block)
        self._after_return = block.endswith("\r")
        if self.unclosed and '"' not in block:
            self._held = text
        else:
            first_line = self._line
            self._held, self._line, self.unclosed = "", first_line + count_lines(text), None
            try:
                yield from records_of(self._file, text, self._separator, first_line=first_line)
            except InputError as error:
                self._line, self.unclosed = (error.problems[0].place or self._place).line, error
                self._held = "".join(io.StringIO(text, newline="").readlines()[self._line - first_line :])
        if self.unclosed and len(self._held) > LONGEST_ROW:
            raise self.unclosed

    def _under_names(self, record: Record) -> tuple[str, ...]:
        for at in record.filled:
            if at < self._named[0] and at == record.filled[0]:
                self._warn_once(f"column {at + 1} has no name, so it is left out as an index", self._place)
            elif at not in self._named:
                raise InputError(f"column {at + 1} has no name in the header", self._place)
        return tuple([record.cells[at] for at in self._named])

    def _warn_once(self, message: str, place: Place) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._warn(Problem(message, place, True))
