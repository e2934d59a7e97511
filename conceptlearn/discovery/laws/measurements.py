"""The columns of a table that a law can speak of."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.columns import Nominal, Numeric
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.table import Table
from conceptlearn.formats.in_memory import parts_of, start_of

Array: TypeAlias = NDArray[Any]

MIN_ROWS = 3
MAX_COLUMNS = 200
MAX_NOMINALS = 8
_SAMPLED_ROWS = 120
_SAMPLED_VALUES = 20
_ID = re.compile(r"(.*[\W_])?(id|index|row|no|nr)\.?|#|unnamed.*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Measurements:
    """`amounts` has a line for each of `names`, with NaN for an unknown cell."""

    names: tuple[str, ...]
    amounts: Array
    nominals: dict[str, Nominal]

    def sample(self, nominal: str | None = None) -> Measurements:
        """Few enough rows to search on. With a `nominal`, they share its commonest values, so that these repeat."""
        rows = np.arange(self.amounts.shape[1])
        if nominal is not None:
            column = self.nominals[nominal]
            commonest = np.argsort(-column.counts, kind="stable")[:_SAMPLED_VALUES]
            rows = rows[np.isin(column.codes, commonest) & ~column.unknown]
        if len(rows) > _SAMPLED_ROWS:
            rows = np.random.default_rng(0).choice(rows, _SAMPLED_ROWS, replace=False)
        nominals = {name: column.take(rows) for name, column in self.nominals.items()}
        return replace(self, amounts=self.amounts[:, rows], nominals=nominals)

    @cached_property
    def steps(self) -> Array:
        """The last decimal place that each column uses."""
        steps = np.zeros(len(self.names))
        some = self.amounts[:, :_SAMPLED_ROWS]
        for step in 10.0 ** np.arange(-6, 1):
            steps[~(abs(some - np.round(some / step) * step) > 1e-12 * abs(some)).any(axis=1)] = step
        return steps


def measurements_of(data: Dataset, notes: list[str]) -> Measurements:
    """Raises `InputError` if there are too few to hold a law. Adds to `notes` what was left out."""
    start = start_of(data)
    table = next((part for part in parts_of(data) if isinstance(part, Table)), None)
    if table is None:
        raise InputError("laws are found in a table of measurements, such as a CSV file, and there is none", start)
    if len(table) < MIN_ROWS:
        raise InputError(f"a law needs at least {MIN_ROWS} rows, and the table has {len(table)}", start)
    numbers, nominals = {}, {}
    for name, column in table.cells.items():
        if reason := _why_useless(name, column):
            notes.append(f"Left out {spell_name(name)}: {reason}.")
        elif isinstance(column, Numeric):
            numbers[name] = np.where(np.isfinite(column.amounts), column.amounts, np.nan)
        elif np.count_nonzero(column.counts) > 1:
            nominals[name] = column
    if not numbers:
        raise InputError(" ".join(["the table has no numeric column to find a law in.", *notes]).rstrip("."), start)
    if len(numbers) > MAX_COLUMNS:
        raise InputError(f"the table has {len(numbers):,} numeric columns; the limit is {MAX_COLUMNS}", start)
    if len(nominals) > MAX_NOMINALS:
        notes.append(f"Met a limit: only the first {MAX_NOMINALS} nominal columns were tried.")
    return Measurements(tuple(numbers), np.array(list(numbers.values())), dict(list(nominals.items())[:MAX_NOMINALS]))


def _why_useless(name: str, column: Numeric | Nominal) -> str | None:
    known = np.count_nonzero(~column.unknown)
    if known < MIN_ROWS:
        return f"it has fewer than {MIN_ROWS} known cells"
    if isinstance(column, Nominal):
        return "it is text that differs in every row" if column.counts.max() == 1 else None
    if column.is_date:
        return "it holds dates"
    # Its name must say so too: 1, 2, 3 and so on may well be the seconds of a fall.
    is_id = _ID.fullmatch(name) and not (column.amounts % 1).any() and len(np.unique(column.amounts)) == known
    return "it numbers the rows" if is_id else None
