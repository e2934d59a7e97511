"""A decision list (Rivest 1987) for a table, by sequential covering.

As in RIPPER (Cohen 1995), each class in turn, the rarest first, gets rules on the rows that are left, and the
commonest is the default. The rules are those of least description length (MDL) that the rule learner's search finds.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import log2

import numpy as np

from conceptlearn.core.bias import Bias
from conceptlearn.core.conditions import Condition, all_variables
from conceptlearn.core.decision import Case, Decision, Leaf
from conceptlearn.core.definitions import Rule
from conceptlearn.core.table import Nominal, Table
from conceptlearn.core.terms import IT
from conceptlearn.learners.rules.beam_search import Body, Shape
from conceptlearn.learners.rules.combine import Combiner, Program
from conceptlearn.learners.rules.components import Bitset, Components
from conceptlearn.learners.rules.list_tuning import LIST_TUNING, ListTuning
from conceptlearn.learners.rules.mdl import Scorer
from conceptlearn.learners.rules.table_refinement import Threshold, Widths, omissions, table_components
from conceptlearn.learners.sample_weights import printed_weight, representative_rows, weights_of
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Floats, Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.decisions import outcomes
from conceptlearn.search.budget import Budget
from conceptlearn.search.folds import FEW_ROWS
from conceptlearn.search.operators import joined_bounds
from conceptlearn.search.variable_names import lettered

MAX_ROWS = 50_000
"""Of a longer table the search sees a seeded sample. The counts are of every row."""

MIN_OF_A_CLASS = 1000
"""The sample has so many rows of a rare class, or all of them."""

MAX_RULES_A_CLASS = 2000
MAX_CONDITIONS = 24


_Case = tuple[int, tuple[Condition, ...]]
"""A class, and the conditions of a rule for it."""


@np.errstate(over="ignore", invalid="ignore")  # The gap between two huge numbers may be infinite.
def rule_list(
    table: Table,
    budget: Budget,
    flags: Sequence[tuple[tuple[Condition, ...], Mask]] = (),
    tuning: ListTuning = LIST_TUNING,
) -> Decision:
    """`flags` are conditions that may be used beside the columns, each with the rows that meet them."""
    assert isinstance(table.outcome, Nominal)
    outcome, bias = table.outcome, table.background.bias or Bias()
    counts = np.bincount(outcome.codes, weights_of(table), len(outcome.values))
    order = [int(code) for code in np.argsort(counts, kind="stable") if counts[code]]
    ranks = np.argsort(np.argsort(counts, kind="stable"))[outcome.codes]
    codes = outcome.codes.astype(np.int64)
    rows, inflation = representative_rows(table, codes, budget.scaled(MAX_ROWS), MIN_OF_A_CLASS)
    rows = rows[np.argsort(ranks[rows], kind="stable")]
    sample, classes = table.take(rows), codes[rows]
    flags = [(conditions, met[rows]) for conditions, met in flags]
    components = table_components(sample, classes, flags=flags, widths=Widths.of(sample, budget), tuning=tuning)
    components.bits *= inflation  # copies of a row are no further evidence for a condition
    members = {code: components.packed((classes == code)[None])[0] for code in order}

    def cases() -> Iterator[_Case]:
        """One at a time, so that finishing and counting a class's rules falls within the time limit."""
        left = np.ones(len(sample), bool)
        try:
            for code, body in _sequential_covering(components, members, bias, budget, tuning):
                conditions, covered = finished_rule(sample, components, body, classes == code, left, tuning)
                left &= ~covered
                yield code, conditions
        except KeyboardInterrupt:
            budget.interrupt()

    decision = _with_counts(table, cases())
    _report_limits(table, sample, decision, budget, tuning)
    if bias.max_clauses is None or len(decision.cases) <= bias.max_clauses + 1:
        return decision
    budget.cut_short(f"The limit max_clauses({bias.max_clauses}) left out some rules that would have paid.")
    return _with_counts(table, _most_accurate(decision, outcome, bias.max_clauses))


def _report_limits(table: Table, sample: Table, decision: Decision, budget: Budget, tuning: ListTuning) -> None:
    """Name the limits that may have cost accuracy, unless this is only a trial of the method."""
    if budget.wants_simple or budget.ran_out or all(leaf.right == leaf.rows for leaf in decision.outcomes):
        return
    if len(table) > budget.scaled(MAX_ROWS):
        budget.cut_short(
            f"The rules were sought in a sample of {len(sample):,} of the {len(table):,} rows, so a rare pattern "
            "may be missed. --method tree learns from every row." + budget.advice
        )
    assert sample.outcome is not None
    wrong = outcomes(indexed(sample, table.background), decision).predictions != sample.outcome.as_array()
    for sentence in omissions(sample, wrong, decision, Widths.of(sample, budget), tuning):
        budget.cut_short(sentence + budget.advice)


