"""The downward refinement operator for scenes, as a list of refiners: every way to specialize a node by one step.

Each comes with a count of the examples that it would keep, from a few passes over the node's table, however many
refinements there are. A count may be too high, never too low; the matcher checks those that a search takes up.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from conceptlearn.core.conditions import (
    Compared,
    Comparison,
    Condition,
    Count,
    Kind,
    Sign,
    Test,
    substituted,
    variables,
    variables_in,
)
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.matching.arrays import Floats, Mask, run_starts
from conceptlearn.matching.index import Index
from conceptlearn.search.comparison_refinement import ComparisonRefiner
from conceptlearn.search.expansion import COSTS, MAX_OBJECTS, Expansion, Refinements, Refiner
from conceptlearn.search.link_refinement import LinkRefiner
from conceptlearn.search.node import SearchNode
from conceptlearn.search.thresholds import quantiles
from conceptlearn.search.traits import SUBJECT, CommonTraits, denial

_MAX_CUTS = 12


class RefinementOperator:
    """With `counting`, the language also has counts, comparisons of two objects, and names of individuals."""

    def __init__(self, index: Index, positive: Mask, counting: bool = False) -> None:
        self.index = index
        self.labels: Floats = np.array([positive, ~positive], float)
        self.traits = traits = CommonTraits(index, positive, counting)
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
        self._amounts = np.sort(measured[:: len(measured) // 512 + 1].T)
        self._measured = np.isfinite(self._amounts).sum(axis=1)
        self._shares: dict[tuple[bool, frozenset[int]], Floats] = {}
        self._is_about_object = np.array([SUBJECT in variables(trait) for trait in traits.stated], bool)
        self._is_identity = np.array([isinstance(trait, Comparison) for trait in traits.stated], bool)
        self._costs = np.array([COSTS["individual"] if it in traits.individuals else 0.0 for it in traits.stated])
        self._denial_costs = self._costs + [COSTS["count" if isinstance(t, Count) else "denial"] for t in traits.stated]
        self.links = LinkRefiner(index)
        links = self.links
        self.refiners: list[Refiner] = [self._traits, self._objects, links.components, self._thresholds, links.links]
        if counting:
            self.refiners.append(ComparisonRefiner(index, traits).comparisons)

    def refinements(self, node: SearchNode) -> Iterator[Refinements]:
        if not len(node.table):
            return
        table, traits, subjects = node.table, self.traits, [IT, *node.variables]
        objects = np.array([table[subject] for subject in subjects])
        slots = traits.slots(objects.ravel(), np.tile(table.scenes, len(subjects))).reshape(objects.shape)
        present = traits.unpacked(np.bitwise_or.reduceat(traits.bits.take(slots, axis=0), node.starts, axis=1))
        expansion = Expansion(node, subjects, self.labels[:, node.covered], objects, slots, present)
        for refiner in self.refiners:
            yield from refiner(expansion)

    def _shares_with_trait(self, subject: Term, conditions: tuple[Condition, ...]) -> Floats:
        """For each trait, the share that has it among the things that meet the subject's conditions."""
        own = (c for c in conditions if isinstance(c, Kind | Test) and c.subject == subject)
        numbers = (self._trait_number.get(substituted(c, {subject: SUBJECT})) for c in own)  # type: ignore[dict-item]
        key = subject == IT, frozenset(number for number in numbers if number is not None)
        if key not in self._shares:
            sample = self._own if key[0] else self._sample
            sample = sample[sample[:, sorted(key[1])].all(axis=1)]
            self._shares[key] = (sample.sum(axis=0) + 0.5) / (len(sample) + 0.5)
        return self._shares[key]

    def _traits(self, expansion: Expansion) -> Iterator[Refinements]:
        """A kind or value of one subject, or its denial."""
        node, subjects, labels, present = expansion.node, expansion.subjects, expansion.labels, expansion.present
        stated, asserted = self.traits.stated, self.traits.asserted
        kept = np.moveaxis(labels.astype(np.float32) @ present.astype(np.float32), 1, 0).astype(float)
        holds, fails = kept[:, :, : len(stated)], kept[:, :, len(stated) :]
        useful = holds.sum(axis=0) * fails.sum(axis=0) > 0
        useful[1:] &= self._is_about_object
        head = variables_in(*node.head)
        for at, subject in enumerate(subjects):
            if subject == IT or (subject in head and node.stands_for_objects(subject)):
                useful[at] &= ~self._is_identity
        surprise = -np.log([self._shares_with_trait(subject, node.conditions) for subject in subjects])
        who, what = np.nonzero(useful[:, :asserted])
        yield Refinements(
            "trait",
            holds[:, who, what],
            np.where(self._is_identity[what], 0, surprise[who, what]),
            self._costs[what] + COSTS["trait"],
            lambda at: (_said_of(stated[what[at]], subjects[who[at]], node), ()),
        )
        whom, denied = np.nonzero(useful)
        yield Refinements(
            "denial",
            fails[:, whom, denied],
            np.zeros(len(whom)),
            self._denial_costs[denied],
            lambda at: (denial(_said_of(stated[denied[at]], subjects[whom[at]], node)), ()),
        )

    def _objects(self, expansion: Expansion) -> Iterator[Refinements]:
        """One more object of the scene, with a trait and no link."""
        node, labels, present = expansion.node, expansion.labels, expansion.present
        if node.added_objects >= MAX_OBJECTS:
            return
        stated, asserted = self.traits.stated, self.traits.asserted
        taken = (~present[1:, :, len(stated) : len(stated) + asserted]).sum(axis=0)
        spare = self._in_scene[node.covered] - (0 if self.index.has_world else taken)
        what = np.flatnonzero(self._is_about_object[:asserted] & (spare > 0).any(axis=0))
        fresh = node.fresh_variables(1)
        yield Refinements(
            "object",
            labels @ (spare[:, what] > 0),
            -np.log(self._in_scene.mean(axis=0)[what]),
            np.full(len(what), COSTS["object"]),
            lambda at: (_said_of(stated[what[at]], fresh[0], node), fresh),
        )

    def _thresholds(self, expansion: Expansion) -> Iterator[Refinements]:
        """Bounds at some of the positives' own amounts, always with the one that keeps them all."""
        if not self.traits.scales:
            return
        subjects, labels = expansion.subjects, expansion.labels
        reach = np.maximum.reduceat(self.traits.extremes.take(expansion.slots, axis=0), expansion.node.starts, axis=1)
        reach = np.moveaxis(reach, 1, 0).reshape(reach.shape[1], -1)
        sides = np.flatnonzero(np.isfinite(reach).any(axis=0))
        ordered = np.sort(reach[labels[0] > 0][:, sides], axis=0)
        cuts = quantiles(ordered[:-1], _MAX_CUTS) if len(ordered) > 1 else ordered
        fresh = np.isfinite(cuts)
        fresh[1:] &= cuts[1:] != cuts[:-1]
        bounds, which = cuts[fresh], sides[np.nonzero(fresh)[1]]

        def build(at: int) -> tuple[Condition, tuple[Variable, ...]]:
            subject, column = divmod(int(which[at]), 2 * len(self.traits.scales))
            scale = self.traits.scales[column // 2]
            sign: Sign = "<=" if column % 2 else ">="
            bound = scale.term_at(self.index, -bounds[at] if column % 2 else bounds[at])
            if scale.attribute is None:
                return Comparison(subjects[subject], sign, bound), ()
            return Test(subjects[subject], scale.attribute, Compared(sign, bound)), ()

        # Of the things that have such an amount, the share that a bound lets through: a wide one is likely luck.
        columns, share = which % len(self._amounts), np.zeros(len(bounds))
        for column, amounts in enumerate(self._amounts):
            if len(own := (columns == column).nonzero()[0]):
                share[own] = (len(amounts) - amounts.searchsorted(bounds[own]) + 1) / (self._measured[column] + 1)
        costs = COSTS["threshold"] + 3 * share**8
        yield Refinements("threshold", labels @ (reach[:, which] >= bounds), np.zeros(len(bounds)), costs, build)


def _said_of(trait: Condition, subject: Variable, node: SearchNode) -> Condition:
    """The trait for one variable, with local variables that no other condition of the node has."""
    step = len(node.steps)
    local: dict[Variable, Term] = {v: Variable(f"{v.name}_{step}") for v in variables(trait)}
    if isinstance(trait, Count):
        counted = Variable(f"{trait.variable.name}_{step}")
        parts = tuple(substituted(part, {trait.variable: counted}) for part in trait.conditions)
        trait = Count(trait.side, trait.limit, counted, parts)
    return substituted(trait, local | {SUBJECT: subject})
