"""A verdict's truth is its prediction."""

import pandas as pd
import pytest

import conceptlearn as cl

METHODS = ["rules", "tree", "forest", "perceptron", "nearest", "version-space", "near-miss"]


def truths(model, data):
    return list(map(bool, model.classify_all(data)))


def test_a_no_is_false_and_a_maybe_is_its_guess():
    text = """concept a { must [x = 1]; usually [y = 1]; usually [z = 1] else guess no }
    ask a [x = 1, y = 1, z = 1]; ask a [x = 2, y = 1, z = 1]
    ask a [x = 1, y = 2, z = 1]; ask a [x = 1, y = 1, z = 2]"""
    data = cl.parse(text)
    assert [verdict.answer for verdict in cl.load(data).classify_all(data)] == ["yes", "no", "maybe", "maybe"]
    assert truths(cl.load(data), data) == [True, False, True, False]
    assert not cl.load(data).classify(data.examples[1])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        (["yes", "no"], None),
        (["True", "False"], None),
        ([True, False], None),
        ([1, 0], None),
        (["good", "bad"], "good"),
    ],
)
def test_a_table_class_is_true_if_it_is_the_positive_one(method, labels, positive):
    frame = pd.DataFrame({"sky": ["sunny", "rainy"] * 10, "play": labels * 10})
    assert truths(cl.learn(frame, method=method, positive=positive), frame[:2]) == [True, False]


@pytest.mark.parametrize("method", METHODS)
def test_one_class_against_several(method):
    frame = pd.DataFrame({"sky": ["sunny", "rainy", "foggy"] * 10, "day": ["good", "bad", "dull"] * 10})
    assert truths(cl.learn(frame, method=method, positive="good"), frame[:3]) == [True, False, False]


def test_a_maybe_keeps_its_guess_under_the_name_of_a_class():
    model = cl.load(
        cl.parse("target a: bad, good with positive good\nconcept a { usually [x = 1]; usually [y = 1] else guess no }")
    )
    verdicts = model.classify_all(pd.DataFrame({"x": [2, 1], "y": [1, 2]}))
    assert [(it.answer, it.prediction, bool(it)) for it in verdicts] == [
        ("maybe", "good", True),
        ("maybe", "bad", False),
    ]


@pytest.mark.parametrize("labels", [["cat", "dog"], ["yes", "no", "unsure"], [0.0, 2.5, 7.25]])
def test_a_number_or_a_class_without_a_positive_one_has_no_truth(labels):
    frame = pd.DataFrame({"x": list(range(len(labels))) * 10, "y": labels * 10})
    with pytest.raises(TypeError, match="neither true nor false; compare its `prediction`"):
        truths(cl.learn(frame, method="tree"), frame)
