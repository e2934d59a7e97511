"""Explanation-based generalization, or EBG (Mitchell, Keller and Kedar-Cabelli 1986).

The goal is regressed through the rules of one example's proof, as far as the operational predicates. As in
PROLOG-EBG (Kedar-Cabelli and McCarty 1987), that is done by building the proof again over variables.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from conceptlearn.core.conditions import Condition, Kind, Link, OneOf, Test, link, terms_of
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Variable
from conceptlearn.logic.ebl.operationality import Operationality
from conceptlearn.logic.ebl.regression import Atom, Head, Regression
from conceptlearn.logic.ebl.simplification import simplified
from conceptlearn.logic.proof import Proof
from conceptlearn.logic.subsumption import reduced
from conceptlearn.logic.theory import Theory

MAX_STEPS = 20_000
_Pending = list[tuple[Condition, Proof | None]]
"""General conditions, each with the proof of its instance. The last is next."""


@dataclass
class Work:
    """How many conditions have been regressed, and how many `tries` made at matching one with another."""

    steps: int = 0
    tries: int = 0


def explanation_based_generalization(
    theory: Theory, proof: Proof, *, keep_facts: bool = False, limit: int = MAX_STEPS, work: Work | None = None
) -> Rule:
    """The most general rule that has this proof.

    A world's fact of a predicate that is not operational is built into the rule. With `keep_facts`
    it stays a condition, as a scene's always does, and the rule holds however the facts change.
    """
    work = work or Work()
    regression, last_step = Regression(theory.vocabulary), work.steps + limit
    operationality = Operationality(theory)
    name, head, pending = _start(regression, proof)
    leaves: list[Condition] = []
    while pending:
        work.steps += 1
        if work.steps > last_step:
            raise InputError(f"the proof of {proof.condition} has over {limit:,} steps, too many for one rule")
        condition, subproof = pending.pop()
        if subproof and isinstance(condition, OneOf) and subproof.option is not None:
            pending += _paired(condition.options[subproof.option], subproof)
        elif subproof and isinstance(condition, Link | Kind | Test):
            pending += _regressed(condition, subproof, regression, operationality, keep_facts)
        else:
            leaves.append(condition)
    rule = simplified(regression, name, head, leaves)
    if rule is None:
        raise InputError(f"the proof of {proof.condition} turns on an unknown, and explains nothing")
    rule, tries = reduced(rule, theory.vocabulary)
    work.tries += tries
    return rule


def _regressed(
    atom: Atom, proof: Proof, regression: Regression, operationality: Operationality, keep_facts: bool
) -> _Pending:
    """What takes the atom's place: itself as a leaf, the body of the rule that proved it, or nothing."""
    if operationality.keeps(atom):
        return [(atom, None)]
    used = proof.rule.name if proof.rule else proof.fact.link if proof.fact else None
    if isinstance(atom, Kind) and used:
        atom = Kind(atom.subject, frozenset({used}))
        if operationality.allows((used, 1)):
            return [(atom, None)]
    if proof.rule:
        has_rules = operationality.has_rules((proof.rule.name, len(proof.rule.head)))
        body = regression.resolved(atom, proof.rule) if has_rules else None
        return [(atom, None)] if body is None else _paired(body, proof)
    instance = proof.condition
    if keep_facts or proof.in_scene or not isinstance(instance, Link | Kind | Test):
        return [(atom, None)]
    is_ground = not any(isinstance(term, Variable) for term in terms_of(instance))
    return [] if is_ground and regression.unify(terms_of(atom), terms_of(instance)) else [(atom, None)]


def _start(regression: Regression, proof: Proof) -> tuple[str, Head, _Pending]:
    """The head, and what it rests on. The goal itself is unfolded even if it is operational."""
    goal = proof.condition
    if proof.rule:
        head, body = regression.fresh(proof.rule.head, proof.rule.body)
        name = min(goal.kinds) if isinstance(goal, Kind) and len(goal.kinds) == 1 else proof.rule.name
        return name, head, _paired(body, proof)
    if isinstance(goal, Link) or (isinstance(goal, Kind) and len(goal.kinds) == 1):
        name = goal.name if isinstance(goal, Link) else min(goal.kinds)
        head, _ = regression.fresh([Variable(f"x{place + 1}") for place in range(len(terms_of(goal)))], [])
        return name, head, [(link(name, *head), proof)]
    raise InputError(f"no rule concludes {goal}, so there is nothing to explain")


def _paired(conditions: Sequence[Condition], proof: Proof) -> _Pending:
    """A test of the value that a rule concluded comes after the rule's body, and has no proof of its own."""
    subproofs = [*proof.children, *[None] * (len(conditions) - len(proof.children))]
    return list(zip(conditions, subproofs, strict=True))[::-1]
