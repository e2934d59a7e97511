"""`conceptlearn learn -`: taking examples from a pipe, and keeping the saved model up to date meanwhile."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any

from conceptlearn.cli.classify import verdict_line
from conceptlearn.cli.interrupts import stopping_at_ctrl_c
from conceptlearn.cli.output import note, show_progress
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import ConceptError, InputError, NoAnswer, Place, Problem
from conceptlearn.core.example import Example
from conceptlearn.core.quoting import counted
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.exporters.storage import Destination
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.streaming import arriving, batches
from conceptlearn.learners.subsampling import MEMORY
from conceptlearn.model import Model
from conceptlearn.streams import Stream

_SECONDS_BUSY, _SECONDS_QUIET = 4, 1
"""Seconds between saves. Allowing for the save itself, a change is on the disk within ten seconds."""
_SECONDS_TO_LEARN = 3
_REPORT_EVERY = 100_000


class _Stopped(Exception):
    pass


class Checkpoints:
    """The saves that are made while a stream runs.

    They go to the output file, unless that holds a model which this run does not go on from. Then they go beside it.
    """

    def __init__(self, output: Destination, is_resumed: bool) -> None:
        self.is_aside = output.has_content and not is_resumed
        self._output = output
        self.file = Destination(_unused_path(output.name)) if self.is_aside else output
        self._has_saved = self._has_told_of_examples = False

    def save(self, model: Model, tell: Callable[[str], None]) -> None:
        model.save(self.file)
        if self.is_aside and not self._has_saved:
            name = self._output.name
            tell(
                f"The model in {name} is kept until the stream ends well, and this one is saved in {self.file.name} "
                f"meanwhile. To go on from the earlier model instead, add --resume {name}."
            )
        if model.saved_examples and not self._has_told_of_examples:
            tell(f"Training examples from the stream are saved in {self.file.name}.")
            self._has_told_of_examples = True
        self._has_saved = True

    def discard(self) -> None:
        """Call this once the final model is in the output file."""
        if self.is_aside and self._has_saved:
            Path(self.file).unlink(missing_ok=True)


def _unused_path(output: str) -> str:
    """A path beside the output that no file has, so that an earlier run's checkpoint is not overwritten."""
    stem, ending = os.path.splitext(output)
    names = (f"{stem}-partial{f'-{n}' if n > 1 else ''}{ending}" for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def run_stream(
    first: Dataset, has_pipe: bool, checkpoints: Checkpoints | None, how: Conventions, chosen: dict[str, Any]
) -> tuple[Stream, bool]:
    """A stream that has taken the files' examples and then those of standard input, and whether a signal ended it."""
    earlier = chosen["resume"]
    if chosen["memory"] is None and len(first) > ((earlier and earlier.memory) or MEMORY):
        chosen = {**chosen, "memory": len(first)}  # a file is learned from whole
    name = _unused_name(earlier) if has_pipe else next(iter(first.files), "<stream>")
    stream = Stream(tell=_tell, answer=_answer, conventions=how, name=name, **chosen)
    if not has_pipe:
        stream.take(first)
        return stream, False
    note(*first.warnings)
    was_stopped = _StdinReader(stream, checkpoints).follow(first, name, how, earlier.vocabulary if earlier else None)
    if earlier and not stream.seen:
        raise InputError("there are no examples to go on with", Place(name))
    return stream, was_stopped


def _unused_name(earlier: Model | None) -> str:
    """Examples are named by file and line, so each run's input needs a file name of its own."""
    taken = {example.name.rpartition(":")[0] for example in earlier.examples} if earlier else ()
    return next(name for n in count(1) if (name := "<stdin>" if n == 1 else f"<stdin-{n}>") not in taken)


def _tell(text: str) -> None:
    if sys.stderr.isatty():
        show_progress("")
    note(text)


def _answer(question: Example, verdict: Verdict) -> None:
    _tell(verdict_line(question.name, verdict))


class _StdinReader:
    def __init__(self, stream: Stream, checkpoints: Checkpoints | None) -> None:
        self.stream, self.checkpoints = stream, checkpoints
        self._saved, self._saved_at, self._was_cut_short = 0, monotonic(), False
        self._signal: str | None = None
        self._last_failure, self._reported = "", 0

    def follow(self, beside: Dataset, name: str, how: Conventions, known: Vocabulary | None) -> bool:
        """Feed the stream, and return whether a signal ended it. After a bad line, what came before it is saved."""
        chunks = arriving(sys.stdin.buffer, lambda: self._pause(_SECONDS_QUIET, is_quiet=True))
        try:
            with self._catching_signals():
                self.stream.take(beside)
                for batch in batches(self._with_pauses(chunks), how, beside, known, name, warn=note):
                    note(*(batch.warnings if isinstance(batch, Dataset) else ()))
                    self.stream.take(batch)
            if self._signal:
                raise _Stopped  # the same Ctrl-C has ended the producer, and so the input
            self.stream.check()
        except _Stopped:
            self._save(_SECONDS_TO_LEARN)
            note(f"{self._signal} ended the stream after {counted(self.stream.seen, 'example')}.")
        except InputError as error:
            if not self.stream.seen or not error.problems[0].place:
                raise
            raise InputError([*error.problems, Problem(self._save_after_error())]) from None
        except NoAnswer as error:
            if self.stream.seen > len(error.examples):
                error.args = (f"{error}\n{self._save_after_error(' without those that do not fit')}",)
            raise
        return self._signal is not None

    def _save_after_error(self, how: str = "") -> str:
        """Save what was learned so far, and return the sentences to add to the error's message."""
        where, notes = "", list[str]()
        if self._save(None, notes.append) and self.checkpoints:
            where = f", and the model is saved{how} in {self.checkpoints.file.name}"
        return "\n".join([f"{counted(self.stream.seen, 'example')} taken before this{where}.", *notes])

    def _with_pauses(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            yield chunk
            self._pause(_SECONDS_BUSY, is_quiet=False)

    def _pause(self, seconds: float, is_quiet: bool) -> None:
        """Handle signals and saves. This happens only between batches, so that no batch is left half taken."""
        if self._signal:
            raise _Stopped
        stream = self.stream
        if monotonic() > self._saved_at + seconds:
            if stream.seen > self._saved:
                self._save(_SECONDS_TO_LEARN)
            elif is_quiet and self._was_cut_short:
                self._save(None)
        if stream.accuracy is not None:
            progress = f"{counted(stream.seen, 'example')}, {stream.accuracy:.1%} predicted before learning from them"
            if sys.stderr.isatty():
                show_progress(progress)
            elif stream.seen >= self._reported + _REPORT_EVERY:
                self._reported += _REPORT_EVERY
                note(f"{self._reported:,} examples so far.")

    def _save(self, time_limit: float | None, tell: Callable[[str], None] = _tell) -> bool:
        if self.checkpoints is None or not self.stream.seen:
            return False
        self._saved, self._was_cut_short = self.stream.seen, False
        try:
            with stopping_at_ctrl_c():
                model = self.stream.rescued(time_limit=time_limit)
        except ConceptError as error:
            if self._last_failure != (failure := f"There is no model to save yet: {error}"):
                note(failure)
            self._last_failure, self._saved_at = failure, monotonic()
            return False
        self.checkpoints.save(model, tell)
        self._was_cut_short = any(text.startswith("The time limit") for text in model.notes)
        self._saved_at = monotonic()
        return True

    @contextmanager
    def _catching_signals(self) -> Iterator[None]:
        """The first signal asks for a stop. A second is not caught."""
        names = {signal.SIGINT: "Ctrl-C", signal.SIGTERM: "SIGTERM"}
        before = {it: signal.getsignal(it) for it in names if threading.current_thread() is threading.main_thread()}

        def restore() -> None:
            for number, handler in before.items():
                signal.signal(number, handler)

        def stop(number: int, _: object) -> None:
            if self._signal is None:
                self._signal = names[signal.Signals(number)]
                return
            restore()
            signal.raise_signal(number)

        for number in before:
            signal.signal(number, stop)
        try:
            yield
        finally:
            restore()
