"""The rule learner, with a genetic search in the place of its own."""

from functools import partial
from typing import ClassVar

from conceptlearn.core.errors import InputError
from conceptlearn.learners.genetic.evolution import Evolution
from conceptlearn.learners.rules.induction import SearchFactory
from conceptlearn.learners.rules.learner import Rules


class Genetic(Rules):
    method = "genetic"
    options: ClassVar = {"population": 40, "generations": 150}

    def check_options(self) -> None:
        if self.chosen["population"] < 2 or self.chosen["generations"] < 1:
            raise InputError("a genetic search needs a 'population' of 2 or more, and 1 or more 'generations'")

    @property
    def search(self) -> SearchFactory:
        population, generations = self.chosen["population"], self.chosen["generations"]
        return partial(Evolution, seed=self.seed, population=population, generations=generations)
