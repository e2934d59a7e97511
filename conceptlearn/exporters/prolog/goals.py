"""One rule as a Prolog clause, with its goals in an order in which each has the values that it needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple, assert_never

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import (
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
    Link,
    Not,
    OneOf,
    Test,
    atoms,
    has_value,
    operands,
    shared_variables,
    substituted,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.prolog_operators import OperatorTable
from conceptlearn.core.prolog_syntax import spell_atom, spell_term
from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable, leaves, magnitude, replaced, sort_key
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses.block_rules import Apart

HELPERS = {
    "conceptlearn_is": """\
% As is/2, but 3 and 3.0 are one number.
conceptlearn_is(Value, Expression) :-
    N is Expression,
    ( nonvar(Value) -> number(Value), Value =:= N ; N =:= truncate(N) -> Value is truncate(N) ; Value = N ).""",
    "conceptlearn_mod": """\
% As mod/2, but for floats too.
conceptlearn_mod(Left, Right, Rest) :-
    A is rational(Left), B is rational(Right), R is A - B * floor(A rdiv B),
    ( integer(R) -> Rest = R ; Rest is float(R) ).""",
    "conceptlearn_amounts": """\
% Two numbers as they are, or two ISO dates in seconds. Nothing else has an order.
conceptlearn_amounts(Left, Right, A, B) :-
    (   number(Left)
    ->  number(Right), A = Left, B = Right
    ;   conceptlearn_seconds(Left, A), conceptlearn_seconds(Right, B)
    ).
