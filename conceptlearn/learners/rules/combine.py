"""Combining rules into programs, on bitsets alone: sequential covering, and local search over a pool of rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Comparison, Link, atoms, is_prohibition, variables_in
from conceptlearn.learners.rules.beam_search import Beam, Lead
from conceptlearn.learners.rules.beam_search import Body as Body
from conceptlearn.learners.rules.beam_search import Shape as Shape
from conceptlearn.learners.rules.components import Bitset, Components, overlaps, span
from conceptlearn.learners.rules.mdl import RULE_BITS, Scorer
from conceptlearn.matching.arrays import Floats, Ints

_UNLINKED_BITS = 40
_UNRUNNABLE_BITS = 1e6
_FEW_POSITIVES = 2
"""A rule from the pool that adds no more than these is never reused without seeking a better one."""

_CELLS_IN_STEP = 100_000
"""Searches share array calls while the calls are so small that making them is the larger cost."""


class Program(NamedTuple):
    bits: float
    bodies: tuple[Body, ...]


class Combiner:
    """`classes` has the positives, negatives and unlabelled tuples as three bitsets. Other examples are ignored.

    The `pool` has each rule found so far, with what it covers and its bits.
    """

    def __init__(self, components: Components, scorer: Scorer, classes: Bitset, shape: Shape) -> None:
        self.components, self.scorer, self.classes, self.shape = components, scorer, classes, shape
        self._words = list(map(span, classes))
        self.everything: Bitset = np.bitwise_or.reduce(self.classes)
        self.max_rules = shape.max_rules
        self.pool: dict[Body, tuple[Bitset, float]] = {(): (self.everything, RULE_BITS + self._penalty(()))}
        self._stacked: tuple[list[Body], Bitset, Floats] = [], np.empty((components.words, 0), np.uint64), np.empty(0)
        self._leads: dict[bytes, list[Lead]] = {}
        """For each search so far, by the examples that were taken. None is made twice on the same components."""
        self.work = 0
        self.limits_met: set[str] = set()

    def counts(self, covers: Bitset, within: Bitset) -> list[Ints]:
        """For each column, its positives, negatives and unlabelled tuples `within` one bitset, or each of several."""
        self.work += within.size * covers.shape[1] // 4 + 3000
        return [
            overlaps((within & members)[..., words], covers[words])
            for members, words in zip(self.classes, self._words, strict=True)
        ]

    def union(self, bodies: Iterable[Body]) -> Bitset:
        union = np.zeros(self.components.words, np.uint64)
        for body in bodies:
            union |= self.pool[body][0]
        return union

    def program(self, bodies: Sequence[Body]) -> Program:
        errors = self.scorer.error_bits(*np.bitwise_count(self.union(bodies) & self.classes).sum(axis=1, dtype=int))
        return Program(float(errors) + sum(self.pool[body][1] for body in bodies), tuple(bodies))

    def errors(self, bodies: Sequence[Body]) -> int:
        """The positives that the rules miss, and the negatives that they cover."""
        true_positives, false_positives, _ = self.counts(self.union(bodies)[:, None], self.everything)
        return self.scorer.positives - int(true_positives[0]) + int(false_positives[0])

    def add_to_pool(self, *bodies: Body) -> None:
        if fresh := [body for body in bodies if body not in self.pool]:
            longest = max(map(len, fresh))
            padded = np.array([body + body[:1] * (longest - len(body)) for body in fresh]).T
            covers = np.bitwise_and.reduce(self.components.lines[padded])
            costs = (self.components.bits[padded] * (np.arange(longest)[:, None] < list(map(len, fresh)))).sum(axis=0)
            for body, cover, bits in zip(fresh, covers, costs.tolist(), strict=True):
                self.pool[body] = cover, RULE_BITS + bits + self._penalty(body)

    def _penalty(self, body: Body) -> float:
        """With no negatives, a rule has to say how the arguments are linked, or it says next to nothing."""
        if body and not self.shape.can_run(body):
            return _UNRUNNABLE_BITS
        if self.scorer.negatives or len(self.shape.head) < 2:
            return 0
        said = atoms(c for number in body for c in self.components[number].conditions if not is_prohibition(c))
        named = {c.left for c in said if isinstance(c, Comparison) and c.sign == "=" and not variables_in(c.right)}
        if len(head := set(self.shape.head) - named) < 2 and len(body) > 1:
            return 0
        links = ([c for c in self.components[number].conditions if isinstance(c, Link)] for number in body)
        return 0 if any(head <= {arg for link in own for arg in link.args} for own in links) else _UNLINKED_BITS

    def _search(self, takens: Iterable[Bitset], may_go_on: Callable[[], bool]) -> None:
        """For each, seek rules on the examples that are not taken. The good ones join the pool."""
        components, keys = (
            self.components,
            {taken.tobytes(): taken for taken in takens if (self.classes[0] & ~taken).any()},
        )
        fresh = [key for key in keys if key not in self._leads]
        step = max(1, _CELLS_IN_STEP // (self.shape.width * len(components) * (components.words + 8)))
        for at in range(0, len(fresh), step):
            if may_go_on():
                within = ~np.array([keys[key] for key in fresh[at : at + step]])
                sides = self.classes[0], self.classes[1] | self.classes[2]
                beam = Beam(components, self.scorer, self.shape, sides, within)
                self._leads |= zip(fresh[at : at + step], beam.leads, strict=True)
                self.add_to_pool(*beam.rules)
                self.work += beam.work
                self.limits_met |= beam.limits_met

    def _columns(self) -> tuple[list[Body], Bitset, Floats]:
        bodies, covers, bits = self._stacked
        if len(bodies) < len(self.pool):
            lines, costs = zip(*list(self.pool.values())[len(bodies) :], strict=True)
            covers = np.concatenate([covers, np.array(lines).T.copy()], axis=1)
            self._stacked = list(self.pool), covers, np.concatenate([bits, costs])
        return self._stacked

    def _best_next(self, taken: Bitset, weight: float) -> tuple[Body, float]:
        """The pool's rule that adds most positives, less `weight` for each negative that it adds; and how many."""
        bodies, covers, bits = self._columns()
        true_positives, false_positives, unlabelled = self.counts(covers, ~taken)
        worth = true_positives - weight * (
            false_positives + unlabelled * (self.scorer.positives / (1 + self.scorer.unlabelled))
        )
        at = int(np.where(true_positives > 0, worth - bits / 8, -np.inf).argmax())
        return bodies[at], float(worth[at])

    def revised(self, best: Program, weight: float, may_go_on: Callable[[], bool]) -> tuple[Program, list[list[Lead]]]:
        """The best program with the components so far, and each search's leads: first those for its own places."""
        self._leads.clear()
        fresh = self.sequential_covering(weight, may_go_on)
        count = len(self._leads)
        best, leads = self.exchanged(min(self.local_search(best.bodies), fresh), may_go_on), list(self._leads.values())
        return best, leads[count:] + leads[:count]

    def by_class(self, best: Program, classes: Sequence[int]) -> tuple[Program, list[list[Lead]]]:
        """Seek rules within each of these components that holds a missed positive; and give each search's leads.

        Such a component names a class in the head. Neither it nor what goes with it need gain anything alone.
        """
        missed, leads = self.classes[0] & ~self.union(best.bodies), []
        sides = self.classes[0], self.classes[1] | self.classes[2]
        for number in [number for number in classes if (self.components.lines[number] & missed).any()]:
            within = self.components.lines[number] & (missed | sides[1])
            beam = Beam(self.components, self.scorer, self.shape, sides, within[None])
            joined = (tuple(sorted({number, *body})) for body in beam.rules)
            self.add_to_pool(
                *(body for body in joined if self.components.sizes[list(body)].sum() <= self.shape.max_conditions)
            )
            self.work += beam.work
            leads += beam.leads
        return self.local_search(best.bodies) if leads else best, leads

    def sequential_covering(self, weight: float, may_go_on: Callable[[], bool], to_beat: float = np.inf) -> Program:
        """Cover the positives rule by rule, each negative counting `weight` times, while that saves bits."""
        bodies: list[Body] = []
        tuning = self.shape.tuning
        taken, least, idle, spent, enough = self.union([]), self.program([]).bits, 0, 0.0, np.inf
        while len(bodies) < self.max_rules and idle < tuning.idle_rules and spent < to_beat and may_go_on():
            body, worth = self._best_next(taken, weight) if bodies else ((), 0.0)
            if worth <= enough:
                self._search([taken], may_go_on)
                body, worth = self._best_next(taken, weight)
                enough = tuning.reuse_share * worth + _FEW_POSITIVES
            if worth <= 0:
                break
            bodies.append(body)
            taken, spent = taken | self.pool[body][0] & self.classes[0], spent + self.pool[body][1]
            bits = self.program(bodies).bits
            least, idle = min(least, bits), 0 if bits < least else idle + 1
        return self.local_search(bodies)

    def exchanged(self, program: Program, may_go_on: Callable[[], bool]) -> Program:
        """Seek a better rule for each place, and for one more."""
        self._search(self._without_each(program.bodies)[::-1], may_go_on)
        return self.local_search(program.bodies)

    def _without_each(self, bodies: Sequence[Body]) -> Bitset:
        """What the rules cover without each in turn, and last what they all do."""
        lines = np.zeros((len(bodies) + 1, self.components.words), np.uint64)
        lines[1:] = [self.pool[body][0] for body in bodies] or 0
        twice = np.bitwise_or.reduce((so_far := np.bitwise_or.accumulate(lines))[:-1] & lines[1:])
        without: Bitset = so_far[-1] & ~np.concatenate([lines[1:], lines[:1]]) | twice
        return without

    def local_search(self, bodies: Sequence[Body]) -> Program:
        """Local search over the pool: add a rule, drop one, or exchange one, while that saves bits."""
        _, covers, _ = self._columns()
        step = max(1, _CELLS_IN_STEP // (covers.size + 20 * covers.shape[1]))
        best, at, idle = self.program(bodies), 0, 0
        while idle <= len(best.bodies):
            at %= len(best.bodies) + 1
            places = range(at, min(at + step, len(best.bodies) + 1))
            place, rival = self._rival(best, places)
            if rival.bits < best.bits - 1e-6:
                at = place if len(rival.bodies) < len(best.bodies) else place + 1
                best, idle = rival, 0
            else:
                idle, at = idle + len(places), places.stop
        return best

    def _rival(self, program: Program, places: range) -> tuple[int, Program]:
        """The best program that differs in one of these places, and the place. The last place is for one more rule."""
        (pool, covers, bits), bodies = self._columns(), program.bodies
        taken = self._without_each(bodies)[places.start : places.stop]
        own = np.array([*(self.pool[body][1] for body in bodies), 0])
        so_far = np.bitwise_count(taken & self.classes[:, None]).sum(axis=2, dtype=int)
        # A first column of nothing stands for leaving the place empty.
        counts = np.zeros((3, len(places), len(pool) + 1), int)
        counts[:, :, 1:] = self.counts(covers, ~taken)
        costs = self.scorer.error_bits(*(counts + so_far[:, :, None])) + (own.sum() - own[places, None])
        costs[:, 1:] += bits
        if len(bodies) >= self.max_rules and len(bodies) in places:
            costs[-1, 1:] = np.inf
        row, column = divmod(int(costs.argmin()), len(pool) + 1)
        at, new = places[row], [pool[column - 1]] if column else []
        return at, Program(float(costs[row, column]), (*bodies[:at], *new, *bodies[at + 1 :]))
