"""Which numbers have an order that a rule may use. An id has none: it only says where its example stood in a file."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.learners.rules.constants import FEW_VALUES, Identities
from conceptlearn.learners.rules.sorts import are_numbers, sampled_scales
from conceptlearn.matching.arrays import Floats, Ints, distinct
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import Relation

_MIN_SORTED_EXAMPLES = 20
_RANGE_SLACK = 0.1
"""References to ids reach to about this share of their range from either end."""


class Measures:
    """`sorts` hold amounts. Small amounts may share a sort with ids by accident, as ages do with the ids 1 to 100.

    In such a `mixed` sort, only the `places`, each a link and a position, hold amounts.
    """

    def __init__(
        self,
        index: Index,
        head_sorts: Sequence[Hashable],
        links: Mapping[Signature, Relation],
        sorts: Mapping[Signature, tuple[Hashable, ...]],
        identities: Identities,
        is_typed: bool,
    ) -> None:
        self._index = index
        numeric = [(one, at) for one, rows in links.items() for at in range(one[1]) if self._has_amounts(rows, at)]
        arguments = zip(head_sorts, identities.arguments, strict=True)
        self.sorts = {sorts[one][at] for one, at in numeric}
        self.sorts |= {sort for sort, column in arguments if are_numbers(index, column)}
        own = {head_sorts[at] for at in identities.positions} & self.sorts
        keys: dict[Hashable, list[Ints]] = {}
        for one, rows in links.items():
            sort = sorts[one][0]
            if len(set(sorts[one])) > 1 or (sort in own and not self._may_be_arithmetic(rows)):
                keys.setdefault(sort, []).append(rows.columns[0])
        self.places = {
            (one, at)
            for one, at in numeric
            if at and not is_typed and (sort := sorts[one][at]) in keys
            if not self._refers(links[one], at, np.concatenate(keys[sort]), sort == sorts[one][0])
        }
        self.mixed = {sorts[one][at] for one, at in self.places}
        self.sorts = self.sorts.difference(keys) | self.mixed

    def _amounts(self, nodes: Ints) -> Floats:
        return self._index.symbols.measure(self._index.symbols_of(nodes))[1]

    def _has_amounts(self, link: Relation, at: int) -> bool:
        """Names may stand among them: placeholders such as `unknown`, or the values of other properties."""
        is_number = sampled_scales(self._index, link.columns[at]) != 0
        return bool(is_number.sum() > min(FEW_VALUES, len(is_number) / 2))

    def _may_be_arithmetic(self, link: Relation) -> bool:
        """In a table of successors, divisors or sums, the first number is never above the last, or never below it."""
        first, last = self._amounts(link.columns[0]), self._amounts(link.columns[-1])
        gaps = (last - first)[(first > 0) & (last > 0)]
        return not ((gaps > 0).any() and (gaps < 0).any())

    def _refers(self, link: Relation, at: int, ids: Ints, is_of_own_sort: bool) -> bool:
        """Whether a column holds ids: it has about their range, and is not simply one number for each of them."""
        values, keys = (amounts[np.isfinite(amounts)] for amounts in map(self._amounts, (link.columns[at], ids)))
        if not len(keys):
            return False
        if is_of_own_sort and len(distinct(link.columns[0])) == len(link):
            return False
        slack = np.ptp(keys) * max(_RANGE_SLACK, 3 / len(values))
        return bool(abs(values.min() - keys.min()) <= slack and abs(values.max() - keys.max()) <= slack)


def may_be_row_numbers(index: Index, column: Ints, kinds: Collection[Relation]) -> bool:
    """Whether an argument that has some of these kinds numbers the examples class by class.

    Then only a search can tell a file that is sorted by its labels from a concept such as "a big number".
    """
    amounts = index.symbols.measure(index.symbols_of(column))[1]
    mine, others = (amounts[[example.label is label for example in index.examples]] for label in (True, False))
    if not len(mine) or not len(others) or len(mine) + len(others) < _MIN_SORTED_EXAMPLES:
        return False
    is_sorted = mine.max() < others.min() or others.max() < mine.min()
    return bool(is_sorted) and any(np.isin(kind.columns[0], column).any() for kind in kinds)
