"""Learning action models, from walks in domains whose truth is known."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.actions import damaged, dropped, flipped, glimpsed, replays
from conceptlearn import InputError, NoAnswer
from conceptlearn.core.strips import Action, Domain, bound
from conceptlearn.core.terms import Variable
from conceptlearn.planning import Call, Planner, Task, parse_domain, parse_problem, read_domain, read_problem, states
from conceptlearn.planning.actions import Fact, Trace, learn_actions
from tests.planning.conftest import EXAMPLES

COURIER = read_domain(EXAMPLES / "courier.pddl")
TOWN = read_problem(EXAMPLES / "courier-3.pddl", COURIER)
PYPERPLAN = Planner(f"{sys.executable} -m pyperplan -s gbf -H hff {{domain}} {{problem}}")
HOUSE = parse_domain("""
(define (domain house) (:constants porch) (:predicates (in ?r) (locked ?r) (lit ?r) (rung))
  (:action go :parameters (?from ?to)
    :precondition (and (in ?from) (not (locked ?to))) :effect (and (in ?to) (not (in ?from))))
  (:action lock :parameters (?here ?r) :precondition (not (= ?here ?r)) :effect (locked ?r))
  (:action unlock :parameters (?r) :precondition (locked ?r) :effect (and (not (locked ?r)) (not (lit porch))))
  (:action ring :parameters () :precondition (in porch) :effect (and (rung) (lit porch))))""")
ROOMS = parse_problem("(define (problem p) (:domain house) (:objects a b c) (:init (in a)) (:goal (rung)))", HOUSE)


def walk(task, length, seed=0, failing=0.0):
    """Random steps, of which about the share `failing` are not applicable."""
    random, visited, steps, failed = Random(seed), [frozenset(task.init)], [], set()
    calls = [
        Call(name, args)
        for name, action in task.domain.actions.items()
        for args in product(*map(task.of_type, action.parameters.values()))
    ]
    ground = {call: task.domain.ground(call) for call in calls}
    for at in range(length):
        fails = random.random() < failing
        if not (options := [call for call in calls if bool(ground[call].lacks(visited[-1])) == fails]):
            break
        steps.append(random.choice(options))
        visited.append(visited[-1] if fails else ground[steps[-1]].applied(visited[-1]))
        failed |= {at} if fails else set()
    return Trace(visited, steps, failed)


def parts(action):
    return set(action.needs), set(action.forbids), set(action.adds), set(action.deletes)


WALKS = [walk(TOWN, 40, seed) for seed in range(6)]
CLEAN = learn_actions(COURIER, WALKS)


def test_clean_traces_give_the_true_actions_and_what_always_held_beside():
    ride = COURIER.actions["ride"]
    both_ways = replace(ride, needs=(*ride.needs, Fact("road", (Variable("to"), Variable("from")))))
    expected = {**COURIER.actions, "ride": both_ways}
    assert list(map(parts, CLEAN.domain.actions.values())) == list(map(parts, expected.values()))
    assert (CLEAN.noise, CLEAN.notes, CLEAN.steps) == ((0, 0), (), 240)


PARAMETERS = {Variable("x"): ("object",), Variable("y"): ("object",)}
LIFTED = [Fact("p", ())] + [Fact("q", (a,)) for a in [*PARAMETERS, "k"]]
LIFTED += [Fact("r", args) for args in product([*PARAMETERS, "k"], repeat=2)]
SOME = st.lists(st.sampled_from(LIFTED), max_size=3, unique=True).map(tuple)


@settings(max_examples=40)
@given(st.lists(st.tuples(SOME, SOME, SOME), min_size=1, max_size=3), st.integers(0, 1000))
def test_clean_traces_are_learned_as_by_intersection(bodies, seed):
    """Random actions with a constant, one object in two parameters, and facts both added and deleted."""
    actions = {f"a{at}": Action(f"a{at}", PARAMETERS, needs, (), *rest) for at, (needs, *rest) in enumerate(bodies)}
    predicates = {"p": {}, "q": {Variable("x"): ("object",)}, "r": PARAMETERS}
    domain, random = Domain("d", {}, {"k": ("object",)}, predicates, {}, actions), Random(seed)
    facts = sorted(
        {f for pair in product("abk", repeat=2) for f in bound(LIFTED, dict(zip(PARAMETERS, pair, strict=True)))}
    )
    starts = [tuple(fact for fact in facts if random.random() < 0.6) for _ in range(12)]
    traces = [
        walk(Task("t", domain, dict.fromkeys("ab", ("object",)), start), 5, seed + at)
        for at, start in enumerate(starts)
    ]
    if not any(trace.steps for trace in traces):
        return
    model = learn_actions(domain, traces)
    assert not model.contradictions
    assert all(replays(model.domain, trace) == len(trace.steps) for trace in traces)
    for name in actions.keys() - set(model.unseen):
        uses = [it for trace in traces for it in zip(trace.steps, trace.states, strict=False) if it[0].name == name]
        grounded = [(bound(LIFTED, dict(zip(PARAMETERS, step.args, strict=True))), state) for step, state in uses]
        always = {fact for at, fact in enumerate(LIFTED) if all(row[at] in state for row, state in grounded)}
        assert set(model.domain.actions[name].needs) == always


@pytest.mark.parametrize("damage", [dropped(0.02), dropped(0.15), flipped(0.05), glimpsed(0.4)])
def test_noisy_and_partial_traces_give_what_clean_ones_do(damage):
    random = Random(0)
    assert learn_actions(COURIER, [damaged(COURIER, trace, damage, random) for trace in WALKS]).domain == CLEAN.domain


def test_the_rate_of_noise_is_measured():
    random = Random(0)
    model = learn_actions(COURIER, [damaged(COURIER, trace, dropped(0.1), random) for trace in WALKS])
    assert model.noise == pytest.approx((0.1, 0), abs=0.02)
    assert not model.contradictions


def test_noise_is_seen_in_traces_of_one_step():
    random = Random(0)
    singles = [Trace(it.states[at : at + 2], it.steps[at : at + 1]) for it in WALKS for at in range(len(it.steps))]
    assert (
        learn_actions(COURIER, [damaged(COURIER, it, dropped(0.03), random) for it in singles]).domain == CLEAN.domain
    )


def test_a_rare_action_keeps_a_precondition_that_was_dropped_just_before_it():
    trace = WALKS[0]
    at = next(at for at, step in enumerate(trace.steps) if step.name == "deliver")
    seen = [*trace.states[: at + 2]]
    seen[at] -= {Fact("courier-at", trace.steps[at].args[1:])}
    random = Random(0)
    rides = damaged(COURIER, walk(replace(TOWN, init=TOWN.init[:1] + TOWN.init[2:]), 60), dropped(0.02), random)
    firsts = [[step.name for step in it.steps].index("deliver") for it in WALKS]
    others = [Trace(it.states[: end + 1], it.steps[:end]) for it, end in zip(WALKS, firsts, strict=True)]
    deliver = learn_actions(COURIER, [Trace(seen, trace.steps[: at + 1]), rides, *others]).domain.actions["deliver"]
    assert parts(deliver) == parts(COURIER.actions["deliver"])


def test_a_long_trace_is_learned_whole():
    model = learn_actions(COURIER, walk(TOWN, 1100, failing=0.02))
    assert (model.domain, model.steps, model.notes) == (CLEAN.domain, 1100, ())


def test_failures_demand_prohibitions_and_mark_conditions():
    model = learn_actions(HOUSE, [walk(ROOMS, 60, seed, failing=0.3) for seed in range(8)])
    for name, action in model.domain.actions.items():
        assert parts(action) == parts(HOUSE.actions[name])
        assert {action.remarks[fact] for fact in action.needs + action.forbids} == {"must"}
    assert parse_domain(str(model)) == model.domain


def test_without_failures_nothing_is_forbidden_and_all_is_usual():
    actions = learn_actions(HOUSE, [walk(ROOMS, 60, seed) for seed in range(8)]).domain.actions.values()
    assert not any(action.forbids for action in actions)
    assert {action.remarks[fact] for action in actions for fact in action.needs} == {"usually"}


def test_a_failure_that_breaks_two_conditions_settles_neither():
    trace = Trace([frozenset(TOWN.init), None], [Call("deliver", ("fish", "school"))], {0})
    remarks = learn_actions(COURIER, [*WALKS, trace]).domain.actions["deliver"].remarks
    assert remarks[Fact("carrying", (Variable("item"),))] == "usually; a failure demands this or (courier-at ?here)"


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_wrongly_logged_step_is_named_and_changes_nothing(noise):
    at = next(at for at, step in enumerate(WALKS[0].steps) if step.name == "collect" and at > 3)
    steps = [*WALKS[0].steps[:at], Call("ride", ("mill", "mill")), *WALKS[0].steps[at + 1 :]]
    random = Random(1)
    traces = [damaged(COURIER, it, dropped(noise), random) for it in [replace(WALKS[0], steps=steps), *WALKS[1:]]]
    model = learn_actions(COURIER, traces)
    assert [(it.trace, it.number) for it in model.contradictions] == [("trace 1", at + 1)]
    assert model.domain == CLEAN.domain


def test_failures_that_nobody_marked_are_named_even_if_most_steps_fail():
    traces = [walk(TOWN, 80, seed, failing=0.6) for seed in range(5)]
    model = learn_actions(COURIER, [replace(trace, failed=()) for trace in traces])
    assert model.domain == CLEAN.domain
    assert "if it failed, mark it so" in model.notes[0]


def test_a_failure_just_like_a_success_is_named():
    model = learn_actions(COURIER, [*WALKS, Trace(WALKS[0].states[:1] * 2, WALKS[0].steps[:1], {0})])
    assert [(it.trace, it.reason[:9]) for it in model.contradictions] == [("trace 7", "it failed")]
    assert model.domain == CLEAN.domain


def test_a_planner_solves_problems_with_the_learned_domain_and_cannot_use_an_unseen_action():
    cheat = Action("teleport", COURIER.actions["deliver"].parameters, adds=COURIER.actions["deliver"].adds)
    model = learn_actions(replace(COURIER, actions={**COURIER.actions, "teleport": cheat}), WALKS)
    assert model.unseen == ("teleport",)
    assert "'teleport' is never seen" in model.notes[0]
    task = read_problem(EXAMPLES / "courier-4.pddl", COURIER)
    assert states(task, PYPERPLAN.solve(replace(task, domain=model.domain)).plan)


@pytest.mark.parametrize(
    ("traces", "message"),
    [
        ([Trace([set(), set()], [Call("rdie", ("a", "b"))])], "trace 1: unknown action 'rdie'"),
        ([Trace([{Fact("road", ("a",))}], [])], "trace 1: 'road' takes the objects' names, 2 in all"),
        ([Trace([{("road", 3)}], [])], "trace 1: expected Facts and Calls"),
        ([3], "expected a Trace or a path"),
    ],
)
def test_wrong_calls_are_refused(traces, message):
    with pytest.raises(InputError, match=message):
        learn_actions(COURIER, traces)


def test_no_successful_step_has_no_answer():
    with pytest.raises(NoAnswer):
        learn_actions(COURIER, [])


def test_the_command_prints_saves_and_reports(command, courier_folder):
    line = "plan actions courier.pddl courier.trace courier-log.jsonl"
    printed = command(line)
    assert (printed.status, printed.err) == (0, "3 actions from 13 steps, of which 6 failed.\n")
    assert "(bag-empty)  ; must" in printed.out
    assert command(f"{line} -o new.pddl").out == ""
    assert (courier_folder / "new.pddl").read_text() == printed.out
    [record] = command(f"{line} --json").records
    assert record["actions"]["ride"]["must"] == ["(road ?from ?to)"]
    assert command(f"{line} -o courier.trace").status == command("plan actions courier.pddl").status == 2


def test_the_command_places_a_contradiction(command, courier_folder):
    text = (courier_folder / "courier.trace").read_text()
    (courier_folder / "odd.trace").write_text(text.replace("(ride mill school)", "(ride mill depot)"))
    result = command("plan actions courier.pddl courier.trace courier-log.jsonl odd.trace")
    assert "odd.trace:15:12: step 7, (ride mill depot), contradicts the rest: after it " in result.err


def test_the_hash_seed_changes_nothing(courier_folder):
    line = [sys.executable, "-m", "conceptlearn", "plan", "actions", "courier.pddl", "courier.trace"]
    settings = ({**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": str(EXAMPLES.parent)} for seed in "12")
    assert len({subprocess.check_output(line, env=env) for env in settings}) == 1
