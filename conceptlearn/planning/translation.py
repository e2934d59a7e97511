"""Between a domain and the same domain with macros: problems one way, and plans the other."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import Call, Domain, Task
from conceptlearn.core.terms import Fact
from conceptlearn.planning.execution import Plan, as_steps, check_tasks, signature_error


def prepared(task: Task, domain: Domain) -> Task:
    """The problem, with the static facts added that the macros' guards test."""
    check_tasks(task)
    task = replace(task, domain=domain, init=tuple(fact for fact in task.init if fact.link not in domain.supplied))
    return replace(task, init=(*task.init, *(fact for name in domain.supplied for fact in _supplied(task, name))))


def expanded(plan: Plan, domain: Domain) -> list[Call]:
    """The plan with each macro's steps in its place."""
    plan = as_steps(plan, domain)
    for call in plan:
        if why := signature_error(domain, call):
            raise InputError(why, call.place)
    return [replace(step, place=call.place) for call in plan for step in domain.ground(call).steps or [call]]


def _supplied(task: Task, name: str) -> Iterator[Fact]:
    source, predicate = task.domain.supplied[name]
    if source == "distinct":
        pairs = product(*map(task.of_type, task.domain.predicates[name].values()))
        return (Fact(name, pair) for pair in pairs if len(set(pair)) == len(pair))
    facts = task.goal if source == "goal" else task.init
    return (Fact(name, fact.args) for fact in facts if fact.link == predicate)
