"""An infinite cell does not swamp the other numbers of its column."""

from pathlib import Path

import pandas as pd
import pytest

import conceptlearn as cl

RATIOS = Path(__file__).parents[1] / "faults/tables/ratios.csv"


@pytest.mark.parametrize("method", ["nearest", "perceptron"])
def test_the_finite_cells_are_still_told_apart(method):
    model = cl.learn(data := cl.read(RATIOS), method=method)
    assert model.score(data) == (60, 0)
    unseen = pd.DataFrame({"ratio": [-float("inf"), 0.3, 1.4, 2.5, 50, float("inf")]})
    assert model.predict(unseen).tolist() == ["no", "no", "no", "yes", "yes", "yes"]
