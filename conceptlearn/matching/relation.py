"""The facts of one link, as columns of nodes, with an index by argument built when first needed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.matching.arrays import (
    NO_INTS,
    Ints,
    Mask,
    distinct,
    distinct_rows,
    found_in,
    ranges,
    row_keys,
    stretch_numbers,
)

WORLD = -1
"""The scene of a fact that every example shares."""

_MAX_BITS = 64
"""A bitmap index has one machine word for each node."""
_FEW_NEIGHBOURS = 3
"""With more rows a key than this, a second key position saves more filtering than its index costs."""


class Hits(NamedTuple):
    """For each query, a stretch of `order` that lists the rows which may answer it."""

    starts: Ints
    counts: Ints
    order: Ints
    clustered: dict[int, Ints]
    """Those of the relation's columns that have been put in this order. `Relation.column_in` adds to them."""

    def pairs(self) -> tuple[Ints, Ints]:
        queries, places = ranges(self.starts, self.counts)
        return queries, self.order.take(places)

    def among(self, places: Ints) -> tuple[Ints, Ints]:
        """The pairs of a query and a place in its stretch, for these ascending places of `order` only."""
        ends = self.starts + self.counts
        last = places.searchsorted(ends)
        if self.starts[0] == 0 and ends[-1] == len(self.order) and (self.starts[1:] == ends[:-1]).all():
            # The stretches lie end to end, as when every scene asks for its facts, so each place has one query.
            return stretch_numbers(last), places
        first = places.searchsorted(self.starts)
        queries, at = ranges(first, last - first)
        return queries, places.take(at)


class _Lookup:
    """Rows by key: an array of offsets where the keys are dense, else a binary search."""

    def __init__(self, keys: Ints, rows: Ints) -> None:
        order = np.argsort(keys, kind="stable")
        self._order = rows[order]
        self._clustered: dict[int, Ints] = {}
        span = int(keys[order[-1]]) + 2
        is_dense = span <= 16 * len(keys) + 4096
        self._offsets = np.bincount(keys + 1, minlength=span + 1).cumsum() if is_dense else None
        self._keys = NO_INTS if is_dense else keys[order]

    def find(self, keys: Ints) -> Hits:
        if self._offsets is not None:
            starts, ends = self._offsets[:-1].take(keys, mode="clip"), self._offsets[1:].take(keys, mode="clip")
        else:
            starts, ends = self._keys.searchsorted(keys), self._keys.searchsorted(keys, "right")
        return Hits(starts, ends - starts, self._order, self._clustered)


