"""What an aggregate comes to when some of its matches are in doubt, and interval arithmetic on such results.

The bounds are safe, not always tight: a comparison that they decide holds however the unknowns turn out.
"""

import math
from collections.abc import Sequence
from decimal import MAX_PREC, Context, Decimal
from functools import reduce
from itertools import accumulate, product
from typing import NamedTuple

from conceptlearn.core.calculation import OPERATIONS, result_of
from conceptlearn.core.conditions import COMPARATORS, MIRRORED, AggregateFunction, Order, compares
from conceptlearn.core.terms import UNKNOWN, Number, Term, magnitude, number

_EXACT = Context(prec=MAX_PREC)


class Bounds(NamedTuple):
    """The least and the greatest that a result can be. An infinite end is open, whatever the scale of the other."""

    low: Term
    high: Term
    may_lack: bool = False
    """Whether there may turn out to be no result, as there is none for the mean of nothing."""

    @classmethod
    def of(cls, term: Term) -> "Bounds":
        return ANYTHING if term is UNKNOWN else cls(term, term)

    @property
    def value(self) -> Term:
        """The result, or `UNKNOWN` if it is in doubt."""
        return self.low if self.low == self.high and not self.may_lack else UNKNOWN


ANYTHING = Bounds(-math.inf, math.inf, may_lack=True)


def aggregated(
    function: AggregateFunction, certain: Sequence[Term], doubtful: Sequence[Term] = (), orders: Sequence[Order] = ()
) -> Bounds | None:
    """The result, from the value in each match that is certain and in each that is only possible. `None` is no result.

    >>> aggregated("sum", [0.1, 0.2]).value, aggregated("mean", [2], [4]), aggregated("least", [])
    (0.3, Bounds(low=2, high=3, may_lack=False), None)
    """
    known = [value for value in doubtful if value is not UNKNOWN]
    unknowns = len(doubtful) - len(known)
    if function == "count":
        return Bounds(len(set(certain)), len({*certain, *known}) + unknowns)
    if function in ("least", "greatest"):
        return _extreme(function == "greatest", certain, known, unknowns > 0, orders)
    if len(numbers := _numbers(certain)) < len(certain):
        return None
    if unknowns:
        return ANYTHING
    optional = sorted(_numbers(known))
    # The lowest result takes in the lowest few of the optional values, and the highest the highest few.
    runs = [optional, optional[::-1]] if optional else [optional]
    start = reduce(_EXACT.add, numbers, Decimal(0))
    results = [
        _quotient(total, count if function == "mean" else 1)
        for run in runs
        for count, total in enumerate(accumulate(run, _EXACT.add, initial=start), len(numbers))
        if count or function == "sum"
    ]
    if not all(isinstance(result, int) or math.isfinite(result) for result in results):
        return ANYTHING if doubtful else None
    may_lack = len(optional) < len(known) or (function == "mean" and not numbers)
    return Bounds(min(results), max(results), may_lack) if results else None


def _numbers(values: Sequence[Term]) -> list[Decimal]:
    """The numbers as they are written, so that 0.1 is one tenth."""
    return [Decimal(repr(it) if isinstance(it, float) else it) for it in values if isinstance(it, int | float)]


def _quotient(total: Decimal, count: int) -> Number:
    top, bottom = total.as_integer_ratio()
    whole, rest = divmod(top, bottom * count)
    try:
        return number(top / (bottom * count)) if rest else whole
    except OverflowError:
        return math.inf


def _extreme(
    is_greatest: bool, certain: Sequence[Term], optional: Sequence[Term], has_unknown: bool, orders: Sequence[Order]
) -> Bounds | None:
    def ranked(values: Sequence[Term]) -> list[Term] | None:
        found = _in_order(values, orders)
        return found if found is None or is_greatest else found[::-1]

    sure = ranked(certain)
    every = ranked([*certain, *optional]) if optional else sure
    if sure is None or (every == [] and not has_unknown):
        return None
    if every is None or (has_unknown and not sure):
        return ANYTHING
    near, far = sure[-1] if sure else every[0], every[-1]
    if is_greatest:
        return Bounds(near, math.inf if has_unknown else far, not sure)
    return Bounds(-math.inf if has_unknown else far, near, not sure)


def _in_order(values: Sequence[Term], orders: Sequence[Order]) -> list[Term] | None:
    """Those of the values that have an order, from least to greatest, or `None` if they are not on one scale."""
    sizes = {value: magnitude(value) for value in values}
    names = [value for value, size in sizes.items() if size is None and any(value in order for order in orders)]
    measured = {value: size for value, size in sizes.items() if size is not None}
    if not names:
        is_one_scale = len({size.is_date for size in measured.values()}) < 2
        return sorted(measured, key=measured.__getitem__) if is_one_scale else None
    ordered = [*names, *measured]
    order = next((order for order in orders if all(value in order for value in ordered)), None)
    return None if order is None else sorted(ordered, key=order.__getitem__)


def combined(left: Bounds | None, sign: str, right: Bounds | None) -> Bounds | None:
    """The bounds of a piece of arithmetic, from those of its operands."""
    if left is None or right is None:
        return None
    may_lack = left.may_lack or right.may_lack
    if left.low == left.high and right.low == right.high:
        result = result_of(left.low, sign, right.low)
        return None if result is None else Bounds(result, result, may_lack)
    if sign == "%" or (sign == "/" and _overlap(right, Bounds.of(0), ())):
        return ANYTHING
    corners = [_corner(first, sign, second) for first, second in product(left[:2], right[:2])]
    ends = [(size.amount, end) for end in corners if end is not None and (size := magnitude(end))]
    if len(ends) < len(corners):
        return ANYTHING
    low, high = (extreme(ends, key=lambda pair: pair[0])[1] for extreme in (min, max))
    return Bounds(0 if sign == "abs" and _overlap(left, right, ()) else low, high, may_lack)


def _corner(left: Term, sign: str, right: Term) -> Term | None:
    if not (_is_open(left) or _is_open(right)):
        return result_of(left, sign, right)
    first, second = magnitude(left), magnitude(right)
    if first is None or second is None or first.is_date or second.is_date:
        return None
    result: float = OPERATIONS[sign](first.amount, second.amount)
    return None if math.isnan(result) else result


def holds(left: Bounds | None, sign: str, right: Bounds | None, possibly: bool, orders: Sequence[Order] = ()) -> bool:
    """Whether the comparison is certainly true or, with `possibly`, not certainly false."""
    if left is None or right is None or (not possibly and (left.may_lack or right.may_lack)):
        return False
    if sign in ("=", "!="):
        are_same = left.low == left.high == right.low == right.high
        may_be_same = are_same or _overlap(left, right, orders)
        if sign == "=":
            return may_be_same if possibly else are_same
        return not (are_same if possibly else may_be_same)
    if sign in (">", ">="):
        left, sign, right = right, MIRRORED[sign], left
    return _ordered(left.low, sign, right.high, orders) if possibly else _ordered(left.high, sign, right.low, orders)


def _overlap(left: Bounds, right: Bounds, orders: Sequence[Order]) -> bool:
    return _ordered(left.low, "<=", right.high, orders) and _ordered(right.low, "<=", left.high, orders)


def _ordered(left: Term, sign: str, right: Term, orders: Sequence[Order]) -> bool:
    if _is_open(left) or _is_open(right):
        return bool(COMPARATORS[sign](left if _is_open(left) else 0, right if _is_open(right) else 0))
    return compares(left, sign, right, orders)


def _is_open(end: Term) -> bool:
    return isinstance(end, float) and math.isinf(end)
