"""Prolog's built-in and library predicates: how one is written, and those for control, terms and numbers.

A built-in binds nothing itself. It gets its arguments and returns an *outcome*: true or false, a goal to run in its
place, or an iterator of goals, which are its alternatives.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeAlias, TypeVar

from conceptlearn.core.clauses import NIL
from conceptlearn.logic.prolog.arithmetic import evaluated
from conceptlearn.logic.prolog.terms import (
    MAX_PARTS,
    Ref,
    Thrown,
    copied,
    deref,
    has_form,
    in_order,
    is_compound,
    is_list,
    is_string,
    items,
    list_of,
    order,
    rebuilt,
    refs_in,
    runs,
    shown,
    sorted_set,
    term,
    whole,
    wrong_type,
)
from conceptlearn.logic.unification import NESTED, EvaluationError, Open, Value

Outcome: TypeAlias = Any
_Function = TypeVar("_Function", bound=Callable[..., Any])

BUILTINS: dict[tuple[str, int], Callable[..., Outcome]] = {}


class Collect(NamedTuple):
    """A goal: find a copy of the template for each answer of a goal, or the first `most`, and go on with `then`."""

    template: Value
    goal: Value
    then: Callable[[list[Value]], Outcome]
    most: int | None = None


def builtin(names: str, *arities: int) -> Callable[[_Function], _Function]:
    """Registers a function that returns an outcome."""

    def register(run: _Function) -> _Function:
        for name in names.split():
            BUILTINS.update({(name, arity): run for arity in arities or [run.__code__.co_argcount]})
        return run

    return register


def function(names: str) -> Callable[[_Function], _Function]:
    """Registers a function that works out the last argument from the others. It returns `None` to fail."""

    def register(work_out: _Function) -> _Function:
        def run(*args: Value) -> Outcome:
            result = work_out(*args[:-1])
            return result is not None and equal(args[-1], result)

        builtin(names, work_out.__code__.co_argcount + 1)(run)
        return work_out

    return register


def equal(left: Value, right: Value) -> Value:
    return Open("=", (left, right))


def all_equal(left: Sequence[Value], right: Sequence[Value]) -> Value:
    return equal(term("t", *left), term("t", *right))


def conjunction(goals: Sequence[Value]) -> Value:
    goal: Value = "true"
    for one in reversed(goals):
        goal = term(",", one, goal)
    return goal


def if_then_else(test: Value, then: Value, otherwise: Value) -> Value:
    return term(";", term("->", test, then), otherwise)


def fresh(length: int) -> list[Ref]:
    if length > MAX_PARTS:
        raise EvaluationError(f"it would make a term of over {MAX_PARTS:,} parts")
    return [Ref() for _ in range(length)]


def extended(closure: Value, more: Sequence[Value]) -> Value:
    """The goal of `call(closure, ...)`."""
    if has_form(closure := deref(closure), ":", 2):
        return extended(closure.args[1], more)
    if isinstance(closure, str):
        return term(closure, *more) if more else closure
    if not is_compound(closure):
        raise wrong_type("callable", closure, "a goal")
    return term(closure.functor, *closure.args, *more)


def _lambda(parameters: Value, body: Value, *args: Value) -> Outcome:
    shared, parameters = parameters.args if has_form(parameters, "/", 2) else (NIL, parameters)
    parameters, body = copied(term("t", parameters, body), refs_in(shared)).args
    names = items(parameters)[: len(args)]
    return term(",", all_equal(names, args[: len(names)]), term("call", body, *args[len(names) :]))


def _throw(ball: Value) -> Outcome:
    raise Thrown(copied(ball), f"it throws {shown(ball)}")


builtin("true otherwise")(lambda: True)
builtin("fail false")(lambda: False)
builtin("once")(lambda goal: term("->", goal, "true"))
builtin("ignore")(lambda goal: if_then_else(goal, "true", "true"))
builtin("\\+ not tnot")(lambda goal: if_then_else(goal, False, True))
builtin("forall")(lambda test, goal: if_then_else(term(",", test, if_then_else(goal, False, True)), False, True))
builtin("^ :")(lambda _, goal: goal)
builtin(">>", *range(2, 9))(_lambda)
builtin("throw")(_throw)
builtin("phrase", 2, 3)(lambda rule, words, rest=NIL: extended(rule, [words, rest]))
builtin("nl", 0)(lambda: True)
builtin("write writeln writeq print write_canonical tab", 1)(lambda _: True)  # nothing is printed
builtin("format", 1, 2)(lambda *_: True)

builtin("var")(lambda value: type(value) is Ref)
builtin("nonvar")(lambda value: type(value) is not Ref)
builtin("ground")(lambda value: not refs_in(value))
builtin("atom")(lambda value: isinstance(value, str) and value != NIL)
builtin("number")(lambda value: isinstance(value, int | float))
builtin("integer")(lambda value: isinstance(value, int))
builtin("atomic")(lambda value: type(value) is not Ref and not is_compound(value))
builtin("callable")(lambda value: is_compound(value) or (isinstance(value, str) and value != NIL))
builtin("compound")(is_compound)
builtin("string")(is_string)
builtin("is_list")(is_list)

builtin("\\=")(lambda left, right: if_then_else(equal(left, right), False, True))
builtin("=@=")(lambda left, right: order(_numbered(left), _numbered(right)) == 0)
builtin("\\=@=")(lambda left, right: order(_numbered(left), _numbered(right)) != 0)
builtin("compare")(lambda sign, left, right: equal(sign, "=><"[order(left, right)]))
builtin("is")(lambda result, expression: equal(result, evaluated(expression)))
function("copy_term")(lambda value: copied(value))
function("term_variables")(lambda value: list_of(refs_in(value)))
function("abs")(lambda value: abs(evaluated(value)))


def _comparisons(of_numbers: str, of_terms: str, constraint: str, holds: Callable[[Any, Any], bool]) -> None:
    builtin(of_numbers)(lambda left, right: holds(evaluated(left), evaluated(right)))
    builtin(of_terms)(lambda left, right: holds(order(left, right), 0))
    builtin(constraint)(lambda left, right: _constraint(constraint, holds, left, right))


_comparisons("<", "@<", "#<", operator.lt)
_comparisons("=<", "@=<", "#=<", operator.le)
_comparisons(">", "@>", "#>", operator.gt)
_comparisons(">=", "@>=", "#>=", operator.ge)
_comparisons("=:=", "==", "#=", operator.eq)
_comparisons("=\\=", "\\==", "#\\=", operator.ne)


def _constraint(name: str, holds: Callable[[Any, Any], bool], left: Value, right: Value) -> Outcome:
    """A constraint of library(clpfd), if it can be settled at once."""
    if not (unbound := refs_in(term("t", left, right))):
        return holds(evaluated(left), evaluated(right))
    if name == "#=" and len(unbound) == 1:
        if refs_in(right):
            left, right = right, left
        while (has_form(left, "+", 2) or has_form(left, "-", 2)) and not refs_in(right):
            first, second = map(deref, left.args)
            if left.functor == "+":
                first, second = (first, second) if refs_in(first) else (second, first)
                left, right = first, term("-", right, second)
            else:
                left, right = (first, term("+", right, second)) if refs_in(first) else (second, term("-", first, right))
        if type(left) is Ref and not refs_in(right):
            return equal(left, evaluated(right))
    raise EvaluationError(f"{name} is reached before its variables have values, and conceptlearn delays no goal")


@builtin("dif")
def _dif(left: Value, right: Value) -> Outcome:
    def undecided(found: list[Value]) -> Outcome:
        if found:
            raise EvaluationError("dif/2 is reached before its variables have values, and conceptlearn delays no goal")
        return True

    return order(left, right) != 0 and Collect(NIL, equal(left, right), undecided)


def _numbered(value: Value) -> Value:
    numbers: dict[Ref, int] = {}
    return rebuilt(value, lambda ref: term("$VAR", numbers.setdefault(ref, len(numbers))))


@builtin("functor")
def _functor(value: Value, name: Value, arity: Value) -> Outcome:
    if type(value) is not Ref:
        return all_equal([name, arity], [value.functor, len(value.args)] if is_compound(value) else [value, 0])
    return equal(value, _built(name, fresh(whole(arity))))


@builtin("=..")
def _univ(value: Value, listed: Value) -> Outcome:
    if type(value) is not Ref:
        return equal(listed, list_of([value.functor, *value.args] if is_compound(value) else [value]))
    name, *args = items(listed) or [Ref()]
    return equal(value, _built(name, args))


def _built(name: Value, args: Sequence[Value]) -> Value:
    if type(name) is Ref or (args and not isinstance(name, str)):
        raise wrong_type("atom", name, "a name")
    return term(name, *args) if args else name


@builtin("arg")
def _arg(place: Value, value: Value, arg: Value) -> Outcome:
    if not is_compound(value):
        raise wrong_type("compound", value, "a compound term")
    return (all_equal([place, arg], pair) for pair in enumerate(value.args, 1))


@builtin("between")
def _between(low: Value, high: Value, value: Value) -> Outcome:
    is_endless = high in ("inf", "infinite")
    if type(value) is not Ref:
        return whole(low) <= whole(value) and (is_endless or value <= whole(high))
    return (equal(value, one) for one in (count(whole(low)) if is_endless else range(whole(low), whole(high) + 1)))


@builtin("succ")
def _succ(before: Value, after: Value) -> Outcome:
    if whole(given := after if type(before) is Ref else before) < 0:
        raise wrong_type("not_less_than_zero", given, "a natural number")
    return (after > 0 and equal(before, after - 1)) if type(before) is Ref else equal(after, before + 1)


@builtin("plus")
def _plus(left: Value, right: Value, total: Value) -> Outcome:
    if type(left) is Ref or type(right) is Ref:
        unbound, given = (left, right) if type(left) is Ref else (right, left)
        return equal(unbound, evaluated(term("-", total, given)))
    return equal(total, evaluated(term("+", left, right)))


@builtin("findall", 3, 4)
def _findall(template: Value, goal: Value, found: Value, tail: Value = NIL) -> Outcome:
    return Collect(template, goal, lambda values: equal(found, list_of(values, tail)))


@builtin("limit")
def _limit(most: Value, goal: Value) -> Outcome:
    return whole(most) > 0 and Collect(goal, goal, lambda found: (equal(goal, one) for one in found), most)


def _grouped(template: Value, goal: Value, result: Value, summary: Callable[[list[Value]], Value]) -> Outcome:
    """As `bagof/3`: a result for each binding of the goal's free variables."""
    hidden = [template]
    while has_form(goal := deref(goal), "^", 2):
        hidden.append(goal.args[0])
        goal = goal.args[1]
    bound = set(refs_in(term("t", *hidden)))
    witness = term("t", NIL, *(ref for ref in refs_in(goal) if ref not in bound))

    def groups(pairs: list[Value]) -> Iterator[Value]:
        keyed = [(_numbered(pair.args[0]), *pair.args) for pair in pairs]
        for run in runs(in_order(keyed, operator.itemgetter(0)), operator.itemgetter(0)):
            same = conjunction([equal(witness, its) for _, its, _ in run])
            yield term(",", same, equal(result, summary([value for _, _, value in run])))

    return Collect(term("-", witness, template), goal, groups)


