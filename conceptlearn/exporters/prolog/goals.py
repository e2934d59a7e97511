"""One rule as a Prolog clause, with its goals in an order in which each has the values that it needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple, assert_never, cast

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import (
    Aggregate,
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
    outside_aggregates,
    shared_variables,
    substituted,
    terms_of,
    variables,
    variables_in,
    with_aggregates,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.prolog_operators import OperatorTable
from conceptlearn.core.prolog_syntax import spell_atom, spell_term
from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable, leaves, magnitude, replaced, sort_key
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses.block_rules import Apart

_SIGNS = {"<": "<", "<=": "=<", ">": ">", ">=": ">=", "=": "=:=", "!=": "=\\="}
_SIDES = {"least": ">=", "most": "=<", "exactly": "=:="}
_OPERATORS = OperatorTable()
_Option = Callable[[set[Variable]], list[str]]


class Unbound(NotExpressible):
    def __init__(self, variable: Variable) -> None:
        super().__init__(f"no link gives {variable} a value, and Prolog has no list of all objects to try")
        self.variable = variable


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
        self._numbers: set[Variable] = set()
        """The variables that hold a count, a sum or a mean."""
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
                return self._calculation(condition, bound, scope)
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

    def _count(self, count: Count, bound: set[Variable]) -> list[str]:
        total, goals = self._aggregate(Aggregate("count", count.variable, count.conditions), bound)
        return [*goals, f"{self._spell(total)} {_SIDES[count.side]} {count.limit}"]

    def _aggregate(self, aggregate: Aggregate, bound: set[Variable]) -> tuple[Variable, list[str]]:
        """A variable for its result, and the goals that work that out from a list of all the matches."""
        it, found, result = (next(self._fresh) for _ in range(3))
        conditions = [substituted(part, {aggregate.variable: it}) for part in aggregate.conditions]
        if aggregate.variable in self._values:
            self._values.add(it)
        inside = set(bound)
        try:
            goal = _joined(self._conjunction(conditions, inside, bound | {it}))
        except Unbound as error:
            raise Unbound(aggregate.variable if error.variable == it else error.variable) from None
        if it not in inside:
            raise Unbound(aggregate.variable)
        if aggregate.function not in ("least", "greatest"):
            self._numbers.add(result)
        subjects = (terms_of(part)[:1] for part in conditions if isinstance(part, Link | Kind | Test))
        if aggregate.function == "count" and (it,) in subjects and it not in self._values:
            listed, distinct = self._spell(found), self._spell(next(self._fresh))
            counting = [f"sort({listed}, {distinct})", f"length({distinct}, {self._spell(result)})"]
            return result, [f"findall({self._spell(it)}, {goal}, {listed})", *counting]
        own = shared_variables(conditions) if aggregate.function in ("sum", "mean") else ()
        self._need(own, inside)
        match = ", ".join(map(self._spell, [it, *(one for one in own if one != it and one not in bound)]))
        listing = f"findall([{match}], {goal}, {self._spell(found)})"
        return result, [listing, self._helper(aggregate.function, found, result)]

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

    def _calculation(self, comparison: Comparison, bound: set[Variable], scope: set[Variable]) -> list[str]:
        """Aggregates, and arithmetic that may be on dates, are worked out by goals before the comparison."""
        if not comparison.has_arithmetic:
            return self._comparison(comparison, bound)
        left, sign, right = comparison.left, comparison.sign, comparison.right
        if sign == "=" and isinstance(right, Variable) and (right not in bound or not isinstance(left, Variable)):
            left, right = right, left
        gives = sign == "=" and isinstance(left, Variable)
        needed = Comparison(0 if gives else left, sign, right)
        self._need([*outside_aggregates(needed), *scope.intersection(variables(needed))], bound)
        goals: list[str] = []

        def result_of(aggregate: Aggregate) -> Variable:
            result, own = self._aggregate(aggregate, bound)
            goals.extend(own)
            return result

        plain = Comparison(with_aggregates(left, result_of), sign, with_aggregates(right, result_of))
        left, right = self._undated(plain.left, goals), self._undated(plain.right, goals)
        bound.update(variables_in(left) if gives else ())
        if plain.is_identity:
            same = self._helper("same", left, right)
            return [*goals, same if sign == "=" else f"\\+ {same}"]
        if gives and isinstance(right, Arithmetic):
            amount = self._expression(right, goals)
            self.helpers.add("conceptlearn_is")
            return [*goals, f"conceptlearn_is({self._expression(left, [])}, {amount})"]
        if gives:
            return [*goals, self._helper("equal", left, right)]
        return [*goals, *self._ordering(left, sign, right, by_order=not plain.has_arithmetic)]

    def _undated(self, expression: Expression, before: list[str]) -> Expression:
        """The expression, with a variable for each part of it that may be calculated from a date."""
        if not isinstance(expression, Arithmetic):
            return expression
        left, right = self._undated(expression.left, before), self._undated(expression.right, before)
        first, second = self._may_be_date(left), self._may_be_date(right)
        if not {"+": first or second, "-": first, "abs": first and second}.get(expression.sign):
            return Arithmetic(left, expression.sign, right)
        left, right, result = self._worked_out(left, before), self._worked_out(right, before), next(self._fresh)
        before.append(self._helper("result", left, expression.sign, right, result))
        return result

    def _worked_out(self, expression: Expression, before: list[str]) -> Term:
        if not isinstance(expression, Arithmetic):
            return cast(Term, expression)
        amount, result = self._expression(expression, before), next(self._fresh)
        before.append(f"{self._spell(result)} is {amount}")
        return result

    def _may_be_date(self, expression: Expression) -> bool:
        """A model does not record whether a link holds numbers or dates, so a variable may be either."""
        if isinstance(expression, Variable):
            return expression not in self._numbers
        return isinstance(expression, str) and magnitude(expression) is not None

    def _comparison(self, comparison: Comparison, bound: set[Variable]) -> list[str]:
        """A comparison of two terms."""
        left, sign, right = cast(Term, comparison.left), comparison.sign, cast(Term, comparison.right)
        if sign == "=" and not bound.issuperset(variables_in(right)):
            left, right = right, left
        self._need(variables_in(right) if sign == "=" else variables(comparison), bound)
        bound.update(variables_in(left))
        if not comparison.is_identity:
            return self._ordering(left, sign, right, by_order=True)
        first, second = self._spell(left, operand), self._spell(right, operand)
        if isinstance(comparison, Apart):
            return [f"\\+ ({first} == {second}, atom({first}))"]
        if isinstance(left, int) or isinstance(right, int):
            member = self._member(right, [left]) if isinstance(left, int) else self._member(left, [right])
            return [member if sign == "=" else f"\\+ {member}"]
        return [f"{first} = {second}" if sign == "=" else f"{first} \\== {second}"]

    def _ordering(self, left: Expression, sign: str, right: Expression, by_order: bool) -> list[str]:
        """Compares two amounts or, `by_order`, also two values of an ordered attribute."""
        goals: list[str] = []
        constants = [side for side in (left, right) if not isinstance(side, Variable | Arithmetic)]
        is_ranked = by_order and any(all(side in order for side in constants) for order in self._vocabulary.orders)
        if is_ranked or (self._may_be_date(left) and self._may_be_date(right)):
            terms = self._worked_out(left, goals), self._worked_out(right, goals)
            left, right = next(self._fresh), next(self._fresh)
            self._numbers |= {left, right}
            goals.append(self._helper("ranks" if is_ranked else "amounts", *terms, left, right))
        first, second = self._expression(left, goals), self._expression(right, goals)
        return [*dict.fromkeys(goals), f"{first} {_SIGNS[sign]} {second}"]

    def _expression(self, expression: Expression, before: list[str], is_inside: bool = False) -> str:
        """Arithmetic on numbers. The goals added to `before` fail where it has no result."""
        if not isinstance(expression, Arithmetic):
            if isinstance(expression, Variable) and expression not in self._numbers:
                before.append(f"number({self._spell(expression)})")
            elif not isinstance(expression, int | float | Variable):
                before.append("fail")
                return "0"
            return self._spell(expression)
        left, right = (self._expression(side, before, True) for side in (expression.left, expression.right))
        if expression.sign in "/%" and not (isinstance(expression.right, int | float) and expression.right):
            before.append(f"{right} =\\= 0")
        if expression.sign == "%":
            self.helpers.add("conceptlearn_mod")
            before.append(f"conceptlearn_mod({left}, {right}, {(rest := self._spell(next(self._fresh)))})")
            return rest
        if expression.sign == "abs":
            return f"abs({left} - {right})"
        return f"({left} {expression.sign} {right})" if is_inside else f"{left} {expression.sign} {right}"

    def _helper(self, name: str, *args: Expression) -> str:
        self.helpers.add(f"conceptlearn_{name}")
        return f"conceptlearn_{name}({', '.join(self._spell(cast(Term, arg)) for arg in args)})"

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
