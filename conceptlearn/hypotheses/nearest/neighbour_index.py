"""The kept examples, ready to be asked which of them are nearest to others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.attribute_value import are_rows, as_table
from conceptlearn.core.background import Background
from conceptlearn.core.columns import Column, Numeric
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT
from conceptlearn.hypotheses.nearest.rows import Rows
from conceptlearn.hypotheses.nearest.tuning import tune
from conceptlearn.hypotheses.nearest.votes import Neighbours
from conceptlearn.matching.arrays import Ints
from conceptlearn.matching.index import Index

_MIN_SCENES_TO_VOTE = 40
_SCENES_VOTING = 5


class NeighbourIndex:
    """`outcomes` are numbers, or places in `classes`. `count` is how many neighbours vote."""

    def __init__(self, examples: Sequence[Example], outcome: Column, background: Background, count: int) -> None:
        self.examples, self.background = examples, background
        self.classes: list[str] = []
        self.outcomes: NDArray[Any] = outcome.as_array()
        if not isinstance(outcome, Numeric):
            # The commonest class comes first, and so wins a tie that distance does not break.
            names, codes, counts = np.unique(self.outcomes.astype(str), return_inverse=True, return_counts=True)
            order = np.argsort(-counts, kind="stable")
            self.classes, self.outcomes = names[order].tolist(), np.argsort(order)[codes]
        self.rows = Rows(self._table(examples).columns, len(examples)) if are_rows(examples) else None
        if self.rows is None:
            from conceptlearn.hypotheses.nearest.scenes import Scenes

            self.scenes = Scenes(examples, background)
            count = count or (_SCENES_VOTING if len(examples) >= _MIN_SCENES_TO_VOTE else 1)
            self.limits: list[str] = []
        else:
            count, self.limits = tune(self.rows, self.outcomes, min(count, len(examples)))
        self.count = min(count, len(examples))

    def neighbours(self, index: Index, asked: Ints) -> Iterator[tuple[Ints, Neighbours]]:
        """Some of the asked examples at a time, with their neighbours."""
        if not len(asked):
            return
        if self.rows is None:
            examples = [index.examples[at] for at in asked.tolist()]
            yield asked, self.scenes.neighbours(examples, index.background, self.count)
        else:
            cells = self.rows.read(self._table(index.examples).columns, index.size)
            yield from self.rows.neighbours(cells, asked, self.count)

    def predictions(self, found: Neighbours) -> NDArray[Any]:
        votes = found.vote(self.outcomes)
        return np.array(self.classes, object)[votes] if self.classes else votes

    def _table(self, examples: Sequence[Example]) -> Table:
        """Of a scene, only its own attributes."""
        if isinstance(examples, Table):
            return examples
        rows = [replace(e, facts=tuple(f for f in e.facts if len(f.args) == 2 and f.args[0] == IT)) for e in examples]
        return as_table([rows], self.examples[0].concept, self.background)