conceptlearn_seconds(Date, Seconds) :-
    atom(Date),
    atom_codes(Date, Codes),
    findall(S, (lists:member(C, Codes), ( between(48, 57, C) -> S = 48 ; S = C )), Shape),
    (   lists:append(`0000-00-00T00:00:00.0`, Fraction, Shape)
    ->  forall(lists:member(F, Fraction), F =:= 48), Rest = 'Z'
    ;   memberchk(Shape-Rest, [`0000-00-00`-'T00:00:00Z', `0000-00-00T00:00`-':00Z', `0000-00-00T00:00:00`-'Z'])
    ),
    atom_concat(Date, Rest, Whole),
    parse_time(Whole, iso_8601, Seconds),
    % parse_time/3 takes the 30th of February for a day in March.
    stamp_date_time(Seconds, Moment, 'UTC'),
    format_time(atom(Same), '-%m-%dT%H:%M:%S', Moment),
    sub_atom(Whole, 4, _, _, Same).""",
}
_SIGNS = {"<": "<", "<=": "=<", ">": ">", ">=": ">=", "=": "=:=", "!=": "=\\="}
_OPERATORS = OperatorTable()
_Option = Callable[[set[Variable]], list[str]]


class Unbound(NotExpressible):
    def __init__(self, variable: Variable) -> None:
        super().__init__(f"no link gives {variable} a value, and Prolog has no list of all objects to try")


class Calls(NamedTuple):
    """For each predicate, the places that must have values; and the `foreign` ones, run as their author wrote them."""

    vocabulary: Vocabulary
    demands: Mapping[Signature, frozenset[int]]
    foreign: Collection[Signature]
    procedures: Collection[Signature]
    """Those that may tell 3 from 3.0, and so are called with a whole number as it stands."""


def operand(term: Term) -> str:
    """A term that may stand beside an operator."""
    is_operator = term in _OPERATORS.infix or term in _OPERATORS.prefix
    return f"({spell_term(term)})" if is_operator else spell_term(term)


class ClauseWriter:
    """`helpers` are those that the clause calls."""

    def __init__(self, rule: Rule, calls: Calls) -> None:
        if IT in rule.constants:
            raise NotExpressible("it speaks of the example itself, and a predicate has only its arguments")
        if UNKNOWN in rule.constants:
            raise NotExpressible("Prolog has no unknown value")
        self._rule, self._calls, self._vocabulary = rule, calls, calls.vocabulary
        self._names: dict[Variable, Variable] = {}
        self._fresh = (Variable(f"v {n}") for n in count(1))  # the space keeps them apart from the rule's
        self._own = set(variables_in(*rule.head))
        links = (atom for atom in atoms(rule.body) if isinstance(atom, Link) and len(atom.args) == 2)
        self._values = {link.args[1] for link in links if link.name in self._vocabulary.attributes}
        self.helpers: set[str] = set()

    def clause(self) -> str:
        rule = self._rule
        given = self._calls.demands.get((rule.name, len(rule.head)), ())
        bound = set(variables_in(*(rule.head[place] for place in given)))
        goals: list[str] = []
        head = self._call(rule.name, rule.head, goals)
        goals += self._conjunction(rule.body, bound, self._own)
        self._need(self._own, bound)
        return ",\n    ".join([f"{head} :-\n    {goals[0]}", *goals[1:]]) + "." if goals else f"{head}."

    def _conjunction(self, conditions: Sequence[Condition], bound: set[Variable], outer: set[Variable]) -> list[str]:
        """Adds the variables that get a value to `bound`. Those of the `outer` scope are local to nothing here."""
        scope, waiting, goals = {*outer, *shared_variables(conditions)}, list(conditions), []
        while waiting:
            errors = []
            for condition in sorted(waiting, key=lambda one: self._goal_rank(one, bound, scope)):
                after = set(bound)
                try:
                    goals += self._goals(condition, after, scope)
                except Unbound as error:
                    errors.append(error)
                else:
                    bound |= after
                    waiting.remove(condition)
                    break
            else:
                raise errors[0]
        return goals

    def _goal_rank(self, condition: Condition, bound: set[Variable], scope: set[Variable]) -> int:
        """Tests come first, then links that are joined to what is known or asked, then the rest."""
        its = scope.intersection(variables(condition))
        if bound >= its:
            return 0 if not isinstance(condition, Comparison) or condition.is_identity else 1
        if not isinstance(condition, Link | Kind | Test):
            return 6
        named = condition.kinds if isinstance(condition, Kind) else [getattr(condition, "name", None)]
        if any(name in named for name, _ in self._calls.foreign):
            return 7
        is_joined = not its.isdisjoint(bound | self._own)
        if not is_joined:
            return 5
        if self._rule.name in named:
            return 4
        return 2 if its <= bound | self._own else 3

    def _goals(self, condition: Condition, bound: set[Variable], scope: set[Variable]) -> list[str]:
        match condition:
            case Link(name, (subject, value)) if name in self._vocabulary.attributes and not variables_in(value):
                return self._test(has_value(subject, name, value), bound)
            case Link(name, args):
                return self._link(name, args, bound)
            case Kind():
                return self._kind(condition, bound)
            case Test():
                return self._test(condition, bound)
            case Comparison():
                return self._comparison(condition, bound)
            case OneOf(options):
                return _either([partial(self._conjunction, one, outer=scope) for one in options], bound)
            case Not(conditions):
                self._need(scope.intersection(variables(condition)), bound)
                return [f"\\+ {_joined(self._conjunction(conditions, set(bound), bound))}"]
            case Count():
                self._need(scope.intersection(variables(condition)), bound)
                return self._count(condition, bound)
            case _:
                assert_never(condition)

    def _count(self, condition: Count, bound: set[Variable]) -> list[str]:
        counted, inside = next(self._fresh), set(bound)
        conditions = [substituted(part, {condition.variable: counted}) for part in condition.conditions]
        goal = _joined(self._conjunction(conditions, inside, bound | {counted}))
        if counted not in inside:
            raise Unbound(condition.variable)
        found, distinct, total = (self._spell(next(self._fresh)) for _ in range(3))
        comparison = f"{total} {'>=' if condition.side == 'least' else '=<'} {condition.limit}"
        listing = f"findall({self._spell(counted)}, {goal}, {found})"
        return [listing, f"sort({found}, {distinct})", f"length({distinct}, {total})", comparison]

    def _link(self, name: str, args: Sequence[Term], bound: set[Variable]) -> list[str]:
        self._need(variables_in(*(args[place] for place in self._calls.demands.get((name, len(args)), ()))), bound)
        bound.update(variables_in(*args))
        goals: list[str] = []
        call = self._call(name, args, goals)
        return [*goals, call]

    def _call(self, name: str, args: Sequence[Term], before: list[str]) -> str:
        """A whole number becomes a variable, which a goal added to `before` tries as 3 and as 3.0."""
        spelled = []
        for arg in args:
            if isinstance(arg, int) and (name, len(args)) not in self._calls.procedures:
                before.append(self._member(stand_in := next(self._fresh), [arg]))
                arg = stand_in
            spelled.append(self._spell(arg))
        return f"{spell_atom(name)}({', '.join(spelled)})" if args else operand(name)

    def _kind(self, kind: Kind, bound: set[Variable]) -> list[str]:
        below = {name for one in kind.kinds for name in self._vocabulary.below(one) if isinstance(name, str)}
        options: list[_Option] = [partial(self._link, name, [kind.subject]) for name in sorted(below)]
        if kind.subject in self._values or (kind.subject in below and len(below) > 1):
            self._need(variables(kind), bound)
            options.append(lambda _: [self._member(kind.subject, below)])
        return _either(options, bound)

    def _test(self, test: Test, bound: set[Variable]) -> list[str]:
        value, below = next(self._fresh), self._vocabulary.below
        match test.allowed:
            case Among(values):
                allowed = self._vocabulary.below_any(values)
                if len(allowed) == 1:
                    return self._link(test.attribute, [test.subject, *allowed], bound)
                checks = [self._member(value, allowed)]
            case Compared("!=", excluded):
                checks = [f"\\+ {self._member(value, below(excluded))}"]
            case Compared(sign, limit):
                checks = self._comparison(Comparison(value, sign, limit), {value})
            case Between(low, high):
                sides = Comparison(value, ">=", low), Comparison(value, "<=", high)
                checks = list(dict.fromkeys(goal for side in sides for goal in self._comparison(side, {value})))
            case IsUnknown():
                checks = ["fail"]  # no value is unknown
            case _:
                assert_never(test.allowed)
        return [*self._link(test.attribute, [test.subject, value], bound), *checks]

    def _comparison(self, comparison: Comparison, bound: set[Variable]) -> list[str]:
        left, sign, right = comparison.left, comparison.sign, comparison.right
        if sign == "=" and not bound.issuperset(variables_in(right)):
            left, right = right, left
        gives = sign == "=" and not isinstance(left, Arithmetic)
        self._need(variables_in(right) if gives else variables(comparison), bound)
        was_bound = bound.issuperset(variables_in(left))
        bound.update(variables_in(left))
        if comparison.is_identity:
            assert not isinstance(left, Arithmetic) and not isinstance(right, Arithmetic)
            first, second = self._spell(left, operand), self._spell(right, operand)
            if isinstance(comparison, Apart):
                return [f"\\+ ({first} == {second}, atom({first}))"]
            if isinstance(left, int) or isinstance(right, int):
                member = self._member(right, [left]) if isinstance(left, int) else self._member(left, [right])
                return [member if sign == "=" else f"\\+ {member}"]
            return [f"{first} = {second}" if sign == "=" else f"{first} \\== {second}"]
        terms = [term for side in (left, right) for term in operands(side)]
        dates = [term for term in terms if isinstance(term, str) and magnitude(term)]
        # A model does not record whether a link holds numbers or dates, so two variables may be either.
        if all(isinstance(side, Variable) or side in dates for side in (left, right)):
            self.helpers.add("conceptlearn_amounts")
            first, second = (self._spell(next(self._fresh)) for _ in range(2))
            measured = f"conceptlearn_amounts({', '.join(map(self._spell, terms))}, {first}, {second})"
            return [measured, f"{first} {_SIGNS[sign]} {second}"]
        if not all(_is_numeric(side) for side in (left, right)):
            return ["fail"]
        goals = [f"number({self._spell(one)})" for one in variables_in(*([left] if was_bound else []), right)]
        first, second = self._expression(left, goals), self._expression(right, goals)
        if was_bound:
            return [*goals, f"{first} {_SIGNS[sign]} {second}"]
        self.helpers.add("conceptlearn_is")
        return [*goals, f"conceptlearn_is({first}, {second})"]

    def _expression(self, expression: Expression, before: list[str], is_inside: bool = False) -> str:
        if not isinstance(expression, Arithmetic):
            return self._spell(expression)
        left, right = (self._expression(side, before, True) for side in (expression.left, expression.right))
        if expression.sign in "/%" and not (isinstance(expression.right, int | float) and expression.right):
            before.append(f"{right} =\\= 0")
        if expression.sign == "%":
            self.helpers.add("conceptlearn_mod")
            before.append(f"conceptlearn_mod({left}, {right}, {(rest := self._spell(next(self._fresh)))})")
            return rest
        return f"({left} {expression.sign} {right})" if is_inside else f"{left} {expression.sign} {right}"

    def _member(self, term: Term, values: Iterable[Term]) -> str:
        listed = sorted(values, key=sort_key)
        if any(leaf is UNKNOWN for value in listed for leaf in leaves(value)):
            raise NotExpressible("Prolog has no unknown value")
        listed += [float(value) for value in listed if isinstance(value, int) and abs(value) < 2**53]
        return f"lists:member({self._spell(term)}, [{', '.join(map(spell_term, listed))}])"

    def _spell(self, term: Term, spell: Callable[[Term], str] = spell_term) -> str:
        for variable in variables_in(term):
            if variable not in self._names:
                stem = re.sub(r"^[\d_]*|\W", "", variable.name, flags=re.ASCII).capitalize() or "V"
                choices = (Variable(f"{stem}_{n}" if n > 1 else stem) for n in count(1))
                self._names[variable] = next(name for name in choices if name not in self._names.values())
        return spell(replaced(term, self._names))

    @staticmethod
    def _need(wanted: Iterable[Variable], bound: set[Variable]) -> None:
        if missing := set(wanted) - bound:
            raise Unbound(min(missing))


def _either(options: Sequence[_Option], bound: set[Variable]) -> list[str]:
    """A variable has a value afterwards if every option gives it one."""
    scopes = [set(bound) for _ in options]
    branches = [option(scope) for option, scope in zip(options, scopes, strict=True)]
    bound.update(set.intersection(*scopes) if scopes else ())
    if len(branches) < 2:
        return branches[0] if branches else ["fail"]
    return [f"( {' ; '.join(', '.join(branch) or 'true' for branch in branches)} )"]


def _joined(goals: Sequence[str]) -> str:
    return goals[0] if len(goals) == 1 else f"({', '.join(goals) or 'true'})"


def _is_numeric(expression: Expression) -> bool:
    if isinstance(expression, Arithmetic):
        return _is_numeric(expression.left) and _is_numeric(expression.right)
    return isinstance(expression, int | float | Variable)
