"""What the kinds are called, and which names and values go under each."""

from collections.abc import Mapping, Sequence

import numpy as np

from conceptlearn.core.columns import Nominal
from conceptlearn.core.terms import UNKNOWN, Term, sort_key
from conceptlearn.discovery.kinds.result import FoundKind, preorder
from conceptlearn.formats.target_selection import classes_by_frequency
from conceptlearn.matching.arrays import Mask

_SHARE_OF_A_VALUE = 2 / 3
"""A value is typical of a kind that has this share of its rows at least."""


def label_of(kind: FoundKind, labels: Nominal | None) -> str | None:
    """The commonest label among its rows."""
    return next(iter(classes_by_frequency(labels and labels.take(kind.rows))), None)


def joined_by_label(kinds: Sequence[FoundKind], labels: Nominal | None) -> list[FoundKind]:
    """Groups that have the same label become the subkinds of one."""
    alike: dict[object, list[FoundKind]] = {}
    for kind in kinds:
        alike.setdefault(label_of(kind, labels) or kind, []).append(kind)
    joined = [
        parts[0] if len(parts) == 1 else FoundKind(np.sort(np.concatenate([part.rows for part in parts])), parts)
        for parts in alike.values()
    ]
    return sorted(joined, key=lambda kind: -len(kind.rows)) if len(joined) > 1 else list(kinds)


def name_all(kinds: Sequence[FoundKind], labels: Nominal | None, taken: set[Term], stem: str = "kind") -> None:
    """A kind is called by its label, unless a broader one is, and else by its place under its parent."""
    given: set[str | None] = {None}
    level = [(f"{stem}-{number}", kind) for number, kind in enumerate(kinds, 1)]
    while level:
        for place, kind in level:
            label = label_of(kind, labels)
            kind.name = fresh(place if label in given else str(label), taken)
            given.add(label)
        level = [(f"{kind.name}-{at}", under) for _, kind in level for at, under in enumerate(kind.subkinds, 1)]


def fresh(name: str, taken: set[Term]) -> str:
    """A name that nothing else has, so that a declaration changes no meaning and makes no cycle."""
    while name in taken:
        name += "-kind"
    taken.add(name)
    return name


def list_members(kinds: Sequence[FoundKind], column: Nominal) -> None:
    """Each name goes directly under the narrowest kind that it is typical of."""
    typical = _typical(kinds, column)
    for kind in preorder(kinds):
        own = np.logical_and.reduce([typical[kind], *(~typical[subkind] for subkind in kind.subkinds)])
        kind.members += _values(column, own)


def list_values(kinds: Sequence[FoundKind], attribute: str, column: Nominal, taken: set[Term]) -> None:
    """The values that are typical of a kind make a kind of their own, if they are several and not all."""
    typical = _typical(kinds, column)
    present = len(_values(column, column.counts > 0))

    def declared(kind: FoundKind, most: int) -> list[tuple[Term, Mask]]:
        count = len(_values(column, typical[kind]))
        under = [found for subkind in kind.subkinds for found in declared(subkind, min(most, count))]
        if not 1 < count < most:
            return under
        name = fresh(f"{attribute}-of-{kind.name}", taken)
        own = np.logical_and.reduce([typical[kind], *(~values for _, values in under)])
        kind.values[name] = [*(narrower for narrower, _ in under), *_values(column, own)]
        return [(name, typical[kind])]

    for kind in kinds:
        declared(kind, present)


def _typical(kinds: Sequence[FoundKind], column: Nominal) -> Mapping[FoundKind, Mask]:
    """The values of which a kind has most rows, and clearly more than its size alone would give it."""
    typical: dict[FoundKind, Mask] = {}
    waiting = [(kind, column.counts > 0, len(column)) for kind in kinds]
    while waiting:
        kind, allowed, among = waiting.pop()
        share = max(_SHARE_OF_A_VALUE, (1 + len(kind.rows) / among) / 2)
        typical[kind] = allowed & (column.take(kind.rows).counts >= share * column.counts)
        waiting += [(subkind, typical[kind], len(kind.rows)) for subkind in kind.subkinds]
    return typical


def _values(column: Nominal, chosen: Mask) -> list[Term]:
    return sorted({column.values[code] for code in np.flatnonzero(chosen).tolist()} - {UNKNOWN}, key=sort_key)
