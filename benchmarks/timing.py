"""CPU time, which other work on the machine disturbs less than it does the clock."""

from collections.abc import Callable
from statistics import median
from time import process_time
from typing import TypeVar

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """What the work returns, and its CPU seconds."""
    began = process_time()
    result = work()
    return result, process_time() - began


def typical_seconds(work: Callable[[], object], runs: int, before: Callable[[], object] = lambda: None) -> float:
    """The median of several runs. `before` prepares each one, and is not timed."""
    seconds = []
    for _ in range(runs):
        before()
        seconds.append(timed(work)[1])
    return median(seconds)
