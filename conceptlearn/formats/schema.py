"""Making a table agree with declarations, and with the model that is to use it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import assert_never

import numpy as np

from conceptlearn.core.columns import MAX_COMPARED, Column, Nominal, Numeric, negated_class
from conceptlearn.core.conditions import (
    Among,
    Between,
    Compared,
    Comparison,
    Condition,
    IsUnknown,
    Kind,
    Link,
    Test,
    atoms,
)
from conceptlearn.core.decision import Target
from conceptlearn.core.errors import InputError, Place, did_you_mean
from conceptlearn.core.notation import Notation
from conceptlearn.core.table import Places, Table
from conceptlearn.core.terms import IT, UNKNOWN, Duration, Term, Variable, magnitude
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.notations import check_unit
from conceptlearn.formats.spellings import (
    KnownValues,
    case_variants,
    folded,
    matched_names,
    respelt,
    spell_list,
    with_one_yes_and_no,
)
from conceptlearn.formats.target_selection import as_classes, classes_by_frequency, evident_positive, start_of_table
from conceptlearn.language.values import suggestion


@dataclass(frozen=True)
class TableSchema:
    """What a model knows of a table. `target` is `None` unless it was made for one.

    `values` are those that it mentions for each attribute, and `needed` the columns that it tests.
    For the `complete` columns, `values` are all that it has seen.
    """

    concept: str
    target: Target | None
    vocabulary: Vocabulary
    values: Mapping[str, Collection[Term]] = field(default_factory=dict)
    needed: Collection[str] = ()
    complete: Collection[str] = ()
    is_learning: bool = False


def mentioned_values(conditions: Iterable[Condition]) -> dict[str, set[Term]]:
    """Each attribute of the example itself that the conditions test, with the values that they name."""
    found: dict[str, set[Term]] = {}
    for atom in atoms(conditions):
        match atom:
            case Test(subject, attribute, allowed) if subject == IT:
                values = found.setdefault(attribute, set())
                match allowed:
                    case Among():
                        values |= allowed.values
                    case Between(bound) | Compared(bound=bound):
                        values.add(bound)
                    case IsUnknown():
                        pass
                    case _:
                        assert_never(allowed)
            case Link(name, (subject, value)) if subject == IT:
                found.setdefault(name, set()).add(value)
            case Test() | Link() | Kind() | Comparison():
                pass
            case _:
                assert_never(atom)
    return found


def fit_to_schema(table: Table, expected: TableSchema) -> Table:
    """The table with the model's names, types and spellings, aimed at the model's target."""
    concept, attributes = expected.concept, expected.vocabulary.attributes
    names = matched_names(table.cells, {concept, *attributes, *expected.needed})
    cells = {names[name]: column for name, column in table.cells.items()}
    check_columns(cells, expected.needed, {concept, *attributes}, start_of_table(table))
    known = {name for name in cells if name != concept and (name in attributes or name in expected.needed)}
    reader = _ColumnReader(
        expected, table.places, {names[name]: it for name, it in table.notations.items() if name in names}
    )
    for name in sorted(known):
        cells[name] = reader.column(name, cells[name])
    compared = [name for name in sorted(known) if any(isinstance(v, Variable) for v in expected.values.get(name, ()))]
    cells |= _spelled_alike({name: cells[name] for name in compared}, expected.vocabulary, expected.values)
    if expected.target is None:
        left_out = {names[name]: why for name, why in table.left_out.items() if names[name] not in {concept, *known}}
    else:
        left_out = {name: "the model does not know it" for name in cells if name not in {concept, *known}}
    # Where the model knows a column, the model's domain replaces the table's.
    own = table.declared.vocabulary
    domains = {name: domain for name, domain in own.attributes.items() if name not in {*known, *left_out}}
    domains |= {name: attributes[name] for name in sorted(known) if name in attributes}
    declared = replace(table.declared, vocabulary=replace(own, attributes=domains))
    outcome, positive = reader.outcome(cells.get(concept))
    return Table(cells, table.places, declared, left_out, notations=reader.notations).aimed(concept, outcome, positive)


def check_columns(columns: Collection[str], needed: Collection[str], known: Collection[str], place: Place) -> None:
    """Refuse a table that lacks a needed column. One that is not `known` to the model may be it under a new name."""
    if missing := sorted(set(needed).difference(columns)):
        hint = did_you_mean(missing[0], set(columns).difference(known)) or f"; it has {spell_list(columns)}"
        noun = "columns" if len(missing) > 1 else "column"
        raise InputError(f"the model needs the {noun} {spell_list(missing)}, which the table lacks{hint}", place)


def with_shared_spellings(table: Table) -> Table:
    """The table with one spelling for a name in all the columns that a rule might compare."""
    short = {
        name: it for name, it in table.columns.items() if isinstance(it, Nominal) and len(it.values) <= MAX_COMPARED
    }
    names = {name: {folded(str(value)) for value in it.values if value is not UNKNOWN} for name, it in short.items()}
    holders = Counter(value for values in names.values() for value in values)
    sharing = {name: short[name] for name, values in names.items() if sum(holders[it] > 1 for it in values) > 2}
    if not (changed := _spelled_alike(sharing, table.background.vocabulary, {})):
        return table
    return replace(table, cells={**table.cells, **changed}).aimed(table.concept, table.outcome, table.positive)


def _spelled_alike(
    columns: Mapping[str, Column], vocabulary: Vocabulary, settled: Mapping[str, Collection[Term]]
) -> dict[str, Column]:
    """The columns that change if each name is spelled as it is first met. Declared and settled names stay,
    and so do those that some column tells apart by their case.
    """
    own = {
        name: {*vocabulary.attributes.get(name, AttributeDomain()).values, *settled.get(name, ())} for name in columns
    }
    first = {folded(it): it for name in columns for it in sorted(v for v in own[name] if isinstance(v, str))}
    held = (it.values for it in columns.values() if isinstance(it, Nominal))
    apart = {folded(group[0]) for values in (*held, *own.values()) for group in case_variants(values)}
    changed: dict[str, Column] = {}
    for name, column in columns.items():
        if isinstance(column, Nominal):
            fixed = {*vocabulary.kinds, *own[name], *(it for it in column.values if folded(str(it)) in apart)}
            values = [
                first.setdefault(folded(it), it) if isinstance(it, str) and it not in fixed else it
                for it in column.values
            ]
            if tuple(values) != column.values:
                changed[name] = column.renamed(values)
    return changed


def check_declared(name: str, column: Column, vocabulary: Vocabulary, places: Places) -> None:
    """Refuse the first cell that is not among the column's declared values, or in its range."""
    domain = vocabulary.attributes.get(name, AttributeDomain())
    if isinstance(column, Nominal) and domain.type == "values":
        allowed = {UNKNOWN, *domain.values}
        wrong = np.array([value not in allowed for value in column.values])
        if wrong.any() and (rows := np.flatnonzero(wrong[column.codes])).size:
            value = column.terms(rows[:1])[0]
            hint = suggestion(value, domain.values) or f"; its values are {spell_list(domain.values)}"
            raise InputError(f"'{value}' is not a value of '{name}'{hint}", places.of(rows[0]))
    elif isinstance(column, Numeric) and domain.type == "range":
        amounts = column.amounts
        if (rows := np.flatnonzero((amounts < domain.low) | (amounts > domain.high) | (amounts % 1 > 0))).size:
            message = f"'{name}' is a whole number in {domain}, but {column.terms(rows[:1])[0]} is not"
            raise InputError(message, places.of(rows[0]))


