"""Explanation-based learning (Mitchell, Keller and Kedar-Cabelli 1986): prove a positive, and keep the proof's shape.

The theory stays, and answers where no learned rule does. Once it has proved a negative it is
refuted: the learned rules are specialized, and the theory alone says only `maybe`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from textwrap import indent

import numpy as np

from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, NoAnswer, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.hypotheses.base import Statements
from conceptlearn.hypotheses.theory import REFUTED, DomainTheory
from conceptlearn.learners.base import Fit, LearningTask, Tags, name_and_place
from conceptlearn.learners.ebl.particulars import particulars
from conceptlearn.learners.ebl.specialization import specialized
from conceptlearn.learners.rule_learner import RuleLearner
from conceptlearn.logic.ebl.advice import operationalize
from conceptlearn.logic.ebl.generalization import explanation_based_generalization
from conceptlearn.logic.failure import nearest_failure
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.prover import Prover
from conceptlearn.logic.subsumption import without_subsumed
from conceptlearn.logic.theory import Theory
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

_MAX_NAMED = 5
_TOO_FEW = (
    "The theory was refuted by negatives that the model does not keep, so a new rule covers only what is like its "
    "positive. Give them again for a more general one."
)


class Explain(RuleLearner):
    method = "explain"
    tags = Tags(is_incremental=True, goes_on_without_examples=True)
    _analysed: Theory | None = None

    def restore(self, task: LearningTask, saved: Statements) -> DomainTheory:
        hypothesis = DomainTheory(task.concept, saved.rules, task.background, dict(saved.settings) == REFUTED)
        if not hypothesis.written:
            hint = did_you_mean(task.concept, (rule.name for rule in task.background.rules))
            instead = "; leave out --method to learn from the examples alone"
            raise InputError(f"explain needs rules for '{task.concept}', and there are none{hint or instead}")
        return hypothesis

    def take_advice(self, task: LearningTask) -> Fit:
        """Unfold the theory into operational rules, with no example."""
        prior = self.restore(task, task.prior)
        signatures = dict.fromkeys((task.concept, len(rule.head)) for rule in prior.written)
        rules = [rule for signature in signatures for rule in operationalize(self._theory(task), signature)]
        return Fit(replace(prior, rules=rules), [Step("unfold", None, str(rule)) for rule in rules])

    def induce(self, task: LearningTask, budget: Budget) -> Fit:
        [examples], prior = task.store.batches, self.restore(task, task.prior)
        index, positive = indexed(examples, task.background), np.array([example.label for example in examples], bool)
        rules, steps, notes = self._explain_positives(task, prior, index, positive, budget)
        wrong = derived_by(index, prior.theory_rules(index), ~positive)
        if not wrong.any():
            return Fit(replace(prior, rules=rules), steps, notes)
        first = examples[int(wrong.argmax())]
        steps.append(Step("refute", first, "the theory proves this negative, so on its own it now says only maybe"))
        notes.append(f"The theory proves the negative {first.name}, so only the learned rules say yes.")
        rules, more = specialized(rules, examples, task.background, budget)
        return Fit(replace(prior, rules=without_subsumed(rules), is_refuted=True), steps + more, notes)

    def _explain_positives(
        self, task: LearningTask, prior: DomainTheory, index: Index, positive: Mask, budget: Budget
    ) -> tuple[list[Rule], list[Step], list[str]]:
        """Prove each positive that no rule covers yet, and generalize its proof. Gives the rules, steps and notes."""
        theory = self._theory(task)
        prover, rules, steps, notes = Prover(theory), list(prior.rules), list[Step](), list[str]()
        unproved: list[tuple[Example, str]] = []
        pending = positive & ~derived_by(index, rules, positive)
        while pending.any() and not budget.is_spent:
            example = index.examples[at := int(pending.argmax())]
            pending[at], goal = False, prior.goal(example)
            if not (answers := prover.solve([goal], example, first=True)):
                why = nearest_failure(prover, [goal], example).reason if len(unproved) < _MAX_NAMED else ""
                unproved.append((example, f"the theory cannot prove the positive {name_and_place(example)}: {why}"))
                if why:
                    steps.append(Step("no proof", example, why))
                continue
            proof = answers[0].proofs[0]
            rule = explanation_based_generalization(theory, proof)
            is_doubted = prior.is_refuted and _undoes_specializing(rule, prior.rules)
            if is_doubted and not derived_by(index, [rule], ~positive).any():
                rule = replace(rule, body=(*rule.body, *particulars(rule, example, task.background)))
                notes.append(_TOO_FEW)
            steps.append(Step("explain", example, f"\n{indent(str(proof), '  ')}\ngives {rule}"))
            rules = [*rules, rule] if is_doubted else without_subsumed([*rules, rule])
            pending &= ~derived_by(index, [rule], pending)
        return rules, steps, notes + _notes_on_unproved(unproved, bool(rules))

    def _theory(self, task: LearningTask) -> Theory:
        if self._analysed is None or self._analysed.background is not task.background:
            self._analysed = Theory(task.background)
        return self._analysed


def _undoes_specializing(rule: Rule, saved: Sequence[Rule]) -> bool:
    """Whether the rule may cover the negatives that refuted the theory, which a saved model no longer has."""
    return not saved or any(without_subsumed([old, rule]) == [rule] for old in saved)


def _notes_on_unproved(unproved: list[tuple[Example, str]], has_rules: bool) -> list[str]:
    """Raises `NoAnswer` if no positive was proved."""
    lines = [line for _, line in unproved[:_MAX_NAMED]]
    if len(unproved) > _MAX_NAMED:
        lines.append(f"and {len(unproved) - _MAX_NAMED:,} more positives")
    if unproved and not has_rules:
        raise NoAnswer("\n".join(lines), [example.name for example, _ in unproved])
    return [f"{line[0].upper()}{line[1:]}." for line in lines]
