"""The generations: after GABIL (De Jong, Spears and Gordon 1993), with description length as the fitness."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from conceptlearn.core.definitions import Rule
from conceptlearn.learners.genetic.operators import Breeder, RuleSet
from conceptlearn.learners.genetic.tuning import GeneticTuning
from conceptlearn.learners.rules.combine import Program
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.search.trace import Step


class Evolution:
    """A `ProgramSearch` whose genes are components. The space's `steps` get one for each generation."""

    may_restart = False

    def __init__(
        self, space: SearchSpace, seed: int, population: int, generations: int, tuning: GeneticTuning | None = None
    ) -> None:
        self.space, self.tuning = space, tuning or GeneticTuning()
        self.breeder = Breeder(space.combiner, self.tuning, seed)
        self.population, self.generations = population, generations

    def run(self) -> list[Rule]:
        """With a time limit, the clock bounds the gene pool in place of the count of work."""
        space = self.space
        limit = np.inf if space.budget.is_timed else space.language.effort.work
        self._evolve(limit)
        if space.errors and space.refinement_work >= limit:
            space.budget.cut_short("The gene pool stopped growing at the limit of work. With --time-limit it grows on.")
        return space.program

    def _evolve(self, max_work: float) -> None:
        space, tuning = self.space, self.tuning
        space.refine()
        space.components.close_round()
        if not len(space.components):
            return
        self._grow([], max_work)
        founders = [self.breeder.with_new_rule(()) for _ in range(self.population)]
        survivors = self._fittest([space.best.bodies, *founders])
        idle = 0
        for generation in range(1, self.generations + 1):
            children = [self._child(survivors) for _ in range(self.population)]
            survivors = self._fittest([*(program.bodies for program in survivors), *children])
            idle, space.best = 0 if survivors[0].bits < space.best.bits - 1e-6 else idle + 1, survivors[0]
            self._record(generation)
            if idle >= (tuning.patience if space.errors else tuning.patience // 2) or space.budget.is_spent:
                return
            if generation % tuning.refinement_interval == 0:
                self._grow(survivors, max_work)
        if space.errors and idle < tuning.refinement_interval:
            space.budget.cut_short(
                f"The population was still improving after {self.generations} generations. "
                "--set generations=N allows more."
            )

    def _child(self, survivors: list[Program]) -> RuleSet:
        """Each parent wins a tournament of two: they are in order of fitness."""
        random = self.breeder.random
        one, other = (survivors[min(random.choices(range(len(survivors)), k=2))].bodies for _ in range(2))
        child = self.breeder.crossover(one, other) if random.random() < self.tuning.crossover else one
        return self.breeder.mutated(child)

    def _fittest(self, rule_sets: Iterable[RuleSet]) -> list[Program]:
        """Of those that cover the same examples only the shortest lives, which keeps the population varied."""
        combiner, rivals = self.space.combiner, list(dict.fromkeys(rule_sets))
        covers = np.array([combiner.union(rules) for rules in rivals])
        errors = self.space.scorer.error_bits(*combiner.counts(covers.T, combiner.everything)).tolist()
        programs = [
            Program(bits + sum(combiner.pool[body][1] for body in rules), rules)
            for bits, rules in zip(errors, rivals, strict=True)
        ]
        kinds: dict[bytes, Program] = {}
        for at in sorted(range(len(programs)), key=programs.__getitem__):
            kinds.setdefault(covers[at].tobytes(), programs[at])
        return list(kinds.values())[: self.population]

    def _grow(self, survivors: list[Program], max_work: float) -> None:
        """Add to the gene pool: refine the components that the fittest use, and the shortest unused ones."""
        space, tuning = self.space, self.tuning
        bodies = [body for program in survivors for body in program.bodies]
        used = dict.fromkeys(it for body in bodies for it in [*combinations(body, 1), *combinations(body, 2)])
        fresh = [numbers for numbers in used if space.can_refine(numbers)]
        for numbers in [*fresh[: tuning.refined], *space.take_unexplored(tuning.refined)]:
            if numbers not in space.refined and space.refinement_work < max_work and not space.budget.is_spent:
                space.refine(numbers)
        space.components.close_round()

    def _record(self, generation: int) -> None:
        rules, errors = len(self.space.best.bodies), self.space.errors
        counts = f"{rules} {'rule' if rules == 1 else 'rules'} and {errors} {'error' if errors == 1 else 'errors'}"
        text = f"no. {generation}, whose fittest has {counts}, in {self.space.best.bits:.1f} bits"
        self.space.steps.append(Step("generation", None, text))
        self.space.budget.tell(f"generation {generation}: {counts}")
