"""Plan traces: the states that an agent observed, and the steps between them."""

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass
from typing import TypeAlias

from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import Call
from conceptlearn.core.terms import Fact


@dataclass(frozen=True, slots=True)
class Glimpse:
    """A partly observed state. Any fact that it does not list is unknown, or false if it lists the `unknown` ones."""

    true: Set[Fact] = frozenset()
    false: Set[Fact] = frozenset()
    unknown: Set[Fact] | None = None


Observed: TypeAlias = Set[Fact] | Glimpse | None
"""A whole state, a part of one, or `None` where nobody looked."""


def true_in(state: Observed) -> frozenset[Fact]:
    return frozenset(state.true if isinstance(state, Glimpse) else state or ())


@dataclass(frozen=True)
class Trace:
    """Step `i` is tried in state `i` and leads to state `i + 1`. Those whose `i` is in `failed` change nothing.

    A step is `None` where nobody saw what was done.
    """

    states: Sequence[Observed]
    steps: Sequence[Call | None]
    failed: Collection[int] = frozenset()
    name: str = ""
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if len(self.states) != len(self.steps) + 1:
            raise InputError(f"a trace has one more state than steps, not {len(self.states)} and {len(self.steps)}")
        if not all(type(at) is int and 0 <= at < len(self.steps) for at in self.failed):
            raise InputError("a trace's `failed` holds the positions of its failed steps, counted from 0")
