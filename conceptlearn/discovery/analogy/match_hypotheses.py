"""SME's match hypotheses: every way to pair a link of the base with one of the target, as arrays.

Parts are numbered on each side. An *assignment* gives each part of the base the number of a part of the
target, or `nobody`.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from conceptlearn.core.errors import InputError
from conceptlearn.discovery.analogy.structure import Flat, Part
from conceptlearn.matching.arrays import Floats, Ints

MAX_CELLS = 10_000_000
_DENSE = 50
"""A matrix product is quicker than a list of pairings once one pair of parts in so many is linked."""
TIES = 0.25
"""What all attributes and equal names weigh together: less than any difference in structure."""


class PairingGroup(NamedTuple):
    """The pairings of links with one number of parts: a row for each place, and a column for each pairing."""

    slots: Ints
    partners: Ints
    weights: Floats
    rarities: Floats
    """The odds against a link's being matched by luck."""
    table: Floats | None
    """If the links are of one shape, of two parts and common: which pairs of the target's parts have it."""


class Pairings:
    """A *slot* is one place of one link of the base, and `owners` says which part fills it."""

    def __init__(self, base: Mapping[Flat, float], target: list[Flat]) -> None:
        shared = {link.shape for link in base} & {link.shape for link in target}
        self.base = {link: weight for link, weight in base.items() if link.shape in shared}
        self.target = [link for link in target if link.shape in shared]
        self.ours, self.theirs = _numbered(list(self.base)), _numbered(self.target)
        self.nobody = len(self.theirs)
        self.owners = np.array([self.ours[part] for link in self.base for part in link.parts], np.int64)
        offers: dict[str, list[list[int]]] = {}
        for link in self.target:
            offers.setdefault(link.shape, []).append([self.theirs[part] for part in link.parts])
        self.cells = sum(len(link.parts) * (len(offers[link.shape]) + self.nobody) for link in self.base)
        if self.cells > MAX_CELLS:
            raise InputError(
                f"the descriptions are too large to compare: there are {self.cells:,} ways to pair their parts, "
                f"and the limit is {MAX_CELLS:,}"
            )
        self._ceiling = _ceiling(self.base, self.target)
        self.groups = self._groups({shape: np.array(rows).T for shape, rows in offers.items()})
        self.work = len(self.owners) * self.nobody + sum(it.slots.size for it in self.groups if it.table is None)
        """About how many cells a round of belief propagation visits."""

    def _groups(self, offers: Mapping[str, Ints]) -> list[PairingGroup]:
        groups: dict[int | str, list[tuple[Ints, Ints, Floats, Floats]]] = {}
        tables: dict[int | str, Floats] = {}
        for shape, partners in offers.items():
            if len(partners) == 2 and partners.shape[1] * _DENSE >= self.nobody**2:
                tables[shape] = np.zeros((self.nobody + 1, self.nobody + 1))
                np.add.at(tables[shape], (*partners,), 1)
        slot = 0
        for link, weight in self.base.items():
            partners = offers[link.shape]
            size, count = partners.shape
            slots = np.arange(slot, slot + size)[:, None].repeat(count, axis=1)
            rarity = float(self.nobody) ** min(size, 4) / count
            group = groups.setdefault(link.shape if link.shape in tables else size, [])
            group.append((slots, partners, np.full(count, weight), np.full(count, rarity)))
            slot += size
        return [
            PairingGroup._make([*map(np.hstack, zip(*it, strict=True)), tables.get(key)]) for key, it in groups.items()
        ]

    def score(self, assignment: Ints) -> float:
        """The weight of the links that an assignment matches."""
        return float(sum(weights.sum() for _, weights in self._matched(assignment)))

    def is_perfect(self, assignment: Ints) -> bool:
        return self.score(assignment) >= self._ceiling - TIES - 1e-6

    def support(self, assignment: Ints) -> Floats:
        """For each part, the weight of its links that are matched."""
        support = np.zeros(len(self.ours))
        for slots, weights in self._matched(assignment):
            np.add.at(support, self.owners[slots], np.broadcast_to(weights, slots.shape))
        return support

    def _matched(self, assignment: Ints) -> Iterator[tuple[Ints, Floats]]:
        chosen = assignment[self.owners]
        for group in self.groups:
            met = (chosen[group.slots] == group.partners).all(axis=0)
            yield group.slots[:, met], group.weights[met]


def _ceiling(base: Mapping[Flat, float], target: list[Flat]) -> float:
    """No assignment matches more links of a shape than the target has."""
    left, total = Counter(link.shape for link in target), 0.0
    for link in sorted(base, key=base.__getitem__, reverse=True):
        left[link.shape] -= 1
        if left[link.shape] >= 0:
            total += base[link]
    return total


def _numbered(links: list[Flat]) -> dict[Part, int]:
    return {part: n for n, part in enumerate(dict.fromkeys(part for link in links for part in link.parts))}
