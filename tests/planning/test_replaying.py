import shlex
import sys
from dataclasses import replace
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.cli import run
from conceptlearn.core.terms import Fact
from conceptlearn.planning import adapt, parse_plan, read_domain, read_plan, read_problem, states
from conceptlearn.planning.execution import why_inapplicable

EXAMPLES = Path(__file__).parents[2] / "examples"
DOMAIN = read_domain(EXAMPLES / "courier.pddl")
SOLVED = read_problem(EXAMPLES / "courier-3.pddl", DOMAIN)
PLAN = read_plan(EXAMPLES / "courier-3.plan", SOLVED)


@given(st.permutations(list(SOLVED.objects)), st.permutations(SOLVED.init))
def test_a_renamed_problem_is_solved(names, init):
    new_name = dict(zip(SOLVED.objects, names, strict=True))

    def renamed(facts):
        return tuple(Fact(link, tuple(map(new_name.get, args))) for link, args in facts)

    objects = {new_name[name]: types for name, types in SOLVED.objects.items()}
    task = replace(SOLVED, objects=objects, init=renamed(init), goal=renamed(SOLVED.goal))
    result = adapt(SOLVED, PLAN, task)
    assert (result.is_solved, result.stop) == (True, "")
    assert len(states(task, result.plan)) <= len(PLAN) + 1


@given(st.sets(st.sampled_from(SOLVED.init), max_size=4), st.sets(st.sampled_from(SOLVED.goal)))
def test_what_is_replayed_can_be_carried_out(gone, goal):
    task = replace(SOLVED, init=tuple(fact for fact in SOLVED.init if fact not in gone), goal=tuple(sorted(goal)))
    result, state = adapt(SOLVED, PLAN, task), frozenset(task.init)
    for step in result.plan:
        assert why_inapplicable(task, step, state) is None
        state = DOMAIN.ground(step).applied(state)
    assert state == set(result.rest.init)
    assert result.is_solved == (goal <= state) == (not result.stop)


def test_it_says_where_it_stops():
    task = replace(SOLVED, goal=(Fact("at", ("flour", "depot")),))
    plan = parse_plan("(collect flour mill) (ride mill depot) (deliver flour depot)", task)
    result = adapt(task, plan, replace(task, init=tuple(f for f in task.init if f.link != "road")))
    assert result.stop == "at step 2, (ride mill depot): (road mill depot) does not hold"
    assert (result.plan, result.unmet) == (plan[:1], ["(at flour depot)"])


def test_the_command(courier_folder, command):
    done = command("plan adapt courier.pddl courier-3.pddl courier-4.pddl --json")
    assert (done.status, done.records[0]["unmet"], len(done.records[0]["plan"])) == (0, [], 11)
    stopped = command("plan adapt courier.pddl courier-1.pddl courier-3.pddl")
    assert stopped.status == 1
    assert "The replay stops" in stopped.err


def test_a_planner_finishes_the_plan(courier_folder, capsys):
    planner = f"{shlex.quote(sys.executable)} -m pyperplan {{domain}} {{problem}}"
    assert run(["plan", "adapt", "courier.pddl", "courier-1.pddl", "courier-3.pddl", "--planner", planner]) == 0
    assert SOLVED.lacks(states(SOLVED, parse_plan(capsys.readouterr().out, SOLVED))[-1]) is None
