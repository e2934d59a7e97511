"""A finite mixture model, after AUTOCLASS (Cheeseman and Stutz, 1996), fitted by EM.

In a group each nominal column has its own frequencies, and each numeric one its own mean and variance.
An unknown cell is left out of the likelihood. `shares` are the responsibilities of each group for each row.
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

_FEW_NUMBERS = 6
"""A numeric column with no more distinct values is modelled as nominal."""
_VALUE_PRIOR, _VARIANCE_PRIOR = 1.0, 2.0
"""The rows' worth of the Dirichlet and inverse-gamma priors. Stronger ones resist small groups."""
_MAX_VARIANCE_FLOOR = 0.25
_MAX_SKEW = 1.5
"""A column that is more skewed is tried on a logarithmic scale."""
_OUTLIER_RANGES = 3
"""Values are clipped so many interdecile ranges beyond the outer deciles, so that an outlier forms no group."""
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

    `amounts` are standardized, and 0 where not `known`. `variance_floor` is the least variance that their rounding
    allows, and `prior_variance` the one that is expected within a group.
    """

    values: Floats | Mask
    owners: Floats
    frequencies: Floats
    amounts: Floats
    known: Floats
    variance_floor: Floats
    prior_variance: Floats

    @classmethod
    def of(cls, columns: Iterable[Column], count: int) -> EncodedRows:
        indicators, numeric = [], []
        for column in map(_as_modelled, columns):
            if isinstance(column, Nominal):
                counts = np.bincount(column.codes[~column.unknown])
                common = np.argsort(-counts, kind="stable")[: min(MAX_VALUES, np.count_nonzero(counts))]
                if len(common) > 1:
                    indicators.append(column.codes[:, None] == common)
            else:
                numeric.append(_standardized(column.amounts))
        values = np.hstack([np.empty((count, 0), bool), *indicators])
        owners = np.eye(len(indicators)).repeat([indicator.shape[1] for indicator in indicators], axis=0)
        totals = values.sum(axis=0)
        amounts = np.array(numeric).reshape(len(numeric), count).T
        steps = np.array([np.nanmedian(np.diff(np.unique(line))) for line in numeric])
        known = (~np.isnan(amounts)).astype(float)
        variance_floor = np.minimum(steps**2 / (2 * pi), _MAX_VARIANCE_FLOOR)
        frequencies = totals / (owners @ (totals @ owners))
        return cls(values, owners, frequencies, np.nan_to_num(amounts), known, variance_floor, np.ones(len(numeric)))

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> EncodedRows:
        """These rows, ready for arithmetic. Until then an indicator takes one byte."""
        return replace(self, values=self.values[rows].astype(float), amounts=self.amounts[rows], known=self.known[rows])

    def points(self) -> Floats:
        """The rows as points for Euclidean distance. An unknown cell stands at the average."""
        unknown = 1 - self.values @ self.owners @ self.owners.T
        return np.hstack([self.values + unknown * self.frequencies, self.amounts])

    def statistics(self, shares: Floats) -> SufficientStatistics:
        lines = self.values, self.known, self.amounts, self.amounts**2
        return SufficientStatistics(shares.sum(axis=0), *(shares.T @ line for line in lines))

    def with_pooled_variance(self, statistics: SufficientStatistics) -> EncodedRows:
        """With the groups' pooled variance as the prior, so that tight groups are as likely as loose ones."""
        scatter = (statistics.squares - statistics.sums**2 / np.maximum(statistics.known, 1)).sum(axis=0)
        freedom = np.maximum(statistics.known - 1, 0).sum(axis=0)
        return replace(
            self, prior_variance=np.maximum((scatter + 1 / len(self)) / (freedom + 1 / len(self)), self.variance_floor)
        )

    def estimates(self, statistics: SufficientStatistics) -> tuple[Floats, Floats, Floats]:
        """Each group's log frequencies, means and variances."""
        counts = statistics.values + _VALUE_PRIOR * self.frequencies
        means = statistics.sums / (statistics.known + self.prior_variance)
        scatter = statistics.squares - means * statistics.sums + _VARIANCE_PRIOR * self.prior_variance
        variances = np.maximum(scatter / (statistics.known + _VARIANCE_PRIOR), self.variance_floor)
        return np.log(counts / (counts @ self.owners @ self.owners.T)), means, variances

    def log_likelihoods(self, statistics: SufficientStatistics) -> Floats:
        """The log probability of each row together with each group."""
        frequencies, means, variances = self.estimates(statistics)
        misfit = self.amounts**2 @ (1 / variances).T - 2 * self.amounts @ (means / variances).T
        misfit += self.known @ (means**2 / variances + np.log(variances)).T
        return np.asarray(
            np.log((statistics.rows + 1e-9) / statistics.rows.sum()) + self.values @ frequencies.T - misfit / 2
        )

    def fit(self, statistics: SufficientStatistics) -> Floats:
        """How well each group fits its own rows: a log likelihood, up to a constant."""
        frequencies, _, variances = self.estimates(statistics)
        of_cells = (statistics.values * frequencies).sum(axis=1) - (statistics.known * np.log(variances)).sum(
            axis=1
        ) / 2
        return np.asarray(of_cells + statistics.rows * np.log(statistics.rows))

    def evidence(self, statistics: SufficientStatistics) -> float:
        """The log marginal likelihood of the cells and the grouping, up to a constant."""
        prior, count = _VALUE_PRIOR * self.frequencies, len(statistics.rows)
        nominal = (_log_gamma(statistics.values + prior) - _log_gamma(prior)).sum()
        nominal -= (_log_gamma(statistics.values @ self.owners + _VALUE_PRIOR) - lgamma(_VALUE_PRIOR)).sum()
        half, half_prior = (statistics.known + _VARIANCE_PRIOR) / 2, _VARIANCE_PRIOR / 2
        numeric = _log_gamma(half) - half * np.log(half * self.estimates(statistics)[2])
        numeric += half_prior * np.log(half_prior * self.prior_variance) - lgamma(half_prior)
        numeric -= np.log1p(statistics.known / self.prior_variance) / 2
        grouping = _log_gamma(statistics.rows + 1).sum() + lgamma(count) - lgamma(len(self) + count) + lgamma(count + 1)
        return float(nominal + numeric.sum() + grouping)


