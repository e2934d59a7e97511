"""The extension of a kind or a test: the set of nodes that meet it, worked out for all at once and memoized."""

import numpy as np

from conceptlearn.core.columns import Column, Nominal
from conceptlearn.core.conditions import Allowed, IsUnknown, Kind, Test
from conceptlearn.core.terms import IT
from conceptlearn.matching.allowed import AmountArray, SymbolArray, allowed_mask
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import NodeSet, Relation

_MEMO_BYTES = 2**26
"""The memo is emptied when it passes this size: memory against working extensions out again."""
_DERIVED = "derived"
_FEW_KINDS = 8
"""The members of more derived kinds than this are joined once and memoized."""


def holders(index: Index, condition: Kind | Test, possibly: bool) -> NodeSet:
    """The nodes that meet the condition as its subject or, with `possibly`, do not break it."""
    possibly = possibly and index.has_unknowns
    column = index.column(condition.attribute) if isinstance(condition, Test) and condition.subject == IT else None
    key = _asked(condition), possibly, column is None
    found = index.memo.get(key)
    if not isinstance(found, NodeSet):
        if column is not None and isinstance(condition, Test):
            found = _rows_allowed(index, column, condition.allowed, possibly)
        else:
            found = _holders(index, condition, possibly)
        _remember(index, key, found, len(found.mask))
    return found


def forget(index: Index, condition: Kind | Test) -> None:
    """Drop what is remembered of the condition's holders, since rules have added to them."""
    for possibly in False, True:
        index.memo.pop((_asked(condition), possibly, True), None)
        index.memo.pop((_asked(condition), possibly, _DERIVED), None)


def _asked(condition: Kind | Test) -> object:
    return condition.kinds if isinstance(condition, Kind) else (condition.attribute, condition.allowed)


def _rows_allowed(index: Index, column: Column, allowed: Allowed, possibly: bool) -> NodeSet:
    if isinstance(column, Nominal):
        rows = allows(index, allowed, index.symbols.intern_all(column.values), possibly).take(column.codes)
    else:
        rows = allowed_mask(allowed, AmountArray(column, column.amounts), index.vocabulary, possibly)
    return NodeSet(np.append(rows, False), int(np.count_nonzero(rows)))


def _holders(index: Index, condition: Kind | Test, possibly: bool) -> NodeSet:
    relation, passing = _passing(index, condition, possibly)
    if not possibly and not _derived_kinds(index, condition):
        if (bits := relation.value_bits) is not None:
            codes = passing.nonzero()[0].tolist()
            mask = (bits & sum(1 << code for code in codes)) != 0
            mask[index.unknown : index.unknown + 1] = False
            return NodeSet(mask, sum(map(relation.value_counts.item, codes)))
        if relation.value_by_subject is not None:
            return NodeSet(np.append(passing, False), int(relation.value_counts @ passing), relation.value_by_subject)
    rows = property_rows(index, condition, possibly)
    found = index.node_set(rows.columns[0], rows.scenes)
    found.mask[index.unknown] = possibly
    return found._replace(open_scenes=rows.scenes[rows.columns[0] == index.unknown]) if possibly else found


def property_rows(index: Index, condition: Kind | Test, possibly: bool, own_kinds: bool = True) -> Relation:
    """The same nodes as `holders`, as rows. Without `own_kinds`, not the values that are of a kind by name alone."""
    relation, passing = _passing(index, condition, possibly)
    kept = passing[relation.values[1]]
    if isinstance(condition, Kind) and not own_kinds:
        kept &= relation.columns[0] != relation.columns[1]
    rows = relation.picking(0).where(np.flatnonzero(kept))
    return rows.plus(*_derived_rows(index, condition, possibly))


def _derived_rows(index: Index, condition: Kind | Test, possibly: bool) -> list[Relation]:
    """The members of the derived kinds that the condition allows. Those of many kinds are put together once."""
    key = _asked(condition), possibly, _DERIVED
    if isinstance(gathered := index.memo.get(key), Relation):
        return [gathered]
    parts = [index.relation(kind, 1, possibly) for kind in _derived_kinds(index, condition)]
    if len(parts) > _FEW_KINDS:
        parts = [parts[0].plus(*filter(len, parts[1:]))]
        _remember(index, key, parts[0], 16 * len(parts[0]))
    return parts


def _remember(index: Index, key: object, found: NodeSet | Relation, size: int) -> None:
    index.memo_bytes = size + (index.memo_bytes if index.memo else 0)
    if index.memo_bytes > _MEMO_BYTES:
        index.memo.clear()
        index.memo_bytes = size
    index.memo[key] = found


def _derived_kinds(index: Index, condition: Kind | Test) -> list[str]:
    if index.knowledge is None or isinstance(condition, Test):
        return []
    kinds = index.vocabulary.below_any(condition.kinds)
    return sorted(kind for kind in kinds if isinstance(kind, str) and index.is_derived(kind, 1))


def _passing(index: Index, condition: Kind | Test, possibly: bool) -> tuple[Relation, Mask]:
    """The facts that the condition asks about, and which of their distinct values it allows."""
    if isinstance(condition, Kind):
        relation = index.kinds_and_values
        kinds = SymbolArray(index.symbols, index.symbols_of(relation.values[0]))
        return relation, kinds.among(index.vocabulary.below_any(condition.kinds))
    # What is certain to be unknown is among the possible facts.
    everything = possibly or isinstance(condition.allowed, IsUnknown) or not index.is_derived(condition.attribute, 2)
    relation = index.relation(condition.attribute, 2, everything)
    return relation, allows(index, condition.allowed, index.symbols_of(relation.values[0]), possibly)


def allows(index: Index, allowed: Allowed, symbols: Ints, possibly: bool) -> Mask:
    """Which of the index's symbols pass the test."""
    return allowed_mask(allowed, SymbolArray(index.symbols, symbols), index.vocabulary, possibly)
