"""Rosenblatt's rule, with a pocket (Gallant 1990) or averaging (Freund and Schapire 1999) where it never settles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from conceptlearn.core.example import Example
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import number
from conceptlearn.hypotheses.linear import PLACES, Network, winners
from conceptlearn.learners.perceptron.inputs import rounded
from conceptlearn.matching.arrays import Floats, Ints
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

_MARGIN = 1
_DIGITS = 5
_MAX_TOLD = 1000


@dataclass(frozen=True)
class Regime:
    """A `plain` one is the textbook's: the rows in their order, and an update only after a mistake.

    Otherwise the rows are shuffled, a narrow win counts as a mistake, and the weights may be averaged.
    """

    rate: float
    epochs: int
    is_plain: bool
    moves_threshold: bool
    seed: int = 0


class Update(NamedTuple):
    """The weights after a row, and the classes whose lines it changed."""

    epoch: int
    row: int
    lines: list[int]
    network: Network


class Training:
    """Works on scaled inputs, with the threshold as the weight of one more that is always -1.

    `labels` are places in the network's classes, or -1 for the class that a lone one stands against.
    """

    def __init__(self, start: Network, inputs: Floats, labels: Ints, regime: Regime) -> None:
        self.start, self.labels, self.regime = start, labels, regime
        self.inputs = np.column_stack([(inputs - start.centres) / start.spreads, np.full(len(inputs), -1)])
        self.weights = np.column_stack(
            [start.weights * start.spreads, start.thresholds - start.weights @ start.centres]
        )
        self.told: list[Update] = []
        self.updates = self.epochs = self.errors = 0

    def run(self, budget: Budget, tells: bool) -> Network:
        regime, random = self.regime, np.random.default_rng(abs(self.regime.seed))
        # The average of all the weights so far is the last less `late / seen`.
        late, seen = np.zeros_like(self.weights), 0
        pocket, self.errors = self.weights, len(self.labels) + 1
        while self.epochs < regime.epochs:
            self.epochs, before = self.epochs + 1, self.updates
            rows = np.arange(len(self.labels)) if regime.is_plain else random.permutation(len(self.labels))
            for at, row, lines, change in self._pass(rows):
                for line, sign in lines:
                    late[line] += sign * (seen + at) * change
                self.updates += 1
                if tells and len(self.told) < _MAX_TOLD:
                    self.told.append(Update(self.epochs, row, [line for line, _ in lines], self._network(self.weights)))
            seen += len(rows)
            if (errors := self._errors(self.weights)) <= self.errors:
                pocket, self.errors = self.weights.copy(), errors
            if self.updates == before or budget.is_spent:
                break
        if not regime.is_plain and self.updates:
            averaged = self.weights - late / seen
            if self.errors or not self._errors(averaged):
                pocket, self.errors = averaged, self._errors(averaged)
        return self._network(pocket) if self.updates else self.start

    def _pass(self, rows: Ints) -> Iterator[tuple[int, int, list[tuple[int, int]], Floats]]:
        weights, regime = self.weights, self.regime
        rates = np.append(np.full(weights.shape[1] - 1, regime.rate), regime.rate * regime.moves_threshold)
        margin = 0 if regime.is_plain else _MARGIN
        for at, (row, label) in enumerate(zip(rows.tolist(), self.labels[rows].tolist(), strict=True)):
            if lines := _corrections(weights.dot(self.inputs[row]).tolist(), label, margin):
                change = rates * self.inputs[row]
                for line, sign in lines:
                    weights[line] += sign * change
                yield at, row, lines, change

    def _errors(self, weights: Floats) -> int:
        return int(np.count_nonzero(winners((self.inputs @ weights.T).round(PLACES)) != self.labels))

    def _network(self, scaled: Floats) -> Network:
        """In the user's units. The threshold makes up for the rounding of the weights."""
        start, is_plain = self.start, self.regime.is_plain
        lines = (scaled[:, :-1].round(PLACES) / start.spreads).tolist()
        weights = np.array([[rounded(it, 15 if is_plain else _DIGITS) for it in line] for line in lines], float)
        thresholds = (scaled[:, -1] + weights @ start.centres).round(PLACES if is_plain else _DIGITS)
        return replace(start, weights=weights, thresholds=thresholds)


def steps_of(training: Training, examples: Sequence[Example]) -> Iterator[Step]:
    for epoch, row, lines, network in training.told:
        example = examples[row]
        for line in lines:
            whose = f" for {spell_name(network.classes[line])}" if len(network.classes) > 1 else ""
            weights = ", ".join(str(number(weight)) for weight in network.weights[line].tolist())
            threshold = number(float(network.thresholds[line]))
            yield Step(
                "update", example, f"in epoch {epoch} the weights{whose} become {weights}; threshold {threshold}"
            )
    if untold := training.updates - len(training.told):
        yield Step("update", None, f"{untold:,} more updates are not shown")


def _corrections(sums: list[float], label: int, margin: float) -> list[tuple[int, int]]:
    """The lines to move towards the row (1) or away from it (-1)."""
    if len(sums) == 1:
        above = round(sums[0], PLACES)
        if label == 0:
            return [(0, 1)] if above <= margin else []
        return [(0, -1)] if above > -margin else []
    own, sums[label] = sums[label], -np.inf
    best = max(sums)
    return [(label, 1), (sums.index(best), -1)] if round(own - best, PLACES) <= margin else []
