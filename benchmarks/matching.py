"""`Model.predict` beside networkx's VF2, on the same random scenes and five-object patterns."""

from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import permutations
from random import Random
from statistics import median
from typing import Any

import networkx as nx
from networkx.algorithms.isomorphism import DiGraphMatcher

import conceptlearn as cl
from benchmarks.tables import print_heading, print_row
from benchmarks.timing import timed, typical_seconds

OBJECTS, LINKS_A_SCENE = 30, 60
KINDS, LINKS, SIZES = ("brick", "wedge", "ball"), ("on", "faces"), range(10)

Edge = tuple[str, str, str]
"""A link's source, name and target."""


@dataclass(frozen=True)
class Pattern:
    """One question, which can be put to either matcher."""

    kinds: Mapping[str, str]
    links: tuple[Edge, ...]
    sizes: Mapping[str, range] = field(default_factory=dict)
    forbidden: tuple[Edge, ...] = ()

    def model(self) -> cl.Model:
        lines = [f"?{part}: {kind}" for part, kind in self.kinds.items()]
        lines += [f"{link}(?{source}, ?{target})" for source, link, target in self.links]
        lines += [f"?{part} [size in {sizes[0]}..{sizes[-1]}]" for part, sizes in self.sizes.items()]
        lines += [f"not {link}(?{source}, ?{target})" for source, link, target in self.forbidden]
        return cl.load(cl.parse(f"concept found {{ {'; '.join(f'must {line}' for line in lines)} }}"))

    def graph(self) -> nx.DiGraph:
        """Each part after the first is linked to an earlier one, which is the order that suits VF2."""
        graph = nx.DiGraph()
        graph.add_nodes_from(
            (part, {"kind": k, "sizes": self.sizes.get(part, SIZES)}) for part, k in self.kinds.items()
        )
        graph.add_edges_from((source, target, {"link": link}) for source, link, target in self.links)
        return graph

    def found_by_vf2(self, scenes: list[nx.DiGraph]) -> list[bool]:
        """VF2 stops at the first match in a scene that has no forbidden link."""
        graph = self.graph()
        matchers = (DiGraphMatcher(scene, graph, _same_object, _same_link) for scene in scenes)
        return [any(self._allows(m.G1, match) for match in m.subgraph_monomorphisms_iter()) for m in matchers]

    def _allows(self, scene: nx.DiGraph, match: Mapping[str, str]) -> bool:
        cast = {part: node for node, part in match.items()}
        return all(scene.get_edge_data(cast[a], cast[b], {}).get("link") != link for a, link, b in self.forbidden)


def _same_object(node: Mapping[str, Any], part: Mapping[str, Any]) -> bool:
    return node["kind"] == part["kind"] and node["size"] in part["sizes"]


def _same_link(edge: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    return edge["link"] == wanted["link"]


def patterns() -> dict[str, Pattern]:
    kinds = {"a": "brick", "b": "wedge", "c": "brick", "d": "ball", "e": "wedge"}
    chain = (("a", "on", "b"), ("b", "faces", "c"), ("c", "on", "d"), ("d", "faces", "e"))
    shapes = {
        "chain": chain,
        "star": (("a", "on", "b"), ("a", "faces", "c"), ("d", "on", "a"), ("e", "faces", "a")),
        "tree": (("a", "on", "b"), ("c", "on", "b"), ("b", "faces", "d"), ("d", "on", "e")),
        "ring": (*chain, ("e", "on", "a")),
    }
    plain = {name: Pattern(kinds, links) for name, links in shapes.items()}
    return plain | {
        f"{name}, interval, forbidden link": replace(pattern, sizes={"b": range(2, 8)}, forbidden=(("c", "on", "e"),))
        for name, pattern in plain.items()
    }


def random_scene(random: Random) -> nx.DiGraph:
    scene = nx.DiGraph()
    for at in range(OBJECTS):
        scene.add_node(f"o{at}", kind=random.choice(KINDS), size=random.choice(SIZES))
    for pair in random.sample(list(permutations(scene, 2)), LINKS_A_SCENE):
        scene.add_edge(*pair, link=random.choice(LINKS))
    return scene


def first_use(pattern: Pattern, data: cl.Dataset) -> float:
    """Seconds for a new model, on an index that remembers no condition's mask."""
    models = iter([pattern.model() for _ in range(9)])
    return typical_seconds(lambda: next(models).predict(data), 9, before=data.cache["index"].memo.clear)


def compare(name: str, pattern: Pattern, scenes: list[nx.DiGraph], data: cl.Dataset) -> float:
    """Print the pattern's row, and return how many times as fast its first use is."""
    expected, theirs = timed(lambda: pattern.found_by_vf2(scenes))
    model, fresh = pattern.model(), replace(data)
    predicted, unindexed = timed(lambda: model.predict(fresh))
    if predicted.tolist() != expected:
        raise SystemExit(f"the matchers disagree on the {name}")
    first, again = first_use(pattern, fresh), typical_seconds(lambda: model.predict(fresh), 9)
    ours = (f"{seconds * 1000:.2f} ({theirs / seconds:,.0f}x)" for seconds in (first, again))
    print_row(name, sum(expected), f"{theirs * 1000:,.0f}", f"{unindexed * 1000:.0f}", *ours)
    return theirs / first


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=2000)
    random = Random(1000)
    scenes = [random_scene(random) for _ in range(parser.parse_args().scenes)]
    examples = [cl.Example.from_graph(scene, concept="found") for scene in scenes]
    data = cl.Dataset(examples, examples[0].background)
    print_heading("Pattern", "Scenes matched", "VF2, ms", "With indexing, ms", "First use, ms", "Repeated, ms")
    ratios = [compare(name, pattern, scenes, data) for name, pattern in patterns().items()]
    print(f"\nFirst use: median {median(ratios):,.0f}x, least {min(ratios):,.0f}x.")


if __name__ == "__main__":
    main()
