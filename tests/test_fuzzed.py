"""Bad input that once got a stray exception, a hang or a crash out of a reader."""

from random import Random

import pytest

import conceptlearn as cl
from benchmarks.fuzz import mutated
from benchmarks.fuzz_targets import TARGETS

ARFF = "@relation r\n@attribute a {x, y}\n@attribute b string\n@data\nx,'text'\n"
REFUSED = {
    "late.csv": ("a,b\n9999-12-31T23:59:59-01:00,x", r":2:.*outside the years"),
    "early.csv": ("a,b\n0001-01-01T00:00:00+01:00,x", r":2:.*outside the years"),
    "long-cell.csv": ("a" * 30_000 + " b,c;d", "no rows"),
    "no-values.arff": (ARFF.replace("x, y", ""), ":2:1: this is not valid ARFF"),
    "open.arff": (ARFF.replace("x, y}", "x , " * 60 + "y z"), ":2:1: .*needs quotes"),
    "no-name.arff": ("\n" + ARFF.replace(" r\n", "\n"), ":2:1: this is not valid ARFF"),
    "escape.arff": (ARFF.replace("text", "\\"), ":5:1: .*never closed"),
    "half.arff": (ARFF.replace("text", r"\ud800"), ":5:1: .*not a character"),
    "half.jsonl": (r'{"a": "\ud800", "b": NaN}', ":1:1: .*not a character"),
    "deep.jsonl": ('{"a":' * 500 + "1" + "}" * 500, "must be"),
    "deep.jsonld": ('{"urn:a":' * 600 + "1" + "}" * 600, "nested too deeply"),
    "deep.ttl": ("<urn:a> <urn:b> " + "<<( <urn:c> <urn:d> " * 600 + "1" + " )>>" * 600 + " .", "nested too deeply"),
    "bias.pl": ("head_pred(f,1).\n" + f"type(f,({'a,' * 3000}a)).\n" * 2, ":2:1: .*nested too deeply"),
    "deep-mode.pl": (f":- modeh(1, p(+{'a-' * 3000}a)).", "more than 200 long or deep"),
}


def written(path, text):
    path.write_text(text, "utf-8")
    return path


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_with_the_cause(name, tmp_path):
    text, message = REFUSED[name]
    with pytest.raises(cl.InputError, match=message):
        cl.read(written(tmp_path / name, text))


def test_the_ends_of_the_calendar_are_read(tmp_path):
    text = str(cl.read(written(tmp_path / "t.csv", "a,b\n0001-01-01,x\n9999-12-31T23:59:59,y\n?,y")))
    assert "0001-01-01" in text and "9999-12-31T23:59:59" in text


def test_a_column_name_is_no_pattern(tmp_path):
    data = cl.read(written(tmp_path / "t.jsonl", '{"^a.*$": 1, "*": 2, "c": "x"}'))
    assert list(data.examples.cells) == ["^a.*$", "*", "c"]


def test_brackets_in_a_text_are_no_nesting(tmp_path):
    for name, form in ("a.jsonld", '{"@id": "urn:a", "urn:b": "%s"}'), ("a.ttl", '<urn:a> <urn:b> "%s" .'):
        assert "[<<" * 600 in str(cl.read(written(tmp_path / name, form % ("[<<" * 600))))


@pytest.mark.parametrize(
    ("cell", "value", "shown", "message"),
    [
        ("ZZ99999", 1, "General", "column ZZ and row 99,999"),
        ("A2", 1e300, "[h]:mm:ss", "too large a number"),
        ("A2", -1e300, "yyyy-mm-dd", "too large a number"),
    ],
)
def test_a_wild_cell_of_a_workbook_is_refused(cell, value, shown, message, tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["a", "b"])
    book.active[cell] = value
    book.active[cell].number_format = shown
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(cl.InputError, match=message):
        cl.read(tmp_path / "t.xlsx")


@pytest.mark.filterwarnings("error")
def test_a_formula_overflows_without_printing():
    model = cl.load(cl.parse("predict height { if [wind > 0] then 1 + 1e308 * [wind or 0]; else 0 }"))
    assert model.predict(cl.parse("ask height [wind = 9]")).tolist() == [float("inf")]


@pytest.mark.parametrize("name", TARGETS)
def test_each_target_of_the_fuzzer_has_seeds_to_mutate(name):
    seeds, random = TARGETS[name].seeds(), Random(0)
    assert any(mutated(seed, seed, random) != seed for seed in seeds * 5)
