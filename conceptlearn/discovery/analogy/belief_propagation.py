"""A first guess at a whole assignment, by belief propagation (Bayati and others, 2013).

A beam has to choose its first pairs blind where all links look alike. Here every link tells each of its parts
which partners would suit, given what its other parts believe, until the beliefs agree.
"""

from typing import NamedTuple

import numpy as np

from conceptlearn.discovery.analogy.match_hypotheses import Pairings
from conceptlearn.matching.arrays import Floats, Ints

_DAMPING = 0.3
"""The share of the old message that is kept. More stops oscillation, and converges more slowly."""
_HARDENING = 0.5
"""How much of its own belief a part takes as evidence by the last round, which makes it choose among equals."""
_NOISE = 0.3
"""The random prior, which breaks symmetries and makes restarts differ."""
_TINY = 1e-12


class Schedule(NamedTuple):
    """`trust` scales how much a matched link is taken to prove, and `least_weight` lets attributes count."""

    rounds: int
    trust: float
    least_weight: float


def believed_assignment(pairings: Pairings, schedule: Schedule, random: np.random.Generator) -> Ints:
    rounds, trust, least_weight = schedule
    owners, width = pairings.owners, pairings.nobody + 1
    listed, tabled = [], []
    for group in pairings.groups:
        strength = trust * group.rarities * group.weights.clip(least_weight) ** 2
        if group.table is None:
            listed.append((group.slots * width + group.partners, strength))
        else:
            each_link = slice(None, None, int(group.table.sum()))
            tabled.append((group.slots[:, each_link], strength[each_link, None], group.table))
    by_owner = np.argsort(owners, kind="stable")
    starts = owners[by_owner].searchsorted(np.arange(len(pairings.ours)))
    noise = random.normal(0, _NOISE, (len(pairings.ours), width))
    messages = np.ones((len(owners), width))
    vacancy = np.ones_like(noise)
    beliefs = _normalized(np.exp(noise))
    for done in range(rounds):
        # Divide out the link's own message.
        incoming = _normalized(beliefs[owners] / messages) + _TINY
        outgoing = np.ones_like(messages)
        for cell, strength in listed:
            places = incoming.ravel()[cell]
            support = (places.prod(axis=0) * strength / places).ravel()
            outgoing += np.bincount(cell.ravel(), support, outgoing.size).reshape(outgoing.shape)
        for (first, second), strength, table in tabled:
            outgoing[first] += incoming[second] @ table.T * strength
            outgoing[second] += incoming[first] @ table * strength
        messages = _DAMPING * messages + (1 - _DAMPING) * outgoing
        evidence = np.add.reduceat(np.log(messages)[by_owner], starts) + noise
        evidence += _HARDENING * (done / rounds) ** 2 * np.log(beliefs + _TINY)
        preferences = np.exp(evidence - evidence.max(axis=1, keepdims=True)) + _TINY
        vacancy = _vacancy(preferences, vacancy)
        beliefs = _normalized(preferences * vacancy)
    return _surest_first(beliefs)


def _normalized(rows: Floats) -> Floats:
    totals: Floats = rows.sum(axis=1, keepdims=True)
    return rows / totals


def _vacancy(preferences: Floats, vacancy: Floats) -> Floats:
    """For each part, how likely it is that the others leave each partner free."""
    for _ in range(3):
        open_ = preferences * vacancy
        total = open_.sum(axis=1, keepdims=True)
        claims = preferences / (total - open_ + _TINY * total)
        claims[:, -1] = 0
        vacancy = np.sqrt(vacancy / (1 + (claims.sum(axis=0) - claims)))
    return vacancy


def _surest_first(beliefs: Floats) -> Ints:
    nobody = beliefs.shape[1] - 1
    assignment = np.full(len(beliefs), nobody)
    is_free = np.ones(nobody, bool)
    for part in np.argsort(-beliefs.max(axis=1), kind="stable")[:nobody]:
        assignment[part] = np.where(is_free, beliefs[part, :nobody], -1).argmax()
        is_free[assignment[part]] = False
    return assignment
