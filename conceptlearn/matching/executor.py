"""Running a plan in bounded memory: for one witness a goal, or for every solution.

A join that would make too many rows is taken a part at a time, depth first, and goals that are met
drop out. Where that keeps failing, the same plan without its `Distinct` steps prunes the rest:
that plan may forget columns, so it is polynomial where listing paths is not. And where
the rows for each goal multiply, the caller's shortcut is tried, once.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Self

import numpy as np

from conceptlearn.core.terms import Variable
from conceptlearn.matching.arrays import Ints, Mask, distinct_rows, places_in_run
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.relation import Hits
from conceptlearn.matching.steps import Ask, Distinct, Follow, Join, PlanStep

MAX_ROWS = 2**18
"""How many rows one join may make at a time."""

_WIDE_PASS = 8
"""Breadth-first passes take this many times more, since they merge rows only within a part."""
_FIRST_QUESTIONS = 16
"""The rows first put to the prover at once, before anything is known of how many answers each has."""
_CROWDED_JOIN = 2048
_CROWDED_GOAL = 256
"""A join that makes so many rows, and so many for each goal, costs more than a shortcut does."""
_LUCKY_ROWS = 16

Shortcut = Callable[[Bindings], list[Bindings] | None]
"""Another way to the witnesses of a table's goals. It gives `None` where it does not apply."""


class _OverBudget(Exception):
    pass


class _Solved(Exception):
    pass


def witnesses(steps: Sequence[PlanStep], table: Bindings, shortcut: Shortcut | None = None) -> list[Bindings]:
    """Tables that hold, between them, a solution for each goal that has one, and perhaps several."""
    return _Executor(steps, table, shortcut).finished().found


def solvable(steps: Sequence[PlanStep], table: Bindings, shortcut: Shortcut | None = None) -> Mask:
    """For each goal, whether it has a solution."""
    return _Executor(steps, table, shortcut, keep=False).finished().met


def lucky_witnesses(steps: Sequence[PlanStep], table: Bindings) -> Bindings:
    """A solution for each goal whose first few rows at every join lead to one."""
    for step in steps:
        if not len(table):
            return table
        if isinstance(step, Join | Follow):
            order = np.argsort(table.goals, kind="stable")
            table = table.take(order[places_in_run(table.goals[order]) < _LUCKY_ROWS])
        if isinstance(step, Join) and _work(step.hits(table), table).sum() > MAX_ROWS:
            return table.take(slice(0))
        table = step.apply(table)
    return table.take(distinct_rows([table.goals])[0])


def solutions(
    steps: Sequence[PlanStep], table: Bindings, keep: Collection[Variable], charge: Callable[[int], None] | None = None
) -> Iterator[Bindings]:
    """Every solution's values for the variables in `keep`, in parts, perhaps with repeats.

    `charge` is told how many rows each join is about to make, and may raise an error to prevent it.
    """
    for at, step in enumerate(steps):
        if not len(table):
            return
        if _may_multiply(step, table):
            for answered in _answered_in_parts(step, table):
                yield from solutions(steps[at + 1 :], answered, keep, charge)
            return
        if not isinstance(step, Join):
            table = step.apply(table)
            continue
        live = table.only([*keep, *_reads(steps[at:])])
        table = live.without_repeats() if len(live.columns) < len(table.columns) else table
        hits = step.hits(table)
        work = _work(hits, table)
        if charge:
            charge(int(work.sum()))
        parts = _parts(work, MAX_ROWS * _WIDE_PASS)
        if len(parts) > 1:
            for part in parts:
                yield from solutions(steps[at + 1 :], step.apply(table.take(part)), keep, charge)
            return
        table = step.joined(table, hits)
    if len(table):
        yield table.only(keep)


