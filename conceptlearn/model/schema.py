"""`Intake`: the part of a model that puts new examples and rows into its own words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.table import Nominal, Table
from conceptlearn.core.terms import IT
from conceptlearn.formats.in_memory import as_dataset, dataset_of_table, parts_of
from conceptlearn.formats.rdf.names import with_known_names
from conceptlearn.formats.schema import TableSchema, fit_to_schema, with_shared_spellings
from conceptlearn.formats.spellings import Spellings, matched_names
from conceptlearn.formats.target_selection import check_learnable, target_of, with_target
from conceptlearn.language.values import check_values
from conceptlearn.model.store import Keeper

_ROWS_AHEAD = 2048


class Intake(Keeper):
    def __init__(self, memory: int | None = None) -> None:
        super().__init__(memory)
        self._ahead: tuple[Table, int, list[Example]] | None = None
        """The table being observed, and a run of its rows from the given one on."""

    def _saved(self, kept: Sequence[Example]) -> Dataset:
        """Without examples to show them, the model lists the names that it has seen in the columns that it tests."""
        saved = super()._saved(kept)
        lists = {name: it for concept in self._targets for name, it in self._value_lists(concept).items()}
        if kept or not lists:
            return saved
        notations = saved.vocabulary.notations
        for name, it in lists.items():
            lists[name] = replace(notations.get(name, it), values=it.values, more=it.more)
        vocabulary = replace(saved.vocabulary, notations={**notations, **lists})
        return replace(saved, background=replace(saved.background, vocabulary=vocabulary))

    def _joined(self, background: Background, examples: Sequence[Example]) -> Background:
        joined = self._background.joined(background)
        if not isinstance(examples, Table):
            check_values(examples, joined.vocabulary)
        if joined.vocabulary.attributes != self.vocabulary.attributes:
            check_values(self.examples, joined.vocabulary)
        return joined

    def _to_learn_from(self, data: Dataset, target: str | None, positive: str | None) -> list[Dataset]:
        parts = parts_of(data)
        others = [part for part in parts if isinstance(part, Dataset)]
        columns = [name for part in parts if isinstance(part, Table) for name in part.cells]
        if target not in columns and any(target in part.concepts for part in others):
            return others
        aimed = [
            with_shared_spellings(self._aimed(it, target, positive)) if isinstance(it, Table) else it for it in parts
        ]
        for table in aimed:
            if isinstance(table, Table):
                check_learnable(table, is_chosen=target is not None or table.concept in self._learners)
        return [dataset_of_table(it) if isinstance(it, Table) else it for it in aimed]

    def _aimed(self, rows: Table, target: str | None, positive: str | None) -> Table:
        """The rows aimed as is asked, or as the model's earlier rows were."""
        concept = self._concept_of(rows) if target is None else matched_names([target], self.concepts)[target]
        known = self._targets.get(concept or "")
        if known is None and target is None:
            concept = next((name for name in self._learners if name in rows.cells), None)
        if concept not in self._learners:
            return rows if target is None and positive is None else with_target(rows, target or rows.concept, positive)
        if known and positive is not None and Spellings(known.classes).of(positive, positive) != known.positive:
            raise InputError(f"the model's positive class is '{known.positive}', so it cannot be '{positive}'")
        if known is None:
            rows = with_target(rows, concept, positive)
        seen, needed = self._values_seen(), self._seen if known else ()
        table = fit_to_schema(rows, TableSchema(concept, known, self.vocabulary, seen, needed, is_learning=True))
        if table.outcome is None:
            raise InputError(f"the table has no column '{concept}' to learn from", table.places.of(0))
        return table if known else table.aimed(concept, rows.outcome, rows.positive)

    def _as_given(self, example: Example) -> tuple[Example, Sequence[Example]]:
        """The example in the model's own words: alone, and as a lesson."""
        given: Sequence[Example] = [example]
        if example.origin:
            given = table = self._aimed(example.origin[0].take([example.origin[1]]), None, None)
            if table.outcome is None or table.outcome.unknown.all():
                raise InputError(f"{example.name} has no label, so nothing can be learned from it", example.place)
        elif example.background.vocabulary.iris:
            given = with_known_names(as_dataset(given), self.vocabulary, [example.concept]).examples
        return given[0], given

    def _row_ahead(self, table: Table, row: int) -> Example | None:
        """Rows are most often observed in order, so they are put in the model's words many at a time.

        A run that brings anything new, such as a class or a bad cell, is left to be taken row by row.
        """
        if self._ahead is None or self._ahead[0] is not table or not 0 <= row - self._ahead[1] < _ROWS_AHEAD:
            is_next = self._ahead is not None and self._ahead[0] is table and row - self._ahead[1] == _ROWS_AHEAD
            self._ahead = table, row if is_next else row + 1 - _ROWS_AHEAD, []
            if is_next:
                self._ahead = table, row, self._familiar(table[row : row + _ROWS_AHEAD])
        _, first, rows = self._ahead
        return rows[row - first] if row - first < len(rows) else None

    def _familiar(self, rows: Table) -> list[Example]:
        with suppress(InputError):
            aimed = self._aimed(rows, None, None)
            learner, known = self._learners.get(aimed.concept), self._targets.get(aimed.concept)
            is_known = known is not None and aimed.outcome is not None and not aimed.outcome.unknown.any()
            if (
                learner
                and is_known
                and target_of(aimed, known) == known
                and self._joined(aimed.background, aimed) is self._background
            ):
                self._remember(aimed.concept, aimed)
                return list(aimed)
        return []

    def _remember(self, concept: str, examples: Iterable[Example]) -> None:
        """Note the spellings in a table model's examples."""
        if isinstance(examples, Table):
            for name, column in examples.columns.items():
                present = compress(column.values, column.counts.tolist()) if isinstance(column, Nominal) else ()
                self._seen.setdefault(name, set()).update(present)
            return
        dated = {name for name, domain in self.vocabulary.attributes.items() if domain.type == "date"}
        for example in examples if concept in self._targets else ():
            for name, args in example.facts:
                if len(args) == 2 and args[0] == IT:
                    is_name = isinstance(args[1], str) and name not in dated
                    self._seen.setdefault(name, set()).update(args[1:] if is_name else ())
