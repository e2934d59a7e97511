"""The state of tabled resolution: answer tables, the derivation of each answer, and suspended clauses."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from conceptlearn.logic.fact_store import StatedFact
from conceptlearn.logic.instructions import Clause, GoalOrder, Instruction, Predicate, mask_of
from conceptlearn.logic.unification import Environment, Values, shifted

Trail: TypeAlias = "tuple[Instruction, Any, Trail] | None"
"""The last step that has evidence, that evidence, and the trail before it."""
Result: TypeAlias = tuple[Values | None, Any]
"""Values for a call's slots, or `None` for a failed try, and the evidence."""
State: TypeAlias = tuple["AnswerTable", GoalOrder, Environment, int, Trail]
"""A clause part way through: its table, the steps left, the slots, the mask of ground ones, the trail."""
Consumer: TypeAlias = tuple[State, Instruction, list[int]]
"""A clause that waits at a step for values for these slots."""
Key: TypeAlias = tuple[Predicate, Values, bool]
Tables: TypeAlias = dict[Key, "AnswerTable"]


class Derivation(NamedTuple):
    clause: Clause
    env: Environment
    trail: Trail


class AnswerTable:
    """The answers to one call. Once it is `closed`, no more will come.

    A clause's last call may have just the answers of the clause itself. Its table then keeps none,
    and hands them straight to the `owner`, which makes a chain's closure linear and not quadratic.
    """

    __slots__ = ("answers", "caller", "closed", "consumers", "most", "owner", "possibly", "predicate", "seen", "slots")

    def __init__(self, predicate: Predicate, slots: int, possibly: bool, most: int | None) -> None:
        self.predicate, self.slots, self.possibly, self.most = predicate, slots, possibly, most
        self.answers: list[Result] = []
        self.seen: set[Values] = set()
        self.consumers: list[Consumer] = []
        self.closed = False
        self.owner: AnswerTable | None = None
        self.caller: Consumer | None = None


class Relayed(NamedTuple):
    """Evidence for an answer that was handed straight to an owner."""

    table: AnswerTable
    values: Values
    evidence: Derivation | StatedFact | None

    def unwound(self) -> Derivation | StatedFact | None:
        """The evidence as if the answer had gone back through each caller."""
        table, values, evidence = self
        while table.caller:
            (table, plan, env, _, trail), step, free = table.caller
            evidence = Derivation(plan.clause, extended(env, free, values), (step, evidence, trail))
        return evidence


def extended(env: Environment, free: Iterable[int], values: Values) -> Environment:
    """A copy with an answer's values in the free slots, and new slots for those that the answer leaves open."""
    copy = env + [None] * (mask_of(values).bit_length() - 1)
    for index, value in zip(free, values, strict=True):
        copy[index] = shifted(value, len(env))
    return copy
