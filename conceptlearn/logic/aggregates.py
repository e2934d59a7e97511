"""Counts and aggregates in the prover, worked out from the table of their braces' answers.

An answer is a value for the aggregate's variable, followed by values for the braces' other own variables.
"""

import math
from collections.abc import Callable, Collection, Sequence

from conceptlearn.core.aggregation import Bounds, aggregated
from conceptlearn.core.conditions import Aggregate, Count, Link, Order, atoms
from conceptlearn.core.terms import UNKNOWN, spell
from conceptlearn.logic.unification import EvaluationError, Value, Values

_ANY_NUMBER: Values = (UNKNOWN, None)
"""The answer for the unknown end of a chain, which may stand for any number of values."""


def answer_key(braces: Count | Aggregate) -> Callable[[Values], Values]:
    """What tells one answer from another: the whole match for a sum or a mean, and otherwise a known value alone."""
    if isinstance(braces, Aggregate) and braces.function in ("sum", "mean"):
        return lambda answer: answer
    has_chain = any(isinstance(atom, Link) and atom.repeated for atom in atoms(braces.conditions))
    return lambda answer: answer[:1] if answer[0] is not UNKNOWN else _ANY_NUMBER if has_chain else answer


def count_of(answers: Collection[Values]) -> float:
    """How many values there are or, of possible answers, how many there may be."""
    return math.inf if _ANY_NUMBER in answers else len(answers)


def result_from(aggregate: Aggregate, certain: set[Values], possible: set[Values], orders: Sequence[Order]) -> Value:
    """The aggregate's value, its `Bounds` if that is in doubt, or `None` if it has none."""
    sure, doubtful = [answer[0] for answer in certain], [answer[0] for answer in possible - certain]
    if aggregate.function == "count" and _ANY_NUMBER in possible:
        return Bounds(len(sure), math.inf)
    bounds = aggregated(aggregate.function, sure, doubtful, orders)
    if bounds is None and sure and aggregate.function in ("sum", "mean"):
        name = min((spell(value) for value in sure if not isinstance(value, int | float)), default=None)
        fault = "is too large" if name is None else f"takes in {name}, which is not a number"
        raise EvaluationError(f"{aggregate} {fault}")
    return bounds if bounds is None or bounds.value is UNKNOWN else bounds.value
