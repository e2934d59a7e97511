"""Many files classified a part at a time: here, on other cores or on a cluster."""

import marshal
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, Problem
from conceptlearn.core.notation import Notation
from conceptlearn.core.table import Table
from conceptlearn.core.verdict import record_of
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.files import PathLike, format_of, read_files
from conceptlearn.formats.in_memory import as_dataset, start_of
from conceptlearn.formats.notations import read_one_way
from conceptlearn.formats.streaming import STREAMED, RawRow, batches, table_from
from conceptlearn.formats.streaming.scenes import scene_batches
from conceptlearn.language.source import Source, source_from_path, with_newlines
from conceptlearn.language.tokens import without_quotes_and_comments
from conceptlearn.model import Model
from conceptlearn.parallel import check_jobs, parallel_map
from conceptlearn.parallel.cluster import connected, using

Record: TypeAlias = dict[str, Any]
_Findings = TypeVar("_Findings")

MAX_BYTES_READ_WHOLE = 2**25
"""Tables up to this size are read just as one job reads them. Larger ones are read in parts, to bound the memory."""
_USUAL_COMPRESSION = 5
_ROWS_A_PART, _CHARACTERS_A_PART, _BYTES_A_READ = 5_000, 2**19, 2**16
_INNERMOST = re.compile(r"\{[^{}]*\}")
_NO_EXAMPLE = re.compile(r'(?:^|;)[^\S\n]*+(?!(?:positive|negative|ask)[^\S\n]+[\w"])[^\s;]|\blike\b', re.MULTILINE)


class _Answers(NamedTuple):
    """`findings` are a survey's, if there was one. `notations` say how a part of a long table was written."""

    records: list[Record]
    warnings: Sequence[Problem] = ()
    findings: Sequence[Any] = ()
    notations: Mapping[str, Notation] = {}


class _Task(NamedTuple):
    """What every part is classified with. `data` is the background, or a whole table that the parts are slices of."""

    model: Model
    conventions: Conventions
    survey: Callable[[Model, Dataset], Any] | None
    data: Dataset = Dataset()

    def findings(self, data: Dataset) -> list[Any]:
        return [self.survey(self.model, data)] if self.survey and data.examples else []


_Part: TypeAlias = slice | bytes | list[Source] | _Answers | InputError
"""Some of a table's rows, packed rows, whole texts, what is answered already, or the error that ends the input."""


def classified(
    model: Model,
    files: Iterable[PathLike],
    conventions: Conventions,
    jobs: int = 1,
    scheduler: str | None = None,
    warn: Callable[[Problem], None] = lambda problem: None,
    survey: Callable[[Model, Dataset], _Findings] | None = None,
    surveyed: Callable[[_Findings], None] = lambda findings: None,
) -> Iterator[Record]:
    """Each example's `example`, `verdict`, `prediction`, `label` and `reason`, in order.

    Tables, and `.concept` files of nothing but examples, are taken in parts. The other files are read here, and are
    the background of every part. Records that precede a bad part come before its error.
    `survey` runs on each part where it is classified, and `surveyed` gets its result here, before the part's records.
    """
    check_jobs(jobs)
    names, count, told = [os.fspath(file) for file in files], 0, set()
    task, notations = _Task(model, conventions, survey), _Answers([]).notations
    with connected(scheduler) as client:
        data, parts = _parted(task, names, warn)
        with using(client):  # only for the call, or the reader's own work would go to the cluster between records
            answers = parallel_map(_answered, task._replace(data=data), parts, jobs)
        with closing(answers):
            for part in answers:
                notations = read_one_way(notations, part.notations)
                for warning in part.warnings:
                    if warning.message not in told:
                        told.add(warning.message)
                        warn(warning)
                for findings in part.findings:
                    surveyed(findings)
                count += len(part.records)
                yield from part.records
    if not count:
        raise InputError("there are no examples to classify: write some that start with `ask`", start_of(data))


def _parted(task: _Task, names: list[str], warn: Callable[[Problem], None]) -> tuple[Dataset, Iterator[_Part]]:
    """What the parts share, and the parts. Files that cannot or need not be read apart are read together, as one."""
    model, conventions = task.model, task.conventions
    formats = {name: format_of(name, conventions.format) for name in names}
    tables = [name for name in names if formats[name] != "concept"]
    can_be_parted = all(formats[name] in STREAMED and os.path.isfile(name) for name in names)
    if can_be_parted and not model.vocabulary.iris and (not tables or sum(map(_size, tables)) > MAX_BYTES_READ_WHOLE):
        scenes = {name for name in formats if formats[name] == "concept" and _has_only_examples(name, conventions)}
        others = [name for name in names if formats[name] == "concept" and name not in scenes]
        beside = _if_readable(others, conventions, model)
        if beside is not None and not beside.vocabulary.iris and not (tables and (scenes or beside.examples)):
            for warning in beside.warnings:
                warn(warning)
            rows = (_rows(name, replace(conventions, format=formats[name]), model, warn) for name in tables)
            parts = _row_parts(rows) if tables else _scene_parts(task, names, scenes, beside)
            return Dataset((), beside.background, files=tuple(names[:1])), _up_to_an_error(parts)
    data = model.posed(read_files(names, conventions, model.vocabulary))
    for warning in data.warnings:
        warn(warning)
    if isinstance(data.examples, Table):
        starts = range(0, len(data), _ROWS_A_PART)
        return replace(data, warnings=()), (slice(start, start + _ROWS_A_PART) for start in starts)
    return Dataset(files=data.files), _answered_here(task, data)


