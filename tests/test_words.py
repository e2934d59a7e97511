import re
from importlib import import_module

import pytest
from hypothesis import given

import conceptlearn as cl
from conceptlearn.cli import _COMMANDS
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.views.words.sentences import of_block
from tests.cli.conftest import command, folder  # noqa: F401
from tests.language import strategies


def said(text):
    return cl.load(cl.parse(text)).in_words()


def test_the_arch(command):  # noqa: F811
    assert command("learn arch.concept --words").out == (
        "An arch has two things that support another thing and do not touch. "
        "Usually it has two upright bricks that support a sideways block and do not touch.\n"
    )


def test_what_is_usual_is_set_apart_from_what_decides():
    assert said("concept free { must [member = yes]; usually [age in 19..75] }") == (
        "An example counts as free if member is yes. Usually age is from 19 to 75."
    )


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "?x: female, hasSibling(?x, ?y), hasChild(?y, ?z)",
            "it is a female and has a sibling; and the sibling has a child",
        ),
        ("not { hasChild(?x, ?y); not ?y: doctor }", "it has only doctors as children"),
        ("not { owns(?x, ?y); ?y: dog }", "it does not own a dog"),
        ("at least 2 ?y { knows(?x, ?y); ?y: poet }", "it knows at least two poets"),
        ("?x [age in 3..9], not ?x: cat | dog", "it has age from 3 to 9 and is not a cat or a dog"),
        ("width(?x, ?w), height(?x, ?h), ?w < ?h * 2", "its width is below (its height * 2)"),
        ("ring(?x, ?r), not nitro(?x, ?n)", "it has a ring link and has no nitro link"),
        ("at least 3 ?r { ring(?x, ?r) }", "it has at least three ring links"),
        ("link(?x, ?y), link(?y, ?x), ?y: oxygen", "it is linked to an oxygen and back"),
        ("order(?x, ?y, 2), order(?y, ?x, 2), ?y: oxygen", "order is 2 between it and an oxygen"),
        ("atm(?x, ?a, o, ?c), ?c < 0", "it has an atm with o in place 3 and place 4 of the atm is below 0"),
        ("parent(?y, ?x)", "there is a thing that is linked by parent to it"),
    ],
)
def test_rules(body, words):
    assert said(f"rule p(?x) if {body}") == f"Something counts as p if {words}."


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("every ?t: triangle { inside(?t, ?c); ?c: circle }", "every triangle is inside a circle"),
        ("no ?k: knife [colour = red]", "there is no red knife"),
        ("exactly 5 ?c: card", "there are exactly five cards"),
        ("as many ?x: cup as ?y: saucer", "there are as many cups as saucers"),
        ("fewer ?x: rose than ?y: tulip", "there are fewer roses than tulips"),
        ("all ?c: card have the same suit", "all cards have the same suit"),
        ("all ?c: card have different rank", "no two cards have the same rank"),
        ("count ?c { ?x: rose [colour = ?c] } > 2", "the roses have at least three different colours between them"),
        ("[budget < sum ?p { ?x: food [price = ?p] }]", "the prices of the foods add up to more than its budget"),
        ("?t = sum ?p { ?x [price = ?p] }; must ?t >= 90", "the prices add up to at least 90"),
        (
            "some ?b: box { ?n = count ?x { in(?x, ?b) }; ?n > 2 }",
            "there is a box for which at least three things are in it",
        ),
        ("some ?s: cube { inside+(?s, ?c); ?c: box }", "some cube is directly or indirectly inside a box"),
        ("[start = ?s, end = ?e]; must ?e - ?s > 30", "its end is more than 30 days after its start"),
        ("[start = ?s, end = ?e]; must ?e <= ?s + 1", "its end is at most 1 day after its start"),
        ("[start = ?s, end = ?e]; must abs(?e - ?s) < 3", "its end is less than 3 days from its start"),
        ("[low = ?s, high = ?e]; must abs(?e - ?s) < 3", "the gap between its high and its low is below 3"),
    ],
)
def test_quantifiers_aggregates_and_dates(line, words):
    text = f"attribute start: date; attribute end: date; concept c {{ must {line} }}"
    assert said(text) == f"An example counts as c if {words}."


def test_a_tree():
    assert said("predict play { if [sky = sunny, wind > 3] then no (3 of 4); else yes }") == (
        "If sky is sunny and wind is above 3, then play is no (3 of 4).\nOtherwise, play is yes."
    )


@pytest.mark.parametrize("method", ["version-space", "rules", "tree", "forest", "perceptron", "nearest", "genetic"])
def test_every_method_has_words(method):
    data = cl.parse("; ".join(f"{'positive' if n > 4 else 'negative'} ripe [days = {n}]" for n in range(10)))
    text = cl.learn(data, method=method).in_words()
    assert "ripe" in text
    assert "[" not in text


def test_odd_names_stay_text():
    text = said(r'concept "<b>" { must ?a: "[red]\u001b"; must "a\nb"(?a, ?b) }')
    assert text.isprintable()
    assert r'"[red]\u001b"' in text


def test_examples_are_listed_and_copied(command, folder):  # noqa: F811
    assert re.search(r"^arch +Winston's arch", command("examples").out, re.MULTILINE)
    assert "courier-1.plan" in command("examples courier --to new").out
    assert command("examples snowman").status == command("learn snowman.concept").status == 0
    (folder / "snowman.concept").write_text("mine")
    assert command("examples snowman").status == 2
    assert (folder / "snowman.concept").read_text() == "mine"
    assert "did you mean 'snowman'" in command("examples snoman").err


def test_completion_knows_the_commands_and_options(command):  # noqa: F811
    script = command("completion bash").out
    assert [word for word in ["classify", "macros", "--forget", "-o default"] if word not in script] == []


@pytest.mark.parametrize("words", _COMMANDS, ids=" ".join)
def test_each_command_has_an_example(words):
    function = getattr(import_module(f"conceptlearn.cli.{_COMMANDS[words]}"), words[-1])
    assert f"conceptlearn {' '.join(words)}" in function.__doc__.partition("Example")[2]


def test_a_local_variable_is_nobody():
    text = said("concept pile { must on(?a, ?b); must ?a: cup; must not on(?any, ?a) }")
    assert text == "A pile has a cup that is on a thing; and nothing is on the cup."


@given(strategies.blocks)
def test_any_block_can_be_said(block):
    assert of_block(block, Vocabulary()).replace("\n", " ").isprintable()


def test_a_denied_group_keeps_what_it_says_of_a_known_thing():
    assert "is a cup" in said("rule p(?x, ?y) if not { on(?x, ?y); ?y: cup }")


def test_distinct_and_particular_things_are_said_to_be_so():
    assert "another cat" in (text := said("concept pair { must ?a: cat; must ?b: cat [size > 2] }"))
    assert text.endswith("these are different things.")
    assert "not chase a certain thing" in said("concept f { must ?a: dog; must not chases(?a, ?c); usually ?c: cat }")
