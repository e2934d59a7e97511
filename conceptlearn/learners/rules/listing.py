"""An ordered list of rules for a table: a program for each class in turn, the rarest first, on the rows left."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Compared, Condition, Test
from conceptlearn.core.decision import Case, Decision, Leaf
from conceptlearn.core.definitions import Rule
from conceptlearn.core.table import Amounts, Table, Words
from conceptlearn.core.terms import IT
from conceptlearn.learners.methods import FEW_ROWS
from conceptlearn.learners.rules.assembling import Assembler, Body, Shape
from conceptlearn.learners.rules.columns import cut_tests, table_parts
from conceptlearn.learners.rules.parts import Bits, Parts
from conceptlearn.learners.rules.sampling import sampled
from conceptlearn.learners.rules.scoring import Scorer
from conceptlearn.matching.arrays import Floats, Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget
from conceptlearn.search.naming import lettered
from conceptlearn.search.operators import joined_bounds

MOST_ROWS = 50_000
"""Of a longer table the search sees a seeded sample. The counts are of every row."""

_SMALL = 200_000
"""With fewer words than this in the parts' bits, the search is wider, and two classes are tried in both orders."""


class _Listed(NamedTuple):
    bits: float
    rules: list[tuple[int, Body]]
    otherwise: int


@np.errstate(over="ignore", invalid="ignore")  # The gap between two huge numbers may be infinite.
def rule_list(table: Table, budget: Budget) -> Decision:
    assert isinstance(table.outcome, Words)
    outcome, counts = table.outcome, table.outcome.counts
    order = [int(code) for code in np.argsort(counts, kind="stable") if counts[code]]
    ranks = np.argsort(np.argsort(counts, kind="stable"))[outcome.codes]
    rows = sampled(np.arange(len(table)), MOST_ROWS)
    rows = rows[np.argsort(ranks[rows], kind="stable")]
    sample, classes = table.take(rows), outcome.codes[rows].astype(np.int64)
    parts = table_parts(sample, classes)
    members = {code: parts.packed((classes == code)[None])[0] for code in order}
    is_small = parts.covers.size * len(order) < _SMALL
    tried = [_listed(parts, members, order, is_small, budget)]
    if len(order) == 2 and is_small and budget.is_left():
        other = _listed(parts, members, order[::-1], is_small, budget)
        tried += [other] * budget.is_left()
    found = min(tried)
    bodies, left = [], np.ones(len(sample), bool)
    for code, body in found.rules:
        conditions, covered = sharpened(sample, parts, body, classes == code, left)
        bodies.append((code, conditions))
        left &= ~covered
    return _counted(table, outcome, bodies, found.otherwise)


def _listed(parts: Parts, members: dict[int, Bits], order: Sequence[int], is_small: bool, budget: Budget) -> _Listed:
    shape = Shape(most_rules=2000, width=3 if is_small else 2, plain_width=0, depth=12)
    left = np.bitwise_or.reduce(list(members.values()))
    bits = 0.0
    rules: list[tuple[int, Body]] = []
    was_cut_short = False
    for at, code in enumerate(order[:-1] if len(parts) else ()):
        mine = left & members[code]
        left = left & ~members[code]
        found, others = (int(np.bitwise_count(line).sum()) for line in (mine, left))
        if not found or budget.is_spent:
            continue
        scorer = Scorer(found, others, 0)
        scorer = scorer.trusting() if parts.examples < FEW_ROWS else scorer
        assembler = Assembler(parts, scorer, np.array([mine, left, left & ~left]), shape)
        best, share = assembler.program([]), budget.share(1 / (len(order) - 1 - at))
        for weight in 1000, 2:
            best = assembler.revised(best, weight, share.is_left)[0]
        was_cut_short |= share.ran_out
        budget.tell(f"{len(rules) + len(best.bodies)} rules")
        bits, left = bits + best.bits, left & ~assembler.union(best.bodies)
        sizes = {body: int(np.bitwise_count(assembler.pool[body][0] & mine).sum()) for body in best.bodies}
        rules += [(code, body) for body in sorted(best.bodies, key=lambda body: -sizes[body])]
    budget.ran_out |= was_cut_short
    return _Listed(bits, rules, order[-1])


