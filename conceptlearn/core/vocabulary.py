"""What the declarations say: the taxonomy, the attributes' values, and the properties of links."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from conceptlearn.core.errors import InputError
from conceptlearn.core.notation import Notation, joined_notations
from conceptlearn.core.quoting import quoted, spell_name
from conceptlearn.core.reachability import reachable_from
from conceptlearn.core.terms import Number, Term, sort_key, spell

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, slots=True)
class AttributeDomain:
    """An attribute's values: `any`, the listed `values`, a `number`, a `date` or a whole-number `range`."""

    type: Literal["any", "values", "number", "date", "range"] = "any"
    values: tuple[Term, ...] = ()
    low: int = 0
    high: int = 0
    is_ordered: bool = False
    """Whether the `values` are listed from least to greatest."""

    def joined(self, other: AttributeDomain) -> AttributeDomain | None:
        """The domain that takes in both, or `None` where they are of different sorts."""
        if "any" in (self.type, other.type):
            return other if self.type == "any" else self
        if self.type != other.type:
            return AttributeDomain("number") if {self.type, other.type} == {"number", "range"} else None
        if self.is_ordered or other.is_ordered:
            return next((a for a, b in ((self, other), (other, self)) if a._orders_all_of(b)), None)
        values = tuple(dict.fromkeys(self.values + other.values))
        return AttributeDomain(self.type, values, min(self.low, other.low), max(self.high, other.high))

    def _orders_all_of(self, other: AttributeDomain) -> bool:
        """Whether this gives a place to each of the other's values, and keeps any order that they have."""
        theirs = set(other.values)
        shared = tuple(value for value in self.values if value in theirs)
        return self.is_ordered and (shared == other.values if other.is_ordered else len(shared) == len(theirs))

    def __str__(self) -> str:
        if self.type == "values":
            separator = " < " if self.is_ordered else ", "
            return separator.join(quoted(str(v)) if v in ("number", "date") else spell(v) for v in self.values)
        return f"{self.low}..{self.high}" if self.type == "range" else self.type


