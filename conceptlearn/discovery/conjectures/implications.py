"""Comparing extensions: which concepts imply which, more often than by chance."""

from collections.abc import Iterator, Sequence
from math import lgamma, log, log2, sqrt
from typing import NamedTuple

import numpy as np

from conceptlearn.discovery.conjectures.agenda import MIN_CASES, Agenda
from conceptlearn.discovery.conjectures.concepts import Concept
from conceptlearn.matching.arrays import NO_INTS, Ints, ranges

MIN_CONFIDENCE, MIN_FOR_LINKS = 0.9, 0.7
"""A law of links may have more exceptions, since a knowledge base seldom states every link."""
_SPARE_BITS = 4
"""A finding must be 16 times less likely than the best that luck gives among the concepts as simple as its own."""
_ENOUGH_BITS = 40
"""More evidence than this makes a finding no more interesting."""


class Finding(NamedTuple):
    premise: Concept
    conclusion: Concept
    is_equivalence: bool
    support: int
    interest: float


def implications(agenda: Agenda) -> list[Finding]:
    """The most interesting first."""
    arities = sorted({concept.arity for concept in agenda.taken})
    found = (finding for arity in arities for finding in _Comparison(agenda, arity).findings())
    return sorted(found, key=lambda finding: (-finding.interest, -finding.support))


class _Overlaps:
    """Many sets of cases, sorted together, so that one pass compares another with them all."""

    def __init__(self, sets: Sequence[Ints]) -> None:
        cases = np.concatenate([NO_INTS, *sets])
        order = np.argsort(cases, kind="stable")
        self._cases, self._size = cases[order], len(sets)
        self._owners = np.arange(len(sets)).repeat([len(one) for one in sets])[order]

    def __call__(self, cases: Ints) -> Ints:
        starts = self._cases.searchsorted(cases)
        places = ranges(starts, self._cases.searchsorted(cases, "right") - starts)[1]
        return np.bincount(self._owners[places], minlength=self._size)


class _Comparison:
    """The concepts of one arity. A case in which either side turns on an unknown counts neither way."""

    def __init__(self, agenda: Agenda, arity: int) -> None:
        self.duplicates = agenda.duplicates
        self.concepts = [concept for concept in agenda.taken if concept.arity == arity]
        self.conclusions = [one for one in self.concepts if one.is_simple and one not in self.duplicates]
        self.everything = len(agenda.world.things) ** arity
        self.min_confidence = MIN_CONFIDENCE if arity == 1 else MIN_FOR_LINKS
        self._ranks = {concept: rank for rank, concept in enumerate(self.concepts, 1)}
        self._certain = _Overlaps([one.cases for one in self.conclusions])
        self._open = _Overlaps([one.open_cases for one in self.conclusions])
        self._tallies: dict[Concept, tuple[Ints, Ints]] = {}

    def _tally(self, concept: Concept) -> tuple[Ints, Ints]:
        """For each conclusion, how many of the concept's cases put it to the test, and how many bear it out."""
        return len(concept.cases) - self._open(concept.cases), self._certain(concept.cases)

    def _chance_level(self, *sides: Concept) -> float:
        """The evidence to expect by chance, from the number of pairs that are as simple as this one."""
        rank = max(self._ranks[side] for side in sides)
        return log2(rank * min(rank, len(self.conclusions))) + _SPARE_BITS

    def findings(self) -> Iterator[Finding]:
        for concept in self.concepts:
            if concept in self.duplicates:
                yield from self._of_duplicate(concept, self.duplicates[concept])
            else:
                for premise in concept, *(concept.permutations if concept.is_simple else ()):
                    yield from self._of_premise(premise, concept)

    def _of_duplicate(self, duplicate: Concept, first: Concept) -> Iterator[Finding]:
        size, chance_level = len(duplicate.cases), self._chance_level(duplicate)
        if duplicate.origin == "counted" and len(duplicate.wider[0].cases) == size:
            if size > chance_level:
                yield Finding(duplicate.wider[0], duplicate, False, size, _interest(size, 1, duplicate, first))
        elif first.is_simple and (evidence := _log_binomial(self.everything, size)) > chance_level:
            # Of a link that equals a chain through itself, the finding is that the chain leads nowhere else.
            is_equivalence = duplicate.arity == 1 or all(part.name != first.name for part in duplicate.parts)
            premise = next(way for way in (duplicate, *duplicate.permutations) if way.extension == first.extension)
            # A kind that is defined through itself is no definition.
            worth = 1 if duplicate.arity == 1 and first in duplicate.parts else 2
            yield Finding(premise, first, is_equivalence, size, worth * _interest(evidence, 1, duplicate, first))

    def _of_premise(self, premise: Concept, original: Concept) -> Iterator[Finding]:
        tests, supports = self._tally(premise)
        unsure = self._certain(premise.open_cases)
        for at in np.flatnonzero((supports >= MIN_CASES) & (supports >= self.min_confidence * tests)).tolist():
            conclusion, tried, support = self.conclusions[at], int(tests[at]), int(supports[at])
            evidence = min(_surprise(tried, support, *rate) for rate in self._base_rates(premise, at))
            if evidence > self._chance_level(original, conclusion) and premise is not conclusion:
                converse = support / int(len(conclusion.cases) - unsure[at])
                # An exact implication says more than a rough equivalence.
                is_equivalence = converse >= self.min_confidence and (converse == 1) == (support == tried)
                is_equivalence &= premise.name != conclusion.name
                confidence = min(support / tried, converse if is_equivalence else 1)
                interest = (1 + converse) * _interest(evidence, confidence, premise, conclusion)
                yield Finding(premise, conclusion, is_equivalence, support, interest)

    def _base_rates(self, premise: Concept, at: int) -> Iterator[tuple[int, int]]:
        """A finding must surprise even someone who knows how often its conclusion holds of each wider concept."""
        conclusion = self.conclusions[at]
        yield self.everything - len(conclusion.open_cases), len(conclusion.cases)
        for wider in premise.wider:
            if wider not in self._tallies:
                self._tallies[wider] = self._tally(wider)
            tests, supports = self._tallies[wider]
            yield int(tests[at]), int(supports[at])


def _interest(evidence: float, confidence: float, premise: Concept, conclusion: Concept) -> float:
    return sqrt(min(evidence / _ENOUGH_BITS, 1)) * confidence**4 / (premise.cost + conclusion.cost)


def _surprise(tried: int, right: int, cases: int, holding: int) -> float:
    """The hypergeometric surprisal, in bits: of so many being right if the tried cases are drawn at random."""
    if right * cases <= holding * tried:
        return 0
    return _log_binomial(cases, tried) - _log_binomial(holding, right) - _log_binomial(cases - holding, tried - right)


def _log_binomial(among: int, chosen: int) -> float:
    """The binomial coefficient, in bits."""
    if among > 2**40:  # where the difference of two log-gammas has no digits left
        return chosen * log2(among) - lgamma(chosen + 1) / log(2)
    return (lgamma(among + 1) - lgamma(chosen + 1) - lgamma(max(among - chosen, 0) + 1)) / log(2)
