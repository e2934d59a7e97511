"""Paths, as on the command line, and data frames, read as one data set."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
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
}


class Frame(Protocol):
    """A data frame of pandas or polars."""

    @property
    def columns(self) -> Any: ...


def is_frame(thing: object) -> TypeGuard[Frame]:
    return hasattr(type(thing), "columns") and hasattr(type(thing), "dtypes")


def read_files(inputs: Iterable[PathLike | Frame], conventions: Conventions, known: Vocabulary | None) -> Dataset:
    sources, sheets, problems = _opened(inputs, conventions)
    if problems:
        raise InputError(problems)
    return _with_table(read_sources(sources, known), sheets, conventions, known)


def check_files(inputs: Iterable[PathLike | Frame], conventions: Conventions) -> list[Problem]:
    sources, sheets, problems = _opened(inputs, conventions)
    problems += check_sources(sources)
    if sheets and all(problem.is_warning for problem in problems):
        try:
            problems += _with_table(replace(read_sources(sources), warnings=()), sheets, conventions, None).warnings
        except InputError as error:
            problems += error.problems
    return problems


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


def _opened(
    inputs: Iterable[PathLike | Frame], conventions: Conventions
) -> tuple[list[Source], list[Sheet], list[Problem]]:
    sources: list[Source] = []
    sheets: list[Sheet] = []
    problems: list[Problem] = []
    for given in inputs:
        try:
            opened = _open(given, conventions)
        except InputError as error:
            problems += error.problems
        else:
            sources.append(opened) if isinstance(opened, Source) else sheets.append(opened)
    return sources, sheets, problems


def _open(given: PathLike | Frame, conventions: Conventions) -> Source | Sheet:
    if not isinstance(given, str | os.PathLike):
        from conceptlearn.formats.tables.frames import read_frame

        return read_frame(given)
    name, data = ("<stdin>", sys.stdin.buffer.read()) if given == "-" else (os.fspath(given), _content(given))
    format = _ENDINGS.get(Path(name).suffix.lower(), conventions.format)
    if format == "concept":
        return source_from_bytes(name, data, conventions.encoding)
    from conceptlearn.formats.tables import arff, delimited, json_lines, xlsx

    if format == "xlsx":
        return xlsx.read_xlsx(name, data)
    if format in ("csv", "tsv"):
        return delimited.read_delimited(name, data, conventions.encoding, "," if format == "csv" else "\t")
    source = source_from_bytes(name, data, conventions.encoding)
    return arff.read_arff(source) if format == "arff" else json_lines.read_json_lines(source)


def _content(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except (OSError, ValueError):
        source_from_path(path)  # fails in the same way, and words the message
        raise
