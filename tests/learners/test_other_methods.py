"""What the perceptron, nearest neighbours and the genetic search all promise."""

from pathlib import Path
from random import Random

import pytest

import conceptlearn as cl
from conceptlearn.core.dataset import Dataset

pytestmark = pytest.mark.parametrize("method", ["perceptron", "nearest", "genetic"])

_ARCH = Path(__file__).parents[1] / "samples" / "arch.concept"
_FAMILY = """
parent(ann, bob); parent(bob, cy); parent(bob, di); parent(eve, fay); parent(fay, gus); parent(gus, hal)
positive grand(ann, cy); positive grand(ann, di); positive grand(eve, gus); positive grand(fay, hal)
negative grand(ann, bob); negative grand(cy, ann); negative grand(eve, hal); negative grand(bob, gus)
ask grand(hal, eve)
"""
_ROWS = """
positive sweet [colour = red, size = 3]; positive sweet [colour = red, size = ?]
negative sweet [colour = green, size = 3]; negative sweet [colour = green]; ask sweet [colour = blue, size = 9]
"""


def _table(folder: Path, text: str) -> Dataset:
    (folder / "rows.csv").write_text(text)
    return cl.read(folder / "rows.csv")


def _fruit(folder: Path) -> Dataset:
    random, lines = Random(0), ["colour,grams,picked,blank,ripe"]
    for at in range(80):
        colour, grams = random.choice(["red", "green", "dark red"]), random.randint(1000, 1200)
        ripe = "yes" if colour != "green" and grams > 1060 else "no"
        lines.append(f"{colour},{grams if at % 17 else '?'},2020-01-{random.randint(10, 28)},,{ripe}")
    return _table(folder, "\n".join(lines))


@pytest.fixture(params=["table", "rows", "scenes", "tuples"])
def data(request: pytest.FixtureRequest, tmp_path: Path) -> Dataset:
    if request.param == "table":
        return _fruit(tmp_path)
    return cl.read(_ARCH) if request.param == "scenes" else cl.parse(_ROWS if request.param == "rows" else _FAMILY)


def test_it_learns_explains_saves_and_repeats(method: str, data: Dataset, tmp_path: Path) -> None:
    model = cl.learn(data, method=method)
    count, errors = model.score(data)
    assert errors <= count // 10
    verdicts = model.classify_all(data)
    assert all(verdict.reason for verdict in verdicts)
    assert [verdict.prediction for verdict in verdicts] == model.predict(data).tolist()

    model.save(tmp_path / "one.concept")
    loaded = cl.load(tmp_path / "one.concept")
    assert str(loaded) == str(model)
    assert loaded.predict(data).tolist() == model.predict(data).tolist()
    assert all(verdict.reason for verdict in loaded.classify_all(data))

    cl.learn(data, method=method).save(tmp_path / "two.concept")
    assert (tmp_path / "one.concept").read_text() == (tmp_path / "two.concept").read_text()


@pytest.mark.parametrize(
    "text",
    ["a,b,c\n1,x,yes", "a,b,c\n1,x,no", "a,b,c\n1,x,yes\n2,y,yes", "a,b,c\n,,yes\n,,yes", "a,b,c\n,x,yes\n,y,no"],
)
def test_one_row_one_class_or_a_blank_column(method: str, text: str, tmp_path: Path) -> None:
    data = _table(tmp_path, text)
    cl.learn(data, method=method).save(tmp_path / "model.concept")
    assert cl.load(tmp_path / "model.concept").score(data) == (len(data), 0)


def test_it_learns_one_example_at_a_time(method: str) -> None:
    model, examples = cl.Model(method), [example for example in cl.parse(_ROWS) if example.label is not None]
    assert all(model.observe(example) for example in examples)
    assert model.score(examples) == (4, 0)
