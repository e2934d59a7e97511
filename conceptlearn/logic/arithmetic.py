"""Arithmetic on single values, and on the bounds of an aggregate that is in doubt. Whole numbers are exact."""

import math

from conceptlearn.core.aggregation import Bounds, combined
from conceptlearn.core.calculation import OPERATIONS, result_of
from conceptlearn.core.conditions import Arithmetic, ArithmeticSign
from conceptlearn.core.terms import UNKNOWN, Number, Term, magnitude, number, spell
from conceptlearn.logic.unification import Environment, EvaluationError, Value, resolved

MAX_BITS = 14_000
"""About 4,200 digits: Python refuses to print much more."""


def divided(left: Number, right: Number) -> Number:
    return left // right if type(left) is type(right) is int and left % right == 0 else left / right


_OPERATIONS = {**OPERATIONS, "/": divided}


def evaluated(expression: Value, env: Environment) -> Value:
    if type(expression) is not Arithmetic:
        return resolved(expression, env)
    left, right = evaluated(expression.left, env), evaluated(expression.right, env)
    if is_in_doubt(left) or is_in_doubt(right):
        return combined(as_bounds(left), expression.sign, as_bounds(right))
    return UNKNOWN if left is UNKNOWN or right is UNKNOWN else calculated(left, expression.sign, right)


def is_in_doubt(value: Value) -> bool:
    """Whether it is bounds and not a term, or `None` for arithmetic on bounds that has no result."""
    return value is None or type(value) is Bounds


def as_bounds(value: Value) -> Bounds | None:
    return value if is_in_doubt(value) else Bounds.of(value)


def calculated(left: Term, sign: ArithmeticSign, right: Term) -> Term:
    if not (isinstance(left, int | float) and isinstance(right, int | float)):
        return _with_dates(left, sign, right)
    try:
        result = _OPERATIONS[sign](left, right)
    except ZeroDivisionError:
        raise EvaluationError(f"division by zero in {spell(left)} {sign} {spell(right)}") from None
    except OverflowError:
        result = math.inf
    if result.bit_length() > MAX_BITS if isinstance(result, int) else not math.isfinite(result):
        raise EvaluationError("its numbers seem to grow for ever: one is too large to hold")
    return number(result)


def _with_dates(left: Term, sign: ArithmeticSign, right: Term) -> Term:
    for operand in (left, right):
        if magnitude(operand) is None:
            raise EvaluationError(f"arithmetic on {spell(operand)}, which is not a number")
    if (result := result_of(left, sign, right)) is None:
        why = "dates can only be subtracted, or moved by a number of days within the years 1 to 9999"
        raise EvaluationError(f"{Arithmetic(left, sign, right)} has no result: {why}")
    return result
