"""Winston's definition against the quantified ones, and the verdicts that their rivals allow."""

from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import conceptlearn as cl
from benchmarks.everyday.development import CONCEPTS
from benchmarks.everyday.scoring import shares
from benchmarks.everyday.tasks import GeneratedTask

LESSONS = Path(__file__).parents[1] / "faults" / "lessons"
TASKS = {concept.name: GeneratedTask(concept, 40) for concept in CONCEPTS}


def musts(model):
    return [line.strip() for line in str(model).splitlines() if line.startswith("  must")]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("flush", "must all ?x have the same suit"),
        ("fullhouse", "must every ?x { ?x [rank = ?rank]; ?y [rank = ?rank]; ?x != ?y }"),
        ("inside", "must every ?x: triangle { inside(?x, ?y); ?y: circle }"),
        ("layered", "must ?s1, ?s2: column"),
        ("more", "must more ?x: square than ?y: circle"),
        ("pair", "must ?c2 [rank = ?x]"),
        ("phish", "must ?s [domain != ?y]"),
        ("straight", "must all ?x have different rank"),
    ],
)
def test_a_lesson_gives_the_concept_that_it_plainly_teaches(name, line):
    data = cl.read(LESSONS / f"{name}.concept")
    model = cl.learn(data)
    assert line in musts(model)
    assert len(musts(model)) <= 6
    questions = [example for example in data if example.label is None]
    assert [it.answer for it in model.classify_all(questions)] == [it.name.rpartition("-")[2] for it in questions]


@pytest.mark.parametrize("name", ["children-minded", "one-keeper", "overloaded", "way-to-sea", "dead-end", "in-order"])
def test_an_everyday_concept_is_learned_from_twenty_examples(name):
    task = TASKS[name]
    accuracy, firm, firm_and_wrong = shares(cl.learn(task.lesson(1, 20)).classify_all(task.test), task.test.examples)
    assert accuracy >= 0.95 and firm >= 0.7 and not firm_and_wrong


def test_a_maybe_gives_the_guess_and_the_rival_reading():
    data = cl.parse(
        """positive c { a, b: cup }; positive c { a, b: cup; d: jug }; positive c { a, b: cup; d, e: jug }
        negative c { a: cup }; negative c { a: cup; d: jug }; negative c { a: cup; d, e: jug }
        ask c { a, b, f: cup }"""
    )
    verdict = cl.learn(data).classify(data.examples[-1])
    assert verdict.answer == "maybe"
    assert str(verdict).startswith("maybe (best guess: yes): every condition is met")
    assert "but the examples also fit `" in verdict.reason


def test_a_total_within_the_gap_between_the_examples_is_undecided():
    def basket(label, *prices):
        return f"{label} dear {{ {'; '.join(f'i{n}: item [price = {it}]' for n, it in enumerate(prices))} }}\n"

    dear = [(70,), (30, 40), (20, 25, 30), (10, 20, 20, 25), (5, 80), (35, 35), (15, 15, 15, 15, 15)]
    cheap = [(50,), (10, 40), (20, 5, 20), (10, 10, 15, 12), (5, 5, 5, 5, 5), (45, 2), (30,)]
    asked = [(10, 15), (25, 33), (31, 32), (40, 45)]
    parts = ("positive", dear), ("negative", cheap), ("ask", asked)
    data = cl.parse("".join(basket(label, *prices) for label, baskets in parts for prices in baskets))
    verdicts = cl.learn(data).classify_all(data.examples[-4:])
    assert [(it.answer, it.prediction) for it in verdicts] == [
        ("no", False),
        ("maybe", False),
        ("maybe", True),
        ("yes", True),
    ]


def test_a_saved_model_keeps_its_doubts_and_the_printed_one_its_predictions(tmp_path):
    task = TASKS["tanker-apart"]
    model = cl.learn(task.lesson(1, 10))
    model.save(tmp_path / "model.concept")
    verdicts = model.classify_all(task.test)
    assert any("also fit" in verdict.reason for verdict in verdicts)
    again = cl.load(tmp_path / "model.concept").classify_all(task.test)
    assert [(it.answer, it.prediction) for it in again] == [(it.answer, it.prediction) for it in verdicts]
    assert "rival" not in str(model)
    assert cl.load(cl.parse(str(model))).predict(task.test).tolist() == [it.prediction for it in verdicts]


