"""Parquet files, which are read as the data frames that they hold."""

import io
import json
import re
from dataclasses import replace

import polars as pl

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.formats.tables.frames import read_frame
from conceptlearn.formats.tables.sheet import Sheet

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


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
