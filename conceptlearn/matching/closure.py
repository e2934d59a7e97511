"""The transitive closure of a link, listed only from the nodes that a question gives.

A path may mix the facts of one scene with the world's. An unknown end of a fact may be any node.
"""

from __future__ import annotations

from functools import cached_property
from itertools import chain

import numpy as np

from conceptlearn.matching.arrays import Ints, Mask, distinct_rows
from conceptlearn.matching.reachability import Reachability
from conceptlearn.matching.relation import WORLD, Relation

_Edges = dict[int, dict[int, list[int]]]
"""For each scene and for the world, the nodes that each node leads to."""


class Closure:
    def __init__(self, links: Relation, unknown: int) -> None:
        self.links, self._unknown = links, unknown
        self.has_unknowns = any(bool((column == unknown).any()) for column in links.columns)
        self._edges: dict[int, _Edges] = {}

    @cached_property
    def ends(self) -> tuple[Relation, Relation]:
        """The nodes that can stand first in a chain, and those that can stand last."""
        return self.links.picking(0).without_repeats(), self.links.picking(1).without_repeats()

    @cached_property
    def everything(self) -> Relation:
        scenes = np.append(np.unique(self.links.scenes[self.links.scene_rows]), WORLD)
        found = self.facts_with(0, np.full(len(scenes), self._unknown), scenes)
        assert found is not None
        return found

    def starts(self, nodes: Ints, scenes: Ints) -> list[tuple[int, int]]:
        """The distinct searches that the nodes need, as a scene and a node. Scenes without facts share the world's."""
        scenes = np.where(np.isin(scenes, self.links.scenes[self.links.scene_rows]), scenes, WORLD)
        first = distinct_rows([scenes, nodes])[0]
        return list(zip(scenes[first].tolist(), nodes[first].tolist(), strict=True))

    def facts_with(self, position: int, nodes: Ints, scenes: Ints, max_facts: int | None = None) -> Relation | None:
        """The facts of the closure that may have one of the nodes at this position. `None` if they are too many."""
        edges, unknown = self._leading_from(position), self._unknown
        world, searches = edges.get(WORLD, {}), dict[tuple[int, int], None]()
        for scene, node in self.starts(nodes, scenes):
            fitting = chain(world, edges.get(scene, ())) if node == unknown else (node, unknown)
            searches.update(dict.fromkeys((scene, start) for start in fitting))
        reached, total = [], 0
        for scene, node in searches:
            tables = [world] if scene == WORLD else [world, edges[scene]] if world else [edges[scene]]
            reached.append(self._reached(tables, node))
            total += len(reached[-1])
            if max_facts is not None and total > max_facts:
                return None
        origins = np.array(list(searches), np.int64).reshape(-1, 2).repeat(list(map(len, reached)), axis=0)
        columns = [origins[:, 1], np.fromiter(chain.from_iterable(reached), np.int64, total)]
        return Relation(origins[:, 0], columns[::-1] if position else columns, self.links.private)

    @cached_property
    def is_one_graph(self) -> bool:
        """Whether no path can stray into another scene or through an unknown, so that `connects` may be used."""
        return not self.has_unknowns and bool((self.links.columns[0][self.links.scene_rows] < self.links.private).all())

    def connects(self, firsts: Ints, lasts: Ints) -> Mask:
        """For each pair, whether a chain leads from the first to the last. No other pairs are listed."""
        return self._reachability.reaches(~firsts, lasts)

    @cached_property
    def _reachability(self) -> Reachability:
        # A search starts from a copy of its node, so that only a cycle leads back to the node itself.
        tails, heads = self.links.columns
        return Reachability(np.concatenate([tails, ~tails]), np.concatenate([heads, heads]))

    def _leading_from(self, position: int) -> _Edges:
        if position not in self._edges:
            edges = self._edges[position] = {}
            tails, heads = self.links.columns[position].tolist(), self.links.columns[1 - position].tolist()
            for scene, tail, head in zip(self.links.scenes.tolist(), tails, heads, strict=True):
                edges.setdefault(scene, {}).setdefault(tail, []).append(head)
        return self._edges[position]

    def _reached(self, tables: list[dict[int, list[int]]], start: int) -> set[int]:
        waiting = [head for table in tables for head in table.get(start, ())]
        if waiting and self.has_unknowns:
            waiting += [head for table in tables for head in table.get(self._unknown, ())]
        found: set[int] = set()
        while waiting:
            if (node := waiting.pop()) == self._unknown:
                return {head for table in tables for heads in table.values() for head in heads}
            if node not in found:
                found.add(node)
                for table in tables:
                    waiting += table.get(node, ())
        return found
