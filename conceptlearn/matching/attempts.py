"""The attempt that a reason quotes: objects of the example's own that break as few conditions as they can.

This is a beam search with branch and bound, for many examples at once. It fills one variable at a
time, and tries a limited number of candidates for each example, the most promising first. The least that a candidate
which it left untried could have cost tells whether its result is the closest attempt, or only the best that it found.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, assert_never

import numpy as np

from conceptlearn.core.conditions import (
    Aggregate,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    inner,
    variables,
)
from conceptlearn.core.description import Description
from conceptlearn.core.quantifiers import as_extreme
from conceptlearn.core.terms import Term, Variable
from conceptlearn.matching.alignment import PartialMatcher
from conceptlearn.matching.arrays import Floats, Ints, Mask, distinct_rows, places_in_run, run_starts
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.candidates import Candidates
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import aggregator, count_solutions
from conceptlearn.matching.properties import holders
from conceptlearn.matching.steps import clashes, nodes_of
from conceptlearn.matching.variable_order import VariableChoice, choices

MAX_ROWS = 2**17
"""Candidates that are held at a time, for all examples together."""

HUB_RATIO = 4
"""A link with this many times the candidates of another leads to other examples' objects, as a shared colour does."""

ASKING_COST = 16
"""A candidate that has to be put to the prover counts as this many."""

_SMALL_SCENE = 8
"""Rows are kept as if a scene had so few objects, which is enough for a larger one too."""

# An attempt's cost is its faults and then, to settle ties, the rest. Whole numbers add up alike in any order.
_FAULT = 2.0**40
_WRONG_CONSTANT = 2.0**31
_SAME_OBJECT_TWICE = 2.0**30
_BROKEN_LINK = 2.0**29
_MINOR_CONDITION = 2.0**23
_FIRST_LINK = 2.0**22
_MAX_MISS = 2.0**21
_UNFILLED_PART = 1.0


class Attempts(NamedTuple):
    """A row for each example that has one. `broken` has a column for each condition."""

    table: Bindings
    broken: Mask
    choices: Sequence[VariableChoice]

    def where(self, rows: Mask) -> Attempts:
        return Attempts(self.table.where(rows), self.broken[rows], self.choices)


def best_attempts(
    index: Index, description: Description, faults: Floats, start: Bindings, ceilings: Floats, candidates: int
) -> tuple[Attempts, Floats]:
    """For each row of `start`, the attempt with the fewest faults, if it has fewer than the row's ceiling.

    `faults` says what each broken condition counts for. An example may try so many `candidates` for each variable.
    The second result has, for each row of `start`, the fewest faults that an attempt which was not tried could have.
    """
    search = _AttemptSearch(index, description, faults, start, ceilings, candidates)
    found = list(search.run())
    table = Bindings.stacked([rows.table for rows in found]).only(description.variables)
    broken = np.concatenate([rows.broken.T for rows in found])
    table = Bindings(start.goals[table.goals], start.goal_scenes, table.columns)
    return Attempts(table, broken, search.choices), np.floor(search.floors / _FAULT)


class _PartialAttempts(NamedTuple):
    """Partial attempts. `broken` has a line for each condition."""

    table: Bindings
    broken: Mask
    costs: Floats

    def take(self, rows: Ints) -> _PartialAttempts:
        return _PartialAttempts(self.table.take(rows), self.broken[:, rows], self.costs[rows])


