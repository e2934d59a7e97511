"""Which examples each condition of a model rests on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial, reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.attribute_value import YES
from conceptlearn.core.conditions import Condition, variables
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Case, Decision, Leaf, spell_conjunction
from conceptlearn.core.definitions import Mark
from conceptlearn.core.description import Description
from conceptlearn.core.errors import InputError
from conceptlearn.core.table import NO_LABEL, Table
from conceptlearn.core.terms import IT, Term
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index

if TYPE_CHECKING:
    from conceptlearn.formats.in_memory import Examples
    from conceptlearn.model import Model


@dataclass(frozen=True)
class Support:
    """One `condition` of a `part` of a concept's definition: a block, a rule, or the path to a leaf.

    `positives` meet it within a match of the whole part. `negatives` would match the part but for it.
    For a leaf, they are the examples of its class and of any other.
    """

    concept: str
    part: str
    condition: str
    positives: tuple[str, ...]
    negatives: tuple[str, ...]


class _Finding(NamedTuple):
    concept: str
    part: str
    condition: str
    positives: Mask
    negatives: Mask


def support(model: Model, data: Examples | None = None) -> list[Support]:
    """The examples behind each condition, in the model's order: those in `data`, or else those that it keeps."""
    if not (model.blocks or model.rules or model.decisions):
        raise InputError("this model has no conditions to support: it has no block, rule or decision")
    if data is None and not (data := model.examples):
        raise InputError("this model keeps no examples; give the files or the data that it was learned from")
    found: dict[int, Support] = {}
    for part in model.predictor.parts(data):
        names = np.array(part.names, object)
        for at, (concept, title, condition, meeting, kept_out) in enumerate(_findings(model, part)):
            so_far = found.get(at, Support(concept, title, condition, (), ()))
            positives, negatives = (*so_far.positives, *names[meeting]), (*so_far.negatives, *names[kept_out])
            found[at] = replace(so_far, positives=positives, negatives=negatives)
    return list(found.values())


def _findings(model: Model, data: Dataset) -> Iterator[_Finding]:
    index = model.predictor.index(data)
    for concept in model.concepts:
        own, labels = _own_labels(data, concept)
        for title, whole, texts in _alternatives(model, concept):
            met = cover(index, whole, among=labels != NO_LABEL)
            for at, text in enumerate(texts):
                rest = whole.keeping(whole.conditions[:at] + whole.conditions[at + 1 :])
                yield _Finding(concept, title, text, met & (labels == 1), _met(index, rest, (labels == 0) & ~met))
        decisions = [decision for decision in model.decisions if decision.target == concept]
        for number, decision in enumerate(decisions, 1):
            prefix = f"tree {number}, " if len(decisions) > 1 else ""
            yield from _Paths(index, decision, own, model.labels(data, typed=False)).findings(prefix)


def _alternatives(model: Model, concept: str) -> Iterator[tuple[str, Description, list[str]]]:
    """Each block and rule: its title, what it asks, and how each condition is written."""
    for number, block in enumerate((block for block in model.blocks if block.concept == concept), 1):
        lines = [line for mark in Mark for line in block.lines if line.mark is mark]
        yield f"block {number}", block.whole.keeping(tuple(line.condition for line in lines)), list(map(str, lines))
    for rule in model.rules:
        if rule.name == concept:
            yield str(rule), rule.description, list(map(str, rule.description.conditions))


def _own_labels(data: Dataset, concept: str) -> tuple[Mask, NDArray[np.int8]]:
    """Which examples are of the concept, and their labels as a table has them."""
    if isinstance(data.examples, Table):
        own, labels = np.full(len(data), data.examples.concept == concept), data.examples.labels
    else:
        own = np.array([example.concept == concept for example in data], bool)
        labels = np.array([NO_LABEL if example.label is None else example.label for example in data], np.int8)
    return own, np.where(own, labels, NO_LABEL)


def _met(index: Index, description: Description, among: Mask) -> Mask:
    try:
        return cover(index, description, among=among)
    except InputError:  # without the condition that gives a variable its value, the others cannot be met
        return np.zeros(index.size, bool)


class _Way(NamedTuple):
    """The conditions met on the way to a case, and the earlier cases that were not."""

    conditions: tuple[Condition, ...] = ()
    passed: tuple[tuple[str, Mask], ...] = ()
    """Where an `else` was taken. These are its conditions."""
    earlier: tuple[Mask, ...] = ()
    """Where a case with conditions of its own was taken."""


class _Paths:
    def __init__(self, index: Index, decision: Decision, own: Mask, labels: Sequence[Term | None]) -> None:
        self._index, self._decision = index, decision
        self._labels = np.fromiter(labels, object, len(labels))
        self._labelled: Mask = own & np.array([label is not None for label in labels], bool)
        self._met_alone = cache(lambda condition: self._cover((condition,)))

    def findings(self, prefix: str) -> Iterator[_Finding]:
        for number, (way, leaf) in enumerate(self._ways(self._decision.cases, _Way()), 1):
            found = partial(_Finding, self._decision.target, f"{prefix}leaf {number}, {leaf}")
            conditions, met = way.conditions, self._met(way.conditions)
            # An earlier case that the conditions rule out anyway, as another value does, is no second obstacle.
            free = self._labelled & ~self._any([mask for mask in way.earlier if (mask & met).any()])
            obstacles = sum((mask for _, mask in way.passed), np.zeros(len(met), int))
            agrees = self._agreeing(leaf)
            positives, others = met & free & (obstacles == 0) & agrees, free & ~agrees
            for at, condition in enumerate(conditions):
                rest = self._met(conditions[:at] + conditions[at + 1 :])
                yield found(str(condition), positives, others & (obstacles == 0) & rest & ~met)
            for text, mask in way.passed:
                yield found(text, positives, others & met & mask & (obstacles == 1))

    def _ways(self, cases: Sequence[Case], above: _Way) -> Iterator[tuple[_Way, Leaf]]:
        passed: list[tuple[str, Mask]] = []
        shared = tuple(filter(_has_variables, above.conditions))
        for case in cases:
            if case.conditions:
                earlier = (*above.earlier, *(mask for _, mask in passed))
                way = _Way(above.conditions + case.conditions, above.passed, earlier)
                passed.append((f"not {{ {spell_conjunction(case.conditions)} }}", self._met(shared + case.conditions)))
            else:
                way = above._replace(passed=(*above.passed, *passed))
            yield from [(way, case.then)] if isinstance(case.then, Leaf) else self._ways(case.then, way)

    def _agreeing(self, leaf: Leaf) -> Mask:
        """A number has no class to differ from, so every example agrees with it."""
        if not isinstance(leaf.value, str):
            return self._labelled
        agrees: Mask = (self._labels == leaf.value) | (self._labels == (leaf.value == YES))
        return agrees

    def _met(self, conditions: tuple[Condition, ...]) -> Mask:
        """A test of the example itself is asked once, however many paths it lies on."""
        joined = tuple(filter(_has_variables, conditions))
        failures = [~self._met_alone(it) for it in conditions if not _has_variables(it)]
        return (self._cover(joined) if joined else self._labelled) & ~self._any(failures)

    def _cover(self, conditions: tuple[Condition, ...]) -> Mask:
        return _met(self._index, Description(self._decision.head, conditions, of_scene=False), self._labelled)

    def _any(self, masks: Sequence[Mask]) -> Mask:
        found: Mask = reduce(np.logical_or, masks, np.zeros(self._index.size, bool))
        return found


def _has_variables(condition: Condition) -> bool:
    return bool(set(variables(condition)) - {IT})
