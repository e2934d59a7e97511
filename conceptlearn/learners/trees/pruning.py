"""Cost-complexity pruning (Breiman et al. 1984), with the price of a leaf found by cross-validation."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from conceptlearn.learners.trees.nodes import Nodes
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.search.folds import FEW_ROWS, Fold, stratified_folds

_FOLDS = 5
_ROWS_TO_VALIDATE = 4000
_LARGE = 40_000
_TOLERANCE = 0.2
"""How many standard errors a smaller tree may lose."""
_LUCKY_SAVING = 5
"""A leaf may save so many errors by luck. A tree of such leaves has to be clearly better than guessing."""

PRICES = np.array([0, 0.2, 0.3, 0.4, 0.51, 0.7, *(1.01 * 2 ** (np.arange(24) / 2))])
"""Of a leaf, in wrong rows."""


class Pruned(NamedTuple):
    """With a column for each price: which nodes stay split, and the roots' losses and leaves."""

    is_split: Mask
    losses: Floats
    leaves: Floats


def folds_of(outcome: Floats | Ints, seed: int, copies: Ints | None = None) -> list[Fold]:
    """Stratified. A small table is dealt several times, a large one sampled, and a tiny one not at all.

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
    for _ in range(min(3, max(1, _ROWS_TO_VALIDATE // count))):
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


def fair_price(errors: Floats, deals: float, design_effect: float = 1) -> int:
    """The place of the highest price that makes hardly more errors than the best, over so many `deals` of the rows."""
    errors = errors / max(deals, 1) / design_effect
    fair, unsplit = int(np.flatnonzero(errors <= errors.min() + _TOLERANCE * np.sqrt(errors.min()))[-1]), errors[-1]
    is_like_guessing = unsplit - errors.min() < min(np.sqrt(unsplit / 2), unsplit / 4)
    return len(errors) - 1 if is_like_guessing and PRICES[fair] < _LUCKY_SAVING else fair
