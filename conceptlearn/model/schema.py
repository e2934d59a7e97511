"""`Schema`: what a model knows of its data's columns and names, by which it puts new data into its own words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import predicates
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Formula
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.notation import Notation
from conceptlearn.core.table import Nominal, Table
from conceptlearn.core.terms import IT, Term
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.formats.in_memory import as_dataset, dataset_of_table, parts_of
from conceptlearn.formats.rdf.names import with_known_names
from conceptlearn.formats.schema import TableSchema, fit_to_schema, mentioned_values, with_shared_spellings
from conceptlearn.formats.spellings import Spellings, confusable, matched_names, spell_list
from conceptlearn.formats.target_selection import check_learnable, start_of_table, target_of, with_target
from conceptlearn.language.values import check_values
from conceptlearn.model.definitions import Definitions

MAX_VALUES_LISTED = 1000
"""A model does not list the names of a column that had more, and so cannot say of a value there that it is new."""
FEW_VALUES, MIN_ROWS_A_VALUE = 12, 3
"""Nor does it list more than a few names that seldom recur, since those may identify rows."""

_ROWS_AHEAD = 2048


class Schema:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self.columns: dict[str, set[Term]] = {}
        """Each column that was learned from, with its names as they were spelled there."""
        self.ignored: dict[str, None] = {}
        self._cached: tuple[object, TableSchema] | None = None
        """A revision and a concept, and what that expects of a table."""
        self._ahead: tuple[Table, int, list[Example]] | None = None
        """The table being observed, and a run of its rows from the given one on."""

    def joined(self, background: Background, examples: Sequence[Example]) -> Background:
        """The model's background with one more. Refuses examples, new or kept, that break its declarations."""
        definitions = self._definitions
        joined = definitions.background.joined(background)
        if not isinstance(examples, Table):
            check_values(examples, joined.vocabulary)
        if joined.vocabulary.attributes != definitions.vocabulary.attributes:
            check_values([it for own in definitions.learned.values() for it in own.store.distinct], joined.vocabulary)
        return joined

    def remember(self, concept: str, examples: Iterable[Example]) -> None:
        """Note the spellings in a table model's examples."""
        if isinstance(examples, Table):
            for name, column in examples.columns.items():
                present = compress(column.values, column.counts.tolist()) if isinstance(column, Nominal) else ()
                self.columns.setdefault(name, set()).update(present)
        elif concept in self._definitions.targets:
            dated = {name for name, domain in self._definitions.vocabulary.attributes.items() if domain.type == "date"}
            for name, args in (fact for example in examples for fact in example.facts):
                if len(args) == 2 and args[0] == IT:
                    is_name = isinstance(args[1], str) and name not in dated
                    self.columns.setdefault(name, set()).update(args[1:] if is_name else ())

    def for_prediction(self, table: Table) -> Table:
        """The table with the model's names, types and target."""
        concept = self._concept_of(table)
        return table if concept is None else fit_to_schema(table, self._table_schema(concept))

    def known_names(self, data: Dataset) -> dict[str, set[Term]]:
        """For a table, all the names that the model knows in each column of which it has a whole list."""
        if not isinstance(table := data.examples, Table) or table.concept not in self._definitions.names:
            return {}
        expected, kinds = self._table_schema(table.concept), self._definitions.vocabulary.kinds
        return {name: {*expected.values[name], *kinds} for name in sorted(expected.complete)}

    def for_learning(self, data: Dataset, target: str | None, positive: str | None) -> list[Dataset]:
        """The parts of the data, each table with the target that is asked for, or else with the model's."""
        parts = parts_of(data)
        others = [part for part in parts if isinstance(part, Dataset)]
        columns = [name for part in parts if isinstance(part, Table) for name in part.cells]
        if target not in columns and any(target in part.concepts for part in others):
            return others
        parts = [
            with_shared_spellings(self._with_target(it, target, positive)) if isinstance(it, Table) else it
            for it in parts
        ]
        for table in parts:
            if isinstance(table, Table):
                check_learnable(table, is_chosen=target is not None or table.concept in self._definitions.learned)
        return [dataset_of_table(it) if isinstance(it, Table) else it for it in parts]

    def for_observing(self, example: Example) -> Sequence[Example]:
        """The example in the model's own words. A row comes as a table of one row."""
        if example.origin:
            table = self._with_target(example.origin[0].take([example.origin[1]]), None, None)
            if table.outcome is None or table.outcome.unknown.all():
                raise InputError(f"{example.name} has no label, so nothing can be learned from it", example.place)
            return table
        if example.background.vocabulary.iris:
            return with_known_names(as_dataset([example]), self._definitions.vocabulary, [example.concept]).examples
        return [example]

    def row_ahead(self, table: Table, row: int) -> Example | None:
        """The fast path of `for_observing`. Rows are most often observed in order, so many are converted at a time.

        A run that brings anything new, such as a class or a bad cell, is left to be taken row by row.
        """
        if self._ahead is None or self._ahead[0] is not table or not 0 <= row - self._ahead[1] < _ROWS_AHEAD:
            if self._ahead is not None and self._ahead[0] is table and row - self._ahead[1] == _ROWS_AHEAD:
                self._ahead = table, row, self._familiar(table[row : row + _ROWS_AHEAD])
            else:
                self._ahead = table, row + 1 - _ROWS_AHEAD, []
        _, first, rows = self._ahead
        return rows[row - first] if row - first < len(rows) else None

    def saved_vocabulary(self, has_examples: bool) -> Vocabulary:
        """Without the values of ignored attributes and, unless examples show them, with those of tested columns."""
        vocabulary = self._definitions.vocabulary
        attributes, notations = dict(vocabulary.attributes), dict(vocabulary.notations)
        if self.ignored:
            ignored = set(matched_names(self.ignored, {*attributes, *notations}).values())
            ignored -= set(predicates(self._definitions.all_conditions))
            attributes |= {name: AttributeDomain() for name in attributes if name in ignored}
            notations = {name: it for name, it in notations.items() if name not in ignored}
        for concept in () if has_examples else self._definitions.targets:
            for name, it in self._value_lists(concept, mentioned_values(self._definitions.conditions(concept))).items():
                notations[name] = replace(notations.get(name, it), values=it.values, more=it.more)
        return replace(vocabulary, attributes=attributes, notations=notations)

    def _concept_of(self, table: Table) -> str | None:
        names = self._definitions.names
        concepts = [name for name in names if name in self._definitions.targets] or names
        if len(concepts) < 2:
            return next(iter(concepts), None)
        columns = [name for name in matched_names(table.cells, concepts).values() if name in concepts]
        if not columns:
            advice = "give the table a column named after the one to predict"
            raise InputError(f"the model defines {spell_list(concepts)}; {advice}", start_of_table(table))
        return columns[-1]

    def _table_schema(self, concept: str) -> TableSchema:
        definitions = self._definitions
        if self._cached is not None and self._cached[0] == (definitions.revision, concept):
            return self._cached[1]
        tested = mentioned_values(definitions.conditions(concept))
        for leaf in (leaf for it in definitions.hypothesis(concept).statements.decisions for leaf in it.outcomes):
            if isinstance(leaf.value, Formula):
                tested |= {addend.attribute: {0} for addend in leaf.value.addends if addend.attribute not in tested}
        needed = tested.keys() - {rule.name for rule in definitions.background.rules}
        seen = self._values_seen()
        values = seen | {name: named | seen.get(name, set()) for name, named in tested.items()}
        complete = {name for name, notation in self._value_lists(concept, tested).items() if not notation.more}
        schema = TableSchema(concept, definitions.target(concept), definitions.vocabulary, values, needed, complete)
        self._cached = (definitions.revision, concept), schema
        return schema

    def _values_seen(self) -> dict[str, set[Term]]:
        """The names of each column, from the examples and from the lists of a saved model."""
        saved = {name: it.values for name, it in self._definitions.vocabulary.notations.items() if it.values}
        return self.columns | {name: {*values, *self.columns.get(name, ())} for name, values in saved.items()}

    def _value_lists(self, concept: str, tested: Mapping[str, set[Term]]) -> dict[str, Notation]:
        """For each column that is tested for a name, the names seen. Of very many, only those like the tested ones."""
        vocabulary, learned = self._definitions.vocabulary, self._definitions.learned.get(concept)
        limit = min(MAX_VALUES_LISTED, max(FEW_VALUES, len(learned.store) // MIN_ROWS_A_VALUE if learned else 0))
        uses_every_name = learned is not None and learned.learner.tags.needs_all_examples
        lists, seen = {}, self._values_seen()
        for name, named in tested.items():
            own = {value for value in named if isinstance(value, str)}
            values = {value for value in seen.get(name, ()) if isinstance(value, str)}
            if (own or uses_every_name) and values and name not in vocabulary.listed:
                saved = vocabulary.notations.get(name, Notation())
                shown = values if len(values) <= max(limit, len(saved.values)) else confusable(values, own)
                lists[name] = Notation(values=tuple(sorted(shown)), more=max(saved.more, len(values) - len(shown)))
        return lists

    def _with_target(self, rows: Table, target: str | None, positive: str | None) -> Table:
        definitions = self._definitions
        concept = self._concept_of(rows) if target is None else matched_names([target], definitions.names)[target]
        known = definitions.targets.get(concept or "")
        if known is None and target is None:
            concept = next((name for name in definitions.learned if name in rows.cells), None)
        if concept not in definitions.learned:
            return rows if target is None and positive is None else with_target(rows, target or rows.concept, positive)
        if known and positive is not None and Spellings(known.classes).of(positive, positive) != known.positive:
            raise InputError(f"the model's positive class is '{known.positive}', so it cannot be '{positive}'")
        if known is None:
            rows = with_target(rows, concept, positive)
        seen, needed = self._values_seen(), self.columns if known else ()
        table = fit_to_schema(rows, TableSchema(concept, known, definitions.vocabulary, seen, needed, is_learning=True))
        if table.outcome is None:
            raise InputError(f"the table has no column '{concept}' to learn from", table.places.of(0))
        return table if known else table.aimed(concept, rows.outcome, rows.positive)

    def _familiar(self, rows: Table) -> list[Example]:
        """The rows in the model's words, or none if any of them brings something new."""
        definitions = self._definitions
        with suppress(InputError):
            table = self._with_target(rows, None, None)
            known = definitions.targets.get(table.concept)
            is_labelled = table.outcome is not None and not table.outcome.unknown.any()
            is_alike = (
                table.concept in definitions.learned and known and is_labelled and target_of(table, known) == known
            )
            if is_alike and self.joined(table.background, table) is definitions.background:
                self.remember(table.concept, table)
                return list(table)
        return []
