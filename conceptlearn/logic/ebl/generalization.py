"""Explanation-based generalization (Mitchell, Keller and Kedar-Cabelli, 1986).

The proof is built again over variables, with the same rules, and cut at the operational predicates.
"""

from __future__ import annotations

from collections.abc import Sequence

from conceptlearn.core.conditions import Condition, Kind, Link, OneOf, Test, link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Variable
from conceptlearn.logic.ebl.operationality import Operationality
from conceptlearn.logic.ebl.regression import Atom, Head, Regression, arguments
from conceptlearn.logic.ebl.simplification import simplified
from conceptlearn.logic.proof import Proof
from conceptlearn.logic.subsumption import reduced
from conceptlearn.logic.theory import Theory

MAX_STEPS = 20_000
_Pending = list[tuple[Condition, Proof | None]]
"""General conditions, each with the proof of its instance. The last is next."""


def explanation_based_generalization(theory: Theory, proof: Proof, *, keep_facts: bool = False) -> Rule:
    """The most general rule that has this proof.

    A world's fact of a predicate that is not operational is built into the rule. With `keep_facts`
    it stays a condition, as a scene's always does, and the rule holds however the facts change.
    """
    return Explainer(theory, keep_facts=keep_facts).explained(proof)


class Explainer:
    """So far it has generalized `steps` conditions, and made `tries` at matching one with another."""

    def __init__(self, theory: Theory, *, keep_facts: bool = False) -> None:
        self._vocabulary, self._keep_facts = theory.vocabulary, keep_facts
        self._operational = Operationality(theory)
        self.steps = self.tries = 0

    def explained(self, proof: Proof, limit: int = MAX_STEPS) -> Rule:
        regression = Regression(self._vocabulary)
        name, head, pending = _start(regression, proof)
        leaves: list[Condition] = []
        last_step = self.steps + limit
        while pending:
            self.steps += 1
            if self.steps > last_step:
                raise InputError(f"the proof of {proof.condition} has over {limit:,} steps, too many for one rule")
            condition, part = pending.pop()
            if part and isinstance(condition, OneOf) and part.option is not None:
                pending += _paired(condition.options[part.option], part)
            elif part and isinstance(condition, Link | Kind | Test):
                pending += self._regressed(regression, condition, part)
            else:
                leaves.append(condition)
        rule = simplified(regression, name, head, leaves)
        if rule is None:
            raise InputError(f"the proof of {proof.condition} turns on an unknown, and explains nothing")
        rule, tries = reduced(rule, self._vocabulary)
        self.tries += tries
        return rule

    def _regressed(self, regression: Regression, atom: Atom, proof: Proof) -> _Pending:
        """What takes the atom's place: itself as a leaf, a rule's conditions, or nothing."""
        if self._operational.keeps(atom):
            return [(atom, None)]
        used = proof.rule.name if proof.rule else proof.fact.link if proof.fact else None
        if isinstance(atom, Kind) and used:
            atom = Kind(atom.subject, frozenset({used}))
            if self._operational.allows((used, 1)):
                return [(atom, None)]
        if proof.rule:
            has_rules = self._operational.has_rules((proof.rule.name, len(proof.rule.head)))
            body = regression.entered(atom, proof.rule) if has_rules else None
            return [(atom, None)] if body is None else _paired(body, proof)
        instance = proof.condition
        if self._keep_facts or proof.in_scene or not isinstance(instance, Link | Kind | Test):
            return [(atom, None)]
        is_ground = not any(isinstance(term, Variable) for term in arguments(instance))
        return [] if is_ground and regression.unify(arguments(atom), arguments(instance)) else [(atom, None)]


def _start(regression: Regression, proof: Proof) -> tuple[str, Head, _Pending]:
    """The head, and what it rests on. The goal itself is unfolded even if it is operational."""
    goal = proof.condition
    if proof.rule:
        head, body = regression.fresh(proof.rule.head, proof.rule.body)
        name = min(goal.kinds) if isinstance(goal, Kind) and len(goal.kinds) == 1 else proof.rule.name
        return name, head, _paired(body, proof)
    if isinstance(goal, Link) or (isinstance(goal, Kind) and len(goal.kinds) == 1):
        name = goal.name if isinstance(goal, Link) else min(goal.kinds)
        head, _ = regression.fresh([Variable(f"x{place + 1}") for place in range(len(arguments(goal)))], [])
        return name, head, [(link(name, *head), proof)]
    raise InputError(f"no rule concludes {goal}, so there is nothing to explain")


def _paired(conditions: Sequence[Condition], proof: Proof) -> _Pending:
    """A test of the value that a rule concluded comes after the rule's body, and has no proof of its own."""
    parts = [*proof.children, *[None] * (len(conditions) - len(proof.children))]
    return list(zip(conditions, parts, strict=True))[::-1]
