"""Quantifiers, aggregates, chains, orders and dates give the model's answers in SWI-Prolog and in SPARQL engines."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from tests.formats.graph_cases import filled, loaded
from tests.formats.test_prolog_export import called, needs_swipl, predictions, swipl
from tests.formats.test_sparql import check, in_oxigraph

THINGS = list("abcde")
DECLARED = "attribute size; attribute born; attribute grade: low < mid < top\n"
VALUES = {
    "size": [1, 2, 2.0, 3, 0.1, 0.2, -4.5],
    "born": ["2020-02-28", "2020-03-01", "2020-03-02", "2019-12-31", "2020-02-29T12:00:00"],
    "grade": ["low", "mid", "top"],
}
FACTS = [
    *[("A", "a"), ("A", "b"), ("B", "b"), ("B", "c"), ("A", "d"), ("B", "e")],
    *[("p", "a", "b"), ("p", "b", "c"), ("p", "c", "a"), ("p", "a", "d"), ("p", "d", "e"), ("p", "a", "e")],
    *[("q", "b", "b"), ("q", "b", "a"), ("q", "e", "a")],
    *[("size", "a", 2), ("size", "b", 0.1), ("size", "d", 0.1), ("size", "e", 0.2), ("size", "c", 2.0)],
    *[("born", "a", "2020-02-28"), ("born", "b", "2020-03-01"), ("born", "c", "2020-02-29T12:00:00")],
    *[("born", "d", "2019-12-31"), ("grade", "a", "low"), ("grade", "b", "top"), ("grade", "d", "mid")],
]
"""It has cycles, ties, and things without values."""
BODIES = [
    "exactly 1 ?y { p(?x, ?y) }",
    "exactly 0 ?y: A { p(?x, ?y) }",
    "not { exactly 3 ?y { p(?x, ?y) } }",
    "every ?y where { p(?x, ?y) } { ?y: B }",
    "every ?y: B { p+(?x, ?y) }",
    "p+(?x, ?x)",
    "not q+(?x, a)",
    "more ?y where { p(?x, ?y) } than ?y where { q(?x, ?y) }",
    "as many ?y where { p(?x, ?y) } as ?y where { p(?y, ?x) }",
    "all ?y where { p(?x, ?y) } have the same size",
    "all ?y where { p+(?x, ?y) } have different size",
    "count ?s { p+(?x, ?y); size(?y, ?s) } = 3",
    "sum ?s { p(?x, ?y); size(?y, ?s) } = 0.4",
    "sum ?s { p(?x, ?y); size(?y, ?s) } = 0",
    "sum ?s { p(?x, ?y); size(?y, ?s); p(?z, ?y) } = 0.6",
    "mean ?s { p(?x, ?y); size(?y, ?s) } < 1",
    "not { mean ?s { q(?x, ?y); size(?y, ?s) } != 2 }",
    "?n = count ?y { p(?x, ?y) }, exactly 1 ?z { q(?z, ?x) }, ?n * 2 = 2",
    "size(?x, ?s), ?s < mean ?t { size(?y, ?t) }",
    "size(?x, ?s), ?s = greatest ?t { size(?y, ?t) }",
    "sum ?n { p(?x, ?y); ?n = count ?z { p(?y, ?z) } } = 2",
    "greatest ?n { p(?x, ?y); ?n = count ?z { p(?y, ?z) } } = 3",
    "sum ?t { p(?x, ?y); size(?y, ?s); ?t = ?s * 10 } = 4",
    "size(?x, ?s), count ?y { size(?y, ?t); ?t > ?s } = count ?y: B - 1",
    "?n = count ?y { p(?x, ?y) }, ?n > 0, count ?y { size(?y, ?t); ?t > ?n } > ?n",
    "some ?y { p(?x, ?y); not { sum ?s { p(?y, ?z); size(?z, ?s) } < 1 } }",
    "?x has the greatest size",
    "?x has the least born among ?y: B",
    "?x has the greatest grade",
    "least ?g { p(?x, ?y); grade(?y, ?g) } >= mid",
    "greatest ?d { p(?x, ?y); born(?y, ?d) } - least ?d { p(?x, ?y); born(?y, ?d) } = 61",
    "?x [grade > low]",
    "?x [grade in low..mid]",
    "p(?x, ?y), grade(?x, ?g), grade(?y, ?h), ?g < ?h",
    "p(?x, ?y), size(?x, ?s), size(?y, ?t), abs(?s - ?t) > 1",
    "p(?x, ?y), born(?x, ?d), born(?y, ?e), ?e - ?d = 2",
    "p(?x, ?y), born(?x, ?d), born(?y, ?e), ?gap = abs(?d - ?e), ?gap = 0.5",
    "born(?x, ?d), ?d + 2 = ?e, born(?y, ?e)",
    "born(?x, ?d), ?e = ?d - 60, ?e < 2020-01-01, not born(?y, ?e)",
    'born(?x, ?d), ?e = 0.5 + ?d, ?e = "2020-02-28T12:00:00"',
    "born(?x, ?d), 2020-03-01 - ?d > 1",
]


def as_turtle(facts):
    def spelled(link, value):
        if link == "born":
            return f'"{value}"^^xsd:{"dateTime" if "T" in value else "date"}'
        return json.dumps(value) if link in VALUES else f":{value}"

    return "\n".join(
        f":{it} :{link} {spelled(link, rest[0])} ." if rest else f":{it} a :{link} ." for link, it, *rest in facts
    )


def in_prolog(facts, text):
    """The things of which the model's concept holds, once SWI-Prolog has agreed."""
    world = "".join(sorted(f"{called(link, tuple(args))}.\n" for link, *args in facts))
    model, questions = cl.load(cl.parse(DECLARED + text)), [("t", (thing,)) for thing in THINGS]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bk.pl").write_text(world)
        expected = predictions(model, cl.read(Path(folder, "bk.pl")).background, questions)
        program = model.export("prolog")
        assert swipl(Path(folder), [world, program], [called(*it) for it in questions]) == expected, program
    return [thing for thing, holds in zip(THINGS, expected, strict=True) if holds]


