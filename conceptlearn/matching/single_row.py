"""One row against plain tests, without building an index: the shortcut that makes `observe` cheap.

It gives `None` for whatever it is not sure of, and the matcher then decides.
"""

from collections.abc import Iterable, Mapping

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Allowed, Among, Between, Compared, Condition, Not, OneOf, Test
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, UNKNOWN, Term
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.matching.columns import ORDERS

_EXACT = 2**53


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
        return None if value is UNKNOWN or condition.subject != IT else _allows(condition.allowed, value, vocabulary)
    if isinstance(condition, Not):
        met = all_met(condition.conditions, cells, vocabulary)
        return None if met is None else not met
    if isinstance(condition, OneOf):
        options = [all_met(option, cells, vocabulary) for option in condition.options]
        return True if True in options else None if None in options else False
    return None


def _allows(allowed: Allowed, value: Term, vocabulary: Vocabulary) -> bool | None:
    if isinstance(allowed, Among):
        return value in allowed.values or not allowed.values.isdisjoint(vocabulary.above(value))
    if isinstance(value, int | float) and abs(value) < _EXACT:
        match allowed:
            case Between(int() | float() as low, int() | float() as high):
                return low <= value <= high
            case Compared(sign, int() | float() as bound) if sign != "!=":
                return bool(ORDERS[sign](value, bound))
    return None
