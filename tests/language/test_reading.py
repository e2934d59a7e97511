"""What each spelling means."""

import pytest

from conceptlearn.core import conditions as c
from conceptlearn.core.definitions import Mark
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Variable
from conceptlearn.core.vocabulary import AttributeDomain
from conceptlearn.language import Source, parse, read_sources
from conceptlearn.language.builder import Builder
from conceptlearn.language.page import Page
from conceptlearn.language.parser import statements

A, B, V = Variable("a"), Variable("b"), Variable("v")


def world(text, fast=True):
    return read_sources([Source("f", text)], fast=fast).background.world


def scene(text):
    return [str(fact) for fact in parse(text).examples[-1].facts]


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.parametrize(
    ("word", "term"),
    [
        *[(name, name) for name in ("2nd", "arch-1", "notable", "kind-of", "हिन्दी", "-", "2020-01-05", "not")],
        *[("007", 7), ("-2.5", -2.5), ("1e6", 1000000), ("3.0", 3), ("1e+2", 100), ('"007"', "007")],
        *[("Zoe\u0308", "Zoë"), ('"Zoe\u0308"', "Zoë"), ('"e\\u0308"', "e\u0308"), ("?", UNKNOWN)],
        ("f(1, g())", Compound("f", (1, Compound("g", ())))),
    ],
)
def test_words(word, term, fast):
    [fact] = world(f"p({word})", fast)
    assert fact.args == (term,)
    assert type(fact.args[0]) is type(term)


@pytest.mark.parametrize("fast", [True, False])
def test_keywords_as_names(fast):
    text = "kind: brick; positive(x); at(x, y); format [kind = toy]; positive-1, rule: not; not(x)"
    expected = "brick(kind) positive(x) at(x, y) kind(format, toy)"
    assert " ".join(map(str, world(text, fast)[:4])) == expected
    assert parse("positive positive if").examples[0].own_name == "if"


def test_facts_keep_their_order_without_repeats():
    assert scene("ask c [sky = sunny] { a, b: k [h = 1]; k(a); h(b, 1.0); [air = warm] }") == [
        *("sky(?it, sunny)", "k(a)", "h(a, 1)", "k(b)", "h(b, 1)", "air(?it, warm)")
    ]


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("in(?a, ?b)", [c.Link("in", (A, B))]),
        ("k(?a)", [c.link("k", A)]),
        ("?a: k | j", [c.Kind(A, frozenset("kj"))]),
        ("?a, b: k & j", [c.link(kind, subject) for subject in (A, "b") for kind in "kj"]),
        ("[h = x, w in x | y]", [c.has_value(IT, "h", "x"), c.has_value(IT, "w", "x", "y")]),
        ("?a [h in 1..3]", [c.Test(A, "h", c.Between(1, 3))]),
        ("?a [h != x]", [c.Test(A, "h", c.Compared("!=", "x"))]),
        ("?a [h = ?, h is unknown]", [c.Test(A, "h", c.IsUnknown())] * 2),
        ("?a [h = ?v]", [c.Link("h", (A, V))]),
        ("not ?a: k [h = 1]", [c.Not((c.link("k", A), c.has_value(A, "h", 1)))]),
        ("not [h = 1]", [c.Not((c.has_value(IT, "h", 1),))]),
        ("at most 1 ?a { k(?a) }", [c.Count("most", 1, A, (c.link("k", A),))]),
        ("one of { ?a: k & j; all of { } }", [c.OneOf(((c.link("k", A), c.link("j", A)), ()))]),
        ("?a = 1 - 2 * ?b", [c.Comparison(A, "=", c.Arithmetic(1, "-", c.Arithmetic(2, "*", B)))]),
    ],
)
def test_conditions(text, conditions):
    assert list(parse(f"concept c {{ must {text} }}").blocks[0].marked(Mark.MUST)) == conditions
    assert list(parse(f"rule r if\n {text},\n last()").background.rules[0].body[:-1]) == conditions


def test_a_test_against_a_variable_gets_a_fresh_one_for_each_subject():
    short = parse("rule r(?value1) if ?a, ?b [h > ?value1]")
    assert short == parse("attribute h; rule r(?v) if h(?a, ?x), ?x > ?v, h(?b, ?y), ?y > ?v")


