"""CSV, TSV and JSON Lines, a few whole rows at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.streaming.rows import RawRow
from conceptlearn.formats.tables.footers import MAX_FOOTER_ROWS, ends_in_a_subtotal, looks_like_a_total, without_footers
from conceptlearn.formats.tables.grid import Layout
from conceptlearn.formats.tables.json_lines import names_of, object_at
from conceptlearn.formats.tables.layout import OPENING_CHARACTERS, OPENING_ROWS, opening_of
from conceptlearn.formats.tables.records import Record, Splitter
from conceptlearn.formats.tables.sheet import Sheet, series_of

MAX_ROW_LENGTH = 2**20
"""Characters in a row that a quote keeps open."""

MAX_CELLS_SUMMED = 50_000
"""The latest cells that are kept, to check a total against."""


def json_batches(blocks: Iterable[str], file: str) -> Iterator[list[RawRow]]:
    line = 1
    for block in blocks:
        yield from _before_any_error(_json_rows(block, file, line))
        line += block.count("\n")


def delimited_batches(
    blocks: Iterator[str],
    file: str,
    conventions: Conventions,
    known: Vocabulary | None,
    warn: Callable[[Problem], None],
) -> Iterator[list[RawRow]]:
    arrived = _opening(blocks, file, conventions, known)
    separator, opening = opening_of(file, arrived, conventions, known)
    layout = opening.layout()
    for warning in layout.warnings:
        warn(warning)
    splitter, body, foot = (
        Splitter(file, separator),
        _BodyReader(layout, separator, warn),
        _FooterFilter(layout.width, warn),
    )
    for block in chain([arrived], blocks):
        yield from _before_any_error(foot.passed(body.rows(splitter.records(block))))
        if splitter.held_size > MAX_ROW_LENGTH:
            message = f"a quote makes this row longer than {MAX_ROW_LENGTH:,} characters, which a stream cannot take"
            raise InputError(message, Place(file, splitter.open_since))
    yield from _before_any_error(foot.passed(body.rows(splitter.rest())))
    yield from _before_any_error(foot.rest())
    if foot.is_empty:
        raise InputError("the table has a header, but no rows", layout.first.place(file))


def _before_any_error(rows: Iterator[RawRow]) -> Iterator[list[RawRow]]:
    batch: list[RawRow] = []
    failure = None
    try:
        batch.extend(rows)
    except InputError as error:
        failure = error
    if batch:
        yield batch
    if failure:
        raise failure


def _json_rows(block: str, file: str, first_line: int) -> Iterator[RawRow]:
    for line, text in enumerate(map(str.strip, block.split("\n")), first_line):
        found = object_at(Place(file, line, 1, text)) if text else {}
        if found:
            yield RawRow(file, line, names_of(tuple(found)), tuple(found.values()))


def _opening(blocks: Iterator[str], file: str, conventions: Conventions, known: Vocabulary | None) -> str:
    """Reads until the layout is settled, or until there is as much text as a file would be judged by."""
    arrived = ""
    for block in blocks:
        arrived += block
        if arrived.count("\n") > OPENING_ROWS or len(arrived) > 16 * OPENING_CHARACTERS:
            break
        with suppress(InputError):
            if opening_of(file, arrived, conventions, known)[1].is_settled:
                break
    return arrived


class _FooterFilter:
    """Holds back the rows that may be totals or notes, until another row shows that the table goes on."""

    def __init__(self, width: int, warn: Callable[[Problem], None]) -> None:
        self._warn = warn
        self._latest: deque[RawRow] = deque(maxlen=max(OPENING_ROWS, MAX_CELLS_SUMMED // width))
        self._held: list[RawRow] = []
        self._summed_until: int | None = 0
        """The line of the last subtotal. As in a file, the search ends at a row that only looks like one."""

    @property
    def is_empty(self) -> bool:
        return not self._latest

    def passed(self, rows: Iterator[RawRow]) -> Iterator[RawRow]:
        try:
            for row in rows:
                if self._latest and len(self._held) < MAX_FOOTER_ROWS and self._is_in_doubt(row):
                    self._held.append(row)
                else:
                    yield from self._released(row)
        except InputError:
            yield from self._released()
            raise

    def rest(self) -> Iterator[RawRow]:
        """The held rows that are data after all."""
        if self._held:
            sheet = without_footers(_sheet([*self._latest, *self._held]))
            self._held = [row for row in self._held if row.line in sheet.lines]
            yield from self._released()
            for warning in sheet.warnings:
                self._warn(warning)

    def _is_subtotal(self, row: RawRow) -> bool:
        if self._summed_until is None or not looks_like_a_total([cell or "" for cell in row.cells]):
            return False
        is_first = not self._summed_until
        summed = [above for above in self._latest if above.line > self._summed_until]
        self._summed_until = row.line if ends_in_a_subtotal(_sheet([*summed, row])) else None
        if is_first and self._summed_until:
            self._warn(Problem("this row is a subtotal, and such rows are not read", Place(row.file, row.line), True))
        return self._summed_until is not None

    def _is_in_doubt(self, row: RawRow) -> bool:
        before = self._latest[-1]
        if all(row.cells) or all(own or not above for own, above in zip(row.cells, before.cells, strict=True)):
            return False
        is_set_off = bool(self._held) or row.line > before.line + 1
        return (is_set_off and not any(row.cells[1:])) or looks_like_a_total([cell or "" for cell in row.cells])

    def _released(self, *more: RawRow) -> list[RawRow]:
        rows = []
        for row in self._held:
            if not self._is_subtotal(row):
                rows.append(row)
                self._latest.append(row)
        self._held = []
        self._latest += more
        return [*rows, *more]


def _sheet(rows: list[RawRow]) -> Sheet:
    columns = map(series_of, zip(*(row.cells for row in rows), strict=True))
    lines = np.array([row.line for row in rows], np.int32)
    return Sheet(Place(rows[0].file), dict(zip(rows[0].names, columns, strict=True)), lines)


class _BodyReader:
    """Makes rows of the records below the header."""

    def __init__(self, layout: Layout, separator: str, warn: Callable[[Problem], None]) -> None:
        self._layout, self._separator, self._warn = layout, separator, warn
        self._warned: set[str] = set()

    def rows(self, records: Iterator[Record]) -> Iterator[RawRow]:
        layout = self._layout
        names, positions, repeatable = tuple(layout.names.values()), list(layout.names), layout.repeatable
        is_whole = positions == [*range(layout.width)]
        for line, cells, _ in layout.body(records):
            if not "".join(cells).strip():
                continue
            for at in layout.margins:
                if cells[at].strip():
                    self._warn_once(layout.in_the_margin(at, line))
            if cells in repeatable:
                self._warn_once(layout.repeated_at(line))
            elif is_whole:
                yield RawRow(layout.file, line, names, tuple(cells), layout.types, self._separator)
            elif "".join(own := tuple([cells[at] for at in positions])).strip():
                yield RawRow(layout.file, line, names, own, layout.types, self._separator)

    def _warn_once(self, warning: Problem) -> None:
        if warning.message not in self._warned:
            self._warned.add(warning.message)
            self._warn(warning)
