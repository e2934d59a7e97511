"""The space that every program search works in, and what such a search has to do."""

from __future__ import annotations

from collections.abc import Callable
from itertools import takewhile
from typing import Protocol

import numpy as np

from conceptlearn.core.conditions import Condition, Kind, Link, predicates, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT
from conceptlearn.learners.rules.beam_search import Body, Shape
from conceptlearn.learners.rules.combine import Combiner, Program
from conceptlearn.learners.rules.components import Component, Components, Packed
from conceptlearn.learners.rules.directions import running_order
from conceptlearn.learners.rules.effort import MAX_WORK
from conceptlearn.learners.rules.expansion import Expansion
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.mdl import GROUP_NEGATION_BITS, Scorer
from conceptlearn.learners.rules.modes import ModeTable
from conceptlearn.learners.rules.program_score import ProgramScorer
from conceptlearn.learners.rules.refiners import OWL_REFINERS, REFINERS
from conceptlearn.learners.rules.tuning import Tuning
from conceptlearn.matching.arrays import Ints, Mask, places_in_run, ranges
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import extensions, heads
from conceptlearn.matching.planner import meets
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

_TOO_MANY_MATCHES = "some conditions had too many matches to be extended in every way"


class ProgramSearch(Protocol):
    """A way to find programs in one `SearchSpace`. Programs of different searches compare by `space.cost.bits`."""

    @property
    def may_restart(self) -> bool:
        """Whether a poor result should be followed by searches within wider limits."""

    def run(self) -> list[Rule]:
        """The best program that it finds, which is `space.program` if it finds none better."""


SearchFactory = Callable[["SearchSpace"], ProgramSearch]


