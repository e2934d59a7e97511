"""Rules from parts and programs from rules, on bits alone."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Link
from conceptlearn.learners.rules.language import Language
from conceptlearn.learners.rules.parts import Bits, Parts
from conceptlearn.learners.rules.scoring import RULE_BITS, Scorer
from conceptlearn.matching.arrays import Floats, Ints

Body = tuple[int, ...]
"""The numbers of a rule's parts, in order."""

_WIDTH = 3
_PLAIN_WIDTH = 2
_DEPTH = 6
_SHORTLIST = 1500
_MOST_RULES = 60
_LOOSE_BITS = 40


class Program(NamedTuple):
    bits: float
    bodies: tuple[Body, ...]


class Lead(NamedTuple):
    """A part worth expanding, or two worth expanding together."""

    promise: float
    parts: Body


class Assembler:
    def __init__(self, parts: Parts, language: Language, scorer: Scorer) -> None:
        self.parts, self.language, self.scorer = parts, language, scorer
        members = np.zeros((3, parts.examples), bool)
        for line, examples in zip(members, scorer.classes, strict=True):
            line[examples] = True
        self.classes = parts.packed(members)
        self._words = [slice(it.start // 64, -(-it.stop // 64) if it.stop > it.start else 0) for it in scorer.classes]
        self.everything: Bits = np.bitwise_or.reduce(self.classes)
        self.most_rules = language.bias.max_clauses or _MOST_RULES
        self.pool: dict[Body, tuple[Bits, float]] = {(): (self.everything, RULE_BITS + self._looseness(()))}
        self._stacked: tuple[list[Body], Bits, Floats] | None = None
        self.work = 0
        self.limits_met: set[str] = set()

    def counts(self, covers: Bits, within: Bits) -> list[Ints]:
        """For each column, its positives, negatives and strangers among those `within`."""
        self.work += covers.size // 4 + 3000
        return [
            np.bitwise_count(covers[words] & (within & members)[words, None]).sum(axis=0, dtype=np.int32)
            for members, words in zip(self.classes, self._words, strict=True)
        ]

    def union(self, bodies: Iterable[Body]) -> Bits:
        return reduce(np.bitwise_or, (self.pool[body][0] for body in bodies), np.zeros_like(self.everything))

    def program(self, bodies: Sequence[Body]) -> Program:
        errors = self.scorer.error_bits(*self.counts(self.union(bodies)[:, None], self.everything))
        return Program(float(errors[0]) + sum(self.pool[body][1] for body in bodies), tuple(bodies))

    def note(self, body: Body) -> None:
        if body not in self.pool:
            cover = np.bitwise_and.reduce(self.parts.covers[:, list(body)], axis=1)
            bits = RULE_BITS + float(self.parts.bits[list(body)].sum()) + self._looseness(body)
            self.pool[body], self._stacked = (cover, bits), None

    def _looseness(self, body: Body) -> float:
        """With no negatives, a rule has to say how the arguments are linked, or it says next to nothing."""
        head = set(self.language.head)
        if self.scorer.negatives or len(head) < 2:
            return 0
        links = ([c for c in self.parts[number].conditions if isinstance(c, Link)] for number in body)
        return 0 if any(head <= {arg for link in found for arg in link.args} for found in links) else _LOOSE_BITS

    def search(self, taken: Bits) -> list[Lead]:
        """A beam search for rules on the examples that are not `taken`. The good ones join the pool."""
        parts, within = self.parts, self.everything & ~taken
        found, admitted, strangers = self.counts(self.everything[:, None], within)
        start = float(self._odds(found, admitted, strangers)[0])
        level: list[Body] = [()]
        numbers, covers = np.arange(len(parts)), parts.covers
        leads: list[Lead] = []
        for depth in range(_DEPTH if found[0] else 0):
            ranked: dict[Body, float] = {}
            plain: dict[Body, float] = {}
            for body in level:
                gains, counts = self._extensions(body, numbers, covers, within, start)
                is_impure = (counts[1] + counts[2] > 0) & (gains > -np.inf)
                open_ = np.where(parts.is_open[numbers] & is_impure, gains, -np.inf)
                leads += [Lead(open_[at], (int(numbers[at]),)) for at in _best(open_, 6 if depth == 0 else 2)]
                gains[parts.is_twin[numbers]] = -np.inf
                for at in self._worth_pooling(numbers, gains, counts):
                    self.note(_joined(body, numbers[at]))
                gains = np.where(is_impure, gains, -np.inf)
                ranked |= {_joined(body, numbers[at]): gains[at] for at in _best(gains, _WIDTH)}
                if parts.sizes[list(body)].sum() == len(body):
                    # Long parts gain more at a step, and would crowd out a rule of single conditions.
                    singles = np.where(parts.sizes[numbers] == 1, gains, -np.inf)
                    plain |= {_joined(body, numbers[at]): gains[at] for at in _best(singles, _PLAIN_WIDTH)}
            if depth == 0 and len(numbers) > _SHORTLIST:
                # A part that gains nothing alone may in company, most likely if it is short and keeps many positives.
                numbers = np.union1d(
                    _best(gains, _SHORTLIST // 2),
                    _best(np.where(gains > -np.inf, counts[0] / parts.bits**2, -np.inf), _SHORTLIST // 2),
                )
                covers = parts.covers[:, numbers]
            level = list(dict.fromkeys([*_leading(ranked, _WIDTH), *_leading(plain, _PLAIN_WIDTH)]))
            ranked |= plain
            for body in level:
                self.note(body)
                leads += [
                    Lead(ranked[body], (one, other)) for one in body for other in body if one < other and len(body) <= 3
                ]
        return leads

    def _odds(self, found: Ints, admitted: Ints, strangers: Ints) -> Floats:
        odds: Floats = self.scorer.log2[found] - self.scorer.log2[found + admitted + strangers + 1]
        return odds

    def _extensions(
        self, body: Body, numbers: Ints, covers: Bits, within: Bits, start: float
    ) -> tuple[Floats, list[Ints]]:
        """The information gain of adding each part, less the bits of the whole rule."""
        parts, language, members = self.parts, self.language, list(body)
        cover = self.pool[body][0]
        counts = self.counts(covers, within & cover)
        before = sum(self.counts(cover[:, None], within)[1:])
        gains = counts[0] * (self._odds(*counts) - start) - (RULE_BITS + parts.bits[members].sum() + parts.bits[numbers])
        gains[(counts[0] == 0) | ((counts[1] + counts[2] == before) & bool(body) & ~parts.is_twin[numbers])] = -np.inf
        for name, sizes, most in [
            ("max_body", parts.sizes, language.most_conditions),
            ("max_vars", parts.variables, language.most_variables),
        ]:
            beyond = sizes[numbers] > most - sizes[members].sum()
            if beyond.any() and beyond[gains.argmax()]:
                self.limits_met.add(name)
            gains[beyond] = -np.inf
        return gains, counts

    def _worth_pooling(self, numbers: Ints, gains: Floats, counts: list[Ints]) -> set[int]:
        """The best by gain, and by positives less negatives where a negative weighs little, much and everything."""
        found, wrong = (
            np.where(gains > -np.inf, counts[0] - self.parts.bits[numbers] / 4, -np.inf),
            counts[1] + counts[2],
        )
        best = {int((found - weight * wrong).argmax()) for weight in (1, 3, 1000)} | {int(gains.argmax())}
        return {at for at in best if gains[at] > -np.inf}

    def _columns(self) -> tuple[list[Body], Bits, Floats]:
        if self._stacked is None:
            covers = np.ascontiguousarray(np.array([cover for cover, _ in self.pool.values()]).T)
            self._stacked = list(self.pool), covers, np.array([bits for _, bits in self.pool.values()])
        return self._stacked

    def best_next(self, taken: Bits, weight: float) -> Body | None:
        """The pool's rule that adds most positives, with each negative that it adds counted `weight` times."""
        bodies, covers, bits = self._columns()
        found, admitted, strangers = self.counts(covers, ~taken)
        worth = found - weight * (admitted + strangers * self.scorer.positives / (1 + self.scorer.strangers))
        at = int(np.where(found > 0, worth - bits / 8, -np.inf).argmax())
        return bodies[at] if found[at] and worth[at] > 0 else None

    def best_alone(self, count: int) -> list[Body]:
        """The pool's rules that would make the best programs by themselves."""
        bodies, covers, bits = self._columns()
        return [
            bodies[at] for at in _best(-bits - self.scorer.error_bits(*self.counts(covers, self.everything)), count)
        ]

    def improved(self, bodies: Sequence[Body]) -> Program:
        """Local search over the pool: add a rule, drop one, or exchange one, while that saves bits."""
        pool, covers, bits = self._columns()
        best, at, idle = self.program(bodies), 0, 0
        while idle <= len(best.bodies):
            at = at % (len(best.bodies) + 1)
            rest = best.bodies[:at] + best.bodies[at + 1 :]
            taken = self.union(rest)
            so_far = self.counts(taken[:, None], self.everything)
            costs = bits + self.scorer.error_bits(
                *(a + b for a, b in zip(so_far, self.counts(covers, ~taken), strict=True))
            )
            rivals = [self.program(rest)]
            if len(rest) < self.most_rules:
                rivals.append(self.program((*rest[:at], pool[int(costs.argmin())], *rest[at:])))
            rival = min(rivals)
            best, idle = (rival, 0) if rival.bits < best.bits - 1e-6 else (best, idle + 1)
            at += len(best.bodies) > len(rest) or idle > 0
        return best


def _leading(gains: dict[Body, float], count: int) -> list[Body]:
    return sorted(gains, key=lambda body: (-gains[body], body))[:count]


def _joined(body: Body, number: int) -> Body:
    return tuple(sorted({*body, int(number)}))


def _best(scores: Floats, count: int) -> Ints:
    """The places of the highest scores that are finite, highest first."""
    places = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    places = places[scores[places] > -np.inf]
    return places[np.lexsort((places, -scores[places]))]
