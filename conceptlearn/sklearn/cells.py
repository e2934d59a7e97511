"""The columns of arrays and data frames, typed by their dtypes. No text is parsed, and no column is left out."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any
from zlib import crc32

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.terms import UNKNOWN, Term, number
from conceptlearn.search.duplicates import row_keys


def arrays_of(frame: Any) -> list[NDArray[Any]]:
    """Numbers as floats, and all else as objects, with `None` for what is missing. Categories become names."""
    arrays = []
    for series in nw.from_native(frame, eager_only=True).iter_columns():
        if series.dtype.is_numeric():
            arrays.append(series.cast(nw.Float64).to_numpy())
            continue
        cells = series.to_list()
        is_nominal = series.dtype in (nw.Categorical, nw.Enum)
        array = np.fromiter(map(name_of, cells) if is_nominal else cells, object, len(cells))
        array[series.is_null().to_numpy()] = None
        arrays.append(array)
    return arrays


def column_of(name: str, cells: NDArray[Any], is_nominal: bool = False) -> Column:
    """A column that held names in training `is_nominal`, whatever it holds now."""
    if cells.dtype.kind in "fiu" and not is_nominal:
        return _amounts(name, cells.astype(float), False)
    cells = cells.astype("datetime64[us]") if cells.dtype.kind == "M" else cells
    values = [None if isinstance(cell, float | np.floating) and cell != cell else cell for cell in cells.tolist()]
    types = set(map(type, values)) - {type(None)}
    if not is_nominal:
        if bool not in types and all(issubclass(it, Real | Decimal) for it in types):
            return _amounts(name, np.array(values, float), False)
        if all(issubclass(it, date) for it in types):
            return _amounts(name, np.array(list(map(_days, values))), True)
    return words_of([UNKNOWN if value is None else name_of(value) for value in values])


def row_hashes(columns: Iterable[Column]) -> NDArray[np.uint64]:
    """A number for each row that depends on its cells alone."""
    return row_keys(map(_content, columns))


def _content(column: Column) -> NDArray[Any]:
    if isinstance(column, Numeric):
        return column.amounts
    return np.array([crc32(str(value).encode(errors="replace")) for value in column.values])[column.codes]


def words_of(terms: Sequence[Term]) -> Nominal:
    places = {term: at for at, term in enumerate(sorted(set(terms), key=str))}
    return Nominal(tuple(places), np.fromiter(map(places.__getitem__, terms), np.int32, len(terms)))


def name_of(cell: object) -> str:
    """A missing cell turns a column's 1 into 1.0, so those are one name."""
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    return str(number(float(cell)) if isinstance(cell, float) else cell)


def _amounts(name: str, amounts: NDArray[np.float64], is_date: bool) -> Numeric:
    if np.isinf(amounts).any():
        raise ValueError(f"the column '{name}' contains infinity")
    return Numeric(amounts, is_date)


def _days(day: date | None) -> float:
    if day is None:
        return np.nan
    moment = day if isinstance(day, datetime) else datetime(day.year, day.month, day.day)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() / 86400