class _Executor:
    def __init__(
        self, steps: Sequence[PlanStep], start: Bindings, shortcut: Shortcut | None, keep: bool = True
    ) -> None:
        self.steps, self.start, self.shortcut = steps, start, shortcut
        self.met = np.zeros(len(start.goal_scenes), bool)
        self.keep = keep
        self.found: list[Bindings] = []
        self.effort = 0
        self.allowance = 0

    def finished(self) -> Self:
        try:  # noqa: SIM105 (`suppress` would slow the matcher's most frequent call)
            self.run(0, self.start)
        except _Solved:
            pass
        return self

    def run(self, start: int, table: Bindings) -> None:
        for at in range(start, len(self.steps)):
            step = self.steps[at]
            if not len(table):
                return
            if _may_multiply(step, table):
                for answered in _answered_in_parts(step, table, self.met):
                    self.run(at + 1, answered)
                return
            if not isinstance(step, Join):
                table = step.apply(table)
                continue
            hits = step.hits(table)
            work = sum(int(hit.counts.sum()) for hit in hits)
            if (
                work > _CROWDED_JOIN
                and self.shortcut
                and work > _CROWDED_GOAL * np.count_nonzero(np.bincount(table.goals))
            ):
                self._try(self.shortcut)
            if work > MAX_ROWS and len(table) > 1:
                return self._run_in_rounds(at, table, _work(hits, table))
            self.effort += work
            table = step.joined(table, hits)
        self.met[table.goals] = True
        if self.keep and len(table):
            self.found.append(table.take(distinct_rows([table.goals])[0]))

    def _try(self, shortcut: Shortcut) -> None:
        self.shortcut = None
        if (found := shortcut(self.start.where(~self.met[self.start.goals]))) is not None:
            for table in found:
                self.met[table.goals] = True
            self.found += found
            raise _Solved

    def _run_in_rounds(self, at: int, table: Bindings, work: Ints) -> None:
        """Try a few rows of every goal at a time."""
        rows = self._representatives(at, table)
        rows = rows[np.argsort(places_in_run(table.goals[rows]), kind="stable")]
        began, rounds, pruned = self.effort, 0, False
        while len(rows):
            taken = max(1, int(work[rows].cumsum().searchsorted(MAX_ROWS, "right")))
            self.run(at, table.take(rows[:taken]))
            rows = rows[taken:][~self.met[table.goals[rows[taken:]]]]
            rounds += 1
            if len(rows) and not pruned and rounds.bit_count() == 1:
                # Pruning may cost more than it saves, so it gets a share of what the search has spent.
                self.allowance = 4 * (self.effort - began) + MAX_ROWS * _WIDE_PASS
                try:
                    relaxed = [step for step in self.steps[at:] if not isinstance(step, Distinct)]
                    rows, pruned = rows[self._completable(relaxed, table.take(rows))], True
                except _OverBudget:
                    continue

    def _representatives(self, at: int, table: Bindings) -> Ints:
        """One of each set of rows that differ only in ways that the rest of the plan cannot see."""
        rest = self.steps[at:]
        live = _reads([step for step in rest if not isinstance(step, Distinct)])
        live += [step.reads[0] for step in rest if isinstance(step, Distinct)]
        columns = list(table.only(live).columns.values())
        if taken := list(table.only(v for v in _reads(rest) if v not in live).columns.values()):
            columns += list(np.sort(taken, axis=0))
        return distinct_rows([table.goals, *columns])[0]

    def _completable(self, steps: Sequence[PlanStep], table: Bindings) -> Mask:
        """For each row, whether the steps lead from it to a solution."""
        if not steps or not len(table):
            return np.ones(len(table), bool)
        questions, asked = table.only(_reads(steps)).questions()
        step, answers = steps[0], np.zeros(len(questions), bool)
        work = _work(step.hits(questions), questions) if isinstance(step, Join) else np.ones(len(questions), int)
        self.allowance -= int(work.sum())
        if self.allowance < 0:
            raise _OverBudget
        for part in _parts(work, MAX_ROWS * _WIDE_PASS):
            grown = step.apply(questions.take(part))
            answers[grown.goals[self._completable(steps[1:], grown)]] = True
        return answers[asked]


def _may_multiply(step: PlanStep, table: Bindings) -> bool:
    return isinstance(step, Ask | Follow) and step.has_open_ends and len(table) > _FIRST_QUESTIONS


def _answered_in_parts(step: PlanStep, table: Bindings, met: Mask | None = None) -> Iterator[Bindings]:
    """How many answers a question has is not known beforehand, so each part is sized by the last one's."""
    rows, size = np.arange(len(table)), _FIRST_QUESTIONS
    while len(rows):
        answered = step.apply(table.take(rows[:size]))
        yield answered
        rows = rows[size:] if met is None else rows[size:][~met[table.goals[rows[size:]]]]
        size = max(1, min(4 * size, size * MAX_ROWS * _WIDE_PASS // (2 * len(answered) + 1)))


def _reads(steps: Sequence[PlanStep]) -> list[Variable]:
    return list(dict.fromkeys(variable for step in steps for variable in step.reads))


def _work(hits: Sequence[Hits], table: Bindings) -> Ints:
    return sum((hit.counts for hit in hits), np.zeros(len(table), np.int64))


def _parts(work: Ints, most: int) -> list[slice]:
    """Stretches of rows that each come to about `most` work."""
    if work.sum() <= most:
        return [slice(None)]
    cuts = [0, *(np.flatnonzero(np.diff(work.cumsum() // most)) + 1).tolist(), len(work)]
    return list(map(slice, cuts, cuts[1:]))
