"""Learn planted concepts, and score the predictions on scenes that the learner has not seen."""

from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from statistics import mean
from typing import NamedTuple

import conceptlearn as cl
from benchmarks.classifying import seconds_to_classify
from benchmarks.planted import Planted, lesson
from benchmarks.tables import print_heading, print_row
from benchmarks.timing import timed

SETTINGS: dict[str, Callable[[int], Planted]] = {
    "tidy": partial(lesson, positives=20, negatives=40),
    "cluttered": partial(lesson, positives=30, negatives=60, clutter=12, differences=3),
    "alternatives": partial(lesson, positives=120, negatives=240, clutter=12, differences=3, alternatives=2),
}


class Outcome(NamedTuple):
    seed: int
    accuracy: float
    seconds: float
    classifying: float


def outcome(setting: str, seed: int) -> Outcome:
    planted = SETTINGS[setting](seed)
    model, seconds = timed(lambda: cl.learn(planted.train))
    tested, errors = model.score(planted.test)
    return Outcome(seed, 1 - errors / tested, seconds, seconds_to_classify(model, planted.test))


def report(setting: str, outcomes: list[Outcome]) -> None:
    worst, slowest = min(outcomes, key=lambda o: o.accuracy), max(outcomes, key=lambda o: o.seconds)
    print_row(
        setting,
        f"{mean(o.accuracy for o in outcomes):.4f}",
        f"{sum(o.accuracy >= 0.9 for o in outcomes)} of {len(outcomes)}",
        f"{worst.accuracy:.3f} ({worst.seed})",
        f"{mean(o.seconds for o in outcomes):.2f}",
        f"{slowest.seconds:.2f} ({slowest.seed})",
        f"{max(o.classifying for o in outcomes):.2f}",
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--setting", choices=SETTINGS, action="append", help="default: all")
    parser.add_argument("--lessons", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=1000, help="lower seeds are for tuning")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.lessons)
    print_heading(
        "Setting",
        "Mean accuracy",
        "At 0.9 or more",
        "Worst (seed)",
        "Mean seconds",
        "Slowest (seed)",
        "Slowest classify",
    )
    for setting in options.setting or SETTINGS:
        report(setting, [outcome(setting, seed) for seed in seeds])


if __name__ == "__main__":
    main()
