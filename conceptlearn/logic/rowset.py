"""A relation that grows, and knows which rows are new."""

from math import prod

import numpy as np

from conceptlearn.matching.arrays import Ints, distinct_rows, found_in, run_starts
from conceptlearn.matching.relation import Relation

_MAX_FLAGS = 2**28
"""Up to so many possible rows, a byte for each is spent to make the test for a new row one look-up."""
_MAX_FLAGS_FOR_SCENES = 2**23
"""A scene's objects are in no other, so nearly all of these flags stand for no possible row."""

_MAX_KEYS = 2**62
_RUN_GROWTH = 4
"""Each run is more than so many times the next. A higher ratio leaves fewer runs to search, and merges more often."""


class _Flags:
    """A set of numbers, as a flag for each."""

    def __init__(self, span: int) -> None:
        self._flags = np.zeros(span, bool)

    def add(self, keys: Ints) -> Ints:
        """The places of those keys that were not there before, each once."""
        new = np.flatnonzero(~self._flags.take(keys))
        new = new[distinct_rows([keys[new]])[0]]
        self._flags[keys[new]] = True
        return new


class _Runs:
    """The same, as a few sorted arrays of falling length: a log-structured merge tree (O'Neil et al. 1996)."""

    def __init__(self) -> None:
        self._runs: list[Ints] = []

    def add(self, keys: Ints) -> Ints:
        new = np.argsort(keys)
        new = new[run_starts(keys[new])]
        for run in self._runs:
            new = new[~found_in(run, keys[new])[0]]
        if len(run := keys[new]):
            while self._runs and len(self._runs[-1]) <= _RUN_GROWTH * len(run):
                run = np.sort(np.concatenate([self._runs.pop(), run]), kind="stable")
            self._runs.append(run)
        return new


class RowSet:
    """Each row is known by one number while all possible rows can be numbered, and by its bytes after that."""

    def __init__(self, first: Relation, scenes: int, nodes: int) -> None:
        self._parts = [first.where(np.empty(0, np.int64))]
        self._radixes = [scenes + 1, *[nodes] * len(first.columns)]
        span, most = prod(self._radixes), _MAX_FLAGS if scenes <= 1 else _MAX_FLAGS_FOR_SCENES
        self._keys: _Flags | _Runs | None = None
        if span <= _MAX_KEYS:
            self._keys = _Flags(span) if span <= most else _Runs()
        self._seen: set[bytes] = set()
        self.size = 0
        self.add(first)

    @property
    def relation(self) -> Relation:
        if len(self._parts) > 1:
            self._parts = [self._parts[0].plus(*self._parts[1:])]
        return self._parts[0]

    def add(self, rows: Relation) -> Relation:
        """Those of the rows that were not there before, each once."""
        columns = [rows.scenes + 1, *rows.columns]
        if self._keys is not None and any(c.max(initial=0) >= r for c, r in zip(columns, self._radixes, strict=True)):
            self._keys, self._seen = None, set(_packed(self.relation))
        if self._keys is None:
            places = {row: at for at, row in enumerate(_packed(rows)) if row not in self._seen}
            self._seen.update(places)
            new: Ints = np.fromiter(places.values(), np.int64, len(places))
        else:
            new = self._keys.add(np.ravel_multi_index(columns, self._radixes))
        added = rows.where(new)
        if len(added):
            self._parts.append(added)
        self.size += len(added)
        return added


def _packed(rows: Relation) -> list[bytes]:
    cells = np.column_stack([rows.scenes, *rows.columns]).astype(np.int32)
    packed: list[bytes] = cells.view(f"V{cells.shape[1] * 4}").ravel().tolist()
    return packed
