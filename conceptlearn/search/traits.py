"""What can be said of one object, worked out once for all objects, so that a search scores it all at once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import Comparison, Condition, Count, Kind, Link, Not, has_value
from conceptlearn.core.terms import UNKNOWN, Term, Variable, magnitude, sort_key
from conceptlearn.matching.arrays import NO_INTS, Floats, Ints, Mask, found_in
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import meets
from conceptlearn.matching.relation import WORLD, Relation
from conceptlearn.matching.symbols import DATE, NUMBER, UNORDERED
from conceptlearn.search.bounds import ordered_values
from conceptlearn.search.training_set import holds_own_name

SUBJECT = Variable("subject")
"""What a trait is said of. Its other variables are local."""

_OTHER = Variable("other")
MAX_TRAITS = 384
_LONG_ENOUGH_FOR_IDS = 20
"""In a lesson of so many examples, a kind or value that one example alone has is that example's id."""
_FEW_VALUES = 12

Bits = NDArray[np.uint64]


DECLARED = max(NUMBER, DATE) + 1
"""The scale on which a value's amount is its place in its attribute's declared order."""


class Scale(NamedTuple):
    """An attribute's numbers, its dates or its ordered values. With no attribute, the scale of values themselves."""

    attribute: str | None
    scale: int

    def term_at(self, index: Index, amount: float) -> Term:
        if self.attribute is not None and self.scale == DECLARED:
            return ordered_values(self.attribute, index.vocabulary)[int(amount)]
        return index.symbols.term_at(self.scale, amount)


