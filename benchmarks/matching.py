"""`Model.predict` beside networkx's VF2, on the same random scenes and patterns."""

from argparse import ArgumentParser
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import permutations
from random import Random
from statistics import median
from typing import Any

import networkx as nx
from networkx.algorithms.isomorphism import DiGraphMatcher

import conceptlearn as cl
from benchmarks.tables import print_heading, print_row
from benchmarks.timing import timed, typical_seconds

OBJECTS = 30
KINDS, LINKS, SIZES = ("brick", "wedge", "ball"), ("on", "faces"), range(10)

Edge = tuple[str, str, str]
"""A link's source, name and target."""

ANY = {"any": KINDS, **{f"any_{kind}": (kind,) for kind in KINDS}}
"""What may stand at one end of a forbidden link in place of a part, and the kinds of object that it ranges over."""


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
        lines += [_prohibition(*edge) for edge in self.forbidden]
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
        return all(edge["link"] != link for a, link, b in self.forbidden for edge in _edges(scene, cast, a, b))

    def plant(self, scene: nx.DiGraph, random: Random) -> None:
        """Change some of the scene's objects and links so that it matches."""
        cast = dict(zip(self.kinds, random.sample(list(scene), len(self.kinds)), strict=True))
        for part, node in cast.items():
            scene.add_node(node, kind=self.kinds[part], size=random.choice(self.sizes.get(part, SIZES)))
        for a, link, b in self.forbidden:
            for edge in _edges(scene, cast, a, b):
                edge["link"] = next(other for other in LINKS if other != link)
        for a, link, b in self.links:
            scene.add_edge(cast[a], cast[b], link=link)


