"""The `conceptlearn` command: status 0 when done, 1 when the data has no answer, 2 for bad input."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from conceptlearn.cli.interrupts import INTERRUPTED
from conceptlearn.cli.output import note, showing_control_characters
from conceptlearn.core.errors import ConceptError, NoAnswer

_COMMANDS: dict[tuple[str, ...], str] = {
    **{(name,): name for name in ["learn", "classify", "evaluate", "check", "query", "export", "revise", "words"]},
    **{(name,): name for name in ["support", "show", "teach", "examples"]},
    ("completion",): "examples",
    ("analogy",): "analogy",
    **{("discover", name): "discover" for name in ["kinds", "laws", "conjectures"]},
    **{("plan", name): "plan" for name in ["actions", "macros", "problem", "expand", "adapt"]},
}
"""The module of each command. Its function is named after the command's last word."""
_GROUPS = {
    "discover": """Find kinds, laws and conjectures in data that has no labels.

Example: `conceptlearn examples pendulums && conceptlearn discover laws pendulums.csv`""",
    "plan": """Learn action models and macros for a planner, and adapt plans.

Example: `conceptlearn examples courier && conceptlearn plan actions courier.pddl courier.trace`""",
}
_HELP = """Learn readable definitions from examples.

Example: `conceptlearn examples arch && conceptlearn learn arch.concept`"""
_PIPE_CLOSED = 141


def run(arguments: Sequence[str]) -> int:
    app = application(arguments)
    try:
        status = app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except CycloptsError as error:
        note(f"conceptlearn: {error}")
        return 2
    except ConceptError as error:
        note(str(error))
        return 1 if isinstance(error, NoAnswer) else 2
    return status or (2 if " ".join(arguments) in ("", *_GROUPS) else 0)


def application(arguments: Sequence[str]) -> App:
    """Only the command that is called is imported. Help and a mistyped name need them all."""
    app = App(
        name="conceptlearn",
        help=_HELP,
        version=lambda: import_module("importlib.metadata").version("conceptlearn"),
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    called = [words for words in _COMMANDS if words == tuple(arguments[: len(words)])]
    for name, purpose in _GROUPS.items():
        app.command(App(name=name, help=purpose))
    for words in called or _COMMANDS:
        module = import_module(f"conceptlearn.cli.{_COMMANDS[words]}")
        # Only the command's own output is filtered, since the help is in colour.
        command = showing_control_characters()(getattr(module, words[-1]))
        (app[words[0]] if words[1:] else app).command(command)
    return app


def main() -> NoReturn:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_PIPE_CLOSED)
    except (OSError, MemoryError) as error:
        note(f"conceptlearn: {error or 'out of memory'}")
        sys.exit(2)
    except Exception as error:
        note(f"conceptlearn: a fault of the program's own, which the Python API shows in full: {error!r}")
        sys.exit(2)
