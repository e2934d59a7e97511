"""What an install needs is listed. An editable install would hide an omission."""

import tomllib
from importlib.resources import files
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


def test_every_package_is_listed():
    folders = [init.parent.relative_to(ROOT) for init in (ROOT / "conceptlearn").rglob("__init__.py")]
    assert {".".join(folder.parts) for folder in folders} | SETUP["package-dir"].keys() == set(SETUP["packages"])


def test_every_data_file_is_listed():
    for package, folder in SETUP["package-dir"].items():
        present = {path for path in (ROOT / folder).glob("[!.]*") if path.is_file() and path.suffix != ".py"}
        assert present == {path for pattern in SETUP["package-data"][package] for path in (ROOT / folder).glob(pattern)}


def test_the_grammar_and_the_examples_are_resources():
    assert (files("conceptlearn.grammars") / "concept.lark").is_file()
    assert (files("conceptlearn.examples") / "arch.concept").is_file()
