"""`conceptlearn examples` and `conceptlearn completion`"""

import re
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Literal

from cyclopts import Parameter

from conceptlearn.cli import application
from conceptlearn.cli.output import note
from conceptlearn.core.errors import InputError, did_you_mean

_COMPANIONS = {"acting_agent": "courier", "marking_a_graph": "orchestra"}
"""The data that each program reads."""
_WIDTH = 100


def examples(name: str | None = None, /, *, to: Annotated[str, Parameter(name=["--to", "-o"])] = ".") -> None:
    """List the bundled examples, or copy one out.

    Example: `conceptlearn examples arch`

    Parameters
    ----------
    name
        The example to copy, or `all`.
    to
        The folder to copy it to. A file that is there already, and differs, is not overwritten.
    """
    bundled = _bundled()
    if name is None:
        for title, own in bundled.items():
            print(f"{title:<16} {_summary(own[0])}")
        return note("Copy one here with, for example: conceptlearn examples arch")
    title = _title(name, bundled)
    titles = [own for own in bundled if title in (own, "all") or own.startswith(f"{title}-")]
    if not titles:
        raise InputError(f"there is no example '{name}'{did_you_mean(title, bundled) or '; `examples` lists them'}")
    if title in _COMPANIONS:
        titles.append(_COMPANIONS[title])
    copies = {Path(to, file.name): file.read_bytes() for title in titles for file in bundled[title]}
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path}: this file is there already, and differs; copy to another folder with --to")
    if Path(to).is_file():
        raise InputError(f"{to}: --to takes a folder, and this is a file")
    Path(to).mkdir(parents=True, exist_ok=True)
    for path, content in copies.items():
        path.write_bytes(content)
        print(path)


def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print a script that makes a shell complete commands and options.

    Example: `conceptlearn completion bash > ~/.local/share/bash-completion/completions/conceptlearn`
    """
    script = application([]).generate_completion(shell=shell)
    # Where the script has nothing to offer, bash should go on completing the names of files.
    print(script.replace(" -F _conceptlearn ", " -o default -F _conceptlearn "))


def _bundled() -> dict[str, list[Traversable]]:
    """Files such as courier-1.pddl go with courier.pddl, which comes first."""
    found: dict[str, list[Traversable]] = {}
    own = (file for file in files("conceptlearn.examples").iterdir() if file.is_file() and file.name[0] not in "_.")
    for file in sorted(own, key=lambda file: (len(file.name), file.name)):
        found.setdefault(_title(file.name, found), []).append(file)
    return dict(sorted(found.items()))


def _title(name: str, titles: dict[str, list[Traversable]]) -> str:
    stem = Path(name).stem
    return first if (first := stem.partition("-")[0]) in titles else stem


def _summary(file: Traversable) -> str:
    """The first sentence of its opening comment."""
    lines = file.read_text(encoding="utf-8").partition("\n\n")[0].splitlines()
    text = " ".join(line.lstrip("#; ").rstrip(",").strip('"') for line in lines if line[:1] in '#;"')
    return shorten(re.split(r"\. |(?<=\?) |: `", text)[0].rstrip(".") or "A table", _WIDTH, placeholder=" …")
