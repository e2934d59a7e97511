"""The parts of rules about a table's rows: tests on one column, and comparisons of two."""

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
from conceptlearn.learners.rules.components import Addition, Components, Packed, Part, Refinements
from conceptlearn.learners.rules.mdl import COMPARISON_BITS, CONDITION_BITS
from conceptlearn.matching.arrays import Floats, Ints, Mask, run_starts
from conceptlearn.search.budget import Budget
from conceptlearn.search.folds import FEW_ROWS
from conceptlearn.search.thresholds import quantiles, rule_threshold

CHOICE_SHARE = 0.6
"""What share of its true code length a choice among columns, values or cuts is charged."""

_MAX_CUTS = 24
_ALL_SETS = 5
_CLASSES_WITH_SETS = 8
MAX_VALUES = 300
MAX_PAIRS = 140
MAX_SET = 23
MAX_VALUE_CELLS = 200_000_000
"""Values times rows. A time limit raises the number of values only while their tests fit in memory."""
_FEW_AMOUNTS = 6
_SIGNS: tuple[Sign, ...] = ("=", "!=", "<", "<=", ">", ">=")
_ONE, _OTHER = Variable("a"), Variable("b")


class _ColumnTests(NamedTuple):
    """Tests on one column: a line for each with the rows that pass, and the bits that choose it.

    A search uses few of them, so each is written only when `test` is asked for it.
    """

    held: Mask
    bits: Floats | float
    test: Callable[[int], Condition]


