"""`Learner`: a method that turns a task into a hypothesis. It keeps neither the examples nor the result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, runtime_checkable

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.decision import Target
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term
from conceptlearn.hypotheses.base import Hypothesis, Statements
from conceptlearn.learners.example_store import ExampleSet, ExampleStore
from conceptlearn.learners.options import option_values
from conceptlearn.learners.subsampling import MEMORY, some_of_each, witnesses
from conceptlearn.logic.indexing import indexed
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

QUESTION = "question-"
"""How the name of a made-up example starts."""


class LearningTask(NamedTuple):
    """All that a learner is given about one concept."""

    concept: str
    store: ExampleStore
    background: Background
    target: Target | None = None
    given: Sequence[Block] = ()
    """Hand-written blocks to start from."""
    prior: Statements = Statements()
    """What was learned from examples that are gone."""
    is_complete: bool = False
    """Whether a whole lesson has just been given, rather than one more example."""
    traced: Sequence[Example] | None = None
    """The new examples, if the learner is to tell what they did."""

    @property
    def examples(self) -> Sequence[Example]:
        return self.store.kept(self.background, self.target)

    @property
    def is_traced(self) -> bool:
        return self.traced is not None

    def as_question(self, example: Example) -> Example:
        """A made-up example without its label, under a name that no training example has."""
        names = {kept.own_name for kept in self.store.distinct}
        name = next(name for n in range(1, len(names) + 2) if (name := f"{QUESTION}{n}") not in names)
        return Example(self.concept, None, example.facts, example.args, name, self.background)


class Fit(NamedTuple):
    """A learner's result. The limits that its search met are recorded in the budget."""

    hypothesis: Hypothesis
    steps: Sequence[Step] = ()
    notes: Sequence[str] = ()
    is_provisional: bool = False
    """Whether the hypothesis must be fitted to all the examples before it is used."""
    failure: NoAnswer | None = None
    """Why the steps led to no hypothesis, if they did not."""


@dataclass(frozen=True)
class Tags:
    """What a method can do and what it needs, so that no other code has to know it by name."""

    takes_classes: bool = False
    """It can learn a table that has no positive class."""
    takes_numbers: bool = False
    obeys_bias: bool = False
    uses_background: bool = True
    """It can use rules and facts beside a table."""
    trusts_labels: bool = False
    """It fits every example, and fails if it cannot."""
    is_incremental: bool = False
    """It is defined by what each example does in turn, so its lesson can be replayed."""
    traces_updates: bool = False
    """Its trace comes from `update`, one example at a time, rather than from `fit`."""
    is_batch: bool = False
    """It learns from the statistics of all its examples together. Its options are saved with its hypothesis."""
    is_lazy: bool = False
    """Its hypothesis is built from the examples whenever a model is loaded."""
    saves_examples: bool = False
    needs_all_examples: bool = False
    """Its hypothesis changes if any example is let go."""
    goes_on_without_examples: bool = False
    has_rules: bool = True


class Learner(ABC):
    """A new method is a subclass that gives `fit`, `update` and `restore`, and a line in the registry."""

    method: ClassVar[str]
    tags: ClassVar[Tags] = Tags()
    store_type: ClassVar[type[ExampleStore]] = ExampleSet
    options: ClassVar[Mapping[str, Any]] = {}
    """What a user may set, with the defaults."""
    is_doubtful = False
    """Whether it was picked though it did no better than guessing, so that a result which chance explains must go."""

    def __init__(self, settings: Mapping[str, Term] = {}, seed: int = 0, jobs: int = 1, memory: int = MEMORY) -> None:
        self.seed, self.jobs, self.memory = seed, jobs, memory
        self.settings = {name: value for name, value in settings.items() if name in self.options}
        """The options that the user set."""
        self.chosen = option_values(self.options, settings)
        """Every option's value."""
        self.check_options()

    def check_options(self) -> None:  # noqa: B027 (most options need no check beyond their type)
        """Raise `InputError` for a value that is out of range."""

    @abstractmethod
    def fit(self, task: LearningTask, budget: Budget) -> Fit:
        """A hypothesis for all the task's examples. Raises `NoAnswer` if there is none."""

    @abstractmethod
    def update(self, task: LearningTask, current: Hypothesis, example: Example, budget: Budget) -> Fit:
        """The current hypothesis, revised for an example that has just been added to the task."""

    @abstractmethod
    def restore(self, task: LearningTask, saved: Statements) -> Hypothesis:
        """The hypothesis that was saved as these statements. With none, it is the one before any example."""

    def fit_to(self, concept: str, examples: Sequence[Example], background: Background, budget: Budget) -> Hypothesis:
        """The hypothesis alone, for a caller that will not go on learning."""
        task = LearningTask(concept, self.store_type(concept, examples), background, is_complete=True)
        return self.fit(task, budget).hypothesis

    def is_whole(self, task: LearningTask) -> bool:
        """Whether the task has all the examples that its hypothesis came from."""
        return True

    def check_resumable(self, task: LearningTask) -> None:  # noqa: B027 (most methods can always go on)
        """Raise `InputError` if no example can be added to the task."""

    def refits_from_scratch(self, task: LearningTask) -> bool:
        """Whether an update is just another fit, which can wait until the hypothesis is needed."""
        return False

    def pivotal(self, task: LearningTask, hypothesis: Hypothesis) -> Iterable[int]:
        """The places of the examples that the hypothesis rests on, which a sample of them must keep."""
        examples, statements = task.examples, hypothesis.statements
        descriptions = [block.whole for block in statements.blocks]
        descriptions += [rule.description for rule in statements.rules if rule.name == task.concept]
        positive = np.array([bool(example.label) for example in examples])
        resting = witnesses(indexed(examples, task.background), positive, descriptions)
        return [*some_of_each(positive.tolist()), *resting]


@runtime_checkable
class ActiveLearner(Protocol):
    def suggest(self, task: LearningTask, hypothesis: Any, candidates: Sequence[Example]) -> Example | None:
        """The example most worth labelling: one of the candidates, or one that it makes up."""


@runtime_checkable
class AdviceTaker(Protocol):
    def take_advice(self, task: LearningTask) -> Fit:
        """Learn with no example at all."""


@runtime_checkable
class TableCondenser(Protocol):
    def condense(self, task: LearningTask, examples: Sequence[Example]) -> tuple[Sequence[Example], Fit] | None:
        """Rows that suffice in place of a new table, and the fit to that table alone. `None` keeps all the examples."""


def name_and_place(example: Example) -> str:
    """The example's name, and its file and line where that adds something."""
    place = example.place and f"{example.place.file}:{example.place.line}"
    return example.name if place in (None, example.name) else f"{example.name} ({place})"