@dataclass(frozen=True)
class Setting:
    """A pattern, and the scenes in which it is sought."""

    pattern: Pattern
    links_a_scene: int = 60
    is_planted: bool = False

    def scenes(self, count: int) -> list[nx.DiGraph]:
        random = Random(1000)
        scenes = [random_scene(random, self.links_a_scene) for _ in range(count)]
        if self.is_planted:
            for scene in random.sample(scenes, count // 2):
                self.pattern.plant(scene, random)
        return scenes


def _prohibition(source: str, link: str, target: str) -> str:
    kinds = "".join(f"; ?{end}: {ANY[end][0]}" for end in (source, target) if len(ANY.get(end, ())) == 1)
    return f"not {{ {link}(?{source}, ?{target}){kinds} }}"


def _edges(scene: nx.DiGraph, cast: Mapping[str, str], source: str, target: str) -> Iterable[dict[str, Any]]:
    """The scene's edges, of any name, between the two ends of a forbidden link."""
    if source in cast and target in cast:
        edge = scene.get_edge_data(cast[source], cast[target])
        return [edge] if edge else []
    edges, end = (scene.succ[cast[source]], target) if source in cast else (scene.pred[cast[target]], source)
    return (edge for node, edge in edges.items() if scene.nodes[node]["kind"] in ANY[end])


def _same_object(node: Mapping[str, Any], part: Mapping[str, Any]) -> bool:
    return node["kind"] == part["kind"] and node["size"] in part["sizes"]


def _same_link(edge: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    return edge["link"] == wanted["link"]


PARTS = {"a": "brick", "b": "wedge", "c": "brick", "d": "ball", "e": "wedge"}
CHAIN = (("a", "on", "b"), ("b", "faces", "c"), ("c", "on", "d"), ("d", "faces", "e"))
STAR = (("a", "on", "b"), ("a", "faces", "c"), ("d", "on", "a"), ("e", "faces", "a"))
TREE = (("a", "on", "b"), ("c", "on", "b"), ("b", "faces", "d"), ("d", "on", "e"))
RING = (*CHAIN, ("e", "on", "a"))


def restricted(links: tuple[Edge, ...], forbidden: Edge) -> Pattern:
    """The links, with kinds, an interval and a forbidden link."""
    kinds = {part: kind for part, kind in PARTS.items() if any(part in link for link in links)}
    return Pattern(kinds, links, {"b": range(2, 8)}, (forbidden,))


def few_match() -> dict[str, Setting]:
    shapes = {"chain": CHAIN, "star": STAR, "tree": TREE, "ring": RING}
    return {name: Setting(Pattern(PARTS, links)) for name, links in shapes.items()} | {
        f"{name}, interval, forbidden link": Setting(restricted(links, ("c", "on", "e")))
        for name, links in shapes.items()
    }


def half_match() -> dict[str, Setting]:
    return {
        "chain of 3, 75 links": Setting(restricted(CHAIN[:2], ("a", "on", "c")), 75),
        "chain of 3, 100 links, none from a ball": Setting(restricted(CHAIN[:2], ("any_ball", "on", "a")), 100),
        "tree of 4, 150 links": Setting(restricted(TREE[:3], ("c", "on", "d")), 150),
        "chain of 5, 150 links": Setting(restricted(CHAIN, ("c", "on", "e")), 150),
        "star of 5, 200 links, none to a ball": Setting(restricted(STAR, ("c", "faces", "any_ball")), 200),
        "chain of 5, planted": Setting(restricted(CHAIN, ("c", "on", "e")), is_planted=True),
        "tree of 5, planted, none to anything": Setting(restricted(TREE, ("e", "on", "any")), is_planted=True),
    }


def set_aside() -> dict[str, Setting]:
    """More in which about half match. The matcher is not to be tuned to these."""
    return {
        "star of 4, 120 links": Setting(restricted(STAR[:3], ("b", "faces", "d")), 120),
        "ring of 5, planted, none from anything": Setting(restricted(RING, ("any", "faces", "d")), is_planted=True),
    }


GROUPS = {"few": few_match, "half": half_match, "aside": set_aside}


def random_scene(random: Random, links: int) -> nx.DiGraph:
    scene = nx.DiGraph()
    for at in range(OBJECTS):
        scene.add_node(f"o{at}", kind=random.choice(KINDS), size=random.choice(SIZES))
    for pair in random.sample(list(permutations(scene, 2)), links):
        scene.add_edge(*pair, link=random.choice(LINKS))
    return scene


def first_use(pattern: Pattern, data: cl.Dataset) -> float:
    """Seconds for a new model, on an index that remembers no condition's mask."""
    models = iter([pattern.model() for _ in range(9)])
    return typical_seconds(lambda: next(models).predict(data), 9, before=data.cache["index"].memo.clear)


def compare(name: str, pattern: Pattern, scenes: list[nx.DiGraph]) -> float:
    """Print the pattern's row, and return how many times as fast its first use is."""
    examples = [cl.Example.from_graph(scene, concept="found") for scene in scenes]
    expected, theirs = timed(lambda: pattern.found_by_vf2(scenes))
    model, data = pattern.model(), cl.Dataset(examples, examples[0].background)
    predicted, unindexed = timed(lambda: model.predict(data))
    if predicted.tolist() != expected:
        raise SystemExit(f"the matchers disagree on the {name}")
    first, again = first_use(pattern, data), typical_seconds(lambda: model.predict(data), 9)
    ours = (f"{seconds * 1000:.2f} ({theirs / seconds:,.0f}x)" for seconds in (first, again))
    print_row(name, sum(expected), f"{theirs * 1000:,.0f}", f"{unindexed * 1000:.0f}", *ours)
    return theirs / first


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=2000)
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    options = parser.parse_args()
    for group in options.groups:
        print_heading("Pattern", "Scenes matched", "VF2, ms", "With indexing, ms", "First use, ms", "Repeated, ms")
        ratios = [compare(name, it.pattern, it.scenes(options.scenes)) for name, it in GROUPS[group]().items()]
        print(f"\nFirst use: median {median(ratios):,.0f}x, least {min(ratios):,.0f}x.\n")


if __name__ == "__main__":
    main()
