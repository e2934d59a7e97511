"""The leaves of a regression, made into a rule that a person would write."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations
from typing import assert_never

from conceptlearn.core.calculation import OPERATIONS
from conceptlearn.core.conditions import (
    MIRRORED,
    Aggregate,
    Arithmetic,
    Comparison,
    Condition,
    Count,
    Expression,
    Kind,
    Link,
    Not,
    OneOf,
    Order,
    Test,
    arguments_of,
    atoms,
    compares,
    operands,
    shared_variables,
    substituted,
    variables,
    variables_in,
    with_operands,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import IT, Compound, Number, Term, Variable
from conceptlearn.logic.arithmetic import calculated
from conceptlearn.logic.ebl.regression import Regression
from conceptlearn.logic.unification import EvaluationError

MAX_EXPRESSION_LENGTH = 24
"""An expression is not written into another past this many operands."""


class _Contradiction(Exception):
    """The conditions cannot all be met."""


def simplified(regression: Regression, name: str, head: Sequence[Term], leaves: Sequence[Condition]) -> Rule | None:
    """The rule with these conditions, or `None` if they plainly contradict each other."""
    try:
        body = _without_equations(regression, leaves)
        head = [regression.term(term) for term in head]
        body = _without_weaker_bounds(_inlined(body, {IT, *variables_in(*head)}))
    except (_Contradiction, EvaluationError):
        return None
    present = set(body)
    if any(isinstance(condition, Not) and present.issuperset(condition.conditions) for condition in body):
        return None
    return Rule(name, *regression.named(head, body + _anchors(regression, head, body)))


def _without_equations(regression: Regression, leaves: Sequence[Condition]) -> list[Condition]:
    """Equations between terms are unified away, and whatever has become constant is worked out."""
    before = None
    while len(leaves) != before:
        before = len(leaves)
        leaves = [leaf for leaf in leaves if not _is_discharged(regression, _folded(regression.condition(leaf)))]
    # A link's value that has become a kind of values would now read as any value of that kind.
    vocabulary = regression.vocabulary
    links = [atom for atom in atoms(leaves) if isinstance(atom, Link) and atom.name in vocabulary.attributes]
    renamed = {variable for leaf in leaves for variable in variables(leaf)}  # not those that counts and aggregates own
    values = dict.fromkeys(v for link in links if len(link.args) == 2 for v in renamed.intersection(link.args[1:]))
    exact = [value for value in values if regression.term(value) in vocabulary.children]
    body = [
        _folded(substituted(leaf, {v: regression.term(v) for v in variables(leaf) if v not in exact}))
        for leaf in leaves
    ]
    return list(dict.fromkeys([*(Comparison(value, "=", regression.term(value)) for value in exact), *body]))


def _is_discharged(regression: Regression, condition: Condition) -> bool:
    if isinstance(condition, Comparison) and condition.sign == "=":
        left, right = condition.left, condition.right
        if not isinstance(left, Arithmetic | Aggregate) and not isinstance(right, Arithmetic | Aggregate):
            if not regression.unify([left], [right]):
                raise _Contradiction
            return True
    truth = _truth(condition, regression.vocabulary.orders)
    if truth is False:
        raise _Contradiction
    return bool(truth)


def _truth(condition: Condition, orders: Sequence[Order]) -> bool | None:
    """Whether it holds, if that does not depend on any fact or variable."""
    match condition:
        case Comparison(left, sign, right) if not variables(condition) and not condition.aggregates:
            return compares(_value(left), sign, _value(right), orders)
        case Comparison(left, "!=" | "<" | ">", right) if left == right:
            return False
        case Not(parts):
            truth = _truth_of_all(parts, orders)
            return None if truth is None else not truth
        case OneOf(options):
            truths = [_truth_of_all(option, orders) for option in options]
            return True if True in truths else None if None in truths else False
        case Link() | Kind() | Test() | Comparison() | Count():
            return None
        case _:
            assert_never(condition)


def _truth_of_all(conditions: Iterable[Condition], orders: Sequence[Order]) -> bool | None:
    # Only what is ground counts here: `?v != ?v` is undecided, not false, where `?v` is unknown.
    try:
        truths = [None if variables(c) else _truth(c, orders) for c in conditions]
    except EvaluationError:
        return None
    return False if False in truths else None if None in truths else True


def _value(expression: Expression) -> Term:
    if isinstance(expression, Arithmetic):
        return calculated(_value(expression.left), expression.sign, _value(expression.right))
    assert not isinstance(expression, Aggregate)
    return expression


def _folded(condition: Condition) -> Condition:
    if isinstance(condition, Comparison):
        return Comparison(_folded_expression(condition.left), condition.sign, _folded_expression(condition.right))
    return condition


def _folded_expression(expression: Expression) -> Expression:
    """`2 * 0.3` becomes `0.6`, while `1 / 3` stays."""
    if not isinstance(expression, Arithmetic):
        return expression
    left, sign, right = _folded_expression(expression.left), expression.sign, _folded_expression(expression.right)
    if isinstance(left, int | float) and isinstance(right, int | float):
        result = calculated(left, sign, right)
        a, b = Fraction(str(left)), Fraction(str(right))
        if Fraction(str(result)) == OPERATIONS[sign](a, b):
            return result
    return Arithmetic(left, sign, right)


def _inlined(body: list[Condition], in_head: set[Variable]) -> list[Condition]:
    """`?w = ?v * ?d, ?w < 5` becomes `?v * ?d < 5`, where only comparisons use `?w`."""
    fixed = in_head.union(*(variables(c) for c in body if not isinstance(c, Comparison)))
    comparisons = {index: c for index, c in enumerate(body) if isinstance(c, Comparison)}
    users: dict[Variable, set[int]] = {}
    for index, comparison in comparisons.items():
        fixed.update(variables_in(*comparison.aggregates))
        fixed.update(variables_in(*(s for s in (comparison.left, comparison.right) if isinstance(s, Compound))))
        for variable in variables(comparison):
            users.setdefault(variable, set()).add(index)
    for index in list(comparisons):
        # An aggregate stays named: with unknowns, its bounds can decide a comparison that its value does not.
        if index not in comparisons or comparisons[index].sign != "=" or comparisons[index].aggregates:
            continue
        name, total = comparisons[index].left, comparisons[index].right
        name, total = (name, total) if isinstance(total, Arithmetic) else (total, name)
        if not isinstance(name, Variable) or name in fixed or name in variables_in(total):
            continue
        uses = {i: _written_in(comparisons[i], name, total) for i in users[name] & comparisons.keys() if i != index}
        if uses and all(len([*operands(c.left), *operands(c.right)]) <= MAX_EXPRESSION_LENGTH for c in uses.values()):
            del comparisons[index]
            first = min(uses)
            if set(variables(uses[first])) <= set(variables_in(total)):
                # It can be tested as soon as the sum could have been worked out.
                del comparisons[first]
                uses[min(index, first)] = uses.pop(first)
            comparisons |= uses
            for place, comparison in uses.items():
                for variable in variables(comparison):
                    users[variable].add(place)
    kept = (comparisons.get(i) if isinstance(c, Comparison) else c for i, c in enumerate(body))
    return list(dict.fromkeys(condition for condition in kept if condition))


def _written_in(comparison: Comparison, name: Variable, total: Expression) -> Comparison:
    left, right = (with_operands(side, lambda it: total if it == name else it) for side in arguments_of(comparison))
    return Comparison(left, comparison.sign, right)


def _without_weaker_bounds(body: list[Condition]) -> list[Condition]:
    """Of `?a < 5, ?a < 7` the first is enough, and `?a < 5, ?a > 7` is a contradiction."""
    bounds: dict[Expression, list[tuple[str, Number, Condition]]] = {}
    for condition in body:
        match condition:
            case Comparison(subject, sign, int() | float() as bound) if sign in MIRRORED:
                bounds.setdefault(subject, []).append((sign, bound, condition))
            case Comparison(int() | float() as bound, sign, subject) if sign in MIRRORED:
                bounds.setdefault(subject, []).append((MIRRORED[sign], bound, condition))
    weaker = set()
    for alike in bounds.values():
        for (side, bound, _), (other_side, other_bound, other) in combinations(sorted(alike, key=_tightness), 2):
            if side[0] == other_side[0]:
                weaker.add(other)
            elif not (compares(other_bound, side, bound) and compares(bound, other_side, other_bound)):
                raise _Contradiction
    return [condition for condition in body if condition not in weaker]


def _tightness(bound: tuple[str, Number, Condition]) -> tuple[Number, int]:
    sign, amount, _ = bound
    return amount if sign[0] == "<" else -amount, len(sign)


def _anchors(regression: Regression, head: Sequence[Term], body: list[Condition]) -> list[Condition]:
    """`?x = ?x` for a variable that meant some object, and would now be local to its `not` and mean any."""
    local = {v for condition in body for v in variables(condition)} - {*variables_in(*head), *shared_variables(body)}
    chosen = variables_in(*map(regression.term, regression.chosen)) if local else ()
    return [Comparison(variable, "=", variable) for variable in chosen if variable in local]
