"""CSV, TSV and columns set apart by spaces.

polars reads the rows, under types guessed from the first of them. It pads a short row in silence, is lenient with
quotes and cannot name a line, so whatever it leaves in doubt is read again by `Splitter`, which is slow but exact.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from conceptlearn.core.errors import Problem
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.tables.footers import without_footers
from conceptlearn.formats.tables.grid import Layout, sheet_of
from conceptlearn.formats.tables.layout import OPENING_ROWS, opening_of
from conceptlearn.formats.tables.records import SPACES, Record, Splitter
from conceptlearn.formats.tables.sheet import MAX_EXACT, Sheet
from conceptlearn.language.source import Assumed, source_from_bytes

_SAMPLE_LINES = 1000
_SAMPLE_BYTES = 2**18
_CHUNK_BYTES = 2**18
_MIN_MEASUREMENTS = 50
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?|\??", re.ASCII)
_GROUPED_NUMBER = re.compile(r"-?\d{1,3}\.\d{3}|\??", re.ASCII)


def read_delimited(file: str, data: bytes, conventions: Conventions, known: Vocabulary | None) -> Sheet:
    data, warnings = _utf8(file, data, conventions.encoding)
    separator, opening = opening_of(file, _first_lines(data, OPENING_ROWS + 1), conventions, known)
    layout = opening.layout()
    sheet = _read_quickly(data, separator, layout) if len(data) > _SAMPLE_BYTES and separator != SPACES else None
    sheet = without_footers(sheet or _read_exactly(data, separator, layout))
    return replace(sheet, separator=separator, warnings=warnings + sheet.warnings)


def _utf8(file: str, data: bytes, encoding: str | None) -> tuple[bytes, list[Problem]]:
    """With no carriage return but before a newline, and with any warning about the encoding."""
    warnings = []
    if encoding is not None or not data.isascii() or b"\0" in data:  # decoding would copy the whole file
        source = source_from_bytes(file, data, encoding)
        data = source.text.encode()
        warnings = [source.warning()] if isinstance(source, Assumed) else []
    return re.sub(rb"\r(?!\n)", b"\n", data) if b"\r" in data else data, warnings


def _first_lines(data: bytes, count: int) -> str:
    end = 0
    for _ in range(count):
        end = data.find(b"\n", end) + 1 or len(data)
    return data[:end].decode().replace("\r\n", "\n")


def _body(data: bytes, separator: str, layout: Layout) -> Iterator[Record]:
    splitter, start = Splitter(layout.file, separator), 0
    while start < len(data):
        end = data.find(b"\n", start + _CHUNK_BYTES) + 1 or len(data)
        yield from layout.body(splitter.records(data[start:end].decode().replace("\r\n", "\n")))
        start = end
    yield from layout.body(splitter.rest())


def _read_exactly(data: bytes, separator: str, layout: Layout) -> Sheet:
    records = _body(data, separator, layout)
    schema = dict.fromkeys(map(str, range(layout.width)), pl.String)
    parts, lines = [pl.DataFrame(schema=schema)], list[int]()
    while some := list(islice(records, 2**14)):
        lines += [record.line for record in some]
        parts.append(pl.DataFrame([record.cells for record in some], schema, orient="row"))
    return sheet_of(layout, pl.concat(parts).get_columns(), np.array(lines, np.int32))


def _read_quickly(data: bytes, separator: str, layout: Layout) -> Sheet | None:
    width, first_line = layout.width, layout.first_line
    if b'"' in data and not _has_plain_quotes(data, separator, first_line):
        return None
    count = max(2, min(_SAMPLE_LINES, data.count(b"\n", 0, _SAMPLE_BYTES)))
    rows = [record.cells for record in islice(_body(data, separator, layout), count)]
    types = _guessed_types(data, separator, rows)
    open_types = [pl.String() if isinstance(guess, pl.Enum) else guess for guess in types]
    all_text: list[pl.DataType] = [pl.String()] * width
    for attempt in dict.fromkeys(tuple(guess) for guess in (types, open_types, all_text) if guess):
        if (frame := _frame(data, separator, first_line, attempt)) is not None:
            break
    else:
        return None
    lines = np.arange(first_line, first_line + len(frame), dtype=np.int32)
    last = frame.to_series(layout.last)
    if last.null_count() and _has_short_row(data, separator, last.is_null().arg_true() + first_line - 1, width):
        return None
    return sheet_of(layout, frame.get_columns(), lines)


def _has_plain_quotes(data: bytes, separator: str, first_line: int) -> bool:
    """Whether every quote in the body belongs to a cell that is quoted whole, on one line."""
    mark = f"\\x{{{ord(separator):x}}}"
    cell = f'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
    is_plain = pl.first().str.contains(f"^{cell}(?:{mark}{cell})*$")
    return bool(pl.scan_lines(data).slice(first_line - 1).select(is_plain.all()).collect(engine="streaming").item())


def _frame(data: bytes, separator: str, first_line: int, types: Sequence[pl.DataType]) -> pl.DataFrame | None:
    schema = {str(at): dtype for at, dtype in enumerate(types)}
    unknowns = {name: "?" for name, dtype in schema.items() if dtype.is_float()}
    try:
        frame = pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            skip_lines=first_line - 1,
            schema=schema,
            null_values=unknowns if b"?" in data else None,
        )
    except pl.exceptions.PolarsError:
        return None
    largest = pl.max_horizontal(pl.col(*unknowns).max(), -pl.col(*unknowns).min()) if unknowns else pl.lit(0)
    return None if (frame.select(largest).item() or 0) >= MAX_EXACT else frame


def _guessed_types(data: bytes, separator: str, rows: Sequence[Sequence[str]]) -> list[pl.DataType]:
    """Types that lose nothing if polars can read the whole file under them."""
    types: list[pl.DataType] = []
    whole_numbers = []
    for at, cells in enumerate(zip(*rows, strict=True)):
        counts = Counter(cells)
        is_varied = len(counts) >= _MIN_MEASUREMENTS
        may_be_grouped = is_varied and separator != "," and all(map(_GROUPED_NUMBER.fullmatch, counts))
        if is_varied and not may_be_grouped and all(map(_PLAIN_NUMBER.fullmatch, counts)):
            types.append(pl.Float64())
            if not any("." in cell for cell in counts):
                whole_numbers.append(at)
        elif not is_varied and min(counts.values()) > 2 and f"{separator} ".encode() not in data[:_SAMPLE_BYTES]:
            types.append(pl.Enum(sorted(counts.keys() - {""})))
        else:
            types.append(pl.String())
    if whole_numbers and _has_leading_zero(data, separator):
        return [pl.String() if at in whole_numbers else guess for at, guess in enumerate(types)]
    return types


def _has_leading_zero(data: bytes, separator: str) -> bool:
    """Whether some cell starts as `007` does."""
    everything = np.frombuffer(data, np.uint8)
    for start in range(0, len(data), _CHUNK_BYTES):
        chunk = everything[start : start + _CHUNK_BYTES + 2]
        starts_cell = (chunk[:-2] == ord(separator)) | (chunk[:-2] <= ord('"'))
        if (starts_cell & (chunk[1:-1] == ord("0")) & (chunk[2:] - ord("0") < 10)).any():
            return True
    return False


def _has_short_row(data: bytes, separator: str, suspects: pl.Series, width: int) -> bool:
    lines = pl.read_lines(data).to_series().gather(suspects)
    counts = lines.str.replace_all(r'"[^"]*"', "").str.count_matches(separator, literal=True)
    return bool(((counts < width - 1) & (lines.str.strip_chars(f" \t\r{separator}") != "")).any())