def _most_accurate(decision: Decision, outcome: Nominal, count: int) -> list[_Case]:
    """The rules that are right about most rows, in their order."""
    codes = {str(value): code for code, value in enumerate(outcome.values)}
    leaves = decision.outcomes[:-1]
    kept = sorted(range(len(leaves)), key=lambda at: -(leaves[at].right or 0))[:count]
    return [(codes[str(leaves[at].value)], decision.cases[at].conditions) for at in sorted(kept)]


def _shape(components: Components, bias: Bias, width: int) -> Shape:
    def is_within_limits(body: Body) -> bool:
        conditions = [it for at, number in enumerate(body) for it in components[number].apart([IT], f"p{at}")[0]]
        is_short = bias.max_body is None or len(conditions) <= bias.max_body
        # The row itself is one variable.
        return is_short and (bias.max_vars is None or len({IT, *all_variables(tuple(conditions))}) <= bias.max_vars)

    shape = Shape(max_rules=MAX_RULES_A_CLASS, width=width, depth=bias.max_body or MAX_CONDITIONS)
    return shape if bias.max_body is None and bias.max_vars is None else shape._replace(can_run=is_within_limits)


def _sequential_covering(
    components: Components, members: dict[int, Bitset], bias: Bias, budget: Budget, tuning: ListTuning
) -> Iterator[tuple[int, Body]]:
    """Each rule with its class. `members` has a bitset of the rows of each class, the rarest first."""
    order, is_small = list(members), components.covers.size * len(members) < tuning.small_search
    shape = _shape(components, bias, tuning.wide_beam if is_small else tuning.narrow_beam)
    left = np.bitwise_or.reduce(list(members.values()))
    count, was_cut_short = 0, False
    for at in range(len(order) - 1 if len(components) else 0):
        positives, left = left & members[order[at]], left & ~members[order[at]]
        if not positives.any() or budget.is_spent:
            continue
        share = budget.share(1 / (len(order) - 1 - at))
        combiner = combiner_for(components, positives, left, shape)
        best = combiner.sequential_covering(tuning.negative_weight, share.is_left)
        if len(order) == 2 and is_small:
            opposite = combiner_for(components, left, positives, shape)
            other = opposite.sequential_covering(tuning.negative_weight, share.is_left, best.bits)
            if other < best and share.is_left():
                combiner, best, order = opposite, other, order[::-1]
        best = combiner.exchanged(best, share.is_left)
        if components.examples >= FEW_ROWS:
            best = combiner.program(_significant_rules(combiner, best, len(order), tuning))
        was_cut_short |= share.ran_out
        if len(best.bodies) >= MAX_RULES_A_CLASS:
            budget.cut_short(f"A class reached the limit of {MAX_RULES_A_CLASS:,} rules. A tree has no such limit.")
        if bias.max_body is None and _needs_longer_rules(combiner, best):
            budget.cut_short(
                f"A rule reached the limit of {MAX_CONDITIONS} conditions. A bias can set max_body higher."
            )
        count += len(best.bodies)
        budget.tell(f"{count} rules")
        left &= ~combiner.union(best.bodies)
        for body in sorted(best.bodies, key=lambda body: -_positives_in(combiner, combiner.pool[body][0])[0]):
            yield order[at], body
    budget.ran_out |= was_cut_short


def combiner_for(components: Components, wanted: Bitset, others: Bitset, shape: Shape) -> Combiner:
    """For rules that tell the wanted rows from the others."""
    classes = np.array([wanted, others, others & ~others])
    scorer = Scorer(*np.bitwise_count(classes).sum(axis=1).tolist())
    return Combiner(components, scorer.trusting() if components.examples < FEW_ROWS else scorer, classes, shape)


def _needs_longer_rules(combiner: Combiner, program: Program) -> bool:
    """Whether errors remain, and a rule that grew to the greatest length still covers rows of another class."""
    longest = (covered for body, (covered, _) in combiner.pool.items() if len(body) >= MAX_CONDITIONS)
    return any((covered & combiner.classes[1]).any() for covered in longest) and combiner.errors(program.bodies) > 0


def _significant_rules(combiner: Combiner, program: Program, classes: int, tuning: ListTuning) -> Sequence[Body]:
    """None, unless together they compress the labels. The search's score sets a least price on an error, so by that
    alone any chance run among mixed labels would pay for a rule.
    """
    code_length = sum(combiner.pool[body][1] for body in program.bodies)
    if classes > 2 or combiner.components.examples < tuning.rows_for_full_test:
        code_length /= 2
    if combiner.scorer.information(*_positives_in(combiner, combiner.union(program.bodies))) < code_length:
        return []
    return [body for body in program.bodies if classes > 2 or not _is_near_chance(combiner, body, tuning)]


