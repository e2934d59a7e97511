"""What `benchmarks.fuzz` aims at: each reader, with the inputs that its mutations start from."""

import ast
import csv
import io
import json
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import conceptlearn as cl
from conceptlearn.formats import pddl
from conceptlearn.formats.conventions import Conventions, Format
from conceptlearn.formats.pddl.traces import read_traces
from conceptlearn.language import parse_goal

ROOT = Path(__file__).parent.parent
_MAX_SEED_BYTES = 6000
_ARFF = b"""% a comment
@relation kites
@attribute 'line length' numeric
@attribute tails integer
@attribute flown date "yyyy-MM-dd"
@attribute maker string
@attribute flies {yes, no}
@data
12.5,1,2020-01-02,'a b',yes
?,2,2021-03-04,"c",no
{0 3, 4 no}
"""


class Target(NamedTuple):
    ending: str
    read: Callable[[Path], object]
    seeds: Callable[[], list[bytes]]


def _files(*patterns: str) -> list[bytes]:
    return [path.read_bytes()[:_MAX_SEED_BYTES] for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def _quoted(tests: str, sign: str) -> list[bytes]:
    """The strings in some tests that hold the sign. They reach most of the syntax, and most of the errors."""
    nodes = (node for path in sorted(ROOT.glob(f"tests/{tests}.py")) for node in ast.walk(ast.parse(path.read_bytes())))
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return [text.encode(errors="replace") for text in dict.fromkeys(texts) if sign in text and len(text) > 10]


def _lessons() -> list[bytes]:
    return _files("examples/*.concept", "tests/frozen/*.concept") + _quoted("language/*", " ")


def _tables(separator: str = ",") -> list[bytes]:
    tables = _files("tests/frozen/*.csv") + _quoted("*/test_[rst]*ing", "\n") + _quoted("cli/test_tables", "\n")
    return [table.replace(b",", separator.encode()) for table in tables if b"," in table]


def _rows() -> list[list[list[str]]]:
    return [list(csv.reader(table.decode().splitlines()))[:8] for table in _files("tests/frozen/*.csv")]


def _json_lines() -> list[bytes]:
    made = ["\n".join(json.dumps(dict(zip(names, row, strict=True))) for row in rows) for names, *rows in _rows()]
    return [text.encode() for text in made] + _quoted("formats/test_[rs]*ing", '{"')


@cache
def _workbook() -> dict[str, bytes]:
    from datetime import date, time, timedelta

    from openpyxl import Workbook

    book, file = Workbook(), io.BytesIO()
    book.active.append(["size", "day", "hour", "took", "sum", "flies"])
    book.active.append([1.5, date(2020, 1, 2), time(3, 4), timedelta(hours=30), "=1+1", True])
    book.active.append([7, date(2021, 3, 4), None, "long", "#N/A", False])
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _zipped(parts: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def _read_sheet(path: Path) -> None:
    """The input is a sheet's XML, since few changes to a whole workbook get past the archive's checksums."""
    book = path.with_suffix(".xlsx")
    book.write_bytes(_zipped(_workbook() | {"xl/worksheets/sheet1.xml": path.read_bytes()}))
    _read(book)


def _graphs(syntax: str) -> list[bytes]:
    import pyoxigraph as ox

    prefixes = b"".join(line for line in _files("examples/*.ttl")[0].splitlines(True) if line.startswith(b"@prefix"))
    prefixes += b"@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
    graphs = []
    for text in _files("examples/*.ttl") + [prefixes + text for text in _quoted("formats/test_rdf", " .")]:
        with suppress(SyntaxError, OSError, ValueError):
            quads = list(ox.parse(text, ox.RdfFormat.TURTLE))
            graphs.append(text if syntax == "TURTLE" else ox.serialize(quads, format=getattr(ox.RdfFormat, syntax)))
    return graphs + _quoted("formats/test_rdf", {"JSON_LD": "@context", "RDF_XML": "xml"}.get(syntax, "^^"))


def _read(path: Path) -> None:
    for problem in cl.check(path):
        str(problem)
    str(cl.read(path))


@cache
def _questions() -> list[cl.Dataset]:
    return [cl.read(path) for path in sorted(ROOT.glob("tests/frozen/questions-*"))]


def _classify(path: Path) -> None:
    data = cl.read(path)
    model = cl.load(data)
    str(model)
    for questions in data, *_questions():
        with suppress(cl.ConceptError):
            model.classify_all(questions)
            model.predict(questions)


def _stream(format: Format, path: Path) -> None:
    from conceptlearn.formats.streaming import batches

    data = path.read_bytes()
    step = 1 + sum(data) % 200
    for batch in batches((data[at : at + step] for at in range(0, len(data), step)), Conventions(format=format)):
        list(batch)


@cache
def _domain():
    return pddl.read_domain(ROOT / "examples/courier.pddl")


def _planning(pattern: str, sign: str) -> list[bytes]:
    return _files(f"examples/{pattern}") * 10 + _quoted("planning/*", sign)


TARGETS = {
    "concept": Target(".concept", _read, _lessons),
    "model": Target(".concept", _classify, partial(_files, "tests/frozen/*.concept", "examples/*.concept")),
    "goal": Target(
        ".txt", lambda path: parse_goal(path.read_text("utf-8", "replace")), partial(_quoted, "l*/test_[gp]*", "?")
    ),
    "prolog": Target(".pl", _read, partial(_quoted, "formats/test_prolog*", ").")),
    "csv": Target(".csv", _read, _tables),
    "tsv": Target(".tsv", _read, partial(_tables, "\t")),
    "jsonl": Target(".jsonl", _read, _json_lines),
    "arff": Target(".arff", _read, lambda: [_ARFF, *_quoted("formats/*", "@data")]),
    "xlsx": Target(".xlsx", _read, lambda: [_zipped(_workbook())]),
    "xlsx-sheet": Target(".xml", _read_sheet, lambda: [_workbook()["xl/worksheets/sheet1.xml"]]),
    "domain": Target(".pddl", pddl.read_domain, partial(_planning, "courier.pddl", "(define (domain")),
    "problem": Target(
        ".pddl", lambda path: pddl.read_problem(path, _domain()), partial(_planning, "*-?.pddl", "(problem")
    ),
    "plan": Target(".plan", lambda path: pddl.read_plan(path, _domain()), partial(_files, "examples/*.plan")),
    "trace": Target(".trace", lambda path: read_traces(path, _domain()), partial(_planning, "*.[tj][rs]*", "state")),
    "turtle": Target(".ttl", _read, partial(_graphs, "TURTLE")),
    "ntriples": Target(".nt", _read, partial(_graphs, "N_TRIPLES")),
    "rdfxml": Target(".rdf", _read, partial(_graphs, "RDF_XML")),
    "jsonld": Target(".jsonld", _read, partial(_graphs, "JSON_LD")),
    "stream-concept": Target(".concept", partial(_stream, "concept"), _lessons),
    "stream-csv": Target(".csv", partial(_stream, "csv"), _tables),
    "stream-jsonl": Target(".jsonl", partial(_stream, "jsonl"), _json_lines),
}
