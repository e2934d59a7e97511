"""Arithmetic, orders and tests on single values. Whole numbers are exact."""

import math
import operator
from collections.abc import Callable
from typing import Any

from conceptlearn.core.conditions import Allowed, Among, Arithmetic, Between, Compared
from conceptlearn.core.terms import UNKNOWN, Number, Term, magnitude, number, spell
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.logic.unification import Environment, Unworkable, Value, resolved

MAX_BITS = 14_000
"""About 4,200 digits: Python refuses to print much more."""

_NUMBERS = frozenset({int, float})
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPERATIONS: dict[str, Callable[[Any, Any], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a // b if type(a) is type(b) is int and a % b == 0 else a / b,
    "%": operator.mod,
}


def worked_out(expression: Value, env: Environment) -> Value:
    if type(expression) is not Arithmetic:
        return resolved(expression, env)
    left, right = worked_out(expression.left, env), worked_out(expression.right, env)
    return UNKNOWN if left is UNKNOWN or right is UNKNOWN else calculated(left, expression.sign, right)


def calculated(left: Term, sign: str, right: Term) -> Number:
    for operand in (left, right):
        if not isinstance(operand, int | float):
            raise Unworkable(f"arithmetic on {spell(operand)}, which is not a number")
    try:
        result = _OPERATIONS[sign](left, right)
    except ZeroDivisionError:
        raise Unworkable(f"division by zero in {spell(left)} {sign} {spell(right)}") from None
    except OverflowError:
        result = math.inf
    if result.bit_length() > MAX_BITS if isinstance(result, int) else not math.isfinite(result):
        raise Unworkable("its numbers seem to grow for ever: one is too large to hold")
    return number(result)


def compares(left: Value, sign: str, right: Value) -> bool:
    """Whether two ground terms stand so. What has no order is neither less nor greater."""
    if sign in ("=", "!="):
        return bool(left == right) == (sign == "=")
    if type(left) in _NUMBERS and type(right) in _NUMBERS:
        return bool(_ORDERS[sign](left, right))
    first, second = magnitude(left), magnitude(right)
    if first is None or second is None or first.is_date != second.is_date:
        return False
    return bool(_ORDERS[sign](first.amount, second.amount))


def acceptor(allowed: Allowed, vocabulary: Vocabulary) -> Callable[[Term], bool]:
    """The test of a known value."""
    match allowed:
        case Among(values):
            return frozenset().union(*map(vocabulary.below, values)).__contains__
        case Between(low, high):
            return lambda value: compares(low, "<=", value) and compares(value, "<=", high)
        case Compared("!=", bound):
            excluded = vocabulary.below(bound)
            return lambda value: value not in excluded
        case Compared(sign, bound):
            return lambda value: compares(value, sign, bound)
    return lambda value: False
