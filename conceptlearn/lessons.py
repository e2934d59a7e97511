"""Sorting data into what a learner is given: one concept's labelled examples, and its open questions."""

from collections.abc import Sequence
from typing import NamedTuple

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.table import NO_LABEL, Table
from conceptlearn.formats.aiming import no_positive
from conceptlearn.formats.memory import start_of


class Lesson(NamedTuple):
    concept: str
    labelled: Sequence[Example]
    unlabelled: Sequence[Example]
    background: Background


def lessons_of(parts: Sequence[Dataset], target: str | None) -> list[Lesson]:
    """The lessons on the `target` concept, or on every concept. A table stays a table."""
    concepts = list(dict.fromkeys(concept for part in parts for concept in part.concepts))
    ruled = [rule.name for part in parts for rule in part.background.rules]
    if target is not None and target not in concepts:
        hint = (
            did_you_mean(target, [*concepts, *ruled]) or f"; there are examples of {', '.join(concepts) or 'nothing'}"
        )
        raise InputError(f"there are no examples of '{target}'{hint}", start_of(parts[0]))
    lessons = [_lesson(part, concept) for part in parts for concept in part.concepts if target in (None, concept)]
    if not any(lesson.labelled for lesson in lessons):
        message = "there are no examples to learn from: write some that start with `positive` or `negative`"
        message += f", or unfold a concept's rules with --target, as in --target {ruled[0]}" if ruled else ""
        raise InputError(message, start_of(parts[0]))
    return sorted(lessons, key=lambda lesson: not lesson.labelled)


def _lesson(data: Dataset, concept: str) -> Lesson:
    table = data.examples
    if not isinstance(table, Table):
        examples = [example for example in data.examples if example.concept == concept]
        labelled = [example for example in examples if example.label is not None]
        return Lesson(concept, labelled, [example for example in examples if example.label is None], data.background)
    known = table.labels != NO_LABEL
    if not known.any():
        raise no_positive(table)
    if known.all():
        return Lesson(concept, table, (), data.background)
    return Lesson(concept, table.take(known), table.take((~known).nonzero()[0]), data.background)


def notes_on(lesson: Lesson) -> list[str]:
    """What of a table is not learned from."""
    table = lesson.labelled
    if not isinstance(table, Table):
        return []
    notes = [f"The column '{name}' is left out: {why}." for name, why in table.left_out.items()]
    if count := len(lesson.unlabelled):
        rows = "1 row has no label and is" if count == 1 else f"{count:,} rows have no label and are"
        notes.append(f"{rows} not learned from; the first is {lesson.unlabelled[0].name}.")
    return notes
