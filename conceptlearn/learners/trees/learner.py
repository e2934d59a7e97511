"""The tree learner, and the story of its splits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from conceptlearn.core.bias import Bias
from conceptlearn.core.decision import Decision, spell_conjunction
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.learners.decision_learner import DecisionLearner
from conceptlearn.learners.subgroups import SizeLimits, with_subgroups
from conceptlearn.learners.trees.binning import BinnedTable, binned
from conceptlearn.learners.trees.settings import CRITERIA, SPLITS, TreeSettings
from conceptlearn.learners.trees.tree import Tree, tree_of
from conceptlearn.search.trace import Step

_MAX_GAINS_TOLD = 12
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
        return self._with_pockets(self._grown(binned(table, self._flags(table))), table)

    def _with_pockets(self, trees: list[Decision], table: Table) -> list[Decision]:
        """Only pruning hides a pocket, and only a binary tree has the form to show one."""
        settings, [tree] = self._settings, trees
        if settings.prune and settings.split == "binary":
            spare = settings.leaves - tree.leaves if settings.leaves else None
            room = SizeLimits(settings.depth or None, spare, is_tree=True)
            tree, self.remarks = with_subgroups(tree, table, self.budget, room)
        return [tree]

    @property
    def _settings(self) -> TreeSettings:
        """The options, within the limits of any bias: a rule is a way to a leaf."""
        settings, bias = TreeSettings(**self.chosen, seed=self.seed), self.background.bias or Bias()
        depth = min(filter(None, [settings.depth, bias.max_body]), default=0)
        return replace(settings, depth=depth, leaves=0 if bias.max_clauses is None else bias.max_clauses + 1)

    def _decided_on_scenes(self, examples: Sequence[Example]) -> list[Decision]:
        from conceptlearn.learners.trees.scenes import described

        return self._grown(described(examples, self.background, self.concept, self.budget))

    def _grown(self, data: BinnedTable) -> list[Decision]:
        settings = self._settings
        tree = tree_of(data, settings, self.budget, self.is_tracing)
        self.trace += _story(tree, settings) if self.is_tracing else ()
        trees = [tree.decision()]
        for sentence in tree.writer.limits(trees):
            self.budget.cut_short(sentence)
        return trees


def _story(tree: Tree, settings: TreeSettings) -> Iterator[Step]:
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
        gains = ", ".join(f"{_name(data, at)} {merits[at]:.4f}" for at in ranked[:_MAX_GAINS_TOLD])
        measure = _MEASURES[settings.criterion] if data.classes else "fall in variance"
        chosen = _name(data, nodes.splits.feature[node])
        where = f"{', '.join(path) or 'the root'} ({nodes.rows[node]:,.0f} rows)"
        yield Step("split", None, f"{where} on {chosen}; {measure}: {gains}")
        waiting += [(child, (*path, writer.way(child) or f"not {chosen}")) for child in reversed(children)]
    if leaves < tree.unpruned:
        yield Step("prune", None, f"{tree.unpruned:,} leaves become {leaves:,}, since the others do not pay")
    if tree.leaves < leaves:
        yield Step("join", None, f"{leaves:,} leaves become {tree.leaves:,}, since neighbours have the same class")


def _name(data: BinnedTable, at: int) -> str:
    feature = data.features[at]
    return f"`{spell_conjunction(feature.conditions)}`" if feature.type == "flag" else feature.name
