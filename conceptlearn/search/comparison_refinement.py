"""The refiner that compares one attribute of two objects: "is taller than", "has the same colour as"."""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np

from conceptlearn.core.conditions import Comparison, Condition, Sign, value_of
from conceptlearn.core.terms import Variable
from conceptlearn.matching.arrays import Ints
from conceptlearn.matching.index import Index
from conceptlearn.search.expansion import COSTS, Expansion, Refinements
from conceptlearn.search.traits import Traits

_NONE, _ANY = -1, -2


class ComparisonRefiner:
    def __init__(self, index: Index, traits: Traits) -> None:
        self.traits = traits
        self._values: dict[str, Ints] = {}
        for name, arity in index.signatures:
            if arity == 2 and name in index.vocabulary.attributes:
                relation = index.relation(name, 2)
                slots = traits.slots(relation.columns[0], relation.scenes)
                values = self._values[name] = np.full(len(traits.bits), _NONE)
                values[slots] = np.where(relation.columns[1] == index.unknown, _ANY, relation.columns[1])
                values[np.bincount(slots, minlength=len(values)) > 1] = _ANY

    def comparisons(self, expansion: Expansion) -> Iterator[Refinements]:
        node, labels, slots = expansion.node, expansion.labels, expansion.slots[1:]
        if len(node.variables) < 2:
            return
        offers: list[tuple[str, int, Sign, int]] = []
        held = []
        for name, by_slot in self._values.items():
            values = by_slot[slots]
            for one, other in combinations(np.flatnonzero((values != _NONE).any(axis=1)).tolist(), 2):
                stated = (values[one] != _NONE) & (values[other] != _NONE)
                open_, same = (values[one] == _ANY) | (values[other] == _ANY), values[one] == values[other]
                offers += [(name, one, "=", other), (name, one, "!=", other)]
                held += [stated & (open_ | same), stated & (open_ | ~same)]
        for at, (attribute, _) in enumerate(self.traits.scales):
            highest, lowest = self.traits.extremes[slots, 2 * at], -self.traits.extremes[slots, 2 * at + 1]
            for one, other in permutations(np.flatnonzero(np.isfinite(highest).any(axis=1)).tolist(), 2):
                if attribute is not None:
                    offers += [(attribute, one, "<", other), (attribute, one, "<=", other)]
                    held += [lowest[one] < highest[other], lowest[one] <= highest[other]]

        def build(at: int) -> tuple[tuple[Condition, ...], tuple[Variable, ...]]:
            (name, one, sign, other), (first, second) = offers[at], node.fresh_variables(2)
            left, right = node.variables[one], node.variables[other]
            if sign == "=":
                return (value_of(left, name, first), value_of(right, name, first)), (first,)
            links = value_of(left, name, first), value_of(right, name, second)
            return (*links, Comparison(first, sign, second)), (first, second)

        rows = np.array(held, bool).reshape(len(offers), len(node.table))
        kept = labels @ np.logical_or.reduceat(rows, node.starts, axis=1).T
        yield Refinements("comparison", kept, np.zeros(len(offers)), np.full(len(offers), COSTS["comparison"]), build)
