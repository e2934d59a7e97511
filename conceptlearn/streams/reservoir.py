"""What is remembered of a stream: everything at first, and then an even sample with the examples that taught most."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import Protocol, TypeAlias

import numpy as np

from conceptlearn.core.example import Example
from conceptlearn.formats.streaming import RawRow
from conceptlearn.learners.rare_classes import quotas_for_rare_classes
from conceptlearn.learners.subsampling import SLACK, Subsample, some_of_each, subsample
from conceptlearn.matching.arrays import Ints, Mask

Item: TypeAlias = Example | RawRow

MAX_RECALL_LENGTH = 2000


class Classes(Protocol):
    """What a sample needs to know of its items' classes."""

    def labels(self, items: Sequence[Item]) -> list[Hashable]: ...
    def without_label(self, item: Item) -> Hashable: ...
    def pilot(self, items: Sequence[Item], trainings: Sequence[Ints], is_rare: Mask) -> Mask | None: ...


class Reservoir:
    """`items` are in the order in which they came. `seen` counts all that they stand for."""

    def __init__(self, most: int, seed: int, classes: Classes, items: Iterable[Item] = (), seen: int = 0) -> None:
        self.most, self.seed, self._classes = most, seed, classes
        self.items = list(items)
        self.seen = max(seen, len(self.items))
        self.recent: deque[Item] = deque(maxlen=min(MAX_RECALL_LENGTH, most))
        self.has_lost = self.seen > len(self.items)
        """Whether some distinct example has gone."""
        self._weights = np.full(len(self.items), self.seen / max(1, len(self.items)))
        """How many examples each of the first items stands for. The later ones stand for themselves."""
        self._pins: deque[Item] = deque(maxlen=most // 2)
        self.resting: list[Item] = []
        """Those that the latest model's conditions rest on."""

    def add(self, item: Item, is_pivotal: bool) -> None:
        self.items.append(item)
        self.recent.append(item)
        self.seen += 1
        if is_pivotal:
            self._pins.append(item)
        if len(self.items) > SLACK * self.most:
            (numbers, self._weights), self.has_lost = self._thinned(self.most)
            self.items = [self.items[at] for at in numbers.tolist()]

    def at_most(self, most: int) -> tuple[list[Item], bool]:
        """So many of the items, and whether some distinct example is missing from them."""
        if len(self.items) <= most:
            return list(self.items), self.has_lost
        kept, has_lost = self._thinned(most)
        return [self.items[at] for at in kept.numbers.tolist()], has_lost

    def _thinned(self, most: int) -> tuple[Subsample, bool]:
        weights = np.concatenate([self._weights, np.ones(len(self.items) - len(self._weights))])
        labels = self._classes.labels(self.items)
        if not self.has_lost and (distinct := self._distinct(most)):
            return subsample(weights, most, self.seed, distinct), False
        marked = {id(item) for item in [*self.resting, *reversed(self._pins)][: max(len(self.resting), most // 2)]}
        pinned = {at for at, item in enumerate(self.items) if id(item) in marked}
        if len(of_each_class := some_of_each(labels)) <= most // 5:
            pinned.update(of_each_class)
        quotas = quotas_for_rare_classes(labels, weights, partial(self._classes.pilot, self.items), self.seed)
        return subsample(weights, most, self.seed, sorted(pinned)[-most:], quotas), True

    def _distinct(self, most: int) -> list[int] | None:
        """One of each, unless they are too many, or some differ only in label: a wrong one would then seem common."""
        first: dict[Hashable, int] = {}
        for at, item in enumerate(self.items):
            first.setdefault(item.cells if isinstance(item, RawRow) else item, at)
            if len(first) > most:
                return None
        unlabelled = {self._classes.without_label(self.items[at]) for at in first.values()}
        return list(first.values()) if len(unlabelled) == len(first) else None

    def latest(self, count: int) -> list[Item]:
        return list(self.recent)[-count:]

    def begun_again(self, items: list[Item]) -> Reservoir:
        sample = Reservoir(self.most, self.seed, self._classes, items)
        sample.recent.extend(items)
        return sample
