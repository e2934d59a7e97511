"""A reason names the value that stands against a condition, or says that it is unknown."""

import pytest

import conceptlearn as cl

CASES = """predict ok {
  if [size < 3] then no
  if [colour = red] then no
  else yes
}"""


def test_a_reason_says_which_tested_cells_are_empty(tmp_path):
    (tmp_path / "rows.csv").write_text("size,colour,unused\n,blue,1\n,,1\n5,blue,\n2,,1\n")
    reasons = [verdict.reason for verdict in cl.load(cl.parse(CASES)).classify_all(cl.read(tmp_path / "rows.csv"))]
    passed = "`[size < 3]` and `[colour = red]` are not met"
    assert reasons == [
        f"{passed} (size is unknown), so ok is yes",
        f"{passed} (size is unknown; colour is unknown), so ok is yes",
        f"{passed}, so ok is yes",
        "`[size < 3]` is met, so ok is no",
    ]


@pytest.mark.parametrize(
    ("body", "facts", "ending"),
    [
        ("?a [colour = red]", "a [colour = ?]", "(the colour of a is unknown)"),
        ("size(?a, ?n), ?n > 3", "size(a, ?)", "`?n > 3` turns on an unknown (?n is unknown)"),
        ("host(?a, ?b), ?b != db", "host(a, db)", "`?b != db` fails (?b is db)"),
        ("hue(?a, ?b), one of { ?b = red; ?b = pink }", "hue(a, blue)", "fails (?b is blue)"),
        ("order(?b, ?a), ?b: returned", "order(3, a); returned(4)", "fails (there is no returned(3))"),
    ],
)
def test_the_evidence_against_a_condition(body, facts, ending):
    data = cl.parse(f"rule f(?a) if {body}\n{facts}\nask f(a)")
    assert cl.load(data).classify_all(data)[0].reason.endswith(ending)