def _size(name: str) -> int:
    return os.path.getsize(name) * (_USUAL_COMPRESSION if name.lower().endswith(".gz") else 1)


def _answered_here(task: _Task, data: Dataset) -> Iterator[_Answers]:
    yield _Answers([], findings=task.findings(data))
    records = _records(task.model, data)
    while some := list(islice(records, _ROWS_A_PART)):
        yield _Answers(some)


def _has_only_examples(name: str, conventions: Conventions) -> bool:
    """A quick test that may wrongly say no. The file is then read with the background, which is only slower."""
    text = without_quotes_and_comments(_source(name, conventions).text)
    text = _INNERMOST.sub(lambda found: " like " if " like " in found[0] else "", text)
    return not _NO_EXAMPLE.search(text)


def _source(name: str, conventions: Conventions) -> Source:
    return Source(name, with_newlines(source_from_path(name, conventions.encoding).text))


def _if_readable(names: list[str], conventions: Conventions, model: Model) -> Dataset | None:
    """`None` if the files cannot be read alone, as when an example is `like` one in a file that was set aside."""
    try:
        return read_files(names, conventions, model.vocabulary)
    except InputError:
        return None


def _scene_parts(task: _Task, names: list[str], scenes: set[str], beside: Dataset) -> Iterator[_Part]:
    yield _Answers([], findings=task.findings(beside))
    answered: dict[str, list[Record]] = defaultdict(list)
    for example, record in zip(beside, _records(task.model, beside), strict=True):
        answered[example.place.file if example.place else names[0]].append(record)
    sources: list[Source] = []
    size = 0
    for name in names:
        if name in scenes:
            sources.append(_source(name, task.conventions))
            size += len(sources[-1].text)
        if sources and (name in answered or size >= _CHARACTERS_A_PART):
            yield sources
            sources, size = [], 0
        if name in answered:
            yield _Answers(answered.pop(name))
    if sources:
        yield sources


def _rows(name: str, conventions: Conventions, model: Model, warn: Callable[[Problem], None]) -> Iterator[RawRow]:
    try:
        with open(name, "rb") as file:
            chunks = iter(partial(file.read, _BYTES_A_READ), b"")
            for batch in batches(chunks, conventions, None, model.vocabulary, name, warn):
                assert isinstance(batch, list)
                yield from batch
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from None


def _row_parts(tables: Iterable[Iterator[RawRow]]) -> Iterator[_Part]:
    """Files share a part only with the same separator and columns, so that a column which a file lacks is missed."""
    part: list[RawRow] = []
    for rows in tables:
        for at, row in enumerate(rows):
            is_unlike = part and not at and (row.names, row.separator) != (part[-1].names, part[-1].separator)
            if len(part) >= _ROWS_A_PART or is_unlike:
                yield _packed(part)
                part = []
            part.append(row)
    if part:
        yield _packed(part)


def _packed(rows: list[RawRow]) -> bytes:
    """Parts wait their turn, and as objects they would take many times the memory, and be slow to pickle."""
    return marshal.dumps(list(map(tuple, rows)))


def _up_to_an_error(parts: Iterator[_Part]) -> Iterator[_Part]:
    """Reading runs ahead of classifying, so its error is passed on as a part, after those that precede it."""
    try:
        yield from parts
    except InputError as error:
        yield error


def _answered(task: _Task, part: _Part) -> _Answers:
    model, conventions, _, shared = task
    notations: Mapping[str, Notation] = {}
    if isinstance(part, InputError):
        raise part
    if isinstance(part, _Answers):
        return part
    if isinstance(part, slice):
        data = replace(shared, examples=shared.examples[part])
    elif isinstance(part, bytes):
        rows = list(map(RawRow._make, marshal.loads(part)))
        data = table_from(rows, shared.background, model.vocabulary, conventions)
        notations = cast(Table, data.examples).notations
    else:
        data = _scenes(part, shared, model)
    return _Answers(list(_records(model, data)), data.warnings, task.findings(data), notations)


def _scenes(sources: list[Source], beside: Dataset, model: Model) -> Dataset:
    read = [it for name, text in sources for it in scene_batches([text], name, beside, model.vocabulary)]
    data = as_dataset(example for batch in read for example in batch)
    return replace(data, warnings=tuple(warning for batch in read for warning in batch.warnings))


def _records(model: Model, data: Dataset) -> Iterator[Record]:
    if data.examples:
        yield from map(record_of, data.names, model.labels(data), model.classify_each(data))
