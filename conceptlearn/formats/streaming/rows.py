"""Rows of raw cells, and the tables that they make."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, repeat
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.notation import Notation
from conceptlearn.core.table import Places, Table
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.keys import Cells, Names, columns_of
from conceptlearn.formats.spellings import matched_names

if TYPE_CHECKING:
    from conceptlearn.formats.tables.grid import Types


class RawRow(NamedTuple):
    """One row as it was written. It shares its `names`, `types` and `separator` with the rest of its file."""

    file: str
    line: int
    names: tuple[str, ...]
    cells: tuple[str | None, ...]
    types: Types = ()
    separator: str | None = None


def table_from(
    rows: Sequence[RawRow], declared: Background, known: Vocabulary | None, conventions: Conventions
) -> Dataset:
    """One row or more, typed as a file of them would be. A name that a row lacks is unknown there."""
    from conceptlearn.formats.tables.builder import typed_table, with_domains_of
    from conceptlearn.formats.tables.grid import declared_by, raw_column
    from conceptlearn.formats.tables.sheet import Sheet

    files = Nominal.of([row.file for row in rows])
    places = Places(files, np.array([row.line for row in rows], np.int32))
    wanted = conventions.wanted_columns(known)
    cells, warnings = columns_of(_under_one_spelling(rows), wanted, places.of(0))
    numeric = {name for name, domain in known.attributes.items() if domain.type == "number"} if known else set()
    columns = {name: raw_column(column, name in numeric) for name, column in cells}
    sheet = Sheet(places.of(0), columns, places.lines, *declared_by(rows[-1].types), separator=rows[-1].separator)
    if sheet.declared:
        declared = with_domains_of(sheet, declared)
    table, more = typed_table(sheet, places, declared, known, conventions)
    return Dataset(table, table.background, files=tuple(map(str, files.values)), warnings=(*warnings, *more))


def rows_of(table: Table) -> list[RawRow]:
    """All the table's cells as text that `table_from` reads back, under any conventions."""
    names = tuple(table.cells)
    notations = table.background.vocabulary.notations
    cells = zip(*(_written(it, notations.get(name, Notation())) for name, it in table.cells.items()), strict=True)
    files, lines = table.places
    return list(map(RawRow, map(str, files.terms()), lines.tolist(), repeat(names), cells))


def _under_one_spelling(rows: Sequence[RawRow]) -> list[tuple[Names, Cells]]:
    """Each row's names and cells. A later file may spell a name in another letter case."""
    records: list[tuple[Names, Cells]] = []
    seen: set[str] = set()
    for (file, names), run in groupby(rows, attrgetter("file", "names")):
        if file != rows[0].file:
            names = tuple(map(matched_names(names, seen).__getitem__, names))
        seen.update(names)
        records += [(names, row.cells) for row in run]
    return records


def _written(column: Column, notation: Notation) -> list[str | None]:
    if isinstance(column, Nominal):
        texts, codes = [None if value is UNKNOWN else str(value) for value in column.values], column.codes
    else:
        amounts, codes = column.distinct()
        texts = [_spelled(column, amount, notation) for amount in amounts]
    return list(map(texts.__getitem__, codes.tolist()))


def _spelled(column: Numeric, amount: float, notation: Notation) -> str | None:
    if (term := column.term(amount)) is UNKNOWN:
        return None
    if column.is_date:
        return str(term)
    text = str(term) if abs(amount) < 1e15 else repr(amount)  # a long row of digits is taken for a code
    with suppress(KeyError, ValueError):
        if float(column.spellings[amount]) == amount:
            text = column.spellings[amount]
    return notation.cell(text)
