"""Reading, learning and loading: what the commands do, as functions."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, NoAnswer, Problem
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.exporters.storage import Destination
from conceptlearn.formats.conventions import Conventions, DateOrder, Decimal, Format, Header
from conceptlearn.formats.files import (
    Frame,
    Given,
    ListedIndividuals,
    PathLike,
    Triples,
    check_files,
    is_frame,
    is_triple,
    read_files,
)
from conceptlearn.formats.in_memory import Examples, as_dataset
from conceptlearn.language import parse_goal
from conceptlearn.model import Model
from conceptlearn.model.unfamiliar import KnownNames
from conceptlearn.parallel import check_jobs, on_cluster

if TYPE_CHECKING:
    from conceptlearn.logic.query import Answers

Input = PathLike | Frame


def read(
    *paths: Input | Iterable[object],
    encoding: str | None = None,
    known: Vocabulary | None = None,
    format: Format = "concept",
    decimal: Decimal | None = None,
    dates: DateOrder | None = None,
    header: Header | None = None,
    positives: PathLike | Iterable[object] | None = None,
    negatives: PathLike | Iterable[object] | None = None,
    concept: str | None = None,
) -> Dataset:
    """The files, data frames and graphs as one data set. `known` is a model's vocabulary to read them under.

    `-` is standard input, whose kind is `format`.
    `decimal`, `dates` and `header` settle what a table leaves in doubt.
    `positives` and `negatives` list a graph's individuals, in a file or in memory, as examples of the `concept`.
    """
    lists = [
        ListedIndividuals(label, listed)
        for label, listed in [(True, positives), (False, negatives)]
        if listed is not None
    ]
    how = Conventions(encoding, format, decimal, dates, header, concept)
    return read_files([*_flattened(paths), *lists], how, known)


def check(
    *paths: Input | Iterable[object],
    encoding: str | None = None,
    format: Format = "concept",
    decimal: Decimal | None = None,
    dates: DateOrder | None = None,
    header: Header | None = None,
) -> list[Problem]:
    """Every error in the files, and a warning for each likely slip."""
    return check_files(_flattened(paths), Conventions(encoding, format, decimal, dates, header))


def load(source: PathLike | Dataset, *, encoding: str | None = None) -> Model:
    """A saved or hand-written model, from its file or from `parse`."""
    if isinstance(source, Dataset):
        return Model.from_dataset(source)
    home = Destination(source) if isinstance(source, str | os.PathLike) else None
    return Model.from_dataset(read(source, encoding=encoding), home)


def learn(
    data: Examples,
    *,
    method: str | None = None,
    target: str | None = None,
    positive: str | None = None,
    resume: Model | PathLike | None = None,
    time_limit: float | None = None,
    trace: bool = False,
    seed: int = 0,
    jobs: int = 1,
    progress: Callable[[str], None] | None = None,
    ignore: str | Iterable[str] = (),
    memory: int | None = None,
    forget: bool = False,
    scheduler: str | None = None,
    **options: Any,
) -> Model:
    """A model of the labelled examples. Raises `NoAnswer` if nothing fits them.

    The model's `notes` begin with the data's warnings, such as that a name is probably mistyped.

    For a table, `target` is a column (by default the last) and `positive` the class to define.
    `resume` is a model to go on from; one in memory is copied, not changed. With `trace`, the
    examples are taken one by one and `model.trace` tells what each did; the result is the same.
    `progress` is called with a line of text now and then during a long search.
    `ignore` names columns, attributes, kinds or links to leave out, and `options` are the method's own.
    An iterator, or any data with `forget`, is taken as a `Stream`. The model keeps up to `memory` examples.
    `seed` and `jobs` change nothing for a method that, like near-miss, uses no chance and one core.

    >>> import conceptlearn as cl
    >>> model = cl.learn(cl.parse("positive ripe [days = 3]; positive ripe [days = 5]; negative ripe [days = 9]"))
    >>> model.predict(cl.parse("ask ripe [days = 4]; ask ripe [days = 10]")).tolist()
    [True, False]
    """
    check_limits(time_limit, jobs)
    earlier = resume if isinstance(resume, Model | None) else _to_resume(resume, data)
    aim: dict[str, Any] = {"target": target, "positive": None if positive is None else str(positive)}
    aim["ignore"] = [ignore] if isinstance(ignore, str) else list(ignore)
    how: dict[str, Any] = {"trace": trace, "time_limit": time_limit, "progress": progress}
    options |= {"seed": seed, "jobs": jobs, "memory": memory}
    if isinstance(data, Iterator):
        first = list(islice(data, 1))
        data = chain(first, data) if first and not is_triple(first[0]) else [*first, *data]
    if forget or isinstance(data, Iterator) or earlier is not None:
        from conceptlearn.model.handover import can_start_over
        from conceptlearn.streams import Stream
    notes = _warnings(data, earlier)
    with on_cluster(scheduler), _noted_on_failure(notes):
        if forget or isinstance(data, Iterator):
            stream = Stream(method, resume=earlier, forget=forget, **aim, **options)
            stream.take(data if isinstance(data, Iterable) else as_dataset(data))
            model = stream.model(**how)
            model.notes[:0] = stream.notes
        elif earlier is not None and can_start_over(earlier, data := read_noting(data, notes)):
            stream = Stream(method, resume=earlier, **aim, **options)
            model = stream.model_with(as_dataset(data), **how)
        else:
            model = (Model if earlier is None else earlier.resumed)(method, **options)
            model.learn(read_noting(data, notes), **aim, **how)
    model.notes[:0] = [note for note in notes if note not in model.notes]
    return model


def _warnings(data: Examples, earlier: Model | None) -> list[str]:
    """What reading warned of, and the likely slips for the names of a model that is resumed."""
    if not isinstance(data, Dataset):
        return []
    slips = {} if earlier is None or data.has_rows else KnownNames(earlier.definitions).slips(data)
    return [str(warning) for warning in (*data.warnings, *slips.values())]


@contextmanager
def _noted_on_failure(warnings: list[str]) -> Iterator[None]:
    """A slip is often why nothing fits, and then there is no model to hold the warning."""
    try:
        yield
    except NoAnswer as error:
        for warning in warnings:
            error.add_note(warning)
        raise


def read_noting(data: Examples, notes: list[str]) -> Dataset:
    """A data frame's warnings are added to the notes, since the caller has no data set to find them in."""
    dataset = as_dataset(data)
    if is_frame(data):
        notes += map(str, dataset.warnings)
    return dataset