def sharpened(table: Table, parts: Parts, body: Body, wanted: Mask, left: Mask) -> tuple[tuple[Condition, ...], Mask]:
    """The rule's conditions, less needless ones, each cut moved to where it errs least; and the rows it covers."""
    groups = [parts[number].apart([IT], f"p{at}")[0] for at, number in enumerate(body)]
    masks = [parts.unpacked(parts.covers[:, number]) for number in body]
    for at, group in enumerate(groups):
        match group:
            case [Test(_, name, Compared("<" | ">=" as sign))] if isinstance(column := table.columns[name], Amounts):
                rows = np.logical_and.reduce([left, ~column.unknown, *masks[:at], *masks[at + 1 :]])
                if gap := _best_gap(column.amounts[rows], wanted[rows], masks[at][rows], sign == "<"):
                    test = cut_tests(name, column, *gap)[sign == ">="]
                    groups[at] = (test,)
                    masks[at] = cover(Index(table, table.background), Rule("", (), (test,)).description)
    covered = np.logical_and.reduce([left, *masks])
    for at in reversed(range(len(groups))):
        if len(groups) > 1 and (np.logical_and.reduce([left, *masks[:at], *masks[at + 1 :]]) == covered).all():
            del groups[at], masks[at]
    conditions = tuple(joined_bounds(condition for group in groups for condition in group))
    return lettered(Rule("", (), conditions)).body, covered


def _best_gap(amounts: Floats, wanted: Mask, held: Mask, is_upper_bound: bool) -> tuple[float, float] | None:
    """The two neighbouring amounts, near the cut that gives `held`, between which a cut errs least."""
    distinct, places = np.unique(amounts, return_inverse=True)
    # What the rows below each gap add to the rule; a covered stranger is dearer than a missed member.
    below = np.bincount(places, np.where(wanted, 1.0, -1.5)).cumsum()[:-1]
    gains = below if is_upper_bound else -below
    now = int(distinct.searchsorted(amounts[held == is_upper_bound].max(initial=-np.inf)))
    if now >= len(gains):
        return None
    reach = max(1, len(distinct) // 16)
    near = np.arange(max(0, now - reach), min(len(gains), now + reach + 1))
    gap = int(near[np.argmax(gains[near] - 1e-6 * np.abs(near - now))])
    return float(distinct[gap]), float(distinct[gap + 1])


def _counted(table: Table, outcome: Words, bodies: list[tuple[int, tuple[Condition, ...]]], otherwise: int) -> Decision:
    """The list as the matcher runs it. The last case names the commonest class among the rows that reach it."""
    index, left = Index(table, table.background), np.ones(len(table), bool)
    kept: list[tuple[int, tuple[Condition, ...], Mask]] = []

    def leaf(code: int, rows: Mask) -> Leaf:
        return Leaf(str(outcome.values[code]), int(rows.sum()), int(np.count_nonzero(outcome.codes[rows] == code)))

    for code, conditions in bodies:
        rows = cover(index, Rule("", (), conditions).description, among=left)
        counts = np.bincount(outcome.codes[rows], minlength=len(outcome.values))
        if conditions and counts[code] == counts.max() > 0:
            kept.append((code, conditions, rows))
            left &= ~rows
    last = int(np.bincount(outcome.codes[left]).argmax()) if left.any() else otherwise
    while kept and kept[-1][0] == last:
        left |= kept.pop()[2]
    cases = [Case(conditions, leaf(code, rows)) for code, conditions, rows in kept]
    return Decision(table.concept, (*cases, Case((), leaf(last, left))))
