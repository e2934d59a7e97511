"""What a rule may say: the links that can be followed from each sort of thing, and each sort's traits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from math import log2

import numpy as np

from conceptlearn.core.bias import Bias, Signature
from conceptlearn.core.conditions import Comparison, Condition, Kind, Link, Test, has_value, listed
from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable, magnitude, sort_key
from conceptlearn.learners.rules.sorts import Sorts, are_numbers
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import Relation
from conceptlearn.search.traits import SUBJECT, Bits, Traits

Sort = Hashable

MOST_VARIABLES = 12
MOST_CONDITIONS = 20

_MOST_TRAITS = 1024
_FEW_VALUES = 32
_COMMON_SHARE = 0.02
_SCENE = "", 2
"""A made-up link from an example to each object of its scene."""


@dataclass(frozen=True, eq=False)
class Role:
    """A link, entered at one position. With no name, it leads from the example to the objects of its scene."""

    name: str
    position: int
    relation: Relation
    sorts: tuple[Sort, ...]
    inputs: frozenset[int]
    is_attribute: bool
    is_symmetric: bool


class Language:
    """`extra` holds predicates that the index only assumes: the concept itself, and helpers.

    With `only_trees`, links have two places, and no condition but the link that finds a variable ties it to another.
    """

    def __init__(
        self, index: Index, concept: str, arity: int, extra: Mapping[Signature, Signature], only_trees: bool = False
    ) -> None:
        self.index, self.concept, self.only_trees = index, concept, only_trees
        self.bias = bias = index.background.bias or Bias()
        self.head = tuple(Variable(f"x{at}") for at in range(arity))
        self.most_variables = (bias.max_vars or MOST_VARIABLES) - arity
        self.most_conditions = bias.max_body or MOST_CONDITIONS
        usable = [one for one in index.signatures if one[0] != concept and (bias.body is None or one in bias.body)]
        usable = [one for one in usable if one[1] in (1, 2) or not only_trees]
        relations = {one: index.relation(*one, possibly=False) for one in (*usable, *extra)}
        relations = {one: relation for one, relation in relations.items() if len(relation)}
        links = {one: relation for one, relation in relations.items() if one[1] > 1 or one in extra}
        if index.has_scene_facts and len(index.scene_objects) and not only_trees:
            objects = index.scene_objects
            links[_SCENE] = Relation(objects.scenes, [objects.scenes, objects.columns[0]], index.private)
        self._assign_sorts(relations, links, extra)
        self.roles: dict[Sort, list[Role]] = {}
        for signature, relation in links.items():
            self._add_roles(signature, relation, bias.inputs.get(extra.get(signature, signature), frozenset()))
        self.roles = {sort: _each_once(index, roles, extra) for sort, roles in self.roles.items()}
        self.link_bits = 0.5 * log2(2 + len(links))
        # Aleph allows thresholds through tests that have no facts, such as `gteq(+size, #float)`.
        has_tests = any(places and one not in relations for one, places in (bias.constants or {}).items())
        self.measures = {sort for sort in self._numeric(links) if has_tests or self._takes_constants(sort)}
        stated = dict(self._traits(relations, links))
        self.traits = Traits(index, list(stated)[:_MOST_TRAITS], possibly=False)
        self._trait_sorts = list(stated.values())[:_MOST_TRAITS]
        self._is_synonym = self._synonyms()
        self._suiting: dict[Sort, Mask] = {}
        self.takes_thresholds = bias.constants is None or bool(bias.constants)
        self.is_constant = np.array([isinstance(trait, Comparison) for trait in self.traits.stated], bool)
        self.choices = self._choices()
        self.has_outputs = len(bias.inputs.get((concept, arity), self.head)) < arity

    def _assign_sorts(
        self,
        relations: Mapping[Signature, Relation],
        links: Mapping[Signature, Relation],
        extra: Mapping[Signature, Signature],
    ) -> None:
        """Declared types if every predicate has them, else what the facts show."""
        index, target = self.index, (self.concept, len(self.head))
        declared = {one: self.bias.types.get(extra.get(one, one)) for one in (target, *relations, *links) if one[1]}
        if declared and all(declared.values()):
            self.sorts: dict[Signature, tuple[Sort, ...]] = {one: tuple(types or ()) for one, types in declared.items()}
            own: Sort = None
        else:
            arguments = index.arguments(len(self.head), np.arange(index.size))
            linking = {one: relation for one, relation in links.items() if one not in extra}
            # Names that stand in one argument of the examples are of one sort. Numbers may be a mere sample.
            names = [at for at, column in enumerate(arguments.columns) if not are_numbers(index, column)]
            found = Sorts(index, linking | {(self.concept, -1): arguments.picking(*names)})
            others = {**relations, target: arguments}
            self.sorts = {one: tuple(found.of[one, at] for at in range(one[1])) for one in links if one not in extra}
            self.sorts |= {
                one: tuple(map(found.nearest, rows.columns)) for one, rows in others.items() if one not in self.sorts
            }
            own = found.nearest(np.arange(index.size))
        self.head_sorts: dict[Variable, Sort] = dict(zip(self.head, self.sorts.get(target, ()), strict=True))
        self.head_sorts |= (
            {IT: ("itself", None)[own is not None] or own} if index.has_scene_facts and not self.only_trees else {}
        )

    def _add_roles(self, signature: Signature, relation: Relation, inputs: frozenset[int]) -> None:
        name, arity = signature
        vocabulary, sorts = self.index.vocabulary, self.sorts[signature]
        is_attribute = arity == 2 and name in vocabulary.attributes
        is_attribute = is_attribute and not self.index.is_object.has(relation.columns[1], relation.scenes).any()
        is_symmetric = arity == 2 and name in vocabulary.symmetric
        for position in range(1 if is_symmetric or is_attribute or not name else arity):
            role = Role(name, position, relation, sorts, inputs, is_attribute, is_symmetric)
            self.roles.setdefault(sorts[position], []).append(role)

    def _numeric(self, links: Mapping[Signature, Relation]) -> set[Sort]:
        """The sorts of numbers, except those that name things: the subjects of links to other sorts."""
        columns = [
            (self.sorts[one][at], column) for one, rows in links.items() for at, column in enumerate(rows.columns)
        ]
        arguments = self.index.arguments(len(self.head), np.arange(self.index.size)).columns
        columns += zip(self.head_sorts.values(), arguments, strict=False)
        subjects = {sorts[0] for one in links if len(set(sorts := self.sorts[one])) > 1}
        return {sort for sort, column in columns if are_numbers(self.index, column)} - subjects

    def _takes_constants(self, sort: Sort) -> bool:
        constants = self.bias.constants
        return constants is None or any(
            self.sorts[one][at] == sort for one, positions in constants.items() if one in self.sorts for at in positions
        )

    def _traits(
        self, relations: Mapping[Signature, Relation], links: Mapping[Signature, Relation]
    ) -> Iterator[tuple[Condition, Sort]]:
        """Each with its sort, or `None` for any. Only numbers need telling apart: a name has the trait or not."""
        index, vocabulary = self.index, self.index.vocabulary
        for (name, arity), relation in relations.items():
            if arity == 0:
                yield Link(name, ()), self.head_sorts.get(IT, "itself")
            elif arity == 1 and name != self.concept:
                sort = self.sorts[name, 1][0] if are_numbers(index, relation.columns[0]) else None
                kinds = sorted(vocabulary.above(name), key=sort_key)
                yield from ((Kind(SUBJECT, frozenset({str(kind)})), sort) for kind in kinds)
        by_sort: dict[Sort, list[Ints]] = {}
        sorts = self.sorts
        if index.background.individuals:
            # The examples may be all of a graph's individuals, which makes one sort of people and of places.
            found = Sorts(index, links)
            sorts = {one: tuple(found.of[one, at] for at in range(one[1])) for one in links}
        for (name, arity), relation in links.items():
            if arity == 2 and name in vocabulary.attributes:
                values = self._frequent([relation.columns[1]])
                kinds = list(
                    dict.fromkeys(k for value in values for k in sorted(vocabulary.above(value), key=sort_key))
                )
                yield from ((has_value(SUBJECT, name, kind), None) for kind in kinds)
            elif name:
                for sort, column in zip(sorts[name, arity], relation.columns, strict=True):
                    by_sort.setdefault(sort, []).append(column)
        described = {sorts[one][0] for one in links if one in sorts}
        for sort, columns in by_sort.items():
            if self._takes_constants(sort):
                values = self._frequent(columns, only_common=sort in described)
                own = sort if sorts is self.sorts else None
                yield from ((Comparison(SUBJECT, "=", value), own if magnitude(value) else None) for value in values)

    def _frequent(self, columns: list[Ints], only_common: bool = False) -> list[Term]:
        """The values worth naming: all of a few, else those that are common."""
        nodes = np.concatenate(columns)
        nodes, counts = np.unique(nodes[nodes >= self.index.private], return_counts=True)
        if len(nodes) > _FEW_VALUES or only_common:
            least = max(_COMMON_SHARE * counts.sum(), 8 if only_common else 2)
            nodes = (
                nodes[counts >= least]
                if only_common or are_numbers(self.index, nodes)
                else nodes[np.argsort(-counts, kind="stable")[:256]]
            )
        return sorted(
            (term for term in self.index.terms(nodes) if term is not UNKNOWN and not _is_blank(term)), key=sort_key
        )

    def _choices(self) -> list[Ints]:
        """The groups of traits that a set can list: the values of one attribute, and the lowest kinds."""
        groups: dict[str | None, list[int]] = {}
        children = self.index.vocabulary.children
        for at, trait in enumerate(self.traits.stated):
            if isinstance(trait, Test) and not any(magnitude(value) or value in children for value in listed(trait)):
                groups.setdefault(trait.attribute, []).append(at)
            elif isinstance(trait, Kind) and self.index.has_scene_facts and children.keys().isdisjoint(trait.kinds):
                groups.setdefault(None, []).append(at)
        return [np.array(group) for group in groups.values() if len(group) > 2]

    def _synonyms(self) -> Mask:
        """The derived kinds that have the same members as an earlier one, as equivalent classes do."""
        is_synonym, first = np.zeros(len(self.traits.stated), bool), dict[bytes, int]()
        for at, trait in enumerate(self.traits.stated):
            if isinstance(trait, Kind) and self.index.is_derived(min(trait.kinds), 1):
                members = np.packbits(self.holders(self.traits.bits, np.array([at]))).tobytes()
                is_synonym[at] = first.setdefault(members, at) != at
        return is_synonym

    @staticmethod
    def holders(words: Bits, traits: Ints) -> Mask:
        """A line for each of the traits, with a column for each row of the traits' bits."""
        held: Mask = words.view(np.uint8).T[traits >> 3] & (128 >> (traits[:, None] & 7)).astype(np.uint8) != 0
        return held

    def suiting(self, sort: Sort) -> Mask:
        """Which traits can be said of this sort."""
        if sort not in self._suiting:
            self._suiting[sort] = (
                np.array([own is None or own == sort for own in self._trait_sorts], bool) & ~self._is_synonym
            )
        return self._suiting[sort]

    def alike_links(self) -> list[tuple[str, str]]:
        """Pairs of two-place links on the same sorts, where they are few: a helper might mean either."""
        roles = [r for roles in self.roles.values() for r in roles if r.name and r.position == 0 and not r.is_attribute]
        counts = Counter(role.sorts for role in roles)
        roles = [role for role in roles if len(role.sorts) == 2 and counts[role.sorts] <= 3]
        return [(a.name, b.name) for a in roles for b in roles if a.sorts == b.sorts and a.name < b.name]


def _is_blank(term: Term) -> bool:
    """A graph's blank node has another name each time that the graph is written."""
    return isinstance(term, str) and term.startswith("_:")


def _each_once(index: Index, roles: list[Role], assumed: Collection[Signature]) -> list[Role]:
    """Of the world's links that lead to the same things, as a link's inverse does backwards, the most direct."""
    pairs = [
        r for r in roles if len(r.sorts) == 2 and not (r.inputs or len(r.relation.scene_rows) or (r.name, 2) in assumed)
    ]
    lengths = Counter(len(role.relation) for role in pairs)
    rivals = [role for role in pairs if lengths[len(role.relation)] > 1]
    kept: dict[Hashable, Role] = {}
    for role in sorted(rivals, key=lambda role: (role.position, -len(index.stated(role.name, 2)))):
        columns, far = role.relation.columns, 1 - role.position
        facts = np.sort(columns[role.position] << 32 | columns[far]).tobytes()
        kept.setdefault((facts, role.sorts[far], role.is_attribute), role)
    repeats = set(rivals).difference(kept.values())
    return [role for role in roles if role not in repeats]
