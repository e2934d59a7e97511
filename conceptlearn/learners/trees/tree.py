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
from conceptlearn.learners.trees.linear import MAX_TERMS, PULLS, Lines
from conceptlearn.learners.trees.nodes import Nodes
from conceptlearn.learners.trees.pruning import PRICES, fair_price, folds_of, pruned
from conceptlearn.learners.trees.settings import TreeSettings
from conceptlearn.learners.trees.to_decision import Writer
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.search.budget import Budget

_ROWS_A_SPLIT = 20_000
"""With pruning, a node is not split if it has fewer than one row for each so many of the table's."""
_ROWS_A_NUMERIC_SPLIT = 1000
_ROWS_A_STEP = 5
_LINEAR_MUST_SAVE = 0.03
_NUMERIC_TOLERANCE = 0.02


class _Fit(NamedTuple):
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
    budget = budget or Budget()
    folds = folds_of(data.outcome, settings.seed, data.copies) if settings.prune else []
    samples = [np.arange(len(data)), *(fold.training for fold in folds)]
    rows_a_split = budget.scaled(_ROWS_A_SPLIT if data.classes else _ROWS_A_NUMERIC_SPLIT)
    least_rows = 2 + settings.prune * len(data) // rows_a_split
    nodes = Grower(data, settings, least_rows, keeps_merits=keeps_merits, budget=budget).grown(samples)
    held = _visits(data, nodes, [samples[0][:0], *(fold.test for fold in folds)])
    if data.classes:
        is_split, leaf = _pruned_classes(data, nodes, held), class_leaves(data, nodes)
    else:
        lines = Lines(data, nodes, _visits(data, nodes, samples), settings.linear)
        is_split, leaf = _pruned_numbers(lines, held, budget)
    is_split = is_split if settings.prune else nodes.splits.branches > 0
    if settings.leaves:
        is_split = _with_few_leaves(nodes, is_split, settings.leaves)
    tree = Tree(Writer(data, nodes, is_split, leaf, settings), _leaves_of_first(nodes))
    if least_rows > 2 and _has_a_stunted_leaf(tree.writer, least_rows):
        sentence = f"In a table of this size, a branch with fewer than {least_rows:,} rows is not split."
        budget.cut_short(sentence + budget.advice)
    return tree


def _has_a_stunted_leaf(writer: Writer, least_rows: int) -> bool:
    """Whether pruning kept a leaf that has errors, and too few rows to have been offered a split."""
    nodes, waiting = writer.nodes, [0]
    while waiting:
        node = waiting.pop()
        if nodes.rows[node] < least_rows and nodes.errors[node] > 0:
            return True
        waiting += writer.children(node)
    return False


def _with_few_leaves(nodes: Nodes, is_split: Mask, most: int) -> Mask:
    """The first tree's splits, those above the most errors first, for as long as there are leaves to spare."""
    kept, spare, waiting = np.zeros_like(is_split), most - 1, [0]
    while waiting := [node for node in waiting if is_split[node] and nodes.splits.branches[node] - 1 <= spare]:
        node = max(waiting, key=nodes.errors.__getitem__)
        first, branches = int(nodes.first_child[node]), int(nodes.splits.branches[node])
        kept[node], spare = True, spare - (branches - 1)
        waiting = [*(other for other in waiting if other != node), *range(first, first + branches)]
    # A split whose branches all end in one class says nothing.
    errors = np.where(kept | np.isin(nodes.parent, np.flatnonzero(kept)), nodes.errors, nodes.errors.max() + 1)
    return kept & pruned(nodes, errors, errors, np.zeros(1)).is_split[:, 0]


def class_leaves(data: BinnedTable, nodes: Nodes) -> Callable[[int], Leaf]:
    verdicts, rows, right = nodes.verdict.tolist(), nodes.rows.tolist(), nodes.tally.max(axis=0).tolist()
    if data.weights is not None:
        rows, right = list(map(printed_weight, rows)), list(map(printed_weight, right))
    return lambda node: Leaf(data.classes[verdicts[node]], rows[node], right[node])


def _visits(data: BinnedTable, nodes: Nodes, samples: list[Ints]) -> list[tuple[Ints, Ints]]:
    return nodes.visits(data, np.concatenate(samples), np.arange(len(samples)).repeat([len(it) for it in samples]))


def _pruned_classes(data: BinnedTable, nodes: Nodes, held: list[tuple[Ints, Ints]]) -> Mask:
    losses = np.zeros(len(nodes))
    for rows, at in held:
        is_wrong = nodes.verdict[at] != data.goal[rows]
        np.add.at(losses, at[is_wrong], 1.0 if data.weights is None else data.weights[rows[is_wrong]])
    found = pruned(nodes, nodes.errors, losses, PRICES)
    if not held:
        return found.is_split[:, 0]
    deals = len(held[0][0]) / len(data)
    return found.is_split[:, fair_price(found.losses.sum(axis=0), deals, design_effect(data.weights))]


def _pruned_numbers(lines: Lines, held: list[tuple[Ints, Ints]], budget: Budget) -> tuple[Mask, Callable[[int], Leaf]]:
    """Constant leaves, unless linear ones do clearly better on the rows held out."""
    nodes = lines.nodes
    prices = 1e-12 + np.concatenate([[0], 2.0 ** np.arange(-24, 1, 0.75)]) * nodes.errors[0]

    def fitted(weights: Floats, errors: Floats, handicap: float) -> _Fit:
        found = pruned(nodes, errors, lines.losses(weights, held), prices)
        # Among exact fits, the fewest leaves win.
        loss = found.losses.sum(axis=0) * handicap + 1e-10 * found.leaves[0]
        price = np.flatnonzero(loss <= loss.min() * (1 + _NUMERIC_TOLERANCE))[-1] if held else 0
        return _Fit(loss.min(), found.is_split[:, price], weights, errors)

    # If a few steps fit exactly, their only errors are rows held out at an edge, which a slope would blur.
    whole = pruned(nodes, nodes.errors, nodes.errors, prices[:1])
    is_steps = whole.losses[0, 0] == 0 and whole.leaves[0, 0] * _ROWS_A_STEP <= nodes.rows[0]
    fits = [fitted(lines.constants(), nodes.errors, 1)]
    for weights in map(lines.weights, PULLS if held and lines.names else ()):
        fits.append(fitted(weights, lines.errors(weights), 10 if is_steps else 1 + _LINEAR_MUST_SAVE))
    _, is_split, weights, errors = best = min(fits, key=lambda fit: fit.loss)
    if best is not fits[0] and lines.lacks_a_term():
        budget.cut_short(
            f"A leaf's formula is limited to {MAX_TERMS} columns, and others also go with {lines.data.concept}."
        )
    return is_split, lambda node: Leaf(
        lines.formula(node, weights[node], errors[node]), printed_weight(nodes.rows[node])
    )


def _leaves_of_first(nodes: Nodes) -> int:
    """The first tree's nodes open each level."""
    count, leaves = 1, 0
    for start in nodes.levels[:-1]:
        branches = nodes.splits.branches[start : start + count]
        count, leaves = int(branches.sum()), leaves + int((branches == 0).sum())
    return leaves
