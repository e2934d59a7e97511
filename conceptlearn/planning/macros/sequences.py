"""The sequences of steps that plans repeat, lifted: with variables in place of their objects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conceptlearn.core.strips import Action, Call, Domain, Task
from conceptlearn.core.terms import Term, Variable
from conceptlearn.planning.macros.settings import MacroSettings


class SolvedTask(NamedTuple):
    task: Task
    plan: Sequence[Call]


class Occurrence(NamedTuple):
    """Where a sequence occurs: which plan, at which of its steps, and the objects in order of first mention."""

    plan: int
    positions: tuple[int, ...]
    objects: tuple[Term, ...]


def lifted_sequences(
    domain: Domain, solved: Sequence[SolvedTask], settings: MacroSettings
) -> dict[tuple[Call, ...], list[Occurrence]]:
    """Each sequence with its uses. Constants that the actions mention stay as they are."""
    facts = (f for a in domain.actions.values() for f in a.needs + a.forbids + a.adds + a.deletes)
    fixed = {arg for fact in facts for arg in fact.args if not isinstance(arg, Variable)}
    shapes: dict[tuple[tuple[str, tuple[Term, ...]], ...], list[Occurrence]] = {}
    for number, (_, plan) in enumerate(solved):
        for positions in _chains(domain, plan, settings):
            steps = [plan[at] for at in positions]
            objects = tuple(dict.fromkeys(arg for step in steps for arg in step.args if arg not in fixed))
            shape = tuple((s.name, tuple(a if a in fixed else objects.index(a) for a in s.args)) for s in steps)
            shapes.setdefault(shape, []).append(Occurrence(number, positions, objects))
    return {_with_variables(domain, shape): uses for shape, uses in shapes.items()}


def non_overlapping(uses: Sequence[Occurrence]) -> list[Occurrence]:
    """The occurrences, taken greedily in order, that share no step."""
    taken: set[tuple[int, int]] = set()
    kept = []
    for use in uses:
        steps = {(use.plan, at) for at in use.positions}
        if taken.isdisjoint(steps):
            taken |= steps
            kept.append(use)
    return kept


def _chains(domain: Domain, plan: Sequence[Call], settings: MacroSettings) -> Iterator[tuple[int, ...]]:
    """Positions of steps, not always adjacent, that each depend directly on the last and share an object with it."""
    followers = _followers([domain.ground(step) for step in plan], settings.max_gap)

    def grown(chain: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        related = [at for at in followers[chain[-1]] if _share_an_object(plan[chain[-1]], plan[at])]
        for at in related[: settings.max_followers]:
            yield (longer := (*chain, at))
            if len(longer) < settings.max_length:
                yield from grown(longer)

    for start in range(len(plan)):
        yield from grown((start,))


def _share_an_object(first: Call, second: Call) -> bool:
    return not (first.args and second.args and set(first.args).isdisjoint(second.args))


def _followers(actions: Sequence[Action], max_gap: int) -> list[list[int]]:
    """For each step, its successors in the transitive reduction of the plan's partial order."""
    reads = [{*action.needs, *action.forbids} for action in actions]
    writes = [{*a.adds, *a.deletes} - set(a.adds).intersection(a.needs) for a in actions]
    earlier = [0] * len(actions)  # For each step, a bitset of the steps that must come before it.
    followers: list[list[int]] = [[] for _ in actions]
    for at in range(len(actions)):
        touched = reads[at] | writes[at]
        for k in reversed(range(max(0, at - max_gap), at)):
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
                names[arg] = Variable(claim_name(parameter.name, taken))
    return tuple(Call(action, args).bound(names) for action, args in shape)


def claim_name(name: str, taken: set[str]) -> str:
    """The name, numbered if its lower-case form is in `taken`, to which it is then added."""
    fresh, number = name, 1
    while fresh.lower() in taken:
        number += 1
        fresh = f"{name}-{number}"
    taken.add(fresh.lower())
    return fresh
