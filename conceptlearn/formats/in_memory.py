"""Whatever a caller hands over in memory, as data sets."""

from collections.abc import Iterable
from functools import reduce
from itertools import groupby
from typing import TypeAlias

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table, TableAndExamples
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.files import Frame, Triples, is_frame, is_triple, read_files

Examples: TypeAlias = Dataset | Iterable[Example] | Frame


def as_dataset(data: Examples, model: Vocabulary | None = None) -> Dataset:
    """The text in a data frame is read in the notations of the `model`."""
    if isinstance(data, Dataset):
        return data
    if isinstance(data, Table):
        return dataset_of_table(data)
    if is_frame(data):
        known = Vocabulary(notations=model.notations) if model and model.notations else None
        return read_files([data], Conventions(), known)
    things: list[object] = list(data) if isinstance(data, Iterable) and not isinstance(data, str) else [data]
    if things and is_triple(things[0]):
        return read_files([Triples(things)], Conventions(), None)
    examples = [thing for thing in things if isinstance(thing, Example)]
    if len(examples) < len(things):
        kind = next(type(thing).__name__ for thing in things if not isinstance(thing, Example))
        raise InputError(f"expected a data set or examples, not {kind}; use `read`, `parse` or `Example.from_graph`")
    backgrounds = list({id(example.background): example.background for example in examples}.values())
    return Dataset(examples, reduce(Background.joined, backgrounds) if backgrounds else Background())


def dataset_of_table(table: Table) -> Dataset:
    return Dataset(table, table.background, files=tuple(map(str, table.places.files.values)))


def parts_of(data: Dataset) -> list[Table | Dataset]:
    """The examples in order, with the rows of a table as a table, since those can be aimed at another target."""
    examples = data.examples
    if isinstance(examples, Table):
        return [examples]
    if isinstance(examples, TableAndExamples):
        return [examples.table, Dataset(examples.others, examples.table.declared, files=data.files[-1:])]
    if not data.has_rows:
        return [data]
    runs = groupby(examples, lambda example: example.origin[0] if example.origin else None)
    return [
        as_dataset(list(run)) if table is None else table.take([row.origin[1] for row in run if row.origin])
        for table, run in runs
    ]


def start_of(data: Dataset) -> Place | None:
    return Place(data.files[0]) if data.files else None
