"""The tree learner, and the story of its splits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from conceptlearn.core.decision import Decision, spell_conjunction
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.learners.deciding import DecisionLearner
from conceptlearn.learners.trees.coding import Coded, coded
from conceptlearn.learners.trees.settings import CRITERIA, SPLITS, Settings
from conceptlearn.learners.trees.tree import Tree, tree_of
from conceptlearn.search.record import Step

_MOST_GAINS_TOLD = 12
_MEASURES = {"gain": "gain", "ratio": "gain ratio", "gini": "fall in Gini's index"}


class TreeLearner(DecisionLearner):
    method = "tree"
    takes_numbers = True
    options: ClassVar[Mapping[str, Any]] = {
        "criterion": CRITERIA,
        "split": SPLITS,
        "prune": True,
        "linear": True,
        "depth": 0,
    }

    @property
    def size(self) -> int:
        return sum(decision.leaves for decision in self.decisions)

    def _decided(self, table: Table) -> list[Decision]:
        return self._grown(coded(table))

    def _decided_on_scenes(self, examples: Sequence[Example]) -> list[Decision]:
        from conceptlearn.learners.trees.scenes import described

        return self._grown(described(examples, self.background, self.concept, self.budget))

    def _grown(self, data: Coded) -> list[Decision]:
        settings = Settings(**self.chosen, seed=self.seed)
        tree = tree_of(data, settings, self.budget, self.is_tracing)
        self.trace += _story(tree, settings) if self.is_tracing else ()
        return [tree.decision()]


def _story(tree: Tree, settings: Settings) -> Iterator[Step]:
    writer, leaves = tree.writer, 0
    data, nodes = writer.data, writer.nodes
    waiting: list[tuple[int, tuple[str, ...]]] = [(0, ())]
    while waiting:
        node, path = waiting.pop()
        if not (children := writer.children(node)):
            leaves += 1
            continue
        merits = nodes.merits[node] * (1 if data.classes else data.scale * data.scale)
        ranked = [at for at in np.argsort(-merits.round(9), kind="stable") if not np.isnan(merits[at])]
        gains = ", ".join(f"{_name(data, at)} {merits[at]:.4f}" for at in ranked[:_MOST_GAINS_TOLD])
        measure = _MEASURES[settings.criterion] if data.classes else "fall in variance"
        chosen = _name(data, nodes.splits.feature[node])
        where = f"{', '.join(path) or 'the root'} ({nodes.rows[node]:,} rows)"
        yield Step("split", None, f"{where} on {chosen}; {measure}: {gains}")
        waiting += [(child, (*path, writer.way(child) or f"not {chosen}")) for child in reversed(children)]
    if leaves < tree.unpruned:
        yield Step("prune", None, f"{tree.unpruned:,} leaves become {leaves:,}, since the others do not pay")
    if tree.leaves < leaves:
        yield Step("join", None, f"{leaves:,} leaves become {tree.leaves:,}, since neighbours have the same class")


def _name(data: Coded, at: int) -> str:
    feature = data.features[at]
    return f"`{spell_conjunction(feature.conditions)}`" if feature.type == "flag" else feature.name
