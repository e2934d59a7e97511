"""Streams: memory and speed on standard input, `observe`, kills at random moments, and drift beside river."""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

import conceptlearn as cl
from benchmarks.tables import print_heading, print_row
from benchmarks.timing import timed

LEARN = [sys.executable, "-m", "conceptlearn", "learn", "-"]
STAGGER = [
    lambda row: row["size"] == "small" and row["colour"] == "red",
    lambda row: row["colour"] == "green" or row["shape"] == "circle",
    lambda row: row["size"] != "small",
]
"""The three concepts of Schlimmer and Granger (1986)."""
_VALUES = {"size": "small medium large", "colour": "red green blue", "shape": "circle square triangle"}


def stagger(seed: int, length: int, noise: float) -> Iterator[dict[str, str]]:
    chance = Random(seed)
    for concept in (concept for concept in STAGGER for _ in range(length)):
        row = {name: chance.choice(values.split()) for name, values in _VALUES.items()}
        yield row | {"label": "yes" if concept(row) != (chance.random() < noise) else "no"}


def scenes(count: int, noise: float = 0) -> Iterator[str]:
    """Four blocks and three links. A positive has a red block on a cube."""
    chance = Random(0)
    for _ in range(count):
        blocks = [(chance.choice(["cube", "wedge", "ball"]), chance.choice(["red", "green", "blue"])) for _ in "abcd"]
        links = [chance.sample(range(4), 2) for _ in range(3)]
        is_one = any(blocks[a][1] == "red" and blocks[b][0] == "cube" for a, b in links) != (chance.random() < noise)
        facts = [
            f"b{n}: {kind} [colour = {colour}, size = {chance.randint(1, 9)}]"
            for n, (kind, colour) in enumerate(blocks)
        ]
        facts += [f"on(b{a}, b{b})" for a, b in links]
        yield f"{'positive' if is_one else 'negative'} pile {{ {'; '.join(facts)} }}\n"


def piping(folder: Path) -> None:
    print_heading("Scenes", "Wrong labels", "CPU s", "Scenes a second", "MB")
    for count, noise in (20_000, 0), (200_000, 0), (20_000, 0.1), (200_000, 0.1):
        with (folder / "scenes.concept").open("w") as file:
            file.writelines(scenes(count, noise))
        with (folder / "scenes.concept").open() as file:
            process = subprocess.Popen(LEARN, stdin=file, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
        seconds = usage.ru_utime + usage.ru_stime
        print_row(
            f"{count:,}",
            noise,
            f"{seconds:.1f}" + " (failed)" * bool(status),
            f"{count / seconds:,.0f}",
            usage.ru_maxrss // 1024,
        )


def observing(folder: Path, count: int = 100_000) -> None:
    chance, lines = Random(0), ["a,b,c,d,e,f,label"]
    for _ in range(count):
        cells = [*(chance.choice("pqr") for _ in range(4)), chance.randrange(100), chance.randrange(100)]
        lines.append(",".join(map(str, [*cells, "yes" if cells[0] == "p" and 20 <= cells[4] < 70 else "no"])))
    (folder / "rows.csv").write_text("\n".join(lines))
    rows = list(cl.read(folder / "rows.csv"))
    print_heading("Method", "Rows a second", "Seconds to the first answer after them")
    for method in "near-miss", "version-space", "current-best", "tree", "perceptron":
        model = cl.Model(method)
        seconds = timed(lambda model=model: sum(len(model.observe(row)) for row in rows))[1]
        print_row(method, f"{count / seconds:,.0f}", f"{timed(lambda model=model: model.classify(rows[0]))[1]:.2f}")


def killing(folder: Path, kills: int = 100) -> None:
    """Each run resumes the model, and is killed at a random moment of its second half, when it learns and saves."""
    model, lesson, chance = folder / "killed.concept", "".join(scenes(300)), Random(0)
    subprocess.run([*LEARN, "-o", model, "--memory", "300"], input=lesson, text=True, capture_output=True, check=True)
    line, quiet = [*LEARN, "--resume", model, "-o", model], dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
    began = time.perf_counter()
    subprocess.run(line, input=lesson[: lesson.index("\n")], text=True, check=True, **quiet)
    whole, opened, hit = time.perf_counter() - began, 0, 0
    while hit < kills:
        with subprocess.Popen(line, stdin=subprocess.PIPE, text=True, **quiet) as process:
            process.stdin.write(lesson[: lesson.index("\n")])
            process.stdin.close()
            time.sleep(whole * chance.uniform(0.4, 1))
            process.kill()
        hit += process.returncode < 0
        opened += process.returncode < 0 and len(cl.read(model)) == 300 and bool(cl.load(model).blocks)
    print(f"The model opened whole after {opened} of {kills} kills.")


def drifting(_: Path, seeds: int = 3) -> None:
    from river.tree import HoeffdingAdaptiveTreeClassifier

    def ours(rows: list[dict[str, str]]) -> float:
        stream = cl.Stream(forget=True)
        stream.take(rows)
        return (stream.judged - stream.errors) / len(rows)

    def theirs(rows: list[dict[str, str]]) -> float:
        tree, right = HoeffdingAdaptiveTreeClassifier(seed=0), 0
        for row in map(dict, rows):
            label = row.pop("label")
            right += tree.predict_one(row) == label
            tree.learn_one(row, label)
        return right / len(rows)

    print_heading("Examples a concept", "Wrong labels", "Running accuracy", "CPU s", "river", "CPU s")
    for length, noise in [(length, noise) for length in (40, 1000, 10_000) for noise in (0, 0.1)]:
        lessons = [list(stagger(seed, length, noise)) for seed in range(seeds)]
        runs = [timed(lambda one=one, all=lessons: fmean(map(one, all))) for one in (ours, theirs)]
        print_row(length, noise, *(it for score, seconds in runs for it in (f"{score:.3f}", f"{seconds / seeds:.1f}")))


def main() -> None:
    parts = {part.__name__: part for part in (piping, observing, killing, drifting)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with TemporaryDirectory() as folder:
        parts[parser.parse_args().part](Path(folder))


if __name__ == "__main__":
    main()
