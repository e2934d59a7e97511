"""The refiners that add a link to a node, or forbid one."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from conceptlearn.core.conditions import Condition, Link, Not
from conceptlearn.core.terms import Variable
from conceptlearn.matching.arrays import Ints, distinct_rows
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import WORLD, Relation
from conceptlearn.search.expansion import COSTS, MAX_OBJECTS, Expansion, Family, Refinements

_NEW = -1
_MANY_FACTS = 4000
"""Below this, working out every pattern costs less than sifting the facts."""


class LinkRefiner:
    def __init__(self, index: Index) -> None:
        self.index, objects = index, index.scene_objects
        self._objects_a_scene = max(1, len(objects) / max(1, index.size) + len(index.objects) - len(objects))
        self._roles, self._incidence = _incidence(index)
        self._degrees = np.bincount(self._incidence.columns[1], minlength=len(self._roles)) / (len(index.objects) or 1)
        self._links = [(name, arity) for name, arity, position in self._roles if position == 0]
        self._facts_in_scene = np.zeros((index.size, len(self._links)))
        for at, link in enumerate(self._links):
            scenes = index.relation(*link).scenes
            self._facts_in_scene[:, at] = np.bincount(scenes[scenes != WORLD], minlength=index.size)
        self._positions = np.array([position for _, _, position in self._roles], np.int64)
        args = np.array(self._incidence.columns[2:])
        is_other = np.arange(len(args))[:, None] != self._positions[self._incidence.columns[1]]
        self._other_ends = np.bitwise_or.reduce(_bloom_bits(args) * is_other, axis=0)

    def components(self, expansion: Expansion) -> Iterator[Refinements]:
        """A link between objects that are all new."""
        node, labels = expansion.node, expansion.labels
        if node.added_objects >= MAX_OBJECTS:
            return
        links, facts = self._links, self._facts_in_scene
        names = [condition.name for condition in node.conditions if isinstance(condition, Link)]
        used = [names.count(name) for name, _ in links]

        def build(at: int) -> tuple[Condition, tuple[Variable, ...]]:
            fresh = node.fresh_variables(links[at][1])
            return Link(links[at][0], fresh), fresh

        surprise = -np.log(np.maximum(facts.mean(axis=0), 1e-9))
        costs = np.full(len(links), COSTS["link"])
        yield Refinements("component", labels @ (facts[node.covered] > used), surprise, costs, build)

    def links(self, expansion: Expansion) -> Iterator[Refinements]:
        """Links from the node's objects to each other or to new ones, and prohibitions of links to each other."""
        node, labels = expansion.node, expansion.labels
        if not self._roles or not node.variables:
            return
        rows, patterns = self._incident_links(expansion.objects[1:], node.table)
        first, codes = distinct_rows(list(patterns))
        examples = len(node.covered)
        places = np.searchsorted(node.covered, node.table.goals)[rows]
        counts = np.bincount(codes * examples + places, minlength=len(first) * examples).reshape(-1, examples)
        patterns = patterns[:, first]
        arities = np.array([arity for _, arity, _ in self._roles])[patterns[0]]
        news = ((patterns[1:] == _NEW) & (np.arange(len(patterns) - 1)[:, None] < arities)).sum(axis=0)
        lacking = counts < np.diff(node.starts, append=len(node.table))
        chance = self._degrees[patterns[0]] / self._objects_a_scene ** (arities - 1 - news)
        room = MAX_OBJECTS - node.added_objects
        denied = np.flatnonzero((news == 0) & lacking.any(axis=1))

        def asking(family: Family, asked: Ints) -> Refinements:
            return Refinements(
                family,
                labels @ (counts[asked] > 0).T,
                -np.log(chance[asked]),
                np.full(len(asked), COSTS["link"]),
                lambda at: self._link(patterns[:, asked[at]], node.variables, node.fresh_variables(news[asked[at]])),
            )

        yield asking("link", np.flatnonzero(np.where(news == 0, lacking.any(axis=1), news <= room)))
        yield asking("held link", np.flatnonzero((news == 0) & ~lacking.any(axis=1)))
        yield Refinements(
            "no link",
            labels @ lacking[denied].T,
            np.zeros(len(denied)),
            np.full(len(denied), COSTS["no link"]),
            lambda at: (Not((self._link(patterns[:, denied[at]], node.variables, ())[0],)), ()),
        )

    def links_among(self, table: Bindings) -> Iterator[tuple[int, Link]]:
        """Each link between the objects of a row, with the row's number."""
        if table.columns and self._roles and len(table):
            rows, patterns = self._incident_links(np.array(list(table.columns.values())), table)
            for row, pattern in zip(rows.tolist(), patterns.T, strict=True):
                if _NEW not in pattern[1 : self._roles[pattern[0]][1] + 1]:
                    yield row, self._link(pattern, list(table.columns), ())[0]

    def _incident_links(self, nodes: Ints, table: Bindings) -> tuple[Ints, Ints]:
        """For each fact that `_telling_facts` gives: its row, and its pattern.

        A pattern is a role and then, for each argument, the number of its variable or -1 for a new one.
        """
        incidence, scenes = self._incidence, table.scenes
        queries, facts = self._telling_facts(nodes, table)
        subjects, rows = np.divmod(queries, len(table))
        patterns = np.full((len(incidence.columns) - 1, len(facts)), _NEW)
        patterns[0] = incidence.columns[1][facts]
        positions = self._positions[patterns[0]]
        symmetric = np.array([a == 2 and n in self.index.vocabulary.symmetric for n, a, _ in self._roles])[patterns[0]]
        leads = np.ones(len(facts), bool)
        for position, column in enumerate(incidence.columns[2:]):
            args, pattern = column[facts], patterns[position + 1]
            for number in range(len(nodes)):
                np.putmask(pattern, nodes[number].take(rows) == args, number)
            np.putmask(pattern, ~self.index.is_object.has(args, scenes[rows]), _NEW)
            np.putmask(pattern, positions == position, subjects)
            # A fact about several of the objects is met once from each: only the first counts.
            leads &= (pattern == _NEW) | np.where(symmetric, pattern >= subjects, position >= positions)
        return rows[leads], patterns.compress(leads, axis=1)

    def _telling_facts(self, nodes: Ints, table: Bindings) -> tuple[Ints, Ints]:
        """Facts about the objects in `nodes` (a variable a line), and before that, each one's place in `nodes`.

        Most facts lead out of their row. Of those, one for each variable, example and role says all there is to say.
        """
        pairs = [hits.pairs() for hits in self._incidence.find({0: nodes.ravel()}, np.tile(table.scenes, len(nodes)))]
        queries, facts = pairs[0] if len(pairs) == 1 else (np.concatenate(part) for part in zip(*pairs, strict=True))
        if len(facts) < _MANY_FACTS:
            return queries, facts
        in_row = np.tile(np.bitwise_or.reduce(_bloom_bits(nodes), axis=0), len(nodes))
        is_telling = in_row[queries] & self._other_ends[facts] != 0
        outward = np.flatnonzero(~is_telling)
        examples = np.unique(table.goals, return_inverse=True)[1]
        groups = (examples * len(nodes) + np.arange(len(nodes))[:, None]).ravel() * len(self._roles)
        samples = np.full(groups.max() + len(self._roles), -1)
        samples[groups[queries[outward]] + self._incidence.columns[1][facts[outward]]] = outward
        is_telling[samples[samples >= 0]] = True
        return queries.compress(is_telling), facts.compress(is_telling)

    def _link(
        self, pattern: Ints, subjects: list[Variable], fresh: tuple[Variable, ...]
    ) -> tuple[Link, tuple[Variable, ...]]:
        name, arity, _ = self._roles[pattern[0]]
        unused = iter(fresh)
        return Link(name, tuple(next(unused) if at == _NEW else subjects[at] for at in pattern[1 : arity + 1])), fresh


def _bloom_bits(nodes: Ints) -> Ints:
    """Each node's bit in a Bloom filter of one word. Sets whose words share no bit share no node."""
    return 1 << (nodes & 63)


def _incidence(index: Index) -> tuple[list[tuple[str, int, int]], Relation]:
    """Each link's name, arity and position as a role; and a row for each fact and role: who, role, arguments."""
    roles: list[tuple[str, int, int]] = []
    parts = []
    widest = max((arity for _, arity in index.signatures), default=0)
    for name, arity in index.signatures:
        relation = index.relation(name, arity)
        if arity == 2 and name in index.vocabulary.attributes:
            relation = relation.where(index.is_object.has(relation.columns[1], relation.scenes))
        if arity < 2 or not len(relation):
            continue
        for position in range(1 if arity == 2 and name in index.vocabulary.symmetric else arity):
            padding = [np.full(len(relation), index.nobody)] * (widest - arity)
            columns = [relation.columns[position], np.full(len(relation), len(roles)), *relation.columns, *padding]
            parts.append(Relation(relation.scenes, columns, index.private))
            roles.append((name, arity, position))
    nothing = np.empty(0, np.int64)
    return roles, Relation(nothing, [nothing] * (max(widest, 2) + 2), index.private).plus(*parts)
