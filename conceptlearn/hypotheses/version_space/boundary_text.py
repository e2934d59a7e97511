"""A version space in words: its boundaries, and what one example did to them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conceptlearn.core.conditions import Between, Condition, Count, Test, predicates
from conceptlearn.core.definitions import phrases
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.quoting import spell_name
from conceptlearn.hypotheses.version_space.counting import TooMuchWork
from conceptlearn.hypotheses.version_space.space import Space
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index
from conceptlearn.search.trace import Step

MAX_LISTED = 256
_MAX_SHOWN = 10


class Boundary(NamedTuple):
    """The first members of G, and whether there may be more."""

    members: list[Description]
    goes_on: bool


def first_of_g(space: Space, most: int) -> Boundary:
    members: list[Description] = []
    try:
        for member in space.general():
            if len(members) == most:
                return Boundary(members, True)
            members.append(member)
    except TooMuchWork:
        return Boundary(members, True)
    return Boundary(sorted(members, key=lambda member: (len(member.conditions), said(member))), False)


def said(description: Description) -> str:
    """G has no weakest condition on an attribute that a negative leaves unknown, so that is said in words."""
    tests = [condition for condition in description.conditions if not isinstance(condition, Count)]
    unknown = predicates(condition for condition in description.conditions if isinstance(condition, Count))
    return "; ".join([*phrases(tests), *(f"any test of {spell_name(name)}" for name in unknown)]) or "anything"


def has_converged(space: Space) -> bool:
    general = first_of_g(space, 1)
    return len(space.specific) == 1 and (space.count == 1 or general == Boundary(space.specific, False))


def summary(space: Space) -> list[str]:
    general, count = first_of_g(space, _MAX_SHOWN), space.count
    lines = [f"S: {said(member)}" for member in space.specific[:_MAX_SHOWN]] or ["S: nothing"]
    if len(space.specific) > _MAX_SHOWN:
        lines.append(f"S: and {len(space.specific) - _MAX_SHOWN} more")
    lines += dict.fromkeys(f"G: {said(member)}" for member in general.members)
    if not space.specific and not general.members and not general.goes_on and count is None:
        return [*lines, "G and the count wait for a positive, which shows what the values can be"]
    if general.goes_on or not general.members:
        lines.append("G: and more" if general.members else "G: too many to list" if general.goes_on else "G: nothing")
    if has_converged(space):
        return [*lines, "converged: one hypothesis is left"]
    return [*lines, "too many hypotheses are left to count" if count is None else f"{count:,} hypotheses are left"]


def changes(before: Space, after: Space, example: Example, alone: Index) -> Iterator[Step]:
    """Each member that the example removed, and why; then the space as it stands."""
    fault = "does not cover this positive" if example.label else "covers this negative"

    def is_wrong(member: Description) -> bool:
        return bool(cover(alone, member, possibly=bool(example.label))[0]) != example.label

    gone = [member for member in before.specific if member not in after.specific]
    if example.label and not before.specific:
        yield Step("start", example, "the first positive becomes S")
    elif example.label and len(gone) == len(before.specific) == len(after.specific) == 1 and _is_row(gone[0]):
        yield from _generalizations(gone[0].conditions, after.specific[0].conditions, example)
    else:
        for member in filter(is_wrong, gone):
            yield Step("remove from S", example, f"{said(member)} {fault}")
    for member in filter(is_wrong, first_of_g(before, _MAX_SHOWN).members):
        fate = "" if example.label or after.has_collapsed else ", so it gives way to its specializations"
        yield Step("remove from G", example, f"{said(member)} {fault}{fate}")
    yield Step("space", example, "collapsed" if after.has_collapsed else "\n  ".join(["", *summary(after)]))


def _is_row(description: Description) -> bool:
    return not description.variables and all(isinstance(condition, Test) for condition in description.conditions)


def _generalizations(old: Sequence[Condition], new: Sequence[Condition], example: Example) -> Iterator[Step]:
    for condition in old:
        if condition not in new and isinstance(condition, Test):
            wider = [c for c in new if isinstance(c, Test) and c.attribute == condition.attribute and c not in old]
            if not wider:
                yield Step("drop-link", example, f"{condition} is dropped from S: this positive breaks it", condition)
            else:
                operator = "close-interval" if isinstance(wider[0].allowed, Between) else "climb-tree"
                yield Step(operator, example, f"in S, {condition} becomes {', '.join(map(str, wider))}", condition)
