"""Every lesson in examples/ gives the verdicts that its questions are named after."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import conceptlearn as cl

WITHOUT_LABELS = ("analogy-", "facts-")
FILES = sorted((Path(__file__).parents[1] / "examples").glob("*.concept"))
FILES = [file for file in FILES if not file.name.startswith(WITHOUT_LABELS)]

NOT_NAMED_BY_VERDICT = {
    "relatives": ["yes", "maybe", "no", "no", "no"],
    "safe-to-stack": ["yes", "yes", "no"],
    "enjoy-sport": ["yes", "yes", "no", "yes", "yes", "no", "maybe", "maybe"],
}

SHOWN_IN_TRACE = {
    "snowman": ["require-link", "forbid-link", "climb-tree", "enlarge-set", "close-interval", "drop-link"],
    "potion": ["monday (negative)", "must one of", "must ?herb [picked = midnight]"],
    "crossing": ["add-alternative"],
}

RUN_ALL = """
import sys
import conceptlearn as cl
from conceptlearn.cli import run

for file in sys.argv[1:]:
    data = cl.read(file)
    learn = ["learn", file, "--trace", "--target", data.concepts[0]]
    assert run(["classify", file, file] if data.blocks else learn) == 0
"""


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_verdicts(file):
    assert cl.check(file) == []
    data = cl.read(file)
    model = cl.load(data) if data.blocks else cl.learn(data, target=data.concepts[0])
    expected = NOT_NAMED_BY_VERDICT.get(file.stem) or [
        {True: "yes", False: "no", None: example.name.partition("-")[0]}[example.label] for example in data
    ]
    assert [verdict.answer for verdict in model.classify_all(data)] == expected


@pytest.mark.parametrize("name", SHOWN_IN_TRACE)
def test_the_trace_shows_what_the_lesson_is_about(name):
    data = cl.read(FILES[0].with_stem(name))
    model = cl.learn(data, trace=True)
    assert [words for words in SHOWN_IN_TRACE[name] if words not in model.trace] == []
    assert str(model) == str(cl.learn(data))


def test_clutter_stays_out_of_the_definition():
    [block] = cl.learn(cl.read(FILES[0].with_stem("mischief"))).blocks
    assert (len(block.graph.nodes), len(block.graph.edges)) == (3, 2)


@pytest.mark.parametrize(
    ("name", "missed"), [("cup", ["yes-beaker"]), ("algebra", ["yes-by-the-theory"]), ("fork", []), ("hearts", [])]
)
def test_what_the_learned_rules_cover_without_their_theory(name, missed):
    data = cl.read(FILES[0].with_stem(name))
    printed = str(cl.learn(data, target=data.concepts[0])).split("\n\n")[0]
    alone = cl.parse("\n".join(map(str, [data.vocabulary, printed, *data.background.world, *data])))
    pairs = zip(alone, cl.load(alone).classify_all(alone), strict=True)
    assert [e.name for e, said in pairs if (e.label or e.name.startswith("yes")) != (said.answer == "yes")] == missed


def test_the_output_is_the_same_under_two_hash_seeds():
    def output(seed):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        done = subprocess.run([sys.executable, "-c", RUN_ALL, *FILES], env=environment, capture_output=True, check=True)
        return done.stdout, done.stderr

    assert output("1") == output("2")
