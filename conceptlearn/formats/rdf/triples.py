"""Triples in memory: an rdflib graph, a pyoxigraph store, or tuples of Python values."""

from __future__ import annotations

import math
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import number
from conceptlearn.formats.rdf.names import ABSOLUTE
from conceptlearn.formats.rdf.nodes import BLANK, Graph, Node, TextLiteral, literal
from conceptlearn.formats.rdf.standard import BUILT_IN, FLOATS, PREFIXES, TYPE, XSD, prefixed


def add_triples(graph: Graph, triples: Iterable[Any]) -> None:
    """A plain string is a thing, not text, if it or another object of its property is a subject or an IRI."""
    graph.files.append("<triples>")
    rows = sorted(map(_parts, triples), key=str)  # a graph's own order changes from run to run
    subjects = {subject for subject, _, _ in rows if type(subject) is str}
    linking = {link for _, link, it in rows if type(it) is str and (it in subjects or ABSOLUTE.fullmatch(it))}
    blanks: dict[str, str] = {}

    def thing(term: Any) -> str:
        kind = type(term).__name__
        if kind == "Literal" or not (isinstance(term, str) or kind in ("NamedNode", "BlankNode")):
            raise InputError(f"a subject or a predicate is an IRI or a name, not {term!r}")
        text = str(term) if isinstance(term, str) else term.value
        if kind in ("BNode", "BlankNode") or text.startswith(BLANK):
            return blanks.get(text) or blanks.setdefault(text, graph.blank())
        prefix, _, rest = text.partition(":")
        return PREFIXES[prefix] + rest if prefix in PREFIXES else text

    for subject, link, it in rows:
        predicate = TYPE if link == "a" else thing(link)
        is_name = type(it) is str and (link in linking or predicate.startswith(BUILT_IN))
        is_thing = is_name or type(it).__name__ in ("URIRef", "BNode", "NamedNode", "BlankNode")
        value = thing(it) if is_thing else _value(graph, it, subject, predicate)
        graph.pairs.setdefault(predicate, []).append((thing(subject), value))


def _parts(triple: Any) -> tuple[Any, Any, Any]:
    if hasattr(triple, "predicate"):
        return triple.subject, triple.predicate, triple.object
    if not isinstance(triple, tuple | list) or len(triple) not in (3, 4):
        raise InputError(f"expected a triple of subject, predicate and object, not {triple!r}")
    return triple[0], triple[1], triple[2]


def _value(graph: Graph, term: Any, subject: object, predicate: str) -> Node:
    whose = f"the {predicate} of {subject}"
    if type(term).__name__ == "Literal":
        text = str(term) if isinstance(term, str) else term.value
        datatype = str(getattr(term.datatype, "value", term.datatype))
        # rdflib respells these three as Python does.
        text = {"nan": "NaN", "inf": "INF", "-inf": "-INF"}.get(text, text) if datatype in FLOATS else text
        if (found := literal(text, datatype)) is None:
            raise InputError(f"'{text}' does not fit its type, {prefixed(datatype)}: it is {whose}")
        for properties in graph.peculiar(text, datatype, found):
            properties.add(predicate)
        return found
    if isinstance(term, bool | str):
        return TextLiteral(str(term).lower() if isinstance(term, bool) else term)
    if isinstance(term, date):
        datatype = "dateTime" if hasattr(term, "hour") else "date"
        return literal(term.isoformat(), XSD + datatype) or TextLiteral(str(term))
    if isinstance(term, Real | Decimal) and math.isfinite(term):
        return int(term) if isinstance(term, Integral) else number(float(term))
    raise InputError(f"an object is an IRI, text, a finite number, a truth value or a date, but {whose} is {term!r}")
