"""Kinds and tests, each answered for every node at once."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from conceptlearn.core.conditions import Allowed, Among, Between, Compared, IsUnknown, Kind, Test
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.matching.arrays import NO_INTS, Ints, Mask
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import WORLD, NodeSet, Relation
from conceptlearn.matching.symbols import measured

ORDERS: Mapping[str, Callable[[Any, Any], Mask]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}

_MEMO_BYTES = 2**26


def holders(index: Index, condition: Kind | Test, possibly: bool) -> NodeSet:
    """The nodes that meet the condition as its subject or, with `possibly`, do not break it."""
    possibly = possibly and index.has_unknowns
    key = ((condition.kinds if isinstance(condition, Kind) else (condition.attribute, condition.allowed)), possibly)
    found = index.memo.get(key)
    if found is None:
        rows = property_rows(index, condition, possibly)
        found = index.node_set(rows.columns[0], rows.scenes)
        found.mask[index.unknown] = possibly
        if len(index.memo) * len(found.mask) > _MEMO_BYTES:
            index.memo.clear()
        index.memo[key] = found
    return found


def property_rows(index: Index, condition: Kind | Test, possibly: bool) -> Relation:
    """The same nodes as `holders`, as rows."""
    nodes, scenes = _members(index, condition) if isinstance(condition, Kind) else _passing(index, condition, possibly)
    return Relation(scenes, [nodes], index.private)


def _members(index: Index, kind: Kind) -> tuple[Ints, Ints]:
    names = [name for name in _below(index, kind.kinds) if isinstance(name, str)]
    stated = [index.relation(name, 1) for name in names]
    # A value is of its own kind: `red` is warm without a fact that says so.
    values = index.symbols.intern_all(names) + index.private
    values = values[~index.is_object.mask.take(values, mode="clip")]
    nodes = np.concatenate([values, *(relation.columns[0] for relation in stated)])
    return nodes, np.concatenate([np.full(len(values), WORLD), *(relation.scenes for relation in stated)])


def _passing(index: Index, test: Test, possibly: bool) -> tuple[Ints, Ints]:
    relation = index.relation(test.attribute, 2)
    if not len(relation):
        return NO_INTS, NO_INTS
    values, codes = relation.values
    rows = np.flatnonzero(allows(index, test.allowed, index.symbols_of(values), possibly)[codes])
    return relation.columns[0][rows], relation.scenes[rows]


def allows(index: Index, allowed: Allowed, symbols: Ints, possibly: bool) -> Mask:
    unknown: Mask = symbols == index.symbols.intern(UNKNOWN)
    match allowed:
        case IsUnknown():
            return unknown
        case Among(values):
            passing = _among(index, symbols, values)
        case Compared("!=", value):
            passing = ~_among(index, symbols, frozenset({value}))
        case Compared(sign, bound):
            passing = _ordered(index, symbols, sign, bound)
        case Between(low, high):
            passing = _ordered(index, symbols, ">=", low) & _ordered(index, symbols, "<=", high)
    return np.where(unknown, possibly, passing)


def _below(index: Index, values: frozenset[Term]) -> frozenset[Term]:
    return values.union(*map(index.vocabulary.below, values))


def _among(index: Index, symbols: Ints, values: frozenset[Term]) -> Mask:
    wanted = index.symbols.intern_all(_below(index, values))
    mask = np.zeros(len(index.symbols), bool)
    mask[wanted] = True
    return mask[symbols]


def _ordered(index: Index, symbols: Ints, sign: str, bound: Term) -> Mask:
    scale, amount = measured(bound)
    scales, amounts = index.symbols.measure(symbols)
    return ORDERS[sign](amounts, amount) & ORDERS["="](scales, scale)
