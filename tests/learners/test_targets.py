"""Each method learns each kind of target, or says what to use instead."""

import pandas as pd
import polars as pl
import pytest

import conceptlearn as cl
from conceptlearn.learners.registry import METHODS

SIZES = range(60)
TARGETS = {
    "many classes": (["abc"[size // 20] for size in SIZES], {"rules", "tree", "forest", "perceptron", "nearest"}),
    "a number": ([size * 1.5 for size in SIZES], {"tree", "forest", "nearest"}),
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("method", METHODS)
def test_a_target_is_learned_or_another_method_is_named(method, target):
    values, able = TARGETS[target]
    rows = pl.DataFrame({"size": [size + 0.5 for size in SIZES], "out": values})
    if method in able:
        assert len(set(cl.learn(rows, method=method).predict(rows))) >= 3
    else:
        with pytest.raises(cl.InputError, match="--method tree"):
            cl.learn(rows, method=method)


def test_explain_without_rules_says_what_to_do():
    with pytest.raises(cl.InputError, match="leave out --method"):
        cl.learn(cl.parse("positive tall a [height = 2]"), method="explain")


def test_a_long_table_refuses_an_example_without_a_number_at_once():
    model = cl.learn(pd.DataFrame({"x": range(56), "y": [x * 2.5 for x in range(56)]}), method="nearest")
    before = str(model)
    with pytest.raises(cl.InputError, match="needs a value for y"):
        model.observe(cl.parse("positive y bad [x = 1]").examples[0])
    assert str(model) == before
