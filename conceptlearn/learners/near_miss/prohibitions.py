"""A prohibition of a link to anything, narrowed to the kind of thing that the negatives show."""

from collections.abc import Iterator

from conceptlearn.core.conditions import Condition, Kind, Link, Not, substituted, variables
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, Variable
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import WORLD

_MAX_KINDS = 12
"""How many kinds are offered. Each costs a match."""


def narrowings(
    index: Index, positives: Mask, description: Description, condition: Condition, fresh: Iterator[Variable]
) -> Iterator[Not]:
    """The prohibition for each kind that no positive has: a chair rules out a table's backrest, but not its drawer."""
    if not isinstance(condition, Not) or len(condition.conditions) > 1 or not isinstance(condition.conditions[0], Link):
        return
    local = [variable for variable in variables(condition) if variable not in (IT, *description.variables)]
    if len(local) != 1:
        return
    kinds = index.kinds.where(index.kinds.scenes != WORLD)
    familiar = set(index.terms(kinds.columns[1][positives[kinds.scenes]]))
    other = next(fresh)  # a variable that two prohibitions share is local to neither
    link = substituted(condition.conditions[0], {local[0]: other})
    for kind in sorted(map(str, set(index.terms(kinds.columns[1])) - familiar))[:_MAX_KINDS]:
        yield Not((link, Kind(other, frozenset({kind}))))
