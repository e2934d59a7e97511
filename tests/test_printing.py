"""What is printed reads back as a model that answers as the saved one does."""

from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl

EXAMPLES = Path(__file__).parent.parent / "examples"

KINDS = """
kind block: brick, wedge
kind toy: ball, doll
link touches: symmetric
link near: symmetric
positive p a { x: brick; y: ball; on(x, y) }
positive p b { x: wedge; y: ball; on(x, y) }
negative p c { x: ball; y: ball; on(x, y) }
negative p d { x: brick; y: ball; on(x, y); touches(y, x) }
"""
KINDS_ASKS = """
ask p { x: wedge; y: ball; on(x, y) }
ask p { x: wedge; y: ball; on(x, y); touches(y, x) }
ask p { x: wedge; y: ball; on(x, y); touches(x, y) }
ask p { x: ball; y: ball; on(x, y) }
"""
AGES = "\n".join(f"p{n} [age = {20 + 3 * n}]\n{'positive' if n > 7 else 'negative'} old(p{n})" for n in range(16))
RULED = """
kind heavy: iron, lead
link above: transitive
rule crushed(?x) if above(?y, ?x), ?y [stuff = heavy]
rule unused(?x) if above(?x, ?x)
""" + "\n".join(
    f"{label} broken(c) {{ a [stuff = {stuff}]; b, c [stuff = wood]; above(a, b); above({upper}, {lower}); n{n}: tag }}"
    for n in range(5)
    for label, stuff, upper, lower in [
        ("positive", "iron", "b", "c"),
        ("positive", "lead", "b", "c"),
        ("negative", "wood", "b", "c"),
        ("negative", "iron", "c", "b"),
    ]
)
RULED_ASKS = """
ask broken(c) { a [stuff = lead]; b, c [stuff = wood]; above(a, b); above(b, c) }
ask broken(c) { a [stuff = ?]; b, c [stuff = wood]; above(a, b); above(b, c) }
ask broken(a) { a [stuff = lead]; b, c [stuff = wood]; above(a, b); above(b, c) }
"""
THEORY = """
rule cup(?x) if open(?x), liftable(?x)
rule liftable(?x) if light(?x)
rule liftable(?x) if handled(?x)
positive cup(a) { a: open & light & china }
"""
THEORY_ASKS = "ask cup(a) { a: open & handled }; ask cup(a) { a: open & light }; ask cup(a) { a: open & light & china }"
METHODS = ["near-miss", "current-best", "rules", "tree", "genetic", "perceptron"]


def assert_alike(model, asks, tmp_path):
    model.save(tmp_path / "model.concept")
    forms = cl.load(tmp_path / "model.concept"), cl.load(cl.parse(str(model)))
    saved, printed = ([(it.answer, it.prediction) for it in form.classify_all(asks)] for form in forms)
    # Only the saved model has the rivals, which can turn a firm verdict into a maybe.
    has_rivals = bool(cl.read(tmp_path / "model.concept").saved.rivals)
    assert all(own in (it, ("maybe", it[1]) if has_rivals else it) for own, it in zip(saved, printed, strict=True))
    assert forms[1].predict(asks).tolist() == forms[0].predict(asks).tolist()
    return saved


def test_only_the_declarations_that_the_conditions_lead_to_are_printed(tmp_path):
    model = cl.learn(cl.parse(KINDS))
    assert str(model).endswith("}\n\nkind block: brick, wedge\nlink touches: symmetric")
    assert [answer for answer, _ in assert_alike(model, cl.parse(KINDS_ASKS), tmp_path)] == ["yes", "no", "no", "no"]


def test_printed_rules_guess_false_for_an_unknown_as_the_saved_ones_do(tmp_path):
    model = cl.learn(cl.parse(AGES))
    assert "\n" not in str(model)
    assert assert_alike(model, cl.parse("q [age = ?]; ask old(q)"), tmp_path) == [("maybe", False)]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("lesson", "asks"), [(KINDS, KINDS_ASKS), (RULED, RULED_ASKS)], ids=["kinds", "rules"])
def test_scenes(lesson, asks, method, tmp_path):
    model = cl.learn(cl.parse(lesson), method=method)
    assert_alike(model, cl.parse(asks), tmp_path)
    assert "unused" not in str(model)
    assert "positive" not in str(model)


