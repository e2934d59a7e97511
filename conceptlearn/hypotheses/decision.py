"""Hypotheses that choose among classes or give numbers, and among them the decision list and the decision tree."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.attribute_value import NO, YES
from conceptlearn.core.conditions import Condition, Not, substituted, variables
from conceptlearn.core.decision import Case, Decision, Leaf, Target
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.terms import Variable, spell
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses.base import Hypothesis, Statements
from conceptlearn.matching import decisions
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index


def classes_for(concept: str, target: Target | None) -> Target:
    """A table's own target or, for examples that are positive and negative, one with the classes yes and no."""
    return target or Target(concept, (YES, NO), YES)


@dataclass(frozen=True, eq=False)
class Classifier(Hypothesis):
    """Without a `target` it was learned from positives and negatives, and its classes stand for true and false."""

    target: Target | None

    @abstractmethod
    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]: ...

    @abstractmethod
    def _class_verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        """The verdicts, each with a class or a number as its prediction."""

    @property
    def classes(self) -> Target:
        return classes_for(self.concept, self.target)

    @property
    def gives_classes(self) -> bool:
        return self.target is not None

    def with_target(self, target: Target) -> Self:
        return replace(self, target=target)

    def predict(self, index: Index, among: Mask | None) -> Mask:
        return np.asarray(self.outcomes(index, among) == self.classes.positive)

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        verdicts = self._class_verdicts(index, among)
        if self.gives_classes:
            return verdicts
        return {at: replace(verdict, prediction=verdict.prediction == YES) for at, verdict in verdicts.items()}


@dataclass(frozen=True, eq=False)
class DecisionList(Classifier):
    """A `predict` block. There is none before the first example."""

    decisions: Sequence[Decision] = ()

    @property
    def statements(self) -> Statements:
        return Statements(decisions=self.decisions)

    @property
    def conditions(self) -> list[Condition]:
        return [condition for it in self.decisions for _, case in it.walk() for condition in case.conditions]

    @property
    def size(self) -> int:
        return sum(decision.size for decision in self.decisions)

    @property
    def is_vote(self) -> bool:
        return len(self.decisions) > 1

    @property
    def needs_its_method(self) -> bool:
        """A hand-written `predict` gives the classes yes and no, where this gives true and false."""
        return not self.gives_classes and bool(self.decisions)

    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]:
        if not self.decisions:
            return np.full(index.size, NO, object)
        return decisions.outcomes(index, self.decisions[0], among).predictions

    def _class_verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        return decisions.verdicts(index, self.decisions[0], among, self.classes) if self.decisions else {}

    def as_rules(self, vocabulary: Vocabulary) -> list[Rule]:
        positive = self.classes.positive
        values = {leaf.value for decision in self.decisions for leaf in decision.outcomes}
        if positive is None or (self.target is None and not values <= {YES, NO}):
            raise NotExpressible(f"{spell(self.concept)} is a class or a number, not true or false")
        return [Rule(self.concept, it.head, way) for it in self.decisions for way in _ways(it, it.cases, (), positive)]

    def __str__(self) -> str:
        return "\n".join(map(str, self.decisions)) or f"# Nothing is known of {self.concept}: there is no example."


class DecisionTree(DecisionList):
    @property
    def size(self) -> int:
        return sum(decision.leaves for decision in self.decisions)


class WrittenDecision(DecisionList):
    """A hand-written or printed `predict`. It gives the values of its leaves, whether or not it has a target."""

    @property
    def gives_classes(self) -> bool:
        return True

    def _class_verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        return decisions.verdicts(index, self.decisions[0], among, self.target)


def _ways(
    decision: Decision, cases: Sequence[Case], above: tuple[Condition, ...], positive: str
) -> Iterator[tuple[Condition, ...]]:
    """To each positive leaf: the conditions that are met, and a `not` for each case that is passed over."""
    passed: tuple[Condition, ...] = ()
    for case in cases:
        met = (*above, *case.conditions)
        if not isinstance(case.then, Leaf):
            yield from ((*way, *passed) for way in _ways(decision, case.then, met, positive))
        elif case.then.value == positive:
            yield *met, *passed
        goes_on = not _chosen(above, decision).isdisjoint(_chosen(case.conditions, decision))
        failed = met if goes_on else case.conditions
        apart = {old: Variable(f"{old.name} {len(above)} {len(passed)}") for old in _chosen(failed, decision)}
        passed += (Not(tuple(substituted(condition, apart) for condition in failed)),)


def _chosen(conditions: Sequence[Condition], decision: Decision) -> set[Variable]:
    return {variable for condition in conditions for variable in variables(condition) if variable not in decision.head}
