"""Whether an action keeps, adds or deletes each candidate: whichever makes its steps most likely."""

from typing import NamedTuple

import numpy as np

from conceptlearn.planning.actions.beliefs import SLIP, Beliefs, Chances
from conceptlearn.planning.actions.evidence import Cells, Flags, Floats, Uses

KEEP, ADD, DELETE = range(3)
_PRIOR = np.log([0.9, 0.05, 0.05])
_MISFIT = np.log(100 * SLIP)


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


class _Weighing(NamedTuple):
    """Of one candidate: each effect's log probability, and its chance in each step by the other steps alone.

    A step's own sightings are left out, or a rare action would confirm whatever noise first suggested.
    """

    scores: Floats
    chances: Floats
    has_misfit: bool


def likeliest_effects(uses: Uses, beliefs: Beliefs) -> Effects:
    """If no effects fit every step, those that change nothing may be failures that nobody marked, and get no say."""
    is_idle = np.array([attempt.is_idle for attempt in uses.attempts], bool)
    chosen, weighings = _climbed(uses, beliefs, np.ones_like(is_idle))
    if any(weighing.has_misfit for weighing in weighings):
        if (boldest := _boldest(uses, beliefs)) is not None:
            chosen, weighings = _climbed(uses, beliefs, np.ones_like(is_idle), boldest)
        elif is_idle.any():
            chosen, weighings = _climbed(uses, beliefs, ~is_idle)
    chances = np.array([weighing.chances for weighing in weighings]).reshape(len(chosen), 3, len(is_idle)).T
    return Effects(chosen, Chances(chances[:, ADD], chances[:, DELETE]))


def _boldest(uses: Uses, beliefs: Beliefs) -> Cells | None:
    """Every effect that no step rules out, if they account for all changes. A climb can miss a masked delete."""
    before, after = beliefs.past[uses.before] > 1, beliefs.future[uses.after] > 1
    adds = after.all(axis=0)
    is_added = np.isin(uses.before, uses.before[:, adds])
    deletes = (is_added | ~after).all(axis=0)
    is_explained = is_added | np.isin(uses.before, uses.before[:, deletes]) | (before == after)
    return np.select([adds, deletes], [ADD, DELETE], KEEP) if is_explained.all() else None


def _climbed(uses: Uses, beliefs: Beliefs, has_say: Flags, start: Cells | None = None) -> tuple[Cells, list[_Weighing]]:
    """Steps in which a candidate is a fact of its own decide first. Then all do, the best change at a time."""
    _, where, times = np.unique(uses.before, return_inverse=True, return_counts=True)
    weighings = []
    shared: dict[int, Floats] = {}
    for at, is_alone in enumerate(times[where].reshape(uses.before.shape).T == 1):
        fits = _fits(beliefs.past[uses.before[:, [at]]], beliefs.future[uses.after[:, [at]]]) * has_say[:, None]
        weighings.append(_weighed(fits * is_alone[:, None]))
        shared |= {} if is_alone.all() else {at: fits}
    chosen = np.array([weighing.scores.argmax() for weighing in weighings], np.intp)
    if start is not None:
        chosen[[*shared]] = start[[*shared]]
    for _ in range(2 * len(shared)):
        for at, fits in shared.items():
            weighings[at] = _weighed(fits[_outcomes(uses, chosen, at), np.arange(len(has_say))])
        gains = np.round([it.scores.max() - it.scores[effect] for it, effect in zip(weighings, chosen, strict=True)], 2)
        if not gains.any():
            break
        chosen[gains.argmax()] = weighings[gains.argmax()].scores.argmax()
    return chosen, weighings


def _outcomes(uses: Uses, chosen: Cells, candidate: int) -> Cells:
    """What becomes of a candidate's fact in each step under each effect, given the others'. An add wins."""
    others = np.where(np.arange(len(chosen)) == candidate, KEEP, chosen)
    added, deleted = ((uses.before[:, others == it] == uses.before[:, [candidate]]).any(1) for it in (ADD, DELETE))
    return np.array([np.where(added, ADD, it) for it in (np.where(deleted, DELETE, KEEP), ADD, DELETE)])


def _fits(before: Floats, after: Floats) -> Floats:
    """The log likelihood of a candidate's sightings, by effect, step and share."""
    share, _ = shares(len(before))
    was, was_not = share * before / (1 + before), (1 - share) / (1 + before)
    now, now_not = after / (1 + after), 1 / (1 + after)
    either = was + was_not
    fits: Floats = np.log(np.array([was * now + was_not * now_not, either * now, either * now_not]) + SLIP * either)
    return fits


def _weighed(fits: Floats) -> _Weighing:
    whole = fits.sum(axis=1) + shares(fits.shape[1])[1] + _PRIOR[:, None]
    scores, others = np.logaddexp.reduce(whole, axis=1), whole[:, None] - fits
    weights = np.exp(others - others.max(axis=(0, 2), keepdims=True)).sum(axis=2)
    best = fits.max(axis=2)
    return _Weighing(scores, weights / weights.sum(axis=0), bool((best[scores.argmax()] - best.max(0) < _MISFIT).any()))
