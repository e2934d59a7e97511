r"""A pure Prolog clause as a `Rule`: one whose answers do not depend on the order of its goals, in any call.

A variable that has no value when a `\+` is reached belongs to that `\+` alone. A test of a variable that has a value
in some calls only, a cut, and most built-ins make a clause impure, and the interpreter runs it instead.
"""

from __future__ import annotations

from collections import Counter
from typing import Protocol

from conceptlearn.core.bias import Signature
from conceptlearn.core.clauses import NIL, PrologClause, fresh_variables, items_of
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
from conceptlearn.core.prolog_syntax import parts_of
from conceptlearn.core.terms import Compound, Term, Variable, leaves, replaced
from conceptlearn.formats.prolog.groundness import Groundness

_ORDERS: dict[str, Sign] = {"<": "<", "=<": "<=", ">": ">", ">=": ">=", "=:=": "=", "=\\=": "!="}
_ORDERS |= {"#<": "<", "#=<": "<=", "#>": ">", "#>=": ">=", "#=": "=", "#\\=": "!="}
_SIGNS: dict[str, ArithmeticSign] = {"+": "+", "-": "-", "*": "*", "/": "/", "mod": "%"}
_NEVER = Comparison(0, "=", 1)


class Impure(Exception):
    """The clause has no meaning as a rule."""


class Callees(Protocol):
    """What is known so far of the predicates that a clause may call."""

    has_expressions: bool
    """Whether a variable may stand for a term such as `2 * 3`, which only the interpreter works out."""

    def is_built_in(self, signature: Signature) -> bool: ...

    def is_procedure(self, signature: Signature) -> bool: ...

    def grounds(self, signature: Signature) -> bool:
        """Whether every answer gives each argument a value."""


def passes_expression(clause: Term) -> bool:
    """Whether a sum, product or quotient stands as an argument, other than of arithmetic."""
    waiting = [clause]
    while waiting:
        if not isinstance(term := waiting.pop(), Compound) or term.functor == "is" or term.functor in _ORDERS:
            continue
        is_operation = term.functor in ("+", "*", "/") and len(term.args) == 2
        if is_operation and not any(isinstance(leaf, str) for leaf in leaves(term)):
            return True
        waiting += term.args
    return False


def rule_of(clause: PrologClause, callees: Callees, is_tabled: bool) -> tuple[Rule, bool]:
    """The rule, and whether it gives each argument a value. A tabled clause may call a procedure to test values."""
    bound = Groundness(variables_in(clause.head))
    body = _Translator(clause, callees, is_tabled).conditions(clause.body, bound)
    return Rule(*clause.head, body, clause.place), bound.has(clause.head) or not bound.is_reached


