"""The work that a forward planner would do on a problem, counted in a simulation and not timed.

The planner grounds every action, and then runs greedy best-first search with the FF heuristic (Hoffmann and Nebel
2001). A macro lets it expand fewer states, but gives each more successors, and makes each evaluation dearer.
"""

from __future__ import annotations

from collections.abc import Sequence
from heapq import heappop, heappush
from math import inf

import numpy as np

from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.planning.macros.candidates import MacroCandidate
from conceptlearn.planning.macros.grounding import ALWAYS, GroundActions, Grounder
from conceptlearn.planning.macros.settings import MacroSettings

_UNREACHABLE = 2**24
"""The distance of a fact that cannot be reached."""


def search_cost(
    grounder: Grounder, macros: Sequence[MacroCandidate], settings: MacroSettings, seed: int = 0, cutoff: float = inf
) -> float:
    """The work with these macros. `seed` breaks ties. For a search that is cut off, it is extrapolated."""
    task, rng = grounder.task, np.random.default_rng(seed)
    parts = [*grounder.primitive, *map(grounder.of, macros)]
    actions = GroundActions.stacked([part.where(rng.permutation(len(part.needs))) for part in parts])
    init, goal, avoid = map(grounder.numbered, (task.init, task.goal, task.avoid))
    start = np.zeros(grounder.fact_count, bool)
    start[init] = start[ALWAYS] = True
    # The planner tests unreachable actions in every state too, so count them before they are dropped.
    applicability_tests = settings.work_per_condition * (np.count_nonzero(actions.needs) + len(actions.needs))
    grounding = settings.work_per_tuple * _tuples(grounder, macros)
    grounding += settings.work_per_ground_action * len(actions.needs)
    actions = actions.where(_DeleteRelaxation(actions, goal).costs(start[None])[1][:, 0] < _UNREACHABLE)
    relaxation = _DeleteRelaxation(actions, goal)
    per_state = settings.search_weight * (relaxation.size + applicability_tests)
    first = nearest = relaxation.lengths(start[None])[0]
    queue, seen, work = [(first, 0, start)], {start.tobytes()}, per_state
    for _ in range(settings.max_expansions):
        if not queue:
            break
        length, _, state = heappop(queue)
        if state[goal].all() and not state[avoid].any():
            return float(grounding + work)
        nearest, applicable = min(nearest, length), _applicable(actions, state)
        work += per_state * len(applicable)
        if work > min(cutoff, settings.max_work):
            break
        fresh = {key: row for row in _successors(actions, applicable, state) if (key := row.tobytes()) not in seen}
        for (key, row), length in zip(fresh.items(), relaxation.lengths(np.array([*fresh.values()])), strict=True):
            seen.add(key)
            if length < _UNREACHABLE:
                heappush(queue, (length, len(seen), row))
    return float(grounding + work * (first + 1) / (first + 1 - nearest))


def _tuples(grounder: Grounder, macros: Sequence[MacroCandidate]) -> int:
    """Each parameter beyond the widest action's doubles a macro's count, as in a problem with twice the objects."""
    widest = max(len(action.parameters) for action in grounder.task.domain.actions.values())
    return grounder.primitive_tuples + sum(
        grounder.tuples(m) << max(0, len(m.macro.parameters) - widest) for m in macros
    )


def _applicable(actions: GroundActions, state: Mask) -> Ints:
    return np.flatnonzero(state[actions.needs].all(axis=1) & ~state[actions.forbids].any(axis=1))


def _successors(actions: GroundActions, applicable: Ints, state: Mask) -> Mask:
    states, rows = np.repeat(state[None], len(applicable), axis=0), np.arange(len(applicable))[:, None]
    states[rows, actions.deletes[applicable]] = False
    states[rows, actions.adds[applicable]] = True
    return states


class _DeleteRelaxation:
    """Relaxed plans for many states at once. Each fact comes from its cheapest achiever under h_add."""

    def __init__(self, actions: GroundActions, goal: Ints) -> None:
        needs, adds = actions.needs, actions.adds
        achievers, slots = np.nonzero((adds != ALWAYS) & (adds[:, :, None] != needs[:, None, :]).all(axis=2))
        facts = adds[achievers, slots]
        order = np.argsort(facts, kind="stable")
        self._achievers = achievers[order]
        self._achieved, self._starts = np.unique(facts[order], return_index=True)
        self._needs, self._goal = np.ascontiguousarray(needs.T), goal.tolist()
        self._needs_of = needs.tolist()
        self.size = len(self._achievers) + len(self._achieved)

    def costs(self, states: Mask) -> tuple[Ints, Ints]:
        """The h_add cost of each fact and of each action, with a column for each state."""
        facts = np.where(np.ascontiguousarray(states.T), 0, _UNREACHABLE)
        while True:
            actions = facts.take(self._needs, axis=0).sum(axis=0) + 1
            best = np.minimum.reduceat(actions.take(self._achievers, axis=0), self._starts)
            known = facts.take(self._achieved, axis=0)
            if not (best < known).any():
                return facts, actions
            facts[self._achieved] = np.minimum(best, known)

    def lengths(self, states: Mask) -> list[int]:
        """The FF heuristic of each state: the length of its relaxed plan."""
        if not len(states):
            return []
        facts, actions = self.costs(states)
        count = max(1, len(actions))
        ranked = actions.take(self._achievers, axis=0) * count + self._achievers[:, None]
        cheapest = np.zeros_like(facts)
        cheapest[self._achieved] = np.minimum.reduceat(ranked, self._starts) % count
        cheapest[facts == 0] = -1
        dead_ends = (facts[self._goal] >= _UNREACHABLE).any(axis=0).tolist()
        return [
            _UNREACHABLE if is_dead else self._length(row)
            for row, is_dead in zip(cheapest.T.tolist(), dead_ends, strict=True)
        ]

    def _length(self, cheapest: list[int]) -> int:
        plan, wanted = {-1}, list(self._goal)
        for fact in wanted:
            if (action := cheapest[fact]) not in plan:
                plan.add(action)
                wanted += self._needs_of[action]
        return len(plan) - 1
