"""A growing relation reports each row as new exactly once, however it keeps them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.logic.rowset import RowSet
from conceptlearn.matching.relation import WORLD, Relation


def relation(pairs):
    return Relation(np.full(len(pairs), WORLD), list(np.array(pairs, np.int64).reshape(-1, 2).T), 0)


@pytest.mark.parametrize("nodes", [8, 16, 2**20, 2**40], ids=["outgrown", "flags", "runs", "bytes"])
@given(st.lists(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=40), max_size=12))
def test_the_new_rows_are_those_that_a_set_lacks(nodes, batches):
    rows, seen = RowSet(relation([]), 0, nodes), set()
    for batch in batches:
        added = rows.add(relation(batch))
        assert sorted(zip(*added.columns, strict=True)) == sorted(set(batch) - seen)
        seen.update(batch)
        assert rows.size == len(rows.relation) == len(seen)
