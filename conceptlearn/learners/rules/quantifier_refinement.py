"""The refinements that speak of all the things that a link leads to: none that…, only…, at least n…, at most n…"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import log2
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import Condition, Count, Not, substituted
from conceptlearn.learners.rules.components import Addition, Refinements
from conceptlearn.learners.rules.expansion import Expansion, LinkUse
from conceptlearn.learners.rules.language_bias import Sort
from conceptlearn.learners.rules.mdl import CONDITION_BITS, COUNT_BITS, GROUP_NEGATION_BITS, NEGATION_BITS
from conceptlearn.matching.arrays import Floats, Ints, Mask, distinct, distinct_rows, run_starts
from conceptlearn.search.traits import SUBJECT, denial

_MAX_CELLS = 1_000_000
"""Of things by traits. Where there would be more, the rarest traits are not counted."""

_MAX_LIMITS = 12


def quantifiers(expansion: Expansion, use: LinkUse) -> Iterator[Refinements]:
    role, component = use.role, expansion.component
    if not expansion.may_negate or component.size > expansion.tuning.max_quantified_length:
        return
    if role.name == expansion.language.concept or len(use.fresh) != 1 or (component.variables and not role.name):
        return
    use = expansion.in_braces(use)
    if (use.rows[1:] == use.rows[:-1]).any():  # else the link leads to one thing at most, and there is nothing to count
        counts = _LinkCounts(expansion, use)
        expansion.work += counts.work
        bits = expansion.bits * len(counts.links) + use.extra_bits + _frequency_bits(expansion, use)
        yield from counts.refinements(bits, expansion.positives)


def _frequency_bits(expansion: Expansion, use: LinkUse) -> int:
    """How many examples share a value is a fact about the sample, and among a few values it picks some by luck.

    Such a count pays a bit for each value, so that a set of the values is preferred unless it is long.
    """
    language, entry = expansion.language, use.args[use.role.position]
    if entry in language.head_sorts or use.role.sorts[use.fresh[0]] not in language.head_sorts.values():
        return 0
    values = distinct(use.nodes(use.role.position))
    is_shared = values[0] >= language.index.private and language.identities.are_values(values)
    return len(values) if is_shared and len(values) <= language.effort.set_members else 0


class _LinkCounts:
    """For each match of a component, how many things a link leads to: in all, and with each of some traits.

    `thing` stands for them in `links`. With no link, they are the objects of the scene.
    """

    def __init__(self, expansion: Expansion, use: LinkUse) -> None:
        self.language, self.starts, self.covered = expansion.language, expansion.starts, expansion.covered
        (self.links, sorts), _ = use.built(expansion.new_variables())
        ((self.thing, sort),) = sorts.items()
        goals, nodes = expansion.table.goals, use.nodes(*use.fresh)
        once = distinct_rows([use.rows, nodes])[0]
        rows, nodes = use.rows[once], nodes[once]
        self.totals = np.bincount(rows, minlength=len(goals))
        self.traits, held = self._varying(sort, nodes, goals[rows])
        starts = run_starts(rows)
        self.counts = np.zeros((len(held), len(goals)), np.int32)
        self.counts[:, rows[starts]] = np.add.reduceat(held, starts, axis=1, dtype=np.int32)
        self.work = 4 * len(rows) + (held.size + self.counts.size) // 2 + 6000

    def _varying(self, sort: Sort, nodes: Ints, scenes: Ints) -> tuple[Ints, Mask]:
        """The traits that some of the things have and some lack, and a line for each with the things that have it."""
        language, traits = self.language, self.language.traits
        words = traits.bits.take(traits.slots(nodes, scenes), axis=0)
        varying = np.flatnonzero(language.varying(words, sort) & ~language.is_constant)
        if len(varying) > (room := _MAX_CELLS // max(len(nodes), len(self.totals))):
            language.hit_limit("the rarest kinds and values were not counted")
            frequency = traits.unpacked(words[:: len(words) // 512 + 1])[:, varying].sum(axis=0)
            varying = np.sort(varying[np.argsort(-frequency, kind="stable")[:room]])
        return varying, language.holders(words, varying)

    def refinements(self, link_bits: float, positives: int) -> Iterator[Refinements]:
        """What is unknown may be one more thing, so with unknowns there are only lower limits."""
        bits = link_bits + CONDITION_BITS + 0.5 * log2(1 + len(self.traits))
        count = int(self.covered.searchsorted(positives))
        if self.links:
            yield from self._limits(self.totals[None], count, link_bits, is_qualified=False)
        if len(self.traits):
            yield from self._limits(self.counts, count, bits, is_qualified=True)
        if len(self.traits) and self.links and not self.language.index.has_unknowns:
            for is_only, exceptions in (False, self.counts), (True, self.totals - self.counts):
                held = self._by_example(np.logical_or, exceptions == 0)
                cost = bits + GROUP_NEGATION_BITS + (NEGATION_BITS if is_only else 0)
                yield Refinements(held, self.covered, cost, 2, 1, partial(self._none, is_only), quantifies=True)

    def _by_example(self, reduction: np.ufunc, lines: NDArray[Any]) -> NDArray[Any]:
        return reduction.reduceat(lines, self.starts, axis=1) if len(self.starts) < lines.shape[1] else lines

    def _limits(self, counts: NDArray[Any], positives: int, bits: float, is_qualified: bool) -> Iterator[Refinements]:
        """At least 1 and at most 0 are left out: they are said more simply without a count."""
        sides = [(True, self._by_example(np.maximum, counts))]
        if not self.language.index.has_unknowns:
            sides.append((False, self._by_example(np.minimum, counts)))
        size = len(self.links) + 1 if is_qualified else len(self.links)
        for is_least, reach in sides:
            lines, limits, choices = _steps(reach, positives, is_least)
            held = (reach[lines] >= limits[:, None]) == is_least
            costs = bits + COUNT_BITS + 0.5 * np.log2(1 + choices) + (0 if is_least else NEGATION_BITS)
            build = partial(self._count, is_least, lines if is_qualified else None, limits)
            yield Refinements(held, self.covered, costs, size, 1, build, quantifies=True)

    def _trait(self, line: int) -> Condition:
        return substituted(self.language.traits.stated[self.traits[line]], {SUBJECT: self.thing})

    def _none(self, is_only: bool, at: int) -> Addition:
        return (Not((*self.links, denial(self._trait(at)) if is_only else self._trait(at))),), {}

    def _count(self, is_least: bool, lines: Ints | None, limits: Ints, at: int) -> Addition:
        conditions = self.links if lines is None else (*self.links, self._trait(lines[at]))
        count = Count("least", int(limits[at]), self.thing, conditions)
        return (count if is_least else denial(count),), {}


def _steps(reach: Ints, positives: int, is_least: bool) -> tuple[Ints, Ints, Floats]:
    """Limits from 2 up that separate a line's examples: their lines, themselves, and how many a line has.

    They are spread evenly. Where that skips some numbers, the one that separates the classes best is added.
    """
    lowest = np.maximum(reach.min(axis=1), 1)
    span = np.maximum(reach.max(axis=1) - lowest, 0)
    choices = np.minimum(span, _MAX_LIMITS)
    lines, steps = np.nonzero(np.arange(_MAX_LIMITS) < choices[:, None])
    limits = lowest[lines] + 1 + steps * span[lines] // choices[lines]
    wide = np.flatnonzero(span > _MAX_LIMITS)
    best = np.array([_best_limit(reach[line], positives, is_least) for line in wide], np.int64)
    lines = np.append(lines, wide)
    return lines, np.append(limits, best), choices[lines].astype(float)


def _best_limit(counts: Ints, positives: int, is_least: bool) -> int:
    """The n for which "at least n", or else its negation, misjudges the fewest examples."""
    size = int(counts.max()) + 1
    surplus = np.bincount(counts[:positives], minlength=size) - np.bincount(counts[positives:], minlength=size)
    below = surplus.cumsum()[1:-1] * (1 if is_least else -1)
    best = np.flatnonzero(below == below.min())
    return 2 + int(best[len(best) // 2])
