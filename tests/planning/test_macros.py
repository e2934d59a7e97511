import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import conceptlearn as cl
from conceptlearn import planning
from conceptlearn.planning import learn_macros, parse_plan, read_domain, read_plan, read_problem
from conceptlearn.planning.macros.sequences import SolvedTask, lifted_sequences
from conceptlearn.planning.macros.settings import MacroSettings

pytestmark = pytest.mark.usefixtures("courier_folder")

PYTHON = shlex.quote(sys.executable)
PYPERPLAN = f"{PYTHON} -m pyperplan -s gbf -H hff {{domain}} {{problem}}"
PROBLEMS = ["courier-1.pddl", "courier-2.pddl", "courier-3.pddl"]
LINE = f"plan macros courier.pddl {' '.join(PROBLEMS)}"


def scripted(with_macros="pass", always="pass"):
    """A planner that copies the known plan, after a line of its own."""
    Path("planner.py").write_text(
        "import re, shutil, sys, time\n"
        "name = re.search(r'courier-\\d', open(sys.argv[2]).read())[0]\n"
        f"{always}\n"
        f"if ':steps' in open(sys.argv[1]).read(): {with_macros}\n"
        f"shutil.copy({os.getcwd()!r} + f'/{{name}}.plan', sys.argv[2] + '.soln')\n"
    )
    return f"{PYTHON} planner.py {{domain}} {{problem}}"


def test_a_delivery_is_chunked_on_the_start_and_the_goal():
    result = learn_macros("courier.pddl", PROBLEMS)
    [macro] = result.kept
    assert macro.name == "collect-ride-deliver"
    assert macro.when == ("(at ?item ?here) is in the start", "(at ?item ?to) is in the goal")
    assert (macro.distinct, macro.uses, macro.steps_saved, macro.ground_actions) == ((), 9, 18, 4)
    assert list(result.domain.actions) == ["ride", "collect", "deliver", macro.name]
    assert {"ride-deliver", "collect-ride"} <= {each.name for each in result.rejected if each.reason}


def test_a_planner_uses_the_macro_and_its_plan_expands():
    faster = learn_macros("courier.pddl", PROBLEMS).domain
    task = read_problem("courier-4.pddl", read_domain("courier.pddl"))
    plan = planning.Planner(PYPERPLAN).solve(planning.prepared(task, faster)).plan
    assert len(planning.states(task, planning.expanded(plan, faster))) > len(plan) + 1


def test_objects_in_memory_do_as_files_do():
    domain = read_domain("courier.pddl")
    tasks = [planning.parse_problem(Path(file).read_text(), domain) for file in PROBLEMS]
    plans = [read_plan(Path(file).with_suffix(".plan"), domain) for file in PROBLEMS]
    assert learn_macros(domain, tasks, plans=plans) == learn_macros("courier.pddl", PROBLEMS)


def test_the_steps_need_not_be_adjacent():
    domain = planning.parse_domain(
        """(define (domain lamps) (:predicates (wired ?x) (lit ?x))
        (:action wire :parameters (?x) :effect (wired ?x))
        (:action light :parameters (?x) :precondition (wired ?x) :effect (lit ?x)))"""
    )
    plan = parse_plan("(wire a) (wire b) (light a) (light b)", domain)
    [(steps, uses)] = lifted_sequences(domain, [SolvedTask(None, plan)], MacroSettings()).items()
    assert list(map(str, steps)) == ["(wire ?x)", "(light ?x)"]
    assert [use.positions for use in uses] == [(0, 2), (1, 3)]


def test_with_nothing_worthwhile_the_domain_is_as_it_was(command):
    result = command("plan macros courier.pddl courier-1.pddl")
    assert (result.status, result.out) == (0, f"{read_domain('courier.pddl')}\n")
    assert "No macro is worth its cost" in result.err


def test_the_command_writes_only_its_output(command, courier_folder):
    before = set(courier_folder.iterdir())
    result = command(f"{LINE} -o faster.pddl")
    assert "Kept collect-ride-deliver" in result.out
    assert "Rejected ride-deliver" in result.out
    assert set(courier_folder.iterdir()) - before == {courier_folder / "faster.pddl"}
    [record] = command(f"{LINE} --json").records
    assert f"{record['domain']}\n" == Path("faster.pddl").read_text() == command(LINE).out
    assert "has macros already" in command("plan macros faster.pddl courier-1.pddl").err


