"""The matcher answers for a table as it does for the list of its rows."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.table import Nominal, Numeric, Table
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.matching.index import Index
from conceptlearn.matching.verdicts import verdicts

COLOURS = ("red", "orange", "blue", UNKNOWN)
AMOUNTS = st.sampled_from([0, 1, 2.5, np.nan])
ROWS = st.lists(st.tuples(st.integers(0, 3), AMOUNTS, AMOUNTS, AMOUNTS), min_size=1, max_size=6)
TESTS = [
    "[colour = red]",
    "[colour = warm]",
    "[colour != blue]",
    "[colour is unknown]",
    "[colour > 1]",
    "[size in 1..3]",
    "[size in 0 | 2.5]",
    "[size != 1]",
    "[size is unknown]",
    '[day > "1970-01-01"]',
    '[day = "1970-01-02"]',
    "[day < 2]",
    "[absent = 1]",
    "size(?it, 1)",
]
CONDITIONS = [
    *TESTS,
    *(f"not {test}" for test in TESTS),
    "size(?it, ?s); must cost(?it, ?c); must ?s < ?c",
    "colour(?it, ?v); must ?v: warm",
    "colour(?it, ?v); must likes(?who, ?v)",
    "size(?x, 1)",
    "?x [size > 0]",
    "one of { [colour = blue]; [size < 1] }",
]
LINES = st.lists(st.tuples(st.sampled_from(["must", "usually"]), st.sampled_from(CONDITIONS)), min_size=1, max_size=3)


@settings(deadline=None, max_examples=150)
@given(ROWS, LINES, st.sampled_from(["", "likes(ann, red)", "ann [size = 1]"]))
def test_a_table_and_its_examples_get_the_same_verdicts(rows, lines, world):
    body = "; ".join(f"{'must' if 'not' in condition else mark} {condition}" for mark, condition in lines)
    data = cl.parse(f"kind warm: red, orange\n{world}\nconcept ok {{ {body} }}")
    colour, size, cost, day = np.array(rows, float).T
    cells = {"colour": Nominal(COLOURS, colour.astype(np.int32)), "size": Numeric(size), "cost": Numeric(cost)}
    cells |= {"day": Numeric(day, is_date=True), "ok": Nominal(("yes",), np.zeros(len(rows), np.int32))}
    table = Table.of(cells, "yes", data.background)
    by_column, by_row = (
        verdicts(Index(examples, table.background), data.blocks, np.ones(len(rows), bool))
        for examples in (table, list(table))
    )
    assert [(it.answer, it.prediction) for it in by_column.values()] == [
        (it.answer, it.prediction) for it in by_row.values()
    ]
