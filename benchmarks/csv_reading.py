"""`conceptlearn learn` on a large CSV, against a process that only reads it with pandas.

Usage: python -m benchmarks.csv_reading [ROWS]
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from benchmarks.tables import print_heading, print_row

NUMERIC_COLUMNS = {"nominal": 0, "mixed": 10, "numeric": 19}
_WORDS = ["sunny", "rainy", "cloudy", "windy"]
_RUNS = 3


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_table(path: str, rows: int, numeric: int) -> None:
    """19 attributes, and a label that is a conjunction of tests on the first and the last."""
    import numpy as np
    import polars as pl

    chance = np.random.default_rng(0)
    columns, label = {}, np.ones(rows, bool)
    for at in range(19):
        draws = chance.integers(0, 100_000, rows)
        columns[f"c{at}"] = pl.Series(draws / 1000) if at < numeric else pl.Series(_WORDS).gather(draws // 25_000)
        if at in (0, 18):
            label &= draws < 25_000
    pl.DataFrame(columns | {"label": pl.Series(["no", "yes"]).gather(label.astype(int))}).write_csv(path)


def cost_of(*arguments: str) -> Cost:
    began = perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(arguments)} failed")
    return Cost(perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main(rows: int) -> None:
    print_heading("Columns", "Process", "Seconds", "CPU seconds", "Peak MB")
    with TemporaryDirectory() as folder:
        path = str(Path(folder) / "table.csv")
        commands = {
            "`pandas.read_csv`": ["-c", f"import pandas; pandas.read_csv({path!r})"],
            "`cl.read`": ["-c", f"import conceptlearn; conceptlearn.read({path!r})"],
            "`learn`": ["-m", "conceptlearn", "learn", path, "--method", "version-space"],
        }
        for name, numeric in NUMERIC_COLUMNS.items():
            # A child's peak memory starts from its parent's, so this process never holds the table.
            cost_of("-c", f"from benchmarks.csv_reading import *; write_table({path!r}, {rows}, {numeric})")
            for title, command in commands.items():
                seconds, cpu, megabytes = map(median, zip(*(cost_of(*command) for _ in range(_RUNS)), strict=True))
                print_row(name, title, f"{seconds:.2f}", f"{cpu:.2f}", f"{megabytes:.0f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
