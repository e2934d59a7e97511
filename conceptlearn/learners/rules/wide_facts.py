"""Several tests on the columns of one wide fact, added together.

Where each example has many such facts, any one test holds of some fact of nearly every example, and seems useless.
So a beam search ranks the tests by FOIL's information gain, which counts facts as well as examples.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import log2
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Comparison, Condition, Sign, predicates, substituted
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.components import Refinements
from conceptlearn.learners.rules.expansion import Expansion, LinkUse
from conceptlearn.learners.rules.language_bias import LanguageBias, Sort
from conceptlearn.learners.rules.mdl import CONDITION_BITS, CONSTANT_BITS, THRESHOLD_BITS
from conceptlearn.matching.arrays import Ints, Mask, distinct, run_starts
from conceptlearn.search.thresholds import quantiles
from conceptlearn.search.traits import SUBJECT

_MIN_COLUMNS = 3

# These only bound a short cut: the main search can still add any test, one at a time.
_MAX_TESTS_A_COLUMN = 32
_MAX_RANKED_FACTS = 20_000
_CUTS = 8
_BEAM = 8


def tests_on_wide_fact(expansion: Expansion, use: LinkUse) -> Iterator[Refinements]:
    """A wide link that the component does not have yet, with several tests on its columns."""
    if len(use.fresh) < _MIN_COLUMNS or expansion.component.size > 1 or len(use.rows) <= 2 * len(expansion.covered):
        return
    if use.role.name in predicates(expansion.conditions):
        return
    addition, args = use.built(expansion.new_variables())
    columns = [
        Column(args[at], use.role.sorts[at], use.nodes(at), expansion.leads_to_amount(use, at)) for at in use.fresh
    ]
    beam = FactBeam(expansion.language, columns, expansion.examples_of(use), expansion.positives)
    for batch in beam.refinements(expansion.tuning.wide_fact_tests):
        yield batch.after(addition, expansion.bits + use.extra_bits)
    expansion.work += beam.work


class Column(NamedTuple):
    variable: Variable
    sort: Sort
    nodes: Ints
    is_amount: bool


class _Test(NamedTuple):
    condition: Condition
    bits: float
    facts: Mask


class FactBeam:
    """`examples` has each fact's example, in order, and the first so many examples are the `positives`."""

    def __init__(self, language: LanguageBias, columns: Sequence[Column], examples: Ints, positives: int) -> None:
        self.language, self.examples, self.positives = language, examples, positives
        by_column = [[*self._traits(column), *self._thresholds(column)] for column in columns]
        self.tests = (
            [test for tests in by_column for test in tests] if sum(map(bool, by_column)) >= _MIN_COLUMNS else []
        )
        self.work = len(examples) * (len(columns) + len(self.tests))

    def _traits(self, column: Column) -> Iterator[_Test]:
        language, traits = self.language, self.language.traits
        words = traits.bits.take(traits.slots(column.nodes, self.examples), axis=0)
        is_varying = language.varying(words, column.sort)
        if language.identities.are_repeated:
            is_varying &= ~language.may_be_a_name
        varying = np.flatnonzero(is_varying)
        if len(varying) <= _MAX_TESTS_A_COLUMN:
            for trait, facts in zip(varying.tolist(), language.holders(words, varying), strict=True):
                bits = CONDITION_BITS + 0.5 * log2(1 + len(varying)) + CONSTANT_BITS * language.is_constant[trait]
                yield _Test(substituted(traits.stated[trait], {SUBJECT: column.variable}), bits, facts)

    def _thresholds(self, column: Column) -> Iterator[_Test]:
        if not (column.is_amount and self.language.takes_thresholds):
            return
        symbols = self.language.index.symbols
        scales, amounts = symbols.measure(self.language.index.symbols_of(column.nodes))
        scale = int(scales.max())
        amounts = np.where(scales == scale, amounts, np.nan)
        known = np.sort(amounts[np.isfinite(amounts)])
        bits = CONDITION_BITS + THRESHOLD_BITS + 0.5 * log2(1 + 4 * _CUTS)
        for cut in distinct(quantiles(known, _CUTS)[1:]):
            sides: dict[Sign, Mask] = {">=": amounts >= cut, "<=": amounts <= cut}
            for sign, facts in sides.items():
                yield _Test(Comparison(column.variable, sign, symbols.term_at(scale, cut)), bits, facts)

    def refinements(self, depth: int) -> Iterator[Refinements]:
        return (
            self._offer([[self.tests[at] for at in body] for body in level]) for level in list(self._levels(depth))[1:]
        )

    def _offer(self, bodies: list[list[_Test]]) -> Refinements:
        starts = run_starts(self.examples)
        facts = np.array([np.logical_and.reduce([test.facts for test in body]) for body in bodies])
        bits = np.array([sum(test.bits for test in body) for body in bodies])
        additions = [tuple(test.condition for test in body) for body in bodies]
        held = np.logical_or.reduceat(facts, starts, axis=1)
        return Refinements(held, self.examples[starts], bits, len(bodies[0]), 0, lambda at: (additions[at], {}))

    def _levels(self, depth: int) -> Iterator[list[tuple[int, ...]]]:
        """The best sets of one test, of two, and so on, while a further test gains."""
        ranked = np.flatnonzero(self.examples % (len(self.examples) // _MAX_RANKED_FACTS + 1) == 0)
        examples = self.examples[ranked]
        count = int(examples.searchsorted(self.positives))
        if not self.tests or not 0 < count < len(examples):
            return
        held = np.array([test.facts[ranked] for test in self.tests])
        beam: dict[tuple[int, ...], float] = {(): 0}
        for _ in range(depth):
            longer = {}
            for body, before in beam.items():
                rows = np.flatnonzero(held[list(body)].all(axis=0))
                mine = rows[rows < count]
                self.work += len(held) * len(rows) // 2 + 3000
                true_positives = np.logical_or.reduceat(held[:, mine], run_starts(examples[mine]), axis=1).sum(axis=1)
                share = (held[:, mine].sum(axis=1) + 0.5) / (held[:, rows].sum(axis=1) + 1)
                gains = true_positives * np.log2(share * len(examples) / count) * (true_positives > 1)
                for at in np.flatnonzero(gains > before + 1e-9).tolist():
                    longer[tuple(sorted((*body, at)))] = float(gains[at])
            beam = dict(sorted(longer.items(), key=lambda pair: -pair[1])[:_BEAM])
            if not beam:
                return
            yield list(beam)
