"""`learn -` as a real process: quiet pipes, signals, bad lines, full disks and other writers."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import conceptlearn as cl
from tests.cli.conftest import command, folder  # noqa: F401
from tests.streams.test_stream import fruit, written

LINES = written(fruit(30))
LESSON = "\n".join(LINES) + "\n"


def kept(folder):  # noqa: F811
    return len(cl.load(folder / "m.concept").examples) if (folder / "m.concept").exists() else 0


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_quiet_pipe_is_answered_and_saved_and_a_signal_loses_nothing(folder, stop):  # noqa: F811
    line = [sys.executable, "-m", "conceptlearn", "learn", "-", "-o", "m.concept"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(line, text=True, bufsize=1, **pipes) as process:
        try:
            process.stdin.write("\n".join(LINES[:20]) + "\n")
            for _ in range(600):
                if kept(folder) == 20:
                    break
                time.sleep(0.1)
            assert kept(folder) == 20
            process.stdin.write("\n".join(LINES[20:]) + "\nask ripe mine [colour = blue, shape = disc, size = 5]\n")
            assert "examples from the stream are saved in m.concept" in process.stderr.readline()
            assert process.stderr.readline().startswith("mine: no")
            process.send_signal(stop)
            assert process.wait(60) == 0
        finally:
            process.kill()
        assert "ended the stream after 30 examples" in process.stderr.read()
    assert kept(folder) == 30


def test_a_bad_line_is_named_and_what_came_before_is_saved(command, folder):  # noqa: F811
    result = command("learn - -o m.concept", LESSON + "positive ripe [size = ]\n" + LESSON)
    assert (result.status, result.err.split(":")[:2]) == (2, ["<stdin>", "31"])
    assert "30 examples taken before this, and the model is saved in m.concept" in result.err
    assert kept(folder) == 30


def test_a_stream_gives_what_its_file_gives(command, folder):  # noqa: F811
    table = "colour;shape;size;ripe\n" + "".join(
        ";".join(map(str, row.values())) + "\n" for row in fruit(90, noise=0.1)
    )
    (folder / "a.csv").write_text(table)
    [streamed], [whole] = command("learn - --format csv --json", table).records, command("learn a.csv --json").records
    assert [streamed[key] for key in ["model", "examples", "errors"]] == [
        whole[key] for key in ["model", "examples", "errors"]
    ]
    assert 0.5 < streamed["running_accuracy"] < 1


def test_a_full_disk_leaves_the_last_good_model(command, folder, monkeypatch):  # noqa: F811
    def full(_):
        raise OSError(28, "No space left on device")

    command("learn - -o m.concept", "\n".join(LINES[:20]))
    monkeypatch.setattr(os, "fsync", full)
    result = command("learn - --resume m.concept -o m.concept", "\n".join(LINES[20:]))
    assert (result.status, kept(folder)) == (2, 20)
    assert "No space left" in result.err
    assert not list(folder.glob(".*"))


def test_two_writers_lose_nothing(folder):  # noqa: F811
    cl.learn(cl.parse("\n".join(LINES[:20]))).save("m.concept")
    first, second = (cl.learn(cl.parse("\n".join(LINES[20:end])), resume="m.concept") for end in (25, 30))
    first.save("m.concept")
    first.save("m.concept")
    with pytest.raises(cl.InputError, match="another writer"):
        second.save("m.concept")
    [aside] = folder.glob("m-*.concept")
    assert (kept(folder), len(cl.load(aside).examples)) == (25, 30)


def test_second_thoughts_from_the_command_line(command):  # noqa: F811
    command("learn arch.concept -o m.concept")
    assert "touches" not in command("revise m.concept --relabel not-arch-3=positive -o n.concept").out
    assert "touches" in str(cl.load("m.concept"))
    assert "touches" not in command("revise m.concept --retract not-arch-3").out
    assert "keeps no example called 'not-arch-3'" in command("revise m.concept --retract not-arch-3").err


def rows(*lines):
    return "size,ripe\n" + "".join(f"{line}\n" for line in lines)


@pytest.mark.parametrize("source", ["-", "more.csv"])
@pytest.mark.parametrize(
    ("first", "more"),
    [
        (["1,no"] * 4 + ["7,yes"] * 4, ["7,no", "7,no"]),
        (["1,no", "2,no"], ["3,no"]),
        (["1,no", "2,no", "7,yes"], ["20,rotten", "21,rotten"]),
    ],
    ids=["repeats", "only negatives", "a new class"],
)
def test_a_resumed_default_gives_what_the_whole_file_gives(command, folder, source, first, more):  # noqa: F811
    (folder / "more.csv").write_text(rows(*more))
    (folder / "all.csv").write_text(rows(*first, *more))
    command("learn - --format csv -o m.concept", rows(*first))
    assert command(f"learn {source} --format csv --resume m.concept", rows(*more)).out == command("learn all.csv").out


def test_an_ignored_column_stays_out_and_each_run_names_its_own_rows(command, folder):  # noqa: F811
    table = "hint,size,ripe\n" + "".join(f"{'ab'[n > 4]},{n},{'yes' if n > 4 else 'no'}\n" for n in range(10))
    command("learn - --format csv --method tree --ignore hint -o m.concept", table)
    assert "hint" not in command("learn - --format csv --resume m.concept -o m.concept", table).out
    assert {"<stdin>:2", "<stdin-2>:2"} <= {example.name for example in cl.read("m.concept")}


def test_a_contradiction_loses_only_the_example_to_blame(command, folder):  # noqa: F811
    result = command(
        "learn - --method near-miss -o m.concept", LESSON + LINES[0].replace("negative ripe e0", "positive ripe odd")
    )
    assert (result.status, kept(folder)) == (1, 30)


@pytest.mark.parametrize("name", ["late.jsonl", "sensors.jsonl"])
def test_a_stream_of_records_has_the_target_of_its_file(command, folder, name):  # noqa: F811
    text = (Path(__file__).parents[1] / "faults" / "tables" / name).read_text()
    text = '{"early": 1, "remark": "set up"}\n' + text
    (folder / name).write_text(text)
    streamed, whole = command("learn - --format jsonl", text), command(f"learn {name}")
    assert (streamed.status, streamed.out) == (0, whole.out)
