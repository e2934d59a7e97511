"""A model and its Python export take the frame that it was learned from, and give that frame's labels."""

import numpy as np
import pandas as pd
import pytest

import conceptlearn as cl

HOURS = np.arange(60) % 10


def exported(frame):
    module = {}
    exec(cl.learn(frame).export("python"), module)
    return module["predict"]


@pytest.mark.parametrize("name", [0, -1, 2.5, "2024"])
def test_columns_named_by_numbers(name):
    frame = pd.DataFrame({name: HOURS, "y": HOURS > 5})
    assert list(map(exported(frame), frame.to_dict("records"))) == frame["y"].tolist()


def test_durations():
    frame = pd.DataFrame({"x": pd.to_timedelta(HOURS, "h"), "y": HOURS > 5})
    predict = exported(frame)
    for cells in frame.x, frame.x.to_numpy(), [it.to_pytimedelta() for it in frame.x]:
        assert [predict({"x": cell}) for cell in cells] == frame.y.tolist()
    assert predict({"x": pd.NaT}) == predict({"x": np.timedelta64("NaT", "s")}) == predict({"x": None})


@pytest.mark.parametrize("labels", [HOURS > 5, HOURS // 4, np.where(HOURS > 5, 3, 7)])
def test_labels_keep_their_type_in_a_stream(labels):
    frame = pd.DataFrame({"x": HOURS, "y": labels})
    predicted = cl.learn(frame, forget=True).predict(frame).tolist()
    assert predicted == labels.tolist()
    assert set(map(type, predicted)) == {type(labels.tolist()[0])}
