"""Recursive rules as a whole process, beside clingo: from the file to every answer written out.

Usage: python -m benchmarks.datalog [--clingo COMMAND]
"""

import json
import os
import re
import shlex
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from benchmarks.tables import print_heading, print_row

_RUNS = 3


class Program(NamedTuple):
    """Rules for `answer`, over a link called `edge`."""

    title: str
    rules: Sequence[str]
    edges: Sequence[tuple[int, int]]

    def for_conceptlearn(self) -> str:
        return "\n".join([*(f"rule {rule}" for rule in self.rules), *self._facts, ""])

    def for_clingo(self) -> str:
        rules = [re.sub(r"\?(\w)", lambda found: found[1].upper(), rule).replace(" if ", " :- ") for rule in self.rules]
        return ".\n".join([*rules, *self._facts, "#show answer/2", ""])

    @property
    def _facts(self) -> list[str]:
        return [f"edge(n{a}, n{b})" for a, b in self.edges]


def programs(random: Random) -> Iterator[Program]:
    edges = [divmod(pair, 1500) for pair in random.sample(range(1500 * 1500), 4000)]
    closure = ["answer(?x, ?y) if edge(?x, ?y)", "answer(?x, ?z) if answer(?x, ?y), edge(?y, ?z)"]
    yield Program("transitive closure: 1,500 nodes, 4,000 edges", closure, edges)
    cousins = [
        "answer(?x, ?y) if edge(?p, ?x), edge(?p, ?y), ?x != ?y",
        "answer(?x, ?y) if edge(?p, ?x), answer(?p, ?q), edge(?q, ?y)",
    ]
    yield Program("same generation: the same graph", cousins, edges)
    yield Program("same generation: a tree of 4,000 nodes", cousins, [(random.randrange(n), n) for n in range(1, 4000)])


def seconds_of(command: Sequence[str], output: Path) -> tuple[float, float]:
    """The median seconds by the clock, and of CPU. The status is not looked at, since clingo's is 30 on success."""
    runs = []
    for _ in range(_RUNS):
        with output.open("wb") as file:
            began = perf_counter()
            usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)[2]
        runs.append((perf_counter() - began, usage.ru_utime + usage.ru_stime))
    return median(clock for clock, _ in runs), median(cpu for _, cpu in runs)


def compare(program: Program, clingo: Sequence[str], folder: Path) -> None:
    source, output = folder / "program.concept", folder / "answers"
    source.write_text(program.for_conceptlearn())
    command = [sys.executable, "-m", "conceptlearn", "query", str(source), "--goal", "answer(?x, ?y)", "--json"]
    ours = seconds_of(command, output)
    with output.open() as lines:
        answers = sorted("answer({x},{y})".format_map(json.loads(line)) for line in lines)
    source = source.with_suffix(".lp")
    source.write_text(program.for_clingo())
    theirs = seconds_of([*clingo, str(source)], output)
    if not answers or answers != sorted(re.findall(r"answer\(\w+,\w+\)", output.read_text())):
        raise SystemExit(f"{program.title}: the answers differ")
    cells = [f"{clock:.2f} ({cpu:.2f})" for clock, cpu in (ours, theirs)]
    print_row(program.title, f"{len(answers):,}", *cells, f"{theirs[0] / ours[0]:.1f} ({theirs[1] / ours[1]:.1f})")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--clingo", default="clingo", metavar="COMMAND", help="such as 'python -m clingo'")
    clingo = shlex.split(parser.parse_args().clingo)
    print_heading("Program", "Answers", "Seconds (CPU)", "clingo", "Times as fast")
    with TemporaryDirectory() as folder:
        for program in programs(Random(0)):
            compare(program, clingo, Path(folder))


if __name__ == "__main__":
    main()
