"""The exported class, read with a closed world and the exported axioms alone, holds what the model predicts true."""

import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from tests.formats.graph_cases import BASE, PREFIXES, SEED, filled, graphs, links, loaded, predicted, traits

pyoxigraph, rdflib = pytest.importorskip("pyoxigraph"), pytest.importorskip("rdflib")
OWL, RDF, RDFS = rdflib.OWL, rdflib.RDF, rdflib.RDFS
XSD = rdflib.Namespace(str(rdflib.XSD))
FACETS = {
    XSD.minInclusive: operator.ge,
    XSD.minExclusive: operator.gt,
    XSD.maxInclusive: operator.le,
    XSD.maxExclusive: operator.lt,
}


class ClosedWorld:
    def __init__(self, ontology, graph):
        self.ontology = rdflib.Graph().parse(data=ontology, format="turtle")
        self.facts = set(rdflib.Graph().parse(data=PREFIXES + graph, format="turtle"))
        while implied := set(self.implied()) - self.facts:
            self.facts |= implied

    def implied(self):
        for s, p, o in self.ontology:
            if p == RDFS.subClassOf:
                yield from ((a, RDF.type, o) for a, kind in self.pairs(RDF.type) if kind == s)
            elif p == RDFS.subPropertyOf:
                yield from ((a, o, b) for a, b in self.pairs(s))
            elif p in (RDFS.domain, RDFS.range):
                yield from ((pair[p == RDFS.range], RDF.type, o) for pair in self.pairs(s))
            elif o == OWL.SymmetricProperty:
                yield from ((b, s, a) for a, b in self.pairs(s))
            elif o == OWL.TransitiveProperty:
                yield from ((a, s, d) for a, b in self.pairs(s) for c, d in self.pairs(s) if b == c)

    def pairs(self, link):
        if inverted := self.ontology.value(link, OWL.inverseOf):
            return [(b, a) for a, b in self.pairs(inverted)]
        return [(s, o) for s, p, o in self.facts if p == link]

    def holds(self, it, kind):
        if isinstance(kind, rdflib.URIRef):
            return kind in (OWL.Thing, RDFS.Literal) or (it, RDF.type, kind) in self.facts
        said = {p.fragment: o for p, o in self.ontology.predicate_objects(kind)}
        for word, combine in ("intersectionOf", all), ("unionOf", any):
            if word in said:
                return combine(self.holds(it, part) for part in self.ontology.items(said[word]))
        if denied := said.get("complementOf") or said.get("datatypeComplementOf"):
            return not self.holds(it, denied)
        if "oneOf" in said:
            return it in self.ontology.items(said["oneOf"])
        if "onDatatype" in said:
            return self.is_within(it, said["onDatatype"], said["withRestrictions"])
        ends = {b for a, b in self.pairs(said["onProperty"]) if a == it}
        if "hasValue" in said:
            return said["hasValue"] in ends
        if "allValuesFrom" in said:
            return all(self.holds(end, said["allValuesFrom"]) for end in ends)
        count = sum(self.holds(end, said.get("someValuesFrom") or said["onClass"]) for end in ends)
        if "qualifiedCardinality" in said:
            return count == int(said["qualifiedCardinality"])
        if "maxQualifiedCardinality" in said:
            return count <= int(said["maxQualifiedCardinality"])
        return count >= int(said.get("minQualifiedCardinality", 1))

    def is_within(self, it, datatype, facets):
        own = XSD.decimal if it.datatype in (XSD.integer, XSD.int) else it.datatype
        bounds = [pair for facet in self.ontology.items(facets) for pair in self.ontology.predicate_objects(facet)]
        return own == datatype and all(FACETS[facet](it.value, bound.value) for facet, bound in bounds)


def trees(depth, separator="; "):
    """Conditions on `?v<depth>` that form a tree. Each branch is enclosed, so its variable is its own."""
    it, below = f"?v{depth}", f"?v{depth - 1}"
    conditions = [traits(it), filled("not {{ {} }}", traits(it)), filled("one of {{ {}; {} }}", traits(it), traits(it))]
    if depth:
        link = st.one_of(filled(f"{{}}({it}, {below})", links), filled(f"{{}}({below}, {it})", links))
        inner = trees(depth - 1)
        conditions += [
            filled("at {} {} " + below + " {{ {}; {} }}", ["least", "most"], ["0", "1", "2"], link, inner),
            filled("exactly {} " + below + " {{ {}; {} }}", ["0", "1", "2"], link, inner),
            filled("every " + below + " where {{ {} }} {{ {} }}", link, inner),
            filled("count " + below + " {{ {}; {} }} {} 1", link, inner, ["<", "=", ">"]),
            filled("at least 1 " + below + " {{ {}; {} }}", link, inner),
            filled("at most 0 " + below + " {{ {}; not {{ {} }} }}", link, inner),
        ]
    return st.lists(st.sampled_from(conditions).flatmap(lambda one: one), min_size=1, max_size=2).map(separator.join)


