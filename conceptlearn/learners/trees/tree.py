"""One tree: grown, pruned and written down."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from conceptlearn.core.decision import Decision, Leaf
from conceptlearn.learners.sample_weights import design_effect, printed_weight
from conceptlearn.learners.trees.binning import BinnedTable
from conceptlearn.learners.trees.induction import Grower
from conceptlearn.learners.trees.linear import MAX_TERMS, LinearModels
from conceptlearn.learners.trees.nodes import Nodes
from conceptlearn.learners.trees.pruning import PRICES, chosen_price, folds_of, pruned
from conceptlearn.learners.trees.settings import TreeSettings, TreeTuning
from conceptlearn.learners.trees.to_decision import Writer
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.search.budget import Budget

_ROWS_A_SPLIT = 20_000
"""With pruning, a node is not split if it has fewer than one row for each so many of the table's."""
_ROWS_A_NUMERIC_SPLIT = 1000
_ROWS_PER_STEP = 5
"""An exact fit by constants is taken for a step function if its leaves have so many rows on average."""


class _Pruning(NamedTuple):
    loss: float
    is_split: Mask
    weights: Floats
    errors: Floats


@dataclass(frozen=True, eq=False)
class Tree:
    """`writer` holds the nodes. `unpruned` is the number of leaves that were grown."""

    writer: Writer
    unpruned: int

    @cached_property
    def _decision(self) -> Decision:
        return self.writer.decision(0)

    def decision(self) -> Decision:
        return self._decision

    @property
    def leaves(self) -> int:
        return self._decision.leaves


def tree_of(
    data: BinnedTable, settings: TreeSettings, budget: Budget | None = None, keeps_merits: bool = False
) -> Tree:
    """The trees that set the price of a leaf are grown beside the real one, which is the first."""
    budget, tuning = budget or Budget(), settings.tuning
    folds = folds_of(data.outcome, settings.seed, tuning.repeats, data.copies) if settings.prune else []
    samples = [np.arange(len(data)), *(fold.training for fold in folds)]
    rows_per_split = budget.scaled(_ROWS_A_SPLIT if data.classes else _ROWS_A_NUMERIC_SPLIT)
    min_rows = 2 + len(data) // rows_per_split if settings.prune else 2
    nodes = Grower(data, settings, min_rows, keeps_merits=keeps_merits, budget=budget).grown(samples)
    held_out = _visits(data, nodes, [samples[0][:0], *(fold.test for fold in folds)])
    if data.classes:
        is_split, leaf = _pruned_classes(data, nodes, held_out, tuning), class_leaves(data, nodes)
    else:
        models = LinearModels(data, nodes, _visits(data, nodes, samples), settings.linear)
        is_split, leaf = _pruned_numbers(models, held_out, budget, tuning)
    if not settings.prune:
        is_split = nodes.splits.branches > 0
    if settings.leaves:
        is_split = _with_few_leaves(nodes, is_split, settings.leaves)
    tree = Tree(Writer(data, nodes, is_split, leaf, settings), _leaves_of_first(nodes))
    if min_rows > 2 and _has_unsplit_errors(tree.writer, min_rows):
        sentence = f"In a table of this size, a branch with fewer than {min_rows:,} rows is not split."
        budget.cut_short(sentence + budget.advice)
    return tree


def _has_unsplit_errors(writer: Writer, min_rows: int) -> bool:
    """Whether pruning kept a leaf that has errors, and too few rows to have been offered a split."""
    nodes, waiting = writer.nodes, [0]
    while waiting:
        node = waiting.pop()
        if nodes.rows[node] < min_rows and nodes.errors[node] > 0:
            return True
        waiting += writer.children(node)
    return False


def _with_few_leaves(nodes: Nodes, is_split: Mask, max_leaves: int) -> Mask:
    """The first tree's splits, those above the most errors first, for as long as there are leaves to spare."""
    kept, spare, waiting = np.zeros_like(is_split), max_leaves - 1, [0]
    while waiting := [node for node in waiting if is_split[node] and nodes.splits.branches[node] - 1 <= spare]:
        node = max(waiting, key=nodes.errors.__getitem__)
        first, branches = int(nodes.first_child[node]), int(nodes.splits.branches[node])
        kept[node], spare = True, spare - (branches - 1)
        waiting = [*(other for other in waiting if other != node), *range(first, first + branches)]
    # A split whose branches all end in one class says nothing.
    errors = np.where(kept | np.isin(nodes.parent, np.flatnonzero(kept)), nodes.errors, nodes.errors.max() + 1)
    return kept & pruned(nodes, errors, errors, np.zeros(1)).is_split[:, 0]


