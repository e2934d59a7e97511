"""Examples that occur more than once: within a sample, or in both the training and the test data."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.attribute_value import are_rows, as_table
from conceptlearn.core.columns import Column, Numeric
from conceptlearn.core.table import Table
from conceptlearn.evaluation.sample import LabelledSample
from conceptlearn.matching.arrays import Ints
from conceptlearn.search.duplicates import copies_by_key, copies_in, row_keys
from conceptlearn.search.training_set import canonical_form


def duplicate_groups(sample: LabelledSample) -> Ints | None:
    """A number for each example, which it shares with its copies. Labels and the names of objects do not count."""
    examples = sample.data.examples
    if are_rows(examples):
        return copies_in(as_table([examples], sample.concept, sample.data.background))
    return copies_by_key(_scene_keys(sample))


def overlap(training: LabelledSample, test: LabelledSample) -> int:
    """How many of the test examples equal a training example."""
    known, tested = training.data.examples, test.data.examples
    if not (isinstance(known, Table) and isinstance(tested, Table)):
        keys = set(_scene_keys(training))
        return sum(key in keys for key in _scene_keys(test))
    shared = [
        _concatenated(column, tested.columns[name]) for name, column in known.columns.items() if name in tested.columns
    ]
    if not shared:
        return 0
    rows = row_keys(shared)
    return int(np.isin(rows[len(known) :], rows[: len(known)]).sum())


def _scene_keys(sample: LabelledSample) -> list[Hashable]:
    """A key that isomorphic scenes share. An example with no facts of its own is keyed by its arguments."""
    background = sample.data.background
    return [canonical_form(it, background).key if it.facts else it.args for it in sample.data]


def _concatenated(first: Column, second: Column) -> NDArray[Any]:
    """The cells of both columns, in one encoding."""
    if isinstance(first, Numeric) and isinstance(second, Numeric):
        return np.concatenate([first.amounts, second.amounts])
    parts = [it.as_words() if isinstance(it, Numeric) else it for it in (first, second)]
    codes: dict[object, int] = {}
    return np.concatenate([np.array([codes.setdefault(v, len(codes)) for v in it.values])[it.codes] for it in parts])
