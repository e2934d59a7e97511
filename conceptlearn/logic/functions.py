"""Python functions as predicates."""

from collections.abc import Callable, Sequence
from inspect import Parameter, signature
from numbers import Real

from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Term, number, spell_call


def inputs(function: Callable[..., object], arity: int) -> int:
    """How many arguments it takes: all the predicate's, or all but the last, which it then works out."""
    try:
        parameters = signature(function).parameters.values()
    except ValueError:
        return arity
    if any(parameter.kind is Parameter.VAR_POSITIONAL for parameter in parameters):
        return arity
    positional = sum(parameter.kind <= Parameter.POSITIONAL_OR_KEYWORD for parameter in parameters)
    return arity - 1 if positional < arity else arity


def called(name: str, function: Callable[..., object], arity: int, args: Sequence[Term]) -> tuple[Term, ...] | None:
    """Call it on its `inputs`. Gives all the arguments of the fact that then holds, or `None` if none does."""
    try:
        result = function(*args)
        if len(args) == arity:
            return tuple(args) if result else None
    except Exception as error:
        raise InputError(f"the function for {spell_call(name, tuple(args))} failed: {error!r}") from error
    if result is None:
        return None
    if isinstance(result, Real) and not isinstance(result, bool):
        return (*args, result if isinstance(result, int) else number(float(result)))
    return (*args, str(result).lower() if isinstance(result, bool) else str(result))