def _to_resume(path: PathLike, data: Examples) -> Model:
    """The data's Python functions stand in for those that a file cannot hold."""
    if not (isinstance(data, Dataset) and data.background.functions):
        return load(path)
    home = Destination(path)
    return Model.from_dataset(read(path).with_functions(**data.background.functions), home)


def check_limits(time_limit: float | None, jobs: int) -> None:
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"the time limit must be more than 0 seconds, not {time_limit}")
    check_jobs(jobs)


def query(data: Dataset, goal: str) -> Answers:
    """The answers to a goal, from the data's facts and rules: in its world, and in each example's scene.

    >>> import conceptlearn as cl
    >>> list(cl.query(cl.parse("link above: transitive; above(lamp, desk); above(desk, rug)"), "above(lamp, ?x)"))
    [{'x': 'desk'}, {'x': 'rug'}]
    """
    from conceptlearn.logic.query import Query

    background = data.background
    if data.saved.learned:
        background = replace(background, rules=(*background.rules, *data.saved.learned))
    asked = Query(parse_goal(goal, vocabulary=data.vocabulary), background, data.examples)
    if data.warnings:
        from conceptlearn.formats.prolog.program import refuse_needed

        refuse_needed(data.warnings, asked.needed, "the goal")
    saved = data.saved
    targets = [it.target for it in saved.decisions] + [it.target for it in saved.weights]
    asked.refuse_calls_to({*(block.concept for block in saved.blocks), *targets})
    return asked.answers()


def export(model: Model | PathLike, *, to: str) -> str:
    """The model as text in another language. Raises `InputError`, with the reason, if that cannot say it.

    >>> import conceptlearn as cl
    >>> print(cl.export(cl.load(cl.parse("rule leaf(?x) if not child(?x, ?c), node(?x)")), to="prolog"))
    ... # doctest: +ELLIPSIS
    % Written by conceptlearn ...
    leaf(X) :-
        node(X),
        \\+ child(X, C).
    <BLANKLINE>
    """
    return (model if isinstance(model, Model) else load(model)).export(to)


def _flattened(paths: Iterable[object]) -> list[Given]:
    listed: list[Given] = []
    for path in paths:
        if isinstance(path, str | os.PathLike) or is_frame(path):
            listed.append(path)
        elif isinstance(path, Iterable):
            parts = list(path)
            is_graph = bool(parts) and is_triple(parts[0])
            listed += [Triples(parts)] if is_graph else [one for part in parts for one in _flattened([part])]
        else:
            raise InputError(f"expected a path, a data frame or triples, not {type(path).__name__}")
    if not listed:
        raise InputError("give at least one file")
    return listed
