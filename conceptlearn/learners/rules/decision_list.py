"""An ordered list of rules for a table: a program for each class in turn, the rarest first, on the rows left."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import log2

import numpy as np

from conceptlearn.core.bias import Bias
from conceptlearn.core.conditions import Compared, Condition, Test
from conceptlearn.core.decision import Case, Decision, Leaf
from conceptlearn.core.definitions import Rule
from conceptlearn.core.table import Nominal, Numeric, Table
from conceptlearn.core.terms import IT
from conceptlearn.learners.rules.beam_search import Body, Shape
from conceptlearn.learners.rules.combine import Combiner, Program
from conceptlearn.learners.rules.components import Bits, Components
from conceptlearn.learners.rules.mdl import Scorer
from conceptlearn.learners.rules.table_refinement import Widths, cut_tests, omissions, table_components
from conceptlearn.learners.sample_weights import printed_weight, representative_rows, weights_of
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Floats, Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.decisions import outcomes
from conceptlearn.search.budget import Budget
from conceptlearn.search.folds import FEW_ROWS
from conceptlearn.search.operators import joined_bounds
from conceptlearn.search.thresholds import Gaps
from conceptlearn.search.variable_names import all_variables, lettered

MAX_ROWS = 50_000
"""Of a longer table the search sees a seeded sample. The counts are of every row."""

MIN_OF_A_CLASS = 1000
"""The sample has so many rows of a rare class, or all of them."""

MAX_RULES_A_CLASS = 2000
MAX_CONDITIONS = 24

_SMALL = 200_000
"""With fewer words than this in the parts' bits, the search is wider, and two classes are tried in both orders."""


_NEGATIVE_WEIGHT = 5
"""How many of its own class a rule has to cover to make up for one row of another."""

_ROWS_TO_PAY_IN_FULL = 100
_EVIDENCE_A_BIT = 1 / 8
"""For each bit that it costs, a rule that often errs must give so many bits of evidence against an even chance."""


_Case = tuple[int, tuple[Condition, ...]]
"""A class, and the conditions of a rule for it."""


@np.errstate(over="ignore", invalid="ignore")  # The gap between two huge numbers may be infinite.
def rule_list(table: Table, budget: Budget, flags: Sequence[tuple[tuple[Condition, ...], Mask]] = ()) -> Decision:
    """`flags` are conditions that may be used beside the columns, each with the rows that meet them."""
    assert isinstance(table.outcome, Nominal)
    outcome, bias = table.outcome, table.background.bias or Bias()
    counts = np.bincount(outcome.codes, weights_of(table), len(outcome.values))
    order = [int(code) for code in np.argsort(counts, kind="stable") if counts[code]]
    ranks = np.argsort(np.argsort(counts, kind="stable"))[outcome.codes]
    rows, inflation = representative_rows(
        table, outcome.codes.astype(np.int64), budget.scaled(MAX_ROWS), MIN_OF_A_CLASS
    )
    rows = rows[np.argsort(ranks[rows], kind="stable")]
    sample, classes = table.take(rows), outcome.codes[rows].astype(np.int64)
    flags = [(conditions, met[rows]) for conditions, met in flags]
    parts = table_components(sample, classes, flags=flags, widths=Widths.of(sample, budget))
    parts.bits *= inflation  # copies of a row are no further evidence for a condition
    members = {code: parts.packed((classes == code)[None])[0] for code in order}

    def cases() -> Iterator[_Case]:
        """One at a time, so that finishing and counting a class's rules falls within the time limit."""
        left = np.ones(len(sample), bool)
        try:
            for code, body in _listed(parts, members, bias, budget):
                conditions, covered = sharpened(sample, parts, body, classes == code, left)
                left &= ~covered
                yield code, conditions
        except KeyboardInterrupt:
            budget.interrupt()

    decision = _counted(table, cases())
    _name_limits(table, sample, decision, budget)
    if bias.max_clauses is None or len(decision.cases) <= bias.max_clauses + 1:
        return decision
    budget.cut_short(f"The limit max_clauses({bias.max_clauses}) left out some rules that would have paid.")
    return _counted(table, _widest(decision, outcome, bias.max_clauses))


def _name_limits(table: Table, sample: Table, decision: Decision, budget: Budget) -> None:
    """A list that gets every row right lost nothing by them, and a hopeful's notes are not read."""
    if budget.wants_simple or budget.ran_out or all(leaf.right == leaf.rows for leaf in decision.outcomes):
        return
    if len(table) > budget.scaled(MAX_ROWS):
        budget.cut_short(
            f"The rules were sought in a sample of {len(sample):,} of the {len(table):,} rows, so a rare pattern "
            "may be missed. --method tree learns from every row." + budget.advice
        )
    assert sample.outcome is not None
    wrong = outcomes(indexed(sample, table.background), decision).predictions != sample.outcome.as_array()
    for sentence in omissions(sample, wrong, decision, Widths.of(sample, budget)):
        budget.cut_short(sentence + budget.advice)


