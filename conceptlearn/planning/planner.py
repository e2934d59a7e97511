"""The user's planner: run without a shell, under a time limit, on copies in a temporary folder."""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import Call, Task
from conceptlearn.formats.pddl import read_plan
from conceptlearn.planning.execution import check_tasks

_OUTPUT_TAIL_BYTES = 300


class PlannerRun(NamedTuple):
    """What a planner did: a plan, or else the `failure`."""

    plan: list[Call] | None
    seconds: float
    failure: str = ""
    timed_out: bool = False


@dataclass(frozen=True)
class Planner:
    """`command` holds `{domain}` and `{problem}`. Its plan is read from `{plan}`, or else from `{problem}.soln`."""

    command: str
    time_limit: float = 60.0

    def __post_init__(self) -> None:
        if not 0 < self.time_limit <= threading.TIMEOUT_MAX:
            raise InputError(f"the planner's time limit must be a number of seconds above 0, not {self.time_limit}")
        self._words()

    def solve(self, task: Task) -> PlannerRun:
        check_tasks(task)
        with tempfile.TemporaryDirectory(prefix="conceptlearn-", ignore_cleanup_errors=True) as folder:
            paths = {"{domain}": "domain.pddl", "{problem}": "problem.pddl", "{plan}": "problem.pddl.soln"}
            paths = {mark: os.path.join(folder, name) for mark, name in paths.items()}
            Path(paths["{domain}"]).write_text(f"{task.domain}\n", encoding="utf-8")
            Path(paths["{problem}"]).write_text(f"{task}\n", encoding="utf-8")
            words = self._words()
            for mark, path in paths.items():
                words = [word.replace(mark, path) for word in words]
            status, seconds, last_line = self._run(words, folder)
            if status is None:
                return PlannerRun(None, seconds, f"the planner was stopped after {self.time_limit:g} s", timed_out=True)
            if not os.path.isfile(paths["{plan}"]):
                where = "{plan}" if "{plan}" in self.command else "{problem}.soln"
                what = f"failed with status {status}" if status else f"wrote no plan to {where}"
                ending = f"; it ended with: {last_line}" if last_line else ""
                return PlannerRun(None, seconds, f"the planner {what}{ending}")
            try:
                return PlannerRun(read_plan(paths["{plan}"], task), seconds)
            except InputError as error:
                message = error.problems[0].message.removeprefix(f"{paths['{plan}']}: ")
                return PlannerRun(None, seconds, f"the planner's plan cannot be read: {message}")

    def _words(self) -> list[str]:
        try:
            words = shlex.split(self.command)
        except ValueError as error:
            raise InputError(f"the planner's command cannot be read: {str(error).lower()}") from None
        if missing := [mark for mark in ("{domain}", "{problem}") if not any(mark in word for word in words[1:])]:
            raise InputError(f"the planner's command needs {' and '.join(missing)}: 'pyperplan {{domain}} {{problem}}'")
        if (program := shutil.which(os.path.expanduser(words[0]))) is None:
            raise InputError(f"the planner '{words[0]}' is not found, or cannot be run")
        # It runs in the temporary folder, where a script's relative path would mean nothing. Other words
        # stay as they are, so that a file which the planner writes lands there.
        script = os.path.abspath(words[1]) if os.path.isfile(words[1]) else words[1]
        return [os.path.abspath(program), script, *words[2:]]

    def _run(self, words: list[str], folder: str) -> tuple[int | None, float, str]:
        """The exit status (`None` at the time limit), the time, and the last line of output."""
        with tempfile.TemporaryFile(dir=folder) as output:
            start = time.perf_counter()
            try:
                process = subprocess.Popen(
                    words, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
                )
            except (OSError, ValueError) as error:
                raise InputError(f"the planner '{words[0]}' cannot be run: {error}") from None
            # `wait` with a timeout polls, which would blur the time.
            alarm = threading.Timer(self.time_limit, _stop, [process])
            try:
                alarm.start()
                status = process.wait()
            finally:
                seconds = time.perf_counter() - start
                alarm.cancel()
                _stop(process)
                process.wait()
            output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_TAIL_BYTES))
            last_line = output.read().decode(errors="replace").strip().rpartition("\n")[2]
        return None if status and seconds >= self.time_limit else status, seconds, last_line


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End the planner, and whatever it started."""
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