def test_a_wrong_label_among_forty_is_named_and_not_learned():
    task = TASKS["one-keeper"]
    first, *others = (lesson := task.lesson(1, 40)).examples
    model = cl.learn(replace(lesson, examples=(replace(first, label=not first.label, own_name="slip"), *others)))
    assert musts(model) == ["must exactly 1 ?x: keeper"]
    assert any("does not fit slip" in note for note in model.notes)


@pytest.mark.parametrize("size", [20, 80])
def test_labels_that_mean_nothing_get_a_warning_and_few_firm_verdicts(size):
    task, chance = TASKS["one-keeper"], Random(1)
    lesson = task.lesson(1, size)
    labels = chance.sample([it.label for it in lesson.examples], size)
    examples = tuple(replace(it, label=label) for it, label in zip(lesson.examples, labels, strict=True))
    model = cl.learn(replace(lesson, examples=examples), method="near-miss")
    assert any("by chance" in note or "Only a list" in note for note in model.notes)
    assert shares(model.classify_all(task.test), task.test.examples)[1] <= 0.2


def test_a_lesson_of_single_values_says_that_only_a_list_fits():
    names = ["ash", "oak", "elm", "yew", "fir", "bay", "box", "fig"]
    model = cl.learn(
        cl.parse(
            "\n".join(f"{'positive' if n % 2 else 'negative'} c {{ t [name = {it}] }}" for n, it in enumerate(names))
        )
    )
    assert any("Only a list of the positives" in note for note in model.notes)


def test_any_of_an_attributes_several_values_can_be_asked_for():
    def party(label, *guests):
        facts = (f"g{n}: guest [speaks = {it}]" for n, tongues in enumerate(guests) for it in tongues.split())
        return f"{label} c {{ {'; '.join(facts)} }}\n"

    positives = [["dutch thai"], ["thai", "czech thai"], ["czech dutch thai", "dutch thai", "thai"], ["thai", "thai"]]
    negatives = [["dutch"], ["thai", "czech"], ["czech dutch thai", "dutch", "thai"], ["czech thai", "czech dutch"]]
    lesson = [party("positive", *it) for it in positives] + [party("negative", *it) for it in negatives]
    assert musts(cl.learn(cl.parse("".join(lesson)))) == ["must every ?x { ?x [speaks = thai] }"]


def test_the_one_negatives_own_value_is_not_taken_for_the_concept():
    labelled = ("positive", "ash"), ("positive", "oak"), ("negative", "elm"), ("ask", "yew")
    data = cl.parse("\n".join(f"{label} c {{ t [name = {name}] }}" for label, name in labelled))
    assert cl.learn(data).classify(data.examples[-1]).answer == "maybe"


def test_a_list_of_the_positives_is_firm_on_the_examples_alone(tmp_path):
    labelled = {"positive": "owl van fig pen", "negative": "cat bus nut ink", "ask": "elk"}
    data = cl.parse("\n".join(f"{label} c {{ a: {it} }}" for label, kinds in labelled.items() for it in kinds.split()))
    model = cl.learn(data)
    model.save(tmp_path / "model.concept")
    assert any("Only a list of the positives" in note for note in model.notes)
    for form in model, cl.load(tmp_path / "model.concept"):
        assert [it.answer for it in form.classify_all(data)] == ["yes"] * 4 + ["no"] * 4 + ["maybe"]


def test_an_attribute_may_have_the_concepts_name():
    task = TASKS["young-side"]
    lesson = cl.parse(task.text("train-1", 20).replace("wanted", "age"))
    assert musts(cl.learn(lesson)) == musts(cl.learn(task.lesson(1, 20)))


def test_the_one_example_that_needs_a_further_condition_is_named():
    sizes = [2, 1, 2, 3, 2, 4, 2, 1, 2, 3, 2, 4, 2, 1, 2, 3, 2, 4, 2]
    lesson = [
        f"{'positive' if n == 2 else 'negative'} c {{ {', '.join('abde'[:n])}: cup [h = {at}] }}"
        for at, n in enumerate(sizes)
    ]
    model = cl.learn(cl.parse("\n".join([*lesson, "positive c slip { a: cup [h = 10] }"])))
    assert any("slip" in note and "Check its label" in note for note in model.notes)
