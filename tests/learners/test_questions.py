from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import conceptlearn as cl
from benchmarks.everyday import development, questions
from benchmarks.everyday.tasks import GeneratedTask
from benchmarks.planted import lesson
from benchmarks.teaching import answers
from conceptlearn.learners.near_miss.membership_queries import probes
from conceptlearn.search.budget import Budget
from conceptlearn.search.features.posterior import Posterior
from conceptlearn.search.natural_variations import NaturalVariations

ROOT = Path(__file__).parent.parent.parent
TASKS = {concept.name: GeneratedTask(concept) for concept in development.CONCEPTS}


def table(width, legs, has_backrest, material):
    parts = [f"l{n}: leg [height = 75]; supports(l{n}, top)" for n in range(legs)]
    parts += ["b: backrest; attached(b, top)"] if has_backrest else []
    return f"ask table {{ top: slab [width = {width}, material = {material}]; {'; '.join(parts)} }}"


def arch(top, pose, post, links):
    posts = f"left: {post} [pose = upright]; right: brick [pose = upright]"
    return f"ask arch {{ {posts}; top: {top} [pose = {pose}]; supports(left, top); {links} }}"


TABLES = [table(*it) for it in product([20, 40, 60, 121, 230, 300], [2, 3, 5], [False, True], ["wood", "metal"])]
SHAPES = ["brick", "wedge", "arc"]
LINKS = ["", "supports(right, top)", "supports(right, top); touches(left, right)"]
ARCHES = [arch(*it) for it in product(SHAPES, ["upright", "sideways"], SHAPES, LINKS)]
TABLE = (
    "concept table {{ must ?t: slab [{}]; must at least 3 ?l: leg {{ supports(?l, ?t) }}; must not attached(?b, ?t) }}"
)
ARCH = "concept arch {{ must supports(?a, ?t); must supports(?b, ?t); must not touches(?a, ?b); {} }}"


@pytest.mark.parametrize(
    ("file", "truth", "nearby"),
    [
        ("tests/faults/lessons/table.concept", TABLE.format("width >= 50"), TABLES),
        ("tests/faults/lessons/table.concept", TABLE.format("width in 35..210, material != metal"), TABLES),
        ("examples/arch.concept", ARCH.format(""), ARCHES),
        ("examples/arch.concept", ARCH.format("must ?t: block [pose = sideways]; must ?a, ?b: brick"), ARCHES),
    ],
    ids=["wide table", "table with limits", "any arch", "strict arch"],
)
def test_truthful_answers_leave_no_firm_verdict_wrong_and_the_questions_end(file, truth, nearby, tmp_path):
    teaching = cl.Teaching(ROOT / file, lesson=tmp_path / "answers.concept")
    declarations = "\n".join(
        line for line in (ROOT / file).read_text().splitlines() if line.startswith(("kind", "link"))
    )
    teacher, scenes = cl.load(cl.parse(f"{declarations}\n{truth}")), cl.parse("\n".join(nearby))
    labels = teacher.predict(scenes).tolist()
    for _ in range(30):
        verdicts = zip(scenes, teaching.model.classify_all(scenes), labels, strict=True)
        assert [str(scene) for scene, it, label in verdicts if it.answer != "maybe" and bool(it) != label] == []
        if teaching.question is None:
            break
        teaching.answer(bool(teacher.predict([teaching.question])[0]))
    assert teaching.question is None


def test_a_bound_is_found_by_bisection_and_an_open_end_is_tried_once():
    model, asked = cl.learn(cl.parse("positive wide { a [width = 400] }; negative wide { a [width = 100] }")), []
    while (question := model.suggest()) and len(asked) < 25:
        widths = [args[1] for _, args in question.facts]
        asked += widths
        model.observe(replace(question, label=any(width >= 170 for width in widths)))
    assert question is None
    assert max(asked) < 1000
    unseen = cl.parse("ask wide { a [width = 150] }; ask wide { a [width = 190] }")
    assert [verdict.answer for verdict in model.classify_all(unseen)] == ["no", "yes"]


