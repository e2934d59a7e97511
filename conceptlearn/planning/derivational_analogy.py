"""Derivational analogy (Carbonell 1986): a solved problem's plan, replayed on a similar problem."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import prod

from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import Call, State, Task, unmet
from conceptlearn.core.terms import Term
from conceptlearn.planning.execution import Plan, as_steps, check_tasks, states, why_inapplicable
from conceptlearn.planning.object_mapping import object_mapping

_MAX_SUBSTITUTES = 2_000
"""Choices of objects tried for a step that does not apply. More would repair more steps, more slowly."""
_MAX_SHORTENED_LENGTH = 300
"""Looking for needless steps is quadratic in the plan's length."""


@dataclass(frozen=True)
class Adaptation:
    """`plan` can be carried out in the new problem, and solves it if nothing is `unmet`. `rest` is what remains."""

    plan: list[Call]
    mapping: Mapping[str, str]
    changes: list[str]
    """What became of each step that was not replayed as it stood."""
    stop: str
    """Where and why the replay stopped; nothing if it solved the problem."""
    rest: Task

    @property
    def unmet(self) -> list[str]:
        return list(unmet(self.rest.goal, self.rest.avoid, frozenset(self.rest.init)))

    @property
    def is_solved(self) -> bool:
        return not self.unmet


def adapt(solved: Task, plan: Plan, new: Task) -> Adaptation:
    """Raises `InputError` if the plan does not solve its own problem."""
    check_tasks(solved, new)
    plan = as_steps(plan, solved)
    if solved.domain != new.domain:
        raise InputError("the two problems must be of one domain")
    states(solved, plan)
    mapping = object_mapping(solved, plan, new)
    replay = _replay(plan, mapping, new)
    same_names = {name: name for name in solved.everything if name in new.everything}
    if not replay.is_solved and same_names != mapping:
        # The alignment is a beam search, which a large and regular problem can mislead.
        replay = min(replay, _replay(plan, same_names, new), key=lambda it: len(it.unmet))
    return replay


def _replay(plan: Sequence[Call], mapping: Mapping[str, str], task: Task) -> Adaptation:
    """Skip the steps that do not apply, and stop after the last step that brings the goal nearer."""
    state = frozenset(task.init)
    taken: dict[int, Call] = {}
    changes: dict[int, str] = {}
    failures: dict[int, str] = {}
    fewest, end = _unmet_count(task, state), 0
    for number, old in enumerate(plan, 1):
        if not fewest:
            break
        step, why = _counterpart(old, mapping, task, state)
        if step is None:
            failures[number], changes[number] = why, f"step {number}, {old}, is passed over: {why}"
            continue
        if why:
            changes[number] = f"step {number}, {old}, becomes {step}: {why}"
        taken[number], state = step, task.domain.ground(step).applied(state)
        if _unmet_count(task, state) < fewest:
            fewest, end = _unmet_count(task, state), number
    stop = ""
    if fewest:
        end = min((number for number in failures if number > end), default=len(plan) + 1)
        stop = f"at step {end}, {plan[end - 1]}: {failures[end]}" if end in failures else "at the end of the plan"
    steps = [step for number, step in taken.items() if number <= end]
    remarks = [change for number, change in changes.items() if number < end or not fewest]
    if not fewest and len(steps) > _MAX_SHORTENED_LENGTH:
        remarks.append(
            f"needless steps were not looked for, since the plan has more than {_MAX_SHORTENED_LENGTH} steps"
        )
    elif not fewest and len(shorter := _eliminate_actions(task, steps)) < len(steps):
        remarks.append(f"needless here, and left out: {len(steps) - len(shorter)} of the {len(steps)} steps replayed")
        steps = shorter
    reached = _apply_applicable(task, steps, frozenset(task.init))[1]
    return Adaptation(steps, mapping, remarks, stop, replace(task, init=tuple(sorted(reached))))


def _counterpart(old: Call, mapping: Mapping[str, str], task: Task, state: State) -> tuple[Call | None, str]:
    """The step with its objects mapped or, if that does not apply, one that adds the same facts using other objects.

    The text says why the mapped step does not apply.
    """
    action = task.domain.actions[old.name]
    args = [mapping.get(str(arg)) for arg in old.args]
    if None in args:
        why = f"nothing stands for '{old.args[args.index(None)]}'"
    elif not (why := why_inapplicable(task, step := Call(old.name, tuple(map(str, args))), state) or ""):
        return step, ""
    added_objects = {arg for fact in action.adds for arg in fact.args}
    choices: list[Sequence[Term]] = []
    for arg, (parameter, types) in zip(args, action.parameters.items(), strict=True):
        own = [] if arg is None else [arg]
        choices.append(own if parameter in added_objects else list(dict.fromkeys([*own, *task.of_type(types)])))
    others = (Call(old.name, choice) for choice in islice(product(*choices), _MAX_SUBSTITUTES))
    substitute = next((other for other in others if not why_inapplicable(task, other, state)), None)
    if substitute is None and (count := prod(map(len, choices))) > _MAX_SUBSTITUTES:
        why += f"; only {_MAX_SUBSTITUTES:,} of the {count:,} other choices of objects were tried"
    return substitute, why


def _unmet_count(task: Task, state: State) -> int:
    return sum(1 for _ in unmet(task.goal, task.avoid, state))


def _apply_applicable(task: Task, steps: Sequence[Call], state: State) -> tuple[list[Call], State]:
    """The steps that apply when their turn comes, and the state after them."""
    taken = []
    for step in steps:
        if not (action := task.domain.ground(step)).lacks(state):
            taken.append(step)
            state = action.applied(state)
    return taken, state


def _eliminate_actions(task: Task, steps: list[Call]) -> list[Call]:
    """Action elimination (Nakhost and Müller 2010): drop each needless step, with the steps that depend on it."""
    state, at = frozenset(task.init), 0
    while at < len(steps):
        rest, last = _apply_applicable(task, steps[at + 1 :], state)
        if task.lacks(last):
            state, at = task.domain.ground(steps[at]).applied(state), at + 1
        else:
            steps = steps[:at] + rest
    return steps
