"""What a version space can tell, whether its examples are rows or scenes.

Every hypothesis in the space covers each positive and is certain to cover no negative. It lies
between a member of S and a member of G. The space has collapsed when S is empty after a positive.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from math import isclose
from typing import NamedTuple

from conceptlearn.core.conditions import Condition
from conceptlearn.core.definitions import Block
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index


class Vote(NamedTuple):
    """How many hypotheses cover an example and how many exclude it, or weights that stand in for those."""

    yes: float
    no: float
    is_exact: bool

    @property
    def is_yes(self) -> bool:
        """A tie is no, in whatever order the weights were summed."""
        return self.yes > self.no and (self.is_exact or not isclose(self.yes, self.no))


class VoteBasis(NamedTuple):
    """What the vote depends on that the blocks do not say."""

    is_of_scenes: bool
    is_counted: bool
    """Whether the hypotheses were few enough to count. Otherwise the vote is an estimate."""
    values: Mapping[str, Sequence[Term]]
    """By attribute, the values of the examples that tell hypotheses apart."""


class Capacity(NamedTuple):
    """The size of the hypothesis language, as a natural logarithm, and a bound on its VC dimension."""

    log_size: float | None
    dimension: int | None


class Electorate(ABC):
    """The hypotheses, as far as their verdicts and their vote need them."""

    @abstractmethod
    def answers(self, index: Index, among: Mask) -> tuple[Mask, Mask]:
        """Which examples every hypothesis covers, and on which they disagree."""

    @abstractmethod
    def votes(self, index: Index, among: Mask) -> list[Vote]: ...

    @property
    def wider_kinds(self) -> list[Condition]:
        """The hypotheses' conditions on kinds, which include those above the kinds that S names."""
        return []


class Space(Electorate):
    specific: list[Description]
    """S. It is empty before the first positive, when the concept may cover nothing."""
    has_collapsed: bool

    @abstractmethod
    def general(self) -> Iterator[Description]:
        """G, lazily. Raises `TooMuchWork` if the next member is too hard to find."""

    @property
    @abstractmethod
    def count(self) -> int | None: ...

    @property
    @abstractmethod
    def capacity(self) -> Capacity: ...

    @abstractmethod
    def blocks(self, concept: str) -> list[Block]:
        """For each member of S: what the negatives demand as `must`, and the rest of it as `usually`."""

    @property
    @abstractmethod
    def basis(self) -> VoteBasis: ...

    @abstractmethod
    def essential(self) -> list[int]:
        """The places of some examples that alone give the same space, or that collapse it."""

    @abstractmethod
    def questions(self, concept: str) -> Sequence[Example]:
        """Made-up examples, among which is a good one to ask about."""
