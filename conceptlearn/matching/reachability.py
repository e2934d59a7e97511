"""Which nodes of a graph lead to which, without listing every such pair.

Strongly connected components (Kosaraju's algorithm) are put in topological order. One pass over their edges then
carries a bit for each of many starting nodes at once, so memory stays in step with the graph.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from conceptlearn.matching.arrays import NO_INTS, Ints, Mask, distinct_rows, found_in

MAX_BITS = 2**27
"""The bits that one pass holds: one for each starting node at each component. More starts take more passes."""

_CELLS_AT_A_TIME = 2**24


class Reachability:
    """Nodes are any integers. A node of the graph reaches itself."""

    def __init__(self, tails: Ints, heads: Ints) -> None:
        self._nodes, places = np.unique(np.concatenate([tails, heads]), return_inverse=True)
        tails, heads = places[: len(tails)], places[len(tails) :]
        self._components = _components(tails, heads, len(self._nodes))
        self._count = int(self._components.max(initial=-1)) + 1
        tails, heads = self._components[tails], self._components[heads]
        edges = distinct_rows([tails, heads])[0]
        edges = edges[tails[edges] != heads[edges]]
        self._tails, self._heads = tails[edges].tolist(), heads[edges].tolist()

    def reaches(self, sources: Ints, targets: Ints) -> Mask:
        """For each pair, whether a path leads from its source to its target."""
        found = np.zeros(len(sources), bool)
        sources, targets = self._components_of(sources), self._components_of(targets)
        rows = np.flatnonzero((sources >= 0) & (targets >= sources))
        (starts, asked), (ends, wanted) = (np.unique(side[rows], return_inverse=True) for side in (sources, targets))
        if backward := len(ends) < len(starts):
            starts, asked, ends, wanted = ends, wanted, starts, asked
        for first, bits in self._passes(starts, ends, backward):
            own = np.flatnonzero((asked >= first) & (asked < first + 8 * bits.shape[1]))
            place = asked[own] - first
            found[rows[own]] = bits[wanted[own], place >> 3] >> (place & 7) & 1
        return found

    def reached(self, given: Ints, candidates: Ints, backward: bool) -> tuple[Ints, Ints]:
        """Each place in `given`, with each place in `candidates` that it leads to or, `backward`, that leads to it."""
        starts, ends = self._components_of(given), self._components_of(candidates)
        rows, places = np.flatnonzero(starts >= 0), np.flatnonzero(ends >= 0)
        pairs = [(NO_INTS, NO_INTS)]
        for first, bits in self._passes(starts[rows], ends[places], backward):
            step = max(1, _CELLS_AT_A_TIME // (8 * bits.shape[1]))
            for top in range(0, len(bits), step):
                end, start = np.unpackbits(bits[top : top + step], axis=1, bitorder="little").nonzero()
                pairs.append((rows[first + start], places[top + end]))
        return np.concatenate([row for row, _ in pairs]), np.concatenate([place for _, place in pairs])

    def _components_of(self, nodes: Ints) -> Ints:
        """-1 for a node that the graph lacks."""
        if not len(self._nodes):
            return np.full(len(nodes), -1)
        is_known, places = found_in(self._nodes, nodes)
        return np.where(is_known, self._components[places], -1)

    def _passes(self, starts: Ints, ends: Ints, backward: bool) -> Iterator[tuple[int, np.ndarray]]:
        """For each batch of starts: its first place, and for each end a bit for each start that gets there."""
        width = max(64, MAX_BITS // max(1, self._count, len(ends)) // 8 * 8)
        for first in range(0, len(starts), width):
            batch, marks = starts[first : first + width].tolist(), [0] * self._count
            for bit, component in enumerate(batch):
                marks[component] |= 1 << bit
            edges = (reversed(self._heads), reversed(self._tails)) if backward else (self._tails, self._heads)
            for source, target in zip(*edges, strict=True):
                if mark := marks[source]:
                    marks[target] = marks[target] | mark if marks[target] else mark
            size = (len(batch) + 7) // 8
            packed = b"".join([marks[end].to_bytes(size, "little") for end in ends.tolist()])
            yield first, np.frombuffer(packed, np.uint8).reshape(len(ends), size)


def _components(tails: Ints, heads: Ints, count: int) -> Ints:
    """Each node's component. No edge leads to a component with a lower number."""
    finished: list[int] = []
    starts, successors = _adjacent(tails, heads, count)
    cursors, is_seen = starts[:], [False] * count
    for root in range(count):
        path = [] if is_seen[root] else [root]
        is_seen[root] = True
        while path:
            node = path[-1]
            if cursors[node] == starts[node + 1]:
                finished.append(path.pop())
                continue
            successor = successors[cursors[node]]
            cursors[node] += 1
            if not is_seen[successor]:
                is_seen[successor] = True
                path.append(successor)
    starts, predecessors = _adjacent(heads, tails, count)
    components, number = [-1] * count, 0
    for root in reversed(finished):
        if components[root] >= 0:
            continue
        components[root], waiting = number, [root]
        for node in waiting:
            for other in predecessors[starts[node] : starts[node + 1]]:
                if components[other] < 0:
                    components[other] = number
                    waiting.append(other)
        number += 1
    return np.array(components, np.int64)


def _adjacent(tails: Ints, heads: Ints, count: int) -> tuple[list[int], list[int]]:
    """Where each node's neighbours start in one list of them all, and that list."""
    order = np.argsort(tails, kind="stable")
    return tails[order].searchsorted(np.arange(count + 1)).tolist(), heads[order].tolist()