class _ColumnReader:
    """Reads columns as the model expects them. `notations` say how each was written."""

    def __init__(self, expected: TableSchema, places: Places, notations: dict[str, Notation]) -> None:
        self._expected, self._places, self.notations = expected, places, notations

    def column(self, name: str, column: Column) -> Column:
        expected = self._expected
        kind, values = expected.vocabulary.attributes.get(name, AttributeDomain()).type, expected.values.get(name, ())
        scales = _scales(values)
        if kind not in ("any", "values"):
            column = self._as_amounts(name, column, kind == "date")
        elif kind == "any" and scales in ({False}, {True}):
            # A hand-written model declares nothing, so its values tell; but a column of names may hold a date.
            try:
                column = _with_instants_as_spelled(self._as_amounts(name, column, True in scales), values)
            except InputError:
                if False in scales or (isinstance(column, Numeric) and column.doubt):
                    raise
                column = self._as_names(name, column)
        elif kind == "any" and not scales and any(isinstance(value, Variable) for value in values):
            try:
                column = self._as_amounts(name, column, False)  # a rule may calculate with it
            except InputError:
                column = self._as_names(name, column) if isinstance(column, Nominal) else column
        elif kind == "values" or scales or name not in expected.needed or isinstance(column, Nominal):
            column = self._as_names(name, column)
        check_declared(name, column, expected.vocabulary, self._places)
        return column

    def outcome(self, column: Column | None) -> tuple[Column | None, str | None]:
        target = self._expected.target
        if column is None:
            return None, target.positive if target else None
        if target is None:
            classes = as_classes(column)
            return classes, evident_positive(classes_by_frequency(classes))
        if not target.classes:
            return self._as_amounts(target.column, column, False), None
        known = KnownValues(target.classes)
        classes = as_classes(respelt(column.as_written(), known), target.classes)
        if not self._expected.is_learning:
            classes = respelt(classes, KnownValues(target.classes, is_complete=len(target.classes) == 2))
        classes = with_one_yes_and_no(classes, target.classes)
        if target.positive is not None and negated_class(target.positive) in target.classes:
            classes = classes.against_the_rest(target.positive)
        return classes, target.positive

    def _as_names(self, name: str, column: Column) -> Nominal:
        expected = self._expected
        values, is_complete = expected.values.get(name, ()), name in expected.complete
        self.notations.pop(name, None)
        known = KnownValues.declared(name, expected.vocabulary, values, is_complete, expected.is_learning)
        return respelt(column.as_written(), known)

    def _as_amounts(self, name: str, column: Column, is_date: bool) -> Column:
        notations = self._expected.vocabulary.notations
        found, learned = self.notations.get(name), notations.get(name)
        # A hand-written `9:30` is on the scale of the cells that are written like it.
        if not learned and any(
            isinstance(it, Duration) and not it.has_hours for it in self._expected.values.get(name, ())
        ):
            notations = {**notations, name: (learned := Notation(time="m:ss"))}
        if isinstance(column, Numeric) and column.is_date == is_date:
            if column.doubt and found and learned and found.dates not in (None, learned.dates):
                raise InputError([column.doubt])  # the rest of the table points to another order than the model's
            is_guessed = (
                column.is_guessed
                and found
                and learned
                and (found.decimal, found.time) != (learned.decimal, learned.time)
            )
            may_be_duration = found and learned and found.unit not in (None, "s") and learned.unit == "s"  # as `30m` is
            if not (is_guessed or may_be_duration or column.doubt):
                if found:
                    check_unit(name, column, found, learned, self._places)
                return column
            words = column.as_written()
        else:
            words = column.as_words() if isinstance(column, Numeric) else column
        from conceptlearn.formats.tables.texts import FormattedNumeric
        from conceptlearn.formats.tables.type_inference import TypeInference

        separator = column.separator if isinstance(column, FormattedNumeric) else None
        inference = TypeInference(Vocabulary(notations=notations), self._places, Conventions(), separator)
        column = inference.amounts(name, words, is_date)
        self.notations |= inference.notations
        return column


def _with_instants_as_spelled(column: Column, values: Iterable[Term]) -> Column:
    """A date is a name, so cells must be spelled as a hand-written `2020-01-05T13:30` is, to be equal to it."""
    if not isinstance(column, Numeric) or not column.is_date:
        return column
    spelled = {column.term(size.amount): it for it in sorted(values, key=str) if (size := magnitude(it))}
    if all(usual == own for usual, own in spelled.items()):
        return column
    amounts, codes = column.distinct()
    return Nominal(tuple(spelled.get(term, term) for term in map(column.term, amounts)), codes)


def _scales(values: Iterable[Term]) -> set[bool | None]:
    """For each constant, whether it is a date; `None` for a name."""
    sizes = (magnitude(value) for value in values if isinstance(value, str | int | float))
    return {size.is_date if size else None for size in sizes}
