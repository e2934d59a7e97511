"""Scenes as plain Python values, so that a concept's truth owes nothing to the matcher.

A learner may make up a scene that no generator would, so everything here is total. A missing value is NaN, which is
neither equal to, above nor below anything. Totals and extremes leave it out, and paths may run in circles.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import nan

Value = str | float
"""An ordered value is held as its rank, and a date as its day number."""
Edge = tuple[str, str, str]
"""A link, and the names of the objects that it goes from and to."""


@dataclass(frozen=True, eq=False)
class Thing:
    """An object. `kinds` has its own kind and then those above it, and `thing.age` is the value of an attribute."""

    name: str
    kinds: tuple[str, ...]
    values: Mapping[str, Value]

    def __getattr__(self, attribute: str) -> Value:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return self.values.get(attribute, nan)

    def is_a(self, kind: str) -> bool:
        return kind in self.kinds


@dataclass(frozen=True)
class Scene:
    """`edges` has a symmetric link in both directions. `subject` names the argument, if the concept takes one."""

    things: tuple[Thing, ...] = ()
    edges: frozenset[Edge] = frozenset()
    subject: str | None = None

    def all(self, kind: str) -> list[Thing]:
        return [thing for thing in self.things if thing.is_a(kind)]

    def count(self, kind: str) -> int:
        return len(self.all(kind))

    def targets(self, link: str, source: Thing) -> list[Thing]:
        return [thing for thing in self.things if (link, source.name, thing.name) in self.edges]

    def sources(self, link: str, target: Thing) -> list[Thing]:
        return [thing for thing in self.things if (link, thing.name, target.name) in self.edges]

    def pairs(self, link: str) -> list[tuple[Thing, Thing]]:
        return [(source, target) for source in self.things for target in self.targets(link, source)]

    def reached(self, link: str, source: Thing) -> list[Thing]:
        """The objects at the end of a path of one link or more."""
        found = self.targets(link, source)
        for thing in found:
            found += [target for target in self.targets(link, thing) if target not in found]
        return found


def values(things: Iterable[Thing], attribute: str) -> list[Value]:
    return [thing.values[attribute] for thing in things if attribute in thing.values]


def total(things: Iterable[Thing], attribute: str) -> float:
    return sum(values(things, attribute))


def mean(things: Iterable[Thing], attribute: str) -> float:
    known = values(things, attribute)
    return sum(known) / len(known) if known else nan


def variety(things: Iterable[Thing], attribute: str) -> int:
    """The number of different values."""
    return len(set(values(things, attribute)))


def all_differ(things: list[Thing], attribute: str) -> bool:
    return variety(things, attribute) == len(values(things, attribute))


def greatest(things: list[Thing], attribute: str) -> list[Thing]:
    """The objects with the greatest value: several, if they tie."""
    top = max(values(things, attribute), default=nan)
    return [thing for thing in things if thing.values.get(attribute) == top]


def least(things: list[Thing], attribute: str) -> list[Thing]:
    """The objects with the least value: several, if they tie."""
    bottom = min(values(things, attribute), default=nan)
    return [thing for thing in things if thing.values.get(attribute) == bottom]
