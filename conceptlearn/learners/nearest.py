"""The nearest-neighbour learner (Cover and Hart 1967). Its examples are its model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.attribute_value import NO, YES, are_rows, as_table, with_outcome
from conceptlearn.core.background import Background
from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.conditions import Condition, Link
from conceptlearn.core.decision import Decision
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, Term, Variable, number, spell
from conceptlearn.core.verdict import Verdict
from conceptlearn.hypotheses.nearest.memory import Memory
from conceptlearn.learners.base import Start
from conceptlearn.learners.decision_learner import DecisionLearner, of_one_arity
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.decisions import answer_for
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

_MAX_NAMED = 5


class Nearest(DecisionLearner):
    """A table's row is kept with its class or number as one more attribute, named after the target."""

    method = "nearest"
    saves_examples = True
    can_thin = False
    prints_definition = False
    takes_numbers = True
    options: ClassVar = {"neighbours": 0}

    def __init__(self, start: Start) -> None:
        super().__init__(start)
        self._decisions = []
        if self.chosen["neighbours"] < 0:
            raise InputError("the option 'neighbours' is 1 or more, or 0 to have it chosen")
        self._memory: Memory | None = None
        self._is_fitted = False

    @property
    def examples(self) -> dict[Example, None]:
        return dict.fromkeys(with_outcome(example) for batch in self._batches for example in batch)

    @property
    def kept(self) -> Sequence[Example]:
        """Saved rows lead back to a table, which is where other methods look for their classes."""
        if self.target is None or isinstance(super().kept, Table):
            return super().kept
        examples = list(map(replace, self.examples))
        if examples and are_rows(examples):
            table = as_table([examples], self.concept, self.background)
            table = table.aimed(self.concept, self._column(examples), self.target.positive)
            for at, example in enumerate(examples):
                object.__setattr__(example, "origin", (table, at))
        return examples

    @property
    def memory(self) -> Memory | None:
        self.refit()
        return self._memory

    @property
    def conditions(self) -> list[Condition]:
        axes = self.memory.rows.axes if self.memory and self.memory.rows else []
        return [Link(axis.name, (IT, Variable("value"))) for axis in axes]

    @property
    def size(self) -> int:
        return len(self.memory.examples) if self.memory else 0

    def report(self) -> dict[str, object]:
        return {"neighbours": self.memory.count if self.memory else 0}

    def learn(self, examples: Sequence[Example], background: Background, budget: Budget, trace: bool) -> None:
        with self._undone_on_error():
            self._add(examples, background)
            of_one_arity([e for batch in self._batches for e in (batch[:1] if isinstance(batch, Table) else batch)])
            self.trace += [Step("keep", None, f"{len(examples):,} examples, each with its label")] * trace
            if memory := self.memory:
                for sentence in memory.scenes.limits(memory.count) if memory.rows is None else memory.limits:
                    budget.cut_short(sentence)

    def _observed(self, example: Example, background: Background) -> list[Step]:
        with self._undone_on_error():
            kept = self.examples
            self._add([example], background)
            of_one_arity([*list(kept)[:1], example])
            said, is_new = spell(self._outcome(with_outcome(example))), with_outcome(example) not in kept
            self._batches = ([*kept, *[with_outcome(example)] * is_new],)
            step = (
                Step("keep", example, f"as {said}") if is_new else Step("no change", example, "it has been seen before")
            )
            self.trace.append(step)
            return [step]

    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]:
        if (memory := self.memory) is None:
            return super().outcomes(index, among)
        found = np.full(index.size, None, object) if memory.classes else np.full(index.size, np.nan)
        for batch, near in memory.neighbours(index, np.arange(index.size) if among is None else np.flatnonzero(among)):
            found[batch] = memory.predictions(near)
        return found

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        if (memory := self.memory) is None:
            return {}
        found, names = {}, _Names(memory.examples)
        for batch, near in memory.neighbours(index, np.flatnonzero(among)):
            ends = np.flatnonzero(np.diff(near.asked)) + 1
            voters = zip(np.split(near.kept, ends), np.split(near.distances, ends), strict=True)
            for at, said, voted in zip(batch.tolist(), memory.predictions(near).tolist(), voters, strict=True):
                value = said if memory.classes else number(said)
                found[at] = Verdict(answer_for(value, self.aim), value, _reason(memory, names, value, *voted))
        return found

    def _decided(self, table: Table) -> list[Decision]:
        return []

    def _settled(self) -> list[Block]:
        kept = super().kept
        if isinstance(kept, Table) and kept.outcome is not None:
            self._memory = Memory(kept, kept.outcome, self.background, self.chosen["neighbours"])
        elif examples := list(self.examples):
            self._memory = Memory(examples, self._column(examples), self.background, self.chosen["neighbours"])
        else:
            self._memory = None
        return []

    def _column(self, examples: Sequence[Example]) -> Column:
        outcomes = list(map(self._outcome, examples))
        if not self.aim.classes and all(isinstance(outcome, int | float) for outcome in outcomes):
            return Numeric(np.array(outcomes, float))
        names, codes = np.unique(list(map(str, outcomes)), return_inverse=True)
        return Nominal(tuple(names.tolist()), codes.astype(np.int32))

    def _outcome(self, example: Example) -> Term:
        for name, args in example.facts if self.target or example.own_name else ():
            if name == self.concept and len(args) == 2 and args[0] == IT:
                return args[1]
        if self.aim.positive is None:
            message = f"{example.name} needs a value for {self.concept}, as in [{spell_name(self.concept)} = …]"
            raise InputError(message, example.place)
        others = (name for name in self.aim.classes if name != self.aim.positive)
        return (self.aim.positive or YES) if example.label else next(others, NO)

    def __str__(self) -> str:
        if (memory := self.memory) is None:
            return super().__str__()
        nearest = "the nearest" if memory.count == 1 else f"the {memory.count} nearest"
        lines = [
            f"# {spell_name(self.concept)} goes by {nearest} of the examples kept: {len(memory.examples):,} in all."
        ]
        if memory.rows and (memory.rows.weights != 1).any():
            heaviest = (
                memory.rows.axes[at].name for at in np.argsort(-memory.rows.weights, kind="stable")[:_MAX_NAMED]
            )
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


def _reason(memory: Memory, names: _Names, value: Term, kept: Ints, distances: Floats) -> str:
    said = [memory.classes[it] if memory.classes else number(it) for it in memory.outcomes[kept].tolist()]
    shown = zip(kept[:_MAX_NAMED].tolist(), said, distances.tolist(), strict=False)
    listed = ", ".join(f"{names[at]} ({spell(own)}, at distance {distance:.3g})" for at, own, distance in shown)
    listed += f" and {len(kept) - _MAX_NAMED} more" * (len(kept) > _MAX_NAMED)
    if len(kept) == 1:
        return f"the nearest example is {listed}"
    if not memory.classes:
        return f"it is the mean of the {len(kept)} nearest examples: {listed}"
    return f"{said.count(value)} of the {len(kept)} nearest examples say {spell(value)}: {listed}"
