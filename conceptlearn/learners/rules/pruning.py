"""Post-pruning: drop the conditions that save no bits, centre each threshold in its gap, and tidy the rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from conceptlearn.core.bias import Bias
from conceptlearn.core.conditions import (
    Compared,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    Test,
    size,
    substituted,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import IT, Term, Variable, replaced
from conceptlearn.learners.rules.directions import running_order
from conceptlearn.learners.rules.mdl import RULE_BITS, Scorer
from conceptlearn.learners.rules.owl import has_cycle
from conceptlearn.matching.arrays import Floats, Mask, distinct
from conceptlearn.matching.coverage import cover, heads
from conceptlearn.matching.executor import solutions
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import plans
from conceptlearn.matching.symbols import NUMBER
from conceptlearn.search.operators import joined_bounds
from conceptlearn.search.thresholds import count_at_least, rule_bound
from conceptlearn.search.variable_names import lettered

BITS_A_CONDITION = 3.5

_AMOUNT = Variable("#amount")


def program_bits(rules: Sequence[Rule]) -> float:
    """A rule that ignores an argument is short, but seldom what was meant."""
    ignored = sum(len(set(variables_in(*r.head)).difference(*map(variables, r.body))) for r in rules)
    return sum(RULE_BITS + BITS_A_CONDITION * size(rule.body) for rule in rules) + 2 * BITS_A_CONDITION * ignored


def pruned_program(index: Index, scorer: Scorer, rules: Sequence[Rule], only_trees: bool = False) -> list[Rule]:
    rules, covers = list(rules), [cover(index, rule.description) for rule in rules]
    for at, rule in enumerate(rules):
        others = np.logical_or.reduce([np.zeros(index.size, bool), *covers[:at], *covers[at + 1 :]])
        rules[at] = _with_best_bounds(index, scorer, _shortened(index, scorer, rule, others, only_trees), others)
        covers[at] = cover(index, rules[at].description)
    return rules


def _shortened(index: Index, scorer: Scorer, rule: Rule, others: Mask, only_trees: bool) -> Rule:
    bits = scorer.bits_of(others | cover(index, rule.description))
    while True:
        for shorter in _shorter(rule):
            if len(shorter.body) == len(rule.body) or not _hangs_together(index, shorter):
                continue
            if only_trees and has_cycle(shorter):
                continue
            if (new := scorer.bits_of(others | cover(index, shorter.description))) <= bits + 1e-9:
                rule, bits = shorter, new
                break
        else:
            return rule


def _shorter(rule: Rule) -> Iterator[Rule]:
    """Without one condition, or with two links made one. Two components may each have brought the same link."""
    # An argument may be an id, so it takes over no other variable's threshold.
    ordered = {v for c in rule.body if isinstance(c, Comparison) and c.sign not in ("=", "!=") for v in variables(c)}
    for one, other in combinations([c for c in rule.body if isinstance(c, Link)], 2):
        if (one.name, len(one.args)) == (other.name, len(other.args)):
            pairs = [(old, new) for new, old in zip(one.args, other.args, strict=True) if old != new]
            merging = {old: new for old, new in pairs if isinstance(old, Variable) and old not in (IT, *rule.head)}
            if len(merging) == len(pairs) and not any(merging.get(v) in rule.head for v in ordered):
                yield replace(rule, body=tuple(dict.fromkeys(substituted(c, merging) for c in rule.body)))
    for at in reversed(range(len(rule.body))):
        yield replace(rule, body=rule.body[:at] + rule.body[at + 1 :])


def _hangs_together(index: Index, rule: Rule) -> bool:
    """Whether links still lead to every variable. In a scene, being an object of some kind will do."""
    if (bias := index.background.bias) and bias.inputs and running_order(rule, bias) is None:
        return False
    reached: set[Term] = {IT, *rule.head}
    if index.has_scene_facts and not index.has_world:
        reached.update(v for c in rule.body if isinstance(c, Link | Kind | Test) for v in variables(c))
    for _ in rule.body:
        reached.update(v for c in rule.body if isinstance(c, Link) and not reached.isdisjoint(c.args) for v in c.args)
    return reached.issuperset(rule.description.variables)


def _with_best_bounds(index: Index, scorer: Scorer, rule: Rule, others: Mask) -> Rule:
    for at, condition in enumerate(rule.body):
        match condition:
            case Test(subject, attribute, Compared(">=" | "<=" as sign, int() | float())):
                measuring: Condition = Link(attribute, (subject, _AMOUNT))
            case Comparison(Variable() as subject, ">=" | "<=" as sign, int() | float()):
                measuring = Comparison(_AMOUNT, "=", subject)
            case _:
                continue
        turn = 1 if sign == ">=" else -1
        reach = _reach(index, replace(rule, body=(*rule.body[:at], *rule.body[at + 1 :], measuring)), turn)
        if (gap := _best_gap(scorer, reach, others)) is not None:
            order, bound = rule_bound(*gap, sign)
            moved = (
                replace(condition, allowed=Compared(order, bound))
                if isinstance(condition, Test)
                else Comparison(subject, order, bound)
            )
            rule = replace(rule, body=(*rule.body[:at], moved, *rule.body[at + 1 :]))
    return rule


def _reach(index: Index, rule: Rule, turn: int) -> Floats:
    """For each example, the furthest that the amount goes in any match."""
    table, reach = heads(index, rule.description), np.full(index.size, -np.inf)
    for steps in plans(index, rule.body, table.columns, rule.description.variables, False):
        for component in solutions(steps, table, [_AMOUNT]):
            scales, amounts = index.symbols.measure(index.symbols_of(component[_AMOUNT]))
            np.maximum.at(reach, component.goals, np.where(scales == NUMBER, turn * amounts, -np.inf))
    return reach


def _best_gap(scorer: Scorer, reach: Floats, others: Mask) -> tuple[float, float] | None:
    """The gap that separates the classes best: the highest amount to exclude, and the lowest to cover."""
    values = distinct(reach[np.isfinite(reach) & ~others])
    if len(values) < 2:
        return None
    counts = []
    for members in scorer.classes:
        own = reach[members][~others[members]]
        counts.append(np.count_nonzero(others[members]) + count_at_least(own, values))
    bits = scorer.error_bits(*counts)
    best = np.flatnonzero(bits <= bits.min() + 1e-9)
    at = int(best[len(best) // 2])
    return float(values[max(0, at - 1)]), float(values[at])


def readable(rule: Rule, bias: Bias | None = None) -> Rule:
    """With constants in place, intervals joined, each test after the link that finds its subject, and short names."""
    for at in reversed(range(len(rule.body))):
        match rule.body[at]:
            case Comparison(Variable() as variable, "=", term) as equation if variable != IT and equation.is_identity:
                binding: dict[Variable, Term] = {variable: term}  # type: ignore[dict-item]
                body = tuple(substituted(c, binding) for c in (*rule.body[:at], *rule.body[at + 1 :]))
                rule = replace(rule, head=tuple(replaced(arg, binding) for arg in rule.head), body=body)
    pending, ordered = joined_bounds(dict.fromkeys(rule.body)), []
    known, shared = {IT, *rule.head}, set(rule.description.variables)
    while pending:
        new = {c: shared.intersection(variables(c)) - known for c in pending}
        ordered.append(
            min(
                pending,
                key=lambda c: (
                    bool(new[c]),
                    bool(new[c]) and not isinstance(c, Link),
                    isinstance(c, Not | Count),
                    bool(new[c]) and known.isdisjoint(variables(c)),
                ),
            )
        )
        pending.remove(ordered[-1])
        known.update(variables(ordered[-1]))
    rule = replace(rule, body=tuple(ordered))
    return lettered(replace(rule, body=tuple((bias and bias.inputs and running_order(rule, bias)) or ordered)))
