"""Reading traces: the three forms in brackets, and JSON Lines."""

import json
from dataclasses import replace

import pytest

from conceptlearn import InputError
from conceptlearn.planning import Call, read_domain
from conceptlearn.planning.actions import Fact, Glimpse, Trace, parse_traces
from tests.planning.conftest import EXAMPLES

DOMAIN = read_domain(EXAMPLES / "courier.pddl")
INN, FARM = Fact("courier-at", ("inn",)), Fact("courier-at", ("farm",))
BACK, RIDE = Call("ride", ("farm", "inn")), Call("ride", ("inn", "farm"))


def lines(*entries):
    return "\n".join(map(json.dumps, entries))


def read(text):
    return parse_traces(text, DOMAIN, "t")


@pytest.mark.parametrize(
    "text",
    [
        "(:trajectory (:state (courier-at inn)) (:failed (ride farm inn)) (:action (ride inn farm))"
        " (:state (courier-at farm)))",
        "(:TRAJECTORY (:State (COURIER-AT inn) (not (bag-empty))) ; a comment (\r\n (:failed (Ride farm INN))"
        " (:action (RIDE Inn farm)) (:state (courier-at FARM)))",
        "((:init (courier-at inn)) (:failed (ride farm inn)) (operator: (ride inn farm)) (:state (courier-at farm)))",
        lines(
            {"state": ["courier-at inn"], "action": "ride farm inn", "failed": True},
            {"action": ["ride", "inn", "farm"], "next": ["(courier-at farm)"]},
        ),
        lines(
            {"state": [["courier-at", "inn"]]},
            {"action": "ride(farm, inn)", "ok": False},
            {"action": "ride", "args": ["inn", "farm"], "state": ["courier-at(farm)"]},
        ),
    ],
)
def test_every_form_gives_the_same_trace(text):
    assert [replace(trace, notes=()) for trace in read(text)] == [Trace([{INN}, None, {FARM}], [BACK, RIDE], {0}, "t")]


@pytest.mark.parametrize(
    "text",
    [
        "(observation (:state (courier-at inn) (not (courier-at farm))) (:action (ride inn farm)) (:state))",
        lines(
            {"state": {"true": ["courier-at inn"], "false": ["courier-at farm"]}, "action": "ride inn farm", "next": {}}
        ),
    ],
)
def test_what_an_observation_does_not_list_is_unknown(text):
    assert read(text)[0].states == [Glimpse({INN}, {FARM}), Glimpse()]


def test_numbers_and_respellings_are_noted_once():
    [trace] = read("((:init (= (fuel) 3) (courier_at inn))\n(operator: (ride inn farm)) (:state (= (fuel) 2)))")
    assert trace.states == [{INN}, set()]
    assert trace.notes == (
        "t:1:9: numbers are skipped, so the actions learned say nothing of them.",
        "t:1:22: 'courier_at' is read as the domain's 'courier-at': they differ only in - and _.",
    )


def test_a_log_starts_a_new_trace_where_its_key_or_its_state_jumps():
    ride = {"state": ["courier-at inn"], "action": "ride inn farm", "next": ["courier-at farm"]}
    back = {"state": ["courier-at farm"], "action": "ride farm inn", "next": ["courier-at inn"]}
    assert [trace.steps for trace in read(lines(ride, back, back))] == [[RIDE, BACK], [BACK]]
    assert len(read(lines(ride | {"trace": 1}, back | {"trace": 2}))) == 2
    assert read(lines(ride | {"faild": True}))[0].notes == ("t:1:1: the key 'faild' is ignored.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "t:1:1: expected a trace"),
        ("(define (domain d))", "t:1:1: expected a trace"),
        ("(:trajectory\n(:state (bag-empty)\n(:action (ride a b)))", "t:2:1: this bracket is not closed"),
        ("(:trajectory (:action (rdie a b)))", "t:1:24: unknown action 'rdie'; did you mean 'ride'?"),
        ("(:trajectory (:action (ride a)))", "t:1:23: 'ride' takes 2 arguments, not 1"),
        ("(:trajectory (:action ride a b))", "t:1:14: expected one step"),
        ("(:trajectory (:state (raod a b)))", "t:1:23: unknown predicate 'raod'"),
        ("(:trajectory (:state (road a (b))))", "t:1:30: expected a name here"),
        ("(:trajectory (:state ()))", "t:1:22: expected the name of a predicate"),
        ("(:trajectory (:transition_status (success)))", "t:1:14: expected (:transition_status"),
        ("(:trajectory (:goal))", "t:1:14: expected (:state"),
        ("(observation (:state (bag-empty) (not (bag-empty))))", "t:1:39: this state says that (bag-empty) is true"),
        ('{"state": []}\n{"action": "rdie a b"}', "t:2:13: unknown action 'rdie'"),
        ('{"state": ["road a"]}', "t:1:13: 'road' takes 2 arguments, not 1"),
        ('{"state": [}', "t:1:12: each line must be one JSON object"),
        ("[1]", "t:1:1: each line must be one JSON object"),
        ('{"state": "bag-empty"}', "t:1:1: a state is a list of facts"),
        ('{"action": [""]}', "t:1:1: expected a name and its objects"),
        ('{"action": "ride a b", "failed": "no"}', "t:1:1: 'failed' must be true or false"),
        ('{"time": 3}', "t:1:1: a line needs a 'state' or an 'action'"),
    ],
)
def test_bad_input_is_placed(text, message):
    with pytest.raises(InputError) as error:
        read(text)
    assert str(error.value).startswith(message)


def test_a_log_may_repeat_its_first_state(courier_folder):
    lines = [
        '{"state": ["courier-at inn"]}',
        '{"state": ["courier-at inn"], "action": "ride inn farm"}',
        '{"state": ["courier-at farm"]}',
    ]
    domain = read_domain("courier.pddl")
    [repeated], [plain] = (parse_traces("\n".join(some), domain) for some in (lines, lines[1:]))
    assert (repeated.states, repeated.steps) == (plain.states, plain.steps)
