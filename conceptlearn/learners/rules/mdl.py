"""Description length: the bits to write a program down, and the bits to list its errors.

Errors are cheap where there are many and dear where there are few, so one score serves clean and
noisy data. The costs of conditions are about half their true code length, which predicts better.
"""

from copy import copy

import numpy as np

from conceptlearn.matching.arrays import Floats, Ints, Mask

RULE_BITS = 1.5
CONDITION_BITS = 1.2
DENIAL_BITS = 2.5
CONSTANT_BITS = 1.0
MEMBER_BITS = 2.0
THRESHOLD_BITS = 2.0
COMPARISON_BITS = 5.0
GROUP_DENIAL_BITS = 2 * DENIAL_BITS

COUNT_BITS = 2 * CONDITION_BITS + THRESHOLD_BITS + COMPARISON_BITS
"""A count compares things to tell them apart, and then is like a link to a number with a threshold on it."""

BACKWARD_BITS = 0.3
"""A link is most often meant from its first argument."""

_MIN_ERROR_BITS = 3.2
"""Where a quarter of the labels or more are missed, listing errors is so cheap that no rule would pay."""

_ERROR_BITS = 0.5
_GENERALITY = 1.5
_LUCKY_STRANGERS = 8
"""Where the strangers are a sample, a rule can miss about so many by luck."""

_MISSED_BITS = 40
"""What a missed positive costs where there are too few negatives to tell noise by."""

_TRUSTED_BITS = 16
_ENOUGH_FOR_NOISE = 60
"""The further a lesson falls short of so many examples, the more each of its labels is trusted."""


class Scorer:
    """The examples come in order: positives, negatives, and then `strangers`.

    Strangers are random tuples with no label. They stand in for missing negatives: the fewer of them
    a program covers, the less it takes to say which tuples were the positives (Muggleton 1996).
    """

    def __init__(self, positives: int, negatives: int, strangers: int, stranger_weight: float = 1) -> None:
        self.stranger_weight = stranger_weight
        self._trust = _ERROR_BITS + _TRUSTED_BITS * max(0, 1 - (positives + negatives) / _ENOUGH_FOR_NOISE)
        ends = np.cumsum([0, positives, negatives, strangers]).tolist()
        self.classes = list(map(slice, ends, ends[1:]))
        self.positives, self.negatives, self.strangers = positives, negatives, strangers
        counts = np.arange(positives + negatives + strangers + 2)
        self.log2 = np.log2(counts + 0.5)
        self._log_factorial = np.concatenate([[0], np.log2(counts[1:]).cumsum()])

    def trusting(self) -> "Scorer":
        """The same, with every label trusted as in the shortest of lessons."""
        scorer = copy(self)
        scorer._trust = _ERROR_BITS + _TRUSTED_BITS
        return scorer

    def error_bits(self, found: Ints, false_positives: Ints, strangers: Ints) -> Floats:
        """For a program that covers so many positives, negatives and strangers."""
        missed = self.positives - found
        if self.strangers:
            unseen = _LUCKY_STRANGERS * max(0, 1 - 1 / self.stranger_weight)
            generality = np.log2(1 + (strangers + unseen) * self.stranger_weight / np.maximum(1, found))
            bits: Floats = _GENERALITY * found * generality + (missed + false_positives) * (
                _MISSED_BITS + self.log2[self.strangers]
            )
            return bits
        rest = self.positives + self.negatives - found - false_positives
        # A program that is wrong more often than not is no better for being predictably so.
        backwards = np.maximum(0, false_positives - found) * 2
        trust = self._trust * (missed + false_positives)
        listing = self._listing(false_positives, found + false_positives) + self._listing(missed, rest)
        total: Floats = np.maximum(listing, _MIN_ERROR_BITS * (missed + false_positives)) + backwards + trust
        return total

    def information(self, found: int, false_positives: int) -> float:
        """What knowing who is covered saves in listing the positives, with no least price for an error."""
        positives, rows, covered = self.positives, self.positives + self.negatives, found + false_positives
        errors, among = np.array([[positives, found, positives - found], [rows, covered, rows - covered]])
        before, inside, outside = self._listing(np.minimum(errors, among - errors), among).tolist()
        return float(before - inside - outside)

    def bits_of(self, covered: Mask) -> float:
        return float(self.error_bits(*(np.array([np.count_nonzero(covered[members])]) for members in self.classes))[0])

    def _listing(self, errors: Ints, among: Ints) -> Floats:
        factorial = self._log_factorial
        ways = factorial[among] - factorial[errors] - factorial[among - errors]
        bits: Floats = np.where(2 * errors > among, among, ways) + 4 * (errors > 0) + self.log2[errors]
        return bits
