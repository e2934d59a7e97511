"""Comparisons and arithmetic, on whole columns. Outside a rule, arithmetic with no result is simply false."""

import operator
from typing import cast

import numpy as np

from conceptlearn.core.conditions import (
    COMPARATORS,
    Arithmetic,
    Comparison,
    Expression,
    operands,
    substituted,
    variables_in,
)
from conceptlearn.core.terms import UNKNOWN, Binding, Compound, Number, Variable, number, replaced
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.steps import nodes_of
from conceptlearn.matching.symbols import NUMBER, UNORDERED, measured

_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": operator.mod}


def comparison_mask(index: Index, table: Bindings, comparison: Comparison, possibly: bool) -> Mask:
    """For each row, whether the comparison holds: the array form of `core.conditions.compares`."""
    left, sign, right = comparison.left, comparison.sign, comparison.right
    if comparison.is_identity:
        holds = COMPARATORS[sign](values(index, table, left), values(index, table, right))
    else:
        (scales, amounts), (other_scales, others) = (_measure(index, table, left), _measure(index, table, right))
        holds = (scales == other_scales) & (scales != UNORDERED) & COMPARATORS[sign](amounts, others)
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
        if (large := np.flatnonzero((scales == NUMBER) & (np.abs(amounts) >= 2**53))).size:
            exact = [_exactly(expression, binding) for binding in table.take(large).spelled(index)]
            nodes[large] = index.symbols.intern_all(exact) + index.private
    elif isinstance(expression, Compound):
        asked, codes = table.only(variables_in(expression)).questions()
        built = [replaced(expression, binding) for binding in asked.spelled(index)]
        nodes = index.symbols.intern_all(built)[codes] + index.private
    else:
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
        scale, amount = measured(expression)
        return np.full(len(table), scale), np.full(len(table), amount)
    scales, amounts = _measure(index, table, expression.left)
    other_scales, others = _measure(index, table, expression.right)
    with np.errstate(all="ignore"):
        results = _OPERATIONS[expression.sign](amounts, others)
    numbers = (scales == NUMBER) & (other_scales == NUMBER)
    valid = numbers & np.isfinite(results)
    if index.arithmetic_error and (bad := np.flatnonzero(~valid & ~_turns_on_unknown(index, table, expression))).size:
        said = substituted(Comparison(expression, "=", 0), table.take(bad[:1]).spelled(index)[0])
        if not numbers[bad[0]]:
            fault = "is arithmetic on a name"
        else:
            fault = "divides by zero" if others[bad[0]] == 0 else "is too large"
        raise index.arithmetic_error(f"{str(said).removesuffix(' = 0')} {fault}")
    return np.where(valid, NUMBER, UNORDERED), results


def _exactly(expression: Expression, binding: Binding) -> Number:
    if not isinstance(expression, Arithmetic):
        return cast(Number, replaced(expression, binding))
    return number(_OPERATIONS[expression.sign](_exactly(expression.left, binding), _exactly(expression.right, binding)))
