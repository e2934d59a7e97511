"""The genetic operators. A rule is the numbers of its parts, and a rule set is its rules in order."""

from collections.abc import Iterable
from random import Random

import numpy as np

from conceptlearn.learners.rules.combine import Body, Combiner
from conceptlearn.learners.rules.components import Bits
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.matching.arrays import Ints

RuleSet = tuple[Body, ...]

_DRAWN = 64
"""The parts that compete to be added. A single random one hardly ever helps among thousands."""

_MAX_NEW_RULE_LENGTH = 6


class Breeder:
    def __init__(self, assembler: Combiner, language: LanguageBias, seed: int) -> None:
        self.assembler, self.language, self.parts = assembler, language, assembler.parts
        self.random = Random(seed)
        self._draws = np.random.default_rng(self.random.getrandbits(64))

    def crossover(self, one: RuleSet, other: RuleSet) -> RuleSet:
        """The rules that the parents share, and each of the others by the toss of a coin."""
        shared = set(one) & set(other)
        return self._rule_set(body for body in (*one, *other) if body in shared or self.random.random() < 0.5)

    def mutated(self, rules: RuleSet) -> RuleSet:
        if not rules or self.random.random() < 0.3:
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
        assembler, within = self.assembler, self._left_by(rules)
        missed = np.flatnonzero(self.parts.unpacked(within & assembler.classes[0]))
        if not len(missed):
            return rules
        word, bit = divmod(int(self._draws.choice(missed)), 64)
        fitting = np.flatnonzero(self.parts.covers[word] >> np.uint64(bit) & np.uint64(1))
        body: Body = ()
        for _ in range(self.random.randint(2, _MAX_NEW_RULE_LENGTH)):
            before, body = body, self._with_condition(body, within, fitting)
            if body == before:
                break
        return self._rule_set([*rules, body])

    def _with_condition(self, body: Body, within: Bits, numbers: Ints | None = None) -> Body:
        """With the one of a few drawn parts that gains most information, if any does."""
        assembler, parts, members = self.assembler, self.parts, list(body)
        numbers = np.arange(len(parts)) if numbers is None else numbers
        if len(numbers) > _DRAWN:
            # Half the draws favour the early parts, which are the short ones.
            places = self._draws.random(_DRAWN) ** np.resize([1, 3], _DRAWN)
            numbers = numbers[(places * len(numbers)).astype(np.int64)]
        numbers = numbers[
            ~parts.is_twin[numbers]
            & (parts.sizes[numbers] <= self.language.most_conditions - parts.sizes[members].sum())
            & (parts.variables[numbers] <= self.language.most_variables - parts.variables[members].sum())
        ]
        assembler.note(body)
        covers = np.column_stack([assembler.everything, parts.covers[:, numbers]])
        found, false_positives, strangers = assembler.counts(covers, within & assembler.pool[body][0])
        odds = np.log2((found + 0.5) / (found + false_positives + strangers + 1))
        gains = (found * (odds - odds[0]))[1:]
        if not (gains > 0).any():
            return body
        best = np.where(gains > 0, gains - parts.bits[numbers], -np.inf).argmax()
        return tuple(sorted({*body, int(numbers[best])}))

    def _without_condition(self, body: Body) -> Body:
        at = self.random.randrange(len(body) or 1)
        return body[:at] + body[at + 1 :]

    def _left_by(self, rules: RuleSet) -> Bits:
        return self.assembler.everything & ~self.assembler.union(rules)

    def _rule_set(self, bodies: Iterable[Body]) -> RuleSet:
        rules = tuple(sorted(set(bodies))[: self.assembler.most_rules])
        for body in rules:
            self.assembler.note(body)
        return rules
