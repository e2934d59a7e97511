"""Model selection by cross-validation: a decision list or a tree for a table."""

from collections.abc import Iterator
from math import sqrt
from typing import NamedTuple

import numpy as np

from conceptlearn.core.attribute_value import two_sided
from conceptlearn.core.decision import Decision
from conceptlearn.core.table import Nominal, Table
from conceptlearn.learners.sample_weights import repeated_rows, representative_rows
from conceptlearn.matching.decisions import outcomes
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget
from conceptlearn.search.folds import stratified_folds

_FOLDS = 5
_ENOUGH_HELD_OUT = 600
"""No further fold is tried once so many rows have been held out."""
_MAX_ROWS, _MIN_OF_A_CLASS = 8_000, 200
"""A longer table is sampled, to keep the comparison quicker than the learning."""
_SIGNIFICANT_LEAD = 3
"""The folds share rows, so a lead over guessing of fewer standard errors than this may still be chance."""


class MethodChoice(NamedTuple):
    method: str
    why: str
    is_doubtful: bool = False
    """Whether it did no better than guessing on held-out rows, so that its result may be luck."""


def rules_or_tree(table: Table, budget: Budget) -> MethodChoice:
    # A run imports only the learners that it uses.
    from conceptlearn.learners.rules.decision_list import rule_list
    from conceptlearn.learners.trees.binning import binned
    from conceptlearn.learners.trees.settings import TreeSettings
    from conceptlearn.learners.trees.tree import tree_of

    held_out, baseline, correct, size = 0, 0, np.zeros(2, int), np.zeros(2, int)
    for training, test in _folds(two_sided(table)):
        decisions = rule_list(training, budget), tree_of(binned(training), TreeSettings(), budget).decision()
        if budget.was_interrupted:
            raise KeyboardInterrupt
        if budget.is_spent:
            return MethodChoice("tree", "there was no time to compare it with rules")
        assert isinstance(test.outcome, Nominal)
        held_out += len(test)
        baseline += int(test.outcome.counts.max())
        correct += [_correct(decision, test) for decision in decisions]
        size += [decision.size for decision in decisions]
        if held_out >= _ENOUGH_HELD_OUT:
            break
    why = f"of {held_out:,} training rows held out, rules got {correct[0]:,} right and a tree {correct[1]:,}"
    # The baseline guesses the commonest class, and the standard error is that of its count.
    lead, standard_error = int(correct.max()) - baseline, sqrt(baseline * (held_out - baseline) / held_out)
    method = "rules" if size[0] <= size[1] else "tree"
    if correct[0] == correct[1]:
        why += ", so the shorter is taken"
    elif lead < 2 * standard_error:
        why += "; neither is clearly better than guessing, so the shorter is taken"
    else:
        method = "rules" if correct[0] > correct[1] else "tree"
    return MethodChoice(method, why, is_doubtful=lead < _SIGNIFICANT_LEAD * standard_error)


def _folds(table: Table) -> Iterator[tuple[Table, Table]]:
    """Seeded, stratified training and test sets."""
    assert isinstance(table.outcome, Nominal)
    rows = np.arange(len(table))
    if len(table) > _MAX_ROWS:
        rows, _ = representative_rows(table, table.outcome.codes.astype(np.int64), _MAX_ROWS, _MIN_OF_A_CLASS)
    rows = np.random.default_rng(0).permutation(rows)
    for fold in stratified_folds(table.outcome.as_array().astype(str), rows, _FOLDS, repeated_rows(table)):
        yield table.take(fold.training), table.take(fold.test)


def _correct(decision: Decision, table: Table) -> int:
    assert table.outcome is not None
    return int((outcomes(Index(table, table.background), decision).predictions == table.outcome.as_array()).sum())
