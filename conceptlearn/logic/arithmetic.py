"""Arithmetic on single values. Whole numbers are exact."""

import math
import operator
from collections.abc import Callable
from typing import Any

from conceptlearn.core.conditions import Arithmetic
from conceptlearn.core.terms import UNKNOWN, Number, Term, number, spell
from conceptlearn.logic.unification import Environment, EvaluationError, Value, resolved

MAX_BITS = 14_000
"""About 4,200 digits: Python refuses to print much more."""


def divided(left: Number, right: Number) -> Number:
    return left // right if type(left) is type(right) is int and left % right == 0 else left / right


_OPERATIONS: dict[str, Callable[[Any, Any], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divided,
    "%": operator.mod,
}


def evaluated(expression: Value, env: Environment) -> Value:
    if type(expression) is not Arithmetic:
        return resolved(expression, env)
    left, right = evaluated(expression.left, env), evaluated(expression.right, env)
    return UNKNOWN if left is UNKNOWN or right is UNKNOWN else calculated(left, expression.sign, right)


def calculated(left: Term, sign: str, right: Term) -> Number:
    for operand in (left, right):
        if not isinstance(operand, int | float):
            raise EvaluationError(f"arithmetic on {spell(operand)}, which is not a number")
    try:
        result = _OPERATIONS[sign](left, right)
    except ZeroDivisionError:
        raise EvaluationError(f"division by zero in {spell(left)} {sign} {spell(right)}") from None
    except OverflowError:
        result = math.inf
    if result.bit_length() > MAX_BITS if isinstance(result, int) else not math.isfinite(result):
        raise EvaluationError("its numbers seem to grow for ever: one is too large to hold")
    return number(result)
