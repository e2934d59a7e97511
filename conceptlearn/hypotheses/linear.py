"""Weights as arrays, in the user's units, and back as the statements that are saved."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from conceptlearn.core.attribute_value import as_numeric
from conceptlearn.core.conditions import Link
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, Term, Variable, number
from conceptlearn.core.weights import Input, Measure, Weight, Weights
from conceptlearn.matching.arrays import Floats
from conceptlearn.matching.coverage import cover, witnesses
from conceptlearn.matching.index import Index

_VALUE = Variable("value")

PLACES = 10
"""Sums are rounded to so many, so that 0.1 + 0.2 is not above 0.3."""


@dataclass(frozen=True, eq=False)
class Network:
    """A line of `weights` and a threshold for each class. A lone class stands against all else, which scores 0."""

    head: tuple[Term, ...]
    inputs: tuple[Input, ...]
    classes: tuple[str, ...]
    weights: Floats
    thresholds: Floats

    @classmethod
    def blank(cls, head: tuple[Term, ...], inputs: Iterable[Input], classes: Sequence[str]) -> Network:
        return cls(head, (), (), np.zeros((0, 0)), np.zeros(0)).widened(inputs, classes)

    @classmethod
    def read(cls, statements: Sequence[Weights], positive: str) -> Network:
        inputs = (term.on for statement in statements for term in statement.terms)
        classes = [positive if it.favoured is None else it.favoured for it in statements]
        network = cls.blank(statements[0].head, inputs, classes)
        places = {on: at for at, on in enumerate(network.inputs)}
        for line, statement in zip(map(network.classes.index, classes), statements, strict=True):
            network.thresholds[line] += statement.threshold
            for amount, on in statement.terms:
                network.weights[line, places[on]] += amount
        return network

    def written(self, target: str, names_classes: bool) -> list[Weights]:
        statements = []
        for name, line, threshold in zip(self.classes, self.weights.tolist(), self.thresholds.tolist(), strict=True):
            terms = tuple(Weight(number(amount), on) for amount, on in zip(line, self.inputs, strict=True))
            statements.append(Weights(target, name if names_classes else None, terms, number(threshold), self.head))
        return statements

    def widened(self, inputs: Iterable[Input], classes: Iterable[str]) -> Network:
        """With these too, at no weight."""
        inputs, classes = tuple(dict.fromkeys([*self.inputs, *inputs])), tuple(dict.fromkeys([*self.classes, *classes]))
        lines, columns = len(classes) - len(self.classes), len(inputs) - len(self.inputs)
        weights, thresholds = np.pad(self.weights, ((0, lines), (0, columns))), np.pad(self.thresholds, (0, lines))
        return replace(self, inputs=inputs, classes=classes, weights=weights, thresholds=thresholds)

    def without_idle_tests(self) -> Network:
        kept = [at for at, on in enumerate(self.inputs) if isinstance(on, Measure) or self.weights[:, at].any()]
        return replace(self, inputs=tuple(self.inputs[at] for at in kept), weights=self.weights[:, kept])

    @property
    def centres(self) -> Floats:
        return np.array(
            [(on.fallback or 0) if isinstance(on, Measure) and on.spread else 0 for on in self.inputs], float
        )

    @property
    def spreads(self) -> Floats:
        return np.array([(on.spread or 1) if isinstance(on, Measure) else 1 for on in self.inputs], float)

    def margins(self, index: Index) -> Floats:
        """For each example and class, the sum less the threshold. One input is held at a time."""
        sums = np.zeros((index.size, len(self.classes)))
        for on, weights in zip(self.inputs, self.weights.T, strict=True):
            sums += values_of(index, self.head, on)[:, None] * weights
        return (sums - self.thresholds).round(PLACES)


def values_of(index: Index, head: tuple[Term, ...], on: Input) -> Floats:
    if not isinstance(on, Measure):
        return cover(index, Description(head, on, of_scene=False)).astype(float)
    if (column := index.column(on.attribute)) is not None:
        amounts = as_numeric(column).amounts
    else:
        found = witnesses(index, Description(head, (Link(on.attribute, (IT, _VALUE)),), of_scene=False))
        amounts = np.full(index.size, np.nan)
        amounts[found.goals] = index.symbols.measure(index.symbols_of(found[_VALUE]))[1]
    return np.where(np.isnan(amounts), float(on.fallback or 0), amounts)


def matrix_of(index: Index, head: tuple[Term, ...], inputs: Sequence[Input]) -> Floats:
    """A line for each example."""
    matrix = np.empty((index.size, len(inputs)))
    for at, on in enumerate(inputs):
        matrix[:, at] = values_of(index, head, on)
    return matrix
