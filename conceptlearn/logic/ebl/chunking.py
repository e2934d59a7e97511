"""Chunks: rules learned from a solver's own proofs, kept while they pay (Minton's utility problem, 1988).

All accounts are in inferences, so that runs repeat.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Kind, Link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.logic.ebl.generalization import Work, explanation_based_generalization
from conceptlearn.logic.instructions import Predicate
from conceptlearn.logic.prover import Answer, Prover

TOLERATED_LOSS = 0.03
"""No more is explained while chunks have lost more than this share of the work done without them."""
INFERENCES_A_STEP = 25
"""Generalizing one condition of a proof takes about as long as this many inferences."""
_MAX_PROOF_LENGTH = 500


@dataclass(eq=False)
class RuleChunk:
    """Each use is taken to save its `worth`, the cost of the proof that taught it.

    `cost` is that of explaining it and of every try, failed or not. A new chunk has saved nothing,
    so it has a `loan`, of its explanation and one proof, until it has once paid for itself.
    Its explanation is a `stake` that counts as lost only until its tries have gained one proof's worth.
    """

    rule: Rule
    worth: int
    cost: int
    loan: int
    stake: int
    shortcut: Predicate = field(repr=False)
    savings: int = 0
    uses: int = 0

    def __str__(self) -> str:
        return f"{self.rule}  # saved {self.savings:,} inferences at a cost of {self.cost:,}"


class Chunker:
    """`overhead` is the work of explaining, which the prover's own count leaves out."""

    def __init__(self, prover: Prover) -> None:
        self._prover, self._work = prover, Work()
        self.chunks: dict[Signature, list[RuleChunk]] = {}
        self._unaided = self._loss = 0

    @property
    def overhead(self) -> int:
        return self._work.steps * INFERENCES_A_STEP + self._work.tries

    def prove(self, goal: Link | Kind, scene: Example | None) -> Answer | None:
        signature = (goal.name, len(goal.args)) if isinstance(goal, Link) else (min(goal.kinds), 1)
        chunks = self.chunks.setdefault(signature, [])
        for chunk in chunks[:]:
            answer = self._tried(chunk, goal, scene)
            if chunk.cost >= chunk.savings + chunk.loan:
                chunks.remove(chunk)
            if answer:
                chunks.sort(key=lambda one: -one.uses)
                return answer
        before = self._prover.inferences
        answers = self._prover.solve([goal], scene, first=True)
        worth = self._prover.inferences - before
        self._unaided += worth
        if answers and self._loss <= TOLERATED_LOSS * self._unaided:
            chunks += self._learned(answers[0], worth)
        return answers[0] if answers else None

    def _tried(self, chunk: RuleChunk, goal: Link | Kind, scene: Example | None) -> Answer | None:
        before = self._prover.inferences
        try:
            answer = self._prover.solve_by(chunk.shortcut, goal, scene, limit=2 * chunk.worth)
        except InputError:
            answer = None  # it is dearer than the theory, or lacks a guard that the theory would have met first
        cost, saving = self._prover.inferences - before, chunk.worth if answer else 0
        chunk.cost += cost
        chunk.savings += saving
        if answer:
            chunk.uses += 1
        if chunk.savings > chunk.cost - chunk.stake + chunk.worth:
            self._loss, chunk.stake = self._loss - chunk.stake, 0
        if chunk.savings > chunk.cost + chunk.loan:
            chunk.loan = 0
        self._loss += cost - saving
        return answer

    def _learned(self, answer: Answer, worth: int) -> list[RuleChunk]:
        (proof,) = answer.proofs
        if proof.rule is None:
            return []
        before = self.overhead
        try:
            rule = explanation_based_generalization(
                self._prover.theory, proof, keep_facts=True, limit=min(worth, _MAX_PROOF_LENGTH), work=self._work
            )
        except InputError:
            return []
        finally:
            cost = self.overhead - before
            self._loss += cost
        return [RuleChunk(rule, worth, cost, cost + worth, cost, self._prover.shortcut(rule))]
