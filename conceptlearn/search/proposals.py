"""Every way to specialize a draft by one step, with about how many examples each would keep.

The counts come from a few passes over the draft's table, whatever the number of proposals. They may
be too high, never too low; the matcher has the last word on those that a search takes up.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import (
    Compared,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    Sign,
    Test,
    substituted,
    variables,
    variables_in,
)
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.matching.arrays import Floats, Ints, Mask, distinct_rows, run_starts
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import WORLD, Relation
from conceptlearn.search.draft import Draft, Refinement
from conceptlearn.search.traits import SUBJECT, Traits, denial

MOST_OBJECTS = 12
"""How many objects a search adds to a description."""

_MOST_CUTS = 12
_NEW = -1
_COSTS = {"link": 0.3, "trait": 0.3, "object": 0.6, "threshold": 1.2, "no link": 1.6, "denial": 2.0, "count": 2.5}


class Proposals(NamedTuple):
    """A family of proposals: `kept` has a row of positives and a row of negatives, and `build` makes one."""

    family: str
    kept: Floats
    surprise: Floats
    cost: Floats
    build: Callable[[int], tuple[Condition, tuple[Variable, ...]]]

    @property
    def stage(self) -> int:
        return {"link": 0, "component": 0, "trait": 1}.get(self.family, 2)

    def refinement(self, at: int) -> Refinement:
        condition, fresh = self.build(at)
        return Refinement((condition,), fresh, float(self.surprise[at]), float(self.cost[at]), self.stage)


class Proposer:
    def __init__(self, index: Index, positive: Mask, counting: bool = False) -> None:
        self.index = index
        self.labels: Floats = np.array([positive, ~positive], float)
        self.traits = traits = Traits(index, positive, counting)
        self._trait_number = {trait: at for at, trait in enumerate(traits.stated)}
        objects = index.scene_objects
        everything = traits.unpacked(traits.bits[traits.slots(index.objects.columns[0], index.objects.scenes)])
        self._sample = everything[:: len(everything) // 4096 + 1, : traits.asserted]
        self._own = traits.unpacked(traits.bits[: index.size])[:, : traits.asserted]
        self._in_scene = np.zeros((index.size, traits.asserted), np.int64)
        if len(objects):
            starts = run_starts(objects.scenes)
            held = everything[len(everything) - len(objects) :, : traits.asserted]
            self._in_scene[objects.scenes[starts]] = np.add.reduceat(held, starts, dtype=np.int64)
        measured = traits.extremes[np.isfinite(traits.extremes[:, :-2]).any(axis=1) | (len(traits.scales) < 2)]
        self._amounts = measured[:: len(measured) // 512 + 1]
        self._shares: dict[tuple[bool, frozenset[int]], Floats] = {}
        self._is_about_object = np.array([SUBJECT in variables(trait) for trait in traits.stated], bool)
        self._is_identity = np.array([isinstance(trait, Comparison) for trait in traits.stated], bool)
        self._denial_costs = np.array([_COSTS["count" if isinstance(t, Count) else "denial"] for t in traits.stated])
        self._objects_a_scene = max(1, len(objects) / max(1, index.size) + len(index.objects) - len(objects))
        self._roles, self._incidence = _incidence(index)
        self._degrees = np.bincount(self._incidence.columns[1], minlength=len(self._roles)) / (len(index.objects) or 1)

    def proposals(self, draft: Draft) -> Iterator[Proposals]:
        if not len(draft.table):
            return
        table, traits = draft.table, self.traits
        subjects, scenes = [IT, *draft.variables], table.scenes
        nodes = np.array([table[subject] for subject in subjects])
        slots = traits.slots(nodes.ravel(), np.tile(scenes, len(subjects))).reshape(nodes.shape)
        labels = self.labels[:, draft.covered]
        present = traits.unpacked(np.bitwise_or.reduceat(traits.bits[slots], draft.starts, axis=1))
        yield from self._traits(draft, subjects, present, labels)
        if draft.added_objects < MOST_OBJECTS:
            yield self._objects(draft, present, labels)
            yield self._components(draft, labels)
        if traits.scales:
            reach = np.maximum.reduceat(traits.extremes[slots], draft.starts, axis=1)
            yield self._thresholds(subjects, reach, labels)
        if draft.variables and self._roles:
            yield from self._links(draft, nodes[1:], scenes, labels)

    def shares(self, subject: Term, conditions: tuple[Condition, ...]) -> Floats:
        """For each trait, the share that has it among the things that meet the subject's conditions."""
        own = (c for c in conditions if isinstance(c, Kind | Test) and c.subject == subject)
        numbers = (self._trait_number.get(substituted(c, {subject: SUBJECT})) for c in own)  # type: ignore[dict-item]
        key = subject == IT, frozenset(number for number in numbers if number is not None)
        if key not in self._shares:
            sample = self._own if key[0] else self._sample
            sample = sample[sample[:, sorted(key[1])].all(axis=1)]
            self._shares[key] = (sample.sum(axis=0) + 0.5) / (len(sample) + 0.5)
        return self._shares[key]

    def _traits(self, draft: Draft, subjects: list[Variable], present: Mask, labels: Floats) -> Iterator[Proposals]:
        stated, asserted = self.traits.stated, self.traits.asserted
        kept = np.moveaxis(labels.astype(np.float32) @ present.astype(np.float32), 1, 0).astype(float)
        holds, fails = kept[:, :, : len(stated)], kept[:, :, len(stated) :]
        useful = holds.sum(axis=0) * fails.sum(axis=0) > 0
        useful[1:] &= self._is_about_object
        head = variables_in(*draft.head)
        for at, subject in enumerate(subjects):
            if subject == IT or (subject in head and draft.stands_for_objects(subject)):
                useful[at] &= ~self._is_identity
        surprise = -np.log([self.shares(subject, draft.conditions) for subject in subjects])
        who, what = np.nonzero(useful[:, :asserted])
        yield Proposals(
            "trait",
            holds[:, who, what],
            np.where(self._is_identity[what], 0, surprise[who, what]),
            np.full(len(who), _COSTS["trait"]),
            lambda at: (_said_of(stated[what[at]], subjects[who[at]], draft), ()),
        )
        whom, denied = np.nonzero(useful)
        yield Proposals(
            "denial",
            fails[:, whom, denied],
            np.zeros(len(whom)),
            self._denial_costs[denied],
            lambda at: (denial(_said_of(stated[denied[at]], subjects[whom[at]], draft)), ()),
        )

    def _objects(self, draft: Draft, present: Mask, labels: Floats) -> Proposals:
        """One more object of the scene, with a trait and no link."""
        stated, asserted = self.traits.stated, self.traits.asserted
        taken = (~present[1:, :, len(stated) : len(stated) + asserted]).sum(axis=0)
        spare = self._in_scene[draft.covered] - (0 if self.index.has_world else taken)
        what = np.flatnonzero(self._is_about_object[:asserted] & (spare > 0).any(axis=0))
        fresh = draft.fresh_variables(1)
        return Proposals(
            "object",
            labels @ (spare[:, what] > 0),
            -np.log(self._in_scene.mean(axis=0)[what]),
            np.full(len(what), _COSTS["object"]),
            lambda at: (_said_of(stated[what[at]], fresh[0], draft), fresh),
        )

    def _components(self, draft: Draft, labels: Floats) -> Proposals:
        """A link between objects that are all new."""
        links = [(name, arity) for name, arity, position in self._roles if position == 0]
        facts = np.zeros((self.index.size, len(links)))
        for at, (name, arity) in enumerate(links):
            scenes = self.index.relation(name, arity).scenes
            facts[:, at] = np.bincount(scenes[scenes != WORLD], minlength=self.index.size)
        used = [sum(isinstance(c, Link) and c.name == name for c in draft.conditions) for name, _ in links]

        def build(at: int) -> tuple[Condition, tuple[Variable, ...]]:
            fresh = draft.fresh_variables(links[at][1])
            return Link(links[at][0], fresh), fresh

        surprise = -np.log(np.maximum(facts.mean(axis=0), 1e-9))
        costs = np.full(len(links), _COSTS["link"])
        return Proposals("component", labels @ (facts[draft.covered] > used), surprise, costs, build)

    def _thresholds(self, subjects: list[Variable], reach: Floats, labels: Floats) -> Proposals:
        """Bounds at some of the positives' own amounts, always with the one that keeps them all."""
        reach = np.moveaxis(reach, 1, 0).reshape(reach.shape[1], -1)
        sides = np.flatnonzero(np.isfinite(reach).any(axis=0))
        ordered = np.sort(reach[labels[0] > 0][:, sides], axis=0)
        picks = np.unique(np.linspace(0, len(ordered) - 1, _MOST_CUTS, endpoint=False, dtype=int))
        cuts = ordered[picks] if len(ordered) else ordered
        fresh = np.isfinite(cuts)
        fresh[1:] &= cuts[1:] != cuts[:-1]
        bounds, which = cuts[fresh], sides[np.nonzero(fresh)[1]]

        def build(at: int) -> tuple[Condition, tuple[Variable, ...]]:
            subject, column = divmod(int(which[at]), 2 * len(self.traits.scales))
            attribute, scale = self.traits.scales[column // 2]
            sign: Sign = "<=" if column % 2 else ">="
            bound = self.index.symbols.term_at(scale, -bounds[at] if column % 2 else bounds[at])
            if attribute is None:
                return Comparison(subjects[subject], sign, bound), ()
            return Test(subjects[subject], attribute, Compared(sign, bound)), ()

        # Of the things that have such an amount, the share that a bound lets through: a wide one is likely luck.
        amounts = self._amounts[:, which % self._amounts.shape[1]]
        share = ((amounts >= bounds).sum(axis=0) + 1) / (np.isfinite(amounts).sum(axis=0) + 1)
        costs = _COSTS["threshold"] + 3 * share**8
        return Proposals("threshold", labels @ (reach[:, which] >= bounds), np.zeros(len(bounds)), costs, build)

    def _links(self, draft: Draft, nodes: Ints, scenes: Ints, labels: Floats) -> Iterator[Proposals]:
        """Links from the draft's objects to each other or to new ones, and the absence of the first sort."""
        rows, patterns = self._incident_links(nodes, scenes)
        first, codes = distinct_rows(list(patterns))
        examples = len(draft.covered)
        places = np.searchsorted(draft.covered, draft.table.goals)[rows]
        counts = np.bincount(codes * examples + places, minlength=len(first) * examples).reshape(-1, examples)
        patterns = patterns[:, first]
        arities = np.array([arity for _, arity, _ in self._roles])[patterns[0]]
        news = ((patterns[1:] == _NEW) & (np.arange(len(patterns) - 1)[:, None] < arities)).sum(axis=0)
        lacking = counts < np.diff(draft.starts, append=len(draft.table))
        chance = self._degrees[patterns[0]] / self._objects_a_scene ** (arities - 1 - news)
        room = MOST_OBJECTS - draft.added_objects
        denied = np.flatnonzero((news == 0) & lacking.any(axis=1))

        def asking(family: str, asked: Ints) -> Proposals:
            return Proposals(
                family,
                labels @ (counts[asked] > 0).T,
                -np.log(chance[asked]),
                np.full(len(asked), _COSTS["link"]),
                lambda at: self._link(patterns[:, asked[at]], draft.variables, draft.fresh_variables(news[asked[at]])),
            )

        yield asking("link", np.flatnonzero(np.where(news == 0, lacking.any(axis=1), news <= room)))
        yield asking("held link", np.flatnonzero((news == 0) & ~lacking.any(axis=1)))
        yield Proposals(
            "no link",
            labels @ lacking[denied].T,
            np.zeros(len(denied)),
            np.full(len(denied), _COSTS["no link"]),
            lambda at: (Not((self._link(patterns[:, denied[at]], draft.variables, ())[0],)), ()),
        )

    def links_among(self, table: Bindings) -> Iterator[tuple[int, Link]]:
        """Each link between the objects of a row, with the row's number."""
        if table.columns and self._roles and len(table):
            rows, patterns = self._incident_links(np.array(list(table.columns.values())), table.scenes)
            for row, pattern in zip(rows.tolist(), patterns.T, strict=True):
                if _NEW not in pattern[1 : self._roles[pattern[0]][1] + 1]:
                    yield row, self._link(pattern, list(table.columns), ())[0]

    def _incident_links(self, nodes: Ints, scenes: Ints) -> tuple[Ints, Ints]:
        """For each fact about an object in `nodes` (a variable a line): its row, and its pattern.

        A pattern is a role and then, for each argument, the number of its variable or -1 for a new one.
        """
        count, incidence = nodes.shape[1], self._incidence
        pairs = [hits.pairs() for hits in incidence.find({0: nodes.ravel()}, np.tile(scenes, len(nodes)))]
        queries, facts = (np.concatenate(part) for part in zip(*pairs, strict=True))
        subjects, rows = np.divmod(queries, count)
        patterns = np.full((len(incidence.columns) - 1, len(facts)), _NEW)
        patterns[0] = incidence.columns[1][facts]
        positions = np.array([position for _, _, position in self._roles])[patterns[0]]
        symmetric = np.array([a == 2 and n in self.index.vocabulary.symmetric for n, a, _ in self._roles])[patterns[0]]
        leads = np.ones(len(facts), bool)
        for position, column in enumerate(incidence.columns[2:]):
            args, pattern = column[facts], patterns[position + 1]
            for number in range(len(nodes)):
                pattern[nodes[number][rows] == args] = number
            pattern[~self.index.is_object.has(args, scenes[rows])] = _NEW
            pattern[positions == position] = subjects[positions == position]
            # A fact about several of the objects is met once from each: only the first counts.
            leads &= (pattern == _NEW) | np.where(symmetric, pattern >= subjects, position >= positions)
        return rows[leads], patterns[:, leads]

    def _link(
        self, pattern: Ints, subjects: list[Variable], fresh: tuple[Variable, ...]
    ) -> tuple[Link, tuple[Variable, ...]]:
        name, arity, _ = self._roles[pattern[0]]
        unused = iter(fresh)
        return Link(name, tuple(next(unused) if at == _NEW else subjects[at] for at in pattern[1 : arity + 1])), fresh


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


def _said_of(trait: Condition, subject: Variable, draft: Draft) -> Condition:
    """The trait for one variable, with local variables that no other condition of the draft has."""
    step = len(draft.steps)
    local: dict[Variable, Term] = {v: Variable(f"{v.name}_{step}") for v in variables(trait)}
    if isinstance(trait, Count):
        counted = Variable(f"{trait.variable.name}_{step}")
        parts = tuple(substituted(part, {trait.variable: counted}) for part in trait.conditions)
        trait = Count(trait.side, trait.limit, counted, parts)
    return substituted(trait, local | {SUBJECT: subject})
