import operator
from dataclasses import replace
from importlib.resources import files
from itertools import permutations
from pathlib import Path

import networkx as nx
import pytest

import conceptlearn as cl
from benchmarks.inputs import crowds
from conceptlearn.core.description import Description
from conceptlearn.search import node

ARCH = (files("conceptlearn.examples") / "arch.concept").read_text(encoding="utf-8")
ARCH_MODEL = """concept arch {
  must supports(?left, ?top)
  must supports(?right, ?top)
  must not touches(?left, ?right)
  usually ?left, ?right: brick [pose = upright]
  usually ?top: block [pose = sideways]
}

kind block: brick, wedge
attribute pose: upright, sideways
link touches: symmetric"""


def learned(text, **options):
    return cl.learn(cl.parse(text), method="near-miss", **options)


def lines(text):
    return [line.strip() for line in str(learned(text)).split("\n\n")[0].splitlines()[1:-1]]


def answers(text):
    data = cl.parse(text)
    model = cl.learn(data, method="near-miss")
    return [model.classify(example).answer for example in data if example.label is None]


def test_the_arch_is_the_same_in_all_orders():
    *lesson, question = cl.parse(ARCH)
    for order in permutations(lesson):
        model = cl.Model("near-miss")
        for example in order:
            model.observe(example)
        assert str(model) == ARCH_MODEL
        assert [model.classify(e).answer for e in [*lesson, question]] == ["yes", "no", "no", "yes", "maybe"]


def test_the_arch_is_told_with_winstons_operators():
    steps = learned(ARCH, trace=True).steps
    assert [(step.example.name, step.operator) for step in steps] == [
        ("arch-1", "start"),
        ("not-arch-2", "require-link"),
        ("not-arch-2", "require-link"),
        ("not-arch-3", "forbid-link"),
        ("arch-4", "climb-tree"),
    ]
    assert steps[3].differences == ("it has touches(left, right)",)


def test_with_no_taxonomy_the_top_is_a_brick_or_a_wedge():
    plain = "\n".join(line for line in ARCH.splitlines() if not line.startswith("kind"))
    assert "usually ?top: brick | wedge [pose = sideways]" in lines(plain)


def test_the_reason_names_the_parts():
    data = cl.parse(ARCH)
    verdict = cl.learn(data, method="near-miss").classify(data.examples[2])
    assert verdict.binding["top"] == "top"
    assert "must not touches(?left, ?right)" in verdict.reason


@pytest.mark.parametrize(
    ("lesson", "expected"),
    [
        ("positive c { a: brick }; negative c { a: wedge }", ["must ?a: brick"]),
        ("positive c { a: brick }; negative c { a: brick & toy }", ["must not ?a: toy", "usually ?a: brick"]),
        (
            "positive c { a [h = 2] }; positive c { a [h = 4] }; negative c { a [h = 7] }",
            ["must ?a [h < 7]", "usually ?a [h <= 5] else guess no", "usually ?a [h in 2..4]"],
        ),
        ("positive c { on(a, b); near(a, b) }; positive c { on(a, b) }", ["usually on(?a, ?b)"]),
        ("attribute k: x, y; positive c [k = x, j = z]; positive c [k = y, j = z]", ["usually [j = z]"]),
        ("kind warm: red, orange; positive c [k = red]; positive c [k = orange]", ["usually [k = warm]"]),
        ("positive c [on = 2020-03-01]; positive c [on = 2020-01-05]", ["usually [on in 2020-01-05..2020-03-01]"]),
        ("positive c [h = 2, k = x]; positive c [h = ?, k = x]", ["usually [h = 2, k = x]"]),
        ("positive c { a: cup; on(a, table) }; positive c { b: cup; on(b, table) }; table: desk", None),
        (
            "positive c { a: brick; b: wedge; on(b, a) }; negative c { a: brick; b, d: wedge; on(b, a); on(d, b) }",
            ["must on(?b, ?a)", "must not on(?other, ?b)", "must ?a: brick", "usually ?b: wedge"],
        ),
    ],
)
def test_small_lessons(lesson, expected):
    assert lines(lesson) == (expected or ["usually on(?a, table)", "usually ?a: cup"])


