"""The search: assemble the best program from the parts so far, expand the parts that it points to, and again."""

from __future__ import annotations

from itertools import takewhile, zip_longest

import numpy as np

from conceptlearn.core.conditions import Comparison, Condition, Kind, Link, predicates, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT
from conceptlearn.learners.rules.beam_search import Body, Lead, Shape
from conceptlearn.learners.rules.combine import Combiner, Program
from conceptlearn.learners.rules.components import Components, Packed, Part
from conceptlearn.learners.rules.directions import running_order
from conceptlearn.learners.rules.effort import MAX_WORK
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.mdl import GROUP_DENIAL_BITS, Scorer
from conceptlearn.learners.rules.modes import Entries
from conceptlearn.learners.rules.refinement import Expansion
from conceptlearn.matching.arrays import Ints, Mask, places_in_run, ranges
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import extensions, heads
from conceptlearn.matching.planner import meets
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

_SHORTENING_WORK = 2_000_000
"""An exact program can only get shorter. That is worth as much work as found it, and this much more."""

_OVERTIME = 3
"""While each round makes the program much better, the search goes on to so many times its limit of work."""

_PATIENCE = 3
_DEEPER = 4
_MANY_RULES = 5
_MUCH_BETTER = 0.9
_LEADS_A_ROUND = 10
_OPENINGS_A_ROUND = 6
_MAX_DENIED_LENGTH = 3
_TOO_MANY_MATCHES = "some conditions had too many matches to be extended in every way"


