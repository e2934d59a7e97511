"""The beam search for rules, on bitsets alone. Several searches go in step, so that each array call serves them all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.components import Bitset, Components, overlaps, span
from conceptlearn.learners.rules.mdl import RULE_BITS, Scorer
from conceptlearn.learners.rules.tuning import Tuning
from conceptlearn.matching.arrays import Floats, Ints

Body = tuple[int, ...]
"""The numbers of a rule's components, in order."""

_BITS_A_POSITIVE = 4
"""A rule is worth so many more bits for each further positive that it covers."""

_NEVER = -np.inf


class Shape(NamedTuple):
    """The limits on a program, and how widely and deeply its rules are sought."""

    head: tuple[Variable, ...] = ()
    max_conditions: int = 99
    max_variables: int = 99
    max_rules: int = 60
    width: int = 3
    depth: int = 6
    is_relational: bool = False
    """Whether components differ in length and can be refined. A table's do not, and are under no limits."""
    can_run: Callable[[Body], bool] = bool
    tuning: Tuning = Tuning()


class Lead(NamedTuple):
    """A component worth refining, or two worth refining together."""

    promise: float
    components: Body


_Level = dict[tuple[int, Body], tuple[float, int, int]]
"""Rules on the beam, by their search: each one's gain, its parent's row, and the place of its last component."""


