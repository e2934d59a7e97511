"""The conditions that a description is made of. Each prints as `.concept` text."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, Literal, TypeAlias, assert_never

from conceptlearn.core.clauses import calls_in, holds_goals, nested
from conceptlearn.core.quoting import spell_name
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
ArithmeticSign: TypeAlias = Literal["+", "-", "*", "/", "%"]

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


@dataclass(frozen=True, slots=True)
class Among:
    """Any of these values, or any value of these kinds."""

    values: frozenset[Term]

    def __str__(self) -> str:
        values = " | ".join(map(spell, sorted(self.values, key=sort_key)))
        return f"= {values}" if len(self.values) == 1 else f"in {values}"


@dataclass(frozen=True, slots=True)
class Between:
    """The numbers or dates from `low` to `high`, both included."""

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

        left, right = ("", "+-") if self.sign in "+-" else ("+-", "+-*/%")
        return f"{side(self.left, left)} {self.sign} {side(self.right, right)}"


Expression: TypeAlias = Term | Arithmetic


@dataclass(frozen=True, slots=True)
class Comparison:
    left: Expression
    sign: Sign
    right: Expression

    @property
    def has_arithmetic(self) -> bool:
        return isinstance(self.left, Arithmetic) or isinstance(self.right, Arithmetic)

    @property
    def is_identity(self) -> bool:
        """Whether it asks only if two terms are the same, so that they need not be numbers."""
        return self.sign in ("=", "!=") and not self.has_arithmetic

    def __str__(self) -> str:
        return f"{spell_expression(self.left)} {self.sign} {spell_expression(self.right)}"


@dataclass(frozen=True, slots=True)
class Not:
    """The conditions cannot all be met."""

    conditions: tuple[Condition, ...]

    def __str__(self) -> str:
        if len(self.conditions) == 1 and isinstance(self.conditions[0], Link | Kind | Test):
            return f"not {self.conditions[0]}"
        return f"not {_braced(self.conditions)}"


@dataclass(frozen=True, slots=True)
class Count:
    """`at least 2 ?c { … }`. The counted variable belongs to the count, whatever else bears its name."""

    side: Literal["least", "most"]
    limit: int
    variable: Variable
    conditions: tuple[Condition, ...]

    def __str__(self) -> str:
        return f"at {self.side} {self.limit} {self.variable} {_braced(self.conditions)}"


@dataclass(frozen=True, slots=True)
class OneOf:
    """All the conditions of at least one option are met."""

    options: tuple[tuple[Condition, ...], ...]

    @property
    def lenient_test(self) -> Test | None:
        """The test, if the options are just that and its value being unknown: `[x < 3 or unknown]`."""
        match self.options:
            case ((Test() as test,), (other,)) if other == Test(test.subject, test.attribute, IsUnknown()):
                return test
        return None

    def __str__(self) -> str:
        if test := self.lenient_test:
            return f"{str(test).removesuffix(']')} or unknown]"
        options = (option[0] if len(option) == 1 else f"all of {_braced(option)}" for option in self.options)
        return f"one of {_braced(options)}"


Condition: TypeAlias = Link | Kind | Test | Comparison | Not | Count | OneOf


def link(name: str, *args: Term) -> Link | Kind:
    return Kind(args[0], frozenset({name})) if len(args) == 1 else Link(name, args)


def has_value(subject: Term, attribute: str, *values: Term) -> Test:
    return Test(subject, attribute, Among(frozenset(values)))


def compares(left: Term, sign: str, right: Term) -> bool:
    """Whether the comparison holds of two ground terms. What has no order is neither less nor greater."""
    if (type(left) in _NUMBERS and type(right) in _NUMBERS) or sign in ("=", "!="):
        return bool(COMPARATORS[sign](left, right))
    first, second = magnitude(left), magnitude(right)
    if first is None or second is None or first.is_date != second.is_date:
        return False
    return bool(COMPARATORS[sign](first.amount, second.amount))


def spell_expression(expression: Expression) -> str:
    return str(expression) if isinstance(expression, Arithmetic) else spell(expression)


def _braced(parts: Iterable[object]) -> str:
    return f"{{ {'; '.join(map(str, parts))} }}"


def conjunctions_in(condition: Condition) -> tuple[tuple[Condition, ...], ...]:
    """The conjunctions directly inside the condition: a `one of` has one for each option."""
    if isinstance(condition, (Link, Kind, Test, Comparison)):
        return ()
    if isinstance(condition, OneOf):
        return condition.options
    if isinstance(condition, (Not, Count)):
        return (condition.conditions,)
    assert_never(condition)


def inner(condition: Condition) -> tuple[Condition, ...]:
    """The conditions directly inside this one."""
    return tuple(chain.from_iterable(conjunctions_in(condition)))


def atoms(conditions: Iterable[Condition]) -> Iterator[Link | Kind | Test | Comparison]:
    """The conditions that hold no others, at any depth."""
    for condition in conditions:
        if isinstance(condition, Not | Count | OneOf):
            yield from atoms(inner(condition))
        else:
            yield condition


def terms_of(atom: Link | Kind | Test) -> tuple[Term, ...]:
    """A link's arguments, or the subject of a kind or a test."""
    return atom.args if isinstance(atom, Link) else (atom.subject,)


