"""The rule learner, from examples to a counted program and the reasons for what it cannot fit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from conceptlearn.core.attribute_value import examples_at
from conceptlearn.core.background import Background
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.verdict import Verdict
from conceptlearn.hypotheses import own_facts
from conceptlearn.learners.base import Start
from conceptlearn.learners.rule_learner import RuleLearner
from conceptlearn.learners.rules import owl
from conceptlearn.learners.rules.covering import CoveringSearch
from conceptlearn.learners.rules.induction import NO_NEGATIVES, SearchFactory, induce_rules
from conceptlearn.learners.rules.pruning import readable
from conceptlearn.learners.rules.sampling import labels_of, sampled
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step


class Rules(RuleLearner):
    method = "rules"
    options: ClassVar[Mapping[str, Any]] = owl.OPTIONS
    _has_all_examples = False
    """Examples that come one by one may allow no rule yet. Only one that contradicts another is then refused."""

    @property
    def own(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.name == self.concept]

    @property
    def _is_for_owl(self) -> bool:
        return bool(self.chosen.get("language") == "owl")

    @property
    def as_background(self) -> list[Rule]:
        return self.rules

    def predictions(self, index: Index, among: Mask | None) -> Mask:
        return own_facts.predictions(index, self.own, among)

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        return own_facts.verdicts(index, self.own, among)

    def learn(self, examples: Sequence[Example], background: Background, budget: Budget, trace: bool) -> None:
        self._has_all_examples = True
        try:
            super().learn(examples, background, budget, trace)
        finally:
            self._has_all_examples = False

    def _learned(self, examples: Sequence[Example], rules: list[Rule]) -> tuple[list[Rule], list[Step]]:
        if rules:
            raise InputError(f"the rules for {self.concept} keep no examples, so learn them afresh from all the files")
        positive = labels_of(examples)
        if not positive.any():
            return [], []
        if self._is_for_owl:
            owl.check_examples(self.concept, examples, has_negatives=not positive.all())
        if positive.all() and any(
            example.facts for example in examples_at(examples, np.arange(min(len(examples), 100)))
        ):
            return self._what_they_share(examples), []
        induction = induce_rules(
            self.concept, examples, self.background, self.budget, self._search, self._is_for_owl, self._has_all_examples
        )
        for note in induction.notes:
            self._note(note)
        return induction.rules, induction.steps

    @property
    def _search(self) -> SearchFactory:
        return CoveringSearch

    def _what_they_share(self, examples: Sequence[Example]) -> list[Rule]:
        """Scenes give no unlabelled tuples to stand in for negatives, so positives give their most specific rule."""
        from conceptlearn.learners.near_miss.learner import NearMiss

        learner = NearMiss(Start(self.concept, self.background))
        learner.learn(
            examples_at(examples, sampled(np.arange(len(examples)))), self.background, self.budget, trace=False
        )
        rules = [readable(block.as_rule(block.whole)) for block in learner.blocks]
        # A table of one class has a constant model, as it has with any other method.
        if not all(rule.body for rule in rules) and not isinstance(examples, Table):
            if not self._has_all_examples:
                return []
            raise NoAnswer(f"no rule for {self.concept} was found: {NO_NEGATIVES}")
        index = indexed(examples, self.background)
        counts = [int(derived_by(index, [rule]).sum()) for rule in rules]
        return [replace(rule, right=count, rows=count) for rule, count in zip(rules, counts, strict=True)]
