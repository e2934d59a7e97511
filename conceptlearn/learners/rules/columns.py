"""The parts of rules about a table's rows: tests on one column, and comparisons of two."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import log2

import numpy as np

from conceptlearn.core.columns import MOST_COMPARED
from conceptlearn.core.conditions import Compared, Comparison, Condition, IsUnknown, Link, OneOf, Sign, Test, has_value
from conceptlearn.core.table import Amounts, Column, Table, Words
from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable, sort_key
from conceptlearn.learners.rules.parts import Offer, Part, Parts
from conceptlearn.learners.rules.scoring import COMPARISON_BITS, CONDITION_BITS
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.index import Index
from conceptlearn.matching.properties import holders

_CHOICE_SHARE = 0.6
"""What share of its true code length a choice among columns, values or cuts is charged."""

_MOST_CUTS = 24
_ALL_SETS = 5
_MOST_VALUES = 300
_MOST_PAIRS = 140
_FEW_AMOUNTS = 6
_ONE, _OTHER = Variable("a"), Variable("b")


def table_parts(table: Table, classes: Ints, compares: bool = True) -> Parts:
    """`classes` numbers each row's class. It only suggests which values go together."""
    parts, root = Parts(len(table)), Part(None, (), {})
    index, rows = Index(table, table.background), np.arange(len(table))
    column_bits = CONDITION_BITS + _CHOICE_SHARE * log2(1 + len(table.columns))

    def add(additions: Sequence[tuple[Condition, ...]], held: Sequence[Mask], bits: Sequence[float]) -> None:
        lines = np.array(held, bool).reshape(len(held), len(table))
        offer = Offer(lines, rows, np.array(bits), 1, 0, lambda at: (additions[at], {}))
        parts.add(
            root, offer, np.flatnonzero(np.logical_or.reduce(lines, axis=1) & ~np.logical_and.reduce(lines, axis=1))
        )

    for name, column in table.columns.items():
        tests = list(
            _of_words(name, column, classes, index) if isinstance(column, Words) else _of_amounts(name, column)
        )
        held = [holders(index, test, possibly=False).has(rows, rows) for test, _ in tests]
        costs = [column_bits + _CHOICE_SHARE * bits for _, bits in tests]
        add([(test,) for test, _ in tests], held, costs)
        if (unknown := column.unknown).any():
            blank = Test(IT, name, IsUnknown())
            add([(blank,)], [unknown], [column_bits + 1])
            if unknown.mean() > 0.01:
                add(
                    [(OneOf(((test,), (blank,))),) for test, _ in tests],
                    [m | unknown for m in held],
                    [c + 2 for c in costs],
                )
    if compares and (compared := list(_comparisons(table))):
        groups, masks = zip(*compared, strict=True)
        add(groups, masks, [2 * column_bits + COMPARISON_BITS / 2] * len(compared))
    parts.close_round()
    return parts


def _of_words(name: str, column: Words, classes: Ints, index: Index) -> Iterator[tuple[Test, float]]:
    """Each value, each kind of values, and sets: all of them for a few values, else those that suit a class."""
    counts = np.bincount(column.codes, minlength=len(column.values))
    codes = [
        int(c)
        for c in np.argsort(-counts, kind="stable")[:_MOST_VALUES]
        if counts[c] and column.values[c] is not UNKNOWN
    ]
    values, one = [column.values[code] for code in codes], log2(max(2, len(codes)))
    kinds = {kind for value in values for kind in index.vocabulary.above(value)}
    yield from ((has_value(IT, name, kind), one) for kind in sorted(kinds, key=sort_key))
    if len(values) > 2:
        yield from ((Test(IT, name, Compared("!=", value)), one + 1) for value in values[:40])
    if len(values) <= _ALL_SETS:
        sets: list[Sequence[Term]] = [s for size in range(2, len(values) - 1) for s in combinations(values, size)]
    else:
        common, sets = np.argsort(-np.bincount(classes), kind="stable")[:8], []
        for number in common.tolist():
            share = np.bincount(column.codes[classes == number], minlength=len(counts))[codes] / counts[codes]
            ordered = [values[at] for at in np.argsort(-share, kind="stable").tolist()]
            sets += [ordered[:size] for size in range(2, min(len(values) - 1, 24))]
    yield from (
        (has_value(IT, name, *members), one + 1.5 * min(len(members), len(values) - len(members))) for members in sets
    )


