"""The perceptron as a learner: from its options and examples to `weights` statements."""

from collections.abc import Sequence
from math import isfinite
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.attribute_value import NO, YES, are_rows, as_table
from conceptlearn.core.background import Background
from conceptlearn.core.columns import Numeric
from conceptlearn.core.conditions import Condition, Link
from conceptlearn.core.decision import Decision
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.table import Nominal, Table
from conceptlearn.core.terms import IT, Variable
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.weights import Input, Measure, Weights
from conceptlearn.hypotheses.linear import Network, matrix_of
from conceptlearn.learners.base import Start
from conceptlearn.learners.decision_learner import DecisionLearner, of_one_arity
from conceptlearn.learners.perceptron.explanations import Reasons, steps_of
from conceptlearn.learners.perceptron.inputs import MAX_VALUES, plain_inputs, scaled_inputs
from conceptlearn.learners.perceptron.training import Regime, Training, winners
from conceptlearn.learners.rules.sampling import sampled
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.decisions import answer_for
from conceptlearn.matching.index import Index
from conceptlearn.search.trace import Step

_PRESENTATIONS = 50_000
"""Rows shown to it in all, by default: many epochs of a short table, and few of a long one."""

_MIN_EPOCHS, _MAX_EPOCHS = 3, 300
_MAX_ROWS = 200_000


