"""Fitting a form's numbers, and weighing the evidence for it.

Every form is judged by one measure, its *distance*: how far the rows lie from the surface that it describes, with
each column in units of its own spread (the Sampson distance). Unlike a correlation, that does not favour
two terms that share a factor, and it is the same however the equation is arranged.
"""

from __future__ import annotations

from math import e, log, pi
from typing import NamedTuple

import numpy as np

from conceptlearn.discovery.laws.exponents import fitted_exponents
from conceptlearn.discovery.laws.law import ONE, Law, LawForm, product_of
from conceptlearn.discovery.laws.measurements import MIN_ROWS, Array, Measurements
from conceptlearn.discovery.laws.residual_tests import is_autocorrelated, share_of_noise

MAX_DISTANCE = 0.13
"""Beyond this distance there may be a trend, but no law."""
MIN_EVIDENCE = 6.5
"""The log odds against chance that a law needs. Less finds laws in fewer rows, and some in random ones."""
_LOOSEST_SUM, _LOOSEST_PRODUCT = 0.15, 0.5
"""The largest errors. High powers of columns that cross zero can be near every row and still predict nothing."""
_OUTLIER_DISTANCE = 0.25
"""One row in twenty may be set aside as a bad reading, if it is this far off and ten times further than most."""
_MIN_DISTANCE = 1e-7
_MAX_ERROR_OF_A_CONSTANT = 0.01
_ROUGH = 0.03
"""A line with a greater error is tested for a bend."""
_CLOSE_SUM, _CLOSE_PRODUCT = 1e-4, 0.01
"""Within these errors a law stands even if they are not noise, as Kepler's does for all the planets' own masses."""


class LawFit(NamedTuple):
    """`evidence` is about the logarithm of the odds against luck. `slopes` give the surface's direction, by name."""

    law: Law
    distance: float
    scatter: float | None
    """Where the rows lie on a surface of another shape, how far from that they are. Otherwise `None`."""
    evidence: float
    slopes: dict[str, float]

    @property
    def holds(self) -> bool:
        loosest = _LOOSEST_SUM if len(self.law.coefficients) > 1 else _LOOSEST_PRODUCT
        return self.law.error <= loosest and self.evidence >= MIN_EVIDENCE and self.scatter is None


def fitted(form: LawForm, data: Measurements, outliers: Array | None = None) -> LawFit | None:
    """The form fitted to the rows where its columns are known, unless those are too few or too much alike."""
    columns = form.columns
    places = [data.names.index(name) for name in columns]
    amounts = data.amounts[places]
    nominal = None if form.nominal is None else data.nominals[form.nominal]
    known = np.asarray(~np.isnan(amounts).any(axis=0) & (True if nominal is None else ~nominal.unknown))
    if outliers is not None:
        known[outliers] = False
    amounts = amounts[:, known]
    if amounts.shape[1] < MIN_ROWS:
        return None
    present, groups = np.unique(nominal.codes[known] if nominal else np.zeros(known.sum(), int), return_inverse=True)
    if form.has_free_powers:
        if (exponents := fitted_exponents(amounts, groups)) is None:
            return None
        form = form._replace(left=product_of(columns, exponents))
    powers = np.array([[dict(product).get(name, 0) for name in columns] for product in form.products])
    if np.linalg.matrix_rank(powers[1:] - powers[0]) < min(len(form.right), 2):
        # Such as x / y + y / x = 2, which is x = y with its error squared.
        return None
    # Round numbers agree exactly by luck far more often than measurements do.
    rounding = 0.01 * float((data.steps[places] / amounts.std(axis=1)).min())
    rate, start = (0, 0) if form.exponent is None else _take_exponential(amounts, powers[0])
    surface = _Surface(amounts, powers, groups)
    if not (np.isfinite(surface.terms).all() and surface.spreads.all()):
        return None
    multiples = surface.constants() if form.right == (ONE,) else surface.coefficients()
    if not np.isfinite(multiples).all():
        return None
    by_row = multiples[groups][None] if nominal else multiples[:, None]
    if surface.has_vanishing_term(by_row):
        return None
    distances, slopes = surface.distances(by_row)
    is_outlier = distances > max(_OUTLIER_DISTANCE, 10 * float(np.median(distances)))
    if outliers is None and 0 < is_outlier.sum() <= len(groups) // 20:
        return fitted(form, data, np.flatnonzero(known)[is_outlier])
    distance = max(_rms(distances.clip(max=0.5)), rounding, _MIN_DISTANCE)
    if not (distance <= MAX_DISTANCE and surface.imbalance(by_row) <= MAX_DISTANCE):
        return None
    different = len(groups) if len(columns) == 1 else surface.different_rows()
    shape_parameters = (1 if rate else 0) + (len(columns) - 1 if form.has_free_powers else 0)
    evidence = (different - len(multiples) - shape_parameters) * -log(distance) - form.cost(len(data.names))
    errors = surface.errors(by_row)
    is_close = _rms(errors) <= (_CLOSE_PRODUCT if form.right == (ONE,) and not shape_parameters else _CLOSE_SUM)
    scatter = None
    if len(columns) > 1 and evidence >= MIN_EVIDENCE and not is_close:
        residuals, others = surface.residuals(by_row), np.delete(amounts, abs(slopes).mean(axis=1).argmax(), axis=0)
        if share_of_noise(residuals, others) < 1:
            # The gaps are on another scale than the distances, and would make the noise look smaller than it is.
            scatter = distance * share_of_noise(np.sign(residuals) * distances.clip(max=0.5), others)
        is_rough_line = len(columns) == 2 and form.right != (ONE,) and _rms(errors) > _ROUGH
        if scatter is None and is_rough_line and is_autocorrelated(residuals, amounts):
            return None
    multiples = multiples * np.exp(-rate * start)
    if rate and not 0 < abs(multiples[0]) < np.inf:
        return None
    constants = (
        dict(zip((str(nominal.values[at]) for at in present), multiples.tolist(), strict=True)) if nominal else {}
    )
    coefficients = () if nominal else tuple(multiples.tolist())
    set_aside = 0 if outliers is None else len(outliers)
    law = Law(form, coefficients, constants, _rms(errors), float(errors.max(initial=0)), len(groups), set_aside, rate)
    return LawFit(law, distance, scatter, evidence, dict(zip(columns, np.median(slopes, axis=1).tolist(), strict=True)))


