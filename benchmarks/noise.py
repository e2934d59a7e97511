"""Cluttered scenes with one label in ten wrong, learned with no options: `python -m benchmarks.noise`."""

import argparse
from functools import partial
from statistics import mean

import conceptlearn as cl
from benchmarks.planted import lesson
from benchmarks.timing import timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lessons", type=int, default=8)
    parser.add_argument("--seed", type=int, default=1000, help="of the first lesson")
    options = parser.parse_args()
    print("| Seed | Method | Size | Planted size | Accuracy | Seconds |\n|---|---|--:|--:|--:|--:|")
    rows = []
    for seed in range(options.seed, options.seed + options.lessons):
        planted = lesson(seed, 400, 400, clutter=12, differences=3, noise=0.1)
        model, seconds = timed(partial(cl.learn, planted.train))
        examples, errors = model.score(planted.test)
        rows.append((1 - errors / examples, seconds))
        sizes = f"{model.size} | {planted.concepts[0].size}"
        print(f"| {seed} | {model.method} | {sizes} | {rows[-1][0]:.3f} | {seconds:.1f} |", flush=True)
    accuracies, times = zip(*rows, strict=True)
    print(f"| Mean | | | | {mean(accuracies):.3f} | {mean(times):.1f} |")


if __name__ == "__main__":
    main()
