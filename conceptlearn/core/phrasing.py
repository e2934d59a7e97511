"""Conditions that hold others, as `.concept` text that reads aloud."""

from collections.abc import Iterable, Sequence
from typing import assert_never

from conceptlearn.core.conditions import (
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
    Test,
    inner,
    phrased,
    spell_expression,
)
from conceptlearn.core.lookups import Lookup
from conceptlearn.core.quantifiers import as_all, as_every, as_extreme, as_more
from conceptlearn.core.quoting import quoted, spell_name
from conceptlearn.core.terms import IT, Variable, spell

_COMPARATIVES = {">": ("more", "than"), "<": ("fewer", "than"), "=": ("as many", "as")}


def braced(conditions: Sequence[Condition]) -> str:
    """`{ on(?a, ?b); ?b: brick [size = 2] }`"""
    return _in_braces(_phrases(conditions))


@phrased.register
def _aggregate(aggregate: Aggregate) -> str:
    opening = f"{aggregate.function} {aggregate.variable}"
    return f"{opening} {braced(aggregate.conditions)}" if aggregate.conditions else opening


@phrased.register
def _negation(negation: Not) -> str:
    conditions = negation.conditions
    if len(conditions) == 1 and isinstance(conditions[0], Link | Kind | Test) and not _subject(conditions[0]):
        return f"not {conditions[0]}"
    phrases = _phrases(conditions)
    return f"not {phrases[0] if len(phrases) == 1 and _subject(conditions[0]) else _in_braces(phrases)}"


@phrased.register
def _one_of(choice: OneOf) -> str:
    if test := choice.lenient_test:
        return f"{str(test).removesuffix(']')} or unknown]"
    options = [str(option[0]) if len(option) == 1 else f"all of {braced(option)}" for option in choice.options]
    return f"one of {_in_braces(options)}"


@phrased.register
def _count(count: Count) -> str:
    if extreme := as_extreme(count):
        # A constant is quoted, since a keyword such as `no` could stand in its place.
        subject = quoted(extreme.subject) if isinstance(extreme.subject, str) else spell(extreme.subject)
        among = f" among {_restricted(extreme.other, extreme.restriction)}" if extreme.restriction else ""
        end = "greatest" if extreme.is_greatest else "least"
        return f"{subject} has the {end} {spell_name(extreme.attribute)}{among}"
    if every := as_every(count):
        return f"every {_restricted(every.variable, every.restriction)} {braced(every.body)}"
    phrase, rest = _described(count.variable, count.conditions)
    return f"{_quantity(count)} {phrase} {braced(rest)}" if rest else f"{_quantity(count)} {phrase}"


@phrased.register
def _comparison(comparison: Comparison) -> str:
    if found := as_all(comparison):
        how = "the same" if found.are_same else "different"
        return f"all {_restricted(found.variable, found.restriction)} have {how} {spell_name(found.attribute)}"
    if counts := as_more(comparison):
        left, sign, right = counts
        first, second = (_restricted(it.variable, it.conditions) for it in (left, right))
        return f"{_COMPARATIVES[sign][0]} {first} {_COMPARATIVES[sign][1]} {second}"
    return f"{spell_expression(comparison.left)} {comparison.sign} {spell_expression(comparison.right)}"


def needs_format_3(condition: Condition) -> bool:
    """Whether the condition is printed with a spelling that formats 1 and 2 lack."""
    if isinstance(condition, Kind | Test):
        return False
    if isinstance(condition, Link):
        return condition.repeated is not None
    if isinstance(condition, Comparison):
        return _is_new(condition.left) or _is_new(condition.right)
    if isinstance(condition, Count):
        _, rest = _described(condition.variable, condition.conditions)
        if not _quantity(condition).startswith("at ") or not rest or len(rest) < len(condition.conditions):
            return True
    elif not isinstance(condition, Not | OneOf):
        assert_never(condition)
    return any(map(needs_format_3, inner(condition)))


def _in_braces(phrases: Sequence[str]) -> str:
    return f"{{ {'; '.join(phrases)} }}" if phrases else "{ }"


def _is_new(expression: Expression) -> bool:
    if isinstance(expression, Arithmetic):
        return expression.sign == "abs" or _is_new(expression.left) or _is_new(expression.right)
    return isinstance(expression, Aggregate)


def _quantity(count: Count) -> str:
    match count:
        case Count("least", 1):
            return "some"
        case Count("most", 0):
            return "no"
        case Count("exactly", limit):
            return f"exactly {limit}"
    return f"at {count.side} {count.limit}"


def _restricted(variable: Variable, restriction: Sequence[Condition]) -> str:
    phrase, rest = _described(variable, restriction)
    return f"{phrase} where {braced(rest)}" if rest else phrase


def _subject(condition: Condition) -> Variable | None:
    """The variable in whose phrase the condition can stand."""
    match condition:
        case Kind(subject) | Test(subject) | Link(_, (subject, Variable()), is_attribute=True):
            return subject if isinstance(subject, Variable) and subject != IT else None
    return None


def _described(variable: Variable, conditions: Iterable[Condition]) -> tuple[str, list[Condition]]:
    """The variable with its own kinds and tests, as in `?x: cube [size = 2]`, and the conditions that are left."""
    kinds: list[Kind] = []
    demands: list[str] = []
    rest: list[Condition] = []
    for condition in conditions:
        if _subject(condition) != variable:
            rest.append(condition)
        elif isinstance(condition, Test | Lookup):
            demands.append(condition.demand)
        elif isinstance(condition, Link):
            demands.append(f"{spell_name(condition.name)} = {condition.args[1]}")
        elif isinstance(condition, Kind) and (not kinds or len(kinds[0].kinds) == len(condition.kinds) == 1):
            kinds.append(condition)
        else:
            rest.append(condition)  # `|` and `&` do not mix
    text = f"{variable}: {' & '.join(kind.choices for kind in kinds)}" if kinds else str(variable)
    return f"{text} [{', '.join(demands)}]" if demands else text, rest


def _phrases(conditions: Sequence[Condition]) -> list[str]:
    """The conditions in order, except that a variable's kinds and tests all join the first of them."""
    phrases, left = [], list(conditions)
    while left:
        if subject := _subject(left[0]):
            phrase, left = _described(subject, left)
        else:
            phrase = str(left.pop(0))
        phrases.append(phrase)
    return phrases