class Traits:
    """The conditions in `stated`, then their negations, as one bit each; and each object's numbers.

    A bit is set where the condition is possibly met or, without `possibly`, certainly met.
    """

    measures_orders = False
    """Whether declared orders are among the `scales`."""

    def __init__(self, index: Index, stated: Sequence[Condition], possibly: bool = True) -> None:
        self.index, self.stated, self.possibly = index, stated, possibly
        shared = index.scene_objects.where(index.scene_objects.columns[0] >= index.private)
        self._shared = np.sort(shared.scenes << 32 | shared.columns[0]) if index.has_scene_facts else NO_INTS
        self._nodes = index.private + len(index.symbols)
        scenes = np.zeros(self._nodes, np.int64) + index.size
        scenes[: index.size] = np.arange(index.size)
        own = index.scene_objects.columns[0] < index.private
        scenes[index.scene_objects.columns[0][own]] = index.scene_objects.scenes[own]
        self._slots = slots = Bindings.start(
            np.append(scenes, self._shared >> 32),
            {SUBJECT: np.append(np.arange(self._nodes), self._shared & 0xFFFFFFFF)},
        )
        octets = np.zeros((-(-2 * len(stated) // 64) * 8 or 8, len(slots)), np.uint8)
        for at, trait in enumerate(stated):
            met = meets(index, slots, [trait], possibly)
            unmet = ~(meets(index, slots, [trait], not possibly) if index.has_unknowns else met)
            for bit, mask in (at, met), (at + len(stated), unmet):
                octets[bit >> 3] |= mask.view(np.uint8) * np.uint8(128 >> (bit & 7))
        self.bits: Bits = np.ascontiguousarray(octets.T).view(np.uint64)

    @cached_property
    def _measured(self) -> tuple[list[Scale], Floats]:
        return self._numbers(self._slots)

    @property
    def scales(self) -> list[Scale]:
        return self._measured[0]

    @property
    def extremes(self) -> Floats:
        return self._measured[1]

    def slots(self, nodes: Ints, scenes: Ints) -> Ints:
        """A node's row in `bits` and `extremes`. A shared object has one for each scene that mentions it."""
        slots = np.where(nodes < self._nodes, nodes, self.index.nobody)
        if len(self._shared):
            mentioned, places = found_in(self._shared, scenes << 32 | nodes)
            slots[mentioned] = self._nodes + places[mentioned]
        return slots

    def unpacked(self, bits: Bits) -> Mask:
        bytes_ = np.ascontiguousarray(bits).view(np.uint8)
        return np.unpackbits(bytes_, axis=-1, count=2 * len(self.stated)).view(bool)

    def _numbers(self, slots: Bindings) -> tuple[list[Scale], Floats]:
        """For each scale two columns: the slot's highest amount, and its lowest with the sign changed."""
        index = self.index
        itself = Relation(np.full(self._nodes, WORLD), [np.arange(self._nodes)] * 2, index.private)
        relations: dict[str | None, Relation] = {
            name: index.relation(name, 2)
            for name, arity in index.signatures
            if arity == 2 and name in index.vocabulary.attributes
        }
        scales, columns = [], []
        for attribute, relation in (relations | {None: itself}).items():
            kinds, amounts = index.symbols.measure(index.symbols_of(relation.columns[1]))
            if self.measures_orders and attribute and (order := ordered_values(attribute, index.vocabulary)):
                places = {value: place for place, value in enumerate(order)}
                amounts = np.array([places.get(term, np.nan) for term in index.terms(relation.columns[1])], float)
                kinds = np.where(np.isnan(amounts), UNORDERED, DECLARED)
            for scale in NUMBER, DATE, DECLARED:
                if not (kinds == scale).any():
                    continue
                scales.append(Scale(attribute, scale))
                for sign in 1, -1:
                    reach = np.where(
                        (relation.columns[1] == index.unknown) & self.possibly,
                        np.inf,
                        np.where(kinds == scale, sign * amounts, -np.inf),
                    )
                    column = np.full(len(slots), -np.inf)
                    np.maximum.at(column, self.slots(relation.columns[0], relation.scenes), reach)
                    columns.append(np.maximum(column, column[slots[SUBJECT]]))
        return scales, np.array(columns).reshape(len(columns), len(slots)).T.copy()


class CommonTraits(Traits):
    """The commonest kinds and values, and the absence of each link.

    With `counting`, there are also traits that count, look at a neighbour's kind, or name an individual.
    """

    measures_orders = True

    def __init__(self, index: Index, positive: Mask, counting: bool = False) -> None:
        self.index = index
        self.individuals: set[Condition] = set()
        """The traits that name a thing of the world which no scene speaks of: the last resort of a search."""
        self.left_out = 0
        """How many kinds and values are not on offer."""
        wanted = list(self._common(positive, counting))
        self.asserted = len(wanted)
        """How many traits, from the first, may be asked for. The rest are only ever denied."""
        denied = [*self._roles(), *(self._counts(wanted) if counting else ())]
        super().__init__(index, [*wanted, *denied][: 2 * MAX_TRAITS])

    def _common(self, positive: Mask, individuals: bool) -> Iterator[Condition]:
        """Kinds, values and shared things, those of the positives' scenes first."""
        index, vocabulary = self.index, self.index.vocabulary
        weight = np.append(np.where(positive, index.size, 1), index.size)
        has_ids = index.size >= _LONG_ENOUGH_FOR_IDS and positive.sum() > 1
        counts: Counter[Condition] = Counter()

        def tallied(relation: Relation, position: int) -> Iterator[tuple[Term, int]]:
            nodes, codes = np.unique(index.symbols_of(relation.columns[position]), return_inverse=True)
            totals = np.bincount(codes, weight[relation.scenes]).astype(int).tolist()
            terms = [index.symbols[symbol] for symbol in nodes.tolist()]
            known = sorted(zip(terms, totals, strict=True), key=lambda pair: sort_key(pair[0]))
            few = len(known) <= _FEW_VALUES
            if has_ids and not few:
                holders = np.unique(codes << 32 | (relation.scenes + 1))
                is_alone = np.bincount(holders >> 32) == 1
                is_alone[codes[relation.scenes == WORLD]] = False
                ids = {term for term, alone in zip(terms, is_alone.tolist(), strict=True) if alone}
                known = [(term, n) for term, n in known if term not in ids or len(vocabulary.above(term)) > 1]
            return (
                (t, n) for t, n in known if t is not UNKNOWN and not holds_own_name(t) and (few or magnitude(t) is None)
            )

        for kind, total in tallied(index.kinds, 1):
            counts.update({Kind(SUBJECT, frozenset({str(k)})): total for k in sorted(vocabulary.above(kind), key=str)})
        for name, arity in index.signatures:
            relation = index.relation(name, arity)
            if arity == 0:
                counts[Link(name, ())] = int(weight[relation.scenes].sum())
            elif arity == 2 and name in vocabulary.attributes:
                for value, total in tallied(relation.where(relation.columns[1] >= index.private), 1):
                    above = sorted(vocabulary.above(value), key=sort_key)
                    counts.update({has_value(SUBJECT, name, kind): total for kind in above})
            elif arity > 1:
                for position, column in enumerate(relation.columns):
                    for term, total in tallied(relation.where(column >= index.private), position):
                        counts[Comparison(SUBJECT, "=", term)] += total
        unspoken = set(index.terms(index.objects.columns[0][index.objects.world_rows])) - index.spoken_of
        self.individuals = {trait for trait in counts if isinstance(trait, Comparison) and trait.right in unspoken}
        for trait in () if individuals else self.individuals:
            del counts[trait]
        self.left_out = max(0, len(counts) - MAX_TRAITS)
        ranked = [trait for trait, _ in counts.most_common()]
        # A total's remainder counts the negatives that have the trait, and those that many have are worth denying.
        of_negatives = sorted(ranked[MAX_TRAITS * 7 // 8 :], key=lambda trait: -(counts[trait] % max(1, index.size)))
        return iter([*ranked[: MAX_TRAITS * 7 // 8], *of_negatives][:MAX_TRAITS])

    def _roles(self) -> Iterator[Link]:
        for name, arity in self.index.signatures:
            if arity > 1 and not (arity == 2 and name in self.index.vocabulary.attributes):
                for position in range(1 if arity == 2 and name in self.index.vocabulary.symmetric else arity):
                    others: list[Term] = [_OTHER, *(Variable(f"other{i}") for i in range(2, arity))]
                    yield Link(name, (*others[:position], SUBJECT, *others[position:]))

    def _counts(self, traits: list[Condition]) -> Iterator[Condition]:
        kinds = [Kind(_OTHER, trait.kinds) for trait in traits if isinstance(trait, Kind)]
        for least in range(2, 5):
            yield from (Count("least", least, _OTHER, (role,)) for role in self._roles())
        yield from (Count("least", 1, _OTHER, (role, kind)) for role in self._roles() for kind in kinds)
        for least in range(1, 6):
            yield from (Count("least", least, _OTHER, (kind,)) for kind in kinds)


def denial(trait: Condition) -> Condition:
    match trait:
        case Count(limit=1, conditions=conditions):
            return Not(conditions)
        case Count(limit=limit, variable=variable, conditions=conditions):
            return Count("most", limit - 1, variable, conditions)
        case Comparison(left, _, right):
            return Comparison(left, "!=", right)
    return Not((trait,))
