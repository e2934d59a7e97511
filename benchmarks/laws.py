"""How often `discover laws` finds a planted law, how often it sees one in random data, and how long it takes.

Run as `python -m benchmarks.laws [TRIALS]`.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from conceptlearn import NoAnswer
from conceptlearn.discovery.laws import Law, find_laws

Random = np.random.Generator
DRAWS: dict[str, Callable[[Random, tuple[int, int]], Any]] = {
    "uniform": lambda random, shape: random.uniform(1, 10, shape),
    "normal": lambda random, shape: random.normal(0, 1, shape),
    "lognormal": lambda random, shape: random.lognormal(0, 2, shape),
    "digits": lambda random, shape: random.integers(0, 10, shape),
}


def timed(columns: dict[str, Any]) -> tuple[tuple[Law, ...], float]:
    frame, start = pl.DataFrame(columns), time.process_time()
    try:
        laws = find_laws(frame).laws
    except NoAnswer:
        laws = ()
    return laws, time.process_time() - start


def planted(random: Random, variables: int, rows: int, idle: int, error: float) -> tuple[bool, float]:
    """Whether a random power law, with this error in every column, is the one law found, and the seconds taken."""
    powers = {f"x{at}": int(random.choice([-3, -2, -1, 1, 2, 3])) for at in range(variables)}
    columns = {name: random.uniform(1, 10, rows) for name in [*powers, *(f"idle{at}" for at in range(idle))]}
    columns["y"] = random.uniform(0.1, 10) * np.prod([columns[name] ** power for name, power in powers.items()], axis=0)
    laws, seconds = timed({name: exact * random.normal(1, error, rows) for name, exact in columns.items()})
    expected = [{name: sign * power for name, power in (powers | {"y": -1}).items()} for sign in (1, -1)]
    return len(laws) == 1 and laws[0].record().get("powers") in expected, seconds


def fractional(random: Random) -> bool:
    """Whether 60 rows of y = 3 x^p, with 1% error and an idle column, give that law alone, with p right to 0.02."""
    power, (x, idle) = random.choice([-1, 1]) * random.uniform(0.3, 4), random.uniform(1, 10, (2, 60))
    laws, _ = timed({"x": x, "idle": idle, "y": 3 * x**power * random.normal(1, 0.01, 60)})
    powers = laws[0].record().get("powers") if len(laws) == 1 else None
    return isinstance(powers, dict) and powers.keys() == {"x", "y"} and abs(powers["x"] / powers["y"] + power) < 0.02


CURVES: dict[str, tuple[Callable[[Random, Any], Any], int | None]] = {
    "exponential": (lambda random, x: np.exp(random.choice([-1, 1]) * random.uniform(0.1, 0.5) * x), 0),
    "quadratic": (lambda random, x: np.polyval(random.uniform([1, -6, 20], [3, -2, 60]), x), 3),
    "sine": (lambda random, x: 2 + np.sin(random.uniform(0.7, 1) * x), None),
}
"""Each with the number of terms in its law: none for an exponential, and `None` for no law."""


def curved(random: Random, curve: str) -> bool:
    """Whether 40 rows of the curve, with 1% error and an idle column, get a law of the right form and no other."""
    (values, terms), (x, idle) = CURVES[curve], random.uniform(1, 10, (2, 40))
    laws, _ = timed({"x": x, "idle": idle, "y": values(random, x) * random.normal(1, 0.01, 40)})
    forms = [(law.form.left, 0 if law.form.exponent else len(law.form.right)) for law in laws]
    return forms == ([] if terms is None else [((("y", 1),), terms)])


def main(trials: int) -> None:
    random = np.random.default_rng(2024)
    print("variables, rows, idle columns, error: found, slowest")
    usual = [(variables, 60, 1, 0.01) for variables in range(1, 6)]
    for case in [*usual, (5, 60, 1, 0.05), (3, 10, 1, 0.01), (5, 60, 50, 0.01), (5, 100_000, 1, 0.01)]:
        runs = trials if case in usual else max(trials // 5, 1)
        found, seconds = zip(*(planted(random, *case) for _ in range(runs)), strict=True)
        print(f"{case}: {sum(found)} of {runs}, {max(seconds):.2f} s", flush=True)
    print(f"any exponent: {sum(fractional(random) for _ in range(4 * trials))} of {4 * trials} right", flush=True)
    for curve in CURVES:
        print(f"{curve}: {sum(curved(random, curve) for _ in range(trials))} of {trials} right", flush=True)
    print("rows, columns: false alarms")
    for rows, width in [(3, 2), (4, 2), (3, 4), (5, 3), (6, 5), (10, 4), (20, 6), (60, 6), (1000, 4)]:
        runs = trials * (4 if width < 4 else 1)
        alarms = {
            kind: sum(
                bool(timed({f"x{at}": line for at, line in enumerate(draw(random, (width, rows)))})[0])
                for _ in range(runs)
            )
            for kind, draw in DRAWS.items()
        }
        print(f"{rows}, {width}: {sum(alarms.values())} of {runs * len(DRAWS)} {alarms}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
