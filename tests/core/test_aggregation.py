"""The bounds of an aggregate, and arithmetic on them, against every way that the doubts could turn out."""

from fractions import Fraction
from itertools import chain, combinations
from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from conceptlearn.core.aggregation import aggregated, combined, holds
from conceptlearn.core.calculation import OPERATIONS, result_of
from conceptlearn.core.conditions import COMPARATORS, AggregateFunction, compares
from conceptlearn.core.terms import UNKNOWN
from tests import oracle

numbers = st.lists(st.sampled_from([-3, -0.1, 0, 0.1, 0.2, 1, 2, 7]), max_size=3)
functions = st.sampled_from(get_args(AggregateFunction))


def result(function, values):
    total = sum(Fraction(repr(value)) for value in values)
    if function in ("count", "sum"):
        return len(set(values)) if function == "count" else float(total)
    return (
        {"mean": float(total / len(values)), "least": min(values), "greatest": max(values)}[function]
        if values
        else None
    )


def outcomes(function, certain, doubtful):
    subsets = chain.from_iterable(combinations(doubtful, size) for size in range(len(doubtful) + 1))
    fillings = ([filler if it is UNKNOWN else it for it in subset] for subset in subsets for filler in (-50, 1, 50))
    return {result(function, [*certain, *filled]) for filled in fillings}


@settings(max_examples=300)
@given(functions, numbers, numbers)
def test_bounds_are_tight_where_all_values_are_known(function, certain, doubtful):
    possible = outcomes(function, certain, doubtful)
    results = possible - {None}
    expected = (min(results), max(results), None in possible) if results else None
    assert aggregated(function, certain, doubtful) == expected


sides = st.tuples(functions, numbers, numbers | numbers.map(lambda some: [*some[:1], UNKNOWN]))


@settings(max_examples=500)
@given(sides, st.sampled_from(list(OPERATIONS)), sides, st.sampled_from(list(COMPARATORS)), st.integers(-2, 3))
def test_a_decided_comparison_holds_in_every_outcome(first, operation, second, sign, bound):
    bounds, limit = combined(aggregated(*first), operation, aggregated(*second)), aggregated("sum", [bound])
    results = [oracle.calculated(a, operation, b) for a in outcomes(*first) for b in outcomes(*second)]
    truths = [it is not None and compares(it, sign, bound) for it in results]
    assert holds(bounds, sign, limit, possibly=False) <= all(truths)
    assert holds(bounds, sign, limit, possibly=True) >= any(truths)


operands = st.sampled_from(["2024-02-28", "2024-03-01", "1969-12-31", "red", 0, 2, -400])


@given(operands, st.sampled_from(list(OPERATIONS)), operands)
def test_arithmetic_on_dates(left, sign, right):
    assert result_of(left, sign, right) == oracle.calculated(left, sign, right)


def test_whole_sums_are_exact_and_an_overflow_has_no_result():
    assert aggregated("sum", [2**60, 1]).value == 2**60 + 1
    assert aggregated("sum", [1.7e308, 1.7e308, 0.5]) is None