@dataclass(frozen=True)
class Vocabulary:
    """`children` maps a kind to those directly under it, which may be values, numbers included.

    `attributes` holds every two-place link whose second place is a value: the declared ones, and
    with the domain `any` those that were only written in square brackets.
    """

    children: Mapping[str, frozenset[str | Number]] = field(default_factory=dict)
    attributes: Mapping[str, AttributeDomain] = field(default_factory=dict)
    symmetric: frozenset[str] = frozenset()
    transitive: frozenset[str] = frozenset()
    operational: frozenset[str] = frozenset()
    iris: Mapping[str, str] = field(default_factory=dict)
    """What each name from a knowledge base stands for: an IRI or, in `texts`, a literal."""
    texts: Mapping[str, str] = field(default_factory=dict)
    notations: Mapping[str, Notation] = field(default_factory=dict)
    """How the columns of a table were written."""

    @cached_property
    def taxonomy(self) -> nx.DiGraph[str | Number]:
        """The kinds, with an edge from each to those directly under it."""
        import networkx as nx

        graph: nx.DiGraph[str | Number] = nx.DiGraph()
        for kind in sorted(self.children):
            graph.add_edges_from((kind, child) for child in sorted(self.children[kind], key=sort_key))
        return nx.freeze(graph)  # type: ignore[no-any-return]

    @cached_property
    def kinds(self) -> tuple[str | Number, ...]:
        """Everything in the taxonomy, the values at its foot included."""
        return tuple(name for kind, children in self.children.items() for name in (kind, *children))

    @cached_property
    def listed(self) -> frozenset[str]:
        """The attributes whose values are declared, and so stay values where an object has the same name."""
        return frozenset(name for name, domain in self.attributes.items() if domain.type == "values")

    @cached_property
    def orders(self) -> tuple[Mapping[Term, int], ...]:
        """For each declared order, the place of each value. No two put a pair of values in opposite orders."""
        lists = dict.fromkeys(domain.values for _, domain in sorted(self.attributes.items()) if domain.is_ordered)
        return tuple({value: place for place, value in enumerate(values)} for values in lists)

    @cached_property
    def _parents(self) -> dict[str | Number, list[str]]:
        parents: dict[str | Number, list[str]] = {}
        for kind, children in self.children.items():
            for child in children:
                parents.setdefault(child, []).append(kind)
        return parents

    @cached_property
    def _reached(self) -> dict[tuple[Term, bool], frozenset[Term]]:
        return {}

    def above(self, kind: Term) -> frozenset[Term]:
        """A kind or value, and every kind that it belongs to."""
        return self._reach(kind, upward=True)

    def below(self, kind: Term) -> frozenset[Term]:
        """A kind or value, and everything that belongs to it."""
        return self._reach(kind, upward=False)

    def below_any(self, kinds: frozenset[Term]) -> frozenset[Term]:
        """Some kinds or values, and everything that belongs to one of them."""
        return kinds if self.children.keys().isdisjoint(kinds) else kinds.union(*map(self.below, kinds))

    def _reach(self, kind: Term, upward: bool) -> frozenset[Term]:
        edges = self._parents if upward else self.children
        if kind not in edges:
            return frozenset({kind})
        if (kind, upward) not in self._reached:
            self._reached[kind, upward] = frozenset(reachable_from([kind], edges))
        return self._reached[kind, upward]

    def nearest_above(self, kinds: Iterable[Term]) -> list[Term]:
        """The lowest kinds that take in all of these: several, where a kind has several parents."""
        return self.lowest(frozenset.intersection(*map(self.above, kinds)))

    def lowest(self, kinds: Iterable[Term]) -> list[Term]:
        """The kinds that are above none of the others, in order."""
        kinds = set(kinds)
        return sorted(kinds.difference(*(self.above(kind) - {kind} for kind in kinds)), key=spell)

    def joined(self, other: Vocabulary) -> Vocabulary:
        """Everything that either declares."""
        if other is self or other == self:
            return self
        attributes = dict(self.attributes)
        for name, domain in other.attributes.items():
            both = attributes.get(name, domain).joined(domain)
            if both is None:
                raise InputError(f"attribute '{name}' is declared both as '{attributes[name]}' and as '{domain}'")
            if both.is_ordered and (clash := order_clash(name, both, attributes)):
                raise InputError(clash)
            attributes[name] = both
        kinds = {**self.children, **other.children}
        joined = Vocabulary(
            {kind: kinds[kind] | self.children.get(kind, frozenset()) for kind in kinds},
            attributes,
            self.symmetric | other.symmetric,
            self.transitive | other.transitive,
            self.operational | other.operational,
            _merged(self.iris, other.iris),
            _merged(self.texts, other.texts),
            joined_notations(self.notations, other.notations),
        )
        return self if joined == self else joined

    def __str__(self) -> str:
        lines = [f"kind {spell_name(kind)}: {_listed(self.children[kind])}" for kind in sorted(self.children)]
        for name, domain in sorted(self.attributes.items()):
            lines.append(f"attribute {spell_name(name)}" + ("" if domain.type == "any" else f": {domain}"))
        lines += [self.notations[name].statement(name) for name in sorted(self.notations)]
        for name in sorted(self.symmetric | self.transitive):
            declared = {"symmetric": self.symmetric, "transitive": self.transitive}
            properties = [word for word, links in declared.items() if name in links]
            lines.append(f"link {spell_name(name)}: {', '.join(properties)}")
        if self.operational:
            lines.append(f"operational {_listed(self.operational)}")
        for word, meanings in ("iri", self.iris), ("literal", self.texts):
            lines += [f"{word} {spell_name(name)} = {quoted(meanings[name])}" for name in sorted(meanings)]
        return "\n".join(lines)


def order_clash(name: str, domain: AttributeDomain, attributes: Mapping[str, AttributeDomain]) -> str | None:
    """Why an attribute cannot have this order beside the others. Two values compare alike wherever they are met."""
    places = {value: place for place, value in enumerate(domain.values)}
    for other, theirs in attributes.items():
        shared = [value for value in theirs.values if value in places] if theirs.is_ordered and other != name else []
        for low, high in pairwise(shared):
            if places[low] > places[high]:
                return (
                    f"attribute '{name}' has {spell(high)} < {spell(low)}, but '{other}' has "
                    f"{spell(low)} < {spell(high)}; rename the values of one of them"
                )
    return None


def _merged(first: Mapping[str, str], second: Mapping[str, str]) -> Mapping[str, str]:
    """The same object where one holds the other, since these are long."""
    if first is second or second.items() <= first.items():
        return first
    for name in first.keys() & second.keys():
        if first[name] != second[name]:
            raise InputError(f"'{name}' stands for both '{first[name]}' and '{second[name]}'; read the graphs together")
    return second if first.keys() <= second.keys() else {**first, **second}


def _listed(names: Iterable[Term]) -> str:
    return ", ".join(map(spell, sorted(names, key=sort_key)))
