"""What features are made from: the objects of all the scenes side by side, with their kinds, values and links."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from conceptlearn.core.conditions import Condition, Kind, Link
from conceptlearn.core.terms import IT, Term, Variable, magnitude, sort_key
from conceptlearn.matching.arrays import NO_INTS, Floats, Ints, Mask, distinct, found_in, ranges
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import extensions
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import meets
from conceptlearn.search.features.groups import Groups
from conceptlearn.search.training_set import holds_own_name

Scale = Literal["name", "number", "date", "rank"]

_X, _Y = Variable("x"), Variable("y")


@dataclass(frozen=True, eq=False)
class Attribute:
    """An attribute of objects, or of the examples themselves."""

    name: str
    scale: Scale
    terms: Sequence[Term]
    """Its values, in order."""
    sizes: Floats
    """Where each of those stands on the scale."""
    codes: Ints
    """Each holder's first value, as a place among the `terms`, or -1 if it has no known one."""
    all_codes: Groups
    """Each holder's values. Only a test for one value looks beyond the first."""
    shown: Ints
    """The places of the values that occur in the training examples."""
    has_repeats: bool
    """Whether some value occurs twice there."""

    @cached_property
    def amounts(self) -> Floats:
        return np.append(self.sizes, np.nan)[self.codes]

    @property
    def is_ordered(self) -> bool:
        return self.scale != "name"

    def term_at(self, amount: float) -> Term:
        return self.terms[int(np.abs(self.sizes - amount).argmin())]


