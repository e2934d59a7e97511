"""`Stream`: predict each example, then learn from it (prequential evaluation), in bounded memory.

A working model does the predicting, and is fitted again when its errors call for that. Every such decision depends only
on the examples' order, so the result does not depend on how they were cut into batches.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count, groupby
from typing import Any, cast

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import ConceptError, InputError, NoAnswer, Place
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.verdict import Verdict
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.files import format_of, is_frame
from conceptlearn.formats.in_memory import as_dataset, start_of
from conceptlearn.formats.schema import check_columns
from conceptlearn.formats.spellings import matched_names
from conceptlearn.formats.streaming import OPENING_RECORDS, RawRow, last_key
from conceptlearn.formats.target_selection import start_of_table
from conceptlearn.learners.registry import learner_for, quick_default
from conceptlearn.learners.subsampling import MEMORY
from conceptlearn.model import Model
from conceptlearn.model.handover import Item, as_sample_of, columns_learned_from, rested_on, taken_apart, trusts_labels
from conceptlearn.model.store import SAMPLED
from conceptlearn.streams.drift import DriftDetector
from conceptlearn.streams.items import in_batches
from conceptlearn.streams.reservoir import Reservoir
from conceptlearn.streams.training import Judgement, StreamTrainer

_GROWTH = 1 / 5
"""After an error, the working model is fitted again once the examples have grown by this share."""
_MAX_WORKING_SCENES = 600
"""The working model is fitted to at most so many scenes. More would predict better, but slow every refit."""
_FEW_EXAMPLES = 100
"""With fewer, refits are cheap, and a column's inferred type is still in doubt."""
_MAX_LEFT_OUT = 5
_MIN_BATCH, _MAX_BATCH = 64, 2048


