"""Learn from each NAME-train.concept in a folder, and score the model on NAME-test.concept."""

from argparse import ArgumentParser
from pathlib import Path

import conceptlearn as cl
from benchmarks.classifying import seconds_to_classify
from benchmarks.tables import print_heading, print_row
from benchmarks.timing import timed


def measure(train: Path) -> None:
    name = train.name.removesuffix("-train.concept")
    model, seconds = timed(lambda: cl.learn(cl.read(train)))
    test = cl.read(train.with_name(f"{name}-test.concept"))
    (tested, errors), classifying = model.score(test), seconds_to_classify(model, test)
    print_row(
        name,
        len(model.examples),
        tested,
        len(model.blocks),
        f"{1 - errors / tested:.3f}",
        f"{seconds:.2f}",
        f"{classifying:.2f}",
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    lessons = sorted(folder.rglob("*-train.concept"))
    if not lessons:
        parser.error(f"there is no NAME-train.concept under {folder}")
    print_heading("Data", "Training examples", "Test examples", "Alternatives", "Accuracy", "Seconds", "Classify")
    for train in lessons:
        measure(train)


if __name__ == "__main__":
    main()
