"""One row against plain tests, without building an index: the shortcut that makes `observe` cheap.

It gives `None` for whatever it is not sure of, and the matcher then decides.
"""

from collections.abc import Iterable, Mapping
from typing import assert_never

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Comparison, Condition, Count, Kind, Link, Not, OneOf, Test
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, UNKNOWN, Term
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.matching.allowed import acceptor

_EXACT = 2**53
"""The matcher compares floats, which round whole numbers from here on."""


def cells_of(example: Example, background: Background) -> dict[str, Term] | None:
    """The example's values, if it is a plain row to which the background adds nothing."""
    if example.args or background.rules or background.world or background.functions:
        return None
    if background.vocabulary.symmetric or background.vocabulary.transitive:
        return None
    cells = {name: args[1] for name, args in example.facts if len(args) == 2 and args[0] == IT}
    return cells if len(cells) == len(example.facts) else None


def all_met(conditions: Iterable[Condition], cells: Mapping[str, Term], vocabulary: Vocabulary) -> bool | None:
    found: bool | None = True
    for condition in conditions:
        if (met := _met(condition, cells, vocabulary)) is False:
            return False
        found = found and met
    return found


def _met(condition: Condition, cells: Mapping[str, Term], vocabulary: Vocabulary) -> bool | None:
    if isinstance(condition, Test):
        value = cells.get(condition.attribute, UNKNOWN)
        if value is UNKNOWN or condition.subject != IT or (isinstance(value, int | float) and abs(value) >= _EXACT):
            return None
        return acceptor(condition.allowed, vocabulary)(value)
    if isinstance(condition, Not):
        met = all_met(condition.conditions, cells, vocabulary)
        return None if met is None else not met
    if isinstance(condition, OneOf):
        options = [all_met(option, cells, vocabulary) for option in condition.options]
        if True in options:
            return True
        return None if None in options else False
    if isinstance(condition, Link | Kind | Comparison | Count):
        return None
    assert_never(condition)
