"""The perceptron as a learner: from its options and examples to `weights` statements."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import isfinite
from typing import ClassVar

import numpy as np

from conceptlearn.core.attribute_value import NO, YES, are_rows, as_table
from conceptlearn.core.columns import Numeric
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.table import Nominal, Table
from conceptlearn.core.weights import Input, Measure
from conceptlearn.hypotheses.base import Hypothesis, Statements
from conceptlearn.hypotheses.decision import classes_for
from conceptlearn.hypotheses.linear import Linear, Network, input_name, matrix_of
from conceptlearn.learners.base import Fit, LearningTask
from conceptlearn.learners.decision_learner import BatchLearner
from conceptlearn.learners.example_store import of_one_arity
from conceptlearn.learners.perceptron.inputs import MAX_VALUES, plain_inputs, scaled_inputs
from conceptlearn.learners.perceptron.training import Regime, Training, steps_of
from conceptlearn.learners.rules.sampling import sampled
from conceptlearn.logic.indexing import indexed
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

_PRESENTATIONS = 50_000
"""Rows shown to it in all, by default: many epochs of a short table, and few of a long one."""

_MIN_EPOCHS, _MAX_EPOCHS = 3, 300
_MAX_ROWS = 200_000


class Perceptron(BatchLearner):
    method = "perceptron"
    tags = replace(BatchLearner.tags, uses_background=False, goes_on_without_examples=True, has_rules=False)
    options: ClassVar = {"weights": "", "threshold": 0.0, "rate": 0.1, "epochs": 0}

    def check_options(self) -> None:
        if self.chosen["rate"] <= 0 or self.chosen["epochs"] < 0:
            raise InputError("the options 'rate' and 'epochs' must be above 0")
        _numbers(self.chosen["weights"])

    @cached_property
    def _first_weights(self) -> list[float]:
        return _numbers(self.chosen["weights"])

    @cached_property
    def _is_plain(self) -> bool:
        """Whether it follows the textbook's rule from the user's starting values, with no scaling or averaging."""
        return bool(self._first_weights) or "threshold" in self.settings

    def restore(self, task: LearningTask, saved: Statements) -> Hypothesis:
        if not saved.weights:
            return super().restore(task, saved)
        positive = classes_for(task.concept, task.target).positive
        return Linear(task.concept, task.target, Network.read(saved.weights, positive or YES))

    def is_whole(self, task: LearningTask) -> bool:
        return not task.prior.weights

    def refits_from_scratch(self, task: LearningTask) -> bool:
        return not (self._is_plain or task.prior.weights)

    def fit(self, task: LearningTask, budget: Budget) -> Fit:
        prior = self.restore(task, task.prior)
        if not len(task.store):
            return Fit(prior)
        examples = _training_set(task, task.store.batches, budget)
        enough = min(_MAX_EPOCHS, max(_MIN_EPOCHS, _PRESENTATIONS // len(examples)))
        epochs = self.chosen["epochs"] or (1 if self._first_weights else enough)
        return self._train(task, prior, examples, epochs, budget)

    def update(self, task: LearningTask, current: Hypothesis, example: Example, budget: Budget) -> Fit:
        """One correction. But while it has all its examples and scales them itself, a mistake makes it start afresh."""
        traced = task._replace(traced=[example])
        if isinstance(current, Linear) and not self.refits_from_scratch(task):
            fit = self._train(traced, current, _training_set(task, [[example]], budget), 1, budget)
        elif isinstance(current, Linear) and _is_right(task, current, _training_set(task, [[example]], budget)):
            fit = Fit(current)
        elif self._is_plain:
            fit = self.fit(traced, budget)
        else:
            fit = self.fit(task, budget)._replace(steps=[Step("revise", example, "the weights are learned afresh")])
        return fit._replace(steps=fit.steps or [Step("no change", example, "the weights agree with it")])

    def _train(
        self, task: LearningTask, start: Hypothesis, examples: Sequence[Example], epochs: int, budget: Budget
    ) -> Fit:
        """Train the weights of `start`, or new ones if it has none."""
        if isinstance(start, Linear):
            classes, is_new = _classes_in_target(task, examples), False
            network = self._widened(start, examples, classes)
        else:
            network, is_new = self._first(task, examples, budget), True
            classes = _classes_in_target(task, examples)
        places = {name: at for at, name in enumerate(network.classes)}
        labels = np.array([places.get(name, -1) for name in classes])
        # A single row is learned from only if it is misjudged, as the rule has it.
        is_plain = self._is_plain or (len(examples) == 1 and not is_new)
        regime = Regime(self.chosen["rate"], epochs, is_plain, "threshold" not in self.settings, self.seed)
        values = matrix_of(indexed(examples, task.background), network.head, network.inputs)
        with np.errstate(all="ignore"):
            training = Training(network, values, labels, regime)
            network = training.run(budget, task.is_traced)
        if not (np.isfinite(network.weights).all() and np.isfinite(network.thresholds).all()):
            raise InputError("the weights grew too large to hold; scale the numbers down, or lower the 'rate'")
        # Rows written as text lose their names in a table.
        named = task.traced if task.traced is not None and len(task.traced) == len(examples) else examples
        steps = list(steps_of(training, named)) if task.is_traced else []
        notes = [_shortfall(training)] if training.errors and is_new else []
        network = network if self._is_plain else network.without_idle_tests()
        return Fit(Linear(task.concept, task.target, network), steps, notes)

    def _first(self, task: LearningTask, examples: Sequence[Example], budget: Budget) -> Network:
        names, counts = np.unique(_classes(examples), return_counts=True)
        classes = names[np.argsort(-counts, kind="stable")].tolist()
        positive = examples.positive if isinstance(examples, Table) else YES
        if len({*classes, positive} - {None}) <= 2:
            classes = [positive or classes[-1]]
        if isinstance(examples, Table):
            network = Network.blank((), (plain_inputs if self._is_plain else scaled_inputs)(examples.columns), classes)
        else:
            from conceptlearn.learners.perceptron.features import features

            network = Network.blank(*features(examples, task.background, budget), classes)
        network.thresholds[:] = self.chosen["threshold"]
        if self._first_weights and len(self._first_weights) != len(network.inputs):
            inputs = ", ".join(map(input_name, network.inputs[:12])) + (", …" if len(network.inputs) > 12 else "")
            counts_differ = f"{len(self._first_weights)} starting weights for {len(network.inputs)} inputs"
            raise InputError(f"there are {counts_differ}: {inputs or 'nothing is known of the examples'}")
        network.weights[:] = self._first_weights or 0
        return network

    def _widened(self, start: Linear, examples: Sequence[Example], classes: list[str]) -> Network:
        """The weights, with the names and the classes that are new."""
        network, inputs = start.network, list[Input]()
        if isinstance(examples, Table) and not network.head:
            measured = {on.attribute for on in network.inputs if isinstance(on, Measure)}
            columns = {name: column for name, column in examples.columns.items() if name not in measured}
            inputs = [on for on in plain_inputs(columns) if self._is_plain or not isinstance(on, Measure)]
        known = dict.fromkeys([*network.outcome_names(start.classes), *classes])
        return network.widened(inputs, known if len(known) > 2 else ())


def _training_set(task: LearningTask, batches: Sequence[Sequence[Example]], budget: Budget) -> Sequence[Example]:
    if not all(map(are_rows, batches)):
        return of_one_arity([example for batch in batches for example in batch])
    table = as_table(batches, task.concept, task.background)
    if isinstance(table.outcome, Numeric):
        raise InputError(f"a perceptron needs classes, but '{task.concept}' holds numbers; try --method tree")
    if len(table) > (rows := budget.scaled(_MAX_ROWS)):
        budget.cut_short(f"The perceptron learned from a sample of {rows:,} rows, which is its limit.{budget.advice}")
    for name, column in table.columns.items():
        if isinstance(column, Nominal) and np.count_nonzero(column.counts) > MAX_VALUES:
            budget.cut_short(f"The perceptron weighs only the {MAX_VALUES} commonest values of '{name}'.")
    return table.take(sampled(np.arange(len(table)), rows))


def _is_right(task: LearningTask, hypothesis: Linear, one: Sequence[Example]) -> bool:
    return bool(hypothesis.outcomes(indexed(one, task.background), None)[0] == _classes_in_target(task, one)[0])


def _classes_in_target(task: LearningTask, examples: Sequence[Example]) -> list[str]:
    """The classes, with a `.concept` example's yes or no in the words of the table that the model learned."""
    target = task.target
    if target is None or task.store.batches[-1][0].origin:
        return _classes(examples)
    if target.positive is None:
        raise InputError(f"{task.concept} has no positive class, so it learns only from rows of a table")
    names = {YES: target.positive, NO: next((name for name in target.classes if name != target.positive), NO)}
    return [name if name in target.classes else names.get(name, name) for name in _classes(examples)]


def _classes(examples: Sequence[Example]) -> list[str]:
    if isinstance(examples, Table) and examples.outcome is not None:
        return list(map(str, examples.outcome.terms()))
    return [YES if example.label else NO for example in examples]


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
