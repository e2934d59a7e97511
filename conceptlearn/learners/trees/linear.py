"""The leaves of a model tree (M5, Quinlan 1992): each node's ridge regression, shrunk towards its parent's."""

from __future__ import annotations

from itertools import pairwise
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from conceptlearn.core.columns import INFINITY
from conceptlearn.core.decision import Addend, Formula
from conceptlearn.core.terms import number
from conceptlearn.learners.trees.binning import BinnedTable
from conceptlearn.learners.trees.nodes import Nodes
from conceptlearn.matching.arrays import Floats, Ints, run_starts
from conceptlearn.search.thresholds import rounded

MAX_TERMS = 16
_BEYOND_CHANCE = 2
"""In standard errors."""


class _Term(NamedTuple):
    name: str
    mean: float
    spread: float
    values: Floats


class LinearModels:
    """A node's `weights` are on the standardized terms, then a constant."""

    def __init__(self, data: BinnedTable, nodes: Nodes, visits: list[tuple[Ints, Ints]], has_terms: bool) -> None:
        self.data, self.nodes = data, nodes
        candidates = _terms(data) if has_terms else []
        ranked = sorted(range(len(candidates)), key=lambda at: -abs(candidates[at].values @ data.goal))
        terms = [candidates[at] for at in sorted(ranked[:MAX_TERMS])]
        self._left_out = [candidates[at].values for at in ranked[MAX_TERMS:]]
        self.names = [term.name for term in terms]
        self.means, self.spreads = [term.mean for term in terms], [term.spread for term in terms]
        self.table = np.column_stack([*(term.values for term in terms), np.ones(len(data)), data.goal])
        if data.weights is not None:
            self.table *= np.sqrt(data.weights)[:, None]  # so that every product of two cells has the row's weight
        self.products = self._products(visits)

    def lacks_a_term(self) -> bool:
        """Whether a column that was left out correlates significantly with the residuals of one fit to all the rows."""
        if not self._left_out:
            return False
        inputs, goal = self.table[:, :-1], self.table[:, -1]
        residuals = goal - inputs @ np.linalg.lstsq(inputs.T @ inputs, inputs.T @ goal)[0]
        if (error := float(residuals.std())) < 1e-9:
            return False
        scores = [abs(values @ residuals) / (error * sqrt(len(goal))) for values in self._left_out]
        # The largest of n standard normal scores is about the root of 2 ln n.
        return bool(max(scores) > sqrt(2 * log(len(scores))) + _BEYOND_CHANCE)

    def constants(self) -> Floats:
        weights = np.zeros((len(self.nodes), len(self.names) + 1))
        weights[:, -1] = self.nodes.tally[1] / self.nodes.rows
        return weights

    def weights(self, penalty: float) -> Floats:
        weights = np.zeros((len(self.nodes), len(self.names) + 1))
        penalties = np.array([*[penalty] * len(self.names), 0])
        for start, stop in pairwise(self.nodes.levels):
            own, prior = self.products[start:stop], weights[self.nodes.parent[start:stop]] * penalties
            solved = np.linalg.solve(own[:, :-1, :-1] + np.diag(penalties), (own[:, :-1, -1] + prior)[..., None])
            weights[start:stop] = solved[..., 0]
        return weights

    def errors(self, weights: Floats) -> Floats:
        """Each node's squared error on its own rows."""
        signed = np.column_stack([weights, -np.ones(len(weights))])
        return np.asarray(np.maximum((np.einsum("nij,nj->ni", self.products, signed) * signed).sum(axis=1), 0))

    def losses(self, weights: Floats, visits: list[tuple[Ints, Ints]]) -> Floats:
        losses = np.zeros(len(self.nodes))
        for rows, at in visits:
            own = self.table[rows]
            losses += np.bincount(at, (np.einsum("ij,ij->i", own[:, :-1], weights[at]) - own[:, -1]) ** 2, len(losses))
        return losses

    def formula(self, node: int, weights: Floats, error: float, slight_term: float) -> Formula:
        """In the table's own units, with no more digits than the error warrants."""
        data, products = self.data, self.products[node]
        rows = products[-2, -2]
        centres = products[-2, :-2] / rows
        spreads = np.sqrt(np.maximum(products.diagonal()[:-2] / rows - centres**2, 0))
        slight = max(slight_term * (error / rows) ** 0.5, 1e-7)
        constant, addends = data.centre + data.scale * products[-2, -1] / rows, []
        for at in np.flatnonzero(np.abs(weights[:-1]) * spreads > slight):
            unit = data.scale / self.spreads[at]
            weight = rounded(weights[at] * unit, slight * unit / spreads[at] / 4)
            addends.append(Addend(weight, self.names[at], number(self.means[at])))
            constant -= weight * (self.means[at] + centres[at] * self.spreads[at])
        precision = slight / 4 if addends or error > 1e-14 * rows else 1e-13
        return Formula(rounded(constant, precision * data.scale), tuple(addends))

    def _products(self, visits: list[tuple[Ints, Ints]]) -> Floats:
        """For each node, the sums of products of the columns of `table`."""
        nodes, size = self.nodes, self.table.shape[1]
        products = np.zeros((len(nodes), size, size))
        for level, (rows, at) in reversed(list(enumerate(visits))):
            ends = np.flatnonzero(nodes.splits.branches[at] == 0)
            ends = ends[np.argsort(at[ends], kind="stable")]
            if len(ends):
                own, starts = self.table[rows[ends]], run_starts(at[ends])
                for line in range(size):
                    products[at[ends[starts]], line] = np.add.reduceat(own * own[:, line, None], starts)
            if len(inner := nodes.inner(level)):
                start, stop = nodes.levels[level + 1 : level + 3]
                products[inner] = np.add.reduceat(products[start:stop], nodes.first_child[inner] - start)
        return products


def _terms(data: BinnedTable) -> list[_Term]:
    """The columns of numbers, standardized. An unknown value counts as the column's mean."""
    candidates = []
    for feature in data.features:
        if feature.column is not None and len(known := feature.column.amounts[~feature.column.unknown]):
            with np.errstate(over="ignore", invalid="ignore"):
                spread = float(known.std())
            if 0 < spread < np.inf and known.min() < known.max() and INFINITY not in np.abs(known):
                mean = float(rounded(known.mean(), spread / 100))
                candidates.append(
                    _Term(feature.name, mean, spread, np.nan_to_num((feature.column.amounts - mean) / spread))
                )
    return candidates
