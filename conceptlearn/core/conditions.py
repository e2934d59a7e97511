"""The conditions that a description is made of. Each prints as `.concept` text."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import singledispatch
from itertools import chain
from typing import Any, Literal, TypeAlias, assert_never, cast

from conceptlearn.core.clauses import calls_in, holds_goals, nested
from conceptlearn.core.quoting import CHAIN_MARK, spell_name
from conceptlearn.core.terms import (
    IT,
    Binding,
    Compound,
    Term,
    Variable,
    leaves,
    magnitude,
    replaced,
    sort_key,
    spell,
    spell_call,
)

Sign: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">="]
ArithmeticSign: TypeAlias = Literal["+", "-", "*", "/", "%", "abs"]
"""`abs` is the absolute difference of its two operands."""
AggregateFunction: TypeAlias = Literal["count", "sum", "mean", "least", "greatest"]
Order: TypeAlias = Mapping[Term, int]
"""The place of each value of an ordered attribute."""

COMPARATORS: Mapping[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
"""For numbers and for arrays of them."""

MIRRORED: Mapping[str, Sign] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
"""For each sign of order, the one that says the same with the two sides exchanged."""

_NUMBERS = frozenset({int, float})


@singledispatch
def phrased(holder: object) -> str:
    """The text of what may hold other conditions. `core.phrasing`, which knows the quantifiers, registers each type."""
    raise TypeError(holder)


class _Braces:
    """What holds conditions in braces. Printing gathers them into phrases, so equality ignores their order."""

    __slots__ = ()

    def _content(self) -> Hashable:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def __str__(self) -> str:
        return phrased(self)


@dataclass(frozen=True, slots=True)
class Among:
    """Any of these values, or any value of these kinds."""

    values: frozenset[Term]

    def __str__(self) -> str:
        values = " | ".join(map(spell, sorted(self.values, key=sort_key)))
        return f"= {values}" if len(self.values) == 1 else f"in {values}"


@dataclass(frozen=True, slots=True)
class Between:
    """The numbers, dates or ordered values from `low` to `high`, both included."""

    low: Term
    high: Term

    def __str__(self) -> str:
        return f"in {spell(self.low)}..{spell(self.high)}"


@dataclass(frozen=True, slots=True)
class Compared:
    """The values that stand on one side of a constant, or differ from it. `=` is `Among`."""

    sign: Sign
    bound: Term

    def __str__(self) -> str:
        return f"{self.sign} {spell(self.bound)}"


@dataclass(frozen=True, slots=True)
class IsUnknown:
    def __str__(self) -> str:
        return "is unknown"


Allowed: TypeAlias = Among | Between | Compared | IsUnknown


@dataclass(frozen=True, slots=True)
class Link:
    """`on(?a, ?b)`. Build it with `link`, which gives a `Kind` for one argument."""

    name: str
    args: tuple[Term, ...]
    is_attribute: bool = field(default=False, compare=False, repr=False)
    """Whether it may be printed as `?a [height = ?h]`. It means the same either way."""

    @property
    def repeated(self) -> str | None:
        """For a chain such as `inside+(?a, ?b)`, the link that is followed one or more times."""
        return self.name.removesuffix(CHAIN_MARK) if self.name.endswith(CHAIN_MARK) else None

    def __str__(self) -> str:
        return spell_call(self.name, self.args)


@dataclass(frozen=True, slots=True)
class Kind:
    """`?a: brick | wedge`"""

    subject: Term
    kinds: frozenset[str]

    @property
    def choices(self) -> str:
        return " | ".join(map(spell_name, sorted(self.kinds)))

    def __str__(self) -> str:
        if isinstance(self.subject, Variable) or len(self.kinds) > 1:
            return f"{spell(self.subject)}: {self.choices}"
        return spell_call(min(self.kinds), (self.subject,))


@dataclass(frozen=True, slots=True)
class Test:
    """`?a [height in 1..3]`: the subject has an allowed value for the attribute."""

    __test__ = False  # pytest would collect a class of this name

    subject: Term
    attribute: str
    allowed: Allowed

    @property
    def demand(self) -> str:
        return f"{spell_name(self.attribute)} {self.allowed}"

    def __str__(self) -> str:
        return f"[{self.demand}]" if self.subject == IT else f"{spell(self.subject)} [{self.demand}]"


@dataclass(frozen=True, slots=True)
class Arithmetic:
    left: Expression
    sign: ArithmeticSign
    right: Expression

    def __str__(self) -> str:
        def side(operand: Expression, bracketed: str) -> str:
            if isinstance(operand, Arithmetic) and operand.sign in bracketed:
                return f"({operand})"
            return spell_expression(operand)

        if self.sign == "abs":
            is_whole = self.right == 0 and isinstance(self.left, Arithmetic | Aggregate)
            is_whole &= not (isinstance(self.left, Arithmetic) and self.left.sign == "-")
            return f"abs({self.left if is_whole else replace(self, sign='-')})"
        left, right = ("", "+-") if self.sign in "+-" else ("+-", "+-*/%")
        return f"{side(self.left, left)} {self.sign} {side(self.right, right)}"


@dataclass(frozen=True, slots=True, eq=False)
class Aggregate(_Braces):
    """`sum ?p { ?x: food [price = ?p] }`. The variable belongs to the aggregate, whatever else bears its name.

    `count` counts the variable's distinct values. `sum` and `mean` take it once for each distinct match of the
    braces' own variables. Those are all that the conditions around the aggregate leave unshared: to stand in
    an aggregate never makes a variable shared.
    """

    function: AggregateFunction
    variable: Variable
    conditions: tuple[Condition, ...]

    def _content(self) -> Hashable:
        return self.function, self.variable, frozenset(self.conditions)


Expression: TypeAlias = Term | Arithmetic | Aggregate


@dataclass(frozen=True, slots=True)
class Comparison:
    left: Expression
    sign: Sign
    right: Expression

    @property
    def has_arithmetic(self) -> bool:
        """Whether a side has to be worked out: it is arithmetic or an aggregate."""
        return isinstance(self.left, _CALCULATED) or isinstance(self.right, _CALCULATED)

    @property
    def aggregates(self) -> tuple[Aggregate, ...]:
        return aggregates_in(self.left) + aggregates_in(self.right)

    @property
    def is_identity(self) -> bool:
        """Whether it asks only if two terms are the same, so that they need not be numbers."""
        return self.sign in ("=", "!=") and not self.has_arithmetic

    def __str__(self) -> str:
        return phrased(self)


@dataclass(frozen=True, slots=True, eq=False)
class Not(_Braces):
    """The conditions cannot all be met."""

    conditions: tuple[Condition, ...]

    def _content(self) -> Hashable:
        return frozenset(self.conditions)


@dataclass(frozen=True, slots=True, eq=False)
class Count(_Braces):
    """`at least 2 ?c { … }`. The counted variable belongs to the count, whatever else bears its name."""

    side: Literal["least", "most", "exactly"]
    limit: int
    variable: Variable
    conditions: tuple[Condition, ...]

    def _content(self) -> Hashable:
        return self.side, self.limit, self.variable, frozenset(self.conditions)


@dataclass(frozen=True, slots=True, eq=False)
class OneOf(_Braces):
    """All the conditions of at least one option are met."""

    options: tuple[tuple[Condition, ...], ...]

    @property
    def lenient_test(self) -> Test | None:
        """The test, if the options are just that and its value being unknown: `[x < 3 or unknown]`."""
        match self.options:
            case ((Test() as test,), (other,)) if other == Test(test.subject, test.attribute, IsUnknown()):
                return test
        return None

    def _content(self) -> Hashable:
        return tuple(map(frozenset, self.options))


Condition: TypeAlias = Link | Kind | Test | Comparison | Not | Count | OneOf

_CALCULATED = (Arithmetic, Aggregate)


def link(name: str, *args: Term) -> Link | Kind:
    return Kind(args[0], frozenset({name})) if len(args) == 1 else Link(name, args)


def has_value(subject: Term, attribute: str, *values: Term) -> Test:
    return Test(subject, attribute, Among(frozenset(values)))


def value_of(subject: Term, attribute: str, value: Term) -> Link:
    """`?a [height = ?h]`"""
    return Link(attribute, (subject, value), is_attribute=True)


def absolute(expression: Expression) -> Arithmetic:
    if isinstance(expression, Arithmetic) and expression.sign == "-":
        return replace(expression, sign="abs")
    return Arithmetic(expression, "abs", 0)


def compares(left: Term, sign: str, right: Term, orders: Iterable[Order] = ()) -> bool:
    """Whether the comparison holds of two ground terms. What has no order is neither less nor greater.

    Names are compared by any of the `orders` that holds both terms.
    """
    if (type(left) in _NUMBERS and type(right) in _NUMBERS) or sign in ("=", "!="):
        return bool(COMPARATORS[sign](left, right))
    first, second = magnitude(left), magnitude(right)
    if first is None or second is None or first.is_date != second.is_date:
        return any(left in it and right in it and COMPARATORS[sign](it[left], it[right]) for it in orders)
    return bool(COMPARATORS[sign](first.amount, second.amount))


def spell_expression(expression: Expression) -> str:
    return str(expression) if isinstance(expression, _CALCULATED) else spell(expression)


def aggregates_in(expression: Expression) -> tuple[Aggregate, ...]:
    """The aggregates that the expression is calculated from, without those inside their braces."""
    if isinstance(expression, Arithmetic):
        return aggregates_in(expression.left) + aggregates_in(expression.right)
    return (expression,) if isinstance(expression, Aggregate) else ()


def with_aggregates(expression: Expression, change: Callable[[Aggregate], Expression]) -> Expression:
    """The same calculation, with each of its aggregates as `change` gives it."""
    if isinstance(expression, Arithmetic):
        left, right = with_aggregates(expression.left, change), with_aggregates(expression.right, change)
        return Arithmetic(left, expression.sign, right)
    return change(expression) if isinstance(expression, Aggregate) else expression


def conjunctions_in(condition: Condition) -> tuple[tuple[Condition, ...], ...]:
    """The conjunctions directly inside the condition: one for each option, or for each aggregate that is compared."""
    if isinstance(condition, (Link, Kind, Test)):
        return ()
    if isinstance(condition, Comparison):
        return tuple(aggregate.conditions for aggregate in condition.aggregates)
    if isinstance(condition, OneOf):
        return condition.options
    if isinstance(condition, (Not, Count)):
        return (condition.conditions,)
    assert_never(condition)


def inner(condition: Condition) -> tuple[Condition, ...]:
    """The conditions directly inside this one."""
    return tuple(chain.from_iterable(conjunctions_in(condition)))


def atoms(conditions: Iterable[Condition]) -> Iterator[Link | Kind | Test | Comparison]:
    """The links, kinds, tests and comparisons at any depth. Those in an aggregate follow its comparison."""
    for condition in conditions:
        if isinstance(condition, Not | Count | OneOf):
            yield from atoms(inner(condition))
        else:
            yield condition
            if isinstance(condition, Comparison) and condition.has_arithmetic:
                yield from atoms(inner(condition))


def terms_of(atom: Link | Kind | Test) -> tuple[Term, ...]:
    """A link's arguments, or the subject of a kind or a test."""
    return atom.args if isinstance(atom, Link) else (atom.subject,)


