"""The nearest-neighbour learner (Cover and Hart 1967). Its examples are its model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from conceptlearn.core.attribute_value import NO, are_rows, as_table, with_outcome
from conceptlearn.core.background import Background
from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.decision import Target
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, Term, spell
from conceptlearn.hypotheses.base import Hypothesis, Statements
from conceptlearn.hypotheses.decision import classes_for
from conceptlearn.hypotheses.nearest.instances import Instances
from conceptlearn.hypotheses.nearest.neighbour_index import NeighbourIndex
from conceptlearn.learners.base import Fit, LearningTask
from conceptlearn.learners.decision_learner import BatchLearner
from conceptlearn.learners.example_store import ExampleBatches, of_one_arity
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step


class InstanceStore(ExampleBatches):
    """A table's row is kept with its class or number as one more attribute, named after the target."""

    @property
    def distinct(self) -> Collection[Example]:
        return dict.fromkeys(with_outcome(example) for batch in self.batches for example in batch)

    def add(self, example: Example) -> bool:
        kept = self.distinct
        super().add(example)
        of_one_arity([*list(kept)[:1], example])
        self._set(list(self.distinct))
        return len(self) > len(kept)

    def as_they_came(self, background: Background) -> Sequence[Example]:
        return super().kept(background, None)

    def kept(self, background: Background, target: Target | None) -> Sequence[Example]:
        """Saved rows lead back to a table, which is where other methods look for their classes."""
        if isinstance(kept := self.as_they_came(background), Table) or target is None:
            return kept
        examples = list(map(replace, self.distinct))
        if examples and are_rows(examples):
            table = as_table([examples], self.concept, background)
            table = table.aimed(self.concept, _outcome_column(examples, target), target.positive)
            for at, example in enumerate(examples):
                object.__setattr__(example, "origin", (table, at))
        return examples


class Nearest(BatchLearner):
    method = "nearest"
    tags = replace(
        BatchLearner.tags,
        takes_numbers=True,
        uses_background=False,
        is_lazy=True,
        saves_examples=True,
        needs_all_examples=True,
        has_rules=False,
    )
    store_type = InstanceStore
    options: ClassVar[Mapping[str, Any]] = {"neighbours": 0}

    def check_options(self) -> None:
        if self.chosen["neighbours"] < 0:
            raise InputError("the option 'neighbours' is 1 or more, or 0 to have it chosen")

    def fit(self, task: LearningTask, budget: Budget) -> Fit:
        store = task.store
        assert isinstance(store, InstanceStore)
        if not len(store):
            return Fit(self.restore(task, Statements()))
        of_one_arity([e for batch in store.batches for e in (batch[:1] if isinstance(batch, Table) else batch)])
        examples = store.as_they_came(task.background)
        if not isinstance(examples, Table) or (outcome := examples.outcome) is None:
            examples = list(store.distinct)
            outcome = _outcome_column(examples, task.target)
        memory = NeighbourIndex(examples, outcome, task.background, self.chosen["neighbours"])
        if task.is_complete:
            for sentence in memory.scenes.limits(memory.count) if memory.rows is None else memory.limits:
                budget.cut_short(sentence)
        step = Step("keep", None, f"{len(task.traced or ()):,} examples, each with its label")
        return Fit(Instances(task.concept, task.target, memory), [step])

    def update(self, task: LearningTask, current: Hypothesis, example: Example, budget: Budget) -> Fit:
        step = Step("keep", example, f"as {spell(_outcome(with_outcome(example), task.target))}")
        return Fit(current, [step], is_provisional=True)


def _outcome_column(examples: Sequence[Example], target: Target | None) -> Column:
    outcomes = [_outcome(example, target) for example in examples]
    if target and not target.classes and all(isinstance(outcome, int | float) for outcome in outcomes):
        return Numeric(np.array(outcomes, float))
    names, codes = np.unique(list(map(str, outcomes)), return_inverse=True)
    return Nominal(tuple(names.tolist()), codes.astype(np.int32))


def _outcome(example: Example, target: Target | None) -> Term:
    """The class or number that the example states, or else the class that its label means."""
    concept = example.concept
    for name, args in example.facts if target or example.own_name else ():
        if name == concept and len(args) == 2 and args[0] == IT:
            return args[1]
    target = classes_for(concept, target)
    if target.positive is None:
        message = f"{example.name} needs a value for {concept}, as in [{spell_name(concept)} = …]"
        raise InputError(message, example.place)
    return target.positive if example.label else next((it for it in target.classes if it != target.positive), NO)