def class_leaves(data: BinnedTable, nodes: Nodes) -> Callable[[int], Leaf]:
    classes, rows, right = nodes.majority.tolist(), nodes.rows.tolist(), nodes.tally.max(axis=0).tolist()
    if data.weights is not None:
        rows, right = list(map(printed_weight, rows)), list(map(printed_weight, right))
    return lambda node: Leaf(data.classes[classes[node]], rows[node], right[node])


def _visits(data: BinnedTable, nodes: Nodes, samples: list[Ints]) -> list[tuple[Ints, Ints]]:
    return nodes.visits(data, np.concatenate(samples), np.arange(len(samples)).repeat([len(it) for it in samples]))


def _pruned_classes(data: BinnedTable, nodes: Nodes, held_out: list[tuple[Ints, Ints]], tuning: TreeTuning) -> Mask:
    losses = np.zeros(len(nodes))
    for rows, at in held_out:
        is_wrong = nodes.majority[at] != data.goal[rows]
        np.add.at(losses, at[is_wrong], 1.0 if data.weights is None else data.weights[rows[is_wrong]])
    subtrees = pruned(nodes, nodes.errors, losses, PRICES)
    if not held_out:
        return subtrees.is_split[:, 0]
    repeats = len(held_out[0][0]) / len(data)
    return subtrees.is_split[:, chosen_price(subtrees.losses.sum(axis=0), repeats, design_effect(data.weights), tuning)]


def _pruned_numbers(
    models: LinearModels, held_out: list[tuple[Ints, Ints]], budget: Budget, tuning: TreeTuning
) -> tuple[Mask, Callable[[int], Leaf]]:
    """Constant leaves, unless linear ones do clearly better on the rows held out."""
    nodes = models.nodes
    prices = 1e-12 + np.concatenate([[0], 2.0 ** np.arange(-24, 1, 0.75)]) * nodes.errors[0]

    def fitted(weights: Floats, errors: Floats, handicap: float) -> _Pruning:
        subtrees = pruned(nodes, errors, models.losses(weights, held_out), prices)
        # Among exact fits, the fewest leaves win.
        loss = subtrees.losses.sum(axis=0) * handicap + 1e-10 * subtrees.leaves[0]
        price = np.flatnonzero(loss <= loss.min() * (1 + tuning.numeric_tolerance))[-1] if held_out else 0
        return _Pruning(loss.min(), subtrees.is_split[:, price], weights, errors)

    whole = pruned(nodes, nodes.errors, nodes.errors, prices[:1])
    is_steps = whole.losses[0, 0] == 0 and whole.leaves[0, 0] * _ROWS_PER_STEP <= nodes.rows[0]
    fits = [fitted(models.constants(), nodes.errors, 1)]
    for weights in map(models.weights, tuning.ridge_penalties if held_out and models.names else ()):
        fits.append(
            fitted(weights, models.errors(weights), tuning.step_handicap if is_steps else 1 + tuning.linear_saving)
        )
    _, is_split, weights, errors = best = min(fits, key=lambda fit: fit.loss)
    if best is not fits[0] and models.lacks_a_term():
        budget.cut_short(
            f"A leaf's formula is limited to {MAX_TERMS} columns, and others also go with {models.data.concept}."
        )
    return is_split, lambda node: Leaf(
        models.formula(node, weights[node], errors[node], tuning.slight_term), printed_weight(nodes.rows[node])
    )


def _leaves_of_first(nodes: Nodes) -> int:
    """The first tree's nodes open each level."""
    count, leaves = 1, 0
    for start in nodes.levels[:-1]:
        branches = nodes.splits.branches[start : start + count]
        count, leaves = int(branches.sum()), leaves + int((branches == 0).sum())
    return leaves
