"""A setting says what its scenes are made of, and a concept says which of them are wanted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

from benchmarks.everyday.domains import Domain
from benchmarks.everyday.scenes import Scene, Thing


@dataclass(frozen=True)
class Group:
    """From `fewest` to `most` objects. Each is of one of the `kinds`, which are kinds of `name`, or else of `name`.

    A kind that is listed twice is drawn twice as often.
    """

    name: str
    kinds: str
    fewest: int
    most: int
    attributes: Mapping[str, Domain] = field(default_factory=dict)


@dataclass(frozen=True)
class Link:
    """A link between two kinds. A scene has about `rate` of them for each source, as far as the limits allow."""

    name: str
    source: str
    target: str
    rate: float = 1
    is_symmetric: bool = False
    is_acyclic: bool = False
    max_out: float = inf
    max_in: float = inf
    only_if: Callable[[Thing, Thing], bool] | None = None


@dataclass(frozen=True)
class Setting:
    """`chain` is a link from each object to the next, group after group."""

    name: str
    groups: tuple[Group, ...]
    links: tuple[Link, ...] = ()
    chain: str | None = None

    @cached_property
    def domains(self) -> dict[str, Domain]:
        return {name: domain for group in self.groups for name, domain in group.attributes.items()}

    @cached_property
    def symmetric(self) -> list[str]:
        return [link.name for link in self.links if link.is_symmetric]

    def lineage(self, kind: str) -> tuple[str, ...]:
        """The kind, and the kind above it if there is one."""
        return kind, *(group.name for group in self.groups if kind in group.kinds.split())


@dataclass(frozen=True)
class Concept:
    """`predicate` takes a scene. If the concept is `about` an object of some kind, it takes that object as well."""

    name: str
    meaning: str
    setting: Setting
    predicate: Callable[..., bool]
    about: str | None = None

    def holds(self, scene: Scene) -> bool:
        if self.about is None:
            return bool(self.predicate(scene))
        return any(self.predicate(scene, thing) for thing in scene.things if thing.name == scene.subject)
