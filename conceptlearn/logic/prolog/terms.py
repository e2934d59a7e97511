"""Terms as the Prolog interpreter holds them.

A `Ref` is a variable that is bound in place. A `Compound` is ground, and an `Open` term may hold a `Ref`. Whatever
walks a term does so without recursion, since a list may be as long as the data.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cmp_to_key
from itertools import count
from typing import Any

from conceptlearn.core.clauses import CONS, NIL, STRING
from conceptlearn.core.terms import Compound, number, spell
from conceptlearn.logic.unification import NESTED, EvaluationError, Open, Value

MAX_PARTS = 10_000_000
"""The parts of one term. `X = f(X)` makes a term that has no end."""

_TOO_LARGE = f"a term has over {MAX_PARTS:,} parts, or holds itself"
_ages = count()


class Ref:
    __slots__ = ("age", "value")

    def __init__(self) -> None:
        self.value: Value = None
        self.age = next(_ages)


class Thrown(Exception):
    """A Prolog exception: `catch/3` sees the `ball`, and the user the message."""

    def __init__(self, ball: Value, message: str) -> None:
        super().__init__(message)
        self.ball = ball


def error(formal: Value, message: str) -> Thrown:
    return Thrown(term("error", formal, Ref()), message)


def wrong_type(wanted: str, culprit: Value, described: str) -> Thrown:
    """The error for an argument that is not of the `wanted` type, or has no value."""
    if type(culprit) is Ref:
        return error("instantiation_error", f"a variable has no value where {described} is needed")
    return error(term("type_error", wanted, culprit), f"{shown(culprit)} is not {described}")


def shown(value: Value) -> str:
    value = deref(value)
    if type(value) in NESTED:
        return "a list" if value.functor == CONS else f"{spell(value.functor)}(...)"
    return "_" if type(value) is Ref else spell(value)


def term(functor: str, *args: Value) -> Open:
    return Open(functor, args)


def deref(value: Value) -> Value:
    while type(value) is Ref and value.value is not None:
        value = value.value
    return value


def has_form(value: Value, functor: str, arity: int) -> bool:
    return type(value) in NESTED and value.functor == functor and len(value.args) == arity


def is_string(value: Value) -> bool:
    return has_form(value, STRING, 1)


def is_compound(value: Value) -> bool:
    return type(value) in NESTED and value.functor != STRING


def unify(left: Value, right: Value, trail: list[Ref]) -> bool:
    """Each variable that gets a value goes on the trail. As in SWI-Prolog, there is no occurs check."""
    pairs = [(left, right)]
    for _ in range(MAX_PARTS):
        if not pairs:
            return True
        left, right = pairs.pop()
        while type(left) is Ref and left.value is not None:
            left = left.value
        while type(right) is Ref and right.value is not None:
            right = right.value
        if left is right:
            continue
        if type(right) is Ref and (type(left) is not Ref or left.age < right.age):
            left, right = right, left
        if type(left) is Ref:
            left.value = right
            trail.append(left)
        elif type(left) not in NESTED or type(right) not in NESTED:
            if left != right:
                return False
        elif left.functor == right.functor and len(left.args) == len(right.args):
            pairs += zip(left.args[::-1], right.args[::-1], strict=True)
        else:
            return False
    raise EvaluationError(_TOO_LARGE)


def rebuilt(value: Value, replace: Callable[[Ref], Value]) -> Value:
    """A copy with something else for each unbound variable."""
    done: list[Value] = []
    waiting: list[tuple[Value, bool]] = [(value, False)]
    for _ in range(MAX_PARTS):
        if not waiting:
            return done[0]
        value, has_args = waiting.pop()
        if has_args:
            args = tuple(done[-len(value.args) :])
            is_ground = all(type(arg) is Compound or type(arg) in _ATOMIC for arg in args)
            done[-len(args) :] = [(Compound if is_ground else Open)(value.functor, args)]
        elif type(value := deref(value)) is Open and value.args:
            waiting.append((value, True))
            waiting += [(arg, False) for arg in reversed(value.args)]
        else:
            done.append(replace(value) if type(value) is Ref else value)
    raise EvaluationError(_TOO_LARGE)


_ATOMIC = frozenset({str, int, float})


def copied(value: Value, kept: Iterable[Ref] = ()) -> Value:
    """A copy with new variables, apart from those that are `kept`."""
    if type(value := deref(value)) in _ATOMIC:
        return value
    fresh = {ref: ref for ref in kept}
    return rebuilt(value, lambda ref: fresh.get(ref) or fresh.setdefault(ref, Ref()))


def refs_in(value: Value) -> list[Ref]:
    """The unbound variables, from left to right."""
    found: dict[Ref, None] = {}
    rebuilt(value, found.setdefault)
    return list(found)


def normalized(value: Value) -> Value:
    """The term with 3.0 as 3, which is the one form of a number outside the interpreter."""
    if type(value) in NESTED:
        return type(value)(value.functor, tuple([normalized(arg) for arg in value.args]))
    return number(value) if type(value) is float else value


def order(left: Value, right: Value) -> int:
    """-1, 0 or 1, by SWI-Prolog's standard order of terms."""
    pairs = [(left, right)]
    for _ in range(MAX_PARTS):
        if not pairs:
            return 0
        left, right = map(deref, pairs.pop())
        if left is right:
            continue
        first, second = _rank(left), _rank(right)
        if first != second:
            return -1 if first < second else 1
        if is_compound(left):
            pairs += zip(left.args[::-1], right.args[::-1], strict=True)
    raise EvaluationError(_TOO_LARGE)


