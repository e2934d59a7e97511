"""The operators that generalize and specialize a block, under the names of Winston (1992, ch. 16).

Each returns a new block, or the same one if it does not apply. Generalizing keeps a condition's mark, so it never
makes a `must`. A trace names the operators that ran: `climb_tree` is "climb-tree".
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import assert_never

from conceptlearn.core.conditions import (
    Among,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Order,
    Test,
    compares,
    has_value,
)
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.terms import UNKNOWN, Term, sort_key
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.search.bounds import all_implied, bounds_of, declared_bounds, is_nominal, is_within, ordered_values

Operator = Callable[..., object]


def name_of(operator: Operator) -> str:
    """Its name in a trace. `require_one_of` is `require_link` on a choice, and goes by that name."""
    if operator is require_one_of:
        return name_of(require_link)
    return operator.__name__.replace("_", "-")


def require_link(block: Block, condition: Condition) -> Block:
    """A link, kind or value becomes a `must`."""
    return add_link(drop_link(block, condition), condition, Mark.MUST)


def require_one_of(block: Block, conditions: Sequence[Condition]) -> Block:
    """What a negative with several differences teaches: at least one of them matters."""
    return require_link(block, OneOf(tuple((condition,) for condition in conditions)))


def forbid_link(block: Block, *conditions: Condition) -> Block:
    """A link, kind or value, or several together, becomes a `must not`. An equation or a count is turned round."""
    match conditions:
        case [Comparison(left, "=", right) as equation] if not equation.aggregates:  # a mean of nothing fails both
            return require_link(block, Comparison(left, "!=", right))
        case [Count("least", limit, variable, counted)] if limit:
            return require_link(block, Count("most", limit - 1, variable, counted))
    return require_link(block, Not(conditions))


def forbidden_by(condition: Condition) -> tuple[Condition, ...]:
    """What to give `forbid_link` to get this condition: nothing, unless it is a prohibition."""
    match condition:
        case Not(conditions):
            return conditions
        case Comparison(left, "!=", right) if not condition.aggregates:
            return (Comparison(left, "=", right),)
        case Count("most", limit, variable, counted):
            return (Count("least", limit + 1, variable, counted),)
        case Link() | Kind() | Test() | Comparison() | Count() | OneOf():
            return ()
        case _:
            assert_never(condition)


def relax(block: Block, condition: Condition) -> Block:
    """A `must` becomes a `usually`."""
    lines = (Line(Mark.USUALLY, condition) if line.condition == condition else line for line in block.lines)
    return replace(block, lines=tuple(lines))


def add_alternative(blocks: Sequence[Block], block: Block) -> list[Block]:
    """The concept gains another way to be met."""
    return [*blocks, block]


def add_link(block: Block, condition: Condition, mark: Mark = Mark.USUALLY) -> Block:
    """A new condition, perhaps on a new object."""
    return replace(block, lines=(*block.lines, Line(mark, condition)))


def drop_link(block: Block, condition: Condition) -> Block:
    """The condition goes."""
    return _exchanged(block, condition, [])


def climb_tree(block: Block, condition: Kind | Test, value: Term, vocabulary: Vocabulary) -> Block:
    """A kind or value becomes its nearest ancestor in common with `value`, if it has one."""
    ancestors = vocabulary.nearest_above([*_allowed(condition), value])
    if not ancestors:
        return block
    return _exchanged(block, condition, [_allowing(condition, [ancestor]) for ancestor in ancestors])


def enlarge_set(block: Block, condition: Kind | Test, value: Term) -> Block:
    """The kind or value joins those allowed: "brick or wedge"."""
    return _exchanged(block, condition, [_allowing(condition, [*_allowed(condition), value])])


def close_interval(block: Block, condition: Test, value: Term, orders: Sequence[Order] = ()) -> Block:
    """A number, date, ordered value or interval becomes the smallest interval that holds `value` too.

    A bound moves as far as it. Names are compared by the `orders`.
    """
    match condition.allowed:
        case Compared("<=" | ">=" as sign, bound) if _ordered(orders, value, value):
            if compares(value, sign, bound, orders):
                return block
            return _exchanged(block, condition, [replace(condition, allowed=Compared(sign, value))])
    ends = [*_allowed(condition), value]
    least = [end for end in ends if all(_ordered(orders, end, other) for other in ends)]
    greatest = [end for end in ends if all(_ordered(orders, other, end) for other in ends)]
    if not least or not greatest:
        return block
    return _exchanged(block, condition, [replace(condition, allowed=Between(least[0], greatest[0]))])


def generalize(
    block: Block, condition: Condition, values: Sequence[Term], vocabulary: Vocabulary, beside: Iterable[Condition] = ()
) -> tuple[Operator, Block]:
    """Apply the operator that gives up least, for a positive that has these kinds or values instead.

    `beside` has further conditions that hold together with the block's.
    """
    values = [value for value in values if value is not UNKNOWN]
    if isinstance(condition, Kind | Test) and _allowed(condition):
        for operator, wider in _generalizations(block, condition, values, vocabulary, beside):
            if wider is block:
                continue
            new = [c for c in wider.whole.conditions if c == condition or c not in block.whole.conditions]
            vacuous = [c for c in new if isinstance(c, Test) and exhausts(c, vocabulary)]
            if vacuous and vacuous == new:
                break
            return operator, reduce(drop_link, vacuous, wider)
    return drop_link, drop_link(block, condition)


def _generalizations(
    block: Block, condition: Kind | Test, values: Sequence[Term], vocabulary: Vocabulary, beside: Iterable[Condition]
) -> Iterator[tuple[Operator, Block]]:
    """The operators that suit the condition, the most cautious first, each with its result."""
    if isinstance(condition, Test) and not is_nominal(condition.attribute, vocabulary):
        orders = vocabulary.orders if ordered_values(condition.attribute, vocabulary) else ()
        for value in values:
            yield close_interval, close_interval(block, condition, value, orders)
    for value in values:
        yield climb_tree, climb_tree(block, condition, value, vocabulary)
    if isinstance(condition, Test) and isinstance(condition.allowed, Between):
        return
    # An object may have two kinds. One that is related to the other condition's does not join this one's set.
    others = (c for c in (*block.whole.conditions, *beside) if isinstance(c, Kind | Test) and c != condition)
    rivals = [other for other in others if _question(other) == _question(condition)]
    for value in values:
        if not any(vocabulary.nearest_above([*_allowed(rival), value]) for rival in rivals):
            yield enlarge_set, enlarge_set(block, condition, value)


def implies(narrow: Condition, wide: Condition, vocabulary: Vocabulary) -> bool:
    """Whether whatever has one kind, passes one test or keeps one bound is sure to meet the other condition."""
    if is_within(narrow, wide, vocabulary):
        return True
    if not (isinstance(narrow, Kind | Test) and isinstance(wide, Kind | Test) and _question(narrow) == _question(wide)):
        return narrow == wide
    values = _allowed(narrow)
    match wide:
        case Test(allowed=Between(low, high)):
            return bool(values) and all(_ordered(vocabulary.orders, low, value, high) for value in values)
        case Test(allowed=Compared(sign, bound)) if sign != "!=":
            return bool(values) and all(compares(value, sign, bound, vocabulary.orders) for value in values)
    if not values or (isinstance(narrow, Test) and isinstance(narrow.allowed, Between)):
        return narrow == wide
    return all(not vocabulary.above(value).isdisjoint(_allowed(wide)) for value in values)


def without_implied(conditions: Iterable[Condition], vocabulary: Vocabulary) -> list[Condition]:
    kept = dict.fromkeys(conditions)
    by_question: dict[object, list[Condition]] = {}
    for condition in kept:
        if isinstance(condition, Kind | Test):
            by_question.setdefault(_question(condition), []).append(condition)
        elif bounds_of(condition, vocabulary):
            by_question.setdefault(type(condition), []).append(condition)
    for answers in by_question.values():
        for wide in answers:
            if any(narrow is not wide and narrow in kept and implies(narrow, wide, vocabulary) for narrow in answers):
                del kept[wide]
    return list(kept)


def joined_bounds(conditions: Iterable[Condition]) -> list[Condition]:
    """The conditions, with `>= a` and `<= b` on one attribute as the interval `a..b`."""
    joined = list(conditions)
    bounds = {
        (c.subject, c.attribute, c.allowed.sign): (c, c.allowed.bound)
        for c in joined
        if isinstance(c, Test) and isinstance(c.allowed, Compared)
    }
    for (subject, attribute, sign), (lower, low) in bounds.items():
        if sign == ">=" and (subject, attribute, "<=") in bounds:
            upper, high = bounds[subject, attribute, "<="]
            interval = has_value(subject, attribute, low) if low == high else replace(lower, allowed=Between(low, high))
            joined[joined.index(lower)] = interval
            joined.remove(upper)
    return joined


def both_ways(conditions: Iterable[Condition], vocabulary: Vocabulary) -> set[Condition]:
    """The conditions, with each symmetric link also turned round."""
    found = set(conditions)
    links = [link for link in found if isinstance(link, Link) and len(link.args) == 2]
    return found | {Link(link.name, link.args[::-1]) for link in links if link.name in vocabulary.symmetric}


def _question(condition: Kind | Test) -> tuple[Term, str | None]:
    return condition.subject, condition.attribute if isinstance(condition, Test) else None


def _ordered(orders: Sequence[Order], *terms: Term) -> bool:
    return all(compares(low, "<=", high, orders) for low, high in pairwise(terms))


def _exchanged(block: Block, old: Condition, new: Iterable[Condition]) -> Block:
    lines = (Line(mark, kept) for mark, condition in block.lines for kept in (new if condition == old else [condition]))
    return replace(block, lines=tuple(dict.fromkeys(lines)))


def _allowed(condition: Kind | Test) -> list[Term]:
    """The kinds or values that the condition lists, or the ends of its interval."""
    match condition:
        case Kind(kinds=kinds):
            return [*sorted(kinds)]
        case Test(allowed=Among(values)):
            return sorted(values, key=sort_key)
        case Test(allowed=Between(low, high)):
            return [low, high]
    return []


def _allowing(condition: Kind | Test, values: Sequence[Term]) -> Kind | Test:
    if isinstance(condition, Kind):
        return Kind(condition.subject, frozenset(map(str, values)))
    return has_value(condition.subject, condition.attribute, *values)


def exhausts(condition: Kind | Test, vocabulary: Vocabulary) -> bool:
    """Whether the test allows every value that its attribute is declared to have."""
    domain = vocabulary.attributes.get(condition.attribute) if isinstance(condition, Test) else None
    if isinstance(condition, Kind) or domain is None:
        return False
    if bounds := bounds_of(condition, vocabulary):
        return all_implied(bounds, declared_bounds(condition.attribute, vocabulary))
    allowed = set(_allowed(condition))
    return domain.type == "values" and all(allowed & vocabulary.above(value) for value in domain.values)
