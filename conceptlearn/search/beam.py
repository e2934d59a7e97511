"""Beam search, from general to specific, for a description that covers positives and no negative.

Nodes are scored by FOIL's gain (Quinlan 1990), plus how unlikely their matches are by chance, less their cost.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from conceptlearn.matching.arrays import Floats, Mask
from conceptlearn.search.budget import Budget
from conceptlearn.search.expansion import Refinements
from conceptlearn.search.node import SearchNode
from conceptlearn.search.refinement import RefinementOperator


@dataclass(frozen=True)
class BeamTuning:
    """The width is the caller's, and the costs of conditions are in `expansion.COSTS`."""

    patience: int = 4
    """Levels without a gain before the search stops: work against links that pay only several steps later."""
    narrow: int = 2
    """The width once a search may no longer be wide: work against the chance of a shorter description."""
    positives_a_cost: float = 0.5
    """The positives that a unit of cost is worth, once no negative is covered: coverage against a short description."""


BEAM_TUNING = BeamTuning()

_STAGES = 3
_Entry = tuple[float, int, SearchNode, Refinements | None, int]


class Goal(NamedTuple):
    """Cover at least `least` of the positives, and as many more as can be; exclude the negatives."""

    positive: Mask
    negative: Mask
    least: int


class Beam:
    def __init__(
        self,
        refiner: RefinementOperator,
        goal: Goal,
        width: int,
        budget: Budget,
        until: float = np.inf,
        may_stay_wide: Callable[[], bool] = lambda: True,
    ) -> None:
        """The search ends when the budget's count of work reaches `until`. Before each level, it may be narrowed."""
        self.until, self.may_stay_wide = until, may_stay_wide
        self.refiner, self.goal, self.width, self.budget = refiner, goal, width, budget
        self.positives, self.negatives = int(goal.positive.sum()), int(goal.negative.sum())
        self.to_beat = np.array(-np.inf)
        self.seen: set[tuple[int, ...]] = set()
        self.order = count()

    def search(self, start: SearchNode, is_hopeless: Callable[[SearchNode], bool] | None = None) -> SearchNode | None:
        """The best node found. It covers a negative only if every node that was tried does.

        After each level, `is_hopeless` is shown the best node so far, and may end the search.
        """
        if start.count(self.goal.positive) < self.goal.least:
            return None
        best, level, idle = start, [start], 0
        records = [-np.inf] * _STAGES
        while level and idle < BEAM_TUNING.patience and self.budget.work < self.until and not self.budget.is_spent:
            if not best.count(self.goal.negative):
                self.to_beat = _worth(self._kept(best), best.cost)
            if self.width > BEAM_TUNING.narrow and not self.may_stay_wide():
                self.width = BEAM_TUNING.narrow
            level = self._next_level([node for node in level if node.count(self.goal.negative)])
            idle += 1
            best = max([best, *level], key=self._rank)
            for node in level:
                if (gain := self._gain(self._kept(node))) > records[node.stage]:
                    records[node.stage], idle = float(gain), 0
            if is_hopeless and is_hopeless(best):
                break
        return best

    def _kept(self, node: SearchNode) -> Floats:
        return np.array([node.count(self.goal.positive), node.count(self.goal.negative)], float)

    def _could_win(self, kept: Floats, cost: Floats | float) -> Mask:
        """Refining never gains a positive or saves a cost."""
        return (kept[0] >= self.goal.least) & (_worth(kept, cost) > self.to_beat + 1e-9)  # type: ignore[no-any-return]

    def _rank(self, node: SearchNode) -> tuple[bool, float, float]:
        kept = self._kept(node)
        return not kept[1], float(self._gain(kept) if kept[1] else _worth(kept, node.cost)), self._score(node, kept)

    def _gain(self, kept: Floats) -> Floats:
        """FOIL's gain over the empty description, scaled so that excluding a negative is worth about 1."""
        odds = (self.positives + self.negatives) / self.positives
        gain: Floats = odds * kept[0] * np.log((kept[0] + 0.5) / (kept[0] + kept[1] + 1) * odds)
        return gain

    def _scores(self, kept: Floats, surprise: Floats | float, cost: Floats | float) -> Floats:
        scores: Floats = self._gain(kept) + kept[0] / self.positives * surprise - cost
        return scores

    def _score(self, node: SearchNode, kept: Floats) -> float:
        return float(self._scores(kept, node.surprise, node.cost))

    def _next_level(self, level: Sequence[SearchNode]) -> list[SearchNode]:
        """Each stage has a beam of its own, so that tests that fit by chance cannot crowd out the links."""
        queues: list[list[_Entry]] = [[] for _ in range(_STAGES)]
        for node in level:
            self.budget.spend(len(node.table) * (len(node.variables) + 1))
            stage = node.stage
            surprise, cost, negatives = node.surprise, node.cost, node.count(self.goal.negative)
            for family in self.refiner.refinements(node):
                useful = self._could_win(family.kept, cost + family.cost)
                if family.family in ("threshold", "denial", "no link", "comparison"):
                    useful &= family.kept[1] < negatives
                if family.family == "held link" or not useful.any():
                    continue
                scores = self._scores(family.kept, surprise + family.surprise, cost + family.cost)
                places = np.flatnonzero(useful)
                for at in places[np.argsort(-scores[places], kind="stable")[: self.width]].tolist():
                    queues[max(stage, family.stage)].append((-scores[at], next(self.order), node, family, at))
        return [node for queue in queues for node in islice(self._best_first(queue), self.width)]

    def _best_first(self, queue: list[_Entry]) -> Iterator[SearchNode]:
        """Each refinement is applied when its estimate leads, and is taken if it then still leads."""
        heapq.heapify(queue)
        while queue:
            _, _, node, refinements, at = heapq.heappop(queue)
            if refinements is None:
                yield node
                continue
            node = node.refined(refinements.refinement(at))
            cost = node.cost
            if node.cut and not (node.count(self.goal.negative) and self._could_win(self._kept(node), cost)):
                node = node.completed()
            if self._could_win(kept := self._kept(node), cost) and (checksum := node.checksum) not in self.seen:
                self.seen.add(checksum)
                if node.says_more(self.goal.positive):
                    heapq.heappush(queue, (-self._score(node, kept), next(self.order), node, None, 0))


def _worth(kept: Floats, cost: Floats | float) -> Floats:
    """Of a node that excludes the negatives: its positives, less what it costs to say."""
    worth: Floats = kept[0] - BEAM_TUNING.positives_a_cost * cost
    return worth
