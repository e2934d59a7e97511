"""Paths, as on the command line, and data frames, read as one data set."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, TypeGuard

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, Problem
from conceptlearn.core.table import Table, TableAndExamples
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.conventions import Conventions, Format
from conceptlearn.formats.rdf.nodes import Graph, LabelledIndividuals, declared_encoding
from conceptlearn.language import Source, check_sources, read_sources, source_from_bytes, source_from_path
from conceptlearn.language.source import decompressed, plain_path, read_bytes

if TYPE_CHECKING:
    from conceptlearn.formats.tables.sheet import Sheet

PathLike: TypeAlias = str | os.PathLike[str]

ENDINGS: Mapping[str, Format] = {
    ".concept": "concept",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".xlsb": "xlsx",
    ".xls": "xlsx",
    ".ods": "xlsx",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".arff": "arff",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".pl": "prolog",
    ".b": "prolog",
    ".f": "prolog",
    ".n": "prolog",
    ".ttl": "turtle",
    ".n3": "turtle",
    ".trig": "trig",
    ".nt": "ntriples",
    ".nq": "nquads",
    ".rdf": "rdf",
    ".rdfs": "rdf",
    ".owl": "rdf",
    ".xml": "rdf",
    ".jsonld": "jsonld",
}
_LOOSE_ENDINGS: Mapping[str, Format] = {".data": "csv", ".dat": "csv", ".json": "json"}
"""Several formats use these endings, so `--format` overrides them."""
_GRAPHS = ("rdf", "turtle", "trig", "ntriples", "nquads", "rdfxml", "jsonld")
_JSON_LD = re.compile(rb'"@(?:context|graph|id)"\s*:')
_LIST = re.compile(r"(?:(pos)|neg)(?:itives?|atives?)?\.txt", re.IGNORECASE)
_EXAMPLE = re.compile(r"^\s*(positive|negative|ask)[ \t]+\S", re.MULTILINE)
"""Tells a lesson that happens to be called pos.txt from a list of individuals."""
_FOLDER = ("bk.pl", "bias.pl", "exs.pl")
_SML_BENCH = ("pos.pl", "neg.pl")


class Frame(Protocol):
    """A data frame of pandas or polars."""

    @property
    def columns(self) -> Any: ...


def is_frame(thing: object) -> TypeGuard[Frame]:
    return hasattr(type(thing), "columns") and hasattr(type(thing), "dtypes")


class Triples(NamedTuple):
    """A graph in memory."""

    triples: Iterable[object]


class ListedIndividuals(NamedTuple):
    """Individuals with one label: a file with one on each line, or the names themselves."""

    label: bool
    individuals: PathLike | Iterable[object]


Given: TypeAlias = PathLike | Frame | Triples | ListedIndividuals


def is_triple(thing: object) -> bool:
    return hasattr(thing, "predicate") or (type(thing) is tuple and len(thing) in (3, 4))


@dataclass
class _Opened:
    sources: list[Source] = field(default_factory=list)
    programs: list[Source] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    graph: Graph = field(default_factory=Graph)
    lists: list[LabelledIndividuals] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def read_files(inputs: Iterable[Given], conventions: Conventions, known: Vocabulary | None) -> Dataset:
    opened = _opened(inputs, conventions, known)
    if opened.problems:
        raise InputError(opened.problems)
    try:
        data = read_sources(opened.sources, known)
    except InputError as error:
        raise _of_another_format(error) or error from None
    return _with_others(data, opened, conventions, known)


def _of_another_format(error: InputError) -> InputError | None:
    """One error in place of a hundred, if a file with an unknown ending fails from its first line on."""
    first, *_ = error.problems
    if not first.place or first.place.line > 1 or len(error.problems) < 2:
        return None
    if plain_path(first.place.file).suffix.lower() in ENDINGS:
        return None
    advice = f"name another with --format, or use one of the endings {' '.join([*ENDINGS, *_LOOSE_ENDINGS])}"
    return InputError(f"{first.message}; the format was taken to be .concept, so {advice}", first.place)


def check_files(inputs: Iterable[Given], conventions: Conventions) -> list[Problem]:
    opened = _opened(inputs, conventions, None)
    problems = opened.problems + check_sources(opened.sources)
    goes_on = (
        opened.sheets
        or opened.programs
        or opened.graph.files
        or any("rule" in source.text for source in opened.sources)
    )
    if goes_on and all(problem.is_warning for problem in problems):
        try:
            data = replace(read_sources(opened.sources), warnings=())
            data = _with_others(data, opened, conventions, None)
            problems += data.warnings
            check_settled(data)
            if data.background.rules:
                from conceptlearn.logic.theory import Theory

                Theory(data.background)  # refuses negation through recursion
        except InputError as error:
            problems += error.problems
    return problems


def check_settled(data: Dataset) -> None:
    """Refuse a table with cells that only a model could settle."""
    table = data.examples.table if isinstance(data.examples, TableAndExamples) else data.examples
    if isinstance(table, Table):
        table.check_settled()


def file_of(path: PathLike) -> str:
    """The path, without the sheet that `book.xlsx#2024` names."""
    found = re.match(r"(?is)(.*\.(?:xls[xmb]?|ods)(?:\.gz)?)#.", os.fspath(path))
    return found[1] if found and not os.path.exists(path) else os.fspath(path)


def format_of(name: str, stated: Format = "concept") -> Format:
    """By the file's ending, before any `.gz`, or else as stated."""
    ending = plain_path(name).suffix.lower()
    return ENDINGS.get(ending) or (_LOOSE_ENDINGS.get(ending, stated) if stated == "concept" else stated)


