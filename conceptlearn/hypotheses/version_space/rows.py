"""The version space of rows: conjunctions of values, kinds of values and intervals."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import log, prod

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Among, Condition, IsUnknown, OneOf, Test, has_value
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.table import Column, Nominal, Numeric, Table
from conceptlearn.core.terms import IT, UNKNOWN, Fact, Term, magnitude
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses.version_space.axes import Axis, NamesAxis, Value
from conceptlearn.hypotheses.version_space.counting import MAX_WORK, Product, TooMuchWork, weakest_excluding
from conceptlearn.hypotheses.version_space.intervals import IntervalAxis
from conceptlearn.hypotheses.version_space.space import Capacity, Space, Vote, VoteBasis
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import cover, cover_any
from conceptlearn.matching.index import Index
from conceptlearn.matching.reasons import stated
from conceptlearn.search.operators import joined_bounds

_MAX_MEMBERS = 256
_MAX_COMPARED = 2000

Row = Mapping[str, Value]


class RowSpace(Space):
    """`pinned` supposes values for attributes that are unknown in every positive.

    The attributes in `names` hold names, and have those values besides the examples'.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        background: Background,
        pinned: Row | None = None,
        names: Mapping[str, Sequence[Value]] | None = None,
        max_work: int = MAX_WORK,
    ) -> None:
        self.examples, self.background, self._names = examples, background, names
        labels = examples.labels == 1 if isinstance(examples, Table) else np.array([e.label for e in examples], bool)
        self.positives, negatives = np.flatnonzero(labels), np.flatnonzero(~labels)
        self.axes = list(_axes(examples, self.positives, background.vocabulary, pinned or {}, names or {}))
        self.negatives = self._nearest(negatives)
        by_axis = [axis.factors(self.negatives) for axis in self.axes]
        self.is_listed = all(factors is not None for factors in by_axis)
        self.factors = [(axis, f) for axis, factors in zip(self.axes, by_axis, strict=True) for f in factors or ()]
        self.product = Product([factor.options for _, factor in self.factors], len(self.negatives), max_work)
        self.unseen = [axis for axis in self.axes if axis.is_unseen]
        self.members = self._members() if len(self.positives) else []
        self.has_collapsed = bool(len(self.positives)) and not self.members
        self.specific = [Description((), tuple(member._conditions())) for member in self.members]

    def _nearest(self, negatives: Ints) -> Ints:
        """Without the negatives that are excluded whenever a nearer one is."""
        distances = np.zeros(len(negatives))
        for axis in self.axes:
            distances += 0 if (distance := axis.distance(negatives)) is None else distance
        kept: list[int] = []
        while len(negatives) and len(kept) < _MAX_COMPARED:
            kept.append(int(negatives[distances.argmin()]))
            places = np.arange(len(negatives))
            for axis in self.axes:
                if (as_far := axis.as_far(kept[-1], negatives.take(places))) is not None:
                    places = places[as_far]
            negatives, distances = np.delete(negatives, places), np.delete(distances, places)
        return np.array([*kept, *negatives], np.int64)

    def _members(self) -> list[RowSpace]:
        """One space, or one for each way to fill the declared attributes that no positive has shown."""
        choices = {axis.attribute: values for axis in self.unseen if (values := axis.choices())}
        if not choices or prod(map(len, choices.values())) > _MAX_MEMBERS:
            return [self] if all(self._demands()) else []
        pins = (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))
        return [it for pinned in pins for it in RowSpace(self.examples, self.background, pinned, self._names).members]

    def _conditions(self) -> list[Condition]:
        unknown: list[Condition] = [Test(IT, axis.attribute, IsUnknown()) for axis in self.unseen]
        return [condition for axis in self.axes for condition in axis.specific] + unknown

    def _demands(self) -> list[list[Condition]]:
        """For each negative, the weakest conditions that exclude it. A hypothesis implies one of them."""
        seen = [factor.options for axis, factor in self.factors if not axis.is_unseen]
        return [
            [option.conditions[0] for factor in seen for option in weakest_excluding(factor, at)]
            + [axis.differing(row) for axis in self.unseen]
            for at, row in enumerate(self.negatives.tolist())
        ]

    @cached_property
    def required(self) -> Description:
        stated = {axis.is_stated: axis for axis in self.axes}
        demands = [
            [test for option in options for test in (stated[option].any_test if option in stated else [option])]
            for options in self._demands()
        ]
        demands.sort(key=lambda options: (len(options), list(map(str, options))))
        musts = (
            options[0] if len(options) == 1 else OneOf(tuple((o,) for o in dict.fromkeys(options)))
            for options in demands
        )
        return Description((), tuple(joined_bounds(dict.fromkeys(musts))))

    def blocks(self, concept: str) -> list[Block]:
        blocks = []
        for member, own in zip(self.members, self.specific, strict=True):
            musts, usual = member.required.conditions, own.conditions
            lines = [Line(Mark.MUST, c) for c in musts] + [Line(Mark.USUALLY, c) for c in usual if c not in musts]
            blocks.append(Block(concept, (), tuple(lines)))
        return blocks

    def general(self) -> Iterator[Description]:
        if not self.is_listed:
            raise TooMuchWork
        place = {axis.attribute: at for at, axis in enumerate(self.axes)}
        for conditions in self.product.most_general():
            ordered = sorted(conditions, key=lambda c: place[c.attribute] if isinstance(c, Test) else len(place))
            yield Description((), tuple(joined_bounds(ordered)))

    @cached_property
    def _total(self) -> float | None:
        try:
            return self.product.total([factor.sizes for _, factor in self.factors]) if self.is_listed else None
        except TooMuchWork:
            return None

    @property
    def count(self) -> int | None:
        """Before the first positive, the concept that covers nothing is one more."""
        if self._total is None or not self.examples or not all(axis.is_finite for axis in self.axes):
            return None
        return int(self._total) + (not len(self.positives))

    @property
    def capacity(self) -> Capacity:
        """Two rows fix an attribute's interval, or its place in a tree, and that bounds the VC dimension."""
        untaught = list(_axes(self.examples, self.positives[:0], self.background.vocabulary, {}, {}))
        sizes = [axis.variety for axis in untaught]
        known = [size for size in sizes if size is not None]
        return Capacity(log(1 + prod(known)) if len(known) == len(sizes) else None, 2 * len(untaught))

    def answers(self, index: Index, among: Mask) -> tuple[Mask, Mask]:
        yes = among & bool(self.members and not any(member.unseen for member in self.members))
        for description in self.specific:
            yes = cover(index, description, among=yes)
        return yes, cover_any(index, [member.required for member in self.members or [self]], True, among & ~yes)

    def votes(self, index: Index, among: Mask) -> list[Vote]:
        asked = Bindings.start(np.flatnonzero(among), {})
        names = list(dict.fromkeys(axis.attribute for axis, factor in self.factors if len(factor.options) > 1))
        columns = [
            [found[0] if found else None for found in stated(index, asked, has_value(IT, name))] for name in names
        ]
        rows = list(zip(*columns, strict=True)) if names else [()] * len(asked)
        votes = {row: self._vote(dict(zip(names, row, strict=True))) for row in set(rows)}
        return [votes[row] for row in rows]

    @property
    def basis(self) -> VoteBasis:
        values = {axis.attribute: axis.telling_values for axis in self.axes if isinstance(axis, NamesAxis)}
        return VoteBasis(False, self._total is not None, {name: it for name, it in values.items() if it is not None})

    @property
    def wider_kinds(self) -> list[Condition]:
        kinds = self.background.vocabulary.children
        tests = (test for _, factor in self.factors for option in factor.options for test in option.conditions)
        return [
            test
            for test in tests
            if isinstance(test, Test) and isinstance(test.allowed, Among) and not test.allowed.values.isdisjoint(kinds)
        ]

    @cached_property
    def _totals(self) -> dict[tuple[tuple[float, ...], ...], float]:
        return {}

    def _weights(self, row: Row, possibly: bool) -> tuple[tuple[float, ...], ...]:
        return tuple(tuple(factor.weights(row.get(axis.attribute), possibly)) for axis, factor in self.factors)

    def _vote(self, row: Row) -> Vote:
        if self._total is None:
            # Too many to count, so each factor votes as if it were alone.
            pairs = zip(self._weights(row, True), self.factors, strict=True)
            shares = [sum(weights) / sum(factor.sizes) for weights, (_, factor) in pairs if len(weights) > 1]
            share = sum(shares) / len(shares) * self.product.admits(self._weights(row, True)) if shares else 0
            return Vote(share * 0.6, 1 - share * 0.6, False)
        certain, possible = self._weights(row, False), self._weights(row, True)
        for weights in {certain, possible} - self._totals.keys():
            self._totals[weights] = self.product.total(weights)
        no = self._total - self._totals[possible] + (not len(self.positives))
        return Vote(self._totals[certain], no, self.count is not None)

    def essential(self) -> list[int]:
        spanning = [*self.positives[:1].tolist(), *(row for axis in self.axes for row in axis.witnesses)]
        twins = self.positives
        for axis in self.axes if self.has_collapsed else ():
            twins = twins[axis.same(int(self.negatives[0]), twins)]
        return list(dict.fromkeys([*twins[:1].tolist(), *self.negatives.tolist(), *spanning]))

    def questions(self, concept: str) -> list[Example]:
        """Start from a known row, and change one value at a time while that brings the vote nearer to even."""
        row: dict[str, Value] = {}
        offers = {axis.attribute: axis.to_ask(self.negatives) for axis in self.axes}
        for axis in self.axes:
            known = [axis.value(at) for at in [*axis.witnesses, *self.positives[:1].tolist()]]
            row[axis.attribute] = next((v for v in [*known, *offers[axis.attribute]] if v is not UNKNOWN), None)
        while True:
            changed = (row | {name: value} for name, values in offers.items() for value in values)
            best = row
            for candidate in changed:
                best = min(best, candidate, key=self._unevenness)
                if not self._unevenness(best):
                    break
            if best is row:
                facts = tuple(Fact(name, (IT, value)) for name, value in row.items() if value is not None)
                return [Example(concept, None, facts, background=self.background)]
            row = best

    def _unevenness(self, row: Row) -> float:
        yes, no, _ = self._vote(row)
        return abs(yes - no) / (yes + no) if yes and no else 1 + (not yes)