def expectation_maximization(encoded: EncodedRows, groups: Ints) -> Ints:
    """Each row's likeliest group after EM from this grouping. Groups that lose all their rows go."""
    shares = one_hot(groups)
    for _ in range(_MAX_ROUNDS):
        log_likelihoods = encoded.log_likelihoods(encoded.statistics(shares))
        earlier, groups = groups, log_likelihoods.argmax(axis=1)
        if (earlier == groups).all():
            break
        shares = responsibilities(log_likelihoods)
    return renumbered(groups)


def responsibilities(log_likelihoods: Floats) -> Floats:
    # The floor keeps out subnormal numbers, on which arithmetic is slow.
    shares = np.exp(np.maximum(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True), -50))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def one_hot(groups: Ints) -> Floats:
    return np.asarray(np.eye(groups.max() + 1)[groups])


def renumbered(groups: Ints) -> Ints:
    return np.unique(groups, return_inverse=True)[1]


def _as_modelled(column: Column) -> Column:
    """A few numbers that recur are codes or counts, which no Gaussian fits."""
    if isinstance(column, Numeric):
        known = column.amounts[~column.unknown]
        if len(np.unique(known)) <= max(2, min(_FEW_NUMBERS, len(known) / 8)):
            return column.as_words()
    return column


def _standardized(amounts: Floats) -> Floats:
    """Amounts with a long tail, such as prices, are taken by their logarithms. Outliers are clipped."""
    scaled = amounts / np.nanmax(np.abs(amounts))
    low, high = np.nanquantile(scaled, [0.1, 0.9])
    reach = _OUTLIER_RANGES * (high - low) or np.inf
    scores = _z_scores(scaled.clip(low - reach, high + reach))
    if np.nanmin(amounts) > 0 and (skew := np.nanmean(scores**3)) > _MAX_SKEW:
        of_logarithms = _z_scores(np.log(amounts))
        return of_logarithms if abs(np.nanmean(of_logarithms**3)) < skew / 2 else scores
    return scores


def _z_scores(amounts: Floats) -> Floats:
    return np.asarray((amounts - np.nanmean(amounts)) / np.nanstd(amounts))
