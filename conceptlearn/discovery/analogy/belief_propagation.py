"""A first guess at a whole assignment, by belief propagation (Bayati and others, 2013).

A beam has to choose its first pairs blind where all links look alike. Here every link tells each of its parts
which partners would suit, given what its other parts believe, until the beliefs agree.
"""

from typing import NamedTuple

import numpy as np

from conceptlearn.discovery.analogy.match_hypotheses import Pairings
from conceptlearn.matching.arrays import Floats, Ints

_DAMPING = 0.3
_HARDENING = 0.5
"""How much of its own belief a part takes as evidence by the last round, which makes it choose among equals."""
_NOISE = 0.3
_TINY = 1e-12


class Temper(NamedTuple):
    """`trust` scales how much a matched link is taken to prove, and `least_weight` gives attributes a say."""

    rounds: int
    trust: float
    least_weight: float


def guess(pairings: Pairings, temper: Temper, random: np.random.Generator) -> Ints:
    rounds, trust, least_weight = temper
    owners, width = pairings.owners, pairings.nobody + 1
    listed, tabled = [], []
    for block in pairings.blocks:
        strength = trust * block.rarities * block.weights.clip(least_weight) ** 2
        if block.table is None:
            listed.append((block.slots * width + block.partners, strength))
        else:
            each_link = slice(None, None, int(block.table.sum()))
            tabled.append((block.slots[:, each_link], strength[each_link, None], block.table))
    by_owner = np.argsort(owners, kind="stable")
    starts = owners[by_owner].searchsorted(np.arange(len(pairings.ours)))
    leaning = random.normal(0, _NOISE, (len(pairings.ours), width))
    messages = np.ones((len(owners), width))
    vacancy = np.ones_like(leaning)
    beliefs = _normalized(np.exp(leaning))
    for done in range(rounds):
        # A link must not hear its own message back.
        heard = _normalized(beliefs[owners] / messages) + _TINY
        said = np.ones_like(messages)
        for cell, strength in listed:
            places = heard.ravel()[cell]
            support = (places.prod(axis=0) * strength / places).ravel()
            said += np.bincount(cell.ravel(), support, said.size).reshape(said.shape)
        for (first, second), strength, table in tabled:
            said[first] += heard[second] @ table.T * strength
            said[second] += heard[first] @ table * strength
        messages = _DAMPING * messages + (1 - _DAMPING) * said
        evidence = np.add.reduceat(np.log(messages)[by_owner], starts) + leaning
        evidence += _HARDENING * (done / rounds) ** 2 * np.log(beliefs + _TINY)
        wishes = np.exp(evidence - evidence.max(axis=1, keepdims=True)) + _TINY
        vacancy = _vacancy(wishes, vacancy)
        beliefs = _normalized(wishes * vacancy)
    return _surest_first(beliefs)


def _normalized(rows: Floats) -> Floats:
    totals: Floats = rows.sum(axis=1, keepdims=True)
    return rows / totals


def _vacancy(wishes: Floats, vacancy: Floats) -> Floats:
    """For each part, how likely it is that the others leave each partner free."""
    for _ in range(3):
        open_ = wishes * vacancy
        total = open_.sum(axis=1, keepdims=True)
        claims = wishes / (total - open_ + _TINY * total)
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
