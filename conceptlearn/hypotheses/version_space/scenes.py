"""The version space of scenes. A scene can be matched in several ways, so S may have several members.

Every hypothesis generalizes the smallest positive, so it is a set of the conditions that this
positive meets: the bits of an integer. An example is the sets that its castings of the parts meet.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import permutations
from math import log
from operator import or_

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Among, Compared, Condition, Kind, OneOf, Test, substituted, variables
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.description import Description
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term, sort_key
from conceptlearn.hypotheses.version_space.counting import MAX_WORK, Option, Product, TooMuchWork
from conceptlearn.hypotheses.version_space.seed import Ladders, Seed
from conceptlearn.hypotheses.version_space.space import Capacity, Electorate, Space, Vote, VoteBasis
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.search.operators import joined_bounds
from conceptlearn.search.questions import near_misses
from conceptlearn.search.training_set import TrainingSet

MAX_MEMBERS = 400
_MAX_LARGEST = 5000


def space_of_scenes(examples: Sequence[Example], background: Background) -> Space:
    return (SceneSpace if any(e.label for e in examples) else _NoPositiveScene)(examples, background)


class SceneElectorate(Electorate):
    """The hypotheses that generalize one of the `members` of S, and that lie within none of the `negatives`."""

    def __init__(self, seed: Ladders, members: list[int], negatives: list[int], max_work: int = MAX_WORK) -> None:
        self.seed, self.members, self.negatives, self._max_work = seed, members, negatives, max_work
        self._images: dict[int, list[int]] = {}

    def _is_consistent(self, hypothesis: int) -> bool:
        return all(hypothesis & ~negative for negative in self.negatives)

    @cached_property
    def _sources(self) -> np.ndarray:
        """For each way to exchange the parts, which condition each condition comes from; one past the last for none."""
        seed, number = self.seed, {condition: at for at, condition in enumerate(self.seed.conditions)}
        ways = (dict(zip(seed.parts, order, strict=True)) for order in permutations(seed.parts))
        return np.array(
            [[number.get(seed.turned(substituted(c, way)), len(number)) for c in number] for way in ways], int
        )

    def _recast(self, hypothesis: int) -> list[int]:
        """What the hypothesis says under each exchange of its parts."""
        if hypothesis not in self._images:
            held = np.array([hypothesis >> at & 1 for at in range(len(self.seed.conditions) + 1)], bool)
            rows = np.packbits(held[self._sources], axis=1, bitorder="little")
            self._images[hypothesis] = list({int.from_bytes(row.tobytes(), "little") for row in rows})
        return self._images[hypothesis]

    def _canonical(self, hypothesis: int) -> int:
        return min(image for image in self._recast(hypothesis) if image.bit_count() == hypothesis.bit_count())

    def _conditions(self, mask: int) -> list[Condition]:
        return [self.seed.conditions[at] for at in _members(mask)]

    def _weaker(self, hypothesis: int) -> list[int]:
        wider = (hypothesis & ~(1 << at) for at in _members(self.seed.lowest(hypothesis)))
        return [other for other in wider if self._is_consistent(other)]

    @cached_property
    def _hypotheses(self) -> list[int] | None:
        found = {self._canonical(member): member for member in self.members}
        pending, work = list(self.members), 0
        while pending:
            for wider in self._weaker(pending.pop()):
                work += 10 + len(self._sources) + len(self.negatives) // 4
                if work > self._max_work:
                    return None
                if (form := self._canonical(wider)) not in found:
                    found[form] = wider
                    pending.append(wider)
        return list(found.values())

    def answers(self, index: Index, among: Mask) -> tuple[Mask, Mask]:
        yes, maybe = np.zeros_like(among), np.zeros_like(among)
        for at, certain, possible in self._cast(index, among):
            yes[at] = all(any(not member & ~mask for mask in certain) for member in self.members)
            maybe[at] = any(self._is_consistent(member & mask) for member in self.members for mask in possible)
        return yes, maybe & ~yes

    def _cast(self, index: Index, among: Mask) -> Iterator[tuple[int, list[int], list[int]]]:
        certain = self.seed.castings(index, among, False)
        possible = self.seed.castings(index, among, True) if index.has_unknowns else certain
        return zip(np.flatnonzero(among).tolist(), certain, possible, strict=True)

    def votes(self, index: Index, among: Mask) -> list[Vote]:
        votes = []
        for _, certain, possible in self._cast(index, among):
            if self._hypotheses is None:
                kept = max(
                    ((m & mask).bit_count() / (m.bit_count() or 1) for m in self.members for mask in possible),
                    default=0,
                )
                votes.append(Vote(kept * 0.6, 1 - kept * 0.6, False))
                continue
            yes, unbroken = (
                sum(any(not hypothesis & ~mask for mask in masks) for hypothesis in self._hypotheses)
                for masks in (certain, possible)
            )
            votes.append(Vote(yes, len(self._hypotheses) - unbroken, self.seed.is_finite))
        return votes

    @property
    def _used(self) -> list[Condition]:
        """The conditions that some hypothesis has."""
        return self._conditions(reduce(or_, self.members, 0))

    @property
    def wider_kinds(self) -> list[Condition]:
        return [c for c in self._used if isinstance(c, Kind) or (isinstance(c, Test) and isinstance(c.allowed, Among))]


class SceneSpace(SceneElectorate, Space):
    def __init__(self, examples: Sequence[Example], background: Background) -> None:
        self.examples, self.lesson = examples, TrainingSet(examples, background)
        lesson = self.lesson
        seed = Seed(lesson)
        negatives = _largest(m for masks in seed.castings(lesson.index, lesson.negative, False) for m in masks)
        super().__init__(seed, [], negatives)
        self.members = [seed.everything] if self._is_consistent(seed.everything) else []
        for masks in seed.castings(lesson.index, lesson.positive, True):
            if not all(any(not member & ~mask for mask in masks) for member in self.members):
                common = _largest(member & mask for member in self.members for mask in masks)
                self.members = self._most_specific([member for member in common if self._is_consistent(member)])
        self.has_collapsed = not self.members
        self.specific = [self._described(member) for member in self.members]

    def _most_specific(self, hypotheses: list[int]) -> list[int]:
        kept: list[int] = []
        for hypothesis in hypotheses:
            if not any(not hypothesis & ~image for other in kept for image in self._recast(other)):
                kept.append(hypothesis)
            if len(kept) > MAX_MEMBERS:
                raise InputError(f"S has more than {MAX_MEMBERS} members for these scenes; use --method near-miss")
        return kept

    def _described(self, hypothesis: int) -> Description:
        return Description(self.seed.head, tuple(joined_bounds(self._conditions(self.seed.lowest(hypothesis)))))

    def _demands(self, member: int) -> list[int]:
        """For each nearest casting of a negative, the member's conditions that it breaks."""
        return [member & ~met for met in _largest(member & negative for negative in self.negatives)]

    def blocks(self, concept: str) -> list[Block]:
        blocks = []
        for member, description in zip(self.members, self.specific, strict=True):
            demands = (self._conditions(self.seed.highest(demand)) for demand in self._demands(member))
            musts = [options[0] if len(options) == 1 else OneOf(tuple((o,) for o in options)) for options in demands]
            lines = [Line(Mark.MUST, condition) for condition in joined_bounds(musts)]
            lines += [Line(Mark.USUALLY, c) for c in description.conditions if Line(Mark.MUST, c) not in lines]
            blocks.append(Block(concept, self.seed.head, tuple(lines)))
        return blocks

    def general(self) -> Iterator[Description]:
        seen, tried = set(), 0
        number = {condition: at for at, condition in enumerate(self.seed.conditions)}
        for member in self.members:
            demands = self._demands(member)
            useful = sorted({at for demand in demands for at in _members(self.seed.highest(demand))})
            excluded = (sum(1 << n for n, demand in enumerate(demands) if demand >> at & 1) for at in useful)
            factors = [
                [Option((), 0), Option((self.seed.conditions[at],), mask, (0,))]
                for at, mask in zip(useful, excluded, strict=True)
            ]
            for conditions in Product(factors, len(demands)).most_general():
                hypothesis = self.seed.closure(number[condition] for condition in conditions)
                if not self._weaker(hypothesis) and (form := self._canonical(hypothesis)) not in seen:
                    seen.add(form)
                    yield self._described(hypothesis)
                elif (tried := tried + 100) > MAX_WORK:
                    raise TooMuchWork

    @property
    def count(self) -> int | None:
        return len(self._hypotheses) if self.seed.is_finite and self._hypotheses is not None else None

    @property
    def capacity(self) -> Capacity:
        """Once one positive is seen, every hypothesis is some of its conditions."""
        return Capacity(len(self.seed.conditions) * log(2) if self.seed.is_finite else None, None)

    @property
    def basis(self) -> VoteBasis:
        bounds: dict[str, set[Term]] = {}
        for test in self._used:
            if (
                isinstance(test, Test)
                and isinstance(test.allowed, Compared)
                and not self.seed.is_ranged(test.attribute)
            ):
                bounds.setdefault(test.attribute, set()).add(test.allowed.bound)
        values = {name: sorted(it, key=sort_key) for name, it in bounds.items()}
        return VoteBasis(True, self._hypotheses is not None, values)

    def essential(self) -> list[int]:
        return list(range(len(self.examples)))

    def questions(self, concept: str) -> list[Example]:
        """The smallest positive with one condition of a member of S broken."""
        made = (
            question
            for description in self.specific[:8]
            for condition in description.conditions
            if variables(condition)
            for question in near_misses(self.lesson, description, condition)
        )
        return list(dict.fromkeys(made))


