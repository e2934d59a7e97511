"""Two jobs against one, by the wall clock and through the command line: `python -m benchmarks.parallel [ROWS]`.

It needs two idle cores, so it prints the load as well.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import polars as pl

from benchmarks.tables import print_heading, print_row


def write_table(path: Path, rows: int) -> None:
    """Twenty measures, of which five decide the class, with one label in twenty wrong."""
    random = np.random.default_rng(0)
    x = random.normal(size=(20, rows)).round(3)
    is_high = (x[0] * x[1] + np.sin(2 * x[2]) + x[3] - x[4] > 0) ^ (random.random(rows) < 0.05)
    columns = {f"x{at}": column for at, column in enumerate(x)}
    pl.DataFrame(columns | {"level": np.where(is_high, "high", "low")}).write_csv(path)


def run(arguments: list[str], jobs: int) -> tuple[object, float]:
    """The command's result, less its own timings, and its seconds."""
    began = perf_counter()
    command = [sys.executable, "-m", "conceptlearn", *arguments, "--json", "--jobs", str(jobs)]
    printed = subprocess.run(command, check=True, capture_output=True).stdout
    seconds = perf_counter() - began
    return json.loads(printed, object_hook=lambda found: found | {"seconds": None}), seconds


def main(rows: int = 200_000) -> None:
    print_heading("Work", "One job, s", "Two jobs, s", "Gain", "Same result", "Load before")
    with TemporaryDirectory() as folder:
        write_table(path := Path(folder, "rows.csv"), rows)
        for command, *options in ("evaluate", "--method", "tree", "--folds", "10"), ("learn", "--method", "forest"):
            load = os.getloadavg()[0]
            (first, one), (second, two) = (run([command, str(path), *options], jobs) for jobs in (1, 2))
            work = f"`{command} {' '.join(options)}`, {rows:,} rows"
            print_row(work, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}", first == second, f"{load:.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
