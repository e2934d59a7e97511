"""Subgroup discovery (Klösgen 1996; Wrobel 1997): where a class is common although it is nowhere the likeliest.

Rules and trees are pruned by their errors, so a subgroup in which a rare class has 30% of the rows saves them nothing.
A leaf that hides much of a class is therefore searched for conjunctions whose information gain exceeds their code
length. Each becomes a case of its own, whose counts show the risk.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import log2
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import Condition
from conceptlearn.core.decision import Case, Decision, Leaf, spell_conjunction
from conceptlearn.core.description import Description
from conceptlearn.core.table import Nominal, Table
from conceptlearn.learners.rules.components import Bitset, overlaps
from conceptlearn.learners.rules.decision_list import MAX_ROWS, MIN_OF_A_CLASS, class_counts, leaf_for
from conceptlearn.learners.rules.list_tuning import LIST_TUNING
from conceptlearn.learners.rules.table_refinement import Threshold, table_components
from conceptlearn.learners.sample_weights import representative_rows, weights_of
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Floats, Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.decisions import leaves_in
from conceptlearn.search.budget import Budget
from conceptlearn.search.operators import joined_bounds

Conditions = tuple[Condition, ...]


@dataclass(frozen=True)
class SubgroupTuning:
    """The search's tuned numbers. `benchmarks.table_ablation` switches each off in turn."""

    rare_share: float = 0.1
    """A class with less of the rows is rare."""
    hidden_of_rare: float = 1 / 4
    hidden_of_common: float = 3 / 4
    """A leaf is searched if it holds this share of a class that it does not predict. Less costs time and adds cases."""
    min_hidden: int = 8
    """And so many rows of that class, since fewer could hardly pay for a condition."""
    min_lift: float = 2
    """How many times as common the class must be in a subgroup as in the rest of its leaf, to be worth reading."""
    margin_bits: float = 4
    """What a subgroup must save beyond its code length. Each bit halves the false discoveries."""
    beam: int = 4
    patience: int = 2
    """The search ends after so many levels with no gain. A second finds conditions that pay only together."""


SUBGROUP_TUNING = SubgroupTuning()


class SizeLimits(NamedTuple):
    """How many conditions a path to a leaf may have, and how many cases may be added. `None` is no limit."""

    conditions: int | None = None
    cases: int | None = None
    is_tree: bool = False
    """In a tree, the tests that were passed over are on the path to a leaf too."""


def with_subgroups(
    decision: Decision, table: Table, budget: Budget, limits: SizeLimits, tuning: SubgroupTuning = SUBGROUP_TUNING
) -> tuple[Decision, list[str]]:
    """The decision with a case for each subgroup, and a note on each class that has some."""
    outcome = table.outcome
    if not isinstance(outcome, Nominal) or not _may_hide_a_class(decision, outcome, tuning):
        return decision, []
    index = indexed(table, table.background)
    (leaves,) = leaves_in(index, [decision])
    replacements: dict[int, tuple[Case, ...]] = {}
    notes, spare = [], len(table) if limits.cases is None else limits.cases
    for at, code in _leaves_to_search(decision, outcome, leaves, weights_of(table), tuning):
        path, left, cases = decision.path(at), leaves == at, list[Case]()
        used = len(path.conditions) + (len(path.passed) if limits.is_tree else 0)
        search = _SubgroupSearch(table.take(left), code, budget, tuning)
        while len(cases) < spare:
            length = len(table) if limits.conditions is None else limits.conditions - used
            if not (conditions := search.next_subgroup(length)):
                break
            rows = cover(index, Description((), conditions, of_scene=False), among=left)
            cases.append(Case(conditions, leaf_for(table, rows)))
            left &= ~rows
            if limits.is_tree:
                used += len(conditions)
            if len(cases) == 1 and class_counts(table, rows).argmax() != code:
                notes.append(_note(outcome, code, (*path.conditions, *conditions), rows))
        if cases:
            replacements[at], spare = (*cases, Case((), leaf_for(table, left))), spare - len(cases)
    return Decision(decision.target, _grafted(decision.cases, replacements, 0), decision.head), notes


def _may_hide_a_class(decision: Decision, outcome: Nominal, tuning: SubgroupTuning) -> bool:
    """A quick test from the leaves' own counts, which spares most tables a pass over their rows."""
    most_wrong = max((leaf.rows or 0) - (leaf.right or 0) for leaf in decision.outcomes)
    return bool(most_wrong >= _min_hidden(outcome.counts[outcome.counts > 0], tuning).min())


def _min_hidden(totals: NDArray[Any], tuning: SubgroupTuning) -> Floats:
    """For each class, how many of its rows a leaf must hold to be searched."""
    shares = np.where(totals < tuning.rare_share * totals.sum(), tuning.hidden_of_rare, tuning.hidden_of_common)
    return np.asarray(np.maximum(tuning.min_hidden, shares * totals))


def _leaves_to_search(
    decision: Decision, outcome: Nominal, leaves: NDArray[Any], weights: Floats | None, tuning: SubgroupTuning
) -> Iterator[tuple[int, int]]:
    """Each leaf to search, with the class of which it hides the largest share."""
    count = len(outcome.values)
    keys, places = np.unique(leaves * count + outcome.codes, return_inverse=True)
    held, totals = np.bincount(places, weights), np.bincount(outcome.codes, weights, count)
    excess, searched = held / _min_hidden(totals, tuning)[keys % count], set()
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
class _Selector:
    conditions: Conditions
    covered: Mask
    code_length: float