class _NoPositiveScene(Space):
    """With no positive to generalize, all that is sure is that a scene which a negative contains is negative."""

    def __init__(self, examples: Sequence[Example], background: Background) -> None:
        self.examples, self.background, self.specific, self.has_collapsed = examples, background, [], False

    def general(self) -> Iterator[Description]:
        raise TooMuchWork

    @property
    def count(self) -> int | None:
        return None

    @property
    def capacity(self) -> Capacity:
        return Capacity(None, None)

    def blocks(self, concept: str) -> list[Block]:
        return []

    def answers(self, index: Index, among: Mask) -> tuple[Mask, Mask]:
        maybe = among.copy()
        for at in np.flatnonzero(among).tolist():
            supposed = [*self.examples, replace(index.examples[at], label=True)]
            maybe[at] = not SceneSpace(supposed, index.background).has_collapsed
        return np.zeros_like(among), maybe

    def votes(self, index: Index, among: Mask) -> list[Vote]:
        return [Vote(0, 1, False)] * int(among.sum())

    @property
    def basis(self) -> VoteBasis:
        return VoteBasis(True, False, {})

    def essential(self) -> list[int]:
        return list(range(len(self.examples)))

    def questions(self, concept: str) -> list[Example]:
        return []


def _members(mask: int) -> Iterator[int]:
    return (at for at in range(mask.bit_length()) if mask >> at & 1)


def _largest(masks: Iterable[int]) -> list[int]:
    """The sets that lie within no other, the largest first."""
    kept: list[int] = []
    for mask in sorted(set(masks), key=lambda mask: (-mask.bit_count(), mask)):
        if all(mask & ~other for other in kept):
            kept.append(mask)
        if len(kept) > _MAX_LARGEST:
            raise InputError(
                f"these scenes fit the smallest positive in over {_MAX_LARGEST:,} ways; use --method near-miss"
            )
    return kept
