"""The exported query, in two engines, returns what the model predicts true."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from tests.formats.graph_cases import (
    BASE,
    PREFIXES,
    SEED,
    TEXTS,
    filled,
    graphs,
    links,
    loaded,
    nested,
    predicted,
    traits,
)

pyoxigraph, rdflib = pytest.importorskip("pyoxigraph"), pytest.importorskip("rdflib")

HELPERS = """
rule near(?s, ?t) if p(?s, ?m), q(?m, ?t)
rule near(?s, ?t) if r(?t, ?s), not ?t: A
rule beyond(?s, ?t) if p(?s, ?t), ?t: B
rule beyond(?s, ?t) if q(?s, ?m), beyond(?m, ?t)
rule beyond(?s, ?t) if beyond(?s, ?m), r(?t, ?m)
"""
FAMILY = """
:ann a :Woman ; :child :bob, :cat ; :age 61 . :bob a :Man ; :child :dan ; :age 35 . :cat a :Woman ; :age 33 .
:dan a :Man ; :age 4 . :eve a :Woman ; :child :fay ; :age 28 . :fay a :Woman ; :age 2 . :gus a :Man ; :age 70 .
:hal a :Woman ; :child :gus ; :age 95 . :ian a :Man ; :child :eve ; :age 59 .
:Man rdfs:subClassOf :Person . :Woman rdfs:subClassOf :Person . :parent owl:inverseOf :child .
"""
MOTHERS = "\n".join(
    f"{'positive' if name in ('ann', 'eve', 'hal') else 'negative'} mother({name})"
    for name in ["ann", "bob", "cat", "dan", "eve", "fay", "gus", "hal", "ian"]
)


def in_oxigraph(query, graph):
    store = pyoxigraph.Store()
    store.load(PREFIXES + graph, pyoxigraph.RdfFormat.TURTLE)
    return sorted(" ".join(term.value for term in row) for row in store.query(query))


def in_rdflib(query, graph):
    return sorted(" ".join(row) for row in rdflib.Graph().parse(data=PREFIXES + graph, format="turtle").query(query))


def check(graph, rules, engines=(in_oxigraph, in_rdflib)):
    data, model = loaded(graph, rules)
    query, expected = model.export("sparql"), sorted(predicted(model, data))
    for engine in engines:
        assert engine(query, graph) == expected, query
    return [iri.removeprefix(BASE) for iri in expected]


def bodies(depth, separator="; "):
    its = st.sampled_from(["?x", "?x", "?y", "?z"])
    conditions = [
        filled("{}({}, {})", links, its, its),
        filled("{}(?x, {})", ["p", "q", "near", "beyond"], its),
        its.flatmap(traits),
        filled("{} {} {}", its, ["!=", "!=", "="], its),
        filled("not {{ {0}({1}, ?v); {0}({2}, ?w); ?v {3} ?w }}", ["size", "born", "note"], its, its, ["<", "=", "!="]),
        filled("at least 2 ?v {{ {}({}, ?v) }}", ["size", "born", "note"], its),
    ]
    conditions += [nested(bodies(depth - 1), ["?y", "?z"])] * 3 if depth else []
    return st.lists(st.sampled_from(conditions).flatmap(lambda one: one), min_size=1, max_size=3).map(separator.join)


def models(depth):
    return st.lists(bodies(depth, ", "), min_size=1, max_size=2).map(
        lambda found: (
            "".join(f"rule t(?x) if {body}\n" for body in found)
            + "\n".join(line for line in HELPERS.split("\n") if line and line[5:9] in "".join(found))
        )
    )


@settings(max_examples=150)
@given(graphs(), models(2))
def test_oxigraph_agrees_with_the_model(graph, rules):
    check(graph, rules, [in_oxigraph])


@settings(max_examples=12)
@given(graphs(), models(1))
def test_rdflib_agrees_with_the_model(graph, rules):
    check(graph, rules, [in_rdflib])


@pytest.mark.parametrize("text", [*TEXTS, "\\\\U0001F600", "\x01abcd\u2028", ""])
def test_text_stays_text(text):
    said = json.dumps(text)
    assert check(f":a :note {said} . :b :note 'other' .", f"rule t(?x) if ?x [note = {said}]") == ["a"]


def test_a_negative_body_ranges_over_the_individuals():
    graph = ":a :p :b, [] ; rdfs:seeAlso :page . :g a owl:NamedIndividual . :K a owl:Class ; :note 'a class' ."
    assert check(graph, "rule t(?x) if not p(?x, ?y)") == ["b", "g"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('?x [at < "2020-01-10T08:00"]', "a c"),
        ('?x [at = "2020-01-10T01:00:00"]', "a c"),
        ('?x [at = "2020-01-10T10:00:00"]', "b"),
        ("at(?x, ?t), at(c, ?t)", "a c"),
        ("at(?x, ?t), at(b, ?u), ?t > ?u", "d"),
    ],
)
def test_times_in_different_zones(body, expected):
    times = ["10T10:00:00+09:00", "10T10:00:00.000Z", "10T01:00:00", "09T23:00:00-12:00"]
    graph = "".join(f':{name} :at "2020-01-{at}"^^xsd:dateTime . ' for name, at in zip("abcd", times, strict=True))
    assert check(graph, f"rule t(?x) if {body}") == expected.split()


def test_relative_iris_do_not_tell_where_their_file_is(tmp_path):
    graph = "<#a> <#p> <things/b> . <#c> <#p> <../there/g.ttl#c> ."
    for folder in tmp_path / "here", tmp_path / "there":
        folder.mkdir()
        (folder / "g.ttl").write_text(graph)
    (tmp_path / "t.concept").write_text("rule t(?x) if p(?x, ?y), p(a, ?y)")
    model = cl.load(cl.read(tmp_path / "here/g.ttl", tmp_path / "t.concept"))
    assert predicted(model, cl.read(tmp_path / "there/g.ttl")) == {"./g.ttl#a"}
    assert len(cl.read(tmp_path / "here/g.ttl", tmp_path / "there/g.ttl").background.individuals) == 6
    with pytest.raises(cl.InputError, match="one @base"):
        model.predict(cl.read((tmp_path / "there/g.ttl").rename(tmp_path / "h.ttl")))
    store = pyoxigraph.Store()
    store.load(graph, pyoxigraph.RdfFormat.TURTLE, base_iri=f"{BASE}g.ttl")
    assert [row[0].value for row in store.query(model.export("sparql"), base_iri=BASE)] == [f"{BASE}g.ttl#a"]


def test_odd_iris():
    graph = f"<{BASE}a%20'b> <{BASE}p.(1)> <{BASE}Zürich> . :c <{BASE}p.(1)> :d ."
    assert check(graph, 'rule t(?x) if "p.(1)"(?x, Zürich)') == ["a%20'b"]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("rule t(?x) if not child(?x, ?c)", "cat dan fay gus"),
        ("rule t(?x) if at most 1 ?c { parent(?c, ?x) }, ?x: Person [age > 60]", "gus hal"),
        ("rule t(?x) if at least 2 ?c { child(?p, ?c); ?c != ?x; child(?p, ?o); ?o = ?x }", ""),
        ("rule t(?x) if age(?x, ?a), child(?x, ?c), age(?c, ?b), ?d = ?a - ?b, ?d % 2 = 1", "bob hal ian"),
        ("rule t(?x) if ?x [age < 3]\nrule t(?x) if child(?x, ?c), t(?c)", "eve fay ian"),
        ("concept t(?x) { must child(?x, ?a); must child(?x, ?b); usually ?x: Man }", "ann"),
        ("rule t(?x) if at most 1 ?k { child(?x, ?k) }, not { child(?x, ?c); not ?c: Man }", "bob cat dan fay gus hal"),
        ("rule t(?x) if at least 9 ?p { ?p: Person }, ?x = ann", "ann"),
        ("rule t(?x) if ?x != ?x", ""),
    ],
)
def test_hand_written_models(rules, expected):
    assert check(FAMILY, rules) == expected.split()


def test_pairs_and_recursion():
    rules = "rule above(?x, ?y) if child(?x, ?y)\nrule above(?x, ?z) if child(?x, ?y), above(?y, ?z)"
    query = loaded(FAMILY, rules)[1].export("sparql")
    pairs = ["ann bob", "ann cat", "ann dan", "bob dan", "eve fay", "hal gus", "ian eve", "ian fay"]
    for engine in in_oxigraph, in_rdflib:
        assert [row.replace(BASE, "") for row in engine(query, FAMILY)] == pairs


@pytest.mark.parametrize("method", ["rules", "near-miss", "tree"])
def test_a_learned_and_saved_model(method, tmp_path):
    model = learned(tmp_path, FAMILY, MOTHERS, method=method)
    model.save(tmp_path / "model.concept")
    query = cl.export(tmp_path / "model.concept", to="sparql")
    expected = sorted(predicted(model, cl.read(tmp_path / "graph.ttl"), "mother"))
    assert expected and in_oxigraph(query, FAMILY) == in_rdflib(query, FAMILY) == expected


def learned(tmp_path, graph, examples="", **options):
    (tmp_path / "graph.ttl").write_text(PREFIXES + graph)
    (tmp_path / "examples.concept").write_text(examples)
    return cl.learn(cl.read(tmp_path / "graph.ttl", tmp_path / "examples.concept"), **options)


def agreed(model, tmp_path, graph, concept):
    data, query = cl.read(tmp_path / "graph.ttl"), model.export("sparql")
    expected = sorted(predicted(model, data, concept))
    assert in_oxigraph(query, graph) == in_rdflib(query, graph) == expected, query
    return [iri.removeprefix(BASE) for iri in expected]


def test_an_existing_class_is_not_its_own_definition(tmp_path):
    graph = FAMILY + ":Father rdfs:subClassOf :Man . :bob a :Father . :ian a :Father . :jo a :Father ; :child :cat ."
    assert agreed(learned(tmp_path, graph, target="Father"), tmp_path, graph, "Father") == ["bob", "ian", "jo"]


def test_an_explained_theory(tmp_path):
    model = learned(tmp_path, FAMILY, f"{MOTHERS}\nrule mother(?x) if ?x: Woman, parent(?c, ?x)")
    assert agreed(model, tmp_path, FAMILY, "mother") == ["ann", "eve", "hal"]


def test_an_earlier_concept(tmp_path):
    rules = """format 1
        learned mother by rules; learned theirs by rules
        learned rule mother(?x) if ?x: Woman, child(?x, ?c)
        learned rule theirs(?x) if parent(?x, ?p), mother(?p)"""
    (tmp_path / "graph.ttl").write_text(PREFIXES + FAMILY)
    assert agreed(loaded(FAMILY, rules)[1], tmp_path, FAMILY, "theirs") == ["bob", "cat", "fay", "gus"]


def test_a_tree_goes_on_with_the_objects_that_a_case_chose():
    tree = """predict t(?x) {
        if child(?x, ?c) { if ?c: Man [age > 30] then no; if ?c: Woman then yes; else no }
        if ?x [age < 3] then yes
        else no
    }"""
    ask = "".join(f"\nask t({name})" for name in ["ann", "bob", "eve", "fay", "gus", "hal", "ian"])
    data, model = loaded(FAMILY, tree + ask)
    expected = [
        BASE + e.args[0] for e, answer in zip(data, model.predict(data), strict=True) if answer in (True, "yes")
    ]
    assert expected and in_oxigraph(model.export("sparql"), FAMILY) == expected


@pytest.mark.parametrize(
    ("rules", "why"),
    [
        ("rule t(?x) if ?x: A\nrule t(?x) if p(?x, ?y), ?y: B, t(?y)", "t is recursive"),
        ('rule t(?x) if p(?x, "_:n")', "blank node"),
        ("rule t(?x) if elsewhere(?x, ?y)", "elsewhere has no IRI"),
        ("rule t(?x) if p(?x, nobody)", "nobody has no IRI"),
        ("concept t(?x) { must ?y: A }", "no link ties"),
        ("rule t(?x) if ?x: A\nrule u(?x) if ?x: B", "unrelated concepts"),
    ],
)
def test_refusals(rules, why):
    with pytest.raises(cl.InputError, match=f"cannot be written in SPARQL: .*{why}"):
        loaded(SEED, rules)[1].export("sparql")


def test_a_model_without_a_graph_is_refused():
    with pytest.raises(cl.InputError, match="not learned from a graph"):
        cl.export(cl.load(cl.parse("rule t(?x) if p(?x, ?y)")), to="sparql")