def _widest(decision: Decision, outcome: Nominal, count: int) -> list[_Case]:
    """The rules that are right about most rows, in their order."""
    codes = {str(value): code for code, value in enumerate(outcome.values)}
    leaves = decision.outcomes[:-1]
    kept = sorted(range(len(leaves)), key=lambda at: -(leaves[at].right or 0))[:count]
    return [(codes[str(leaves[at].value)], decision.cases[at].conditions) for at in sorted(kept)]


def _shape(parts: Components, bias: Bias, width: int) -> Shape:
    def is_within_limits(body: Body) -> bool:
        conditions = [it for at, number in enumerate(body) for it in parts[number].apart([IT], f"p{at}")[0]]
        is_short = bias.max_body is None or len(conditions) <= bias.max_body
        # The row itself is one variable.
        return is_short and (bias.max_vars is None or len({IT, *all_variables(tuple(conditions))}) <= bias.max_vars)

    shape = Shape(most_rules=MAX_RULES_A_CLASS, width=width, depth=bias.max_body or MAX_CONDITIONS)
    return shape if bias.max_body is None and bias.max_vars is None else shape._replace(can_run=is_within_limits)


def _listed(parts: Components, members: dict[int, Bits], bias: Bias, budget: Budget) -> Iterator[tuple[int, Body]]:
    """Each rule with its class."""
    order, is_small = list(members), parts.covers.size * len(members) < _SMALL
    shape = _shape(parts, bias, 3 if is_small else 2)
    left = np.bitwise_or.reduce(list(members.values()))
    count, was_cut_short = 0, False
    for at in range(len(order) - 1 if len(parts) else 0):
        mine, left = left & members[order[at]], left & ~members[order[at]]
        if not mine.any() or budget.is_spent:
            continue
        share = budget.share(1 / (len(order) - 1 - at))
        assembler = _assembler(parts, mine, left, shape)
        best = assembler.afresh(_NEGATIVE_WEIGHT, share.is_left)
        if len(order) == 2 and is_small:
            turned = _assembler(parts, left, mine, shape)
            if (other := turned.afresh(_NEGATIVE_WEIGHT, share.is_left, best.bits)) < best and share.is_left():
                assembler, best, order = turned, other, order[::-1]
        best = assembler.exchanged(best, share.is_left)
        if parts.examples >= FEW_ROWS and _is_luck(assembler, best, len(order)):
            best = assembler.program([])
        if parts.examples >= FEW_ROWS and len(order) == 2:
            best = assembler.program([body for body in best.bodies if not _is_a_toss_up(assembler, body)])
        was_cut_short |= share.ran_out
        if len(best.bodies) >= MAX_RULES_A_CLASS:
            budget.cut_short(f"A class reached the limit of {MAX_RULES_A_CLASS:,} rules. A tree has no such limit.")
        if bias.max_body is None and _needs_longer_rules(assembler, best):
            budget.cut_short(
                f"A rule reached the limit of {MAX_CONDITIONS} conditions. A bias can set max_body higher."
            )
        budget.tell(f"{(count := count + len(best.bodies))} rules")
        left &= ~assembler.union(best.bodies)
        yield from ((order[at], body) for body in _widest_first(assembler, best))
    budget.ran_out |= was_cut_short


def _assembler(parts: Components, wanted: Bits, others: Bits, shape: Shape) -> Combiner:
    """For rules that tell the wanted rows from the others."""
    classes = np.array([wanted, others, others & ~others])
    scorer = Scorer(*np.bitwise_count(classes).sum(axis=1).tolist())
    return Combiner(parts, scorer.trusting() if parts.examples < FEW_ROWS else scorer, classes, shape)


def _needs_longer_rules(assembler: Combiner, program: Program) -> bool:
    """Whether errors remain, and a rule that grew to the greatest length still covers rows of another class."""
    longest = (covered for body, (covered, _) in assembler.pool.items() if len(body) >= MAX_CONDITIONS)
    return any((covered & assembler.classes[1]).any() for covered in longest) and assembler.errors(program.bodies) > 0


def _is_luck(assembler: Combiner, program: Program, classes: int) -> bool:
    """The score gives an error a least price, so among mixed labels any lucky run would pay for a rule."""
    found, false_positives, _ = (
        np.bitwise_count(assembler.union(program.bodies) & assembler.classes).sum(axis=1).tolist()
    )
    cost = sum(assembler.pool[body][1] for body in program.bodies)
    # One of many classes may have too few rows to pay in full, as may any class of a short table.
    is_short_of_rows = classes > 2 or assembler.parts.examples < _ROWS_TO_PAY_IN_FULL
    return assembler.scorer.information(found, false_positives) < (cost / 2 if is_short_of_rows else cost)


