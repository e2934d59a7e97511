"""What the default costs on long lessons, and what is not a result."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import conceptlearn as cl
from conceptlearn.learners.near_miss import learner as near_miss
from conceptlearn.learners.near_miss import sequential_covering
from conceptlearn.learners.near_miss.windowing import LONG_LESSON
from conceptlearn.learners.rules.learner import Rules
from conceptlearn.search.training_set import TrainingSet


def stacks(noise, count=LONG_LESSON):
    chance, lines = random.Random(0), []
    for n in range(count):
        kinds = chance.choices(["brick", "wedge", "ball"], k=3)
        label = (kinds[0] == "wedge") != (chance.random() < noise)
        parts = (f"{it}: {kind} [size = {chance.randrange(9)}]" for it, kind in zip("abc", kinds, strict=True))
        lines.append(f"{'positive' if label else 'negative'} p s{n} {{ {'; '.join(parts)}; on(a, b) }}")
    return cl.parse("\n".join(lines))


def test_a_long_noisy_lesson_is_never_searched_whole_by_near_miss(monkeypatch):
    def of_a_sample(examples, *rest):
        assert len(examples) < LONG_LESSON / 3, "the whole lesson was searched"
        return TrainingSet(examples, *rest)

    monkeypatch.setattr(near_miss, "TrainingSet", of_a_sample)
    data = stacks(0.1)
    assert str(cl.learn(data)) == str(cl.learn(data, method="rules"))


def test_a_long_clean_lesson_still_gets_near_miss():
    model = cl.learn(data := stacks(0))
    assert (model.method, model.score(data)) == ("near-miss", (LONG_LESSON, 0))


def test_a_short_noisy_lesson_goes_to_rules_before_alternatives_are_sought(monkeypatch):
    monkeypatch.setattr(sequential_covering, "TUNING", replace(sequential_covering.TUNING, work_to_show_promise=0))
    monkeypatch.setattr(
        sequential_covering.SequentialCovering, "_pruned", lambda *_: pytest.fail("alternatives were sought")
    )
    runs, learned = [], Rules.induce
    monkeypatch.setattr(Rules, "induce", lambda *args: runs.append(1) or learned(*args))
    model = cl.learn(data := stacks(0.25, 120))
    assert (model.method, len(runs)) == ("rules", 1)
    assert str(model) == str(cl.learn(data, method="rules"))


def test_a_clean_lesson_goes_back_to_near_miss_after_the_test_for_noise(monkeypatch):
    monkeypatch.setattr(sequential_covering, "TUNING", replace(sequential_covering.TUNING, work_to_show_promise=0))
    lines = (
        f"{'positive' if n % 4 < 2 else 'negative'} p s{n} {{ {['on', 'by', 'under', 'near'][n % 4]}(a, b) }}"
        for n in range(48)
    )
    model = cl.learn(data := cl.parse("\n".join(lines)))
    assert (model.method, model.score(data), model.limits) == ("near-miss", (48, 0), [])


def test_ids_do_not_crowd_out_a_value_that_only_negatives_have():
    lines = [
        f"{'negative' if n % 4 == 0 else 'positive'} safe {{ "
        + "; ".join(f"o{at} [serial = s{n}_{at}]" for at in range(20))
        + f"; x: cup; x [holds = {'poison' if n % 4 == 0 else f'drink{n % 30}'}] }}"
        for n in range(60)
    ]
    model = cl.learn(cl.parse("\n".join(lines)), method="near-miss")
    assert len(model.blocks) == 1
    assert "poison" in str(model)


@pytest.mark.parametrize("method", [None, "rules", "tree", "version-space", "near-miss"])
def test_a_table_of_ids_alone_has_no_result(method):
    frame = pd.DataFrame({"id": [f"row-{n}" for n in range(60)], "y": ["yes", "no", "no"] * 20})
    with pytest.raises((cl.NoAnswer, cl.InputError)):
        cl.learn(frame, method=method)


def test_a_table_of_one_class_has_no_result():
    with pytest.raises(cl.NoAnswer, match="every row has y = yes"):
        cl.learn(pd.DataFrame({"a": np.arange(40) % 7, "y": "yes"}))


def test_positives_with_nothing_in_common_have_no_result():
    with pytest.raises(cl.NoAnswer, match="holds of everything"):
        cl.learn(cl.parse("positive p [a = 1]; positive p [b = 2]"))


@pytest.mark.parametrize("method", ["tree", "forest", "perceptron", "nearest"])
@pytest.mark.parametrize(
    "lesson",
    [
        "positive p { a: brick; on(a, b) }; positive p { c: brick; on(c, d) }",
        "parent(a, b); parent(b, c); positive p(a, b); positive p(b, c)",
        "positive p [a = 1]; positive p [a = 2]",
    ],
)
def test_a_method_that_needs_negatives_refuses_positives_alone(lesson, method):
    with pytest.raises(cl.NoAnswer, match="would say yes to everything"):
        cl.learn(cl.parse(lesson), method=method)


def test_a_genetic_search_gives_no_rule_that_holds_of_everything():
    with pytest.raises(cl.NoAnswer, match="no negative example"):
        cl.learn(cl.parse("positive p { a: brick }; positive p { on(c, d) }"), method="genetic")


def test_a_constant_tree_on_scenes_is_called_one():
    lesson = "\n".join(f"{'positive' if n % 4 else 'negative'} p s{n} {{ on(a, b) }}" for n in range(24))
    assert any("better than chance" in note for note in cl.learn(cl.parse(lesson), method="tree").notes)


@pytest.mark.parametrize("method", [None, "current-best"])
def test_a_list_of_the_examples_own_tags_is_no_result(method):
    lesson = "\n".join(f"{'positive' if n % 3 else 'negative'} p [tag = t{n}]" for n in range(30))
    with pytest.raises(cl.NoAnswer, match="--ignore tag"):
        cl.learn(cl.parse(lesson), method=method)


def test_an_examples_own_argument_is_no_result():
    lesson = "a, b, e, f: person; parent(a, b); positive p(a); positive p(e); negative p(b); negative p(f)"
    with pytest.raises(cl.NoAnswer, match="does not name the example p"):
        cl.learn(cl.parse(lesson), method="near-miss")


def test_a_constant_is_called_one():
    frame = pd.DataFrame({"a": np.arange(200) % 2, "y": np.where(np.arange(200) // 2 % 5, "no", "yes")})
    assert any("better than chance" in note for note in cl.learn(frame).notes)
