"""A file's triples, by pyoxigraph, which fetches nothing: no import, no remote context, no external entity."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable
from itertools import accumulate
from typing import Any
from xml.parsers import expat

from conceptlearn.core.errors import InputError, Place
from conceptlearn.formats.extras import library
from conceptlearn.formats.rdf.nodes import Graph, Node, literal
from conceptlearn.formats.rdf.standard import BUILT_IN, prefixed
from conceptlearn.language.page import Page
from conceptlearn.language.source import Source, plain_path

_SYNTAXES = {
    "turtle": "TURTLE",
    "trig": "TRIG",
    "ntriples": "N_TRIPLES",
    "nquads": "N_QUADS",
    "rdfxml": "RDF_XML",
    "jsonld": "JSON_LD",
}
_XML = re.compile(r"\s*<(\?xml|!|[\w:.-]+\s+[\w:.-]+\s*=)")
_JSON = re.compile(r"\s*(\[\s*)?\{")
_OTHER_OWL = re.compile(r"(?:\s++|#.*+)*+(Prefix\s*[(:]|Ontology\s*[(:])")
_NOT_READ = "this syntax of OWL is not read; save the ontology as RDF/XML or Turtle"
_DECLARED_ENCODING = re.compile(r"""\A(\s*<\?xml[^>]*?)\s+encoding\s*=\s*["'][^"']*["']""")
_POSITION = re.compile(r"^Parser error (at|between) [^:]*: ")
_RELATIVE = "x-relative:"
"""The scheme of a file's base, which tells what rests on it from an IRI that was written whole."""
MAX_DEPTH = 500
_JSON_FILLING = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^"{}\[\]]++)++', re.DOTALL)
_TURTLE_PARTS = re.compile(r"""(<<|>>)|<[^<>\s]*+>|#.*|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?""")


def add_file(graph: Graph, source: Source, syntax: str) -> None:
    """`syntax` may be just `rdf`, as for an `.owl` file, which is RDF/XML, Turtle or JSON-LD."""
    oxigraph, (name, text) = library("pyoxigraph", "rdf", source.name), source
    if syntax == "rdf":
        if _OTHER_OWL.match(text):
            raise InputError(_NOT_READ, Place(name))
        syntax = "rdfxml" if _XML.match(text) else "jsonld" if _JSON.match(text) else "turtle"
    if syntax == "rdfxml":
        text = _DECLARED_ENCODING.sub(r"\1", text, 1)  # it has been decoded already
        _check_xml(source, text)
    else:
        _check_nesting(source, syntax)
    graph.files.append(name)
    try:
        form = getattr(oxigraph.RdfFormat, _SYNTAXES[syntax])
        # Unless it is lenient, JSON-LD drops a node with a malformed IRI in silence.
        base = plain_path(os.path.abspath(name)).as_uri().replace("file:", _RELATIVE, 1)
        quads = oxigraph.parse(text, form, base_iri=base, lenient=syntax == "jsonld")
        _add(graph, quads, oxigraph, source, base)
    except SyntaxError as error:
        message = _POSITION.sub("", error.msg)
        page, word = Page(source), re.search(r"'(.+?)'", message)
        if not error.lineno and word and (at := page.text.find(word[1])) > 0:
            raise InputError(message, page.place(at)) from None
        if "remote context" in message:
            message = "a remote @context is never fetched; put the context itself in the file"
        raise InputError(message, _place(source, error.lineno or 1, error.offset or 1)) from None


