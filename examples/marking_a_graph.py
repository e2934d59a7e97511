"""Learn a class from a few marked individuals, find the others, and assert them with their reasons. Needs rdflib."""

from pathlib import Path

from rdflib import OWL, RDF, RDFS, BNode, Graph, Literal, Namespace, URIRef

import conceptlearn as cl

OURS = Namespace("http://example.org/instruments#")
BOWED = [OURS.violin, OURS.viola, OURS.cello]
OTHERS = [OURS.guitar, OURS.oud, OURS.saw, OURS.crotales, OURS.dulcimer]


def assert_members(graph: Graph, model: cl.Model, kind: URIRef) -> dict[URIRef, str]:
    """Each assertion gets its reason as an OWL annotation."""
    everyone = model.posed(cl.read(graph))
    found = {}
    for example, verdict in zip(everyone, model.classify_all(everyone), strict=True):
        if verdict.prediction:
            member, axiom = URIRef(everyone.vocabulary.iris[str(example.args[0])]), BNode()
            found[member] = verdict.reason
            graph.add((member, RDF.type, kind))
            graph.add((axiom, RDF.type, OWL.Axiom))
            graph.add((axiom, OWL.annotatedSource, member))
            graph.add((axiom, OWL.annotatedProperty, RDF.type))
            graph.add((axiom, OWL.annotatedTarget, kind))
            graph.add((axiom, RDFS.comment, Literal(verdict.reason)))
    return found


def main() -> Graph:
    graph = Graph().parse(Path(__file__).with_name("orchestra.ttl"))
    model = cl.learn(cl.read(graph, positives=BOWED, negatives=OTHERS, concept="BowedString"))
    print(model)
    for member, reason in assert_members(graph, model, OURS.BowedString).items():
        if member not in BOWED:
            print(f"{graph.qname(member)} is one too: {reason}")
    return graph


if __name__ == "__main__":
    main()