def arguments_of(atom: Link | Kind | Test | Comparison) -> tuple[Expression, ...]:
    """What the condition is about: its terms, or the two sides of a comparison."""
    return (atom.left, atom.right) if isinstance(atom, Comparison) else terms_of(atom)


def operands(expression: Expression) -> Iterator[Term]:
    """The plain terms that it is calculated from. An aggregate gives the variables that it could share."""
    if isinstance(expression, Arithmetic):
        yield from operands(expression.left)
        yield from operands(expression.right)
    elif isinstance(expression, Aggregate):
        yield from (v for part in expression.conditions for v in variables(part) if v != expression.variable)
    else:
        yield from leaves(expression)


def variables_in(*expressions: Expression) -> tuple[Variable, ...]:
    found = {}
    for expression in expressions:
        if isinstance(expression, Variable):
            found[expression] = True
        elif isinstance(expression, Arithmetic | Compound | Aggregate):
            found |= {term: True for term in operands(expression) if isinstance(term, Variable)}
    return tuple(found)


def variables(condition: Condition) -> tuple[Variable, ...]:
    """The variables that a condition could share with others, in order of appearance."""
    if isinstance(condition, Link):
        return variables_in(*condition.args)
    if isinstance(condition, (Kind, Test)):
        return variables_in(condition.subject)
    if isinstance(condition, Comparison):
        return variables_in(condition.left, condition.right)
    if isinstance(condition, (Not, Count, OneOf)):
        found = dict.fromkeys(variable for part in inner(condition) for variable in variables(part))
        return tuple(v for v in found if not (isinstance(condition, Count) and v == condition.variable))
    assert_never(condition)


