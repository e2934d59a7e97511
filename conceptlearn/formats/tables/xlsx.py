"""Excel workbooks."""

import io
import re
import zipfile
from contextlib import suppress
from itertools import islice

import numpy as np

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.formats.extras import library
from conceptlearn.formats.tables.grid import ROWS_TO_JUDGE_BY, Record, find_header, sheet_of
from conceptlearn.formats.tables.sheet import Sheet, series_of, text_of

MOST_CELLS = 30_000_000
"""In the rectangle from A1 to the furthest cells, if most of it is empty."""
_FILLED = rb'<c r="([A-Z]{1,7})([0-9]{1,10})"[^<>]*+(?<!/)>'
_FAR = rb'<c r="[A-Z]{1,2}+(?:[A-Z]|[4-9][0-9]{4}|[0-9]{6})', rb'<c r="[A-Z](?:[A-Z]|[0-9]{7})'
"""Quick signs: a sheet within ZZ39999, or within Z999999, cannot pass the limit."""


def read_xlsx(file: str, data: bytes) -> Sheet:
    """The first visible sheet that has more than one column in use."""
    calamine = library("python_calamine", "xlsx", file)
    _refuse_vast_sheets(file, data)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [it.name for it in book.sheets_metadata if it.visible == calamine.SheetVisibleEnum.Visible]
        pages = [page for name in visible if (page := book.get_sheet_by_name(name, load_merged_cells=False)).height]
    except calamine.CalamineError as error:
        raise InputError(f"{file}: this is not a workbook that can be read: {error}") from None
    if not pages:
        raise InputError("the table is empty", Place(file))
    page = next((page for page in pages if page.width > 1 and page.height > 1), pages[0])
    try:
        rows = page.to_python(skip_empty_area=False)
    except BaseException as error:
        if type(error).__name__ not in ("OverflowError", "PanicException"):  # a Rust panic has no class to import
            raise
        raise InputError("a cell that is shown as a date or a time holds too large a number", Place(file)) from None
    records = [Record(line, list(map(text_of, row))) for line, row in enumerate(islice(rows, ROWS_TO_JUDGE_BY), 1)]
    at, warnings = find_header(file, records)
    columns = [series_of(list(map(_cell, column[1:]))) for column in zip(*rows[at:], strict=True)]
    lines = np.arange(at + 2, len(rows) + 1, dtype=np.int32)
    sheet = sheet_of(records[at].place(file), records[at].cells, columns, lines)
    if len(pages) > 1:
        warnings.append(Problem(f"of the {len(pages)} sheets, only '{page.name}' is read", Place(file), True))
    sheet.warnings[:0] = warnings
    return sheet


def _refuse_vast_sheets(file: str, data: bytes) -> None:
    """calamine sets memory aside for the whole rectangle, and ends the process if there is too little."""
    sheets = []
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:  # calamine says what is wrong with it
        sheets = [archive.read(name) for name in archive.namelist() if "worksheets/" in name]
    for xml in sheets:
        if all(re.search(sign, xml) for sign in _FAR) and (cells := re.findall(_FILLED, xml)):
            column = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
            width = sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(column)))
            height = max(int(row) for _, row in cells)
            if width * height > max(MOST_CELLS, 10 * len(cells)):
                message = f"a sheet is nearly empty, yet reaches column {column.decode()} and row {height:,}"
                raise InputError(f"{message}; clear the stray cells", Place(file))


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).upper()
    return None if value == "" else float(value) if isinstance(value, int) else value
