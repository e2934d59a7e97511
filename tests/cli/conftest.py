"""The command, run in this process and in an empty folder."""

import io
import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from conceptlearn.cli import run

EXAMPLES = Path(__file__).parents[2] / "examples"


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, which holds the arch and the tower."""
    for name in "arch.concept", "tower.concept":
        shutil.copy(EXAMPLES / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(capsys, monkeypatch):
    def command(line, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return Result(run(line.split()), *capsys.readouterr())

    return command