class _SubgroupSearch:
    """A beam search among one leaf's rows. Each subgroup that is found takes its rows away from the next."""

    def __init__(self, table: Table, code: int, budget: Budget, tuning: SubgroupTuning) -> None:
        assert isinstance(table.outcome, Nominal)
        is_wanted = (table.outcome.codes == code).astype(np.int64)
        rows, self.inflation = representative_rows(table, is_wanted, MAX_ROWS, MIN_OF_A_CLASS)
        self.table, self.budget, self.tuning = table.take(rows), budget, tuning
        self.wanted: Mask = is_wanted[rows] == 1
        self.left: Mask = np.ones(len(rows), bool)
        self.components = table_components(self.table, is_wanted[rows], compares=False)
        # The rule learner charges a choice less than its code length. Here only the full price keeps noise out.
        self.code_lengths: Floats = self.components.bits / LIST_TUNING.choice_share - 1

    def next_subgroup(self, max_conditions: int) -> Conditions:
        body = self._best_body(max_conditions) if len(self.components) and self.wanted[self.left].any() else ()
        tests = list(map(self._test, body))
        for test in tests:
            self._move_threshold(test, self._covered([other for other in tests if other is not test]))
        for test in list(tests):
            rest = [other for other in tests if other is not test]
            if rest and self._saving(rest) >= self._saving(tests):
                tests = rest
        if not tests or self._saving(tests) < self.tuning.margin_bits + log2(len(self.table) / self.inflation) / 2:
            return ()
        inside = self._covered(tests)
        rest_of_leaf = self.left & ~inside
        if self.wanted[inside].mean() < self.tuning.min_lift * self.wanted[rest_of_leaf].mean():
            return ()
        self.left = rest_of_leaf
        return tuple(joined_bounds(condition for test in tests for condition in test.conditions))

    def _test(self, number: int) -> _Selector:
        covered = self.components.unpacked(self.components.covers[:, number])
        return _Selector(self.components[number].conditions, covered, float(self.code_lengths[number]))

    def _best_body(self, max_conditions: int) -> tuple[int, ...]:
        remaining, wanted = self.components.packed(np.array([self.left, self.left & self.wanted]))
        level: dict[tuple[int, ...], Bitset] = {(): remaining}
        best, best_saving, idle = tuple[int, ...](), -np.inf, 0
        while (
            level
            and idle < self.tuning.patience
            and len(next(iter(level))) < max_conditions
            and not self.budget.is_spent
        ):
            bodies, bitsets = list(level), np.array(list(level.values()))
            spent = np.array([self.code_lengths[list(body)].sum() for body in bodies])
            gains = self._information(
                overlaps(bitsets & wanted, self.components.covers), overlaps(bitsets, self.components.covers)
            )
            savings = np.where(gains > 0, gains - self.code_lengths - spent[:, None], -np.inf)
            for row, body in enumerate(bodies):
                savings[row, list(body)] = -np.inf
            level, idle = {}, idle + 1
            for place in np.argsort(-savings, axis=None, kind="stable")[: 2 * self.tuning.beam].tolist():
                row, component = divmod(place, len(self.components))
                if np.isfinite(savings[row, component]) and len(level) < self.tuning.beam:
                    level[body := tuple(sorted((*bodies[row], component)))] = (
                        bitsets[row] & self.components.lines[component]
                    )
                    if savings[row, component] > best_saving:
                        best, best_saving, idle = body, savings[row, component], 0
        return best

    def _move_threshold(self, test: _Selector, others: Mask) -> None:
        """From its quantile to the gap of greatest information gain among the rows that the other tests cover."""
        if (threshold := Threshold.of(test.conditions, self.table)) is None:
            return
        gaps = threshold.gaps(others, self.wanted)
        if len(gaps.lows):
            gains = self._information(gaps.true_positives, gaps.true_positives + gaps.false_positives)
            low, high = gaps.ends(int(gains.argmax()))
            test.conditions, test.covered = (threshold.test(low, high),), threshold.covered(high)

    def _covered(self, tests: list[_Selector]) -> Mask:
        covered: Mask = np.logical_and.reduce([self.left, *(test.covered for test in tests)])
        return covered

    def _saving(self, tests: list[_Selector]) -> float:
        covered = self._covered(tests)
        return float(self._information(self.wanted[covered].sum(), covered.sum())) - sum(
            test.code_length for test in tests
        )

    def _information(self, true_positives: Any, covered: Any) -> Floats:
        """The bits saved in listing the class by knowing who is covered; none if it is rarer among those."""
        wanted, rows = np.count_nonzero(self.wanted & self.left), np.count_nonzero(self.left)
        saved = (
            _entropy(wanted, rows)
            - _entropy(true_positives, covered)
            - _entropy(wanted - true_positives, rows - covered)
        )
        return np.where(true_positives * rows > wanted * covered, saved / self.inflation, 0)


def _entropy(some: Any, among: Any) -> Any:
    """The bits that it takes to say which `some` of so many rows are in the class."""
    return sum(sign * it * np.log2(np.maximum(it, 1)) for sign, it in ((1, among), (-1, some), (-1, among - some)))
