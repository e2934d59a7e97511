"""Paths, as on the command line, and data frames, read as one data set."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, Problem
from conceptlearn.core.table import TableAndExamples
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.conventions import Conventions, Format
from conceptlearn.language import Source, check_sources, read_sources, source_from_bytes, source_from_path

if TYPE_CHECKING:
    from conceptlearn.formats.tables.sheet import Sheet

PathLike: TypeAlias = str | os.PathLike[str]

_ENDINGS: Mapping[str, Format] = {
    ".concept": "concept",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".arff": "arff",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".pl": "prolog",
    ".b": "prolog",
    ".f": "prolog",
    ".n": "prolog",
}
_FOLDER = ("bk.pl", "bias.pl", "exs.pl")


class Frame(Protocol):
    """A data frame of pandas or polars."""

    @property
    def columns(self) -> Any: ...


def is_frame(thing: object) -> TypeGuard[Frame]:
    return hasattr(type(thing), "columns") and hasattr(type(thing), "dtypes")


class _Prolog(Source):
    """A source that holds Prolog."""


@dataclass
class _Opened:
    sources: list[Source] = field(default_factory=list)
    programs: list[Source] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def read_files(inputs: Iterable[PathLike | Frame], conventions: Conventions, known: Vocabulary | None) -> Dataset:
    opened = _opened(inputs, conventions)
    if opened.problems:
        raise InputError(opened.problems)
    return _with_others(read_sources(opened.sources, known), opened, conventions, known)


def check_files(inputs: Iterable[PathLike | Frame], conventions: Conventions) -> list[Problem]:
    opened = _opened(inputs, conventions)
    problems = opened.problems + check_sources(opened.sources)
    goes_on = opened.sheets or opened.programs or any("rule" in source.text for source in opened.sources)
    if goes_on and all(problem.is_warning for problem in problems):
        try:
            data = replace(read_sources(opened.sources), warnings=())
            data = _with_others(data, opened, conventions, None)
            problems += data.warnings
            if data.background.rules:
                from conceptlearn.logic.theory import Theory

                Theory(data.background)  # refuses negation through recursion
        except InputError as error:
            problems += error.problems
    return problems


def is_prolog(name: str) -> bool:
    return _ENDINGS.get(Path(name).suffix.lower()) == "prolog"


def _with_others(data: Dataset, opened: _Opened, conventions: Conventions, known: Vocabulary | None) -> Dataset:
    if opened.programs:
        from conceptlearn.formats.prolog.reading import read_prolog

        data = read_prolog(opened.programs, data, conventions.encoding)
    return _with_table(data, opened.sheets, conventions, known)


def _with_table(data: Dataset, sheets: list[Sheet], conventions: Conventions, known: Vocabulary | None) -> Dataset:
    if not sheets:
        return data
    from conceptlearn.formats.tables.building import table_of

    table, warnings = table_of(sheets, data.background, known, conventions)
    return replace(
        data,
        examples=TableAndExamples(table, data.examples) if data.examples else table,
        background=data.background.joined(table.background) if data.examples else table.background,
        files=(*(sheet.header.file for sheet in sheets), *data.files),
        warnings=(*data.warnings, *warnings),
    )


def _opened(inputs: Iterable[PathLike | Frame], conventions: Conventions) -> _Opened:
    opened = _Opened()
    for given in (one for path in inputs for one in _files_of(path)):
        try:
            content = _open(given, conventions)
        except InputError as error:
            opened.problems += error.problems
        else:
            if isinstance(content, Source):
                (opened.programs if isinstance(content, _Prolog) else opened.sources).append(content)
            else:
                opened.sheets.append(content)
    return opened


def _files_of(given: PathLike | Frame) -> list[PathLike | Frame]:
    """A folder means those of Popper's files that it has."""
    if not isinstance(given, str | os.PathLike) or given == "-" or not os.path.isdir(given):
        return [given]
    paths = (os.path.join(given, name) for name in _FOLDER)
    return [path for path in paths if os.path.exists(path)] or [given]


def _open(given: PathLike | Frame, conventions: Conventions) -> Source | Sheet:
    if not isinstance(given, str | os.PathLike):
        from conceptlearn.formats.tables.frames import read_frame

        return read_frame(given)
    name, data = ("<stdin>", sys.stdin.buffer.read()) if given == "-" else (os.fspath(given), _content(given))
    format = _ENDINGS.get(Path(name).suffix.lower(), conventions.format)
    if format == "concept":
        return source_from_bytes(name, data, conventions.encoding)
    if format == "prolog":
        return _Prolog(*source_from_bytes(name, data, conventions.encoding))
    from conceptlearn.formats.tables import arff, delimited, json_lines, xlsx

    if format == "xlsx":
        return xlsx.read_xlsx(name, data)
    if format in ("csv", "tsv"):
        return delimited.read_delimited(name, data, conventions.encoding, "," if format == "csv" else "\t")
    source = source_from_bytes(name, data, conventions.encoding)
    return arff.read_arff(source) if format == "arff" else json_lines.read_json_lines(source)


def _content(path: PathLike) -> bytes:
    if os.path.isdir(path):
        raise InputError(f"{os.fspath(path)}: this is a folder, not a file, and it has none of {', '.join(_FOLDER)}")
    try:
        return Path(path).read_bytes()
    except (OSError, ValueError):
        source_from_path(path)  # fails in the same way, and words the message
        raise
