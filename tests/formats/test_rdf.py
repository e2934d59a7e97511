"""Reading graphs, their axioms and their examples."""

import sys
from datetime import date

import pyoxigraph
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.terms import Fact
from examples import marking_a_graph
from tests.cli.conftest import command, folder  # noqa: F401

NS = "http://example.org/kin#"
HEAD = f"""@prefix : <{NS}> . @prefix other: <http://example.org/other/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
KIN = """
:Father rdfs:subClassOf :Man . :Stepfather rdfs:subClassOf :Father . :Dad owl:equivalentClass :Father .
:a1 a :Father ; :child :k1 . :a2 a :Dad ; :child :k2 . :a3 a :Stepfather ; :child :k3 ; :born "1970-01-05"^^xsd:date .
:b1 a :Man . :b2 a :Man ; :height 1.8 . :c1 a :Woman ; :child :k1 . :c2 a :Woman ; :child :k4 ; :motto "carpe \\"d\\"" .
"""
FATHER = "rule Father(?a) if ?a: Man, child(?a, ?b) (3 of 3)"


def definition(printed):
    """Without the names and axioms that follow it."""
    return str(printed).split("\n\n")[0]


@pytest.fixture
def write(folder):  # noqa: F811
    def write(text, name="g.ttl"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(HEAD + text if name.endswith(".ttl") else text, encoding="utf-8")
        return name

    return write


def answers(data, goal):
    return sorted(" ".join(map(str, answer.values())) for answer in cl.query(data, goal))


@pytest.mark.parametrize(
    ("name", "syntax"),
    [("g.nt", "nt"), ("g.rdf", "pretty-xml"), ("g.owl", "xml"), ("h.owl", "ttl"), ("g.jsonld", "json-ld")],
)
def test_every_syntax_gives_the_same_data(write, name, syntax):
    text = rdflib.Graph().parse(write(KIN)).serialize(format=syntax)
    assert cl.read(write(text, name)) == cl.read("g.ttl")


def test_graphs_in_memory_give_the_same_data(write):
    store = pyoxigraph.Store()
    store.load(path=write(KIN))
    assert cl.read(store) == cl.read(rdflib.Graph().parse("g.ttl")) == cl.read("g.ttl")


def test_plain_triples_need_no_declarations():
    triples = [("ann", "knows", "bob"), ("bob", "knows", "cy"), ("ann", "a", "Poet"), ("ann", "born", date(1990, 1, 2))]
    data = cl.read(
        iter([*triples, ("bob", "pen", "ann's")]), positives=["bob", "cy"], negatives=["ann"], concept="known"
    )
    assert {Fact("Poet", ("ann",)), Fact("born", ("ann", "1990-01-02"))} <= set(data.background.world)
    assert set(data.vocabulary.attributes) == {"born", "pen"}
    assert cl.learn(data).predict(data).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("axiom", "goal", "expected"),
    [
        (":p rdfs:subPropertyOf :q .", "q(?x, ?y)", ["a b", "b c"]),
        (":q owl:equivalentProperty :p .", "q(?x, ?y)", ["a b", "b c"]),
        (":q owl:inverseOf :p .", "q(?x, ?y)", ["b a", "c b"]),
        (":p a owl:SymmetricProperty .", "p(b, ?y)", ["a", "c"]),
        (":p a owl:TransitiveProperty ; owl:inverseOf :q .", "q(c, ?y)", ["a", "b"]),
        (":p rdfs:domain :D . :D rdfs:subClassOf :E .", "?x: E", ["a", "b"]),
        (":p rdfs:subPropertyOf :q . :q rdfs:range :R .", "?x: R", ["b", "c"]),
        (":K rdfs:subClassOf :L . :L rdfs:subClassOf :M . :M rdfs:subClassOf :K . :c a :M .", "?x: L", ["a", "c"]),
    ],
)
def test_axioms_are_honoured(write, axiom, goal, expected):
    data = cl.read(write(f":a :p :b ; a :K . :b :p :c . {axiom}"))
    assert [it for it in answers(data, goal) if it.islower()] == expected
    assert not data.warnings


def test_unused_axioms_are_named_once(write):
    text = ":o owl:imports <missing.ttl> . :A owl:disjointWith :B, :C ; rdfs:label 'A' ;"
    text += "rdfs:subClassOf [ owl:onProperty :p ] ."
    [warning] = cl.read(write(text)).warnings
    assert warning.message.endswith("owl:disjointWith (2), owl:imports (1), rdfs:subClassOf with an expression (1)")


def test_names_stay_distinct(write):
    data = cl.read(write(':a :name "a" ; other:name "b" ; :knows :b, [] .'))
    assert {str(fact) for fact in data.background.world} == {
        f'"{NS}name"(a, "\'a\'")',
        '"http://example.org/other/name"(a, "\'b\'")',
        "knows(a, b)",
        'knows(a, "_:1")',
    }
    assert data.background.individuals == ("a", "b")


@given(st.sets(st.text("a/#:'<>_", max_size=4), max_size=6), st.sets(st.text("a/#:'<>_", max_size=4), max_size=6))
def test_no_two_things_share_a_name(iris, texts):
    triples = [(rdflib.BNode("s"), rdflib.URIRef("urn:p"), rdflib.URIRef(f"x:{iri}")) for iri in iris]
    triples += [(rdflib.BNode("s"), rdflib.URIRef("urn:p"), rdflib.Literal(text)) for text in [*texts, "_:1"]]
    data = cl.read(triples)
    assert len({arg for fact in data.background.world for arg in fact.args}) == len(triples) + 1
    assert cl.parse(str(data)).vocabulary == data.vocabulary


def test_a_class_is_kept_out_of_its_own_definition(write):
    data = cl.read(write(KIN))
    assert definition(cl.learn(data, target="Father")) == definition(cl.learn(data, target=f"{NS}Father")) == FATHER
    assert cl.learn(data, target="Father").score(data) == (11, 0)


def test_three_ways_to_give_examples(write, command):  # noqa: F811
    write(KIN)
    write(f"{NS}a1\r\n\r\n# more\n<{NS}a2>\na3", "Father/pos.txt")
    write("b1\nb2\nc1\nc2", "Father/neg.txt")
    lines = [f'positive Father("{NS}a{n}")' for n in "123"] + [
        f"negative Father({n})" for n in ["b1", "b2", "c1", "c2"]
    ]
    write("\n".join(lines), "marks.concept")
    for examples in (
        "Father",
        "marks.concept",
        "--positives Father/pos.txt --negatives Father/neg.txt",
        "--target Father",
    ):
        assert definition(command(f"learn g.ttl {examples}").out) == FATHER


def test_a_model_knows_its_iris_on_another_graph(write, command):  # noqa: F811
    cl.learn(cl.read(write(KIN)), target="Father").save("m.concept")
    assert "a1" not in (saved := open("m.concept").read()) and f'iri child = "{NS}child"' in saved  # noqa: SIM115
    write(":x a :Man ; :child :z . :y a :Man ; other:child :z . :w a other:Man ; :child :z .", "new.ttl")
    assert [it["example"] for it in command("classify m.concept new.ttl --json").records if it["prediction"]] == [
        "Father(x)"
    ]
    assert cl.load("m.concept").predict(cl.read("new.ttl")).tolist() == [False, True, False, False]
    assert not cl.load("m.concept").predict(cl.read(write(":y a :Man ; other:child :z .", "alien.ttl"))).any()


def test_a_hand_written_model_may_use_either_name(write):
    data = cl.read(write(KIN))
    for link in "child", f'"{NS}child"':
        model = cl.load(cl.parse(f"rule Mother(?x) if ?x: Woman, {link}(?x, ?y)"))
        assert model.predict(data).sum() == 2


def test_a_measure_that_restates_the_label_draws_a_warning(write, command):  # noqa: F811
    write(
        "".join(f":m{n} :dose {n} ; :tint {n % 7} {'; a :Toxic' * ((n > 50) != (n % 23 == 0))} .\n" for n in range(100))
    )
    assert "'dose' alone nearly gives the label away" in command("learn g.ttl --target Toxic").err
    assert "away" not in command("evaluate g.ttl --target Toxic --ignore dose --folds 2").err


RDF_XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">\n'


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("g.ttl", ":a :b :c ;\n :d .", "g.ttl:5:5: "),
        ("g.ttl", ':a :b :c .\n:a :age "old"^^xsd:integer .', "g.ttl:5:9: 'old' does not fit its type, xsd:integer"),
        ("g.ttl", ':a :born "2021-02-30"^^xsd:date .', "does not fit its type, xsd:date"),
        ("g.rdf", RDF_XML + '<rdf:Description rdf:about="urn:a"/>\n', "g.rdf:3:1: the XML is malformed"),
        ("g.rdf", f'<!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>{RDF_XML}</rdf:RDF>', "made of several others"),
        ("g.owl", "Prefix(:=<urn:a>)\nOntology()", "save the ontology as RDF/XML or Turtle"),
        ("g.jsonld", '{"@context": "context.jsonld", "@id": "urn:a", "b": 1}', "a remote @context is never fetched"),
    ],
)
def test_a_bad_graph(write, command, name, text, said):  # noqa: F811
    result = command(f"check {write(text, name)}")
    assert result.status == 2
    assert said in result.err


@pytest.mark.parametrize(
    ("example", "said"),
    [
        (f"{NS}annna", f"pos.txt:2:1: '{NS}annna' is not in the graph; did you mean '{NS}anna'?"),
        ("ana", "'ana' is not in the graph; did you mean 'anna'?"),
        ("http://example.org/kim#anna", f"is not in the graph; did you mean '{NS}anna'?"),
        ("twin", f"'twin' is ambiguous; did you mean '{NS}twin' or 'http://example.org/other/twin'?"),
    ],
)
def test_an_example_that_is_not_in_the_graph(write, command, example, said):  # noqa: F811
    write(":anna :knows :twin, other:twin .")
    assert said in command(f"learn g.ttl {write(f'anna{chr(10)}{example}', 'pos.txt')}").err


def test_a_missing_class_and_missing_examples(write, command):  # noqa: F811
    write(KIN)
    assert "is not a class of the graph; did you mean 'Father'?" in command("learn g.ttl --target Fathr").err
    assert "give pos.txt and neg.txt" in command("learn g.ttl").err


def test_without_the_extra(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyoxigraph", None)
    with pytest.raises(cl.InputError, match=r"pip install 'conceptlearn\[rdf\]'"):
        cl.read(write(KIN))


def test_the_embedding_example_finds_the_others():
    graph, ours = marking_a_graph.main(), marking_a_graph.OURS
    found = set(graph.subjects(rdflib.RDF.type, ours.BowedString))
    assert found == {*marking_a_graph.BOWED, ours.bass, ours.rebec, ours.erhu}
    assert len(list(graph.objects(None, rdflib.RDFS.comment))) == len(found)


def test_an_ignored_class_is_not_used_and_does_not_leak(write):
    model = cl.learn(data := cl.read(write(KIN + ":Man rdfs:subClassOf :Adult .")), target="Father", ignore=f"{NS}Man")
    assert "Man" not in definition(model)
    assert model.score(data) == (11, 0)


def test_what_follows_from_an_ignored_property_stays(write):
    text = ":w rdfs:subPropertyOf :u . :a :w :z ; a :T . :b :u :z ; a :T . :c :v :z . :d :v :y ."
    model = cl.learn(data := cl.read(write(text)), target="T", ignore="w")
    assert (definition(model), model.score(data)) == ("rule T(?a) if u(?a, ?b) (2 of 2)", (6, 0))


def test_a_graph_without_the_class_has_no_labels(write):
    model = cl.learn(cl.read(write(KIN)), target="Father")
    assert model.labels(cl.read(write(":x a :Man ; :child :z .", "new.ttl"), known=model.vocabulary)) == [None, None]


def test_a_class_may_be_defined_by_a_value(write):
    text = "".join(f":p{n} :livesIn :land{n % 10} {'; a :T' * (n % 10 == 3)} ." for n in range(60))
    assert definition(cl.learn(cl.read(write(text)), target="T")) == "rule T(?a) if livesIn(?a, land3) (6 of 6)"
