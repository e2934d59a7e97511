"""The steps of a plan. Each turns a table of bindings into the next."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from conceptlearn.core.conditions import Condition, variables_in
from conceptlearn.core.terms import Compound, Term, Variable
from conceptlearn.matching.arrays import NO_INTS, Ints, Mask, ranges
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.closure import Closure
from conceptlearn.matching.index import Derived, Index
from conceptlearn.matching.relation import Hits, NodeSet, Relation

_LISTED_A_ROW = 8
"""With both ends given, a chain lists at most so many pairs for each row and fact. Beyond that it only tests them."""
_NODES_A_FACT = 64
"""Intersecting two masks over so many nodes costs about as much as testing one fact."""


class PlanStep(Protocol):
    @property
    def reads(self) -> Sequence[Variable]:
        """The variables, bound before this step, that it needs."""

    def apply(self, table: Bindings) -> Bindings: ...


@dataclass(eq=False, repr=False)
class Filter:
    """Keeps the rows that pass a test."""

    reads: Sequence[Variable]
    passes: Callable[[Bindings], Mask]

    def apply(self, table: Bindings) -> Bindings:
        return table.where(self.passes(table))


@dataclass(eq=False, repr=False)
class Distinct:
    """Keeps the rows in which the first variable's object is none of the others'."""

    index: Index
    reads: Sequence[Variable]

    def apply(self, table: Bindings) -> Bindings:
        same = clashes(self.index, table, self.reads[0], self.reads[1:])
        return table.where(~same) if same.any() else table


def clashes(index: Index, table: Bindings, variable: Variable, others: Sequence[Variable]) -> Mask:
    """The rows in which the variable stands for the same object as one of the others."""
    nodes = table[variable]
    same = nodes == table[others[0]] if others else np.zeros(len(table), bool)
    for other in others[1:]:
        same |= nodes == table[other]
    if len(rows := same.nonzero()[0]):
        scenes = table.scenes[rows] if index.is_object.needs_scenes else rows
        same[rows] = index.is_object.has(nodes.take(rows), scenes)
    return same


@dataclass(eq=False, repr=False)
class NotExample:
    """Keeps the rows in which none of the variables stands for the example itself."""

    index: Index
    reads: Sequence[Variable]

    def apply(self, table: Bindings) -> Bindings:
        for variable in self.reads:
            if table[variable].min(initial=self.index.size) < self.index.size:
                table = table.where(table[variable] >= self.index.size)
        return table


@dataclass(eq=False, repr=False)
class Assign:
    """Gives a variable a value worked out from each row, and drops the rows that have none."""

    index: Index
    variable: Variable
    reads: Sequence[Variable]
    value: Callable[[Bindings], Ints]

    def apply(self, table: Bindings) -> Bindings:
        nodes = self.value(table)
        return table.plus({self.variable: nodes}).where(nodes != self.index.nobody)


def nodes_of(index: Index, table: Bindings, term: Term) -> Ints:
    return table[term] if isinstance(term, Variable) else index.nodes_of(term, table.scenes)


@dataclass(eq=False, repr=False)
class Pattern:
    """Arguments to be matched with columns of nodes. With `unknowns_match`, an unknown matches anything."""

    index: Index
    args: tuple[Term, ...]
    bound: frozenset[Variable]
    unknowns_match: bool

    @property
    def fixed(self) -> list[int]:
        """The positions whose node a row already gives."""
        return [at for at, arg in enumerate(self.args) if not isinstance(arg, Variable) or arg in self.bound]

    @property
    def reads(self) -> list[Variable]:
        return [variable for variable in variables_in(*self.args) if variable in self.bound]

    def unify(self, table: Bindings, rows: Ints, offered: Mapping[int, Ints]) -> Bindings:
        """Pair `rows` of the table with the offered nodes, and keep the pairs that agree."""
        given: dict[Variable, Ints] = {}
        agree = None
        for position, nodes in offered.items():
            arg = self.args[position]
            if isinstance(arg, Variable) and arg not in self.bound and arg not in given:
                given[arg] = nodes
                continue
            held = given[arg] if isinstance(arg, Variable) and arg in given else nodes_of(self.index, table, arg)[rows]
            same = held == nodes
            if self.unknowns_match:
                open_ = held == self.index.unknown
                same |= open_ | (nodes == self.index.unknown)
                if isinstance(arg, Variable):
                    given[arg] = np.where(open_, nodes, held)
            agree = same if agree is None else agree & same
        if agree is not None:
            kept = agree.nonzero()[0]
            rows, given = rows[kept], {variable: nodes[kept] for variable, nodes in given.items()}
        return table.take(rows).plus(given)


@dataclass(eq=False, repr=False)
class Join:
    """Extends each row by each fact of a relation that fits it, and whose new nodes are `wanted`."""

    relation: Relation
    pattern: Pattern
    wanted: Sequence[tuple[int, NodeSet]] = field(default=())

    @property
    def reads(self) -> list[Variable]:
        return self.pattern.reads

    def apply(self, table: Bindings) -> Bindings:
        return self.joined(table, self.hits(table))

    @cached_property
    def _keys(self) -> tuple[int, ...]:
        keys = self.relation.key_positions(self.pattern.fixed)
        return keys[:1] if self.pattern.unknowns_match else keys

    def hits(self, table: Bindings) -> list[Hits]:
        """The facts worth trying for each row; how many there are is known before any is listed."""
        index, keys = self.pattern.index, self._keys
        wanted = {at: nodes_of(index, table, self.pattern.args[at]) for at in keys}
        if not (self.pattern.unknowns_match and keys):
            return self.relation.find(wanted, table.scenes_if(self.relation.needs_scenes(keys)))
        scenes, open_ = table.scenes, wanted[keys[0]] == index.unknown
        known = self.relation.find(wanted, scenes)
        known += self.relation.find({keys[0]: np.full(len(table), index.unknown)}, scenes)
        anything = self.relation.find({}, scenes) if open_.any() else []
        return [hit._replace(counts=hit.counts * ~open_) for hit in known] + [
            hit._replace(counts=hit.counts * open_) for hit in anything
        ]

    def joined(self, table: Bindings, hits: Sequence[Hits]) -> Bindings:
        settled = () if self.pattern.unknowns_match else self._keys
        positions = [at for at in range(len(self.pattern.args)) if at not in settled]
        parts = [self._offers(table, hit, positions) for hit in hits] or [[NO_INTS] * (1 + len(positions))]
        rows, *offered = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        return self.pattern.unify(table, rows, dict(zip(positions, offered, strict=True)))

    def _offers(self, table: Bindings, hits: Hits, positions: Sequence[int]) -> list[Ints]:
        """For each pair of a row and a wanted fact: the row, and then the fact's node at each of the positions."""
        rows, places = self._sifted(table, hits) if self.wanted else ranges(hits.starts, hits.counts)
        return [rows, *[self.relation.column_in(hits, at).take(places) for at in positions]]

    def _sifted(self, table: Bindings, hits: Hits) -> tuple[Ints, Ints]:
        """Rows, and the places of their wanted facts. Where most facts would be listed, they are sifted first."""
        listed = int(hits.counts.sum())
        sieves = [(self.relation.column_in(hits, at), allowed) for at, allowed in self._sieves(listed)]
        if len(hits.order) <= 2 * listed and not any(allowed.needs_scenes for _, allowed in sieves):
            (nodes, allowed), *rest = sieves
            places = allowed.has(nodes, NO_INTS).nonzero()[0]
            for nodes, allowed in rest:
                places = places.take(allowed.has(nodes.take(places), NO_INTS).nonzero()[0])
            return hits.among(places)
        rows, places = ranges(hits.starts, hits.counts)
        for nodes, allowed in sieves:
            kept = allowed.has(nodes.take(places), table.scenes[rows] if allowed.needs_scenes else rows).nonzero()[0]
            rows, places = rows.take(kept), places.take(kept)
        return rows, places

    def _sieves(self, listed: int) -> list[tuple[int, NodeSet]]:
        """What is wanted, rarest first. A position's masks are intersected where that costs less than trying each."""
        merged: dict[int, NodeSet] = {}
        apart = []
        for at, allowed in self.wanted:
            if allowed.is_plain and len(allowed.mask) <= _NODES_A_FACT * listed:
                merged[at] = merged[at].intersection(allowed) if at in merged else allowed
            else:
                apart.append((at, allowed))
        return sorted([*merged.items(), *apart], key=lambda pair: pair[1].size)


