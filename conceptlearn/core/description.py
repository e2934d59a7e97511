"""A description, which is what every learner searches over: head terms and a conjunction of conditions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple, assert_never

from conceptlearn.core.canonical_form import canonical_numbers
from conceptlearn.core.conditions import (
    MIRRORED,
    Aggregate,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    conjunctions_in,
    shared_variables,
    substituted,
    variables,
    variables_in,
    with_aggregates,
)
from conceptlearn.core.terms import IT, Term, Variable, replaced, spell

_Statement = tuple[str, tuple[Hashable, ...]]
Shape = frozenset[tuple[str, tuple[int, ...]]]


@dataclass(frozen=True, eq=False)
class Description:
    """Two descriptions are equal when they differ only in variable names, the order of conditions, and
    whether a comparison is written `a < b` or `b > a`.

    With `of_scene`, as in a `concept` block, variables stand for different objects, which are in
    the scene or linked to it. Without it they range freely, as in a rule. `chosen` names variables
    that are not local to a `not` or a count although they occur nowhere else.
    """

    head: tuple[Term, ...]
    conditions: tuple[Condition, ...]
    of_scene: bool = True
    chosen: frozenset[Variable] = frozenset()

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """The variables that a match gives a value: the head's first, and no local ones."""
        shared = {*shared_variables(self.conditions), *self.chosen}
        used = (v for condition in self.conditions for v in variables(condition) if v in shared)
        return tuple(v for v in dict.fromkeys((*variables_in(*self.head), *used)) if v != IT)

    def keeping(self, conditions: Iterable[Condition]) -> Description:
        """The description with other conditions. Its variables stay its own, even those left only inside a `not`."""
        return replace(self, conditions=tuple(conditions), chosen=frozenset(self.variables))

    @cached_property
    def shape(self) -> Shape:
        parts = [("", self.conditions)]
        return shape(self.head, parts, self.variables) | {(f"of scene: {self.of_scene}", ())}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Description) and self.shape == other.shape

    def __hash__(self) -> int:
        return hash(self.shape)

    def __str__(self) -> str:
        return "; ".join(map(str, self.conditions)) or "anything"


def shape(
    head: tuple[Term, ...], parts: Iterable[tuple[str, Iterable[Condition]]], chosen: Iterable[Variable]
) -> Shape:
    """A canonical form for conditions that stand in named parts."""
    scopes = count()
    named = variables_in(*head)
    blanks = _blanks(named)
    statements: list[_Statement] = [(f"head {[spell(replaced(term, blanks)) for term in head]}", named)]
    chosen, parts = tuple(chosen), [(name, tuple(conditions)) for name, conditions in parts]
    statements += [("chosen", (variable,)) for variable in chosen]
    around = _Around((IT, *named, *chosen), (tuple(condition for _, conditions in parts for condition in conditions),))
    for name, conditions in parts:
        for condition in conditions:
            statements += [(f"{name} {said}", things) for said, things in _flattened(condition, (), scopes, around)]
    numbers = canonical_numbers(statements)
    return frozenset((said, tuple(numbers[thing] for thing in things)) for said, things in statements)


class _Around(NamedTuple):
    """What encloses a condition: the variables of the head and of counts, and the conjunctions."""

    bound: tuple[Variable, ...]
    conjunctions: tuple[tuple[Condition, ...], ...]

    def inside(self, conditions: tuple[Condition, ...], *own: Variable) -> _Around:
        return _Around((*self.bound, *own), (*self.conjunctions, conditions))


def _flattened(
    condition: Condition, outer: tuple[int, ...], scopes: Iterator[int], around: _Around
) -> Iterator[_Statement]:
    """Nested conditions as flat statements, in which each pair of braces is a thing of its own."""
    if isinstance(condition, Comparison) and condition.aggregates:
        yield from _flattened_aggregates(_oriented(condition), outer, scopes, around)
        return
    if isinstance(condition, (Link, Kind, Test, Comparison)):
        condition = _oriented(condition) if isinstance(condition, Comparison) else condition
        named = tuple(variable for variable in variables(condition) if variable != IT)
        yield str(substituted(condition, _blanks(named))), (*outer, *named)
        return
    scope = next(scopes)
    if isinstance(condition, Count):
        counted = Variable(f"counted in {scope}")  # its own, whatever else bears its name
        parts = tuple(substituted(part, {condition.variable: counted}) for part in condition.conditions)
        condition = replace(condition, variable=counted, conditions=parts)
        around = around.inside((), counted)
        yield f"at {condition.side} {condition.limit}", (*outer, scope, counted)
    elif isinstance(condition, (Not, OneOf)):
        yield type(condition).__name__, (*outer, scope)
    else:
        assert_never(condition)
    for group in conjunctions_in(condition):
        braces = next(scopes)
        yield "braces", (scope, braces)
        for part in group:
            yield from _flattened(part, (braces,), scopes, around.inside(group))


def _oriented(comparison: Comparison) -> Comparison:
    """One form for `a > b` and `b < a`, and one for an equation between a variable and arithmetic."""
    left, sign, right = comparison.left, comparison.sign, comparison.right
    is_backward = sign in (">", ">=") if sign in MIRRORED else comparison.has_arithmetic and isinstance(right, Variable)
    return Comparison(right, MIRRORED.get(sign, sign), left) if is_backward else comparison


def _flattened_aggregates(
    comparison: Comparison, outer: tuple[int, ...], scopes: Iterator[int], around: _Around
) -> Iterator[_Statement]:
    """The comparison with a variable for the result of each aggregate, and the statements that define those."""
    statements: list[_Statement] = []
    shared = {*around.bound, *(variable for group in around.conjunctions for variable in shared_variables(group))}

    def result_of(aggregate: Aggregate) -> Variable:
        braces = next(scopes)
        own, result = Variable(f"counted in {braces}"), Variable(f"result of {braces}")
        statements.append((aggregate.function, (result, braces, own)))
        apart = {v: Variable(f"{v.name} in {braces}") for v in variables_in(aggregate) if v not in shared}
        parts = tuple(substituted(part, {**apart, aggregate.variable: own}) for part in aggregate.conditions)
        for part in parts:
            statements.extend(_flattened(part, (braces,), scopes, around.inside(parts, own)))
        return result

    left, right = with_aggregates(comparison.left, result_of), with_aggregates(comparison.right, result_of)
    yield from _flattened(Comparison(left, comparison.sign, right), outer, scopes, around)
    yield from statements


def _blanks(named: Iterable[Variable]) -> dict[Variable, Term]:
    return {variable: Variable(str(i)) for i, variable in enumerate(named) if variable != IT}
