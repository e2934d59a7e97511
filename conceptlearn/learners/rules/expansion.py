"""A component that is being refined: its matches, and the links that can be followed from them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Link, link, variables
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.components import Addition, Component
from conceptlearn.learners.rules.effort import MAX_MATCHES
from conceptlearn.learners.rules.language_bias import Role, Sort
from conceptlearn.learners.rules.mdl import BACKWARD_BITS, CONDITION_BITS, Scorer
from conceptlearn.learners.rules.modes import ModeTable, Scope
from conceptlearn.learners.rules.tuning import Tuning
from conceptlearn.matching.arrays import Ints, Mask, run_starts
from conceptlearn.matching.bindings import Bindings


class LinkUse(NamedTuple):
    """A mode of a link, with its matches: `rows` of the component's table, and the link's `facts`."""

    role: Role
    args: tuple[Variable | None, ...]
    fresh: tuple[int, ...]
    waits: bool
    is_own: bool
    rows: Ints
    facts: Ints

    @property
    def extra_bits(self) -> float:
        return BACKWARD_BITS if self.args[0] is None else 0

    def nodes(self, position: int) -> Ints:
        return self.role.relation.columns[position].take(self.facts)

    def built(
        self, names: Iterator[Variable], given: dict[int, Variable] | None = None
    ) -> tuple[Addition, list[Variable]]:
        args = [arg or (given or {}).get(at) or next(names) for at, arg in enumerate(self.args)]
        links = (link(self.role.name, *args),) if self.role.name else ()
        return (links, {args[at]: self.role.sorts[at] for at in self.fresh}), args


End = tuple[LinkUse, int]
"""A link, and the position of one of its new variables."""


class Expansion:
    """What every refiner reads. `table` has the component's matches, and refiners add what they do to `work`."""

    def __init__(
        self, mode_table: ModeTable, scorer: Scorer, tuning: Tuning, component: Component, table: Bindings
    ) -> None:
        self._mode_table, self.language = mode_table, (language := mode_table.language)
        self.component, self.table, self.positives, self.tuning = component, table, scorer.positives, tuning
        self.starts = run_starts(table.goals)
        self.covered = table.goals[self.starts]
        self.nodes = {variable: table[variable] for variable in component.sorts}
        self.own = [v for v in component.sorts if component.parent is None or v not in language.head_sorts]
        self._scope = Scope(
            tuple(component.sorts.items()), tuple(self.own), language.max_variables - component.variables
        )
        self.conditions = component.conditions
        self.bits = CONDITION_BITS + language.link_bits
        self.work = len(table) * len(self.nodes)
        # An object that only a `not` or a count mentions would belong to it, so it is first given something else.
        mentioned = {*language.head_sorts, *(v for c in component.conditions for v in variables(c))}
        self.may_negate = scorer.has_negatives and mentioned.issuperset(component.sorts)

    @cached_property
    def links(self) -> list[LinkUse]:
        return [use for variable in self.own for use in self.link_uses(variable)]

    @property
    def ready_links(self) -> list[LinkUse]:
        """Those whose inputs all have values."""
        return [use for use in self.links if not use.waits]

    @cached_property
    def ends(self) -> list[End]:
        """The new variables of the links, and of links from the head that lead to the same sorts."""
        sorts = {use.role.sorts[at] for use in self.links for at in use.fresh}
        from_head = [use for v in self.component.sorts if v not in self.own for use in self.link_uses(v, sorts)]
        return [(use, at) for use in (*self.links, *from_head) for at in use.fresh if use.role.name]

    def is_amount(self, variable: Variable) -> bool:
        links = (one for one in self.conditions if isinstance(one, Link))
        places = (((one.name, len(one.args)), one.args.index(variable)) for one in links if variable in one.args)
        return self.language.is_amount(self.component.sorts[variable], () if variable in self.language.head else places)

    def leads_to_amount(self, use: LinkUse, position: int) -> bool:
        return self.language.is_amount(use.role.sorts[position], [((use.role.name, len(use.args)), position)])

    def is_plain_attribute(self, use: LinkUse) -> bool:
        """Whether the link's values are traits of its subject already, but for the rare ones."""
        return use.role.is_attribute and not self.language.index.knowledge

    def examples_of(self, use: LinkUse) -> Ints:
        """The example of each of the link's matches."""
        return self.table.goals.take(use.rows)

    def in_braces(self, use: LinkUse) -> LinkUse:
        """The link as it matches inside a `not` or a count, where no new variable is the example itself."""
        if not use.role.leads_to_example or not use.fresh:
            return use
        kept = np.logical_and.reduce([use.nodes(at) >= self.language.index.size for at in use.fresh])
        return use._replace(rows=use.rows[kept], facts=use.facts[kept])

    def new_variables(self) -> Iterator[Variable]:
        return (Variable(f"v{number}") for number in range(self.component.variables, self.component.variables + 99))

    def by_example(self, rows: Sequence[Mask] | Mask) -> Mask:
        held: Mask = np.array(rows, bool)
        return np.logical_or.reduceat(held, self.starts, axis=1) if len(self.starts) < len(self.table) else held

    def link_uses(self, variable: Variable, towards: set[Sort] | None = None) -> Iterator[LinkUse]:
        """Each link that is best entered by this variable. With `towards`, only those that lead to such sorts."""
        nodes, goals = self.nodes[variable], self.table.goals
        for role, modes in self._mode_table.of(self._scope, variable):
            if towards is not None:
                modes = [one for one in modes if any(role.sorts[at] in towards for at in one.fresh)]
            hits = role.relation.find({role.position: nodes}, goals) if modes else []
            count = sum([int(np.add.reduce(hit.counts)) for hit in hits])
            if count > self._max_matches(role):
                self.language.too_wide.add(role.name)
                continue
            if not count:
                continue
            self.work += count * len(modes) + 2000
            rows, facts = _in_order([hit.pairs() for hit in hits])
            if role.name == self.language.concept:
                rows, facts = self._not_itself(role, rows, facts)
            agreeing: dict[tuple[int, Variable], Mask] = {}
            for args, fresh, waits, is_own, bound in modes if len(rows) else ():
                if not bound:
                    yield LinkUse(role, args, fresh, waits, is_own, rows, facts)
                    continue
                for at, arg in bound:
                    if (at, arg) not in agreeing:
                        agreeing[at, arg] = role.relation.columns[at].take(facts) == self.nodes[arg].take(rows)
                (kept,) = reduce(and_, map(agreeing.__getitem__, bound)).nonzero()
                if len(kept):
                    yield LinkUse(role, args, fresh, waits, is_own, rows.take(kept), facts.take(kept))

    def _max_matches(self, role: Role) -> int:
        """A link from a parent to its own rows is followed however many they are. One back through a hub is not.

        The first kind starts from one match an example, and leads to a new sort of thing.
        """
        effort, rows = self.language.effort, len(self.table)
        others = {sort for at, sort in enumerate(role.sorts) if at != role.position}
        if rows == len(self.covered) and others.isdisjoint(self.component.sorts.values()):
            return max(MAX_MATCHES, len(role.relation))
        return max(min(effort.matches, effort.fan_out * rows + 2000), len(role.relation), rows)

    def _not_itself(self, role: Role, rows: Ints, facts: Ints) -> tuple[Ints, Ints]:
        """An example is no evidence for itself."""
        pairs = zip(role.relation.columns, self.language.head, strict=True)
        other = np.logical_or.reduce(
            [column.take(facts) != self.table[variable].take(rows) for column, variable in pairs]
        )
        return rows[other], facts[other]


def _in_order(pairs: list[tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
    if len(pairs) == 1:
        return pairs[0]
    rows, facts = (np.concatenate(component) for component in zip(*pairs, strict=True))
    order = np.argsort(rows, kind="stable")
    return rows[order], facts[order]
