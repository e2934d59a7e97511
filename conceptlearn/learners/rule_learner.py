"""The base of the learners whose hypothesis is a set of rules. A saved model of theirs keeps no examples."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from conceptlearn.core.example import Example
from conceptlearn.hypotheses.base import Hypothesis
from conceptlearn.learners.base import Fit, Learner, LearningTask
from conceptlearn.learners.example_store import LargeExampleSet
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step


class RuleLearner(Learner):
    store_type = LargeExampleSet

    @abstractmethod
    def induce(self, task: LearningTask, budget: Budget) -> Fit:
        """The rules for the task's examples, with the steps that all of those examples caused."""

    def fit(self, task: LearningTask, budget: Budget) -> Fit:
        fit, new = self.induce(task, budget), set(map(id, task.traced or ()))
        return fit._replace(steps=[step for step in fit.steps if step.example is None or id(step.example) in new])

    def update(self, task: LearningTask, current: Hypothesis, example: Example, budget: Budget) -> Fit:
        # The example may have brought rules of its own to the background.
        if _agrees(self.restore(task, current.statements._replace(settings=current.settings)), task, example):
            return Fit(current, [Step("no change", example, "the rules agree with it")], is_provisional=True)
        fit = self.induce(task, budget)
        if steps := [step for step in fit.steps if step.example in (None, example)]:
            return fit._replace(steps=steps)
        rules = fit.hypothesis.statements.rules
        if list(rules) == list(current.statements.rules):
            return fit._replace(steps=[Step("no change", example, "the rules stand")])
        return fit._replace(steps=[Step("search", example, "\n".join(map(str, rules)))])

    def is_whole(self, task: LearningTask) -> bool:
        return not task.prior.rules


def _agrees(hypothesis: Hypothesis, task: LearningTask, example: Example) -> bool:
    """Whether it says no to a negative, or derives a positive by a learned rule."""
    index = indexed([example], replace(task.background, rules=(*task.background.rules, *hypothesis.as_background)))
    answer = hypothesis.verdicts(index, np.ones(1, bool))[0].answer
    if not example.label:
        return answer == "no"
    own_rules = [rule for rule in hypothesis.statements.rules if rule.name == task.concept]
    return answer == "yes" and bool(derived_by(index, own_rules)[0])
