"""What was true in each state, from all the observations of a fact before and after it.

Each fact is a hidden Markov chain of two values, which the forward-backward algorithm smooths. Beliefs are odds.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from conceptlearn.matching.arrays import Floats
from conceptlearn.planning.actions.evidence import ActionSteps, Evidence
from conceptlearn.planning.actions.noise import Noise
from conceptlearn.planning.actions.settings import ActionSettings

_TINY = 1e-15


class EffectProbabilities(NamedTuple):
    """How likely each step of an action is to add each candidate, and to delete it."""

    adds: Floats
    deletes: Floats


class Beliefs(NamedTuple):
    """For each cell, the odds of the fact given the observations up to it, those from it on, and all of them."""

    past: Floats
    future: Floats
    posterior: Floats


def forward_backward(
    evidence: Evidence, noise: Noise, effects: Mapping[str, EffectProbabilities], settings: ActionSettings
) -> Beliefs:
    """An action that `effects` leaves out may do anything to the facts that it touches."""
    least = min(max(noise), settings.slip) or _TINY
    dropped, invented = max(noise.dropped, least), max(noise.invented, least)
    likelihood_ratio = np.array([1, (1 - dropped) / invented, dropped / (1 - invented)])[evidence.seen]
    stays, comes = np.ones(len(likelihood_ratio)), np.zeros(len(likelihood_ratio))
    for name, steps in evidence.successes.items():
        if name in effects:
            _apply(steps, effects[name], stays, comes)
        else:
            stays[steps.before] = comes[steps.before] = 0.5
    past, future = likelihood_ratio.copy(), likelihood_ratio.copy()
    for matrix in evidence.matrices:
        _smooth(matrix.of(past), matrix.of(future), matrix.of(stays), matrix.of(comes), settings.slip)
    return Beliefs(past, future, past / likelihood_ratio * future)


def _apply(steps: ActionSteps, probabilities: EffectProbabilities, stays: Floats, comes: Floats) -> None:
    """Fill in the transition probabilities. Where several candidates ground to one fact, an add beats a delete."""
    not_added = np.ones(len(stays))
    for array, probability in (not_added, probabilities.adds), (stays, probabilities.deletes):
        np.multiply.at(array, steps.before.ravel(), 1 - probability.ravel())
    comes[steps.before] = 1 - not_added[steps.before]
    stays[steps.before] = comes[steps.before] + not_added[steps.before] * stays[steps.before]


def _smooth(past: Floats, future: Floats, stays: Floats, comes: Floats, slip: float) -> None:
    """`stays` and `comes` are the probabilities of being true in the next row, if true or false in this one."""
    stays, comes = stays.clip(slip, 1 - slip), comes.clip(slip, 1 - slip)
    goes, stays_away = 1 - stays, 1 - comes
    for row in range(len(past) - 1):
        past[row + 1] *= (past[row] * stays[row] + comes[row]) / (past[row] * goes[row] + stays_away[row])
    for row in reversed(range(len(past) - 1)):
        future[row] *= (future[row + 1] * stays[row] + goes[row]) / (future[row + 1] * comes[row] + stays_away[row])
