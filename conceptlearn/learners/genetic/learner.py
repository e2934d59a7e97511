"""The rule learner, with a genetic search in the place of its own."""

from functools import partial
from typing import ClassVar

from conceptlearn.core.errors import InputError
from conceptlearn.learners.base import Start
from conceptlearn.learners.genetic.evolution import Evolution
from conceptlearn.learners.rules.induction import SearchFactory
from conceptlearn.learners.rules.learner import Rules


class Genetic(Rules):
    method = "genetic"
    takes_classes = False
    options: ClassVar = {"population": 40, "generations": 150}

    def __init__(self, start: Start) -> None:
        super().__init__(start)
        if self.chosen["population"] < 2 or self.chosen["generations"] < 1:
            raise InputError("a genetic search needs a 'population' of 2 or more, and 1 or more 'generations'")

    @property
    def _search(self) -> SearchFactory:
        population, generations = self.chosen["population"], self.chosen["generations"]
        return partial(Evolution, seed=self.seed, population=population, generations=generations)
