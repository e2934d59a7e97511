"""Type inference: which argument positions hold the same sort of thing, as the facts show it."""

from collections.abc import Mapping

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import Relation

Position = tuple[Signature, int]

_SAMPLE = 512


class Sorts:
    """Names that overlap at all are one sort. Numbers overlap by accident, so they must be about as many, too.

    If `is_lenient`, any shared value makes two positions one sort.
    """

    def __init__(self, index: Index, relations: Mapping[Signature, Relation], is_lenient: bool = False) -> None:
        self.index, self.is_lenient = index, is_lenient
        # A table's values get their nodes only when a column is first read.
        highest = (int(column.max()) + 1 for relation in relations.values() for column in relation.columns)
        self._span = max([*highest, index.private + len(index.symbols)])
        self.members: list[Mask] = []
        self._sizes: list[int] = []
        self.of: dict[Position, int] = {}
        columns = {
            (signature, at): self._distinct(column)
            for signature, relation in relations.items()
            for at, column in enumerate(relation.columns)
        }
        for position, nodes in sorted(columns.items(), key=lambda pair: -len(pair[1])):
            alike = [sort for sort in range(len(self.members)) if self._is_alike(nodes, sort)]
            if not alike:
                self.members.append(np.zeros(self._span, bool))
                self._sizes.append(0)
            first, *others = alike or [len(self.members) - 1]
            for other in others:
                self.unite(first, other)
            self.of[position] = first
            self.members[first][nodes] = True
            self._sizes[first] = int(np.count_nonzero(self.members[first]))

    def unite(self, first: int | None, other: int | None) -> None:
        if first is None or other is None or first == other:
            return
        self.members[first] |= self.members[other]
        self.members[other][:] = False
        self._sizes[first], self._sizes[other] = int(np.count_nonzero(self.members[first])), 0
        self.of = {position: first if sort == other else sort for position, sort in self.of.items()}

    @property
    def overlap(self) -> bool:
        """Whether some value is of two sorts, so that keeping them apart may be wrong."""
        return sum(self._sizes) > int(np.count_nonzero(np.logical_or.reduce(self.members)))

    def _distinct(self, column: Ints) -> Ints:
        seen = np.zeros(self._span, bool)
        seen[column] = True
        seen[self.index.unknown] = False
        return np.flatnonzero(seen)

    def _is_alike(self, nodes: Ints, sort: int) -> bool:
        shared = int(np.count_nonzero(self.members[sort][nodes]))
        fewer, more = sorted([len(nodes), self._sizes[sort]])
        if self.is_lenient:
            return shared > 0
        if shared and are_numbers(self.index, nodes):
            return shared >= 0.5 * fewer and fewer >= 0.3 * more
        return shared > 0 and shared >= 0.05 * fewer

    def nearest(self, column: Ints) -> int | None:
        """The smallest sort that holds about as many of the nodes as any does."""
        nodes = self._distinct(column)
        shared = [int(np.count_nonzero(members[nodes])) for members in self.members]
        fitting = [sort for sort, count in enumerate(shared) if count and count >= 0.9 * max(shared)]
        return min(fitting, key=self._sizes.__getitem__, default=None)


def are_numbers(index: Index, nodes: Ints) -> bool:
    """Whether most of the different values are numbers or dates. The rest may be placeholders, such as `na`."""
    scales = sampled_scales(index, nodes)
    return 2 * int(np.count_nonzero(scales)) > len(scales)


def sampled_scales(index: Index, nodes: Ints) -> Ints:
    """The scale of each different known value, or of a sample of them. A name's is zero."""
    symbols = np.flatnonzero(np.bincount(index.symbols_of(nodes[nodes != index.unknown])))
    if len(symbols) > _SAMPLE:
        # Steps of the golden ratio do not fall in with any period in the facts, as even steps would.
        symbols = symbols[(np.arange(_SAMPLE) * 0.6180339887 % 1 * len(symbols)).astype(int)]
    return index.symbols.measure(symbols)[0]
