"""Examples as one table: rows that were read from tables, and those written as `.concept` text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.background import Background
from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.decision import Target
from conceptlearn.core.example import Example
from conceptlearn.core.table import Places, Table
from conceptlearn.core.terms import IT, UNKNOWN, Fact, Term, magnitude

YES, NO = "yes", "no"
"""The classes of examples that are labelled `positive` and `negative`."""


def are_rows(examples: Sequence[Example]) -> bool:
    """Whether each example is nothing but its own attributes, with one value for each."""
    return isinstance(examples, Table) or all(example.origin or _is_row(example) for example in examples)


def _is_row(example: Example) -> bool:
    own = {name for name, args in example.facts if len(args) == 2 and args[0] == IT}
    return not example.args and len(own) == len(example.facts)


def as_table(batches: Sequence[Sequence[Example]], concept: str, background: Background) -> Table:
    """The rows of all the batches, in order. An attribute that a row lacks is unknown."""
    runs: list[Table | list[Example]] = []
    for batch in batches:
        if isinstance(batch, Table):
            runs.append(batch)
            continue
        for origin, group in groupby(batch, lambda example: example.origin[0] if example.origin else None):
            run = list(group)
            runs.append(run if origin is None else origin.take([row.origin[1] for row in run if row.origin]))
    read = [run for run in runs if isinstance(run, Table)]
    if len(runs) == len(read) == 1:
        return two_sided(read[0])
    positive = read[0].positive if read else YES
    classes = (value for it in read if isinstance(it.outcome, Nominal) for value in it.outcome.values)
    negative = next((value for value in classes if value not in (positive, UNKNOWN)), NO)
    said = negative, positive or YES
    tables = [run if isinstance(run, Table) else _written(run, concept, said, background) for run in runs]
    names = dict.fromkeys(name for table in tables for name in table.columns)
    cells = {name: _stacked([table.columns.get(name) or len(table) for table in tables]) for name in names}
    outcome = _stacked([table.outcome or len(table) for table in tables])
    files = _stacked_words([table.places.files for table in tables])
    places = Places(files, np.concatenate([table.places.lines for table in tables]))
    return two_sided(Table(cells | {concept: outcome}, places, background).aimed(concept, outcome, positive))


def examples_at(examples: Sequence[Example], numbers: NDArray[np.int64]) -> Sequence[Example]:
    return examples.take(numbers) if isinstance(examples, Table) else [examples[at] for at in numbers.tolist()]


def with_outcome(example: Example) -> Example:
    """A table's row as it is saved: named, and with its class or number as one more attribute."""
    if example.own_name or example.origin is None or (outcome := example.origin[0].outcome) is None:
        return example
    facts = (*example.facts, Fact(example.concept, (IT, *outcome.terms([example.origin[1]]))))
    return replace(example, facts=facts, label=example.label is not False, own_name=example.name)


def restored_table(examples: Sequence[Example], target: Target, background: Background) -> Table:
    """Saved rows as a table again. One that was saved without its class gets the one that its label means."""
    other = next((name for name in target.classes if name != target.positive), NO)
    said = other, target.positive or YES
    table = _written([*examples], target.column, said, background)
    stated = ([args[1] for name, args in e.facts if name == target.column] for e in examples)
    values = [own[0] if own else said[bool(e.label)] for own, e in zip(stated, examples, strict=True)]
    outcome = Nominal.of(list(map(str, values))) if target.classes else typed_column(values)
    names = [example.name.rpartition(":") for example in examples]
    if all(file and line.isdecimal() and len(line) < 10 for file, _, line in names):
        lines = np.array([int(line) for _, _, line in names], np.int32)
        table = replace(table, places=Places(Nominal.of([file for file, _, _ in names]), lines))
    return replace(table, cells={**table.cells, target.column: outcome}).aimed(target.column, outcome, target.positive)


def two_sided(table: Table) -> Table:
    """Beside a positive class, several others count as one, such as `not good`."""
    outcome, positive = table.outcome, table.positive
    if positive is None or not isinstance(outcome, Nominal):
        return table
    present = {value for value, count in zip(outcome.values, outcome.counts.tolist(), strict=True) if count}
    if len(present - {positive, UNKNOWN}) < 2:
        return table
    return table.aimed(table.concept, outcome.against_the_rest(positive), positive)


def _written(examples: list[Example], concept: str, said: tuple[Term, Term], background: Background) -> Table:
    rows = [{name: args[1] for name, args in example.facts} for example in examples]
    names = dict.fromkeys(name for row in rows for name in row if name != concept)
    listed = background.vocabulary.listed
    cells = {name: typed_column([row.get(name, UNKNOWN) for row in rows], name in listed) for name in names}
    outcome = Nominal.of([said[bool(example.label)] for example in examples])
    files = Nominal.of([example.place.file if example.place else concept for example in examples])
    lines = np.array([(e.place and e.place.line) or at for at, e in enumerate(examples, 1)], np.int32)
    return Table(cells, Places(files, lines), background).aimed(concept, outcome, str(said[1]))


def typed_column(terms: Sequence[Term], is_listed: bool = False) -> Column:
    """Numeric if the known terms are all numbers or all dates, unless the attribute's values are listed."""
    sizes = {term: magnitude(term) for term in set(terms) - {UNKNOWN}}
    scales = {size and size.is_date for size in sizes.values()}
    if is_listed or scales not in ({False}, {True}):
        return Nominal.of(terms)
    amounts: dict[Term, float] = {term: size.amount for term, size in sizes.items() if size}
    return Numeric(np.array([amounts.get(term, np.nan) for term in terms], float), True in scales)


def _stacked(parts: list[Column | int]) -> Column:
    """A number stands for so many unknown cells."""
    known = [part for part in parts if not isinstance(part, int) and not part.unknown.all()]
    if known and isinstance(first := known[0], Numeric) and all(isinstance(part, Numeric) for part in known):
        amounts = [
            it.amounts if isinstance(it, Numeric) else np.full(it if isinstance(it, int) else len(it), np.nan)
            for it in parts
        ]
        return Numeric(np.concatenate(amounts), first.is_date)
    columns = [Nominal((UNKNOWN,), np.zeros(it, np.int32)) if isinstance(it, int) else it for it in parts]
    return _stacked_words([it if isinstance(it, Nominal) else Nominal.of(it.terms()) for it in columns])


def _stacked_words(parts: list[Nominal]) -> Nominal:
    places = {value: at for at, value in enumerate(dict.fromkeys(value for part in parts for value in part.values))}
    codes = [np.array([places[value] for value in part.values], np.int32)[part.codes] for part in parts]
    return Nominal(tuple(places), np.concatenate(codes))


def as_numeric(column: Column) -> Numeric:
    """Its numbers or dates. Any other value is unknown."""
    if isinstance(column, Numeric):
        return column
    sizes = map(magnitude, column.values)
    return Numeric(np.array([size.amount if size else np.nan for size in sizes], float)[column.codes])


def as_nominal(column: Column) -> Nominal:
    if isinstance(column, Nominal):
        return column
    amounts, codes = column.distinct()
    return Nominal(tuple(map(column.term, amounts)), codes)
