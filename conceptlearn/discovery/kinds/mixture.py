"""A mixture of groups, after AUTOCLASS (Cheeseman and Stutz, 1996), fitted by EM.

In a group each nominal column has its own frequencies, and each numeric one its own mean and variance.
An unknown cell is left out of the likelihood. `shares` says how far each row belongs to each group.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import lgamma, pi
from typing import NamedTuple

import numpy as np

from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.matching.arrays import Floats, Ints, Mask

MAX_VALUES = 64
"""A column's rarer values count as unknown."""

_FEW_AMOUNTS = 6
_VALUE_PRIOR = 1.0
_VARIANCE_PRIOR = 2.0
_COARSEST_GRAIN = 0.25
_LONG_TAIL = 1.5
_WILD = 3
_MAX_ROUNDS = 20
_log_gamma = np.vectorize(lgamma, otypes=[float])


class SufficientStatistics(NamedTuple):
    """Sums over rows, a line for each group. They add up when groups merge."""

    rows: Floats
    values: Floats
    known: Floats
    sums: Floats
    squares: Floats


@dataclass(frozen=True)
class EncodedRows:
    """Rows as numbers. `values` marks each nominal value, and `owners` gives the column of each.

    `amounts` are standardized, and 0 where not `known`. `grain` is the least variance that their rounding allows,
    and `spread` the variance that is expected within a group.
    """

    values: Floats | Mask
    owners: Floats
    frequencies: Floats
    amounts: Floats
    known: Floats
    grain: Floats
    spread: Floats

    @classmethod
    def of(cls, columns: Iterable[Column], count: int) -> EncodedRows:
        marks, numeric = [], []
        for column in map(_as_modelled, columns):
            if isinstance(column, Nominal):
                counts = np.bincount(column.codes[~column.unknown])
                common = np.argsort(-counts, kind="stable")[: min(MAX_VALUES, np.count_nonzero(counts))]
                marks += [column.codes[:, None] == common] * (len(common) > 1)
            else:
                numeric.append(_standardized(column.amounts))
        values = np.hstack([np.empty((count, 0), bool), *marks])
        owners = np.eye(len(marks)).repeat([mark.shape[1] for mark in marks], axis=0)
        totals = values.sum(axis=0)
        amounts = np.array(numeric).reshape(len(numeric), count).T
        steps = np.array([np.nanmedian(np.diff(np.unique(line))) for line in numeric])
        known = (~np.isnan(amounts)).astype(float)
        grain = np.minimum(steps**2 / (2 * pi), _COARSEST_GRAIN)
        frequencies = totals / (owners @ (totals @ owners))
        return cls(values, owners, frequencies, np.nan_to_num(amounts), known, grain, np.ones(len(numeric)))

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> EncodedRows:
        """These rows, ready for arithmetic. Until then a mark takes one byte."""
        return replace(self, values=self.values[rows].astype(float), amounts=self.amounts[rows], known=self.known[rows])

    def points(self) -> Floats:
        """The rows in a space where distance is unlikeness. An unknown cell stands at the average."""
        unknown = 1 - self.values @ self.owners @ self.owners.T
        return np.hstack([self.values + unknown * self.frequencies, self.amounts])

    def tally(self, shares: Floats) -> SufficientStatistics:
        lines = self.values, self.known, self.amounts, self.amounts**2
        return SufficientStatistics(shares.sum(axis=0), *(shares.T @ line for line in lines))

    def expecting(self, tally: SufficientStatistics) -> EncodedRows:
        """With the spread that these groups have in common, so that tight groups are as likely as loose ones."""
        scatter = (tally.squares - tally.sums**2 / np.maximum(tally.known, 1)).sum(axis=0)
        freedom = np.maximum(tally.known - 1, 0).sum(axis=0)
        return replace(self, spread=np.maximum((scatter + 1 / len(self)) / (freedom + 1 / len(self)), self.grain))

    def estimates(self, tally: SufficientStatistics) -> tuple[Floats, Floats, Floats]:
        """Each group's log frequencies, means and variances."""
        counts = tally.values + _VALUE_PRIOR * self.frequencies
        means = tally.sums / (tally.known + self.spread)
        scatter = tally.squares - means * tally.sums + _VARIANCE_PRIOR * self.spread
        variances = np.maximum(scatter / (tally.known + _VARIANCE_PRIOR), self.grain)
        return np.log(counts / (counts @ self.owners @ self.owners.T)), means, variances

    def likelihoods(self, tally: SufficientStatistics) -> Floats:
        """The log probability of each row together with each group."""
        frequencies, means, variances = self.estimates(tally)
        misfit = self.amounts**2 @ (1 / variances).T - 2 * self.amounts @ (means / variances).T
        misfit += self.known @ (means**2 / variances + np.log(variances)).T
        return np.asarray(np.log((tally.rows + 1e-9) / tally.rows.sum()) + self.values @ frequencies.T - misfit / 2)

    def fit(self, tally: SufficientStatistics) -> Floats:
        """How well each group fits its own rows: a log likelihood, up to a constant."""
        frequencies, _, variances = self.estimates(tally)
        of_cells = (tally.values * frequencies).sum(axis=1) - (tally.known * np.log(variances)).sum(axis=1) / 2
        return np.asarray(of_cells + tally.rows * np.log(tally.rows))

    def evidence(self, tally: SufficientStatistics) -> float:
        """The log probability of the cells and the grouping, up to a constant, with all parameters integrated out."""
        prior, count = _VALUE_PRIOR * self.frequencies, len(tally.rows)
        nominal = (_log_gamma(tally.values + prior) - _log_gamma(prior)).sum()
        nominal -= (_log_gamma(tally.values @ self.owners + _VALUE_PRIOR) - lgamma(_VALUE_PRIOR)).sum()
        half, half_prior = (tally.known + _VARIANCE_PRIOR) / 2, _VARIANCE_PRIOR / 2
        numeric = _log_gamma(half) - half * np.log(half * self.estimates(tally)[2])
        numeric += half_prior * np.log(half_prior * self.spread) - lgamma(half_prior)
        numeric -= np.log1p(tally.known / self.spread) / 2
        grouping = _log_gamma(tally.rows + 1).sum() + lgamma(count) - lgamma(len(self) + count) + lgamma(count + 1)
        return float(nominal + numeric.sum() + grouping)


