"""Rules or a tree for a table? Each is tried on training rows that it has not seen."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from conceptlearn.core.attribute_value import two_sided
from conceptlearn.core.decision import Decision
from conceptlearn.core.table import Nominal, Table
from conceptlearn.learners.registry import MethodChoice
from conceptlearn.learners.rules.decision_list import rule_list
from conceptlearn.learners.sample_weights import repeated_rows, representative_rows
from conceptlearn.learners.trees.binning import binned
from conceptlearn.learners.trees.settings import TreeSettings
from conceptlearn.learners.trees.tree import tree_of
from conceptlearn.matching.decisions import outcomes
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget
from conceptlearn.search.folds import stratified_folds

_FOLDS = 5
_ENOUGH_HELD = 600
"""No further fold is tried once so many rows have been held out."""
_MAX_ROWS = 8_000
_MIN_OF_A_CLASS = 200
_ERRORS_BEYOND_DOUBT = 3
"""The folds share their rows, and so their luck. A smaller lead, in standard errors, does not vouch for the result."""


def rules_or_tree(table: Table, budget: Budget) -> MethodChoice:
    held, commonest, right, size = 0, 0, np.zeros(2, int), np.zeros(2, int)
    for taught, unseen in _folds(two_sided(table)):
        found = rule_list(taught, budget), tree_of(binned(taught), TreeSettings(), budget).decision()
        if budget.was_interrupted:
            raise KeyboardInterrupt
        if budget.is_spent:
            return MethodChoice("tree", "there was no time to compare it with rules")
        assert isinstance(unseen.outcome, Nominal)
        held, commonest = held + len(unseen), commonest + int(unseen.outcome.counts.max())
        right += [_right(decision, unseen) for decision in found]
        size += [decision.size for decision in found]
        if held >= _ENOUGH_HELD:
            break
    why = f"of {held:,} training rows held out, rules got {right[0]:,} right and a tree {right[1]:,}"
    shorter = "rules" if size[0] <= size[1] else "tree"
    # The standard error is that of the number which guessing the commonest class gets right.
    lead, standard_error = int(right.max()) - commonest, sqrt(commonest * (held - commonest) / held)
    is_doubtful = lead < _ERRORS_BEYOND_DOUBT * standard_error
    if right[0] == right[1]:
        return MethodChoice(shorter, f"{why}, so the shorter is taken", is_doubtful)
    if lead < 2 * standard_error:
        return MethodChoice(
            shorter, f"{why}; neither is clearly better than guessing, so the shorter is taken", is_doubtful
        )
    return MethodChoice("rules" if right[0] > right[1] else "tree", why, is_doubtful)


def _folds(table: Table) -> Iterator[tuple[Table, Table]]:
    """Seeded, and with the classes dealt evenly."""
    assert isinstance(table.outcome, Nominal)
    rows = np.random.default_rng(0).permutation(len(table))
    if len(table) > _MAX_ROWS:
        chosen, _ = representative_rows(table, table.outcome.codes.astype(np.int64), _MAX_ROWS, _MIN_OF_A_CLASS)
        rows = np.random.default_rng(0).permutation(chosen)
    for fold in stratified_folds(table.outcome.as_array().astype(str), rows, _FOLDS, repeated_rows(table)):
        yield table.take(fold.training), table.take(fold.test)


def _right(decision: Decision, table: Table) -> int:
    assert table.outcome is not None
    return int((outcomes(Index(table, table.background), decision).predictions == table.outcome.as_array()).sum())
