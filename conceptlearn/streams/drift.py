"""Noticing that errors have become more frequent than they were, and since when (Page's CUSUM, 1954)."""

from math import log

_RISE = 0.3
"""The rise in the error rate that the test is tuned to."""
_ALARM = 11
"""The log of about how many examples pass between false alarms."""
_LEAST_RATE, _MOST_RATE = 0.01, 0.6
_SPAN = 300


class Watch:
    """`since` counts the examples, and `errors` the errors, from where the change seems to begin."""

    def __init__(self) -> None:
        self._rate, self._count, self._evidence = 0.5, 2, 0.0
        self.since = self.errors = 0

    def rings(self, is_wrong: bool) -> bool:
        usual = min(_MOST_RATE, max(_LEAST_RATE, self._rate))
        self._evidence += log(1 + _RISE / usual) if is_wrong else log(1 - _RISE / (1 - usual))
        self.since, self.errors = self.since + 1, self.errors + is_wrong
        if self._evidence <= 0:
            self.settle()
        return self._evidence > _ALARM

    def settle(self) -> None:
        """Take the examples in doubt as usual ones."""
        self._count = min(_SPAN, self._count + self.since)
        self._rate += (self.errors - self._rate * self.since) / max(self._count, self.since)
        self._evidence, self.since, self.errors = 0.0, 0, 0
