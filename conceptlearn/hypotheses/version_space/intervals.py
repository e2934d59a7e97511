"""An attribute with numbers or dates, whose options are intervals."""

from __future__ import annotations

from collections.abc import Sequence
from math import comb, inf, isinf, isnan

import numpy as np

from conceptlearn.core.conditions import Between, Compared, Condition, Sign, Test, has_value
from conceptlearn.core.table import Numeric
from conceptlearn.core.terms import IT, UNKNOWN, Term
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.hypotheses.version_space.axes import Axis, Value, Weighed, bits
from conceptlearn.hypotheses.version_space.counting import Option
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.symbols import measured

_MAX_BOUNDS = 64
"""Before the first positive every pair of bounds is an option."""


class IntervalAxis(Axis):
    """In a declared range the bounds are whole and can be counted. Elsewhere a gap weighs 1 in all."""

    def __init__(
        self,
        attribute: str,
        column: Numeric,
        absent: Mask | None,
        positives: Ints,
        vocabulary: Vocabulary,
        pinned: Value,
    ) -> None:
        self.attribute, self.column, self.amounts, self.absent = attribute, column, column.amounts, absent
        domain = vocabulary.attributes.get(attribute, AttributeDomain())
        self.is_ranged = domain.type == "range"
        self.floor: float = domain.low if self.is_ranged else -inf
        self.ceiling: float = domain.high if self.is_ranged else inf
        held = self.amounts.take(positives)
        self.low, self.high = (float(fold.reduce(held, initial=np.nan)) for fold in (np.fmin, np.fmax))
        self.witnesses = (
            [] if isnan(self.low) else [int(positives[(held == end).argmax()]) for end in (self.low, self.high)]
        )
        if pinned is not None:
            self.low = self.high = measured(pinned)[1]
        self.is_free = absent is not None and bool(absent[positives].any())
        if absent is not None and self.is_free:
            self.low, self.high, self.witnesses = self.floor, self.ceiling, [int(positives[absent[positives].argmax()])]
        self.is_unseen = isnan(self.low)
        self.is_finite = self.is_free or (
            self.is_ranged and not (self.is_unseen and self.ceiling - self.floor >= _MAX_BOUNDS)
        )
        self.specific = [] if self.is_unseen else self._between(self.low, self.high)

    def _between(self, low: float, high: float) -> list[Condition]:
        if low <= self.floor and high >= self.ceiling:
            return []
        if isinf(low) or isinf(high):
            return [self._compared(">=", low) if isinf(high) else self._compared("<=", high)]
        first, last = self.column.term(low), self.column.term(high)
        return [has_value(IT, self.attribute, first) if low == high else Test(IT, self.attribute, Between(first, last))]

    def _compared(self, sign: Sign, bound: float) -> Condition:
        return Test(IT, self.attribute, Compared(sign, self.column.term(bound)))

    @property
    def any_test(self) -> list[Condition]:
        if self.is_unseen:
            return self._equal_or_not(self.column.term(float(np.nanmin(self.amounts))))
        return [self._compared(">=", self.low), self._compared("<=", self.high)]

    def value(self, row: int) -> Value:
        if self.absent is not None and self.absent[row]:
            return None
        return UNKNOWN if isnan(self.amounts[row]) else self.column.term(float(self.amounts[row]))

    def distance(self, rows: Ints) -> Floats | None:
        if not self.specific:
            return None
        amounts = self.amounts.take(rows)
        outside = np.flatnonzero(~((amounts >= self.low) & (amounts <= self.high)))
        beyond = np.maximum(self.low - amounts[outside], amounts[outside] - self.high) / (self.high - self.low or 1)
        distances = np.zeros(len(rows))
        distances[outside] = np.nan_to_num(1 - 0.5 / (1 + beyond), nan=2)
        return distances

    def as_far(self, row: int, rows: Ints) -> Mask | None:
        amount = self.amounts[row]
        if not self.is_unseen and (not self.specific or self.low <= amount <= self.high):
            return None
        amounts = self.amounts.take(rows)
        beyond = amounts == amount if self.is_unseen else amounts <= amount if amount < self.low else amounts >= amount
        as_far: Mask = beyond | np.isnan(amounts)
        return as_far

    def same(self, row: int, rows: Ints) -> Mask:
        same: Mask = np.isclose(self.amounts[rows], self.amounts[row], 0, 0, equal_nan=True)
        return same

    @property
    def variety(self) -> int | None:
        return comb(int(self.ceiling - self.floor) + 2, 2) if self.is_ranged else None

    def factors(self, negatives: Ints) -> list[Weighed] | None:
        amounts = self.amounts[negatives]
        if self.is_unseen:
            return self._pairs(amounts)
        return [self._side(amounts, 1), self._side(-amounts, -1)] if self.specific else []

    def _side(self, amounts: Floats, turn: int) -> Weighed:
        """The lower bounds or, with all turned round, the upper ones. An option spans a gap between negatives."""
        end, floor = (self.low, self.floor) if turn > 0 else (-self.high, -self.ceiling)
        cuts = sorted({floor, *amounts[amounts < end].tolist()}) if end > floor else []
        gaps = list(zip(cuts, [*cuts[1:], end], strict=False))
        options = [Option((), 0)]
        for cut, _ in gaps:
            if self.is_ranged:
                condition = self._compared(">=" if turn > 0 else "<=", turn * (cut + 1))
            else:
                condition = self.is_stated if isinf(cut) else self._compared(">" if turn > 0 else "<", turn * cut)
            options.append(Option((condition,), bits(~(amounts > cut)), (len(options) - 1,)))

        def covering(value: Term) -> list[float]:
            amount = turn * measured(value)[1]
            if isnan(amount):
                return [1, *[0] * len(gaps)]
            if self.is_ranged:
                return [1, *(int(max(0, min(amount, top) - cut)) for cut, top in gaps)]
            shares = (0.5 if isinf(cut) else max(0, (amount - cut) / (top - cut)) for cut, top in gaps)
            return [1, *(1 if amount >= top else share for share, (_, top) in zip(shares, gaps, strict=True))]

        return Weighed(options, [1, *(int(top - cut) if self.is_ranged else 1 for cut, top in gaps)], covering)

    def _pairs(self, amounts: Floats) -> list[Weighed] | None:
        """Every interval that lies strictly between two cuts."""
        inner = (
            range(int(self.floor), int(self.ceiling) + 1) if self.is_finite else amounts[np.isfinite(amounts)].tolist()
        )
        cuts = sorted({self.floor - 1, *inner, self.ceiling + 1})
        if len(cuts) > _MAX_BOUNDS + 2:
            return None
        spans = [(i, i + width) for width in reversed(range(1, len(cuts))) for i in range(len(cuts) - width)]
        spans = [(i, j) for i, j in spans if cuts[j] - cuts[i] > self.is_ranged]
        places = {span: at for at, span in enumerate(spans)}
        options = [Option((), 0)]
        for i, j in spans[1:]:
            sides: list[tuple[Sign, float]] = [(">", cuts[i]), ("<", cuts[j])]
            conditions = [self._compared(sign, cut) for sign, cut in sides if not isinf(cut)]
            weaker = tuple(places[span] for span in [(i - 1, j), (i, j + 1)] if span in places)
            excluded = bits(~((amounts > cuts[i]) & (amounts < cuts[j])))
            options.append(
                Option(
                    tuple(self._between(cuts[i] + 1, cuts[j] - 1) if self.is_ranged else conditions), excluded, weaker
                )
            )
        return [
            Weighed(
                options,
                [1] * len(options),
                lambda v: [1, *(int(cuts[i] < measured(v)[1] < cuts[j]) for i, j in spans[1:])],
            )
        ]

    def choices(self) -> Sequence[Term] | None:
        return range(int(self.floor), int(self.ceiling) + 1) if self.is_ranged else None

    def to_ask(self, negatives: Ints) -> list[Term]:
        """The middle of the gap on each side. Where only whole numbers have been seen, only such are asked."""
        known = self.amounts[np.isfinite(self.amounts)]
        is_whole, others = bool((known == known.round()).all()), self.amounts[negatives]
        low, high = (known.min(), known.max()) if self.is_unseen else (self.low, self.high)
        if self.is_free:
            return []
        step = 2 * max(high - low, 1 if is_whole else abs(high) / 4 or 1)
        below = others[others < low].max(initial=self.floor - 1 if self.is_ranged else -np.inf)
        above = others[others > high].min(initial=self.ceiling + 1 if self.is_ranged else np.inf)
        middles = [
            (low + (low - step if isinf(below) else below)) / 2,
            (high + (high + step if isinf(above) else above)) / 2,
        ]
        if self.is_unseen:
            middles.append((low + high) / 2)
        return [self.column.term(float(round(m) if is_whole else f"{m:.12g}")) for m in middles if np.isfinite(m)]
