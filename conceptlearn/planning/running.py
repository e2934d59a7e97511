"""Carrying a plan out, to see whether it solves its problem."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set

from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.strips import Call, Domain, State, Task, Types
from conceptlearn.core.terms import Fact


def misfit(domain: Domain, step: Call, objects: Mapping[str, Types] | None = None) -> str | None:
    """Why the step is none of the domain's, if it is not. Without `objects`, only the constants' types are known."""
    action, known = domain.actions.get(step.name), objects or domain.constants
    if action is None or len(action.parameters) != len(step.args):
        return f"the domain has no action '{step.name}' of {len(step.args)} arguments"
    for arg, wanted in zip(map(str, step.args), action.parameters.values(), strict=True):
        if arg in known and not domain.fits(known[arg], wanted):
            return f"'{arg}' is not of type {' or '.join(wanted)}"
        if arg not in known and objects is not None:
            return f"the problem has no object '{arg}'"
    return None


def obstacle(task: Task, step: Call, state: Set[Fact]) -> str | None:
    """Why the step cannot be taken in this state, if it cannot."""
    if why := misfit(task.domain, step, task.everything):
        return why
    lacking = task.domain.ground(step).lacks(state)
    return lacking and f"{lacking} does not hold"


def states(task: Task, plan: Sequence[Call]) -> list[State]:
    """The state before each step, and the last. Raises `InputError` if the plan does not solve the problem."""
    found, problem = [frozenset(task.init)], task.file or task.name
    for count, step in enumerate(plan, 1):
        if why := obstacle(task, step, found[-1]):
            raise InputError(f"the plan does not solve {problem}: at step {count}, {step}, {why}", step.place)
        found.append(task.domain.ground(step).applied(found[-1]))
    if lacking := task.lacks(found[-1]):
        message = f"the plan does not solve {problem}: when it ends, the goal {lacking} does not hold"
        raise InputError(message, plan[-1].place if plan else Place(problem))
    return found
