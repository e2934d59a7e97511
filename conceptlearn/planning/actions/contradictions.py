"""Steps after which the state is not what the learned effects make it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from conceptlearn.core.errors import Place
from conceptlearn.core.strips import Call, bracketed
from conceptlearn.planning.actions.beliefs import Beliefs
from conceptlearn.planning.actions.effects import ADD, DELETE, KEEP, Effects
from conceptlearn.planning.actions.evidence import Evidence, ObservedStep, StateMatrix
from conceptlearn.planning.actions.noise import Noise
from conceptlearn.planning.actions.settings import ActionSettings

_MAX_FACTS_SHOWN = 3


class Contradiction(NamedTuple):
    """A step that disagrees with the others. `number` counts from 1 in its trace."""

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


def contradicting_steps(
    evidence: Evidence, beliefs: Beliefs, noise: Noise, effects: Mapping[str, Effects], settings: ActionSettings
) -> dict[ObservedStep, Contradiction]:
    """The steps that noise cannot explain. If there is no noise, or they are few, all that do not replay."""
    outcomes = np.full(len(evidence.seen), KEEP, np.int8)
    for name, steps in evidence.successes.items():
        for effect in DELETE, ADD:
            outcomes[steps.before[:, effects[name].chosen == effect]] = effect
    unexplained: dict[ObservedStep, Contradiction] = {}
    mismatched: dict[ObservedStep, Contradiction] = {}
    for matrix in evidence.matrices:
        outcome, seen = matrix.of(outcomes)[:-1], matrix.of(evidence.seen)
        before, after = matrix.of(beliefs.past)[:-1], matrix.of(beliefs.future)[1:]
        expected = np.choose(outcome, [before, 1 / settings.slip**2, settings.slip**2])
        agreement = (expected * after + 1) / ((1 + expected) * (1 + after))
        unreplayed = np.choose(outcome, [seen[:-1], 1, -1]) * seen[1:] < 0
        beyond_noise = agreement < settings.slip * min(0.5, 3 * sum(noise))
        for row, attempt in {attempt.row: attempt for attempt in matrix.attempts}.items():
            if row < len(outcome):
                for listed, columns in (unexplained, beyond_noise[row]), (mismatched, unreplayed[row]):
                    if columns.any():
                        surprises = {at: expected[row, at] < 1 for at in np.flatnonzero(columns).tolist()}
                        surprises |= {at: seen[row + 1, at] > 0 for at in surprises if unreplayed[row, at]}
                        listed[attempt] = Contradiction.of(attempt, _reason(matrix, attempt, surprises))
    step_count = sum(len(matrix.attempts) for matrix in evidence.matrices)
    are_few = len(mismatched) <= max(settings.few_steps, settings.few_steps_share * step_count)
    return unexplained | mismatched if are_few or not any(noise) else unexplained


def _reason(matrix: StateMatrix, attempt: ObservedStep, surprises: Mapping[int, bool]) -> str:
    if attempt.is_idle:
        return "it changes nothing; if it failed, mark it so"
    facts = list(matrix.columns)
    phrases = [f"{bracketed(*facts[at])} is {'true' if value else 'false'}" for at, value in surprises.items()]
    if len(phrases) > _MAX_FACTS_SHOWN + 1:
        phrases[_MAX_FACTS_SHOWN:] = [f"{len(phrases) - _MAX_FACTS_SHOWN} more facts differ"]
    return f"{'it failed, yet ' if attempt.has_failed else ''}after it {' and '.join(phrases)}"
