"""`classify` writes short reasons as it goes, and says the same of its input however that is taken apart."""

import pytest

import conceptlearn as cl
from conceptlearn.cli.findings import Survey
from conceptlearn.model import prediction

RINGS = "format 1\nlearned active by rules\nlearned rule active(?m) if ring(?m, ?r), aromatic(?r)"
WAYS = ["{}", "{} --jobs 2", "-"]


def classified(command, folder, files, name, way):
    return command(f"classify {files} {way.format(name)}", (folder / name).read_text())


@pytest.mark.parametrize("method", ["rules", "tree", "forest", "perceptron", "nearest", "version-space", "near-miss"])
def test_a_reason_does_not_repeat_a_long_set(command, folder, method):
    rows = "".join(f"town{n % 60},{'yes' if n % 2 else 'no'}\n" for n in range(600))
    (folder / "t.csv").write_text(f"town,buys\n{rows}")
    command(f"learn t.csv --method {method} -o m.concept")
    records = command("classify m.concept t.csv --json").records
    assert all(record["reason"].count("town") < 15 for record in records)


@pytest.mark.parametrize(
    ("definition", "reason"),
    [
        (
            "predict buys {{ if [town in {}] then yes; else no }}",
            "`[town in t0 | t1 | t10 | ... (3,000 values)]` is not met (it has town = elsewhere), so buys is no",
        ),
        (
            "concept buys {{ must [town in {}] }}",
            "`must [town in t0 | t1 | t10 | ... (3,000 values)]` fails (it has town = elsewhere)",
        ),
    ],
)
def test_a_long_set_gives_way_to_the_examples_own_value(definition, reason):
    model = cl.load(cl.parse(definition.format(" | ".join(f"t{n}" for n in range(3000)))))
    assert model.classify_all(cl.parse("ask buys [town = elsewhere]"))[0].reason == reason


def test_verdicts_are_printed_before_the_last_is_worked_out(command, folder, monkeypatch, capsys):
    (folder / "m.concept").write_text("predict big { if [size > 5] then yes; else no }")
    (folder / "t.csv").write_text("size\n" + "3\n7\n" * 15)
    verdicts, printed = prediction.Predictor._verdicts, []
    monkeypatch.setattr(prediction, "MAX_VERDICTS_A_BATCH", 10)
    monkeypatch.setattr(
        prediction.Predictor, "_verdicts", lambda *args: printed.append(capsys.readouterr().out) or verdicts(*args)
    )
    command("classify m.concept t.csv")
    assert [text.count("\n") for text in printed] == [0, 10, 10]


@pytest.mark.parametrize("way", WAYS)
def test_the_notes_on_a_table(command, folder, way):
    (folder / "t.csv").write_text("sky,play\n" + "sunny,yes\nrainy,no\n" * 10)
    (folder / "new.csv").write_text("sky,play\nsunny,yes\nfoggy,yes\nrainy,yes\nfoggy,\n")
    command("learn t.csv --method tree -o m.concept")
    status, _, err = classified(command, folder, "m.concept --format csv", "new.csv", way)
    assert status == 0
    assert "In 2 rows, column 'sky' has a value that the model has never seen: foggy (2)." in err
    assert "of 3 labels predicted." in err


@pytest.mark.parametrize("way", WAYS)
def test_the_notes_and_checks_on_a_world(command, folder, way):
    (folder / "m.concept").write_text(RINGS)
    (folder / "facts.concept").write_text("ring(d1, r1); aromatic(r1)")
    (folder / "other.concept").write_text("bond(d1, r1)")
    (folder / "ask.concept").write_text("positive active(d1)\npositive active(dl)\n")
    assert classified(command, folder, "m.concept facts.concept", "ask.concept", way).err.splitlines() == [
        "No fact mentions 'dl'. Is a name misspelt, or a file missing?",
        "1 of 2 labels predicted.",
    ]
    assert "The model uses ring," in classified(command, folder, "m.concept other.concept", "ask.concept", way).err
    status, out, err = classified(command, folder, "m.concept", "ask.concept", way)
    assert status == 2 and "give the file of facts too" in err
    assert "no facts have been given so far" in err if way == "-" else out == ""


def test_the_findings_of_parts_add_up_to_those_of_the_whole():
    model, survey = cl.load(cl.parse(RINGS)), Survey(is_scored=True)
    parts = "positive active(a)", "negative active(b) { ring(b, r) }"
    first, second, whole = (survey(model, cl.parse(text)) for text in (*parts, "\n".join(parts)))
    assert first.lacks_facts
    first.add(second)
    assert first == whole and not whole.lacks_facts
