"""Plan validation: carrying a plan out, to see whether it solves its problem."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from typing import TypeAlias

from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.strips import Call, Domain, State, Task, Types
from conceptlearn.core.terms import Fact
from conceptlearn.formats.pddl import parse_plan

Plan: TypeAlias = Iterable[Call | str]
"""A step may be text, as planners give it: `(ride inn farm)`."""


def as_steps(plan: Plan, of: Domain | Task) -> list[Call]:
    if not isinstance(plan, Iterable):
        raise InputError(f"expected a plan, which is a list of steps, not {plan!r}")
    steps: list[Call] = []
    for step in [plan] if isinstance(plan, str) else plan:
        if not isinstance(step, Call | str):
            raise InputError(f"a step is a Call, or text such as '(ride inn farm)', not {type(step).__name__}")
        steps += [step] if isinstance(step, Call) else parse_plan(step, of)
    return steps


def check_tasks(*tasks: object) -> None:
    for task in tasks:
        if not isinstance(task, Task):
            raise InputError(f"expected a problem from `read_problem` or `parse_problem`, not {type(task).__name__}")


def signature_error(domain: Domain, step: Call, objects: Mapping[str, Types] | None = None) -> str | None:
    """Why the step fits no action's signature, or None. Without `objects`, only the constants' types are checked."""
    action, known = domain.actions.get(step.name), objects or domain.constants
    if action is None or len(action.parameters) != len(step.args):
        return f"the domain has no action '{step.name}' of {len(step.args)} arguments"
    for arg, wanted in zip(map(str, step.args), action.parameters.values(), strict=True):
        if arg in known and not domain.fits(known[arg], wanted):
            return f"'{arg}' is not of type {' or '.join(wanted)}"
        if arg not in known and objects is not None:
            return f"the problem has no object '{arg}'"
    return None


def why_inapplicable(task: Task, step: Call, state: Set[Fact]) -> str | None:
    """Why the step cannot be taken in this state, if it cannot."""
    if why := signature_error(task.domain, step, task.everything):
        return why
    lacking = task.domain.ground(step).lacks(state)
    return lacking and f"{lacking} does not hold"


def states(task: Task, plan: Plan) -> list[State]:
    """The state before each step, and the last. Raises `InputError` if the plan does not solve the problem."""
    check_tasks(task)
    plan = as_steps(plan, task)
    visited, problem = [frozenset(task.init)], task.file or task.name
    for count, step in enumerate(plan, 1):
        if why := why_inapplicable(task, step, visited[-1]):
            raise InputError(f"the plan does not solve {problem}: at step {count}, {step}, {why}", step.place)
        visited.append(task.domain.ground(step).applied(visited[-1]))
    if lacking := task.lacks(visited[-1]):
        message = f"the plan does not solve {problem}: when it ends, the goal {lacking} does not hold"
        raise InputError(message, plan[-1].place if plan else Place(problem))
    return visited
