"""The user's planner at work: it finds missing plans, measures the gain, and vetoes a macro that clearly hurts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.strips import Domain, Task
from conceptlearn.planning.macros.choosing import Account
from conceptlearn.planning.macros.chunking import with_macros
from conceptlearn.planning.macros.results import Gain
from conceptlearn.planning.planner import Planner, Run
from conceptlearn.planning.running import states
from conceptlearn.planning.translating import expanded, prepared

# Runs on small problems are short and noisy, so a loss must be large both as a factor and in seconds.
_CLEAR_FACTOR = 1.5
_CLEAR_SECONDS = 0.2


class _Trial(NamedTuple):
    domain: Domain
    runs: list[Run]

    @property
    def seconds(self) -> float:
        return sum(run.seconds for run in self.runs)


def first_runs(planner: Planner, tasks: Sequence[Task], unsolved: Sequence[int]) -> dict[int, Run]:
    """Runs with no macros, by problem, smallest first. After one is out of time, only the unsolved are tried."""
    runs: dict[int, Run] = {}
    for number, task in sorted(enumerate(tasks), key=lambda pair: len(pair[1].init) + len(pair[1].goal)):
        if number in unsolved or not any(run.timed_out for run in runs.values()):
            run = _checked(planner, task, task.domain)
            if run.plan is None and not (run.timed_out and runs):
                raise InputError(run.failure, Place(task.file or task.name))
            runs[number] = run
    return runs


def vetted(planner: Planner, tasks: Sequence[Task], runs: list[Run], kept: Sequence[Account]) -> Gain:
    """Add the macros one by one, and enter an objection against each that clearly hurts."""
    domain = tasks[0].domain

    def trial(domain: Domain) -> _Trial:
        return _Trial(domain, [_checked(planner, task, domain) for task in tasks])

    def better_of_two(first: _Trial) -> _Trial:
        pairs = zip(first.runs, trial(first.domain).runs, strict=True)
        return _Trial(first.domain, [min(pair, key=lambda run: (run.plan is None, run.seconds)) for pair in pairs])

    first = best = _Trial(domain, runs)
    for count, account in enumerate(kept, 1):
        latest = trial(with_macros(domain, [each.chunk for each in kept[:count] if not each.objection]))
        if _veto(tasks, first, best, latest):
            latest = better_of_two(latest)
        account.objection = _veto(tasks, first, best, latest)
        best = best if account.objection else latest
    timeouts = (sum(run.timed_out for run in each.runs) for each in (first, best))
    return Gain(len(tasks), first.seconds, best.seconds, *timeouts)


def _veto(tasks: Sequence[Task], first: _Trial, before: _Trial, after: _Trial) -> str | None:
    for task, old, new in zip(tasks, first.runs, after.runs, strict=True):
        if new.plan is None and (old.plan is not None or not new.timed_out):
            return f"vetoed: on {task.file or task.name}, {new.failure}"
    seconds = min(first.seconds, before.seconds)
    if after.seconds > max(seconds * _CLEAR_FACTOR, seconds + _CLEAR_SECONDS):
        return f"vetoed: the planner took {after.seconds:.2f} s with it, and {seconds:.2f} s without"
    return None


def _checked(planner: Planner, task: Task, domain: Domain) -> Run:
    """A run, which has failed if its plan does not solve the original problem."""
    run = planner.solve(prepared(task, domain))
    if run.plan is not None:
        try:
            states(task, expanded(run.plan, domain))
        except InputError as error:
            return Run(None, run.seconds, f"the planner is wrong: {error.problems[0].message}")
    return run
