"""What a sample must favour so that a rare class can still be learned from it.

To keep every example of the rare class and few of the others would make it look common: a region where it is 3 in 10
would seem to be 9 in 10. So the sample favours a region instead, with all the examples in it, whatever their class.
That leaves each class's share of any part of it as it was. As in local case-control sampling (Fithian and Hastie
2014), the region comes from pilot models. They see few common examples, so the region has a margin.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import compress
from typing import TypeAlias

import numpy as np

from conceptlearn.core.attribute_value import examples_at
from conceptlearn.core.example import Example
from conceptlearn.core.table import Nominal, Table
from conceptlearn.learners.base import LearningTask
from conceptlearn.learners.registry import learner_for
from conceptlearn.learners.subsampling import Quota, subsample
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.search.budget import Budget

Pilot: TypeAlias = Callable[[Sequence[Ints], Mask], Mask | None]
"""Learns a model from each set of examples, and says for which of all the examples any predicts a rare class.

The mask marks the examples of rare classes. `None` means that the labels are not classes.
"""

_RARITY = 20
"""A class is rare if the commonest has so many times its examples."""
_REGION_SHARE = 0.4
_OUTLIER_SHARE = 0.02
"""Of the sample, for rare examples outside the region. They let a later pilot find more, but they bias the sample."""
_PILOTS = 3
"""One pilot's margin may be thin by chance, and an example that is once dropped is lost."""
MAX_PILOT_RARE, MAX_PILOT_COMMON = 300, 300


def quotas_for_rare_classes(labels: Sequence[Hashable], weights: Floats, pilot: Pilot, seed: int) -> list[Quota]:
    """Each example stands for as many as its weight. A label of `None` is unknown."""
    places: dict[Hashable, int] = {None: 0}
    codes = np.array([places.setdefault(label, len(places)) for label in labels])
    totals, is_labelled = np.bincount(codes, weights), codes > 0
    is_rare = is_labelled & (totals * _RARITY < totals[1:].max(initial=0))[codes]
    if not is_rare.any():
        return []
    rare, common = np.flatnonzero(is_rare), np.flatnonzero(is_labelled & ~is_rare)
    rare = rare[subsample(weights[rare], MAX_PILOT_RARE, seed).numbers]
    most = min(MAX_PILOT_COMMON, len(labels) // 10 + 1)
    draws = (common[subsample(weights[common], most, abs(seed) + n).numbers] for n in range(_PILOTS))
    region = pilot([np.union1d(rare, drawn) for drawn in draws], is_rare)
    if region is None:
        return []
    return [Quota(region, _REGION_SHARE), Quota(is_rare & ~region, _OUTLIER_SHARE)]


def classes_of(examples: Sequence[Example]) -> Sequence[Hashable]:
    """A row's class, or another example's label. A number is no class."""
    if not isinstance(examples, Table):
        return [example.label for example in examples]
    return examples.outcome.terms() if isinstance(examples.outcome, Nominal) else [None] * len(examples)


def tree_pilot(
    task: LearningTask, seed: int, examples: Sequence[Example], trainings: Sequence[Ints], is_rare: Mask
) -> Mask:
    """A `Pilot` over the examples of a task."""
    index, rare = indexed(examples, task.background), set(compress(classes_of(examples), is_rare))
    region, learner = np.zeros(len(examples), bool), learner_for("tree")(seed=seed)
    for training in trainings:
        tree = learner.fit_to(task.concept, examples_at(examples, training), task.background, Budget())
        predicted = tree.outcomes(index, None) if isinstance(examples, Table) else tree.predict(index, None)
        region |= [label in rare for label in predicted.tolist()]
    return region
