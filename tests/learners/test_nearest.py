from pathlib import Path

import numpy as np
import pytest

import conceptlearn as cl
from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.dataset import Dataset
from conceptlearn.hypotheses.nearest.rows import Rows


def _table(path: Path, *lines: str) -> Dataset:
    path.write_text("\n".join(lines))
    return cl.read(path)


def test_the_shortlist_loses_no_neighbour() -> None:
    random, size = np.random.default_rng(0), 700
    amounts, few, many = (random.integers(top, size=size).astype(np.int32) for top in (11, 3, 80))
    columns: dict[str, Column] = {
        "amount": Numeric(amounts.astype(float) + 1e9),
        "few": Nominal(tuple("abc"), few),
        "many": Nominal(tuple(f"v{at}" for at in range(80)), many),
    }
    rows = Rows(columns, size)
    squares = np.square(amounts[:, None] - amounts) + 100 * (few[:, None] != few) + 100 * (many[:, None] != many)
    ((_, found),) = rows.neighbours(rows.cells, np.arange(size), 5)
    wanted = np.argwhere(squares <= np.sort(squares)[:, 4:5]).tolist()
    assert sorted(np.column_stack([found.asked, found.kept]).tolist()) == wanted


@pytest.mark.parametrize("outcomes", [("cat", "dog", "007", "eel"), (1.5, 2.5, 40, 7)])
def test_classes_and_numbers_are_saved_observed_and_retracted(outcomes: tuple[object, ...], tmp_path: Path) -> None:
    lines = [f"{at * 10},{outcome}" for at, outcome in enumerate(outcomes)]
    data, late = _table(tmp_path / "a.csv", "x,y", *lines[:3]), _table(tmp_path / "b.csv", "x,y", lines[3])
    cl.learn(data, method="nearest").save(tmp_path / "model.concept")
    model = cl.load(tmp_path / "model.concept")
    assert model.predict(data).tolist() == list(outcomes[:3])
    assert "a.csv:4" in model.classify(late.examples[0]).reason
    model.observe(late.examples[0])
    assert model.predict(late).tolist() == [outcomes[3]]
    model.retract(late.examples[0].name)
    assert model.predict(late).tolist() == [outcomes[2]]


def test_another_method_can_take_over_the_saved_rows(tmp_path: Path) -> None:
    data = _table(tmp_path / "a.csv", "x,y", "a,cat", "b,dog", "c,eel")
    cl.learn(data, method="nearest").save(tmp_path / "model.concept")
    for method in "perceptron", "nearest":
        assert cl.load(tmp_path / "model.concept").resumed(method).score(data) == (3, 0)


def test_the_neighbours_vote() -> None:
    data = cl.parse("positive p a [x = 0]; negative p b [x = 2]; negative p c [x = 3]; ask p [x = 0.5]")
    assert cl.learn(data, method="nearest").predict(data)[-1]
    verdict = cl.learn(data, method="nearest", neighbours=3).classify(data.examples[-1])
    assert verdict.reason.startswith("2 of the 3 nearest examples say no: a (yes")


def test_values_among_the_arguments_count() -> None:
    data = cl.parse("positive p(1, a); negative p(2, b)")
    assert cl.learn(data, method="nearest").score(data) == (2, 0)


def test_scenes_go_by_structure_and_kinds_not_by_names() -> None:
    data = cl.parse("""
        kind block: brick, wedge
        positive p stack { a: brick; b: ball; on(a, b) }
        negative p upturned { a: brick; b: ball; on(b, a) }
        ask p { b: wedge; a: ball; on(b, a) }
    """)
    verdict = cl.learn(data, method="nearest").classify(data.examples[-1])
    assert verdict.reason == "the nearest example is stack (yes, at distance 2)"
