"""The refinement operator for a table's rows: tests on one column, and comparisons of two columns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, combinations, islice
from math import log2
from typing import NamedTuple

import numpy as np

from conceptlearn.core.columns import MAX_COMPARED
from conceptlearn.core.conditions import (
    Among,
    Compared,
    Comparison,
    Condition,
    IsUnknown,
    Link,
    OneOf,
    Sign,
    Test,
    atoms,
    has_value,
    size,
)
from conceptlearn.core.decision import Decision
from conceptlearn.core.table import Column, Nominal, Numeric, Table
from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable, sort_key
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.learners.rules.components import Addition, Component, Components, Packed, Refinements
from conceptlearn.learners.rules.list_tuning import LIST_TUNING, ListTuning
from conceptlearn.learners.rules.mdl import COMPARISON_BITS, CONDITION_BITS
from conceptlearn.matching.arrays import Floats, Ints, Mask, run_starts
from conceptlearn.search.budget import Budget
from conceptlearn.search.folds import FEW_ROWS
from conceptlearn.search.thresholds import Gaps, quantiles, rule_threshold

MAX_VALUES = 300
MAX_PAIRS = 140
MAX_SET = 23
MAX_VALUE_CELLS = 200_000_000
"""Values times rows. A time limit raises the number of values only while their tests fit in memory."""
_SIGNS: tuple[Sign, ...] = ("=", "!=", "<", "<=", ">", ">=")
_ONE, _OTHER = Variable("a"), Variable("b")


class Threshold(NamedTuple):
    """A test `<` or `>=` on a numeric column, with its bound left open."""

    name: str
    column: Numeric
    is_upper_bound: bool

    @classmethod
    def of(cls, conditions: Sequence[Condition], table: Table) -> Threshold | None:
        match conditions:
            case [Test(subject, name, Compared("<" | ">=" as sign))] if subject == IT:
                if isinstance(column := table.columns.get(name), Numeric):
                    return cls(name, column, sign == "<")
        return None

    def gaps(self, rows: Mask, is_positive: Mask) -> Gaps:
        rows = rows & ~self.column.unknown
        return Gaps.of(self.column.amounts[rows], is_positive[rows], self.is_upper_bound)

    def test(self, low: float, high: float) -> Test:
        bound = self.column.term(rule_threshold(low, high, self.column.is_date))
        return Test(IT, self.name, Compared("<" if self.is_upper_bound else ">=", bound))

    def covered(self, bound: float) -> Mask:
        return self.column.amounts < bound if self.is_upper_bound else self.column.amounts >= bound


class _ColumnTests(NamedTuple):
    """Tests on one column: a line for each with the rows that pass, and the code length of choosing it.

    A search uses few of them, so each is built only when `test` is called with its place.
    """

    covered: Mask
    code_length: Floats | float
    test: Callable[[int], Condition]


class Widths(NamedTuple):
    """How many values of a column are tested, how many a set may have, and how many pairs of columns are compared."""

    values: int
    members: int
    pairs: int

    @classmethod
    def of(cls, table: Table, budget: Budget) -> Widths:
        affordable = MAX_VALUE_CELLS // max(1, len(table))
        values = max(MAX_VALUES, min(budget.scaled(MAX_VALUES), affordable))
        members = max(MAX_SET, min(budget.scaled(MAX_SET), affordable // LIST_TUNING.classes_with_sets))
        return cls(values, members, budget.scaled(MAX_PAIRS))


def table_components(
    table: Table,
    classes: Ints,
    compares: bool = True,
    flags: Sequence[tuple[tuple[Condition, ...], Mask]] = (),
    widths: Widths | None = None,
    tuning: ListTuning = LIST_TUNING,
) -> Components:
    """Every condition that a rule may use. `classes` numbers each row's class, to suggest which values go together.

    `flags` are further conditions, each with the rows that meet them.
    """
    components, widths = Components(len(table)), widths or Widths.of(table, Budget())
    comparisons = _comparisons(table, widths, tuning) if compares else ()
    tests = _column_tests(table, classes, widths, tuning)
    packed = Packed(components, chain(tests, comparisons, _flag_tests(flags, tuning)))
    covered = np.bitwise_count(packed.covers).sum(axis=1)
    components.add(Component(None, (), {}), packed, np.flatnonzero((covered > 0) & (covered < len(table))))
    components.close_round()
    return components


def omissions(table: Table, wrong: Mask, decision: Decision, widths: Widths, tuning: ListTuning) -> Iterator[str]:
    """A sentence for each limit that kept tests from the search which might have put the `wrong` rows right."""
    for name, column in table.columns.items():
        if isinstance(column, Nominal) and len(column.values) > widths.values:
            counts = column.counts * [value is not UNKNOWN for value in column.values]
            rare = np.argsort(-counts, kind="stable")[widths.values :]
            # A value that one row has is never tested, whatever the limit.
            if (np.bincount(column.codes[wrong], minlength=len(counts))[rare] > 1).any():
                tried = f"Only the {widths.values:,} commonest values of '{name}' were tried."
                yield f"{tried} --method tree tries them all."
    named: dict[str, set[Term]] = {}
    for test in atoms(it for case in decision.cases for it in case.conditions):
        match test:
            case Test(_, name, Among(values)):
                named.setdefault(name, set()).update(values)
            case Test(_, name, Compared("!=", value)):
                named.setdefault(name, set()).add(value)
    for name, listed in named.items():
        if isinstance(table.columns.get(name), Nominal) and len(listed) >= widths.members:
            yield f"The rules name many values of '{name}', and a set of values has at most {widths.members}."
    if len(list(islice(_comparable_pairs(table, tuning), widths.pairs + 1))) > widths.pairs:
        yield (
            f"No two columns were compared, since more than {widths.pairs:,} pairs hold like values. "
            "With fewer columns (--ignore) they are."
        )


def _column_length(table: Table, tuning: ListTuning) -> float:
    """The code length of a condition and of the choice of its column."""
    return CONDITION_BITS + tuning.choice_share * log2(1 + len(table.columns))


def _column_tests(table: Table, classes: Ints, widths: Widths, tuning: ListTuning) -> Iterator[Refinements]:
    rows, column_length = np.arange(len(table)), _column_length(table, tuning)
    for name, column in table.columns.items():
        if isinstance(column, Nominal):
            tests = _nominal_tests(name, column, classes, table.background.vocabulary, widths, tuning)
        else:
            tests = _numeric_tests(name, column, tuning)
        unknown, is_unknown = column.unknown, Test(IT, name, IsUnknown())
        has_many_unknowns = np.count_nonzero(unknown) > tuning.min_unknown_share * len(table)
        for covered, choice_length, test in tests:
            length = column_length + tuning.choice_share * choice_length
            yield Refinements(covered, rows, length, 1, 0, partial(_with_test, test))
            if has_many_unknowns:
                yield Refinements(covered | unknown, rows, length + 2, 1, 0, partial(_with_either, test, is_unknown))
        if unknown.any():
            yield Refinements(unknown[None], rows, column_length + 1, 1, 0, partial(_with_conditions, (is_unknown,)))


def _flag_tests(flags: Sequence[tuple[tuple[Condition, ...], Mask]], tuning: ListTuning) -> Iterator[Refinements]:
    for conditions, met in flags:
        length = CONDITION_BITS * size(conditions) + tuning.choice_share * log2(1 + len(flags))
        yield Refinements(met[None], np.arange(len(met)), length, 1, 0, partial(_with_conditions, conditions))


def _with_conditions(conditions: tuple[Condition, ...], _: int) -> Addition:
    return conditions, {}


def _with_test(test: Callable[[int], Condition], at: int) -> Addition:
    return (test(at),), {}


def _with_either(test: Callable[[int], Condition], other: Condition, at: int) -> Addition:
    return (OneOf(((test(at),), (other,))),), {}


def _nominal_tests(
    name: str, column: Nominal, classes: Ints, vocabulary: Vocabulary, widths: Widths, tuning: ListTuning
) -> Iterator[_ColumnTests]:
    """Each value, each kind of values, and sets: all of them for a few values, else those that suit a class."""
    counts = column.counts
    is_known = np.array([value is not UNKNOWN for value in column.values], bool)
    common = np.argsort(-counts * is_known, kind="stable")[: widths.values]
    codes = common[(counts * is_known)[common] > 0]
    if len(codes) > tuning.few_values and len(column) >= FEW_ROWS:
        codes = codes[counts[codes] > 1]  # a name that one row has, among many names, says nothing of another row
    values, length = [column.values[code] for code in codes.tolist()], log2(max(2, len(codes)))
    kinds = sorted({kind for value in values for kind in vocabulary.above(value)}, key=sort_key)
    places = {kind: at for at, kind in enumerate(kinds)}
    is_a = np.zeros((len(kinds), len(counts)), bool)
    for code, value in enumerate(column.values):
        for kind in places.keys() & vocabulary.above(value):
            is_a[places[kind], code] = True
    yield _ColumnTests(is_a.take(column.codes, axis=1), length, lambda at: has_value(IT, name, kinds[at]))
    if len(values) <= 2:
        return
    is_value = is_a[[places[value] for value in values]]
    differs = (~is_value[: tuning.negated_values] & is_known).take(column.codes, axis=1)
    yield _ColumnTests(differs, length + 1, lambda at: Test(IT, name, Compared("!=", values[at])))
    if len(values) <= tuning.few_values:
        sets = [list(s) for count in range(2, len(values) - 1) for s in combinations(range(len(values)), count)]
    else:
        sets = []
        for number in np.argsort(-np.bincount(classes), kind="stable")[: tuning.classes_with_sets].tolist():
            share = np.bincount(column.codes[classes == number], minlength=len(counts))[codes] / counts[codes]
            ordered = np.argsort(-share, kind="stable").tolist()
            sets += [ordered[:count] for count in range(2, min(len(values) - 1, widths.members + 1))]
    if sets:
        covered = np.array([np.logical_or.reduce(is_value[members]) for members in sets]).take(column.codes, axis=1)
        lengths = length + tuning.member_bits * np.array([min(len(it), len(values) - len(it)) for it in sets])
        yield _ColumnTests(covered, lengths, lambda at: has_value(IT, name, *(values[member] for member in sets[at])))


def _numeric_tests(name: str, column: Numeric, tuning: ListTuning) -> Iterator[_ColumnTests]:
    """A threshold in every gap between two values or, if there are many, at quantiles and above the least value."""
    amounts, is_known = column.amounts, ~column.unknown
    known = np.sort(amounts[is_known])
    values = known[run_starts(known)]
    gaps = list(range(1, len(values)))
    if len(gaps) > tuning.row_quantiles + tuning.value_quantiles:
        bounds = [*quantiles(known, tuning.row_quantiles), *quantiles(values, tuning.value_quantiles)]
        gaps = sorted({1, *values.searchsorted(bounds).tolist()} - {0})

    def test(is_upper_bound: bool, at: int) -> Test:
        return Threshold(name, column, is_upper_bound).test(*values[gaps[at] - 1 : gaps[at] + 1].tolist())

    length, is_below = log2(2 * len(gaps) + 1), amounts < values[gaps][:, None]
    yield _ColumnTests(is_below, length, partial(test, True))
    yield _ColumnTests(is_below ^ is_known, length, partial(test, False))
    if 2 < len(values) <= tuning.few_numbers:
        inner, is_equal = list(map(column.term, values[1:-1].tolist())), amounts == values[1:-1, None]
        yield _ColumnTests(is_equal, length, lambda at: has_value(IT, name, inner[at]))
        yield _ColumnTests(is_equal ^ is_known, length + 1, lambda at: Test(IT, name, Compared("!=", inner[at])))


def _comparisons(table: Table, widths: Widths, tuning: ListTuning) -> Iterator[Refinements]:
    """Between columns that hold much the same values, unless so many pairs do that some would fit by chance."""
    pairs = list(islice(_comparable_pairs(table, tuning), widths.pairs + 1))
    if len(pairs) > widths.pairs:
        return
    rows, length = np.arange(len(table)), 2 * _column_length(table, tuning) + COMPARISON_BITS / 2
    places: dict[Term, float] = {}
    numbers = {name: _as_numbers(table.columns[name], places) for name in dict.fromkeys(chain(*pairs))}
    for one, other in pairs:
        left, right = numbers[one], numbers[other]
        is_equal, is_less, is_more = left == right, left < right, left > right
        covered = [is_equal, is_less | is_more]
        if isinstance(table.columns[one], Numeric):
            covered += [is_less, is_less | is_equal, is_more, is_more | is_equal]
        yield Refinements(np.array(covered), rows, length, 1, 0, partial(_with_comparison, one, other))


def _with_comparison(one: str, other: str, at: int) -> Addition:
    if _SIGNS[at] == "=":
        return (Link(one, (IT, _ONE)), Link(other, (IT, _ONE))), {}
    return (Link(one, (IT, _ONE)), Link(other, (IT, _OTHER)), Comparison(_ONE, _SIGNS[at], _OTHER)), {}


def _as_numbers(column: Column, places: dict[Term, float]) -> Floats:
    """Names are numbered in `places` as they are met, so that equal names in two columns get equal numbers."""
    if isinstance(column, Numeric):
        return column.amounts
    numbers = [np.nan if value is UNKNOWN else places.setdefault(value, len(places)) for value in column.values]
    return np.array(numbers, float)[column.codes]


def _comparable_pairs(table: Table, tuning: ListTuning) -> Iterator[tuple[str, str]]:
    """The pairs of columns that share most of their names, or much of the middle of their ranges."""
    names: dict[str, set[Term]] = {}
    spans: dict[str, tuple[float, float, bool]] = {}
    for name, column in table.columns.items():
        if isinstance(column, Nominal):
            if 2 < len(column.values) <= MAX_COMPARED:
                names[name] = {*column.values} - {UNKNOWN}
        elif len(known := np.sort((sample := column.amounts[:: len(table) // 512 + 1])[np.isfinite(sample)])):
            low, high = np.interp([0.1, 0.9], np.linspace(0, 1, len(known)), known).tolist()
            spans[name] = low, high, column.is_date
    for (one, mine), (other, theirs) in combinations(names.items(), 2):
        if len(mine & theirs) > 2 and len(mine & theirs) >= tuning.min_shared_values * len(mine | theirs):
            yield one, other
    for (one, (low, high, is_date)), (other, (start, end, is_dated)) in combinations(spans.items(), 2):
        shared, whole = min(high, end) - max(low, start), max(high, end) - min(low, start)
        if is_date == is_dated and shared > tuning.min_shared_range * whole:
            yield one, other
