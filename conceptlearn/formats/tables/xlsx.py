"""Excel workbooks."""

import io
from itertools import islice

import numpy as np

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.formats.extras import library
from conceptlearn.formats.tables.grid import ROWS_TO_JUDGE_BY, Record, find_header, sheet_of
from conceptlearn.formats.tables.sheet import Sheet, series_of, text_of


def read_xlsx(file: str, data: bytes) -> Sheet:
    """The first visible sheet that has more than one column in use."""
    calamine = library("python_calamine", "xlsx", file)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [it.name for it in book.sheets_metadata if it.visible == calamine.SheetVisibleEnum.Visible]
        pages = [page for name in visible if (page := book.get_sheet_by_name(name, load_merged_cells=False)).height]
    except calamine.CalamineError as error:
        raise InputError(f"{file}: this is not a workbook that can be read: {error}") from None
    if not pages:
        raise InputError("the table is empty", Place(file))
    page = next((page for page in pages if page.width > 1 and page.height > 1), pages[0])
    rows = page.to_python(skip_empty_area=False)
    records = [Record(line, list(map(text_of, row))) for line, row in enumerate(islice(rows, ROWS_TO_JUDGE_BY), 1)]
    at, warnings = find_header(file, records)
    columns = [series_of(list(map(_cell, column[1:]))) for column in zip(*rows[at:], strict=True)]
    lines = np.arange(at + 2, len(rows) + 1, dtype=np.int32)
    sheet = sheet_of(records[at].place(file), records[at].cells, columns, lines)
    if len(pages) > 1:
        warnings.append(Problem(f"of the {len(pages)} sheets, only '{page.name}' is read", Place(file), True))
    sheet.warnings[:0] = warnings
    return sheet


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).upper()
    return None if value == "" else float(value) if isinstance(value, int) else value