def _is_a_toss_up(assembler: Combiner, body: Body) -> bool:
    """Whether a rule is right so little more often than wrong that its conditions may have been fitted to luck."""
    covered, bits = assembler.pool[body]
    found, false_positives, _ = np.bitwise_count(covered & assembler.classes).sum(axis=1).tolist()
    if false_positives <= found / 4:
        return False
    evidence = found * log2(2 * max(found, 1) / (found + false_positives)) + false_positives * log2(
        2 * false_positives / (found + false_positives)
    )
    return bool(evidence < bits * _EVIDENCE_A_BIT)


def _widest_first(assembler: Combiner, program: Program) -> list[Body]:
    wanted = assembler.classes[0]
    return sorted(program.bodies, key=lambda body: -int(np.bitwise_count(assembler.pool[body][0] & wanted).sum()))


def sharpened(
    table: Table, parts: Components, body: Body, wanted: Mask, left: Mask
) -> tuple[tuple[Condition, ...], Mask]:
    """The rule's conditions, less needless ones, each cut moved to where it errs least; and the rows it covers."""
    groups = [parts[number].apart([IT], f"p{at}")[0] for at, number in enumerate(body)]
    masks = [parts.unpacked(parts.covers[:, number]) for number in body]
    for at, group in enumerate(groups):
        match group:
            case [Test(subject, name, Compared("<" | ">=" as sign))] if subject == IT and isinstance(
                column := table.columns.get(name), Numeric
            ):
                rows = np.logical_and.reduce([left, ~column.unknown, *masks[:at], *masks[at + 1 :]])
                if gap := _best_gap(column.amounts[rows], wanted[rows], masks[at][rows], sign == "<"):
                    test = cut_tests(name, column, *gap)[sign == ">="]
                    groups[at] = (test,)
                    masks[at] = column.amounts >= gap[1] if sign == ">=" else column.amounts < gap[1]
    covered = np.logical_and.reduce([left, *masks])
    for at in reversed(range(len(groups))):
        if len(groups) > 1 and (np.logical_and.reduce([left, *masks[:at], *masks[at + 1 :]]) == covered).all():
            del groups[at], masks[at]
    conditions = tuple(joined_bounds(condition for group in groups for condition in group))
    return lettered(Rule("", (), conditions)).body, covered


def _best_gap(amounts: Floats, wanted: Mask, held: Mask, is_upper_bound: bool) -> tuple[float, float] | None:
    """The two neighbouring amounts, near the cut that gives `held`, between which a cut errs least."""
    gaps = Gaps.of(amounts, wanted, is_upper_bound)
    gains = gaps.true_positives - 1.5 * gaps.false_positives
    now = int(gaps.lows.searchsorted(amounts[held == is_upper_bound].max(initial=-np.inf)))
    if now >= len(gains):
        return None
    reach = max(1, (len(gains) + 1) // 16)
    near = np.arange(max(0, now - reach), min(len(gains), now + reach + 1))
    return gaps.ends(int(near[np.argmax(gains[near] - 1e-6 * np.abs(near - now))]))


def _counted(table: Table, bodies: Iterable[_Case]) -> Decision:
    """The list as the matcher runs it. The last case names the commonest class among the rows that reach it."""
    index, left = indexed(table, table.background), np.ones(len(table), bool)
    kept: list[tuple[int, tuple[Condition, ...], Mask]] = []
    for code, conditions in bodies:
        rows = cover(index, Rule("", (), conditions).description, among=left)
        counts = _class_counts(table, rows)
        if conditions and counts[code] == counts.max() > 0:
            kept.append((code, conditions, rows))
            left &= ~rows
    last = int(_class_counts(table, left if left.any() else ~left).argmax())
    while kept and kept[-1][0] == last:
        left |= kept.pop()[2]
    cases = [Case(conditions, leaf_for(table, rows, code)) for code, conditions, rows in kept]
    return Decision(table.concept, (*cases, Case((), leaf_for(table, left, last))))


def leaf_for(table: Table, rows: Mask, code: int | None = None) -> Leaf:
    """The leaf that gives these rows a class, by default their commonest."""
    assert isinstance(table.outcome, Nominal)
    counts = _class_counts(table, rows)
    code = int(counts.argmax()) if code is None else code
    return Leaf(str(table.outcome.values[code]), printed_weight(counts.sum()), printed_weight(counts[code]))


def _class_counts(table: Table, rows: Mask) -> Floats:
    assert isinstance(table.outcome, Nominal)
    weights = weights_of(table)
    counts = np.bincount(
        table.outcome.codes[rows], None if weights is None else weights[rows], len(table.outcome.values)
    )
    return counts.astype(float)