@settings(max_examples=60)
@given(graphs(odd=False), st.lists(trees(2, ", "), min_size=1, max_size=2))
def test_the_class_holds_what_the_model_predicts(graph, bodies):
    data, model = loaded(graph, "\n".join(f"rule t(?v2) if {body}" for body in bodies))
    ontology = model.export("owl")
    assert list(pyoxigraph.parse(ontology, pyoxigraph.RdfFormat.TURTLE))
    world = ClosedWorld(ontology, graph)
    kind = world.ontology.value(rdflib.URIRef("urn:conceptlearn:t"), OWL.equivalentClass)
    everyone = [data.vocabulary.iris[name] for name in data.background.individuals]
    assert {iri for iri in everyone if world.holds(rdflib.URIRef(iri), kind)} == predicted(model, data), ontology


@pytest.mark.parametrize(
    ("body", "words", "doubt"),
    [
        ("?x: A, p(?y, ?x), ?y: B | C", ":A and (inverse :p some (:B or :C))", None),
        ("p(?x, b)", ":p value :b", None),
        ("not ?x: A", "not :A", "needs a proof that this is so"),
        ("not { p(?x, ?y); not ?y: A }", ":p only :A", "no others"),
        ("at most 2 ?y { p(?x, ?y) }", ":p max 2 owl:Thing", "no more"),
        ("at least 2 ?y { p(?x, ?y); ?y: A }", ":p min 2 :A", "owl:differentFrom"),
        ("exactly 1 ?y: A { p(?x, ?y) }", ":p exactly 1 :A", "no more"),
        ("every ?y where { p(?x, ?y) } { ?y: A }", ":p only :A", "no others"),
        ('?x [note = "a\\nb"]', ':note some {"a\\nb"}', "language tag"),
    ],
)
def test_the_comments(body, words, doubt):
    lines = loaded(SEED, f"rule t(?x) if {body}")[1].export("owl").splitlines()
    assert f"#   EquivalentTo: {words}" in lines
    assert [doubt in line for line in lines if line.startswith("# - ")] == ([True] if doubt else [])


@pytest.mark.parametrize(
    ("rules", "why"),
    [
        ("rule t(?x) if p(?x, ?y), q(?y, ?x)", "cycle"),
        ("rule t(?x) if p(?x, ?y), q(?y, ?z), ?z != ?x", "compared"),
        ("rule t(?x) if size(?x, ?a), p(?x, ?y), size(?y, ?b), ?a < ?b", "compared"),
        ("rule t(?x) if ?x: A\nrule t(?x) if p(?x, ?y), t(?y)", "recursive"),
        ("rule t(?x) if p+(?x, ?y), ?y: A", "any number of times"),
        ("rule t(?x) if sum ?s { p(?x, ?y); size(?y, ?s) } > 2", "works out `sum"),
        ("rule t(?x) if more ?y where { p(?x, ?y) } than ?z where { q(?x, ?z) }", "works out `count"),
        ("rule t(?x) if ?x has the greatest size", "compares the values of several things"),
        ("rule t(?x) if size(?x, ?s), abs(?s - 2) < 1", "calculates"),
        ("rule t(?x) if greatest ?s { size(?x, ?s) } > 2", "works out `greatest"),
        ("rule t(?x, ?y) if p(?x, ?y)", "2 arguments"),
    ],
)
def test_refusals(rules, why):
    with pytest.raises(cl.InputError, match=f"cannot be written in OWL: .*{why}.*--set language=owl"):
        loaded(SEED, rules)[1].export("owl")


def test_ordered_values_are_listed():
    graph = SEED + " :b :note 'pink' . :c :note 'white' ."
    data, model = loaded(graph, "attribute note: white < pink < red\nrule t(?x) if ?x [note > white]")
    world = ClosedWorld(model.export("owl"), graph)
    kind = world.ontology.value(rdflib.URIRef("urn:conceptlearn:t"), OWL.equivalentClass)
    members = {BASE + name for name in "abcd" if world.holds(rdflib.URIRef(BASE + name), kind)}
    assert members == predicted(model, data) == {f"{BASE}a", f"{BASE}b"}
