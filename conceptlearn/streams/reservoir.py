"""The examples kept from a stream: all at first, then a weighted sample that includes the most informative ones."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from conceptlearn.formats.streaming import RawRow
from conceptlearn.learners.rare_classes import quotas_for_rare_classes
from conceptlearn.learners.subsampling import SLACK, Subsample, some_of_each, subsample
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.model.handover import Item

_MAX_RECENT = 2000


class Labeller(Protocol):
    """What a reservoir needs to know of its items' classes."""

    def labels(self, items: Sequence[Item]) -> list[Hashable]: ...
    def without_label(self, item: Item) -> Hashable: ...
    def pilot(self, items: Sequence[Item], trainings: Sequence[Ints], is_rare: Mask) -> Mask | None: ...


class Reservoir:
    """`items` are in order of arrival. `seen` counts all the examples that they represent."""

    def __init__(self, capacity: int, seed: int, labeller: Labeller, items: Iterable[Item] = (), seen: int = 0) -> None:
        self.capacity, self.seed, self._labeller = capacity, seed, labeller
        self.items = list(items)
        self.seen = max(seen, len(self.items))
        self.recent: deque[Item] = deque(maxlen=min(_MAX_RECENT, capacity))
        self.has_lost = self.seen > len(self.items)
        """Whether some distinct example has been dropped."""
        self._weights = np.full(len(self.items), self.seen / max(1, len(self.items)))
        """How many examples each of the first items stands for. The later ones stand for themselves."""
        self._pivotal: deque[Item] = deque(maxlen=capacity // 2)
        self.resting: list[Item] = []
        """The items that justify the latest model's conditions. They are always kept."""

    def add(self, item: Item, is_pivotal: bool) -> None:
        self.items.append(item)
        self.recent.append(item)
        self.seen += 1
        if is_pivotal:
            self._pivotal.append(item)
        if len(self.items) > SLACK * self.capacity:
            (numbers, self._weights), self.has_lost = self._subsample(self.capacity)
            self.items = [self.items[at] for at in numbers.tolist()]

    def at_most(self, capacity: int) -> tuple[list[Item], bool]:
        """Up to so many of the items, and whether some distinct example is missing from them."""
        if len(self.items) <= capacity:
            return list(self.items), self.has_lost
        kept, has_lost = self._subsample(capacity)
        return [self.items[at] for at in kept.numbers.tolist()], has_lost

    def _subsample(self, capacity: int) -> tuple[Subsample, bool]:
        weights = np.concatenate([self._weights, np.ones(len(self.items) - len(self._weights))])
        labels = self._labeller.labels(self.items)
        if not self.has_lost and (distinct := self._distinct(capacity)):
            return subsample(weights, capacity, self.seed, distinct), False
        marked = {
            id(item) for item in [*self.resting, *reversed(self._pivotal)][: max(len(self.resting), capacity // 2)]
        }
        pinned = {at for at, item in enumerate(self.items) if id(item) in marked}
        if len(of_each_class := some_of_each(labels)) <= capacity // 5:
            pinned.update(of_each_class)
        quotas = quotas_for_rare_classes(labels, weights, partial(self._labeller.pilot, self.items), self.seed)
        return subsample(weights, capacity, self.seed, sorted(pinned)[-capacity:], quotas), True

    def _distinct(self, capacity: int) -> list[int] | None:
        """One index for each distinct item. None if they are too many, or if some differ only in their label.

        In that case, keeping one of each would make a wrong label look as common as the right one.
        """
        first: dict[Hashable, int] = {}
        for at, item in enumerate(self.items):
            first.setdefault(item.cells if isinstance(item, RawRow) else item, at)
            if len(first) > capacity:
                return None
        unlabelled = {self._labeller.without_label(self.items[at]) for at in first.values()}
        return list(first.values()) if len(unlabelled) == len(first) else None

    def latest(self, count: int) -> list[Item]:
        return list(self.recent)[-count:]

    def restarted_with(self, items: list[Item]) -> Reservoir:
        sample = Reservoir(self.capacity, self.seed, self._labeller, items)
        sample.recent.extend(items)
        return sample