class SearchSpace:
    """The components found so far, the means to refine them, and the best program so far.

    `best` is the best program that has been combined from components. `program` is that one as rules, until a later
    stage improves on it. Both are always whole, so a time limit or Ctrl-C may end a search at any point.
    """

    def __init__(self, language: LanguageBias, scorer: Scorer, budget: Budget, tuning: Tuning) -> None:
        self.language, self.scorer, self.budget, self.tuning = language, scorer, budget, tuning
        self.index = language.index
        self.cost = ProgramScorer(language, scorer, budget, tuning)
        self.components = Components(self.index.size)
        members = np.zeros((3, self.index.size), bool)
        for line, examples in zip(members, scorer.classes, strict=True):
            line[examples] = True
        shape = Shape(language.head, language.max_conditions, language.max_variables, language.max_rules)
        shape = shape._replace(width=language.effort.beam, is_relational=True, can_run=self._can_run, tuning=tuning)
        self.combiner = Combiner(self.components, scorer, self.components.packed(members), shape)
        self.best: Program = min(self.combiner.program([]), self.combiner.program([()]))
        self.improved: list[Rule] | None = None
        self.steps: list[Step] = []
        self.refinement_work = 0
        self.refined: set[Body] = set()
        self._root = Component(None, (), dict(language.head_sorts))
        self._root.table = heads(self.index, Description(language.head, (), of_scene=False))
        self._refiners = OWL_REFINERS if language.only_trees else REFINERS
        self._mode_table = ModeTable(language)
        self._max_rows = max(4000, language.effort.rows * self.index.size)
        self._seen_tables: set[tuple[int, ...]] = set()
        self.is_out_of_work = False
        self.was_gaining = False
        """Whether the program was still getting much better when the work ran out."""
        self.idle_rounds = 0
        """The rounds without a gain after which the search gave up, if it did."""

    @property
    def program(self) -> list[Rule]:
        return list(map(self.rule, self.best.bodies)) if self.improved is None else self.improved

    @property
    def work(self) -> int:
        return self.refinement_work + self.combiner.work

    @property
    def errors(self) -> int:
        return self.combiner.errors(self.best.bodies)

    def rule(self, body: Body) -> Rule:
        head = [*self.language.head, IT]
        conditions: list[Condition] = []
        for at, number in enumerate(body):
            conditions += self.components[number].apart(head, f"r{at}")[0]
        return Rule(self.language.concept, self.language.head, tuple(conditions))

    def refine(self, numbers: Body = ()) -> None:
        """Add the refinements of one component, of two taken as one, or with no number of the empty body.

        They can be used after `components.close_round()`.
        """
        self.refined.add(numbers)
        if len(numbers) == 2:
            self._expand(self._together(*numbers))
        else:
            self._expand(self.components[numbers[0]] if numbers else self._root)

    def can_refine(self, numbers: Body) -> bool:
        """Whether they are new, and have variables of their own to build on. One that has none is closed."""
        if numbers in self.refined:
            return False
        can = all(self.components[number].sorts.keys() - self._root.sorts.keys() for number in numbers)
        self.components.is_open[numbers[0]] &= can or len(numbers) > 1
        return can

    def take_unexplored(self, count: int) -> list[Body]:
        """The shortest components that are still unrefined, whatever they gain: some steps pay only later."""
        components = self.components
        numbers = np.flatnonzero(components.is_open & (components.variables > 0))
        true_positives = self.combiner.counts(components.covers[:, numbers], self.combiner.everything)[0]
        order = np.argsort(components.bits[numbers] - 4 * np.log2(true_positives + 0.5), kind="stable")
        components.is_open[numbers[order[:count]]] = False
        return [(int(number),) for number in numbers[order[:count]]]

    def _table(self, component: Component) -> Bindings:
        """The component's matches. Where they are too many, its oldest variables are forgotten."""
        if component.table is None and component.parent is not None:
            table = self._table(component.parent)
            fresh = [variable for variable in component.sorts if variable not in component.parent.sorts]
            if fresh:
                is_in_scene = not any(isinstance(condition, Link) for condition in component.added)
                table = extensions(
                    self.index, table, component.added, fresh, False, is_in_scene and len(component.parent.sorts) < 2
                )
                table = table.take(np.argsort(table.goals, kind="stable"))
            else:
                table = table.where(meets(self.index, table, component.added, possibly=False))
            for link in component.added:
                if self.language.concept in predicates([link]) and isinstance(link, Link | Kind):
                    args = link.args if isinstance(link, Link) else [link.subject]
                    pairs = zip(variables_in(*args), self.language.head, strict=False)
                    table = table.where(np.logical_or.reduce([table[arg] != table[own] for arg, own in pairs]))
            self._keep_table(component, table)
        assert component.table is not None
        return component.table

    def _keep_table(self, component: Component, table: Bindings) -> None:
        forgettable = [variable for variable in component.sorts if variable not in self._root.sorts][:-1]
        self.refinement_work += len(table) * len(table.columns)
        while len(table) > self._room(component) and forgettable:
            self.language.hit_limit(_TOO_MANY_MATCHES)
            oldest = forgettable.pop(0)
            component.sorts = {variable: sort for variable, sort in component.sorts.items() if variable != oldest}
            table = table.only(component.sorts).without_repeats()
        component.table = table

    def _room(self, component: Component) -> int:
        """A component may keep as many matches as its parent, so that a one-to-many link can be built on."""
        inherited = component.parent.table if component.parent else None
        return max(self._max_rows, len(inherited or ()))

    def _together(self, first: int, second: int) -> Component:
        """Two components as one, so that a link between them can be found."""
        one, other = self.components[first], self.components[second]
        left, right = self._table(one), self._table(other)
        conditions, renaming = other.apart(list(self._root.sorts), f"p{second}")
        sorts = one.sorts | {renaming[variable]: sort for variable, sort in other.sorts.items()}
        component = Component(
            one, conditions, sorts, one.bits + other.bits, one.size + other.size, one.variables + other.variables
        )
        starts = right.goals.searchsorted(left.goals)
        counts = right.goals.searchsorted(left.goals, "right") - starts
        if counts.sum() > 2 * self._max_rows:
            self.language.hit_limit(_TOO_MANY_MATCHES)
            counts *= 0
        rows, partners = ranges(starts, counts)
        columns = {renaming[variable]: nodes[partners] for variable, nodes in right.columns.items()}
        self._keep_table(component, left.take(rows).plus(columns))
        return component

    def _expand(self, component: Component) -> None:
        table = self._table(component)
        sums = sorted(int(nodes @ (nodes + table.goals)) for nodes in table.columns.values())
        if not len(table) or (key := (len(table), int(table.goals.sum()), *sums)) in self._seen_tables:
            return
        self._seen_tables.add(key)
        expansion = Expansion(self._mode_table, self.scorer, self.tuning, component, table)
        room = max(MAX_WORK, 2 * self.language.effort.work - self.work)

        def may_go_on(_: object) -> bool:
            if expansion.work > room:
                self.language.hit_limit("one step of the search was too large to finish")
            return expansion.work <= room and (component is self._root or not self.budget.is_spent)

        batches = (batch for refiner in self._refiners for batch in refiner(expansion))
        allowed = (batch for batch in batches if expansion.may_negate or not batch.negates)
        packed = Packed(self.components, takewhile(may_go_on, allowed))
        self.refinement_work += expansion.work + packed.cells // 8 + 3000 * len(packed.batches)
        true_positives = np.bitwise_count(packed.covers & self.combiner.classes[0]).sum(axis=1, dtype=int)
        covered = np.bitwise_count(packed.covers).sum(axis=1, dtype=int)
        is_kept = self._worth_keeping(packed, component, true_positives, covered)
        self.components.add(component, packed, is_kept.nonzero()[0])
        if self._may_negate(component):
            shortest = 1 if self.index.has_scene_facts else 2
            sizes = range(shortest - component.size, self.tuning.max_negated_length - component.size + 1)
            is_group = packed.where(lambda batch: batch.variables and not batch.quantifies and batch.size in sizes)
            is_kept |= _worth_negating(packed.owners, covered - 3 * true_positives)
            self.components.add(component, packed, (is_group & is_kept).nonzero()[0], GROUP_NEGATION_BITS)

    def _may_negate(self, component: Component) -> bool:
        has_recursion = any(
            role.name == self.language.concept for roles in self.language.roles.values() for role in roles
        )
        is_complement = self.language.may_negate_groups and not self.index.has_unknowns and not has_recursion
        return self.scorer.has_negatives and is_complement and component.size < 2

    def _worth_keeping(self, packed: Packed, component: Component, true_positives: Ints, covered: Ints) -> Mask:
        """The lines that cover enough positives to pay; the most discriminating, if they are many."""
        positives, limit = (
            self.scorer.positives,
            self.language.effort.kept_components * (8 if component.size == 0 else 1),
        )
        is_kept: Mask = true_positives >= min(2, positives // 20 + 1)
        if np.count_nonzero(is_kept) > limit:
            self.language.widths.add(f"{self.language.effort.kept_components:,} new conditions")
            scores = (true_positives - covered * positives / self.index.size) / np.sqrt(
                covered + 1
            ) + true_positives / positives
            is_opening = packed.where(lambda batch: batch.opens and batch.size <= 1 and batch.variables > 0)
            scores[is_opening] = np.inf
            is_kept &= is_opening | (scores > np.sort(scores[is_kept])[-limit - 1])
        return is_kept

    def _can_run(self, body: Body) -> bool:
        """Links are entered only by their inputs, so nothing but the head's outputs can be used too early."""
        return not self.language.has_outputs or running_order(self.rule(body), self.language.bias) is not None


def _worth_negating(owners: Ints, excluded: Ints) -> Mask:
    """Of each batch, the two lines that most favour the negatives. The best cover no positive, and so are not kept."""
    is_best = np.zeros(len(owners), bool)
    is_best[np.lexsort((-excluded, owners))] = places_in_run(owners) < 2
    return is_best & (excluded > 1)
