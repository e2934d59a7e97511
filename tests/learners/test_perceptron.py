from pathlib import Path
from random import Random

import pytest

import conceptlearn as cl
from conceptlearn.core.dataset import Dataset

_BOOK = {"weights": [-0.5, 0, 0.5, 0, -0.5], "threshold": 0.5, "rate": 0.1}
_MOVED = [-0.4, 0.1, 0.6, 0.1, -0.5]
_ARCH_ROW = "positive arch [e = 1, d = 1, c = 1, b = 1, a = 0]"


def _table(folder: Path, *lines: str) -> Dataset:
    (folder / "rows.csv").write_text("\n".join(lines))
    return cl.read(folder / "rows.csv")


def _weights(model: cl.Model) -> list[float]:
    return [term.amount for term in cl.parse(str(model).replace(" for yes", "")).saved.weights[0].terms]


def _reloaded(model: cl.Model, folder: Path) -> cl.Model:
    model.save(folder / "model.concept")
    return cl.load(folder / "model.concept")


@pytest.mark.parametrize("row", ["1,1,1,1,0,yes", "yes,yes,yes,yes,no,yes", None])
def test_the_textbook_update(row: str | None, tmp_path: Path) -> None:
    data = _table(tmp_path, "e,d,c,b,a,arch", row) if row else cl.parse(_ARCH_ROW)
    model = cl.learn(data, method="perceptron", trace=True, **_BOOK)  # type: ignore[arg-type]
    assert _weights(model) == _MOVED
    assert "become -0.4, 0.1, 0.6, 0.1, -0.5; threshold 0.5" in model.trace


def test_it_goes_on_after_loading(tmp_path: Path) -> None:
    model, example = (
        cl.Model("perceptron", weights="-0.5, 0, 0.5, 0, -0.5", threshold=0.5),
        cl.parse(_ARCH_ROW).examples[0],
    )
    model.observe(example)
    assert _weights(model) == _MOVED
    loaded = _reloaded(model, tmp_path)
    assert [loaded.observe(example)[0].operator for _ in range(2)] == ["update", "no change"]
    assert _weights(loaded) == [-0.3, 0.2, 0.7, 0.2, -0.5]


def test_many_classes_in_the_users_units_and_a_class_that_comes_later(tmp_path: Path) -> None:
    grams = Random(0).sample(range(90_000, 99_000), 120)
    rows = [f"{it},{'small' if it < 93_000 else 'middling' if it < 96_000 else 'large'}" for it in grams]
    data = _table(tmp_path, "grams,size", *rows)
    model = _reloaded(cl.learn(data, method="perceptron"), tmp_path)
    assert model.score(data)[1] <= 4
    assert "the heaviest terms are grams at" in model.classify(data.examples[0]).reason
    huge = _table(tmp_path, "grams,size", "120000,huge").examples[0]
    for _ in range(20):
        model.observe(huge)
    assert model.classify(huge).prediction == "huge"


def test_it_says_when_no_line_parts_the_classes(tmp_path: Path) -> None:
    model = cl.learn(
        _table(tmp_path, "a,b,xor", "0,0,0", "0,1,1", "1,0,1", "1,1,0"), method="perceptron", threshold=0.5
    )
    assert "No weights were found that fit every example" in model.notes[-1]


def test_hand_written_weights_are_a_model(tmp_path: Path) -> None:
    (tmp_path / "model.concept").write_text("weights p { 0.1 * [a or 1]; 0.2 if [b = x]; threshold 0.3 }")
    asks = cl.parse("ask p [a = ?, b = x]; ask p [a = 2, b = x]; ask p [a = 2, b = ?]")
    assert cl.load(tmp_path / "model.concept").predict(asks).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "1,2"}, "2 starting weights for 5 inputs"),
        ({"weights": "1,x"}, "numbers"),
        ({"rate": 0}, "above 0"),
    ],
)
def test_bad_options(options: dict[str, object], message: str) -> None:
    with pytest.raises(cl.ConceptError, match=message):
        cl.learn(cl.parse(_ARCH_ROW), method="perceptron", **options)  # type: ignore[arg-type]
