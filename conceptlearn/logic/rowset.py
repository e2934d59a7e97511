"""A relation that grows, and knows which rows are new."""

from math import prod

import numpy as np

from conceptlearn.matching.arrays import Ints, distinct_rows
from conceptlearn.matching.relation import Relation

_MOST_FLAGS = 2**28
_MOST_FLAGS_FOR_SCENES = 2**23
"""A scene's objects are in no other, so nearly all of these flags stand for no possible row."""


class RowSet:
    """A flag for every possible row where that is affordable, else a hash set of the rows' bytes."""

    def __init__(self, first: Relation, scenes: int, nodes: int) -> None:
        self._parts = [first.where(np.empty(0, np.int64))]
        self._radixes = [scenes + 1, *[nodes] * len(first.columns)]
        most = _MOST_FLAGS if scenes <= 1 else _MOST_FLAGS_FOR_SCENES
        self._flags = np.zeros(prod(self._radixes), bool) if prod(self._radixes) <= most else None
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
        if self._flags is not None and any(c.max(initial=0) >= r for c, r in zip(columns, self._radixes, strict=True)):
            self._flags, self._seen = None, set(_packed(self.relation))
        if self._flags is None:
            places = {row: at for at, row in enumerate(_packed(rows)) if row not in self._seen}
            self._seen.update(places)
            new: Ints = np.fromiter(places.values(), np.int64, len(places))
        else:
            keys = np.ravel_multi_index(columns, self._radixes)
            new = np.flatnonzero(~self._flags.take(keys))
            new = new[distinct_rows([keys[new]])[0]]
            self._flags[keys[new]] = True
        added = rows.where(new)
        self._parts += [added] if len(added) else []
        self.size += len(added)
        return added


def _packed(rows: Relation) -> list[bytes]:
    cells = np.column_stack([rows.scenes, *rows.columns]).astype(np.int32)
    packed: list[bytes] = cells.view(f"V{cells.shape[1] * 4}").ravel().tolist()
    return packed
