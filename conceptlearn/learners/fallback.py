"""The method that stands ready while an exact one has its trial. It learns at most once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.learners.base import Learner
from conceptlearn.logic.indexing import indexed
from conceptlearn.search.budget import Budget

NOISY_SHARE = 1 / 6
"""A lesson is noisy if the rules' errors number more than this share of its rarer class."""


@dataclass
class Fallback:
    learner: Learner
    examples: Sequence[Example]
    background: Background
    budget: Budget
    trace: bool
    _is_noisy: bool | None = None
    _failure: NoAnswer | None = None
    _limits: Sequence[str] = ()

    def finds_noise(self) -> bool:
        if self._is_noisy is None:
            # The limits that it meets are named only if it is picked.
            earlier, self.budget.limits = self.budget.limits, []
            try:
                self.learner.learn(self.examples, self.background, self.budget, self.trace)
            except NoAnswer as error:
                self._failure = error
            self._limits, self.budget.limits = self.budget.limits, earlier
            self._is_noisy = self._failure is not None or self.budget.ran_out or self._errs_often()
        return self._is_noisy

    def _errs_often(self) -> bool:
        labels = np.array([example.label for example in self.examples], bool)
        errors = np.count_nonzero(self.learner.predictions(indexed(self.examples, self.background), None) != labels)
        return bool(errors > NOISY_SHARE * min(labels.sum(), (~labels).sum()))

    def taught(self) -> Learner:
        if self._failure:
            raise self._failure
        if self._is_noisy is None:
            self.learner.learn(self.examples, self.background, self.budget, self.trace)
        self.budget.limits += self._limits
        return self.learner
