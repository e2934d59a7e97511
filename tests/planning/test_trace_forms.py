"""Traces as other tools write them: with unobserved steps, statuses, static facts stated once, or as a table."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest

from conceptlearn import InputError
from conceptlearn.cli import run
from conceptlearn.core.strips import bracketed
from conceptlearn.planning import read_domain, read_plan, read_problem
from conceptlearn.planning.actions import Fact, Glimpse, Trace, learn_actions, parse_traces, read_traces
from tests.planning.conftest import EXAMPLES

FAULTS = Path(__file__).parents[1] / "faults" / "traces"
LAMP = read_domain(FAULTS / "d.pddl")
COURIER = read_domain(EXAMPLES / "courier.pddl")
PROBLEMS = [EXAMPLES / f"courier-{number}.pddl" for number in (1, 2, 3)]
UP = {"must": [], "usually": ["(off ?l)"], "adds": ["(on ?l)"], "deletes": ["(off ?l)"]}


def walked(path):
    problem = read_problem(path, COURIER)
    states, steps = [frozenset(problem.init)], list(read_plan(path.with_suffix(".plan"), problem))
    for step in steps:
        states.append(COURIER.ground(step).applied(states[-1]))
    return Trace(states, steps)


WHOLE = list(map(walked, PROBLEMS))


def learned(traces, domain=COURIER):
    return learn_actions(domain, traces).report()["actions"]


def without_static_facts(trace, start):
    changing = [frozenset(fact for fact in state if fact.link in COURIER.changing) for state in trace.states]
    return replace(trace, states=[*trace.states[:start], *changing[start:]])


def as_text(trace):
    states = [f"(:state {' '.join(bracketed(*fact) for fact in sorted(state))})" for state in trace.states]
    steps = "".join(f"(:action {step}) {state}" for step, state in zip(trace.steps, states[1:], strict=True))
    return f"(:trajectory {states[0]} {steps})"


@pytest.mark.parametrize("name", ["gap.trace", "status.trace"])
def test_the_lamp_is_learned(name):
    assert learned(FAULTS / name, LAMP) == {"up": UP}


def test_an_unobserved_step_is_blamed_on_no_action():
    [trace] = read_traces(FAULTS / "gap.trace", LAMP)
    model = learn_actions(LAMP, trace)
    assert (trace.steps[1], model.steps, model.contradictions) == (None, 1, ())


def test_a_status_marks_a_failure():
    text = "((:init (on a)) (operator: (up a)) (:transition_status (failure)) (:state (on a)))"
    assert learned([*parse_traces(text, LAMP), FAULTS / "status.trace"], LAMP)["up"]["must"] == ["(off ?l)"]


def test_static_facts_of_the_first_state_hold_throughout():
    model = learn_actions(COURIER, [without_static_facts(trace, 1) for trace in WHOLE])
    assert model.report()["actions"] == learned(WHOLE)
    assert "(road ?from ?to)" in learned(WHOLE)["ride"]["usually"]
    assert model.notes == ("Facts of road stand only in a trace's first state, and are taken to hold throughout.",)


def test_a_fact_that_the_first_step_deletes_is_not_static():
    trace = Trace([{"(off a)"}, {"(on a)"}, {"(on a)"}], ["(up a)", "(up a)"], failed={1})
    assert learned(trace, LAMP)["up"]["deletes"] == ["(off ?l)"]


def test_static_facts_come_from_the_problems_that_are_given():
    bare = [without_static_facts(trace, 0) for trace in WHOLE]
    assert learned([*PROBLEMS, *bare]) == learned(WHOLE)
    assert "No state has a fact of road" in learn_actions(COURIER, bare).notes[0]
    with pytest.raises(InputError, match="2 problems for 3 files"):
        learned([*PROBLEMS[:2], *bare])


def test_static_facts_come_from_a_problem_beside_the_trace(courier_folder):
    for problem, trace in zip(PROBLEMS, WHOLE, strict=True):
        Path(f"{problem.stem}.trace").write_text(as_text(without_static_facts(trace, 0)).upper())
    assert learned([f"{problem.stem}.trace" for problem in PROBLEMS]) == learned(WHOLE)


def test_another_traces_problem_is_refused():
    with pytest.raises(InputError, match="'nowhere' is no object of"):
        learned([PROBLEMS[0], Trace([{"(courier-at nowhere)"}, set()], ["(ride nowhere nowhere)"])])


@pytest.mark.parametrize(
    ("spelling", "separator", "truth"),
    [
        (bracketed, ",", ("0", "1")),
        (lambda name, args: f"{name}({', '.join(args)})", ",", ("False", "True")),
        (lambda name, args: " ".join([name, *args]), ";", ("FALSE", "TRUE")),
        (lambda name, args: "_".join([name, *args]), "\t", ("0.0", "1.0")),
    ],
)
def test_a_table_with_a_column_for_each_fact(tmp_path, spelling, separator, truth):
    facts = sorted({fact for trace in WHOLE for state in trace.states for fact in state})
    with open(tmp_path / "states.csv", "w", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow([*(spelling(*fact) for fact in facts), "plan_id", "Action"])
        for number, trace in enumerate(WHOLE):
            for state, step in zip(trace.states, [*trace.steps, None], strict=True):
                cells = [truth[fact in state] for fact in facts]
                writer.writerow([*cells, number, spelling(step.name, step.args) if step else ""])
    model = learn_actions(COURIER, tmp_path / "states.csv")
    assert (model.report()["actions"], model.notes) == (learned(WHOLE), ())


def test_an_empty_cell_is_unknown_and_a_column_marks_failures():
    [trace] = parse_traces("on a,off a,action,ok\n1,,up a,no\n1,0,,\n", LAMP)
    on, off = Fact("on", ("a",)), Fact("off", ("a",))
    assert (trace.states, trace.failed) == ([Glimpse({on}, unknown={off}), {on}], {0})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("on a,off a\n0,1\n", "t:1:1: a table of states needs a column called 'action'"),
        ("on a,action\n2,up a\n", "t:2:1: the column 'on a' holds '2'"),
        ("(onn a),action\n1,up a\n", "unknown predicate 'onn'"),
        ("on_a_b,action\n1,up a\n", "it is not clear where the names in 'on_a_b' end"),
        ("time,action\n1,up a\n", "no column is a fact of the domain"),
    ],
)
def test_a_bad_table_is_refused(text, message):
    with pytest.raises(InputError) as error:
        parse_traces(text, LAMP, "t")
    assert message in str(error.value)


@pytest.mark.parametrize("inputs", [("actions", "courier.trace"), ("macros", "courier-1.pddl")])
@pytest.mark.parametrize("other", ["courier-2.pddl", "by-hand.pddl"])
def test_a_domain_replaces_only_a_learned_domain(courier_folder, inputs, other):
    Path("by-hand.pddl").write_text((FAULTS / "d.pddl").read_text())
    (subcommand, file), before = inputs, Path(other).read_text()
    assert run(["plan", subcommand, "courier.pddl", file, "-o", other]) == 2
    assert Path(other).read_text() == before
    assert [run(["plan", subcommand, "courier.pddl", file, "-o", "new.pddl"]) for _ in range(2)] == [0, 0]
