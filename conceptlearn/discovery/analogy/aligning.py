"""The one-to-one assignment that matches the greatest weight of links.

The matcher's closest attempt does that for a few parts. With more, it goes on from the firmest pairs of a guess.
"""

from itertools import cycle
from typing import NamedTuple

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import link
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Fact, Variable
from conceptlearn.discovery.analogy.believing import guess
from conceptlearn.discovery.analogy.pairings import Pairings
from conceptlearn.discovery.analogy.structure import Part
from conceptlearn.matching.alignment import closest
from conceptlearn.matching.arrays import Ints
from conceptlearn.matching.coverage import heads
from conceptlearn.matching.index import Index

_MOST_LOOSE = 10
"""How many parts the closest attempt places."""
_ROUNDS = 40
_TRUSTS = (2.0, 1.0, 4.0, 0.5)
_MOST_GUESSES, _FEWEST_GUESSES, _AGREEING = 24, 2, 3
_WORK = 100_000_000
"""Cells of the pairings that all the guesses' rounds may visit."""


class Alignment(NamedTuple):
    partners: dict[Part, Part]
    is_settled: bool
    """Whether the search ended by finding its best score again, rather than at its limit."""


def align(pairings: Pairings) -> Alignment:
    first, is_settled = _best_guess(pairings)
    best = max(first, _completed(pairings, first), key=lambda assignment: pairings.support(assignment)[0])
    theirs = list(pairings.theirs)
    partners = {part: theirs[n] for part, n in zip(pairings.ours, best.tolist(), strict=True) if n != pairings.nobody}
    return Alignment(partners, is_settled)


def _best_guess(pairings: Pairings) -> tuple[Ints, bool]:
    random = np.random.default_rng(0)
    count = min(max(_WORK // (_ROUNDS * pairings.cells), _FEWEST_GUESSES), _MOST_GUESSES)
    perfect = sum(pairings.base.values())
    guesses, scores = [], []
    for _, trust in zip(range(count), cycle(_TRUSTS)):
        guesses.append(guess(pairings, _ROUNDS, trust, random))
        scores.append(pairings.support(guesses[-1])[0])
        is_settled = scores[-1] > perfect - 0.5 or sum(score > max(scores) - 0.5 for score in scores) >= min(
            count, _AGREEING
        )
        if is_settled:
            break
    return guesses[int(np.argmax(scores))], is_settled


def _completed(pairings: Pairings, assignment: Ints) -> Ints:
    """The assignment with its least supported parts placed afresh."""
    ours, theirs = pairings.ours, pairings.theirs
    loose = set(np.argsort(pairings.support(assignment)[1], kind="stable")[:_MOST_LOOSE].tolist())
    variables = [Variable(f"_{n}") for n in ours.values()]
    costs = {
        link(shape, *(variables[ours[part]] for part in parts)): weight
        for (shape, parts), weight in pairings.base.items()
        if any(ours[part] in loose for part in parts)
    }
    scene = tuple(Fact(shape, tuple(f"_{theirs[part]}" for part in parts)) for shape, parts in pairings.target)
    index, description = Index([Example("target", None, scene)], Background()), Description((), tuple(costs))
    objects = index.scene_objects.columns[0]
    node_of = dict(zip(index.terms(objects), objects.tolist(), strict=True))
    nodes = np.array([*(node_of[f"_{n}"] for n in theirs.values()), index.nobody])
    firm = {variables[n]: nodes[assignment[n : n + 1]] for n in ours.values() if n not in loose}
    table = closest(index, description, list(costs.values()), start=heads(index, description, None).plus(firm)).table
    return np.array([(nodes == table[variable][0]).argmax() for variable in variables])
