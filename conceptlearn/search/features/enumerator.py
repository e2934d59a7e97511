"""Listing sets and sentences, one cost at a time, until a limit of work."""

from collections.abc import Iterable

import numpy as np

from conceptlearn.matching.arrays import Ints
from conceptlearn.search.features.levels import Batch, Syntax, Words, packed
from conceptlearn.search.features.phrases import SentencePhrase
from conceptlearn.search.features.sentences import Sentences
from conceptlearn.search.features.sets import Sets
from conceptlearn.search.features.universe import Universe

_WORK_A_BATCH = 8_000
_WORK_A_FEATURE = 100
_MAX_PLAIN_COST = 9


class Enumerator:
    """Work is counted in cells of a matrix of values."""

    def __init__(self, universe: Universe, max_work: int) -> None:
        self.universe, self.max_work, self.work = universe, max_work, 0
        self.sets = Sets(universe)
        self.sentences = Sentences(self.sets)
        self.sentences.add_level([])
        self.costs: Ints = np.zeros(0, np.int64)
        self.truths: Words = packed(np.zeros((universe.index.size, 0), bool))
        """For each sentence, its cost and the scenes in which it holds."""

    @property
    def reach(self) -> int:
        """The cost of the dearest sentences so far."""
        return len(self.sentences.levels) - 1

    @property
    def is_spent(self) -> bool:
        return self.work >= self.max_work

    def deepen(self) -> None:
        """Add the sentences of the next cost. Those that the work does not suffice for are left out."""
        cost = self.reach + 1
        self.sets.plain.add_level(self.sets.primitives(cost - 1) if cost <= _MAX_PLAIN_COST else ())
        self.sets.add_level(self._afforded(self.sets.candidates(cost - 1), self.max_work))
        self.sentences.add_level(self._afforded(self.sentences.candidates(cost), self.max_work * 5 // 4))
        level = self.sentences[cost]
        self.costs = np.append(self.costs, np.full(level.width, cost))
        self.truths = np.vstack([self.truths, packed(level.values)])

    def phrase(self, sentence: int) -> SentencePhrase:
        cost = int(self.costs[sentence])
        return self.sentences[cost].syntax(sentence - int(self.costs.searchsorted(cost)))

    def _afforded(self, batches: Iterable[Batch[Syntax]], limit: int) -> Iterable[Batch[Syntax]]:
        for batch in batches:
            yield batch
            self.work += _WORK_A_BATCH + batch.values.size + _WORK_A_FEATURE * batch.width
            if self.work >= limit:
                return
