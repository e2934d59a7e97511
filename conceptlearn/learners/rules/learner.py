"""Inductive logic programming (ILP): the learner of relational rules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from conceptlearn.core.attribute_value import examples_at
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.hypotheses.base import Statements
from conceptlearn.hypotheses.rule_set import RuleSet
from conceptlearn.learners.base import Fit, LearningTask, Tags
from conceptlearn.learners.rule_learner import RuleLearner
from conceptlearn.learners.rules import owl
from conceptlearn.learners.rules.covering import CoveringSearch
from conceptlearn.learners.rules.induction import NO_NEGATIVES, SearchFactory, induce_rules
from conceptlearn.learners.rules.pruning import readable
from conceptlearn.learners.rules.sampling import labels_of, sampled
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.search.budget import Budget


class Rules(RuleLearner):
    method = "rules"
    tags = Tags(obeys_bias=True)
    options: ClassVar[Mapping[str, Any]] = owl.OPTIONS

    @property
    def search(self) -> SearchFactory:
        return CoveringSearch

    def restore(self, task: LearningTask, saved: Statements) -> RuleSet:
        return RuleSet(task.concept, saved.rules)

    def check_resumable(self, task: LearningTask) -> None:
        if task.prior.rules:
            raise InputError(f"the rules for {task.concept} keep no examples, so learn them afresh from all the files")

    def induce(self, task: LearningTask, budget: Budget) -> Fit:
        concept, [examples] = task.concept, task.store.batches
        positive, is_for_owl = labels_of(examples), self.chosen.get("language") == "owl"
        if not positive.any():
            return Fit(RuleSet(concept, ()))
        if is_for_owl:
            owl.check_examples(concept, examples, has_negatives=not positive.all())
        if positive.all() and any(it.facts for it in examples_at(examples, np.arange(min(len(examples), 100)))):
            return Fit(RuleSet(concept, _most_specific_rules(task, examples, budget)))
        induction = induce_rules(concept, examples, task.background, budget, self.search, is_for_owl, task.is_complete)
        return Fit(RuleSet(concept, induction.rules), induction.steps, induction.notes)


def _most_specific_rules(task: LearningTask, positives: Sequence[Example], budget: Budget) -> list[Rule]:
    """Scenes give no unlabelled tuples to stand in for negatives, so the rules say all that the positives share."""
    from conceptlearn.learners.near_miss.learner import NearMiss

    sample = examples_at(positives, sampled(np.arange(len(positives))))
    blocks = NearMiss().fit_to(task.concept, sample, task.background, budget).statements.blocks
    rules = [readable(block.as_rule(block.whole)) for block in blocks]
    # A table of one class has a constant model, as it has with any other method.
    if not all(rule.body for rule in rules) and not isinstance(positives, Table):
        if not task.is_complete:
            return []  # a negative may still come
        raise NoAnswer(f"no rule for {task.concept} was found: {NO_NEGATIVES}")
    index = indexed(positives, task.background)
    counts = [int(derived_by(index, [rule]).sum()) for rule in rules]
    return [replace(rule, right=count, rows=count) for rule, count in zip(rules, counts, strict=True)]
