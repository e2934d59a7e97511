"""Which terms a rule may name. An example's own id, or an object of one example alone, would only restate its label."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.core.terms import UNKNOWN, Term, sort_key
from conceptlearn.learners.rules.sorts import are_numbers
from conceptlearn.matching.arrays import NO_INTS, Ints, Mask, distinct
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import Relation

FEW_VALUES = 5
"""So few values are categories, even if only one example has one of them. Among more, such a value is a name."""

_FEW_UNIQUE_VALUES = 3
_USES_OF_A_CATEGORY = 3


class Identities:
    """The arguments that say which example it is, as the ticket does in `cause(ticket, reason)`.

    `positions` are those arguments. `own_sorts` are their sorts, where no fact points to a thing of that sort:
    such a thing only labels a group of facts, as the name of a grid labels its cells.
    """

    def __init__(
        self,
        index: Index,
        head_sorts: Sequence[Hashable],
        relations: Mapping[Signature, Relation],
        sorts: Mapping[Signature, tuple[Hashable, ...]],
    ) -> None:
        self.index = index
        self.arguments = index.arguments(len(head_sorts), np.arange(index.size)).columns
        labels = [example.label for example in index.examples] if head_sorts else []
        self.is_labelled = np.array([label is not None for label in labels], bool)
        self._relations = relations
        self._is_subject = np.zeros(index.private + len(index.symbols) + 1, bool)
        for (_, arity), relation in relations.items():
            self._is_subject[relation.columns[0] if arity else NO_INTS] = True
        links = [sorts[one] for one in relations if one[1] > 1]
        self.positions = list(self._identifying(head_sorts, links))
        self.own_sorts = {head_sorts[at] for at in self.positions}.difference(*(link[1:] for link in links))
        for at in self.positions:
            self._is_subject[self.arguments[at]] = True
        positive = np.flatnonzero([bool(label) for label in labels])
        varying = [self.arguments[at] for at in self.positions if len(distinct(self.arguments[at][positive])) > 1]
        self.are_repeated = any(len(distinct(ids[positive])) < len(positive) for ids in varying)
        """Whether one id has several positives, so that a rule could gain much by naming what only that id has."""
        self._ids = varying or [np.arange(index.size)]

    def _identifying(self, head_sorts: Sequence[Hashable], links: list[tuple[Hashable, ...]]) -> Iterator[int]:
        """The first argument, unless it is a class; others of its sort; and those whose facts lead to the rest."""
        if not head_sorts:
            return
        is_first = not self._is_a_class(self.arguments[0])
        if is_first:
            yield 0
        for at, sort in enumerate(head_sorts[1:], 1):
            others = set(head_sorts) - {sort}
            is_like_first = is_first and sort == head_sorts[0] and not are_numbers(self.index, self.arguments[at])
            if is_like_first or any(link[0] == sort and others and others <= set(link) for link in links):
                yield at

    def _is_a_class(self, column: Ints) -> bool:
        """Whether the examples repeat a few values that no fact mentions."""
        values = distinct(self.index.symbols_of(column))
        if len(values) * _USES_OF_A_CATEGORY > self.is_labelled.sum():
            return False
        columns = (nodes for relation in self._relations.values() for nodes in relation.columns)
        return not any(np.isin(self.index.symbols_of(nodes), values).any() for nodes in columns)

    def classes(self) -> Iterator[tuple[int, list[Term]]]:
        """Each other argument, with the values that the labelled examples repeat there."""
        for at, column in enumerate(self.arguments):
            if at not in self.positions:
                column = column[self.is_labelled]
                if self.index.has_scene_facts:
                    column = column[~np.isin(column, self._scene_objects())]
                symbols, counts = np.unique(self.index.symbols_of(column), return_counts=True)
                yield at, nameable([self.index.symbols[symbol] for symbol in symbols[counts > 1].tolist()])

    def _scene_objects(self) -> Ints:
        """The things of which a scene's own facts speak. Their names mean nothing in another scene."""
        nodes = np.concatenate([NO_INTS, *(c for relation in self._relations.values() for c in relation.columns)])
        return nodes[nodes < self.index.private]

    def are_categories(self, nodes: Ints, columns: Sequence[Ints]) -> bool:
        """Whether these distinct nodes of the columns are a few plain values, of which nothing is said."""
        if len(nodes) > FEW_VALUES or not self.are_values(nodes):
            return False
        return len(nodes) <= _FEW_UNIQUE_VALUES or any(len(distinct(column)) < len(column) for column in columns)

    def are_values(self, nodes: Ints) -> bool:
        """Whether nothing is said of any of them."""
        return not self._is_subject.take(nodes, mode="clip").any()

    def are_private(self, held: Mask, examples: Ints) -> Mask:
        """For each column of `held`, which has a row for each of the `examples`: whether just one id meets it."""
        is_private = np.zeros(held.shape[1], bool)
        for column in self._ids if len(examples) else ():
            ids = column[examples]
            is_private |= ~(held & (ids[:, None] != ids[held.argmax(axis=0)])).any(axis=0)
        is_private &= held.any(axis=0)
        return is_private


def nameable(terms: Collection[Term]) -> list[Term]:
    """In order, without the unknown. A graph's blank node has another name each time that the graph is written."""
    known = (term for term in terms if term is not UNKNOWN and not (isinstance(term, str) and term.startswith("_:")))
    return sorted(known, key=sort_key)