def _of_amounts(name: str, column: Amounts) -> Iterator[tuple[Test, float]]:
    """Cuts spread over the rows and over the distinct values, each at the plainest number in its gap."""
    known = np.sort(column.amounts[~column.unknown])
    distinct = known[np.flatnonzero(np.diff(known, prepend=-np.inf))]
    gaps = np.arange(1, len(distinct))
    if len(gaps) > _MOST_CUTS * 3 // 2:
        by_row = distinct.searchsorted(known[np.arange(1, _MOST_CUTS) * len(known) // _MOST_CUTS])
        gaps = np.setdiff1d([*by_row, 1, *(np.arange(1, _MOST_CUTS // 2) * len(distinct) // (_MOST_CUTS // 2))], [0])
    bits = log2(2 * len(gaps) + 1)
    for gap in gaps.tolist():
        yield from ((test, bits) for test in cut_tests(name, column, float(distinct[gap - 1]), float(distinct[gap])))
    if len(distinct) <= _FEW_AMOUNTS:
        for amount in distinct[1:-1].tolist():
            yield has_value(IT, name, column.term(amount)), bits
            yield Test(IT, name, Compared("!=", column.term(amount))), bits + 1


def cut_tests(name: str, column: Amounts, low: float, high: float) -> tuple[Test, Test]:
    """`<` and `>=` a cut that lies above `low` and no higher than `high`."""
    plain = (round((low + high) / 2 + 1e-12, places) for places in range(1 if column.is_date else 16))
    bound = column.term(next((cut for cut in plain if low < cut <= high), high))
    return Test(IT, name, Compared("<", bound)), Test(IT, name, Compared(">=", bound))


def _comparisons(table: Table) -> Iterator[tuple[tuple[Condition, ...], Mask]]:
    """Between columns that hold much the same values, if there are not too many such pairs to tell from luck."""
    places: dict[Term, float] = {}
    numbers = {name: _as_numbers(column, places) for name, column in table.columns.items()}
    sample = slice(None, None, len(table) // 512 + 1)
    spans = {
        name: np.nanpercentile(amounts[sample], [10, 90])
        for name, amounts in numbers.items()
        if np.isfinite(amounts[sample]).any()
    }
    pairs = [
        (a, b) for a, b in combinations(spans, 2) if _are_alike(table.columns[a], table.columns[b], spans[a], spans[b])
    ]
    for one, other in pairs if len(pairs) <= _MOST_PAIRS else ():
        left, right = numbers[one], numbers[other]
        links = Link(one, (IT, _ONE)), Link(other, (IT, _OTHER))
        signs: dict[Sign, Mask] = {"!=": (left < right) | (left > right)}
        if isinstance(table.columns[one], Amounts):
            signs |= {"<": left < right, "<=": left <= right, ">": left > right, ">=": left >= right}
        yield (links[0], Link(other, (IT, _ONE))), left == right
        yield from (((*links, Comparison(_ONE, sign, _OTHER)), held) for sign, held in signs.items())


def _as_numbers(column: Column, places: dict[Term, float]) -> Floats:
    """Names are numbered in `places` as they are met, so that equal names in two columns get equal numbers."""
    if isinstance(column, Amounts):
        return column.amounts
    if len(column.values) > MOST_COMPARED:
        return np.full(len(column), np.nan)
    numbers = [np.nan if value is UNKNOWN else places.setdefault(value, len(places)) for value in column.values]
    return np.array(numbers, float)[column.codes]


def _are_alike(one: Column, other: Column, span: Floats, other_span: Floats) -> bool:
    if isinstance(one, Words) and isinstance(other, Words):
        mine, theirs = ({*column.values} - {UNKNOWN} for column in (one, other))
        return len(mine & theirs) > 2 and len(mine & theirs) >= 0.6 * len(mine | theirs)
    if isinstance(one, Words) or isinstance(other, Words) or one.is_date != other.is_date:
        return False
    shared = min(span[1], other_span[1]) - max(span[0], other_span[0])
    return bool(shared > 0.4 * (max(span[1], other_span[1]) - min(span[0], other_span[0])))
