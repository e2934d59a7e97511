"""Which example to ask about: the one on which the good hypotheses are most evenly split.

This is query by committee (Seung, Opper and Sompolinsky 1992), and the committee is the definition with its rivals.
"""

from collections.abc import Sequence

import numpy as np

from conceptlearn.core.example import Example
from conceptlearn.hypotheses.blocks import DOUBT, Blocks
from conceptlearn.learners.base import LearningTask
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Floats
from conceptlearn.search.training_set import TrainingSet
from conceptlearn.search.variations import Variations

_MADE_UP = 150
_MAX_CHANGES = 4
_VARIED_AGAIN = 8


def most_disputed(
    task: LearningTask, hypothesis: Blocks, training: TrainingSet, candidates: Sequence[Example]
) -> Example | None:
    """A candidate if the rivals dispute any, and else a made-up scene. There is none where they all agree."""
    if not hypothesis.rivals:
        return None

    def minorities(examples: Sequence[Example]) -> Floats:
        dissent = hypothesis.dissent(indexed(examples, task.background))
        return np.minimum(dissent, 1 - dissent)

    if candidates and (weights := minorities(candidates)).max() >= DOUBT:
        return candidates[int(weights.argmax())]
    variations = Variations(training.examples, task.background.vocabulary, seed=len(training.examples))
    if not (made := variations.made(_MADE_UP, _MAX_CHANGES)):
        return None
    best = [made[at] for at in np.argsort(-minorities(made), kind="stable")[:_VARIED_AGAIN]]
    made = best + variations.made(_MADE_UP, _MAX_CHANGES // 2, best)
    weights = minorities(made)
    return task.as_question(made[int(weights.argmax())]) if weights.max() >= DOUBT else None