def test_like():
    first = """link near: symmetric
        positive c(a) first [sky = sunny, air = warm] { a: k & j [h = 1, w = 2]; b: k; near(a, b); on(b, d) }
    """
    copy = scene(first)

    def difference(changes):
        changed = scene(f"{first} ask c like first {changes}")
        return [fact for fact in copy if fact not in changed], [fact for fact in changed if fact not in copy]

    assert difference("") == ([], [])
    assert difference("[sky = rainy]") == (["sky(?it, sunny)"], ["sky(?it, rainy)"])
    assert difference("{ a: x; a: y }") == (["k(a)", "j(a)"], ["x(a)", "y(a)"])
    assert difference("{ h(a, 5); on(b, a) }") == (["h(a, 1)"], ["h(a, 5)", "on(b, a)"])
    assert difference("{ not near(b, a); not a: j [w = 2] }") == (["j(a)", "w(a, 2)", "near(a, b)"], [])
    assert difference("{ without b }") == (["k(b)", "near(a, b)", "on(b, d)"], [])
    assert [it.args for it in parse(f"{first} ask c like first; ask c(b) like first")][1:] == [("a",), ("b",)]


def test_like_names_the_latest_earlier_example():
    assert scene("ask c e { p() }; ask c e { q() }; ask c like e") == ["q()"]
    assert scene("ask c(a) { p() }; ask c(b) like c(a)") == ["p()"]


def test_files_are_one_data_set():
    text = "kind a: b; p(x); rule r(?x) if p(?x); concept c { must p(?x) }\n"
    one, two = (Source("one", text + "ask c e [h = 1]"), Source("two", text.replace("?x", "?y") + "ask c like e"))
    dataset = read_sources([one, two, Source("three", "attribute h: number")])
    assert dataset.files == ("one", "two", "three")
    assert (len(dataset.blocks), len(dataset.background.rules), len(dataset.background.world)) == (1, 1, 1)
    assert dataset.vocabulary.attributes == {"h": AttributeDomain("number")}
    assert all(example.background is dataset.background for example in dataset)
    assert [example.name for example in dataset] == ["e", "two:2"]
    assert str(dataset.blocks[0].place) == "one:1:39"


def test_a_known_vocabulary_checks_values_and_may_grow():
    known = parse("attribute colour: red; link l: symmetric and transitive").vocabulary
    with pytest.raises(InputError, match="not a value"):
        read_sources([Source("f", "a [colour = blue]")], known)
    with pytest.raises(InputError, match="in the model"):
        read_sources([Source("f", "attribute colour: number")], known)
    vocabulary = read_sources([Source("f", "a [colour = blue]; attribute colour: blue")], known).vocabulary
    assert vocabulary.attributes["colour"].values == ("red", "blue")
    assert vocabulary.symmetric == vocabulary.transitive == {"l"}


@pytest.mark.parametrize("date", ["2020-01-05", "2020-1-5", '"2020/1/5"', '"5 Jan 2020"', '"January 5th, 2020"'])
def test_dates(date):
    dataset = parse(f"attribute d: date; a [d = {date}]; rule r if [d in {date}..2021-01-01]")
    assert dataset.background.world == (Fact("d", ("a", "2020-01-05")),)
    assert dataset.background.rules[0].body[0].allowed.low == "2020-01-05"


def test_a_saved_model():
    dataset = parse("format 1; learned c by near-miss; given concept c { }; concept c { usually p() else guess no }")
    assert (dataset.saved.format, dataset.saved.methods, len(dataset.saved.given)) == (1, {"c": "near-miss"}, 1)
    assert dataset.blocks[0].lines[0].mark is Mark.EXPECTED


def test_the_builder_takes_one_statement_at_a_time():
    builder, examples = Builder(), []
    for text in ("ask c e { a: k }", "attribute h: number; p()", "ask c like e { a [h = 1] }"):
        page = Page(Source("pipe", text))
        examples += filter(None, (builder.add(statement, page) for statement in statements(page)))
    assert [len(example.facts) for example in examples] == [1, 2]
    assert [len(example.background.world) for example in examples] == [0, 1]
