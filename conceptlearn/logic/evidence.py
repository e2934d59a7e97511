"""Proofs from a search's derivations, in the user's terms: no slots, auxiliary predicates or `direct` links."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

from conceptlearn.core.conditions import Condition, Link, substituted
from conceptlearn.core.definitions import Rule
from conceptlearn.core.english import listed
from conceptlearn.core.quantifiers import as_all, as_extreme
from conceptlearn.core.quoting import counted
from conceptlearn.core.terms import Term, Variable
from conceptlearn.logic.answer_tables import Derivation, Relayed
from conceptlearn.logic.arithmetic import as_bounds
from conceptlearn.logic.fact_store import StatedFact
from conceptlearn.logic.instructions import Choose, CompareTerms, CountAtLeast, Instruction, Reduce
from conceptlearn.logic.proof import Proof
from conceptlearn.logic.theory import direct, is_chain, user_name
from conceptlearn.logic.unification import external, resolved, slot, walked
from conceptlearn.matching.reasons import spell_bounds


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
        # The definitions of these two quantifiers would only hide the facts.
        if as_extreme(written):
            return Proof(condition, expand=lambda: _proofs_of_matches(evidence)[:1])
        if isinstance(step, CompareTerms) and as_all(written):
            return Proof(condition, expand=partial(_proofs_of_matches, self._evidence[step.aggregates[0]]))
        if isinstance(step, CountAtLeast):
            return Proof(condition, expand=partial(_proofs_of_matches, evidence))
        if isinstance(step, CompareTerms) and step.aggregates:
            matches = [match for one in step.aggregates for match in self._evidence[one]]
            return Proof(condition, remark=self._figures(step.aggregates), expand=partial(_proofs_of_matches, matches))
        if not isinstance(step, Choose):
            return proof_from(condition, evidence)
        if isinstance(evidence, int):
            return Proof(condition, option=evidence, expand=lambda: self.proofs(step.options[evidence]))
        return Proof(
            condition, option=step.predicate.clauses.index(evidence.clause), expand=ProofReader(evidence).proofs
        )

    def _figures(self, steps: Sequence[Reduce]) -> str:
        """Such as "the sum is 4", or "the counts are 2 and 1"."""
        figures: dict[str, list[str]] = {}
        for step in steps:
            result = as_bounds(resolved(step.args[-1], self._env))
            figures.setdefault(step.aggregate.function, []).append(spell_bounds(result))
        plurals = {"least": "least values", "greatest": "greatest values"}
        return " and ".join(
            f"the {plurals.get(name, f'{name}s')} are {listed(its)}" if its[1:] else f"the {name} is {its[0]}"
            for name, its in figures.items()
        )

    def links(self) -> list[Proof]:
        """For a use of a chain's rule, the proofs of all its links from first to last."""
        reader, found = self, list[Proof]()
        while True:
            *earlier, last = reader._clause.steps
            found += reader.proofs([last])
            if not earlier:
                return found[::-1]
            evidence = reader._evidence[earlier[0]]
            evidence = evidence.unwound() if isinstance(evidence, Relayed) else evidence
            assert isinstance(evidence, Derivation)  # a chain has no stated facts
            reader = ProofReader(evidence)


def _proofs_of_matches(matches: Iterable[tuple[object, Derivation]]) -> tuple[Proof, ...]:
    return tuple(proof for _, match in matches for proof in ProofReader(match).proofs())


def _chain_proof(condition: Condition, name: str, links: list[Proof]) -> Proof:
    """One step for the whole path, by the rule for paths of that length."""
    stops = [Variable(f"stop{at}") for at in range(len(links) + 1)]
    rule = Rule(name, (stops[0], stops[-1]), tuple(Link(user_name(name), pair) for pair in pairwise(stops)))
    return Proof(condition, rule, remark=f"by {counted(len(links), 'link')}", expand=partial(tuple, links))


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
    if rule and is_chain(rule.name):
        return _chain_proof(condition, rule.name, ProofReader(evidence).links())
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
    if isinstance(condition, Link) and not condition.repeated:
        return replace(condition, name=user_name(condition.name))
    return condition
