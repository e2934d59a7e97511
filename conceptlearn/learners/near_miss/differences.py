"""What sets an example apart from a description, once the two are aligned."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conceptlearn.core.conditions import Condition, Kind, Link, Not, atoms, is_prohibition, variables
from conceptlearn.core.description import Description
from conceptlearn.matching.alignment import closest_alignment
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import cover, witnesses
from conceptlearn.matching.index import Index
from conceptlearn.search.operators import both_ways
from conceptlearn.search.refinement import RefinementOperator


class Differences(NamedTuple):
    """`lacking` is what the example breaks; `extra` forbids each link that it has and no positive does."""

    attempt: Bindings
    lacking: list[Condition]
    extra: list[Condition]


def negatives_differences(
    refiner: RefinementOperator, description: Description, negatives: Mask, positives: Mask
) -> Iterator[Differences]:
    """Each negative's fewest differences.

    Where the positives have stray links too, an extra link counts only if nothing else differs.
    """
    index, conditions = refiner.index, description.conditions
    costs = [1 + 1 / 64 if isinstance(c, Link) else 1 for c in conditions]  # of equals, break the fewest links
    table, broken = closest_alignment(index, description, costs, negatives)
    strays = any(_extra_links(refiner, description, witnesses(index, description, True, positives)))
    harmless: dict[Condition, bool] = {}
    for row, links in enumerate(_extra_links(refiner, description, table)):
        attempt = table.take(slice(row, row + 1))
        lacking = _essential(index, attempt, [c for c, fails in zip(conditions, broken[row], strict=True) if fails])
        barred = {atom.name for atom in atoms(filter(is_prohibition, lacking)) if isinstance(atom, Link)}
        links = [link for link in links if link.name not in barred]
        forbidden: list[Condition] = [] if strays and lacking else [Not((link,)) for link in links]
        for condition in forbidden:
            if condition not in harmless:
                stricter = description.keeping([*conditions, condition])
                harmless[condition] = bool((cover(index, stricter, True, positives) == positives).all())
        yield Differences(attempt, lacking, [c for c in forbidden if harmless[c] and c not in conditions])


def _essential(index: Index, attempt: Bindings, broken: list[Condition]) -> list[Condition]:
    """An object that is missing altogether is one difference: its links, or else its kind."""
    for variable, nodes in attempt.columns.items():
        if nodes[0] == index.nobody:
            about = [condition for condition in broken if variable in variables(condition)]
            sorts = ([c for c in about if isinstance(c, sort)] for sort in (Link, Kind))
            telling = next(filter(None, sorts), about)
            broken = [condition for condition in broken if condition in telling or condition not in about]
    return broken


def _extra_links(refiner: RefinementOperator, description: Description, table: Bindings) -> list[list[Link]]:
    """For each row, the links between its objects that the description does not ask for."""
    found: list[list[Link]] = [[] for _ in range(len(table))]
    symmetric = refiner.index.vocabulary.symmetric
    asked = both_ways(description.conditions, refiner.index.vocabulary)
    denied = {c.conditions[0] for c in description.conditions if isinstance(c, Not) and len(c.conditions) == 1}
    for row, link in refiner.links.links_among(table):
        if link.name in symmetric and Link(link.name, link.args[::-1]) in denied:
            link = Link(link.name, link.args[::-1])
        if link not in asked and link not in found[row]:
            found[row].append(link)
    return found


def as_one(differences: Sequence[Condition]) -> list[Condition]:
    """If the differences are all in one link, they count as one: those that are missing, or else the extra ones."""
    links = [c.conditions[0] if isinstance(c, Not) and len(c.conditions) == 1 else c for c in differences]
    if len({link.name if isinstance(link, Link) else link for link in links}) != 1:
        return []
    return [condition for condition in differences if not isinstance(condition, Not)] or list(differences)
