"""A learner whose definition is rules. It holds its examples while it runs, but a saved model has none."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from conceptlearn.core.conditions import Condition, size
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.learners.base import Learner, Start
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.search.trace import Step


class RuleLearner(Learner):
    saves_examples = False

    def __init__(self, start: Start) -> None:
        super().__init__(start)
        self._rules = list(start.rules)
        self._start = [] if start.is_whole else self._rules
        self._noted: set[str] = set()

    @abstractmethod
    def _learned(self, examples: Sequence[Example], rules: list[Rule]) -> tuple[list[Rule], list[Step]]:
        """The rules for the examples, going on from those that the model was loaded with; and the story."""

    @property
    def rules(self) -> list[Rule]:
        self.refit()
        return self._rules

    @property
    def is_whole(self) -> bool:
        return not self._start

    def _descriptions(self) -> list[Description]:
        return [rule.description for rule in self._rules if rule.name == self.concept]

    def undecided(self, index: Index) -> Mask:
        return np.zeros(index.size, bool)

    @property
    def conditions(self) -> list[Condition]:
        return [condition for rule in self.printed for condition in rule.body]

    @property
    def size(self) -> int:
        return sum(1 + size(rule.body) for rule in self.printed)

    def _keep_all(self, examples: Sequence[Example]) -> None:
        """Many examples are kept as they came, since hashing them all would cost more than the search."""
        if self.count or not examples or (not isinstance(examples, Table) and len({len(e.args) for e in examples}) > 1):
            return super()._keep_all(examples)
        self._unlisted, self._is_fitted = examples, False

    def _settled(self) -> list[Block]:
        self._rules = self._learned(self._unlisted or list(self.examples), list(self._start))[0]
        return []

    def _tell(self, examples: Sequence[Example]) -> None:
        new = {id(example) for example in examples if self._keep(example)}
        self._rules, steps = self._learned(list(self.examples), list(self._start))
        self.trace += [step for step in steps if step.example is None or id(step.example) in new]
        self._is_fitted = True

    def _step(self, example: Example) -> list[Step]:
        if self._agrees(example):
            return [Step("no change", example, "the rules agree with it")]
        before, (self._rules, steps) = self._rules, self._learned(list(self.examples), list(self._start))
        self._is_fitted = True
        told = [step for step in steps if step.example in (None, example)]
        text = "\n".join(map(str, self._rules))
        return told or [
            Step("no change", example, "the rules stand") if before == self._rules else Step("search", example, text)
        ]

    def _agrees(self, example: Example) -> bool:
        was_fitted, self._is_fitted = self._is_fitted, True
        verdict = self.verdicts(self._index_of(example), np.ones(1, bool))[0]
        self._is_fitted = was_fitted
        return verdict.answer == "no" if not example.label else verdict.answer == "yes" and self._is_by_rule(example)

    def _is_by_rule(self, example: Example) -> bool:
        return bool(derived_by(self._index_of(example), [rule for rule in self._rules if rule.name == self.concept])[0])

    def _index_of(self, example: Example) -> Index:
        was_fitted, self._is_fitted = self._is_fitted, True
        rules, self._is_fitted = self.as_background, was_fitted
        return indexed([example], replace(self.background, rules=(*self.background.rules, *rules)))

    def _note(self, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            self.notes.append(text)

    def __str__(self) -> str:
        return "\n".join(map(str, self.printed)) or f"# No rule for {self.concept} was found."
