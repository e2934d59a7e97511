"""What is left out reaches no file, saved examples are announced, and no name can command a terminal."""

import json
from pathlib import Path

import pytest

import conceptlearn as cl

PEOPLE = (Path(__file__).parents[1] / "faults" / "models" / "people.csv").read_text()
PRIVATE = ["Person Num", "@example.org", "-45-"]
METHODS = ["near-miss", "version-space", "nearest", "rules", "tree", "perceptron"]


def staff(first=0, count=24):
    """`id` and `phone` identify people, and `creed` and `debt` are to be ignored."""
    rows = (
        f"{770100 + n},{5551230000 + 7 * n},{['zorvan', 'mithra'][n % 3 == 0]},{8800.25 + n % 5},{n % 10},"
        f"{'yes' if n % 10 > 4 else 'no'}\n"
        for n in range(first, first + count)
    )
    return "id,phone,creed,debt,size,ripe\n" + "".join(rows)


SECRETS = ["7701", "555123", "zorvan", "mithra", "8800", "8801"]
IGNORE = "--ignore creed --ignore debt"


def leaked(file, secrets):
    text = Path(file).read_text()
    return [secret for secret in secrets if secret in text]


@pytest.mark.parametrize("options", ["", "--memory 100", "--forget", *(f"--method {name}" for name in METHODS)])
def test_people_reach_no_model_or_report(command, options):
    Path("people.csv").write_text(PEOPLE)
    assert command(f"learn people.csv -o m.concept {options}").status == 0
    assert command("show m.concept -o m.html").status == 0
    assert command("show people.csv --model m.concept -o p.html").status == 0
    assert [leaked(name, PRIVATE) for name in ("m.concept", "m.html", "p.html")] == [[], [], []]


@pytest.mark.parametrize("output", ["p.html", "p.dot", "p.dot --view steps"])
def test_people_reach_no_report_or_picture_of_the_table(command, output):
    Path("people.csv").write_text(PEOPLE)
    result = command(f"show people.csv -o {output}")
    assert (result.status, leaked(output.split()[0], PRIVATE)) == (0, [])
    assert "shows examples" in result.err or not output.endswith(".html")


@pytest.mark.parametrize("rows", [1, 2, 5, 10])
def test_people_reach_no_checkpoint(command, rows):
    lines = PEOPLE.splitlines()[: rows + 1]
    assert command("learn - --format csv -o m.concept", "\n".join([*lines, "a,b,c,d,e,f,g,h", ""])).status == 2
    assert leaked("m.concept", PRIVATE) == []


def test_people_reach_no_lesson_of_a_dialogue(command):
    Path("people.csv").write_text(PEOPLE + "Person NumZ,z@example.org,199-45-1000,50,61000,\n")
    assert command("teach people.csv -o m.concept", "yes\nno\n").status == 0
    assert leaked("m.concept", PRIVATE) == leaked("people-taught.concept", PRIVATE) == []


@pytest.mark.parametrize("method", ["near-miss", "tree"])
def test_the_declared_values_of_an_ignored_column_are_not_saved(command, method):
    rows = "".join(f"{['zorvan', 'mithra'][n % 2]},{n},{'yes' if n > 4 else 'no'}\n" for n in range(10))
    declarations = "@relation r\n@attribute creed {zorvan,mithra}\n@attribute size numeric\n@attribute ripe {yes,no}\n"
    Path("a.arff").write_text(f"{declarations}@data\n{rows}")
    result = command(f"learn a.arff --ignore creed --method {method} -o m.concept")
    assert (result.status, leaked("m.concept", SECRETS)) == (0, [])


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("learn arch.concept -o n.concept", 4),
        ("learn arch.concept --json --method rules --memory 9 -o n.concept", 4),
        ("revise m.concept --retract not-arch-3 -o n.concept", 3),
        ("teach arch.concept -o n.concept", 4),
    ],
)
def test_saving_examples_is_said(command, line, count):
    command("learn arch.concept -o m.concept")
    assert f"n.concept holds {count} training examples" in command(line).err
    assert len(cl.read("n.concept")) == count


def test_nothing_is_said_of_a_model_without_examples(command):
    Path("a.csv").write_text(staff())
    assert "training example" not in command("learn a.csv --method tree -o m.concept").err
    assert len(cl.read("m.concept")) == 0