@dataclass(eq=False, repr=False)
class Follow:
    """A join with a link's transitive closure, of which each row gives at least one end."""

    closure: Closure
    pattern: Pattern
    wanted: Sequence[tuple[int, NodeSet]] = field(default=())

    @property
    def reads(self) -> list[Variable]:
        return self.pattern.reads

    @property
    def has_open_ends(self) -> bool:
        return len(self.pattern.fixed) < 2

    def apply(self, table: Bindings) -> Bindings:
        index, closure, scenes = self.pattern.index, self.closure, table.scenes
        given = {at: nodes_of(index, table, self.pattern.args[at]) for at in self.pattern.fixed}
        start = min(given, key=lambda at: len(closure.starts(given[at], scenes)))
        are_known = not any((nodes == index.unknown).any() for nodes in given.values())
        may_test = len(given) == 2 and are_known and closure.is_one_graph
        max_facts = _LISTED_A_ROW * (len(table) + len(closure.links)) if may_test else None
        if (facts := closure.facts_with(start, given[start], scenes, max_facts)) is None:
            return table.where(closure.connects(given[0], given[1]))
        return Join(facts, self.pattern, self.wanted).apply(table)


@dataclass(eq=False, repr=False)
class Unpack:
    """Matches a variable's nested term with a functor and arguments."""

    whole: Variable
    functor: str
    pattern: Pattern

    @property
    def reads(self) -> list[Variable]:
        return [self.whole, *self.pattern.reads]

    def apply(self, table: Bindings) -> Bindings:
        index, arity = self.pattern.index, len(self.pattern.args)
        wholes, codes = np.unique(table[self.whole], return_inverse=True)
        fits = (wholes == index.unknown) & self.pattern.unknowns_match
        parts = np.full((len(wholes), arity), index.unknown - index.private)
        for i, term in enumerate(index.terms(wholes)):
            if isinstance(term, Compound) and term.functor == self.functor and len(term.args) == arity:
                fits[i], parts[i] = True, index.symbols.intern_all(term.args)
        rows = np.flatnonzero(fits[codes])
        scenes = table.scenes[rows]
        return self.pattern.unify(table, rows, {at: index.nodes(parts[codes[rows], at], scenes) for at in range(arity)})


@dataclass(eq=False, repr=False)
class Ask:
    """Extends each row by each answer to a condition whose facts cannot be listed."""

    knowledge: Derived
    condition: Condition
    reads: Sequence[Variable]
    possibly: bool
    has_open_ends: bool

    def apply(self, table: Bindings) -> Bindings:
        questions, asked = table.only(self.reads).questions()
        answers = self.knowledge.answers(self.condition, questions, self.possibly)
        counts = np.bincount(answers.goals, minlength=len(questions))
        rows, places = ranges((counts.cumsum() - counts)[asked], counts[asked])
        return table.take(rows).plus(answers.take(places).columns)