def _axes(
    examples: Sequence[Example],
    positives: Ints,
    vocabulary: Vocabulary,
    pinned: Row,
    names: Mapping[str, Sequence[Value]],
) -> Iterator[Axis]:
    """An attribute with no known value at all says nothing, and is left out."""
    columns = examples.columns.items() if isinstance(examples, Table) else _columns(examples, vocabulary, names)
    for name, column, *absent in columns:
        if isinstance(column, Numeric) and not np.isnan(column.amounts).all():
            yield IntervalAxis(name, column, absent[0] if absent else None, positives, vocabulary, pinned.get(name))
        elif isinstance(column, Nominal) and (name in names or any(it not in (UNKNOWN, None) for it in column.values)):
            yield NamesAxis(name, column.values, column.codes, positives, vocabulary, pinned.get(name))


def _columns(
    examples: Sequence[Example], vocabulary: Vocabulary, names: Mapping[str, Sequence[Value]]
) -> Iterator[tuple[str, Column, Mask]]:
    cells: dict[str, list[Value]] = {}
    for row, example in enumerate(examples):
        for name, (_, value) in example.facts:
            if name not in cells:
                cells[name] = [None] * len(examples)
            cells[name][row] = value
    for name, values in cells.items():
        distinct: dict[Value, int] = {
            value: code for code, value in enumerate(dict.fromkeys([*values, *names.get(name, ())]))
        }
        codes = np.fromiter(map(distinct.__getitem__, values), np.int32, len(values))
        known: list[Term] = [value for value in distinct if value is not None and value is not UNKNOWN]
        sizes = {value: size for value in known if (size := magnitude(value)) and len(vocabulary.above(value)) == 1}
        absent = codes == distinct.get(None, -1)
        is_named = name in vocabulary.listed or name in names
        if is_named or len(sizes) < len(known) or len({s.is_date for s in sizes.values()}) != 1:
            yield name, Nominal(tuple(distinct), codes), absent  # type: ignore[arg-type]
        else:
            amounts = np.array([sizes[value].amount if value in sizes else np.nan for value in distinct], float)
            yield name, Numeric(amounts[codes], sizes[known[0]].is_date), absent
