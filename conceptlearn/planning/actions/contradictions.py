"""Steps after which the state is not what the learned effects make it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from conceptlearn.core.errors import Place
from conceptlearn.core.strips import Call, bracketed
from conceptlearn.planning.actions.beliefs import SLIP, Beliefs
from conceptlearn.planning.actions.effects import ADD, DELETE, KEEP, Effects
from conceptlearn.planning.actions.evidence import Evidence, ObservedStep, StateMatrix
from conceptlearn.planning.actions.noise import Noise

_FEW, _FEW_IN_ALL = 4, 0.05
_MAX_FACTS_TOLD = 3


class Contradiction(NamedTuple):
    """A step that the other steps speak against. `number` counts from 1 in its trace."""

    step: Call
    trace: str
    number: int
    reason: str

    @classmethod
    def of(cls, attempt: ObservedStep, reason: str) -> "Contradiction":
        return cls(attempt.call, attempt.trace, attempt.number, reason)

    @property
    def place(self) -> Place | None:
        return self.step.place

    def __str__(self) -> str:
        return f"{self.place or self.trace}: step {self.number}, {self.step}, contradicts the rest: {self.reason}."


def odd_steps(
    evidence: Evidence, beliefs: Beliefs, noise: Noise, effects: Mapping[str, Effects]
) -> dict[ObservedStep, Contradiction]:
    """All that do not replay if they are few or there is no noise, else those that noise cannot explain."""
    outcomes = np.full(len(evidence.seen), KEEP, np.int8)
    for name, uses in evidence.successes.items():
        for effect in DELETE, ADD:
            outcomes[uses.before[:, effects[name].chosen == effect]] = effect
    found: dict[ObservedStep, Contradiction] = {}
    plain: dict[ObservedStep, Contradiction] = {}
    for sheet in evidence.sheets:
        outcome, seen = sheet.of(outcomes)[:-1], sheet.of(evidence.seen)
        before, after = sheet.of(beliefs.past)[:-1], sheet.of(beliefs.future)[1:]
        expected = np.choose(outcome, [before, 1 / SLIP**2, SLIP**2])
        agreement = (expected * after + 1) / ((1 + expected) * (1 + after))
        unreplayed = np.choose(outcome, [seen[:-1], 1, -1]) * seen[1:] < 0
        beyond_noise = agreement < SLIP * min(0.5, 3 * sum(noise))
        for row, attempt in {attempt.row: attempt for attempt in sheet.attempts}.items():
            if row < len(outcome):
                for listed, columns in (found, beyond_noise[row]), (plain, unreplayed[row]):
                    if columns.any():
                        surprises = {at: expected[row, at] < 1 for at in np.flatnonzero(columns).tolist()}
                        surprises |= {at: seen[row + 1, at] > 0 for at in surprises if unreplayed[row, at]}
                        listed[attempt] = Contradiction.of(attempt, _reason(sheet, attempt, surprises))
    steps = sum(len(sheet.attempts) for sheet in evidence.sheets)
    return found | plain if not any(noise) or len(plain) <= max(_FEW, _FEW_IN_ALL * steps) else found


def _reason(sheet: StateMatrix, attempt: ObservedStep, surprises: Mapping[int, bool]) -> str:
    if attempt.is_idle:
        return "it changes nothing; if it failed, mark it so"
    facts = list(sheet.columns)
    told = [f"{bracketed(*facts[at])} is {'true' if value else 'false'}" for at, value in surprises.items()]
    more = [f"{len(told) - _MAX_FACTS_TOLD} more facts differ"] if len(told) > _MAX_FACTS_TOLD + 1 else []
    listed = " and ".join(told[:_MAX_FACTS_TOLD] + more if more else told)
    return f"{'it failed, yet ' if attempt.has_failed else ''}after it {listed}"
