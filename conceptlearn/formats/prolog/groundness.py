"""Groundness analysis: which variables have values when a goal is reached, however its clause is called."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from conceptlearn.core.conditions import variables_in
from conceptlearn.core.terms import Compound, Term, Variable


class Groundness:
    """The `sure` variables are ground. The `unsure` ones may or may not have a value. Any other has none."""

    def __init__(self, unsure: Iterable[Variable] = ()) -> None:
        self.sure, self.unsure = set[Variable](), set(unsure)
        self.is_reached = True
        self._ties: set[tuple[Term, Term]] = set()

    def copy(self) -> Groundness:
        twin = Groundness(self.unsure)
        twin.sure, twin.is_reached, twin._ties = set(self.sure), self.is_reached, set(self._ties)
        return twin

    def has(self, *terms: Term) -> bool:
        return self.sure.issuperset(variables_in(*terms))

    def ground(self, *terms: Term) -> None:
        self.sure.update(variables_in(*terms))
        while due := {tie for tie in self._ties if any(map(self.has, tie))}:
            self.sure.update(*(variables_in(*tie) for tie in due))
            self._ties -= due
        self.unsure -= self.sure

    def touch(self, *terms: Term) -> None:
        self.unsure.update(set(variables_in(*terms)) - self.sure)

    def unify(self, left: Term, right: Term) -> None:
        if isinstance(left, Compound) and isinstance(right, Compound) and len(left.args) == len(right.args):
            for pair in zip(left.args, right.args, strict=True):
                self.unify(*pair)
        elif left != right:
            self._ties.add((left, right))
            self.touch(left, right)
            self.ground()

    def join(self, branches: Sequence[Groundness]) -> None:
        """Moves past a choice, given how each of its branches ends."""
        if not (ends := [branch for branch in branches if branch.is_reached]):
            self.is_reached, ends = False, [*branches] or [self]
        self.sure = set.intersection(*(end.sure for end in ends))
        self.unsure = set.union(*(end.sure | end.unsure for end in ends)) - self.sure
        self._ties = set.intersection(*(end._ties for end in ends))
