"""CSV and TSV.

polars reads the rows, under types guessed from the first of them. It pads a short row in silence and cannot
name a line, so whatever it leaves in doubt is read again by `csv`, which is slow but exact.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import polars as pl

from conceptlearn.core.errors import InputError, Place
from conceptlearn.formats.tables.footers import without_footers
from conceptlearn.formats.tables.grid import ROWS_TO_JUDGE_BY, Record, find_header, ragged, sheet_of
from conceptlearn.formats.tables.sheet import LARGEST_EXACT, Sheet
from conceptlearn.language import source_from_bytes

_SEPARATORS = ",;\t|"
_SAMPLE_BYTES = 2**18
_CHUNK_BYTES = 2**18
_LEAST_MEASUREMENTS = 50
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?|\??", re.ASCII)
_GROUPED_NUMBER = re.compile(r"-?\d{1,3}\.\d{3}|\??", re.ASCII)


def read_delimited(file: str, data: bytes, encoding: str | None, usual_separator: str) -> Sheet:
    data = _utf8(file, data, encoding)
    is_large = len(data) > _SAMPLE_BYTES
    sample = (data[: data.find(b"\n", _SAMPLE_BYTES) + 1 or None] if is_large else data).decode()
    separator = separator_of(sample, usual_separator)
    records = list(records_of(file, sample, separator, is_whole=not is_large))
    at, titles = find_header(file, records)
    header, body = records[at], records[at + 1 :]
    # Only `csv` sees the quotes in `a, "b"`.
    is_regular = body and f'{separator} "' not in sample
    sheet = _read_quickly(file, data, separator, header, body) if is_regular else None
    sheet = sheet or _read_exactly(file, data.decode(), separator, at)
    sheet.warnings[:0] = titles
    return without_footers(sheet)


def _utf8(file: str, data: bytes, encoding: str | None) -> bytes:
    if encoding is None and data.isascii() and b"\0" not in data and b"\n" in data:
        return data  # decoding would copy the whole file
    text = source_from_bytes(file, data, encoding).text
    if "\n" not in text:
        return text.replace("\r", "\n").encode()
    return text.encode()


def separator_of(sample: str, usual: str) -> str:
    if stated := re.match(r'"?sep=(.)"?\r?\n', sample):
        return stated[1]
    lines = [line for line in re.sub(r'"[^"]*"', "x", sample).split("\n")[:ROWS_TO_JUDGE_BY] if line.strip()]
    spread = {separator: sum(separator in line for line in lines) for separator in _SEPARATORS}
    # A separator is in the header too, which a decimal comma is not.
    likeliest = [separator for separator, count in spread.items() if count == max(spread.values())]
    if len(likeliest) == 1 or not max(spread.values()):
        return likeliest[0] if len(likeliest) == 1 else usual
    import clevercsv

    # Its patterns take cubic time in the length of a cell.
    shortened = re.sub(rf"([^{_SEPARATORS}\n]{{40}})[^{_SEPARATORS}\n]+", r"\1", "\n".join(lines))
    dialect = clevercsv.Sniffer().sniff(shortened, delimiters=likeliest)
    return dialect.delimiter if dialect and dialect.delimiter else usual if usual in likeliest else likeliest[0]


def records_of(file: str, text: str, separator: str, is_whole: bool = True, first_line: int = 1) -> Iterator[Record]:
    # A quote that is never closed swallows this last line, which gives it away.
    ending = "\n\0" if is_whole else ""
    reader = csv.reader(io.StringIO(text + ending, newline=""), delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            if cells == ["\0"]:
                return
            if cells and cells[-1].endswith("\0"):
                raise csv.Error
            yield Record(line, cells)
            line = reader.line_num + first_line
    except csv.Error:
        raise InputError("a quote in this row is never closed, or a cell is far too long", Place(file, line)) from None


def fitted(record: Record, header: Record, file: str, separator: str) -> list[str]:
    """The cells of a row that differs from its header in width, if it does so only by an empty margin."""
    cells, width = record.cells, len(header.cells)
    if len(cells) <= header.filled[-1] or record.filled[-1] >= width:
        raise ragged(record.place(file, separator), len(cells), width)
    return [*cells, *[""] * width][:width]


def _read_exactly(file: str, text: str, separator: str, header_at: int) -> Sheet:
    records = islice(records_of(file, text, separator), header_at, None)
    header = next(records)
    width = len(header.cells)
    parts, lines = [], []
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    while some := list(islice(records, 2**14)):
        rows = []
        for record in some:
            cells = record.cells
            if len(cells) != width:
                if not record.filled:
                    continue
                cells = fitted(record, header, file, separator)
            rows.append(cells)
            lines.append(record.line)
        parts.append(pl.DataFrame(rows, schema, orient="row"))
    columns = (pl.concat(parts) if parts else pl.DataFrame(schema=schema)).get_columns()
    return sheet_of(header.place(file, separator), header.cells, columns, np.array(lines, np.int32))


def _read_quickly(file: str, data: bytes, separator: str, header: Record, body: Sequence[Record]) -> Sheet | None:
    width, first_line = len(header.cells), body[0].line
    rows = [record.cells for record in body if len(record.cells) == width]
    types = _guessed_types(data, separator, rows) if rows and len(data) > _SAMPLE_BYTES else []
    open_types = [pl.String() if isinstance(guess, pl.Enum) else guess for guess in types]
    all_text: list[pl.DataType] = [pl.String()] * width
    for attempt in dict.fromkeys(tuple(guess) for guess in (types, open_types, all_text) if guess):
        if (frame := _frame(data, separator, first_line, attempt)) is not None:
            break
    else:
        return None
    if b'"' in data and data.count(b"\n") + (not data.endswith(b"\n")) != first_line - 1 + len(frame):
        return None
    lines = np.arange(first_line, first_line + len(frame), dtype=np.int32)
    last = frame.to_series(header.filled[-1])
    if last.null_count() and _has_short_row(data, separator, last.is_null().arg_true() + first_line - 1, width):
        return None
    return sheet_of(header.place(file, separator), header.cells, frame.get_columns(), lines)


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
    return None if (frame.select(largest).item() or 0) >= LARGEST_EXACT else frame


def _guessed_types(data: bytes, separator: str, rows: Sequence[Sequence[str]]) -> list[pl.DataType]:
    """Types that lose nothing if polars can read the whole file under them."""
    types: list[pl.DataType] = []
    whole_numbers = []
    for at, cells in enumerate(zip(*rows[:1000], strict=True)):
        counts = Counter(cells)
        is_varied = len(counts) >= _LEAST_MEASUREMENTS
        may_be_grouped = is_varied and separator != "," and all(map(_GROUPED_NUMBER.fullmatch, counts))
        if is_varied and not may_be_grouped and all(map(_PLAIN_NUMBER.fullmatch, counts)):
            types.append(pl.Float64())
            whole_numbers += [] if any("." in cell for cell in counts) else [at]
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
