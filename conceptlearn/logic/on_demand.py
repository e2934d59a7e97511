"""A two-place predicate with too many facts to list, answered for just the values that are asked about.

Two forms of rules allow this. Rules without recursion are run with the given arguments filled in. Rules that chain
steps, as `reach(x, y) if edge(x, z), reach(z, y)` does, become a graph in which each fact is a path (Naughton,
"One-sided recursions", 1987).
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Link, variables, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import IT, Variable
from conceptlearn.logic.semi_naive import TooManyFacts
from conceptlearn.logic.theory import Theory, rule_error, signature, user_name
from conceptlearn.matching.arrays import NO_INTS, Ints, distinct, distinct_rows
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import matched
from conceptlearn.matching.executor import solutions
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import plans
from conceptlearn.matching.reachability import Reachability
from conceptlearn.matching.relation import WORLD, Relation
from conceptlearn.matching.steps import nodes_of

Rows = tuple[Ints, Ints, Ints]
"""For each fact: the question that it answers, and its two nodes."""

_BEFORE, _AFTER = 0, 1
"""The graph has each node twice: on the way to the one step that a rule without recursion gives, and after it."""
_SUBJECTS_AT_A_TIME = 64
"""When all facts are listed: more are faster, and overshoot the limit on facts by more."""
_X, _Y = Variable("x"), Variable("y")


class _Step(NamedTuple):
    """The facts of a rule are edges from one layer of the graph to another."""

    rule: Rule
    layers: tuple[int, int]


def can_answer(theory: Theory, wanted: Signature) -> bool:
    rules = theory.rules[wanted]
    if wanted[1] != 2 or len(theory.groups[wanted]) > 1:
        return False
    return all(_step_of(theory, rule) or _joins_two(rule) for rule in rules)


def _step_of(theory: Theory, rule: Rule) -> _Step | None:
    """The rule without its recursive call, if that call passes one argument on untouched."""
    own = signature(rule)
    calls = [c for c in rule.body if any(used == own for used, _ in theory.mentioned([c]))]
    if not calls:
        return _Step(rule, (_BEFORE, _AFTER))
    if len(calls) > 1 or not isinstance(call := calls[0], Link):
        return None
    rest = tuple(condition for condition in rule.body if condition is not call)
    for kept, layer in (1, _BEFORE), (0, _AFTER):
        ends = (rule.head[0], call.args[0]) if kept else (call.args[1], rule.head[1])
        passed, step = rule.head[kept], Rule(rule.name, ends, rest, rule.place)
        used = {IT, *variables_in(*ends), *(variable for condition in rest for variable in variables(condition))}
        if isinstance(passed, Variable) and passed == call.args[kept] and passed not in used:
            linked = {
                variable for condition in rest if isinstance(condition, Link) for variable in variables(condition)
            }
            is_listed = linked.issuperset(step.description.variables) and theory.can_list(step, theory.on_request)
            return _Step(step, (layer, layer)) if is_listed else None
    return None


def _joins_two(rule: Rule) -> bool:
    """Whether it says just that its predicate is transitive."""
    z = Variable("z")
    return rule == Rule(rule.name, (_X, _Y), (Link(rule.name, (_X, z)), Link(rule.name, (z, _Y))))


class OnDemand:
    """With `in_scenes`, the facts may differ from one scene to another."""

    def __init__(self, index: Index, theory: Theory, wanted: Signature, in_scenes: bool) -> None:
        self._index, self.in_scenes, self._name = index, in_scenes, user_name(wanted[0])
        self._everything: Relation | None = None
        self._rules = rules = theory.rules[wanted]
        self._steps = [step for rule in rules if (step := _step_of(theory, rule))]
        self._is_transitive = len(self._steps) < len(rules)
        self.is_recursive = theory.graph.has_edge(wanted, wanted)
        self._has_facts = wanted[0] not in theory.vocabulary.transitive

    def facts(self, scenes: Ints, given: Mapping[int, Ints]) -> Rows:
        """The facts that have the given node in one place or both. A question is a row of these arrays."""
        if not self.is_recursive:
            return self._direct(scenes, given)
        graph, sources, targets = self._graph
        keys = {place: self._keys(scenes, nodes, place) for place, nodes in given.items()}
        if len(given) == 2:
            rows = np.flatnonzero(graph.reaches(keys[0], keys[1]))
            return rows, given[0][rows], given[1][rows]
        if 0 in given:
            rows, places = graph.reached(keys[0], targets, backward=False)
            return rows, given[0][rows], self._nodes(targets)[places]
        rows, places = graph.reached(keys[1], sources, backward=True)
        return rows, self._nodes(sources)[places], given[1][rows]

    @cached_property
    def subjects(self) -> Relation:
        """The nodes that stand first in some fact, and perhaps a few more."""
        if self.is_recursive:
            sources = self._graph[1]
            scenes = sources >> 33 if self.in_scenes else np.full(len(sources), WORLD)
            return Relation(scenes, [self._nodes(sources)], self._index.private)
        scenes, parts = self._scenes, [self._stated(self._scenes, {})]
        for rule, _ in self._steps:
            parts += self._concluded(replace(rule, head=rule.head[:1] * 2), scenes, {}, rule.description.variables)
        questions, nodes, _ = _stacked(parts)
        return self.relation(scenes[questions], [nodes])

    def everything(self, most: int) -> Relation:
        if self._everything is None:
            parts, subjects, size = [], self.subjects, 0
            scenes = subjects.scenes if self.in_scenes else np.full(len(subjects), self._index.size)
            for rows in np.array_split(np.arange(len(subjects)), len(subjects) // _SUBJECTS_AT_A_TIME + 1):
                questions, left, right = self.facts(scenes[rows], {0: subjects.columns[0][rows]})
                parts.append(Relation(subjects.scenes[rows][questions], [left, right], self._index.private))
                if (size := size + len(left)) > most:
                    raise TooManyFacts(rule_error(self._rules[-1], f"it gives more than {most:,} facts").problems)
            self._everything = parts[0].plus(*parts[1:])
        return self._everything

    def relation(self, scenes: Ints, columns: Sequence[Ints]) -> Relation:
        """Rows that were found in these scenes, each once."""
        scenes = scenes if self.in_scenes else np.full(len(scenes), WORLD)
        return Relation(scenes, columns, self._index.private).without_repeats()

    def single_steps(self) -> Rows:
        """The facts that need no recursion, each with its scene in place of a question."""
        scenes = self._scenes
        questions, left, right = self._direct(scenes, {})
        return scenes[questions], left, right

    @property
    def _scenes(self) -> Ints:
        return np.arange(self._index.size) if self.in_scenes else np.array([self._index.size])

    def _direct(self, scenes: Ints, given: Mapping[int, Ints]) -> Rows:
        parts = [self._stated(scenes, given)] if self._has_facts else []
        for rule, layers in self._steps:
            if layers == (_BEFORE, _AFTER):
                parts += self._concluded(rule, scenes, given)
        rows = _stacked(parts)
        kept = distinct_rows(rows)[0]
        return rows[0][kept], rows[1][kept], rows[2][kept]

    def _stated(self, scenes: Ints, given: Mapping[int, Ints]) -> Rows:
        stated = self._index.stated(self._name, 2)
        asked, rows = stated.lookup(given, scenes)
        return asked, stated.columns[0][rows], stated.columns[1][rows]

    def _concluded(
        self, rule: Rule, scenes: Ints, given: Mapping[int, Ints], chosen: Sequence[Variable] = ()
    ) -> Iterator[Rows]:
        index, keep = self._index, [variable for variable in variables_in(*rule.head) if variable != IT]
        table = matched(index, Bindings.start(scenes, {}), [rule.head[at] for at in given], list(given.values()))
        with index.strictly(partial(rule_error, rule)):
            for steps in plans(
                index, rule.body, table.columns, chosen or rule.description.variables, False, needed=keep
            ):
                for part in map(Bindings.without_repeats, solutions(steps, table, keep)):
                    yield part.goals, nodes_of(index, part, rule.head[0]), nodes_of(index, part, rule.head[1])

    @cached_property
    def _graph(self) -> tuple[Reachability, Ints, Ints]:
        """The graph, the nodes that a fact may start from, and those that one may end at."""
        scenes = self._scenes
        edges = [(self._direct(scenes, {}), (_BEFORE, _AFTER))]
        for rule, layers in self._steps:
            if layers[0] == layers[1]:
                edges += [(rows, layers) for rows in self._concluded(rule, scenes, {})]
        tails = np.concatenate([self._keys(scenes[rows[0]], rows[1], layers[0]) for rows, layers in edges])
        heads = np.concatenate([self._keys(scenes[rows[0]], rows[2], layers[1]) for rows, layers in edges])
        sources, targets = distinct(tails[tails % 2 == _BEFORE]), distinct(heads[heads % 2 == _AFTER])
        if self._is_transitive:
            tails, heads = np.append(tails, targets), np.append(heads, targets - _AFTER + _BEFORE)
        return Reachability(tails, heads), sources, targets

    def _keys(self, scenes: Ints, nodes: Ints, layer: int) -> Ints:
        return (scenes << 32 | nodes if self.in_scenes else nodes) * 2 + layer

    @staticmethod
    def _nodes(keys: Ints) -> Ints:
        return keys // 2 & 0xFFFFFFFF


def _stacked(parts: Sequence[Rows]) -> Rows:
    questions, left, right = (np.concatenate([NO_INTS, *(part[at] for part in parts)]) for at in range(3))
    return questions, left, right