ESCAPES = "\x1b[2J\x9b1m\x07\u202e"


@pytest.mark.parametrize(
    "line",
    [
        "learn a.csv --trace",
        "learn a.csv --trace --method near-miss",
        "learn a.csv --words",
        "learn a.csv --json --trace",
        "learn a.csv --target absent",
        "learn a.concept --trace",
        "evaluate a.csv --method tree",
        "evaluate a.csv --method tree --json",
        "support m.concept a.csv",
        "support m.concept a.csv --json",
        "classify m.concept a.csv",
        "classify m.concept a.csv --json",
        "words m.concept",
        "discover kinds a.csv",
        "query a.concept --goal on(?a,?b)",
        f"learn absent{ESCAPES}.csv",
        f"learn a.csv --seed {ESCAPES}",
    ],
)
def test_control_characters_are_shown_as_text(command, line):
    rows = "".join(f"a{ESCAPES}{n % 2}x,{n % 3},{['no', f'b{ESCAPES}c'][n % 2]}\n" for n in range(24))
    Path("a.csv").write_text(f"c{ESCAPES}d,size,y{ESCAPES}z\n{rows}", encoding="utf-8")
    name = json.dumps(f"a{ESCAPES}")
    Path("a.concept").write_text(f"positive {name} {name} {{ on({name}, b) }}\nnegative {name} {{ b: box }}")
    command("learn a.csv -o m.concept")
    result = command(line.replace("near-miss", f"near-miss --positive b{ESCAPES}c"))
    assert (result.out + result.err).replace("\n", "").isprintable()
    assert "\\u001b" in result.out + result.err or "\\x1b" in result.out + result.err


def test_json_reads_back_the_names_as_they_were(command):
    Path("a.csv").write_text(f"size,y\n1,no\n2,no\n8,b{ESCAPES}c\n9,b{ESCAPES}c\n", encoding="utf-8")
    command("learn a.csv --method tree -o m.concept")
    assert command("classify m.concept a.csv --json").records[-1]["label"] == f"b{ESCAPES}c"


def test_a_stream_does_not_take_a_personal_column_for_its_target(command):
    rows = "".join(f"{n},p{n}@example.org\n" for n in range(8))
    result = command("learn - --format csv -o m.concept", f"size,email\n{rows}")
    assert (result.status, Path("m.concept").exists()) == (2, False)
    assert "--target" in result.err


def test_a_report_says_so_only_if_it_shows_rows(command):
    Path("a.csv").write_text(staff(count=60))
    Path("b.csv").write_text(staff(count=60).replace(",9,yes", ",9,no", 1))
    command(f"learn a.csv --method tree {IGNORE} -o m.concept")
    assert "shows examples" not in command("show a.csv --model m.concept -o a.html").err
    assert "shows examples" in command("show b.csv --model m.concept -o b.html").err
    assert leaked("b.html", SECRETS) == []
    assert "size = 9" in Path("b.html").read_text()


@pytest.mark.parametrize("first", ["a.csv --method near-miss", "a.csv --memory 99", "a.csv --forget", "-"])
@pytest.mark.parametrize("second", ["b.csv", "-"])
def test_what_is_left_out_stays_out_when_the_model_goes_on(command, first, second):
    Path("a.csv").write_text(staff())
    Path("b.csv").write_text(staff(24, 3))
    assert command(f"learn {first} --format csv {IGNORE} -o m.concept", staff()).status == 0
    assert leaked("m.concept", SECRETS) == []
    result = command(f"learn {second} --format csv --resume m.concept -o m.concept", staff(24, 3))
    assert (result.status, leaked("m.concept", SECRETS)) == (0, [])


def test_an_ignored_attribute_of_scenes_stays_out_when_the_model_goes_on(command):
    Path("a.concept").write_text(
        "attribute creed: zorvan, mithra\npositive p { a: box [creed = zorvan] }\nnegative p { a [creed = mithra] }"
    )
    Path("b.concept").write_text("positive p { a: box [creed = mithra]; b: bag }")
    command("learn a.concept --ignore creed -o m.concept")
    result = command("learn b.concept --resume m.concept -o m.concept")
    assert (result.status, leaked("m.concept", SECRETS)) == (0, [])
