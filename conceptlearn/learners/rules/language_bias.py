"""The language bias: the links that can be followed from each sort of thing, and each sort's traits.

A *sort* is a type, declared or inferred. A *trait* is a condition on one thing: a kind, a value or a constant.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from math import log2
from typing import NamedTuple

import numpy as np

from conceptlearn.core.bias import Bias, Signature
from conceptlearn.core.conditions import Comparison, Condition, Kind, Link, Test, has_value, listed
from conceptlearn.core.terms import IT, Term, Variable, magnitude, sort_key
from conceptlearn.learners.rules.constants import Identities, nameable
from conceptlearn.learners.rules.effort import Effort
from conceptlearn.learners.rules.measures import Measures, may_be_row_numbers
from conceptlearn.learners.rules.sorts import Sorts, are_numbers
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import WORLD, Relation
from conceptlearn.matching.symbols import UNORDERED
from conceptlearn.search.traits import SUBJECT, Bits, Traits

Sort = Hashable

MAX_TRAIT_CELLS = 2**28
"""Things times traits, at two bits each. Past this, the traits that fewest things have are left out."""

_MIN_TRAITS = 1024
_LISTED_VALUES = 32
_LISTED_NAMES = 256
_COMMON_SHARE = 0.02
_MIN_USES = 8
_USES_OF_A_CODE = 4
"""A few whole numbers that are each used so often, on average, may be codes, which a set can list."""
_ENOUGH_SCENES = 20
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
    leads_to_example: bool
    """Whether it can give a new variable the example itself, as a link that rules derive may."""


class _Trait(NamedTuple):
    """`sort` is `None` for any. Only numbers need telling apart: a name has the trait or not."""

    condition: Condition
    sort: Sort
    facts: int
    may_be_a_name: bool = False


class LanguageBias:
    """`extra` holds predicates that the index only assumes: the concept itself, and helpers.

    With `only_trees`, links have two places, and no condition but the link that finds a variable ties it to another.
    `limits` gathers a clause for each limit that keeps something out of a search in this language,
    `too_wide` the links with too many matches to follow, and `widths` the choices that kept only the best few.
    """

    def __init__(
        self,
        index: Index,
        concept: str,
        arity: int,
        extra: Mapping[Signature, Signature],
        only_trees: bool = False,
        effort: Effort | None = None,
        bias: Bias | None = None,
    ) -> None:
        self.limits: dict[str, None] = {}
        self.omissions: list[str] = []
        self.too_wide: set[str] = set()
        self.widths: set[str] = set()
        self.index, self.concept, self.only_trees = index, concept, only_trees
        self.bias = bias = bias or index.background.bias or Bias()
        self.head = tuple(Variable(f"x{at}") for at in range(arity))
        usable = [one for one in index.signatures if one[0] != concept and (bias.body is None or one in bias.body)]
        usable = [one for one in usable if one[1] in (1, 2) or not only_trees]
        relations = {one: index.relation(*one, possibly=False) for one in (*usable, *extra)}
        relations = {one: relation for one, relation in relations.items() if len(relation)}
        self.effort = effort or Effort.usual(sum(map(len, relations.values())))
        if index.size >= _ENOUGH_SCENES:
            relations = {one: rows for one, rows in relations.items() if not _is_of_one_scene(rows)}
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
        facts = {one: relation for one, relation in relations.items() if one not in extra}
        self.identities = Identities(index, [self.head_sorts[arg] for arg in self.head], facts, self.sorts)
        self._find_measures(relations, links)
        self._codes: set[Term] = set()
        self._is_rare: dict[Sort, Mask] = {}
        offered = self._within_memory(list(self._traits(relations, links)))
        self.traits = Traits(index, [trait.condition for trait in offered], possibly=False)
        self._trait_sorts = [trait.sort for trait in offered]
        self.may_be_a_name = np.array([trait.may_be_a_name for trait in offered], bool)
        self._is_synonym = self._synonyms()
        self._suiting: dict[Sort, Mask] = {}
        self.takes_thresholds = bias.constants is None or bool(bias.constants)
        self.is_constant = np.array([isinstance(trait, Comparison) for trait in self.traits.stated], bool)
        self.choices = self._choices()
        self.has_outputs = len(bias.inputs.get((concept, arity), self.head)) < arity

    @property
    def max_variables(self) -> int:
        """Beside those of the head."""
        if self.bias.max_vars:
            return self.bias.max_vars - len(self.head)
        return max(self.effort.variables - len(self.head), self.effort.variables // 2)

    @property
    def max_conditions(self) -> int:
        return self.bias.max_body or self.effort.conditions

    @property
    def max_rules(self) -> int:
        return self.bias.max_clauses or self.effort.rules

    @property
    def may_negate_groups(self) -> bool:
        """Under a `not`, a variable is never the example itself. If one could be, the `not` is no complement."""
        return not any(role.leads_to_example for roles in self.roles.values() for role in roles)

    def within(self, effort: Effort | None = None, bias: Bias | None = None) -> LanguageBias:
        """The same language for another search, within other limits on its effort or on the size of its rules."""
        other = copy(self)
        other.effort, other.bias = effort or self.effort, bias or self.bias
        other.limits, other.too_wide, other.widths = dict.fromkeys(self.omissions), set(), set()
        return other

    def relaxed(self) -> LanguageBias | None:
        """Without the guesses that narrow it, if any: sorts kept apart, row numbers, and a ban on constants."""
        bias = self.bias
        if bias.can_declare_constants and not self._has_guessed:
            return None
        if not bias.can_declare_constants:
            bias = replace(bias, constants=None, can_declare_constants=True)
        effort = replace(self.effort, unites_sorts=True)
        other = LanguageBias(self.index, self.concept, len(self.head), {}, self.only_trees, effort, bias)
        for clause in self.omissions:
            other.omit(clause)
        return other

    def _assign_sorts(
        self,
        relations: Mapping[Signature, Relation],
        links: Mapping[Signature, Relation],
        extra: Mapping[Signature, Signature],
    ) -> None:
        """Declared types if every predicate has them, else what the facts show."""
        index, target = self.index, (self.concept, len(self.head))
        declared = {one: self.bias.types.get(extra.get(one, one)) for one in (target, *relations, *links) if one[1]}
        self.is_typed = bool(declared) and all(declared.values())
        self._has_guessed = False
        if self.is_typed:
            self.sorts: dict[Signature, tuple[Sort, ...]] = {one: tuple(types or ()) for one, types in declared.items()}
            own: Sort = None
        else:
            arguments = index.arguments(len(self.head), np.arange(index.size))
            linking = {one: relation for one, relation in links.items() if one not in extra}
            # Names that stand in one argument of the examples are of one sort. Numbers may be a mere sample.
            names = [at for at, column in enumerate(arguments.columns) if not are_numbers(index, column)]
            named = arguments.plus(index.stated(*target)).picking(*names)
            found = Sorts(index, linking | {(self.concept, -1): named}, self.effort.unites_sorts)
            # The negatives may range over all numbers, so the positives say as much about an argument's sort.
            positive = np.flatnonzero([bool(example.label) for example in index.examples] if self.head else [])
            for at in sorted(set(range(len(self.head))).difference(names)):
                found.unite(found.nearest(arguments.columns[at]), found.nearest(arguments.columns[at][positive]))
            self._has_guessed = found.overlap
            others = {**relations, target: arguments}
            self.sorts = {one: tuple(found.of[one, at] for at in range(one[1])) for one in links if one not in extra}
            self.sorts |= {
                one: tuple(map(found.nearest, rows.columns)) for one, rows in others.items() if one not in self.sorts
            }
            own = found.nearest(np.arange(index.size))
        self.head_sorts: dict[Variable, Sort] = dict(zip(self.head, self.sorts.get(target, ()), strict=True))
        if index.has_scene_facts and not self.only_trees:
            self.head_sorts[IT] = "itself" if own is None else own

    def _add_roles(self, signature: Signature, relation: Relation, inputs: frozenset[int]) -> None:
        name, arity = signature
        vocabulary, sorts = self.index.vocabulary, self.sorts[signature]
        is_attribute = arity == 2 and name in vocabulary.attributes
        is_attribute = is_attribute and not self.index.is_object.has(relation.columns[1], relation.scenes).any()
        is_symmetric = arity == 2 and name in vocabulary.symmetric
        for position in range(1 if is_symmetric or is_attribute or not name else arity):
            leads_to_example = any(low < self.index.size for at, low in enumerate(relation.lowest) if at != position)
            role = Role(name, position, relation, sorts, inputs, is_attribute, is_symmetric, leads_to_example)
            self.roles.setdefault(sorts[position], []).append(role)

    def _find_measures(self, relations: Mapping[Signature, Relation], links: Mapping[Signature, Relation]) -> None:
        head_sorts, identities = [self.head_sorts[arg] for arg in self.head], self.identities
        self._measures = Measures(self.index, head_sorts, links, self.sorts, identities, self.is_typed)
        # Aleph allows thresholds through tests that have no facts, such as `gteq(+size, #float)`.
        has_tests = any(places and one not in relations for one, places in (self.bias.constants or {}).items())
        self.measures = {sort for sort in self._measures.sorts if has_tests or self._takes_constants(sort)}
        kinds = [rows for one, rows in relations.items() if one[1] == 1 and one not in links]
        for at in () if self.effort.unites_sorts else identities.positions:
            is_unlinked = head_sorts[at] in self.measures and head_sorts[at] not in self.roles
            if is_unlinked and may_be_row_numbers(self.index, identities.arguments[at], kinds):
                self.measures.remove(head_sorts[at])
                self._has_guessed = True

    def is_amount(self, sort: Sort, places: Iterable[tuple[Signature, int]]) -> bool:
        """Whether a variable of this sort, which stands in these places of links, may be compared by size."""
        if sort not in self._measures.mixed:
            return sort in self.measures
        places = list(places)
        return sort in self.measures and bool(places) and self._measures.places.issuperset(places)

    def _takes_constants(self, sort: Sort) -> bool:
        constants = self.bias.constants
        return constants is None or any(
            self.sorts[one][at] == sort for one, positions in constants.items() if one in self.sorts for at in positions
        )

    def _traits(self, relations: Mapping[Signature, Relation], links: Mapping[Signature, Relation]) -> Iterator[_Trait]:
        index, vocabulary = self.index, self.index.vocabulary
        for (name, arity), relation in relations.items():
            if arity == 0:
                yield _Trait(Link(name, ()), self.head_sorts.get(IT, "itself"), len(relation))
            elif arity == 1 and name != self.concept:
                sort = self.sorts[name, 1][0] if are_numbers(index, relation.columns[0]) else None
                for kind in sorted(vocabulary.above(name), key=sort_key):
                    yield _Trait(Kind(SUBJECT, frozenset({str(kind)})), sort, len(relation))
        for (name, arity), relation in links.items():
            if arity == 2 and name in vocabulary.attributes:
                values, are_categories = self._common([_values_of(index, relation)], [self.sorts[name, 2][1]])
                for value, count in values.items():
                    for kind in sorted(vocabulary.above(value), key=sort_key):
                        yield _Trait(has_value(SUBJECT, name, kind), None, count, not are_categories)
        yield from self._constants(links)

    def _constants(self, links: Mapping[Signature, Relation]) -> Iterator[_Trait]:
        """The common terms of the links, and the classes that stand as an argument of the examples."""
        sorts = self.sorts
        if self.index.background.individuals:
            # The examples may be all of a graph's individuals, which makes one sort of people and of places.
            found = Sorts(self.index, links)
            sorts = {one: tuple(found.of[one, at] for at in range(one[1])) for one in links}
        by_sort: dict[Sort, list[tuple[Sort, Ints]]] = {}
        for one, relation in links.items():
            if one[0] and not (one[1] == 2 and one[0] in self.index.vocabulary.attributes):
                for sort, own, column in zip(sorts[one], self.sorts[one], relation.columns, strict=True):
                    if self._takes_constants(own) and own not in self.identities.own_sorts:
                        by_sort.setdefault(sort, []).append((own, column))
        described = {sorts[one][0] for one in links}
        for sort, places in by_sort.items():
            owns, columns = zip(*places, strict=True)
            values, are_categories = self._common(columns, owns, are_things=sort in described)
            for value, count in values.items():
                own = owns[0] if sorts is self.sorts and magnitude(value) else None
                yield _Trait(Comparison(SUBJECT, "=", value), own, count, not are_categories)
        for at, classes in self.identities.classes():
            if self._takes_constants(sort := self.head_sorts[self.head[at]]):
                for value in classes:
                    yield _Trait(
                        Comparison(SUBJECT, "=", value), sort if magnitude(value) else None, self.index.size, True
                    )

    def _common(
        self, columns: Sequence[Ints], sorts: Iterable[Sort], are_things: bool = False
    ) -> tuple[dict[Term, int], bool]:
        """The values that become traits, with their counts, and whether they are categories.

        Those are all of a few, else the common ones. The other names are offered only where the positives have them.
        """
        index, column = self.index, np.concatenate(columns)
        nodes, counts = np.unique(column[(column >= index.private) & (column != index.unknown)], return_counts=True)
        is_common = np.ones(len(nodes), bool)
        if len(nodes) > _LISTED_VALUES or are_things:
            is_name = are_things | (index.symbols.measure(index.symbols_of(nodes))[0] == UNORDERED)
            # Among many measurements a few are equal by accident, and a test for that value only picks out examples.
            is_common = counts >= max(_COMMON_SHARE * counts.sum(), _MIN_USES)
            if not are_things:
                commonest = np.flatnonzero(is_name)[np.argsort(-counts[is_name], kind="stable")[:_LISTED_NAMES]]
                is_common[commonest] = counts[commonest] > 1
            rare = nodes[is_name & ~is_common & (counts > 1)]
            if len(rare):
                for sort in sorts:
                    self._is_rare.setdefault(sort, np.zeros(index.private + len(index.symbols) + 1, bool))[rare] = True
        elif counts.sum() >= _USES_OF_A_CODE * len(nodes):
            self._codes.update(term for term in index.terms(nodes) if isinstance(term, int))
        found = dict(zip(index.terms(nodes[is_common]), counts[is_common].tolist(), strict=True))
        return {term: found[term] for term in nameable(found)}, self.identities.are_categories(nodes, columns)

    def hit_limit(self, clause: str) -> None:
        self.limits[clause] = None

    def omit(self, clause: str) -> None:
        """Record a limit that no effort lifts."""
        self.omissions.append(clause)
        self.hit_limit(clause)

    def rare(self, sort: Sort) -> Mask | None:
        """For each node, whether it is a constant of this sort that is too rare to be a trait."""
        return self._is_rare.get(sort)

    def _within_memory(self, traits: list[_Trait]) -> list[_Trait]:
        """Each once. One that is said of two sorts is said of any."""
        once: dict[Condition, _Trait] = {}
        for trait in traits:
            first = once.setdefault(trait.condition, trait)
            once[trait.condition] = first._replace(sort=first.sort if first.sort == trait.sort else None)
        limit = max(_MIN_TRAITS, MAX_TRAIT_CELLS // (self.index.private + len(self.index.symbols)))
        if len(once) <= limit:
            return list(once.values())
        self.omit(f"only the commonest {limit:,} of {len(once):,} kinds and values were tried")
        return sorted(once.values(), key=lambda trait: -trait.facts)[:limit]

    def _choices(self) -> list[Ints]:
        """The groups of traits that a set can list: the values of one attribute, the lowest kinds, and constants."""
        groups: dict[object, list[int]] = {}
        children = self.index.vocabulary.children
        for at, trait in enumerate(self.traits.stated):
            if isinstance(trait, Test) and all(self._is_listable(v) and v not in children for v in listed(trait)):
                groups.setdefault(trait.attribute, []).append(at)
            elif isinstance(trait, Kind) and children.keys().isdisjoint(trait.kinds):
                groups.setdefault(Kind, []).append(at)
            elif isinstance(trait, Comparison) and self._is_listable(trait.right) and not self.only_trees:
                groups.setdefault(Comparison, []).append(at)
        kinds = [] if self.index.has_scene_facts else groups.pop(Kind, [])
        if self.bias.max_body or self.bias.max_clauses:
            # A declared size counts each predicate and each constant, so a set of them would get round it.
            kinds, groups[Comparison] = [], []
        return [np.array(group) for group in (*groups.values(), *self._exclusive(kinds)) if len(group) > 2]

    def _is_listable(self, value: object) -> bool:
        return isinstance(value, str) or value in self._codes

    def _exclusive(self, kinds: list[int]) -> list[list[int]]:
        """A world's kinds, in families of which no thing has two, as a Prolog file writes an attribute's values."""
        families: list[tuple[list[int], Mask]] = []
        for at in kinds:
            members = self.holders(self.traits.bits, np.array([at]))[0]
            for family, taken in families:
                if self._trait_sorts[family[0]] == self._trait_sorts[at] and not (taken & members).any():
                    family.append(at)
                    taken |= members
                    break
            else:
                families.append(([at], members))
        return [family for family, _ in families]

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

    def varying(self, words: Bits, sort: Sort) -> Mask:
        """Which traits suit this sort, and hold of some of these rows of the traits' bits and fail of others."""
        anywhere, half = self.traits.unpacked(np.bitwise_or.reduce(words)), len(self.traits.stated)
        is_varying: Mask = anywhere[:half] & anywhere[half:] & self._suited_to(sort)
        return is_varying

    def _suited_to(self, sort: Sort) -> Mask:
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


def _values_of(index: Index, attribute: Relation) -> Ints:
    """A value may only happen to be named like an object of its scene, unless all are and so refer to other objects."""
    subjects, values = attribute.columns
    if (values < index.private).all() and not (subjects == values).any():
        return values
    return index.symbols_of(values) + index.private


def _is_of_one_scene(facts: Relation) -> bool:
    """A predicate that only one example has is that example's name in disguise."""
    return len(facts) > 0 and WORLD != facts.scenes.min() == facts.scenes.max()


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
