"""Whether chance explains a rule list or a tree, by minimum description length (Quinlan and Rivest 1989)."""

from collections.abc import Iterable
from itertools import chain
from math import lgamma, log, log2

import numpy as np

from conceptlearn.core.conditions import Condition, Link, Test, atoms, breadth
from conceptlearn.core.decision import Case, Decision, Leaf
from conceptlearn.core.table import Nominal, Table
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Ints
from conceptlearn.matching.decisions import leaves_in

MARGIN_BITS = 1
"""What a definition must save beyond its own code length. Each bit halves the lucky ones that pass."""


def constant_if_lucky(decision: Decision, table: Table) -> Decision | None:
    """The commonest class, unless the decision as a whole, or one of its leaves, shortens the code of the labels."""
    outcome = table.outcome
    if decision.leaves == 1 or not isinstance(outcome, Nominal):
        return None
    (leaves,) = leaves_in(indexed(table, table.background), [decision])
    counts = np.zeros((decision.leaves, len(outcome.values)), np.int64)
    np.add.at(counts, (leaves, outcome.codes), 1)
    counts = counts[:, counts.any(axis=0)]
    total = counts.sum(axis=0)
    code_lengths = [
        _condition_bits(table, (it for _, case in decision.walk() for it in case.conditions))
        + sum(map(_label_bits, counts))
    ]
    for at, inside in enumerate(counts):
        path = decision.path(at)
        code_lengths.append(
            _condition_bits(table, chain(path.conditions, *path.passed))
            + _label_bits(inside)
            + _label_bits(total - inside)
        )
    if min(code_lengths) + MARGIN_BITS < _label_bits(total):
        return None
    commonest = int(outcome.counts.argmax())
    leaf = Leaf(str(outcome.values[commonest]), len(table), int(outcome.counts[commonest]))
    return Decision(decision.target, (Case((), leaf),))


def _label_bits(counts: Ints) -> float:
    """The code length of labels with these counts, by the estimator of Krichevsky and Trofimov (1981)."""
    prior = len(counts) / 2
    nats = lgamma(counts.sum() + prior) - lgamma(prior) - sum(lgamma(it + 0.5) - lgamma(0.5) for it in counts.tolist())
    return float(nats / log(2))


def _condition_bits(table: Table, conditions: Iterable[Condition]) -> float:
    """The bits to choose each column, and its values or its cut. Neighbouring cuts say much the same."""
    bits = 0.0
    for atom in set(atoms(conditions)):
        if isinstance(atom, Link | Test):
            bits += log2(max(1, len(table.columns)))
        if isinstance(atom, Test):
            column = table.columns.get(atom.attribute)
            if isinstance(column, Nominal):
                values = int(np.count_nonzero(column.counts))
                bits += min(breadth(atom) * log2(values), values - 1, len(table)) if values > 2 else 0
            else:
                bits += log2(len(table)) / 2
    return bits