def _take_exponential(amounts: Array, powers: Array) -> tuple[float, float]:
    """Replace the last line, x, by the exp(rate * (x - start)) that best follows the product of the others."""
    logarithms, start = powers[:-1] @ np.log(abs(amounts[:-1])), float(amounts[-1].mean())
    offsets = amounts[-1] - start
    rate = float(offsets @ logarithms / (offsets @ offsets))
    amounts[-1] = np.exp(rate * offsets)
    return rate, start


def constant_law(name: str, amounts: Array, width: int) -> Law | None:
    """The law that a column is constant, if it varies by no more than a measurement would."""
    amounts = amounts[~np.isnan(amounts)]
    mean = float(amounts.mean() if np.ptp(amounts) else amounts[0])
    errors = abs(amounts / mean - 1) if np.ptp(amounts) else np.zeros(1)
    error = _rms(errors)
    # Years and serial numbers are large beside their spread, but they are counted, not measured.
    is_measured = (amounts % 1).any() and error <= _MAX_ERROR_OF_A_CONSTANT
    if error == 0 or (is_measured and (len(amounts) - 1) * -log(10 * error) >= MIN_EVIDENCE + log(width)):
        return Law(LawForm(((name, 1),)), (mean,), {}, error, float(errors.max()), len(amounts))
    return None


