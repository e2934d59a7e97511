"""The decision tree learner, and the trace of its splits."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from conceptlearn.core.bias import Bias
from conceptlearn.core.decision import spell_conjunction
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.hypotheses.base import Statements
from conceptlearn.hypotheses.decision import DecisionTree
from conceptlearn.learners.base import Fit, LearningTask
from conceptlearn.learners.decision_learner import DecisionLearner, background_features
from conceptlearn.learners.subgroups import SizeLimits, with_subgroups
from conceptlearn.learners.trees.binning import BinnedTable, binned
from conceptlearn.learners.trees.settings import CRITERIA, SPLITS, TreeSettings
from conceptlearn.learners.trees.tree import Tree, tree_of
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

_MAX_GAINS_TOLD = 12
_MEASURES = {"gain": "gain", "ratio": "gain ratio", "gini": "fall in Gini's index"}


class TreeLearner(DecisionLearner):
    method = "tree"
    tags = replace(DecisionLearner.tags, takes_numbers=True, obeys_bias=True)
    options: ClassVar[Mapping[str, Any]] = {
        "criterion": CRITERIA,
        "split": SPLITS,
        "prune": True,
        "linear": True,
        "depth": 0,
    }

    def restore(self, task: LearningTask, saved: Statements) -> DecisionTree:
        return DecisionTree(task.concept, task.target, saved.decisions)

    def fit_rows(self, task: LearningTask, table: Table, budget: Budget) -> Fit:
        fit = self._grow(task, binned(table, background_features(task, table, budget)), budget)
        settings, [tree] = self._tree_settings(task), fit.hypothesis.statements.decisions
        # Only pruning hides a subgroup, and only a binary tree has the form to show one.
        if not settings.prune or settings.split != "binary":
            return fit
        spare = settings.leaves - tree.leaves if settings.leaves else None
        tree, notes = with_subgroups(tree, table, budget, SizeLimits(settings.depth or None, spare, is_tree=True))
        return Fit(DecisionTree(task.concept, task.target, [tree]), fit.steps, notes)

    def fit_scenes(self, task: LearningTask, examples: Sequence[Example], budget: Budget) -> Fit:
        from conceptlearn.learners.trees.scenes import described

        return self._grow(task, described(examples, task.background, task.concept, budget), budget)

    def _tree_settings(self, task: LearningTask) -> TreeSettings:
        """The options, within the limits of any bias: a rule is a path to a leaf."""
        settings, bias = TreeSettings(**self.chosen, seed=self.seed), task.background.bias or Bias()
        depth = min(filter(None, [settings.depth, bias.max_body]), default=0)
        return replace(settings, depth=depth, leaves=0 if bias.max_clauses is None else bias.max_clauses + 1)

    def _grow(self, task: LearningTask, data: BinnedTable, budget: Budget) -> Fit:
        settings = self._tree_settings(task)
        tree = tree_of(data, settings, budget, task.is_traced)
        steps = list(_trace(tree, settings)) if task.is_traced else []
        decisions = [tree.decision()]
        for sentence in tree.writer.limits(decisions):
            budget.cut_short(sentence)
        return Fit(DecisionTree(task.concept, task.target, decisions), steps)


def _trace(tree: Tree, settings: TreeSettings) -> Iterator[Step]:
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