def is_prolog(name: str) -> bool:
    return format_of(name) == "prolog"


def _with_others(data: Dataset, opened: _Opened, conventions: Conventions, known: Vocabulary | None) -> Dataset:
    if opened.programs:
        from conceptlearn.formats.prolog.reader import read_prolog

        data = read_prolog(opened.programs, data, conventions.encoding)
    data = _with_table(data, opened.sheets, conventions, known)
    if opened.graph.files or opened.lists or (known and known.iris and not opened.sheets):
        from conceptlearn.formats.rdf.reader import with_graph

        data = with_graph(data, opened.graph, opened.lists, conventions.concept)
    return data


def _with_table(data: Dataset, sheets: list[Sheet], conventions: Conventions, known: Vocabulary | None) -> Dataset:
    if not sheets:
        return data
    from conceptlearn.formats.tables.builder import table_of

    table, warnings = table_of(sheets, data.background, known, conventions)
    return replace(
        data,
        examples=TableAndExamples(table, data.examples) if data.examples else table,
        background=data.background.joined(table.background) if data.examples else table.background,
        files=(*(sheet.header.file for sheet in sheets), *data.files),
        warnings=(*data.warnings, *warnings),
    )


def _opened(inputs: Iterable[Given], conventions: Conventions, known: Vocabulary | None) -> _Opened:
    opened = _Opened()
    for given in (one for path in inputs for one in _files_of(path)):
        try:
            _open(given, conventions, known, opened)
        except InputError as error:
            opened.problems += error.problems
    return opened


def _files_of(given: Given) -> list[Given]:
    """A folder means those of Popper's or SML-Bench's files that it has, or else its two lists of individuals."""
    if not isinstance(given, str | os.PathLike) or given == "-" or not os.path.isdir(given):
        return [given]
    folder = os.fspath(given)

    def present(*names: str) -> list[Given]:
        paths = (_plain_or_compressed(os.path.join(folder, name)) for name in names)
        return [path for path in paths if os.path.exists(path)]

    programs = present(*_FOLDER) if present("exs.pl") else present(*_FOLDER, *_SML_BENCH)
    return programs or present("pos.txt", "neg.txt") or [given]


def _plain_or_compressed(path: str) -> str:
    return path if os.path.exists(path) else f"{path}.gz"


def _open(given: Given, conventions: Conventions, known: Vocabulary | None, opened: _Opened) -> None:
    if isinstance(given, ListedIndividuals):
        label, listed = given
        if isinstance(listed, str | os.PathLike):
            opened.lists.append(LabelledIndividuals(label, source_from_path(listed, conventions.encoding)))
        else:
            opened.lists.append(LabelledIndividuals(label, [str(name) for name in listed]))
    elif isinstance(given, Triples):
        from conceptlearn.formats.rdf.triples import add_triples

        add_triples(opened.graph, given.triples)
    elif isinstance(given, str | os.PathLike) and (book := file_of(given)) != os.fspath(given):
        from conceptlearn.formats.tables.xlsx import read_xlsx

        sheet = os.fspath(given)[len(book) + 1 :]
        opened.sheets.append(read_xlsx(book, _content(book), conventions, known, sheet))
    elif isinstance(given, str) and given == "-":
        _open_file("<stdin>", decompressed("<stdin>", sys.stdin.buffer.read()), conventions, known, opened)
    elif isinstance(given, str | os.PathLike):
        _open_file(os.fspath(given), _content(given), conventions, known, opened)
    else:
        from conceptlearn.formats.tables.frames import read_frame

        opened.sheets.append(read_frame(given))


def _open_file(name: str, data: bytes, conventions: Conventions, known: Vocabulary | None, opened: _Opened) -> None:
    format = format_of(name, conventions.format)
    if format == "json" and _JSON_LD.search(data):
        format = "jsonld"
    if format not in ("concept", "prolog", *_GRAPHS):
        return opened.sheets.append(_sheet(name, data, replace(conventions, format=format), known))
    encoding = conventions.encoding or (declared_encoding(data) if format in _GRAPHS else None)
    source = source_from_bytes(name, data, encoding)
    if (listing := _LIST.fullmatch(plain_path(name).name)) and not _EXAMPLE.search(source.text):
        opened.lists.append(LabelledIndividuals(bool(listing[1]), source))
    elif format in _GRAPHS:
        from conceptlearn.formats.rdf.parser import add_file

        add_file(opened.graph, source, format)
    else:
        (opened.programs if format == "prolog" else opened.sources).append(source)


def _sheet(name: str, data: bytes, conventions: Conventions, known: Vocabulary | None) -> Sheet:
    from conceptlearn.formats.tables import arff, delimited, json_lines, xlsx

    if conventions.format == "xlsx":
        return xlsx.read_xlsx(name, data, conventions, known)
    if conventions.format in ("csv", "tsv"):
        return delimited.read_delimited(name, data, conventions, known)
    if conventions.format == "parquet":
        from conceptlearn.formats.tables.frames import read_parquet

        return read_parquet(name, data)
    source = source_from_bytes(name, data, conventions.encoding)
    if conventions.format == "arff":
        return arff.read_arff(source)
    read = json_lines.read_json if conventions.format == "json" else json_lines.read_json_lines
    return read(source, conventions.wanted_columns(known))


def _content(path: PathLike) -> bytes:
    if os.path.isdir(path):
        raise InputError(f"{os.fspath(path)}: this is a folder, not a file, and it has none of {', '.join(_FOLDER)}")
    return decompressed(os.fspath(path), read_bytes(path))
