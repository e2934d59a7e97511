"""What rules derive is there for every learner to use."""

import pytest

import conceptlearn as cl
from conceptlearn.cli import run

each_method = pytest.mark.parametrize("method", ["near-miss", "version-space", "current-best"])

TABLE = "w,h,ok\n10,1,yes\n100,9,yes\n20,5,no\n50,8,no\n"
RULES = {
    "ratio": "rule ratio(?it, ?r) if [w = ?w, h = ?h], ?r = ?w / ?h",
    "dense": "rule dense(?it) if [w = ?w, h = ?h], ?w > 8 * ?h",
    "solid": "rule solid if [w = ?w, h = ?h], ?w > 8 * ?h",
}


@each_method
@pytest.mark.parametrize("name", RULES)
def test_rules_about_rows(method, name, tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    (tmp_path / "new.csv").write_text("h,w\n4,42\n4,21\n")
    (tmp_path / "rules.concept").write_text(RULES[name])
    cl.learn(cl.read(tmp_path / "t.csv", tmp_path / "rules.concept"), method=method).save(tmp_path / "m.concept")
    model = cl.load(tmp_path / "m.concept")
    assert name in str(model)
    assert model.predict(cl.read(tmp_path / "new.csv")).tolist() == ["yes", "no"]


@each_method
def test_a_derived_number_is_an_attribute(method):
    scenes = [("positive", 1, 20), ("positive", 24, 1), ("negative", 2, 2), ("negative", 3, 5), ("ask", 2, 11)]
    lines = [f"{label} sinks(a) {{ a [v = {v}, d = {d}] }}" for label, v, d in scenes]
    data = cl.parse("\n".join(["rule mass(?x, ?m) if ?x [v = ?v, d = ?d], ?m = ?v * ?d", *lines]))
    model = cl.learn(data, method=method)
    assert "mass" in str(model)
    assert model.predict(data).tolist() == [True, True, False, False, True]
    model.suggest()


@pytest.mark.parametrize(
    "model", [RULES["solid"].replace("solid", "ok"), RULES["solid"] + "\nconcept ok { must solid() }"]
)
def test_a_hand_written_rule_calculates_with_columns(model, tmp_path, capsys):
    (tmp_path / "t.csv").write_text(TABLE)
    (tmp_path / "m.concept").write_text(model)
    assert run(["classify", str(tmp_path / "m.concept"), str(tmp_path / "t.csv")]) == 0
    assert "4 of 4" in capsys.readouterr().err


def test_facts_that_only_a_rule_needs_are_missed():
    model = cl.load(cl.parse("rule kin(?x, ?y) if parent(?x, ?y); concept close(?x, ?y) { must kin(?x, ?y) }"))
    assert model.missing_links(cl.parse("ask close(ann, bo)")) == ["parent"]


def test_the_reason_for_a_derived_kind():
    data = cl.parse("rule big(?x) if ?x [v > 3]; concept c(?x) { must big(?x) }; ask c(a) { a [v = 1] }")
    assert "nothing shows big(a)" in cl.load(data).classify(data.examples[0]).reason


def test_a_declared_value_is_the_same_in_a_link():
    rules = "attribute suit: clubs, spades; rule follows(?c) if led(?s), suit(?c, ?s)"
    data = cl.parse(rules + "; ask follows(c) { led(clubs); c [suit = clubs] }")
    assert cl.load(data).predict(data).tolist() == [True]
    assert list(cl.query(data, "follows(?c)")) == [{"c": "c"}]


CRATE = "concept crate(?x) { must ?x: box; must exactly 2 ?y { inside(?y, ?x) } }"
PACKED = "\n".join(
    f"{'positive' if (kind, n) == ('box', 2) else 'negative'} packed {{ b: {kind} [code = {code}]; "
    + "; ".join(f"inside(o{at}, b)" for at in range(n))
    + " }"
    for kind, n, code in [("box", 2, code) for code in range(4)] + [("box", 1, 0), ("box", 3, 1), ("bag", 2, 2)]
)


@pytest.mark.parametrize("method", ["rules", "tree", "current-best"])
def test_a_resumed_hand_written_concept_is_kept_and_built_on(method, tmp_path):
    written = cl.load(cl.parse(CRATE))
    cl.learn(cl.parse(PACKED), resume=written, method=method).save(tmp_path / "m.concept")
    model = cl.load(tmp_path / "m.concept")
    assert written.blocks[0] in model.blocks and "crate" in str(model.definitions.conditions("packed"))
    asked = cl.parse("ask packed { c: box; inside(x, c); inside(y, c) }; ask packed { c: box; inside(x, c) }")
    assert model.predict(asked).tolist() == [True, False]


def test_a_hand_written_concept_passes_to_the_named_method_with_its_examples():
    written, data = cl.load(cl.parse("concept packed { must ?x: box }")), cl.parse(PACKED)
    assert cl.learn(data, resume=written, method="rules").method == "rules"
    model = written.resumed("current-best")
    model.observe(data.examples[0])
    assert model.method == "current-best"


def test_a_hand_written_concept_in_a_lesson_is_said_to_be_unused():
    def notes(text):
        return [note for note in cl.learn(cl.parse(f"{text}\n{PACKED}"), method="rules").notes if "not used" in note]

    assert notes(CRATE) == [
        "The hand-written concept crate is not used. To build on it, write it as a rule, or give it with --resume."
    ]
    assert notes("concept packed { must ?x: box }") == []
