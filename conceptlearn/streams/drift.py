"""Detecting concept drift as a rise in the error rate, and where it began (CUSUM: Page 1954)."""

from math import log

_RISE = 0.3
"""The rise in the error rate that the test is tuned to."""
_MIN_ALARM, _MARGIN = 11, 6
"""False alarms come about once in exp(alarm) examples. So the alarm stays this far above the log of their number."""
_MIN_RATE, _MAX_RATE = 0.01, 0.6
"""Bounds on the usual error rate, so that no one example weighs too much."""
_WINDOW = 300
"""The examples that the usual error rate is averaged over. More are steadier, but slower to follow learning."""


class DriftDetector:
    """`since` counts the examples, and `errors` the errors, from where the change seems to begin."""

    def __init__(self) -> None:
        self._rate, self._count, self._log_ratio = 0.5, 2, 0.0
        self.since = self.errors = self._seen = 0

    def update(self, is_wrong: bool) -> bool:
        """Record one prediction, and return whether the alarm is raised."""
        base_rate = min(_MAX_RATE, max(_MIN_RATE, self._rate))
        self._log_ratio += log(1 + _RISE / base_rate) if is_wrong else log(1 - _RISE / (1 - base_rate))
        self.since, self.errors = self.since + 1, self.errors + is_wrong
        if self._log_ratio <= 0:
            self.accept()
        self._seen += 1
        return self._log_ratio > _MIN_ALARM and self._log_ratio > log(self._seen) + _MARGIN

    def accept(self) -> None:
        """Restart the test, counting the examples since the suspected change towards the usual error rate."""
        self._count = min(_WINDOW, self._count + self.since)
        self._rate += (self.errors - self._rate * self.since) / max(self._count, self.since)
        self._log_ratio, self.since, self.errors = 0.0, 0, 0