def test_a_negative_with_several_differences_waits_until_it_is_settled():
    lesson = "positive c { a: cup [size = big, colour = red] }; negative c { a: cup [size = small, colour = blue] }"
    questions = "; ask c { a: cup [size = small, colour = red] }; ask c { a: cup [size = big, colour = blue] }"
    assert "must one of { ?a [colour = red]; ?a [size = big] }" in lines(lesson)
    assert answers(lesson + questions) == ["maybe", "maybe"]
    assert answers(f"{lesson}; positive c {{ a: cup [size = big, colour = blue] }}{questions}") == ["no", "yes"]


def test_two_extra_links_of_different_names_are_not_both_forbidden():
    lesson = "positive c p { a: brick; b: wedge; on(b, a) }; negative c like p { glued(a, b); nailed(a, b) }"
    assert "must one of { not glued(?a, ?b); not nailed(?a, ?b) }" in lines(lesson)


def test_a_positive_that_no_description_takes_in_starts_an_alternative():
    model = learned(
        """positive c { a: brick [colour = red] }; negative c { a: brick [colour = blue] }
        negative c { a: wedge [colour = red] }; positive c { a: wedge [colour = blue] }""",
        trace=True,
    )
    assert len(model.blocks) == 2
    assert "add-alternative" in [step.operator for step in model.steps]


def test_a_negative_with_one_object_more_is_excluded_by_a_count():
    assert answers(
        """positive c { a, b: brick }; negative c { a, b, d: brick }
        ask c { x, y: brick }; ask c { w, x, y, z: brick }"""
    ) == ["yes", "no"]


def test_before_any_positive_everything_has_an_answer():
    data = cl.parse("negative c { a: brick }; negative c { a: wedge }; ask c { a: cone }")
    assert cl.Model().classify(data.examples[2]).answer == "maybe"
    assert cl.learn(data, method="near-miss").predict(data).tolist() == [False] * 3


def test_contradictions_are_named_and_leave_the_model_as_it_was():
    first, twin = cl.parse("positive c yes { on(a, b) }; negative c no { on(y, x) }")
    model = cl.learn([first], method="near-miss")
    before = str(model)
    with pytest.raises(cl.NoAnswer) as raised:
        model.observe(twin)
    assert raised.value.examples == ("yes", "no")
    assert (str(model), model.examples) == (before, [first])


def test_scenes_that_refinement_cannot_tell_apart_are_no_contradiction():
    def rings(label, *sizes):
        graph = nx.disjoint_union_all(map(nx.cycle_graph, sizes))
        return cl.Example.from_graph(graph, concept="c", label=label)

    lesson = [rings(True, 3, 3), rings(False, 6)]
    assert cl.learn(lesson, method="near-miss").predict(lesson).tolist() == [True, False]


def test_retracting_an_example_undoes_what_it_taught():
    model = learned(ARCH)
    model.retract("not-arch-3")
    assert "touches" not in str(model)
    with pytest.raises(cl.ConceptError, match="did you mean 'not-arch-2'"):
        model.retract("not-arch-3")


def test_learning_goes_on_from_a_hand_written_concept(tmp_path):
    model = cl.load(cl.parse("concept c { must on(?a, ?b); must ?b: desk; usually ?a: cup [h in 1..2] }"))
    lesson = cl.parse(
        "positive c { x: cup [h = 5]; y: desk; on(x, y) }; negative c { x: cat [h = 2]; y: desk; on(x, y) }"
    )
    resumed = cl.learn(lesson, resume=model)
    expected = "concept c { must on(?a, ?b); must ?b: desk; must ?a: cup; usually ?a [h in 1..5] }"
    assert resumed.blocks == list(cl.parse(expected).blocks)
    assert not model.examples
    resumed.save(tmp_path / "model.concept")
    assert cl.load(tmp_path / "model.concept").resumed().blocks == resumed.blocks


def test_every_concept_of_a_file_is_learned():
    data = cl.parse("positive a { x: cup }; negative a { x: cat }; positive b { x: cat }; negative b { x: cup }")
    assert cl.learn(data).predict(data).tolist() == [True, False, True, False]
    assert cl.learn(data, target="b").concepts == ["b"]


def test_an_observed_value_must_be_a_declared_one():
    graph = nx.DiGraph()
    graph.add_node("a", pose="uprihgt")
    with pytest.raises(cl.ConceptError, match="did you mean 'upright'"):
        learned(ARCH).observe(cl.Example.from_graph(graph, concept="arch", label=False))


