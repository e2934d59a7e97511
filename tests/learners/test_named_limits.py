"""A limit is named in the notes when it cuts a search short, and only then. Each test lowers one."""

import random

import numpy as np
import pandas as pd
import pytest

import conceptlearn as cl
from conceptlearn.learners.current_best import BacktrackingTuning
from conceptlearn.learners.near_miss.search import searched_blocks
from conceptlearn.learners.near_miss.tuning import CoveringTuning
from conceptlearn.model.selection import MethodSelector
from conceptlearn.search.budget import Budget
from conceptlearn.search.training_set import TrainingSet


def numbers(label, rows=300, columns=3):
    cells = np.random.default_rng(0).random((rows, columns)).round(4)
    return pd.DataFrame(cells, columns=[f"x{at}" for at in range(columns)]).assign(y=label(cells))


def classes(is_yes, **size):
    return numbers(lambda x: np.where(is_yes(x), "yes", "no"), **size)


def corner():
    return classes(lambda x: (x > 0.3).all(axis=1))


def noisy():
    return classes(lambda x: (x[:, 0] > 0.5) != (np.arange(len(x)) % 20 == 0))


def diagonal():
    return classes(lambda x: x[:, 0] > x[:, 1])


def parity():
    return classes(lambda x: (x > 0.5).sum(axis=1) % 2 == 0)


def total():
    return numbers(lambda x: x.sum(axis=1))


def towns():
    return pd.DataFrame({"town": [f"t{n % 8}" for n in range(160)], "y": ["yes", "no"] * 80})


def noisy_towns():
    return towns().assign(y=["yes" if (n % 2 == 0) != (n % 23 == 0) else "no" for n in range(160)])


def towns_or_size():
    cells = [(town, size) for town in range(6) for size in range(4)]
    labels = ["positive" if (town < 2 and size < 2) or (town > 3 and size > 1) else "negative" for town, size in cells]
    lines = (f"{label} p [town = t{town}, size = {size}]" for label, (town, size) in zip(labels, cells, strict=True))
    return cl.parse("\n".join(lines))


def stacks(is_positive, count=30, noise=0.0):
    chance, lines = random.Random(0), []
    for n in range(count):
        kinds = chance.choices(["brick", "wedge", "ball"], k=3)
        label = is_positive(*kinds) != (chance.random() < noise)
        parts = "; ".join(f"{it}: {kind}" for it, kind in zip("abc", kinds, strict=True))
        lines.append(f"{'positive' if label else 'negative'} p s{n} {{ {parts}; on(a, b); on(b, c) }}")
    return cl.parse("\n".join(lines))


def either():
    return stacks(lambda a, b, c: a == "wedge" or (b, c) == ("ball", "brick"))


def simple():
    return stacks(lambda a, b, c: (a, c) == ("wedge", "ball"), count=40)


def noisy_stacks():
    return stacks(lambda a, b, c: a == "wedge", count=60, noise=0.15)


def family():
    return cl.parse("parent(a, b); parent(a, c); parent(a, d); positive p(a); negative p(b)")


LIMITS = [
    ("learners.rules.decision_list.MAX_ROWS", 100, noisy, "rules", "sought in a sample"),
    ("learners.rules.decision_list.MAX_CONDITIONS", 2, corner, "rules", "limit of 2 conditions"),
    ("learners.rules.decision_list.MAX_RULES_A_CLASS", 1, parity, "rules", "limit of 1 rules"),
    ("learners.rules.table_refinement.MAX_VALUES", 2, towns, "rules", "2 commonest values of 'town'"),
    ("learners.rules.table_refinement.MAX_PAIRS", 2, diagonal, "rules", "No two columns were compared"),
    ("learners.rules.table_refinement.MAX_SET", 2, noisy_towns, "rules", "many values of 'town'"),
    ("learners.trees.tree._ROWS_A_SPLIT", 2, corner, "tree", "is not split"),
    ("hypotheses.nearest.tuning._MAX_TRIED", 100, noisy, "nearest", "by trying 100 of the rows"),
    ("learners.near_miss.sequential_covering.MAX_SET", 2, towns_or_size, "near-miss", "at most 2 values"),
    ("learners.trees.to_decision.MAX_NESTING", 1, parity, "tree", "nested cases"),
    ("learners.trees.to_decision.MAX_NESTING", 1, parity, "forest", "nested cases"),
    ("learners.trees.induction.MAX_LEVELS", 2, corner, "tree", "limit of 2 splits"),
    ("learners.trees.linear.MAX_TERMS", 2, total, "tree", "formula is limited"),
    ("hypotheses.nearest.scenes.MAX_WORLD_FACTS", 2, family, "nearest", "of the world's facts"),
    ("learners.perceptron.learner._MAX_ROWS", 100, corner, "perceptron", "sample of 100 rows"),
    ("learners.perceptron.learner.MAX_VALUES", 4, towns, "perceptron", "4 commonest values of 'town'"),
    (
        "learners.current_best.TUNING",
        BacktrackingTuning(max_backtracks=0),
        either,
        "current-best",
        "limit of 0 backtracks",
    ),
    (
        "learners.near_miss.sequential_covering.TUNING",
        CoveringTuning(work_for_wide_searches=0),
        either,
        "near-miss",
        "more narrowly",
    ),
    ("search.traits.MAX_TRAITS", 2, either, "near-miss", "commonest kinds and values"),
]


def says(model, words):
    return any(words in note for note in model.notes)


def learned(data, method, **options):
    return cl.learn(data, method=method, **options, **({"trees": 3} if method == "forest" else {}))


