"""A learner whose definition is `predict` blocks: many classes, or numbers. It saves examples only if asked to."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.attribute_value import NO, YES, are_rows, as_table
from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition
from conceptlearn.core.decision import Decision, Target
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.table import Nominal, Table
from conceptlearn.core.terms import Term
from conceptlearn.core.verdict import Verdict
from conceptlearn.learners.base import Learner, Start
from conceptlearn.learners.significance import constant_if_lucky
from conceptlearn.learners.subsampling import some_of_each
from conceptlearn.learners.table_bias import with_allowed_columns
from conceptlearn.matching import decisions
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

_MAX_RETOLD = 50


class DecisionLearner(Learner):
    """A subclass gives `_decided`, and adds to `trace` while `is_tracing`.

    Its `outcomes` and `verdicts` always speak in classes. For `.concept` examples those are yes and no,
    which the model turns into true and false.
    """

    saves_examples = False
    takes_classes = True

    def __init__(self, start: Start) -> None:
        super().__init__(start)
        self.is_tracing, self._is_doubtful = False, start.is_doubtful
        self.remarks: list[str] = []
        """What a reader should know about the latest definition. `learn` makes them notes."""
        self._latest: list[Example] = []
        """The last of the batches, while examples are being added to it."""
        self._batches: tuple[Sequence[Example], ...] = (start.examples,) if start.examples else ()
        self._decisions = list(start.decisions)
        self._is_cut_off = bool(start.decisions) and not start.examples

    @abstractmethod
    def _decided(self, table: Table) -> list[Decision]:
        """The definition for the rows. Their `outcome` is classes or numbers, and none is unknown."""

    def _decided_on_scenes(self, examples: Sequence[Example]) -> list[Decision]:
        """The definition for examples that are more than rows, with the classes yes and no."""
        example = next(example for example in examples if not are_rows([example]))
        message = f"{self.method} learns from rows of attributes, but {example.name} has objects or arguments"
        raise InputError(f"{message}; try --method rules", example.place)

    def _flags(self, table: Table) -> Sequence[tuple[tuple[Condition, ...], Mask]]:
        """What the background says of the rows, as conditions and the rows that meet them."""
        if not (self.background.rules or self.background.world or self.background.functions):
            return ()
        from conceptlearn.learners.propositionalization import background_flags

        return background_flags(table, self.background, self.budget)

    @property
    def decisions(self) -> list[Decision]:
        self.refit()
        return self._decisions

    @property
    def gives_classes(self) -> bool:
        return True

    @property
    def examples(self) -> dict[Example, None]:
        return dict.fromkeys(chain(*self._batches))

    @property
    def kept(self) -> Sequence[Example]:
        """Rows come as one table, which does not hold on to the tables that they came in."""
        if len(self._batches) > 1 and all(
            isinstance(it, Table) or all(e.origin and not e.own_name for e in it) for it in self._batches
        ):
            self._batches = (as_table(self._batches, self.concept, self.background),)
        return self._batches[0] if len(self._batches) == 1 else list(chain(*self._batches))

    @property
    def count(self) -> int:
        return sum(map(len, self._batches))

    @property
    def is_whole(self) -> bool:
        return not self._is_cut_off

    def pivotal(self) -> Iterable[int]:
        kept = self.kept
        if not isinstance(kept, Table):
            return some_of_each(example.label for example in kept)
        return some_of_each(kept.outcome.codes.tolist()) if isinstance(kept.outcome, Nominal) else ()

    def keep_only(self, examples: Sequence[Example]) -> None:
        self._batches = (examples,)
        self._is_fitted &= self.can_thin

    def undecided(self, index: Index) -> Mask:
        return np.zeros(index.size, bool)

    @property
    def settings(self) -> Mapping[str, Term]:
        return self.chosen_by_user

    @property
    def needs_negatives(self) -> bool:
        return self.target is None

    @property
    def needs_its_method(self) -> bool:
        """A hand-written `predict` gives the classes yes and no, where this gives true and false."""
        return self.target is None and bool(self.decisions)

    @property
    def conditions(self) -> list[Condition]:
        return [condition for it in self.decisions for _, case in it.walk() for condition in case.conditions]

    @property
    def size(self) -> int:
        return sum(decision.size for decision in self.decisions)

    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]:
        if not self.decisions:
            return np.full(index.size, NO, object)
        return decisions.outcomes(index, self.decisions[0], among).predictions

    def predictions(self, index: Index, among: Mask | None) -> Mask:
        return np.asarray(self.outcomes(index, among) == self.aim.positive)

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        return decisions.verdicts(index, self.decisions[0], among, self.aim) if self.decisions else {}

    @property
    def aim(self) -> Target:
        """The table's target or, for `.concept` examples, one with the classes yes and no."""
        return self.target or Target(self.concept, (YES, NO), YES)

    def learn(self, examples: Sequence[Example], background: Background, budget: Budget, trace: bool) -> None:
        with self._undone_on_error():
            self.budget, self.is_tracing = budget, trace
            self._add(examples, background)
            self.refit()
            self.notes += self.remarks
            self.budget, self.is_tracing = Budget(), False

    def observe(self, example: Example, background: Background) -> list[Step]:
        """In a long lesson one example seldom changes anything, so the learning waits until the model is used."""
        is_long = bool(self._batches) and (self._batches[-1] is self._latest or self.count >= _MAX_RETOLD)
        is_sound = is_long and (example.label is not None or example.origin) and self._is_like_the_rest(example)
        if not (is_sound and self._can_wait):
            return self._observed(example, background)
        if self._batches[-1] is not self._latest:
            self._latest = []
            self._batches = (*self._batches, self._latest)
        self._latest.append(example)
        self.background, self._is_fitted = background, False
        self.trace.append(step := Step("keep", example, "it counts when the model is next used"))
        return [step]

    def _is_like_the_rest(self, example: Example) -> bool:
        first = self._batches[0]
        return len(example.args) == (0 if isinstance(first, Table) else len(first[0].args))

    @property
    def _can_wait(self) -> bool:
        return True

    def _observed(self, example: Example, background: Background) -> list[Step]:
        with self._undone_on_error():
            before = self.decisions
            self._add([example], background)
            if _shapes(before) == _shapes(self.decisions):
                steps = [Step("no change", example, "the model stands, with new counts")]
            else:
                steps = [Step("revise", example, f"\n{self}")]
            self.trace += steps
            return steps

    def retract(self, examples: Iterable[Example]) -> None:
        names = {example.name for example in examples}
        left = ([example for example in batch if example.name not in names] for batch in self._batches)
        self._batches, self._is_fitted = tuple(filter(None, left)), False
        self.refit()

    def _add(self, examples: Sequence[Example], background: Background) -> None:
        if self._is_cut_off:
            message = f"a saved {self.method} model keeps no examples, so learn {self.concept} afresh"
            raise InputError(f"{message} from all the files; with --memory N it keeps them, and can be resumed")
        for example in () if isinstance(examples, Table) else examples:
            if example.label is None and not example.origin:
                raise InputError(f"{example.name} has no label, so nothing can be learned from it", example.place)
        self._batches, self.background, self._is_fitted = (*self._batches, examples), background, False

    def _step(self, example: Example) -> list[Step]:
        return self.observe(example, self.background)

    def _settled(self) -> list[Block]:
        if not self._batches:
            self._decisions = []
        elif all(map(are_rows, self._batches)):
            table = replace(as_table(self._batches, self.concept, self.background), background=self.background)
            self._decisions = self._decided(table := with_allowed_columns(table, self.background))
            if self._is_doubtful and (constant := constant_if_lucky(self._decisions[0], table)):
                self._decisions, self.remarks = [constant], []
                if self.is_tracing:
                    self.trace.append(Step("prune", None, "every case goes, since chance explains them"))
        else:
            self._decisions = self._decided_on_scenes(of_one_arity(self.kept))
        return []

    @contextmanager
    def _undone_on_error(self) -> Iterator[None]:
        state, steps = dict(vars(self)), len(self.trace)
        try:
            yield
        except BaseException:
            vars(self).update(state)
            del self.trace[steps:]
            raise

    def __str__(self) -> str:
        return "\n".join(map(str, self.decisions)) or f"# Nothing is known of {self.concept}: there is no example."


def _shapes(found: Sequence[Decision]) -> list[object]:
    """What the decisions say, without their counts."""
    return [(path.conditions, path.leaf.value) for decision in found for path in decision.rules()]


def of_one_arity(examples: Sequence[Example]) -> Sequence[Example]:
    arity = len(examples[0].args)
    if odd := next((example for example in examples if len(example.args) != arity), None):
        raise InputError(f"{odd.concept} has {arity} arguments elsewhere, but {len(odd.args)} here", odd.place)
    return examples
