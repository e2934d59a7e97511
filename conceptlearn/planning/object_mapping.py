"""Which object of a new problem corresponds to each object of a solved one.

The old goal and the initial facts that the old plan relied on (its footprint: Veloso and Carbonell 1993) make a
description. The new problem makes a scene. The mapping is the matcher's closest alignment of the two.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition, link
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.strips import EQUAL, Call, Task
from conceptlearn.core.terms import Fact, Term, Variable
from conceptlearn.matching.alignment import closest_alignment
from conceptlearn.matching.index import Index

_TYPE, _GOAL, _START, _ROLE, _NAME = 64.0, 4.0, 1.0, 1 / 16, 1 / 256
"""The cost of leaving each sort of fact unmatched. Roles and names only break ties."""
_ROLE_DEPTH = 3
"""Rounds of colour refinement. More tell more objects apart, but each adds a condition for each object."""


def object_mapping(solved: Task, plan: Sequence[Call], new: Task) -> dict[str, str]:
    """A one-to-one mapping of the plan's objects. An object with no counterpart is left out."""
    used = {arg for step in plan for arg in step.args}
    variables = {name: Variable(f"_{n}") for n, name in enumerate(solved.everything) if name in used}
    costs: dict[Condition, float] = {}
    for fact, cost in _weighted_facts(solved, footprint(solved, plan)):
        if fact.args and all(arg in variables for arg in fact.args):
            costs[link(fact.link, *(variables[str(arg)] for arg in fact.args))] = cost
    scene = tuple(dict.fromkeys(fact for fact, _ in _weighted_facts(new, new.init)))
    mapping = {name: name for name in solved.domain.constants}
    if costs and scene:
        index = Index([Example("problem", None, scene)], Background())
        table = closest_alignment(index, Description((), tuple(costs)), list(costs.values())).table
        for name, variable in variables.items():
            [counterpart] = index.terms(table[variable])
            if isinstance(counterpart, str) and counterpart in new.objects:
                mapping.setdefault(name, counterpart)
    return {name: mapping[name] for name in variables if name in mapping}


def footprint(task: Task, plan: Sequence[Call]) -> list[Fact]:
    """The initial facts that some step needs."""
    relied: dict[Fact, None] = {}
    made: set[Fact] = set()
    for action in map(task.domain.ground, plan):
        relied |= {fact: None for fact in action.needs if fact not in made and fact.link != EQUAL}
        made.update(action.adds)
    return [*relied]


def _weighted_facts(task: Task, start: Iterable[Fact]) -> Iterator[tuple[Fact, float]]:
    """The problem as one scene. No PDDL name holds a space, so these links cannot clash."""
    for name, types in task.everything.items():
        yield from ((Fact(f"type {kind}", (name,)), _TYPE) for kind in types)
        yield from ((Fact(f"type {kind}", (name,)), _START) for kind in sorted(task.domain.above(types) - {*types}))
        yield Fact(f"name {name.lower()}", (name,)), _TYPE * _TYPE if name in task.domain.constants else _NAME
    for fact in start:
        yield fact, _TYPE if len(fact.args) == 1 and fact.link not in task.domain.changing else _START
    yield from ((Fact(f"goal {name}", args), _GOAL) for name, args in task.goal)
    yield from ((Fact(f"avoid {name}", args), _GOAL) for name, args in task.avoid)
    yield from ((Fact(f"role {role}", (name,)), _ROLE) for name, role in _roles(task))


def _roles(task: Task) -> Iterator[tuple[Term, int]]:
    """Colour refinement (Weisfeiler-Leman): a hash of each object's neighbourhood, as a look-ahead for the beam."""
    facts = [*task.init, *(Fact(f"goal {name}", args) for name, args in task.goal)]
    roles: dict[Term, int] = {}
    for _ in range(_ROLE_DEPTH):
        places: dict[Term, Counter[str]] = {}
        for name, args in facts:
            for at, arg in enumerate(args):
                places.setdefault(arg, Counter())[f"{name} {at} {[roles.get(other) for other in args]}"] += 1
        roles = {name: crc32(str(sorted(counts.items())).encode()) for name, counts in places.items()}
        yield from roles.items()
