"""Which of a clause's variables have values when a goal is reached."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import variables_in
from conceptlearn.core.terms import Compound, Term, Variable

_TESTS = frozenset({"==", "\\==", "\\=", "dif", "var", "nonvar", "ground"})

LeftOpen: TypeAlias = Callable[[Signature, frozenset[int]], frozenset[int]]
"""Which of these open places a call of the predicate may leave without a value."""


class Bound:
    """The `sure` variables have values. The `unsure` ones have in some answers only, or wait for another's."""

    def __init__(self, sure: Iterable[Variable] = (), left_open: LeftOpen = lambda *_: frozenset()) -> None:
        self.sure, self.unsure, self._left_open = set(sure), set[Variable](), left_open
        self.is_reached = True
        self._ties: set[tuple[Term, Term]] = set()

    def copy(self) -> Bound:
        twin = Bound(self.sure, self._left_open)
        twin.unsure, twin.is_reached, twin._ties = set(self.unsure), self.is_reached, set(self._ties)
        return twin

    def has(self, *terms: Term) -> bool:
        return self.sure.issuperset(variables_in(*terms))

    def lacking(self, args: Sequence[Term]) -> frozenset[int]:
        return frozenset(place for place, arg in enumerate(args) if not self.has(arg))

    def run(self, goal: Term) -> None:
        """Moves past a goal that holds no other."""
        match goal:
            case "fail" | "false":
                self.is_reached = False
            case Compound("=", (left, right)):
                self._unify(left, right)
            case Compound(name, args) if name not in _TESTS:
                open = self._left_open((name, len(args)), self.lacking(args))
                for place, arg in enumerate(args):
                    (self.unsure if place in open else self.sure).update(variables_in(arg))
        while due := {tie for tie in self._ties if any(map(self.has, tie))}:
            self.sure.update(*(variables_in(*tie) for tie in due))
            self._ties -= due
        self.unsure -= self.sure

    def join(self, branches: Sequence[Bound]) -> None:
        """Moves past a choice, given how each of its branches ends."""
        if not (ends := [branch for branch in branches if branch.is_reached]):
            self.is_reached, ends = False, [*branches] or [self]
        self.sure = set.intersection(*(end.sure for end in ends))
        self.unsure = set.union(*(end.sure | end.unsure for end in ends)) - self.sure
        self._ties = set.intersection(*(end._ties for end in ends))

    def _unify(self, left: Term, right: Term) -> None:
        if isinstance(left, Compound) and isinstance(right, Compound) and len(left.args) == len(right.args):
            for pair in zip(left.args, right.args, strict=True):
                self._unify(*pair)
        elif left != right:
            self._ties.add((left, right))
            self.unsure.update(variables_in(left, right))
