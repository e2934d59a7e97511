from importlib.resources import files

import pytest

import conceptlearn as cl

STACK = (files("conceptlearn.examples") / "safe-to-stack.concept").read_text(encoding="utf-8")
FLIGHT = """
rule flies(?x) if bird(?x), not grounded(?x)
rule flies(?x) if ?x: plane
rule bird(?x) if ?x [covering = feathers]
rule grounded(?x) if ?x [wing = broken]
positive flies(a) { a [covering = feathers, weight = 1] }
positive flies(b) { b [covering = feathers, weight = 3] }
ask flies(jet) { jet: plane }
ask flies(c) { c [covering = feathers, weight = 2] }
ask flies(d) { d [covering = fur] }
"""
OSTRICH = "negative flies(e) { e [covering = feathers, weight = 90] }"


def answers(model, data):
    verdicts = model.classify_all(data)
    assert model.predict(data).tolist() == [verdict.prediction for verdict in verdicts]
    return [verdict.answer for verdict in verdicts]


def test_safe_to_stack():
    data = cl.parse(STACK)
    model = cl.learn(data)
    expected = "rule safe_to_stack(?x, ?y) if volume(?x, ?v), density(?x, ?d), ?v * ?d < 5, ?y: end_table"
    assert (model.method, model.rules) == ("explain", list(cl.parse(expected).background.rules))
    assert answers(model, data) == ["yes", "yes", "no"]


def test_the_printed_and_the_saved_model_keep_the_theory(tmp_path):
    data = cl.parse(FLIGHT)
    model = cl.learn(data)
    assert [rule.name for rule in cl.parse(str(model).split("\n\n")[0]).background.rules] == ["flies", "grounded"]
    model.save(tmp_path / "model.concept")
    assert "positive" not in (tmp_path / "model.concept").read_text()
    questions = cl.parse("\n".join(map(str, data)))
    assert answers(cl.load(tmp_path / "model.concept"), questions) == ["yes", "yes", "yes", "yes", "no"]
    assert answers(cl.load(cl.parse(str(model))), questions) == ["yes", "yes", "yes", "yes", "no"]


def test_a_theory_that_proves_a_negative_says_only_maybe(tmp_path):
    data = cl.parse(FLIGHT + OSTRICH)
    one_by_one = cl.learn(data.examples[:2])
    one_by_one.observe(data.examples[-1])
    cl.learn(data).save(tmp_path / "model.concept")
    for model in one_by_one, cl.load(tmp_path / "model.concept"):
        assert answers(model, data) == ["yes", "yes", "maybe", "yes", "no", "maybe"]
        assert model.score(data) == (3, 0)


def test_a_positive_with_no_proof_names_what_is_missing():
    with pytest.raises(cl.NoAnswer, match="covering"):
        cl.learn(cl.parse("rule flies(?x) if bird(?x); rule bird(?x) if ?x [covering = feathers]; positive flies(bat)"))
    assert "bat" in cl.learn(cl.parse(FLIGHT + "positive flies(bat)")).notes[-1]


def test_advice_is_unfolded_with_no_example():
    theory = cl.parse("\n".join(line for line in FLIGHT.splitlines() if line.startswith("rule")))
    assert len(cl.learn(theory, target="flies").rules) == 2


def test_hand_written_rules_are_a_model():
    data = cl.parse(FLIGHT + "ask bird(f) { f [covering = feathers] }")
    assert answers(cl.load(data), data) == ["yes", "yes", "yes", "yes", "no", "yes"]


def test_a_rule_about_the_example_itself():
    data = cl.parse(
        "rule hot if [t > 30]; rule dry(?it) if [rain = 0]; ask hot [t = 35]; ask dry [rain = 2]; ask dry [rain = 0]"
    )
    assert answers(cl.load(data), data) == ["yes", "no", "yes"]


def reloaded(model, folder):
    model.save(folder / "model.concept")
    return cl.load(folder / "model.concept")


def test_a_positive_after_loading_does_not_let_old_negatives_back_in(tmp_path):
    data, swan = cl.parse(FLIGHT + OSTRICH), cl.parse("positive flies(s) { s [covering = feathers, weight = 12] }")
    model = cl.learn(swan, resume=reloaded(cl.learn(data), tmp_path))
    assert (answers(model, swan), model.score(data)) == (["yes"], (3, 0))


def test_a_negative_after_loading_becomes_an_exception(tmp_path):
    model = reloaded(cl.learn(cl.parse(FLIGHT)), tmp_path)
    model.observe(cl.parse(OSTRICH).examples[0])
    data = cl.parse(FLIGHT + OSTRICH)
    assert answers(reloaded(model, tmp_path), data) == ["yes", "yes", "maybe", "yes", "no", "maybe"]


def test_the_theory_gives_the_reason_where_no_learned_head_fits():
    data = cl.parse("rule likes(?x, ?x) if vain(?x); vain(ann); positive likes(ann, ann); ask likes(bo, cy)")
    data = cl.parse(f"{data}\nrule likes(?x, ?y) if helps(?y, ?x)")
    assert "helps(cy, bo)" in cl.learn(data).classify(data.examples[-1]).reason
