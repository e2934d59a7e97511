"""Random lessons whose concept is known, for scoring a learner on scenes that it has not seen.

Clutter can complete or spoil a concept by accident, so every scene is labelled by the small search
here, which shares nothing with the library's matcher, and is drawn again if its label is wrong.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from random import Random
from typing import NamedTuple

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Between, Condition, Kind, Link, Not, Test, has_value
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Fact, Number, Variable, number
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary

CONCEPT = "planted"

_KIND = "kind"
_LINK_NAMES = ("on", "faces", "holds", "near")
_NOMINAL_ATTRIBUTES = ("colour", "texture", "pose")
_NUMERIC_ATTRIBUTES = ("size", "weight")
_MAX_ATTEMPTS = 1000

Value = str | Number


class Planted(NamedTuple):
    """`concepts` are the alternatives of the one concept that labelled both data sets."""

    concepts: list[Block]
    train: Dataset
    test: Dataset


def lesson(
    seed: int,
    positives: int,
    negatives: int,
    clutter: int = 0,
    differences: int = 1,
    alternatives: int = 1,
    unseen: int = 200,
    noise: float = 0.0,
) -> Planted:
    """A random concept of 3 to 5 objects, with examples to learn it from and `unseen` ones to test on.

    A negative is a positive with 1 to `differences` conditions broken. With `clutter`, a scene has
    up to that many other objects, and about one stray link an object. `noise` is the chance that a
    training label is wrong; it changes nothing else.
    """
    random = Random(seed)
    words = _random_words(random)
    patterns = [_random_pattern(random, words) for _ in range(alternatives)]
    background = Background(words.vocabulary)

    def examples(prefix: str, positives: int, negatives: int) -> list[Example]:
        plan = [(True, i) for i in range(positives)] + [(False, i) for i in range(negatives)]
        random.shuffle(plan)
        made = []
        for position, (label, turn) in enumerate(plan, start=1):
            for _ in range(_MAX_ATTEMPTS):
                broken = 0 if label else random.randint(1, differences)
                scene = _random_scene(random, words, patterns[turn % alternatives], broken, clutter)
                if any(pattern.is_in(scene) for pattern in patterns) == label:
                    break
            else:
                raise ValueError(f"seed {seed} gives no scene labelled {label}; try less clutter")
            facts = scene.facts(random)
            made.append(Example(CONCEPT, label, facts, (), f"{prefix}-{position}", background))
        return made

    train = examples("train", positives, negatives)
    test = examples("test", unseen // 2, unseen - unseen // 2)
    train = [replace(e, label=not e.label) if random.random() < noise else e for e in train]
    return Planted([p.block() for p in patterns], Dataset(train, background), Dataset(test, background))


class _Edge(NamedTuple):
    """A link between objects that are known by their numbers."""

    name: str
    source: int
    target: int


class _Demand(NamedTuple):
    """What one object's kind or attribute must be: `allowed` lists the values, `condition` says it."""

    part: int
    feature: str
    allowed: frozenset[Value]
    condition: Condition


@dataclass(frozen=True)
class _Words:
    """`features` lists the values of each attribute, and under "kind" the taxonomy's leaves."""

    vocabulary: Vocabulary
    links: Sequence[str]
    features: dict[str, Sequence[Value]]

    def spellings(self, edge: _Edge) -> set[_Edge]:
        reverse = _Edge(edge.name, edge.target, edge.source)
        return {edge, reverse} if edge.name in self.vocabulary.symmetric else {edge}


@dataclass
class _Scene:
    words: _Words
    objects: list[dict[str, Value]]
    stated: list[_Edge] = field(default_factory=list)
    holding: set[_Edge] = field(default_factory=set)

    def add(self, edge: _Edge, random: Random) -> None:
        if edge not in self.holding:
            spellings = self.words.spellings(edge)
            self.stated.append(random.choice(sorted(spellings)))
            self.holding |= spellings

    def facts(self, random: Random) -> tuple[Fact, ...]:
        """The scene under random names and in random order, so that neither gives the parts away."""
        names = [f"o{i}" for i in random.sample(range(100 + len(self.objects)), len(self.objects))]
        facts = [Fact(name, (names[source], names[target])) for name, source, target in self.stated]
        for name, features in zip(names, self.objects, strict=True):
            for feature, value in features.items():
                facts.append(Fact(str(value), (name,)) if feature == _KIND else Fact(feature, (name, value)))
        random.shuffle(facts)
        return tuple(facts)


