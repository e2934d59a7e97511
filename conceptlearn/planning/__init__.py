"""Planning: action models from traces, macros from plans, and plans by analogy.

A name is imported when it is first used, so that a command loads only its own job.
"""

from typing import TYPE_CHECKING

from conceptlearn.lazy import names_on_demand

if TYPE_CHECKING:
    from conceptlearn.core.strips import Action, Call, Domain, Task
    from conceptlearn.formats.pddl import parse_domain, parse_plan, parse_problem, read_domain, read_plan, read_problem
    from conceptlearn.planning.actions import learn_actions
    from conceptlearn.planning.macros import learn_macros
    from conceptlearn.planning.planner import Planner
    from conceptlearn.planning.replaying import Adaptation, adapt
    from conceptlearn.planning.running import states
    from conceptlearn.planning.translating import expanded, prepared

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

_MODULES = [
    "core.strips",
    "formats.pddl",
    "planning.running",
    "planning.translating",
    "planning.planner",
    "planning.actions",
    "planning.replaying",
    "planning.macros",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = names_on_demand(globals(), _MODULES)
