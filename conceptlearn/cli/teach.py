"""`conceptlearn teach`"""

import os
import re
import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from textwrap import indent
from typing import Annotated

from cyclopts import Parameter

import conceptlearn as cl
from conceptlearn.cli.classify import verdict_line
from conceptlearn.cli.interrupts import stopping_at_ctrl_c
from conceptlearn.cli.options import Dates, Decimal, FreeText, Header, Output, refuse_unknown_options
from conceptlearn.cli.output import note, note_saved_examples
from conceptlearn.core.quoting import spell_name
from conceptlearn.exporters.storage import Destination, check_writable

_HELP = """\
  yes, no    answer the question (a first letter will do, for any of these)
  skip       pass over it
  why        what the model makes of it
  model      show the definition
  undo       take back the last answer
  quit       stop; so do Ctrl-D and Ctrl-C
Or type an example that starts with `positive`, `negative` or `ask`. It goes on while a bracket is open."""
_LABELS = ("positive", "negative", "ask")
_STOPS = ("q", "quit", "stop", "exit")


def teach(
    *files: Annotated[str, Parameter(allow_leading_hyphen=True, help="Lessons or a table. The first may be a model.")],
    output: Output = None,
    lesson: str | None = None,
    method: str | None = None,
    target: str | None = None,
    positive: FreeText = None,
    decimal: Decimal = None,
    dates: Dates = None,
    header: Header = None,
) -> None:
    """Answer the learner's questions, and see the definition change.

    Example: `conceptlearn teach examples/arch.concept -o arch-model.concept`

    Parameters
    ----------
    output
        Save the model to this file after each answer.
    lesson
        The file that keeps the answers. By default NAME-taught.concept, beside the first file.
    method
        How to learn. By default a method that can make up questions.
    target
        The concept to learn, or a table's column. By default every concept, or the last column.
    positive
        The class of a table to define, where its words (yes, true, 1, positive) do not say.
    """
    refuse_unknown_options(files)
    destination = None if output is None else Destination(output).checked(files)
    with stopping_at_ctrl_c():
        teaching = cl.Teaching(
            *files,
            lesson=lesson,
            method=method,
            target=target,
            positive=positive,
            decimal=decimal,
            dates=dates,
            header=header,
        )
    if destination and destination.path == os.path.realpath(teaching.lesson):
        raise cl.InputError(f"{output}: the model would overwrite the lesson")
    check_writable(teaching.lesson)
    note(*dict.fromkeys(map(str, [*teaching.warnings, *teaching.model.notes])))
    if sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")  # gives `input` its editing keys
    dialogue = _Dialogue(teaching, destination)
    try:
        dialogue.run()
    except EOFError:
        print()
    finally:
        if teaching.lesson.exists():
            _say(f"The answers are in {teaching.lesson}. To learn from them again:\n  {_learn_command(teaching)}")