def outside_aggregates(condition: Condition) -> tuple[Variable, ...]:
    """Those of the condition's `variables` that stand somewhere in it outside every aggregate."""
    if isinstance(condition, Comparison) and condition.has_arithmetic:
        return variables_in(*(with_aggregates(side, lambda _: 0) for side in arguments_of(condition)))
    if isinstance(condition, (Not, Count, OneOf)):
        found = dict.fromkeys(variable for part in inner(condition) for variable in outside_aggregates(part))
        return tuple(v for v in found if not (isinstance(condition, Count) and v == condition.variable))
    return variables(condition)


def shared_variables(conditions: Sequence[Condition]) -> tuple[Variable, ...]:
    """The variables of a conjunction that are not local to one of its `not`s or counts, or to its aggregates."""
    used = list(map(outside_aggregates, conditions))
    uses = Counter(chain.from_iterable(used))
    in_the_open: set[Variable] = set()
    for condition, own in zip(conditions, used, strict=True):
        if isinstance(condition, (Link, Kind, Test, Comparison)):
            in_the_open.update(own)
        elif isinstance(condition, OneOf):
            in_the_open.update(shared_variables(inner(condition)))
        elif not isinstance(condition, (Not, Count)):
            assert_never(condition)
    return tuple(variable for variable, count in uses.items() if count > 1 or variable in in_the_open)


