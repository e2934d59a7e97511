"""Which rules of a program chance could explain, given how many others the search had to choose from.

The evidence for a program is Fisher's exact test on what it covers, in bits. Choosing a component costs the logarithm
of the number of those that are no longer than it, which is a Bonferroni correction by layers of length (Webb 2008). The
margin is the evidence less that cost. The search's own score is more lenient, so that weak rules can lead to good ones.
"""

from collections.abc import Sequence
from math import lgamma, log, log2
from typing import NamedTuple

import numpy as np

from conceptlearn.learners.rules.mdl import Scorer
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.matching.arrays import Mask

MIN_MARGIN = 6.0
"""In bits, a significance level of 1 in 64."""

MIN_EXAMPLES = 20
"""A shorter lesson was chosen by a teacher, and could seldom pass a test. It keeps its rules."""

_MAX_UNPROVEN_RULES = 2
"""An exact program that fails the test is still an answer if it is this short. A longer one only lists its cases."""

_LENGTH_SHARE, _LENGTH_AMONG_UNLABELLED = 0.5, 2.0
"""A component costs at least this multiple of its length. Against unlabelled tuples, evidence comes cheaper."""

_ENOUGH_TO_PASS = 60
"""With fewer examples even a true rule may fall short, so a program with half the margin is kept, with a doubt."""

_LIKELY_RULE_BITS, _SURE_RULE_BITS = 1.0, 4.0
"""What each further rule must add to the margin to be kept, and to be more than a possible patch for wrong labels."""

_EXACTNESS_BITS = 8.0
"""How far an exact program may fall below its best part, since a clean lesson can have few examples of one case."""

_SURELY_CLEAN = 100
"""Noise among so many examples is seldom fitted exactly, so a program that does fit them keeps all its rules."""


class Selection(NamedTuple):
    kept: list[int]
    """The places of the rules to keep."""
    may_be_chance: bool = False
    """Whether they are kept although chance could explain them."""


def significant_rules(scorer: Scorer, covers: Mask, costs: Sequence[float]) -> Selection:
    """For rules that cover these lines of the scorer's examples, and took so many bits to choose."""
    everything, examples = list(range(len(covers))), scorer.positives + scorer.negatives
    covered = np.logical_or.reduce(covers)
    is_exact = covered[scorer.classes[0]].all() and not covered[scorer.classes[1]].any()
    path = _selections(scorer.positives, covers, costs)
    if examples < MIN_EXAMPLES:
        return Selection(everything, may_be_chance=len(covers) > 1 and path[0][0] < MIN_MARGIN)
    least = MIN_MARGIN if examples >= _ENOUGH_TO_PASS else MIN_MARGIN / 2
    best, kept = _best(path, least, _LIKELY_RULE_BITS)
    if kept:
        whole = path[0][0] - _LIKELY_RULE_BITS * len(covers)
        is_plausible = examples >= _SURELY_CLEAN or best - whole <= _EXACTNESS_BITS
    else:
        is_plausible = len(covers) <= _MAX_UNPROVEN_RULES
    if is_exact and is_plausible:
        kept = everything
    return Selection(kept, may_be_chance=len(kept) > len(_best(path, MIN_MARGIN, _SURE_RULE_BITS)[1]))


def _best(path: list[tuple[float, list[int]]], least: float, bits_a_rule: float) -> tuple[float, list[int]]:
    """Of the programs with at least this margin, the best when each rule is charged so much more; else no rules."""
    charged = ((margin - bits_a_rule * len(kept), kept) for margin, kept in path if margin >= least)
    return max(charged, default=(0.0, []))


def evidence(covered: Mask, positives: int) -> float:
    """Minus the logarithm of the chance that as many examples, picked at random, hold at least as many positives.

    The positives come first. The terms of the hypergeometric tail fall ever faster, so a geometric series bounds it.
    """
    true_positives, false_positives = (
        int(np.count_nonzero(covered[:positives])),
        int(np.count_nonzero(covered[positives:])),
    )
    others = len(covered) - positives
    ratio = (positives - true_positives) * false_positives / ((true_positives + 1) * (others - false_positives + 1))
    if ratio >= 1:
        return 0
    ways = _ways(positives, true_positives) + _ways(others, false_positives)
    return max(0, _ways(positives + others, true_positives + false_positives) - ways + log2(1 - ratio))


def _selections(positives: int, covers: Mask, costs: Sequence[float]) -> list[tuple[float, list[int]]]:
    """Forward selection: the margin and the rules of each program on the way, the whole one first."""
    kept: list[int] = []
    left, covered, bits, path = set(range(len(covers))), np.zeros(covers.shape[1], bool), 0.0, []
    while left:
        _, best = max((evidence(covered | covers[at], positives) - costs[at], at) for at in left)
        left.remove(best)
        kept, covered, bits = sorted([*kept, best]), covered | covers[best], bits + costs[best]
        path.append((evidence(covered, positives) - bits + _orders(len(kept)), kept))
    return path[::-1]


def choice_bits(space: SearchSpace, body: Sequence[int]) -> float:
    """A long component was steered towards the labels, past rivals never built, so its length sets a floor."""
    lengths = space.components.bits[list(body)]
    rivals = (space.components.bits[~space.components.is_redundant] <= lengths[:, None] + 1e-9).sum(axis=1)
    floor = lengths * (_LENGTH_AMONG_UNLABELLED if space.scorer.unlabelled else _LENGTH_SHARE)
    return float(np.maximum(np.log2(np.maximum(1, rivals)), floor).sum()) - _orders(len(body))


def _orders(count: int) -> float:
    """The bits that are saved because the order of so many things does not matter."""
    return lgamma(count + 1) / log(2)


def _ways(among: int, chosen: int) -> float:
    return _orders(among) - _orders(chosen) - _orders(among - chosen)
