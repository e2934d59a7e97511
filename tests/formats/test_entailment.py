"""What follows from a graph is what an OWL 2 RL reasoner finds, and the exports keep to it."""

import gzip
from pathlib import Path

import owlrl
import pytest
import rdflib
from hypothesis import assume, given, settings

import conceptlearn as cl
from tests.cli.conftest import command, folder  # noqa: F401
from tests.formats.graph_cases import BASE, PREFIXES, SEED, loaded, ontologies, predicted
from tests.formats.test_sparql import check, in_oxigraph, in_rdflib, models

FAULTS = Path(__file__).parents[1] / "faults" / "rdf"
KEYS = [
    (":{1} a owl:{2}Property .", ["Functional", "InverseFunctional"]),
    (":B rdfs:subClassOf [ owl:onProperty :{1} ; owl:maxCardinality '1'^^xsd:nonNegativeInteger ] .",),
]
LITERALS = ("{} :{} {} .", ["1", "1.0", "'x'", "'x'@en"])


def answers(data, goal):
    return sorted(" ".join(map(str, answer.values())) for answer in cl.query(data, goal))


def read(graph):
    return loaded(graph, "rule anything(?x) if ?x = ?x")[0]


@pytest.mark.parametrize(
    ("name", "goal", "expected"),
    [
        ("same.ttl", "?x: C", ["a", "b"]),
        ("same.ttl", "C(b)", [""]),
        ("range_mixed.ttl", "?x: Person", ["Bob", "b", "z"]),
        ("subtype.ttl", "?x: C", ["a", "z"]),
        ("latin.owl", "n(a, ?n)", ["Łódź"]),
        ("default_ns.owl", "?x: C", ["a"]),
    ],
)
def test_files_that_were_misread(name, goal, expected):
    assert answers(cl.read(FAULTS / name), goal) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.nq", "<urn:a> <urn:p> <urn:b> <urn:g> .\n<urn:b> <urn:p> <urn:c> .\n"),
        ("g.nq.gz", "<urn:a> <urn:p> <urn:b> <urn:g> .\n<urn:b> <urn:p> <urn:c> _:h .\n"),
        ("g.trig", "<urn:g> { <urn:a> <urn:p> <urn:b> } { <urn:b> <urn:p> <urn:c> }"),
        ("g.owl", '[{"@id": "urn:a", "urn:p": {"@id": "urn:b", "urn:p": {"@id": "urn:c"}}}]'),
    ],
)
def test_named_graphs_are_merged(tmp_path, name, text):
    (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    assert answers(cl.read(tmp_path / name), "p(?x, ?y)") == ["a b", "b c"]


def test_owl_xml_is_refused_by_name(tmp_path):
    (tmp_path / "g.owl").write_text('<?xml version="1.0"?><Ontology xmlns="http://www.w3.org/2002/07/owl#"/>')
    with pytest.raises(cl.InputError, match="save the ontology as RDF/XML or Turtle"):
        cl.read(tmp_path / "g.owl")


def check_with_owlrl(graph):
    closure, data = rdflib.Graph().parse(data=PREFIXES + graph, format="turtle"), read(graph)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(closure)
    people = {rdflib.URIRef(BASE + name): name for name in "abcdefg"}
    for kind in "ABC":
        members = closure.subjects(rdflib.RDF.type, rdflib.URIRef(BASE + kind))
        assert {*answers(data, f"?x: {kind}")} & {*"abcdefg"} == {people[it] for it in members if it in people}, kind
    for link in "pqr":
        pairs = closure.subject_objects(rdflib.URIRef(BASE + link))
        expected = {f"{people[one]} {people[other]}" for one, other in pairs if one in people and other in people}
        assert {it for it in answers(data, f"{link}(?x, ?y)") if len(it) == 3 and it.islower()} == expected, link


@settings(max_examples=25)
@given(ontologies(*KEYS))
def test_the_facts_are_those_that_owlrl_finds(graph):
    check_with_owlrl(graph)


@pytest.mark.parametrize(
    "axioms",
    [
        ":under rdfs:subPropertyOf rdfs:subClassOf . :A :under :B .",
        ":has owl:inverseOf rdf:type . :C :has :e .",
        ":Order rdfs:subClassOf owl:TransitiveProperty . :p a :Order . :b :p :e .",
        ":A owl:sameAs :B . :p owl:sameAs :q .",
        ":C owl:intersectionOf ( :A [ owl:onProperty :p ; owl:someValuesFrom owl:Thing ] ) .",
        ":e a [ owl:intersectionOf ( :A [ owl:onProperty :r ; owl:hasValue :f ] ) ] .",
        "[ owl:inverseOf :p ] rdfs:subPropertyOf :r .",
        ":C owl:equivalentClass [ owl:onProperty :note ; owl:hasValue 'red' ] .",
        ":mail a owl:InverseFunctionalProperty . :a :mail 'x' . :e :mail 'x' .",
        ":A owl:hasKey ( :p ) . :e a :A, :C ; :p :b .",
        ":p a owl:FunctionalProperty . :a :p :e . :b :p :c . :e :p :f .",
        ":A rdfs:subClassOf [ owl:onProperty :r ; owl:someValuesFrom :D ] . :D rdfs:subClassOf :E ."
        ":C owl:equivalentClass [ owl:onProperty :r ; owl:someValuesFrom :E ] .",
    ],
)
def test_further_inferences(axioms):
    check_with_owlrl(SEED + axioms)


@pytest.mark.parametrize(
    ("axioms", "said"),
    [
        (":p a owl:FunctionalProperty . :a :p :e .", f"on p makes '{BASE}b' and '{BASE}e' one individual"),
        (":A owl:equivalentClass [ owl:onProperty :p ; owl:minCardinality 2 ] .", "owl:equivalentClass with an"),
        (":A owl:equivalentClass _:e . _:e owl:intersectionOf ( :B _:e ) .", "owl:equivalentClass with an"),
        (":p owl:propertyChainAxiom _:l . _:l rdf:first :q ; rdf:rest _:l .", "owl:propertyChainAxiom (1)"),
    ],
)
def test_warnings(axioms, said):
    [warning] = read(SEED + axioms).warnings
    assert said in warning.message


TWO_SOURCES = "".join(
    f":p{n} a :{'Man' if n % 2 else 'Woman'} {'; a :Father' * (n % 4 == 1)} ; owl:sameAs <urn:other:p{n}> .\n"
    + f"<urn:other:p{n}> :child :k{n} .\n" * (n % 4 < 2)
    for n in range(16)
)


def test_pooled_facts_in_learning_classifying_and_the_query(folder, command):  # noqa: F811
    (folder / "g.ttl").write_text(PREFIXES + TWO_SOURCES)
    assert command("learn g.ttl --target Father -o m.concept").out.startswith(
        "rule Father(?a) if ?a: Man, child(?a, ?b) (4 of 4)"
    )
    found = [it["example"] for it in command("classify m.concept g.ttl --json").records if it["prediction"]]
    assert sorted(found) == sorted(f"Father({it})" for n in (1, 5, 9, 13) for it in (f"p{n}", f'"urn:other:p{n}"'))
    expected = sorted(f"{space}p{n}" for n in (1, 5, 9, 13) for space in (BASE, "urn:other:"))
    query = cl.export("m.concept", to="sparql")
    assert in_oxigraph(query, TWO_SOURCES) == in_rdflib(query, TWO_SOURCES) == expected


def test_an_example_may_be_given_by_any_name(tmp_path):
    (tmp_path / "g.ttl").write_text(PREFIXES + TWO_SOURCES)
    fathers, others = [f"urn:other:p{n}" for n in (1, 5, 9)], [f"p{n}" for n in (0, 2, 3, 4, 7)]
    data = cl.read(tmp_path / "g.ttl", positives=fathers, negatives=others, concept="Father")
    assert data.names[0] == 'Father("urn:other:p1")'
    assert cl.learn(data).score(data) == (8, 0)


def test_two_names_are_counted_once():
    graph = ":a :p :b, :c . :b owl:sameAs :c . :d :p :b, :e, [ owl:sameAs [] ] ."
    assert check(graph, "rule t(?x) if at least 2 ?y { p(?x, ?y) }") == ["d"]
    assert check(graph, "rule t(?x) if p(?x, ?y), p(?x, ?z), ?y != ?z") == ["d"]


def test_a_model_finds_its_constant_under_another_name():
    model = cl.load(cl.parse(f'rule t(?x) if p(?x, usa); iri usa = "{BASE}usa"; iri p = "{BASE}p"'))
    data = read(":a :p :america . :america a :Land ; owl:sameAs :usa . :b :p :chile .")
    assert predicted(model, data) == {f"{BASE}a"}


def test_a_model_that_names_one_individual_twice_is_refused():
    iris = "".join(f'; iri {name} = "{BASE}{name}"' for name in ("p", "usa", "america"))
    model = cl.load(cl.parse(f"rule t(?x) if p(?x, usa), not p(?x, america){iris}"))
    with pytest.raises(cl.InputError, match="in this graph they are the same"):
        model.predict(read(":a :p :america . :america owl:sameAs :usa ."))


def test_the_graphs_own_names_stay_short():
    data = read(":a :sameAs :b ; owl:sameAs <urn:other:a> ; :float '0.123456789'^^xsd:float .")
    assert answers(data, "sameAs(a, ?y), float(a, ?v)") == ["b 0.123456789"]


def test_a_printed_model_gives_the_same_query():
    graph = ":match rdfs:subPropertyOf owl:sameAs . :a :match :b ; :p 1, :z . :c :p 1.0 ."
    model = loaded(graph, "rule t(?x) if p(?x, ?v), p(?y, ?v), ?y != ?x")[1]
    assert in_oxigraph(cl.load(cl.parse(str(model))).export("sparql"), graph) == [BASE + it for it in "abc"]


def test_a_link_that_also_holds_literals_is_written_in_owl():
    assert ":p some :B" in loaded(SEED + ":c :p 'Bob' .", "rule t(?x) if p(?x, ?y), ?y: B")[1].export("owl")


def test_a_class_under_a_sub_property_of_type_is_kept_out(tmp_path):
    graph = ":sort rdfs:subPropertyOf rdf:type ." + TWO_SOURCES.replace("a :Father", ":sort :Father")
    (tmp_path / "g.ttl").write_text(PREFIXES + graph)
    assert str(cl.learn(cl.read(tmp_path / "g.ttl"), target="Father")).startswith("rule Father(?a) if ?a: Man, child(")


FAMILY = """
:Parent owl:equivalentClass [ owl:onProperty :child ; owl:someValuesFrom :Person ] ; rdfs:subClassOf :Person .
:Mother owl:equivalentClass [ owl:intersectionOf ( :Woman :Parent ) ] .
:Woman owl:equivalentClass [ owl:onProperty :sex ; owl:hasValue :female ] ; rdfs:subClassOf :Person .
:sex rdfs:domain :Person . :grandchild owl:propertyChainAxiom ( :child :child ) .
:ann :sex :female ; :child :bob . :bob :child :cat . :cat a :Woman . :dan :child :rex .
"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [("?x: Mother", "ann"), ("?x: Person", "ann bob cat"), ("sex(?x, ?s)", "ann cat"), ("grandchild(?x, cat)", "ann")],
)
def test_the_exports_keep_to_defined_classes(body, expected, tmp_path):
    assert check(FAMILY, f"rule t(?x) if {body}") == expected.split()
    facts = rdflib.Graph().parse(data=PREFIXES + FAMILY.splitlines()[-1], format="turtle")
    facts.parse(data=loaded(FAMILY, f"rule t(?x) if {body}")[1].export("owl"), format="turtle")
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(facts)
    members = facts.subjects(rdflib.RDF.type, rdflib.URIRef("urn:conceptlearn:t"))
    assert sorted(it.removeprefix(BASE) for it in members) == expected.split()


@settings(max_examples=60)
@given(ontologies(LITERALS), models(1))
def test_the_query_agrees_or_is_refused(graph, rules):
    try:
        check(graph, rules, [in_oxigraph])
    except cl.InputError as error:
        assume("cannot be written in SPARQL" not in str(error))
        raise


def test_the_literals_of_a_link_are_matched_by_value():
    graph = ":a :p 1, :z . :b :p 1.0 . :c :p 'x', 'x'@en . :d :p :z ."
    assert check(graph, "rule t(?x) if p(?x, ?v), p(a, ?v)") == ["a", "b", "d"]
    assert check(graph, "rule t(?x) if at least 2 ?v { p(?x, ?v) }") == ["a"]


def test_one_instant_is_counted_once():
    times = {
        "a": ["2020-03-01T01:30:00+02:00", "2020-02-29T23:30:00.0Z"],
        "b": ["2020-12-31T23:00:10-01:00", "2021-01-01T00:00:10"],
        "c": ["2020-03-01T01:30:10Z", "2020-03-01T01:30:01Z"],
        "d": ["2020-03-01T01:30:00+02:00", "2020-03-01T01:30:00-02:00"],
    }
    graph = "".join(f':{name} :at "{at}"^^xsd:dateTime . ' for name in times for at in times[name])
    assert check(graph, "rule t(?x) if at least 2 ?v { at(?x, ?v) }") == ["c", "d"]


@pytest.mark.parametrize(
    ("graph", "body", "why"),
    [
        (':a :v "0.123456789"^^xsd:float .', "?x [v = 0.123456789]", "the type xsd:double"),
        (':a :v " red "^^xsd:token .', "?x [v = red]", "the type xsd:string"),
        (":a :p :b . :g a owl:NamedIndividual .", "not p(?y, ?x), ?y != a, ?y != b", "individuals that are in no fact"),
        (":p a owl:FunctionalProperty . :a :p :b, :c .", "p(?x, b)", "p makes several IRIs one individual"),
    ],
)
def test_a_query_that_could_differ_is_refused(graph, body, why):
    with pytest.raises(cl.InputError, match=f"cannot be written in SPARQL: .*{why}"):
        loaded(graph, f"rule t(?x) if {body}")[1].export("sparql")


def test_rdf_xml_is_the_same_ontology_and_loads_in_owlready2(tmp_path):
    import owlready2
    from rdflib.compare import isomorphic

    body = '?x: A [size > 0.5, note = "<a> -- \\r&"], p(?y, ?x), at least 2 ?z { q(?x, ?z); not ?z: B }'
    model = loaded(SEED, f"rule t(?x) if {body}")[1]
    document = model.export("rdfxml")
    assert document == model.export("rdfxml")
    graphs = (rdflib.Graph().parse(data=it, format=by) for it, by in [(document, "xml"), (model.export("owl"), "ttl")])
    assert isomorphic(*graphs)
    (tmp_path / "t.owl").write_text(document, encoding="utf-8")
    world = owlready2.World()
    world.get_ontology((tmp_path / "t.owl").as_uri()).load(only_local=True)
    [definition] = world["urn:conceptlearn:t"].equivalent_to
    assert world[f"{BASE}A"] in definition.Classes and len(definition.Classes) == 5
    world.close()
