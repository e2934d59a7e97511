"""The rule learner, with a genetic search in the place of its own."""

from collections.abc import Sequence
from typing import ClassVar

from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.learners.base import Start
from conceptlearn.learners.genetic.evolution import Evolution
from conceptlearn.learners.rules.learner import Rules
from conceptlearn.learners.rules.search import RuleSearch
from conceptlearn.search.trace import Step


class Genetic(Rules):
    method = "genetic"
    takes_classes = False
    options: ClassVar = {"population": 40, "generations": 150}

    def __init__(self, start: Start) -> None:
        super().__init__(start)
        if self.chosen["population"] < 2 or self.chosen["generations"] < 1:
            raise InputError("a genetic search needs a 'population' of 2 or more, and 1 or more 'generations'")
        self._history: list[str] = []

    def _learned(self, examples: Sequence[Example], rules: list[Rule]) -> tuple[list[Rule], list[Step]]:
        self._history = []
        found, steps = super()._learned(examples, rules)
        return found, [*(Step("generation", None, line) for line in self._history), *steps]

    def _search_on(self, examples: Sequence[Example], positives: int) -> RuleSearch:
        search = super()._search_on(examples, positives)
        evolution = Evolution(search, self.seed, self.chosen["population"], self.chosen["generations"])
        self._history = evolution.history
        return evolution
