"""The rule learner's time and memory as a task grows: `python -m benchmarks.scaling`."""

import json
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.relations import measured

TRAINS = 600, 6_000, 60_000


def clauses(count: int) -> Iterator[str]:
    """Trains of two to six cars. One is positive if a long red car is next to one with three wheels."""
    random = Random(0)
    for train in range(count):
        cars = [
            (random.choice(["long", "short"]), random.choice(["red", "blue"]), random.randint(2, 3))
            for _ in range(random.randint(2, 6))
        ]
        for at, (length, colour, wheels) in enumerate(cars):
            car = f"c{train}_{at}"
            yield from (f"has_car(t{train},{car})", f"{length}({car})", f"{colour}({car})", f"wheels({car},{wheels})")
            yield from [f"next(c{train}_{at - 1},{car})"] if at else []
        is_positive = any(a[:2] == ("long", "red") and b[2] == 3 for a, b in pairwise(cars))
        yield f"{'pos' if is_positive else 'neg'}(f(t{train}))"


def main() -> None:
    print("| Examples | Facts | Errors | Size | CPU s | MB |\n|--:|--:|--:|--:|--:|--:|")
    for count in TRAINS:
        with TemporaryDirectory() as name:
            with (Path(name) / "task.pl").open("w") as file:
                facts = sum(bool(file.write(f"{clause}.\n")) for clause in clauses(count)) - count
            run = measured([sys.executable, "-m", "conceptlearn", "learn", "task.pl", "--json"], Path(name))
        if run.status:
            sys.exit(run.errors)
        result = json.loads(run.output)
        found = f"{result['errors']} | {result['size']}"
        print(f"| {count:,} | {facts:,} | {found} | {run.seconds:.2f} | {run.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
