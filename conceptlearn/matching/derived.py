"""What the matcher needs of whoever runs the rules."""

from collections.abc import Sequence
from typing import Protocol

from conceptlearn.core.conditions import Condition
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.relation import Relation


class Derived(Protocol):
    @property
    def offered(self) -> Sequence[tuple[str, int]]:
        """The derived predicates that a learner may use."""

    @property
    def limits(self) -> Sequence[str]:
        """A clause for each derived predicate of which a learner is offered a part, or nothing."""

    def defines(self, name: str, arity: int) -> bool: ...

    def relation(self, name: str, arity: int, possibly: bool) -> Relation:
        """The stated facts of a predicate that it `defines`, and those that follow."""

    def asks(self, condition: Condition) -> bool:
        """Whether the condition's facts cannot be listed, so that only `answers` can judge it."""

    def subjects(self, condition: Condition) -> Relation | None:
        """For a link that is asked about only because it is large, the nodes that may stand first in it."""

    def answers(self, condition: Condition, questions: Bindings, possibly: bool) -> Bindings: ...
