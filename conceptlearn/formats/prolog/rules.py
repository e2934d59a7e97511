r"""Prolog clauses as `Rule`s, which are true of the same ground arguments.

Prolog runs goals in order and a rule's conditions have none, so what the order implies is written
out: a variable that has no value when a `\+` is reached belongs to that `\+` alone.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import TypeAlias

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import (
    Arithmetic,
    ArithmeticSign,
    Comparison,
    Condition,
    Expression,
    Not,
    OneOf,
    Sign,
    link,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import Place
from conceptlearn.core.terms import Compound, Term, Variable, leaves, replaced
from conceptlearn.formats.prolog.bound import Bound, LeftOpen
from conceptlearn.formats.prolog.cuts import Mode, Written, calls_in
from conceptlearn.formats.prolog.terms import NIL, items_of, joined, parts_of, spell_term, subterms

_ORDERS: dict[str, Sign] = {"<": "<", "=<": "<=", ">": ">", ">=": ">=", "=:=": "=", "=\\=": "!="}
_ORDERS |= {"#<": "<", "#=<": "<=", "#>": ">", "#>=": ">=", "#=": "=", "#\\=": "!="}
_SIGNS: dict[str, ArithmeticSign] = {"+": "+", "-": "-", "*": "*", "/": "/", "mod": "%"}
_NEVER = Comparison(0, "=", 1)


IsFunction: TypeAlias = Callable[[Signature, frozenset[int]], bool]
"""Whether a call of the predicate with these places open has one answer at most."""


class Unrunnable(Exception):
    """The clause has no meaning as a rule. The message says why."""


def written(head: Compound, body: Term, place: Place | None) -> Written:
    fresh = _fresh(head, body)

    def named(term: Term) -> Term:
        if isinstance(term, Compound):
            return Compound(term.functor, tuple(map(named, term.args)))
        return next(fresh) if term == Variable("_") else term

    head = Compound(head.functor, tuple(map(named, head.args)))
    goals = list(parts_of(named(body)))
    match goals:
        case [Compound("var", (Variable() as tested,)), *_] if tested in variables_in(head):
            goals = goals[:1]  # the rest, cuts too, is never reached
    if "!" not in goals:
        return Written(head, None, joined(goals), place)
    last = len(goals) - goals[::-1].index("!")
    if "!" in goals[: last - 1] and goals[goals.index("!") : last] != ["!"] * goals.count("!"):
        raise Unrunnable("it has two cuts")
    return Written(head, joined(goals[: goals.index("!")]), joined(goals[last:]), place)


def rule_of(
    clause: Written, denials: Iterable[Term], modes: Iterable[Mode], is_function: IsFunction, left_open: LeftOpen
) -> Rule:
    """The rule for a clause that is reached if the `denials` hold, and is called in these modes."""
    head, guard, rest, place = clause

    def conditions(goals: Iterable[Term], mode: Mode) -> tuple[Condition, ...]:
        translator = _Translator(Compound(":-", (head, clause.body)), is_function)
        bound = clause.given(mode, left_open)
        translator.check_first(guard or "true", bound, "its cut")
        found: list[Condition] = []
        for goal in goals:
            if _NEVER not in found:
                found += translator.conditions(goal, bound)
        return tuple(found)

    for mode in modes:
        if mode.open and conditions(parts_of(clause.body), mode) != conditions(parts_of(clause.body), Mode()):
            raise Unrunnable("it is called with an argument open, and tests that before it has a value")
    return Rule(
        head.functor, head.args, conditions([*parts_of(guard or "true"), *denials, *parts_of(rest)], Mode()), place
    )


def _fresh(*terms: Term) -> Iterator[Variable]:
    taken = variables_in(*terms)
    return (one for n in count(1) if (one := Variable(f"_{n}")) not in taken)


class _Translator:
    def __init__(self, clause: Term, is_function: IsFunction) -> None:
        self._fresh, self._uses, self._is_function = _fresh(clause), Counter(leaves(clause)), is_function

    def check_first(self, goal: Term, bound: Bound, what: str) -> None:
        """Refuses to keep just the goal's first answer, if there may be others and the clause could tell."""
        inside = Counter(leaves(goal))
        if all(self._uses[one] <= inside[one] for one in variables_in(goal) if one not in bound.sure):
            return
        branches = any(part.functor in (";", "|") for part in subterms(goal))
        lacking = ((used, mode.open) for used, mode in calls_in(goal, bound.copy()) if mode.open)
        if branches or not all(used[0] in ("=", "is") or self._is_function(used, open) for used, open in lacking):
            raise Unrunnable(f"{what} keeps only the first of several answers")

    def conditions(self, goal: Term, bound: Bound) -> tuple[Condition, ...]:
        """Moves `bound` past the goal."""
        if isinstance(goal, Compound) and goal.functor == "memberchk":
            self.check_first(goal, bound, "its `memberchk`")
        match goal:
            case Compound(",", (_, _)):
                return tuple(condition for part in parts_of(goal) for condition in self.conditions(part, bound))
            case Compound("\\+" | "not" | "tnot", (denied,)):
                return self._denial(denied, bound)
            case Compound(";" | "|", (Compound("->", (test, then)), otherwise)):
                return self._if(test, then, otherwise, bound)
            case Compound("->", (test, then)):
                return self._if(test, then, "fail", bound)
            case Compound("once", (test,)):
                self.check_first(test, bound, "its `once`")
                return self.conditions(test, bound)
            case Compound(";" | "|", (first, rest)):
                return self._choice([first, *_options(rest)], bound)
            case Compound("forall", (premise, conclusion)):
                return self._denial(Compound(",", (premise, Compound("\\+", (conclusion,)))), bound)
            case Compound("\\=", sides) if len(sides) == 2 and not bound.has(*sides):
                return self._denial(Compound("=", sides), bound)
            case Compound("==" | "\\==" as test, (left, right)) if not bound.has(left, right):
                _check_sure(goal, bound)
                return () if (left == right) == (test == "==") else (_NEVER,)
            case Compound("var" | "nonvar" | "ground" as test, (term,)):
                _check_sure(goal, bound)
                has_value = bound.has(term) or (test != "ground" and isinstance(term, Compound))
                return () if has_value == (test != "var") else (_NEVER,)
            case Compound("member" | "memberchk", (item, listed)) if items_of(listed)[1] == NIL:
                return self._choice([Compound("=", (item, one)) for one in items_of(listed)[0]], bound)
        conditions = self._simple(goal)
        bound.run(goal)
        return conditions

    def _simple(self, goal: Term) -> tuple[Condition, ...]:
        steps: list[Condition] = []
        match goal:
            case "true":
                return ()
            case "fail" | "false":
                return (_NEVER,)
            case "!":
                raise Unrunnable("it has a cut inside brackets")
            case Compound("=" | "==", (left, right)):
                return (Comparison(left, "=", right),)
            case Compound("\\=" | "\\==" | "dif", (left, right)):
                return (Comparison(left, "!=", right),)
            case Compound("is", (left, right)):
                steps.append(Comparison(left, "=", self._expression(right, steps)))
            case Compound(name, (left, right)) if name in _ORDERS:
                steps.append(Comparison(self._expression(left, steps), _ORDERS[name], self._expression(right, steps)))
            case Compound("number" | "float", (term,)):
                return (_is_number(term),)
            case Compound("integer", (term,)):
                return _is_number(term), Comparison(Arithmetic(term, "%", 1), "=", 0)
            case Compound(name, args):
                return (link(name, *args),)
            case str(name):
                return (link(name),)
            case _:
                raise Unrunnable(f"it calls {spell_term(goal)}, which is not a predicate")
        return tuple(steps)

    def _denial(self, goal: Term, bound: Bound) -> tuple[Condition, ...]:
        _check_sure(goal, bound)
        own = {variable: next(self._fresh) for variable in variables_in(goal) if variable not in bound.sure}
        self._uses.update({new: self._uses[old] for old, new in own.items()})
        denied = self.conditions(replaced(goal, own), bound.copy())
        return () if _NEVER in denied else (Not(denied),) if denied else (_NEVER,)

    def _choice(self, goals: list[Term], bound: Bound) -> tuple[Condition, ...]:
        scopes = [bound.copy() for _ in goals]
        options = tuple(self.conditions(goal, scope) for goal, scope in zip(goals, scopes, strict=True))
        bound.join(scopes)
        if len(options) < 2:
            return options[0] if options else (_NEVER,)
        return (OneOf(tuple(option or (Comparison(0, "=", 0),) for option in options)),)

    def _if(self, test: Term, then: Term, otherwise: Term, bound: Bound) -> tuple[Condition, ...]:
        self.check_first(test, bound, "its `->`")
        denial = Compound("\\+", (test,))
        return self._choice([Compound(",", (test, then)), Compound(",", (denial, otherwise))], bound)

    def _expression(self, term: Term, steps: list[Condition]) -> Expression:
        """Adds to `steps` the conditions that work out its parts, where a sign alone cannot."""
        if isinstance(term, int | float | Variable):
            return term
        if not isinstance(term, Compound):
            raise Unrunnable(f"it does arithmetic on {spell_term(term)}")
        match term.functor, [self._expression(arg, steps) for arg in term.args]:
            case name, [left, right] if name in _SIGNS:
                return Arithmetic(left, _SIGNS[name], right)
            case "+", [value]:
                return value
            case "-", [value]:
                return Arithmetic(0, "-", value)
            case "div", [left, right]:
                return _floor(left, right)
            case "//", [left, right]:
                upward = Arithmetic(0, "-", _floor(Arithmetic(0, "-", left), right))
                return self._either(Arithmetic(left, "*", right), 0, _floor(left, right), upward, steps)
            case "abs", [value]:
                return self._either(value, 0, value, Arithmetic(0, "-", value), steps)
            case "max", [left, right]:
                return self._either(left, right, left, right, steps)
            case "min", [left, right]:
                return self._either(left, right, right, left, steps)
        raise Unrunnable(f"it uses the function {term.functor}/{len(term.args)}")

    def _either(
        self, left: Expression, right: Expression, at_least: Expression, less: Expression, steps: list[Condition]
    ) -> Variable:
        result = next(self._fresh)
        first = Comparison(left, ">=", right), Comparison(result, "=", at_least)
        steps.append(OneOf((first, (Comparison(left, "<", right), Comparison(result, "=", less)))))
        return result


def _check_sure(test: Term, bound: Bound) -> None:
    if bound.unsure.intersection(variables_in(test)):
        raise Unrunnable("it tests a variable that a `;`, an `=` or a call may have left without a value")


def _is_number(term: Term) -> Condition:
    return OneOf(((Comparison(term, "<=", 0),), (Comparison(term, ">", 0),)))


def _floor(left: Expression, right: Expression) -> Arithmetic:
    return Arithmetic(Arithmetic(left, "-", Arithmetic(left, "%", right)), "/", right)


def _options(goal: Term) -> list[Term]:
    """The branches of a `;`, where an if-then-else stays whole."""
    match goal:
        case Compound(";", (first, rest)) if not (isinstance(first, Compound) and first.functor == "->"):
            return [first, *_options(rest)]
    return [goal]