@pytest.mark.parametrize("name", ["one-keeper", "no-place-cut-off"])
def test_a_few_made_up_questions_find_a_quantified_concept(name):
    assert questions.made_up(TASKS[name], 1).labels <= 12


def test_a_saved_model_asks_what_the_live_one_does(tmp_path):
    model = cl.learn(TASKS["too-spicy"].lesson(1, 4))
    model.save(tmp_path / "model.concept")
    assert str(model.suggest()) == str(model.suggest()) == str(cl.load(tmp_path / "model.concept").suggest())


def test_a_chosen_candidate_keeps_its_name():
    pool = TASKS["one-keeper"].lesson(1, 20)
    candidates = [replace(it, label=None, own_name=f"mine-{at}") for at, it in enumerate(pool.examples[2:])]
    question = cl.learn(replace(pool, examples=pool.examples[:2])).suggest(candidates)
    assert (question.name, question.facts) in [(it.name, it.facts) for it in candidates]


def test_a_large_scene_is_probed_even_where_there_are_rivals():
    planted = lesson(1, 1, 0)
    model = cl.learn(planted.train, method="near-miss")
    for _, answer in zip(range(5), answers(planted, model), strict=False):
        assert answer.facts == next(probes(list(model.examples), planted.train.vocabulary)).facts
        model.observe(answer)
    assert {it.label for it in model.examples} == {True, False}


def test_made_up_scenes_keep_to_the_sorts_of_the_lesson():
    data = cl.parse("""
        kind guest: adult, child, elder
        positive fed { a: adult; b: child; soup1: soup [price = 4]; eats(a, soup1); minds(a, b) }
        negative fed { a: adult; salad1: salad [price = 9]; p: plate }""")
    variations, shown = NaturalVariations(data.examples, data.vocabulary), set()
    for scene in variations.made(200, 5):
        facts = variations.renamed(variations.redrawn(scene, 0.5)).facts
        kinds = {args[0]: name for name, args in facts if len(args) == 1}
        guests = {name for name, kind in kinds.items() if kind in ("adult", "child", "elder")}
        dishes = {name for name, kind in kinds.items() if kind in ("soup", "salad")}
        minds = {args for name, args in facts if name == "minds"}
        assert dishes == {args[0] for name, args in facts if name == "price"}
        assert all(args[0] in guests and args[1] in dishes for name, args in facts if name == "eats")
        assert all({one, other} <= guests and (other, one) not in minds for one, other in minds)
        assert all(name.startswith(kinds[name]) for name in dishes)
        shown |= set(kinds.values())
    assert "elder" in shown


def test_the_votes_of_a_search_are_the_matchers():
    data = TASKS["too-spicy"].lesson(1, 80)
    scenes = [replace(it, label=None) for it in data.examples[6:]]
    posterior = Posterior(data.examples[:6], data.background, None, Budget(), scenes)
    posterior.search(np.inf)
    votes, shares = posterior.votes(1, 1000)
    best = cl.load(cl.parse(f"{TASKS['too-spicy'].text('train-1', 0)}\n{posterior.block(0)}"))
    assert votes[0].tolist() == best.predict(scenes).tolist()
    assert shares.sum() == pytest.approx(1)


def test_a_positive_and_its_near_miss_are_enough_to_start_from():
    data = cl.parse(
        """positive c p { a, b: cup; x, y: saucer; j: jug; on(a, x); on(b, y) }
        negative c like p { not on(b, y) }"""
    )
    truth = cl.load(cl.parse("concept c { must every ?x: cup { on(?x, ?y); ?y: saucer } }"))
    model = cl.learn(data)
    for _ in range(12):
        if question := model.suggest():
            model.observe(replace(question, label=truth.classify(question).prediction))
    asked = cl.parse(
        """ask c { a, b, d: cup; x, y, z: saucer; on(a, x); on(b, y); on(d, z) }; ask c { a: cup; x: saucer; on(a, x) }
        ask c { a, b, d: cup; x, y, z: saucer; on(a, x); on(b, y) }"""
    )
    assert model.predict(asked).tolist() == [True, True, False]
