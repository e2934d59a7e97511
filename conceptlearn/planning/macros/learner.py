"""From problems and their plans to a domain with macros."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isnan
from pathlib import Path
from typing import TypeAlias

from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.strips import Call, Domain, Task
from conceptlearn.formats.pddl import read_domain, read_plan, read_problem
from conceptlearn.planning.execution import Plan, as_steps, states
from conceptlearn.planning.macros.candidates import macro_candidates, with_macros
from conceptlearn.planning.macros.planner_trials import baseline_runs, veto_slow_macros
from conceptlearn.planning.macros.results import Macro, Macros
from conceptlearn.planning.macros.selection import Assessment, MacroSelector
from conceptlearn.planning.macros.sequences import SolvedTask
from conceptlearn.planning.macros.settings import MacroSettings
from conceptlearn.planning.planner import Planner

File: TypeAlias = str | os.PathLike[str]
_DEFAULTS = MacroSettings()


def learn_macros(
    domain: Domain | File,
    problems: Iterable[Task | File] | Task | File,
    *,
    plans: Iterable[Plan | File | None] | None = None,
    planner: Planner | str | None = None,
    time_limit: float = 10,
    encoding: str | None = None,
    settings: MacroSettings = _DEFAULTS,
) -> Macros:
    """Add to a domain the macros that save a planner work on these problems.

    `plans` has one entry for each problem. Where there is none, the plan is the `.plan` file beside the problem, or
    else the planner's. `time_limit` is the seconds for each run of a `planner` that is given as a command.
    """
    planner = Planner(planner, time_limit) if isinstance(planner, str) else planner
    domain = _domain(domain, encoding)
    tasks = [
        replace(each, domain=domain) if isinstance(each, Task) else read_problem(each, domain, encoding=encoding)
        for each in ([problems] if isinstance(problems, Task | str | os.PathLike) else problems)
    ]
    known = _plans(tasks, plans, encoding)
    unsolved = [number for number, plan in enumerate(known) if plan is None]
    if unsolved and not planner:
        raise _no_plan(tasks[unsolved[0]])
    runs = baseline_runs(planner, tasks, unsolved) if planner else {}
    for number in unsolved:
        known[number] = runs[number].plan
    solved = [SolvedTask(task, plan) for task, plan in zip(tasks, known, strict=True) if plan is not None]
    notes = [f"{tasks[n].file or tasks[n].name} is left out: {runs[n].failure}." for n in unsolved if known[n] is None]

    selector = MacroSelector(solved, settings)
    assessments = selector.assess(list(macro_candidates(domain, solved, settings, notes)))
    gain = None
    if planner:
        timed = {number: run for number, run in runs.items() if known[number] is not None}
        viable = [it for it in assessments if not it.objection]
        gain = veto_slow_macros(planner, [tasks[number] for number in timed], list(timed.values()), viable, settings)
    kept = [it for it in assessments if not it.objection]
    if len(kept) == settings.max_macros:
        notes.append(f"The search stops at {settings.max_macros} macros, and more may help.")
    faster = with_macros(domain, [it.candidate for it in kept])
    names = [name for name in faster.actions if name not in domain.actions]
    rejected = tuple(_reported(it, it.candidate.macro.name) for it in assessments if it.objection)
    steps = sum(len(plan) for _, plan in solved)
    macros = tuple(map(_reported, kept, names))
    return Macros(faster, macros, rejected, len(solved), steps, selector.primitive_count, gain, tuple(notes))


def _domain(given: Domain | File, encoding: str | None) -> Domain:
    domain = given if isinstance(given, Domain) else read_domain(given, encoding=encoding)
    if domain.supplied or any(action.steps for action in domain.actions.values()):
        place = Place(domain.name if isinstance(given, Domain) else os.fspath(given))
        raise InputError("the domain has macros already; learn from the original one", place)
    return domain


def _plans(
    tasks: Sequence[Task], plans: Iterable[Plan | File | None] | None, encoding: str | None
) -> list[Sequence[Call] | None]:
    if not tasks:
        raise InputError("macros are learned from problems: give at least one")
    if plans is None:
        plans = [None] * len(tasks)
    given = [plans] if isinstance(plans, str | os.PathLike) else list(plans)
    if len(given) != len(tasks):
        raise InputError(f"`plans` needs one entry for each problem: {len(tasks)}, not {len(given)}")
    return [_plan(task, plan, encoding) for task, plan in zip(tasks, given, strict=True)]


def _plan(task: Task, given: Plan | File | None, encoding: str | None) -> Sequence[Call] | None:
    if given is None and task.file and os.path.exists(_beside(task)):
        given = _beside(task)
    if given is None:
        return None
    plan = read_plan(given, task, encoding=encoding) if isinstance(given, str | os.PathLike) else as_steps(given, task)
    states(task, plan)
    return plan


def _beside(task: Task) -> Path:
    return Path(task.file).with_suffix(".plan")


def _no_plan(task: Task) -> InputError:
    remedy = f"put one in {_beside(task)}" if os.path.isfile(task.file) else "give one"
    return InputError(f"the problem has no plan: {remedy}, or name a planner", Place(task.file or task.name))


def _reported(it: Assessment, name: str) -> Macro:
    candidate = it.candidate
    steps, when = tuple(map(str, candidate.macro.steps)), tuple(map(str, candidate.entanglements))
    distinct = tuple(f"{first} is not {second}" for first, second in candidate.inequalities)
    work = None if isnan(it.work_share) else round(it.work_share, 3)
    return Macro(
        name, steps, when, distinct, len(candidate.uses), candidate.saved, it.ground_actions, work, it.objection
    )
