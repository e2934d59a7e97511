"""No command overwrites a file of another kind, or a good model with part of one."""

import os
import signal
from pathlib import Path

import pytest

import conceptlearn as cl
from conceptlearn.learners.rules.covering import CoveringSearch
from tests.streams.test_stream import fruit, written

TABLE = "size,ripe\n" + "".join(f"{n},{'yes' if n > 4 else 'no'}\n" for n in range(10))
LINES = written(fruit(30))
BROKEN = "\n".join([*LINES[:2], "positive ripe [size = ]", *LINES[2:]])
NOT_MODELS = {
    "a.csv": TABLE,
    "format.csv": "format 1,size\n3,4\n",
    "bk.pl": "parent(ann, bob).\n",
    "lesson.concept": "positive ripe [size = 3]\n",
    "versioned.concept": "format 1\n# learned by hand\npositive ripe [size = 3]\n",
    "short.concept": "format 1\npositive ripe [size = 3]\n",
    "spaced.data": "format 1 x\n2 3 4\n",
    "written.concept": "concept ripe {\n  must [size = 3]\n}\n",
    "book.xlsx": "PK\x03\x04\x00",
}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def model(command):
    assert command("learn arch.concept -o m.concept").status == 0
    return Path("m.concept")


@pytest.mark.parametrize("name", NOT_MODELS)
@pytest.mark.parametrize(
    "line", ["learn arch.concept", "learn -", "teach arch.concept", "revise m.concept --retract not-arch-3"]
)
def test_only_a_saved_model_is_replaced_by_a_model(command, model, line, name):
    Path(name).write_text(NOT_MODELS[name])
    before = contents()
    result = command(f"{line} -o {name}", "yes\n")
    assert (result.status, result.out, contents()) == (2, "", before)
    assert f"{name}: this file is not a saved model" in result.err
    with pytest.raises(cl.InputError, match="not a saved model"):
        cl.load(model).save(name)
    assert contents() == before


def test_a_file_of_a_task_folder_is_not_replaced(command):
    Path("task").mkdir()
    Path("task/bk.pl").write_text("red(a).\n")
    Path("task/exs.pl").write_text("pos(f(a)).\nneg(f(b)).\n")
    before = contents()
    assert (command("learn task -o task/bk.pl").status, contents()) == (2, before)


@pytest.mark.parametrize("method", ["near-miss", "rules", "tree", "forest", "perceptron", "nearest", "version-space"])
def test_every_saved_model_is_replaced_even_after_an_edit(command, method):
    Path("a.csv").write_text(TABLE)
    Path("m").touch()
    for _ in range(2):
        assert command(f"learn a.csv --method {method} -o m").status == 0
    Path("m").write_bytes(b"\xef\xbb\xbf# mine\r\n\r\n" + Path("m").read_bytes().replace(b"\n", b"\r\n"))
    assert command("learn arch.concept -o m").status == 0


def test_a_written_model_that_was_saved_is_a_saved_model():
    for _ in range(2):
        cl.load("tower.concept").save("m.concept")


@pytest.mark.parametrize(
    "line", ["learn tower.concept -o", "learn - -o", "teach arch.concept -o", "revise --retract not-arch-3"]
)
def test_a_read_only_model_stays(command, model, line):
    model.chmod(0o444)
    before = contents()
    result = command(f"{line} m.concept", "\n".join(LINES))
    assert (result.status, result.out, contents()) == (2, "", before)
    assert "read-only" in result.err
    with pytest.raises(cl.InputError, match="read-only"):
        cl.load(model).save(model)


@pytest.mark.parametrize("output", [".", "new/", "nowhere/m.concept"])
def test_the_output_is_checked_before_the_input_is_read(command, output):
    assert command(f"learn absent.csv -o {output}").err.startswith(f"{output}: cannot be written")


