"""Explanation-based learning (Mitchell, Keller and Kedar-Cabelli 1986): prove a positive, and keep the proof's shape.

The theory stays, and answers where no learned rule does. Once it has proved a negative it is
refuted: the learned rules are specialized, and the theory alone says only `maybe`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import indent

import numpy as np

from conceptlearn.core.conditions import Condition, link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, NoAnswer, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.core.verdict import Verdict
from conceptlearn.hypotheses import own_facts
from conceptlearn.learners.base import Start, name_and_place
from conceptlearn.learners.ebl.particulars import particulars
from conceptlearn.learners.ebl.specialization import specialized
from conceptlearn.learners.rule_learner import RuleLearner
from conceptlearn.logic.ebl.advice import operationalize
from conceptlearn.logic.ebl.generalization import explanation_based_generalization
from conceptlearn.logic.failure import nearest_failure, why_unproved
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.prover import Prover
from conceptlearn.logic.subsumption import without_subsumed
from conceptlearn.logic.theory import Theory, user_name
from conceptlearn.logic.verdicts import derived_by, rule_verdicts
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.search.trace import Step

_REFUTED = {"theory": "refuted"}
_MAX_NAMED = 5
_TOO_FEW = (
    "The theory was refuted by negatives that the model does not keep, so a new rule covers only what is like its "
    "positive. Give them again for a more general one."
)


class Explain(RuleLearner):
    """With no example and no learned rule, it is just the hand-written rules for its concept."""

    method = "explain"

    def __init__(self, start: Start) -> None:
        super().__init__(start)
        self._was_refuted = self.is_refuted = dict(start.settings) == _REFUTED
        self._analysed: Theory | None = None
        if not self._written:
            hint = did_you_mean(self.concept, (rule.name for rule in self.background.rules))
            instead = "; leave out --method to learn from the examples alone"
            raise InputError(f"explain needs rules for '{self.concept}', and there are none{hint or instead}")

    @property
    def settings(self) -> Mapping[str, Term]:
        self.refit()
        return _REFUTED if self.is_refuted else {}

    @property
    def needs_its_method(self) -> bool:
        return bool(self.settings)

    @property
    def _is_printed_program(self) -> bool:
        """Rules with counts were printed by the rule learner. They were scored by what they certainly derive."""
        return any(rule.rows is not None for rule in self._written) and not self.rules and not self.is_refuted

    @property
    def _written(self) -> list[Rule]:
        return [rule for rule in self.background.rules if rule.name == self.concept]

    @property
    def _theory(self) -> Theory:
        if self._analysed is None or self._analysed.background is not self.background:
            self._analysed = Theory(self.background)
        return self._analysed

    def _goal(self, example: Example) -> Condition:
        is_about_itself = not example.args and all(rule.head for rule in self._written)
        return link(self.concept, *((IT,) if is_about_itself else example.args))

    def _theory_rules(self, index: Index) -> list[Rule]:
        """The concept's rules; or one that asks for it by name, if it has facts or needs the prover."""
        rules = self._written
        heads = [tuple(Variable(f"x{at + 1}") for at in range(arity)) for arity in sorted({len(r.head) for r in rules})]
        by_name = [Rule(self.concept, head, (link(self.concept, *head),)) for head in heads]
        is_plain = self.concept not in self.background.vocabulary.symmetric | self.background.vocabulary.transitive
        if is_plain and not any(
            index.asks(rule.body[0]) or len(index.stated(rule.name, len(rule.head))) for rule in by_name
        ):
            return rules
        return by_name + [
            replace(rule, body=(link(self.concept, IT),), head=()) for rule in by_name if len(rule.head) == 1
        ]

    def take_advice(self) -> None:
        """Unfold the theory into operational rules, with no example."""
        signatures = dict.fromkeys((self.concept, len(rule.head)) for rule in self._written)
        self._start = self._rules = [
            rule for signature in signatures for rule in operationalize(self._theory, signature)
        ]
        self.trace += [Step("unfold", None, str(rule)) for rule in self._rules]

    def _learned(self, examples: Sequence[Example], rules: list[Rule]) -> tuple[list[Rule], list[Step]]:
        index, prover = indexed(examples, self.background), Prover(self._theory)
        positive = np.array([example.label for example in examples], bool)
        steps: list[Step] = []
        unproved: list[tuple[Example, str]] = []
        pending = positive & ~derived_by(index, rules, positive)
        while pending.any() and not self.budget.is_spent:
            example = examples[at := int(pending.argmax())]
            pending[at] = False
            if answers := prover.solve([self._goal(example)], example, first=True):
                rule = explanation_based_generalization(self._theory, answers[0].proofs[0])
                is_doubted = self._was_refuted and self._undoes_specializing(rule)
                if is_doubted and not derived_by(index, [rule], ~positive).any():
                    rule = replace(rule, body=(*rule.body, *particulars(rule, example, self.background)))
                    self._note(_TOO_FEW)
                steps.append(Step("explain", example, f"\n{indent(str(answers[0].proofs[0]), '  ')}\ngives {rule}"))
                rules = [*rules, rule] if is_doubted else without_subsumed([*rules, rule])
                pending &= ~derived_by(index, [rule], pending)
            else:
                why = (
                    nearest_failure(prover, [self._goal(example)], example).reason if len(unproved) < _MAX_NAMED else ""
                )
                unproved.append((example, f"the theory cannot prove the positive {name_and_place(example)}: {why}"))
                steps += [Step("no proof", example, why)] if why else []
        self._report(unproved, bool(rules))
        wrong = derived_by(index, self._theory_rules(index), ~positive)
        self.is_refuted = self._was_refuted or bool(wrong.any())
        if wrong.any():
            first = examples[int(wrong.argmax())]
            steps.append(Step("refute", first, "the theory proves this negative, so on its own it now says only maybe"))
            self._note(f"The theory proves the negative {first.name}, so only the learned rules say yes.")
            rules, more = specialized(rules, examples, self.background, self.budget)
            rules, steps = without_subsumed(rules), steps + more
        return rules, steps

    def _undoes_specializing(self, rule: Rule) -> bool:
        """Whether the rule may cover the negatives that refuted the theory, which a saved model no longer has."""
        return not self._start or any(without_subsumed([old, rule]) == [rule] for old in self._start)

    def _report(self, unproved: list[tuple[Example, str]], has_rules: bool) -> None:
        lines = [line for _, line in unproved[:_MAX_NAMED]]
        lines += [f"and {len(unproved) - _MAX_NAMED:,} more positives"] * (len(unproved) > _MAX_NAMED)
        if unproved and not has_rules:
            raise NoAnswer("\n".join(lines), [example.name for example, _ in unproved])
        for line in lines:
            self._note(f"{line[0].upper()}{line[1:]}.")

    def predictions(self, index: Index, among: Mask | None) -> Mask:
        if self._is_printed_program:
            return own_facts.predictions(index, self._written, among)
        yes = derived_by(index, self.rules, among)
        rest = ~yes if among is None else among & ~yes
        return yes | derived_by(
            index, self.rules if self.is_refuted else self._theory_rules(index), rest, possibly=True
        )

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        if self._is_printed_program:
            return own_facts.verdicts(index, self._written, among)
        found = rule_verdicts(index, self.rules, among, "learned rule") if self.rules else {}
        rest = among & ~derived_by(index, self.rules, among)
        for at, verdict in self._theory_verdicts(index, rest).items():
            learned = found.get(at)
            if learned is not None and learned.answer == "maybe" and (self.is_refuted or verdict.answer == "maybe"):
                continue
            if verdict.answer == "no":
                # An example that fits no learned rule's head has no attempt at one to quote.
                has_attempt = learned is not None and (learned.binding or not index.examples[at].args)
                found[at] = found[at] if has_attempt else verdict
            elif self.is_refuted:
                reason = f"only the theory, which has been wrong before, allows it: {found.get(at, verdict).reason}"
                found[at] = replace(found.get(at, verdict), answer="maybe", prediction=False, reason=reason)
            else:
                found[at] = verdict
        return found

    def _theory_verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        rules = self._theory_rules(index)
        found = rule_verdicts(index, rules, among, "the theory's rule" if self.rules else "rule")
        if rules != self._written:
            prover = Prover(Theory(index.background))
            for at, verdict in found.items():
                example = index.examples[at]
                goal = self._goal(example)
                reason = why_unproved(prover, goal, example) if verdict.answer == "no" else ""
                hedge = " but for an unknown" * (verdict.answer == "maybe")
                found[at] = Verdict(verdict.answer, verdict.prediction, reason or f"the rules prove {goal}{hedge}")
        return found

    @property
    def printed(self) -> list[Rule]:
        """The learned rules, and the rules of whatever they still rest on; or the theory, if none is learned."""
        theory, rules = self._theory, self.rules or ([] if self.is_refuted else self._written)
        needed = {
            (user_name(name), arity)
            for name, arity in theory.needed_by(u for r in rules for u, _ in theory.mentioned(r.body))
        }
        return list(dict.fromkeys([*rules, *(r for r in self.background.rules if (r.name, len(r.head)) in needed)]))