class RuleSearch:
    """`best` is always the best program so far."""

    def __init__(self, language: LanguageBias, scorer: Scorer, budget: Budget) -> None:
        self.language, self.scorer, self.budget, self.index = language, scorer, budget, language.index
        self.parts = Components(self.index.size)
        members = np.zeros((3, self.index.size), bool)
        for line, examples in zip(members, scorer.classes, strict=True):
            line[examples] = True
        shape = Shape(
            language.head,
            language.most_conditions,
            language.most_variables,
            language.bias.max_clauses or language.effort.rules,
        )
        shape = shape._replace(width=language.effort.beam, is_relational=True, can_run=self._can_run)
        self.assembler = Combiner(self.parts, scorer, self.parts.packed(members), shape)
        self.best: Program = min(self.assembler.program([]), self.assembler.program([()]))
        self.root = Part(None, (), dict(language.head_sorts))
        self.root.table = heads(self.index, Description(language.head, (), of_scene=False))
        self._entries = Entries(language)
        self._most_rows = max(4000, language.effort.rows * self.index.size)
        self._expanded: set[object] = set()
        self._work = 0
        self.steps: list[Step] = []
        self.is_out_of_work = False
        self.was_gaining = False
        """Whether the program was still getting much better when the work ran out."""
        self.idle_rounds = 0
        """The rounds without a gain after which the search gave up, if it did."""
        # What is absent from every positive says nothing until some negatives have it.
        self._has_negatives = scorer.negatives > 2 or (scorer.negatives > 0 and not scorer.strangers)

    @property
    def work(self) -> int:
        return self._work + self.assembler.work

    @property
    def errors(self) -> int:
        return self.assembler.errors(self.best.bodies)

    def run(self, most_work: int = 0) -> None:
        """Unless `most_work` is given, the language's effort says how much."""
        effort = self.language.effort
        most_work = most_work or effort.work
        self._expand(self.root)
        self.parts.close_round()
        classes = self._classes()
        idle, rounds, enough, work_at_gain = 0, 0, most_work, 0
        while len(self.parts) and not self.budget.is_spent:
            before = self.best.bits
            is_strict = rounds % 2 == 0 or not (self.errors or self.scorer.strangers)
            self.best, leads = self.assembler.revised(self.best, 1000 if is_strict else 2, self.budget.is_left)
            self.best, more = self.assembler.by_class(self.best, classes)
            leads += more
            errors = self.errors
            is_wanting = errors > 0 or self._is_a_list()
            self._deepen()
            self.budget.tell(f"{len(self.best.bodies)} rules, {errors} errors, {len(self.parts):,} parts tried")
            idle, rounds = 0 if self.best.bits < before - 1 else idle + 1, rounds + 1
            if not idle:
                enough = most_work if is_wanting else min(most_work, 2 * self.work + _SHORTENING_WORK)
                work_at_gain = self.work
            is_persisting = is_wanting and self.work < work_at_gain + effort.idle_work
            if idle >= self._patience(is_wanting, most_work) and not is_persisting:
                self.idle_rounds = idle
                return
            # The first round always gains, since it starts from no rule.
            is_gaining = errors > 0 and rounds > 1 and self.best.bits < _MUCH_BETTER * before
            if self.work > enough and is_gaining and self.work < _OVERTIME * most_work:
                enough = self.work + most_work // 2
            if self.work > enough:
                if errors and not is_strict:
                    self.best = self.assembler.revised(self.best, 1000, self.budget.is_left)[0]
                self.is_out_of_work, self.was_gaining = self.errors > 0, is_gaining
                return
            chosen = [
                *self._chosen(leads),
                *self._openings(3 * _OPENINGS_A_ROUND if rounds == 1 else _OPENINGS_A_ROUND),
            ]
            if not chosen:
                return
            for numbers in chosen:
                if not self.budget.is_spent and self.work < enough * 1.2:
                    self._expand(self.parts[numbers[0]] if len(numbers) == 1 else self._together(*numbers))
            self.parts.close_round()

    def _classes(self) -> list[int]:
        """The parts that put a constant in the head."""
        if len(self.language.head) < 2 or not self.language.is_constant.any():
            return []
        short = np.flatnonzero((self.parts.sizes == 1) & (self.parts.variables == 0) & ~self.parts.is_twin).tolist()
        said = ((number, self.parts[number].added[0]) for number in short)
        return [n for n, c in said if isinstance(c, Comparison) and c.sign == "=" and not variables_in(c.right)]

    def _is_a_list(self) -> bool:
        """Whether the program does little more than list its cases. A short rule for them all may yet be found."""
        return len(self.best.bodies) >= _MANY_RULES and self.best.bits > self.assembler.program([]).bits / 4

    def _deepen(self) -> None:
        """The beam joins only a few parts, unless the best program shows that more may pay."""
        shape = self.assembler.shape
        if any(len(body) >= shape.depth for body in self.best.bodies):
            self.assembler.shape = shape._replace(depth=shape.depth + _DEEPER)

    def _patience(self, is_wanting: bool, most_work: int) -> int:
        """How many rounds may pass without a gain: more while the program is wanting, and while rounds are cheap."""
        if is_wanting:
            return 2 * _PATIENCE if self.work < most_work // 10 else _PATIENCE
        if self.scorer.strangers:
            return _PATIENCE
        return 2 if self.work < most_work // 20 else 1

    def _chosen(self, leads: list[list[Lead]]) -> list[Body]:
        """The best lead of each search in turn. Every third is a pair, where there are any."""
        chosen: dict[Body, None] = {}
        for length, count in (1, _LEADS_A_ROUND), (2, 0 if self.language.only_trees else _LEADS_A_ROUND // 3):
            ranked = ([lead for lead in sorted(found, reverse=True) if len(lead.parts) == length] for found in leads)
            in_turn = (lead.parts for rank in zip_longest(*ranked) for lead in rank if lead)
            fresh = (parts for parts in dict.fromkeys(in_turn) if parts not in self._expanded and self._can_grow(parts))
            chosen |= dict.fromkeys(parts for _, parts in zip(range(count), fresh, strict=False))
        self._expanded.update(chosen)
        self.parts.is_open[[parts[0] for parts in chosen if len(parts) == 1]] = False
        return list(chosen)

    def _can_grow(self, numbers: Body) -> bool:
        can = all(self.parts[number].sorts.keys() - self.root.sorts.keys() for number in numbers)
        self.parts.is_open[numbers[0]] &= can or len(numbers) > 1
        return can

    def _openings(self, count: int) -> list[Body]:
        """The shortest parts that are still unexpanded, whatever they gain: some steps pay only later."""
        parts = self.parts
        numbers = np.flatnonzero(parts.is_open & (parts.variables > 0))
        found = self.assembler.counts(parts.covers[:, numbers], self.assembler.everything)[0]
        order = np.argsort(parts.bits[numbers] - 4 * np.log2(found + 0.5), kind="stable")
        parts.is_open[numbers[order[:count]]] = False
        return [(int(number),) for number in numbers[order[:count]]]

    def _table(self, part: Part) -> Bindings:
        """The part's matches. Where they are too many, its oldest variables are forgotten."""
        if part.table is None and part.parent is not None:
            table = self._table(part.parent)
            fresh = [variable for variable in part.sorts if variable not in part.parent.sorts]
            if fresh:
                is_in_scene = not any(isinstance(condition, Link) for condition in part.added)
                table = extensions(
                    self.index, table, part.added, fresh, False, is_in_scene and len(part.parent.sorts) < 2
                )
                table = table.take(np.argsort(table.goals, kind="stable"))
            else:
                table = table.where(meets(self.index, table, part.added, possibly=False))
            for link in part.added:
                if self.language.concept in predicates([link]) and isinstance(link, Link | Kind):
                    args = link.args if isinstance(link, Link) else [link.subject]
                    pairs = zip(variables_in(*args), self.language.head, strict=False)
                    table = table.where(np.logical_or.reduce([table[arg] != table[own] for arg, own in pairs]))
            self._keep_table(part, table)
        assert part.table is not None
        return part.table

    def _keep_table(self, part: Part, table: Bindings) -> None:
        forgettable = [variable for variable in part.sorts if variable not in self.root.sorts][:-1]
        self._work += len(table) * len(table.columns)
        while len(table) > self._room(part) and forgettable:
            self.language.limits[_TOO_MANY_MATCHES] = None
            oldest = forgettable.pop(0)
            part.sorts = {variable: sort for variable, sort in part.sorts.items() if variable != oldest}
            table = table.only(part.sorts).without_repeats()
        part.table = table

    def _room(self, part: Part) -> int:
        """A part may keep as many matches as its parent, so that a link with many rows a parent can be built on."""
        inherited = part.parent.table if part.parent else None
        return max(self._most_rows, len(inherited or ()))

    def _together(self, first: int, second: int) -> Part:
        """Two parts as one, so that a link between them can be found."""
        one, other = self.parts[first], self.parts[second]
        left, right = self._table(one), self._table(other)
        conditions, renaming = other.apart(list(self.root.sorts), f"p{second}")
        sorts = one.sorts | {renaming[variable]: sort for variable, sort in other.sorts.items()}
        part = Part(
            one, conditions, sorts, one.bits + other.bits, one.size + other.size, one.variables + other.variables
        )
        starts = right.goals.searchsorted(left.goals)
        counts = right.goals.searchsorted(left.goals, "right") - starts
        if counts.sum() > 2 * self._most_rows:
            self.language.limits[_TOO_MANY_MATCHES] = None
            counts *= 0
        rows, partners = ranges(starts, counts)
        columns = {renaming[variable]: nodes[partners] for variable, nodes in right.columns.items()}
        self._keep_table(part, left.take(rows).plus(columns))
        return part

    def _expand(self, part: Part) -> None:
        table = self._table(part)
        sums = sorted(int(nodes @ (nodes + table.goals)) for nodes in table.columns.values())
        if not len(table) or (key := (len(table), int(table.goals.sum()), *sums, None)) in self._expanded:
            return
        self._expanded.add(key)
        expansion = Expansion(self._entries, part, table, self.scorer.positives, self._has_negatives)
        room = max(MAX_WORK, 2 * self.language.effort.work - self.work)

        def may_go_on(_: object) -> bool:
            if expansion.work > room:
                self.language.limits["one step of the search was too large to finish"] = None
            return expansion.work <= room and (part is self.root or not self.budget.is_spent)

        packed = Packed(self.parts, takewhile(may_go_on, expansion.offers()))
        self._work += expansion.work + packed.cells // 8 + 3000 * len(packed.offers)
        found = np.bitwise_count(packed.covers & self.assembler.classes[0]).sum(axis=1, dtype=int)
        covered = np.bitwise_count(packed.covers).sum(axis=1, dtype=int)
        is_kept = self._worth_keeping(packed, part, found, covered)
        self.parts.add(part, packed, is_kept.nonzero()[0])
        if self._may_deny(part):
            sizes = range((1 if self.index.has_scene_facts else 2) - part.size, _MAX_DENIED_LENGTH - part.size + 1)
            is_group = packed.where(lambda offer: offer.variables and not offer.quantifies and offer.size in sizes)
            is_kept |= _worth_denying(packed.owners, covered - 3 * found)
            self.parts.add(part, packed, (is_group & is_kept).nonzero()[0], GROUP_DENIAL_BITS)

    def _may_deny(self, part: Part) -> bool:
        has_recursion = any(
            role.name == self.language.concept for roles in self.language.roles.values() for role in roles
        )
        return self._has_negatives and not self.index.has_unknowns and not has_recursion and part.size < 2

    def _worth_keeping(self, packed: Packed, part: Part, found: Ints, covered: Ints) -> Mask:
        """The lines that cover enough positives to pay; the most telling, if they are many."""
        positives, most = self.scorer.positives, self.language.effort.kept_parts * (8 if part.size == 0 else 1)
        is_kept: Mask = found >= min(2, positives // 20 + 1)
        if np.count_nonzero(is_kept) > most:
            self.language.widths.add(f"{self.language.effort.kept_parts:,} new conditions")
            scores = (found - covered * positives / self.index.size) / np.sqrt(covered + 1) + found / positives
            is_opening = packed.where(lambda offer: offer.opens and offer.size <= 1 and offer.variables > 0)
            scores[is_opening] = np.inf
            is_kept &= is_opening | (scores > np.sort(scores[is_kept])[-most - 1])
        return is_kept

    def _can_run(self, body: Body) -> bool:
        """Links are entered only by their inputs, so nothing but the head's outputs can be used too early."""
        return not self.language.has_outputs or running_order(self.rule(body), self.language.bias) is not None

    def rule(self, body: Body) -> Rule:
        head = [*self.language.head, IT]
        conditions: list[Condition] = []
        for at, number in enumerate(body):
            conditions += self.parts[number].apart(head, f"r{at}")[0]
        return Rule(self.language.concept, self.language.head, tuple(conditions))


def _worth_denying(owners: Ints, excluded: Ints) -> Mask:
    """Of each offer, the two lines that most favour the negatives. The best cover no positive, and so are not kept."""
    is_best = np.zeros(len(owners), bool)
    is_best[np.lexsort((-excluded, owners))] = places_in_run(owners) < 2
    return is_best & (excluded > 1)