class Stream:
    """The options are those of `learn`. `tell` gets each note as it arises, and `answer` each `ask` with its verdict.

    >>> import conceptlearn as cl
    >>> stream = cl.Stream()
    >>> stream.take({"size": n % 10, "ripe": "yes" if n % 10 > 6 else "no"} for n in range(500))
    >>> stream.seen, stream.accuracy > 0.95
    (500, True)
    """

    def __init__(
        self,
        method: str | None = None,
        *,
        target: str | None = None,
        positive: str | None = None,
        ignore: Sequence[str] = (),
        resume: Model | None = None,
        memory: int | None = None,
        forget: bool = False,
        seed: int = 0,
        jobs: int = 1,
        tell: Callable[[str], None] | None = None,
        answer: Callable[[Example, Verdict], None] | None = None,
        conventions: Conventions | None = None,
        name: str = "<stream>",
        **options: Any,
    ) -> None:
        earlier = resume or Model()
        memory = (earlier.memory or MEMORY) if memory is None else memory
        chosen = {"seed": seed, "jobs": jobs, "memory": memory, **options}
        blank, choices, background, items, seen = taken_apart(earlier, method, chosen)
        how = conventions or Conventions(decimal="point")
        self._trainer = StreamTrainer(blank, choices, target, positive, ignore, how, name, background).with_target_of(
            earlier
        )
        self._trainer.is_target_chosen = self._trainer.target is not None
        self._needed = columns_learned_from(earlier, self._trainer.target, ignore)
        self._opening: list[tuple[str, ...]] = []
        """The names in each of the first rows, which settle the default target."""
        self._sample = Reservoir(memory, seed, self._trainer, items, seen)
        self._is_strict = choices["method"] is not None and learner_for(choices["method"]).tags.trusts_labels
        self._forgets, self._answer = forget, answer
        self._drift, self._questions = DriftDetector(), list[Example]()
        self._others: list[Item] = []
        """An example of any concept, so that the error for a wrong target can name a concept that exists."""
        self._working: Model | None = None
        self._scorer: Callable[[Sequence[Item]], list[Judgement]] | None = None
        self._fitted_at, self._is_stale, self._has_branched = 0, True, False
        self.seen = self.judged = self.errors = 0
        """The labelled examples taken; those of them that a model predicted first; and its errors."""
        self.changes: list[int] = []
        """For each change of the concept, the number of about the first example after it."""
        self.notes: list[str] = []
        self._tell = tell or self.notes.append
        if resume is not None and resume.concepts:
            self._work_with(resume.resumed(), items)

    @property
    def accuracy(self) -> float | None:
        """The share of the examples that were predicted rightly before they were learned from."""
        return 1 - self.errors / self.judged if self.judged else None

    @property
    def represented(self) -> int:
        """How many examples those that are kept stand for: all since any change, and a resumed model's."""
        return self._sample.seen

    def take(self, examples: Dataset | Iterable[object]) -> None:
        """Examples, rows of a table, or dictionaries that are rows. After an error, those before it have been taken."""
        if is_frame(examples):
            examples = as_dataset(examples)
        if isinstance(examples, Dataset) and not examples.has_rows:
            self._is_stale |= self._trainer.add_background(examples.background)
        elif isinstance(examples, Dataset):
            self._check_table(examples)
            self._trainer.add_notations(examples)
        for batch in in_batches(examples, self._trainer.name, self.seen):
            for is_question, run in groupby(batch, lambda item: isinstance(item, Example) and item.label is None):
                if items := self._relevant(list(run)):
                    if is_question:
                        self._ask(items)
                    else:
                        self._learn(items)

    def model(self, **how: Any) -> Model:
        """A model of all that is remembered. It takes `trace`, `time_limit` and `progress`."""
        items, has_lost = self._sample.at_most(self._sample.capacity)
        model, _ = self._fitted(items or self._others, self._questions, **how)
        if has_lost and not self._sample.has_lost:
            model.notes.append(SAMPLED.format(self._sample.capacity))
        return as_sample_of(model, self._sample.seen, self._trainer.choices["method"] is None)

    def model_with(self, data: Dataset, **how: Any) -> Model:
        """A model of all that is remembered and the whole of the data, which is not taken into the stream."""
        if not data.has_rows:
            self._trainer.add_background(data.background)
        else:
            self._check_table(data)
            self._trainer.add_background(cast(Table, data.examples).declared)
            self._trainer.add_notations(data)
        more = [item for batch in in_batches(data, self._trainer.name, 0) for item in self._relevant(batch)]
        if not more:
            raise InputError("there are no examples to go on with", start_of(data))
        model = self._trainer.fit([*self._sample.items, *more], **how)
        return as_sample_of(model, self._sample.seen + len(more), self._trainer.choices["method"] is None)

    def rescued(self, **how: Any) -> Model:
        """A model to save in any case.

        If the default finds none, the examples themselves stand in. Any other method leaves out a few that do not fit.
        """
        items, is_default = self._sample.at_most(self._sample.capacity)[0], self._trainer.choices["method"] is None
        for left_out in count():
            try:
                return as_sample_of(self._fitted(items, **how)[0], self._sample.seen - left_out, is_default)
            except NoAnswer as error:
                if is_default:
                    break
                blamed = [item for item in items if _name(item) in error.examples]
                if not blamed or left_out == _MAX_LEFT_OUT:
                    raise
                items = [item for item in items if item is not blamed[-1]]
        return as_sample_of(self._trainer.fit(items, "nearest"), self._sample.seen, True)

    def check(self) -> None:
        """For a method that trusts every label: raises `NoAnswer` if the latest examples contradict the rest."""
        if self._is_strict and self._is_stale and self.seen:
            self._refit()

    def kept(self) -> Dataset:
        return self._trainer.data(self._sample.at_most(self._sample.capacity)[0])

    def _relevant(self, items: list[Item]) -> list[Item]:
        if self._sample.items and isinstance(items[0], RawRow) != isinstance(self._sample.items[0], RawRow):
            raise InputError("a stream is of a table's rows or of examples, and cannot turn from one to the other")
        if isinstance(first := items[0], RawRow):
            if first.separator is not None:  # its names are a header, not the keys of one record
                self._check_columns(first.names, Place(first.file))
            self._infer_target(cast(list[RawRow], items))
            return items
        examples = [
            item for item in items if isinstance(item, Example) and self._trainer.target in (None, item.concept)
        ]
        for background in {id(example.background): example.background for example in examples}.values():
            self._trainer.add_background(background)
        self._others = self._others or [first]
        return [*examples]

    def _check_table(self, data: Dataset) -> None:
        """Every key of JSON Lines is optional."""
        if isinstance(table := data.examples, Table) and all(format_of(name) != "jsonl" for name in data.files):
            self._check_columns(table.cells, start_of_table(table))

    def _check_columns(self, names: Collection[str], place: Place) -> None:
        """A renamed column would otherwise become a second one, with each unknown in half of the rows."""
        if self._needed:
            check_columns(matched_names(names, self._needed).values(), self._needed, self._needed, place)

    def _infer_target(self, rows: list[RawRow]) -> None:
        """The default target is the one that a file of the same rows would have."""
        if self._trainer.is_target_chosen or len(self._opening) >= OPENING_RECORDS:
            return
        self._opening += [row.names for row in rows[: OPENING_RECORDS - len(self._opening)]]
        if any(self._opening) and (target := last_key(self._opening)) != self._trainer.target:
            self._trainer.target, self._working, self._scorer = target, None, None
            self._drift, self._fitted_at, self._is_stale = DriftDetector(), 0, True
            self.judged = self.errors = 0

    def _ask(self, questions: list[Any]) -> None:
        if (
            self._answer
            and self._sample.seen > self._fitted_at
            and (self._is_stale or self._sample.seen < _FEW_EXAMPLES)
        ):
            self._refit()
        if self._answer and self._working and all(it.concept in self._working.concepts for it in questions):
            verdicts = self._working.classify_all(self._trainer.data(questions))
            for question, verdict in zip(questions, verdicts, strict=True):
                self._answer(question, verdict)
        else:
            self._questions += questions[: self._sample.capacity - len(self._questions)]

    def _learn(self, items: list[Item]) -> None:
        at = 0
        while at < len(items):
            size = min(_MAX_BATCH, max(_MIN_BATCH, self._sample.seen // 4))
            for judgement in self._judged(items[at : at + size]):
                at += 1
                if self._observe(items[at - 1], judgement):
                    break

    def _judged(self, items: list[Item]) -> list[Judgement]:
        """Judgements of the items, or of a prefix of them if the working model cannot read one."""
        if self._scorer is None:
            return [Judgement(None, True)] * len(items)
        try:
            return self._scorer(items)
        except InputError:
            if len(items) > 1:
                return self._judged(items[: len(items) // 2])
            if self._sample.seen >= _FEW_EXAMPLES:
                if not isinstance(items[0], RawRow):
                    raise
                self._trainer.data([*self._sample.latest(_FEW_EXAMPLES), *items])  # refuses what a file of them would
                return [Judgement(None, True)]
            self._fitted_at = 0  # a few rows have misled it about a column
            return [Judgement(True, True)]

    def _observe(self, item: Item, judgement: Judgement) -> bool:
        """Take one item in, and return whether the working model has changed."""
        is_wrong, is_undecided = judgement
        sample, working, had_lost = self._sample, self._working, self._sample.has_lost
        is_news = bool(is_wrong or is_undecided)
        sample.add(item, is_news and (self._is_strict or (working is not None and trusts_labels(working))))
        if sample.has_lost and not had_lost:
            self._tell(SAMPLED.format(sample.capacity))
        self.seen += 1
        self._is_stale |= is_news
        if is_wrong is not None:
            self.judged, self.errors = self.judged + 1, self.errors + is_wrong
            if self._drift.update(is_wrong):
                self._check_drift()
        if self._is_stale and self._sample.seen > self._fitted_at * (1 + self._growth()):
            self._refit()
        return self._working is not working

    def _growth(self) -> float:
        """The growth that triggers a refit. It is larger for scenes: noise never stops, and their search is slow."""
        if self._working is None or self._is_strict or isinstance(self._sample.items[0], RawRow):
            return _GROWTH
        if trusts_labels(self._working):
            return 1 if self._has_branched else _GROWTH
        return 1 if self._fitted_at < _MAX_WORKING_SCENES else 3

    def _working_set(self) -> list[Item]:
        if isinstance(self._sample.items[0], RawRow):
            return list(self._sample.items)  # to thin them would cost more than it saved
        return self._sample.at_most(min(self._sample.capacity, _MAX_WORKING_SCENES))[0]

    def _quick_method(self) -> str | None:
        """The default tries one method after another, which is too slow to do again and again."""
        course, items = self._trainer, self._sample.items
        is_plain = isinstance(items[0], RawRow) and not (course.background.rules or course.background.world)
        is_free = course.choices["method"] is None and course.choices.keys() <= {"method", "seed", "jobs", "memory"}
        return quick_default(is_plain, len(items), self._working.method if self._working else None) if is_free else None

    def _refit(self) -> None:
        self._fitted_at = self._sample.seen
        try:
            model, items = self._fitted(self._working_set(), method=self._quick_method())
        except ConceptError as error:
            # At first there may be one class only, or too few examples to tell noise by.
            is_final = self._is_strict if isinstance(error, NoAnswer) else self._sample.seen >= 10 * _FEW_EXAMPLES
            if is_final:
                raise
        else:
            self._work_with(model, items)

    def _fitted(self, items: list[Item], questions: Sequence[Example] = (), **how: Any) -> tuple[Model, list[Item]]:
        """With `forget`, a method that trusts every label gives up the oldest examples until the rest fit."""
        while True:
            try:
                return self._trainer.fit([*items, *questions], **how), items
            except NoAnswer:
                if not (self._forgets and self._is_strict and len(items) > 1):
                    raise
                items = items[len(items) // 2 :]

    def _work_with(self, model: Model, items: list[Item]) -> None:
        if self._forgets and self._is_strict and items and len(items) < len(self._working_set()):
            self._record_drift(len(items))
        if trusts_labels(model) and not self._is_strict:
            # Each wrong label costs an exact method one more alternative, and a longer search.
            self._has_branched = len(model.blocks) > max(len(model.concepts), len((self._working or model).blocks))
        self._working, self._scorer = model, self._trainer.scorer(model, items)
        self._fitted_at, self._is_stale = self._sample.seen, False
        self._sample.resting = rested_on(model, items) if trusts_labels(model) else []

    def _check_drift(self) -> None:
        """Many errors may only mean unfamiliar examples. It is drift if a model fitted to them too still errs."""
        recent, errors = self._sample.latest(self._drift.since), self._drift.errors
        known = {id(item) for item in recent}
        items = [*(item for item in self._working_set() if id(item) not in known), *recent]
        try:
            model = self._trainer.fit(items, self._quick_method())
            is_change = 2 * sum(bool(it.is_wrong) for it in self._trainer.scorer(model, items)(recent)) >= errors
        except ConceptError:
            is_change = True
        if is_change:
            self._record_drift(len(recent))
            self._drift = DriftDetector()
            if self._forgets:
                self._fitted_at = 0
        else:
            self._drift.accept()
            self._work_with(model, items)

    def _record_drift(self, since: int) -> None:
        self.changes.append(first := self.seen - since + 1)
        what = "the examples before that are dropped" if self._forgets else "with --forget, the model would follow it"
        self._tell(f"The concept seems to have changed, at about example {first:,}; {what}.")
        if self._forgets:
            self._sample = self._sample.restarted_with(self._sample.latest(since))


def _name(item: Item) -> str:
    return f"{item.file}:{item.line}" if isinstance(item, RawRow) else item.name
