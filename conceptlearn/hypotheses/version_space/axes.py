"""One attribute of a row: what the positives leave possible for it, and which negatives that excludes.

An unknown value in a positive changes nothing. In a negative, any condition on it leaves the
negative undecided, which is enough. A value that is absent meets no condition.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import Compared, Condition, Count, Link, Test, has_value
from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable, magnitude, sort_key
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.hypotheses.version_space.counting import Option
from conceptlearn.matching.arrays import NO_INTS, Floats, Ints, Mask

Value = Term | None
"""`None` where the example does not have the attribute."""

_ANOTHER = "other"
_MAX_VALUES = 2000


class Weighed(NamedTuple):
    """A factor. Each option stands for `sizes` hypotheses, of which `covering` says how many cover a value."""

    options: list[Option]
    sizes: list[float]
    covering: Callable[[Term], list[float]]

    def weights(self, value: Value, possibly: bool) -> list[float]:
        if value is UNKNOWN and possibly:
            return self.sizes
        return [self.sizes[0], *[0] * (len(self.sizes) - 1)] if value in (UNKNOWN, None) else self.covering(value)


class Axis(ABC):
    attribute: str
    is_unseen: bool
    """No positive has a known value."""
    is_finite: bool
    specific: list[Condition]
    witnesses: list[int]
    """Positive rows that are enough to give `specific`."""

    @abstractmethod
    def value(self, row: int) -> Value: ...

    @abstractmethod
    def distance(self, rows: Ints) -> Floats | None:
        """More than 0 for a row that `specific` excludes, and more the more hypotheses do."""

    @abstractmethod
    def as_far(self, row: int, rows: Ints) -> Mask | None:
        """Which rows are excluded whenever `row` is; `None` if it never is."""

    @abstractmethod
    def same(self, row: int, rows: Ints) -> Mask: ...

    @property
    @abstractmethod
    def variety(self) -> int | None:
        """How many options there are before any positive, if they can be counted. Undeclared values are those seen."""

    @abstractmethod
    def factors(self, negatives: Ints) -> list[Weighed] | None:
        """`None` if there are too many options to list."""

    @abstractmethod
    def choices(self) -> Sequence[Term] | None:
        """Every value, if they are declared."""

    @abstractmethod
    def to_ask(self, negatives: Ints) -> list[Term]:
        """Values that tell the options apart."""

    @property
    def is_stated(self) -> Condition:
        """The weakest condition there is: it has some value."""
        return is_stated(self.attribute)

    @property
    @abstractmethod
    def any_test(self) -> list[Condition]:
        """`is_stated` as plain tests, one of which every value passes."""

    def differing(self, row: int) -> Condition:
        value = self.value(row)
        return self.is_stated if value is None or value is UNKNOWN else Test(IT, self.attribute, Compared("!=", value))

    def _equal_or_not(self, value: Term) -> list[Condition]:
        return [has_value(IT, self.attribute, value), Test(IT, self.attribute, Compared("!=", value))]


def is_stated(attribute: str) -> Condition:
    return Count("least", 1, Variable("value"), (Link(attribute, (IT, Variable("value"))),))


def bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


class NamesAxis(Axis):
    """Options are the kinds that hold every positive's value. Those with the same values count as one."""

    def __init__(
        self,
        attribute: str,
        values: Sequence[Value],
        codes: NDArray[np.int32],
        positives: Ints,
        vocabulary: Vocabulary,
        pinned: Value,
    ) -> None:
        self.attribute, self.values, self.codes, self.vocabulary = attribute, values, codes, vocabulary
        self.declared = vocabulary.attributes.get(attribute, AttributeDomain()).values
        first = np.full(len(values), -1)
        first[codes[positives[::-1]]] = positives[::-1]
        held = [(values[code], int(first[code])) for code in np.flatnonzero(first >= 0).tolist()]
        held = [pair for pair in held if pair[0] is not UNKNOWN] or ([] if pinned is None else [(pinned, -1)])
        self.is_unseen = not held
        self.is_finite = bool(held or self.declared)
        self.witnesses = []
        kinds: frozenset[Term] | None = None
        for value, row in held:
            above = frozenset() if value is None else vocabulary.above(value)
            if kinds is None or not kinds <= above:
                kinds = above if kinds is None else kinds & above
                self.witnesses += [row] if row >= 0 else []
            if not kinds:
                break
        self._known = (
            sorted({v for v in values if v is not None and v is not UNKNOWN}, key=sort_key)
            if kinds != frozenset()
            else []
        )
        candidates = (
            kinds if kinds is not None else {k for v in (*self.declared, *self._known) for k in vocabulary.above(v)}
        )
        self._extents = self._by_extent(candidates)
        self.specific = [] if self.is_unseen else self._conditions(list(self._extents))
        self._outside = np.array([[value not in extent for value in values] for extent in self._extents if held])

    def _by_extent(self, kinds: frozenset[Term] | set[Term]) -> dict[frozenset[Term], Term]:
        """The values under each kind that leaves some out, with the lowest kind that has just those."""
        found: dict[frozenset[Term], Term] = {}
        real = {*self.declared, *self._known}
        for kind in sorted(kinds, key=lambda kind: (len(self.vocabulary.below(kind)), sort_key(kind))):
            below = self.vocabulary.below(kind)
            leaves = () if self.declared else (v for v in below if v not in self.vocabulary.children)
            extent = (below & real).union(leaves)
            if not self.declared or None in self.values or len(extent) < len(real):
                found.setdefault(extent, kind)
        return found

    def _conditions(self, extents: Sequence[frozenset[Term]]) -> list[Condition]:
        lowest = (extent for extent in extents if not any(other < extent for other in extents))
        return [has_value(IT, self.attribute, self._extents[extent]) for extent in lowest]

    @property
    def any_test(self) -> list[Condition]:
        return self._equal_or_not(self._known[0]) if self._known else [self.is_stated]

    @property
    def telling_values(self) -> list[Term] | None:
        """The values in the examples on which the options depend, with `?` for an absent one. `None` if there are none.

        An empty list says only that the values are names, although those of S look like numbers.
        """
        if not self._extents:
            return None
        if self.declared:
            absent: list[Term] = [UNKNOWN] if None in self.values else []
            return [value for value in self._known if value not in self.declared] + absent or None
        values: list[Term] = [value for value in self._known if self.is_unseen or value in self.vocabulary.children]
        return values if values or any(map(magnitude, self._extents.values())) else None

    def value(self, row: int) -> Value:
        return self.values[int(self.codes[row])]

    def distance(self, rows: Ints) -> Floats | None:
        if not self.specific:
            return None
        by_code: Floats = self._outside.mean(axis=0)
        return by_code.take(self.codes.take(rows))

    def as_far(self, row: int, rows: Ints) -> Mask | None:
        code = self.codes[row]
        if self.is_unseen:
            by_code = np.array([value is None or value is UNKNOWN for value in self.values])
            by_code[code] = True
        elif self.specific and self._outside[:, code].any():
            by_code = self._outside[self._outside[:, code]].all(axis=0)
        else:
            return None
        return by_code.take(self.codes.take(rows))

    def same(self, row: int, rows: Ints) -> Mask:
        return np.equal(self.codes[rows], self.codes[row])  # type: ignore[no-any-return]

    @property
    def variety(self) -> int:
        factors = self.factors(NO_INTS)
        return len(factors[0].options) if factors else len(self._extents) + 1

    def factors(self, negatives: Ints) -> list[Weighed] | None:
        if len(self._extents) > _MAX_VALUES:
            return None
        # Where a kind has several parents, their overlap is an option too.
        extents = list(self._extents)
        wide = [extent for extent in extents if len(extent) > 1]
        while overlaps := {a & b for a, b in combinations(wide, 2)} - {frozenset(), *extents}:
            extents += sorted(overlaps, key=lambda extent: sorted(map(sort_key, extent)))
            wide = [extent for extent in extents if len(extent) > 1]
        extents.sort(key=len, reverse=True)
        options = [Option((), 0)]
        for extent in extents:
            holding = [other for other in wide if extent < other]
            weaker = [extents.index(other) + 1 for other in holding if not any(less < other for less in holding)]
            named = [extent] if extent in self._extents else [other for other in holding if other in self._extents]
            outside = np.array([value not in extent for value in self.values])
            options.append(
                Option(tuple(self._conditions(named)), bits(outside[self.codes[negatives]]), (*(weaker or [0]),))
            )
        return [Weighed(options, [1] * len(options), lambda value: [1, *(int(value in e) for e in extents)])]

    def choices(self) -> Sequence[Term] | None:
        return self.declared or None

    def to_ask(self, negatives: Ints) -> list[Term]:
        values = list(dict.fromkeys([*self.declared, *self._known, *sorted(set().union(*self._extents), key=sort_key)]))
        if not self.declared:
            values.append(next(name for n in range(len(values) + 1) if (name := f"{_ANOTHER}{n or ''}") not in values))
        return list({tuple(value in extent for extent in self._extents): value for value in reversed(values)}.values())