class _AttemptSearch(PartialMatcher):
    def __init__(
        self, index: Index, description: Description, faults: Floats, start: Bindings, ceilings: Floats, candidates: int
    ) -> None:
        super().__init__(index, description)
        self.start = Bindings.start(start.scenes, start.columns)
        self.choices = choices(self, start.columns)
        self.costs = faults * _FAULT + [self._tie_break_cost(at, fault > 0) for at, fault in enumerate(faults)]
        self.ceilings = ceilings * _FAULT
        self.floors = np.full(len(start), np.inf)
        self.candidates = max(1, candidates // ASKING_COST) if any(map(index.asks, self.conditions)) else candidates

    def _tie_break_cost(self, at: int, is_fault: bool) -> float:
        """Of attempts with as many faults, a reader picks the one that keeps the structure and fails a test."""
        condition, index = self.conditions[at], self.index
        if not is_fault:
            return _MINOR_CONDITION * (1.25 if isinstance(condition, Link) else 1)
        if isinstance(condition, Link):
            # Of two links to one object, a reader follows the first and blames the second.
            is_first = any(choice.suppliers[:1] == [at] and not choice.in_scene for choice in self.choices)
            return _BROKEN_LINK + (_FIRST_LINK if is_first else 0)
        # A kind with one member is how a rule without constants names one: `?n: three`.
        if isinstance(condition, Kind) and not (index.has_scene_facts or index.asks(condition)):
            return _WRONG_CONSTANT if holders(index, condition, possibly=True).size == 1 else 0
        return 0

    def run(self) -> Iterator[_PartialAttempts]:
        table = self.start
        broken = np.zeros((len(self.conditions), len(table)), bool)
        ready = [at for at, reads in enumerate(self.reads) if reads <= table.columns.keys()]
        broken[ready] = self.judged(table, ready)
        rows = _PartialAttempts(table, broken, self.costs @ broken)
        waiting = [(0, rows.take(np.flatnonzero(rows.costs < self.ceilings)))]
        while waiting:
            turn, rows = waiting.pop()
            if turn == len(self.choices):
                yield rows
                continue
            sources, least = self._sources(rows, self.choices[turn])
            wanted = np.maximum(sum((source.counts for source in sources), np.zeros(len(rows.table))), 1)
            work = np.minimum(np.bincount(rows.table.goals, wanted), self.candidates)
            batches = ((work.cumsum() - work) // MAX_ROWS)[rows.table.goals]
            if len(batches) and batches[0] != batches[-1]:
                parts = np.split(np.arange(len(batches)), run_starts(batches)[1:])
                waiting += [(turn, rows.take(part)) for part in reversed(parts)]
            else:
                waiting.append((turn + 1, self._extended(rows, turn, sources, least)))

    def _sources(self, rows: _PartialAttempts, choice: VariableChoice) -> tuple[list[Candidates], list[Floats]]:
        """Where each row's candidates come from, and the least that one which only that source lists can cost."""
        table = rows.table
        suppliers = [Candidates.of(self.index, table, self.conditions[at], choice.variable) for at in choice.suppliers]
        if choice.in_scene:
            narrow, links = suppliers, choice.suppliers
            wide = [Candidates.of_scene(self.index, table, choice.variable)]
            listed = np.ones((len(links), len(table)), bool)
        else:
            fewest = np.maximum(np.min([source.counts for source in suppliers], axis=0), 1) if suppliers else 1
            wide = suppliers[:1] + [source.where(source.counts <= HUB_RATIO * fewest) for source in suppliers[1:]]
            links, total = choice.guides, sum(source.counts for source in wide)
            guides = [Candidates.of(self.index, table, self.conditions[at], choice.variable) for at in links]
            listed = np.array([guide.counts < total for guide in guides], bool).reshape(len(links), len(table))
            narrow = [guide.where(is_listed) for guide, is_listed in zip(guides, listed, strict=True)]
        unlinked = rows.costs + self.costs[links] @ (listed & ~rows.broken[links])
        return narrow + wide, [rows.costs] * len(narrow) + [unlinked] * len(wide)

    def _allowances(self, rows: _PartialAttempts, sources: list[Candidates], least: list[Floats]) -> tuple[Ints, Mask]:
        """How many candidates each source may list for each row, cheapest first, and which rows have their turn."""
        size = len(rows.table)
        goals, costs = np.tile(rows.table.goals, len(sources) + 1), np.concatenate([*least, rows.costs])
        counts = np.concatenate([*(source.counts for source in sources), np.zeros(size, np.int64)])
        counts[costs >= self.ceilings[goals]] = 0
        # A row with no candidate goes on with the part unfilled, which counts as one.
        counts[len(counts) - size :] = ~counts.reshape(len(sources) + 1, size).any(axis=0)
        allowed = counts.copy()
        if (crowded := np.flatnonzero((counts > 0) & (np.bincount(goals, counts) > self.candidates)[goals])).size:
            order = crowded[_cheapest_first(goals[crowded], costs[crowded])]
            before = counts[order].cumsum() - counts[order]
            starts = run_starts(goals[order])
            before -= np.repeat(before[starts], np.diff(starts, append=len(order)))
            allowed[order] = np.clip(self.candidates - before, 0, counts[order])
            untried = allowed < counts
            np.minimum.at(self.floors, goals[untried], costs[untried])
        allowed = allowed.reshape(len(sources) + 1, size)
        return allowed[:-1], allowed.sum(axis=0) > 0

    def _extended(
        self, rows: _PartialAttempts, turn: int, sources: list[Candidates], least: list[Floats]
    ) -> _PartialAttempts:
        """The rows with one more variable."""
        choice = self.choices[turn]
        variable = choice.variable
        if not len(rows.table):
            return rows._replace(table=rows.table.plus({variable: rows.table.goals}))
        parents, nodes = self._candidates(rows.table, choice, sources, *self._allowances(rows, sources, least))
        table = rows.table.take(parents).plus({variable: nodes})
        broken, costs = rows.broken[:, parents], rows.costs[parents] + (nodes == self.index.nobody) * _UNFILLED_PART
        for at in self.about[variable]:
            condition = self.conditions[at]
            if self.reads[at] <= table.columns.keys():
                fails = self.judged(table, [at])[0]
                costs[fails] += _misses(self.index, table.only(variables(condition)).where(fails), condition)
            elif self.is_listed(condition):
                fails = Candidates.of(self.index, table, condition, variable).counts == 0
            else:
                continue
            costs += self.costs[at] * (fails & ~broken[at])
            broken[at] |= fails
        costs += clashes(self.index, table, variable, list(rows.table.columns)) * _SAME_OBJECT_TWICE
        kept = costs < self.ceilings[table.goals]
        if choice.guides:
            kept &= ~broken[choice.suppliers].all(axis=0) | (nodes == self.index.nobody)
        return self._pruned(_PartialAttempts(table, broken, costs), np.flatnonzero(kept), self.choices[turn + 1 :])

    def _pruned(self, rows: _PartialAttempts, kept: Ints, later: Sequence[VariableChoice]) -> _PartialAttempts:
        """The kept rows, each example's cheapest first. Of those that the later choices cannot tell apart, one."""
        kept = kept[_cheapest_first(rows.table.goals[kept], rows.costs[kept])]
        filled = rows.table.columns.keys()
        if not (later and self.description.of_scene):
            awaited = {variable for reads in self.reads if not reads <= filled for variable in reads}
            keys = rows.table.only(awaited - self.start.columns.keys()).take(kept)
            kept = kept[np.sort(distinct_rows([keys.goals, *keys.columns.values()])[0])]
        if later and later[0].in_scene:
            # Each row will try the whole scene, so most would never have their turn.
            is_spare = places_in_run(rows.table.goals[kept]) > self.candidates // _SMALL_SCENE
            np.minimum.at(self.floors, rows.table.goals[kept[is_spare]], rows.costs[kept[is_spare]])
            kept = kept[~is_spare]
        return rows.take(kept)

    def _candidates(
        self, table: Bindings, choice: VariableChoice, sources: list[Candidates], allowances: Ints, has_turn: Mask
    ) -> tuple[Ints, Ints]:
        """Pairs of a row and a node for the variable, which is nobody where that may be the best that is left."""
        variable, turns = choice.variable, np.flatnonzero(has_turn)
        found = [part for source, most in zip(sources, allowances, strict=True) for part in source.listed(most)]
        found.append(Bindings(turns, table.scenes, {variable: np.full(len(turns), self.index.nobody)}))
        tried = Bindings.stacked(found).without_repeats()
        parents, nodes = tried.goals, tried[variable]
        is_somebody = nodes != self.index.nobody
        taken = np.zeros(len(nodes), bool)
        if self.description.of_scene:
            taken = clashes(self.index, table.take(parents).plus(tried.columns), variable, list(table.columns))
        else:
            for rival in table.only(choice.rivals).columns.values():
                taken |= is_somebody & (nodes == rival[parents]) & (nodes != self.index.unknown)
        if not (self.description.of_scene or choice.rivals or choice.guides):
            # No other part competes for the objects, so any of them does better than nobody.
            taken |= ~is_somebody & (np.bincount(parents)[parents] > 1)
        return parents[~taken], nodes[~taken]


def _cheapest_first(goals: Ints, costs: Floats) -> Ints:
    """The order by goal and then by cost. Sorting on one key, where both fit into it, is several times as fast."""
    if goals.max(initial=0) < 2**15 and costs.max(initial=0) < 2**48:
        return np.argsort(goals << 48 | costs.astype(np.int64), kind="stable")
    return np.lexsort((costs, goals))


def _misses(index: Index, table: Bindings, condition: Condition) -> Floats:
    """For rows that break the condition, a small cost that grows with how far a number is from passing it."""
    gaps = np.full(len(table), np.nan)
    match condition:
        case Comparison(left, sign, right) if sign != "!=":
            first, second = (_amounts(index, aggregator(index).values(table, side)) for side in (left, right))
            gaps = np.abs(first - second)
        case Count() if (extreme := as_extreme(condition)) and not index.asks(condition.conditions[0]):
            record = _amounts(index, aggregator(index).values(table, record_of(condition)))
            rows, own = _own_amounts(index, table, extreme.subject, extreme.attribute)
            np.fmin.at(gaps, rows, np.abs(own - record[rows]))
        case Count(limit=limit):
            gaps = np.abs(count_solutions(index, table, condition, possibly=False) - limit) - 1.0
        case Test(Variable() as subject, attribute, Compared() | Between() as allowed) if not index.asks(condition):
            ends: list[Term] = [allowed.bound] if isinstance(allowed, Compared) else [allowed.low, allowed.high]
            rows, own = _own_amounts(index, table, subject, attribute)
            for end in index.symbols.measure(index.symbols.intern_all(ends))[1]:
                np.fmin.at(gaps, rows, np.abs(own - end))
        case Link() | Kind() | Test() | Comparison() | Not() | OneOf():
            return np.zeros(len(table))
        case _:
            assert_never(condition)
    costs: Floats = np.fmin(np.ceil(np.log1p(np.maximum(gaps, 0)) * _MAX_MISS / 64), _MAX_MISS)
    return costs


def record_of(extreme: Count) -> Aggregate:
    """In "?x has the greatest size", the aggregate that gives that size."""
    (comparison,) = inner(extreme.conditions[-1])
    assert isinstance(comparison, Comparison)
    return comparison.aggregates[0]


def _own_amounts(index: Index, table: Bindings, subject: Term, attribute: str) -> tuple[Ints, Floats]:
    """Each value that the subject has for the attribute, and before that, its row."""
    relation = index.relation(attribute, 2)
    rows, facts = relation.lookup({0: nodes_of(index, table, subject)}, table.scenes)
    return rows, _amounts(index, relation.columns[1][facts])


def _amounts(index: Index, nodes: Ints) -> Floats:
    return index.symbols.measure(index.symbols_of(nodes))[1]
