"""Query by committee (Seung, Opper and Sompolinsky 1992): asking about a scene on which good hypotheses are split."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.definitions import Rival
from conceptlearn.core.example import Example
from conceptlearn.hypotheses.blocks import Blocks
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Floats, Mask
from conceptlearn.matching.verdicts import predictions
from conceptlearn.search.budget import Budget
from conceptlearn.search.features.posterior import Posterior
from conceptlearn.search.training_set import TrainingSet

_TEMPERATURE = 1.5
"""Above 1 it gives longer hypotheses more say, since the shortest that fits a few labels is seldom the right one."""
_SAMPLE_SIZE = 400
_DEFINITIONS_SHARE = 0.05
"""The say of the printed definition beside the hypotheses of a new search."""
_NOISE = 1e-9


class Committee(NamedTuple):
    """`votes` has a row for each member and a column for each scene. The first member is the printed definition."""

    votes: Mask
    weights: Floats

    def most_disputed(self, least_dissent: float) -> int | None:
        """The first scene with the most even vote, among those on which so much weight opposes the definition."""
        dissent = self.weights @ (self.votes != self.votes[0])
        if not (is_disputed := dissent >= least_dissent - _NOISE).any():
            return None
        return int(np.where(is_disputed, np.abs(dissent - self.weights.sum() / 2).round(9), inf).argmin())


def kept_committee(
    hypothesis: Blocks, rivals: Sequence[Rival], scenes: Sequence[Example], background: Background
) -> Committee:
    """The definition and some of its rivals."""
    index = indexed(scenes, background)
    votes = [hypothesis.predict(index, None), *(predictions(index, [rival.block]) for rival in rivals)]
    weights = [rival.weight for rival in rivals]
    return Committee(np.array(votes), np.array([max([1 - sum(weights), *weights]), *weights]))


def searched_committee(hypothesis: Blocks, scenes: Sequence[Example], training: TrainingSet) -> Committee:
    """The definition and all the quantified hypotheses that fit, told apart on the scenes themselves.

    From a few labels Winston's definition often takes most of the weight, and then few of these are kept as rivals.
    """
    own = hypothesis.predict(indexed(scenes, training.background), None)
    posterior = Posterior([form.anonymous for form in training.forms], training.background, None, Budget(), scenes)
    posterior.search(inf)
    if not len(posterior) or posterior.errors(0):
        return Committee(own[None], np.ones(1))
    votes, shares = posterior.votes(_TEMPERATURE, _SAMPLE_SIZE)
    return Committee(np.vstack([own, votes]), np.append(_DEFINITIONS_SHARE, shares * (1 - _DEFINITIONS_SHARE)))
