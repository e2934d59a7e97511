"""A linear classifier: weighted sums of an example's numbers and tests, in the user's units."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.attribute_value import as_numeric
from conceptlearn.core.conditions import Condition, Link
from conceptlearn.core.decision import Target, spell_conjunction
from conceptlearn.core.description import Description
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import IT, Term, Variable, number
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.weights import Input, Measure, Weight, Weights
from conceptlearn.hypotheses.base import Statements
from conceptlearn.hypotheses.decision import Classifier
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.coverage import cover, witnesses
from conceptlearn.matching.decisions import answer_for
from conceptlearn.matching.index import Index

_VALUE = Variable("value")
_HEAVIEST = 3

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

    def outcome_names(self, target: Target) -> list[str]:
        """Its classes and, last, the one that a lone class stands against."""
        others = (name for name in target.classes if name not in self.classes and len(self.classes) == 1)
        return [*self.classes, next(others, self.classes[0])]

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


@dataclass(frozen=True, eq=False)
class Linear(Classifier):
    network: Network

    @cached_property
    def statements(self) -> Statements:
        return Statements(weights=self.network.written(self.concept, self.target is not None))

    @property
    def conditions(self) -> list[Condition]:
        tests = ((Link(on.attribute, (IT, _VALUE)),) if isinstance(on, Measure) else on for on in self.network.inputs)
        return [condition for conditions in tests for condition in conditions]

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.network.weights)) + len(self.network.classes)

    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]:
        return np.array(self.network.outcome_names(self.classes), object)[winners(self.network.margins(index))]

    def _class_verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        network, classes = self.network, self.classes
        values, margins = matrix_of(index, network.head, network.inputs), network.margins(index)
        reasons, names, places = _Reasons(network), network.outcome_names(classes), winners(margins).tolist()
        verdicts = {}
        for at in np.flatnonzero(among).tolist():
            name = names[places[at]]
            verdicts[at] = Verdict(answer_for(name, classes), name, reasons.of(values[at], margins[at], places[at]))
        return verdicts

    def __str__(self) -> str:
        return "\n".join(map(str, self.statements.weights))


def winners(margins: Floats) -> Ints:
    """For each example, the place of its class; -1 where a lone class is not above its threshold."""
    return margins.argmax(axis=1) if margins.shape[1] > 1 else np.where(margins[:, 0] > 0, 0, -1)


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


class _Reasons:
    def __init__(self, network: Network) -> None:
        self.network, self.centres = network, network.centres
        self.names = list(map(input_name, network.inputs))

    def of(self, values: Floats, margins: Floats, winner: int) -> str:
        """The sum against its threshold or its rival's, and the terms that make most of the difference."""
        network = self.network
        if len(network.classes) == 1:
            threshold, weights = network.thresholds[0], network.weights[0]
            side = "above" if winner == 0 else "not above"
            opening = f"the sum {margins[0] + threshold:.6g} is {side} the threshold {threshold:.6g}"
        else:
            rival = next(at for at in np.argsort(-margins, kind="stable").tolist() if at != winner)
            first, second = (spell_name(network.classes[at]) for at in (winner, rival))
            weights = network.weights[winner] - network.weights[rival]
            opening = f"{first} scores {margins[winner]:.4g} and the next, {second}, {margins[rival]:.4g}"
        # A number counts from its mean, or one with a large offset would always seem heaviest.
        shares = weights * (values - self.centres)
        heaviest = [at for at in np.argsort(-np.abs(shares), kind="stable")[:_HEAVIEST].tolist() if shares[at]]
        terms = ", ".join(f"{self._term(at, values[at])} ({shares[at]:+.3g})" for at in heaviest)
        return f"{opening}; the heaviest terms are {terms}" if terms else f"{opening}; no term adds anything"

    def _term(self, at: int, value: float) -> str:
        if not isinstance(self.network.inputs[at], Measure):
            return self.names[at]
        usual = f" against a usual {self.centres[at]:g}" if self.centres[at] else ""
        return f"{self.names[at]} at {value:g}{usual}"


def input_name(on: Input) -> str:
    return spell_name(on.attribute) if isinstance(on, Measure) else f"`{spell_conjunction(on)}`"
