"""The rule learner as it meets a table: any number of classes, as one ordered list."""

from dataclasses import replace

from conceptlearn.core.bias import Bias
from conceptlearn.core.decision import spell_conjunction
from conceptlearn.core.errors import InputError
from conceptlearn.core.table import Table
from conceptlearn.hypotheses.decision import DecisionList
from conceptlearn.learners.base import Fit, LearningTask
from conceptlearn.learners.decision_learner import DecisionLearner, background_features
from conceptlearn.learners.rules.decision_list import rule_list
from conceptlearn.learners.rules.owl import OPTIONS
from conceptlearn.learners.subgroups import SizeLimits, with_subgroups
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step


class RuleList(DecisionLearner):
    method = "rules"
    tags = replace(DecisionLearner.tags, obeys_bias=True)
    options = OPTIONS

    def fit_rows(self, task: LearningTask, table: Table, budget: Budget) -> Fit:
        if self.chosen["language"] == "owl":
            raise InputError("language=owl is for a concept of one argument, and a table's rows have none")
        decision = rule_list(table, budget, background_features(task, table, budget))
        bias = task.background.bias or Bias()
        spare = None if bias.max_clauses is None else bias.max_clauses + 1 - decision.leaves
        decision, notes = with_subgroups(decision, table, budget, SizeLimits(bias.max_body, spare))
        steps = [
            Step("add-alternative", None, f"{path.leaf.value} if {spell_conjunction(path.conditions)}")
            for path in (decision.rules() if task.is_traced else ())
            if path.conditions
        ]
        return Fit(DecisionList(task.concept, task.target, [decision]), steps, notes)
