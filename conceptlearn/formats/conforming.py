"""Making a table agree with declarations, and with the model that is to use it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from conceptlearn.core.columns import MOST_COMPARED, Amounts, Column, Words
from conceptlearn.core.conditions import Among, Between, Compared, Condition, Link, Test, atoms
from conceptlearn.core.decision import Target
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.table import Places, Table
from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable, magnitude
from conceptlearn.core.vocabulary import Domain, Vocabulary
from conceptlearn.formats.aiming import as_classes, classes_of, evident_positive, top_of
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.spellings import Spellings, folded, listed, matched_names, with_one_yes_and_no
from conceptlearn.language.values import suggestion


@dataclass(frozen=True)
class Expectations:
    """What a model knows of a table. `target` is `None` unless it was made for one.

    `values` are those that it mentions for each attribute, and `needed` the columns that it tests.
    """

    concept: str
    target: Target | None
    vocabulary: Vocabulary
    values: Mapping[str, Collection[Term]] = field(default_factory=dict)
    needed: Collection[str] = ()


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
            case Link(name, (subject, value)) if subject == IT:
                found.setdefault(name, set()).add(value)
    return found


def conformed(table: Table, expected: Expectations) -> Table:
    """The table with the model's names, types and spellings, aimed at the model's target."""
    concept, attributes = expected.concept, expected.vocabulary.attributes
    names = matched_names(table.cells, {concept, *attributes, *expected.needed})
    cells = {names[name]: column for name, column in table.cells.items()}
    if missing := sorted(set(expected.needed) - cells.keys()):
        hint = did_you_mean(missing[0], cells.keys() - attributes.keys() - {concept}) or f"; it has {listed(cells)}"
        message = f"the model needs the column{'s' * (len(missing) > 1)} {listed(missing)}, which the table lacks"
        raise InputError(message + hint, top_of(table))
    known = {name for name in cells if name != concept and (name in attributes or name in expected.needed)}
    for name in sorted(known):
        cells[name] = _conformed_column(name, cells[name], expected, table.places)
    compared = [name for name in sorted(known) if any(isinstance(v, Variable) for v in expected.values.get(name, ()))]
    cells |= _spelled_alike({name: cells[name] for name in compared}, expected.vocabulary, expected.values)
    if expected.target is None:
        left_out = {names[name]: why for name, why in table.left_out.items() if names[name] not in {concept, *known}}
    else:
        left_out = {name: "the model does not know it" for name in cells if name not in {concept, *known}}
    # Where the model knows a column, its word on the domain stands.
    own = table.declared.vocabulary
    domains = {name: domain for name, domain in own.attributes.items() if name not in {*known, *left_out}}
    domains |= {name: attributes[name] for name in sorted(known) if name in attributes}
    declared = replace(table.declared, vocabulary=replace(own, attributes=domains))
    outcome, positive = _outcome(cells.get(concept), expected, table.places)
    return Table(cells, table.places, declared, left_out).aimed(concept, outcome, positive)


def comparable(table: Table) -> Table:
    """The table with one spelling for a name in all the columns that a rule might compare."""
    short = {
        name: it for name, it in table.columns.items() if isinstance(it, Words) and len(it.values) <= MOST_COMPARED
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
    """The columns that change if each name is spelled as it is first met. Declared and settled names stay."""
    own = {name: {*vocabulary.attributes.get(name, Domain()).values, *settled.get(name, ())} for name in columns}
    first = {folded(it): it for name in columns for it in sorted(v for v in own[name] if isinstance(v, str))}
    changed: dict[str, Column] = {}
    for name, column in columns.items():
        if isinstance(column, Words):
            fixed = {*vocabulary.kinds, *own[name]}
            values = [
                first.setdefault(folded(it), it) if isinstance(it, str) and it not in fixed else it
                for it in column.values
            ]
            changed |= {name: column.renamed(values)} if tuple(values) != column.values else {}
    return changed


def check_declared(name: str, column: Column, vocabulary: Vocabulary, places: Places) -> None:
    """Refuse the first cell that is not among the column's declared values, or in its range."""
    domain = vocabulary.attributes.get(name, Domain())
    if isinstance(column, Words) and domain.type == "values":
        allowed = {UNKNOWN, *domain.values}
        wrong = np.array([value not in allowed for value in column.values])
        if wrong.any() and (rows := np.flatnonzero(wrong[column.codes])).size:
            value = column.terms(rows[:1])[0]
            hint = suggestion(value, domain.values) or f"; its values are {listed(domain.values)}"
            raise InputError(f"'{value}' is not a value of '{name}'{hint}", places.of(rows[0]))
    elif isinstance(column, Amounts) and domain.type == "range":
        amounts = column.amounts
        if (rows := np.flatnonzero((amounts < domain.low) | (amounts > domain.high) | (amounts % 1 > 0))).size:
            message = f"'{name}' is a whole number in {domain}, but {column.terms(rows[:1])[0]} is not"
            raise InputError(message, places.of(rows[0]))


def _conformed_column(name: str, column: Column, expected: Expectations, places: Places) -> Column:
    kind, values = expected.vocabulary.attributes.get(name, Domain()).type, expected.values.get(name, ())
    spellings = Spellings.declared(name, expected.vocabulary, values)
    scales = _scales(values)
    if kind not in ("any", "values"):
        column = _as_amounts(name, column, kind == "date", places)
    elif kind == "any" and scales in ({False}, {True}):
        # A hand-written model declares nothing, so its values tell; but a column of names may hold a date.
        try:
            column = _as_amounts(name, column, True in scales, places)
        except InputError:
            if False in scales:
                raise
            column = _respelt(column, spellings)
    elif kind == "any" and not scales and any(isinstance(value, Variable) for value in values):
        # A rule may calculate with it.
        with suppress(InputError):
            column = _as_amounts(name, column, False, places)
    elif kind == "values" or scales or name not in expected.needed or isinstance(column, Words):
        column = _respelt(column, spellings)
    check_declared(name, column, expected.vocabulary, places)
    return column


def _scales(values: Iterable[Term]) -> set[bool | None]:
    """For each constant, whether it is a date; `None` for a name."""
    sizes = (magnitude(value) for value in values if isinstance(value, str | int | float))
    return {size.is_date if size else None for size in sizes}


def _respelt(column: Column, spellings: Spellings) -> Words:
    words = column.as_written() if isinstance(column, Amounts) else column
    if not spellings:
        return words
    return words.renamed([it if it is UNKNOWN else spellings.of(str(it), str(it)) for it in words.values])


def _as_amounts(name: str, column: Column, is_date: bool, places: Places) -> Column:
    if isinstance(column, Amounts) and column.is_date == is_date:
        return column
    from conceptlearn.formats.tables.typist import Typist

    words = column.as_words() if isinstance(column, Amounts) else column
    return Typist(Vocabulary(), places, Conventions()).amounts(name, words, is_date)


def _outcome(column: Column | None, expected: Expectations, places: Places) -> tuple[Column | None, str | None]:
    target = expected.target
    if column is None:
        return None, target.positive if target else None
    if target is None:
        classes = as_classes(column)
        return classes, evident_positive(classes_of(classes))
    if not target.classes:
        return _as_amounts(target.column, column, False, places), None
    return with_one_yes_and_no(_respelt(column, Spellings(target.classes)), target.classes), target.positive
