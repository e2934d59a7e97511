"""A table, kept in columns. A row is an example whose only object is itself."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.background import Background
from conceptlearn.core.columns import Column, Nominal, Numeric, Rows, items_at
from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.example import Example
from conceptlearn.core.notation import Notation, joined_notations
from conceptlearn.core.terms import IT, UNKNOWN, Fact
from conceptlearn.core.vocabulary import AttributeDomain

__all__ = ["NO_LABEL", "Column", "Nominal", "Numeric", "Places", "Table", "TableAndExamples"]

NO_LABEL = -1
_LABELS = {1: True, 0: False, NO_LABEL: None}
_ROWS_AT_A_TIME = 4096
_NO_NOTATION = Notation()


class Places(NamedTuple):
    """Where each row was written."""

    files: Nominal
    lines: NDArray[np.int32]

    @classmethod
    def within(cls, file: str, lines: NDArray[np.int32]) -> Places:
        return cls(Nominal((file,), np.zeros(len(lines), np.int32)), lines)

    def take(self, rows: Rows) -> Places:
        return Places(self.files.take(rows), items_at(self.lines, rows))

    def of(self, row: int) -> Place:
        return Place(str(self.files.values[self.files.codes[row]]), int(self.lines[row]))


@dataclass(frozen=True, eq=False, repr=False)
class Table(Sequence[Example]):
    """`cells` holds every column that was read, so that the table can be `aimed` at any of them.

    `concept` names the target, `outcome` holds its values, and `positive` is the one that makes a label true.
    `left_out` gives the reason for each column that is no attribute.
    `declared` is what the files say beside the cells; `background` adds a domain for each of `columns`.
    `notations` say how the cells were written, and `background` adds those of the attributes and the target.

    >>> table = Table.of({"size": Numeric(np.array([3.0])), "ripe": Nominal(("yes",), np.zeros(1, np.int32))}, "yes")
    >>> print(table[0])
    positive ripe [size = 3]
    """

    cells: Mapping[str, Column]
    places: Places
    declared: Background = field(default_factory=Background)
    left_out: Mapping[str, str] = field(default_factory=dict)
    concept: str = ""
    outcome: Column | None = None
    positive: str | None = None
    background: Background = field(default_factory=Background)
    notations: Mapping[str, Notation] = field(default_factory=dict)

    @classmethod
    def of(cls, cells: Mapping[str, Column], positive: str | None = None, declared: Background | None = None) -> Table:
        """Columns in memory, of which the last is the target."""
        *_, (concept, outcome) = cells.items()
        places = Places.within("<table>", np.arange(1, len(outcome) + 1, dtype=np.int32))
        return cls(cells, places, declared or Background()).aimed(concept, outcome, positive)

    def aimed(self, concept: str, outcome: Column | None, positive: str | None) -> Table:
        """The same cells as examples of another target."""
        vocabulary = self.declared.vocabulary
        attributes = {name: domain for name, domain in vocabulary.attributes.items() if name != concept}
        for name, column in self.cells.items():
            if name != concept and name not in self.left_out and attributes.get(name, AttributeDomain()).type == "any":
                attributes[name] = _domain_of(column)
        notations = joined_notations(vocabulary.notations, self._notations_for(concept, outcome))
        background = replace(self.declared, vocabulary=replace(vocabulary, attributes=attributes, notations=notations))
        return replace(self, concept=concept, outcome=outcome, positive=positive, background=background)

    def _notations_for(self, concept: str, outcome: Column | None) -> dict[str, Notation]:
        """Classes are not read as amounts, and only they have a type to remember."""
        found = {}
        for name, notation in self.notations.items():
            if name == concept and isinstance(outcome, Nominal):
                found[name] = Notation(type=notation.type, position=notation.position)
            elif name == concept or name not in self.left_out:
                found[name] = replace(notation, type=None) if notation.type else notation
        if concept in found and found[concept].position:
            found[concept] = replace(found[concept], columns=len(self.cells))
        return {name: notation for name, notation in found.items() if notation != _NO_NOTATION}

    @cached_property
    def columns(self) -> Mapping[str, Column]:
        """The attributes: every column but the target and those left out."""
        self.check_settled()
        return {name: column for name, column in self.cells.items() if name not in {self.concept, *self.left_out}}

    def check_settled(self) -> None:
        """Refuse cells that can be read in two ways. They are kept until they are used, for a model to settle."""
        for column in self.cells.values():
            if isinstance(column, Numeric) and column.doubt:
                raise InputError([column.doubt])

    @cached_property
    def labels(self) -> NDArray[np.int8]:
        """1 for a positive row, 0 for a negative one, and `NO_LABEL` for the rest."""
        if not isinstance(self.outcome, Nominal) or self.positive is None:
            return np.full(len(self), NO_LABEL, np.int8)
        by_value = [NO_LABEL if value is UNKNOWN else value == self.positive for value in self.outcome.values]
        return np.array(by_value, np.int8)[self.outcome.codes]

    def take(self, rows: Rows) -> Table:
        cells = {name: column.take(rows) for name, column in self.cells.items()}
        outcome = None if self.outcome is None else self.outcome.take(rows)
        return replace(self, cells=cells, places=self.places.take(rows), outcome=outcome)

    def __len__(self) -> int:
        return len(self.places.lines)

    @overload
    def __getitem__(self, at: int) -> Example: ...
    @overload
    def __getitem__(self, at: slice) -> Table: ...
    def __getitem__(self, at: int | slice) -> Example | Table:
        if isinstance(at, slice):
            return self.take(at)
        row = range(len(self))[at]
        return next(self._examples(row, row + 1))

    def __iter__(self) -> Iterator[Example]:
        for start in range(0, len(self), _ROWS_AT_A_TIME):
            yield from self._examples(start, min(len(self), start + _ROWS_AT_A_TIME))

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows and {len(self.cells)} columns>"

    def _examples(self, start: int, stop: int) -> Iterator[Example]:
        rows = slice(start, stop)
        columns = [_facts(name, column, rows) for name, column in self.columns.items()]
        for row, label, *facts in zip(range(start, stop), self.labels[rows].tolist(), *columns, strict=True):
            example = Example(
                self.concept, _LABELS[label], tuple(facts), (), None, self.background, self.places.of(row)
            )
            object.__setattr__(example, "origin", (self, row))
            yield example


@dataclass(frozen=True, eq=False)
class TableAndExamples(Sequence[Example]):
    """The rows of a table, followed by examples that were written beside it."""

    table: Table
    others: Sequence[Example]

    def __len__(self) -> int:
        return len(self.table) + len(self.others)

    @overload
    def __getitem__(self, at: int) -> Example: ...
    @overload
    def __getitem__(self, at: slice) -> list[Example]: ...
    def __getitem__(self, at: int | slice) -> Example | list[Example]:
        if isinstance(at, slice):
            return [self[row] for row in range(len(self))[at]]
        row = range(len(self))[at]
        return self.table[row] if row < len(self.table) else self.others[row - len(self.table)]

    def __iter__(self) -> Iterator[Example]:
        return chain(self.table, self.others)


def _facts(name: str, column: Column, rows: slice) -> list[Fact]:
    terms = column.terms(rows)
    if isinstance(column, Numeric) and not column.spellings:
        return list(map(Fact._make, zip(repeat(name), zip(repeat(IT), terms))))
    facts = {term: Fact(name, (IT, term)) for term in set(terms)}
    return list(map(facts.__getitem__, terms))


def _domain_of(column: Column) -> AttributeDomain:
    return AttributeDomain() if isinstance(column, Nominal) else AttributeDomain("date" if column.is_date else "number")
