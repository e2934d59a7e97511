"""The rule learner as it meets a table: any number of classes, as one ordered list."""

from conceptlearn.core.bias import Bias
from conceptlearn.core.decision import Decision, spell_conjunction
from conceptlearn.core.errors import InputError
from conceptlearn.core.table import Table
from conceptlearn.learners.decision_learner import DecisionLearner
from conceptlearn.learners.rules.decision_list import rule_list
from conceptlearn.learners.rules.owl import OPTIONS
from conceptlearn.learners.subgroups import SizeLimits, with_subgroups
from conceptlearn.search.trace import Step


class RuleList(DecisionLearner):
    method = "rules"
    options = OPTIONS

    def _decided(self, table: Table) -> list[Decision]:
        if self.chosen["language"] == "owl":
            raise InputError("language=owl is for a concept of one argument, and a table's rows have none")
        decision = rule_list(table, self.budget, self._flags(table))
        bias = self.background.bias or Bias()
        spare = None if bias.max_clauses is None else bias.max_clauses + 1 - decision.leaves
        decision, self.remarks = with_subgroups(decision, table, self.budget, SizeLimits(bias.max_body, spare))
        for path in decision.rules() if self.is_tracing else ():
            said = f"{path.leaf.value} if {spell_conjunction(path.conditions)}"
            self.trace += [Step("add-alternative", None, said)] * bool(path.conditions)
        return [decision]
