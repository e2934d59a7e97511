"""The stated facts of the world and a scene, indexed when a goal first asks for them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from conceptlearn.core.example import objects_of
from conceptlearn.core.terms import UNKNOWN, Compound, Fact, Term, leaves
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.logic.theory import direct
from conceptlearn.logic.unification import LOOSE, Open, Values, unify


class FactSelector(NamedTuple):
    """The facts with any of these names; with `of_unknowns`, just the subjects whose value is `?`."""

    names: tuple[str, ...]
    arity: int
    of_unknowns: bool = False


class StatedFact(NamedTuple):
    args: Values
    fact: Fact
    in_scene: bool


Match = tuple[Values | None, StatedFact]
"""A row that was tried, with the values that it gives the call's slots, if it fits."""


class FactRelation:
    def __init__(self, rows: Iterable[StatedFact], has_unknowns: bool) -> None:
        self._known: list[StatedFact] = []
        self._with_unknowns: list[StatedFact] = []
        for row in rows:
            (self._with_unknowns if has_unknowns and _holds_unknown(row.args) else self._known).append(row)
        self._indexes: dict[tuple[int, ...], dict[object, list[StatedFact]]] = {}

    @property
    def has_unknowns(self) -> bool:
        return bool(self._with_unknowns)

    @property
    def arguments(self) -> list[Values]:
        return [row.args for row in self._known]

    def matching(self, args: Values, slots: int, possibly: bool) -> Iterator[Match]:
        """The matches of a call whose slots are numbered in order from 0."""
        call_has_unknowns = possibly and _holds_unknown(args)
        bound = () if call_has_unknowns else tuple([i for i, arg in enumerate(args) if type(arg) not in LOOSE])
        rows = self._index(bound).get(itemgetter(*bound)(args), ()) if bound else self._known
        if not rows:
            pass
        elif call_has_unknowns or len(bound) + slots != len(args) or Open in map(type, args):
            yield from _unified(rows, args, slots, possibly)
        else:
            free = [i for i in range(len(args)) if i not in bound]
            for row in rows:
                yield tuple(map(row.args.__getitem__, free)), row
        if self._with_unknowns:
            yield from _unified(self._with_unknowns, args, slots, possibly)

    def _index(self, positions: tuple[int, ...]) -> dict[object, list[StatedFact]]:
        if positions not in self._indexes:
            index = self._indexes[positions] = {}
            key = itemgetter(*positions)
            for row in self._known:
                index.setdefault(key(row.args), []).append(row)
        return self._indexes[positions]


def _unified(rows: Iterable[StatedFact], args: Values, slots: int, possibly: bool) -> Iterator[Match]:
    for row in rows:
        env = [None] * slots
        # Unknowns go last, so that a repeated slot takes the value that is known.
        pairs = sorted(zip(args, row.args, strict=True), key=lambda pair: pair[1] is UNKNOWN)
        yield (tuple(env) if all(unify(a, b, env, possibly) for a, b in pairs) else None), row


def _holds_unknown(args: Sequence[Term]) -> bool:
    return UNKNOWN in args or any(UNKNOWN in leaves(arg) for arg in args if type(arg) is Compound)


class FactStore:
    """The world's facts, or a scene's. A symmetric link is held both ways, a transitive one as `direct`."""

    def __init__(self, facts: Sequence[Fact], vocabulary: Vocabulary, in_scene: bool) -> None:
        self._facts, self._vocabulary, self._in_scene = facts, vocabulary, in_scene
        self.size = len(facts)
        self._relations: dict[FactSelector, FactRelation | None] = {}

    @cached_property
    def has_unknowns(self) -> bool:
        return any(_holds_unknown(fact.args) for fact in self._facts)

    @cached_property
    def objects(self) -> dict[str, None]:
        return {name: None for fact in self._facts for name in objects_of(fact, self._vocabulary.attributes)}

    @cached_property
    def values(self) -> frozenset[Term]:
        attributes = self._vocabulary.attributes
        return frozenset(args[1] for name, args in self._facts if len(args) == 2 and name in attributes)

    @cached_property
    def _by_predicate(self) -> dict[tuple[str, int], dict[Values, Fact]]:
        found: dict[tuple[str, int], dict[Values, Fact]] = {}
        for fact in self._facts:
            name, args = fact
            is_step = name in self._vocabulary.transitive and len(args) == 2
            rows = found.setdefault((direct(name) if is_step else name, len(args)), {})
            rows[args] = fact
            if name in self._vocabulary.symmetric and len(args) == 2:
                rows.setdefault(args[::-1], fact)
        return found

    def relation(self, selector: FactSelector) -> FactRelation | None:
        if selector not in self._relations:
            names, arity, of_unknowns = selector
            pairs = [pair for name in names for pair in self._by_predicate.get((name, arity), {}).items()]
            if of_unknowns:
                pairs = [(args[:1], fact) for args, fact in pairs if args[1] is UNKNOWN]
            rows = (StatedFact(args, fact, self._in_scene) for args, fact in pairs)
            self._relations[selector] = FactRelation(rows, self.has_unknowns) if pairs else None
        return self._relations[selector]


class Situation:
    """The world and one scene."""

    def __init__(self, world: FactStore, scene: FactStore, args: Sequence[Term]) -> None:
        self._world, self._scene = world, scene
        self._named = {leaf: None for arg in args for leaf in leaves(arg) if isinstance(leaf, str)}
        self._relations: dict[FactSelector, list[FactRelation]] = {}
        self.size = world.size + scene.size
        self.has_unknowns = world.has_unknowns or scene.has_unknowns or _holds_unknown(args)

    @cached_property
    def objects(self) -> list[str]:
        return list(self._world.objects | self._scene.objects | self._named)

    def is_object(self, term: Term) -> bool:
        return term in self._world.objects or term in self._scene.objects or term in self._named

    def is_value(self, term: Term) -> bool:
        return term in self._world.values or term in self._scene.values

    def relations(self, selector: FactSelector) -> list[FactRelation]:
        found = self._relations.get(selector)
        if found is None:
            both = self._world.relation(selector), self._scene.relation(selector)
            found = self._relations[selector] = [relation for relation in both if relation]
        return found
