"""The runs of steps that plans repeat, with variables in place of their objects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conceptlearn.core.strips import Action, Call, Domain, Task
from conceptlearn.core.terms import Term, Variable

MAX_LENGTH = 4
_MAX_FOLLOWERS = 4
_FARTHEST = 100


class Solved(NamedTuple):
    task: Task
    plan: Sequence[Call]


class Use(NamedTuple):
    """Where a sequence occurs: which plan, at which of its steps, and the objects in order of first mention."""

    plan: int
    positions: tuple[int, ...]
    objects: tuple[Term, ...]


def sequences(domain: Domain, solved: Sequence[Solved]) -> dict[tuple[Call, ...], list[Use]]:
    """Each sequence with its uses. Constants that the actions mention stay as they are."""
    facts = (f for a in domain.actions.values() for f in a.needs + a.forbids + a.adds + a.deletes)
    fixed = {arg for fact in facts for arg in fact.args if not isinstance(arg, Variable)}
    shapes: dict[tuple[tuple[str, tuple[Term, ...]], ...], list[Use]] = {}
    for number, (_, plan) in enumerate(solved):
        for positions in _chains(domain, plan):
            steps = [plan[at] for at in positions]
            objects = tuple(dict.fromkeys(arg for step in steps for arg in step.args if arg not in fixed))
            shape = tuple((s.name, tuple(a if a in fixed else objects.index(a) for a in s.args)) for s in steps)
            shapes.setdefault(shape, []).append(Use(number, positions, objects))
    return {_with_variables(domain, shape): uses for shape, uses in shapes.items()}


def separate(uses: Sequence[Use]) -> list[Use]:
    """As many of the uses, taken in order, as share no step."""
    taken: set[tuple[int, int]] = set()
    kept = []
    for use in uses:
        steps = {(use.plan, at) for at in use.positions}
        if taken.isdisjoint(steps):
            taken |= steps
            kept.append(use)
    return kept


def _chains(domain: Domain, plan: Sequence[Call]) -> Iterator[tuple[int, ...]]:
    """Steps that each depend directly on the last and share an object with it, whatever else the plan does between."""
    followers = _followers([domain.ground(step) for step in plan])

    def grown(chain: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        related = [at for at in followers[chain[-1]] if _share_an_object(plan[chain[-1]], plan[at])]
        for at in related[:_MAX_FOLLOWERS]:
            yield (longer := (*chain, at))
            if len(longer) < MAX_LENGTH:
                yield from grown(longer)

    for start in range(len(plan)):
        yield from grown((start,))


def _share_an_object(first: Call, second: Call) -> bool:
    return not (first.args and second.args and set(first.args).isdisjoint(second.args))


def _followers(actions: Sequence[Action]) -> list[list[int]]:
    """For each step, those that must come after it, other than by way of a third."""
    reads = [{*action.needs, *action.forbids} for action in actions]
    writes = [{*a.adds, *a.deletes} - set(a.adds).intersection(a.needs) for a in actions]
    earlier = [0] * len(actions)  # As bits, all the steps that must come before each.
    followers: list[list[int]] = [[] for _ in actions]
    for at in range(len(actions)):
        touched = reads[at] | writes[at]
        for k in reversed(range(max(0, at - _FARTHEST), at)):
            if not earlier[at] >> k & 1 and not (writes[k].isdisjoint(touched) and reads[k].isdisjoint(writes[at])):
                earlier[at] |= earlier[k] | 1 << k
                followers[k].append(at)
    return followers


def _with_variables(domain: Domain, shape: Sequence[tuple[str, tuple[Term, ...]]]) -> tuple[Call, ...]:
    """Each numbered object is named after the first parameter that it fills."""
    names: dict[Term, Term] = {}
    taken: set[str] = set()
    for action, args in shape:
        for arg, parameter in zip(args, domain.actions[action].parameters, strict=True):
            if isinstance(arg, int) and arg not in names:
                names[arg] = Variable(unused(parameter.name, taken))
    return tuple(Call(action, args).bound(names) for action, args in shape)


def unused(name: str, taken: set[str]) -> str:
    """The name, numbered if it is among the lower-case names that are taken. It joins them."""
    fresh, number = name, 1
    while fresh.lower() in taken:
        number += 1
        fresh = f"{name}-{number}"
    taken.add(fresh.lower())
    return fresh
