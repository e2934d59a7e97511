"""The one-to-one assignment that matches the greatest weight of links.

This is graph alignment. Belief propagation guesses a whole assignment, and the matcher's beam search repairs its
least supported pairs.
"""

from collections.abc import Iterable, Mapping
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import link
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Fact, Variable
from conceptlearn.discovery.analogy.belief_propagation import Schedule, believed_assignment
from conceptlearn.discovery.analogy.match_hypotheses import TIES, Pairings
from conceptlearn.discovery.analogy.structure import Flat, Part
from conceptlearn.matching.alignment import closest_alignment
from conceptlearn.matching.arrays import Ints
from conceptlearn.matching.coverage import heads
from conceptlearn.matching.index import Index

_MAX_LOOSE = 10
"""How many of the least supported parts a repair places afresh."""
_MAX_REPAIRS, _MAX_SEEDS = 5, 2
_MAX_GROWN = 1000
"""Slots of a base whose assignment is also grown from a single pair."""
_SCHEDULES = (
    Schedule(rounds=40, trust=2.0, least_weight=0.3),
    Schedule(rounds=60, trust=3.0, least_weight=0.0),
    Schedule(rounds=80, trust=4.0, least_weight=0.0),
    Schedule(rounds=140, trust=4.0, least_weight=0.0),
)
_MAX_GUESSES, _AGREEING = 40, 3
"""The restarts end once so many reach the best score. More would miss fewer optima, and take longer."""
_WORK = 150_000_000
"""Cells of the pairings that the guesses' rounds may visit, after which no guess is begun."""


class Alignment(NamedTuple):
    partners: dict[Part, Part]
    has_converged: bool
    """Whether the search ended by finding its best score again, rather than at its limit."""


def align(pairings: Pairings) -> Alignment:
    best, has_converged = _best_guess(pairings)
    # On a long chain belief propagation aligns pieces that do not join up, while a beam search follows the chain.
    seeds = _seeds(pairings) if len(pairings.owners) <= _MAX_GROWN else []
    for seed in seeds:
        if not pairings.is_perfect(best):
            best = max(best, _completed(pairings, seed), key=pairings.score)
    for _ in range(_MAX_REPAIRS):
        firmest = np.argsort(pairings.support(best), kind="stable")[_MAX_LOOSE:]
        repaired = _completed(pairings, {part: best[part] for part in firmest.tolist()})
        if pairings.score(repaired) <= pairings.score(best):
            break
        best = repaired
    theirs = list(pairings.theirs)
    partners = {part: theirs[n] for part, n in zip(pairings.ours, best.tolist(), strict=True) if n != pairings.nobody}
    return Alignment(partners, has_converged or pairings.is_perfect(best))


def _best_guess(pairings: Pairings) -> tuple[Ints, bool]:
    random = np.random.default_rng(0)
    guesses, scores, work = [], [], 0
    for schedule in islice(cycle(_SCHEDULES), _MAX_GUESSES):
        guesses.append(believed_assignment(pairings, schedule, random))
        scores.append(pairings.score(guesses[-1]))
        work += schedule.rounds * pairings.work
        as_good = sum(score >= max(scores) - TIES for score in scores)
        has_converged = as_good >= _AGREEING or pairings.is_perfect(guesses[-1])
        if has_converged or work > _WORK:
            break
    return guesses[int(np.argmax(scores))], has_converged


def _seeds(pairings: Pairings) -> list[dict[int, int]]:
    """Pairs to grow from: a part, with those that are in the same sorts of link. It is the part with fewest such."""
    ours, theirs = _by_role(pairings.base), _by_role(pairings.target)
    role = min((role for role in ours if role in theirs), key=lambda role: len(theirs[role]), default=None)
    if role is None:
        return [{}]
    return [{pairings.ours[ours[role][0]]: pairings.theirs[partner]} for partner in theirs[role][:_MAX_SEEDS]]


def _by_role(links: Iterable[Flat]) -> dict[tuple[str, ...], list[Part]]:
    links_of: dict[Part, set[tuple[str, frozenset[Part]]]] = {}
    for shape, parts in links:
        unordered = shape, frozenset(parts)
        for part in parts:
            links_of.setdefault(part, set()).add(unordered)
    found: dict[tuple[str, ...], list[Part]] = {}
    for part, own in links_of.items():
        found.setdefault(tuple(sorted(shape for shape, _ in own)), []).append(part)
    return found


def _completed(pairings: Pairings, firm: Mapping[int, int]) -> Ints:
    """The closest attempt that keeps the firm pairs."""
    ours, theirs = pairings.ours, pairings.theirs
    variables = [Variable(f"_{n}") for n in ours.values()]
    costs = {
        link(shape, *(variables[ours[part]] for part in parts)): weight
        for (shape, parts), weight in pairings.base.items()
        if any(ours[part] not in firm for part in parts)
    }
    if not costs:
        return np.array([firm[n] for n in ours.values()])
    scene = tuple(Fact(shape, tuple(f"_{theirs[part]}" for part in parts)) for shape, parts in pairings.target)
    index, description = Index([Example("target", None, scene)], Background()), Description((), tuple(costs))
    objects = index.scene_objects.columns[0]
    node_of = dict(zip(index.terms(objects), objects.tolist(), strict=True))
    nodes = np.array([*(node_of[f"_{n}"] for n in theirs.values()), index.nobody])
    start = heads(index, description, None).plus({variables[part]: nodes[[n]] for part, n in firm.items()})
    table = closest_alignment(index, description, list(costs.values()), start=start).table
    return np.array([(nodes == table[variable][0]).argmax() for variable in variables])
