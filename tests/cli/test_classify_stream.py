import io
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from conceptlearn.cli import run

ROWS = "code,size,day,ok\n" + "".join(
    f"{'007' if n % 3 else 'x1'},{n}.5,2020-01-{n + 1:02},{int(n > 5 and n % 3 > 0)}\n" for n in range(24)
)
ASKED = {
    "csv": "Code;size;day;ok\n007;1,5;13/01/2020;0\nX1;1.234;02/01/2020;1\n007;?;;\n7;9;03/01/2020;1\n",
    "jsonl": '{"size": 9}\n{"code": "007", "size": 20, "ok": 1}\n{"day": "2020-01-03", "code": "x1", "more": 1}\n',
}


@pytest.fixture
def piped(capsys, monkeypatch):
    """Runs a command whose input comes a line at a time. Gives too what was printed before each read."""

    def piped(line, text):
        lines, printed = io.BytesIO(text.encode()), []

        def read(size):
            printed.append(capsys.readouterr())
            return lines.readline()

        monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=SimpleNamespace(read=read)))
        status = run(line.split())
        printed.append(capsys.readouterr())
        return (status, *map("".join, zip(*printed, strict=True))), [it.out for it in printed]

    return piped


def as_from_a_file(command, line, text):
    Path("asked").write_text(text)
    status, *said = command(f"{line} asked")
    return status, *(it.replace("asked:", "<stdin>:") for it in said)


@pytest.mark.parametrize("options", ["", "--json"])
@pytest.mark.parametrize("other", ["", "ask other one\n"])
def test_scenes_get_the_answers_of_the_file(command, piped, options, other):
    command("learn arch.concept -o model.concept")
    line, lesson = f"classify model.concept {options}", Path("arch.concept").read_text()
    text = other + lesson + other
    status, out, err = as_from_a_file(command, line, text)
    assert status == 0
    assert piped(f"{line} -", text)[0] == command(f"{line} -", text) == (status, out, err)


@pytest.mark.parametrize("method", ["tree", "near-miss", "rules", "perceptron"])
@pytest.mark.parametrize("format", ASKED)
def test_rows_get_the_answers_of_the_file(command, piped, method, format):
    Path("rows.csv").write_text(ROWS)
    command(f"learn rows.csv --method {method} -o model.concept")
    line = f"classify model.concept --format {format}"
    expected = as_from_a_file(command, line, ASKED[format])
    assert expected[0] == 0
    assert piped(f"{line} -", ASKED[format])[0] == command(f"{line} -", ASKED[format]) == expected


def test_rows_before_a_bad_cell_are_answered_and_a_key_that_never_comes_is_named(command):
    Path("model.concept").write_text("attribute size: number\nconcept ok { must [size > 2] }")
    status, out, err = command("classify model.concept --format csv -", "size\n1\n3\nbig\n4\n")
    assert (status, len(out.splitlines()), err[:10]) == (2, 2, "<stdin>:4:")
    status, _, err = command("classify model.concept --format jsonl -", '{"sise": 1}\n')
    assert status == 2
    assert "needs the column 'size'" in err


def test_background_counts_from_files_and_from_where_it_stands(command, piped):
    Path("model.concept").write_text("concept p(?a) { must big(?a) }")
    Path("world.concept").write_text("big(a)")
    (_, _, err), printed = piped("classify model.concept world.concept -", "ask p(a)\nask p(b)\nbig(b)\nask p(b)\n")
    assert [it.split(":")[1] for it in printed if it] == [" yes", " no", " yes"]
    assert "only for the examples that follow" in err


def test_a_real_pipe_is_answered_while_it_is_open(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    line = [sys.executable, "-m", "conceptlearn", "classify", "tower.concept", "-"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"ask tower lone { a: brick }\n")
        assert process.stdout.readline().startswith(b"lone: no")
