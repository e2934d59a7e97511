"""A domain theory, with the rules that explanation-based learning has drawn from it.

The theory answers where no learned rule does. Once it has proved a negative example it is refuted, and on its own it
then says only `maybe`. With no learned rule, this is how hand-written rules answer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition, link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.core.verdict import Verdict
from conceptlearn.hypotheses import own_facts
from conceptlearn.hypotheses.base import INSTEAD, RowTests
from conceptlearn.hypotheses.rule_set import RuleSet
from conceptlearn.logic.failure import why_unproved
from conceptlearn.logic.prover import Prover
from conceptlearn.logic.theory import Theory, user_name
from conceptlearn.logic.verdicts import derived_by, rule_verdicts
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index

REFUTED = {"theory": "refuted"}
"""The settings with which a refuted theory is saved."""


@dataclass(frozen=True, eq=False)
class DomainTheory(RuleSet):
    """`rules` are the learned ones. The theory's are in the `background`."""

    background: Background
    is_refuted: bool = False

    has_theory = True

    @property
    def settings(self) -> Mapping[str, Term]:
        return REFUTED if self.is_refuted else {}

    @property
    def needs_its_method(self) -> bool:
        return self.is_refuted

    @property
    def trusts_theory(self) -> bool:
        return not self.is_refuted

    @property
    def as_background(self) -> Sequence[Rule]:
        """None are needed, since the theory is in the background already."""
        return ()

    @cached_property
    def written(self) -> list[Rule]:
        """The theory's rules for the concept."""
        return [rule for rule in self.background.rules if rule.name == self.concept]

    @property
    def _is_printed_program(self) -> bool:
        """Rules with counts were printed by the rule learner. They were scored by what they certainly derive."""
        return any(rule.rows is not None for rule in self.written) and not self.rules and not self.is_refuted

    def as_row_tests(self) -> RowTests:
        if self.rules:
            raise NotExpressible(f"a model learned by explain is not a set of tests on columns; {INSTEAD}")
        return RowTests([rule.body for rule in self.written], possibly=all(rule.rows is None for rule in self.written))

    def goal(self, example: Example) -> Condition:
        is_about_itself = not example.args and all(rule.head for rule in self.written)
        return link(self.concept, *((IT,) if is_about_itself else example.args))

    def theory_rules(self, index: Index) -> list[Rule]:
        """The concept's rules; or one that asks for it by name, if it has facts or needs the prover."""
        rules = self.written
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

    def predict(self, index: Index, among: Mask | None) -> Mask:
        if self._is_printed_program:
            return own_facts.predictions(index, self.written, among)
        yes = derived_by(index, self.rules, among)
        rest = ~yes if among is None else among & ~yes
        return yes | derived_by(index, self.rules if self.is_refuted else self.theory_rules(index), rest, possibly=True)

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        if self._is_printed_program:
            return own_facts.verdicts(index, self.written, among)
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
        rules = self.theory_rules(index)
        found = rule_verdicts(index, rules, among, "the theory's rule" if self.rules else "rule")
        if rules != self.written:
            prover = Prover(Theory(index.background))
            for at, verdict in found.items():
                goal = self.goal(index.examples[at])
                reason = why_unproved(prover, goal, index, at) if verdict.answer == "no" else ""
                hedge = " but for an unknown" if verdict.answer == "maybe" else ""
                found[at] = Verdict(verdict.answer, verdict.prediction, reason or f"the rules prove {goal}{hedge}")
        return found

    @cached_property
    def printed_rules(self) -> Sequence[Rule]:
        """The learned rules, and the rules of whatever they still rest on; or the theory, if none is learned."""
        theory, rules = Theory(self.background), self.rules or ([] if self.is_refuted else self.written)
        needed = {
            (user_name(name), arity)
            for name, arity in theory.needed_by(u for r in rules for u, _ in theory.mentioned(r.body))
        }
        return list(dict.fromkeys([*rules, *(r for r in self.background.rules if (r.name, len(r.head)) in needed)]))
