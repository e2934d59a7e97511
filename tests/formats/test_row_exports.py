"""Exported SQL, run in SQLite, and exported Python give the model's own predictions."""

import sqlite3
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.quoting import quoted
from tests.formats.databases import database  # noqa: F401

NAME, SIZE = 'it\'s "odd"\\ -- {x}', "size); --"
ODD = 'o\'; """ \\ ü\nx'
DECLARED = f"""
kind warm: red, {quoted(ODD)}
attribute {quoted(NAME)}; attribute other; attribute grade: 1, 2, many
attribute {quoted(SIZE)}: number; attribute y: number; attribute day: date
"""
CELLS = {
    NAME: ["red", ODD, "blue", None],
    "other": ["red", "green", None],
    "grade": ["1", "2", "many", None],
    SIZE: [-1.0, 0.0, 2.5, None],
    "y": [0.0, 2.5, None],
    "day": ["2020-01-05", "2020-01-05 13:30", "2021-03-01", None],
}
ALL_ROWS = [dict(zip(CELLS, cells, strict=True)) for cells in product(*CELLS.values())]
ROWS = ALL_ROWS[::11]


def by_sql(model, rows):
    connection = sqlite3.connect(":memory:")
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in rows[0])
    connection.execute(f"CREATE TABLE t ({names})")
    connection.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(rows[0]))})", [[*row.values()] for row in rows])
    found = [value for (value,) in connection.execute(f"SELECT {model.export('sql')} FROM t ORDER BY rowid")]
    connection.close()
    return found


def by_python(model, rows):
    module = {}
    exec(model.export("python"), module)
    return list(map(module["predict"], rows))


def check(model, rows):
    own = model.predict(cl.read(pl.DataFrame(rows, infer_schema_length=None), known=model.vocabulary))
    expected = pytest.approx(own.tolist()) if own.dtype == float else own.tolist()
    assert by_sql(model, rows) == expected
    assert by_python(model, rows) == expected


def loaded(text):
    return cl.load(cl.parse(text))


N, S = quoted(NAME), quoted(SIZE)
TESTS = [f"{N} = warm", f"{N} != warm", f"{N} in blue | {quoted(ODD)}", f"{N} is unknown", "other = red", "grade > 1"]
TESTS += ["grade in 1 | many", f"{S} < 2.5", f"{S} in -1..0", f"{S} != 0", "y = 2.5", "y >= 1 or unknown"]
TESTS += ["y is unknown", "day > 2020-01-05", "day = 2020-01-05", 'day <= "2020-01-05T13:30"']
COMPARISONS = ["?a < ?b", "?a = ?b", "?a != ?b", "?a + 1 >= ?b * 2", "?b / ?a > 0", "?a - -1 != 0"]

plain = st.sampled_from([f"[{test}]" for test in TESTS])
linked = st.sampled_from(
    [f"{S}(?it, ?a), y(?it, ?b), {it}" for it in COMPARISONS + [f"not {{ {it} }}" for it in COMPARISONS]]
    + [f"{N}(?it, ?c), other(?it, ?d), ?c {sign} ?d" for sign in ("=", "!=")]
    + [f"{N}(?it, ?e), other(?it, ?e)", "y(?it, ?f)", f"not {{ y(?it, ?g); {S}(?it, ?h); ?g > ?h }}"]
)
conditions = st.recursive(
    plain,
    lambda inner: st.builds(
        lambda word, parts: f"{word} {{ {'; '.join(parts)} }}",
        st.sampled_from(["not", "one of"]),
        st.lists(inner, min_size=1, max_size=2),
    ),
    max_leaves=4,
)
bodies = st.lists(conditions | linked, min_size=1, max_size=2).map(", ".join)


def runs(leaves):
    def run(then):
        cases = st.lists(st.builds("if {} {}\n".format, bodies, then), min_size=1, max_size=2).map("".join)
        return st.builds("{{\n{}else {}\n}}".format, cases, leaves)

    return run(leaves.map("then {}".format) | run(leaves.map("then {}".format)))


CLASSES = st.sampled_from(["a", '"1.0"', quoted(ODD)])
NUMBERS = st.sampled_from(["3", "-0.5", f"1 - 2.5 * [{S} or 7] + 2 * [y]", "0 + 0.5 * [day or 3]"])


