"""Crowds: so many objects of one kind, or in one role, that a description counts them instead of naming each."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from conceptlearn.core.conditions import Condition, Count, Kind, Link
from conceptlearn.core.definitions import Block, Line
from conceptlearn.core.terms import Variable
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import count_solutions

MEMBER = Variable("member")
_MIN_CROWD = 6
"""The beam search counts up to one fewer by itself."""


class Census:
    """How many objects of each kind, and in each role, the scenes have.

    A role is left out unless it has a crowd somewhere, and says more than the earlier counts.
    """

    def __init__(self, index: Index) -> None:
        self._numbers: dict[Count, Ints] = {}
        self.is_crowded: Mask = np.zeros(index.size, bool)
        if np.bincount(index.scene_objects.scenes).max(initial=0) < _MIN_CROWD:
            return
        table = Bindings.start(np.arange(index.size), {})
        for count in (_some(sort, MEMBER) for sort in _sorts(index)):
            numbers = count_solutions(index, table, count, possibly=False)
            self.is_crowded |= numbers >= _MIN_CROWD
            repeats = (np.array_equal(numbers, earlier) for earlier in self._numbers.values())
            if isinstance(count.conditions[0], Kind) or (numbers.max() >= _MIN_CROWD and not any(repeats)):
                self._numbers[count] = numbers

    def counts(self, positives: Mask) -> list[Count]:
        """The fewest and the most that the positives have of each sort that they all have. None without a crowd."""
        counts = []
        for count, numbers in self._numbers.items() if self.is_crowded.any() else ():
            if least := int(numbers[positives].min()):
                counts += [
                    replace(count, limit=least),
                    replace(count, side="most", limit=int(numbers[positives].max())),
                ]
        return counts

    def has_fixed_crowd(self, positives: Mask) -> bool:
        """Whether some crowd is of one size in all the positives, and of another in some other scene."""
        return any(
            _MIN_CROWD <= numbers[positives].min() == numbers[positives].max() and np.ptp(numbers)
            for numbers in self._numbers.values()
        )


def with_exact_counts(block: Block) -> Block:
    """`at least 10` and `at most 10` of one sort, where they are equally firm, become `exactly 10`."""
    lines = list(block.lines)
    for mark, least in block.lines:
        if not (isinstance(least, Count) and least.side == "least"):
            continue
        if (most := Line(mark, replace(least, side="most"))) in lines:
            lines[lines.index(Line(mark, least))] = Line(mark, replace(least, side="exactly"))
            lines.remove(most)
    return replace(block, lines=tuple(lines))


def _sorts(index: Index) -> Iterator[Condition]:
    """Being of each kind, and standing in each place of each link."""
    vocabulary = index.vocabulary
    for kind in sorted(set(map(str, index.terms(np.unique(index.kinds.columns[1]))))):
        yield Kind(MEMBER, frozenset({kind}))
    for name, arity in index.signatures:
        if arity > 1 and not (arity == 2 and name in vocabulary.attributes):
            others = [Variable(f"other{at}") for at in range(1, arity)]
            for place in range(1 if arity == 2 and name in vocabulary.symmetric else arity):
                link: Condition = Link(name, (*others[:place], MEMBER, *others[place:]))
                for other in others:
                    link = _some(link, other)
                yield link


def _some(condition: Condition, variable: Variable) -> Count:
    return Count("least", 1, variable, (condition,))
