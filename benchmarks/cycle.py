"""Time and peak memory to look for a cycle of five links in one dense scene."""

import resource
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import permutations
from random import Random

import networkx as nx

import conceptlearn as cl
from benchmarks.tables import print_heading, print_row
from benchmarks.timing import timed

RING = "concept ring { must to(?a, ?b); must to(?b, ?c); must to(?c, ?d); must to(?d, ?e); must to(?e, ?a) }"

SCENES: dict[str, Callable[[int, int, Random], bool]] = {
    "random": lambda source, target, random: random.random() < 0.5,
    "bipartite": lambda source, target, random: source % 2 != target % 2,
    "acyclic": lambda source, target, random: source < target,
}
"""Whether one object is linked to another. Only the random scene has the cycle."""


def measure(scene: str, objects: int, verb: str) -> tuple[int, bool, float, float]:
    """The number of links, the answer, the seconds, and this process's peak megabytes."""
    random = Random(1000)
    links = [pair for pair in permutations(range(objects), 2) if SCENES[scene](*pair, random)]
    random.shuffle(links)
    graph = nx.DiGraph((source, target, {"link": "to"}) for source, target in links)
    example, model = cl.Example.from_graph(graph, concept="ring"), cl.load(cl.parse(RING))
    found, seconds = timed(
        lambda: model.predict([example])[0] if verb == "predict" else model.classify(example).prediction
    )
    peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return len(links), bool(found), seconds, peak_bytes / 1e6


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=200)
    objects = parser.parse_args().objects
    print_heading("Scene", "Links", "Call", "Cycle", "Seconds", "Peak MB")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_process:
        for scene in SCENES:
            for verb in "predict", "classify":
                links, found, seconds, megabytes = fresh_process.submit(measure, scene, objects, verb).result()
                print_row(scene, f"{links:,}", verb, "yes" if found else "no", f"{seconds:.2f}", f"{megabytes:.0f}")


if __name__ == "__main__":
    main()
