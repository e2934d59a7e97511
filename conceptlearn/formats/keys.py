"""Records that need not all have the same keys, as the columns of a table. Files and streams share this."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

from conceptlearn.core.errors import Place, Problem
from conceptlearn.formats.spellings import case_variants, matched_names, spell_list

OPENING_RECORDS = 20
"""So many records settle which key is the last column."""
MAX_CELLS_A_VALUE = 50
"""Columns are dense, so this bounds the memory for each value written. A key in one record of 50 is always read."""
MAX_FREE_COLUMNS = 200
"""A table with so few keys may be as sparse as it likes."""
MAX_FREE_CELLS = 2**22
"""Memory is no reason to leave keys out of a table of this size."""
MIN_RECORDS_A_KEY = 5
"""In a wider and sparser table, a key needs so many records. Among hundreds, fewer would fit a class by chance."""

Names: TypeAlias = tuple[str, ...]
Cells: TypeAlias = Sequence[str | None]


def last_key(records: Sequence[Names]) -> str:
    """The default target: the key that most of the opening records end with, passing over optional keys.

    >>> last_key([("x", "ok", "note"), ("x", "ok"), ("ok",), ("x", "ok", "site")])
    'ok'
    """
    opening = [names for names in records[:OPENING_RECORDS] if names] or [next(filter(None, records))]
    counts = Counter(name for names in opening for name in names)
    usual = [[name for name in names if 3 * counts[name] > 2 * len(opening)] for names in opening]
    return Counter(names[-1] for names in (usual if any(usual) else opening) if names).most_common(1)[0][0]


def rival_of_last_key(opening: Sequence[Names]) -> str | None:
    """An optional key that ends many records. It may be a note, or a label that some records lack."""
    endings = Counter(names[-1] for names in opening if names)
    if endings:
        del endings[last_key(opening)]
    return next((name for name, count in endings.most_common(1) if 4 * count > len(opening)), None)


def fits_densely(rows: int, columns: int, values: int) -> bool:
    return columns <= MAX_FREE_COLUMNS or rows * columns <= MAX_CELLS_A_VALUE * values


def columns_of(
    records: Sequence[tuple[Names, Cells]], wanted: Collection[str], place: Place
) -> tuple[Iterator[tuple[str, Cells]], list[Problem]]:
    """Each column in turn, ending with the default target, and a warning if some keys are too rare to be read."""
    records = _in_one_letter_case(records, wanted)
    runs: dict[str, list[tuple[int, Cells]]] = {}
    start = 0
    for names, run in groupby(records, itemgetter(0)):
        block = [cells for _, cells in run]
        for name, cells in zip(names, zip(*block, strict=True), strict=True):
            runs.setdefault(name, []).append((start, cells))
        start += len(block)
    target = last_key([names for names, _ in records])
    runs[target] = runs.pop(target)
    counts = Counter({name: sum(len(cells) for _, cells in own) for name, own in runs.items()})
    rare = _too_rare(counts, len(records), {target, *wanted})
    message = f"{len(rare):,} keys are too rare to be read as columns: {spell_list(rare)}"
    most = f"; none is in more than {max(rare.values(), default=0):,} of the {len(records):,} records"
    columns = ((name, _filled(own, len(records))) for name, own in runs.items() if name not in rare)
    return columns, [Problem(message + most, place, True)] if rare else []


def _in_one_letter_case(
    records: Sequence[tuple[Names, Cells]], wanted: Collection[str]
) -> Sequence[tuple[Names, Cells]]:
    """Keys that differ only in letter case are one column, unless a record has two of them or a model knows two."""
    layouts = dict.fromkeys(names for names, _ in records)
    groups = case_variants(dict.fromkeys(name for names in layouts for name in names))
    if not groups:
        return records
    apart = {name for names in (*layouts, wanted) for group in case_variants(names) for name in group}
    spellings = {name: group[0] for group in groups if apart.isdisjoint(group) for name in group}
    renamed = {names: tuple(spellings.get(name, name) for name in names) for names in layouts}
    return [(renamed[names], cells) for names, cells in records]


def _too_rare(counts: Counter[str], rows: int, wanted: Collection[str]) -> dict[str, int]:
    """The rarest keys, without which the table fits. Keys that are as rare as each other go together."""
    values = counts.total()
    if fits_densely(rows, len(counts), values):
        return {}
    ranked = enumerate(counts.most_common(), 1)
    past = (
        count for rank, (_, count) in ranked if rows * rank > MAX_FREE_CELLS and not fits_densely(rows, rank, values)
    )
    least = min(max(MIN_RECORDS_A_KEY, next(past, 0) + 1), rows / MAX_CELLS_A_VALUE)
    names = matched_names(counts, wanted)
    return {name: count for name, count in counts.items() if count < least and names[name] not in wanted}


def _filled(runs: list[tuple[int, Cells]], rows: int) -> Cells:
    column: list[str | None] = [None] * rows
    for start, cells in runs:
        column[start : start + len(cells)] = cells
    return column
