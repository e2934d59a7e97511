"""Proofs from a search's derivations, in the user's terms: no slots, auxiliary predicates or `direct` links."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from conceptlearn.core.conditions import Condition, Link, substituted
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Term, Variable
from conceptlearn.logic.answer_tables import Derivation, Relayed
from conceptlearn.logic.fact_store import StatedFact
from conceptlearn.logic.instructions import Choose, CountAtLeast, Instruction
from conceptlearn.logic.proof import Proof
from conceptlearn.logic.theory import direct, user_name
from conceptlearn.logic.unification import external, slot, walked


class ProofReader:
    """Reads the bindings and proofs out of one use of a clause."""

    def __init__(self, derivation: Derivation) -> None:
        self._clause, self._env, trail = derivation
        self._evidence: dict[Instruction, Any] = {}
        while trail:
            step, self._evidence[step], trail = trail

    @cached_property
    def binding(self) -> dict[Variable, Term]:
        names = self._clause.variables

        def variable_of(index: int) -> Variable:
            aliases = (name for i, name in enumerate(names) if walked(slot(i), self._env) is slot(index))
            return next(aliases, Variable(f"_{index - len(names) + 1}"))

        return {variable: external(slot(index), self._env, variable_of) for index, variable in enumerate(names)}

    def proofs(self, steps: Iterable[Instruction] | None = None) -> tuple[Proof, ...]:
        steps = self._clause.steps if steps is None else steps
        return tuple(self._proof(step, step.condition) for step in steps if step.condition)

    def _proof(self, step: Instruction, written: Condition) -> Proof:
        condition = _with_user_name(substituted(written, self.binding))
        evidence: Any = self._evidence.get(step)
        if isinstance(step, CountAtLeast):
            return Proof(condition, expand=lambda: tuple(p for _, one in evidence for p in ProofReader(one).proofs()))
        if not isinstance(step, Choose):
            return proof_from(condition, evidence)
        if isinstance(evidence, int):
            return Proof(condition, option=evidence, expand=lambda: self.proofs(step.options[evidence]))
        return Proof(
            condition, option=step.predicate.clauses.index(evidence.clause), expand=ProofReader(evidence).proofs
        )


def proof_from(condition: Condition, evidence: Derivation | Relayed | StatedFact | None) -> Proof:
    if isinstance(evidence, Relayed):
        evidence = evidence.unwound()
    if isinstance(evidence, Derivation) and _only_passes_on(evidence):
        return proof_from(condition, evidence.trail[1] if evidence.trail else None)
    if evidence is None:
        return Proof(condition)
    if isinstance(evidence, StatedFact):
        return Proof(condition, fact=evidence.fact, in_scene=evidence.in_scene)
    rule = evidence.clause.rule
    return Proof(condition, rule and with_user_names(rule), expand=ProofReader(evidence).proofs)


def _only_passes_on(derivation: Derivation) -> bool:
    """Whether it just leads from a kind to one below it, or from a transitive link to a single step."""
    rule = derivation.clause.rule
    return rule is None or rule.body == (Link(direct(rule.name), rule.head),)


def with_user_names(rule: Rule) -> Rule:
    body = tuple(map(_with_user_name, rule.body))
    if user_name(rule.name) == rule.name and body == rule.body:
        return rule
    return replace(rule, name=user_name(rule.name), body=body)


def _with_user_name(condition: Condition) -> Condition:
    return Link(user_name(condition.name), condition.args) if isinstance(condition, Link) else condition
