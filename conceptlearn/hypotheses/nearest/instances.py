"""The hypothesis of instance-based learning: the training examples themselves, of which the nearest vote."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import Condition, Link
from conceptlearn.core.example import Example
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, Term, Variable, number, spell
from conceptlearn.core.verdict import Verdict
from conceptlearn.hypotheses.base import Statements
from conceptlearn.hypotheses.decision import Classifier
from conceptlearn.hypotheses.nearest.neighbour_index import NeighbourIndex
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.decisions import answer_for
from conceptlearn.matching.index import Index

_MAX_NAMED = 5


@dataclass(frozen=True, eq=False)
class Instances(Classifier):
    memory: NeighbourIndex

    is_summarized = True

    @property
    def statements(self) -> Statements:
        """There are none, since the model saves the examples."""
        return Statements()

    @property
    def conditions(self) -> list[Condition]:
        axes = self.memory.rows.axes if self.memory.rows else []
        return [Link(axis.name, (IT, Variable("value"))) for axis in axes]

    @property
    def size(self) -> int:
        return len(self.memory.examples)

    def report(self) -> dict[str, object]:
        return {"neighbours": self.memory.count}

    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]:
        memory = self.memory
        outcomes = np.full(index.size, None, object) if memory.classes else np.full(index.size, np.nan)
        for batch, near in memory.neighbours(index, np.arange(index.size) if among is None else np.flatnonzero(among)):
            outcomes[batch] = memory.predictions(near)
        return outcomes

    def _class_verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        memory, classes = self.memory, self.classes
        verdicts, names = {}, _Names(memory.examples)
        for batch, near in memory.neighbours(index, np.flatnonzero(among)):
            ends = np.flatnonzero(np.diff(near.asked)) + 1
            voters = zip(np.split(near.kept, ends), np.split(near.distances, ends), strict=True)
            for at, outcome, voted in zip(batch.tolist(), memory.predictions(near).tolist(), voters, strict=True):
                value = outcome if memory.classes else number(outcome)
                verdicts[at] = Verdict(answer_for(value, classes), value, _reason(memory, names, value, *voted))
        return verdicts

    def __str__(self) -> str:
        rows, count = self.memory.rows, self.memory.count
        nearest = "the nearest" if count == 1 else f"the {count} nearest"
        lines = [f"# {spell_name(self.concept)} goes by {nearest} of the examples kept: {self.size:,} in all."]
        if rows and (rows.weights != 1).any():
            heaviest = (rows.axes[at].name for at in np.argsort(-rows.weights, kind="stable")[:_MAX_NAMED])
            lines.append(f"# The columns that count most: {', '.join(map(spell_name, heaviest))}.")
        return "\n".join(lines)


class _Names:
    """The kept examples' names, without making examples of a table's rows."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples

    def __getitem__(self, at: int) -> str:
        if not isinstance(self.examples, Table):
            return self.examples[at].name
        place = self.examples.places.of(at)
        return f"{place.file}:{place.line}"


def _reason(memory: NeighbourIndex, names: _Names, value: Term, kept: Ints, distances: Floats) -> str:
    said = [memory.classes[it] if memory.classes else number(it) for it in memory.outcomes[kept].tolist()]
    shown = zip(kept[:_MAX_NAMED].tolist(), said, distances.tolist(), strict=False)
    listed = ", ".join(f"{names[at]} ({spell(own)}, at distance {distance:.3g})" for at, own, distance in shown)
    if len(kept) > _MAX_NAMED:
        listed += f" and {len(kept) - _MAX_NAMED} more"
    if len(kept) == 1:
        return f"the nearest example is {listed}"
    if not memory.classes:
        return f"it is the mean of the {len(kept)} nearest examples: {listed}"
    return f"{said.count(value)} of the {len(kept)} nearest examples say {spell(value)}: {listed}"