@settings(max_examples=60)
@given(runs(CLASSES) | runs(NUMBERS))
def test_decisions(run):
    check(loaded(f"{DECLARED}predict t {run}"), ROWS)


@settings(max_examples=30)
@given(st.lists(st.tuples(conditions, conditions, conditions), min_size=1, max_size=2))
def test_blocks(blocks):
    text = "".join("concept t {{ must {}; usually {} else guess no; usually {} }}\n".format(*it) for it in blocks)
    check(loaded(DECLARED + text), ROWS)


@pytest.mark.parametrize("body", [f"[{N} = warm, y > 1]", f"y(?it, ?a), {S}(?it, ?b), ?a < ?b"])
def test_hand_written_rules(body):
    check(loaded(f"{DECLARED}rule t if {body}"), ROWS)


@pytest.mark.parametrize("method", ["rules", "near-miss", "current-best", "genetic", "tree"])
def test_learned_models(method):
    known = [row for row in ALL_ROWS[::7] if row["y"] is not None and row[NAME]]
    labelled = [row | {"t": "Yes" if row["y"] > 1 and row[NAME] != "blue" else "No"} for row in known]
    check(cl.learn(pl.DataFrame(labelled), method=method), ROWS)


@pytest.mark.parametrize("options", [{"method": "tree"}, {"method": "forest", "trees": 4}])
@pytest.mark.parametrize("target", ["grade", "t"])
def test_trees_and_forests_of_classes_and_numbers(options, target):
    rows = [row | {"column1": at % 7} for at, row in enumerate(ALL_ROWS[::7])]
    labelled = [row | {"t": 2.1 * row["column1"] + (row["y"] or 0) * (row[NAME] == ODD)} for row in rows]
    check(cl.learn(pl.DataFrame(labelled), target=target, **options), labelled)


def test_rules_of_many_classes_that_compare_columns():
    sides = product([*range(9), None], repeat=2)
    rows = [{"a": a, "b": b, "t": "none" if None in (a, b) else "less" if a < b else "more"} for a, b in sides]
    check(cl.learn(pl.DataFrame(rows), method="rules"), rows)


def test_a_tree_of_examples_says_true_or_false():
    data = cl.parse("positive ripe [days = 3]; positive ripe [days = 4]; negative ripe [days = 9]")
    check(cl.learn(data, method="tree", prune=False), [{"days": 3}, {"days": 10}, {"days": None}])


def test_a_version_space_is_exported_once_it_has_converged():
    rows = [{"a": a, "b": b, "t": "yes" if a == "up" else "no"} for a in ("up", "down") for b in ("in", "out")]
    check(cl.learn(pl.DataFrame(rows), method="version-space"), [*rows, {"a": None, "b": "in", "t": "no"}])
    with pytest.raises(cl.InputError, match="predicts by a vote"):
        cl.learn(pl.DataFrame([rows[0], rows[3]]), method="version-space").export("sql")


def test_letter_case_counts_as_it_does_for_the_model():
    model = loaded("predict t { if [sky = Sunny] then a; if [code = b] then b; else c }")
    check(model, [{"sky": sky, "code": code} for sky in ("SUNNY", "sunny", "rain") for code in "bB"])


def test_a_column_may_mix_letters_words_and_accents():
    model = loaded('predict t { if [a in "München" | B | Rom] then x; if [a != "Örebro"] then y; else z }')
    check(model, [{"a": a} for a in ("MÜNCHEN", "münchen", "B", "b", "ROM", "örebro", "ÖREBRO", None)])


def test_truth_values():
    check(cl.learn(pl.DataFrame(rows := [{"a": a, "t": "up" if a else "down"} for a in (True, False)] * 20)), rows)


def test_python_reads_cells_as_text():
    model = loaded("predict t { if [x > 2] then a; if [x is unknown] then b; else c }")
    assert by_python(model, [{"x": x} for x in ("10", " 1 ", "n/a", "", np.nan)]) == ["a", "c", "b", "b", "b"]


