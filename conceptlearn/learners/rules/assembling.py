"""Rules from parts and programs from rules, on bits alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Link
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.parts import Bits, Parts
from conceptlearn.learners.rules.scoring import RULE_BITS, Scorer
from conceptlearn.matching.arrays import Floats, Ints

Body = tuple[int, ...]
"""The numbers of a rule's parts, in order."""

_SHORTLIST = 1500
_LOOSE_BITS = 40
_UNRUNNABLE_BITS = 1e6
_MOST_IDLE_RULES = 5


class Program(NamedTuple):
    bits: float
    bodies: tuple[Body, ...]


class Lead(NamedTuple):
    """A part worth expanding, or two worth expanding together."""

    promise: float
    parts: Body


class Shape(NamedTuple):
    """The limits on a program, and how widely and deeply its rules are sought."""

    head: tuple[Variable, ...] = ()
    most_conditions: int = 99
    most_variables: int = 99
    most_rules: int = 60
    width: int = 3
    plain_width: int = 2
    depth: int = 6
    can_run: Callable[[Body], bool] = bool


class Assembler:
    """`classes` has the positives, negatives and strangers as three lines of bits. Other examples are ignored."""

    def __init__(self, parts: Parts, scorer: Scorer, classes: Bits, shape: Shape) -> None:
        self.parts, self.scorer, self.classes, self.shape = parts, scorer, classes, shape
        spans = map(np.flatnonzero, classes)
        self._words = [slice(words[0], words[-1] + 1) if len(words) else slice(0) for words in spans]
        self.everything: Bits = np.bitwise_or.reduce(self.classes)
        self.most_rules = shape.most_rules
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
        union: Bits = np.bitwise_or.reduce([self.everything & np.uint64(0), *(self.pool[body][0] for body in bodies)])
        return union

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
        if body and not self.shape.can_run(body):
            return _UNRUNNABLE_BITS
        head = set(self.shape.head)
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
        for depth in range(self.shape.depth if found[0] else 0):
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
                ranked |= {_joined(body, numbers[at]): gains[at] for at in _best(gains, self.shape.width)}
                if parts.sizes[list(body)].sum() == len(body):
                    # Long parts gain more at a step, and would crowd out a rule of single conditions.
                    singles = np.where(parts.sizes[numbers] == 1, gains, -np.inf)
                    plain |= {_joined(body, numbers[at]): gains[at] for at in _best(singles, self.shape.plain_width)}
            if depth == 0 and len(numbers) > _SHORTLIST:
                # A part that gains nothing alone may in company, most likely if it is short and keeps many positives.
                numbers = np.union1d(
                    _best(gains, _SHORTLIST // 2),
                    _best(np.where(gains > -np.inf, counts[0] / parts.bits**2, -np.inf), _SHORTLIST // 2),
                )
                covers = parts.covers[:, numbers]
            level = list(dict.fromkeys([*_leading(ranked, self.shape.width), *_leading(plain, self.shape.plain_width)]))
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
        parts, shape, members = self.parts, self.shape, list(body)
        cover = self.pool[body][0]
        counts = self.counts(covers, within & cover)
        before = sum(self.counts(cover[:, None], within)[1:])
        gains = counts[0] * (self._odds(*counts) - start) - (
            RULE_BITS + parts.bits[members].sum() + parts.bits[numbers]
        )
        gains[(counts[0] == 0) | ((counts[1] + counts[2] == before) & bool(body) & ~parts.is_twin[numbers])] = -np.inf
        for name, sizes, most in [
            ("max_body", parts.sizes, shape.most_conditions),
            ("max_vars", parts.variables, shape.most_variables),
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

    def revised(self, best: Program, weight: float, may_go_on: Callable[[], bool]) -> tuple[Program, list[list[Lead]]]:
        """Cover the positives afresh, each negative counting `weight` times; then seek a better rule for each place."""
        leads: dict[bytes, list[Lead]] = {}

        def search(taken: Bits) -> None:
            if (key := taken.tobytes()) not in leads and may_go_on():
                leads[key] = self.search(taken)

        bodies: list[Body] = []
        taken, idle = self.union([]), 0
        least = self.program([]).bits
        while len(bodies) < self.most_rules and idle < _MOST_IDLE_RULES:
            search(taken)
            if (body := self.best_next(taken, weight)) is None:
                break
            bodies.append(body)
            taken = taken | self.pool[body][0] & self.classes[0]
            bits = self.program(bodies).bits
            least, idle = min(least, bits), 0 if bits < least else idle + 1
        covering = list(leads.values())
        best = min(self.improved(best.bodies), self.improved(bodies))
        for at in range(len(best.bodies), -1, -1):
            search(self.union(best.bodies[:at] + best.bodies[at + 1 :]))
        return self.improved(best.bodies), [*list(leads.values())[len(covering) :], *covering]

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
