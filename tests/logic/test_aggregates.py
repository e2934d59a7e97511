"""Aggregates, quantifiers, chains, ordered values and dates in rules: by hand, in each engine."""

import pytest

import conceptlearn as cl
from conceptlearn.core.terms import spell
from conceptlearn.language import parse_goal
from conceptlearn.logic import knowledge, query
from conceptlearn.logic.ebl.advice import operationalize
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.prover import Prover
from conceptlearn.logic.subsumption import subsumes
from conceptlearn.logic.theory import Theory
from tests.logic.test_explanation import explain, rule

PRICES = "{ holds(?b, ?x); ?x [price = ?p] }"
SHOP = f"""attribute size: small < medium < large
rule total(?b, ?t) if ?b: basket, ?t = sum ?p {PRICES}
rule dear(?b) if total(?b, ?t), ?t >= 90
rule modest(?b) if ?b: basket, mean ?p {PRICES} < 20
rule treat(?b) if ?b: basket, greatest ?p {PRICES} >= 50
rule under(?x, ?y) if one of {{ holds(?y, ?x); in(?x, ?y) }}
rule sold(?x) if under+(?x, ?y), ?y: shop
rule pair(?b) if ?b: basket, exactly 2 ?x {{ holds(?b, ?x) }}
rule edible(?b) if ?b: basket, every ?x where {{ holds(?b, ?x) }} {{ ?x: food }}
rule bigger(?x, ?y) if ?x [size = ?s], ?y [size < ?s]
rule late(?x, ?d) if ?x [due = ?a, paid = ?b], ?d = ?b - ?a, abs(?a - ?b) > 3
rule tally(?s, ?n) if ?n = count ?x {{ ?x [size = ?s] }}
rule load(?b, ?n) if ?n = count ?x {{ holds(?b, ?x) }}
b1, b2, b3, b4: basket; s: shop; in(b1, aisle); in(aisle, s)
a: food [price = 50, size = large, due = 2024-02-01, paid = 2024-03-01]; b: tool [price = 50, size = small]
c: food [price = 4, size = small]; d: food [price = ?]
holds(b1, a); holds(b1, b); holds(b2, c); holds(b3, d); holds(b3, a)"""


def rows(answers):
    return sorted(" ".join(map(spell, answer.values())) for answer in answers)


@pytest.mark.parametrize(
    ("goal", "certain", "undecided"),
    [
        ("total(?b, ?t)", ["b1 100", "b2 4", "b4 0"], ["b3 ?"]),
        ("dear(?b)", ["b1"], ["b3"]),
        ("modest(?b)", ["b2"], ["b3"]),
        ("treat(?b)", ["b1", "b3"], []),
        ("sold(?x)", ["a", "aisle", "b", "b1"], []),
        ("under+(c, ?y)", ["b2"], []),
        ("in+(?x, s)", ["aisle", "b1"], []),
        ("pair(?b)", ["b1", "b3"], []),
        ("edible(?b)", ["b2", "b3", "b4"], []),
        ("bigger(?x, ?y)", ["a b", "a c"], []),
        ("late(?x, ?d)", ["a 29"], []),
        ("tally(small, ?n)", ["2"], []),
        ("load(?b, 2)", ["b1", "b3"], []),
        ("?x: food, ?x has the least size", ["c"], []),
        ("?b: basket, all ?x where { holds(?b, ?x) } have different price", ["b2", "b4"], ["b3"]),
    ],
)
def test_both_engines_answer_alike(goal, certain, undecided, monkeypatch):
    monkeypatch.setattr(query, "_FIRST_TRY", 0)
    data = cl.parse(SHOP)
    answers = cl.query(data, goal)
    assert (rows(answers), rows(answers.undecided)) == (certain, undecided)
    prover, conditions = Prover(Theory(data.background)), parse_goal(goal, vocabulary=data.background.vocabulary)
    assert rows(answer.binding for answer in prover.solve(conditions)) == certain
    assert rows(answer.binding for answer in prover.solve(conditions, possibly=True)) == sorted(certain + undecided)


