"""`Teaching`: a dialogue in which the learner asks, and every answer goes into a lesson file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

from conceptlearn.api import learn, load, read
from conceptlearn.core.background import fact_lines
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, NoAnswer, Place
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Fact, Term
from conceptlearn.exporters.storage import Destination, check_writable, write_atomically
from conceptlearn.formats.conventions import DateOrder, Decimal, Header
from conceptlearn.formats.files import PathLike
from conceptlearn.language import Source, read_sources
from conceptlearn.learners.base import QUESTION
from conceptlearn.model import Model
from conceptlearn.model.unfamiliar import KnownNames

_TYPED = "<typed>"
_MAX_HYPOTHETICAL_ANSWERS = 256
"""How many answers are tried out in the search for a question that has not been skipped."""

_Content = tuple[str, tuple[Term, ...], frozenset[Fact]]


class Difference(NamedTuple):
    """How to get from a known `example` to another, in lines of `.concept` text."""

    example: Example
    removed: list[str]
    added: list[str]


class _Turn(NamedTuple):
    """What `undo` needs: the examples, their text in the lesson, and the state before them."""

    examples: Sequence[Example]
    entry: str
    model: Model
    known: dict[_Content, Example]


class Teaching:
    """The state of a dialogue about some files, of which the first may be a model.

    `model` is always what `learn` makes of the files and the `lesson`, which is read too if it exists.
    After an `InputError`, the model and the lesson are as they were.
    """

    def __init__(
        self,
        *files: PathLike,
        lesson: PathLike | None = None,
        method: str | None = None,
        target: str | None = None,
        positive: str | None = None,
        decimal: Decimal | None = None,
        dates: DateOrder | None = None,
        header: Header | None = None,
    ) -> None:
        self.files = [os.fspath(file) for file in files]
        if not files or "-" in self.files:
            raise InputError("give at least one file; standard input is for the answers")
        self.reading: dict[str, Any] = {"decimal": decimal, "dates": dates, "header": header}
        """The options with which the files are read."""
        data = read(self.files, concept=target, **self.reading)
        self.lesson = Path(lesson) if lesson is not None else _beside(self.files[0], target)
        if lesson is None:
            self.files = [file for file in self.files if not _is_same(file, self.lesson)]
        if self.lesson.suffix != ".concept" or any(_is_same(file, self.lesson) for file in self.files):
            raise InputError(f"{self.lesson}: the answers need a .concept file of their own")
        if Destination(self.lesson).is_of_its_kind:
            raise InputError(f"{self.lesson}: this is a saved model, and the answers need a file of their own")
        is_model = data.saved.format is not None or bool(data.blocks or data.saved.decisions)
        self.resume = self.files.pop(0) if is_model else None
        """The file of the model that it goes on from, if any."""
        self._start = None if self.resume is None else load(self.resume)
        self.method, self.target, self.positive = method, target, positive
        self.warnings = data.warnings
        """The likely slips in what was last read: the files, or a text given to `parse`."""
        self._turns: list[_Turn] = []
        self._skipped: set[_Content] = set()
        self._next: Example | None = None
        self._pending = self._questions()
        if method is None and not is_model and data.has_rows:
            self.method = "version-space"
            with suppress(NoAnswer):
                self.model, self._known = self._learned()
                return
        if method is None and not is_model:
            self.method = "near-miss"
        self.model, self._known = self._learned()

    @property
    def question(self) -> Example | None:
        """The example most worth labelling that is neither answered nor skipped, or `None` if there is none."""
        if self._next is None:
            self._next = next(self._pending, None)
        return self._next

    def answer(self, label: bool) -> None:
        """Label the `question`. Raises `NoAnswer` as `tell` does."""
        self.tell([replace(self._asked(), label=label)])

    def skip(self) -> None:
        """The `question` is not asked again in this dialogue."""
        self._skipped.add(_content(self._asked()))
        self._next = None

    def tell(self, examples: Sequence[Example]) -> None:
        """Add labelled examples to the lesson, and learn from them.

        If nothing fits them, it raises `NoAnswer`: the model stays, and the lesson has them as a comment until `undo`.
        """
        if not examples or any(example.label is None for example in examples):
            raise InputError("an example to learn from starts with `positive` or `negative`")
        turn = _Turn(examples, "".join(f"\n{example}\n" for example in examples), self.model, self._known)
        self._append(turn.entry)
        try:
            self.model, self._known = self._learned()
        except NoAnswer:
            comment = "\n# Set aside, since no definition fits it and the rest:" + indent(turn.entry, "# ")
            self._replace(turn.entry, comment)
            self._known = self._known | {_content(example): example for example in examples}
            self._turns.append(turn._replace(entry=comment))
            self._restart_questions()
            raise
        except InputError:
            self._replace(turn.entry, "")
            raise
        self._turns.append(turn)
        self._restart_questions()

    def undo(self) -> Sequence[Example]:
        """Take this dialogue's last answer out of the model and the lesson, and return its examples."""
        if not self._turns:
            raise InputError(f"there is nothing to undo; to change an earlier dialogue's answer, edit {self.lesson}")
        self._replace(self._turns[-1].entry, "")
        examples, _, self.model, self._known = self._turns.pop()
        self._restart_questions()
        return examples

    def parse(self, text: str) -> Sequence[Example]:
        """The examples in a text, in the lesson's world and words. They may be `like` a known one, or the question."""
        vocabulary = self.model.vocabulary
        known = [*self._known.values(), *self.model.questions, *filter(None, [self._next])] if "like" in text else []
        earlier = "\n".join(str(example) for example in known if example.own_name or example.args)
        data = read_sources([Source("<known>", earlier), Source(_TYPED, text)], vocabulary)
        examples = [example for example in data if example.place and example.place.file == _TYPED]
        declares = replace(data.vocabulary, attributes={}) != replace(vocabulary, attributes={})
        if not examples or declares or data.blocks or data.background.world or data.background.rules:
            raise InputError("only examples can be typed here; put anything else in a file", Place(_TYPED))
        concepts = [self.target] if self.target in self.model.concepts else self.model.concepts
        for example in examples:
            if example.concept not in concepts:
                message = f"the lesson is on {', '.join(map(str, concepts))}, not '{example.concept}'"
                raise InputError(message, example.place)
        typed = tuple(warning for warning in data.warnings if warning.place and warning.place.file == _TYPED)
        slips = KnownNames(self.model.definitions).slips(Dataset(examples, data.background, warnings=typed))
        self.warnings = (*typed, *slips.values())
        return [replace(it, background=self.model.definitions.background.joined(it.background)) for it in examples]

    def difference(self, example: Example) -> Difference | None:
        """The difference from the nearest labelled example, if they share at least half of that one's facts."""
        facts, attributes = set(example.facts), self.model.vocabulary.attributes
        alike = (it for it in self._known.values() if (it.concept, it.args) == (example.concept, example.args))
        nearest = min(alike, key=lambda it: (len(facts.symmetric_difference(it.facts)), not it.label), default=None)
        if nearest is None or 2 * len(facts.intersection(nearest.facts)) < len(nearest.facts):
            return None
        removed = fact_lines((fact for fact in nearest.facts if fact not in facts), attributes)
        added = fact_lines((fact for fact in example.facts if fact not in nearest.facts), attributes)
        return Difference(nearest, removed, added)

    def _asked(self) -> Example:
        if (question := self.question) is None:
            raise InputError("there is no question to answer")
        return question

    def _learned(self) -> tuple[Model, dict[_Content, Example]]:
        """The model, and its labelled examples. It starts from the files each time, so a replay cannot differ."""
        files, start = [*self.files, *filter(Path.exists, [self.lesson])], self._start
        known = start.vocabulary if start else None
        data = read(files, known=known, concept=self.target, **self.reading) if files else Dataset()
        if start is not None and not data.has_rows and all(example.label is None for example in data):
            model = start.resumed(self.method)
        else:
            model = learn(data, method=self.method, target=self.target, positive=self.positive, resume=start)
        return model, {_content(example): example for example in model.examples}

    def _questions(self) -> Iterator[Example]:
        """The questions, best first.

        A learner would repeat a skipped question. So a copy of the model is given a made-up answer to each: first `no`,
        and in a second pass `yes`.
        """
        asks = [ask for ask in self.model.questions if _content(ask) not in self._known]
        for label in False, True:
            model, assumed = self.model, set[_Content]()
            for _ in range(_MAX_HYPOTHETICAL_ANSWERS):
                question = model.suggest([ask for ask in asks if _content(ask) not in self._skipped])
                if question is None or _content(question) in assumed:
                    break
                if _content(question) not in self._skipped and _content(question) not in self._known:
                    yield question if not assumed or question in asks else self._renamed(question)
                model = model if assumed else model.resumed()
                assumed.add(_content(question))
                with suppress(NoAnswer):
                    model.observe(replace(question, label=label))

    def _restart_questions(self) -> None:
        self._next, self._pending = None, self._questions()

    def _renamed(self, question: Example) -> Example:
        """The question, named with the first number that no answered question has."""
        names = {example.own_name for example in self._known.values()}
        free = (name for n in range(1, len(names) + 2) if (name := f"{QUESTION}{n}") not in names)
        return replace(question, own_name=next(free))

    def _append(self, entry: str) -> None:
        check_writable(self.lesson)
        try:
            with self.lesson.open("ab") as file:
                file.write(entry.encode())
                file.flush()
                os.fsync(file.fileno())
        except (OSError, ValueError) as error:
            raise InputError(f"{self.lesson}: cannot be written: {getattr(error, 'strerror', None) or error}") from None

    def _replace(self, entry: str, instead: str) -> None:
        """Replace the entry in the lesson file, keeping anything else that was written there meanwhile."""
        try:
            before, found, after = self.lesson.read_text(encoding="utf-8").rpartition(entry)
        except (OSError, ValueError) as error:
            raise InputError(f"{self.lesson}: cannot be read: {getattr(error, 'strerror', None) or error}") from None
        if not found:
            raise InputError(f"{self.lesson}: the answer is no longer as it was written, so the file is left alone")
        write_atomically(self.lesson, before + instead + after)


def _content(example: Example) -> _Content:
    return example.concept, example.args, frozenset(example.facts)


def _beside(file: str, target: str | None) -> Path:
    """Each target has its own lesson, since a table's answers on one column say nothing of another."""
    path, aim = Path(file), "".join(filter(str.isalnum, target or ""))
    return path.parent / "-".join(filter(None, [path.stem, aim, "taught.concept"]))


def _is_same(file: str, other: Path) -> bool:
    return other.exists() and other.samefile(file)
