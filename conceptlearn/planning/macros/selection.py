"""Which macros earn their place: steps saved against ground actions added, and then a rehearsal of the search."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from statistics import geometric_mean, median

from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import Call
from conceptlearn.planning.execution import states
from conceptlearn.planning.macros.chunking import MacroChunk
from conceptlearn.planning.macros.grounding import MAX_TUPLES, Grounder
from conceptlearn.planning.macros.search_cost import rehearsed
from conceptlearn.planning.macros.sequences import Solved

MAX_MACROS = 4
MAX_GROUND_ACTIONS = 50_000
_MAX_GROWTH = 3
_MAX_REHEARSED = 16
_MAX_PROBLEMS = 3
_MAX_ORDERS = 5
_WORK_TO_REPEAT = 2_000_000
_HARD = 5_000_000
# The share of the work that may be left. A gain on the way to a goal carries over to large problems; others seldom do.
_BAR_WITH_GOAL = 0.85
_BAR_WITHOUT = 0.7


@dataclass
class Account:
    """A candidate's counts. `work` is what is left with it, as a share of the work with those kept before it."""

    chunk: MacroChunk
    ground: int | None = None
    work: float | None = None
    objection: str | None = None


class Chooser:
    """It counts on the largest few problems that are small enough to ground."""

    def __init__(self, solved: Sequence[Solved]) -> None:
        plans = {Grounder(task): plan for task, plan in solved}
        small = [g for g in plans if g.own_tuples <= MAX_TUPLES and g.own_count <= MAX_GROUND_ACTIONS]
        if not small:
            limits = f"{MAX_GROUND_ACTIONS:,} ground actions, among at most {MAX_TUPLES:,} tuples of objects"
            raise InputError(f"macros are learned from small problems: give one with at most {limits}")
        largest = sorted(small, key=lambda grounder: grounder.own_count)[-_MAX_PROBLEMS:]
        self._grounders = [_eased(grounder, plans[grounder]) for grounder in largest]
        self._steps = sum(len(plan) for _, plan in solved)
        self.own_count = self._grounders[-1].own_count

    def judged(self, chunks: Sequence[MacroChunk]) -> list[Account]:
        """An account of each: those kept, in the order of choice, and then the rest, best first."""
        accounts = sorted(map(self._counted, chunks), key=self._estimate)
        hopeful = [account for account in accounts if not account.objection]
        for account in hopeful[_MAX_REHEARSED:]:
            account.objection = f"only the {_MAX_REHEARSED} most promising candidates were rehearsed"
        kept = self._chosen(hopeful[:_MAX_REHEARSED]) if hopeful else []
        for account in kept:
            account.chunk = self._without_idle_cues(account.chunk)
        return kept + [account for account in accounts if account.objection]

    def _counted(self, chunk: MacroChunk) -> Account:
        if len(chunk.macro.costs) > 1:
            return Account(chunk, objection="its cost is a sum of functions, of which a planner may count only one")
        tuples = max(grounder.tuples(chunk) for grounder in self._grounders)
        if tuples > MAX_TUPLES:
            return Account(chunk, objection=f"grounding it would try {tuples:,} tuples of objects")
        ground = self._grounders[-1].count(chunk)
        too_many = ground > _MAX_GROWTH * self.own_count
        return Account(chunk, ground, objection="it adds too many ground actions" if too_many else None)

    def _estimate(self, account: Account) -> float:
        """Work is steps times ground actions. Steps that end at a goal count twice, since they also save search."""
        if account.ground is None or account.objection:
            return inf
        left = 1 - account.chunk.saved / self._steps
        return (left * left if account.chunk.reaches_goal else left) * (1 + account.ground / self.own_count)

    def _chosen(self, hopeful: list[Account]) -> list[Account]:
        """Greedily, with a third of the hopeful dropping out in each round."""
        orders = [min(_MAX_ORDERS, 1 + int(_WORK_TO_REPEAT / rehearsed(g, [], 0))) for g in self._grounders]
        works = self._works([], orders, [inf] * len(orders))
        kept: list[Account] = []
        while hopeful and len(kept) < MAX_MACROS:
            tried = {}
            for account in hopeful:
                tried[account.chunk] = self._works([*(a.chunk for a in kept), account.chunk], orders, works)
                account.work = _share(tried[account.chunk], works)
                account.objection = _shortfall(account.work, account.chunk, bool(kept))
            best, *hopeful = sorted(hopeful, key=lambda account: (account.work or 0) / _bar(account.chunk))
            if not _clears(best.work or 0, best.chunk):
                break
            best.objection, works = None, tried[best.chunk]
            kept.append(best)
            hopeful = hopeful[: len(hopeful) * 2 // 3]
        return kept

    def _works(self, chunks: Sequence[MacroChunk], orders: Sequence[int], to_beat: Sequence[float]) -> list[float]:
        """For each problem. Ties decide much in a greedy search, so a cheap one is tried in several orders."""
        return [
            geometric_mean(rehearsed(grounder, chunks, order, 2 * work) for order in range(count))
            for grounder, count, work in zip(self._grounders, orders, to_beat, strict=True)
        ]

    def _without_idle_cues(self, chunk: MacroChunk) -> MacroChunk:
        """A cue from the start that rules nothing out only makes problems longer."""
        counts = [grounder.count(chunk) for grounder in self._grounders]
        for cue in chunk.cues:
            plainer = replace(chunk, cues=tuple(other for other in chunk.cues if other != cue))
            if not cue.is_goal and counts == [grounder.count(plainer) for grounder in self._grounders]:
                chunk = plainer
        return chunk


def _eased(grounder: Grounder, plan: Sequence[Call]) -> Grounder:
    """A search that is cut short says little, so a hard problem loses the goals that its plan reaches last."""
    task = grounder.task
    passed, steps = states(task, plan), len(plan)
    while steps and rehearsed(grounder, [], 0, _HARD) > _HARD:
        goal = grounder.task.goal
        while steps and goal == grounder.task.goal:
            steps = steps * 2 // 3
            goal = tuple(fact for fact in goal if all(fact in state for state in passed[steps:]))
        if not passed[0].issuperset(goal):
            grounder = Grounder(replace(task, goal=goal))
    return grounder


def _share(works: Sequence[float], before: Sequence[float]) -> float:
    """The least flattering of three averages, so that one lucky search decides nothing."""
    shares = [work / old for work, old in zip(works, before, strict=True)]
    return max(median(shares), geometric_mean(shares), sum(works) / sum(before))


def _bar(chunk: MacroChunk) -> float:
    return _BAR_WITH_GOAL if chunk.reaches_goal else _BAR_WITHOUT


def _clears(work: float, chunk: MacroChunk) -> bool:
    return work <= _bar(chunk)


def _shortfall(work: float, chunk: MacroChunk, beside_others: bool) -> str:
    if _clears(work, chunk):
        return "others save more work"
    return ("it adds work" if work > 1 else "it saves too little work") + (" beside those kept" * beside_others)