def test_the_hash_seed_changes_nothing():
    words = [sys.executable, "-m", "conceptlearn", *LINE.split(), "--json"]
    root = str(Path(cl.__file__).parents[1])
    environments = [{**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": root} for seed in "12"]
    assert len({subprocess.check_output(words, env=environment) for environment in environments}) == 1


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("courier.pddl", "give at least one"),
        ("courier.pddl courier-4.pddl", "courier-4.pddl:1:1: the problem has no plan: put one in courier-4.plan"),
        ("courier.pddl courier-1.pddl -o courier.pddl", "would overwrite"),
        ("courier.pddl courier-1.pddl -o courier-1.plan", "would overwrite"),
        ("courier.pddl nowhere.pddl", "nowhere.pddl"),
    ],
)
def test_bad_input(command, line, said):
    result = command(f"plan macros {line}")
    assert (result.status, result.out) == (2, "")
    assert said in result.err


def test_a_plan_must_solve_its_problem(command):
    Path("courier-2.plan").write_text("(ride depot mill)\n(ride depot mill)")
    result = command(f"{LINE} -o faster.pddl")
    assert result.err.startswith("courier-2.plan:")
    assert "the plan does not solve courier-2.pddl" in result.err
    assert not Path("faster.pddl").exists()


def test_a_problem_too_large_to_ground_is_refused():
    domain = read_domain("courier.pddl")
    task = planning.Task("vast", domain, {f"{kind}{n}": (kind,) for kind in domain.types for n in range(1500)})
    with pytest.raises(cl.InputError, match="learned from small problems"):
        learn_macros(domain, [task], plans=[[]])


def test_the_planner_finds_missing_plans_and_reports_the_gain():
    result = learn_macros("courier.pddl", ["courier-1.pddl", "courier-4.pddl"], planner=PYPERPLAN)
    assert (result.plans, result.gain.problems) == (2, 2)
    assert not Path("courier-4.plan").exists()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("time.sleep(60)", "the planner took at least"),
        ("sys.exit('too much')", "too much"),
        ("open(sys.argv[2] + '.soln', 'w'); sys.exit()", "the planner is wrong"),
    ],
)
def test_the_planner_vetoes_a_macro_that_hurts(line, reason):
    result = learn_macros("courier.pddl", PROBLEMS, planner=scripted(line), time_limit=1)
    assert result.domain == read_domain("courier.pddl")
    assert result.rejected[0].name == "collect-ride-deliver"
    assert result.rejected[0].reason.startswith("vetoed")
    assert reason in result.rejected[0].reason


@pytest.mark.parametrize(("line", "said"), [("sys.exit(3)", "failed with status 3"), ("time.sleep(60)", "stopped")])
def test_a_planner_that_fails_or_hangs_is_named_with_its_problem(line, said):
    with pytest.raises(cl.InputError, match=f"^courier-1.pddl:1:1: the planner .*{said}"):
        learn_macros("courier.pddl", PROBLEMS, planner=scripted(always=line), time_limit=1)


def test_a_problem_that_is_beyond_the_planner_is_left_out():
    planner = scripted(always="time.sleep(60 * (name == 'courier-4'))")
    result = learn_macros("courier.pddl", [*PROBLEMS, "courier-4.pddl"], planner=planner, time_limit=1)
    assert result.notes == ("courier-4.pddl is left out: the planner was stopped after 1 s.",)
    assert result.plans == 3


def test_no_macro_needs_two_costs():
    text = Path("courier.pddl").read_text().replace("(:predicates", "(:functions (miles ?a ?b - place)) (:predicates")
    text = text.replace("(and (courier-at ?to)", "(and (increase (total-cost) (miles ?from ?to)) (courier-at ?to)")
    text = text.replace("(and (carrying ?item)", "(and (increase (total-cost) 1) (carrying ?item)")
    result = learn_macros(planning.parse_domain(text), PROBLEMS)
    assert max(len(action.costs) for action in result.domain.actions.values()) == 1
    assert any("sum of functions" in macro.reason for macro in result.rejected)
