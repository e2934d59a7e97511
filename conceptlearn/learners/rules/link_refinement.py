"""The refinements that add a link or its negation.

A link to a new thing seldom tells the classes apart by itself, so it is also tried together with each next step. This
is lookahead (Blockeel and De Raedt 1997).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from conceptlearn.core.conditions import Link, Not
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.attribute_refinement import described, rare_constants
from conceptlearn.learners.rules.components import Addition, Refinements
from conceptlearn.learners.rules.expansion import Expansion, LinkUse
from conceptlearn.learners.rules.mdl import NEGATION_BITS
from conceptlearn.matching.arrays import Mask

NextStep = Callable[[Expansion, LinkUse, list[Variable], int], Iterator[Refinements]]
"""Conditions on the new variable at one position of a link, which is written with these arguments."""


def links(expansion: Expansion) -> Iterator[Refinements]:
    uses = [use for use in expansion.ready_links if use.role.name]
    for fresh in sorted({len(use.fresh) for use in uses}):
        alike = [use for use in uses if len(use.fresh) == fresh]
        rows = _matched_rows(expansion, alike)
        is_idle = np.logical_and.reduce(rows, axis=1)
        is_new = np.array([_is_new(expansion, use) for use in alike])
        # A value's tests are tried with its attribute, so the bare link seldom leads anywhere.
        is_useful = is_new & (~is_idle | [bool(fresh) and not use.role.is_attribute for use in alike])
        useful = [use for use, keep in zip(alike, is_useful, strict=True) if keep]
        yield Refinements(
            expansion.by_example(rows[is_useful]),
            expansion.covered,
            expansion.bits + np.array([use.extra_bits for use in useful]),
            1,
            fresh,
            partial(_link, expansion, useful),
            True,
        )
        if any(use.role.leads_to_example for use in alike):
            rows = _matched_rows(expansion, list(map(expansion.in_braces, alike)))
            is_idle = np.logical_and.reduce(rows, axis=1)
        is_negatable = ~is_idle & [use.role.name != expansion.language.concept for use in alike]
        negatable = [use for use, keep in zip(alike, is_negatable, strict=True) if keep]
        if not expansion.language.index.has_unknowns or not any(use.role.is_attribute for use in negatable):
            bits = expansion.bits + NEGATION_BITS
            yield Refinements(
                expansion.by_example(~rows[is_negatable]),
                expansion.covered,
                bits,
                1,
                fresh,
                partial(_no_link, expansion, negatable),
                negates=True,
            )


def _matched_rows(expansion: Expansion, uses: list[LinkUse]) -> Mask:
    """A line for each link, with the rows of the component's table that it matches."""
    rows = np.zeros((len(uses), len(expansion.table)), bool)
    for line, use in zip(rows, uses, strict=True):
        line[use.rows] = True
    return rows


def _is_new(expansion: Expansion, use: LinkUse) -> bool:
    """A link that has one match a row says nothing more when it is followed twice."""
    return len(use.rows) > len(expansion.table) or not any(
        isinstance(link, Link)
        and (link.name, len(link.args)) == (use.role.name, len(use.args))
        and all(arg in (None, old) for arg, old in zip(use.args, link.args, strict=True))
        for link in expansion.conditions
    )


def _link(expansion: Expansion, uses: list[LinkUse], at: int) -> Addition:
    return uses[at].built(expansion.new_variables())[0]


def _no_link(expansion: Expansion, uses: list[LinkUse], at: int) -> Addition:
    return (Not(uses[at].built(expansion.new_variables())[0][0]),), {}


def lookahead(*steps: NextStep) -> Callable[[Expansion, LinkUse], Iterator[Refinements]]:
    return partial(_with_next_step, steps)


def _with_next_step(steps: Sequence[NextStep], expansion: Expansion, use: LinkUse) -> Iterator[Refinements]:
    language, component = expansion.language, expansion.component
    if expansion.is_plain_attribute(use) and language.rare(use.role.sorts[1]) is None:
        return
    (added, sorts), args = use.built(expansion.new_variables())
    bits = expansion.bits * len(added) + use.extra_bits
    if not added and language.head:
        # What could be said of an argument or of just any object is meant of the argument.
        bits += expansion.bits
    if not added and component.variables < 2:
        everywhere = np.ones((1, len(expansion.covered)), bool)
        yield Refinements(everywhere, expansion.covered, 1 + bits, 0, 1, lambda _: ((), sorts), opens=True)
    for at in use.fresh:
        expansion.work += len(use.facts) + 4000
        for batch in [batch for step in steps for batch in step(expansion, use, args, at)]:
            if added or not batch.negates:
                yield batch.after((added, sorts), bits)._replace(opens=batch.opens and component.size == 0)


def tests_on_new_variable(expansion: Expansion, use: LinkUse, args: list[Variable], at: int) -> Iterator[Refinements]:
    language, sort, examples = expansion.language, use.role.sorts[at], expansion.examples_of(use)
    if expansion.is_plain_attribute(use):
        return rare_constants(language, expansion.positives, args[at], sort, use.nodes(at), examples)
    is_amount = expansion.leads_to_amount(use, at)
    return described(language, expansion.positives, args[at], sort, use.nodes(at), examples, is_amount)
