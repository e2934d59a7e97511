import io
import os
import re
import select
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from benchmarks.planted import lesson
from conceptlearn.cli import run
from conceptlearn.core.saved_model import SavedModel
from conceptlearn.learners.near_miss.group_testing import Blame, SlotHypotheses
from conceptlearn.learners.near_miss.membership_queries import probes
from conceptlearn.learners.near_miss.scene_variations import objects_in

ROOT = Path(__file__).parent.parent
LESSON = Path("arch-taught.concept")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    for name in "arch.concept", "enjoy-sport.concept":
        shutil.copy(ROOT / "examples" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("play.csv").write_text("sky,heat,play\nsunny,20,yes\nrainy,10,no\nsunny,25,yes\nsunny,12,\n")


@pytest.fixture
def piped(monkeypatch, capsys):
    def typing(text, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO(text))
        return run(["teach", *arguments]), *capsys.readouterr()

    return typing


@pytest.mark.parametrize("file", ["arch.concept", "enjoy-sport.concept", "play.csv"])
def test_the_lesson_replays_to_the_same_model(file):
    original, teaching = Path(file).read_bytes(), cl.Teaching(file)
    first = str(teaching.model)
    teaching.answer(True)
    teaching.answer(True)
    teaching.undo()
    teaching.answer(False)
    replayed = cl.learn(cl.read(file, teaching.lesson), method=teaching.method)
    assert first != str(teaching.model) == str(replayed) == str(cl.Teaching(file).model)
    assert [example.label for example in cl.read(teaching.lesson)] == [True, False]
    assert Path(file).read_bytes() == original


def test_a_skipped_question_does_not_come_back():
    teaching, seen = cl.Teaching("arch.concept"), []
    while question := teaching.question:
        assert set(question.facts) not in seen
        seen.append(set(question.facts))
        teaching.skip()
    assert len(seen) > 3
    assert not LESSON.exists()


def test_a_contradiction_is_set_aside_until_it_is_undone(piped):
    _, out, _ = piped("negative arch twin like arch-1 {\n}\n", "arch.concept")
    assert "contradict each other" in out
    assert "# negative arch twin" in LESSON.read_text()
    teaching = cl.Teaching("arch.concept")
    with pytest.raises(cl.NoAnswer):
        teaching.tell(teaching.parse("negative arch other like arch-1"))
    assert [example.name for example in teaching.undo()] == ["other"]
    assert "other" not in LESSON.read_text()


def test_mistakes_do_not_end_the_dialogue(piped):
    typed = "positive arch { a: }\npositive arc { a: brick }\npositive arch {}; kind a: b\nwhat\nundo\n" + "no\n" * 30
    status, out, err = piped(typed, "arch.concept", "-o", "m.concept")
    assert status == 0
    for message in "<typed>:1:20:", "not 'arc'", "only examples", "neither an answer", "nothing to undo":
        assert message in err
    assert "nothing left to ask" in out
    assert cl.load("m.concept").blocks == cl.learn(cl.read("arch.concept", LESSON)).blocks


def test_it_goes_on_from_a_saved_model():
    cl.learn(cl.read("arch.concept")).save("m.concept")
    teaching = cl.Teaching("m.concept")
    teaching.answer(False)
    assert str(teaching.model) == str(cl.learn(cl.read("m-taught.concept"), resume="m.concept"))
    assert len(teaching.model.examples) == 5


@pytest.mark.parametrize("option", ["--lesson arch.concept", "-o arch.concept", f"-o {LESSON}", "--lesson a.csv", "-"])
def test_files_are_not_overwritten(piped, option):
    assert piped("yes\n", "arch.concept", *option.split())[0] == 2
    assert not LESSON.exists()


def test_names_stay_text(piped):
    names = r'"[red]": "<b>"; "a\\b": "x\ny"; on("[red]", "\u001b[2J")'
    Path("odd.concept").write_text(f'positive "\\u001b[1m" "\\u009b1m" {{ {names} }}')
    _, out, err = piped("why\nno\nmodel\npositive \x1b[3m\nundo\nyes\n", "odd.concept")
    assert (out + err).replace("\n", "").isprintable()
    assert all(name in out for name in ['"[red]"', '"<b>"', r'"a\\b"', r'"x\ny"', r'"\u001b[2J"'])
    assert len(cl.read("odd-taught.concept")) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
@pytest.mark.parametrize("ending", ["Ctrl-D", "Ctrl-C"])
def test_in_a_terminal(ending):
    def until(text):
        shown = b""
        while text not in shown:
            assert select.select([keyboard], [], [], 30)[0], shown
            shown += os.read(keyboard, 4096)
        return shown.decode()

    keyboard, terminal = os.openpty()
    command = [sys.executable, "-m", "conceptlearn", "teach", "arch.concept"]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "TERM": "dumb"}
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment) as process:
        try:
            assert "+ top: arc" in until(b"quit> ")
            os.write(keyboard, b"yes\n")
            assert "- usually ?top: block" in until(b"quit> ")
            assert "positive arch maybe-arch-5" in LESSON.read_text()
            if ending == "Ctrl-D":
                os.write(keyboard, b"\x04")
            # A signal that comes just before readline starts to wait is not noticed until the next.
            for _ in range(60 if ending == "Ctrl-C" else 0):
                if select.select([keyboard], [], [], 0.5)[0]:
                    break
                process.send_signal(signal.SIGINT)
            assert "Traceback" not in until(b"conceptlearn learn")
            assert process.wait(30) == 0
        finally:
            process.kill()
            os.close(keyboard)
            os.close(terminal)


