"""What is left of a definition once its rules are unfolded. No two of a formula's variables have one name."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from conceptlearn.core.conditions import Comparison, variables_in
from conceptlearn.core.terms import Term, Variable
from conceptlearn.formats.semantic.paths import Path


@dataclass(frozen=True)
class Edge:
    start: Term
    path: Path
    end: Term


@dataclass(frozen=True)
class Typed:
    subject: Term
    classes: tuple[str, ...]


@dataclass(frozen=True)
class Listed:
    """The variable is one of the values or, if that is not `wanted`, none of them."""

    variable: Variable
    values: tuple[Term, ...]
    wanted: bool = True


@dataclass(frozen=True)
class Group:
    """Some values of its `own` variables meet all the parts."""

    parts: tuple[Part, ...] = ()
    own: tuple[Variable, ...] = ()


@dataclass(frozen=True)
class Either:
    options: tuple[Group, ...]


@dataclass(frozen=True)
class Absent:
    group: Group


@dataclass(frozen=True)
class AtLeast:
    """The limit is two or more."""

    limit: int
    variable: Variable
    group: Group


Part: TypeAlias = Edge | Typed | Listed | Comparison | Either | Absent | AtLeast

TRUE = Group()
FALSE = Group((Either(()),))


def all_of(groups: Iterable[Group]) -> Group:
    groups = list(groups)
    parts = tuple(dict.fromkeys(part for group in groups for part in group.parts))
    return FALSE if FALSE in groups else Group(parts, tuple(variable for group in groups for variable in group.own))


def any_of(groups: Iterable[Group]) -> Group:
    options = [option for group in groups for option in options_of(group)]
    if TRUE in options:
        return TRUE
    return options[0] if len(options) == 1 else Group((Either(tuple(options)),))


def none_of(group: Group) -> Group:
    return TRUE if group == FALSE else FALSE if group == TRUE else Group((Absent(group),))


def options_of(group: Group) -> tuple[Group, ...]:
    match group:
        case Group((Either(options),), ()):
            return options
    return (group,)


def cases_of(group: Group, choice: Either) -> list[Group]:
    """The group with each option in place of the choice."""
    rest = Group(tuple(part for part in group.parts if part != choice), group.own)
    return [all_of([rest, option]) for option in choice.options]


def branches_of(group: Group) -> list[Group]:
    """The parts, in sets that share none of the group's own variables."""
    branches: list[Group] = []
    for part in group.parts:
        own = [variable for variable in free(part) if variable in group.own]
        joined = [branch for branch in branches if not set(own).isdisjoint(branch.own)]
        parts = (*(one for branch in joined for one in branch.parts), part)
        merged = Group(parts, tuple(dict.fromkeys([*(v for branch in joined for v in branch.own), *own])))
        branches = [*(branch for branch in branches if branch not in joined), merged]
    return branches


def free(formula: Part | Group) -> tuple[Variable, ...]:
    """The variables that it shares with what is around it."""
    match formula:
        case Edge(start, _, end) | Comparison(start, _, end):
            return variables_in(start, end)
        case Typed(subject) | Listed(subject):
            return variables_in(subject)
        case Group(parts, own):
            return tuple(dict.fromkeys(v for part in parts for v in free(part) if v not in own))
        case Either(options):
            return tuple(dict.fromkeys(v for option in options for v in free(option)))
        case AtLeast(_, counted, group):
            return tuple(v for v in free(group) if v != counted)
    return free(formula.group)
