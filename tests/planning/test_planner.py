import os
import shlex
import sys
import time

import pytest

import conceptlearn as cl
from conceptlearn.planning import Planner, read_domain, read_problem, states

PYTHON = shlex.quote(sys.executable)


@pytest.fixture
def task(courier_folder):
    return read_problem("courier-1.pddl", read_domain("courier.pddl"))


def scripted(folder, program, arguments="{domain} {problem}", time_limit=30):
    (folder / "planner.py").write_text(f"import subprocess, sys, time\n{program}")
    return Planner(f"{PYTHON} planner.py {arguments}", time_limit)


def test_what_is_written_back_is_solved(task, courier_folder):
    before = sorted(courier_folder.iterdir())
    run = Planner(f"{PYTHON} -m pyperplan {{domain}} {{problem}}").solve(task)
    assert len(states(task, run.plan)) == 8
    assert sorted(courier_folder.iterdir()) == before


def test_the_plan_may_have_a_place_of_its_own(task, courier_folder):
    program = "open(sys.argv[3].removeprefix('--to='), 'w').write('(RIDE depot mill)')"
    run = scripted(courier_folder, program, "{domain} {problem} --to={plan}").solve(task)
    assert list(map(str, run.plan)) == ["(ride depot mill)"]


@pytest.mark.parametrize(
    ("program", "said"),
    [
        ("sys.exit('out of luck')", "failed with status 1; it ended with: out of luck"),
        ("", "wrote no plan to {problem}.soln"),
        ("open(sys.argv[2] + '.soln', 'w').write('(fly)')", "plan cannot be read: unknown action 'fly'"),
    ],
)
def test_a_failure_is_told(task, courier_folder, program, said):
    run = scripted(courier_folder, program).solve(task)
    assert run.plan is None
    assert said in run.failure


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_planner_that_hangs_is_stopped_with_its_children(task, courier_folder):
    os.mkfifo(pipe := courier_folder / "alive")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    program = f"subprocess.run(['sleep', '600'], stdout=open({str(pipe)!r}, 'w'))"
    run = scripted(courier_folder, program, time_limit=0.5).solve(task)
    assert run.timed_out
    time.sleep(0.2)
    assert os.read(reader, 1) == b""  # a child that still held the pipe would make this fail


def test_no_shell_is_used(task, courier_folder):
    scripted(courier_folder, "", f"{{domain}} {{problem}} ; touch {courier_folder / 'made'}").solve(task)
    assert not (courier_folder / "made").exists()


@pytest.mark.parametrize(
    ("command", "said"),
    [("", "needs {domain} and {problem}"), ("no-such-planner {domain} {problem}", "not found"), ("'a", "quotation")],
)
def test_a_bad_command(command, said):
    with pytest.raises(cl.InputError, match=said):
        Planner(command)


def test_a_file_that_the_planner_writes_stays_in_its_folder(task, courier_folder):
    (courier_folder / "log.txt").write_text("mine")
    scripted(courier_folder, "open(sys.argv[3], 'w').write('theirs')", "{domain} {problem} log.txt").solve(task)
    assert (courier_folder / "log.txt").read_text() == "mine"
