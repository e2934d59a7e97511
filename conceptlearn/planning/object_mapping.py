"""Which object of a new problem plays which part in a solved one.

What the old plan relied on, with the old goal, is a description; the new problem is a scene; and the
matcher's closest attempt is the alignment. Veloso and Carbonell (1993) call that part of the start its footprint.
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

_SORT, _GOAL, _START, _ROLE, _NAME = 64.0, 4.0, 1.0, 1 / 16, 1 / 256
"""What it costs to break each sort of fact. Roles and names only settle ties."""
_ROLE_DEPTH = 3


def alignment(solved: Task, plan: Sequence[Call], new: Task) -> dict[str, str]:
    """One to one. An object with no counterpart is left out."""
    used = {arg for step in plan for arg in step.args}
    parts = {name: Variable(f"_{n}") for n, name in enumerate(solved.everything) if name in used}
    costs: dict[Condition, float] = {}
    for fact, cost in _facts(solved, footprint(solved, plan)):
        if fact.args and all(arg in parts for arg in fact.args):
            costs[link(fact.link, *(parts[str(arg)] for arg in fact.args))] = cost
    scene = tuple(dict.fromkeys(fact for fact, _ in _facts(new, new.init)))
    mapping = {name: name for name in solved.domain.constants}
    if costs and scene:
        index = Index([Example("problem", None, scene)], Background())
        table = closest_alignment(index, Description((), tuple(costs)), list(costs.values())).table
        for name, part in parts.items():
            [found] = index.terms(table[part])
            if isinstance(found, str) and found in new.objects:
                mapping.setdefault(name, found)
    return {name: mapping[name] for name in parts if name in mapping}


def footprint(task: Task, plan: Sequence[Call]) -> list[Fact]:
    """The facts of the start that some step rests on."""
    relied: dict[Fact, None] = {}
    made: set[Fact] = set()
    for action in map(task.domain.ground, plan):
        relied |= {fact: None for fact in action.needs if fact not in made and fact.link != EQUAL}
        made.update(action.adds)
    return [*relied]


def _facts(task: Task, start: Iterable[Fact]) -> Iterator[tuple[Fact, float]]:
    """The problem as one scene. No PDDL name holds a space, so these links cannot clash."""
    for name, types in task.everything.items():
        yield from ((Fact(f"type {kind}", (name,)), _SORT) for kind in types)
        yield from ((Fact(f"type {kind}", (name,)), _START) for kind in sorted(task.domain.above(types) - {*types}))
        yield Fact(f"name {name.lower()}", (name,)), _SORT * _SORT if name in task.domain.constants else _NAME
    for fact in start:
        yield fact, _SORT if len(fact.args) == 1 and fact.link not in task.domain.changing else _START
    yield from ((Fact(f"goal {name}", args), _GOAL) for name, args in task.goal)
    yield from ((Fact(f"avoid {name}", args), _GOAL) for name, args in task.avoid)
    yield from ((Fact(f"role {role}", (name,)), _ROLE) for name, role in _roles(task))


def _roles(task: Task) -> Iterator[tuple[Term, int]]:
    """How often each object stands in each place, and then beside what: a look ahead for the beam."""
    facts = [*task.init, *(Fact(f"goal {name}", args) for name, args in task.goal)]
    roles: dict[Term, int] = {}
    for _ in range(_ROLE_DEPTH):
        places: dict[Term, Counter[str]] = {}
        for name, args in facts:
            for at, arg in enumerate(args):
                places.setdefault(arg, Counter())[f"{name} {at} {[roles.get(other) for other in args]}"] += 1
        roles = {name: crc32(str(sorted(counts.items())).encode()) for name, counts in places.items()}
        yield from roles.items()
