"""Minimum description length (MDL; Rissanen 1978): the bits to write a program down, and the bits to list its errors.

Errors are cheap where there are many and dear where there are few, so one score serves clean and
noisy data. The costs of conditions are about half their true code length, which predicts better.
"""

from copy import copy

import numpy as np

from conceptlearn.matching.arrays import Floats, Ints, Mask

RULE_BITS = 1.5
CONDITION_BITS = 1.2
NEGATION_BITS = 2.5
CONSTANT_BITS = 1.0
MEMBER_BITS = 2.0
THRESHOLD_BITS = 2.0
COMPARISON_BITS = 5.0
GROUP_NEGATION_BITS = 2 * NEGATION_BITS

COUNT_BITS = 2 * CONDITION_BITS + THRESHOLD_BITS + COMPARISON_BITS
"""A count compares things to tell them apart, and then is like a link to a number with a threshold on it."""

BACKWARD_BITS = 0.3
"""A link is most often meant from its first argument."""

_MIN_ERROR_BITS = 3.2
"""Where a quarter of the labels or more are missed, listing errors is so cheap that no rule would pay."""

_ERROR_BITS = 0.5
_GENERALITY = 1.5
_MISSED_BY_LUCK = 8
"""Where the unlabelled tuples are a sample, a rule can miss about so many by luck."""

_MISSED_BITS = 40
"""What a missed positive costs where there are too few negatives to tell noise by."""

_TRUSTED_BITS = 16
_ENOUGH_FOR_NOISE = 60
"""The further a lesson falls short of so many examples, the more each of its labels is trusted."""


class Scorer:
    """The examples come in order: positives, negatives, and then `unlabelled` tuples.

    Those are drawn at random, and stand in for missing negatives: the fewer of them
    a program covers, the less it takes to say which tuples were the positives (Muggleton 1996).
    """

    def __init__(self, positives: int, negatives: int, unlabelled: int, unlabelled_weight: float = 1) -> None:
        self.unlabelled_weight = unlabelled_weight
        self._trust = _ERROR_BITS + _TRUSTED_BITS * max(0, 1 - (positives + negatives) / _ENOUGH_FOR_NOISE)
        ends = np.cumsum([0, positives, negatives, unlabelled]).tolist()
        self.classes = list(map(slice, ends, ends[1:]))
        self.positives, self.negatives, self.unlabelled = positives, negatives, unlabelled
        # What is absent from every positive says nothing until some negatives have it.
        self.has_negatives = negatives > 2 or (negatives > 0 and not unlabelled)
        counts = np.arange(positives + negatives + unlabelled + 2)
        self.log2 = np.log2(counts + 0.5)
        self._log_factorial = np.concatenate([[0], np.log2(counts[1:]).cumsum()])

    def trusting(self) -> "Scorer":
        """The same, with every label trusted as in the shortest of lessons."""
        scorer = copy(self)
        scorer._trust = _ERROR_BITS + _TRUSTED_BITS
        return scorer

    def error_bits(self, true_positives: Ints, false_positives: Ints, unlabelled: Ints) -> Floats:
        """For a program that covers so many positives, negatives and unlabelled tuples."""
        missed = self.positives - true_positives
        if self.unlabelled:
            unseen = _MISSED_BY_LUCK * max(0, 1 - 1 / self.unlabelled_weight)
            generality = np.log2(1 + (unlabelled + unseen) * self.unlabelled_weight / np.maximum(1, true_positives))
            bits: Floats = _GENERALITY * true_positives * generality + (missed + false_positives) * (
                _MISSED_BITS + self.log2[self.unlabelled]
            )
            return bits
        rest = self.positives + self.negatives - true_positives - false_positives
        # A program that is wrong more often than not is no better for being predictably so.
        backwards = np.maximum(0, false_positives - true_positives) * 2
        trust = self._trust * (missed + false_positives)
        listing = self._listing(false_positives, true_positives + false_positives) + self._listing(missed, rest)
        total: Floats = np.maximum(listing, _MIN_ERROR_BITS * (missed + false_positives)) + backwards + trust
        return total

    def information(self, true_positives: int, false_positives: int) -> float:
        """What knowing who is covered saves in listing the positives, with no least price for an error."""
        positives, rows, covered = self.positives, self.positives + self.negatives, true_positives + false_positives
        errors, among = np.array(
            [[positives, true_positives, positives - true_positives], [rows, covered, rows - covered]]
        )
        before, inside, outside = self._listing(np.minimum(errors, among - errors), among).tolist()
        return float(before - inside - outside)

    def bits_of(self, covered: Mask) -> float:
        return float(self.error_bits(*(np.array([np.count_nonzero(covered[members])]) for members in self.classes))[0])

    def _listing(self, errors: Ints, among: Ints) -> Floats:
        factorial = self._log_factorial
        ways = factorial[among] - factorial[errors] - factorial[among - errors]
        bits: Floats = np.where(2 * errors > among, among, ways) + 4 * (errors > 0) + self.log2[errors]
        return bits
