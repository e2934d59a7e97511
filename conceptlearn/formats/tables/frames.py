"""Data frames of pandas, polars and whatever else narwhals knows, and Parquet files. Rows are counted from 1."""

import io
import json
import re
import sys
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.notation import Notation
from conceptlearn.formats.tables.grid import unique_names
from conceptlearn.formats.tables.sheet import FRAME, SECONDS, Sheet, raw, series_of

_PLACE = Place(FRAME)
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
_ROWS_TO_JUDGE_BY = 100
_TYPES = {
    Notation(type="boolean"): (bool, np.bool_),
    Notation(type="integer"): (Integral,),
    Notation(type="float"): (Real,),
}


def read_frame(native: Any) -> Sheet:
    if isinstance(native, sys.modules["pandas"].DataFrame if "pandas" in sys.modules else ()):
        # Only pandas allows a name twice, which narwhals refuses.
        native = native.set_axis(unique_names(map(str, native.columns)), axis="columns")
    try:
        frame = nw.from_native(native)
    except (TypeError, ValueError) as error:
        raise InputError(f"this data frame cannot be read: {error}") from None
    frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    columns = dict(zip(unique_names(map(str, frame.columns)), frame.iter_columns(), strict=True))
    nominal = frozenset(name for name, column in columns.items() if column.dtype in (nw.Categorical, nw.Enum))
    cells = {name: _raw(column) for name, column in columns.items()}
    notations = {name: _notation(column) for name, column in columns.items()}
    return Sheet(_PLACE, cells, np.arange(1, len(frame) + 1, dtype=np.int32), nominal=nominal, notations=notations)


def _notation(column: nw.Series[Any]) -> Notation:
    dtype = column.dtype
    if dtype == nw.Duration:
        return Notation(unit=SECONDS)
    if dtype.is_numeric():
        return Notation(type="integer" if dtype.is_integer() else "float")
    if dtype == nw.String or dtype.is_temporal():
        return Notation()
    # A column of objects or categories may hold numbers or Booleans too.
    types = set(map(type, column.drop_nulls().head(_ROWS_TO_JUDGE_BY).to_list()))
    for notation, kinds in _TYPES.items():
        if types and all(issubclass(it, kinds) for it in types):
            return notation
    return Notation()


def _raw(column: nw.Series[Any]) -> pl.Series:
    if column.dtype == nw.Boolean:
        return _by_value(column)
    if isinstance(native := column.to_native(), pl.Series):
        return raw(native, _PLACE)
    if column.dtype == nw.Duration and (array := column.to_numpy()).dtype.kind == "m":
        return pl.Series(array / np.timedelta64(1, "s"))
    is_plain = column.dtype.is_numeric() or (column.dtype == nw.Datetime and not column.dtype.time_zone)  # type: ignore[attr-defined]
    if is_plain and (array := column.to_numpy()).dtype != object:
        array = array.astype("datetime64[us]") if array.dtype.kind == "M" else array
        return raw(pl.Series(str(column.name), array), _PLACE)
    return _by_value(column)


def _by_value(column: nw.Series[Any]) -> pl.Series:
    cells = np.fromiter(column.to_list(), object, len(column))
    cells[column.is_null().to_numpy()] = None
    if not {list, dict, tuple, set, np.ndarray}.isdisjoint(map(type, cells)):
        raise InputError(f"column '{column.name}' holds lists or objects, but a cell must be a single value")
    return series_of(cells.tolist())


def read_parquet(file: str, data: bytes) -> Sheet:
    """pandas stores its index last, where it would become the target. It goes first, or is left out if unnamed."""
    place = Place(file)
    try:
        frame = pl.read_parquet(io.BytesIO(data))
        pandas = json.loads(pl.read_parquet_metadata(io.BytesIO(data)).get("pandas", "{}"))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        raise InputError(f"{file}: this is not a Parquet file that can be read: {error}") from None
    index = pandas.get("index_columns", [])
    columns = [column for column in frame if not _UNNAMED_INDEX.fullmatch(column.name)]
    try:
        sheet = read_frame(pl.DataFrame(sorted(columns, key=lambda column: column.name not in index)))
    except InputError as error:
        raise InputError([Problem(problem.message, place) for problem in error.problems]) from None
    return replace(sheet, header=place)
