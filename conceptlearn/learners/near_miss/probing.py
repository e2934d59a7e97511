"""Group testing on one scene: many changes in one question, since most of a scene does not matter.

A yes clears them all. A no is halved until one change is left to blame. All that is known is worked out
from the examples each time, so a saved model asks what the live one would.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import NamedTuple

from conceptlearn.core.example import Example, objects_of
from conceptlearn.core.terms import Fact, Number, Term, number, sort_key
from conceptlearn.core.vocabulary import Vocabulary

_FEW_FACTS = 12
"""A scene this small is better asked about one change at a time, which is easier to judge."""
_MOST_CHANGES = 16
_MOST_OBJECTS = 16
_STEPS_IN_A_RANGE = 48
"""The end of an interval is sought no more finely than this."""
_STRIDES_IN_A_RANGE = 7
"""Once a number is known to matter, it moves no further than this at a time."""
_EVEN = 0.5
_KIND, _PRESENT = "", "present"

# How likely each sort of change is to turn a yes into a no.
_NEW_LINK, _ANOTHER_HARMLESS, _NEW_VALUE, _NEW_KIND, _LOST_LINK = 0.02, 0.001, 0.08, 0.3, 0.8


class _Slot(NamedTuple):
    """An object's kind or attribute, or a link that may be there or not."""

    name: str
    args: tuple[Term, ...]


class _Change(NamedTuple):
    slot: _Slot
    value: Term | None


def probes(examples: Sequence[Example], vocabulary: Vocabulary) -> Iterator[Example]:
    """Questions, the best first. There are none unless the examples are all variations on the first positive."""
    seed = next((example for example in examples if example.label), None)
    if seed is None or len(seed.facts) <= _FEW_FACTS:
        return
    probing = _Probing(seed, vocabulary)
    objects = set(probing.objects)
    is_family = all(e.args == seed.args and objects.issuperset(_objects(e, vocabulary)) for e in examples)
    if is_family and 0 < len(objects) <= _MOST_OBJECTS and probing.is_simple and not seed.has_unknowns:
        probing.take(examples)
        yield from map(probing.changed, probing.groups())


def _objects(example: Example, vocabulary: Vocabulary) -> list[str]:
    return sorted({name for fact in example.facts for name in objects_of(fact, vocabulary.attributes)})


