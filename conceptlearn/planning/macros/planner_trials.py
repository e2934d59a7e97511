"""Runs of the user's planner, which find missing plans, measure the gain, and veto a macro that slows it."""

from __future__ import annotations

from collections.abc import Sequence

from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.strips import Domain, Task
from conceptlearn.planning.execution import states
from conceptlearn.planning.macros.candidates import with_macros
from conceptlearn.planning.macros.results import Gain
from conceptlearn.planning.macros.selection import Assessment
from conceptlearn.planning.macros.settings import MacroSettings
from conceptlearn.planning.planner import Planner, PlannerRun
from conceptlearn.planning.translation import expanded, prepared


def baseline_runs(planner: Planner, tasks: Sequence[Task], unsolved: Sequence[int]) -> dict[int, PlannerRun]:
    """Runs with no macros, by problem number, smallest first. After a timeout, only unsolved problems are run."""
    runs: dict[int, PlannerRun] = {}
    for number, task in sorted(enumerate(tasks), key=lambda pair: len(pair[1].init) + len(pair[1].goal)):
        if number in unsolved or not any(run.timed_out for run in runs.values()):
            run = _validated_run(planner, task, task.domain)
            if run.plan is None and not (run.timed_out and runs):
                raise InputError(run.failure, Place(task.file or task.name))
            runs[number] = run
    return runs


def veto_slow_macros(
    planner: Planner, tasks: Sequence[Task], runs: list[PlannerRun], kept: Sequence[Assessment], settings: MacroSettings
) -> Gain:
    """Add the macros one by one, and object to each that fails its trial twice in a row."""
    best = runs
    for count, assessment in enumerate(kept, 1):
        domain = with_macros(tasks[0].domain, [each.candidate for each in kept[:count] if not each.objection])
        to_beat = min(_seconds(runs), _seconds(best))
        latest, assessment.objection = _trial(planner, tasks, domain, to_beat, settings)
        if assessment.objection:
            latest, assessment.objection = _trial(planner, tasks, domain, to_beat, settings)
        if not assessment.objection:
            best = latest
    timeouts = (sum(run.timed_out for run in each) for each in (runs, best))
    return Gain(len(tasks), _seconds(runs), _seconds(best), *timeouts)


def _trial(
    planner: Planner, tasks: Sequence[Task], domain: Domain, to_beat: float, settings: MacroSettings
) -> tuple[list[PlannerRun], str | None]:
    """The runs, up to the first cause for a veto, and that cause."""
    runs = []
    for task in tasks:
        runs.append(run := _validated_run(planner, task, domain))
        if run.plan is None and not run.timed_out:
            return runs, f"vetoed: on {task.file or task.name}, {run.failure}"
        if _seconds(runs) > max(to_beat * settings.veto_factor, to_beat + settings.veto_seconds):
            times = f"at least {_seconds(runs):.2f} s with it, and {to_beat:.2f} s without"
            return runs, f"vetoed: the planner took {times}"
    return runs, None


def _seconds(runs: Sequence[PlannerRun]) -> float:
    return sum(run.seconds for run in runs)


def _validated_run(planner: Planner, task: Task, domain: Domain) -> PlannerRun:
    """A run, which has failed if its plan does not solve the original problem."""
    run = planner.solve(prepared(task, domain))
    if run.plan is not None:
        try:
            states(task, expanded(run.plan, domain))
        except InputError as error:
            return PlannerRun(None, run.seconds, f"the planner is wrong: {error.problems[0].message}")
    return run
