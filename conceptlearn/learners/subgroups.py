"""Where a class is common although it is nowhere the likeliest: subgroup discovery (Klösgen 1996; Wrobel 1997).

Rules and trees are pruned by their errors, so a pocket in which a rare class has 30% of the rows saves them nothing.
A leaf that hides much of a class is therefore searched for conjunctions that pay for their code length in
information. Each becomes a case of its own, whose counts show the risk.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import log2
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import Compared, Condition, Test
from conceptlearn.core.decision import Case, Decision, Leaf, spell_conjunction
from conceptlearn.core.description import Description
from conceptlearn.core.table import Nominal, Numeric, Table
from conceptlearn.learners.rules.components import Bits, overlaps
from conceptlearn.learners.rules.decision_list import MAX_ROWS, MIN_OF_A_CLASS, leaf_for
from conceptlearn.learners.rules.table_refinement import CHOICE_SHARE, cut_tests, table_components
from conceptlearn.learners.sample_weights import representative_rows, weights_of
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Floats, Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.decisions import leaves_in
from conceptlearn.search.budget import Budget
from conceptlearn.search.operators import joined_bounds
from conceptlearn.search.thresholds import Gaps

_RARE = 0.1
_HIDDEN_OF_A_RARE_CLASS, _HIDDEN_OF_ANY_CLASS = 1 / 4, 3 / 4
"""A leaf is searched if it holds this share of a class that it does not predict."""

_MIN_HIDDEN = 8
_MIN_LIFT = 2
"""The class is at least so many times as common in a pocket as in the rest of its leaf."""

_MARGIN_BITS = 4
_WIDTH = 4

Conditions = tuple[Condition, ...]


class SizeLimits(NamedTuple):
    """How many conditions a way to a leaf may have, and how many cases may be added. `None` is no limit."""

    conditions: int | None = None
    cases: int | None = None
    is_tree: bool = False
    """In a tree, the tests that were passed over are on the way to a leaf too."""


def with_subgroups(decision: Decision, table: Table, budget: Budget, room: SizeLimits) -> tuple[Decision, list[str]]:
    """The decision with a case for each pocket, and a note on each class that has some."""
    outcome, weights = table.outcome, weights_of(table)
    if not isinstance(outcome, Nominal) or not _may_hide_a_class(decision, outcome):
        return decision, []
    index = indexed(table, table.background)
    (leaves,) = leaves_in(index, [decision])
    replacements: dict[int, tuple[Case, ...]] = {}
    notes, spare = [], len(table) if room.cases is None else room.cases
    for at, code in _hiding_places(decision, outcome, leaves, weights):
        path, left, cases = decision.path(at), leaves == at, list[Case]()
        used = len(path.conditions) + (len(path.passed) if room.is_tree else 0)
        search = _SubgroupSearch(table.take(left), code, budget)
        while len(cases) < spare:
            length = len(table) if room.conditions is None else room.conditions - used
            if not (conditions := search.next_pocket(length)):
                break
            rows = cover(index, Description((), conditions, of_scene=False), among=left)
            cases.append(Case(conditions, leaf_for(table, rows)))
            left &= ~rows
            used += len(conditions) if room.is_tree else 0
            if len(cases) == 1 and np.bincount(outcome.codes[rows], _at(weights, rows)).argmax() != code:
                notes.append(_note(outcome, code, (*path.conditions, *conditions), rows))
        if cases:
            replacements[at], spare = (*cases, Case((), leaf_for(table, left))), spare - len(cases)
    return Decision(decision.target, _grafted(decision.cases, replacements, 0), decision.head), notes


def _at(weights: Floats | None, rows: Mask) -> Floats | None:
    return None if weights is None else weights[rows]


def _may_hide_a_class(decision: Decision, outcome: Nominal) -> bool:
    """A quick test from the leaves' own counts, which spares most tables a pass over their rows."""
    most_wrong = max((leaf.rows or 0) - (leaf.right or 0) for leaf in decision.outcomes)
    return bool(most_wrong >= _shares_to_hide(outcome.counts[outcome.counts > 0]).min())


def _shares_to_hide(totals: NDArray[Any]) -> Floats:
    shares = np.where(totals < _RARE * totals.sum(), _HIDDEN_OF_A_RARE_CLASS, _HIDDEN_OF_ANY_CLASS)
    return np.asarray(np.maximum(_MIN_HIDDEN, shares * totals))


def _hiding_places(
    decision: Decision, outcome: Nominal, leaves: NDArray[Any], weights: Floats | None
) -> Iterator[tuple[int, int]]:
    """Each leaf to search, with the class of which it hides the largest share."""
    count = len(outcome.values)
    keys, places = np.unique(leaves * count + outcome.codes, return_inverse=True)
    held, totals = np.bincount(places, weights), np.bincount(outcome.codes, weights, count)
    excess, searched = held / _shares_to_hide(totals)[keys % count], set()
    for place in np.argsort(-excess, kind="stable")[: np.count_nonzero(excess >= 1)].tolist():
        at, code = divmod(int(keys[place]), count)
        if at not in searched and decision.outcomes[at].value != str(outcome.values[code]):
            searched.add(at)
            yield at, code


def _note(outcome: Nominal, code: int, conditions: Conditions, rows: Mask) -> str:
    inside, count = int(np.count_nonzero(outcome.codes[rows] == code)), int(rows.sum())
    return (
        f"Where `{spell_conjunction(conditions)}`, {inside:,} of {count:,} rows are {outcome.values[code]} "
        f"({inside / count:.0%}, against {outcome.counts[code] / len(outcome):.1%} of all rows). "
        "That is not most of them, so the case shows the risk and does not change the prediction."
    )


