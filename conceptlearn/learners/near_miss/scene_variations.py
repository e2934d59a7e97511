"""One scene as slots that a question may fill otherwise, and what a concept is likely to ask of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Literal, NamedTuple

import numpy as np

from conceptlearn.core.example import Example, objects_of
from conceptlearn.core.terms import Fact, Number, Term, number, sort_key
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.learners.near_miss.group_testing import Chances, SlotHypotheses

Sort = Literal["link", "absence", "kind", "value", "number"]

_KIND, _PRESENT = "", "present"
_STEPS_IN_A_RANGE = 48
"""The end of an interval is sought no more finely than this."""
_CONDITIONS: dict[Sort, tuple[int, float]] = {
    "link": (4, 0.85),
    "absence": (1, 0.2),
    "kind": (2, 0.5),
    "value": (1, 0.3),
    "number": (1, 0.3),
}
"""How many conditions of each sort a concept is expected to have, and the most that this makes of one slot's chance."""
_ODD_SET, _OPEN_END, _USUAL_REACH = 0.05, 0.15, 1 / 6


class SceneSlot(NamedTuple):
    """An object's kind or attribute, or a link that may be there or not."""

    name: str
    args: tuple[Term, ...]


Scene = dict[SceneSlot, Term | None]


class Variations:
    """A positive, the `seed`, and examples that vary it. An object that some positive lacks is left out."""

    def __init__(self, seed: Example, examples: Sequence[Example], vocabulary: Vocabulary) -> None:
        self.seed, self.vocabulary = seed, vocabulary
        self.start = self._scene(seed)
        self.is_simple = len(self.start) == len(set(map(self._stating, seed.facts)))
        """Whether no object has two kinds, or two values of an attribute."""
        self.positives = [self._scene(example) for example in examples if example.label]
        self.negatives = [self._scene(example) for example in examples if not example.label]
        self._scenes = self.positives + self.negatives
        parts = set.intersection(*(objects_in(example.facts, vocabulary) for example in examples if example.label))
        self.parts = sorted(parts)
        stated = dict.fromkeys(slot for scene in [self.start, *self._scenes] for slot in scene)
        links = sorted({slot.name for slot in stated if len(slot.args) == 2} | vocabulary.symmetric)
        absent = (self._stating(Fact(name, ends))[0] for name in links for ends in permutations(self.parts, 2))
        slots = dict.fromkeys([*self.start, *absent, *stated])
        self.sorts = {slot: self._sort(slot) for slot in slots if self.objects(slot) <= parts}

    def objects(self, slot: SceneSlot) -> set[str]:
        return objects_in([Fact(*slot)], self.vocabulary)

    def changes(self, scene: Scene) -> Scene:
        return {slot: scene.get(slot) for slot in self.sorts if scene.get(slot) != self.start.get(slot)}

    def changed(self, changes: Scene) -> Example:
        facts = [
            Fact(str(value), args) if name == _KIND else Fact(name, (*args, value) if len(args) == 1 else args)
            for (name, args), value in (self.start | changes).items()
            if value is not None and (name, args) in self.sorts
        ]
        return replace(self.seed, facts=tuple(facts))

    def demands(self) -> dict[SceneSlot, SlotHypotheses]:
        """A slot's last demand is none at all."""
        counts, demands = Counter(self.sorts.values()), {}
        for slot, sort in self.sorts.items():
            expected, most = _CONDITIONS[sort]
            chance, (prior, meets) = min(most, expected / counts[sort]), self._demands(slot)
            for value in [None, *(scene.get(slot) for scene in self._scenes)]:
                meets.setdefault(value, np.zeros(len(prior), bool))
            prior = np.append(chance * prior / prior.sum(), 1 - chance)
            demands[slot] = SlotHypotheses(prior, {value: np.append(met, True) for value, met in meets.items()})
        return demands

    def _scene(self, example: Example) -> Scene:
        return dict(map(self._stating, example.facts))

    def _stating(self, fact: Fact) -> tuple[SceneSlot, Term]:
        name, args = fact
        if len(args) == 1:
            return SceneSlot(_KIND, args), name
        if len(args) == 2 and name in self.vocabulary.attributes:
            return SceneSlot(name, args[:1]), args[1]
        return SceneSlot(
            name, tuple(sorted(args, key=sort_key)) if name in self.vocabulary.symmetric else args
        ), _PRESENT

    def _sort(self, slot: SceneSlot) -> Sort:
        if slot not in self.start:
            return "absence"
        if len(slot.args) != 1:
            return "link"
        if slot.name == _KIND:
            return "kind"
        is_listed = self.vocabulary.attributes[slot.name].type == "values"
        return "number" if isinstance(self.start[slot], int | float) and not is_listed else "value"

    def _demands(self, slot: SceneSlot) -> SlotHypotheses:
        start = self.start.get(slot)
        if start is None or len(slot.args) != 1:
            values = [None] if len(slot.args) == 1 else [None, _PRESENT]
            return SlotHypotheses(np.ones(1), {value: np.array([value == start]) for value in values})
        if isinstance(start, int | float) and self.sorts[slot] == "number":
            return self._intervals(slot, start)
        return self._sets(slot, start)

    def _sets(self, slot: SceneSlot, start: Term) -> SlotHypotheses:
        """The kinds above the value; where there is none, the value alone or, seldom, with others."""
        vocabulary, domain = self.vocabulary, self.vocabulary.attributes.get(slot.name)
        if domain and domain.type == "values":
            known = set(domain.values)
        else:
            known = {term for kind in vocabulary.above(start) for term in vocabulary.below(kind)}
            known -= vocabulary.children.keys()
            known |= {
                it for scene in self._scenes for at, it in scene.items() if at.name == slot.name and it is not None
            }
        values, kinds = frozenset(known | {start}), sorted(vocabulary.above(start), key=sort_key)
        ordered = sorted(values, key=sort_key)
        sets = {values & vocabulary.below(kind): 1.0 for kind in kinds}
        if len(sets) > 1:
            sets.pop(values, None)
        for other in (value for value in ordered if value != start and len(kinds) == 1):
            for odd in frozenset([start, other]), values - {other}:
                sets.setdefault(odd, _ODD_SET / len(values))
        return SlotHypotheses(
            np.array([*sets.values()]), {value: np.array([value in it for it in sets]) for value in ordered}
        )

    def _intervals(self, slot: SceneSlot, start: Number) -> SlotHypotheses:
        """Those around the value, the narrow ones likelier."""
        stated = [it for at, it in self.start.items() if at.name == slot.name and isinstance(it, int | float)]
        places = max(next((n for n in range(12) if round(value, n) == value), 12) for value in stated)
        reach, domain = max(1, *map(abs, stated)), self.vocabulary.attributes[slot.name]
        low, high = 0 if min(stated) >= 0 else min(stated) - reach, max(stated) + reach / 2 + 1
        if domain.type == "range":
            low, high = domain.low, domain.high
        grid = {
            number(round(value, places)) for value in np.linspace(low, high, _STEPS_IN_A_RANGE, dtype=float).tolist()
        }
        values = sorted(grid | {it for scene in self._scenes if isinstance(it := scene.get(slot), int | float)})
        at, distances = values.index(start), np.abs(np.array(values, float) - float(start)) / float(high - low or 1)
        lows, highs = np.arange(at + 1), np.arange(at, len(values))[::-1]
        prior = np.outer(_end_chances(distances[lows]), _end_chances(distances[highs])).ravel()
        return SlotHypotheses(prior, {value: np.outer(lows <= n, n <= highs).ravel() for n, value in enumerate(values)})


def _end_chances(distances: Chances) -> Chances:
    """The first end is the farthest, and stands also for no end at all."""
    chances: Chances = np.exp(-distances.clip(max=1) / _USUAL_REACH)
    chances *= (1 - _OPEN_END) / chances.sum()
    chances[0] += _OPEN_END
    return chances


def objects_in(facts: Iterable[Fact], vocabulary: Vocabulary) -> set[str]:
    return {name for fact in facts for name in objects_of(fact, vocabulary.attributes)}
