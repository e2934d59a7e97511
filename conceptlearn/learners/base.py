"""What every learner can do. One learner learns one concept."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition
from conceptlearn.core.decision import Decision, Target
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.description import Description
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.weights import Weights
from conceptlearn.learners.options import option_values
from conceptlearn.learners.subsampling import MEMORY, some_of_each, witnesses
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching import verdicts
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover_any
from conceptlearn.matching.index import Index
from conceptlearn.matching.single_row import all_met, cells_of
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step, trace_text


@dataclass(frozen=True)
class Start:
    """Where a learner begins: with nothing, with `given` hand-written blocks, or with a saved model's state."""

    concept: str
    background: Background
    given: Sequence[Block] = ()
    examples: Sequence[Example] = ()
    blocks: Sequence[Block] | None = None
    rules: Sequence[Rule] = ()
    settings: Mapping[str, Term] = field(default_factory=dict)
    decisions: Sequence[Decision] = ()
    target: Target | None = None
    seed: int = 0
    jobs: int = 1
    weights: Sequence[Weights] = ()
    memory: int = MEMORY
    is_whole: bool = False
    """Whether the definition came from these examples alone, and so can be learned again from them."""
    is_doubtful: bool = False
    """Whether a definition that chance explains is to give way to a constant."""