class Relation:
    """Rows of nodes, each in one scene or in the `WORLD`. Nodes below `private` belong to one scene."""

    def __init__(self, scenes: Ints, columns: Sequence[Ints], private: int) -> None:
        self.scenes = scenes
        self.columns = tuple(columns)
        self.private = private
        self._lookups: dict[tuple[bool, tuple[int, ...]], _Lookup] = {}

    def __len__(self) -> int:
        return len(self.scenes)

    def where(self, rows: Mask | Ints) -> Relation:
        return Relation(self.scenes[rows], [column[rows] for column in self.columns], self.private)

    def plus(self, *others: Relation) -> Relation:
        """The rows of all, repeats included."""
        parts = [self, *others]
        columns = [np.concatenate(column) for column in zip(*(part.columns for part in parts), strict=True)]
        return Relation(np.concatenate([part.scenes for part in parts]), columns, self.private)

    def without_repeats(self) -> Relation:
        return self.where(distinct_rows([self.scenes, *self.columns])[0])

    def beside(self, constant: int) -> Relation:
        """With one more column, which holds the same in every row."""
        return Relation(self.scenes, [*self.columns, np.full(len(self), constant)], self.private)

    def picking(self, *positions: int) -> Relation:
        return Relation(self.scenes, [self.columns[position] for position in positions], self.private)

    @cached_property
    def world_rows(self) -> Ints:
        return np.flatnonzero(self.scenes == WORLD)

    @cached_property
    def scene_rows(self) -> Ints:
        return np.flatnonzero(self.scenes != WORLD)

    @cached_property
    def is_private(self) -> tuple[bool, ...]:
        """For each position, whether the node there implies the row's scene."""
        return tuple(bool((column < self.private).all()) for column in self.columns)

    @cached_property
    def lowest(self) -> tuple[int, ...]:
        return tuple(int(column.min(initial=2**62)) for column in self.columns)

    @cached_property
    def values(self) -> tuple[Ints, Ints]:
        """The distinct nodes of the last column, and for each row which of them it holds."""
        first, codes = distinct_rows(self.columns[-1:])
        return self.columns[-1][first], codes

    @cached_property
    def value_counts(self) -> Ints:
        return np.bincount(self.values[1])

    @cached_property
    def value_by_subject(self) -> Ints | None:
        """Each node's place in `values`, or one past them, if no node has two and none depends on the scene."""
        (values, codes), subjects = self.values, self.columns[0]
        if (subjects[self.scene_rows] >= self.private).any():
            return None
        by_subject = np.full(int(subjects.max(initial=0)) + 2, len(values))
        by_subject[subjects] = codes
        return by_subject if (by_subject[subjects] == codes).all() else None

    @cached_property
    def value_bits(self) -> NDArray[np.unsignedinteger] | None:
        """A bitmap index of each node's `values`, if they are few and none depends on the scene."""
        (values, codes), subjects = self.values, self.columns[0]
        if len(values) > _MAX_BITS or (subjects[self.scene_rows] >= self.private).any():
            return None
        bits = np.zeros(int(subjects.max(initial=0)) + 2, np.min_scalar_type(2 ** len(values) - 1))
        own = np.left_shift(bits.dtype.type(1), codes.astype(bits.dtype))
        bits[subjects] = own
        overwritten = (bits[subjects] != own).nonzero()[0]
        np.bitwise_or.at(bits, subjects[overwritten], own[overwritten])
        return bits

    @cached_property
    def _scene_radix(self) -> int:
        return int(self.scenes.max(initial=0)) + 1

    @cached_property
    def _radixes(self) -> tuple[int, ...]:
        return tuple(int(column.max(initial=0)) + 2 for column in self.columns)

    @cached_property
    def fan_outs(self) -> tuple[float, ...]:
        """For each position, the mean number of rows that share a node there."""
        keys = (
            column if is_private else row_keys([self.scenes, column])
            for column, is_private in zip(self.columns, self.is_private, strict=True)
        )
        return tuple(len(self) / max(1, len(distinct(key))) for key in keys)

    def key_positions(self, bound: Sequence[int]) -> tuple[int, ...]:
        """The one or two of the bound positions that are worth looking rows up by."""
        if len(bound) < 2:
            return tuple(bound)
        best, second, *_ = sorted(bound, key=lambda at: (not self.is_private[at], self.fan_outs[at]))
        fits = self._radixes[best] * self._radixes[second] * self._scene_radix < 2**62
        return (best, second) if fits and self.fan_outs[best] > _FEW_NEIGHBOURS else (best,)

    def needs_scenes(self, positions: Sequence[int]) -> bool:
        return len(self.scene_rows) > 0 and not any(self.is_private[position] for position in positions)

    def find(self, wanted: Mapping[int, Ints], scenes: Ints) -> list[Hits]:
        """For each query, the rows of its scene and of the world with the wanted node at each position.

        Only the length of `scenes` is read unless `needs_scenes` says so.
        """
        hits = []
        for in_world, rows in (True, self.world_rows), (False, self.scene_rows):
            if not len(rows):
                continue
            by_scene = not in_world and self.needs_scenes(list(wanted))
            name = in_world, tuple(wanted)
            if name not in self._lookups:
                stored = {position: self.columns[position][rows] for position in wanted}
                self._lookups[name] = _Lookup(self._keys(stored, self.scenes[rows], by_scene), rows)
            hits.append(self._lookups[name].find(self._keys(wanted, scenes, by_scene)))
        return hits

    def column_in(self, hits: Hits, position: int) -> Ints:
        """A column in the order of the hits, so that the nodes which answer one query lie side by side."""
        if position not in hits.clustered:
            hits.clustered[position] = self.columns[position].take(hits.order)
        return hits.clustered[position]

    def lookup(self, wanted: Mapping[int, Ints], scenes: Ints) -> tuple[Ints, Ints]:
        """What `find` finds, listed as pairs of a query and a row."""
        pairs = [(NO_INTS, NO_INTS), *(hits.pairs() for hits in self.find(wanted, scenes))]
        return np.concatenate([queries for queries, _ in pairs]), np.concatenate([rows for _, rows in pairs])

    def _keys(self, nodes: Mapping[int, Ints], scenes: Ints, by_scene: bool) -> Ints:
        if len(nodes) == 1 and not by_scene:
            return next(iter(nodes.values()))
        keys = scenes if by_scene else np.zeros(len(scenes), np.int64)
        for position, column in nodes.items():
            radix = self._radixes[position]
            keys = keys * radix + np.minimum(column, radix - 1)
        return keys


class NodeSet(NamedTuple):
    """A property of nodes: a mask over them or, `via` a code for each, over the codes.

    The mask ends with a false entry, which stands for all that lie beyond it.

    What one scene says of a shared node is kept apart, as keys `in_scenes`. In the `open_scenes`
    it is said of an unknown, and so may hold of anything.
    """

    mask: Mask
    size: int
    via: Ints | None = None
    in_scenes: Ints = NO_INTS
    open_scenes: Ints = NO_INTS

    @classmethod
    def of(cls, nodes: Ints, scenes: Ints, private: int, span: int) -> NodeSet:
        mask = np.zeros(span + 1, bool)
        special = (nodes >= private) & (scenes != WORLD)
        mask[nodes[~special]] = True
        return cls(mask, len(nodes), None, distinct(scenes[special] << 32 | nodes[special]))

    @property
    def needs_scenes(self) -> bool:
        return len(self.in_scenes) + len(self.open_scenes) > 0

    @property
    def is_plain(self) -> bool:
        """Whether the mask says it all, node by node."""
        return self.via is None and not self.needs_scenes

    def intersection(self, other: NodeSet) -> NodeSet:
        """The nodes that are in both of two plain sets."""
        span = min(len(self.mask), len(other.mask))
        mask = self.mask[:span] & other.mask[:span]
        return NodeSet(mask, int(np.count_nonzero(mask)))

    def has(self, nodes: Ints, scenes: Ints) -> Mask:
        """Which of the nodes have the property. `scenes` is read only if `needs_scenes`."""
        held: Mask = self.mask.take(nodes if self.via is None else self.via.take(nodes, mode="clip"), mode="clip")
        if len(self.open_scenes):
            held = held | np.isin(scenes, self.open_scenes) | (WORLD in self.open_scenes)
        return held | found_in(self.in_scenes, scenes << 32 | nodes)[0] if len(self.in_scenes) else held