@needs_swipl
@pytest.mark.parametrize("body", BODIES)
def test_prolog(body):
    assert 0 < len(in_prolog(FACTS, f"rule t(?x) if {body}")) < len(THINGS)


@pytest.mark.parametrize("body", BODIES)
def test_sparql(body):
    assert 0 < len(check(as_turtle(FACTS), f"{DECLARED}rule t(?x) if {body}")) < len(THINGS)


things, links, signs = st.sampled_from(THINGS), ["p", "q", "p+", "q+"], ["<", "<=", "=", "!=", ">", ">="]
worlds = st.lists(
    st.one_of(
        st.tuples(st.sampled_from("AB"), things),
        st.tuples(st.sampled_from("pq"), things, things),
        st.tuples(st.sampled_from("pq"), things, things),
        *(st.tuples(st.just(name), things, st.sampled_from(values)) for name, values in VALUES.items()),
        st.tuples(st.just("size"), things, st.sampled_from(["soon", "2020-03-01"])),
    ),
    min_size=8,
    max_size=20,
).map(
    lambda facts: [*FACTS[::3], ("B", "c"), ("q", "c", "d"), ("grade", "e", "mid"), ("born", "e", "2020-03-01"), *facts]
)


def conditions(it, depth):
    """Conditions on one variable. Those in its braces are on the variable of the next depth."""
    simple = [filled(it + ": {}", ["A", "B"]), filled(it + " [grade {} mid]", signs), filled(it + " [size > 1]")]
    if not depth:
        return st.one_of(simple)
    each, inner = f"?y{depth}", conditions(f"?y{depth}", depth - 1)
    tie = filled(f"{{}}({it}, {each})", links) | filled(f"{{}}({each}, {it})", links)
    members = tie | filled("{}; {}", tie, inner) | filled(each + ": {}", ["A", "B"])

    def aggregate(functions, attribute):
        return filled(f"{{}} ?v{depth} {{{{ {{}}; {attribute}({each}, ?v{depth}) }}}}", functions, members)

    ends = ["least", "greatest"]
    counts = filled("count " + each + " {{ {} }}", members) | aggregate(["count"], "size")
    numbers = counts | aggregate(["sum", "mean", *ends], "size")
    dates, grades = aggregate(ends, "born"), aggregate(ends, "grade")
    compound = [
        filled("exactly {} " + each + " {{ {} }}", ["0", "1", "2"], members),
        filled("every " + each + " where {{ {} }} {{ {} }}", members, inner),
        filled("all " + each + " where {{ {} }} have {} {}", members, ["the same", "different"], list(VALUES)),
        filled(it + " has the {} {} among " + each + " where {{ {} }}", ends, list(VALUES), members),
        filled("{} {} {}", numbers, signs, numbers | st.sampled_from(["0", "2", "0.3"])),
        filled("abs({} - {}) {} 1", numbers, numbers, signs),
        filled("{} {} {}", dates, signs, dates | st.just("2020-03-01")),
        filled("{} - {} {} 1", dates, dates, signs),
        filled("{} + {} {} 2020-03-02", dates, counts, signs),
        filled("{} {} {}", grades, signs, grades | st.just("mid")),
    ]
    chosen = st.sampled_from(compound).flatmap(lambda one: one)
    return st.one_of(chosen, filled("not {{ {} }}", chosen), filled("one of {{ {}; {} }}", chosen, simple[0]))