@pytest.mark.parametrize(("constant", "value", "data", "method", "words"), LIMITS)
def test_a_limit_is_named_once_it_is_reached(constant, value, data, method, words, monkeypatch):
    assert not says(learned(data(), method), words)
    monkeypatch.setattr(f"conceptlearn.{constant}", value)
    assert says(learned(data(), method), words)


@pytest.mark.parametrize(
    ("constant", "value", "data", "method"),
    [
        ("rules.decision_list.MAX_ROWS", 100, towns, "rules"),
        ("rules.table_refinement.MAX_PAIRS", 2, corner, "rules"),
        ("trees.linear.MAX_TERMS", 2, lambda: numbers(lambda x: x[:, 0] + x[:, 1], columns=9), "tree"),
        ("trees.scenes.MAX_PARTS", 2, simple, "tree"),
    ],
)
def test_a_limit_that_cost_nothing_is_not_named(constant, value, data, method, monkeypatch):
    monkeypatch.setattr(f"conceptlearn.learners.{constant}", value)
    assert not learned(data(), method).limits


RAISED = ["MAX_ROWS", "MAX_VALUES", "MAX_PAIRS", "MAX_SET", "_ROWS_A_SPLIT", "_MAX_ROWS"]


@pytest.mark.parametrize(
    ("constant", "value", "data", "method", "words"),
    [it for it in LIMITS if it[0].endswith(tuple(RAISED)) and (it[3] in ("rules", "tree") or "ROWS" in it[0])],
)
def test_a_time_limit_raises_a_limit_of_size(constant, value, data, method, words, monkeypatch):
    monkeypatch.setattr(f"conceptlearn.{constant}", value)
    assert says(learned(data(), method), "--time-limit raises")
    assert not says(learned(data(), method, time_limit=600), words)


def test_inputs_that_a_perceptron_was_not_offered_are_named_if_errors_remain():
    assert says(learned(noisy_stacks(), "perceptron"), "short descriptions are inputs")
    assert not learned(simple(), "perceptron").limits


def test_descriptions_that_a_tree_was_not_offered_are_named(monkeypatch):
    assert says(learned(noisy_stacks(), "tree"), "were tried as tests")
    monkeypatch.setattr("conceptlearn.learners.trees.scenes.MAX_PARTS", 10_000)
    assert not says(learned(noisy_stacks(), "tree"), "were tried as tests")


def test_the_limit_on_objects_is_named(monkeypatch):
    data = cl.parse(
        "positive p { a: wedge; b: ball; on(a, b) }; positive p { a: box; b: brick; near(a, b) }\n"
        "negative p { a: wedge; b: box; on(a, b) }; negative p { a: ball; b: brick; near(a, b) }\n"
        "negative p { a: wedge; b: brick }; negative p { a: box; b: ball }"
    )
    assert not learned(data, "near-miss").limits
    for module in "learners.near_miss.sequential_covering", "search.refinement", "search.link_refinement", "search.lgg":
        monkeypatch.setattr(f"conceptlearn.{module}.MAX_OBJECTS", 0)
    # A quantified definition wins here, and the limits of one that has lost are not named.
    assert not learned(data, "near-miss").limits
    searched_blocks("p", TrainingSet(list(data.examples), data.background), budget := Budget())
    assert any("limit of 0 objects" in limit for limit in budget.limits)


def test_near_miss_names_a_function_that_it_did_not_try(monkeypatch):
    rule = "rule less(?a, ?b) if ?a < ?b"
    positives = "positive p { on(a, b) }; positive p { near(a, b) }"
    negatives = "negative p { on(a, b); near(a, b) }; negative p { a: box; over(a, b) }"
    data = cl.parse("\n".join([rule, positives, negatives]))
    assert not says(learned(data, "near-miss"), "was not tried")
    monkeypatch.setattr("conceptlearn.logic.knowledge.MAX_TRIED", 0)
    assert says(learned(data, "near-miss"), "was not tried")


def test_the_gene_pools_limit_of_work_is_named(monkeypatch):
    assert not says(learned(noisy_stacks(), "genetic", generations=2), "gene pool")
    monkeypatch.setattr("conceptlearn.learners.rules.effort.MAX_WORK", 1)
    monkeypatch.setattr("conceptlearn.learners.rules.effort._WORK_A_FACT", 0)
    assert says(learned(noisy_stacks(), "genetic", generations=2), "gene pool")


def test_the_shortlist_of_scenes_is_named_if_it_leaves_one_out():
    assert not learned(stacks(lambda a, b, c: a == "wedge", count=5), "nearest").limits
    assert says(learned(either(), "nearest"), "aligned only with the 5")


def test_the_last_generation_is_named_if_errors_remain():
    assert says(learned(noisy_stacks(), "genetic", generations=1), "after 1 generations")
    assert not learned(simple(), "genetic").limits


def test_concepts_that_are_learned_apart_name_their_limits(monkeypatch):
    learn = MethodSelector.learn

    def cut_short(selector, concept, examples, background, budget, trace):
        budget.cut_short("A limit was met.")
        return learn(selector, concept, examples, background, budget, trace)

    monkeypatch.setattr(MethodSelector, "learn", cut_short)
    monkeypatch.setattr("conceptlearn.parallel.dispatch._STARTUP_SECONDS", float("inf"))  # so that the patch applies
    data = cl.parse("positive p [a = 1]; negative p [a = 2]; positive q [b = 1]; negative q [b = 2]")
    one, two = (cl.learn(data, jobs=jobs) for jobs in (1, 2))
    assert two.limits == one.limits == ["A limit was met."]
    assert two.notes == one.notes
