"""Arithmetic on two values. Dates count in days."""

import math
import operator
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any

from conceptlearn.core.terms import Number, Term, magnitude, number

OPERATIONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
    "abs": lambda left, right: abs(left - right),
}
"""For numbers and for arrays of them."""


def result_of(left: Term, sign: str, right: Term) -> Term | None:
    """What the arithmetic comes to, or `None` where it has no result.

    >>> result_of("2024-03-01", "-", "2024-02-01"), result_of(2, "+", "2024-02-28"), result_of(1, "/", 0)
    (29, '2024-03-01', None)
    """
    first, second = magnitude(left), magnitude(right)
    if first is None or second is None:
        return None
    if first.is_date and second.is_date:
        return number(OPERATIONS[sign](first.amount, second.amount)) if sign in ("-", "abs") else None
    if first.is_date:
        return date_plus(str(left), OPERATIONS[sign](0, second.amount)) if sign in ("+", "-") else None
    if second.is_date:
        return date_plus(str(right), first.amount) if sign == "+" else None
    try:
        result = OPERATIONS[sign](first.amount, second.amount)
    except (ZeroDivisionError, OverflowError):
        return None
    return number(result) if isinstance(result, int) or math.isfinite(result) else None


def date_plus(date: str, days: Number) -> str | None:
    """The date so many days later, or `None` if that is outside the years 1 to 9999."""
    try:
        later = datetime.fromisoformat(date) + timedelta(days=days)
    except OverflowError:
        return None
    return later.isoformat().removesuffix("T00:00:00")