def _add(graph: Graph, quads: Any, oxigraph: Any, source: Source, base: str) -> None:
    nodes: dict[object, Any] = {}
    lists: dict[object, list[Any]] = {}

    def node(term: Any, quad: Any) -> Any:
        found: Node | None
        if isinstance(term, oxigraph.NamedNode):
            found = _portable(term.value, base, graph)
        elif isinstance(term, oxigraph.BlankNode):
            found = graph.blank()
        elif not isinstance(term, oxigraph.Literal):
            raise InputError(f"a triple inside a triple is not read: {term}", Place(source.name))
        elif (found := literal(term.value, term.datatype.value)) is None:
            if quad.predicate.value.startswith(BUILT_IN):
                return 0  # no fact is made of it
            raise _misfit(source, quad)
        elif sets := graph.peculiar(term.value, term.datatype.value, found):
            for properties in sets:
                properties.add(_portable(quad.predicate.value, base, graph))
            return found  # not remembered, since another property may have it too
        nodes[term] = found
        return found

    for quad in quads:
        subject, predicate, thing = quad.subject, quad.predicate, quad.object
        if (pairs := lists.get(predicate)) is None:
            pairs = lists[predicate] = graph.pairs.setdefault(_portable(predicate.value, base, graph), [])
        pairs.append((nodes.get(subject) or node(subject, quad), nodes.get(thing) or node(thing, quad)))
    if not lists:
        hint = "; JSON-LD needs a @context for its keys" if source.text.lstrip().startswith(("{", "[")) else ""
        raise InputError(f"the file holds no triple{hint}", Place(source.name))


def _portable(iri: str, base: str, graph: Graph) -> str:
    """A relative IRI as seen from its file's folder, such as `./family.ttl#Ann`: the same wherever that is."""
    if not iri.startswith(_RELATIVE):
        return iri
    document, mark, fragment = iri.partition("#")
    if document not in graph.documents:
        path, folder = (text.removeprefix(_RELATIVE) for text in (document, posixpath.dirname(base)))
        short = f"./{posixpath.relpath(path, folder)}"
        if path.endswith("/"):
            short += "/"
        while short in graph.shortened:  # as for files of one name in two folders
            short = f"./other/{short[2:]}"
        graph.documents[document] = short
        graph.shortened.add(short)
    return graph.documents[document] + mark + fragment


def _misfit(source: Source, quad: Any) -> InputError:
    text, page = quad.object.value, Page(source)
    datatype = quad.object.datatype.value
    written, kind = re.escape(text), re.escape(datatype.rpartition("#")[2])
    found = re.search(rf"""["']{written}["']+\^\^\S*{kind}|{kind}["']\s*>{written}<""", page.text)
    at = found.start() if found else max(0, page.text.find(f'"{text}"'))
    message = f"'{text}' does not fit its type, {prefixed(datatype)}: it is the {quad.predicate} of {quad.subject}"
    return InputError(re.sub(f"<{_RELATIVE}[^>#]*/", "<", message), page.place(at))


def _check_xml(source: Source, text: str) -> None:
    """pyoxigraph names no line of XML, passes a file that is cut short, and expands entities without limit."""
    parser = expat.ParserCreate()

    def check_root(name: str, attributes: dict[str, str]) -> None:
        # RDF/XML may have an `Ontology` as its root too, but it says `rdf:about` of it.
        if name.rpartition(":")[2] == "Ontology" and not any(key.endswith(":about") for key in attributes):
            raise InputError(_NOT_READ, Place(source.name))
        parser.StartElementHandler = None

    parser.StartElementHandler = check_root
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        place = _place(source, error.lineno, error.offset + 1)
        raise InputError(f"the XML is malformed: {expat.ErrorString(error.code)}", place) from None
    if nested := re.search(r"""<!ENTITY\s+\S+\s+["'][^"'&]*&[^"'&]*&""", text):
        raise InputError("an entity that is made of several others is not read", Page(source).place(nested.start()))


def _check_nesting(source: Source, syntax: str) -> None:
    """pyoxigraph ends the process if JSON, or triples inside triples, go deep enough."""
    signs: Iterable[str] = ()
    if syntax == "jsonld":
        signs = _JSON_FILLING.sub("", source.text)
    elif source.text.count("<<") > MAX_DEPTH:
        signs = filter(None, _TURTLE_PARTS.findall(source.text))
    if max(accumulate(1 if sign in ("{", "[", "<<") else -1 for sign in signs), default=0) > MAX_DEPTH:
        raise InputError(f"this is nested too deeply: the limit is {MAX_DEPTH} levels", Place(source.name))


def _place(source: Source, line: int, column: int) -> Place:
    lines = Page(source).text.split("\n", line)
    return Place(source.name, line, column, lines[line - 1] if line <= len(lines) else "")
