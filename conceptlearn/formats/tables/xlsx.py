"""Workbooks of Excel and LibreOffice."""

import io
import re
import zipfile
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.extras import library
from conceptlearn.formats.spellings import matched_names, spell_list
from conceptlearn.formats.tables.footers import without_footers
from conceptlearn.formats.tables.formulas import Address, column_number, uncalculated_formulas
from conceptlearn.formats.tables.grid import Layout, sheet_of
from conceptlearn.formats.tables.layout import OPENING_ROWS, Opening
from conceptlearn.formats.tables.records import Record
from conceptlearn.formats.tables.sheet import Sheet, series_of, text_of

MAX_CELLS = 30_000_000
"""In the rectangle from A1 to the furthest cells, if most of it is empty."""
_FILLED = rb'<c r="([A-Z]{1,7})([0-9]{1,10})"[^<>]*+(?<!/)>'
_FAR = rb'<c r="[A-Z]{1,2}+(?:[A-Z]|[4-9][0-9]{4}|[0-9]{6})', rb'<c r="[A-Z](?:[A-Z]|[0-9]{7})'
"""Quick signs: a sheet within ZZ39999, or within Z999999, cannot pass the limit."""
_MIN_SHARE = 0.1
_MAX_COVER_LENGTH = 12
"""A sheet of so few rows, with less than that share of the largest one's cells, is a cover or a summary."""

_Cells: TypeAlias = list[list[object]]


class _Worksheet(NamedTuple):
    name: str
    width: int
    height: int
    merged: list[tuple[tuple[int, int], tuple[int, int]]]
    cells: Callable[..., _Cells]


def read_xlsx(
    file: str, data: bytes, conventions: Conventions, known: Vocabulary | None, wanted: str | None = None
) -> Sheet:
    """The `wanted` sheet, or else the first that is more than a cover."""
    xmls = _sheets_as_xml(data)
    _refuse_vast_sheets(file, xmls.values())
    has_merges = not xmls or any(b"mergeCell" in xml for xml in xmls.values())  # calamine reads again to find them
    uncalculated = uncalculated_formulas(data, xmls)
    del xmls
    pages = _worksheets(file, data, wanted, has_merges)
    tables = [page for page in pages if page.width > 1 and page.height > 1] or pages[:1]
    least = _MIN_SHARE * max(page.width * page.height for page in tables)
    page = next(page for page in tables if page.width * page.height >= least or page.height > _MAX_COVER_LENGTH)
    name = f"{file}#{wanted}" if wanted else file
    sheet = _sheet(name, _rows(file, page), conventions, known, uncalculated.get(page.name, []))
    if others := [other.name for other in pages if other is not page]:
        message = f"only the sheet '{page.name}' is read, not {spell_list(others)}; to choose, write '{file}#SHEET'"
        sheet.warnings.insert(0, Problem(message, Place(file), True))
    return sheet


def _worksheets(file: str, data: bytes, wanted: str | None, has_merges: bool) -> list[_Worksheet]:
    """The wanted one, or all that are visible and not empty."""
    calamine = library("python_calamine", "xlsx", file)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(f"{file}: there is no sheet '{wanted}'; the sheets are {spell_list(book.sheet_names)}")
        visible = [it.name for it in book.sheets_metadata if it.visible == calamine.SheetVisibleEnum.Visible]
        names = [wanted] if wanted else visible
        pages = [book.get_sheet_by_name(name, load_merged_cells=has_merges) for name in names]
    except calamine.CalamineError as error:
        raise InputError(f"{file}: this is not a workbook that can be read: {error}") from None
    if not any(page.height for page in pages):
        raise InputError("the table is empty", Place(file))
    return [
        _Worksheet(page.name, page.width, page.height, (has_merges and page.merged_cell_ranges) or [], page.to_python)
        for page in pages
        if page.height
    ]


def _rows(file: str, page: _Worksheet) -> _Cells:
    """A cell that is merged downwards stands in each of its rows that has anything else."""
    try:
        rows = page.cells(skip_empty_area=False)
    except BaseException as error:
        if type(error).__name__ not in ("OverflowError", "PanicException"):  # a Rust panic has no class to import
            raise
        raise InputError("a cell that is shown as a date or a time holds too large a number", Place(file)) from None
    for (top, left), (bottom, _) in page.merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and row[left] == "" and any(cell != "" for cell in row):
                row[left] = rows[top][left]
    return rows


def _sheet(
    file: str, rows: _Cells, conventions: Conventions, known: Vocabulary | None, uncalculated: list[Address]
) -> Sheet:
    records = [Record(line, list(map(text_of, row))) for line, row in enumerate(rows[:OPENING_ROWS], 1)]
    layout = Opening(file, records, conventions, known).layout()
    body = rows[layout.first_line - 1 :]
    cells = zip(*body, strict=True) if body else [()] * layout.width
    lines = np.arange(layout.first_line, len(rows) + 1, dtype=np.int32)
    sheet = without_footers(sheet_of(layout, [series_of(list(map(_cell, column))) for column in cells], lines))
    if uncalculated:
        _refuse_formulas(uncalculated, layout, sheet, conventions.wanted_columns(known) if known else ())
    return sheet


def _refuse_formulas(cells: list[Address], layout: Layout, sheet: Sheet, wanted: Collection[str]) -> None:
    """Those in a row that is not read do no harm, nor do those in a column that a model does not know."""
    matched = matched_names(layout.names.values(), wanted)
    names = {at: name for at, name in layout.names.items() if not wanted or matched[name] in wanted}
    lines = {layout.first.line, *sheet.lines.tolist()}
    for line, at in cells:
        if at in names and line in lines:
            raise InputError(
                f"column '{names[at]}' has formulas whose values are not stored in the workbook; recalculate and "
                "save it in Excel or LibreOffice, or write values in place of the formulas",
                Place(layout.file, line),
            )


def _sheets_as_xml(data: bytes) -> dict[str, bytes]:
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:  # calamine says what is wrong with it
        return {name: archive.read(name) for name in archive.namelist() if "worksheets/" in name}
    return {}


def _refuse_vast_sheets(file: str, sheets: Iterable[bytes]) -> None:
    """calamine sets memory aside for the whole rectangle, and ends the process if there is too little."""
    for xml in sheets:
        if all(re.search(sign, xml) for sign in _FAR) and (cells := re.findall(_FILLED, xml)):
            column = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
            width = column_number(column)
            height = max(int(row) for _, row in cells)
            if width * height > max(MAX_CELLS, 10 * len(cells)):
                message = f"a sheet is nearly empty, yet reaches column {column.decode()} and row {height:,}"
                raise InputError(f"{message}; clear the stray cells", Place(file))


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).upper()
    return None if value == "" else float(value) if isinstance(value, int) else value
