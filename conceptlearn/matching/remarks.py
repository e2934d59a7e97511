"""What the reason for a `yes` adds to the objects that it names."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from conceptlearn.core.conditions import Condition, Count, Kind, Link, Not, OneOf, inner, substituted, variables
from conceptlearn.core.errors import InputError
from conceptlearn.core.quantifiers import as_every, no
from conceptlearn.core.terms import IT
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.evidence import evidence
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import meets
from conceptlearn.matching.reasons import shortened
from conceptlearn.matching.sentences import Things
from conceptlearn.matching.support import MAX_FACTS_TOLD, by_row, is_quantified, support


def remarks(index: Index, table: Bindings, conditions: Iterable[Condition]) -> list[str]:
    """For each match, its witnesses, figures and paths, and each condition that has nothing to range over.

    Each remark comes after a semicolon.
    """
    told, room = [""] * len(table), MAX_FACTS_TOLD
    for condition in conditions if len(table) else ():
        said = _vacuous(index, table, condition)
        if room and is_quantified(condition):
            with suppress(InputError):  # a part that is asked about alone may lack its guard
                said = [one or other for one, other in zip(said, _shown(index, table, condition), strict=True)]
            room -= 1
        told = [f"{before}; {remark}" if remark else before for before, remark in zip(told, said, strict=True)]
    return told


def _shown(index: Index, table: Bindings, condition: Condition) -> list[str]:
    if isinstance(condition, Not) and len(condition.conditions) == 1 and inner(condition.conditions[0]):
        return evidence(index, table, condition.conditions[0])
    if isinstance(condition, OneOf):
        # A variable that the option which is met does not mention has no value.
        table = table.only(v for v, nodes in table.columns.items() if (nodes != index.nobody).all())
    return support(index, table, condition)


def _vacuous(index: Index, table: Bindings, condition: Condition) -> list[str]:
    """A remark for the rows in which a `not` or an `every` holds only because there is nothing for it to range over."""
    opening = f"`{shortened(condition)}` holds because " if isinstance(condition, Not | Count) else ""
    if every := as_every(condition):
        rows = np.flatnonzero(meets(index, table, [no(every.variable, every.restriction)], possibly=False))
        things = Things(every.variable, every.restriction, table.columns, index.vocabulary)
        whys = (things.there_is_none(binding) for binding in table.take(rows).spelled(index))
    elif finder := _finder(condition, table):
        rows = np.flatnonzero(meets(index, table, [Not((finder,))], possibly=False))
        whys = (f"there is no {shortened(substituted(finder, binding))}" for binding in table.take(rows).spelled(index))
    else:
        return [""] * len(table)
    return by_row(len(table), rows, (opening + why for why in whys))


def _finder(condition: Condition, table: Bindings) -> Link | Kind | None:
    """In a `not` of several conditions, the one that finds the things of which the others speak."""
    if not isinstance(condition, Not) or len(condition.conditions) < 2:
        return None
    known = {IT, *table.columns}
    finders = [c for c in condition.conditions if isinstance(c, Link | Kind) and not known.issuperset(variables(c))]
    return min(finders, key=lambda finder: known.isdisjoint(variables(finder)), default=None)
