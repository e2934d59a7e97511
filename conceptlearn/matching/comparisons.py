"""Comparisons and arithmetic, on whole columns. Outside a rule, arithmetic with no result is simply false.

An expression that holds an aggregate is for `aggregates`, which puts a column of results in its place.
"""

from typing import cast

import numpy as np

from conceptlearn.core.calculation import OPERATIONS, result_of
from conceptlearn.core.conditions import (
    COMPARATORS,
    Aggregate,
    Arithmetic,
    Comparison,
    Expression,
    operands,
    substituted,
    variables_in,
)
from conceptlearn.core.terms import UNKNOWN, Binding, Compound, Term, Variable, number, replaced
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.steps import nodes_of
from conceptlearn.matching.symbols import DATE, NOBODY, NUMBER, UNORDERED, measured

_FIRST_DAY, _END_OF_DAYS = measured("0001-01-01")[1], measured("9999-12-31")[1] + 1


def comparison_mask(index: Index, table: Bindings, comparison: Comparison, possibly: bool) -> Mask:
    """For each row, whether the comparison holds: the array form of `core.conditions.compares`."""
    left, sign, right = comparison.left, comparison.sign, comparison.right
    if comparison.is_identity:
        holds = COMPARATORS[sign](values(index, table, left), values(index, table, right))
    else:
        (scales, amounts), (other_scales, others) = (_measure(index, table, left), _measure(index, table, right))
        holds = (scales == other_scales) & (scales != UNORDERED) & COMPARATORS[sign](amounts, others)
        for order in () if comparison.has_arithmetic else index.vocabulary.orders:
            one, other = (index.symbols.places(order, index.symbols_of(values(index, table, s))) for s in (left, right))
            holds |= (one >= 0) & (other >= 0) & COMPARATORS[sign](one, other)
    return np.where(_turns_on_unknown(index, table, left, right), possibly, holds)


def values(index: Index, table: Bindings, expression: Expression) -> Ints:
    """The node that the expression comes to in each row: nobody, where it has no result."""
    if isinstance(expression, Arithmetic):
        scales, amounts = _measure(index, table, expression)
        results, codes = np.unique(
            np.where((scales == NUMBER) & (np.abs(amounts) < 2**53), amounts, 0), return_inverse=True
        )
        symbols = index.symbols.intern_all(list(map(number, results.tolist())))
        nodes = np.where(scales == NUMBER, symbols[codes] + index.private, index.nobody)
        if (rows := np.flatnonzero((scales == DATE) | ((scales == NUMBER) & (np.abs(amounts) >= 2**53)))).size:
            exact = [_exactly(expression, binding) for binding in table.take(rows).spelled(index)]
            nodes[rows] = index.nodes(index.symbols.intern_all(exact), table.scenes[rows])
    elif isinstance(expression, Compound):
        asked, codes = table.only(variables_in(expression)).questions()
        built = [replaced(expression, binding) for binding in asked.spelled(index)]
        nodes = index.symbols.intern_all(built)[codes] + index.private
    else:
        assert not isinstance(expression, Aggregate)
        return nodes_of(index, table, expression)
    return np.where(_turns_on_unknown(index, table, expression), index.unknown, nodes)


def _turns_on_unknown(index: Index, table: Bindings, *expressions: Expression) -> Mask:
    unknown = np.full(len(table), any(UNKNOWN in operands(expression) for expression in expressions))
    if index.has_unknowns:
        for variable in variables_in(*expressions):
            unknown |= table[variable] == index.unknown
    return unknown


def _measure(index: Index, table: Bindings, expression: Expression) -> tuple[Ints, Floats]:
    if isinstance(expression, Variable):
        return index.symbols.measure(index.symbols_of(table[expression]))
    if not isinstance(expression, Arithmetic):
        own_scale, amount = measured(cast(Term, expression))
        return np.full(len(table), own_scale), np.full(len(table), amount)
    scales, amounts = _measure(index, table, expression.left)
    other_scales, others = _measure(index, table, expression.right)
    with np.errstate(all="ignore"):
        results = OPERATIONS[expression.sign](amounts, others)
    scale = _scale_of_result(scales, expression.sign, other_scales)
    is_in_range = np.where(scale == DATE, (results >= _FIRST_DAY) & (results < _END_OF_DAYS), np.isfinite(results))
    valid = (scale != UNORDERED) & is_in_range
    if index.arithmetic_error and (bad := np.flatnonzero(~valid & ~_turns_on_unknown(index, table, expression))).size:
        said = substituted(Comparison(expression, "=", 0), table.take(bad[:1]).spelled(index)[0])
        if UNORDERED in (scales[bad[0]], other_scales[bad[0]]):
            fault = "is arithmetic on a name"
        elif scale[bad[0]] == UNORDERED:
            fault = "has no result: dates can only be subtracted, or moved by a number of days"
        else:
            fault = "divides by zero" if others[bad[0]] == 0 else "is too large"
        raise index.arithmetic_error(f"{str(said).removesuffix(' = 0')} {fault}")
    return np.where(valid, scale, UNORDERED), results


def _scale_of_result(left: Ints, sign: str, right: Ints) -> Ints:
    """The array form of the cases of `result_of`."""
    table = np.full((3, 3), UNORDERED)
    table[NUMBER, NUMBER] = NUMBER
    if sign in ("-", "abs"):
        table[DATE, DATE] = NUMBER
    if sign in ("+", "-"):
        table[DATE, NUMBER] = DATE
    if sign == "+":
        table[NUMBER, DATE] = DATE
    return table[left, right]


def _exactly(expression: Expression, binding: Binding) -> Term:
    if not isinstance(expression, Arithmetic):
        return replaced(cast(Term, expression), binding)
    result = result_of(_exactly(expression.left, binding), expression.sign, _exactly(expression.right, binding))
    return NOBODY if result is None else result
