"""A stream, a restart and a test file read their cells as the first rows were read."""

from pathlib import Path

import polars as pl
import pytest

import conceptlearn as cl
from tests.cli.conftest import command, folder  # noqa: F401

AMOUNTS = "amount;big\n" + "".join(f"{n}.250,50;yes\n{n}00,25;no\n" for n in range(2, 10))
DATES = "day,late\n" + "".join(f"{n}/02/2020,no\n{n}/11/2020,yes\n" for n in range(13, 21))
SHARES = "share,high\n" + "".join(f"{n}.5%,no\n{n}0.5%,yes\n" for n in range(2, 10))
CASES = [
    (AMOUNTS, "amount;big\n8.500;yes\n7.500;yes\n"),
    (DATES, "day,late\n01/12/2020,yes\n12/01/2020,no\n"),
    (SHARES, "share,high\n85%,yes\n1%,no\n"),
]


@pytest.mark.parametrize("sources", ["a.csv b.csv", "a.csv -", "- b.csv", "- -"])
@pytest.mark.parametrize(("first", "later"), CASES, ids=["decimal comma", "day first", "percent"])
def test_a_resumed_model_reads_later_rows_as_the_first(command, first, later, sources):  # noqa: F811
    for name, text, source in zip(["a.csv", "b.csv"], [first, later], sources.split(), strict=True):
        Path(name).write_text(text)
        result = command(f"learn {source} --format csv --method tree --memory 99 --resume m -o m", text)
        assert result.status == 0, result.err
    model = cl.load("m")
    assert (model.size, len(cl.read("m"))) == (2, 18)
    assert [model.score(cl.read(name, known=model.vocabulary))[1] for name in ("a.csv", "b.csv")] == [0, 0]


@pytest.mark.parametrize(("first", "later"), CASES, ids=["decimal comma", "day first", "percent"])
def test_a_test_file_is_read_as_the_training_file(command, first, later):  # noqa: F811
    Path("a.csv").write_text(first)
    Path("b.csv").write_text(later)
    [record] = command("evaluate a.csv --test b.csv --method tree --json").records
    assert record["results"][0]["accuracy"] == 1


def test_plain_numbers_after_percentages_are_refused(command):  # noqa: F811
    Path("a.csv").write_text(SHARES)
    Path("b.csv").write_text(later := "share,high\n2.5,no\n85,yes\n")
    command("learn - --format csv -o m", SHARES)
    before = Path("m").read_text()
    for line in "evaluate a.csv --test b.csv", "learn b.csv --resume m", "learn - --format csv --resume m -o m":
        result = command(line, later)
        assert (result.status, "'share'" in result.err, Path("m").read_text()) == (2, True, before)


def test_a_streamed_frame_keeps_the_type_of_its_labels():
    frame = pl.DataFrame({"size": [n % 9 + 0.5 for n in range(90)], "grade": [n % 9 // 3 for n in range(90)]})
    assert cl.learn(frame, forget=True).predict(frame).tolist() == frame["grade"].to_list()