class Learner(ABC):
    """Keeps its examples, and works out its definition from them when that is next needed.

    A change that raises an error leaves the learner as it was.
    """

    method: ClassVar[str]
    saves_examples: ClassVar[bool] = True
    can_thin: ClassVar[bool] = True
    """Whether its definition stands when some of its examples go."""
    prints_definition: ClassVar[bool] = True
    """Whether its text is its definition, rather than a summary in comments."""
    takes_classes: ClassVar[bool] = False
    """Whether it can learn a table that has no positive class."""
    takes_numbers: ClassVar[bool] = False
    """Whether it can learn a table's column of numbers."""
    options: ClassVar[Mapping[str, Any]] = {}
    """What a user may set, with the defaults. `chosen` has their values."""

    def __init__(self, start: Start) -> None:
        self.concept, self.background, self.given = start.concept, start.background, tuple(start.given)
        self.target, self.seed, self.jobs = start.target, start.seed, start.jobs
        self.memory_limit, self.chosen_by_user = (
            start.memory,
            {name: it for name, it in start.settings.items() if name in self.options},
        )
        self.chosen = option_values(self.options, start.settings)
        self._examples = dict.fromkeys(start.examples)
        self._unlisted: Sequence[Example] = ()
        self.trace: list[Step] = []
        self.refused: dict[Example, None] = {}
        """The examples that `observe` could not fit. Retracting another gives them a new chance."""
        self.notes: list[str] = []
        self.budget = Budget()
        self._blocks = list(start.given if start.blocks is None else start.blocks)
        self._is_fitted = start.blocks is not None or not start.examples

    @abstractmethod
    def _step(self, example: Example) -> list[Step]:
        """Revise `_blocks` for the example, which is the last of `examples`."""

    @abstractmethod
    def _settled(self) -> list[Block]:
        """The definition that all the examples give."""

    @property
    def examples(self) -> dict[Example, None]:
        """In the order in which they came. A table's rows become examples only when this is asked for."""
        if self._unlisted:
            self._examples, self._unlisted = self._examples | dict.fromkeys(self._unlisted), ()
        return self._examples

    @property
    def kept(self) -> Sequence[Example]:
        """What a copy of the learner starts from."""
        return list(self.examples)

    @property
    def count(self) -> int:
        return len(self._examples) + len(self._unlisted)

    @property
    def is_whole(self) -> bool:
        """Whether it has the examples that its definition came from."""
        return True

    def pivotal(self) -> Iterable[int]:
        """Which of the `kept` examples its conditions rest on."""
        kept = self.kept
        positive = np.array([bool(example.label) for example in kept])
        resting = witnesses(indexed(kept, self.background), positive, self._descriptions())
        return [*some_of_each(positive.tolist()), *resting]

    def _descriptions(self) -> list[Description]:
        return [block.whole for block in self._blocks]

    def keep_only(self, examples: Sequence[Example]) -> None:
        """Let the others go. The definition stays as it is."""
        self._examples, self._unlisted = dict.fromkeys(examples), ()

    def sequential_covering(self, examples: Sequence[Example]) -> Learner:
        """Another learner like this one, which has learned from these examples instead."""
        start = Start(self.concept, self.background, self.given, settings=self.chosen_by_user, target=self.target)
        learner = type(self)(replace(start, seed=self.seed, jobs=self.jobs, memory=self.memory_limit))
        learner.learn(examples, self.background, Budget(), trace=False)
        return learner

    def undecided(self, index: Index) -> Mask:
        """The examples to which it would say `maybe`, where that means that they would teach it something."""
        return verdicts.answers(index, self.blocks)[1]

    @property
    def decisions(self) -> list[Decision]:
        """The `predict` blocks, for a method whose definition they are."""
        return []

    @property
    def weights(self) -> list[Weights]:
        """The `weights` statements, for a method whose definition they are."""
        return []

    @property
    def gives_classes(self) -> bool:
        """Whether `outcomes` and `verdicts` give classes or numbers, rather than true and false."""
        return bool(self.decisions)

    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]:
        """Each example's class or number, if the learner `gives_classes`."""
        return self.predictions(index, among)

    @property
    def blocks(self) -> list[Block]:
        self.refit()
        return self._blocks

    @property
    def rules(self) -> list[Rule]:
        """The learned rules, for a method whose definition is rules."""
        return []

    @property
    def printed(self) -> list[Rule]:
        """The rules that its text shows."""
        return self.rules

    @property
    def needs_negatives(self) -> bool:
        """Whether it would say yes to everything if it learned from positives alone."""
        return False

    @property
    def needs_its_method(self) -> bool:
        """Whether its definition would give other answers if it were read as hand-written."""
        return False

    @property
    def as_background(self) -> list[Rule]:
        """Rules by which another concept can use this one."""
        return [block.as_rule(block.expected) for block in self.blocks if block.head]

    @property
    def settings(self) -> Mapping[str, Term]:
        """What else a saved model has to remember."""
        return {}

    @property
    def conditions(self) -> list[Condition]:
        return [condition for block in self.blocks for condition in block.whole.conditions]

    def take_advice(self) -> None:
        """Learn with no example at all."""
        raise InputError(f"{self.method} needs examples to learn from")

    def refit(self) -> None:
        if self._is_fitted:
            return
        before, self._blocks = self._blocks, self._settled()
        self._is_fitted = True
        if self.trace and set(before) != set(self._blocks):
            text = "\n".join(map(str, self._blocks))
            self.trace.append(Step("search", None, f"a search over all the examples replaces the model\n{text}"))

    def learn(self, examples: Sequence[Example], background: Background, budget: Budget, trace: bool) -> None:
        """Take many examples: at once or, with `trace`, one by one."""
        with self._undone_on_error():
            self.budget = budget
            self._rest_on(background)
            if trace:
                self._tell(examples)
            else:
                self._keep_all(examples)
            self.refit()
            self.budget = Budget()

    def _keep_all(self, examples: Sequence[Example]) -> None:
        for example in examples:
            self._keep(example)

    def _tell(self, examples: Sequence[Example]) -> None:
        for example in examples:
            self._take(example)

    def _take(self, example: Example) -> list[Step]:
        steps = self._step(example) if self._keep(example) else [Step("no change", example, "it has been seen before")]
        self.trace += steps
        return steps

    def observe(self, example: Example, background: Background) -> list[Step]:
        try:
            with self._undone_on_error():
                self._rest_on(background)
                return self._take(example)
        except NoAnswer:
            self.refused[example] = None
            raise

    def retract(self, examples: Iterable[Example]) -> None:
        for example in examples:
            del (self.examples if example in self.examples else self.refused)[example]
        self._is_fitted = False
        self.refit()
        for example in list(self.refused):
            del self.refused[example]
            with suppress(NoAnswer):
                self.observe(example, self.background.joined(example.background))

    def suggest(self, asks: Sequence[Example]) -> Example | None:
        """The example most worth labelling: here, the first of the `asks` that is undecided."""
        found = self.verdicts(indexed(asks, self.background), np.ones(len(asks), bool))
        return next((asks[at] for at, verdict in found.items() if verdict.answer == "maybe"), None)

    def _as_question(self, example: Example) -> Example:
        names = {kept.own_name for kept in self.examples}
        name = next(name for n in range(1, len(names) + 2) if (name := f"question-{n}") not in names)
        return Example(self.concept, None, example.facts, example.args, name, self.background)

    def examples_needed(self, error: float, confidence: float) -> int:
        raise self._no_bound()

    def error_bound(self, confidence: float) -> float:
        raise self._no_bound()

    def _no_bound(self) -> InputError:
        return InputError(f"the PAC bound is for a version space; {self.method} has no bounded language")

    def report(self) -> dict[str, object]:
        """What the method adds to the JSON of `learn`."""
        return {}

    def _plainly_fits(self, blocks: Sequence[Block], example: Example) -> bool:
        """Whether it is a row that can be seen to fit without the matcher."""
        if (cells := cells_of(example, self.background)) is None:
            return False
        vocabulary = self.background.vocabulary
        if example.label:
            return any(not block.head and all_met(block.whole.conditions, cells, vocabulary) for block in blocks)
        return all(all_met(block.required.conditions, cells, vocabulary) is False for block in blocks)

    def _fits(self, blocks: Sequence[Block], example: Example) -> bool:
        if self._plainly_fits(blocks, example):
            return True
        index = indexed([example], self.background)
        if example.label:
            return bool(cover_any(index, (block.whole for block in blocks), possibly=True)[0])
        return not any(mask[0] for mask in verdicts.answers(index, blocks))

    def predictions(self, index: Index, among: Mask | None) -> Mask:
        return verdicts.predictions(index, self.blocks, among)

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        return verdicts.verdicts(index, self.blocks, among)

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)

    def __str__(self) -> str:
        return (
            "\n".join(map(str, self.blocks))
            or f"# Nothing is known to be {self.concept}: there is no positive example."
        )

    def _rest_on(self, background: Background) -> None:
        """A new kind or a new fact of the world may change what the kept examples mean."""
        before, self.background = self.background, background
        if background is not before and self.examples and _changes_meaning(before, background):
            self._is_fitted = False
            self.refit()

    def _keep(self, example: Example) -> bool:
        if example.label is None:
            raise InputError(f"{example.name} has no label, so nothing can be learned from it", example.place)
        first = next(iter(self.examples), None)
        arity = len(first.args) if first else len(self.given[0].head) if self.given else len(example.args)
        if len(example.args) != arity:
            message = f"{self.concept} has {arity} arguments elsewhere, but {len(example.args)} here"
            raise InputError(message, example.place)
        if example in self.examples:
            return False
        self.examples[example] = None
        self._is_fitted = False
        return True

    @contextmanager
    def _undone_on_error(self) -> Iterator[None]:
        count, state = len(self.examples), dict(vars(self))
        steps = len(self.trace)
        try:
            yield
        except BaseException as error:
            if isinstance(error, NoAnswer):
                error.trace = trace_text(self.trace[steps:])
            vars(self).update(state)
            while len(self.examples) > count:
                self.examples.popitem()
            del self.trace[steps:]
            raise


def _changes_meaning(before: Background, after: Background) -> bool:
    """New attributes alone, which most new examples bring, are not worth a search."""
    return replace(before.vocabulary, attributes={}) != replace(after.vocabulary, attributes={}) or (
        (len(before.world), len(before.rules)) != (len(after.world), len(after.rules))
    )


def name_and_place(example: Example) -> str:
    """The example's name, and its file and line where that adds something."""
    place = example.place and f"{example.place.file}:{example.place.line}"
    return example.name if place in (None, example.name) else f"{example.name} ({place})"
