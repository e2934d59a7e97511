"""Definitions that learn the examples by rote, as lists of values that nearly each example has to itself."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from conceptlearn.core.conditions import Test, atoms, breadth, has_value, listed
from conceptlearn.core.definitions import Block
from conceptlearn.core.terms import IT, Term
from conceptlearn.search.significance import is_memorized
from conceptlearn.search.training_set import TrainingSet


def memorized_attributes(blocks: Sequence[Block], training: TrainingSet) -> set[str]:
    """Those of which the `must` lines name about a value for each positive, or for each negative."""
    named: dict[str, set[Term]] = {}
    for atom in (atom for block in blocks for atom in atoms(block.required.conditions)):
        if isinstance(atom, Test):
            named.setdefault(atom.attribute, set()).update(listed(atom))
    fewest = int(min(training.positive.sum(), training.negative.sum()))
    return {name for name, values in named.items() if is_memorized(has_value(IT, name, *values), fewest)}


def without_attributes(training: TrainingSet, attributes: Container[str]) -> TrainingSet:
    examples = [
        replace(example, facts=tuple(fact for fact in example.facts if fact.link not in attributes))
        for example in training.examples
    ]
    return TrainingSet(examples, training.background)


def is_better(blocks: Sequence[Block], memorized: Sequence[Block], training: TrainingSet) -> bool:
    """Whether the blocks fit the examples too, are no longer, and are not a list of the positives in another form."""
    covered = [training.true_positives(block.whole) for block in blocks]
    return (
        _length(blocks) <= _length(memorized)
        and all(mask.sum() > 1 for mask in covered)
        and bool(np.any(covered, axis=0)[training.positive].all())
        and not any(training.false_positives(block.required).any() for block in blocks)
    )


def _length(blocks: Sequence[Block]) -> int:
    """Of the `must` lines, with each listed value as a condition."""
    return sum(max(1, breadth(atom)) for block in blocks for atom in atoms(block.required.conditions))
