"""The OWL export as RDF/XML, the one syntax that every OWL tool reads."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import Any

from conceptlearn.core.errors import InputError
from conceptlearn.core.quoting import visible
from conceptlearn.exporters.registry import ExportedModel
from conceptlearn.exporters.sparql_owl.owl import ontology_of
from conceptlearn.formats.extras import library
from conceptlearn.formats.rdf.standard import PREFIXES

_BASE = "x-relative:/"
"""Stands in for the base of relative IRIs, which are relative again in the end."""
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def document_of(model: ExportedModel) -> str:
    turtle, oxigraph = ontology_of(model), library("pyoxigraph", "rdf", "--to rdfxml")
    blanks: dict[object, object] = {}

    def numbered(term: Any) -> Any:
        """The parser names blank nodes at random."""
        if isinstance(term, oxigraph.BlankNode):
            return blanks.setdefault(term, oxigraph.BlankNode(f"n{len(blanks) + 1}"))
        return term

    quads = oxigraph.parse(turtle, oxigraph.RdfFormat.TURTLE, base_iri=_BASE)
    triples = [oxigraph.Triple(numbered(it.subject), it.predicate, numbered(it.object)) for it in quads]
    text: str = oxigraph.serialize(triples, format=oxigraph.RdfFormat.RDF_XML, prefixes=PREFIXES).decode()
    if found := _NOT_XML.search(text):
        raise InputError(f"the model cannot be written in RDF/XML, which has no {found[0]!a}; use --to owl")
    text = re.sub(rf'(rdf:(?:about|resource)="){_BASE}', r"\1./", text)
    text = "".join(char if visible(char) == char else f"&#{ord(char)};" for char in text)
    declaration, body = text.split("\n", 1)
    comment = "\n".join(line[2:] for line in takewhile(lambda line: line.startswith("#"), turtle.split("\n")))
    return f"{declaration}\n<!--\n{re.sub('-(?=-)', '- ', comment)}\n-->\n{body}\n"