def settled(cells: EncodedRows, groups: Ints) -> Ints:
    """Each row's likeliest group after EM from this grouping. Groups that lose all their rows go."""
    shares = memberships(groups)
    for _ in range(_MAX_ROUNDS):
        likelihoods = cells.likelihoods(cells.tally(shares))
        earlier, groups = groups, likelihoods.argmax(axis=1)
        if (earlier == groups).all():
            break
        shares = shares_of(likelihoods)
    return renumbered(groups)


def shares_of(likelihoods: Floats) -> Floats:
    # The floor keeps out subnormal numbers, on which arithmetic is slow.
    shares = np.exp(np.maximum(likelihoods - likelihoods.max(axis=1, keepdims=True), -50))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def memberships(groups: Ints) -> Floats:
    return np.asarray(np.eye(groups.max() + 1)[groups])


def renumbered(groups: Ints) -> Ints:
    return np.unique(groups, return_inverse=True)[1]


def _as_modelled(column: Column) -> Column:
    """A few numbers that recur are codes or counts, which no bell curve fits."""
    if isinstance(column, Numeric):
        known = column.amounts[~column.unknown]
        if len(np.unique(known)) <= max(2, min(_FEW_AMOUNTS, len(known) / 8)):
            return column.as_words()
    return column


def _standardized(amounts: Floats) -> Floats:
    """Amounts with a long tail, such as prices, are taken by their logarithms. Wild ones are drawn in."""
    scaled = amounts / np.nanmax(np.abs(amounts))
    low, high = np.nanquantile(scaled, [0.1, 0.9])
    reach = _WILD * (high - low) or np.inf
    scores = _scores(scaled.clip(low - reach, high + reach))
    if np.nanmin(amounts) > 0 and (skew := np.nanmean(scores**3)) > _LONG_TAIL:
        of_logarithms = _scores(np.log(amounts))
        return of_logarithms if abs(np.nanmean(of_logarithms**3)) < skew / 2 else scores
    return scores


def _scores(amounts: Floats) -> Floats:
    return np.asarray((amounts - np.nanmean(amounts)) / np.nanstd(amounts))
