"""The part of the Lark transformer for terms and conditions. Each method is named after its rule."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, count
from typing import Any, NamedTuple, TypeAlias

from conceptlearn.core import quantifiers
from conceptlearn.core.conditions import (
    Aggregate,
    Allowed,
    Among,
    Arithmetic,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    Expression,
    IsUnknown,
    Kind,
    Not,
    OneOf,
    Sign,
    Test,
    absolute,
    link,
    value_of,
    variables_in,
)
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Term, Variable
from conceptlearn.language.lexer import FUNCTIONS
from conceptlearn.language.page import Page
from conceptlearn.language.statements import Mention, Notes
from conceptlearn.language.tokens import Token

Conditions: TypeAlias = tuple[Condition, ...]
Tokens: TypeAlias = tuple[Token, ...]


class _BracketTest(NamedTuple):
    """A test in square brackets: on constants (`allowed`), or else `comparisons` with expressions."""

    attribute: str
    allowed: Allowed | None = None
    comparisons: tuple[tuple[Sign, Expression], ...] = ()
    or_unknown: bool = False


class _Counted(NamedTuple):
    """The variable of a quantifier or an aggregate, and all that is said of it there."""

    variable: Variable
    conditions: Conditions


class ConditionTransformer:
    """`bracketed` gathers the names met in square brackets, and `notes` the places of one statement.

    `has_gaps` says that part of that statement could not be read.
    """

    def __init__(self, page: Page) -> None:
        self.page = page
        self.bracketed: dict[str, None] = {}
        self.begin_statement()

    def begin_statement(self) -> None:
        self.notes = Notes()
        self.has_gaps = False
        self._invented: set[str] = set()

    def _only(self, child: Any) -> Any:
        return child

    def _all(self, *tokens: Token) -> Tokens:
        return tokens

    head = end = sign = adding = multiplying = _only
    subjects = tests = quantity = _all

    def call(self, name: Token, *parts: Token) -> Token:
        return Token("CALL", Compound(name.value, tuple([part.value for part in parts])), name.at, "", parts)

    def arithmetic(self, left: Token, sign: Token, right: Token) -> Token:
        return Token("ARITHMETIC", Arithmetic(_amount(left), sign.value, _amount(right)), left.at)

    def absolute(self, operand: Token) -> Token:
        return Token("ARITHMETIC", absolute(_amount(operand)), operand.at)

    def aggregate(self, function: Token, counted: _Counted) -> Token:
        return Token("ARITHMETIC", Aggregate(FUNCTIONS[function.value], *counted), function.at)

    def comparison(self, left: Token, sign: Token, right: Token) -> Conditions:
        if sign.value not in ("=", "!=") or {left.type, right.type} & {"NUMERAL", "ARITHMETIC"}:
            return (Comparison(_amount(left), sign.value, _amount(right)),)
        for side in left, right:
            if side.type == "CALL" and isinstance(amount := _amount(side), Arithmetic):
                self.page.warn(side.at, f"this is a nested term; for the absolute value, write {amount}")
        return (Comparison(left.value, sign.value, right.value),)

    def link_condition(self, call: Token) -> Conditions:
        self._note_call(call)
        return (link(call.value.functor, *call.value.args),)

    def kind_choices(self, *tokens: Token) -> list[frozenset[str]]:
        names, signs = tokens[::2], tokens[1::2]
        self.notes.mentions += [Mention(name.value, 1, name.at) for name in names]
        if other := next((sign for sign in signs if sign.value != signs[0].value), None):
            self.page.error(other.at, "'&' and '|' cannot be mixed; write two conditions")
        if signs and signs[0].value == "|":
            return [frozenset(name.value for name in names)]
        return [frozenset({name.value}) for name in names]

    def kind_conditions(
        self, subjects: Tokens, kinds: list[frozenset[str]], tests: tuple[_BracketTest, ...] | None
    ) -> Conditions:
        conditions: list[Condition] = []
        for subject in subjects:
            conditions += [Kind(subject.value, choices) for choices in kinds]
            conditions += [part for test in tests or () for part in self._applied(test, subject.value)]
        return tuple(conditions)

    def attribute_conditions(self, subjects: Tokens, tests: tuple[_BracketTest, ...]) -> Conditions:
        return self.kind_conditions(subjects, [], tests)

    def own_conditions(self, tests: tuple[_BracketTest, ...]) -> Conditions:
        return tuple(part for test in tests for part in self._applied(test, IT))

    def compared(self, name: Token, sign: Token, operand: Token) -> _BracketTest:
        if sign.value == "=" and operand.value is UNKNOWN:
            return self.is_unknown(name)
        if sign.value not in ("=", "!=") and isinstance(amount := _amount(operand), Arithmetic):
            operand = Token("ARITHMETIC", amount, operand.at)
        self._note_test(name, operand)
        if operand.type == "ARITHMETIC" or variables_in(operand.value):
            return _BracketTest(name.value, None, ((sign.value, operand.value),))
        if sign.value == "=":
            return _BracketTest(name.value, Among(frozenset({operand.value})))
        return _BracketTest(name.value, Compared(sign.value, operand.value))

    def among(self, name: Token, *values: Token) -> _BracketTest:
        self._note_test(name, *values)
        for value in values:
            if variables_in(value.value):
                self.page.error(value.at, "a list of values cannot hold a variable; use 'one of { ... }'")
        return _BracketTest(name.value, Among(frozenset(value.value for value in values)))

    def between(self, name: Token, low: Token, high: Token) -> _BracketTest:
        self._note_test(name, low, high)
        if variables_in(low.value, high.value):
            return _BracketTest(name.value, None, ((">=", low.value), ("<=", high.value)))
        return _BracketTest(name.value, Between(low.value, high.value))

    def is_unknown(self, name: Token) -> _BracketTest:
        self._note_test(name)
        return _BracketTest(name.value, IsUnknown())

    def or_unknown(self, test: _BracketTest) -> _BracketTest:
        return test._replace(or_unknown=True)

    def conjunction(self, *parts: Conditions) -> Conditions:
        return tuple(condition for part in parts for condition in part)

    group = conjunction

    def negation(self, conditions: Conditions) -> Conditions:
        return (Not(conditions),)

    def chain(self, name: Token, first: Token, last: Token) -> Conditions:
        return (quantifiers.chain(self._two_place(name), first.value, last.value),)

    def described(
        self, variable: Token, kinds: list[frozenset[str]] | None, tests: tuple[_BracketTest, ...] | None
    ) -> _Counted:
        return _Counted(variable.value, self.kind_conditions((variable,), kinds or [], tests))

    def restricted(self, start: _Counted, more: Conditions | None) -> _Counted:
        return _Counted(start.variable, start.conditions + (more or ()))

    def count(self, quantity: Tokens, counted: _Counted) -> Conditions:
        last = quantity[-1]
        if last.type == "NUMERAL" and (not isinstance(last.value, int) or last.value < 0):
            self.page.error(last.at, "a count is a whole number, 0 or more")
        match [word.value for word in quantity]:
            case ["some"]:
                return (quantifiers.some(*counted),)
            case ["no"]:
                return (quantifiers.no(*counted),)
            case ["more", _, limit]:
                return (Count("least", limit + 1, *counted),)
            case ["fewer", _, limit]:
                if limit == 0:
                    self.page.error(last.at, "there are never fewer than 0; did you mean 'no'?")
                return (Count("most", limit - 1, *counted),)
        return (Count(quantity[-2].value, last.value, *counted),)

    def every(self, restricted: _Counted, body: Conditions) -> Conditions:
        return (quantifiers.every(*restricted, body),)

    def more(self, first: _Counted, second: _Counted) -> Conditions:
        return _counts_compared(first, ">", second)

    def fewer(self, first: _Counted, second: _Counted) -> Conditions:
        return _counts_compared(first, "<", second)

    def as_many(self, first: _Counted, second: _Counted) -> Conditions:
        return _counts_compared(first, "=", second)

    def all_same(self, counted: _Counted, attribute: Token) -> Conditions:
        return (quantifiers.all_same(*counted, self._two_place(attribute)),)

    def all_different(self, counted: _Counted, attribute: Token) -> Conditions:
        return (quantifiers.all_different(*counted, self._two_place(attribute)),)

    def extreme(self, subjects: Tokens, end: Token, attribute: Token, among: _Counted | None) -> Conditions:
        name, is_greatest = self._two_place(attribute), FUNCTIONS[end.value] == "greatest"
        others = among or _Counted(quantifiers.OTHER, ())
        return tuple(quantifiers.extreme(subject.value, name, is_greatest, *others) for subject in subjects)

    def one_of(self, *options: Conditions) -> Conditions:
        return (OneOf(options),)

    def _applied(self, test: _BracketTest, subject: Term) -> Iterator[Condition]:
        if test.or_unknown:
            known = tuple(self._applied(test._replace(or_unknown=False), subject))
            yield OneOf((known, (Test(subject, test.attribute, IsUnknown()),)))
            return
        if test.allowed is not None:
            yield Test(subject, test.attribute, test.allowed)
            return
        sign, operand = test.comparisons[0]
        if sign == "=" and not isinstance(operand, Arithmetic | Aggregate):
            yield value_of(subject, test.attribute, operand)
            return
        value = self._fresh_variable(test.attribute)
        yield value_of(subject, test.attribute, value)
        yield from (Comparison(value, sign, operand) for sign, operand in test.comparisons)

    def _fresh_variable(self, attribute: str) -> Variable:
        """A variable for a value that is only compared. Reasons show it, so it is named after the attribute."""
        stem = attribute if attribute.isascii() and attribute.isalpha() and attribute != IT.name else "value"
        names = chain([stem], (f"{stem}{i}" for i in count(2)))
        name = next(name for name in names if name not in self._written_names and name not in self._invented)
        self._invented.add(name)
        return Variable(name)

    @cached_property
    def _written_names(self) -> frozenset[str]:
        return frozenset(re.findall(r"\?(\w+)", self.page.text))

    def _note_test(self, name: Token, *values: Token) -> None:
        self.bracketed.setdefault(name.value)
        self.notes.mentions.append(Mention(name.value, 2, name.at))
        for value in values:
            if value.value is UNKNOWN:
                self.page.error(value.at, "'?' cannot be compared; write 'is unknown'")
            self.notes.values.setdefault((name.value, value.value), []).append(value.at)

    def _two_place(self, name: Token) -> str:
        self.notes.mentions.append(Mention(name.value, 2, name.at))
        return str(name.value)

    def _note_call(self, call: Token) -> None:
        self.notes.mentions.append(Mention(call.value.functor, len(call.parts), call.at))
        if len(call.parts) == 2:
            value = call.parts[1]
            self.notes.values.setdefault((call.value.functor, value.value), []).append(value.at)


def _counts_compared(first: _Counted, sign: Sign, second: _Counted) -> Conditions:
    return (Comparison(Aggregate("count", *first), sign, Aggregate("count", *second)),)


def _amount(operand: Token) -> Expression:
    """What stands where only a number can: there `abs(?x)` is no nested term."""
    match operand:
        case Token("CALL", Compound("abs", (_,)), parts=(inside,)):
            return absolute(_amount(inside))
    expression: Expression = operand.value
    return expression
