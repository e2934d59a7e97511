"""The genetic operators. A rule is the numbers of its components, and a rule set is its rules in order."""

from collections.abc import Iterable
from random import Random

import numpy as np

from conceptlearn.learners.genetic.tuning import GeneticTuning
from conceptlearn.learners.rules.combine import Body, Combiner
from conceptlearn.learners.rules.components import Bitset
from conceptlearn.matching.arrays import Ints

RuleSet = tuple[Body, ...]


class Breeder:
    def __init__(self, combiner: Combiner, tuning: GeneticTuning, seed: int) -> None:
        self.combiner, self.tuning, self.components = combiner, tuning, combiner.components
        self.random = Random(seed)
        self._draws = np.random.default_rng(self.random.getrandbits(64))

    def crossover(self, one: RuleSet, other: RuleSet) -> RuleSet:
        """The rules that the parents share, and each of the others by the toss of a coin."""
        shared = set(one) & set(other)
        return self._rule_set(body for body in (*one, *other) if body in shared or self.random.random() < 0.5)

    def mutated(self, rules: RuleSet) -> RuleSet:
        if not rules or self.random.random() < self.tuning.new_rule:
            return self.with_new_rule(rules)
        at = self.random.randrange(len(rules))
        body, others = rules[at], rules[:at] + rules[at + 1 :]
        match self.random.choice(["add", "drop", "exchange", "exchange", "drop rule", "exchange rule"]):
            case "add":
                return self._rule_set([*others, self._with_condition(body, self._left_by(others))])
            case "drop":
                return self._rule_set([*others, self._without_condition(body)])
            case "exchange":
                shorter = self._without_condition(body)
                return self._rule_set([*others, self._with_condition(shorter, self._left_by(others))])
            case "drop rule":
                return others
        return self.with_new_rule(others)

    def with_new_rule(self, rules: RuleSet) -> RuleSet:
        """One more rule, grown round a missed positive, since a rule of one random condition would die at once."""
        combiner, within = self.combiner, self._left_by(rules)
        missed = np.flatnonzero(self.components.unpacked(within & combiner.classes[0]))
        if not len(missed):
            return rules
        word, bit = divmod(int(self._draws.choice(missed)), 64)
        fitting = np.flatnonzero(self.components.covers[word] >> np.uint64(bit) & np.uint64(1))
        body: Body = ()
        for _ in range(self.random.randint(2, self.tuning.max_new_rule_length)):
            before, body = body, self._with_condition(body, within, fitting)
            if body == before:
                break
        return self._rule_set([*rules, body])

    def _with_condition(self, body: Body, within: Bitset, numbers: Ints | None = None) -> Body:
        """With the one of a few drawn components that gains most information, if any does."""
        combiner, components, members = self.combiner, self.components, list(body)
        numbers = np.arange(len(components)) if numbers is None else numbers
        if len(numbers) > (drawn := self.tuning.drawn):
            # Half the draws favour the early components, which are the short ones.
            places = self._draws.random(drawn) ** np.resize([1, 3], drawn)
            numbers = numbers[(places * len(numbers)).astype(np.int64)]
        numbers = numbers[
            ~components.is_redundant[numbers]
            & (components.sizes[numbers] <= combiner.shape.max_conditions - components.sizes[members].sum())
            & (components.variables[numbers] <= combiner.shape.max_variables - components.variables[members].sum())
        ]
        combiner.add_to_pool(body)
        covers = np.column_stack([combiner.everything, components.covers[:, numbers]])
        true_positives, false_positives, unlabelled = combiner.counts(covers, within & combiner.pool[body][0])
        odds = np.log2((true_positives + 0.5) / (true_positives + false_positives + unlabelled + 1))
        gains = (true_positives * (odds - odds[0]))[1:]
        if not (gains > 0).any():
            return body
        best = np.where(gains > 0, gains - components.bits[numbers], -np.inf).argmax()
        return tuple(sorted({*body, int(numbers[best])}))

    def _without_condition(self, body: Body) -> Body:
        at = self.random.randrange(len(body) or 1)
        return body[:at] + body[at + 1 :]

    def _left_by(self, rules: RuleSet) -> Bitset:
        return self.combiner.everything & ~self.combiner.union(rules)

    def _rule_set(self, bodies: Iterable[Body]) -> RuleSet:
        rules = tuple(sorted(set(bodies))[: self.combiner.max_rules])
        for body in rules:
            self.combiner.add_to_pool(body)
        return rules
