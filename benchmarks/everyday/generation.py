"""Random scenes of a setting, and their labels, by rejection sampling."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from random import Random

from benchmarks.everyday.scenes import Edge, Scene, Thing
from benchmarks.everyday.settings import Concept, Group, Link

MAX_DRAWS = 20_000
"""A label that so many scenes in a row lack is a mistake in the concept."""
MAX_CHANGES = 30
"""After so many changes that each leave a positive positive, another positive is tried."""


def labelled_scenes(concept: Concept, seed: str, count: int) -> list[tuple[Scene, bool]]:
    """Positives and negatives in turn, so that a shorter lesson is the start of a longer one.

    Every other negative is a near miss: one change away from a positive, which is not itself in the lesson.
    """
    return list(islice(Generator(concept, Random(f"{concept.name} {seed}")).examples(), count))


class Generator:
    def __init__(self, concept: Concept, random: Random) -> None:
        self.concept, self.setting, self.random = concept, concept.setting, random
        self._names = [f"o{number}" for number in range(1, sum(group.most for group in self.setting.groups) + 4)]
        self._spare: dict[bool, deque[Scene]] = {True: deque(maxlen=8), False: deque(maxlen=8)}

    def examples(self) -> Iterator[tuple[Scene, bool]]:
        while True:
            yield self.drawn(True), True
            yield self.near_miss(), False
            yield self.drawn(True), True
            yield self.drawn(False), False

    def drawn(self, label: bool) -> Scene:
        for _ in range(MAX_DRAWS):
            if self._spare[label]:
                return self._spare[label].popleft()
            scene = self.scene()
            if self.concept.about is None or scene.subject is not None:
                self._spare[self.concept.holds(scene)].append(scene)
        raise ValueError(f"{self.concept.name} is {not label} of {MAX_DRAWS:,} scenes in a row")

    def near_miss(self) -> Scene:
        for _ in range(MAX_DRAWS):
            positive = self.drawn(True)
            for _ in range(MAX_CHANGES):
                if not self.concept.holds(changed := self.changed(positive)) and self._is_sound(changed):
                    return changed
        raise ValueError(f"no single change makes a positive of {self.concept.name} negative")

    def scene(self) -> Scene:
        random, names = self.random, iter(self.random.sample(self._names, len(self._names)))
        groups = [group for group in self.setting.groups for _ in range(random.randint(group.fewest, group.most))]
        scene = self._with_things(Scene(), [self._thing(group, next(names)) for group in groups])
        for link in self.setting.links:
            scene = self._with_links(
                scene, link, round(link.rate * scene.count(link.source) * random.uniform(0.5, 1.5))
            )
        subjects = scene.all(self.concept.about) if self.concept.about else []
        return replace(scene, subject=random.choice(subjects).name) if subjects else scene

    def changed(self, scene: Scene) -> Scene:
        """The scene with another value or kind, or with one object or link more or less. It may come back the same."""
        changes = [self._change_value, self._change_value, self._change_kind, self._add_thing, self._remove_thing]
        if self.setting.links:
            changes += [self._add_link, self._remove_link]
        return self.random.choice(changes)(scene)

    def _change_value(self, scene: Scene) -> Scene:
        thing = self.random.choice(scene.things)
        if not thing.values:
            return scene
        name, domain = self.random.choice(list(self._group_of(thing).attributes.items()))
        return self._swapped(
            scene, thing, replace(thing, values={**thing.values, name: self.random.choice(domain.choices)})
        )

    def _change_kind(self, scene: Scene) -> Scene:
        thing = self.random.choice(scene.things)
        return self._swapped(scene, thing, replace(thing, kinds=self._kinds(self._group_of(thing))))

    def _add_thing(self, scene: Scene) -> Scene:
        group, taken = self.random.choice(self.setting.groups), {thing.name for thing in scene.things}
        things = list(scene.things)
        new = self._thing(group, self.random.choice([name for name in self._names if name not in taken]))
        things.insert(self.random.randint(0, len(things)), new)
        return self._with_things(scene, sorted(things, key=lambda it: self.setting.groups.index(self._group_of(it))))

    def _remove_thing(self, scene: Scene) -> Scene:
        gone = self.random.choice(scene.things)
        left = replace(scene, edges=frozenset(edge for edge in scene.edges if gone.name not in edge[1:]))
        return self._with_things(left, [thing for thing in scene.things if thing is not gone])

    def _add_link(self, scene: Scene) -> Scene:
        return self._with_links(scene, self.random.choice(self.setting.links), 1)

    def _remove_link(self, scene: Scene) -> Scene:
        link = self.random.choice(self.setting.links)
        if edges := sorted(edge for edge in scene.edges if edge[0] == link.name):
            return replace(scene, edges=scene.edges - _edges(link, *self.random.choice(edges)[1:]))
        return scene

    def _is_sound(self, scene: Scene) -> bool:
        """Whether a changed scene is one that could have been drawn, so that no oddity marks a near miss."""
        return (
            all(group.fewest <= scene.count(group.name) <= group.most for group in self.setting.groups)
            and all(_suits(link, *pair) for link in self.setting.links for pair in scene.pairs(link.name))
            and (not self.concept.about or any(it.name == scene.subject for it in scene.all(self.concept.about)))
        )

    def _thing(self, group: Group, name: str) -> Thing:
        values = {attribute: self.random.choice(domain.choices) for attribute, domain in group.attributes.items()}
        return Thing(name, self._kinds(group), values)

    def _kinds(self, group: Group) -> tuple[str, ...]:
        return (self.random.choice(group.kinds.split()), group.name) if group.kinds else (group.name,)

    def _group_of(self, thing: Thing) -> Group:
        return next(group for group in self.setting.groups if thing.is_a(group.name))

    def _swapped(self, scene: Scene, old: Thing, new: Thing) -> Scene:
        return replace(scene, things=tuple(new if thing is old else thing for thing in scene.things))

    def _with_things(self, scene: Scene, things: list[Thing]) -> Scene:
        edges = scene.edges
        if chain := self.setting.chain:
            others = (edge for edge in edges if edge[0] != chain)
            edges = frozenset([*others, *((chain, a.name, b.name) for a, b in pairwise(things))])
        return Scene(tuple(things), edges, scene.subject)

    def _with_links(self, scene: Scene, link: Link, count: int) -> Scene:
        """The scene with so many more of the link, or with as many as it has room for."""
        pairs = [(a, b) for a in scene.all(link.source) for b in scene.all(link.target) if a is not b]
        while count and pairs:
            source, target = pairs.pop(self.random.randrange(len(pairs)))
            if _has_room(scene, link, source, target):
                scene = Scene(scene.things, scene.edges | _edges(link, source.name, target.name), scene.subject)
                count -= 1
        return scene


def _edges(link: Link, source: str, target: str) -> set[Edge]:
    return {(link.name, source, target), *([(link.name, target, source)] if link.is_symmetric else [])}


def _suits(link: Link, source: Thing, target: Thing) -> bool:
    return source.is_a(link.source) and target.is_a(link.target) and (not link.only_if or link.only_if(source, target))


def _has_room(scene: Scene, link: Link, source: Thing, target: Thing) -> bool:
    return (
        (link.name, source.name, target.name) not in scene.edges
        and _suits(link, source, target)
        and len(scene.targets(link.name, source)) < link.max_out
        and len(scene.sources(link.name, target)) < link.max_in
        and not (link.is_acyclic and source in scene.reached(link.name, target))
    )
