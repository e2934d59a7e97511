"""A planner's own text for facts and steps serves wherever a `Fact` or a `Call` does."""

from pathlib import Path

import pytest

import conceptlearn as cl
from conceptlearn import planning
from conceptlearn.core.strips import bracketed
from conceptlearn.planning.actions import Trace

EXAMPLES = Path(__file__).parents[2] / "examples"
DOMAIN = planning.read_domain(EXAMPLES / "courier.pddl")
TASK = planning.read_problem(EXAMPLES / "courier-3.pddl", DOMAIN)
PLAN = planning.read_plan(EXAMPLES / "courier-3.plan", TASK)
TEXTS = [str(step).upper() for step in PLAN]


def test_plans():
    assert planning.states(TASK, TEXTS) == planning.states(TASK, PLAN)
    assert planning.expanded(map(str, PLAN), DOMAIN) == PLAN
    assert planning.adapt(TASK, TEXTS, TASK).plan == PLAN
    assert planning.learn_macros(DOMAIN, [TASK], plans=[TEXTS]).steps == len(PLAN)


def test_traces():
    states = planning.states(TASK, PLAN)
    written = Trace([{bracketed(*fact) for fact in state} for state in states], TEXTS)
    assert str(planning.learn_actions(DOMAIN, written)) == str(planning.learn_actions(DOMAIN, Trace(states, PLAN)))


@pytest.mark.parametrize(("task", "plan"), [(TASK, None), (TASK, [3]), ("courier-3.pddl", PLAN)])
def test_a_wrong_call_is_an_input_error(task, plan):
    with pytest.raises(cl.InputError, match=r"expected a|a step is"):
        planning.states(task, plan)
