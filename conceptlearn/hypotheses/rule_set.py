"""A logic program: the concept's rules, followed by those of any invented predicates."""

from collections.abc import Sequence
from dataclasses import dataclass

from conceptlearn.core.conditions import Condition, size
from conceptlearn.core.definitions import Rule
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses import own_facts
from conceptlearn.hypotheses.base import Hypothesis, RowTests, Statements
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index


@dataclass(frozen=True, eq=False)
class RuleSet(Hypothesis):
    rules: Sequence[Rule]

    @property
    def statements(self) -> Statements:
        return Statements(rules=self.rules)

    @property
    def own_rules(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.name == self.concept]

    @property
    def conditions(self) -> list[Condition]:
        return [condition for rule in self.printed_rules for condition in rule.body]

    @property
    def size(self) -> int:
        return sum(1 + size(rule.body) for rule in self.printed_rules)

    @property
    def as_background(self) -> Sequence[Rule]:
        return self.rules

    def predict(self, index: Index, among: Mask | None) -> Mask:
        return own_facts.predictions(index, self.own_rules, among)

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        return own_facts.verdicts(index, self.own_rules, among)

    def as_rules(self, vocabulary: Vocabulary) -> list[Rule]:
        return list(self.rules)

    def as_row_tests(self) -> RowTests:
        return RowTests([rule.body for rule in self.rules], possibly=False)

    def __str__(self) -> str:
        return "\n".join(map(str, self.printed_rules)) or f"# No rule for {self.concept} was found."
