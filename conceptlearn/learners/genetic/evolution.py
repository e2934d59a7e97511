"""The generations: after GABIL (De Jong, Spears and Gordon 1993), with description length as the fitness."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from conceptlearn.learners.genetic.operators import Breeder, RuleSet
from conceptlearn.learners.rules.combine import Program
from conceptlearn.learners.rules.search import RuleSearch
from conceptlearn.search.trace import Step

_CROSSOVER = 0.4
_PATIENCE = 25
_GENERATIONS_A_GROWTH = 4
_PARTS_A_GROWTH = 8


class Evolution(RuleSearch):
    """Takes over from a search that has not begun. `steps` has one for each generation."""

    def __init__(self, search: RuleSearch, seed: int, population: int, generations: int) -> None:
        vars(self).update(vars(search))
        self.breeder = Breeder(self.assembler, self.language, seed)
        self.population, self.generations = population, generations

    def run(self, most_work: int = 0) -> None:
        """With a time limit, the clock bounds the gene pool in place of the count of work."""
        limit = most_work or (np.inf if self.budget.is_timed else self.language.effort.work)
        self._evolve(limit)
        if self.errors and self._work >= limit:
            self.budget.cut_short("The gene pool stopped growing at the limit of work. With --time-limit it grows on.")

    def _evolve(self, most_work: float) -> None:
        self._expand(self.root)
        self.parts.close_round()
        if not len(self.parts):
            return
        self._grow([], most_work)
        living = self._fittest([self.best.bodies, *(self.breeder.with_new_rule(()) for _ in range(self.population))])
        idle = 0
        for generation in range(1, self.generations + 1):
            children = [self._child(living) for _ in range(self.population)]
            living = self._fittest([*(program.bodies for program in living), *children])
            idle, self.best = 0 if living[0].bits < self.best.bits - 1e-6 else idle + 1, living[0]
            self._record(generation)
            if idle >= (_PATIENCE if self.errors else _PATIENCE // 2) or self.budget.is_spent:
                return
            if generation % _GENERATIONS_A_GROWTH == 0:
                self._grow(living, most_work)
        if self.errors and idle < _GENERATIONS_A_GROWTH:
            self.budget.cut_short(
                f"The population was still improving after {self.generations} generations. "
                "--set generations=N allows more."
            )

    def _child(self, living: list[Program]) -> RuleSet:
        """Each parent wins a tournament of two: the living are in order of fitness."""
        random = self.breeder.random
        one, other = (living[min(random.choices(range(len(living)), k=2))].bodies for _ in range(2))
        return self.breeder.mutated(self.breeder.crossover(one, other) if random.random() < _CROSSOVER else one)

    def _fittest(self, rule_sets: Iterable[RuleSet]) -> list[Program]:
        """Of those that cover the same examples only the shortest lives, which keeps the population varied."""
        assembler, rivals = self.assembler, list(dict.fromkeys(rule_sets))
        covers = np.array([assembler.union(rules) for rules in rivals])
        errors = self.scorer.error_bits(*assembler.counts(covers.T, assembler.everything)).tolist()
        programs = [
            Program(bits + sum(assembler.pool[body][1] for body in rules), rules)
            for bits, rules in zip(errors, rivals, strict=True)
        ]
        kinds: dict[bytes, Program] = {}
        for at in sorted(range(len(programs)), key=programs.__getitem__):
            kinds.setdefault(covers[at].tobytes(), programs[at])
        return list(kinds.values())[: self.population]

    def _grow(self, living: list[Program], most_work: float) -> None:
        """Add to the gene pool: longer forms of the parts that the fittest use, and of the shortest unused ones."""
        bodies = [body for program in living for body in program.bodies]
        used = dict.fromkeys(it for body in bodies for it in [*combinations(body, 1), *combinations(body, 2)])
        fresh = [numbers for numbers in used if numbers not in self._expanded and self._can_grow(numbers)]
        for numbers in [*fresh[:_PARTS_A_GROWTH], *self._openings(_PARTS_A_GROWTH)]:
            if numbers not in self._expanded and self._work < most_work and not self.budget.is_spent:
                self._expanded.add(numbers)
                self._expand(self.parts[numbers[0]] if len(numbers) == 1 else self._together(*numbers))
        self.parts.close_round()

    def _record(self, generation: int) -> None:
        rules, errors = len(self.best.bodies), self.errors
        counts = f"{rules} rule{'s' * (rules != 1)} and {errors} error{'s' * (errors != 1)}"
        text = f"no. {generation}, whose fittest has {counts}, in {self.best.bits:.1f} bits"
        self.steps.append(Step("generation", None, text))
        self.budget.tell(f"generation {generation}: {counts}")