def all_variables(conditions: Iterable[Condition]) -> Iterator[Variable]:
    """Every variable at any depth, those that counts and aggregates own included, with repeats."""
    for condition in conditions:
        yield from variables(condition)
        if isinstance(condition, Count):
            yield condition.variable
        elif isinstance(condition, Comparison):
            yield from (aggregate.variable for aggregate in condition.aggregates)
        yield from all_variables(inner(condition))


def fresh_variable(name: str, taken: Container[Variable]) -> Variable:
    """The variable of this name or, if that is taken, of this name and a number."""
    found, number = Variable(name), 1
    while found in taken:
        number += 1
        found = Variable(f"{name}{number}")
    return found


def substituted(condition: Condition, binding: Binding) -> Condition:
    """The condition with terms in place of the variables that the binding names."""
    match condition:
        case Link(name, args):
            return Link(name, tuple(replaced(arg, binding) for arg in args), condition.is_attribute)
        case Kind() | Test():
            return replace(condition, subject=replaced(condition.subject, binding))
        case Comparison(left, sign, right):
            return Comparison(substituted_in(left, binding), sign, substituted_in(right, binding))
        case OneOf(options):
            return OneOf(tuple(tuple(substituted(part, binding) for part in option) for option in options))
        case Not(parts):
            return Not(tuple(substituted(part, binding) for part in parts))
        case Count(side, limit, counted, parts):
            return Count(side, limit, *_substituted_under(counted, parts, binding))
        case _:
            assert_never(condition)


def substituted_in(expression: Expression, binding: Binding) -> Expression:
    if isinstance(expression, Arithmetic):
        left, right = substituted_in(expression.left, binding), substituted_in(expression.right, binding)
        return Arithmetic(left, expression.sign, right)
    if isinstance(expression, Aggregate):
        return Aggregate(expression.function, *_substituted_under(expression.variable, expression.conditions, binding))
    return replaced(expression, binding)