def blocks(depth):
    """In a block, unlike a rule, a sum of names is false and not an error."""
    alone = filled("concept t(?x) {{ must {} }}", conditions("?x", depth))
    return alone | filled("concept t(?x) {{ must {}(?x, ?z); must {} }}", links, conditions("?z", depth))


@needs_swipl
@settings(max_examples=40)
@given(worlds, blocks(1) | blocks(2))
def test_prolog_agrees_with_the_model(facts, block):
    in_prolog(facts, block)


@settings(max_examples=60)
@given(worlds, blocks(1) | blocks(2))
def test_oxigraph_agrees_with_the_model(facts, block):
    check(as_turtle(facts), DECLARED + block, [in_oxigraph])


@needs_swipl
def test_a_chain_is_kept_apart_from_a_link_of_its_name():
    facts = [*FACTS, ("p+", "e", "a")]
    assert in_prolog(facts, 'rule t(?x) if "p+"(?x, ?y), not p+(?x, ?y)') == ["e"]


@needs_swipl
def test_a_chain_of_a_derived_link():
    rules = "link q: symmetric\nrule step(?x, ?y) if p(?x, ?m), q(?m, ?y)\nrule t(?x) if step+(?x, b)"
    assert in_prolog(FACTS, rules) == check(as_turtle(FACTS), rules) == ["a", "c", "d"]


def test_an_individual_with_two_names_is_counted_once_and_never_summed():
    graph = as_turtle(FACTS) + " :d owl:sameAs :e ."
    assert check(graph, "rule t(?x) if count ?y { p(?x, ?y) } = count ?y { p(?y, ?x) } + 1", [in_oxigraph]) == ["a"]
    with pytest.raises(cl.InputError, match="once for each IRI"):
        loaded(graph, "rule t(?x) if sum ?s { p(?x, ?y); size(?y, ?s) } > 1")[1].export("sparql")


@pytest.mark.parametrize("language", ["prolog", "sparql"])
def test_a_sum_over_a_variable_that_one_option_lacks_is_refused(language):
    rule = "rule t(?x) if sum ?s { size(?x, ?s); one of { p(?x, ?y); ?x: A } } > 1"
    with pytest.raises(cl.InputError, match=r"\?y"):
        loaded(as_turtle(FACTS), rule)[1].export(language)