class _Surface:
    """A form over some rows. `terms` has the left side first, all multiplied out so that nothing divides by zero."""

    def __init__(self, amounts: Array, powers: Array, groups: Array) -> None:
        self.groups = groups
        self.is_zero = amounts == 0
        # A tiny number in place of zero lets a derivative be taken as a term divided by its factor.
        self.amounts = np.where(self.is_zero, 1e-20 * abs(amounts).max(axis=1, keepdims=True), amounts)
        lowest = powers.min(axis=0)
        self.powers = powers - lowest
        self.terms = np.array([self._product(line) for line in self.powers])
        self.divisor = self._product(-lowest)
        self.is_defined = ~self.is_zero[lowest < 0].any(axis=0)
        self.has_one_sign: Array = abs(np.sign(amounts).sum(axis=1)) == len(groups)
        self.spreads = np.array([*map(self._spread, amounts, self.has_one_sign)])
        self.units = self.spreads[:, None] / np.where(self.has_one_sign[:, None], 1, self.amounts)

    def constants(self) -> Array:
        """The left side's mean in each group."""
        usable = ~self.is_zero.any(axis=0)
        ratios = np.where(usable, self.terms[0] / self.terms[1], 0)
        return np.asarray(np.bincount(self.groups, ratios) / np.bincount(self.groups, usable).clip(1))

    def coefficients(self) -> Array:
        """By least squares; weighted, if the rows with large values would otherwise drown the rest."""
        plain = self._least_squares(self.is_defined / self.divisor)
        weighted = self._least_squares(1 / np.linalg.norm(self._gradient(self._parts(plain[:, None])), axis=0))
        by_plain, by_weighted = (_rms(self.distances(each[:, None])[0]) for each in (plain, weighted))
        return weighted if by_weighted < 0.7 * by_plain else plain

    def distances(self, multiples: Array) -> tuple[Array, Array]:
        """Each row's distance from the surface, and the surface's normal there."""
        parts = self._parts(multiples)
        gradient = self._gradient(parts)
        length = np.linalg.norm(gradient, axis=0)
        gap = abs(parts.sum(axis=0))
        if self.has_one_sign.all():
            # On a scale of logarithms, a side that is many times too small is further off than its difference says.
            larger = (abs(parts).sum(axis=0) + gap) / 2
            gap = -larger * np.log1p(-(gap / larger).clip(max=1 - 1e-9))
        return np.where(gap == 0, 0, gap / length), np.nan_to_num(gradient / length)

    def imbalance(self, multiples: Array) -> float:
        """Where columns cross zero a surface can fold so as to pass near any row, so its sides must also agree."""
        if self.has_one_sign.all():
            return 0
        parts = self._parts(multiples)[:, (self.powers @ self.is_zero == 0).sum(axis=0) > 1]
        return float(np.mean(abs(parts.sum(axis=0)) / abs(parts).sum(axis=0)))

    def has_vanishing_term(self, multiples: Array) -> bool:
        """A term that is zero in every row makes a tautology look like a law, as x^2 = x in a column of 0 and 1."""
        parts = abs(self._parts(multiples)) * (self.powers @ self.is_zero == 0)
        parts = parts[:, np.count_nonzero(parts, axis=0) > 1]
        return not (parts > 1e-9 * parts.sum(axis=0)).any(axis=1).all()

    def residuals(self, multiples: Array) -> Array:
        parts = self._parts(multiples)
        return np.asarray(np.nan_to_num(parts.sum(axis=0) / abs(parts).sum(axis=0)))

    def different_rows(self) -> int:
        """Neither a repeated row nor one that says 0 = 0 is further evidence."""
        scaled = self.amounts / abs(self.amounts).max(axis=1, keepdims=True)
        fingerprints = np.sqrt(np.arange(len(scaled)) + pi) @ scaled + self.groups * e
        return len(np.unique(fingerprints[(self.powers @ self.is_zero == 0).sum(axis=0) > 1]))

    def errors(self, multiples: Array) -> Array:
        parts = (self._parts(multiples) / self.divisor)[:, self.is_defined]
        if len(parts) == 2:
            return np.asarray(abs(parts.sum(axis=0) / parts[1])[parts[1] != 0])
        return np.asarray(abs(parts.sum(axis=0)) / _rms(parts[0]))

    def _parts(self, multiples: Array) -> Array:
        return np.vstack([self.terms[:1], -multiples * self.terms[1:]])

    def _gradient(self, parts: Array) -> Array:
        # Taken where the parts balance: elsewhere a factor that they share would seem to matter.
        balanced = parts - parts.sum(axis=0) * abs(parts) / abs(parts).sum(axis=0)
        by_column = np.where(self.has_one_sign[:, None], self.powers.T @ balanced, self.powers.T @ parts)
        return np.asarray(by_column * self.units)

    def _product(self, powers: Array) -> Array:
        product = np.ones(len(self.groups))
        for at in powers.nonzero()[0]:
            product *= self.amounts[at] ** powers[at]
        return product

    def _spread(self, amounts: Array, has_one_sign: bool) -> float:
        """Of the logarithms where there are any, and within groups unless the groups are all that the law says."""
        values = np.log(abs(amounts)) if has_one_sign else amounts
        if not np.ptp(values):
            return 0
        groups = self.groups if len(self.amounts) > 1 else np.zeros_like(self.groups)
        deviations = values - (np.bincount(groups, values) / np.bincount(groups))[groups]
        # One outlier must not make all the others look close together.
        typical = np.sort(abs(values - np.sort(values)[len(values) // 2]))[len(values) * 2 // 3]
        return min(_rms(deviations), 1.5 * float(typical) or np.inf)

    def _least_squares(self, weights: Array) -> Array:
        terms = np.nan_to_num(self.terms * weights, posinf=0, neginf=0)
        sizes = abs(terms).max(axis=1).clip(1e-300)
        left, *right = terms / sizes[:, None]
        return np.asarray(np.linalg.lstsq(np.transpose(right), left)[0] * sizes[0] / sizes[1:])


def _rms(values: Array) -> float:
    return float(np.sqrt(values @ values / max(len(values), 1)))