def answered(planted, count):
    """The positive, and so many of its variations. Nothing is learned on the way, which would take most of the time."""
    truth = cl.load(cl.Dataset((), planted.train.background, SavedModel(blocks=tuple(planted.concepts))))
    examples = list(planted.train)
    while len(examples) <= count and (question := next(probes(examples, planted.train.vocabulary), None)):
        examples.append(replace(question, label=bool(truth.predict([question])[0])))
    return examples


def test_questions_find_a_planted_concept_with_its_prohibition():
    planted = lesson(1, 1, 0)
    model = cl.learn(answered(planted, 36), method="near-miss")
    assert len(set(cl.learn(planted.train).suggest().facts) - set(planted.train.examples[0].facts)) > 3
    examples, errors = model.score(planted.test)
    assert errors <= 0.03 * examples
    assert "must not" in str(model)


def test_clutter_is_taken_away_first():
    planted = lesson(0, 1, 0, clutter=5)
    first, *_, last = answered(planted, 14)
    sizes = [len(objects_in(example.facts, planted.train.vocabulary)) for example in (first, last)]
    assert sizes[0] > sizes[1] == len(planted.concepts[0].whole.variables)


@given(st.lists(st.tuples(st.dictionaries(st.sampled_from("abc"), st.sampled_from([1, 2]), min_size=1), st.booleans())))
@settings(max_examples=30, derandomize=True, deadline=None)
def test_blame_is_that_of_listing_every_concept(answers):
    prior, meets = np.array([0.2, 0.3, 0.5]), {value: np.arange(3) >= value for value in (1, 2)}
    answers = answers[:4]

    def allows(concept, changes):
        return all(meets[value][concept["abc".index(slot)]] for slot, value in changes.items())

    concepts = [it for it in product(range(3), repeat=3) if all(allows(it, q) == label for q, label in answers)]
    assume(concepts)
    chances = np.array([prior[list(concept)].prod() for concept in concepts])
    yes, no = ([changes for changes, label in answers if label == wanted] for wanted in (True, False))
    blame = Blame(dict.fromkeys("abc", SlotHypotheses(prior, meets)), yes, no)
    expected = chances @ [allows(concept, {"a": 1, "b": 2}) for concept in concepts] / chances.sum()
    assert blame.weights @ (blame.passing("a", 1) * blame.passing("b", 2)) == pytest.approx(expected)


@pytest.mark.parametrize("start", ["family.concept", "m.concept"])
def test_a_typed_question_sees_the_world(piped, start):
    Path("family.concept").write_text((ROOT / "tests/faults/lessons/family.concept").read_text())
    cl.learn(cl.read("family.concept"), method="near-miss").save("m.concept")
    questions = "ask grandparent(ann, cy)\nask grandparent(ann, ed)\nask grandparent(ed, ann)\n"
    _, out, _ = piped(f"{questions}negative grandparent(di, bob)\n{questions}", start)
    assert re.findall(r"grandparent\(\w+, \w+\): (\w+)", out) == ["yes", "yes", "no"] * 2


def test_the_answers_go_to_neither_a_saved_model_nor_a_read_only_file(piped):
    cl.learn(cl.read("arch.concept")).save("m.concept")
    Path("locked.concept").write_text("# mine\n")
    Path("locked.concept").chmod(0o444)
    for file in map(Path, ["m.concept", "locked.concept"]):
        before = file.read_text()
        assert (piped("yes\n", "arch.concept", "--lesson", str(file))[0], file.read_text()) == (2, before)


def test_a_table_is_read_as_the_options_say_and_replayed_so(piped):
    Path("a.csv").write_text("price;dear\n950;no\n8.500;yes\n9.500;yes\n700;no\n9.000;\n")
    status, out, _ = piped("positive dear [price = 8000]\n", "a.csv", "--decimal", "comma")
    assert (status, "9500" in out, out.rstrip().endswith("--decimal comma")) == (0, True, True)
