import subprocess
import sys

import pytest


@pytest.mark.parametrize("line", ["--help", "learn --help", "classify --help", "check --help"])
def test_help(command, line):
    status, out, _ = command(line)
    assert status == 0
    assert "Usage" in out


def test_no_command_is_a_wrong_call(command):
    assert command("").status == 2


@pytest.mark.parametrize(
    ("lesson", "status"), [("positive é [size = 1]", 0), ("positive é; negative é", 1), ("positive é {", 2)]
)
def test_the_process_ends_with_the_status_and_writes_utf_8(monkeypatch, lesson, status):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    call = [sys.executable, "-m", "conceptlearn", "learn", "-"]
    done = subprocess.run(call, input=lesson, capture_output=True, encoding="utf-8")
    assert done.returncode == status
    assert "é" in done.stderr and "Traceback" not in done.stderr