def test_a_goal_asks_which_has_the_greatest():
    assert list(cl.query(cl.parse(SHOP), "?x has the greatest size")) == [{"x": "a"}]
    assert cl.Solver(cl.parse(SHOP)).prove("a [size > small]")


def test_a_count_of_all_objects_takes_in_the_scenes():
    data = cl.parse("rule tidy if every ?x { ?x: boxed }\nw: boxed\nask tidy { a: toy }\nask tidy")
    assert cl.query(data, "tidy()").scenes.tolist() == [0]
    index = indexed(data.examples, data.background)
    assert index.relation("tidy", 0).scenes.tolist() == [1]


def test_a_chain_may_be_recursive():
    text = "rule safe(?x, ?y) if road(?x, ?y), ?x: home; rule safe(?y, ?z) if safe+(?x, ?y), road(?y, ?z)"
    data = cl.parse(f"{text}; h: home; road(h, a); road(a, b); road(b, c); road(u, v)")
    assert rows(cl.query(data, "safe(?x, ?y)")) == ["a b", "b c", "h a"]
    assert cl.query(data, "safe(b, c)") and not cl.query(data, "safe(u, v)")


def test_a_chain_of_a_link_that_cannot_be_listed():
    data = cl.parse(
        "rule next(?a, ?b) if ?b = ?a + 2, ?b < 9\nconcept even(?n) { must next+(0, ?n) }\nask even(6); ask even(7)"
    )
    assert [verdict.answer for verdict in cl.load(data).classify_all(data)] == ["yes", "no"]


def test_a_large_chain_is_answered_on_demand(monkeypatch):
    monkeypatch.setattr(knowledge, "MAX_LISTED", 0)
    edges = "; ".join(f"e(n{n}, n{n + 1})" for n in range(60))
    data = cl.parse(f"rule step(?x, ?y) if e(?x, ?y); rule fed(?y) if ?x: source, step+(?x, ?y); n57: source; {edges}")
    assert indexed([], data.background).asks(parse_goal("step+(?x, ?y)")[0])
    assert rows(cl.query(data, "fed(?y)")) == ["n58", "n59", "n60"]


def test_a_proof_gives_the_figure_and_the_path():
    def proof(goal):
        return str(cl.query(cl.parse(SHOP, "t"), goal).why(0)[0]).splitlines()

    assert proof("total(b2, ?t)")[2:] == [
        "  4 = sum ?p { holds(b2, ?x); ?x [price = ?p] }  # the sum is 4",
        "    holds(b2, c)  # stated",
        "    price(c, 4)  # stated",
    ]
    assert proof("treat(b3)")[2].endswith("# the greatest is at least 50")
    assert proof("more ?x: food than ?y: tool")[0].endswith("# the counts are 3 and 1")
    assert proof("in+(b1, s)") == ["in+(b1, s)  # by 2 links", "  in(b1, aisle)  # stated", "  in(aisle, s)  # stated"]


def test_a_long_path_needs_no_recursion():
    data = cl.parse("; ".join(f"e(n{n}, n{n + 1})" for n in range(1500)))
    for goal in "e+(n0, n1500)", "e+(?x, n1500), not e(?y, ?x)":
        assert len(Prover(Theory(data.background)).solve(parse_goal(goal))[0].proofs[0].children) == 1500


@pytest.mark.parametrize(
    ("goal", "remark"),
    [
        ("modest(b1)", "(the mean of price is 50, and must be less than 20)"),
        ("modest(b3)", "(it turns on an unknown: the price of d is unknown)"),
        ("pair(b2)", "(b2 holds 1 object (c), not exactly 2)"),
        ("edible(b1)", "(b is not a food)"),
        ("under+(c, s)", "(under leads from c only to b2)"),
    ],
)
def test_the_nearest_failure_gives_the_evidence(goal, remark):
    assert cl.query(cl.parse(SHOP), goal).why_not().reason.endswith(f"does not hold {remark}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p(?x) if n(?x), count ?y { p(?y) } < 2", "an aggregate through recursion .* asks about p itself"),
        ("p(?x) if n(?x), exactly 1 ?y { q(?y) }; rule q(?x) if p(?x)", "an exact count .* q, which depends on p"),
        ("p(?x) if n(?x), every ?y: n { ?y: p }", "negation through recursion .* `every"),
        ("p(?t) if ?t = sum ?x { n(?x) }", "takes in a, which is not a number"),
        ("p(?n) if n(?x), ?n = 2024-01-01 * 2", "dates can only be subtracted"),
        ("p(?n) if t(?k, ?n); rule t(?k, ?n) if ?n = count ?x { ?x [hue = ?k] }", r"\?k has no value when count"),
    ],
)
def test_errors_name_the_rule(text, message):
    with pytest.raises(cl.InputError, match=f"in the rule for .*{message}"):
        cl.query(cl.parse(f"rule {text}; n(a)"), "p(?v)")
    with pytest.raises(cl.InputError, match=f"in the rule for .*{message}"):
        Prover(Theory(cl.parse(f"rule {text}; n(a)").background)).solve(parse_goal("p(?v)"))


