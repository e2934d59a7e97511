"""Declared directions: a condition can run only once its inputs have values."""

from collections.abc import Sequence
from typing import assert_never

from conceptlearn.core.bias import Bias
from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    inner,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import IT, Variable


def running_order(rule: Rule, bias: Bias) -> Sequence[Condition] | None:
    """The body in an order that gives each condition its inputs, if there is one."""
    given = bias.inputs.get((rule.name, len(rule.head)), range(len(rule.head)))
    known, shared = {IT, *variables_in(*(rule.head[at] for at in given))}, set(rule.description.variables)
    pending, ordered = list(rule.body), []
    while pending:
        ready = next((c for c in pending if known.issuperset(_inputs(c, bias) & shared)), None)
        if ready is None:
            return None
        pending.remove(ready)
        ordered.append(ready)
        known.update(() if isinstance(ready, Not | Count) else variables(ready))
    return ordered


def _inputs(condition: Condition, bias: Bias) -> set[Variable]:
    match condition:
        case Link(name, args):
            return set(variables_in(*(args[at] for at in bias.inputs.get((name, len(args)), ()))))
        case Kind(_, kinds) if not any(bias.inputs.get((kind, 1)) for kind in kinds):
            return set()
        case Comparison(Variable(), "=", right) if not variables_in(right):
            return set()
        case OneOf():
            return set().union(*(_inputs(option, bias) for option in inner(condition)))
        case Kind() | Test() | Comparison() | Not() | Count():
            return set(variables(condition))
        case _:
            assert_never(condition)