class Beam:
    """A search on each line of `within`, for rules that cover its positives and none of its other examples.

    `rules` gets the good ones, and `leads` has a list for each search. Each rule on the beam is a row of the arrays.
    """

    def __init__(
        self, components: Components, scorer: Scorer, shape: Shape, classes: Sequence[Bitset], within: Bitset
    ) -> None:
        self.components, self.shape, self._log2 = components, shape, scorer.log2
        self.rules: dict[Body, None] = {}
        self.leads: list[list[Lead]] = [[] for _ in within]
        self.limits_met: set[str] = set()
        self.work = 0
        self._weights = np.array(shape.tuning.negative_weights, float)[:, None, None]
        self._words = list(map(span, classes))
        self._choose_among(slice(None))
        self._level: list[tuple[int, Body]] = [(search, ()) for search in range(len(within))]
        self._covered = [(within & line)[:, words] for line, words in zip(classes, self._words, strict=True)]
        true_positives, self._false_positives = (
            np.bitwise_count(lines).sum(axis=1, dtype=int) for lines in self._covered
        )
        self._to_beat = (self._log2[true_positives] - self._log2[true_positives + self._false_positives + 1]).tolist()
        self._spent = np.full(len(within), RULE_BITS)
        for depth in range(shape.depth):
            if self._level:
                self._step(is_first=depth == 0)

    def _choose_among(self, numbers: Ints | slice) -> None:
        components = self.components
        self._numbers = range(len(components)) if isinstance(numbers, slice) else numbers.tolist()
        self._covers = [components.covers[words][:, numbers] for words in self._words]
        self._bits, self._sizes, self._variables = (
            components.bits[numbers],
            components.sizes[numbers],
            components.variables[numbers],
        )
        self._is_redundant, self._is_open = components.is_redundant[numbers], components.is_open[numbers]

    def _step(self, is_first: bool) -> None:
        """Add each component to each rule of the level. A gain is FOIL's (Quinlan 1990), less the rule's bits."""
        true_positives, false_positives = map(overlaps, self._covered, self._covers)
        self.work += len(self._level) * (sum([covers.size for covers in self._covers]) // 4 + 6000)
        odds = self._log2.take(true_positives) - self._log2[1:].take(true_positives + false_positives)
        information = true_positives * (odds - np.array([[self._to_beat[search]] for search, _ in self._level]))
        bits = self._spent[:, None] + self._bits
        gains = information - bits
        is_futile = true_positives == 0
        if not is_first:
            is_futile |= (false_positives == self._false_positives[:, None]) & ~self._is_redundant
        gains[is_futile] = _NEVER
        if self.shape.is_relational:
            self._keep_within_limits(gains)
            for row, at, gain in _highest(
                np.where(self._is_open & (false_positives > 0), gains, _NEVER), 6 if is_first else 2
            ):
                self.leads[self._level[row][0]].append(Lead(gain, (self._numbers[at],)))
        np.copyto(gains, _NEVER, where=self._is_redundant)
        self._keep_the_best(gains, true_positives - bits / _BITS_A_POSITIVE, false_positives)
        gains[(false_positives == 0) if is_first else (false_positives == 0) | (information < self._bits / 2)] = _NEVER
        shortlist = (
            self._shortlist(gains, true_positives)
            if is_first and len(self._numbers) > self.shape.tuning.shortlist
            else None
        )
        level = self._next_level(gains)
        self._level = list(level)
        if not level:
            return
        _, rows, places = zip(*level.values(), strict=True)
        parents, added = np.array((rows, places))
        self._covered = [
            old[parents] & covers.T[added] for old, covers in zip(self._covered, self._covers, strict=True)
        ]
        self._spent, self._false_positives = bits[parents, added], false_positives[parents, added]
        if not self.shape.is_relational:
            # Against the odds at the start, a broad rule gains most by trifling steps, and never becomes pure.
            pairs = zip(odds[parents, added].tolist(), self._level, strict=True)
            for least, (search, _) in sorted(pairs, reverse=True):
                self._to_beat[search] = least
        if shortlist is not None:
            self._choose_among(shortlist)

    def _keep_within_limits(self, gains: Floats) -> None:
        bodies = np.array([body for _, body in self._level], int)
        for name, limit, used, needs in [
            ("max_body", self.shape.max_conditions, self.components.sizes, self._sizes),
            ("max_vars", self.shape.max_variables, self.components.variables, self._variables),
        ]:
            room = limit - np.add.reduce(used[bodies], axis=1)
            if name not in self.limits_met and (needs[gains.argmax(axis=1)] > room).any():
                self.limits_met.add(name)
            gains[needs > room[:, None]] = _NEVER

    def _keep_the_best(self, gains: Floats, worth: Floats, false_positives: Ints) -> None:
        """Of each row, the best by gain, and by its `worth` less its negatives at each weight."""
        worth[gains == _NEVER] = _NEVER
        best = zip(
            gains.argmax(axis=1).tolist(),
            *(worth - self._weights * false_positives).argmax(axis=2).tolist(),
            strict=True,
        )
        for row, places in enumerate(best):
            for at in set(places) if gains.item(row, places[0]) > _NEVER else ():
                self.rules[_joined(self._level[row][1], self._numbers[at])] = None

    def _shortlist(self, gains: Floats, true_positives: Ints) -> Ints:
        """A component that gains nothing alone may in company, most likely if it is short and keeps many positives."""
        scores = np.concatenate([gains, np.where(gains > _NEVER, true_positives / self._bits**2, _NEVER)])
        is_listed = np.zeros(len(self._numbers), bool)
        half = self.shape.tuning.shortlist // 2
        is_listed[np.argpartition(-scores, half)[:, :half]] = True
        return np.flatnonzero(is_listed)

    def _next_level(self, gains: Floats) -> _Level:
        if not self.shape.is_relational:
            return self._leading(gains, self.shape.width)
        # Long components gain more at a step, and would crowd out a rule of single conditions.
        is_plain = [[all(self.components.sizes.item(number) == 1 for number in body)] for _, body in self._level]
        plain = self._leading(np.where((self._sizes == 1) & is_plain, gains, _NEVER), self.shape.tuning.plain_width)
        level = self._leading(gains, self.shape.width) | plain
        if "beam" not in self.limits_met and gains.max() > _NEVER:
            self.limits_met.add("beam")
        for (search, body), (gain, _, _) in level.items():
            self.rules[body] = None
            if len(body) <= 3:
                self.leads[search] += [Lead(gain, pair) for pair in combinations(body, 2)]
        return level

    def _leading(self, gains: Floats, count: int) -> _Level:
        """The best few of each search. It overwrites the gains."""
        level: _Level = {}
        room = [count] * len(self.leads)
        for row, at, gain in sorted(_highest(gains, count), key=lambda entry: -entry[2]):
            search, body = self._level[row]
            if room[search] and (key := (search, _joined(body, self._numbers[at]))) not in level:
                room[search] -= 1
                level[key] = gain, row, at
        return level


def _joined(body: Body, number: int) -> Body:
    return tuple(sorted({*body, number}))


def _highest(scores: Floats, count: int) -> list[tuple[int, int, float]]:
    """The row, place and score of each row's highest few that are finite. It overwrites the scores."""
    highest = []
    for _ in range(count):
        for row, at in enumerate(scores.argmax(axis=1).tolist()):
            if (score := scores.item(row, at)) > _NEVER:
                highest.append((row, at, score))
                scores[row, at] = _NEVER
    return highest
