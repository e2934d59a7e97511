"""Small graphs with axioms, and rules about them, drawn at random."""

import json
import tempfile
from pathlib import Path

from hypothesis import strategies as st

import conceptlearn as cl

BASE = "http://example.org/"
PREFIXES = f"""
@prefix : <{BASE}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
TEXTS = [
    "red",
    'say "hi"',
    "back\\slash",
    "two\nlines\tand\r",
    "\\u0041",
    "} 100% {",
    "Zürich ☃",
    "it's #1",
    "3",
    "true",
]
NUMBERS = ["1", "2", "2.0", "2e0", '"03"^^xsd:int', "0.1", '"0.1"^^xsd:float', "-4.5"]
DATES = ['"2020-01-10"^^xsd:date', '"2020-01-11+02:00"^^xsd:date', '"2020-01-10T12:30:00Z"^^xsd:dateTime']
DATES += ['"2020-01-10T23:30:00-05:00"^^xsd:dateTime', '"2020-01-11T00:00:00.0"^^xsd:dateTime']
ODD = ['"INF"^^xsd:double', '"NaN"^^xsd:double', '"red"@en', '"1"^^xsd:boolean', '"2020-01-09"']
SEED = ":a a :A ; :p :b ; :size 1 ; :note 'red' ; :born '2020-01-10'^^xsd:date . :b a :B ; :q :c . :c a :C ; :r :d ."
"""Gives every name in the rules an IRI."""

links, classes, people = st.sampled_from("pqr"), st.sampled_from("ABC"), st.sampled_from("abcd")


def filled(template, *parts):
    return st.builds(template.format, *(st.sampled_from(part) if isinstance(part, list) else part for part in parts))


def graphs(odd=True):
    nodes = st.sampled_from([":a", ":b", ":c", ":d", ":e", ":f", "_:n"])
    facts = st.one_of(
        filled("{} :{} {} .", nodes, links, nodes),
        filled("{} :{} {} .", nodes, links, nodes),
        filled("{} a :{} .", nodes, classes),
        filled("{} :size {} .", nodes, NUMBERS + ODD * odd),
        filled("{} :note {} .", nodes, [json.dumps(text) for text in TEXTS] + ODD * odd),
        filled("{} :born {} .", nodes, DATES + ODD if odd else DATES[:1]),
    )
    axioms = st.one_of(
        filled(":{} {} :{} .", links, ["rdfs:subPropertyOf", "owl:inverseOf", "owl:equivalentProperty"], links),
        filled(":{} a owl:{}Property .", links, ["Symmetric", "Transitive"]),
        filled(":{} {} :{} .", classes, ["rdfs:subClassOf", "owl:equivalentClass"], classes),
        filled(":{} rdfs:{} :{} .", links, ["domain", "range"], classes),
        st.sampled_from([":a a owl:NamedIndividual .", ":f a owl:Class .", ":size rdfs:domain :A ."]),
    )
    parts = st.lists(facts, min_size=8, max_size=20), st.lists(axioms, max_size=5)
    return st.builds(lambda facts, axioms: "\n".join([SEED, *facts, *axioms]), *parts)


def expressions(restrictions, depth=2):
    """Class expressions, with the given sorts of restriction."""
    named = filled(":{}", classes)
    if not depth:
        return named
    inner = expressions(restrictions, depth - 1)
    return st.one_of(
        named,
        filled("[ a owl:Class ; owl:intersectionOf ( {} {} ) ]", named, inner),
        filled("[ a owl:Restriction ; owl:onProperty :{} ; owl:hasValue :{} ]", links, people),
        filled("[ a owl:Restriction ; owl:onProperty :{} ; owl:{}ValuesFrom {} ]", links, restrictions, inner),
    )


def ontologies(*more):
    """Graphs with axioms of OWL 2 RL that go beyond RDFS. `more` are further statements to draw from."""
    nodes, named = st.sampled_from([":a", ":b", ":c", ":d", ":e", ":f", "_:n"]), filled(":{}", classes)
    facts = st.one_of(filled("{} :{} {} .", nodes, links, nodes), filled("{} a :{} .", nodes, classes))
    axioms = st.one_of(
        filled("{} owl:sameAs {} .", nodes, nodes),
        filled("{} rdfs:subClassOf {} .", expressions(["some"]), expressions(["all"])),
        filled("{} owl:equivalentClass {} .", named, expressions(["some"], 1)),
        filled("[ owl:unionOf ( {} {} ) ] rdfs:subClassOf {} .", named, expressions(["some"], 1), named),
        filled("[ owl:oneOf ( :{} :g ) ] rdfs:subClassOf {} .", people, named),
        filled(":{} owl:propertyChainAxiom ( :{} :{} ) .", links, links, links),
        filled(":{} {} :{} .", links, ["rdfs:subPropertyOf", "owl:inverseOf"], links),
        filled(":{} rdfs:{} {} .", links, ["domain", "range"], named),
        filled(":sort rdfs:subPropertyOf rdf:type . {} :sort {} .", nodes, named),
        filled(":match rdfs:subPropertyOf owl:sameAs . {} :match {} .", nodes, nodes),
        *(filled(template, nodes, links, *rest) for template, *rest in more),
    )
    parts = st.lists(facts, min_size=4, max_size=10), st.lists(axioms, min_size=1, max_size=4)
    return st.builds(lambda facts, axioms: "\n".join([SEED, *facts, *axioms]), *parts)


def traits(it):
    """Conditions on one variable, which both languages can say."""
    signs, texts = ["<", "<=", ">", ">=", "=", "!="], [json.dumps(text) for text in TEXTS]
    return st.one_of(
        filled(it + ": {}", classes),
        filled(it + ": {} | {}", classes, classes),
        filled("{}(" + it + ", {})", links, people),
        filled("{}({}, " + it + ")", links, people),
        filled(it + " {} {}", ["=", "!="], people),
        filled(it + " [size {} {}]", signs, ["2", "0.1", "3"]),
        filled(it + " [size in {}]", ["1..2", "0.1 | 3", "-5..0.1"]),
        filled(it + " [note {} {}]", ["=", "!="], texts),
        filled(it + " [note in {} | {}]", texts, texts),
        filled(it + " [born {} {}]", signs, ['"2020-01-10"', '"2020-01-11"']),
    )


def nested(inner, counted):
    return st.one_of(
        filled("not {{ {} }}", inner),
        filled("one of {{ all of {{ {} }}; all of {{ {} }} }}", inner, inner),
        filled("at {} {} {} {{ {} }}", ["least", "most"], ["1", "2"], counted, inner),
    )


def loaded(graph, rules):
    """The graph as the reader gives it, and the hand-written model about it."""
    with tempfile.TemporaryDirectory() as folder:
        turtle, concept = Path(folder, "graph.ttl"), Path(folder, "model.concept")
        turtle.write_text(PREFIXES + graph, encoding="utf-8")
        concept.write_text(rules, encoding="utf-8")
        data = cl.read(turtle, concept)
    return data, cl.load(data)


def predicted(model, data, concept="t"):
    """The IRIs of the individuals that the model predicts true."""
    iris, pairs = data.vocabulary.iris, zip(model.posed(data), model.predict(data), strict=True)
    return {iris[example.args[0]] for example, is_true in pairs if is_true and example.concept == concept}
