"""Scenes and tuples propositionalized: a table whose columns are descriptions from the rule learner's search."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from conceptlearn.core.attribute_value import NO, YES
from conceptlearn.core.background import Background
from conceptlearn.core.conditions import is_prohibition, size
from conceptlearn.core.definitions import Rule
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Variable
from conceptlearn.learners.propositionalization import promising_components
from conceptlearn.learners.rules.features import discriminating_components, run_feature_search
from conceptlearn.learners.rules.pruning import pruned_program, readable
from conceptlearn.learners.trees.binning import BinnedTable, Feature, flag
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.search.budget import Budget
from conceptlearn.search.variable_names import lettered

MAX_PARTS = 200


def described(examples: Sequence[Example], background: Background, concept: str, budget: Budget) -> BinnedTable:
    """The examples with the positives first, and a flag for each description that tells some apart."""
    examples = sorted(examples, key=lambda example: not example.label)
    outcome = np.array([not example.label for example in examples], np.int64)
    negatives, arity = int(outcome.sum()), len(examples[0].args)
    head = lettered(Rule(concept, tuple(Variable(f"x{at}") for at in range(arity)), ())).head
    if negatives in (0, len(examples)):
        return BinnedTable(concept, [], outcome, (YES, NO), head)
    search = run_feature_search(examples, outcome == 0, background, budget)
    index = search.index if search.index.size == len(examples) else indexed(examples, background, concept)
    best = pruned_program(search.index, search.scorer, [search.rule(body) for body in search.best.bodies])
    features: dict[bytes, Feature] = {}
    ranked = discriminating_components(search)
    promising = promising_components(search, ranked, budget.scaled(MAX_PARTS))
    # Among equals the shortest comes first, and so wins a tie.
    for rule in sorted([*best, *(search.rule((at,)) for at in promising)], key=_length):
        if (tidy := readable(rule)).head != head:
            tidy = lettered(rule)
        if tidy.body and tidy.head == head:
            met = derived_by(index, [tidy])
            features.setdefault(met.tobytes(), flag(", ".join(map(str, tidy.body)), tidy.body, met))
    omission = ""
    if not set(ranked) <= set(promising):
        omission = (
            f"Only the {len(promising):,} shortest and most telling of the {len(ranked):,} descriptions "
            "that the search found were tried as tests." + budget.advice
        )
    return BinnedTable(concept, list(features.values()), outcome, (YES, NO), head, omission=omission)


def _length(rule: Rule) -> tuple[int, bool]:
    """What is present reads better than what is absent."""
    return size(rule.body), all(map(is_prohibition, rule.body))
