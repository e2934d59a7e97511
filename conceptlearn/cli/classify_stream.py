"""Classifying standard input a batch at a time, with the answers that reading it whole would give.

Some things are inferred from all the input: a table's columns and decimal mark, and whether any example is of the
model's concepts. So each batch is read together with a few earlier examples.
"""

import gc
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import cast

import conceptlearn as cl
from conceptlearn.cli.output import note
from conceptlearn.core.background import Background
from conceptlearn.core.notation import Notation
from conceptlearn.core.table import Table
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.notations import read_one_way
from conceptlearn.formats.spellings import matched_names
from conceptlearn.formats.streaming import RawRow, arriving, batches, table_from

_OPENING_ROWS = 200
_MAX_HELD = 1000
"""Examples of other concepts at the start, before the input is taken to be meant for another model."""

Answer = Callable[[cl.Dataset, int], None]
"""Prints the verdicts of a data set, skipping the given number of examples at its start."""


def answer_as_they_arrive(model: cl.Model, beside: cl.Dataset, how: Conventions, answer: Answer) -> None:
    scenes, rows = _SceneBatches(model, answer), _RowBatches(model, beside.background, how, answer)
    for batch in batches(arriving(sys.stdin.buffer), how, beside, model.vocabulary, warn=note):
        if isinstance(batch, list):
            rows.take(batch)
        else:
            scenes.take(batch)
        gc.collect(0)  # the command collects rarely, and wording a reason leaves cycles
    scenes.finish()
    rows.finish()


class _SceneBatches:
    def __init__(self, model: cl.Model, answer: Answer) -> None:
        self._model, self._answer = model, answer
        self._held = cl.Dataset()
        self._defined: cl.Example | None = None
        """An example of something that the model defines."""
        self._last_signature: object = None
        self._has_warned = False

    def take(self, batch: cl.Dataset) -> None:
        note(*batch.warnings)
        self._warn_of_late_background(batch.background)
        data = self._model.posed(replace(batch, examples=(*self._held, *batch)))
        self._held = cl.Dataset()
        if not data.examples:
            return
        own = set(self._model.concepts).intersection(data.concepts)
        if self._defined and not own:
            return self._answer(replace(data, examples=(self._defined, *data)), 1)
        try:
            self._answer(data, 0)
        except cl.InputError:
            if own or len(data) > _MAX_HELD:
                raise
            self._held = data
        else:
            self._defined = replace(next(e for e in data if e.concept in own or not own), label=None)

    def finish(self) -> None:
        if self._held.examples:
            self._answer(self._held, 0)

    def _warn_of_late_background(self, background: Background) -> None:
        signature = replace(background.vocabulary, attributes={}), len(background.world), len(background.rules)
        if self._defined and signature != self._last_signature and not self._has_warned:
            note("<stdin>: warning: declarations, rules and facts count only for the examples that follow them")
            self._has_warned = True
        self._last_signature = signature


class _RowBatches:
    def __init__(self, model: cl.Model, declared: Background, how: Conventions, answer: Answer) -> None:
        self._model, self._declared, self._how, self._answer = model, declared, how, answer
        self._earlier: list[RawRow] = []
        """The opening rows, and the first to have each of the model's columns."""
        self._unseen = dict.fromkeys([*model.vocabulary.attributes, *model.concepts])
        self._warned: set[str] = set()
        self._notations: Mapping[str, Notation] = {}
        """How the earlier rows were written."""

    def take(self, rows: list[RawRow]) -> None:
        try:
            self._answer_all(rows)
        except cl.InputError as error:
            place = error.problems[0].place
            if 0 < len(good := [row for row in rows if place and row.line < place.line]) < len(rows):
                self.take(good)
            raise

    def finish(self) -> None:
        if self._earlier:
            self._model.missing_links(self._typed(self._earlier))  # refuses a table without a column that is needed

    def _answer_all(self, rows: list[RawRow]) -> None:
        kept, unseen = self._worth_keeping(rows)
        before = self._earlier
        # A key that no line has had so far may yet come.
        if self._how.format == "jsonl" and (awaited := [name for name in unseen if name not in self._model.concepts]):
            before = [*before, RawRow(rows[0].file, 0, tuple(awaited), (None,) * len(awaited))]
        data = self._typed([*before, *rows])
        self._notations = read_one_way(self._notations, cast(Table, data.examples).notations)
        for warning in data.warnings if len(self._earlier) < _OPENING_ROWS else ():
            if warning.message not in self._warned:
                self._warned.add(warning.message)
                note(warning)
        self._answer(replace(data, examples=data.examples[len(before) :]), 0)
        self._earlier, self._unseen = self._earlier + kept, unseen

    def _worth_keeping(self, rows: list[RawRow]) -> tuple[list[RawRow], dict[str, None]]:
        kept, unseen = rows[: max(0, _OPENING_ROWS - len(self._earlier))], self._unseen
        for row in _one_of_each_shape(rows):
            if shown := unseen.keys() & matched_names(row.names, unseen).values():
                unseen = {name: None for name in unseen if name not in shown}
                if row not in kept:
                    kept.append(row)
        return kept, unseen

    def _typed(self, rows: list[RawRow]) -> cl.Dataset:
        """A decimal mark or an order of dates that earlier rows have shown holds for later ones too."""
        known = self._model.vocabulary
        notations = dict(known.notations)
        for name, shown in self._notations.items():
            learned = notations.get(name, Notation())
            decimal = shown.decimal if shown.decimal in ("point", "comma") else learned.decimal
            notations[name] = replace(learned, decimal=decimal, dates=shown.dates or learned.dates)
        return table_from(rows, self._declared, replace(known, notations=notations), self._how)


def _one_of_each_shape(rows: Iterable[RawRow]) -> Iterable[RawRow]:
    return {row.names: row for row in rows}.values()
