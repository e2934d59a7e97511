"""Descriptions that tell one class of scenes from the rest: the rule learner's best rules, then its best parts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.definitions import Rule
from conceptlearn.core.example import Example
from conceptlearn.learners.rules.finishing import readable
from conceptlearn.learners.rules.language import Language
from conceptlearn.learners.rules.sampling import sampled
from conceptlearn.learners.rules.scoring import Scorer
from conceptlearn.learners.rules.searching import Search
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Mask
from conceptlearn.search.budget import Budget


def telling_rules(examples: Sequence[Example], wanted: Mask, background: Background, budget: Budget) -> Iterator[Rule]:
    """Best first."""
    positives, negatives = sampled(np.flatnonzero(wanted)), sampled(np.flatnonzero(~wanted))
    chosen = [replace(examples[at], label=bool(wanted[at])) for at in (*positives, *negatives)]
    concept = chosen[0].concept
    language = Language(indexed(chosen, background, concept), concept, len(chosen[0].args), {})
    search = Search(language, Scorer(len(positives), len(negatives), 0, 0), budget)
    search.run()
    for body in (*search.best.bodies, *((number,) for number in _ranked_parts(search))):
        if (rule := readable(search.rule(body))).body:
            yield rule


def _ranked_parts(search: Search) -> list[int]:
    """By chi-squared, less the bits that it takes to say them."""
    parts, total = search.parts, search.index.size
    found, admitted, _ = search.assembler.counts(parts.covers, search.assembler.everything)
    share, covered = search.scorer.positives / total, (found + admitted).astype(float)
    variance = covered * (1 - covered / total) * share * (1 - share)
    worth = (found - covered * share) ** 2 / np.maximum(variance, 1e-9) - parts.bits
    return [at for at in np.argsort(-worth, kind="stable").tolist() if variance[at] > 0 and not parts.is_twin[at]]
