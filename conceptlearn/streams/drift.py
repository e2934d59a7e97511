"""Noticing that errors have become more frequent than they were, and since when (Page's CUSUM, 1954)."""

from math import log

_RISE = 0.3
"""The rise in the error rate that the test is tuned to."""
_MIN_ALARM, _MARGIN = 11, 6
"""False alarms come about once in exp(alarm) examples. So the alarm stays this far above the log of their number."""
_MIN_RATE, _MAX_RATE = 0.01, 0.6
_SPAN = 300


class Watch:
    """`since` counts the examples, and `errors` the errors, from where the change seems to begin."""

    def __init__(self) -> None:
        self._rate, self._count, self._evidence = 0.5, 2, 0.0
        self.since = self.errors = self._seen = 0

    def rings(self, is_wrong: bool) -> bool:
        usual = min(_MAX_RATE, max(_MIN_RATE, self._rate))
        self._evidence += log(1 + _RISE / usual) if is_wrong else log(1 - _RISE / (1 - usual))
        self.since, self.errors = self.since + 1, self.errors + is_wrong
        if self._evidence <= 0:
            self.accept()
        self._seen += 1
        return self._evidence > _MIN_ALARM and self._evidence > log(self._seen) + _MARGIN

    def accept(self) -> None:
        """Take the examples in doubt as usual ones."""
        self._count = min(_SPAN, self._count + self.since)
        self._rate += (self.errors - self._rate * self.since) / max(self._count, self.since)
        self._evidence, self.since, self.errors = 0.0, 0, 0
