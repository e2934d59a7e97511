"""A perceptron's updates and verdicts in words."""

from collections.abc import Iterator, Sequence

import numpy as np

from conceptlearn.core.decision import spell_conjunction
from conceptlearn.core.example import Example
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import number
from conceptlearn.core.weights import Input, Measure
from conceptlearn.hypotheses.linear import Network
from conceptlearn.learners.perceptron.training import Training
from conceptlearn.matching.arrays import Floats
from conceptlearn.search.trace import Step

_HEAVIEST = 3


def steps_of(training: Training, examples: Sequence[Example]) -> Iterator[Step]:
    for epoch, row, lines, network in training.told:
        example = examples[row]
        for line in lines:
            whose = f" for {spell_name(network.classes[line])}" * (len(network.classes) > 1)
            weights = ", ".join(str(number(weight)) for weight in network.weights[line].tolist())
            threshold = number(float(network.thresholds[line]))
            yield Step(
                "update", example, f"in epoch {epoch} the weights{whose} become {weights}; threshold {threshold}"
            )
    if untold := training.updates - len(training.told):
        yield Step("update", None, f"{untold:,} more updates are not shown")


class Reasons:
    def __init__(self, network: Network) -> None:
        self.network, self.centres = network, network.centres
        self.names = list(map(_name, network.inputs))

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
        return f"{self.names[at]} at {value:g}" + f" against a usual {self.centres[at]:g}" * bool(self.centres[at])


def _name(on: Input) -> str:
    return spell_name(on.attribute) if isinstance(on, Measure) else f"`{spell_conjunction(on)}`"
