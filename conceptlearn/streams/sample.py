"""What is remembered of a stream: everything at first, and then an even sample with the examples that taught most."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable
from typing import TypeAlias

from conceptlearn.core.example import Example
from conceptlearn.formats.streaming import Row
from conceptlearn.learners.keeping import SLACK, thinned

Item: TypeAlias = Example | Row

LONGEST_RECALL = 2000


class Sample:
    """`items` are in the order in which they came. `seen` counts all that they stand for."""

    def __init__(self, most: int, seed: int, items: Iterable[Item] = (), seen: int = 0) -> None:
        self.most, self.seed = most, seed
        self.items = list(items)
        self.seen = max(seen, len(self.items))
        self.recent: deque[Item] = deque(maxlen=min(LONGEST_RECALL, most))
        self.has_lost = self.seen > len(self.items)
        """Whether some distinct example has gone."""
        self._older = len(self.items) if self.has_lost else 0
        self._pins: deque[Item] = deque(maxlen=most // 2)
        self.resting: list[Item] = []
        """Those that the latest model's conditions rest on."""
        self._labels: dict[object, Item] = {}

    def add(self, item: Item, label: object, is_pivotal: bool) -> None:
        self.items.append(item)
        self.recent.append(item)
        self.seen += 1
        if is_pivotal:
            self._pins.append(item)
        if label not in self._labels and len(self._labels) < self.most // 10:
            self._labels[label] = item  # so that a rare class is not sampled away
        if len(self.items) > SLACK * self.most:
            self.items, self.has_lost = self.at_most(self.most)
            self._older = len(self.items)

    def at_most(self, most: int) -> tuple[list[Item], bool]:
        """So many of the items, and whether some distinct example is missing from them."""
        if len(self.items) <= most:
            return list(self.items), self.has_lost
        distinct = None if self.has_lost else self._distinct(most)
        marked = {id(item) for item in [*self.resting, *reversed(self._pins)][: max(len(self.resting), most // 2)]}
        marked.update(map(id, self._labels.values()))
        pinned = distinct or [at for at, item in enumerate(self.items) if id(item) in marked][-most:]
        numbers = thinned(len(self.items), self._older, self.seen, pinned, most, self.seed)
        return [self.items[at] for at in numbers.tolist()], distinct is None

    def _distinct(self, most: int) -> list[int] | None:
        """One of each, unless they are too many."""
        first: dict[Hashable, int] = {}
        for at, item in enumerate(self.items):
            first.setdefault(item.cells if isinstance(item, Row) else item, at)
            if len(first) > most:
                return None
        return list(first.values())

    def latest(self, count: int) -> list[Item]:
        return list(self.recent)[-count:]

    def begun_again(self, items: list[Item]) -> Sample:
        sample = Sample(self.most, self.seed, items)
        sample.recent.extend(items)
        return sample
