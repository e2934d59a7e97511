"""Planning: action models from traces, macros from plans, and plans by analogy.

A learner is imported when it is first used, so that a command loads only its own job.
"""

from typing import TYPE_CHECKING

import lazy_loader

from conceptlearn.core.strips import Action, Call, Domain, Task
from conceptlearn.formats.pddl import parse_domain, parse_plan, parse_problem, read_domain, read_plan, read_problem

if TYPE_CHECKING:
    from conceptlearn.planning.actions import learn_actions
    from conceptlearn.planning.derivational_analogy import Adaptation, adapt
    from conceptlearn.planning.execution import states
    from conceptlearn.planning.macros import learn_macros
    from conceptlearn.planning.planner import Planner
    from conceptlearn.planning.translation import expanded, prepared

__all__ = [
    "Action",
    "Adaptation",
    "Call",
    "Domain",
    "Planner",
    "Task",
    "adapt",
    "expanded",
    "learn_actions",
    "learn_macros",
    "parse_domain",
    "parse_plan",
    "parse_problem",
    "prepared",
    "read_domain",
    "read_plan",
    "read_problem",
    "states",
]

_NAMES = {
    "actions": ["learn_actions"],
    "derivational_analogy": ["Adaptation", "adapt"],
    "execution": ["states"],
    "macros": ["learn_macros"],
    "planner": ["Planner"],
    "translation": ["expanded", "prepared"],
}

if not TYPE_CHECKING:
    __getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs=_NAMES)