def _substituted_under(
    own: Variable, conditions: tuple[Condition, ...], binding: Binding
) -> tuple[Variable, tuple[Condition, ...]]:
    """Substitution in the braces that own a variable. It is renamed if it would capture one that is put in."""
    free = {v: binding[v] for part in conditions for v in variables(part) if v != own and v in binding}
    if own in (incoming := variables_in(*free.values())):
        renamed = fresh_variable(own.name, {*incoming, *all_variables(conditions)})
        free[own], own = renamed, renamed
    return own, tuple(substituted(part, free) for part in conditions)


def with_operands(expression: Expression, change: Callable[[Term], Expression]) -> Expression:
    """The same calculation on the terms as `change` gives them. In an aggregate, it must give a term for a variable."""
    if isinstance(expression, Arithmetic):
        left, right = with_operands(expression.left, change), with_operands(expression.right, change)
        return Arithmetic(left, expression.sign, right)
    if isinstance(expression, Aggregate):
        return substituted_in(expression, {v: cast(Term, change(v)) for v in variables_in(expression)})
    return change(expression)


def with_inner(condition: Condition, change: Callable[[tuple[Condition, ...]], tuple[Condition, ...]]) -> Condition:
    """The condition with each of the conjunctions directly inside it as `change` gives it."""
    match condition:
        case Link() | Kind() | Test():
            return condition
        case Comparison(left, sign, right):

            def changed(aggregate: Aggregate) -> Aggregate:
                return replace(aggregate, conditions=change(aggregate.conditions))

            return Comparison(with_aggregates(left, changed), sign, with_aggregates(right, changed))
        case OneOf(options):
            return OneOf(tuple([change(option) for option in options]))
        case Not() | Count():
            return replace(condition, conditions=change(condition.conditions))
        case _:
            assert_never(condition)


def listed(condition: Condition) -> frozenset[Term]:
    """The kinds or values that a condition lists: none for an interval, or for any other sort of condition."""
    match condition:
        case Kind(kinds=values) | Test(allowed=Among(values)):
            return frozenset(values)
    return frozenset()


def breadth(condition: Condition) -> int:
    """How many kinds or values the condition lists."""
    return len(listed(condition))


def mentioned(
    conditions: Iterable[Condition], meant: Callable[[frozenset[str]], Iterable[str]] = sorted, negated: bool = False
) -> Iterator[tuple[tuple[str, int], bool]]:
    """The name and arity of each predicate that the conditions ask about, and whether under a negation.

    `meant` gives the kinds that a condition's own stand for. A chain asks about the link that it repeats.
    """
    for condition in conditions:
        if isinstance(condition, Kind):
            yield from (((name, 1), negated) for name in meant(condition.kinds))
        elif isinstance(condition, Link) and holds_goals(condition):
            yield from ((one, negated) for one in calls_in(nested(condition.args[1])) if one)
        elif isinstance(condition, Link):
            yield (condition.name.removesuffix(CHAIN_MARK), len(condition.args)), negated
        elif isinstance(condition, Test):
            yield (condition.attribute, 2), negated
        elif isinstance(condition, (Not, Count, OneOf, Comparison)):
            yield from mentioned(inner(condition), meant, negated or is_negation(condition))
        else:
            assert_never(condition)


def predicates(conditions: Iterable[Condition]) -> Iterator[str]:
    """The name of each link, kind and attribute that the conditions ask about."""
    return (name for (name, _), _ in mentioned(conditions))


def has_arithmetic(conditions: Iterable[Condition]) -> bool:
    return any(isinstance(atom, Comparison) and atom.has_arithmetic for atom in atoms(conditions))


def is_prohibition(condition: Condition) -> bool:
    """Whether the condition says what must be absent."""
    match condition:
        case Not() | Count(side="most"):
            return True
        case Comparison(sign="!="):
            return not condition.aggregates
        case Link() | Kind() | Test() | Comparison() | Count() | OneOf():
            return False
        case _:
            assert_never(condition)


def is_negation(condition: Condition) -> bool:
    """Whether more facts for the conditions inside it can turn it false: a `not`, an upper limit, an aggregate."""
    if isinstance(condition, Comparison):
        return bool(condition.aggregates)
    return isinstance(condition, Not) or (isinstance(condition, Count) and condition.side != "least")


def size(conditions: Iterable[Condition]) -> int:
    return sum(1 for _ in atoms(conditions))
