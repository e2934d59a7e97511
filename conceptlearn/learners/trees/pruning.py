"""Cost-complexity pruning (Breiman et al. 1984), with the price of a leaf found by cross-validation."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from conceptlearn.learners.trees.nodes import Nodes
from conceptlearn.learners.trees.settings import TreeTuning
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.search.folds import FEW_ROWS, Fold, stratified_folds

_FOLDS = 5
_ROWS_TO_VALIDATE = 4000
"""Cross-validation is repeated only while no more rows are held out in all."""
_LARGE = 40_000
"""A longer table gets one holdout set, and one of half that length two of the folds."""

PRICES = np.array([0, 0.2, 0.3, 0.4, 0.51, 0.7, *(1.01 * 2 ** (np.arange(24) / 2))])
"""The prices of a leaf that are tried (CART's alpha), in wrong rows."""


class Pruned(NamedTuple):
    """With a column for each price: which nodes stay split, and the roots' losses and leaves."""

    is_split: Mask
    losses: Floats
    leaves: Floats


def folds_of(outcome: Floats | Ints, seed: int, repeats: int, copies: Ints | None) -> list[Fold]:
    """Stratified folds: repeated for a small table, of a sample for a large one, and none for a tiny one.

    Rows that share a number in `copies` stay on one side.
    """
    random, count = np.random.default_rng(abs(seed)), len(outcome)
    if count < FEW_ROWS:
        return []
    if count > _LARGE:
        order = random.permutation(count)
        order = order if copies is None else order[copies].argsort(kind="stable")
        cut = max(_LARGE * 3 // 4, count // 5)
        return [Fold(np.sort(order[:cut]), np.sort(order[cut : 3 * cut]))]
    folds = []
    for _ in range(min(repeats, max(1, _ROWS_TO_VALIDATE // count))):
        folds += stratified_folds(outcome, random.random(count).argsort(), _FOLDS, copies)
    return folds[: 2 if count > _LARGE // 2 else None]


def pruned(nodes: Nodes, errors: Floats, losses: Floats, prices: Floats) -> Pruned:
    """From each node's `errors` as a leaf on its own rows, and its `losses` on the rows held out."""
    # A line each for the cost, the loss and the leaves.
    sums = np.empty((len(nodes), 3, len(prices)))
    sums[:, 0], sums[:, 1], sums[:, 2] = errors[:, None] + prices, losses[:, None], 1
    is_split = np.zeros((len(nodes), len(prices)), bool)
    for level in reversed(range(len(nodes.levels) - 2)):
        inner, (start, stop) = nodes.inner(level), nodes.levels[level + 1 : level + 3]
        below, own = np.add.reduceat(sums[start:stop], nodes.first_child[inner] - start), sums[inner]
        is_split[inner] = pays = below[:, 0] < own[:, 0] * (1 - 1e-9)
        sums[inner] = np.where(pays[:, None], below, own)
    roots = sums[: nodes.levels[1]]
    return Pruned(is_split, roots[:, 1], roots[:, 2])


def chosen_price(errors: Floats, repeats: float, design_effect: float, tuning: TreeTuning) -> int:
    """The place of the highest price that makes hardly more errors than the best, as in CART's 1-SE rule."""
    errors = errors / max(repeats, 1) / design_effect
    chosen, unsplit = (
        int(np.flatnonzero(errors <= errors.min() + tuning.tolerance * np.sqrt(errors.min()))[-1]),
        errors[-1],
    )
    is_like_guessing = unsplit - errors.min() < min(np.sqrt(unsplit / 2), unsplit / 4)
    return len(errors) - 1 if is_like_guessing and PRICES[chosen] < tuning.lucky_saving else chosen
