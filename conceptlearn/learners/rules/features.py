"""Propositionalization: the rule search as a source of features, for trees, the perceptron and scikit-learn."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.example import Example
from conceptlearn.learners.rules.covering import CoveringSearch
from conceptlearn.learners.rules.diagnosis import on_effort
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.mdl import Scorer
from conceptlearn.learners.rules.sampling import sampled
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.learners.rules.tuning import Tuning
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Mask
from conceptlearn.search.budget import Budget


def run_feature_search(
    examples: Sequence[Example], wanted: Mask, background: Background, budget: Budget
) -> SearchSpace:
    """A finished search for what tells the `wanted` examples from the rest, on a sample of each."""
    positives, negatives = sampled(np.flatnonzero(wanted)), sampled(np.flatnonzero(~wanted))
    chosen = [replace(examples[at], label=bool(wanted[at])) for at in (*positives.tolist(), *negatives.tolist())]
    concept = chosen[0].concept
    language = LanguageBias(indexed(chosen, background, concept), concept, len(chosen[0].args), {})
    space = SearchSpace(language, Scorer(len(positives), len(negatives), 0), budget, Tuning())
    if len(positives) and len(negatives):
        CoveringSearch(space).run()
        if space.errors and (limits := list(on_effort(space))):
            budget.cut_short(f"The search for features of {concept} was cut short: {'; '.join(limits)}.")
    return space


def discriminating_components(space: SearchSpace) -> list[int]:
    """Those that tell some examples apart, best first: by chi-squared, less the bits that it takes to say them."""
    components, total = space.components, space.index.size
    if not len(components):
        return []
    true_positives, false_positives, _ = space.combiner.counts(components.covers, space.combiner.everything)
    share, covered = space.scorer.positives / total, (true_positives + false_positives).astype(float)
    variance = covered * (1 - covered / total) * share * (1 - share)
    worth = (true_positives - covered * share) ** 2 / np.maximum(variance, 1e-9) - components.bits
    ranked = np.argsort(-worth, kind="stable")
    telling: list[int] = ranked[((variance > 0) & ~components.is_redundant)[ranked]].tolist()
    return telling
