"""ARFF. The expected values are those that Weka 3.6 reads."""

import pytest

import conceptlearn as cl
from conceptlearn.core.terms import UNKNOWN


@pytest.fixture
def read(tmp_path):
    def read(attribute, rows):
        path = tmp_path / "t.arff"
        path.write_text(f"% note\n@RELATION r\n@attribute {attribute}\n@attribute c {{x,y}}\n@data\n{rows}\n")
        return [(fact.link, fact.args[1]) for example in cl.read(path) for fact in example.facts]

    return read


@pytest.mark.parametrize(
    ("type", "rows", "values"),
    [
        (" real [0,10]", "1 x\n\n2.5\ty, % note\n?,x,{1}\n'3',y", [1, 2.5, UNKNOWN, 3]),
        (" integer", "{0 1.5, 1 y}\n{}\n{0 ?},{1.0}", [1.5, 0, UNKNOWN]),
        ("{'b c' , d}", "{1 y}\nd,x", ["b c", "d"]),
        (" string", r"""'it\'s 5\% {a}',x""" + '\n"\\101,\\tb",y', ["it's 5% {a}", "A,\tb"]),
        (" date", "2020-01-02T03:04:05,x\n{1 y}", ["2020-01-02T03:04:05", "1970-01-01"]),
        (' date "yyyy-dd-MM"', "2020-01-02,x\n{1 y}\n?,x", ["2020-02-01", "1970-01-01", UNKNOWN]),
        (""" date "d MMM yy 'at' hh:mm a Z\"""", "'4 Jul 01 at 12:08 AM -0700',x", ["2001-07-04T07:08:00"]),
        (" date HH:mm", "10:30,x", ["1970-01-01T10:30:00"]),
    ],
)
def test_values(read, type, rows, values):
    assert read(rf"'it\'s'{type}", rows) == [("it's", value) for value in values]


@pytest.mark.parametrize(
    ("attribute", "rows", "message"),
    [
        ("a numeric", "1,x,{2}", ":6:1: .*the weight 2"),
        ("a numeric", "1,x\n1_0,x", ":7:1: .*'1_0' is not one"),
        ("a numeric", "{0 1, 0 2}", "each once"),
        ("a numeric", "{0 1, 1}", "a sparse row is"),
        ("a numeric", "1,2,x", "2 values, not 3"),
        ("a {b}", "z,x", "'z' is not a value"),
        ("a date yyyyMMdd", "2020-01-02,x", "dates as yyyyMMdd"),
        ("a date ww", "2,x", "ww in a date's pattern"),
        ("a relational", "", "relational"),
        ("c string", "", "declared twice"),
        ("a string\n@atribute b string", "", ":4:1: .*expected"),
    ],
)
def test_refusals(read, attribute, rows, message):
    with pytest.raises(cl.InputError, match=message):
        read(attribute, rows)
