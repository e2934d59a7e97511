"""Paths, as on the command line, read as one data set."""

import os
import sys
from collections.abc import Iterable
from typing import TypeAlias

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, Problem
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.language import Source, check_sources, read_sources, source_from_bytes, source_from_path

PathLike: TypeAlias = str | os.PathLike[str]


def read_files(paths: Iterable[PathLike], encoding: str | None, known: Vocabulary | None) -> Dataset:
    sources, problems = _sources(paths, encoding)
    if problems:
        raise InputError(problems)
    return read_sources(sources, known)


def check_files(paths: Iterable[PathLike], encoding: str | None) -> list[Problem]:
    sources, problems = _sources(paths, encoding)
    return problems + check_sources(sources)


def _sources(paths: Iterable[PathLike], encoding: str | None) -> tuple[list[Source], list[Problem]]:
    sources: list[Source] = []
    problems: list[Problem] = []
    for path in paths:
        try:
            if path == "-":
                sources.append(source_from_bytes("<stdin>", sys.stdin.buffer.read(), encoding))
            else:
                sources.append(source_from_path(path, encoding))
        except InputError as error:
            problems += error.problems
    return sources, problems
