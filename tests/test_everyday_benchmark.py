"""The benchmark of everyday concepts: its scenes, its labels and its arithmetic. Nothing learns a held-out concept."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

import conceptlearn as cl
from benchmarks.everyday import development, held_out, large, questions, scoring
from benchmarks.everyday.__main__ import main
from benchmarks.everyday.notation import scene_of
from benchmarks.everyday.scenes import Scene, Thing
from benchmarks.everyday.settings import Concept
from benchmarks.everyday.tasks import GeneratedTask, read_folder, write_folder

CONCEPTS = {concept.name: concept for concept in (*development.CONCEPTS, *held_out.CONCEPTS, *large.CONCEPTS)}
HAS_KEEPER = Concept("has-keeper", "there is a keeper", development.TEAM, lambda scene: scene.count("keeper") > 0)


def test_the_two_sets_share_no_setting_and_no_name():
    settings = [{concept.setting.name for concept in it.CONCEPTS} for it in (development, held_out)]
    assert not settings[0] & settings[1]
    assert (len(development.CONCEPTS), len(held_out.CONCEPTS), len(CONCEPTS)) == (24, 24, 51)


@pytest.mark.parametrize("name", CONCEPTS)
def test_a_lesson_is_balanced_and_keeps_its_labels_when_read_back(name):
    task = GeneratedTask(CONCEPTS[name])
    examples = task.lesson(1, 8).examples
    assert [it.label for it in examples] == [task.truth(it) for it in examples] == [True, False] * 4


@pytest.mark.parametrize("name", CONCEPTS)
def test_a_predicate_answers_for_scenes_that_no_generator_would_make(name):
    concept = CONCEPTS[name]
    setting = concept.setting
    kinds = [kind for group in setting.groups for kind in (group.name, *group.kinds.split())]
    bare = (Thing("o", (), {}), *(Thing(f"o{at}", setting.lineage(kind), {}) for at, kind in enumerate(kinds)))
    links = [link.name for link in setting.links] + ([setting.chain] if setting.chain else [])
    everywhere = frozenset((link, a.name, b.name) for link in links for a in bare for b in bare)
    odd_values = ", ".join(f"{attribute} = ?" for attribute in setting.domains)
    asked = cl.parse(f"ask wanted(a) {{ a: {kinds[-1]} [{odd_values}]; stray(a, b, c) }}").examples[0]
    for scene in Scene(), Scene(bare), Scene(bare, everywhere, "o1"), scene_of(setting, asked):
        assert concept.holds(scene) in (True, False)


@pytest.mark.parametrize(
    ("name", "scene", "truth"),
    [
        ("way-to-sea", "a: city; b: village; c: port; road(b, a); road(c, b)", True),
        ("way-to-sea", "a: city; b: village; c: port; road(b, a)", False),
        ("exams-crowded", "a: exam [date = 2026-05-30]; b: exam [date = 2026-06-02]", True),
        ("exams-crowded", "a: exam [date = 2026-05-29]; b: exam [date = 2026-06-02]", False),
        ("too-spicy", "a: child; b: soup [spice = fiery]; eats(a, b)", True),
        ("too-spicy", "a: child; b: soup [spice = mild]; eats(a, b)", False),
        ("young-side", "a: keeper [age = 20]; b: striker [age = 31]; c: striker", True),
        ("young-side", "a: keeper [age = 21]; b: striker [age = 31]; c: striker", False),
    ],
)
def test_a_question_is_labelled_as_the_sentence_says(name, scene, truth):
    assert GeneratedTask(CONCEPTS[name]).truth(cl.parse(f"ask wanted {{ {scene} }}").examples[0]) is truth


def test_a_written_set_gives_the_same_lessons_and_pools_them(tmp_path):
    generated = GeneratedTask(CONCEPTS["grandmother"], test_size=8)
    write_folder([generated], tmp_path, lessons=2, size=4)
    [read] = read_folder(tmp_path)
    assert (read.meaning, list(read.test.examples)) == (generated.meaning, list(generated.test.examples))
    assert list(read.lesson(2, 6).examples) == [*generated.lesson(2, 4).examples, *generated.lesson(1, 2).examples]


def test_the_scenes_do_not_depend_on_the_hash_seed(tmp_path):
    for seed in "12":
        command = "-m", "benchmarks.everyday", "--only", "dead-end|heavy", "--lessons", "1", "--write", tmp_path / seed
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        subprocess.run([sys.executable, *command], check=True, env=environment, cwd=Path(__file__).parents[1])
    first, second = ([path.read_text() for path in sorted((tmp_path / seed).rglob("*.concept"))] for seed in "12")
    assert len(first) == 4 and first == second


def test_wrong_verdicts_are_a_share_of_the_firm_ones():
    answers = ("yes", True), ("yes", True), ("maybe", True), ("maybe", False)
    verdicts = [SimpleNamespace(answer=answer, prediction=prediction) for answer, prediction in answers]
    shares = scoring.shares(verdicts, [cl.Example("wanted", label) for label in (True, False, True, False)])
    outcomes = [scoring.Outcome("scored", *shares, seconds=2), scoring.Outcome("failed", error="InputError")]
    assert scoring.summary(outcomes) == ("0.625", "25.0%", "50.0%", "2.00", "2.00")


def test_exactly_so_many_labels_are_made_wrong():
    lesson = GeneratedTask(HAS_KEEPER).lesson(1, 8)
    wrong = scoring.mislabelled(lesson, 3, Random(0))
    assert sum(a.label != b.label for a, b in zip(lesson.examples, wrong.examples, strict=True)) == 3


def test_a_pool_hides_its_labels_and_answers_only_for_its_own_scenes():
    examples = GeneratedTask(HAS_KEEPER).lesson(1, 4).examples
    pool, offered = questions.Pool(examples, Random(0)), []
    picked = pool(SimpleNamespace(suggest=lambda candidates: offered.extend(candidates) or candidates[2]))
    assert (picked.facts, pool.picked_at_random) == (offered[2].facts, 0)
    assert {it.label for it in offered} == {None}
    drawn = pool(SimpleNamespace(suggest=lambda _: cl.Example("wanted")))
    assert (drawn.facts, pool.picked_at_random) == (offered[0].facts, 1)
    assert {(it.facts, it.label) for it in (picked, drawn)} < {(it.facts, it.label) for it in examples}


def test_questions_from_a_pool_reach_a_simple_concept():
    dialogue = questions.from_pool(GeneratedTask(HAS_KEEPER, test_size=40), 1)
    assert dialogue.accuracy >= questions.GOAL and dialogue.labels <= questions.MAX_LABELS


def test_a_lesson_that_fails_is_listed_and_counts_as_chance(tmp_path, capsys):
    write_folder([GeneratedTask(HAS_KEEPER, test_size=20)], tmp_path, lessons=1, size=20)
    main([str(tmp_path), "--lessons", "1", "--show"])
    assert ": keeper" in capsys.readouterr().out
    (tmp_path / "has-keeper" / "train-1.concept").write_text("positive wanted {")
    main([str(tmp_path), "--lessons", "1"])
    printed = capsys.readouterr().out
    assert "| all | 0.500 | 0.0% | - | - | - |" in printed
    assert "failed: has-keeper, lesson 1 of 20 examples: InputError" in printed
