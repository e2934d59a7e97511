"""`Trainer`: how data reaches a model's concepts, as whole lessons, one example at a time, or as second thoughts."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import ConceptError, InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.formats.in_memory import start_of
from conceptlearn.formats.rdf.names import with_known_names
from conceptlearn.formats.rdf.target_class import with_target_class
from conceptlearn.formats.target_selection import target_of
from conceptlearn.model.concept import ConceptModel
from conceptlearn.model.contrast import can_borrow
from conceptlearn.model.prediction import Predictor
from conceptlearn.model.relabelling import relabelled
from conceptlearn.model.results import (
    check_result,
    check_timed_out_result,
    notes_on_background,
    notes_on_blocks,
    notes_on_table,
)
from conceptlearn.model.schema import Schema
from conceptlearn.model.selection import MethodSelector
from conceptlearn.model.tasks import Lesson, lessons_of, positives_of, still_to_ignore, without_ignored
from conceptlearn.parallel import is_parallel, parallel_map
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

_EXAMPLES_WORTH_A_PROCESS = 2000

_Positives = dict[str, list[Example]]
_Learned = tuple[ConceptModel, list[str], list[str]]
"""A concept that was learned in another process, the notes on its method, and the limits that its search met."""


class Trainer:
    def __init__(self, selector: MethodSelector, schema: Schema, predictor: Predictor) -> None:
        self._selector, self._schema, self._predictor = selector, schema, predictor
        self._definitions, self._retention, self._notes = selector.definitions, selector.retention, selector.notes
        self._asks: list[Sequence[Example]] = []
        self._answered: set[Example] = set()
        self._passed_over: _Positives = {}
        """The positives of the concepts that a target left unlearned, from which negatives can still be borrowed."""

    @property
    def questions(self) -> Sequence[Example]:
        if len(self._asks) == 1 and not self._answered:
            return self._asks[0]
        return [ask for asks in self._asks for ask in asks if _content(ask) not in self._answered]

    def learn(
        self,
        data: Dataset,
        target: str | None,
        positive: str | None,
        ignore: Sequence[str],
        budget: Budget,
        trace: bool,
    ) -> None:
        definitions, schema = self._definitions, self._schema
        if data.vocabulary.iris:
            data, target = with_target_class(data, target)
            data = with_known_names(data, definitions.vocabulary, [*definitions.names, *data.concepts])
        if target is not None and self._is_advice(data, target):
            background = schema.joined(data.background, [])
            (concept := self._selector.first_choice(target, [], background)).take_advice()
            return self._adopt(concept, background, [])
        parts = schema.for_learning(data, target, positive)
        ignore = [*ignore, *still_to_ignore(parts, schema.ignored)]
        parts = without_ignored(parts, ignore)
        tables = [part.examples for part in parts if isinstance(part.examples, Table)]
        if positive is not None and not tables:
            raise InputError("--positive names a class of a table, but there is no table", start_of(data))
        lessons = lessons_of(parts, tables[0].concept if tables and target is not None else target)
        self._notes += notes_on_blocks(data, definitions.names)
        waiting = self._passed_over | positives_of(parts)
        ready = {} if budget.is_timed else self._learn_in_parallel(lessons, trace)
        for lesson in lessons:
            if lesson.labelled:
                waiting.pop(lesson.concept, None)
                self._learn_lesson(lesson, ready.get(lesson.concept), waiting, budget, trace)
            if lesson.unlabelled and lesson.concept in definitions.learned:
                self._asks.append(lesson.unlabelled)
        self._passed_over = waiting
        taught = {lesson.concept for lesson in lessons if lesson.labelled}
        for concept in definitions.learned.values():
            if concept.name not in taught and self._contrast(concept, waiting, budget):
                self._notes += concept.new_notes()
        schema.ignored |= dict.fromkeys(ignore)
        if ignore and data.background.individuals:
            definitions.background = schema.joined(data.background, [])  # the axioms on what was ignored still hold
        if tables and not ignore:
            self._predictor.cache_parts(data, parts)

    def observe(self, example: Example) -> Sequence[Step]:
        definitions = self._definitions
        if example.origin and (row := self._schema.row_ahead(*example.origin)):
            example, concept = row, definitions.learned[row.concept]
            steps = concept.observe(row, concept.task.background)
            definitions.changed()
        else:
            given = self._schema.for_observing(example)
            example = given[0]
            background = self._schema.joined(example.background, given)
            lesson = given if example.label is None else [example]
            self._take_up_method(example.concept)
            concept = self._selector.first_choice(example.concept, lesson, background)
            steps = concept.observe(example, definitions.background_for(example.concept, background))
            self._adopt(concept, background, given)
        self._retention.after_example(concept)
        self._contrast_all()
        if self._asks:
            self._answered.add(_content(example))
        return steps

    def retract(self, name: str) -> None:
        holders = self._holding(name)
        self._retention.lessons.clear()
        self._definitions.changed()
        for concept, examples in holders.items():
            concept.retract(examples)
        self._contrast_all()

    def relabel(self, name: str, label: bool | str | float) -> None:
        changed = {}
        for concept in self._holding(name):
            examples, changed[concept.name] = relabelled(concept, name, label), concept.blank()
            changed[concept.name].learn(examples, concept.task.background, Budget(), trace=False)
        self._definitions.learned |= changed
        self._retention.lessons.clear()
        self._definitions.changed()
        self._contrast_all()

    def _take_up_method(self, name: str) -> None:
        """A hand-written concept passes to the model's method and options with its first example."""
        concept = self._definitions.learned.get(name)
        if concept and self._selector.method and concept.task.given and not len(concept.store):
            self._definitions.learned[name] = self._selector.resumed(concept)

    def _contrast_all(self) -> None:
        for concept in self._definitions.learned.values():
            self._contrast(concept, self._passed_over)

    def _contrast(self, concept: ConceptModel, waiting: _Positives, budget: Budget | None = None) -> bool:
        """Show the concept the other concepts' examples if it can borrow negatives, and say whether it did."""
        stores = [it.store for it in self._definitions.learned.values() if it is not concept and not it.task.target]
        others: list[Collection[Example]] = [it for name, it in waiting.items() if name != concept.name]
        if (stores or others) and can_borrow(concept.task, concept.latest):
            others += [store.distinct for store in stores]
            self._definitions.changed()
        else:
            others = []
        concept.contrast_with(others, budget)
        return bool(others)

    def _learn_lesson(
        self, lesson: Lesson, ready: _Learned | None, waiting: _Positives, budget: Budget, trace: bool
    ) -> None:
        name, examples = lesson.concept, lesson.labelled
        background, is_new = self._schema.joined(lesson.background, examples), name not in self._definitions.learned
        self._notes += notes_on_table(lesson)
        if not is_new:
            self._take_up_method(name)
            self._definitions.learned[name].contrast_with(())
        if ready and self._definitions.background_for(name, background) is background:
            concept, notes, limits = ready
            self._notes += notes
            budget.limits += limits
        else:
            concept = self._selector.learn(name, examples, background, budget, trace)
        self._contrast(concept, waiting, budget)
        self._notes += notes_on_background(lesson, concept.learner)
        if is_new and not budget.ran_out:
            self._notes += check_result(lesson, concept, is_picked=self._selector.method is None)
        elif is_new and not budget.was_interrupted:
            check_timed_out_result(concept.hypothesis)
        self._adopt(concept, background, examples)
        self._retention.after_lesson(concept, examples, is_new)

    def _learn_in_parallel(self, lessons: Sequence[Lesson], trace: bool) -> dict[str, _Learned | None]:
        """New concepts without arguments, each on a core of its own. One that may use an earlier is learned again."""
        apart, jobs = [it for it in lessons if it.labelled and not it.labelled[0].args], self._selector.jobs
        names = {lesson.concept for lesson in apart}
        if self._definitions.learned or not len(names) == len(apart) > 1 or not is_parallel(jobs):
            return {}
        is_large = sum(len(lesson.labelled) for lesson in apart) > _EXAMPLES_WORTH_A_PROCESS
        results = parallel_map(_learn_alone, (self._selector, self._schema, trace), apart, jobs, is_large=is_large)
        return {lesson.concept: result for lesson, result in zip(apart, results, strict=True)}

    def _is_advice(self, data: Dataset, target: str) -> bool:
        """Whether the target has rules to unfold, and no labelled example."""
        has_rules = any(rule.name == target for rule in (*data.background.rules, *self._definitions.background.rules))
        return has_rules and not data.has_rows and all(e.label is None or e.concept != target for e in data.examples)

    def _adopt(self, concept: ConceptModel, background: Background, examples: Sequence[Example]) -> None:
        definitions, name = self._definitions, concept.name
        definitions.learned[name], definitions.background = concept, background
        definitions.changed()
        self._notes += concept.new_notes()
        if isinstance(examples, Table):
            definitions.targets[name] = target_of(examples, definitions.targets.get(name))
            concept.set_target(definitions.targets[name])
        self._schema.remember(name, examples)

    def _holding(self, name: str) -> dict[ConceptModel, list[Example]]:
        """The examples of this name, by the concept that keeps or has refused them."""
        held = {it: [*it.task.examples, *it.refused] for it in self._definitions.learned.values()}
        names = [example.name for examples in held.values() for example in examples]
        if name not in names:
            hint = did_you_mean(name, names) if names else "; it keeps none unless it is learned with --memory"
            raise InputError(f"the model keeps no example called '{name}'{hint}")
        return {it: named for it, examples in held.items() if (named := [e for e in examples if e.name == name])}


def _learn_alone(shared: tuple[MethodSelector, Schema, bool], lesson: Lesson) -> _Learned | None:
    """An error is left to be raised in the lesson's own turn."""
    selector, schema, trace = shared
    selector, budget = replace(selector, notes=[]), Budget()
    with suppress(ConceptError):
        background = schema.joined(lesson.background, lesson.labelled)
        return selector.learn(lesson.concept, lesson.labelled, background, budget, trace), selector.notes, budget.limits
    return None


def _content(example: Example) -> Example:
    """What a question and its answer share."""
    return Example(example.concept, None, example.facts, example.args)