class _Probing:
    def __init__(self, seed: Example, vocabulary: Vocabulary) -> None:
        self.seed, self.vocabulary, self.objects = seed, vocabulary, _objects(seed, vocabulary)
        self.start = dict(map(self._stating, seed.facts))
        self.is_simple = len(self.start) == len(set(map(self._stating, seed.facts)))
        """Whether no object has two kinds, or two values of an attribute."""
        self.stated: set[_Change] = set()
        self.harmless: dict[_Slot, set[Term | None]] = {}
        self.harmful: dict[_Slot, set[Term | None]] = {}
        self.unexplained: list[list[_Change]] = []

    def _stating(self, fact: Fact) -> _Change:
        name, args = fact
        if len(args) == 1:
            return _Change(_Slot(_KIND, args), name)
        if len(args) == 2 and name in self.vocabulary.attributes:
            return _Change(_Slot(name, args[:1]), args[1])
        ends = tuple(sorted(args, key=sort_key)) if name in self.vocabulary.symmetric else args
        return _Change(_Slot(name, ends), _PRESENT)

    def changed(self, changes: Sequence[_Change]) -> Example:
        facts = [
            Fact(str(value), args) if name == _KIND else Fact(name, (*args, value) if len(args) == 1 else args)
            for (name, args), value in (self.start | dict(changes)).items()
            if value is not None
        ]
        return replace(self.seed, facts=tuple(facts))

    def take(self, examples: Sequence[Example]) -> None:
        """Sort the ways in which the examples differ from the seed into harmless, harmful and suspect."""
        negatives = []
        for example in examples:
            scene = dict(map(self._stating, example.facts))
            self.stated.update(map(_Change._make, scene.items()))
            changes = [_Change(at, scene.get(at)) for at in self.start | scene if scene.get(at) != self.start.get(at)]
            if not example.label:
                negatives.append(changes)
            for slot, value in changes if example.label else ():
                self.harmless.setdefault(slot, set()).add(value)
        suspects = [[change for change in changes if not self._is_cleared(change)] for changes in negatives]
        for [(slot, value)] in (changes for changes in suspects if len(changes) == 1):
            self.harmful.setdefault(slot, set()).add(value)
        self.unexplained = [changes for changes in suspects if changes and not any(map(self._is_blamed, changes))]

    def _goes_as_far(self, slot: _Slot, value: Term | None, other: Term | None) -> bool:
        """Whether `value` strays from the seed's as far as `other` does, in the same direction."""
        start = self.start.get(slot)
        if start is None or value is None or other is None:
            return value == other
        if isinstance(start, int | float) and isinstance(value, int | float) and isinstance(other, int | float):
            return start <= other <= value or value <= other <= start
        above = self.vocabulary.above
        return above(start) & above(value) <= above(other)

    def _is_cleared(self, change: _Change) -> bool:
        return any(self._goes_as_far(change.slot, value, change.value) for value in self.harmless.get(change.slot, ()))

    def _is_blamed(self, change: _Change) -> bool:
        return any(self._goes_as_far(change.slot, change.value, value) for value in self.harmful.get(change.slot, ()))

    def groups(self) -> Iterator[list[_Change]]:
        """Changes to make together, so that yes and no are about as likely."""
        risks = dict(self._open_changes())
        for suspects in sorted(self.unexplained, key=len):
            ranked = sorted(suspects, key=lambda change: (risks.get(change, _NEW_VALUE), repr(change)))
            weights = [risks.get(change, _NEW_VALUE) for change in ranked]
            half = ranked[: min(range(1, len(ranked)), key=lambda n: abs(sum(weights[:n]) - sum(weights[n:])))]
            yield self._topped_up(half, risks)
        waiting = sorted(risks, key=lambda change: (self._is_cleared(change), risks[change]))
        while waiting:
            group: dict[_Slot, _Change] = {}
            chance = 1.0
            for change in waiting:
                fits = len(group) < _MOST_CHANGES and chance * (1 - risks[change]) >= _EVEN * (1 - _NEW_VALUE)
                if not group or (fits and change.slot not in group):
                    group[change.slot], chance = change, chance * (1 - risks[change])
            yield list(group.values())
            waiting = [change for change in waiting if group.get(change.slot) != change]

    def _topped_up(self, changes: list[_Change], others: Iterable[_Change]) -> list[_Change]:
        """With values that are thought harmless, but that the learner has yet to see."""
        taken = {change.slot for change in changes}
        spare = {change.slot: change for change in others if change.slot not in taken and self._is_cleared(change)}
        return [*changes, *spare.values()][: max(len(changes), _MOST_CHANGES)]

    def _open_changes(self) -> Iterator[tuple[_Change, float]]:
        """Each change whose effect is not known, with the chance that it is harmful."""
        for slot, risks in [*((slot, self._others(slot)) for slot in self.start), *self._absent_links()]:
            for value, risk in risks:
                if value not in self.harmless.get(slot, ()) and not self._is_blamed(_Change(slot, value)):
                    yield _Change(slot, value), risk

    def _absent_links(self) -> Iterator[tuple[_Slot, Iterator[tuple[Term | None, float]]]]:
        symmetric = self.vocabulary.symmetric
        for name in sorted({slot.name for slot, _ in self.stated if len(slot.args) == 2} | symmetric):
            for ends in (combinations if name in symmetric else permutations)(self.objects, 2):
                if (slot := self._stating(Fact(name, ends)).slot) not in self.start:
                    yield slot, iter([(_PRESENT, _NEW_LINK)])

    def _others(self, slot: _Slot) -> Iterator[tuple[Term | None, float]]:
        start, domain = self.start[slot], self.vocabulary.attributes.get(slot.name)
        if len(slot.args) != 1 or start is None:
            yield None, _LOST_LINK
        elif isinstance(start, int | float) and domain and domain.type != "values":
            yield from self._numbers(slot, start)
        else:
            above = self.vocabulary.above
            values = {value for at, value in self.stated if at.name == slot.name and value is not None}
            if domain and domain.type == "values":
                values = set(domain.values)
            else:
                family = {term for kind in above(start) for term in self.vocabulary.below(kind)}
                values |= family - self.vocabulary.children.keys()
            farthest_first = sorted(values - {start}, key=lambda it: (len(above(start) & above(it)), sort_key(it)))
            for value in farthest_first:
                if not self._is_cleared(_Change(slot, value)):
                    yield value, _NEW_KIND if slot.name == _KIND else _NEW_VALUE
                elif domain and len(above(value)) == 1:
                    yield value, _ANOTHER_HARMLESS  # no kind gathers these, so the learner has to see each

    def _numbers(self, slot: _Slot, start: Number) -> Iterator[tuple[Number, float]]:
        """On each side, the far end or, if the number matters, a step towards the nearest harmful value."""
        seen = [it for at, it in self.start.items() if at.name == slot.name and isinstance(it, int | float)]
        places = max(next((n for n in range(12) if round(value, n) == value), 12) for value in seen)
        reach, domain = max(1, *map(abs, seen)), self.vocabulary.attributes[slot.name]
        low, high = 0 if min(seen) >= 0 else min(seen) - reach, max(seen) + reach / 2 + 1
        if domain.type == "range":
            low, high = domain.low, domain.high
        harmless = [start, *(it for it in self.harmless.get(slot, ()) if isinstance(it, int | float))]
        harmful = [it for it in self.harmful.get(slot, ()) if isinstance(it, int | float)]
        for sign, edge, end in (-1, min(harmless), low), (1, max(harmless), high):
            gaps = [gap for value in harmful if (gap := sign * (value - edge)) > 0]
            gap = min(gaps, default=max(0, sign * (end - edge)))
            step = min(gap / 2 if gaps else gap, (high - low) / _STRIDES_IN_A_RANGE if harmful else gap)
            value = number(round(edge + sign * step, places))
            if sign * (value - edge) <= 0 or (gaps and min(gaps) < (high - low) / _STEPS_IN_A_RANGE):
                continue
            if not harmful:
                yield value, _NEW_LINK if len(harmless) > 1 else _NEW_VALUE
            else:
                # These go one at a time, the widest doubt first, and the finest after the links.
                is_fine = step < (high - low) / _STEPS_IN_A_RANGE
                yield value, (_LOST_LINK if is_fine else _EVEN) + _NEW_VALUE / (1 + step)
