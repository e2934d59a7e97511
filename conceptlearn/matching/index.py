"""The facts of many examples, compiled for work on all of them at once.

Example `i` is scene `i`, and node `i` is that example itself. Each scene's own objects come next,
a node each, so that a join on them never leaves the scene. Every other term is one shared node.
A table is not compiled: a column becomes a relation when a join first needs it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import cached_property, reduce
from itertools import chain, count, islice
from operator import iconcat, itemgetter
from typing import Protocol

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Condition
from conceptlearn.core.example import Example
from conceptlearn.core.quoting import CHAIN_MARK
from conceptlearn.core.table import Column, Table
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Term, leaves, spell
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.matching.arrays import (
    NO_INTS,
    Ints,
    Mask,
    distinct,
    distinct_rows,
    found_in,
    ranges,
    row_keys,
    run_starts,
)
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.closure import Closure
from conceptlearn.matching.columns import ColumnRelation, coded
from conceptlearn.matching.relation import WORLD, NodeSet, Relation
from conceptlearn.matching.symbols import NOBODY, Symbols

_FACTS_A_BATCH = 2048
"""Each fact is read several times, which is quicker while the batch stays in the processor's cache."""


class Derived(Protocol):
    """What the matcher needs of the engine that runs the background's rules."""

    @property
    def offered(self) -> Sequence[Signature]:
        """The derived predicates that a learner may use."""

    @property
    def limits(self) -> Sequence[str]:
        """A note for each derived predicate that a learner sees only in part, or not at all."""

    def defines(self, name: str, arity: int) -> bool: ...

    def relation(self, name: str, arity: int, possibly: bool) -> Relation:
        """The stated facts of a predicate that it `defines`, and those that follow."""

    def asks(self, condition: Condition) -> bool:
        """Whether the condition's facts cannot be listed, so that only `answers` can judge it."""

    def subjects(self, condition: Condition) -> Relation | None:
        """For a link that is asked about only because it is large, the nodes that may stand first in it."""

    def answers(self, condition: Condition, questions: Bindings, possibly: bool) -> Bindings: ...