def arguments_of(atom: Link | Kind | Test | Comparison) -> tuple[Expression, ...]:
    """What the condition is about: its terms, or the two sides of a comparison."""
    return (atom.left, atom.right) if isinstance(atom, Comparison) else terms_of(atom)


def operands(expression: Expression) -> Iterator[Term]:
    if isinstance(expression, Arithmetic):
        yield from operands(expression.left)
        yield from operands(expression.right)
    else:
        yield from leaves(expression)


def variables_in(*expressions: Expression) -> tuple[Variable, ...]:
    found = {}
    for expression in expressions:
        if isinstance(expression, Variable):
            found[expression] = True
        elif isinstance(expression, Arithmetic | Compound):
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


def shared_variables(conditions: Sequence[Condition]) -> tuple[Variable, ...]:
    """The variables of a conjunction that are not local to one of its `not`s or counts."""
    uses = Counter(variable for condition in conditions for variable in variables(condition))
    in_the_open: set[Variable] = set()
    for condition in conditions:
        if isinstance(condition, (Link, Kind, Test, Comparison)):
            in_the_open.update(variables(condition))
        elif isinstance(condition, OneOf):
            in_the_open.update(shared_variables(inner(condition)))
        elif not isinstance(condition, (Not, Count)):
            assert_never(condition)
    return tuple(variable for variable, count in uses.items() if count > 1 or variable in in_the_open)


def substituted(condition: Condition, binding: Binding) -> Condition:
    """The condition with terms in place of the variables that the binding names."""
    match condition:
        case Link(name, args):
            return Link(name, tuple(replaced(arg, binding) for arg in args))
        case Kind() | Test():
            return replace(condition, subject=replaced(condition.subject, binding))
        case Comparison(left, sign, right):
            change = partial(replaced, replacements=binding)
            return Comparison(with_operands(left, change), sign, with_operands(right, change))
        case OneOf(options):
            return OneOf(tuple(tuple(substituted(part, binding) for part in option) for option in options))
        case Not(parts):
            return Not(tuple(substituted(part, binding) for part in parts))
        case Count(side, limit, counted, parts):
            free = {variable: term for variable, term in binding.items() if variable != counted}
            return Count(side, limit, counted, tuple(substituted(part, free) for part in parts))
        case _:
            assert_never(condition)


def with_operands(expression: Expression, change: Callable[[Term], Expression]) -> Expression:
    """The same calculation on the terms as `change` gives them."""
    if isinstance(expression, Arithmetic):
        left, right = with_operands(expression.left, change), with_operands(expression.right, change)
        return Arithmetic(left, expression.sign, right)
    return change(expression)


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
    """The name and arity of each predicate that the conditions ask about, and whether under a `not` or an `at most`.

    `meant` gives the kinds that a condition's own stand for.
    """
    for condition in conditions:
        if isinstance(condition, Kind):
            yield from (((name, 1), negated) for name in meant(condition.kinds))
        elif isinstance(condition, Link) and holds_goals(condition):
            yield from ((one, negated) for one in calls_in(nested(condition.args[1])) if one)
        elif isinstance(condition, Link):
            yield (condition.name, len(condition.args)), negated
        elif isinstance(condition, Test):
            yield (condition.attribute, 2), negated
        elif isinstance(condition, (Not, Count, OneOf)):
            yield from mentioned(inner(condition), meant, negated or is_negation(condition))
        elif not isinstance(condition, Comparison):
            assert_never(condition)


def predicates(conditions: Iterable[Condition]) -> Iterator[str]:
    """The name of each link, kind and attribute that the conditions ask about."""
    return (name for (name, _), _ in mentioned(conditions))


def has_arithmetic(conditions: Iterable[Condition]) -> bool:
    return any(isinstance(atom, Comparison) and atom.has_arithmetic for atom in atoms(conditions))


def is_prohibition(condition: Condition) -> bool:
    """Whether the condition says what must be absent."""
    match condition:
        case Not() | Count(side="most") | Comparison(sign="!="):
            return True
        case Link() | Kind() | Test() | Comparison() | Count() | OneOf():
            return False
        case _:
            assert_never(condition)


def is_negation(condition: Condition) -> bool:
    """Whether more facts for the conditions inside it can turn it false: a `not` or an `at most`."""
    return isinstance(condition, Not) or (isinstance(condition, Count) and condition.side == "most")


def size(conditions: Iterable[Condition]) -> int:
    return sum(1 for _ in atoms(conditions))