class _Dialogue:
    def __init__(self, teaching: "cl.Teaching", destination: Destination | None) -> None:
        self.teaching, self.destination = teaching, destination
        self._has_told_of_examples = False
        self.commands: dict[str, Callable[[], None]] = {
            "yes": lambda: self._change(lambda: teaching.answer(True)),
            "no": lambda: self._change(lambda: teaching.answer(False)),
            "skip": teaching.skip,
            "why": self._why,
            "model": lambda: _say(str(teaching.model)),
            "undo": lambda: self._change(self._undo),
            "help": lambda: _say(_HELP),
        }
        self.commands |= {word[0]: command for word, command in self.commands.items()} | {"?": self.commands["help"]}

    def run(self) -> None:
        teaching = self.teaching
        if self.destination is not None and not self.destination.has_content:
            self._save()  # a file that is there already is replaced only once there is an answer
        going_on = "Going on from" if teaching.lesson.exists() else "Answers go to"
        _say(f"{teaching.model}\n\n{going_on} {teaching.lesson}. Type `help` for what you can do.")
        shown = ""
        while True:
            if (text := self._question()) != shown:
                _say(f"\n{(shown := text)}")
            line = _read("yes, no, skip, why, undo, help, quit> " if teaching.question else "> ")
            if line.strip().lower() in _STOPS:
                return
            try:
                self._handle(line)
            except cl.NoAnswer as error:
                _say(f"{error}\nThat answer is set aside, and the model stays as it was.")
                _say("Type `undo` to withdraw it, and again for each earlier answer that was wrong.")
            except cl.InputError as error:
                note(str(error))

    def _handle(self, line: str) -> None:
        words = line.lower().split()
        if len(words) == 1 and words[0] in self.commands:
            self.commands[words[0]]()
        elif words and words[0] in _LABELS:
            self._take_typed_examples(line)
        elif words:
            note("That is neither an answer nor an example; type `help`.")

    def _question(self) -> str:
        question = self.teaching.question
        if question is None:
            return "There is nothing left to ask. You can still type an example, undo, or quit."
        lines = [str(question)]
        if difference := self.teaching.difference(question):
            known, removed, added = difference
            lines.append(f"It is like the {'positive' if known.label else 'negative'} {known.name}, but:")
            lines += [*(f"  - {line}" for line in removed), *(f"  + {line}" for line in added)]
        return "\n".join([*lines, f"Is it an example of {spell_name(question.concept)}?"])

    def _take_typed_examples(self, text: str) -> None:
        while _is_open(text) and (line := _read("... ")).strip():
            text += f"\n{line}"
        examples = self.teaching.parse(text)
        note(*self.teaching.warnings)
        if labelled := [example for example in examples if example.label is not None]:
            self._change(lambda: self.teaching.tell(labelled))
        for example in (example for example in examples if example.label is None):
            _say(verdict_line(example.name, self.teaching.model.classify(example)))

    def _why(self) -> None:
        if (question := self.teaching.question) is None:
            return _say("Each question that this method can make up has been answered or skipped.")
        verdict = self.teaching.model.classify(question)
        _say(verdict_line(question.name, verdict))
        if verdict.answer != "maybe":
            _say("But the examples do not yet rule out the other answer.")

    def _undo(self) -> None:
        _say(f"Took back {', '.join(example.name for example in self.teaching.undo())}.")

    def _change(self, action: Callable[[], None]) -> None:
        before = str(self.teaching.model).splitlines()
        with stopping_at_ctrl_c():
            action()
        after = str(self.teaching.model).splitlines()
        changes = [f"- {line.strip()}" for line in before if line not in after]
        changes += [f"+ {line.strip()}" for line in after if line not in before]
        _say("The model changes:\n" + indent("\n".join(changes), "  ") if changes else "The model stays the same.")
        self._save()

    def _save(self) -> None:
        if self.destination is None:
            return
        self.teaching.model.save(self.destination)
        if not self._has_told_of_examples:
            note_saved_examples(self.teaching.model.saved_examples, self.destination.name)
            self._has_told_of_examples = self.teaching.model.saved_examples > 0


def _is_open(text: str) -> bool:
    """Whether a bracket, outside quotes and comments, is still to be closed."""
    bare = re.sub(r'"(?:\\.|[^"\\\n])*"|#.*', "", text)
    return sum(map(bare.count, "{[(")) > sum(map(bare.count, "}])"))


def _learn_command(teaching: "cl.Teaching") -> str:
    chosen = {name: getattr(teaching, name) for name in ["resume", "method", "target", "positive"]} | teaching.reading
    options = [word for name, value in chosen.items() if value for word in (f"--{name}", value)]
    return shlex.join(["conceptlearn", "learn", *teaching.files, str(teaching.lesson), *options])


def _read(prompt: str) -> str:
    """Piped answers are echoed, so that the output reads as the dialogue."""
    try:
        line = input(prompt)
    except KeyboardInterrupt:
        raise EOFError from None  # at the prompt, Ctrl-C is one more way to quit
    except UnicodeDecodeError as error:
        raise cl.InputError(f"the answers are not {error.encoding} text") from None
    if not sys.stdin.isatty():
        _say(line)
    return line.removeprefix("\ufeff")


def _say(text: str) -> None:
    print(text, flush=True)
