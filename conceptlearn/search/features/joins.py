"""Hypotheses as a few sentences joined by `and` or by `or`, found by a beam search on bitsets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.search.features.levels import Words
from conceptlearn.search.features.prices import PRICES
from conceptlearn.search.features.tuning import TUNING

MAX_EXAMPLES = 64
"""The labelled examples fit into the first word of a bitset."""
_NO_PART = -1
_HOPELESS = 1 << 40


@dataclass(frozen=True)
class Evidence:
    """How well a hypothesis accounts for the examples, in bits, from the scenes of which it holds."""

    positives: np.uint64
    negatives: np.uint64
    error_price: int

    def missed(self, truths: Words) -> Ints:
        return _count(~truths[..., 0] & self.positives)

    def admitted(self, truths: Words) -> Ints:
        return _count(truths[..., 0] & self.negatives)

    def surprise(self, truths: Words) -> Ints:
        return self.error_price * (self.missed(truths) + self.admitted(truths))


class Joins(NamedTuple):
    """A row for each hypothesis."""

    parts: Ints
    """Its sentences, and then `_NO_PART`."""
    is_disjunction: Mask
    costs: Ints
    truths: Words
    scores: Ints
    """Its cost and the surprise of the examples: its posterior weight is 2 to the minus this."""

    def take(self, rows: Ints) -> "Joins":
        return Joins._make(column[rows] for column in self)

    def sentences(self, at: int) -> list[int]:
        return sorted(part for part in self.parts[at].tolist() if part != _NO_PART)


def good_joins(costs: Ints, truths: Words, evidence: Evidence) -> Joins:
    """The best first. Of those that agree on every scene, only the best is kept."""
    parts = np.full((len(costs), TUNING.max_parts), _NO_PART)
    parts[:, 0] = np.arange(len(costs))
    singles = Joins(parts, np.zeros(len(costs), bool), costs, truths, costs + evidence.surprise(truths))
    singles = singles.take(np.argsort(costs, kind="stable"))
    singles = singles.take(_firsts(singles.truths))
    found = [singles]
    for is_disjunction in False, True:
        found += _joined(singles, evidence, is_disjunction, min(it.scores.min(initial=_HOPELESS) for it in found))
    joins = Joins(*map(np.concatenate, zip(*found, strict=True)))
    good = np.flatnonzero(joins.scores <= joins.scores.min(initial=_HOPELESS) + TUNING.join_margin)
    joins = joins.take(good[np.argsort(joins.scores[good], kind="stable")])
    return joins.take(_firsts(joins.truths))


def _joined(singles: Joins, evidence: Evidence, is_disjunction: bool, best: int) -> list[Joins]:
    operation, price = (np.bitwise_or, PRICES.either) if is_disjunction else (np.bitwise_and, PRICES.both)
    lasting, curable = (evidence.admitted, evidence.missed) if is_disjunction else (evidence.missed, evidence.admitted)

    def most_promising(joins: Joins, per_error: float, size: int) -> Joins:
        """Errors that a further part could cure are counted at a lower price."""
        promise = joins.scores - (evidence.error_price - per_error) * curable(joins.truths)
        return joins.take(np.argsort(promise, kind="stable")[:size])

    pool = most_promising(singles, TUNING.bits_an_error, TUNING.candidates)
    pool = pool.take(np.flatnonzero(pool.costs + evidence.error_price * lasting(pool.truths) < 2 * TUNING.max_cost))
    beam, found = pool, []
    rows, columns = np.triu_indices(len(pool.costs), 1)
    for size in range(1, TUNING.max_parts):
        truths, costs = (
            operation(beam.truths[rows], pool.truths[columns]),
            beam.costs[rows] + pool.costs[columns] + price,
        )
        scores = costs + evidence.surprise(truths)
        best, errors = scores.min(initial=best), curable(truths)
        promise = scores - (evidence.error_price - 2 * TUNING.bits_an_error) * errors
        hopeful = np.flatnonzero((errors > 0) & (scores - evidence.error_price * errors + price < best))
        hopeful = hopeful[np.argsort(promise[hopeful], kind="stable")[: 8 * TUNING.width]]
        hopeful = hopeful[_firsts(truths[hopeful, :1])[: TUNING.width]]
        kept = np.append(hopeful, np.flatnonzero(scores <= best + TUNING.join_margin))
        parts = beam.parts[rows[kept]]
        parts[:, size] = pool.parts[columns[kept], 0]
        found.append(Joins(parts, np.full(len(kept), is_disjunction), costs[kept], truths[kept], scores[kept]))
        beam = found[-1].take(np.arange(len(hopeful)))
        rows, columns = np.indices((len(hopeful), len(pool.costs))).reshape(2, -1)
    return found


def _count(words: Words) -> Ints:
    return np.bitwise_count(words).astype(np.int64)


def _firsts(truths: Words) -> Ints:
    """The first of each set of equal rows, in order."""
    keys = np.ascontiguousarray(truths).view(f"V{8 * truths.shape[1]}").ravel()
    return np.sort(np.unique(keys, return_index=True)[1])
