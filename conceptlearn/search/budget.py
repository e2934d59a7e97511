"""The work and time that a search may use, and the limits that it has reached."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

_WORK_A_STEP = 5_000

_SECONDS_A_SCALE = 5
MAX_SCALE = 16
"""A time limit raises a search's limits of size by their usual value for each few seconds, up to so many times."""


def _say_nothing(_: str) -> None:
    """Not a lambda, so that a model can be pickled."""


class Budget:
    """Work is counted, so that a run repeats. The clock ends a search only if a time limit was set."""

    def __init__(self, seconds: float | None = None, progress: Callable[[str], None] | None = None) -> None:
        self.tell = progress or _say_nothing
        self.was_interrupted = False
        self._deadline = None if seconds is None else monotonic() + seconds
        self._scale = min(1 + (seconds or 0) / _SECONDS_A_SCALE, MAX_SCALE)
        self.work = 0
        self.wants_simple = False
        """Whether to give up on a lesson that needs a long definition, since another method stands ready."""
        self.finds_noise: Callable[[], bool] | None = None
        """Runs the method that stands ready, and says whether it takes many of the labels for noise."""
        self.standby: Callable[[], tuple[int, int]] | None = None
        """Runs that method too, and gives its errors and the size of its definition."""
        self.ran_out = False
        self.limits: list[str] = []
        """A sentence for each limit that cut the search short. They become notes of the model."""

    @property
    def is_timed(self) -> bool:
        """Whether the user set a time limit. A search that would stop at its limit of work then goes on."""
        return self._deadline is not None

    @property
    def seconds_left(self) -> float | None:
        return None if self._deadline is None else max(0, self._deadline - monotonic())

    def scaled(self, limit: int) -> int:
        """A limit on the size of a search, such as the rows that it sees, as the time limit raises it."""
        return int(limit * self._scale)

    @property
    def advice(self) -> str:
        """To follow the sentence that names a `scaled` limit."""
        if self._scale >= MAX_SCALE:
            return ""
        return " A longer --time-limit raises this limit." if self.is_timed else " --time-limit raises this limit."

    def cut_short(self, sentence: str) -> None:
        """Record that a limit ended a part of the search. The sentence names the limit, and any advice that helps."""
        if sentence not in self.limits:
            self.limits.append(sentence)

    def share(self, fraction: float) -> "Budget":
        """So much of the time that is left. The limits that it reaches are this budget's too."""
        share = Budget(None if self._deadline is None else (self._deadline - monotonic()) * fraction, self.tell)
        share.limits, share._scale = self.limits, self._scale
        return share

    def for_a_hopeful(self, finds_noise: Callable[[], bool] | None = None) -> "Budget":
        """For a method that may give way to another: half of the time that is left, and limits of its own."""
        share = self.share(1 / 2)
        share.wants_simple, share.limits, share.finds_noise = True, [], finds_noise
        return share

    @contextmanager
    def reserving(self, times: float) -> Iterator[None]:
        """Keep back so many times as long as this takes, for work of the same size that follows the search."""
        began = monotonic()
        yield
        if self._deadline is not None:
            self._deadline -= min(times * (monotonic() - began), max(0, self._deadline - monotonic()) / 2)

    def interrupt(self) -> None:
        self.ran_out = self.was_interrupted = True

    def spend(self, cells: int) -> None:
        """Count one step of a search, over so many cells of a table."""
        self.work += _WORK_A_STEP + cells

    def is_left(self) -> bool:
        return not self.is_spent

    @property
    def is_spent(self) -> bool:
        self.ran_out = self.ran_out or (self._deadline is not None and monotonic() > self._deadline)
        return self.ran_out