@pytest.mark.parametrize(
    ("text", "goal", "expected"),
    [
        (SHOP, "dear(b1)", f"dear(?b) if ?b: basket, ?t = sum ?p {PRICES}, ?t >= 90"),
        (SHOP, "sold(a)", "sold(?x) if holds(?b, ?x), in(?b, ?c), in(?c, ?y), ?y: shop"),
        (SHOP + "\noperational under, shop", "sold(a)", "sold(?x) if under+(?x, ?y), ?y: shop"),
        (SHOP + "\nrule p(?x) if load(?x, 2)", "p(b1)", "p(?x) if 2 = count ?y { holds(?x, ?y) }"),
        (SHOP + "\nrule p if load(?x, 2)", "p()", "p if 2 = count ?y { holds(?x, ?y) }, ?x = ?x"),
        (SHOP + "\nrule k(small); rule p(?x) if ?x: food, k(?s), ?s < large", "p(a)", "p(?x) if ?x: food"),
    ],
)
def test_an_explanation_keeps_aggregates_and_chains(text, goal, expected):
    assert explain(text, goal) == rule(expected)


def test_an_explained_quantifier_still_reads_aloud():
    text = """rule plain(?h) if all ?c where { has(?h, ?c) } have the same suit
    rule tie(?g, ?h) if faces(?g, ?h), plain(?g), plain(?h); faces(g, h)"""
    assert str(explain(text, "tie(g, h)")).count("have the same suit") == 2
    (advice,) = operationalize(Theory(cl.parse(text + "; operational faces").background), ("tie", 2))
    assert advice == explain(text, "tie(g, h)")


def test_learning_by_explanation_gives_a_rule_for_other_scenes():
    theory = "rule total(?t) if ?t = sum ?p { ?x [price = ?p] }; rule dear if total(?t), ?t >= 90\n"
    model = cl.learn(cl.parse(theory + "positive dear { a, b [price = 50] }"))
    asked = cl.parse("ask dear { a, b, c [price = 30] }; ask dear { a [price = 89] }; ask dear { a [price = ?] }")
    for one in model, cl.load(cl.parse(str(model))):
        assert [verdict.answer for verdict in one.classify_all(asked)] == ["yes", "no", "maybe"]


@pytest.mark.parametrize(
    ("general", "specific", "expected"),
    [
        ("p(?x) if sum ?n { v(?x, ?y, ?n) } > 3", "p(?a) if red(?a), sum ?m { v(?a, ?b, ?m) } > 3", True),
        ("p(?x) if sum ?n { v(?x, ?y, ?n) } > 3", "p(?a) if red(?b), sum ?m { v(?a, ?b, ?m) } > 3", False),
        ("p(?x) if sum ?n { v(?x, ?y, ?n) } > 3", "p(?a) if mean ?m { v(?a, ?b, ?m) } > 3", False),
        ("p(?x) if q(?x), ?x > 3", "p(?a) if q(?a), count ?m { q(?m) } > 3", False),
        ("p(?x) if on(?x, ?y)", "p(?a) if on+(?a, ?b)", False),
        ("p(?x) if exactly 1 ?y { on(?x, ?y) }", "p(?a) if some ?b { on(?a, ?b) }", False),
    ],
)
def test_subsumption(general, specific, expected):
    assert subsumes(rule(general), rule(specific)) == expected