def test_the_deepest_tree_and_a_long_list():
    deep = "".join(f"if [x > {n} or unknown] {{\n" for n in range(79)) + "if [x > 79] then 80\nelse 79"
    deep += "".join(f"\n}}\nelse {n}" for n in reversed(range(79)))
    long = "".join(f"if [x = {n}] then {n}\n" for n in range(1100)) + "else -1"
    for cases in deep, long:
        check(loaded(f"predict t {{\n{cases}\n}}"), [{"x": x} for x in (None, 0, 5, 40, 79, 1000)])


@pytest.mark.parametrize("language", ["sql", "python"])
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("concept arch { must supports(?a, ?b) }", "not about the columns of one row"),
        ("rule p(?x) if q(?x)", "have arguments"),
        ("concept a { must [x = 1] }; concept b { must [x = 2] }", "predicts one thing"),
        ("rule big(?it, yes) if [x > 2]; concept t { must [big = yes] }", "worked out by a rule"),
    ],
)
def test_refusals(language, text, reason):
    with pytest.raises(cl.InputError, match=reason):
        loaded(text).export(language)


ORDERED = """
attribute cup: small < medium < large; attribute lid: tiny < small < large; attribute count: 1 < 2 < many
attribute start: date; attribute end: date; attribute days: number
"""
ORDERED_CELLS = {
    "cup": ["small", "medium", "large", None],
    "lid": ["tiny", "small", "large", None],
    "count": ["1", "2", "many"],
    "start": ["2014-11-08 10:20", "2020-02-27", None],
    "end": ["2014-11-11 10:20", "2020-03-01", "2020-02-26 12:00", None],
    "days": [3.0, -0.5, 1e7, None],
}
ORDERED_ROWS = [dict(zip(ORDERED_CELLS, cells, strict=True)) for cells in product(*ORDERED_CELLS.values())][::19]
ON_ORDERS_AND_DATES = [
    "[cup > small]",
    "[cup in small..medium]",
    "[count >= 2]",
    "cup(?it, ?a); medium <= ?a",
    "cup(?it, ?a); lid(?it, ?b); ?a > ?b",
    "cup(?it, ?a); lid(?it, ?b); ?a <= ?b",
    "days(?it, ?n); abs(?n - 1) < 2",
    "start(?it, ?a); end(?it, ?b); ?b - ?a = 3",
    "start(?it, ?a); end(?it, ?b); days(?it, ?n); abs(?a - ?b) <= abs(?n)",
    "start(?it, ?a); end(?it, ?b); days(?it, ?n); ?a + ?n >= ?b",
    "start(?it, ?a); days(?it, ?n); ?due = ?n + ?a; ?due != 2020-03-01",
    "end(?it, ?b); ?b - 2020-01-01 > 59",
    "days(?it, ?n); 2020-03-01 - ?n < 2020-02-28",
]


def ordered_models(body):
    for line in f"one of {{ all of {{ {body} }} }}", f"not {{ {body} }}":
        yield loaded(f"{ORDERED}concept t {{ must {line} }}")
        yield loaded(f"{ORDERED}predict t {{ if {line} then a; else b }}")


@pytest.mark.parametrize("body", ON_ORDERS_AND_DATES)
def test_ordered_values_distances_and_dates(body):
    for model in ordered_models(body):
        check(model, ORDERED_ROWS)


def test_each_database_calculates_with_orders_and_dates(database):  # noqa: F811
    types = dict.fromkeys(ORDERED_CELLS, "TEXT") | {"start": "TIMESTAMP", "end": "TIMESTAMP", "days": "FLOAT8"}
    for body in ON_ORDERS_AND_DATES:
        model = loaded(f"{ORDERED}predict t {{ if {body.replace(';', ',')} then a; else b }}")
        assert database.answers(model.export("sql"), types, ORDERED_ROWS) == by_python(model, ORDERED_ROWS), body


@pytest.mark.parametrize("language", ["sql", "python"])
@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("sum ?p { ?x [price = ?p] } > 3", "ranges over objects"),
        ("all ?x have the same colour", "ranges over objects"),
        ("exactly 2 ?x: cube", "not about the columns"),
        ("[low = ?a, high = ?b]; must abs(?a - ?b) < 2", "declare `attribute low: number`"),
        ("next+(?it, ?x)", "not about the columns"),
    ],
)
def test_quantifiers_are_refused(line, why, language):
    with pytest.raises(cl.InputError, match=why):
        loaded(f"concept t {{ must {line} }}").export(language)
