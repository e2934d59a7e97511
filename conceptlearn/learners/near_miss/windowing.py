"""Whether a long lesson is worth the near-miss learner's search, judged on a window of it (Quinlan 1983).

A search that fails on thousands of scenes costs many times what the rule learner does. If no short definition fits
a sample, none fits the whole. A few wrong labels hide in a sample, but not among the examples that its definition
gets wrong, so those join the window for another search.
"""

from collections.abc import Sequence

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.description import Description
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.learners.near_miss.most_specific import refuse_indiscernible
from conceptlearn.learners.near_miss.sequential_covering import SequentialCovering
from conceptlearn.learners.near_miss.tuning import TUNING
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.coverage import cover_any
from conceptlearn.search.budget import Budget
from conceptlearn.search.refinement import RefinementOperator
from conceptlearn.search.training_set import CanonicalForm, TrainingSet

LONG_LESSON = 1000


def is_promising(examples: Sequence[Example], background: Background, budget: Budget) -> bool:
    shuffled = _shuffled(examples)
    window = _first_of_each(shuffled, TUNING.window_class_size)
    forms, until = dict[Example, CanonicalForm](), budget.work + TUNING.window_work
    try:
        found = _search(TrainingSet(window, background, forms), budget, until)
        index = indexed(checked := shuffled[: TUNING.window_checked], background)
        for _ in range(TUNING.window_rounds):
            covered = cover_any(index, found, possibly=True).tolist()
            if not (wrong := [it for it, said in zip(checked, covered, strict=True) if said != it.label]):
                break
            window += wrong[: TUNING.window_growth]
            found = _search(TrainingSet(window, background, forms), budget, until)
    except NoAnswer:
        return False
    return True


def sample_of(examples: Sequence[Example], class_size: int) -> list[Example]:
    return _first_of_each(_shuffled(examples), class_size)


def _shuffled(examples: Sequence[Example]) -> list[Example]:
    # Sorted first, so that a sample does not depend on the examples' order.
    ordered = sorted(examples, key=lambda it: (bool(it.label), len(it.facts), it.own_name or ""))
    return [ordered[at] for at in np.random.default_rng(0).permutation(len(ordered))]


def _first_of_each(examples: Sequence[Example], class_size: int) -> list[Example]:
    return [it for label in (True, False) for it in [e for e in examples if e.label is label][:class_size]]


def _search(training: TrainingSet, budget: Budget, until: int) -> list[Description]:
    refuse_indiscernible(training)
    refiner = RefinementOperator(training.index, training.positive)
    return SequentialCovering(training, refiner, budget, until).unpolished(training.positive)
