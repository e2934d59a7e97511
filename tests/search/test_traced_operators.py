"""Each operator that a trace names is a function that ran while that example was learned."""

import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import conceptlearn as cl
from benchmarks import planted
from conceptlearn.learners import current_best
from conceptlearn.learners.near_miss.names import tidied_condition
from conceptlearn.search import operators

EXAMPLES = Path(__file__).parents[2] / "examples"
NOT_OPERATORS = {"start", "search", "no change", "backtrack"}
GENERALIZING = {"climb-tree", "enlarge-set", "close-interval", "drop-link"}
EXPECTED = {
    "near-miss": GENERALIZING | {"require-link", "forbid-link", "relax", "add-alternative"},
    "current-best": {"close-interval", "drop-link", "add-link", "add-alternative", "split"},
}


@contextmanager
def calls():
    """Each call of a function in the operators' files: its name as a trace spells it, its arguments and its result."""
    made, before = [], sys.getprofile()

    def watch(frame, event, result):
        if event == "return" and frame.f_code.co_filename in (operators.__file__, current_best.__file__):
            made.append((frame.f_code.co_name.replace("_", "-"), dict(frame.f_locals), result))

    sys.setprofile(watch)
    try:
        yield made
    finally:
        sys.setprofile(before)


def subjects(ran, vocabulary):
    """The conditions that these calls were given or forbade, also as a printed model spells them."""
    found = {arguments.get("condition") or result.lines[-1].condition for arguments, result in ran}
    return found | {tidied_condition(condition, vocabulary) for condition in found}


def checked_operators(data, method):
    """The operators in the trace, once each has been found among the calls."""
    examples = [example for example in data if example.label is not None]
    model = cl.Model(method)
    named = set()
    for example in examples:
        with calls() as made:
            steps = model.observe(example)
        # A search names its variables only after it has applied the operators.
        has_searched = any(step.operator == "search" for step in steps)
        for step in (step for step in steps if step.operator not in NOT_OPERATORS):
            ran = [(arguments, result) for name, arguments, result in made if name == step.operator]
            assert ran, step
            if step.condition and not has_searched:
                assert step.condition in subjects(ran, data.vocabulary), step
            named.add(step.operator)
    return named


def lessons():
    for name in "arch", "snowman", "potion", "crossing", "mischief", "enjoy-sport":
        yield cl.read(EXAMPLES / f"{name}.concept")
    yield planted.lesson(19, 13, 8, differences=2, unseen=0).train  # current-best has to split
    yield cl.parse("negative big [size = 1]; positive big [size = 9]; positive big [size = 5]")
    for seed in range(3):
        yield planted.lesson(seed, 4, 6, differences=3, unseen=0).train
        yield planted.lesson(seed, 5, 6, clutter=2, unseen=0).train


@pytest.mark.parametrize("method", EXPECTED)
def test_each_operator_in_a_trace_ran(method):
    named = set().union(*(checked_operators(data, method) for data in lessons()))
    assert named >= EXPECTED[method]
