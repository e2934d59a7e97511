"""The fast path reads as the grammar does, and no input gets more than an `InputError`."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.core.errors import InputError
from conceptlearn.language import Source, check_sources, parse, read_sources
from conceptlearn.language.grammar import Automaton
from tests.language.strategies import KEYWORDS, SAMPLES, spaced_text, tries

SEEDS = st.integers(0, 2**32)
PIECES = [*'(){}[],;:&|=<>?"#\\\n\t -+*.', "..", "?x", "1e999", "\0", "\ud800", *(f" {k} " for k in KEYWORDS)]
TEXTS = [path.read_text(encoding="utf-8") for path in SAMPLES]
TREES = """attribute size: number; attribute colour: red, "sky blue", 7
target price: 01, high, else
predict price {
  if [size <= -2.5, colour in red | "sky blue" or unknown] {
    if [colour != 7] then 01 (3 of 4)
    if [in is unknown] then else (1 row)
    else high
  }
  else {
    if [size > 1e3, then = or] then "high" (0 of 0)
    else high (2 rows)
  }
}
predict weight {
  if [colour = red] then 2.50 (12 rows)
  else -1
}
"""


def outcome(text, fast):
    try:
        dataset = read_sources([Source("f", text)], fast=fast)
    except InputError as error:
        assert all(problem.place for problem in error.problems)
        return error.problems
    return dataset, dataset.background.world, [(example.facts, example.place) for example in dataset]


def mutated(random, texts=TEXTS):
    text = random.choice(texts)
    for _ in range(random.randint(1, 4)):
        at, other = random.randrange(len(text)), random.randrange(len(text))
        put = random.choice(["", random.choice(PIECES), random.choice(PIECES), text[other : other + 20]])
        text = text[:at] + put + text[at + random.choice([0, 0, 1, 1, 9]) :]
    return text if random.random() < 0.9 else text[: random.randrange(len(text))]


@tries(400)
@given(SEEDS)
def test_spacing_and_faults(seed):
    text = spaced_text(Random(seed))
    assert outcome(text, fast=True) == outcome(text, fast=False)


@tries(300)
@given(SEEDS)
def test_mutated_samples(seed):
    text = mutated(Random(seed))
    assert outcome(text, fast=True) == outcome(text, fast=False)
    assert all(map(str, check_sources([Source("f", text)])))


@tries(400)
@given(SEEDS)
def test_mutated_trees(seed):
    text = mutated(Random(seed), [TREES])
    assert outcome(text, fast=True) == outcome(text, fast=False)


def test_a_saved_tree_never_reaches_the_grammar(monkeypatch):
    text = TREES[TREES.index("predict") :]
    by_the_grammar = outcome(text, fast=False)
    monkeypatch.delattr(Automaton, "feed")
    assert outcome(text, fast=True) == by_the_grammar
    assert len(by_the_grammar[0].saved.decisions) == 2


@pytest.mark.parametrize(
    "text",
    [
        "positive c e {\r\n\ta , b\t: k & j [ x = 1 ]  # note\r\n\r\n on ( a , b ) ; }",
        'ask c(a, "b c") [x = 1, # why\n y = ?]; a: k; raining(); on(\n a,\n b\n)',
    ],
)
def test_plain_text_never_reaches_the_grammar(text, monkeypatch):
    monkeypatch.delattr(Automaton, "feed")
    assert len(parse(text)) == 1


def test_a_scene_longer_than_one_run():
    text = "attribute n: 0..2499\npositive c {\n" + "".join(f"o{i} [n = {i}]\n" for i in range(2500))
    assert len(parse(text + "}").examples[0].facts) == 2500
    [problem] = outcome(text + "last [n = 2500] }", fast=True)
    assert str(problem.place) == "f:2503:11"
