"""The labelled examples of one concept or column, from which training and test sets are taken."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.table import Table
from conceptlearn.formats.in_memory import dataset_of_table, parts_of, start_of
from conceptlearn.formats.rdf.names import with_known_names
from conceptlearn.formats.rdf.target_class import with_target_class
from conceptlearn.formats.schema import TableSchema, fit_to_schema
from conceptlearn.formats.spellings import spell_list
from conceptlearn.formats.target_selection import check_learnable, no_positive, start_of_table, target_of, with_target
from conceptlearn.matching.arrays import Ints
from conceptlearn.model.tasks import without_ignored


@dataclass(frozen=True)
class LabelledSample:
    concept: str
    data: Dataset
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.data)

    @cached_property
    def labels(self) -> NDArray[Any]:
        """Floats for a target of numbers, and otherwise objects."""
        table = self.data.examples
        if isinstance(table, Table) and table.outcome is not None:
            return table.outcome.as_array()
        return np.array([example.label for example in table], object)

    @property
    def is_numeric(self) -> bool:
        return bool(self.labels.dtype == float)

    def training_set(self, numbers: Ints) -> Dataset:
        """These examples as a training set. Values that only other examples have are dropped, so that none leaks."""
        if not isinstance(table := self.data.examples, Table):
            return replace(self.data, examples=[table[at] for at in numbers.tolist()])
        table = table.take(numbers)
        cells = {name: _compact(column) for name, column in table.cells.items()}
        return dataset_of_table(replace(table, cells=cells, outcome=table.outcome and _compact(table.outcome)))

    def test_set(self, numbers: Ints) -> Dataset:
        """These examples, without their labels."""
        if not isinstance(table := self.data.examples, Table):
            return replace(self.data, examples=[replace(table[at], label=None) for at in numbers.tolist()])
        table = table.take(numbers)
        cells = {name: column for name, column in table.cells.items() if name != self.concept}
        return dataset_of_table(replace(table, cells=cells, outcome=None))


def labelled_sample(data: Dataset, target: str | None, positive: str | None, ignore: Sequence[str]) -> LabelledSample:
    data, target = with_target_class(data, target)
    parts = parts_of(data)
    tables = [part for part in parts if isinstance(part, Table)]
    others = [part for part in parts if isinstance(part, Dataset)]
    if tables and (target in tables[0].cells or not any(target in part.concepts for part in others)):
        if len(tables) > 1:
            raise InputError("the rows come from several tables; read those together as one")
        [table] = tables
        if target is not None or positive is not None:
            table = with_target(table, target or table.concept, positive)
        check_learnable(table, is_chosen=target is not None)
        [aimed] = without_ignored([dataset_of_table(table)], ignore)
        assert isinstance(aimed.examples, Table)
        sample = _of_table(aimed.examples)
        notes = [f"The column '{name}' is left out: {why}." for name, why in table.left_out.items()]
        if any(map(len, others)):
            notes.append("The examples beside the table are left out.")
        return replace(sample, notes=(*notes, *sample.notes))
    if positive is not None:
        raise InputError("--positive names a class of a table, but there is no table", start_of(data))
    return _of_examples(without_ignored(others[:1], ignore)[0], target)


def as_test_sample(test: Dataset, training: LabelledSample) -> LabelledSample:
    """The test data, read with the training data's schema. If it has no background facts, it shares those too."""
    known, first = training.data.examples, parts_of(test)[0]
    if isinstance(known, Table) != isinstance(first, Table):
        raise InputError("the training and test data must both be tables, or neither", start_of(test))
    if isinstance(known, Table) and isinstance(first, Table):
        values = {name: column.values for name, column in known.columns.items() if isinstance(column, Nominal)}
        expected = TableSchema(known.concept, target_of(known), known.background.vocabulary, values, known.columns)
        table = fit_to_schema(first, expected)
        if table.outcome is None:
            raise InputError(f"the test table has no column '{known.concept}' to check against", start_of_table(table))
        return _of_table(table)
    shared = training.data.background
    test = with_target_class(with_known_names(test, shared.vocabulary, [training.concept]), training.concept)[0]
    background = (replace(shared, world=()) if test.background.world else shared).joined(test.background)
    return _of_examples(replace(test, background=background), training.concept)


def one_vs_rest(training: LabelledSample, test: LabelledSample) -> tuple[LabelledSample, LabelledSample]:
    """If the test table has a class that training lacks, score the positive class against all the others."""
    known, asked = training.data.examples, test.data.examples
    if not (isinstance(known, Table) and isinstance(asked, Table)) or (positive := known.positive) is None:
        return training, test
    if {*test.labels.tolist()} <= {*target_of(known).classes}:
        return training, test
    return _against_the_rest(training, positive), _against_the_rest(test, positive)


def _against_the_rest(sample: LabelledSample, positive: str) -> LabelledSample:
    table = sample.data.examples
    assert isinstance(table, Table)
    assert isinstance(table.outcome, Nominal)
    return replace(
        sample, data=dataset_of_table(table.aimed(table.concept, table.outcome.against_the_rest(positive), positive))
    )


def _of_table(table: Table) -> LabelledSample:
    if table.outcome is None or (unknown := table.outcome.unknown).all():
        raise no_positive(table)
    return LabelledSample(table.concept, dataset_of_table(table.take(~unknown)), _unlabelled(int(unknown.sum()), "row"))


def _of_examples(data: Dataset, target: str | None) -> LabelledSample:
    concepts = list(dict.fromkeys(example.concept for example in data if example.label is not None))
    if target is not None and target not in concepts:
        raise InputError(
            f"there are no labelled examples of '{target}'{did_you_mean(target, concepts)}", start_of(data)
        )
    if not concepts:
        raise InputError("there are no labelled examples to evaluate on", start_of(data))
    if target is None and len(concepts) > 1:
        raise InputError(f"there are examples of {spell_list(concepts)}; name one with --target", start_of(data))
    concept = target or concepts[0]
    own = [example for example in data if example.concept == concept]
    labelled = [example for example in own if example.label is not None]
    return LabelledSample(
        concept, replace(data, examples=labelled), notes=_unlabelled(len(own) - len(labelled), "example")
    )


def _unlabelled(count: int, noun: str) -> tuple[str, ...]:
    subject = f"1 {noun} has no label and is" if count == 1 else f"{count:,} {noun}s have no label and are"
    return (f"{subject} left out.",) if count else ()


def _compact(column: Column) -> Column:
    if isinstance(column, Numeric) or column.counts.all():
        return column
    present, codes = np.unique(column.codes, return_inverse=True)
    return Nominal(tuple(column.values[at] for at in present.tolist()), codes.astype(np.int32))