class _Translator:
    def __init__(self, clause: PrologClause, callees: Callees, is_tabled: bool) -> None:
        whole = Compound(":-", (clause.head, clause.body))
        self._fresh, self._uses = fresh_variables(whole), Counter(leaves(whole))
        self._callees, self._is_tabled = callees, is_tabled

    def conditions(self, goal: Term, bound: Groundness) -> tuple[Condition, ...]:
        """Moves `bound` past the goal."""
        if not isinstance(goal, Compound | str):
            raise Impure
        name, args = goal if isinstance(goal, Compound) else (goal, ())
        if not self._callees.is_built_in((name, len(args))):
            return self._call(name, args, bound)
        match goal:
            case "true":
                return ()
            case "fail" | "false":
                bound.is_reached = False
                return (_NEVER,)
            case Compound(",", _):
                return tuple(condition for part in parts_of(goal) for condition in self.conditions(part, bound))
            case Compound(":", (str(), inside)):
                return self.conditions(inside, bound)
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
            case Compound("=", (left, right)):
                bound.unify(left, right)
                return (Comparison(left, "=", right),)
            case Compound("\\=" | "\\==" | "dif" | "==", (left, right)) if bound.has(left, right):
                return (Comparison(left, "=" if name == "==" else "!=", right),)
            case Compound("dif", (left, right)):
                bound.touch(left, right)
                return (Comparison(left, "!=", right),)
            case Compound("\\=", _):
                return self._denial(Compound("=", args), bound)
            case Compound("member", (item, listed)) if items_of(listed)[1] == NIL:
                return self._choice([Compound("=", (item, one)) for one in items_of(listed)[0]], bound)
            case Compound("number", (term,)) if bound.has(term):
                return (_is_number(term),)
            case Compound("integer", (term,)) if bound.has(term):
                return _is_number(term), Comparison(Arithmetic(term, "%", 1), "=", 0)
            case Compound(_, (left, right)) if name == "is" or name in _ORDERS:
                return self._arithmetic(name, left, right, bound)
        return self._call(name, args, bound)

    def _call(self, name: str, args: tuple[Term, ...], bound: Groundness) -> tuple[Condition, ...]:
        signature = name, len(args)
        is_impure = self._callees.is_built_in(signature) or self._callees.is_procedure(signature)
        if is_impure and not (self._is_tabled and args and bound.has(*args)):
            raise Impure
        (bound.ground if self._callees.grounds(signature) else bound.touch)(*args)
        return (link(name, *args),)

    def _arithmetic(self, name: str, left: Term, right: Term, bound: Groundness) -> tuple[Condition, ...]:
        if self._callees.has_expressions and variables_in(right, *([] if name == "is" else [left])):
            raise Impure
        steps: list[Condition] = []
        first = left if name == "is" else self._expression(left, steps)
        second = self._expression(right, steps)
        if name == "is" and isinstance(second, Variable):
            second = Arithmetic(second, "+", 0)  # so that a name is an error, as in Prolog
        # Prolog stops with an error if one of these has no value, but a constraint waits.
        (bound.touch if name.startswith("#") else bound.ground)(left, right)
        return (*steps, Comparison(first, _ORDERS.get(name, "="), second))

    def _denial(self, goal: Term, bound: Groundness) -> tuple[Condition, ...]:
        if bound.unsure.intersection(variables_in(goal)):
            raise Impure
        own = {variable: next(self._fresh) for variable in variables_in(goal) if variable not in bound.sure}
        self._uses.update({new: self._uses[old] for old, new in own.items()})
        denied = self.conditions(replaced(goal, own), bound.copy())
        return () if _NEVER in denied else (Not(denied),) if denied else (_NEVER,)

    def _choice(self, goals: list[Term], bound: Groundness) -> tuple[Condition, ...]:
        scopes = [bound.copy() for _ in goals]
        options = tuple(self.conditions(goal, scope) for goal, scope in zip(goals, scopes, strict=True))
        bound.join(scopes)
        if len(options) < 2:
            return options[0] if options else (_NEVER,)
        return (OneOf(tuple(option or (Comparison(0, "=", 0),) for option in options)),)

    def _if(self, test: Term, then: Term, otherwise: Term, bound: Groundness) -> tuple[Condition, ...]:
        inside = Counter(leaves(test))
        if any(self._uses[one] > inside[one] for one in variables_in(test) if one not in bound.sure):
            raise Impure  # the rest of the clause sees only the test's first answer
        denial = Compound("\\+", (test,))
        return self._choice([Compound(",", (test, then)), Compound(",", (denial, otherwise))], bound)

    def _expression(self, term: Term, steps: list[Condition]) -> Expression:
        """Adds to `steps` the conditions that work out its parts, where a sign alone cannot."""
        if isinstance(term, int | float | Variable):
            return term
        if not isinstance(term, Compound):
            raise Impure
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
        raise Impure

    def _either(
        self, left: Expression, right: Expression, at_least: Expression, less: Expression, steps: list[Condition]
    ) -> Variable:
        result = next(self._fresh)
        first = Comparison(left, ">=", right), Comparison(result, "=", at_least)
        steps.append(OneOf((first, (Comparison(left, "<", right), Comparison(result, "=", less)))))
        return result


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