class Perceptron(DecisionLearner):
    method = "perceptron"
    options: ClassVar = {"weights": "", "threshold": 0.0, "rate": 0.1, "epochs": 0}

    def __init__(self, start: Start) -> None:
        super().__init__(start)
        self._decisions = []
        if self.chosen["rate"] <= 0 or self.chosen["epochs"] < 0:
            raise InputError("the options 'rate' and 'epochs' must be above 0")
        self._first_weights = _numbers(self.chosen["weights"])
        self._is_plain = bool(self._first_weights) or "threshold" in self.settings
        self._network = Network.read(start.weights, self.aim.positive or YES) if start.weights else None
        self._loaded = None if start.examples else self._network
        """The weights to go on from, where the examples that gave them are gone."""
        self._is_fitted = self._network is not None or not start.examples

    @property
    def network(self) -> Network | None:
        self.refit()
        return self._network

    @property
    def weights(self) -> list[Weights]:
        return self.network.written(self.concept, self.target is not None) if self.network else []

    @property
    def conditions(self) -> list[Condition]:
        inputs = self.network.inputs if self.network else ()
        tests = (((Link(on.attribute, (IT, Variable("value"))),) if isinstance(on, Measure) else on) for on in inputs)
        return [condition for conditions in tests for condition in conditions]

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.network.weights)) + len(self.network.classes) if self.network else 0

    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]:
        if self.network is None:
            return super().outcomes(index, among)
        return np.array(self._said(self.network), object)[winners(self.network.margins(index))]

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        if (network := self.network) is None:
            return {}
        values, margins = matrix_of(index, network.head, network.inputs), network.margins(index)
        reasons, said, places = Reasons(network), self._said(network), winners(margins).tolist()
        return {
            at: Verdict(
                answer_for(name := said[places[at]], self.aim), name, reasons.of(values[at], margins[at], places[at])
            )
            for at in np.flatnonzero(among).tolist()
        }

    @property
    def is_whole(self) -> bool:
        return self._loaded is None

    @property
    def needs_negatives(self) -> bool:
        """The textbook's rule only corrects the weights that it is given."""
        return super().needs_negatives and not (self._is_plain or self._loaded)

    @property
    def _can_wait(self) -> bool:
        return not (self._is_plain or self._loaded)

    def _observed(self, example: Example, background: Background) -> list[Step]:
        """One update. But while it has all its examples and scales them itself, a mistake makes it start afresh."""
        with self._undone_on_error():
            network, told = self.network, len(self.trace)
            self._add([example], background)
            if network is None or not (self._is_plain or self._loaded):
                self._start_afresh(network, example)
            else:
                self._network = self._trained(network, self._lesson([[example]]), 1, is_tracing=True)
            self._is_fitted = True
            self.trace += [Step("no change", example, "the weights agree with it")] * (len(self.trace) == told)
            return self.trace[told:]

    def _start_afresh(self, network: Network | None, example: Example) -> None:
        if network is not None:
            lesson = self._lesson([[example]])
            said = self._said(network)[winners(network.margins(indexed(lesson, self.background)))[0]]
            if said == self._as_aimed(lesson)[0]:
                return
        self.is_tracing = self._is_plain
        self._settled()
        self.is_tracing = False
        self.trace += [] if self._is_plain else [Step("revise", example, "the weights are learned afresh")]

    def _decided(self, table: Table) -> list[Decision]:
        return []

    def _settled(self) -> list[Block]:
        self._network = self._loaded
        if self._batches:
            lesson = self._lesson(self._batches)
            enough = min(_MAX_EPOCHS, max(_MIN_EPOCHS, _PRESENTATIONS // len(lesson)))
            epochs = self.chosen["epochs"] or (1 if self._first_weights else enough)
            self._network = self._trained(self._loaded or self._first(lesson), lesson, epochs, self.is_tracing)
        return []

    def _lesson(self, batches: Sequence[Sequence[Example]]) -> Sequence[Example]:
        if not all(map(are_rows, batches)):
            return of_one_arity([example for batch in batches for example in batch])
        table = as_table(batches, self.concept, self.background)
        if isinstance(table.outcome, Numeric):
            raise InputError(f"a perceptron needs classes, but '{self.concept}' holds numbers; try --method tree")
        if len(table) > (rows := self.budget.scaled(_MAX_ROWS)):
            sentence = f"The perceptron learned from a sample of {rows:,} rows, which is its limit."
            self.budget.cut_short(sentence + self.budget.advice)
        for name, column in table.columns.items():
            if isinstance(column, Nominal) and np.count_nonzero(column.counts) > MAX_VALUES:
                self.budget.cut_short(f"The perceptron weighs only the {MAX_VALUES} commonest values of '{name}'.")
        return table.take(sampled(np.arange(len(table)), rows))

    def _first(self, lesson: Sequence[Example]) -> Network:
        names, counts = np.unique(_classes(lesson), return_counts=True)
        classes = names[np.argsort(-counts, kind="stable")].tolist()
        positive = lesson.positive if isinstance(lesson, Table) else YES
        if len({*classes, positive} - {None}) <= 2:
            classes = [positive or classes[-1]]
        if isinstance(lesson, Table):
            network = Network.blank((), (plain_inputs if self._is_plain else scaled_inputs)(lesson.columns), classes)
        else:
            from conceptlearn.learners.perceptron.features import features

            network = Network.blank(*features(lesson, self.background, self.budget), classes)
        network.thresholds[:] = self.chosen["threshold"]
        if self._first_weights and len(self._first_weights) != len(network.inputs):
            inputs = ", ".join(Reasons(network).names[:12]) + ", …" * (len(network.inputs) > 12)
            counts_differ = f"{len(self._first_weights)} starting weights for {len(network.inputs)} inputs"
            raise InputError(f"there are {counts_differ}: {inputs or 'nothing is known of the examples'}")
        network.weights[:] = self._first_weights or 0
        return network

    def _trained(self, network: Network, lesson: Sequence[Example], epochs: int, is_tracing: bool) -> Network:
        classes, is_new = self._as_aimed(lesson), self._network is None
        network = network if is_new else self._widened(network, lesson, classes)
        places = {name: at for at, name in enumerate(network.classes)}
        labels = np.array([places.get(name, -1) for name in classes])
        # A single row is learned from only if it is misjudged, as the rule has it.
        is_plain = self._is_plain or (len(lesson) == 1 and not is_new)
        regime = Regime(self.chosen["rate"], epochs, is_plain, "threshold" not in self.settings, self.seed)
        values = matrix_of(indexed(lesson, self.background), network.head, network.inputs)
        with np.errstate(all="ignore"):
            training = Training(network, values, labels, regime)
            network = training.run(self.budget, is_tracing)
        if not (np.isfinite(network.weights).all() and np.isfinite(network.thresholds).all()):
            raise InputError("the weights grew too large to hold; scale the numbers down, or lower the 'rate'")
        if is_tracing:
            # Rows written as text lose their names in a table.
            given = self._batches[-1]
            self.trace += steps_of(training, given if len(given) == len(lesson) else lesson)
        if training.errors and is_new:
            self.notes.append(_shortfall(training))
        return network if self._is_plain else network.without_idle_tests()

    def _as_aimed(self, lesson: Sequence[Example]) -> list[str]:
        """The classes, with a `.concept` example's yes or no in the words of the table that the model learned."""
        if self.target is None or self._batches[-1][0].origin:
            return _classes(lesson)
        if self.target.positive is None:
            raise InputError(f"{self.concept} has no positive class, so it learns only from rows of a table")
        others = (name for name in self.target.classes if name != self.target.positive)
        said = {YES: self.target.positive, NO: next(others, NO)}
        return [name if name in self.target.classes else said.get(name, name) for name in _classes(lesson)]

    def _widened(self, network: Network, lesson: Sequence[Example], classes: list[str]) -> Network:
        """With the names and the classes that are new."""
        inputs: list[Input] = []
        if isinstance(lesson, Table) and not network.head:
            measured = {on.attribute for on in network.inputs if isinstance(on, Measure)}
            columns = {name: column for name, column in lesson.columns.items() if name not in measured}
            inputs = [on for on in plain_inputs(columns) if self._is_plain or not isinstance(on, Measure)]
        known = dict.fromkeys([*self._said(network), *classes])
        return network.widened(inputs, known if len(known) > 2 else ())

    def _said(self, network: Network) -> list[str]:
        """The network's classes and, last, the one that a lone class stands against."""
        others = (name for name in self.aim.classes if name not in network.classes and len(network.classes) == 1)
        return [*network.classes, next(others, network.classes[0])]

    def __str__(self) -> str:
        return "\n".join(map(str, self.weights)) or super().__str__()


def _classes(lesson: Sequence[Example]) -> list[str]:
    if isinstance(lesson, Table) and lesson.outcome is not None:
        return list(map(str, lesson.outcome.terms()))
    return [YES if example.label else NO for example in lesson]


def _numbers(text: str) -> list[float]:
    try:
        found = [float(word) for word in text.strip("[]()").replace(",", " ").split()]
    except ValueError:
        found = [np.nan]
    if not all(map(isfinite, found)):
        raise InputError(f"the option 'weights' is numbers with commas between, such as 0.5,0,-1; not '{text}'")
    return found


def _shortfall(training: Training) -> str:
    wrong = f"{training.errors:,} of {len(training.labels):,} examples"
    if training.regime.is_plain and training.epochs == 1:
        return f"After one epoch the weights misjudge {wrong}; set 'epochs' for more."
    kept = "the best" if training.regime.is_plain else "the average"
    return f"No weights were found that fit every example; {kept} of {training.epochs} epochs misjudges {wrong}."