class Index:
    def __init__(self, examples: Sequence[Example], background: Background) -> None:
        self.examples = examples
        self.size = len(examples)
        self.background = background
        self.vocabulary = background.vocabulary
        self.symbols = Symbols()
        self.memo: dict[object, NodeSet | Relation] = {}
        self.memo_bytes = 0
        self._relations: dict[tuple[Signature, bool], Relation] = {}
        self._closures: dict[tuple[str, bool], Closure] = {}
        self.assumed: set[Signature] = set()
        self.knowledge: Derived | None = None
        self.arithmetic_error: Callable[[str], Exception] | None = None
        self.columns: Mapping[str, Column] = {}
        if isinstance(examples, Table):
            self.columns = examples.columns
            self.vocabulary = _with_columns(self.vocabulary, self.columns)
            self._compile([], [])
        else:
            self._compile([example.args for example in examples], [example.facts for example in examples])

    def _compile(self, arguments: list[tuple[Term, ...]], scenes: list[tuple[Fact, ...]]) -> None:
        """Lay the examples' arguments, the world's facts and the scenes' facts end to end as symbols."""
        groups = [self.background.world, *scenes]
        fact_scenes = np.repeat(np.arange(WORLD, len(scenes)), list(map(len, groups)))
        self._scenes = np.concatenate([np.arange(self.size), fact_scenes])
        names: defaultdict[str, int] = defaultdict(count().__next__)
        links, parts = [NO_INTS], [self._interned(arguments)]
        facts = chain.from_iterable(groups)
        while batch := list(islice(facts, _FACTS_A_BATCH)):
            links.append(np.fromiter(map(names.__getitem__, map(itemgetter(0), batch)), np.int64, len(batch)))
            parts.append(self._interned(list(map(itemgetter(1), batch))))
        arities, cells = zip(*parts, strict=True)
        self._arities = np.concatenate([np.zeros(self.size - len(arguments), np.int64), *arities])
        self._starts = self._arities.cumsum() - self._arities
        self._cells = np.concatenate(cells)
        self._rows = self._group(list(names), np.concatenate(links))
        self.has_scene_facts = len(fact_scenes) > len(self.background.world) or bool(self.columns)
        self.fact_count = len(fact_scenes) + self.size * len(self.columns)
        self.has_world = bool(self.background.world)
        self.has_unknowns = bool((self._cells == self.symbols.intern(UNKNOWN)).any())
        self.has_unknowns |= any(column.unknown.any() for column in self.columns.values())
        self._number_objects()

    def _interned(self, rows: list[tuple[Term, ...]]) -> tuple[Ints, Ints]:
        """The length of each row, and the symbols of all."""
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return lengths, self.symbols.intern_all(reduce(iconcat, rows, []))

    def _group(self, names: list[str], links: Ints) -> dict[Signature, Ints]:
        """The rows of each predicate, given the number of each fact's name."""
        arities = self._arities[self.size :]
        keys = row_keys([links, arities])
        # NumPy sorts short integers by radix, in linear time.
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
        groups = np.split(order, run_starts(keys[order])[1:]) if names else []
        return dict(sorted(((names[links[rows[0]]], int(arities[rows[0]])), rows + self.size) for rows in groups))

    def _number_objects(self) -> None:
        scenes, symbols = np.repeat(self._scenes, self._arities), self._cells
        is_object = np.ones(len(symbols), bool)
        for (name, arity), rows in self._rows.items():
            if arity == 2 and name in self.vocabulary.attributes:
                is_object[self._starts[rows] + 1] = False
        origins, symbols = self._names_within(symbols)
        scenes, is_object = scenes[origins], is_object[origins]
        values = self.symbols.intern_all(self.background.shared_values)
        in_world = np.zeros(len(self.symbols), bool)
        in_world[values] = True
        in_world[symbols[scenes == WORLD]] = True
        mentions = distinct((scenes << 32 | symbols)[is_object])
        scenes, symbols = mentions >> 32, mentions & 0xFFFFFFFF
        self._own = mentions[~in_world[symbols]]
        self.private = self.size + len(self._own)
        itself = np.full(self.size, self.symbols.intern(IT))
        self._private_symbols = np.concatenate([itself, self._own & 0xFFFFFFFF])
        self.unknown = self.private + self.symbols.intern(UNKNOWN)
        self.nobody = self.private + self.symbols.intern(NOBODY)
        self.objects = Relation(scenes, [self.nodes(symbols, scenes)], self.private)
        self.scene_objects = self.objects.where(scenes != WORLD)

    def _names_within(self, symbols: Ints) -> tuple[Ints, Ints]:
        """The names that the symbols are or hold, and before that, which symbol each came from."""
        terms = self.symbols.terms
        if Compound not in set(map(type, terms)):
            origins = np.flatnonzero(np.array([isinstance(term, str) for term in terms])[symbols])
            return origins, symbols[origins]
        names = [[leaf for leaf in leaves(term) if isinstance(leaf, str)] for term in terms]
        counts = np.array(list(map(len, names)))
        origins, places = ranges((counts.cumsum() - counts)[symbols], counts[symbols])
        return origins, self.symbols.intern_all(list(chain.from_iterable(names)))[places]

    def fork(self) -> Index:
        """A copy that shares the compiled facts. What is assumed or derived in it leaves this index as it was."""
        other = copy(self)
        other._relations, other.assumed, other.memo = dict(self._relations), set(self.assumed), {}
        return other

    def turn_to(self, example: Example) -> bool:
        """Put this example in the place of the only one, unless it has objects of its own. Neither has any facts."""
        if not all(isinstance(arg, str | int | float) for arg in example.args):
            return False
        symbols = self.symbols.intern_all(example.args)
        objects = distinct(symbols[[isinstance(arg, str) for arg in example.args]]) + self.private
        if not self.is_object.mask.take(objects, mode="clip").all():
            return False
        self.examples, self._cells[: len(symbols)] = [example], symbols
        self.scene_objects = Relation(np.zeros_like(objects), [objects], self.private)
        return True

    @property
    def signatures(self) -> Iterable[Signature]:
        """Every link, kind and attribute that has a fact, in order. For a learner, derived ones too."""
        offered = self.knowledge.offered if self.knowledge else ()
        return sorted({*self.stated_signatures, *offered}) if offered else self.stated_signatures

    @property
    def stated_signatures(self) -> Iterable[Signature]:
        if self.columns and self.size:
            return sorted({*self._rows, *((name, 2) for name in self.columns)})
        return self._rows.keys()

    def column(self, attribute: str) -> Column | None:
        """The table's column, if it holds all that is said with this attribute."""
        is_alone = (attribute, 2) not in self._rows and attribute not in self.vocabulary.symmetric
        return self.columns.get(attribute) if is_alone and not self.is_derived(attribute, 2) else None

    def is_derived(self, name: str, arity: int) -> bool:
        return self.knowledge is not None and self.knowledge.defines(name, arity)

    def asks(self, condition: Condition) -> bool:
        return self.knowledge is not None and self.knowledge.asks(condition)

    @contextmanager
    def strictly(self, error: Callable[[str], Exception]) -> Iterator[None]:
        """Within this, arithmetic that has no result is an error, as it is in a rule."""
        before, self.arithmetic_error = self.arithmetic_error, error
        try:
            yield
        finally:
            self.arithmetic_error = before

    def nodes(self, symbols: Ints, scenes: Ints) -> Ints:
        """What each symbol stands for in its scene."""
        nodes = np.where(symbols == self.symbols.intern(IT), scenes, symbols + self.private)
        if len(self._own):
            is_own, places = found_in(self._own, scenes << 32 | symbols)
            nodes[is_own] = places[is_own] + self.size
        return nodes

    def nodes_of(self, term: Term, scenes: Ints) -> Ints:
        return self.nodes(np.full(len(scenes), self.symbols.intern(term)), scenes)

    def symbols_of(self, nodes: Ints) -> Ints:
        if not self.private:
            return nodes
        return np.where(nodes < self.private, self._private_symbols.take(nodes, mode="clip"), nodes - self.private)

    def terms(self, nodes: Ints) -> list[Term]:
        return list(map(self.symbols.terms.__getitem__, self.symbols_of(nodes).tolist()))

    def arguments(self, arity: int, among: Ints) -> Relation:
        """The arguments of those examples that have so many."""
        return self._gathered(among[self._arities[among] == arity], arity)

    def _gathered(self, rows: Ints, arity: int) -> Relation:
        scenes = self._scenes[rows]
        columns = [self.nodes(self._cells[self._starts[rows] + at], scenes) for at in range(arity)]
        return Relation(scenes, columns, self.private)

    def relation(self, name: str, arity: int, possibly: bool = True) -> Relation:
        """A link's facts. Those that hold an unknown are among them only `possibly`."""
        if self.knowledge and self.knowledge.defines(name, arity):
            return self.knowledge.relation(name, arity, possibly or not self.has_unknowns)
        if name.endswith(CHAIN_MARK) and (name, arity) not in self.assumed:
            return self.closure(name.removesuffix(CHAIN_MARK), possibly).everything
        return self.stated(name, arity, possibly)

    def closure(self, name: str, possibly: bool) -> Closure:
        """The chains of a two-place link, as its facts now stand."""
        links = self.relation(name, 2, possibly)
        if (found := self._closures.get((name, possibly))) is None or found.links is not links:
            found = self._closures[name, possibly] = Closure(links, self.unknown)
        return found

    def stated(self, name: str, arity: int, possibly: bool = True) -> Relation:
        """The same, without what rules add."""
        key = (name, arity), possibly or not self.has_unknowns
        if key not in self._relations:
            self._relations[key] = self._possible(name, arity) if key[1] else self._certain(name, arity)
        return self._relations[key]

    def assume(self, name: str, arity: int, facts: Relation | None) -> None:
        """Let these stand as the predicate's facts, until `None` is given."""
        if facts is None:
            self.assumed.discard((name, arity))
        else:
            self.assumed.add((name, arity))
        for possibly in False, True:
            self._relations.pop(((name, arity), possibly), None)
            if facts is not None:
                self._relations[(name, arity), possibly] = facts
        vars(self).pop("kinds_and_values", None)
        self.memo.clear()

    def _possible(self, name: str, arity: int) -> Relation:
        if arity == 2 and (column := self.column(name)) is not None:
            return ColumnRelation(column, self.symbols, self.private)
        relation = self._gathered(self._rows.get((name, arity), NO_INTS), arity)
        if arity == 2 and name in self.columns:
            relation = relation.plus(ColumnRelation(self.columns[name], self.symbols, self.private))
        if arity == 2 and name in self.vocabulary.listed:
            values = self.symbols_of(relation.columns[1]) + self.private
            relation = Relation(relation.scenes, [relation.columns[0], values], self.private)
        if arity == 2 and name in self.vocabulary.symmetric:
            return relation.plus(relation.picking(1, 0)).without_repeats()
        return relation

    def _certain(self, name: str, arity: int) -> Relation:
        relation = self.stated(name, arity)
        holds_unknown: Mask = np.zeros(len(relation), bool)
        for column in relation.columns:
            holds_unknown |= column == self.unknown
        return relation.where(~holds_unknown) if holds_unknown.any() else relation

    def holds_own_objects(self, name: str, arity: int) -> tuple[bool, ...]:
        """For each position of a link, whether only the scenes' own objects stand there."""
        relation = self.relation(name.removesuffix(CHAIN_MARK), arity)
        pairs = zip(relation.is_private, relation.lowest, strict=True)
        return tuple(private and lowest >= self.size for private, lowest in pairs)

    def node_set(self, nodes: Ints, scenes: Ints) -> NodeSet:
        return NodeSet.of(nodes, scenes, self.private, self.private + len(self.symbols))

    @cached_property
    def is_object(self) -> NodeSet:
        return self.node_set(self.objects.columns[0], self.objects.scenes)

    @cached_property
    def kinds(self) -> Relation:
        """Every one-place fact, as its subject and the name of its kind."""
        return self._kinds((name, self.relation(name, 1, False)) for name, arity in self.signatures if arity == 1)

    def _kinds(self, members: Iterable[tuple[str, Relation]]) -> Relation:
        found = Relation(NO_INTS, [NO_INTS, NO_INTS], self.private)
        return found.plus(*(rows.beside(self.private + self.symbols.intern(name)) for name, rows in members))

    @cached_property
    def kinds_and_values(self) -> Relation:
        """The stated kinds, and each value as of its own kind: `red` is warm without a fact that says so."""
        signatures, vocabulary = self.stated_signatures, self.vocabulary
        attributes = [self.stated(*key) for key in signatures if key[1] == 2 and key[0] in vocabulary.attributes]
        values = distinct(np.concatenate([NO_INTS, *(relation.values[0] for relation in attributes)]))
        values = values[np.flatnonzero([isinstance(term, str) for term in self.terms(values)])]
        named = self.symbols.intern_all(sorted(set(vocabulary.kinds), key=spell))
        values = distinct(np.append(values[values >= self.private], named + self.private))
        values = values[~self.is_object.mask.take(values, mode="clip")]
        kinds = self._kinds((name, self.stated(name, 1)) for name, arity in signatures if arity == 1)
        return kinds.plus(Relation(np.full(len(values), WORLD), [values, values], self.private))

    @cached_property
    def spoken_of(self) -> set[Term]:
        """The terms that the scenes' own facts hold."""
        in_scene = (self._scenes != WORLD) & (np.arange(len(self._scenes)) >= self.size)
        said = {self.symbols[symbol] for symbol in distinct(self._cells[in_scene.repeat(self._arities)]).tolist()}
        for terms, codes in map(coded, self.columns.values() if self.size else ()):
            said.update([IT], map(terms.__getitem__, distinct(codes).tolist()))
        return said

    @cached_property
    def crowding(self) -> float:
        """How many links the object at the end of a random link has."""
        links = [key for key in self.signatures if key[1] > 1 and key[0] not in self.vocabulary.attributes]
        ends = [self.relation(*key).picking(at) for key in links for at in range(key[1])]
        if not ends:
            return 0
        every = ends[0].plus(*ends[1:])
        degrees = np.bincount(distinct_rows([every.scenes, *every.columns])[1])
        return float(degrees @ degrees / degrees.sum())


def _with_columns(vocabulary: Vocabulary, columns: Mapping[str, Column]) -> Vocabulary:
    if columns.keys() <= vocabulary.attributes.keys():
        return vocabulary
    return replace(vocabulary, attributes={**dict.fromkeys(columns, AttributeDomain()), **vocabulary.attributes})