class Universe:
    """The first `training` scenes of the index are labelled. The rest only serve to tell features apart."""

    def __init__(self, index: Index, training: int, concept: str) -> None:
        self.index, self.training, self.vocabulary = index, training, index.vocabulary
        self._keys = distinct(index.scene_objects.scenes << 32 | index.scene_objects.columns[0])
        self.scenes, self.nodes = self._keys >> 32, self._keys & 0xFFFFFFFF
        self.size = len(self._keys)
        self.by_scene = Groups(index.size, self.scenes, np.arange(self.size))
        self.is_shown: Mask = self.scenes < training
        self._objects = Bindings.start(self.scenes, {_X: self.nodes})
        self._examples = Bindings.start(np.arange(index.size), {})
        self._concept, own = concept, (concept, len(index.examples[0].args))
        self._signatures = [signature for signature in index.signatures if signature != own]

    def without_attributes(self) -> Universe:
        plain = copy(self)
        plain.attributes, plain.own_attributes = [], []
        return plain

    def holds(self, condition: Condition, subject: Variable) -> Mask:
        """For each object, whether the matcher finds that it certainly meets the condition."""
        return meets(self.index, Bindings.start(self.scenes, {subject: self.nodes}), [condition], False)

    def holds_of_examples(self, condition: Condition) -> Mask:
        return meets(self.index, self._examples, [condition], False)

    @cached_property
    def arguments(self) -> list[Mask]:
        """For each argument of the concept, the objects that stand as it."""
        given = self.index.arguments(len(self.index.examples[0].args), np.arange(self.index.size))
        return [np.isin(self._keys, given.scenes << 32 | nodes) for nodes in given.columns]

    @cached_property
    def kinds(self) -> dict[str, Mask]:
        stated = {name for name, arity in self._signatures if arity == 1}
        names = sorted({str(kind) for name in stated for kind in self.vocabulary.above(name)})
        found = {name: self.holds(Kind(_X, frozenset({name})), _X) for name in names}
        return {name: members for name, members in found.items() if members[self.is_shown].any()}

    @cached_property
    def propositions(self) -> list[Link]:
        return [Link(name, ()) for name, arity in self._signatures if arity == 0]

    @cached_property
    def links(self) -> dict[str, Groups]:
        """The two-place links between objects of one scene. An attribute whose values are objects is one."""
        found = {}
        for name in self._two_place:
            rows, nodes = self._ends(self._objects, Link(name, (_X, _Y)))
            if self.size and len(rows):
                is_object, ends = found_in(self._keys, self.scenes[rows] << 32 | nodes)
                if self.is_shown[rows[is_object]].any():
                    found[name] = self.pairs_of(rows[is_object], ends[is_object])
        return found

    @cached_property
    def attributes(self) -> list[Attribute]:
        names = [name for name in self._two_place if name not in self.links or name in self.vocabulary.attributes]
        found = (self._attribute(name, self._objects, _X, self.is_shown) for name in names)
        return [attribute for attribute in found if len(attribute.shown)]

    @cached_property
    def own_attributes(self) -> list[Attribute]:
        is_shown = np.arange(self.index.size) < self.training
        # A row holds its label as an attribute that is named after the concept.
        found = (self._attribute(it, self._examples, IT, is_shown) for it in self._two_place if it != self._concept)
        return [attribute for attribute in found if len(attribute.shown)]

    @cached_property
    def scenes_have_several_objects(self) -> bool:
        return self.by_scene.where(self.is_shown).largest > 1

    @cached_property
    def pair_count(self) -> int:
        return int((np.bincount(self.scenes) ** 2).sum())

    @cached_property
    def pairs(self) -> Groups:
        """Each object with each other object of its scene."""
        counts = np.bincount(self.scenes)
        firsts, seconds = ranges((counts.cumsum() - counts)[self.scenes], counts[self.scenes])
        return Groups(self.size, firsts, seconds).where(firsts != seconds)

    def pairs_of(self, firsts: Ints, seconds: Ints) -> Groups:
        keys = distinct(firsts << 32 | seconds)
        return Groups(self.size, keys >> 32, keys & 0xFFFFFFFF)

    def matches(self, link: Condition, first: Variable, second: Variable) -> Groups:
        """The pairs of objects of which the matcher finds that the link holds."""
        table = extensions(self.index, Bindings.start(self.scenes, {first: self.nodes}), [link], [second], False, False)
        is_object, ends = found_in(self._keys, table.scenes << 32 | table[second])
        return self.pairs_of(table.goals[is_object], ends[is_object])

    @property
    def _two_place(self) -> list[str]:
        return [name for name, arity in self._signatures if arity == 2]

    def _ends(self, table: Bindings, link: Link) -> tuple[Ints, Ints]:
        if not len(table):
            return NO_INTS, NO_INTS
        found = extensions(self.index, table, [link], [_Y], False, False)
        return found.goals, found[_Y]

    def _attribute(self, name: str, holders: Bindings, subject: Variable, is_shown: Mask) -> Attribute:
        rows, nodes = self._ends(holders, Link(name, (subject, _Y)))
        values = self.index.terms(nodes)
        terms = sorted((term for term in set(values) if not holds_own_name(term)), key=sort_key)
        scale, sizes = self._scale(name, terms)
        order = np.argsort(sizes, kind="stable").tolist()
        places = {terms[at]: place for place, at in enumerate(order)}
        found, codes = np.array([places.get(value, -1) for value in values], np.int64), np.full(len(holders), -1)
        codes[rows[::-1]] = found[::-1]
        keys = distinct((rows << 32 | found)[found >= 0])
        all_codes = Groups(len(holders), keys >> 32, keys & 0xFFFFFFFF)
        shown = distinct(occurrences := all_codes.members[is_shown[all_codes.owners]])
        return Attribute(
            name, scale, list(places), sizes[order], codes, all_codes, shown, len(shown) < len(occurrences)
        )

    def _scale(self, name: str, terms: Sequence[Term]) -> tuple[Scale, Floats]:
        domain = self.vocabulary.attributes.get(name)
        if domain and domain.is_ordered and set(terms) <= set(domain.values):
            return "rank", np.array([domain.values.index(term) for term in terms], float)
        sizes = [size for size in map(magnitude, terms) if size]
        if len(sizes) < len(terms) or len({size.is_date for size in sizes}) != 1:
            return "name", np.arange(len(terms), dtype=float)
        return "date" if sizes[0].is_date else "number", np.array([size.amount for size in sizes], float)
