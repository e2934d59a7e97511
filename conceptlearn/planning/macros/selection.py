"""Which macros are worth their cost (the utility problem: Minton 1988).

Candidates are ranked by steps saved against ground actions added. The best are then chosen greedily, by simulating
a planner's search with them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, nan
from statistics import geometric_mean, median

from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import Call
from conceptlearn.planning.execution import states
from conceptlearn.planning.macros.candidates import MacroCandidate
from conceptlearn.planning.macros.grounding import Grounder
from conceptlearn.planning.macros.search_cost import search_cost
from conceptlearn.planning.macros.sequences import SolvedTask
from conceptlearn.planning.macros.settings import MacroSettings


@dataclass
class Assessment:
    """A candidate's counts. It is kept unless there is an `objection`."""

    candidate: MacroCandidate
    ground_actions: int | None = None
    work_share: float = nan
    """The work with it, as a share of the work with only the macros kept before it. NaN until simulated."""
    objection: str | None = None


class MacroSelector:
    """Assesses candidates on the largest few problems that are small enough to ground."""

    def __init__(self, solved: Sequence[SolvedTask], settings: MacroSettings) -> None:
        self._settings = settings
        plans = {Grounder(task): plan for task, plan in solved}
        max_tuples, max_actions = settings.max_tuples, settings.max_ground_actions
        small = [it for it in plans if it.primitive_tuples <= max_tuples and it.primitive_count <= max_actions]
        if not small:
            limits = f"{max_actions:,} ground actions, among at most {max_tuples:,} tuples of objects"
            raise InputError(f"macros are learned from small problems: give one with at most {limits}")
        largest = sorted(small, key=lambda grounder: grounder.primitive_count)[-settings.max_problems :]
        self._grounders = [_with_fewer_goals(grounder, plans[grounder], settings) for grounder in largest]
        self._steps = sum(len(plan) for _, plan in solved)
        self.primitive_count = self._grounders[-1].primitive_count

    def assess(self, candidates: Sequence[MacroCandidate]) -> list[Assessment]:
        """Those kept, in the order of choice, and then the rest, best first."""
        assessments = sorted(map(self._count_instances, candidates), key=self._estimate)
        viable, limit = [it for it in assessments if not it.objection], self._settings.max_simulated
        for it in viable[limit:]:
            it.objection = f"only the {limit} most promising candidates were rehearsed"
        kept = self._select(viable[:limit]) if viable else []
        for it in kept:
            it.candidate = self._without_redundant_entanglements(it.candidate)
        return kept + [it for it in assessments if it.objection]

    def _count_instances(self, candidate: MacroCandidate) -> Assessment:
        if len(candidate.macro.costs) > 1:
            objection = "its cost is a sum of functions, of which a planner may count only one"
            return Assessment(candidate, objection=objection)
        tuples = max(grounder.tuples(candidate) for grounder in self._grounders)
        if tuples > self._settings.max_tuples:
            return Assessment(candidate, objection=f"grounding it would try {tuples:,} tuples of objects")
        count = self._grounders[-1].count(candidate)
        too_many = count > self._settings.max_growth * self.primitive_count
        return Assessment(candidate, count, objection="it adds too many ground actions" if too_many else None)

    def _estimate(self, it: Assessment) -> float:
        """Work is steps times ground actions. Steps that end at a goal count twice, since they also save search."""
        if it.ground_actions is None or it.objection:
            return inf
        left = 1 - it.candidate.saved / self._steps
        return (left * left if it.candidate.reaches_goal else left) * (1 + it.ground_actions / self.primitive_count)

    def _select(self, viable: list[Assessment]) -> list[Assessment]:
        """Greedy forward selection. The worst third of the candidates drop out in each round."""
        settings = self._settings
        repeats = [
            min(settings.max_tie_orders, 1 + int(settings.work_for_tie_orders / search_cost(grounder, [], settings)))
            for grounder in self._grounders
        ]
        costs = self._costs([], repeats, [inf] * len(repeats))
        kept: list[Assessment] = []
        while viable and len(kept) < settings.max_macros:
            tried = {}
            for it in viable:
                tried[it.candidate] = self._costs([*(each.candidate for each in kept), it.candidate], repeats, costs)
                it.work_share = _work_share(tried[it.candidate], costs)
                it.objection = self._objection(it, bool(kept))
            best, *viable = sorted(viable, key=lambda it: it.work_share / self._max_share(it))
            if best.work_share > self._max_share(best):
                break
            best.objection, costs = None, tried[best.candidate]
            kept.append(best)
            viable = viable[: len(viable) * 2 // 3]
        return kept

    def _costs(self, macros: Sequence[MacroCandidate], repeats: Sequence[int], to_beat: Sequence[float]) -> list[float]:
        """The work on each problem, averaged over tie-breaking orders, which decide much in a greedy search."""
        return [
            geometric_mean(search_cost(grounder, macros, self._settings, seed, 2 * cost) for seed in range(count))
            for grounder, count, cost in zip(self._grounders, repeats, to_beat, strict=True)
        ]

    def _max_share(self, it: Assessment) -> float:
        return self._settings.max_work_share_with_goal if it.candidate.reaches_goal else self._settings.max_work_share

    def _objection(self, it: Assessment, are_others_kept: bool) -> str:
        """Why the candidate is rejected, unless it turns out to be the best of its round."""
        if it.work_share <= self._max_share(it):
            return "others save more work"
        objection = "it adds work" if it.work_share > 1 else "it saves too little work"
        return f"{objection} beside those kept" if are_others_kept else objection

    def _without_redundant_entanglements(self, candidate: MacroCandidate) -> MacroCandidate:
        """An entanglement with the initial state that rules out no instance only makes problem files longer."""
        counts = [grounder.count(candidate) for grounder in self._grounders]
        for it in candidate.entanglements:
            simpler = replace(candidate, entanglements=tuple(other for other in candidate.entanglements if other != it))
            if not it.is_goal and counts == [grounder.count(simpler) for grounder in self._grounders]:
                candidate = simpler
        return candidate


def _with_fewer_goals(grounder: Grounder, plan: Sequence[Call], settings: MacroSettings) -> Grounder:
    """A search that is cut off says little, so a hard problem loses the goals that its plan reaches last."""
    task, limit = grounder.task, settings.max_baseline_work
    visited, steps = states(task, plan), len(plan)
    while steps and search_cost(grounder, [], settings, cutoff=limit) > limit:
        goal = grounder.task.goal
        while steps and goal == grounder.task.goal:
            steps = steps * 2 // 3
            goal = tuple(fact for fact in goal if all(fact in state for state in visited[steps:]))
        if not visited[0].issuperset(goal):
            grounder = Grounder(replace(task, goal=goal))
    return grounder


def _work_share(costs: Sequence[float], before: Sequence[float]) -> float:
    """The worst of three averages, so that one lucky search decides nothing."""
    shares = [cost / old for cost, old in zip(costs, before, strict=True)]
    return max(median(shares), geometric_mean(shares), sum(costs) / sum(before))
