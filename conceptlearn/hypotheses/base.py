"""`Hypothesis`: the definition of one concept, as a value that is asked, printed, saved, drawn and exported."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import Condition
from conceptlearn.core.decision import Decision, Target
from conceptlearn.core.definitions import Block, Rival, Rule
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.terms import Term
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.core.weights import Weights
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index

INSTEAD = "learn with --method rules or tree"
"""The advice for a hypothesis that an export cannot say."""


class Statements(NamedTuple):
    """A hypothesis as statements of the `.concept` language, which is how it is saved."""

    blocks: Sequence[Block] = ()
    rules: Sequence[Rule] = ()
    decisions: Sequence[Decision] = ()
    weights: Sequence[Weights] = ()
    settings: Mapping[str, Term] = {}
    rivals: Sequence[Rival] = ()


class RowTests(NamedTuple):
    """A row is positive if it meets one of the `alternatives`: certainly or, with `possibly`, but for unknowns."""

    alternatives: Sequence[tuple[Condition, ...]]
    possibly: bool


@dataclass(frozen=True, eq=False)
class Hypothesis(ABC):
    concept: str

    is_summarized: ClassVar[bool] = False
    """Whether its text is a summary in comments, rather than statements that can be read back."""
    has_theory: ClassVar[bool] = False
    """Whether its answers depend on the background's own rules for the concept."""

    @property
    @abstractmethod
    def statements(self) -> Statements:
        """Its definition, without the `settings`, which may take longer to work out."""

    @property
    @abstractmethod
    def conditions(self) -> list[Condition]:
        """Everything that it asks of an example."""

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def predict(self, index: Index, among: Mask | None) -> Mask:
        """Which examples it predicts to be positive. Only those `among` the asked need be right."""

    @abstractmethod
    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        """The verdict and reason for each of the asked examples, by its number."""

    @abstractmethod
    def __str__(self) -> str: ...

    def as_rules(self, vocabulary: Vocabulary) -> list[Rule]:
        """Rules that hold where it says yes, in a world without unknowns. Raises `NotExpressible` if there are none."""
        raise NotExpressible(f"it has no rules; {INSTEAD}")

    def as_row_tests(self) -> RowTests:
        """Where it says yes among the rows of a table. Raises `NotExpressible` if tests on columns cannot say it."""
        raise NotExpressible(f"it is not a set of tests on columns; {INSTEAD}")

    @property
    def settings(self) -> Mapping[str, Term]:
        """What else is saved with its statements."""
        return {}

    @property
    def gives_classes(self) -> bool:
        """Whether its outcomes and verdicts are a table's classes or numbers, rather than true and false."""
        return False

    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]:
        """Each example's class or number, if it `gives_classes`."""
        return self.predict(index, among)

    def undecided(self, index: Index) -> Mask:
        """The examples whose label would teach its learner something, even if it guessed that label."""
        return np.zeros(index.size, bool)

    def with_target(self, target: Target) -> Self:
        """The same hypothesis, told what the classes of its table are."""
        return self

    @property
    def is_vote(self) -> bool:
        """Whether several hypotheses vote on its predictions."""
        return False

    @property
    def trusts_theory(self) -> bool:
        """Whether it `has_theory`, and says yes wherever that does."""
        return False

    @property
    def printed_rules(self) -> Sequence[Rule]:
        return self.statements.rules

    @property
    def needs_its_method(self) -> bool:
        """Whether its text would give other answers if it were read as hand-written."""
        return False

    @property
    def as_background(self) -> Sequence[Rule]:
        """Rules by which another concept can use this one."""
        return [block.as_rule(block.expected) for block in self.statements.blocks if block.head]

    def report(self) -> dict[str, object]:
        """What it adds to the JSON of `learn`."""
        return {}


@runtime_checkable
class PacBounded(Protocol):
    """A hypothesis from a language of known capacity, for which PAC bounds hold (Valiant 1984)."""

    def examples_needed(self, error: float, confidence: float) -> int: ...

    def error_bound(self, examples: int, confidence: float) -> float: ...
