"""Canonical labelling: numbering the things of a structure by their place in it, never by their names.

This is colour refinement with individualization (McKay 1981), without the backtracking. Two
structures that get the same numbered form are the same up to names. The converse can fail only
for highly regular ones, where things that refinement cannot tell apart are not interchangeable.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeVar

Thing = TypeVar("Thing", bound=Hashable)
_Statement = tuple[str, tuple[Thing, ...]]

_MAX_ROUNDS = 48
"""Bounds the time on large, regular structures. Ties that remain may make two equal ones look different."""


def canonical_numbers(statements: Sequence[_Statement[Thing]]) -> dict[Thing, int]:
    """A number from 0 for each thing in `statements`, each of which is what is said and of whom.

    >>> canonical_numbers([("on", ("b", "a"))]), canonical_numbers([("on", ("x", "y"))])
    ({'b': 0, 'a': 1}, {'x': 0, 'y': 1})
    """
    parts: dict[Thing, list[tuple[str, int]]] = {}
    for said, things in statements:
        for position, thing in enumerate(things):
            parts.setdefault(thing, []).append((said, position))
    colours = _ranks({thing: tuple(sorted(found)) for thing, found in parts.items()})
    links = [statement for statement in statements if len(statement[1]) > 1]
    linked = {thing for _, things in links for thing in things}
    for _ in range(_MAX_ROUNDS):
        sizes = Counter(colours.values())
        tied = {thing for thing in linked if sizes[colours[thing]] > 1}
        if not tied:
            break
        links = [link for link in links if not tied.isdisjoint(link[1])]
        refined = _refined(colours, tied, links)
        if len(set(refined.values())) == len(sizes):
            chosen = min((thing for thing in colours if thing in tied), key=colours.__getitem__)
            refined = _ranks({thing: (colour, thing != chosen) for thing, colour in colours.items()})
        colours = refined
    return {thing: rank for rank, thing in enumerate(sorted(colours, key=colours.__getitem__))}


def _refined(colours: dict[Thing, int], tied: set[Thing], links: list[_Statement[Thing]]) -> dict[Thing, int]:
    """The `tied` things told apart by the colours around them."""
    around: dict[Thing, list[tuple[str, int, tuple[int, ...]]]] = {thing: [] for thing in tied}
    for said, things in links:
        seen = tuple([colours[thing] for thing in things])
        for position, thing in enumerate(things):
            if thing in tied:
                around[thing].append((said, position, seen))
    return _ranks({thing: (at, *sorted(around[thing])) if thing in tied else (at,) for thing, at in colours.items()})


def _ranks(signatures: dict[Thing, tuple[object, ...]]) -> dict[Thing, int]:
    rank = {signature: i for i, signature in enumerate(sorted(set(signatures.values())))}
    return {thing: rank[signature] for thing, signature in signatures.items()}
