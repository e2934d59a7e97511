"""Terms as the prover holds them, and their unification.

A variable is a `Slot`: a position in a list, the environment, which holds its value or `None`. A
nested term with a slot inside is `Open`, so a `Compound` is ground and is never searched. `IT` is a constant.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Term, Variable

Value: TypeAlias = Any
"""A ground term, a `Slot` or an `Open`. Hot loops tell them apart by `type`, which mypy cannot follow."""
Values: TypeAlias = tuple[Value, ...]
Environment: TypeAlias = list[Value]

MAX_TERM_DEPTH = 200
MAX_TERM = 10_000


class Slot:
    """Get one from `slot`: they are compared by identity."""

    __slots__ = ("index",)

    def __init__(self, index: int) -> None:
        self.index = index


class Open(NamedTuple):
    functor: str
    args: Values


LOOSE = frozenset({Slot, Open})
NESTED = frozenset({Compound, Open})


class EvaluationError(Exception):
    """A step that cannot be taken. Whoever knows the rule turns it into an `InputError`."""


class TooManyInferences(InputError):
    """The search for proofs passed its limit."""


@cache
def slot(index: int) -> Slot:
    return Slot(index)


def nested(functor: str, args: Values) -> Value:
    return Compound(functor, args) if LOOSE.isdisjoint(map(type, args)) else Open(functor, args)


def internal(term: Term, slot_of: Callable[[Variable], Slot]) -> Value:
    outer = []
    while isinstance(term, Compound) and term.args:  # a loop over last arguments, since a list may be long
        outer.append((term.functor, [internal(arg, slot_of) for arg in term.args[:-1]]))
        term = term.args[-1]
    value = slot_of(term) if isinstance(term, Variable) and term != IT else term
    for functor, args in reversed(outer):
        value = nested(functor, (*args, value))
    return value


def external(value: Value, env: Environment, variable_of: Callable[[int], Variable]) -> Term:
    value = walked(value, env)
    if type(value) is Open:
        return Compound(value.functor, tuple([external(arg, env, variable_of) for arg in value.args]))
    term: Term = variable_of(value.index) if type(value) is Slot else value
    return term


def walked(value: Value, env: Environment) -> Value:
    """The value, or what it stands for if it is a bound slot."""
    while type(value) is Slot and (bound := env[value.index]) is not None:
        value = bound
    return value


def resolved(value: Value, env: Environment) -> Value:
    """The value with every bound slot in it replaced."""
    value = walked(value, env)
    return nested(value.functor, tuple([resolved(arg, env) for arg in value.args])) if type(value) is Open else value


def free_slots(value: Value, env: Environment) -> Iterator[Slot]:
    pending = [value]
    while pending:
        value = walked(pending.pop(), env)
        if type(value) is Slot:
            yield value
        elif type(value) is Open:
            pending += reversed(value.args)


def shifted(value: Value, offset: int) -> Value:
    if type(value) is Open:
        return Open(value.functor, tuple([shifted(arg, offset) for arg in value.args]))
    return slot(value.index + offset) if type(value) is Slot else value


def variant(values: Iterable[Value], env: Environment, free: list[int]) -> Values:
    """The values resolved, with unbound slots renumbered from 0. Their old numbers are added to `free`."""
    found = []
    for value in values:
        while type(value) is Slot:
            index = value.index
            value = env[index]
            if value is None:
                if index not in free:
                    free.append(index)
                value = slot(free.index(index))
                break
        if type(value) is Open:
            value = nested(value.functor, variant(value.args, env, free))
        found.append(value)
    return tuple(found)


def unify(left: Value, right: Value, env: Environment, possibly: bool = False) -> bool:
    """Bind slots so that the two are one term, the left's first. After a failure, `env` is spoiled.

    An unknown matches anything if `possibly`, and otherwise nothing.

    >>> env = [None]
    >>> unify(slot(0), Open("f", (slot(0),)), env)
    False
    >>> unify(Open("f", (slot(0),)), Compound("f", ("a",)), env), env
    (True, ['a'])
    """
    left, right = walked(left, env), walked(right, env)
    if left is UNKNOWN or right is UNKNOWN:
        for unbound in free_slots(right if left is UNKNOWN else left, env):
            env[unbound.index] = UNKNOWN
        return possibly
    if type(left) is not Slot:
        if type(right) is Slot:
            left, right = right, left
        elif type(left) not in NESTED or type(right) not in NESTED:
            return bool(left == right)
        elif left.functor != right.functor or len(left.args) != len(right.args):
            return False
        else:
            return all(unify(a, b, env, possibly) for a, b in zip(left.args, right.args, strict=True))
    if type(right) is Open and left in free_slots(right, env):
        return False
    if left is not right:
        env[left.index] = right
    return True


def checked_size(values: Iterable[Value]) -> int:
    """How many parts the nested terms among the values have. Too many, or too deep, is an `EvaluationError`."""
    size = 0
    level = [value for value in values if type(value) in NESTED]
    for _ in range(MAX_TERM_DEPTH + 1):
        if not level:
            return size
        parts = [arg for value in level for arg in value.args]
        size += len(parts)
        if size > MAX_TERM:
            raise EvaluationError(f"its terms seem to grow for ever: one has over {MAX_TERM:,} parts")
        level = [part for part in parts if type(part) in NESTED]
    raise EvaluationError(f"its terms seem to grow for ever: one is nested over {MAX_TERM_DEPTH} deep")
