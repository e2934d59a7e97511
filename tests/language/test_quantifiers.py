"""How quantifiers, aggregates and orders are spelled, and which format a model then needs."""

import pytest

from conceptlearn.core.conditions import Comparison, Count, Link, has_value, link, substituted, variables
from conceptlearn.core.errors import InputError
from conceptlearn.core.quantifiers import all_different, all_same, as_all, as_extreme, extreme
from conceptlearn.core.renaming import names_in, renamed
from conceptlearn.core.terms import IT, Compound, Variable
from conceptlearn.language import parse
from conceptlearn.language.reader import parse_goal

X, Y = map(Variable, "xy")

AS_PRINTED = [
    "some ?x: triangle [colour = red] { inside(?x, ?y) }",
    "no ?x: cube [colour = blue]",
    "exactly 2 ?x: polygon",
    "at least 3 ?x: leg { supports(?x, ?y) }",
    "every ?t: triangle { inside(?t, ?c); ?c: circle }",
    "every ?x where { on(?x, ?y) } { ?x: cube & toy [size = 1] }",
    "more ?x: square than ?y: circle",
    "fewer ?x: square where { on(?x, table) } than ?y",
    "as many ?x: cup as ?y: saucer",
    "all ?c: card have the same suit",
    "all ?c have different rank",
    "all ?c where { all ?c: card have different rank } have the same suit",
    "?x has the greatest size",
    "?x has the least size among ?x: circle",
    "inside+(?a, ?b)",
    "sum ?p { ?x: food [price = ?p] } > (mean ?p { cost(?x, ?p) } + 1) * 2",
    "abs(?a - ?b) < abs(count ?x * 2)",
]
RESPELLED = [
    ("at least 1 ?x { on(?x, ?y); ?x: cube }", "some ?x: cube { on(?x, ?y) }"),
    ("at most 0 ?x { ?x: cube; not ?x [size = 1] }", "every ?x: cube { ?x [size = 1] }"),
    ("more than 2 ?x: cube", "at least 3 ?x: cube"),
    ("fewer than 2 ?x: cube", "at most 1 ?x: cube"),
    ("?x has the smallest size", "?x has the least size"),
    ("count ?x: cube = count ?y: ball", "as many ?x: cube as ?y: ball"),
    ("not { ?x: cube; on(?x, ?y); ?x [size = 1] }", "not { ?x: cube [size = 1]; on(?x, ?y) }"),
    ("count ?x { } > 1", "count ?x > 1"),
    ("abs(?x) > 1", "abs(?x - 0) > 1"),
]


@pytest.mark.parametrize(("written", "printed"), [*((text, text) for text in AS_PRINTED), *RESPELLED])
def test_spelling(written, printed):
    [condition] = parse_goal(written)
    assert str(condition) == printed
    assert parse_goal(printed) == (condition,)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("count(?x, ?y)", Link("count", (X, Y))),
        ("[sum = 3]", has_value(IT, "sum", 3)),
        ("[fragile = no]", has_value(IT, "fragile", "no")),
        ("no(?x)", link("no", X)),
        ("abs(?x)", link("abs", X)),
        ("every: some", link("some", "every")),
        ("?x = greatest", Comparison(X, "=", "greatest")),
        ("?y = abs(?x)", Comparison(Y, "=", Compound("abs", (X,)))),
        ('"c+"(?x, ?y)', Link("c+", (X, Y))),
    ],
)
def test_keywords_double_as_names(text, meant):
    assert parse_goal(text) == (meant,)


def test_recognizers_give_back_what_the_constructors_were_given():
    restriction = link("card", X), link("in", X, Y)
    assert as_all(all_same(X, restriction, "suit")) == (X, restriction, "suit", True)
    assert as_all(all_different(X, restriction, "suit")) == (X, restriction, "suit", False)
    assert as_extreme(extreme(Y, "rank", False, X, restriction)) == (Y, "rank", False, X, restriction)
    assert X not in variables(all_same(X, restriction, "suit"))


def test_a_substitution_is_not_captured():
    assert str(substituted(Count("least", 2, X, (link("on", X, Y),)), {Y: X})) == "at least 2 ?x2 { on(?x2, ?x) }"


def test_equality_sees_inside_aggregates():
    def rule(body):
        return parse(f"rule r(?h) if {body}").background.rules[0]

    both = rule("sum ?p { a(?x, ?p) } > sum ?p { b(?x, ?p) }")
    assert both == rule("sum ?q { a(?y, ?q) } > sum ?r { b(?z, ?r) }")
    assert both != rule("sum ?p { b(?x, ?p) } > sum ?p { a(?x, ?p) }")
    assert both != rule("sum ?p { a(?h, ?p) } > sum ?p { b(?x, ?p) }")
    assert both != rule("sum ?p { a(?x, ?p) } > mean ?p { b(?x, ?p) }")


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("concept c { must at least 2 ?x { on(?x, ?y); ?y: cube }; must not ?z: a [b = 1] }", 1),
        ("column price", 2),
        ("concept c { must at least 2 ?x { ?x: cube } }", 3),
        ("given concept c { must not { on+(?x, ?y) } }", 3),
        ("rule r(?x) if abs(?x - 1) > 2", 3),
        ("learned rule r if at least 1 ?x { on(?x, ?x) }", 3),
        ("predict p { if [a = 1] { if count ?x { } > 1 then a; else b }; else c }", 3),
        ("weights w { 1 if no ?x { on(?x, ?x) } }", 3),
        ("attribute size: small < large", 3),
        ("rival 0.5 concept c { }", 3),
    ],
)
def test_a_model_gets_the_lowest_format_that_holds_it(text, needed):
    assert parse(f"format 1\n{text}").saved.format == needed


def test_renaming_reaches_rivals_chains_aggregates_and_orders():
    text = "attribute size: s < m\nrival 0.5 concept c { must on+(?x, ?y); must count ?z: cube [size in s..m] > 1 }"
    data = parse(text)
    assert names_in(data) == {"size", "s", "m", "on", "cube"}
    expected = "attribute SIZE: S < M\nrival 0.5 concept c { must ON+(?x, ?y); must count ?z: CUBE [SIZE in S..M] > 1 }"
    assert renamed(data, str.upper) == parse(expected)


def test_joining_vocabularies_keeps_an_order_and_refuses_its_opposite():
    listed, ordered = parse("attribute s: b, a").vocabulary, parse("attribute s: a < b < c").vocabulary
    assert listed.joined(ordered) == ordered.joined(listed) == ordered
    assert parse("attribute s: b\nattribute s: a\nattribute s: a < b < c\nattribute s: a < c").vocabulary == ordered
    with pytest.raises(InputError, match="rename the values"):
        ordered.joined(parse("attribute t: c < a").vocabulary)


@pytest.mark.parametrize(
    ("opening", "closing", "most"),
    [("every ?a { ", " }", 50), ("count ?a { ", " } > 1", 25), ("more ?b than ?a { ", " }", 25)],
)
def test_the_deepest_quantifiers_read_back(opening, closing, most):
    deepest = parse(f"rule r if {opening * most}?a: k{closing * most}")
    assert parse(str(deepest)) == deepest
    with pytest.raises(InputError, match="nested too deeply"):
        parse(f"rule r if {opening * (most + 1)}?a: k{closing * (most + 1)}")
