"""The user's planner at work: it finds missing plans, measures the gain, and vetoes a macro that clearly hurts."""

from __future__ import annotations

from collections.abc import Sequence

from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.strips import Domain, Task
from conceptlearn.planning.execution import states
from conceptlearn.planning.macros.chunking import with_macros
from conceptlearn.planning.macros.results import Gain
from conceptlearn.planning.macros.selection import Account
from conceptlearn.planning.planner import Planner, PlannerRun
from conceptlearn.planning.translation import expanded, prepared

# Runs on small problems are short and noisy, so a loss must be large both as a factor and in seconds.
_CLEAR_FACTOR = 1.5
_CLEAR_SECONDS = 0.2


def first_runs(planner: Planner, tasks: Sequence[Task], unsolved: Sequence[int]) -> dict[int, PlannerRun]:
    """Runs with no macros, by problem, smallest first. After one is out of time, only the unsolved are tried."""
    runs: dict[int, PlannerRun] = {}
    for number, task in sorted(enumerate(tasks), key=lambda pair: len(pair[1].init) + len(pair[1].goal)):
        if number in unsolved or not any(run.timed_out for run in runs.values()):
            run = _checked(planner, task, task.domain)
            if run.plan is None and not (run.timed_out and runs):
                raise InputError(run.failure, Place(task.file or task.name))
            runs[number] = run
    return runs


def vetted(planner: Planner, tasks: Sequence[Task], runs: list[PlannerRun], kept: Sequence[Account]) -> Gain:
    """Add the macros one by one, and enter an objection against each that clearly hurts, twice running."""
    best = runs
    for count, account in enumerate(kept, 1):
        domain = with_macros(tasks[0].domain, [each.chunk for each in kept[:count] if not each.objection])
        to_beat = min(_seconds(runs), _seconds(best))
        latest, account.objection = _trial(planner, tasks, domain, to_beat)
        if account.objection:
            latest, account.objection = _trial(planner, tasks, domain, to_beat)
        best = best if account.objection else latest
    timeouts = (sum(run.timed_out for run in each) for each in (runs, best))
    return Gain(len(tasks), _seconds(runs), _seconds(best), *timeouts)


def _trial(
    planner: Planner, tasks: Sequence[Task], domain: Domain, to_beat: float
) -> tuple[list[PlannerRun], str | None]:
    """The runs, up to the first cause for a veto, and that cause."""
    runs = []
    for task in tasks:
        runs.append(run := _checked(planner, task, domain))
        if run.plan is None and not run.timed_out:
            return runs, f"vetoed: on {task.file or task.name}, {run.failure}"
        if _seconds(runs) > max(to_beat * _CLEAR_FACTOR, to_beat + _CLEAR_SECONDS):
            return (
                runs,
                f"vetoed: the planner took at least {_seconds(runs):.2f} s with it, and {to_beat:.2f} s without",
            )
    return runs, None


def _seconds(runs: Sequence[PlannerRun]) -> float:
    return sum(run.seconds for run in runs)


def _checked(planner: Planner, task: Task, domain: Domain) -> PlannerRun:
    """A run, which has failed if its plan does not solve the original problem."""
    run = planner.solve(prepared(task, domain))
    if run.plan is not None:
        try:
            states(task, expanded(run.plan, domain))
        except InputError as error:
            return PlannerRun(None, run.seconds, f"the planner is wrong: {error.problems[0].message}")
    return run