@dataclass(frozen=True)
class _Pattern:
    """One alternative, over parts numbered from 0."""

    parts: int
    required: list[_Edge]
    forbidden: _Edge
    demands: list[_Demand]

    def block(self) -> Block:
        def link(edge: _Edge) -> Link:
            return Link(edge.name, (_variable(edge.source), _variable(edge.target)))

        conditions: list[Condition] = [*map(link, self.required), Not((link(self.forbidden),))]
        conditions += [demand.condition for demand in self.demands]
        return Block(CONCEPT, (), tuple(Line(Mark.MUST, condition) for condition in conditions))

    def is_in(self, scene: _Scene) -> bool:
        return any(self._castings(scene, ()))

    def _castings(self, scene: _Scene, cast: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        """Every way to give the remaining parts to other objects."""
        if len(cast) == self.parts:
            yield cast
            return
        part = len(cast)
        demands = [demand for demand in self.demands if demand.part == part]
        edges = [edge for edge in (*self.required, self.forbidden) if max(edge.source, edge.target) == part]
        for candidate, features in enumerate(scene.objects):
            trial = (*cast, candidate)
            if (
                candidate not in cast
                and all(features[demand.feature] in demand.allowed for demand in demands)
                and all(
                    ((edge.name, trial[edge.source], trial[edge.target]) in scene.holding) == (edge != self.forbidden)
                    for edge in edges
                )
            ):
                yield from self._castings(scene, trial)


def _variable(part: int) -> Variable:
    return Variable("abcde"[part])


def _random_words(random: Random) -> _Words:
    children = _random_taxonomy(random)
    leaves = sorted(kind for below in children.values() for kind in below if kind not in children)
    features: dict[str, Sequence[Value]] = {_KIND: leaves}
    attributes = {}
    for name in _NOMINAL_ATTRIBUTES[: random.randint(2, 3)]:
        features[name] = [f"{name}{i}" for i in range(1, random.randint(3, 6) + 1)]
        attributes[name] = AttributeDomain("values", tuple(features[name]))
    for name in _NUMERIC_ATTRIBUTES[: random.randint(1, 2)]:
        is_whole = random.random() < 0.5
        features[name] = range(random.randint(10, 20)) if is_whole else [number(i / 100) for i in range(1000)]
        attributes[name] = AttributeDomain("number")
    links = random.sample(_LINK_NAMES, random.randint(2, 4))
    return _Words(Vocabulary(children, attributes, frozenset(links) & {"near"}), links, features)


def _random_taxonomy(random: Random) -> dict[str, frozenset[str]]:
    """A tree under `thing`, whose leaves are two or three steps down."""
    children = {"thing": frozenset(f"k{i}" for i in range(1, random.randint(2, 4) + 1))}
    for family in sorted(children["thing"]):
        children[family] = frozenset(family + letter for letter in "abcd"[: random.randint(2, 4)])
        for kind in sorted(children[family]):
            if random.random() < 0.2:
                children[kind] = frozenset(f"{kind}{i}" for i in range(1, random.randint(2, 3) + 1))
    return children


def _random_pattern(random: Random, words: _Words) -> _Pattern:
    parts = random.randint(3, 5)
    pairs = [(random.randrange(part), part) for part in range(1, parts)]
    unlinked = [(a, b) for b in range(parts) for a in range(b) if (a, b) not in pairs]
    pairs += random.sample(unlinked, min(len(unlinked), random.choice([0, 0, 1, 2])))
    required = [_Edge(random.choice(words.links), *random.sample(pair, 2)) for pair in pairs]
    implied = {spelling for edge in required for spelling in words.spellings(edge)}
    edges = [_Edge(name, a, b) for name in words.links for a, b in permutations(range(parts), 2)]
    forbidden = random.choice([edge for edge in edges if edge not in implied])
    demands = [_kind(random, words, part) for part in random.sample(range(parts), random.randint(1, 3))]
    demands += [demand(random, words, random.randrange(parts)) for demand in (_interval, _value)]
    return _Pattern(parts, required, forbidden, demands)


def _kind(random: Random, words: _Words, part: int) -> _Demand:
    kind = random.choice(sorted(words.vocabulary.children.keys() - {"thing"}))
    leaves = frozenset(leaf for leaf in words.features[_KIND] if leaf in words.vocabulary.below(kind))
    return _Demand(part, _KIND, leaves, Kind(_variable(part), frozenset({kind})))


def _interval(random: Random, words: _Words, part: int) -> _Demand:
    """A quarter to a half of an attribute's values, with some left over on both sides."""
    attribute = random.choice([name for name in _NUMERIC_ATTRIBUTES if name in words.features])
    values = words.features[attribute]
    width = round(len(values) * random.uniform(0.25, 0.5))
    margin = len(values) // 10
    start = random.randint(margin, len(values) - width - margin)
    inside = values[start : start + width]
    test = Test(_variable(part), attribute, Between(inside[0], inside[-1]))
    return _Demand(part, attribute, frozenset(inside), test)


def _value(random: Random, words: _Words, part: int) -> _Demand:
    attribute = random.choice([name for name in _NOMINAL_ATTRIBUTES if name in words.features])
    value = random.choice(words.features[attribute])
    return _Demand(part, attribute, frozenset({value}), has_value(_variable(part), attribute, value))


def _random_scene(random: Random, words: _Words, pattern: _Pattern, differences: int, clutter: int) -> _Scene:
    """The pattern's parts with so many of its conditions broken, among other objects."""
    conditions: list[_Edge | _Demand] = [*pattern.required, pattern.forbidden, *pattern.demands]
    broken = random.sample(conditions, min(differences, len(conditions)))
    size = pattern.parts + random.randint(0, clutter)
    objects = [{name: random.choice(values) for name, values in words.features.items()} for _ in range(size)]
    for demand in pattern.demands:
        features = objects[demand.part]
        while (features[demand.feature] in demand.allowed) == (demand in broken):
            features[demand.feature] = random.choice(words.features[demand.feature])
    scene = _Scene(words, objects)
    for edge in pattern.required:
        if edge not in broken:
            scene.add(edge, random)
    if pattern.forbidden in broken:
        scene.add(pattern.forbidden, random)
    for _ in range(size if clutter else 0):
        scene.add(_Edge(random.choice(words.links), *random.sample(range(size), 2)), random)
    return scene