class Widths(NamedTuple):
    """How many values of a column are on offer, how many a set may have, and how many pairs of columns are compared."""

    values: int
    members: int
    pairs: int

    @classmethod
    def of(cls, table: Table, budget: Budget) -> Widths:
        affordable = MAX_VALUE_CELLS // max(1, len(table))
        values = max(MAX_VALUES, min(budget.scaled(MAX_VALUES), affordable))
        members = max(MAX_SET, min(budget.scaled(MAX_SET), affordable // _CLASSES_WITH_SETS))
        return cls(values, members, budget.scaled(MAX_PAIRS))


def table_components(
    table: Table,
    classes: Ints,
    compares: bool = True,
    flags: Sequence[tuple[tuple[Condition, ...], Mask]] = (),
    widths: Widths | None = None,
) -> Components:
    """`classes` numbers each row's class. It only suggests which values go together.

    `flags` are further conditions on offer, each with the rows that meet them.
    """
    parts = Components(len(table))
    widths = widths or Widths.of(table, Budget())
    packed = Packed(parts, chain(_offers(table, classes, compares, widths), _flag_offers(flags)))
    covered = np.bitwise_count(packed.covers).sum(axis=1)
    parts.add(Part(None, (), {}), packed, np.flatnonzero((covered > 0) & (covered < len(table))))
    parts.close_round()
    return parts


def omissions(table: Table, wrong: Mask, decision: Decision, widths: Widths) -> Iterator[str]:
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
    if len(list(islice(_alike(table), widths.pairs + 1))) > widths.pairs:
        yield (
            f"No two columns were compared, since more than {widths.pairs:,} pairs hold like values. "
            "With fewer columns (--ignore) they are."
        )


def _offers(table: Table, classes: Ints, compares: bool, widths: Widths) -> Iterator[Refinements]:
    rows, column_bits = np.arange(len(table)), CONDITION_BITS + CHOICE_SHARE * log2(1 + len(table.columns))
    for name, column in table.columns.items():
        unknown, blank = column.unknown, Test(IT, name, IsUnknown())
        blanks = np.count_nonzero(unknown)
        for held, bits, test in (
            _of_words(name, column, classes, table.background.vocabulary, widths)
            if isinstance(column, Nominal)
            else _of_amounts(name, column)
        ):
            yield Refinements(held, rows, column_bits + CHOICE_SHARE * bits, 1, 0, partial(_either, [test]))
            if blanks > 0.01 * len(table):
                build = partial(_either, [test, partial(_same, blank)])
                yield Refinements(held | unknown, rows, column_bits + CHOICE_SHARE * bits + 2, 1, 0, build)
        if blanks:
            yield Refinements(unknown[None], rows, column_bits + 1, 1, 0, partial(_either, [partial(_same, blank)]))
    for held, comparison in _comparisons(table, widths.pairs) if compares else ():
        yield Refinements(held, rows, 2 * column_bits + COMPARISON_BITS / 2, 1, 0, comparison)


def _flag_offers(flags: Sequence[tuple[tuple[Condition, ...], Mask]]) -> Iterator[Refinements]:
    def addition(conditions: tuple[Condition, ...], _: int) -> Addition:
        return conditions, {}

    for conditions, met in flags:
        bits = CONDITION_BITS * size(conditions) + CHOICE_SHARE * log2(1 + len(flags))
        yield Refinements(met[None], np.arange(len(met)), bits, 1, 0, partial(addition, conditions))


def _same(condition: Condition, _: int) -> Condition:
    return condition


def _either(tests: Sequence[Callable[[int], Condition]], at: int) -> Addition:
    return (OneOf(tuple((test(at),) for test in tests)) if len(tests) > 1 else tests[0](at),), {}


def _of_words(
    name: str, column: Nominal, classes: Ints, vocabulary: Vocabulary, widths: Widths
) -> Iterator[_ColumnTests]:
    """Each value, each kind of values, and sets: all of them for a few values, else those that suit a class."""
    counts = column.counts
    is_known = np.array([value is not UNKNOWN for value in column.values], bool)
    common = np.argsort(-counts * is_known, kind="stable")[: widths.values]
    codes = common[(counts * is_known)[common] > 0]
    if len(codes) > _ALL_SETS and len(column) >= FEW_ROWS:
        codes = codes[counts[codes] > 1]  # a name that one row has, among many names, says nothing of another row
    values, one = [column.values[code] for code in codes.tolist()], log2(max(2, len(codes)))
    kinds = sorted({kind for value in values for kind in vocabulary.above(value)}, key=sort_key)
    places = {kind: at for at, kind in enumerate(kinds)}
    is_a = np.zeros((len(kinds), len(counts)), bool)
    for code, value in enumerate(column.values):
        for kind in places.keys() & vocabulary.above(value):
            is_a[places[kind], code] = True
    yield _ColumnTests(is_a.take(column.codes, axis=1), one, lambda at: has_value(IT, name, kinds[at]))
    if len(values) <= 2:
        return
    is_value = is_a[[places[value] for value in values]]
    differs = ~is_value[:40] & is_known
    yield _ColumnTests(
        differs.take(column.codes, axis=1), one + 1, lambda at: Test(IT, name, Compared("!=", values[at]))
    )
    if len(values) <= _ALL_SETS:
        sets = [list(s) for count in range(2, len(values) - 1) for s in combinations(range(len(values)), count)]
    else:
        sets = []
        for number in np.argsort(-np.bincount(classes), kind="stable")[:_CLASSES_WITH_SETS].tolist():
            share = np.bincount(column.codes[classes == number], minlength=len(counts))[codes] / counts[codes]
            ordered = np.argsort(-share, kind="stable").tolist()
            sets += [ordered[:count] for count in range(2, min(len(values) - 1, widths.members + 1))]
    if sets:
        held = np.array([np.logical_or.reduce(is_value[members]) for members in sets]).take(column.codes, axis=1)
        bits = one + 1.5 * np.array([min(len(members), len(values) - len(members)) for members in sets])
        yield _ColumnTests(held, bits, lambda at: has_value(IT, name, *(values[member] for member in sets[at])))


def _of_amounts(name: str, column: Numeric) -> Iterator[_ColumnTests]:
    """Cuts spread over the rows and over the distinct values, each at the plainest number in its gap."""
    amounts, is_known = column.amounts, ~column.unknown
    known = np.sort(amounts[is_known])
    distinct = known[run_starts(known)]
    gaps = list(range(1, len(distinct)))
    if len(gaps) > _MAX_CUTS * 3 // 2:
        by_row = distinct.searchsorted(quantiles(known, _MAX_CUTS)[1:])
        by_value = distinct.searchsorted(quantiles(distinct, _MAX_CUTS // 2))
        gaps = sorted({1, *by_row.tolist(), *by_value.tolist()} - {0})

    def cut(is_lower_bound: bool, at: int) -> Test:
        return cut_tests(name, column, *distinct[gaps[at] - 1 : gaps[at] + 1].tolist())[is_lower_bound]

    bits, is_below = log2(2 * len(gaps) + 1), amounts < distinct[gaps][:, None]
    yield _ColumnTests(is_below, bits, partial(cut, False))
    yield _ColumnTests(is_below ^ is_known, bits, partial(cut, True))
    if 2 < len(distinct) <= _FEW_AMOUNTS:
        inner, is_equal = list(map(column.term, distinct[1:-1].tolist())), amounts == distinct[1:-1, None]
        yield _ColumnTests(is_equal, bits, lambda at: has_value(IT, name, inner[at]))
        yield _ColumnTests(is_equal ^ is_known, bits + 1, lambda at: Test(IT, name, Compared("!=", inner[at])))


def cut_tests(name: str, column: Numeric, low: float, high: float) -> tuple[Test, Test]:
    """`<` and `>=` a cut that lies above `low` and no higher than `high`."""
    bound = column.term(rule_threshold(low, high, column.is_date))
    return Test(IT, name, Compared("<", bound)), Test(IT, name, Compared(">=", bound))


def _comparisons(table: Table, max_pairs: int) -> Iterator[tuple[Mask, Callable[[int], Addition]]]:
    """Between columns that hold much the same values, if there are not too many such pairs to tell from luck."""
    places: dict[Term, float] = {}
    pairs = list(islice(_alike(table), max_pairs + 1))
    if len(pairs) > max_pairs:
        return
    numbers = {name: _as_numbers(table.columns[name], places) for name in dict.fromkeys(chain(*pairs))}
    for one, other in pairs:
        left, right = numbers[one], numbers[other]
        is_equal, is_less, is_more = left == right, left < right, left > right
        orders = [is_less, is_less | is_equal, is_more, is_more | is_equal] * isinstance(table.columns[one], Numeric)
        yield np.array([is_equal, is_less | is_more, *orders]), partial(_compared, one, other)


def _compared(one: str, other: str, at: int) -> Addition:
    if _SIGNS[at] == "=":
        return (Link(one, (IT, _ONE)), Link(other, (IT, _ONE))), {}
    return (Link(one, (IT, _ONE)), Link(other, (IT, _OTHER)), Comparison(_ONE, _SIGNS[at], _OTHER)), {}


def _as_numbers(column: Column, places: dict[Term, float]) -> Floats:
    """Names are numbered in `places` as they are met, so that equal names in two columns get equal numbers."""
    if isinstance(column, Numeric):
        return column.amounts
    numbers = [np.nan if value is UNKNOWN else places.setdefault(value, len(places)) for value in column.values]
    return np.array(numbers, float)[column.codes]


def _alike(table: Table) -> Iterator[tuple[str, str]]:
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
        if len(mine & theirs) > 2 and len(mine & theirs) >= 0.6 * len(mine | theirs):
            yield one, other
    for (one, (low, high, is_date)), (other, (start, end, is_dated)) in combinations(spans.items(), 2):
        if is_date == is_dated and min(high, end) - max(low, start) > 0.4 * (max(high, end) - min(low, start)):
            yield one, other
