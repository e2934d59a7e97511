"""Sheets with the same columns, joined and typed as one table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from conceptlearn.core.background import Background
from conceptlearn.core.columns import Nominal, Numeric
from conceptlearn.core.errors import InputError, Problem, did_you_mean
from conceptlearn.core.notation import Notation, joined_notations
from conceptlearn.core.table import Places, Table
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.schema import check_declared
from conceptlearn.formats.spellings import matched_names
from conceptlearn.formats.tables.sheet import Sheet, as_text
from conceptlearn.formats.tables.type_inference import TypeInference
from conceptlearn.formats.target_selection import with_target


def table_of(
    sheets: Sequence[Sheet], declared: Background, known: Vocabulary | None, conventions: Conventions
) -> tuple[Table, list[Problem]]:
    """The table, aimed at its last column, and its warnings. A column that is text to `known` stays text."""
    for sheet in sheets:
        if not len(sheet.lines) or not sheet.columns:
            raise InputError("the table has a header, but no rows", sheet.header)
        declared = with_domains_of(sheet, declared)
    table, warnings = typed_table(
        _stacked(sheets), _places(sheets), declared, known, conventions, may_defer=known is None
    )
    if len({sheet.separator for sheet in sheets}) > 1:
        table = _read_apart(table, sheets, known, conventions)
    return table, [warning for sheet in sheets for warning in sheet.warnings] + warnings


def _read_apart(table: Table, sheets: Sequence[Sheet], known: Vocabulary | None, conventions: Conventions) -> Table:
    """Files with different separators may be of different locales, so one's cells settle nothing for the other's."""
    separators = np.repeat([sheet.separator or "" for sheet in sheets], [len(sheet.lines) for sheet in sheets])
    cells = dict(table.cells)
    for separator in dict.fromkeys(sheet.separator for sheet in sheets):
        alike = [sheet for sheet in sheets if sheet.separator == separator]
        part, _ = typed_table(_stacked(alike), _places(alike), table.declared, known, conventions)
        for own, name in matched_names(part.cells, cells).items():
            column, whole = part.cells[own], cells[name]
            if isinstance(column, Numeric) and isinstance(whole, Numeric) and column.is_date == whole.is_date:
                amounts = whole.amounts.copy()
                amounts[separators == (separator or "")] = column.amounts
                if not np.array_equal(amounts, whole.amounts, equal_nan=True):
                    cells[name] = replace(whole, amounts=amounts, is_guessed=False)
    return with_target(replace(table, cells=cells), table.concept)


def typed_table(
    sheet: Sheet,
    places: Places,
    declared: Background,
    known: Vocabulary | None,
    conventions: Conventions,
    may_defer: bool = False,
) -> tuple[Table, list[Problem]]:
    """The same for one sheet, whose rows are at `places`. `may_defer` is as in `TypeInference`."""
    vocabulary = declared.vocabulary
    names = matched_names(sheet.columns, vocabulary.attributes)
    nominal = {names.get(name, name) for name in sheet.nominal}
    if known:
        nominal |= {name for name, domain in known.attributes.items() if domain == AttributeDomain()}
    notations = joined_notations(known.notations if known else {}, vocabulary.notations)
    separator = sheet.separator
    if separator == "," and len(sheet.columns) == 1:
        separator = "\t"  # no comma parts the cells of a single column, and a tab is a sign of neither mark
    inference = TypeInference(replace(vocabulary, notations=notations), places, conventions, separator, may_defer)
    cells = inference.columns(
        {names[name]: series for name, series in sheet.columns.items()},
        nominal,
        known.attributes if known else (),
        {names.get(name, name) for name in sheet.verbatim},
    )
    for name, column in cells.items():
        check_declared(name, column, vocabulary, places)
    found = joined_notations(inference.notations, {names[name]: it for name, it in sheet.notations.items()})
    found = joined_notations(found, {name: Notation(position=at) for at, name in enumerate(cells, 1)})
    return with_target(Table(cells, places, declared, notations=found), list(cells)[-1]), inference.warnings


def with_domains_of(sheet: Sheet, declared: Background) -> Background:
    """A file's own declarations add to other lists of values, and give way to anything else."""
    earlier = {name: declared.vocabulary.attributes.get(name, AttributeDomain()) for name in sheet.declared}
    domains = {
        name: replace(domain, values=tuple(v for v in domain.values if v not in set(map(str, earlier[name].values))))
        for name, domain in sheet.declared.items()
        if earlier[name].type in ("any", domain.type)
    }
    return declared.joined(Background(Vocabulary(attributes=domains)))


def _places(sheets: Sequence[Sheet]) -> Places:
    codes = np.arange(len(sheets), dtype=np.int32).repeat([len(sheet.lines) for sheet in sheets])
    files = Nominal(tuple(sheet.header.file for sheet in sheets), codes)
    return Places(files, np.concatenate([sheet.lines for sheet in sheets]))


def _stacked(sheets: Sequence[Sheet]) -> Sheet:
    first, *others = sheets
    parts = {name: [series] for name, series in first.columns.items()}
    for sheet in others:
        names = matched_names(sheet.columns, parts)
        for name, series in sheet.columns.items():
            if names[name] not in parts:
                message = f"{first.header.file} has no column '{name}'{did_you_mean(name, parts)}"
                raise InputError(f"tables that are read together need the same columns, but {message}", sheet.header)
            parts[names[name]].append(series)
        if missing := [name for name in parts if name not in names.values()]:
            raise InputError(f"the column '{missing[0]}' of {first.header.file} is missing here", sheet.header)
    return replace(
        first,
        columns={name: _joined(series) for name, series in parts.items()},
        lines=np.concatenate([sheet.lines for sheet in sheets]),
        nominal=first.nominal.union(*(sheet.nominal for sheet in others)),
        verbatim=first.verbatim.union(*(sheet.verbatim for sheet in others)),
    )


def _joined(parts: list[pl.Series]) -> pl.Series:
    if len(parts) == 1:
        return parts[0]
    return pl.concat(parts if len({part.dtype for part in parts}) == 1 else map(as_text, parts))
