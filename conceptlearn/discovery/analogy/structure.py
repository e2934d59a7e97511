"""A description's nested statements as flat links, which an alignment can match.

The *parts* of a statement are its things and the names of its functions: what a mapping may exchange. Its *shape*
is all the rest. Two statements match when they have one shape and their parts correspond.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, permutations, product
from typing import NamedTuple, TypeAlias

from conceptlearn.core.terms import Compound, Term, spell

MAX_ORDERS = 64
"""How many ways round a statement's symmetric links are tried."""
_CONNECTIVES = frozenset({"and", "or", "not", "implies", "cause", "causes"})
_UNORDERED = frozenset({"and", "or"})


@dataclass(frozen=True, slots=True)
class Function:
    name: str


Part: TypeAlias = Term | Function
Signature: TypeAlias = tuple[str, int]


class Flat(NamedTuple):
    shape: str
    parts: tuple[Part, ...]


def nested(term: Term) -> Iterator[Compound]:
    """The term, if it has arguments, and every such term inside it."""
    if isinstance(term, Compound):
        yield term
        for arg in term.args:
            yield from nested(arg)


def all_nested(terms: Iterable[Term]) -> list[Compound]:
    return list(dict.fromkeys(inner for term in terms for inner in nested(term)))


def _signature(term: Compound) -> Signature:
    return term.functor, len(term.args)


def _relations(base: list[Compound], target: list[Compound]) -> set[Signature]:
    """Nothing declares which nested terms are statements, so it is inferred from their parents and siblings."""
    ours, theirs = all_nested(base), all_nested(target)
    families = {
        (_signature(term), tuple(_signature(arg) for arg in term.args if isinstance(arg, Compound)))
        for term in ours + theirs
    }
    relations = {_signature(fact) for fact in base + target}
    count = 0
    while count < len(relations):
        count = len(relations)
        for parent, children in families:
            if parent[0] in _CONNECTIVES or any(child in relations and child[1] != 1 for child in children):
                relations |= {parent, *(child for child in children if child[1] != 1 or parent[0] in _CONNECTIVES)}
    shared = {*map(_signature, ours)} & {*map(_signature, theirs)}
    return relations | {signature for signature in shared if signature[1] != 1}


class Grammar:
    """How the terms of two descriptions are to be read."""

    def __init__(self, base: list[Compound], target: list[Compound], symmetric: frozenset[str]) -> None:
        self._relations = _relations(base, target)
        self._symmetric = symmetric
        self.has_skipped_orders = False

    def is_statement(self, term: Compound) -> bool:
        return _signature(term) in self._relations

    def statements(self, terms: Iterable[Term]) -> list[Compound]:
        return list(filter(self.is_statement, all_nested(terms)))

    def is_attribute(self, statement: Compound) -> bool:
        return len(statement.args) < 2 and not self.statements(statement.args)

    def flat(self, statement: Compound) -> Flat:
        places: dict[Part, int] = {}

        def shape(term: Term) -> str:
            if not isinstance(term, Compound):
                return f"?{places.setdefault(term, len(places))}"
            if self.is_statement(term):
                name = spell(term.functor)
            else:
                name = f"?{places.setdefault(Function(term.functor), len(places))}"
            return f"{name}({','.join(map(shape, term.args))})"

        return Flat(shape(statement), tuple(places))

    def orders(self, term: Term) -> list[Term]:
        """The term as written, then with the arguments of its symmetric links in other orders."""
        if not isinstance(term, Compound):
            return [term]
        name, args = term
        ways: Iterable[tuple[Term, ...]] = product(*map(self.orders, args))
        if name in _UNORDERED or (name in self._symmetric and len(args) == 2):
            ways = (order for way in ways for order in permutations(way))
        found = list(islice(ways, MAX_ORDERS + 1))
        self.has_skipped_orders |= len(found) > MAX_ORDERS
        return [Compound(name, way) for way in dict.fromkeys(found[:MAX_ORDERS])]

    def distinct(self, statements: Iterable[Compound]) -> list[Compound]:
        """Without those that only repeat an earlier one the other way round."""
        seen: set[Term] = set()
        kept = []
        for statement in statements:
            if statement not in seen:
                kept.append(statement)
                seen.update(self.orders(statement))
        return kept
