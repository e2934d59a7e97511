"""Whether an action keeps, adds or deletes each candidate: the maximum a posteriori choice, given its steps."""

from typing import NamedTuple

import numpy as np

from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.planning.actions.beliefs import Beliefs, EffectProbabilities
from conceptlearn.planning.actions.evidence import ActionSteps
from conceptlearn.planning.actions.settings import ActionSettings

KEEP, ADD, DELETE = range(3)


class Effects(NamedTuple):
    """For each candidate, its likeliest effect, and the probabilities of an add and of a delete."""

    chosen: Ints
    probabilities: EffectProbabilities


def frequency_prior(steps: int) -> tuple[Floats, Floats]:
    """A grid of frequencies with which a candidate may hold before a step, and the log prior of each.

    The last, 1, is that of a precondition.
    """
    rare = min(0.05, 1 / (steps + 1))
    return np.array([0, rare, 0.15, 0.3, 0.5, 0.7, 0.85, 1 - rare, 1]), np.log([0.3, *[0.4 / 7] * 7, 0.3])


class _Posterior(NamedTuple):
    """For one candidate: each effect's log probability, and its leave-one-out probability in each step.

    A step's own observations are left out, or a rare action would confirm whatever noise first suggested.
    """

    scores: Floats
    probabilities: Floats
    has_outlier: bool


def likeliest_effects(steps: ActionSteps, beliefs: Beliefs, settings: ActionSettings) -> Effects:
    """If no effects fit every step, the steps that change nothing may be unmarked failures, and are left out."""
    is_idle = np.array([attempt.is_idle for attempt in steps.attempts], bool)
    chosen, posteriors = _hill_climb(steps, beliefs, settings, np.ones_like(is_idle))
    if any(posterior.has_outlier for posterior in posteriors):
        if (maximal := _maximal_effects(steps, beliefs)) is not None:
            chosen, posteriors = _hill_climb(steps, beliefs, settings, np.ones_like(is_idle), maximal)
        elif is_idle.any():
            chosen, posteriors = _hill_climb(steps, beliefs, settings, ~is_idle)
    probabilities = np.array([it.probabilities for it in posteriors]).reshape(len(chosen), 3, len(is_idle)).T
    return Effects(chosen, EffectProbabilities(probabilities[:, ADD], probabilities[:, DELETE]))


def _maximal_effects(steps: ActionSteps, beliefs: Beliefs) -> Ints | None:
    """Every effect that no step rules out, if they explain all changes. Hill climbing can miss a masked delete."""
    before, after = beliefs.past[steps.before] > 1, beliefs.future[steps.after] > 1
    adds = after.all(axis=0)
    is_added = np.isin(steps.before, steps.before[:, adds])
    deletes = (is_added | ~after).all(axis=0)
    is_explained = is_added | np.isin(steps.before, steps.before[:, deletes]) | (before == after)
    return np.select([adds, deletes], [ADD, DELETE], KEEP) if is_explained.all() else None


def _hill_climb(
    steps: ActionSteps, beliefs: Beliefs, settings: ActionSettings, is_counted: Mask, start: Ints | None = None
) -> tuple[Ints, list[_Posterior]]:
    """Start from the steps in which no two candidates ground to one fact. Then use all, one best change at a time."""
    _, where, times = np.unique(steps.before, return_inverse=True, return_counts=True)
    posteriors = []
    shared: dict[int, Floats] = {}
    for at, is_alone in enumerate(times[where].reshape(steps.before.shape).T == 1):
        before, after = beliefs.past[steps.before[:, [at]]], beliefs.future[steps.after[:, [at]]]
        likelihoods = _log_likelihoods(before, after, settings.slip) * is_counted[:, None]
        posteriors.append(_posterior(likelihoods * is_alone[:, None], settings))
        if not is_alone.all():
            shared[at] = likelihoods
    chosen = np.array([posterior.scores.argmax() for posterior in posteriors], np.int64)
    if start is not None:
        chosen[[*shared]] = start[[*shared]]
    for _ in range(2 * len(shared)):
        for at, likelihoods in shared.items():
            posteriors[at] = _posterior(likelihoods[_outcomes(steps, chosen, at), np.arange(len(is_counted))], settings)
        gains = np.round([it.scores.max() - it.scores[chosen[at]] for at, it in enumerate(posteriors)], 2)
        if not gains.any():
            break
        chosen[gains.argmax()] = posteriors[gains.argmax()].scores.argmax()
    return chosen, posteriors


def _outcomes(steps: ActionSteps, chosen: Ints, candidate: int) -> Ints:
    """What becomes of a candidate's fact in each step under each effect, given the others'. An add wins."""
    others = np.where(np.arange(len(chosen)) == candidate, KEEP, chosen)
    added, deleted = ((steps.before[:, others == it] == steps.before[:, [candidate]]).any(1) for it in (ADD, DELETE))
    return np.array([np.where(added, ADD, it) for it in (np.where(deleted, DELETE, KEEP), ADD, DELETE)])


def _log_likelihoods(before: Floats, after: Floats, slip: float) -> Floats:
    """The log likelihood of a candidate's observations, by effect, step and frequency."""
    frequency, _ = frequency_prior(len(before))
    was, was_not = frequency * before / (1 + before), (1 - frequency) / (1 + before)
    now, now_not = after / (1 + after), 1 / (1 + after)
    either = was + was_not
    if_kept, if_added, if_deleted = was * now + was_not * now_not, either * now, either * now_not
    likelihoods: Floats = np.log(np.array([if_kept, if_added, if_deleted]) + slip * either)
    return likelihoods


def _posterior(likelihoods: Floats, settings: ActionSettings) -> _Posterior:
    joint = likelihoods.sum(axis=1) + frequency_prior(likelihoods.shape[1])[1] + np.log(settings.effect_prior)[:, None]
    scores, others = np.logaddexp.reduce(joint, axis=1), joint[:, None] - likelihoods
    weights = np.exp(others - others.max(axis=(0, 2), keepdims=True)).sum(axis=2)
    best = likelihoods.max(axis=2)
    # An outlier is a step that the likeliest effect explains hardly better than a slip does.
    is_outlier = best[scores.argmax()] - best.max(0) < np.log(100 * settings.slip)
    return _Posterior(scores, weights / weights.sum(axis=0), bool(is_outlier.any()))