def test_an_unknown_is_no_evidence_for_a_value():
    assert lines("positive c { a: cup [k = ?]; on(a, ?) }; negative c { a: cat [k = red] }") == ["must ?a: cup"]


def test_a_number_in_a_link_becomes_an_interval():
    lesson = "; ".join(
        f"{label} c {{ a: cup; b: desk; gap(a, b, {gap}) }}"
        for label, gap in [("positive", 1), ("positive", 3), ("negative", 9), ("ask", 2), ("ask", 12)]
    )
    assert answers(lesson) == ["yes", "no"]
    assert sum("gap(" in line for line in lines(lesson)) == 1


def test_a_lucky_reading_of_a_few_cluttered_scenes_loses_to_the_plain_one():
    lesson = (Path(__file__).parents[1] / "samples" / "mischief.concept").read_text(encoding="utf-8")
    model, questions = learned(lesson), [example for example in cl.parse(lesson) if example.label is None]
    assert model.predict(questions).tolist() == [True, False, False]
    assert model.size == 6


def test_a_hand_written_concept_gains_what_its_positives_share_and_keeps_its_musts():
    written = cl.load(cl.parse("concept c { must on(?a, ?b); must ?a: cup; must not glued(?a, ?b) }"))
    negative = "negative c n { a: cup; b: cat; on(a, b) }"
    resumed = cl.learn(cl.parse(f"positive c {{ a: cup; b: desk; on(a, b) }}; {negative}"), resume=written)
    assert [str(c) for c in resumed.blocks[0].marked(cl.Mark.MUST)] == [
        "on(?a, ?b)",
        "not glued(?a, ?b)",
        "?a: cup",
        "?b: desk",
    ]
    with pytest.raises(cl.NoAnswer, match="no positive shows"):
        cl.learn(cl.parse(negative), resume=written)


def test_a_declared_value_is_no_object_of_the_same_name():
    lesson = "attribute side: left, up; positive c { left: cup [side = left] }; negative c { left: cup [side = up] }"
    assert "must ?left [side = left]" in lines(lesson)


def test_a_positive_with_an_unknown_leaves_other_values_open():
    assert answers("positive c [k = ?]; negative c [k = blue]; ask c [k = green]; ask c [k = blue]") == ["yes", "no"]


def test_structure_comes_before_the_names_of_the_world():
    chain = "parent(a, b); parent(b, d); parent(x, y); parent(y, z); positive gp(a, d); negative gp(a, b); ask gp(x, z)"
    assert answers(chain) == ["yes"]


@pytest.mark.parametrize("relation", [operator.lt, operator.eq])
def test_two_objects_can_be_compared(relation):
    def example(label, i, j):
        return f"{label} c {{ a: cup [h = {i}]; b: cup [h = {j}]; on(a, b) }}"

    lesson = [example("positive" if relation(i, j) else "negative", i, j) for i in range(5) for j in range(5)]
    model = learned("\n".join(lesson))
    unseen = cl.parse("\n".join(example("ask", i, j) for i, j in [(7, 8), (8, 8), (9, 8)]))
    assert len(model.blocks) == 1
    assert model.predict(unseen).tolist() == [relation(i, 8) for i in (7, 8, 9)]


def test_questions_settle_each_usually():
    def is_arch(example):
        return truth.classify(example).answer == "yes"

    truth = cl.load(
        cl.parse("concept arch { must supports(?a, ?t); must supports(?b, ?t); must ?t [pose = sideways] }")
    )
    model = cl.learn(cl.parse(ARCH).examples[:1], method="near-miss")
    for _ in range(30):
        if question := model.suggest():
            assert model.classify(question).answer == "maybe"
            model.observe(replace(question, label=is_arch(question)))
    assert model.suggest() is None
    assert Description((), model.blocks[0].marked(cl.Mark.MUST)) == truth.blocks[0].whole


def test_a_crowd_is_extended_a_few_rows_at_a_time(monkeypatch):
    data = cl.parse(crowds(30))
    at_once = str(cl.learn(data))
    monkeypatch.setattr(node, "_ROWS_AT_ONCE", 1)
    assert str(cl.learn(data)) == at_once
    assert "on(" in at_once and "beside(" in at_once
