"""Bad input ends with status 2 and says where; untidy input just works."""

from pathlib import Path

import pytest

MISTAKES = {
    "syntax": ("positive a { on(x y) }", 1, 19, "found 'y'"),
    "keyword": ("postive a { on(x, y) }", 1, 1, "did you mean 'positive'?"),
    "value": ("attribute colour: red, blue\npositive a [colour = bleu]", 2, 22, "did you mean 'blue'?"),
    "text for a number": ("attribute h: number\npositive a [h = tall]", 2, 17, "number"),
    "cycle of kinds": ("kind a: b\nkind b: a\npositive a", 2, 9, "cycle"),
    "like": ("positive a first\nnegative a like frist", 2, 17, "did you mean 'first'?"),
    "variable in a fact": ("positive a { on(?x, y) }", 1, 17, "'?x'"),
    "future format": ("format 4", 1, 8, "format 4"),
}

LESSON = "kind café: crème, thé\npositive goûter {\n  a: crème\n}\npositive goûter {\n  a: thé\n}\n"

SAVED_AS = {
    "byte-order mark": LESSON.encode("utf-8-sig"),
    "CRLF": LESSON.replace("\n", "\r\n").encode(),
    "UTF-16 LE": f"\ufeff{LESSON}".encode("utf-16-le"),
    "UTF-16 BE": f"\ufeff{LESSON}".encode("utf-16-be"),
    "Windows-1252": LESSON.encode("cp1252"),
    "tabs": LESSON.replace(" ", "\t").encode(),
    "no last newline": LESSON.rstrip().encode(),
}


@pytest.mark.parametrize("verb", ["learn", "check", "classify tower.concept"])
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_placed_shown_and_explained(command, verb, mistake):
    text, line, column, message = MISTAKES[mistake]
    Path("bad.concept").write_text(text)
    status, _, err = command(f"{verb} bad.concept")
    heading, shown, caret = err.splitlines()
    assert status == 2
    assert heading.startswith(f"bad.concept:{line}:{column}: ") and message in heading
    assert shown == "  " + text.splitlines()[line - 1]
    assert caret == "  " + "^".rjust(column)


@pytest.mark.parametrize("text", ["", "# only a comment", "ask a { on(x, y) }"])
def test_no_examples(command, text):
    status, out, err = command("learn -", text)
    assert (status, out) == (2, "")
    assert err.startswith("<stdin>:1:1: there are no examples")


def test_nesting_past_the_limit(command):
    status, _, err = command("learn -", f"positive a {{ p({'f(' * 2000}x{')' * 2000}) }}")
    assert status == 2
    assert err.startswith("<stdin>:1:") and "the limit is 100" in err


@pytest.mark.parametrize(
    "line", ["learn {}", "check {}", "classify {} tower.concept", "learn tower.concept --resume {}"]
)
def test_a_missing_file(command, line):
    status, _, err = command(line.format("arhc.concept"))
    assert (status, err) == (2, "arhc.concept: no such file; did you mean 'arch.concept'?\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lern arch.concept", "learn"),
        ("learn", "file"),
        ("classify", "MODEL"),
        ("learn arch.concept --trcae", "--trcae"),
        ("learn arch.concept --method near-mis", "near-miss"),
        ("learn arch.concept --target arhc", "did you mean 'arch'?"),
        ("learn arch.concept --time-limit 0", "time limit"),
        ("learn arch.concept --time-limit soon", "soon"),
        ("learn arch.concept --encoding morse", "morse"),
        ("learn arch.concept -o nowhere/model.concept", "cannot be written"),
    ],
)
def test_a_wrong_call(command, line, message):
    status, out, err = command(line)
    assert (status, out) == (2, "")
    assert message.lower() in err.lower()


@pytest.mark.parametrize("form", SAVED_AS)
def test_however_a_file_was_saved_it_reads_the_same(command, form):
    Path("saved.concept").write_bytes(SAVED_AS[form])
    assert command("learn saved.concept")[:2] == (
        0,
        "concept goûter {\n  usually ?a: café\n}\n\nkind café: crème, thé\n",
    )


def test_any_other_encoding_can_be_named(command):
    Path("saved.concept").write_bytes("positive чай [цвет = чёрный]".encode("koi8-r"))
    assert "[цвет = чёрный]" in command("learn saved.concept --encoding koi8-r").out