@pytest.mark.parametrize(
    ("line", "name", "theirs"),
    [
        ("show arch.concept -o", "index.html", "<!DOCTYPE html>\n<html><title>Mine</title></html>"),
        ("show arch.concept -o", "a.dot", "digraph mine { a -> b }"),
        ("show arch.concept -o", "logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"><circle r="3"/></svg>'),
        ("show arch.concept -o", "a.png", "notes"),
        ("evaluate a.csv --method tree --plot", "a.dot", TABLE),
        ("evaluate a.csv --method tree --plot", "a.svg", TABLE),
    ],
)
def test_a_picture_or_report_replaces_only_its_like(command, line, name, theirs):
    if not name.endswith(".dot"):
        pytest.importorskip("pygraphviz")
    Path("a.csv").write_text(TABLE)
    assert [command(f"{line} {name}").status for _ in range(2)] == [0, 0]
    Path(name).write_text(theirs)
    assert (command(f"{line} {name}").status, Path(name).read_text()) == (2, theirs)


def test_a_stream_that_fails_keeps_the_old_model(command, model):
    before = model.read_bytes()
    for partial in "m-partial.concept", "m-partial-2.concept":
        result = command("learn - -o m.concept", BROKEN)
        assert (result.status, model.read_bytes()) == (2, before)
        assert f"2 examples taken before this, and the model is saved in {partial}" in result.err
        assert len(cl.load(partial).examples) == 2


def test_a_stream_that_ends_well_replaces_it_and_leaves_no_checkpoint(command, model, monkeypatch):
    monkeypatch.setattr("conceptlearn.cli.learn_stream._SECONDS_BUSY", -1)
    result = command("learn - -o m.concept", "\n".join(LINES) + "\n")
    assert (result.status, len(cl.load(model).examples)) == (0, 30)
    assert "m-partial.concept" in result.err
    assert not Path("m-partial.concept").exists()


def test_one_command_serves_the_first_start_and_a_restart(command):
    line = "learn - --resume m.concept -o m.concept"
    assert "a new one is started" in command(line, "\n".join(LINES[10:20])).err
    assert command(line, BROKEN).status == 2
    assert command(line, "\n".join(LINES[20:])).status == 0
    assert len(cl.load("m.concept").examples) == 22
    assert command("learn - --resume absent.concept -o m.concept", "\n".join(LINES)).status == 2


@pytest.fixture
def ctrl_c_in_the_search(monkeypatch):
    def press():
        monkeypatch.setattr(CoveringSearch, "run", lambda _: signal.raise_signal(signal.SIGINT))

    return press


def test_ctrl_c_in_a_rule_search_prints_but_does_not_save(command, model, ctrl_c_in_the_search):
    before = contents()
    ctrl_c_in_the_search()
    result = command("learn arch.concept --method rules -o m.concept")
    assert (result.status, contents()) == (130, before)
    assert "arch" in result.out
    assert "nothing is saved in m.concept" in result.err


@pytest.mark.parametrize(
    "line",
    [
        "show arch.concept --method rules -o a.html",
        "show arch.concept --method rules --view definition -o a.dot",
        "revise m.concept --retract not-arch-3",
        "teach arch.concept --method rules -o m.concept",
        "evaluate arch.concept --method rules",
    ],
)
def test_ctrl_c_in_another_command_writes_nothing(command, ctrl_c_in_the_search, line):
    command("learn arch.concept --method rules --memory 10 -o m.concept")
    before = contents()
    ctrl_c_in_the_search()
    with pytest.raises(SystemExit, match="130"):
        command(line, "yes\n")
    assert contents() == before


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_a_stream_does_not_replace_another_model(command, model, monkeypatch, stop):
    def arriving(*_):
        yield "\n".join([*LINES, ""]).encode()
        signal.raise_signal(stop)

    monkeypatch.setattr("conceptlearn.cli.learn_stream.arriving", arriving)
    before = model.read_bytes()
    result = command("learn - -o m.concept")
    assert (result.status, model.read_bytes()) == (130, before)
    assert "ripe" in result.out
    assert len(cl.load("m-partial.concept").examples) == 30


@pytest.mark.parametrize("arguments", ["arch.concept", "arch.concept --method rules", "long.csv --method rules"])
def test_a_search_that_had_no_time_replaces_nothing(command, model, arguments):
    Path("long.csv").write_text("size,ripe\n" + "".join(f"{n % 9},{'yes' if n % 9 > 4 else 'no'}\n" for n in range(60)))
    before = contents()
    result = command(f"learn {arguments} --time-limit 1e-9 -o {model}")
    assert (result.status, result.out, contents()) == (1, "", before)
    assert "the time limit ended the search" in result.err
