"""A version space that is read from its printed form votes as the one that has the examples."""

import random

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.hypotheses.version_space import rows, scenes
from conceptlearn.logic.indexing import indexed

KINDS = "kind warm: red, orange\nkind bright: warm, yellow\nkind fruity: orange, yellow\nkind block: brick, wedge\n"
VALUES = {
    "colour": ["red", "orange", "yellow", "blue", "warm"],
    "shape": ["round", "flat", "long"],
    "size": [1, 2, 3, 4, 5, 6],
    "weight": [0.5, 1.25, 2, 3.5, 7, 9.75],
    "day": ["2024-03-01", "2024-03-04", "2024-03-09", "2024-04-01"],
    "code": [1, 2, "x"],
}
DOMAINS = ["attribute shape: round, flat, long\n", "attribute size: 1..6\n", "link touches: symmetric\n", KINDS]


def cells(chance, names, blank=()):
    values = {name: "?" if name in blank or chance.random() < 0.1 else chance.choice(VALUES[name]) for name in names}
    said = [f"{name} = {value}" for name, value in values.items() if chance.random() < 0.97]
    return f"[{', '.join(said)}]" if said else ""


def row(chance, names, blank):
    return cells(chance, names, blank)


def scene(chance, names, blank):
    things = [f"{it}: {chance.choice(['brick', 'wedge', 'ball'])} {cells(chance, names[:2])}" for it in "ab"]
    return f"{{ {'; '.join([*things, *chance.sample(['touches(a, b)', 'on(a, b)', 'on(b, a)'], 2)])} }}"


def votes(model, questions):
    [space] = model.definitions.hypotheses
    index = indexed(list(questions), space.background.joined(questions.background))
    found = space.electorate.votes(index, space.electorate.answers(index, np.ones(index.size, bool))[1])
    return [share for vote in found for share in (vote.yes, vote.no)]


def check(example, seed):
    chance = random.Random(seed)
    names = chance.sample(list(VALUES), chance.randint(1, 4))
    blank = [name for name in names if chance.random() < 0.15]
    lesson = [it for it in DOMAINS if chance.random() < 0.6]
    lesson += [f"positive t {example(chance, names, blank)}\n" for _ in range(chance.randint(1, 3))]
    lesson += [f"negative t {example(chance, names, ())}\n" for _ in range(chance.randint(0, 5))]
    try:
        model = cl.learn(cl.parse("".join(lesson)), method="version-space")
    except cl.NoAnswer:
        reject()
    questions = cl.parse("".join(f"ask t {example(chance, names, ())}\n" for _ in range(25)))
    printed = cl.load(cl.parse(str(model)))
    for other in printed, cl.load(cl.parse(str(printed))):
        pairs = zip(model.classify_all(questions), other.classify_all(questions), strict=True)
        assert all((a.answer, a.prediction) == (b.answer, b.prediction) for a, b in pairs), str(model)
        assert votes(other, questions) == pytest.approx(votes(model, questions)), str(model)


@pytest.mark.parametrize("example", [row, scene])
@settings(max_examples=25)
@given(seed=st.integers(0, 2**32))
def test_the_rebuilt_vote_is_the_vote(example, seed):
    check(example, seed)


@pytest.mark.parametrize(("example", "space"), [(row, rows.RowSpace), (scene, scenes.SceneElectorate)])
@settings(max_examples=8)
@given(seed=st.integers(0, 2**32))
def test_so_is_the_estimate_for_a_space_too_large_to_count(example, space, seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(space.__init__, "__defaults__", (*space.__init__.__defaults__[:-1], 0))
        check(example, seed)


def test_a_blank_in_a_negative_prints_as_plain_tests(tmp_path):
    (tmp_path / "t.csv").write_text("colour,size,t\nred,3,yes\nred,5,yes\nred,,no\nblue,4,no\n")
    text = str(cl.learn(cl.read(tmp_path / "t.csv")))
    assert "must one of { [size >= 3]; [size <= 5] }" in text
    assert "# G: [colour = red]; any test of size" in text
    assert "?value" not in text


def test_lines_that_no_version_space_prints_are_refused():
    with pytest.raises(cl.InputError, match="not those that a version space prints"):
        cl.load(cl.parse("concept t { must not on(?a, ?b) }\nlearned t by version-space"))


@pytest.mark.parametrize("method", ["forest", "nearest"])
def test_a_printed_summary_is_refused_as_a_model(method, tmp_path):
    (table := tmp_path / "t.csv").write_text(
        "size,t\n" + "".join(f"{n},{'yes' if n > 9 else 'no'}\n" for n in range(30))
    )
    with pytest.raises(cl.InputError, match="print only a summary; save them with `learn -o FILE`"):
        cl.load(cl.parse(str(cl.learn(cl.read(table), method=method))))