def _is_near_chance(combiner: Combiner, body: Body, tuning: ListTuning) -> bool:
    """Whether a rule is right so little more often than wrong that its conditions may have been fitted to noise."""
    covered, code_length = combiner.pool[body]
    right, wrong = _positives_in(combiner, covered)
    if wrong <= right / 4:
        return False
    evidence = sum(count * log2(2 * count / (right + wrong)) for count in (right, wrong) if count)
    return evidence < code_length * tuning.evidence_per_bit


def _positives_in(combiner: Combiner, covered: Bitset) -> tuple[int, int]:
    """The true and the false positives."""
    true_positives, false_positives, _ = np.bitwise_count(covered & combiner.classes).sum(axis=1).tolist()
    return true_positives, false_positives


def finished_rule(
    table: Table, components: Components, body: Body, wanted: Mask, left: Mask, tuning: ListTuning = LIST_TUNING
) -> tuple[tuple[Condition, ...], Mask]:
    """The rule's conditions, none redundant and each threshold at its best place; and the rows that it covers."""
    groups = [components[number].apart([IT], f"p{at}")[0] for at, number in enumerate(body)]
    masks = [components.unpacked(components.covers[:, number]) for number in body]

    def covered_without(at: int) -> Mask:
        return np.asarray(np.logical_and.reduce([left, *masks[:at], *masks[at + 1 :]]))

    def without_redundant() -> Mask:
        covered: Mask = np.logical_and.reduce([left, *masks])
        for at in reversed(range(len(groups))):
            if len(groups) > 1 and (covered_without(at) == covered).all():
                del groups[at], masks[at]
        return covered

    without_redundant()  # or a threshold that excludes nothing would be moved in among the positives
    for at, group in enumerate(groups):
        threshold = Threshold.of(group, table)
        if threshold and (gap := _best_gap_nearby(threshold, covered_without(at), wanted, masks[at], tuning)):
            groups[at], masks[at] = (threshold.test(*gap),), threshold.covered(gap[1])
    covered = without_redundant()
    conditions = tuple(joined_bounds(condition for group in groups for condition in group))
    return lettered(Rule("", (), conditions)).body, covered


def _best_gap_nearby(
    threshold: Threshold, rows: Mask, wanted: Mask, passing: Mask, tuning: ListTuning
) -> tuple[float, float] | None:
    """The gap in which the threshold errs least on the rows, among those near where it now lets the `passing` by."""
    gaps, column = threshold.gaps(rows, wanted), threshold.column
    below = column.amounts[rows & ~column.unknown & (passing == threshold.is_upper_bound)]
    now, count = int(gaps.lows.searchsorted(below.max(initial=-np.inf))), len(gaps.lows)
    if now >= count:
        return None
    reach = max(1, int((count + 1) * tuning.threshold_reach))
    near = np.arange(max(0, now - reach), min(count, now + reach + 1))
    gains = gaps.true_positives[near] - tuning.false_positive_cost * gaps.false_positives[near]
    return gaps.ends(int(near[np.argmax(gains - 1e-6 * np.abs(near - now))]))  # a tie goes to the nearer


def _with_counts(table: Table, bodies: Iterable[_Case]) -> Decision:
    """The list as the matcher runs it. The last case names the commonest class among the rows that reach it."""
    index, left = indexed(table, table.background), np.ones(len(table), bool)
    kept: list[tuple[int, tuple[Condition, ...], Mask]] = []
    for code, conditions in bodies:
        rows = cover(index, Rule("", (), conditions).description, among=left)
        counts = class_counts(table, rows)
        if conditions and counts[code] == counts.max() > 0:
            kept.append((code, conditions, rows))
            left &= ~rows
    last = int(class_counts(table, left if left.any() else ~left).argmax())
    while kept and kept[-1][0] == last:
        left |= kept.pop()[2]
    cases = [Case(conditions, leaf_for(table, rows, code)) for code, conditions, rows in kept]
    return Decision(table.concept, (*cases, Case((), leaf_for(table, left, last))))


def leaf_for(table: Table, rows: Mask, code: int | None = None) -> Leaf:
    """The leaf that gives these rows a class, by default their commonest."""
    assert isinstance(table.outcome, Nominal)
    counts = class_counts(table, rows)
    code = int(counts.argmax()) if code is None else code
    return Leaf(str(table.outcome.values[code]), printed_weight(counts.sum()), printed_weight(counts[code]))


def class_counts(table: Table, rows: Mask) -> Floats:
    assert isinstance(table.outcome, Nominal)
    return np.bincount(table.outcome.codes[rows], weights_of(table, rows), len(table.outcome.values)).astype(float)