@pytest.mark.parametrize("more", ["", "negative cup(a) { a: open & light }"], ids=["sound", "refuted"])
def test_an_explanation_carries_its_theory(more, tmp_path):
    assert_alike(cl.learn(cl.parse(THEORY + more)), cl.parse(THEORY_ASKS), tmp_path)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("classes", "positive"), [(("yes", "no", "no"), None), (("a", "b", "b"), "a"), (("yes", "no", "soon"), "yes")]
)
def test_tables(classes, positive, method, tmp_path):
    rows = [(a, colour, classes[0 if a > 3 else 1 + a % 2]) for a in range(8) for colour in ("red", "blue", "grey")]
    model = cl.learn(pd.DataFrame(rows, columns=["a", "colour", "class"]), method=method, positive=positive)
    assert_alike(model, pd.DataFrame({"a": [1, 5, None], "colour": ["red", None, "blue"]}), tmp_path)


def test_a_version_space_keeps_its_verdicts(tmp_path):
    data = cl.read(EXAMPLES / "enjoy-sport.concept")
    model = cl.learn(data, method="version-space")
    printed = cl.load(cl.parse(str(model))).classify_all(data)
    assert [it.answer for it in printed] == [it.answer for it in model.classify_all(data)]
    assert [it.prediction for it in printed] == model.predict(data).tolist()


def test_a_graph_keeps_its_names(tmp_path):
    bowed, others = ["violin", "viola", "cello"], ["guitar", "oud", "saw", "crotales", "dulcimer"]
    model = cl.learn(cl.read(EXAMPLES / "orchestra.ttl", positives=bowed, negatives=others, concept="Bowed"))
    assert_alike(model, cl.read(EXAMPLES / "orchestra.ttl"), tmp_path)
    assert "iri Bow " in str(model)
    assert "violin" not in str(model)


def test_a_python_function_is_asked_for():
    lesson = "\n".join(f"{'negative' if n % 3 else 'positive'} lucky({n})" for n in range(30))
    model = cl.learn(cl.parse(lesson).with_functions(triple=lambda n: n % 3 == 0))
    with pytest.raises(cl.InputError, match="needs a Python function for triple"):
        cl.load(cl.parse(str(model)))


def test_the_values_of_a_column_are_printed_only_where_they_can_change_an_answer(tmp_path):
    model = cl.learn(pd.DataFrame({"member": ["Y", "N"] * 10, "ok": ["yes", "no"] * 10}))
    assert str(model).endswith("}\n\ncolumn member: N, Y")
    answers = assert_alike(model, pd.DataFrame({"member": ["TRUE", "FALSE", "1", "0"]}), tmp_path)
    assert [prediction for _, prediction in answers] == ["yes", "no", "yes", "no"]
    assert str(cl.learn(pd.DataFrame({"sky": ["sunny", "rainy"] * 10, "ok": ["yes", "no"] * 10}))).endswith("}")


COLUMNS = [
    ["Y", "N"], ["yes", "no"], ["t", "f"], ["True", "False", "maybe"], ["N", "S", "E"], ["yes", "no", None],
    ["red", "Blue", "dark green"], ["red", "blue", None], ["NY", "CA", "NA"], ["AA", "Aa", "aa"], ["Co", "Fe", "Na"],
    ["02134", "10001", "00501"], ["02134", "2134", "x1"], ["iPhone", "Pixel", "n/a"],
]  # fmt: skip
STRANGERS = ["TRUE", "false", "1", "0", "t", "F", "y", "N", "Yes", "NO", "n/a", "NA", "-", "unknown", "other", None]
RESPELLINGS = [str, str.upper, str.lower, str.title, " {} ".format, lambda it: it.lstrip("0"), "{}.0".format]


@settings(max_examples=150, deadline=None)
@given(st.data(), st.sampled_from(COLUMNS), st.sampled_from(["rules", "tree", "near-miss", "perceptron"]))
def test_printed_and_saved_models_read_respelled_cells_alike(tmp_path_factory, data, values, method):
    chosen = data.draw(st.sets(st.sampled_from(values), min_size=1, max_size=len(values) - 1))
    rows = pd.DataFrame([(it, "good" if it in chosen else "bad") for it in values] * 10, columns=["x", "class"])
    try:
        model = cl.learn(rows, method=method, positive="good")
    except cl.NoAnswer:
        return
    cells = [respell(value) for value in filter(None, values) for respell in RESPELLINGS] + STRANGERS
    asks = pd.DataFrame({"x": data.draw(st.lists(st.sampled_from(cells), min_size=1, max_size=8)), "other": 1})
    assert_alike(model, asks, tmp_path_factory.mktemp("model"))