def _rank(value: Value) -> tuple[Any, ...]:
    if type(value) is Ref:
        return 0, value.age
    if isinstance(value, int | float):
        return 1, value
    if isinstance(value, str):
        return 3 if value == NIL else 4, value
    if type(value) not in NESTED:
        raise EvaluationError("Prolog cannot run on an unknown value, or on the example itself")
    return (2, deref(value.args[0])) if is_string(value) else (5, len(value.args), value.functor)


def in_order(values: Sequence[Value], key: Callable[[Value], Value] = deref, reverse: bool = False) -> list[Value]:
    """A stable sort by the standard order."""
    keys = [deref(key(value)) for value in values]
    ranks = list(map(cmp_to_key(order) if any(map(is_compound, keys)) else _rank, keys))
    return [values[at] for at in sorted(range(len(values)), key=ranks.__getitem__, reverse=reverse)]


def runs(values: Sequence[Value], key: Callable[[Value], Value] = deref) -> Iterator[list[Value]]:
    """The stretches of neighbours whose keys are identical."""
    start = 0
    for at in range(1, len(values) + 1):
        if at == len(values) or order(key(values[start]), key(values[at])):
            yield list(values[start:at])
            start = at


def sorted_set(values: Sequence[Value]) -> list[Value]:
    return [run[0] for run in runs(in_order(values))]


def list_of(values: Sequence[Value], tail: Value = NIL) -> Value:
    for value in reversed(values):
        is_ground = (type(value) in _ATOMIC or type(value) is Compound) and (tail == NIL or type(tail) is Compound)
        tail = (Compound if is_ground else Open)(CONS, (value, tail))
    return tail


def split(value: Value) -> tuple[list[Value], Value]:
    """The first items of a list, and its tail: `NIL` if those are all."""
    found = []
    while has_form(value := deref(value), CONS, 2):
        found.append(deref(value.args[0]))
        value = value.args[1]
        if len(found) > MAX_PARTS:
            raise EvaluationError(_TOO_LARGE)
    return found, value


def is_list(value: Value) -> bool:
    return bool(split(value)[1] == NIL)


def items(value: Value) -> list[Value]:
    found, tail = split(value)
    if tail != NIL:
        raise wrong_type("list", tail, "a list")
    return found


def whole(value: Value) -> int:
    if not isinstance(value, int):
        raise wrong_type("integer", value, "an integer")
    return value
