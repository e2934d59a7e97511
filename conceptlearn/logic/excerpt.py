"""The part of a very large derived link that a learner gets to see, in order to propose conditions."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from conceptlearn.logic.on_demand import OnDemand
from conceptlearn.matching.arrays import Ints, distinct
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import Relation

MAX_PAIRS = 200_000
"""The pairs that are tried between the examples' objects and those that other facts single out."""


def excerpt(index: Index, link: OnDemand) -> Relation:
    """Its single steps, and its facts between an example's objects and each other or the objects of small sets."""
    scenes, (left, right) = _pairs(index)
    rows, left, right = link.facts(scenes, {0: left, 1: right})
    found = Relation(scenes[rows], [left, right], index.private)
    if link.is_recursive:
        scenes, left, right = link.single_steps()
        found = found.plus(Relation(scenes, [left, right], index.private))
    return link.relation(found.scenes, found.columns)


def _pairs(index: Index) -> tuple[Ints, list[Ints]]:
    every = index.scene_objects
    counts = np.bincount(every.scenes, minlength=index.size)
    own = every.where(counts[every.scenes] ** 2 <= max(16, MAX_PAIRS // max(1, index.size)))
    parts = [_joined(own, own)]
    left = MAX_PAIRS
    for nodes in _small_sets(index):
        if (size := len(every) * len(nodes)) > left:
            break
        left -= size
        rows, others = np.arange(len(every)).repeat(len(nodes)), np.tile(nodes, len(every))
        pairs = Relation(every.scenes[rows], [every.columns[0][rows], others], index.private)
        parts += [pairs, pairs.picking(1, 0)]
    found = parts[0].plus(*parts[1:])
    return found.scenes, list(found.columns)


def _joined(left: Relation, right: Relation) -> Relation:
    """Each pair of nodes that share a scene."""
    rows, others = right.lookup({}, left.scenes)
    return Relation(left.scenes[rows], [left.columns[0][rows], right.columns[0][others]], left.private)


def _small_sets(index: Index) -> Iterator[Ints]:
    """The nodes in each place of each stated predicate, the fewest first."""
    stated = (index.stated(*one) for one in index.stated_signatures)
    sets = [distinct(column) for relation in stated for column in relation.columns]
    yield from sorted((nodes for nodes in sets if len(nodes)), key=len)
