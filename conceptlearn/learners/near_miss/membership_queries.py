"""Questions that vary one scene in many ways at once, since most of a scene does not matter.

Each is put together so that yes and no are about as likely. All that is known is worked out from the
examples each time, so a saved model asks what the live one would.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.learners.near_miss.group_testing import Blame, Chances
from conceptlearn.learners.near_miss.scene_variations import Scene, SceneSlot, Variations, objects_in

_FEW_FACTS = 12
"""A scene this small is better asked about one change at a time, which is easier to judge."""
_MAX_OBJECTS = 16
_MAX_CHANGES = 16
_MAX_NEW_LINKS = 10
"""New links are seldom to blame, so they leave room for riskier changes."""
_FINE = 1 / 24
"""An interval's end that is known to within this share of the range can wait."""

# A change's risk is the chance that it turns a yes into a no.
_SETTLED, _SAFE, _SLIGHT, _LIKELY, _NEARLY_SURE = 1e-4, 0.01, 0.03, 0.7, 0.85
_EVEN_FOR_A_NUMBER = 0.42
"""Only a yes widens the learner's interval."""


class _Stage(IntEnum):
    """What a change is for, in the order of asking."""

    SPARE_OBJECT = 0
    SPARE_LINK = 1
    SUSPECT = 2
    UNTRIED = 3
    ROUGH_END = 4
    NEEDED_LINK = 5
    FINE_END = 6
    FORMALITY = 7


class _Doubt(NamedTuple):
    stage: _Stage
    rank: float
    changes: Scene


def probes(examples: Sequence[Example], vocabulary: Vocabulary) -> Iterator[Example]:
    """Questions, the best first. There are none unless the examples are all variations on the first positive."""
    seed = next((example for example in examples if example.label), None)
    if seed is None or len(seed.facts) <= _FEW_FACTS or seed.has_unknowns:
        return
    objects = objects_in(seed.facts, vocabulary)
    is_family = all(e.args == seed.args and objects_in(e.facts, vocabulary) <= objects for e in examples)
    if is_family and 0 < len(objects) <= _MAX_OBJECTS:
        variations = Variations(seed, examples, vocabulary)
        if variations.is_simple:
            yield from map(variations.changed, _Probing(variations).questions())