def _grafted(cases: tuple[Case, ...], replacements: dict[int, tuple[Case, ...]], first: int) -> tuple[Case, ...]:
    """The cases with others in the place of some leaves. `first` is the number of their first leaf."""
    grafted: list[Case] = []
    for case in cases:
        if not isinstance(case.then, Leaf):
            grafted.append(Case(case.conditions, _grafted(case.then, replacements, first)))
        elif first not in replacements:
            grafted.append(case)
        else:
            grafted += [Case(case.conditions, replacements[first])] if case.conditions else replacements[first]
        first += case.leaves
    return tuple(grafted)


@dataclass
class _Test:
    conditions: Conditions
    held: Mask
    bits: float


class _SubgroupSearch:
    """A beam search among one leaf's rows. Each pocket that is found takes its rows away from the next."""

    def __init__(self, table: Table, code: int, budget: Budget) -> None:
        assert isinstance(table.outcome, Nominal)
        is_wanted = (table.outcome.codes == code).astype(np.int64)
        rows, self.inflation = representative_rows(table, is_wanted, MAX_ROWS, MIN_OF_A_CLASS)
        self.table, self.budget = table.take(rows), budget
        self.wanted: Mask = is_wanted[rows] == 1
        self.left: Mask = np.ones(len(rows), bool)
        self.parts = table_components(self.table, is_wanted[rows], compares=False)
        # The rule learner charges a choice less than its code length. Here only the full price keeps noise out.
        self.prices: Floats = self.parts.bits / CHOICE_SHARE - 1

    def next_pocket(self, most_conditions: int) -> Conditions:
        body = self._best_body(most_conditions) if len(self.parts) and self.wanted[self.left].any() else ()
        tests = [
            _Test(self.parts[it].conditions, self.parts.unpacked(self.parts.covers[:, it]), float(self.prices[it]))
            for it in body
        ]
        for test in [*tests, *tests]:
            self._sharpen(test, self._covered([other for other in tests if other is not test]))
        for test in list(tests):
            rest = [other for other in tests if other is not test]
            if rest and self._worth(rest) >= self._worth(tests):
                tests = rest
        if not tests or self._worth(tests) < _MARGIN_BITS + log2(len(self.table) / self.inflation) / 2:
            return ()
        inside = self._covered(tests)
        rest_of_leaf = self.left & ~inside
        if self.wanted[inside].mean() < _MIN_LIFT * self.wanted[rest_of_leaf].mean():
            return ()
        self.left = rest_of_leaf
        return tuple(joined_bounds(condition for test in tests for condition in test.conditions))

    def _best_body(self, most_conditions: int) -> tuple[int, ...]:
        everyone, wanted = self.parts.packed(np.array([self.left, self.left & self.wanted]))
        level: dict[tuple[int, ...], Bits] = {(): everyone}
        best, best_worth, idle = tuple[int, ...](), -np.inf, 0
        while level and idle < 2 and len(next(iter(level))) < most_conditions and not self.budget.is_spent:
            bodies, lines = list(level), np.array(list(level.values()))
            spent = np.array([self.prices[list(body)].sum() for body in bodies])
            gains = self._information(overlaps(lines & wanted, self.parts.covers), overlaps(lines, self.parts.covers))
            worth = np.where(gains > 0, gains - self.prices - spent[:, None], -np.inf)
            for row, body in enumerate(bodies):
                worth[row, list(body)] = -np.inf
            level, idle = {}, idle + 1
            for place in np.argsort(-worth, axis=None, kind="stable")[: 2 * _WIDTH].tolist():
                row, part = divmod(place, len(self.parts))
                if np.isfinite(worth[row, part]) and len(level) < _WIDTH:
                    level[body := tuple(sorted((*bodies[row], part)))] = lines[row] & self.parts.lines[part]
                    if worth[row, part] > best_worth:
                        best, best_worth, idle = body, worth[row, part], 0
        return best

    def _sharpen(self, test: _Test, others: Mask) -> None:
        """Move a cut from its quantile to the gap where it tells most."""
        match test.conditions:
            case [Test(_, name, Compared("<" | ">=" as sign))] if isinstance(self.table.columns[name], Numeric):
                column = self.table.columns[name]
            case _:
                return
        assert isinstance(column, Numeric)
        rows = others & ~column.unknown
        gaps = Gaps.of(column.amounts[rows], self.wanted[rows], sign == "<")
        if not len(gaps.lows):
            return
        gains = self._information(gaps.true_positives, gaps.true_positives + gaps.false_positives)
        low, high = gaps.ends(int(gains.argmax()))
        test.conditions = (cut_tests(name, column, low, high)[sign == ">="],)
        test.held = column.amounts >= high if sign == ">=" else column.amounts < high

    def _covered(self, tests: list[_Test]) -> Mask:
        covered: Mask = np.logical_and.reduce([self.left, *(test.held for test in tests)])
        return covered

    def _worth(self, tests: list[_Test]) -> float:
        covered = self._covered(tests)
        return float(self._information(self.wanted[covered].sum(), covered.sum())) - sum(test.bits for test in tests)

    def _information(self, found: Any, covered: Any) -> Floats:
        """The bits saved in listing the class by knowing who is covered; none if it is rarer among those."""
        wanted, rows = np.count_nonzero(self.wanted & self.left), np.count_nonzero(self.left)
        saved = _entropy(wanted, rows) - _entropy(found, covered) - _entropy(wanted - found, rows - covered)
        return np.where(found * rows > wanted * covered, saved / self.inflation, 0)


def _entropy(some: Any, among: Any) -> Any:
    return sum(sign * it * np.log2(np.maximum(it, 1)) for sign, it in ((1, among), (-1, some), (-1, among - some)))
