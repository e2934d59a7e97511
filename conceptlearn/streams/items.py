"""Whatever a caller streams, as batches of examples or of raw rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import groupby, islice

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.formats.streaming import RawRow, rows_of
from conceptlearn.model.handover import Item

_BATCH = 2048


def in_batches(things: Dataset | Iterable[object], name: str, before: int) -> Iterator[list[Item]]:
    """Each batch is of one type. If the iterator raises, the items before the error are yielded first."""
    if not isinstance(things, Iterable):
        raise InputError(f"expected examples or rows, not {type(things).__name__}")
    things = things.examples if isinstance(things, Dataset) else things
    left = _items(rows_of(things) if isinstance(things, Table) else things, name, before)
    while True:
        batch: list[Item] = []
        try:
            for item in islice(left, _BATCH):
                batch.append(item)  # one at a time, so that an error loses none
        finally:
            yield from (list(run) for _, run in groupby(batch, type))
        if len(batch) < _BATCH:
            return


def _items(things: Iterable[object], name: str, before: int) -> Iterator[Item]:
    table, first, rows = None, 0, list[RawRow]()
    names: tuple[str, ...] = ()
    for line, thing in enumerate(things, before + 1):
        if isinstance(thing, Example) and thing.origin:
            if thing.origin[0] is not table or not 0 <= thing.origin[1] - first < len(rows):
                table, first = thing.origin
                rows = rows_of(table[first : first + (_BATCH if line > before + 1 else 1)])
            yield rows[thing.origin[1] - first]
        elif isinstance(thing, Example | RawRow):
            yield thing
        elif isinstance(thing, Mapping) and thing:
            names = names if names == (own := tuple(map(str, thing))) else own
            yield RawRow(name, line, names, tuple(map(_text, thing.values())))
        else:
            raise InputError(f"expected an example, or a row as a dictionary, not {thing!r:.60}")


def _text(cell: object) -> str | None:
    if cell is None or cell != cell:  # NaN
        return None
    if isinstance(cell, date):
        return cell.isoformat()
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
