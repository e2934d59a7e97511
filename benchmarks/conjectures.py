"""Where the known findings stand in the output, how often chance passes for one, and the time.

python -m benchmarks.conjectures [DATA_FOLDER]
"""

import random
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import permutations, product
from pathlib import Path

import conceptlearn as cl
from benchmarks.timing import timed
from conceptlearn.discovery.conjectures import find_conjectures

KNOWLEDGE_BASES = [
    "kb/family/family-benchmark.owl",
    "kb/family/family-benchmark_rich_background.owl",
    "kb/mutagenesis/mutagenesis.owl",
    "relations/noisy-wn18rr1",
]


def facts(name: str, rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"{name}({', '.join(map(str, row))})\n" for row in rows)


def numbers(most: int) -> None:
    """Under shuffled names, in every order of the arguments of both links."""
    chance, places, times = random.Random(0), [], []
    primes = [n for n in range(2, most + 1) if all(n % d for d in range(2, n))]
    for order, step in product(permutations(range(3)), (1, -1)):
        names = [f"n{n}" for n in chance.sample(range(most + 1), most + 1)]
        rows = [(names[a], names[b], names[a * b]) for a in range(1, most + 1) for b in range(1, most // a + 1)]
        text = facts("p", [row[::2][::step] for row in rows]) + facts("q", [[row[i] for i in order] for row in rows])
        found, seconds = timed(partial(find_conjectures, cl.parse(text)))
        named = {
            frozenset(case[0] for case in one.cases): one.rule.name for one in found.concepts if len(one.rule.head) == 1
        }
        two = named.get(frozenset(names[p] for p in primes))
        three = named.get(frozenset(names[p * p] for p in primes if p * p <= most))
        wanted = f"{three}(?x) exactly when q({', '.join(('?y', '?y', '?x')[at] for at in order)}), {two}(?y)"
        places += [at for at, one in enumerate(found.conjectures, 1) if str(one) == wanted]
        times.append(seconds)
    print(f"1 to {most}: squares of primes in {len(places)} of 12, places {sorted(set(places))}, {max(times):.2f} s")


def random_graph(seed: int, things: int, links: int, size: int) -> cl.Dataset:
    chance, names = random.Random(seed), [f"t{n}" for n in range(things)]
    text = "".join(facts(f"link{n}", (chance.sample(names, 2) for _ in range(size))) for n in range(links))
    return cl.parse(text + "".join(facts(f"kind{n}", zip(chance.sample(names, things // 3))) for n in range(links)))


def report(name: str, data: cl.Dataset) -> None:
    found, seconds = timed(lambda: find_conjectures(data))
    laws = [f"{at}. {one}" for at, one in enumerate(found.conjectures, 1) if one.remark in ("symmetric", "inverses")]
    print(f"{name}: {len(data.background.world):,} facts, {len(found.conjectures)} conjectures, {seconds:.2f} s")
    print("".join(f"  {law}\n" for law in laws), end="")


def main() -> None:
    for most in 60, 200, 1000:
        numbers(most)
    fooled = sum(bool(find_conjectures(random_graph(seed, 100, 3, 150)).conjectures) for seed in range(100, 200))
    print(f"random graphs with any conjecture: {fooled} of 100")
    report("a large random graph", random_graph(0, 50_000, 20, 30_000))
    for path in KNOWLEDGE_BASES if sys.argv[1:] else ():
        report(path, cl.read(Path(sys.argv[1], path)))


if __name__ == "__main__":
    main()
