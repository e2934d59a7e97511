"""JSON Lines: an object a row. A key that a row lacks is unknown there."""

import json
import re

import numpy as np
import polars as pl

from conceptlearn.core.errors import InputError, Place
from conceptlearn.formats.tables.grid import sheet_of
from conceptlearn.formats.tables.sheet import Sheet, raw, series_of
from conceptlearn.language import Source


def read_json_lines(source: Source) -> Sheet:
    texts = pl.Series([source.text]).str.replace_all("\r\n?", "\n").str.split("\n").explode().str.strip_chars()
    rows = (texts != "").arg_true()
    texts, lines = texts.gather(rows), rows.to_numpy().astype(np.int32) + 1
    if not len(lines):
        raise InputError("the table is empty", Place(source.name))
    header = Place(source.name, int(lines[0]))
    columns = _read_quickly(texts, header) or _read_exactly(source.name, texts.to_list(), lines.tolist())
    return sheet_of(header, list(columns), list(columns.values()), lines)


def _read_quickly(texts: pl.Series, header: Place) -> dict[str, pl.Series] | None:
    # The time that polars takes grows steeply with the depth of a cell, which is refused in any case.
    if not texts.str.starts_with("{").all() or texts.str.contains(r'"\s*:\s*[\[{]').any():
        return None
    try:
        frame = pl.read_ndjson(texts.str.join("\n").item().encode(), infer_schema_length=None)
        return {column.name: raw(column, header) for column in frame} if len(frame) == len(texts) else None
    except (pl.exceptions.PolarsError, InputError):
        return None


def _read_exactly(file: str, texts: list[str], lines: list[int]) -> dict[str, pl.Series]:
    rows = [object_at(Place(file, line, 1, text)) for text, line in zip(texts, lines, strict=True)]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: series_of([row.get(name) for row in rows]) for name in names}


def object_at(place: Place) -> dict[str, object]:
    """The cells on a line, with numbers as they are written."""
    try:
        row = json.loads(place.text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        at = Place(place.file, place.line, error.colno, place.text)
        raise InputError(f"each line must be one JSON object: {error.msg.lower()}", at) from None
    except RecursionError:
        row = None
    if not isinstance(row, dict) or not row:
        raise InputError('each line must be one JSON object, such as {"colour": "red"}', place)
    if "\\u" in place.text and (half := re.search("[\ud800-\udfff]", "".join(map(str, [*row, *row.values()])))):
        raise InputError(f"\\u{ord(half[0]):x} is not a character", place)
    for name, value in row.items():
        if isinstance(value, list | dict):
            raise InputError(f"'{name}' holds a list or an object, but a cell must be a single value", place)
    return {name: json.dumps(value) if isinstance(value, bool) else value for name, value in row.items()}
