import shutil
from pathlib import Path

import pytest

from tests.cli.conftest import command  # noqa: F401

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def courier_folder(tmp_path, monkeypatch):
    """The working folder, which holds the courier's domain, problems and plans."""
    for file in EXAMPLES.glob("courier*"):
        shutil.copy(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path
