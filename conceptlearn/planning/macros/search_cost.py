"""The work that a forward planner would do on a problem, counted and not timed.

The model is the textbook one: ground every action, then search greedily, judging each successor by the length of a
plan that ignores deletes. A macro lets such a planner expand fewer states, but gives each more successors, and makes
each judgement dearer.
"""

from __future__ import annotations

from collections.abc import Sequence
from heapq import heappop, heappush
from math import inf

import numpy as np

from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.planning.macros.chunking import MacroChunk
from conceptlearn.planning.macros.grounding import ALWAYS, GroundActions, Grounder

_FAR = 2**24
"""The distance of a fact that cannot be reached."""
_MAX_EXPANSIONS = 300
_MAX_WORK = 15_000_000
# The unit of work is one effect of one ground action, weighed once by the heuristic.
_PER_TUPLE = 3
_PER_GROUND_ACTION = 30
_PER_CONDITION = 0.1
_SEARCH_WEIGHT = 3
"""Search grows faster than grounding does, so in the problems that matter it has a larger share."""


def rehearsed(grounder: Grounder, macros: Sequence[MacroChunk], order: int, enough: float = inf) -> float:
    """The work with these macros. `order` picks how ties fall. A search that is cut short is judged by its progress."""
    task, shuffler = grounder.task, np.random.default_rng(order)
    parts = [*grounder.own, *map(grounder.of, macros)]
    operators = GroundActions.stacked([part.where(shuffler.permutation(len(part.needs))) for part in parts])
    init, goal, avoid = map(grounder.numbered, (task.init, task.goal, task.avoid))
    start = np.zeros(grounder.fact_count, bool)
    start[init] = start[ALWAYS] = True
    # Actions that can never apply cost the planner a glance in each state, but need not cost the rehearsal any.
    glances = _PER_CONDITION * (np.count_nonzero(operators.needs) + len(operators.needs))
    grounding = _PER_TUPLE * _tuples(grounder, macros) + _PER_GROUND_ACTION * len(operators.needs)
    operators = operators.where(_Relaxation(operators, goal).costs(start[None])[1][:, 0] < _FAR)
    relaxation = _Relaxation(operators, goal)
    per_state = _SEARCH_WEIGHT * (relaxation.size + glances)
    first = nearest = relaxation.lengths(start[None])[0]
    queue, seen, work = [(first, 0, start)], {start.tobytes()}, per_state
    for _ in range(_MAX_EXPANSIONS):
        if not queue:
            break
        length, _, state = heappop(queue)
        if state[goal].all() and not state[avoid].any():
            return float(grounding + work)
        nearest, usable = min(nearest, length), _usable(operators, state)
        work += per_state * len(usable)
        if work > min(enough, _MAX_WORK):
            break
        fresh = {key: row for row in _successors(operators, usable, state) if (key := row.tobytes()) not in seen}
        for (key, row), length in zip(fresh.items(), relaxation.lengths(np.array([*fresh.values()])), strict=True):
            seen.add(key)
            if length < _FAR:
                heappush(queue, (length, len(seen), row))
    return float(grounding + work * (first + 1) / (first + 1 - nearest))


def _tuples(grounder: Grounder, macros: Sequence[MacroChunk]) -> int:
    """Each parameter beyond the domain's own counts double, as it would in a problem with twice the objects."""
    widest = max(len(action.parameters) for action in grounder.task.domain.actions.values())
    return grounder.own_tuples + sum(grounder.tuples(m) << max(0, len(m.macro.parameters) - widest) for m in macros)


def _usable(operators: GroundActions, state: Mask) -> Ints:
    return np.flatnonzero(state[operators.needs].all(axis=1) & ~state[operators.forbids].any(axis=1))


def _successors(operators: GroundActions, usable: Ints, state: Mask) -> Mask:
    states, rows = np.repeat(state[None], len(usable), axis=0), np.arange(len(usable))[:, None]
    states[rows, operators.deletes[usable]] = False
    states[rows, operators.adds[usable]] = True
    return states


class _Relaxation:
    """Plans that ignore deletes, for many states at once. Each fact comes from its cheapest achiever."""

    def __init__(self, operators: GroundActions, goal: Ints) -> None:
        needs, adds = operators.needs, operators.adds
        achievers, slots = np.nonzero((adds != ALWAYS) & (adds[:, :, None] != needs[:, None, :]).all(axis=2))
        facts = adds[achievers, slots]
        order = np.argsort(facts, kind="stable")
        self._achievers = achievers[order]
        self._achieved, self._starts = np.unique(facts[order], return_index=True)
        self._needs, self._goal = np.ascontiguousarray(needs.T), goal.tolist()
        self._needs_of = needs.tolist()
        self.size = len(self._achievers) + len(self._achieved)

    def costs(self, states: Mask) -> tuple[Ints, Ints]:
        """Of each fact and of each action, with a column for each state."""
        facts = np.where(np.ascontiguousarray(states.T), 0, _FAR)
        while True:
            actions = facts.take(self._needs, axis=0).sum(axis=0) + 1
            best = np.minimum.reduceat(actions.take(self._achievers, axis=0), self._starts)
            known = facts.take(self._achieved, axis=0)
            if not (best < known).any():
                return facts, actions
            facts[self._achieved] = np.minimum(best, known)

    def lengths(self, states: Mask) -> list[int]:
        if not len(states):
            return []
        facts, actions = self.costs(states)
        count = max(1, len(actions))
        ranked = actions.take(self._achievers, axis=0) * count + self._achievers[:, None]
        cheapest = np.zeros_like(facts)
        cheapest[self._achieved] = np.minimum.reduceat(ranked, self._starts) % count
        cheapest[facts == 0] = -1
        hopeless = (facts[self._goal] >= _FAR).any(axis=0).tolist()
        return [_FAR if lost else self._length(row) for row, lost in zip(cheapest.T.tolist(), hopeless, strict=True)]

    def _length(self, cheapest: list[int]) -> int:
        plan, wanted = {-1}, list(self._goal)
        for fact in wanted:
            if (action := cheapest[fact]) not in plan:
                plan.add(action)
                wanted += self._needs_of[action]
        return len(plan) - 1