class _Probing:
    def __init__(self, scene: Variations) -> None:
        self.scene, demands = scene, scene.demands()
        self.blame = Blame(demands, map(scene.changes, scene.positives), map(scene.changes, scene.negatives))
        self.risks = {slot: {it: self._risk({slot: it}) for it in demands[slot].meets} for slot in demands}
        self.uses = {slot: Counter(positive.get(slot) for positive in scene.positives) for slot in demands}

    def questions(self) -> Iterator[Scene]:
        doubts = [*self._spare_objects(), *(doubt for slot in self.risks for doubt in self._doubts(slot))]
        doubts.sort(key=lambda doubt: (doubt.stage, round(doubt.rank, 9)))
        links = (slot for slot, sort in self.scene.sorts.items() if sort == "link")
        cleared: Scene = {slot: None for slot in links if self.risks[slot][None] < _SAFE}
        idle = self._idle_changes()
        while doubts:
            group = self._group(doubts)
            changes = {slot: value for doubt in group for slot, value in doubt.changes.items()}
            spare = [(slot, value) for slot, value in idle if slot not in changes][: _MAX_CHANGES - len(group)]
            yield cleared | dict(spare) | changes
            doubts = [doubt for doubt in doubts if doubt not in group]

    def _passing(self, changes: Scene) -> Chances:
        passing = np.ones_like(self.blame.weights)
        for change in changes.items():
            passing *= self.blame.passing(*change)
        return passing

    def _risk(self, changes: Scene) -> float:
        return round(1 - float(self.blame.weights @ self._passing(changes)), 9)

    def _group(self, doubts: Sequence[_Doubt]) -> list[_Doubt]:
        """The first doubt, and each further one that brings the chance of a yes nearer to a half."""
        group, chances = [doubts[0]], self.blame.weights * self._passing(doubts[0].changes)
        taken, new_links = set(doubts[0].changes), 0
        is_clearing = doubts[0].stage <= _Stage.SPARE_LINK
        has_others = any(it.stage == _Stage.UNTRIED and not self._adds_link(it) for it in doubts)
        for doubt in doubts[1:]:
            if len(group) == _MAX_CHANGES or (is_clearing and doubt.stage > _Stage.SPARE_LINK):
                break
            is_new_link = doubt.stage == _Stage.UNTRIED and self._adds_link(doubt)
            if taken.isdisjoint(doubt.changes) and not (is_new_link and has_others and new_links == _MAX_NEW_LINKS):
                riskier = chances * self._passing(doubt.changes)
                if abs(riskier.sum() - 0.5) < abs(chances.sum() - 0.5) - _SETTLED / 2:
                    group.append(doubt)
                    chances, taken, new_links = riskier, taken | set(doubt.changes), new_links + is_new_link
        return group

    def _adds_link(self, doubt: _Doubt) -> bool:
        return all(self.scene.sorts[slot] == "absence" for slot in doubt.changes)

    def _spare_objects(self) -> Iterator[_Doubt]:
        for part in self.scene.parts:
            changes: Scene = {slot: None for slot in self.risks if part in self.scene.objects(slot)}
            if part not in self.scene.seed.args and (risk := self._risk(changes)) < _NEARLY_SURE:
                yield _Doubt(_Stage.SPARE_OBJECT, risk, changes)

    def _doubts(self, slot: SceneSlot) -> Iterator[_Doubt]:
        """The value that would tell most; for a number, one on each side."""
        sort, risks = self.scene.sorts[slot], self.risks[slot]
        values = [it for it in risks if _SETTLED < risks[it] < 1 - _SETTLED and (it is not None or sort == "link")]
        start = self.scene.start.get(slot)
        if sort != "number" or not isinstance(start, int | float):
            if values:
                yield self._doubt(slot, min(values, key=lambda it: abs(risks[it] - 0.5)))
            return
        numbers = [it for it in risks if isinstance(it, int | float)]
        for side in [it for it in numbers if it < start], [it for it in numbers if it > start]:
            if side := [it for it in side if it in values]:
                value = min(side, key=lambda it: abs(risks[it] - _EVEN_FOR_A_NUMBER))
                if risks[None] < _NEARLY_SURE:
                    yield self._doubt(slot, value)
                else:
                    width, risk = len(side) / len(numbers), risks[value]
                    stage = _Stage.ROUGH_END if width > _FINE else _Stage.FINE_END
                    yield _Doubt(stage, -width * min(risk, 1 - risk), {slot: value})

    def _doubt(self, slot: SceneSlot, value: Term | None) -> _Doubt:
        risk, changes = self.risks[slot][value], {slot: value}
        if self.scene.sorts[slot] == "link":
            return _Doubt(_Stage.SPARE_LINK if risk < _LIKELY else _Stage.NEEDED_LINK, risk, changes)
        if not _SAFE <= risk <= _LIKELY:
            return _Doubt(_Stage.FORMALITY, -risk, changes)
        if risk > _SLIGHT and np.ptp(self.blame.passing(slot, value)) > _SETTLED:
            return _Doubt(_Stage.SUSPECT, abs(risk - 0.5), changes)
        return _Doubt(_Stage.UNTRIED, risk, changes)

    def _idle_changes(self) -> list[tuple[SceneSlot, Term]]:
        """Safe values that the learner has seen least, or it would take the seed's for a rule."""
        found = []
        for slot, risks in self.risks.items():
            start, uses = self.scene.start.get(slot), self.uses[slot]
            safe = [value for value, risk in risks.items() if value is not None and risk < _SAFE]
            if start is not None and len(slot.args) == 1:
                # An object that could stand in for another would hide a harmful change to that one.
                rivals = [self.risks[other] for other in self._rivals(slot)]
                likeness = {it: sum(rival[None] - rival.get(it, rival[None]) for rival in rivals) for it in safe}
                unlike = [it for it in safe if likeness[it] <= min(likeness.values()) + _SLIGHT]
                value = max(unlike, key=lambda it: (self._novelty(slot, it), it != start), default=start)
                if value != start:
                    found.append((start in unlike, -uses[start], slot, value))
        return [(slot, value) for *_, slot, value in sorted(found, key=lambda entry: entry[:2])]

    def _rivals(self, slot: SceneSlot) -> list[SceneSlot]:
        """The same slot of each object whose links this one's object has too."""
        alike = (other for other in self.risks if other.name == slot.name and len(other.args) == 1 and other != slot)
        return [other for other in alike if self._roles(other.args[0]) <= self._roles(slot.args[0])]

    def _roles(self, part: Term) -> set[tuple[str, int]]:
        links = (at for at in self.scene.start if len(at.args) > 1 and part in at.args and at in self.uses)
        symmetric = self.scene.vocabulary.symmetric
        return {
            (at.name, -1 if at.name in symmetric else at.args.index(part)) for at in links if not self.uses[at][None]
        }

    def _novelty(self, slot: SceneSlot, value: Term) -> float:
        if self.scene.sorts[slot] == "number" and isinstance(value, int | float):
            return min(abs(value - seen) for seen in self.uses[slot] if isinstance(seen, int | float))
        return -self.uses[slot][value]
