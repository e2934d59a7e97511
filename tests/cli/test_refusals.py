"""Runs that cannot give a right answer end with an error, and change nothing."""

import json
from pathlib import Path

import pytest

import conceptlearn as cl

ROWS = [("red" if n % 3 else "blue", n % 10, "yes" if n % 10 > 3 else "no") for n in range(60)]
RESUME = "--resume m.concept -o m.concept"


def table(header):
    return header + "\n" + "".join(f"{colour},{acid},{y}\n" for colour, acid, y in ROWS)


@pytest.fixture
def saved(command):
    Path("a.csv").write_text(table("colour,acid,y"))
    assert command("learn a.csv --memory 1000 -o m.concept").status == 0
    return Path("m.concept").read_text()


@pytest.mark.parametrize("source", ["b.csv", "b.csv --forget", "- --format csv"])
@pytest.mark.parametrize(("header", "lacking"), [("colour,acidity,y", "acid"), ("hue,acid,y", "colour")])
def test_resuming_without_a_column_is_refused(command, saved, source, header, lacking):
    Path("b.csv").write_text(table(header))
    result = command(f"learn {source} {RESUME}", table(header))
    assert (result.status, result.out) == (2, "")
    assert f"the model needs the column '{lacking}'" in result.err
    assert Path("m.concept").read_text() == saved


@pytest.mark.parametrize("source", ["b.csv", "- --format csv"])
def test_a_column_may_change_its_case_or_be_ignored(command, saved, source):
    for header, options in ("Colour,ACID,Y", ""), ("hue,acid,y", "--ignore colour"), ("hue,acid,y", ""):
        Path("b.csv").write_text(table(header))
        assert command(f"learn {source} {RESUME} {options}", table(header)).status == 0


@pytest.mark.parametrize("source", ["b.jsonl", "- --format jsonl"])
def test_keys_of_json_lines_are_optional(command, saved, source):
    lines = "".join(json.dumps({"acid": acid, "y": y}) + "\n" for _, acid, y in ROWS)
    Path("b.jsonl").write_text(lines)
    assert command(f"learn {source} {RESUME}", lines).status == 0
    assert Path("m.concept").read_text().count("acid = ") == 120


@pytest.mark.parametrize("options", ["", "--json"])
def test_an_error_after_learning_saves_nothing(command, saved, monkeypatch, options):
    def fail(*_):
        raise cl.InputError("this cannot be scored")

    monkeypatch.setattr(cl.Model, "score", fail)
    assert command(f"learn a.csv {RESUME} {options}").status == 2
    assert Path("m.concept").read_text() == saved


@pytest.mark.parametrize("goal", ["u(?k,?y)", "through(?k)", "v(?k,?x),through(?k)"])
def test_a_goal_that_needs_a_skipped_rule_is_an_error(command, goal):
    Path("b.pl").write_text("v(a,7).\nu(K,Y) :- v(K,X), format(atom(Y),'~w',[X]).\nthrough(K) :- u(K,_).\n")
    result = command(f"query b.pl --goal {goal}")
    assert (result.status, result.out) == (2, "")
    assert "format/3" in result.err
    assert "the goal needs" in result.err
    assert command("query b.pl --goal v(a,7)").status == 0
