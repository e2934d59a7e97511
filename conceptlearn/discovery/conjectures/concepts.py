"""A concept is a rule with its extension. The operators here write new rules from old concepts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, permutations
from typing import Final, Literal

import numpy as np

from conceptlearn.core.conditions import Comparison, Condition, Count, Link, substituted, variables
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Variable
from conceptlearn.matching.arrays import NO_INTS, Ints, found_in

VARIABLES = tuple(map(Variable, "xyzwvutsrq"))
X, Y, Z = VARIABLES[:3]
NEARLY = 0.9
"""Two links that share so much of their cases count as one."""
_BOUNDS: Final = "least", "most"

Origin = Literal["given", "reduced", "some", "counted", "composed", "specialized"]


@dataclass(frozen=True, eq=False)
class Concept:
    """`cost` is about the number of given predicates that its definition takes: the cheaper, the more interesting.

    Whatever meets it meets the `wider` concepts by definition. A case is a tuple of nodes below `radix`, as one
    number. `cases` certainly meet it, and `possible` ones do not break it.
    """

    rule: Rule
    origin: Origin
    cost: float
    parts: tuple[Concept, ...] = ()
    wider: tuple[Concept, ...] = ()
    is_permuted: bool = False
    radix: int = 1
    cases: Ints = field(default_factory=NO_INTS.copy)
    possible: Ints = field(default_factory=NO_INTS.copy)

    @property
    def name(self) -> str:
        return self.rule.name

    @property
    def arity(self) -> int:
        return len(self.rule.head)

    @property
    def is_simple(self) -> bool:
        """Whether it is short enough to be what a conjecture concludes."""
        return self.origin not in ("composed", "specialized")

    @cached_property
    def extension(self) -> tuple[int, bytes]:
        return self.arity, self.cases.tobytes()

    @cached_property
    def columns(self) -> tuple[Ints, ...]:
        return tuple(map(np.ascontiguousarray, np.unravel_index(self.cases, (self.radix,) * self.arity)))

    @cached_property
    def open_cases(self) -> Ints:
        """Those that turn on an unknown."""
        return np.setdiff1d(self.possible, self.cases) if len(self.possible) > len(self.cases) else NO_INTS

    def degrees(self, nodes: Ints) -> Ints:
        """For each node, how many cases start with it."""
        return self.columns[0].searchsorted(nodes, "right") - self.columns[0].searchsorted(nodes)

    def shared(self, other: Concept) -> int:
        """How many cases both have."""
        fewer, more = sorted((self.cases, other.cases), key=len)
        return int(found_in(more, fewer)[0].sum())

    @cached_property
    def permutations(self) -> list[Concept]:
        """Itself with the arguments in every other order."""
        return [self._permuted(order) for order in permutations(range(self.arity))][1:]

    def _permuted(self, order: tuple[int, ...]) -> Concept:
        def permuted(cases: Ints) -> Ints:
            columns = np.unravel_index(cases, shape)
            return np.sort(np.ravel_multi_index([columns[at] for at in order], shape))

        shape, rule = (self.radix,) * self.arity, replace(self.rule, head=tuple(self.rule.head[at] for at in order))
        return replace(
            self,
            rule=rule,
            is_permuted=not self.is_permuted,
            cases=permuted(self.cases),
            possible=permuted(self.possible),
        )

    def of(self, *args: Variable, beside: tuple[Condition, ...] = ()) -> tuple[Condition, ...]:
        """The conditions `beside`, then those that say this of the arguments. A count goes by its name."""
        if self.origin == "counted":
            return (*beside, Link(self.name, args))
        taken = {*args, *(variable for condition in beside for variable in variables(condition))}
        spare = (variable for variable in VARIABLES if variable not in taken)
        given = dict(zip(self.rule.head, args, strict=True))
        used = dict.fromkeys(variable for condition in self.rule.body for variable in variables(condition))
        renaming = {variable: given.get(variable) or next(spare) for variable in used}
        return (*beside, *(substituted(condition, renaming) for condition in self.rule.body))


def given(name: str, condition: Condition) -> Concept:
    return Concept(Rule(name, variables(condition), (condition,)), "given", 1)


def reductions(link: Concept) -> Iterator[Concept]:
    """The link with one place fewer: two arguments are the same thing or, if two remain, one is left open."""
    head = VARIABLES[: link.arity - 1]
    for first, at in combinations(range(link.arity), 2):
        yield _reduced(link, (*head[:at], head[first], *head[at:]))
    for at in range(link.arity if link.arity > 2 else 0):
        yield _reduced(link, (*head[:at], VARIABLES[link.arity - 1], *head[at:]))


def _reduced(link: Concept, args: tuple[Variable, ...]) -> Concept:
    name = f"{link.name}_{''.join(variable.name for variable in args)}"
    return Concept(Rule(name, VARIABLES[: link.arity - 1], link.of(*args)), "reduced", link.cost + 0.3, (link,))


def with_some(link: Concept) -> Concept:
    return Concept(Rule(_phrase(link, "some"), (X,), link.of(X, Y)), "some", link.cost + 0.2, (link,))


def with_exactly(link: Concept, some: Concept, count: int, rank: int) -> Concept:
    """Extreme cases are the interesting ones, so the cost grows with the count's `rank` from the lowest."""
    anchor = link.of(X, Y)
    counted = VARIABLES[len({variable for condition in anchor for variable in variables(condition)})]
    body = anchor
    for side in _BOUNDS if count > 1 else _BOUNDS[1:]:
        body += (Count(side, count, counted, link.of(X, counted, beside=body)[len(body) :]),)
    rule = Rule(_phrase(link, f"exactly_{count}"), (X,), body)
    return Concept(rule, "counted", link.cost + 0.4 + 0.1 * rank, (link,), (some,))


def with_one_that_is(link: Concept, some: Concept, kind: Concept) -> Concept:
    rule = Rule(_phrase(link, f"some_{kind.name}"), (X,), kind.of(Y, beside=link.of(X, Y)))
    return Concept(rule, "composed", link.cost + kind.cost, (link, kind), (some,))


def chained(first: Concept, second: Concept) -> Concept:
    """Where a step back could undo the step forth, the ends must differ: nobody is their own sibling."""
    body = second.of(Z, Y, beside=first.of(X, Z, beside=(Comparison(X, "!=", Y),)))
    starts, ends = first.columns
    returns = not (starts == ends).any() and np.isin(ends * first.radix + starts, second.cases).any()
    name = "_then_".join(f"{link.name}_back" if link.is_permuted else link.name for link in (first, second))
    rule = Rule(name, (X, Y), body[1:] + (body[:1] if returns else ()))
    return Concept(rule, "composed", first.cost + second.cost, (first, second))


def both(first: Concept, second: Concept) -> Concept:
    rule = Rule(f"{first.name}_and_{second.name}", (X,), second.of(X, beside=first.of(X)))
    return Concept(rule, "specialized", first.cost + second.cost + 0.1, (first, second), (first, second))


def _phrase(link: Concept, other: str) -> str:
    return f"{other}_{link.name}_it" if link.is_permuted else f"it_{link.name}_{other}"
