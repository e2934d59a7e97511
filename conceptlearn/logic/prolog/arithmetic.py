"""The functions of `is/2`, as SWI-Prolog has them with its default flags."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from conceptlearn.core.clauses import CONS
from conceptlearn.core.terms import Number
from conceptlearn.logic.arithmetic import MAX_BITS, divided
from conceptlearn.logic.prolog.terms import Ref, deref, error, is_string, shown, term, whole, wrong_type
from conceptlearn.logic.unification import NESTED, EvaluationError, Value

_TOO_LARGE = f"a number is too large to hold: it has over {MAX_BITS:,} bits"


def _of_integers(function: Callable[..., Number]) -> Callable[..., Number]:
    return lambda *args: function(*map(whole, args))


def _toward_zero(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _rounded(value: Number) -> int:
    """Halves go away from zero."""
    below = math.floor(abs(value))
    return (below + (abs(value) - below >= 0.5)) * (-1 if value < 0 else 1)


def _power(base: Number, exponent: Number) -> Number:
    if not (isinstance(base, int) and isinstance(exponent, int) and (exponent >= 0 or abs(base) == 1)):
        return math.pow(base, exponent)
    if abs(base) > 1 and exponent * math.log2(abs(base)) > MAX_BITS:
        raise EvaluationError(_TOO_LARGE)
    return int(base ** abs(exponent))


def _shifted(value: int, places: int) -> int:
    if value and places > MAX_BITS:
        raise EvaluationError(_TOO_LARGE)
    return value << places if places >= 0 else value >> -places


_SAME_NAME = "sqrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log log2 log10 floor trunc ceil"

FUNCTIONS: dict[tuple[str, int], Callable[..., Number]] = {
    **{(name, 1): getattr(math, name) for name in _SAME_NAME.split()},
    ("pi", 0): lambda: math.pi,
    ("e", 0): lambda: math.e,
    ("inf", 0): lambda: math.inf,
    ("epsilon", 0): lambda: math.ulp(1.0),
    ("+", 1): operator.pos,
    ("-", 1): operator.neg,
    ("abs", 1): abs,
    ("sign", 1): lambda value: type(value)((value > 0) - (value < 0)),
    ("float", 1): float,
    ("integer", 1): _rounded,
    ("round", 1): _rounded,
    ("truncate", 1): math.trunc,
    ("ceiling", 1): math.ceil,
    ("float_integer_part", 1): lambda value: math.modf(value)[1],
    ("float_fractional_part", 1): lambda value: math.modf(value)[0],
    ("succ", 1): _of_integers(lambda value: value + 1),
    ("\\", 1): _of_integers(operator.invert),
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): divided,
    ("min", 2): min,
    ("max", 2): max,
    ("**", 2): _power,
    ("^", 2): _power,
    ("atan2", 2): math.atan2,
    ("atan", 2): math.atan2,
    ("copysign", 2): math.copysign,
    ("log", 2): lambda base, value: math.log(value) / math.log(base),
    ("//", 2): _of_integers(_toward_zero),
    ("rem", 2): _of_integers(lambda left, right: left - right * _toward_zero(left, right)),
    ("div", 2): _of_integers(operator.floordiv),
    ("mod", 2): _of_integers(operator.mod),
    ("gcd", 2): _of_integers(math.gcd),
    ("lcm", 2): _of_integers(math.lcm),
    ("<<", 2): _of_integers(_shifted),
    (">>", 2): _of_integers(lambda value, places: _shifted(value, -places)),
    ("/\\", 2): _of_integers(operator.and_),
    ("\\/", 2): _of_integers(operator.or_),
    ("xor", 2): _of_integers(operator.xor),
}


def evaluated(value: Value) -> Any:
    value = deref(value)
    if isinstance(value, int | float):
        return value
    if type(value) is Ref:
        raise wrong_type("evaluable", value, "a number")
    args: Any
    name, args = value if type(value) in NESTED else (value, ())
    function = FUNCTIONS.get((name, len(args)))
    if function is None:
        if is_string(value) and len(args[0]) == 1:
            return ord(args[0])
        if name == CONS and deref(args[1]) == "[]":
            return evaluated(args[0])
        said = "is not a number" if not args or name == CONS else "is not a function that conceptlearn runs"
        raise error(term("type_error", "evaluable", term("/", name, len(args))), f"{shown(value)} {said}")
    operands = [evaluated(arg) for arg in args]
    try:
        result = function(*operands)
    except ZeroDivisionError:
        raise error(term("evaluation_error", "zero_divisor"), "division by zero") from None
    except (ValueError, OverflowError):
        message = f"{name}({', '.join(map(shown, operands))}) has no value that can be held"
        raise error(term("evaluation_error", "undefined"), message) from None
    if isinstance(result, int) and result.bit_length() > MAX_BITS:
        raise EvaluationError(_TOO_LARGE)
    if isinstance(result, float) and not math.isfinite(result) and operands and all(map(math.isfinite, operands)):
        raise error(term("evaluation_error", "float_overflow"), "a number is too large to hold")
    return result
