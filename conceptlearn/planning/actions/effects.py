"""Whether an action keeps, adds or deletes each candidate: whichever makes its steps most likely."""

from typing import NamedTuple

import numpy as np

from conceptlearn.planning.actions.beliefs import SLIP, Beliefs, Chances
from conceptlearn.planning.actions.evidence import Cells, Floats, Uses

KEEP, ADD, DELETE = range(3)
_PRIOR = np.log([0.9, 0.05, 0.05])
_MOST_PASSES = 5


class Effects(NamedTuple):
    """For each candidate, its likeliest effect and the chances of the two changes."""

    chosen: Cells
    chances: Chances


def shares(steps: int) -> tuple[Floats, Floats]:
    """In what share of an action's steps a candidate may hold beforehand, and the log of each one's prior.

    The last is a precondition's.
    """
    rare = min(0.05, 1 / (steps + 1))
    return np.array([0, rare, 0.15, 0.3, 0.5, 0.7, 0.85, 1 - rare, 1]), np.log([0.3, *[0.4 / 7] * 7, 0.3])


def likeliest_effects(uses: Uses, beliefs: Beliefs) -> Effects:
    """Steps in which a candidate is a fact of its own decide first; then all of them, one candidate at a time."""
    _, where, times = np.unique(uses.before, return_inverse=True, return_counts=True)
    is_alone = times[where].reshape(uses.before.shape) == 1
    scores = np.zeros((len(uses.candidates), 3))
    for at, alone in enumerate(is_alone.T):
        scores[at] = _scores(_fits(uses, beliefs, at)[:, alone], len(alone))
    chosen = scores.argmax(axis=1)
    shared = {at: _fits(uses, beliefs, at) for at in np.flatnonzero(~is_alone.all(axis=0)).tolist()}
    for _ in range(_MOST_PASSES):
        earlier = chosen.copy()
        for at, fits in shared.items():
            chosen[at] = KEEP
            added, deleted = ((uses.before[:, chosen == it] == uses.before[:, [at]]).any(1) for it in (ADD, DELETE))
            outcomes = np.where(
                added, ADD, [np.where(deleted, DELETE, KEEP), [ADD] * len(added), [DELETE] * len(added)]
            )
            scores[at] = _scores(fits[outcomes, np.arange(len(added))], len(added))
            chosen[at] = scores[at].argmax()
        if (chosen == earlier).all():
            break
    chances = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
    return Effects(chosen, Chances(chances[:, ADD], chances[:, DELETE]))


def _fits(uses: Uses, beliefs: Beliefs, candidate: int) -> Floats:
    """The log likelihood of a candidate's sightings, by effect, step and share."""
    before, after = beliefs.past[uses.before[:, [candidate]]], beliefs.future[uses.after[:, [candidate]]]
    share, _ = shares(len(before))
    was, was_not = share * before / (1 + before), (1 - share) / (1 + before)
    now, now_not = after / (1 + after), 1 / (1 + after)
    either = was + was_not
    fits: Floats = np.log(np.array([was * now + was_not * now_not, either * now, either * now_not]) + SLIP * either)
    return fits


def _scores(fits: Floats, steps: int) -> Floats:
    scores: Floats = np.logaddexp.reduce(fits.sum(axis=1) + shares(steps)[1], axis=1) + _PRIOR
    return scores
