"""What was true in each state, from all the sightings of a fact before and after it.

Each fact is a hidden Markov chain of two values, which the forward-backward algorithm smooths. Beliefs are odds.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from conceptlearn.planning.actions.evidence import Evidence, Floats, Uses
from conceptlearn.planning.actions.noise import Noise

SLIP = 1e-4
"""The chance that a fact does what no action explains, so that one wrong step cannot outvote the rest."""
_NEVER = 1e-15


class Chances(NamedTuple):
    """How likely each step of an action is to add each candidate, and to delete it."""

    adds: Floats
    deletes: Floats


class Beliefs(NamedTuple):
    """For each cell, the odds of the fact by the sightings up to it, by those from it on, and by all of them."""

    past: Floats
    future: Floats
    whole: Floats


def beliefs_from(evidence: Evidence, noise: Noise, effects: Mapping[str, Chances]) -> Beliefs:
    """An action that `effects` leaves out may do anything to the facts that it touches."""
    least = min(max(noise), SLIP) or _NEVER
    dropped, invented = max(noise.dropped, least), max(noise.invented, least)
    sighted = np.array([1, (1 - dropped) / invented, dropped / (1 - invented)])[evidence.seen]
    stays, comes = np.ones(len(sighted)), np.zeros(len(sighted))
    for name, uses in evidence.successes.items():
        if name in effects:
            _apply(uses, effects[name], stays, comes)
        else:
            stays[uses.before] = comes[uses.before] = 0.5
    past, future = sighted.copy(), sighted.copy()
    for sheet in evidence.sheets:
        _smooth(sheet.of(past), sheet.of(future), sheet.of(stays), sheet.of(comes))
    return Beliefs(past, future, past / sighted * future)


def _apply(uses: Uses, chances: Chances, stays: Floats, comes: Floats) -> None:
    """Several candidates can be one fact in a step, and then an add wins."""
    not_added = np.ones(len(stays))
    for array, chance in (not_added, chances.adds), (stays, chances.deletes):
        np.multiply.at(array, uses.before.ravel(), 1 - chance.ravel())
    comes[uses.before] = 1 - not_added[uses.before]
    stays[uses.before] = comes[uses.before] + not_added[uses.before] * stays[uses.before]


def _smooth(past: Floats, future: Floats, stays: Floats, comes: Floats) -> None:
    """`stays` and `comes` are the chances that a fact is true in the next row, if it is true or false in this one."""
    stays, comes = stays.clip(SLIP, 1 - SLIP), comes.clip(SLIP, 1 - SLIP)
    goes, stays_away = 1 - stays, 1 - comes
    for row in range(len(past) - 1):
        past[row + 1] *= (past[row] * stays[row] + comes[row]) / (past[row] * goes[row] + stays_away[row])
    for row in reversed(range(len(past) - 1)):
        future[row] *= (future[row + 1] * stays[row] + goes[row]) / (future[row + 1] * comes[row] + stays_away[row])
