"""JSON records, one on each line or all in an array. A key that a record lacks is unknown there."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache

import numpy as np
import polars as pl

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.formats.keys import OPENING_RECORDS, columns_of, fits_densely, last_key, rival_of_last_key
from conceptlearn.formats.spellings import case_variants
from conceptlearn.formats.tables.grid import raw_column, unique_names
from conceptlearn.formats.tables.sheet import Sheet, raw
from conceptlearn.language import Source

_Record = dict[str, str | None]
_FEW_LINES = 10 * OPENING_RECORDS
_EXAMPLE = '{"colour": "red"}'


def read_json(source: Source, wanted: Collection[str]) -> Sheet:
    """An array of records, which may be the only array in an object. They are counted from 1, as a frame's rows are."""
    try:
        found = _parsed(source.text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return read_json_lines(source, wanted)
        line = source.text[error.pos - error.colno + 1 :].partition("\n")[0]
        place = Place(source.name, error.lineno, error.colno, line)
        raise InputError(f"this is not valid JSON: {error.msg.lower()}", place) from None
    if isinstance(found, dict):
        arrays = [value for value in found.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
        is_flat = not any(isinstance(value, list | dict) for value in found.values())
        found = [found] if is_flat else arrays[0] if len(arrays) == 1 else None
    if not isinstance(found, list):
        advice = "pandas writes one with orient='records'"
        raise InputError(f"expected an array of records, such as [{_EXAMPLE}]; {advice}", Place(source.name))
    has_escapes = "\\u" in source.text
    records = [_record(it, Place(source.name, number), has_escapes) for number, it in enumerate(found, 1)]
    return _sheet(source.name, records, [*range(1, len(records) + 1)], wanted)


def read_json_lines(source: Source, wanted: Collection[str]) -> Sheet:
    """The `wanted` keys are read however rare they are."""
    texts = pl.Series([source.text]).str.replace_all("\r\n?", "\n").str.split("\n").explode().str.strip_chars()
    rows = ((texts != "") & ~texts.str.contains(r"^\{\s*\}$")).arg_true()
    texts, lines = texts.gather(rows), rows.to_numpy().astype(np.int32) + 1
    columns = _read_quickly(texts, Place(source.name)) if len(lines) > _FEW_LINES else None
    count = _FEW_LINES if columns else len(lines)
    numbers = lines[:count].tolist()
    records = [object_at(Place(source.name, line, 1, text)) for line, text in zip(numbers, texts, strict=False)]
    sheet = _sheet(source.name, records, numbers, wanted)
    if not columns:
        return sheet
    target = list(sheet.columns)[-1]
    columns[target] = columns.pop(target)
    return Sheet(sheet.header, columns, lines, warnings=sheet.warnings)


def object_at(place: Place) -> _Record:
    """The cells on a line, with numbers as they are written."""
    if place.text.startswith("["):
        message = "each line must be one JSON object; for an array of records, use the ending .json or --format json"
        raise InputError(message, place)
    try:
        return _record(_parsed(place.text), place, "\\u" in place.text)
    except json.JSONDecodeError as error:
        at = Place(place.file, place.line, error.colno, place.text)
        raise InputError(f"each line must be one JSON object: {error.msg.lower()}", at) from None


@lru_cache(maxsize=256)
def names_of(keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(unique_names(keys))


def _sheet(file: str, records: list[_Record], lines: list[int], wanted: Collection[str]) -> Sheet:
    lines = [line for line, record in zip(lines, records, strict=True) if record]
    if not lines:
        raise InputError("the table is empty", Place(file))
    header = Place(file, lines[0])
    rows = [(names_of(tuple(record)), tuple(record.values())) for record in records if record]
    columns, warnings = columns_of(rows, wanted, header)
    opening = [names for names, _ in rows[:OPENING_RECORDS]]
    if not wanted and (rival := rival_of_last_key(opening)):
        message = f"'{last_key(opening)}' counts as the last column, since many records lack '{rival}'"
        warnings.append(Problem(f"{message}; to learn another, give --target", header, True))
    series = {name: raw_column(cells) for name, cells in columns}
    return Sheet(header, series, np.array(lines, np.int32), warnings=warnings)


def _read_quickly(texts: pl.Series, place: Place) -> dict[str, pl.Series] | None:
    # The time that polars takes grows steeply with the depth of a cell, which is refused in any case.
    if not texts.str.starts_with("{").all() or texts.str.contains(r'"\s*:\s*[\[{]').any():
        return None
    data = texts.str.join("\n").item().encode()
    with suppress(pl.exceptions.PolarsError, InputError):
        schema = pl.scan_ndjson(data, infer_schema_length=None).collect_schema()
        has_plain_keys = unique_names(schema) == list(schema) and not case_variants(schema)
        if has_plain_keys and fits_densely(len(texts), len(schema), data.count(b'":')):
            frame = pl.read_ndjson(data, schema=schema)
            return {column.name: raw(column, place) for column in frame} if len(frame) == len(texts) else None
    return None


def _parsed(text: str) -> object:
    with suppress(RecursionError):
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=_constant)
    return None


def _constant(name: str) -> str | None:
    return None if name == "NaN" else name


def _record(found: object, place: Place, has_escapes: bool) -> _Record:
    if not isinstance(found, dict):
        raise InputError(f"each record must be one JSON object, such as {_EXAMPLE}", place)
    if has_escapes and (half := re.search("[\ud800-\udfff]", "".join(map(str, [*found, *found.values()])))):
        raise InputError(f"\\u{ord(half[0]):x} is not a character", place)
    for name, value in found.items():
        if isinstance(value, list | dict):
            raise InputError(f"'{name}' holds a list or an object, but a cell must be a single value", place)
    return {name: json.dumps(value) if isinstance(value, bool) else value for name, value in found.items()}
