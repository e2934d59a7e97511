"""What every method promises, on a table, on rows written as text, on scenes and on tuples."""

import json
import pickle
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import conceptlearn as cl
from conceptlearn.learners.registry import METHODS

pytestmark = pytest.mark.parametrize("method", METHODS)

ARCH = Path(__file__).parents[1] / "samples" / "arch.concept"
FAMILY = """
parent(ann, bob); parent(bob, cy); parent(bob, di); parent(eve, fay); parent(fay, gus); parent(gus, hal)
ann: woman; eve: woman; fay: woman; di: woman; bob: man; gus: man; cy: man; hal: man
positive mother(ann, bob); positive mother(eve, fay); positive mother(fay, gus)
negative mother(bob, cy); negative mother(gus, hal); negative mother(eve, hal); negative mother(ann, cy)
negative mother(bob, di); negative mother(di, bob)
ask mother(hal, eve)
"""
ROWS = """
positive sweet a [colour = red, size = 3]; positive sweet b [colour = red, size = ?]
negative sweet c [colour = green, size = 3]; negative sweet d [colour = green]; ask sweet [colour = blue, size = 9]
"""
THEORIES = {
    "table": "rule ripe if [colour = red, grams > 1060]",
    "rows": "rule sweet if [colour = red]",
    "scenes": "rule arch if supports(?a, ?c), supports(?b, ?c), ?a != ?b, not touches(?a, ?b)",
    "tuples": "rule mother(?x, ?y) if parent(?x, ?y), ?x: woman",
}
"""For the one method that needs a domain theory."""


def fruit():
    random, lines = Random(0), ["colour,grams,picked,blank,ripe"]
    for at in range(80):
        colour, grams = random.choice(["red", "green", "dark red"]), random.randint(1000, 1200)
        ripe = "yes" if colour == "red" and grams > 1060 else "no"
        lines.append(
            f"{colour},{grams if at % 17 or colour == 'red' else '?'},2020-01-{random.randint(10, 28)},,{ripe}"
        )
    return "\n".join(lines)


def read(folder, method, form, text=None):
    texts = {"table": fruit(), "rows": ROWS, "scenes": ARCH.read_text(), "tuples": FAMILY}
    lesson, theory = folder / ("rows.csv" if form == "table" else "lesson.concept"), folder / "theory.concept"
    lesson.write_text(text or texts[form])
    theory.write_text(THEORIES[form])
    return cl.read(lesson, theory) if method == "explain" else cl.read(lesson)


@pytest.fixture(params=THEORIES)
def data(request, tmp_path, method):
    data = read(tmp_path, method, request.param)
    if (method, request.param) == ("version-space", "scenes"):
        # Its conjunctions cannot forbid a link, as this near miss requires.
        return replace(data, examples=[example for example in data if example.name != "not-arch-3"])
    return data


def answers(model, data):
    return [(verdict.answer, verdict.prediction) for verdict in model.classify_all(data)]


def test_it_fits_explains_and_repeats(method, data):
    model = cl.learn(data, method=method)
    count, errors = model.score(data)
    assert errors <= count // 10
    assert (model.method, model.concepts) == (method, data.concepts)
    verdicts = model.classify_all(data)
    assert all(verdict.reason for verdict in verdicts)
    assert [verdict.prediction for verdict in verdicts] == model.predict(data).tolist()
    assert model.size > 0 and model.in_words() and json.dumps(model.report())
    assert str(cl.learn(data, method=method, trace=True)) == str(model)


def test_its_copies_answer_alike(method, data, tmp_path):
    model = cl.learn(data, method=method)
    model.save(tmp_path / "one.concept")
    for copy in cl.load(tmp_path / "one.concept"), model.resumed(), pickle.loads(pickle.dumps(model)):
        assert str(copy) == str(model)
        assert answers(copy, data) == answers(model, data)
        assert all(verdict.reason for verdict in copy.classify_all(data))
    cl.learn(data, method=method).save(tmp_path / "two.concept")
    assert (tmp_path / "one.concept").read_text() == (tmp_path / "two.concept").read_text()


@pytest.mark.parametrize(
    "text",
    ["a,b,c\n1,x,yes", "a,b,c\n1,x,no", "a,b,c\n1,x,yes\n2,y,yes", "a,b,c\n,,yes\n,,yes", "a,b,c\n,x,yes\n,y,no"],
)
def test_one_row_one_class_or_a_blank_column(method, text, tmp_path):
    data = read(tmp_path, method, "table", text)
    if method == "explain":
        with pytest.raises(cl.InputError, match="needs rules for 'c'"):
            cl.learn(data, method=method)
    elif "no" not in text and (method == "current-best" or (method == "near-miss" and "x" not in text)):
        with pytest.raises(cl.NoAnswer, match="holds of everything"):
            cl.learn(data, method=method)
    else:
        cl.learn(data, method=method).save(tmp_path / "model.concept")
        assert cl.load(tmp_path / "model.concept").score(data) == (len(data), 0)


def test_it_learns_one_example_at_a_time(method, tmp_path):
    examples = [example for example in read(tmp_path, method, "rows") if example.label is not None]
    model = cl.Model(method)
    assert all(model.observe(example) for example in examples)
    assert model.score(examples) == (4, 0)


def test_a_refused_example_leaves_the_model_as_it_was(method, tmp_path):
    data = read(tmp_path, method, "rows")
    model = cl.learn(data, method=method)
    before = str(model), model.examples
    with pytest.raises(cl.InputError, match="no label"):
        model.observe(data.examples[-1])
    assert (str(model), model.examples) == before


def test_a_retracted_example_is_as_if_it_had_never_been_seen(method, tmp_path):
    data = read(tmp_path, method, "rows")
    model = cl.learn(data, method=method)
    model.retract("d")
    assert str(model) == str(cl.learn([example for example in data if example.name != "d"], method=method))


def test_retract_and_relabel_ask_for_a_name_if_they_are_given_an_example(method):
    data = cl.parse("positive c one [n = 1]; negative c two [n = 2]")
    model = cl.Model(method)
    with pytest.raises(cl.InputError, match="retract takes an example's name, not Example; pass 'one'"):
        model.retract(data.examples[0])
    with pytest.raises(cl.InputError, match="relabel takes an example's name"):
        model.relabel(data.examples[0], False)
