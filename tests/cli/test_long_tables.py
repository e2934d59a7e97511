"""One job, two jobs and a stream read a table in the same way."""

from pathlib import Path

import pytest

from conceptlearn import many_files

TRAINING = "price;ok\n" + "".join(f"{n * 400};{'yes' if n > 4 else 'no'}\n" for n in range(12))


@pytest.fixture
def answers(command, monkeypatch):
    monkeypatch.setattr(many_files, "_ROWS_A_PART", 3)
    Path("training.csv").write_text(TRAINING)
    command("learn training.csv --method tree -o model.concept")

    def answers(rows, how):
        Path("asked.csv").write_text(text := "price;ok\n" + "".join(f"{row};\n" for row in rows))
        status, out, err = command(f"classify model.concept --format csv {how}", text)
        return [line.split(": ")[1] for line in out.splitlines()] if status == 0 else err

    return answers


@pytest.mark.parametrize("how", ["asked.csv", "asked.csv --jobs 2", "-"])
@pytest.mark.parametrize("shown_at", [0, 6])
def test_one_cell_settles_the_decimal_mark_of_all(answers, how, shown_at):
    rows, expected = ["8.500"] * 7, ["yes"] * 7
    rows[shown_at], expected[shown_at] = "2,5", "no"
    assert answers(rows, how) == expected


@pytest.mark.parametrize("how", ["asked.csv", "asked.csv --jobs 2", "-"])
def test_one_cell_does_not_overrule_a_learned_mark(answers, command, how):
    Path("training.csv").write_text(TRAINING.replace("0;", "0.5;"))
    command("learn training.csv --method tree -o model.concept")
    assert "--decimal" in answers(["2,5"] + ["8.500"] * 6, how)


def test_parts_of_a_very_long_table_that_disagree_are_refused(answers, monkeypatch):
    monkeypatch.setattr(many_files, "MAX_BYTES_READ_WHOLE", 0)
    rows = ["8.500"] * 6 + ["2,5"]
    assert "--decimal" in answers(rows, "asked.csv --jobs 2")
    assert answers(rows, "asked.csv --jobs 2 --decimal comma") == ["yes"] * 6 + ["no"]


def test_a_stream_of_records_has_the_target_of_the_file(command):
    text = '{"x": 1, "ok": "no", "note": "new"}\n' + '{"x": 9, "ok": "yes"}\n{"x": 2, "ok": "no"}\n' * 20
    Path("rows.jsonl").write_text(text)
    for line in "learn rows.jsonl", "learn - --format jsonl":
        assert command(f"{line} --method tree", text)[1].startswith("predict ok")
