"""Rewriting a conjunction into the plain ones that the planner takes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count, product
from typing import NamedTuple, assert_never

from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    atoms,
    has_value,
    variables,
    variables_in,
)
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import IT, Compound, Term, Variable
from conceptlearn.matching.index import Index

MAX_CASES = 4096


class Unpacking(NamedTuple):
    """The variable holds a nested term with this functor and these plain arguments."""

    whole: Variable
    functor: str
    args: tuple[Term, ...]


def cases(
    conditions: Sequence[Condition], bound: Collection[Variable], chosen: Collection[Variable], unknowns_match: bool
) -> list[list[Condition]]:
    """Conjunctions of which one must hold: each `one of` that chooses a value gives one for each option.

    With `unknowns_match`, a link may leave a variable unknown, so that an option can still choose its value.
    """
    done: list[list[Condition]] = []
    pending = [list(conditions)]
    while pending:
        case = pending.pop()
        at = next((i for i in range(len(case)) if _chooses(case, i, bound, chosen, unknowns_match)), None)
        if at is None:
            done.append(case)
        elif isinstance(choice := case[at], OneOf):
            pending += ([*case[:at], *option, *case[at + 1 :]] for option in reversed(choice.options))
        if len(done) + len(pending) > MAX_CASES:
            raise InputError(f"the `one of` conditions of a description make more than {MAX_CASES} cases")
    return done


def _chooses(
    case: list[Condition], at: int, bound: Collection[Variable], chosen: Collection[Variable], unknowns_match: bool
) -> bool:
    if not isinstance(case[at], OneOf):
        return False
    others = case[:at] + case[at + 1 :]
    linked = {v for other in others if isinstance(other, Link) and not unknowns_match for v in variables(other)}
    elsewhere = {v for other in others if not isinstance(other, OneOf) for v in variables(other)}
    given = {v for atom in atoms([case[at]]) if isinstance(atom, Link | Comparison) for v in variables(atom)}
    free = [v for v in variables(case[at]) if v in chosen and v not in bound and v not in linked]
    return any(v in given or v not in elsewhere for v in free)


def anchorings(index: Index, case: Sequence[Condition], bound: Collection[Variable]) -> Iterator[set[Variable]]:
    """The ways to put one variable of each linked group in the scene, where the links alone do not."""
    groups: list[tuple[dict[Variable, None], bool]] = []
    for link in case:
        if isinstance(link, Link) and (members := dict.fromkeys(variables(link))):
            private = index.holds_own_objects(link.name, len(link.args))
            anchored = any(v in bound for v in members) or any(
                own and isinstance(arg, Variable) for arg, own in zip(link.args, private, strict=True)
            )
            for group in [group for group in groups if not group[0].keys().isdisjoint(members)]:
                groups.remove(group)
                members, anchored = group[0] | members, anchored or group[1]
            groups.append((members, anchored))
    return map(set, product(*(members for members, anchored in groups if not anchored)))


class Flattener:
    """Takes nested terms with variables out of conditions, into `unpackings`."""

    def __init__(self, index: Index, taken: Collection[Variable]) -> None:
        self.unpackings: list[Unpacking] = []
        self._attributes = index.vocabulary.attributes
        self._fresh = (fresh for fresh in map(Variable, map("#{}".format, count())) if fresh not in taken)

    def plain(self, condition: Condition) -> Condition:
        match condition:
            case Link(name, (subject, value)) if name in self._attributes and not variables_in(value):
                return self.plain(has_value(subject, name, value))
            case Link(name, args):
                return Link(name, tuple(map(self.term, args))) if Compound in map(type, args) else condition
            case Kind(subject=Compound()) | Test(subject=Compound()):
                return replace(condition, subject=self.term(condition.subject))
            case Kind() | Test() | Comparison() | Not() | Count() | OneOf():
                return condition
            case _:
                assert_never(condition)

    def term(self, term: Term) -> Term:
        if not isinstance(term, Compound) or not set(variables_in(term)) - {IT}:
            return term
        whole = next(self._fresh)
        self.unpackings.append(Unpacking(whole, term.functor, tuple(map(self.term, term.args))))
        return whole