builtin("bagof")(lambda template, goal, bag: _grouped(template, goal, bag, list_of))
builtin("setof")(lambda template, goal, bag: _grouped(template, goal, bag, lambda found: list_of(sorted_set(found))))


def _aggregated(kind: Value, found: Iterable[Value]) -> Value:
    """The result of library(aggregate), given a copy of `kind` for each answer; `None` if there is none."""
    name, arity = (kind.functor, len(kind.args)) if type(kind) in NESTED else (kind, 0)
    if (name, arity) == ("count", 0):
        return len(list(found))
    if arity == 1 and name in ("count", "sum", "bag", "set"):
        values = [one.args[0] for one in found]
        if name in ("bag", "set"):
            return list_of(values if name == "bag" else sorted_set(values))
        return len(values) if name == "count" else sum(map(evaluated, values))
    if name not in ("max", "min") or arity not in (1, 2):
        raise EvaluationError(f"{shown(kind)} is not an aggregate that conceptlearn runs")
    best = (max if name == "max" else min)(found, key=lambda one: evaluated(one.args[0]), default=None)
    if best is None or arity == 2:
        return best and term(name, evaluated(best.args[0]), best.args[1])
    return evaluated(best.args[0])


@builtin("aggregate_all")
def _aggregate_all(kind: Value, goal: Value, result: Value) -> Outcome:
    return Collect(kind, goal, lambda found: (value := _aggregated(kind, found)) is not None and equal(result, value))


builtin("aggregate")(lambda kind, goal, result: _grouped(kind, goal, result, lambda found: _aggregated(kind, found)))
