"""One Prolog clause as a `Rule`, which is true of the same ground arguments.

Prolog runs goals in order and a rule's conditions have none, so what the order implies is written
out: a variable that has no value when a `\\+` is reached belongs to that `\\+` alone.
"""

from __future__ import annotations

from itertools import count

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
from conceptlearn.core.terms import Compound, Term, Variable, replaced
from conceptlearn.formats.prolog.terms import NIL, items_of, parts_of, spell_term

_ORDERS: dict[str, Sign] = {"<": "<", "=<": "<=", ">": ">", ">=": ">=", "=:=": "=", "=\\=": "!="}
_ORDERS |= {"#<": "<", "#=<": "<=", "#>": ">", "#>=": ">=", "#=": "=", "#\\=": "!="}
_SIGNS: dict[str, ArithmeticSign] = {"+": "+", "-": "-", "*": "*", "/": "/", "mod": "%"}
_NEVER = Comparison(0, "=", 1)


class Unrunnable(Exception):
    """The clause has no meaning as a rule. The message says why."""


def rule_of(head: Compound, body: Term, place: Place) -> Rule:
    translator = _Translator(Compound(":-", (head, body)))
    args = tuple(map(translator.named, head.args))
    goals = list(parts_of(translator.named(body)))
    # Asked of ground arguments, a clause succeeds with a final cut just when it does without.
    while goals[-1:] == ["!"]:
        goals.pop()
    bound = set(variables_in(*args))
    conditions: list[Condition] = []
    for goal in goals:
        if _NEVER not in conditions:  # as after `var(X)`: the rest, cuts too, is never reached
            conditions += translator.conditions(goal, bound)
    return Rule(head.functor, args, tuple(conditions), place)


class _Translator:
    def __init__(self, clause: Term) -> None:
        taken = variables_in(clause)
        self._fresh = (one for n in count(1) if (one := Variable(f"_{n}")) not in taken)

    def named(self, term: Term) -> Term:
        """The term with a variable of its own for each `_`."""
        if isinstance(term, Compound):
            return Compound(term.functor, tuple(map(self.named, term.args)))
        return next(self._fresh) if term == Variable("_") else term

    def conditions(self, goal: Term, bound: set[Variable]) -> tuple[Condition, ...]:
        """Adds the variables that the goal gives a value to `bound`."""
        match goal:
            case Compound(",", (_, _)):
                return tuple(condition for part in parts_of(goal) for condition in self.conditions(part, bound))
            case Compound("\\+" | "not" | "tnot", (denied,)):
                return self._denial(denied, bound)
            case Compound(";" | "|", (Compound("->", (test, then)), otherwise)):
                return self._if(test, then, otherwise, bound)
            case Compound("->", (test, then)):
                return self._if(test, then, "fail", bound)
            case Compound(";" | "|", (first, rest)):
                return self._choice([first, *_options(rest)], bound)
            case Compound("forall", (premise, conclusion)):
                return self._denial(Compound(",", (premise, Compound("\\+", (conclusion,)))), bound)
            case Compound("\\=", sides) if len(sides) == 2 and not bound.issuperset(variables_in(*sides)):
                return self._denial(Compound("=", sides), bound)
            case Compound("var" | "nonvar" | "ground" as test, (term,)):
                has_value = bound.issuperset(variables_in(term)) or (test != "ground" and isinstance(term, Compound))
                return () if has_value == (test != "var") else (_NEVER,)
            case Compound("member" | "memberchk", (item, listed)) if items_of(listed)[1] == NIL:
                return self._choice([Compound("=", (item, one)) for one in items_of(listed)[0]], bound)
        conditions = self._simple(goal)
        bound.update(variables_in(goal))
        return conditions

    def _simple(self, goal: Term) -> tuple[Condition, ...]:
        steps: list[Condition] = []
        match goal:
            case "true":
                return ()
            case "fail" | "false":
                return (_NEVER,)
            case "!":
                raise Unrunnable("it has a cut before its end")
            case Compound("=" | "==", (left, right)):
                return (Comparison(left, "=", right),)
            case Compound("\\=" | "\\==" | "dif", (left, right)):
                return (Comparison(left, "!=", right),)
            case Compound("is", (left, right)):
                steps.append(Comparison(left, "=", self._expression(right, steps)))
            case Compound(name, (left, right)) if name in _ORDERS:
                steps.append(Comparison(self._expression(left, steps), _ORDERS[name], self._expression(right, steps)))
            case Compound("number" | "float", (term,)):
                return (Comparison(term, "<=", term),)  # only what has an order
            case Compound("integer", (term,)):
                return Comparison(term, "<=", term), Comparison(Arithmetic(term, "%", 1), "=", 0)
            case Compound(name, args):
                return (link(name, *args),)
            case str(name):
                return (link(name),)
            case _:
                raise Unrunnable(f"it calls {spell_term(goal)}, which is not a predicate")
        return tuple(steps)

    def _denial(self, goal: Term, bound: set[Variable]) -> tuple[Condition, ...]:
        own = {variable: next(self._fresh) for variable in variables_in(goal) if variable not in bound}
        denied = self.conditions(replaced(goal, own), set(bound))
        return () if _NEVER in denied else (Not(denied),) if denied else (_NEVER,)

    def _choice(self, goals: list[Term], bound: set[Variable]) -> tuple[Condition, ...]:
        scopes = [set(bound) for _ in goals]
        options = tuple(self.conditions(goal, scope) for goal, scope in zip(goals, scopes, strict=True))
        bound.update(*scopes)
        if len(options) < 2:
            return options[0] if options else (_NEVER,)
        return (OneOf(tuple(option or (Comparison(0, "=", 0),) for option in options)),)

    def _if(self, test: Term, then: Term, otherwise: Term, bound: set[Variable]) -> tuple[Condition, ...]:
        own = {variable: next(self._fresh) for variable in variables_in(test) if variable not in bound}
        if not own.keys().isdisjoint(variables_in(then)):
            raise Unrunnable("its `->` keeps only the first answer of a condition")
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


def _floor(left: Expression, right: Expression) -> Arithmetic:
    return Arithmetic(Arithmetic(left, "-", Arithmetic(left, "%", right)), "/", right)


def _options(goal: Term) -> list[Term]:
    """The branches of a `;`, where an if-then-else stays whole."""
    match goal:
        case Compound(";", (first, rest)) if not (isinstance(first, Compound) and first.functor == "->"):
            return [first, *_options(rest)]
    return [goal]
