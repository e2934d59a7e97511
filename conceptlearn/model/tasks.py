"""Sorting data into what a learner is given: one concept's labelled examples, and its open questions."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.formats.in_memory import dataset_of_table, start_of
from conceptlearn.formats.rdf.target_class import ignored_names, without_names
from conceptlearn.formats.spellings import matched_names, spell_list
from conceptlearn.formats.target_selection import no_positive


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


def positives_of(parts: Sequence[Dataset]) -> dict[str, list[Example]]:
    """The positive scenes of each concept."""
    found: dict[str, list[Example]] = {}
    for example in (it for part in parts if not part.has_rows for it in part if it.label):
        found.setdefault(example.concept, []).append(example)
    return found


def _lesson(data: Dataset, concept: str) -> Lesson:
    table = data.examples
    if not isinstance(table, Table):
        examples = [example for example in data.examples if example.concept == concept]
        labelled = [example for example in examples if example.label is not None]
        return Lesson(concept, labelled, [example for example in examples if example.label is None], data.background)
    known = np.zeros(len(table), bool) if table.outcome is None else ~table.outcome.unknown
    if not known.any():
        raise no_positive(table)
    if known.all():
        return Lesson(concept, table, (), data.background)
    return Lesson(concept, table.take(known), table.take((~known).nonzero()[0]), data.background)


def without_ignored(parts: Sequence[Dataset], names: Collection[str]) -> list[Dataset]:
    """The data without these columns, attributes, kinds or links."""
    if not names:
        return list(parts)
    if len(parts) == 1 and (data := parts[0]).background.individuals:
        background = without_names(data.background, ignored_names(data.background, names))
        return [replace(data, examples=[replace(e, background=background) for e in data], background=background)]
    known = dict.fromkeys(name for part in parts for name in _predicates(part))
    matched = matched_names(names, known).values()
    for name in matched:
        if any(name in part.concepts for part in parts):
            raise InputError(f"'{name}' is the target, so it cannot be ignored; name another with --target")
        if name not in known:
            hint = did_you_mean(name, known) or f"; the data has {spell_list(known)}"
            raise InputError(f"there is no '{name}' to ignore{hint}", start_of(parts[0]))
    return [_without(part, set(matched)) for part in parts]


def still_to_ignore(parts: Sequence[Dataset], earlier: Collection[str]) -> list[str]:
    """Of the names that a model was told to ignore before, those that these parts have too."""
    if not earlier:
        return []
    known = {name for part in parts for name in _predicates(part)}.difference(*(part.concepts for part in parts))
    return [name for name, own in matched_names(earlier, known).items() if own in known]


def _predicates(data: Dataset) -> list[str]:
    shared = [*(fact.link for fact in data.background.world), *(rule.name for rule in data.background.rules)]
    if isinstance(data.examples, Table):
        return [*data.examples.cells, *shared]
    return [*(fact.link for example in data.examples for fact in example.facts), *shared]


def _without(data: Dataset, names: set[str]) -> Dataset:
    table = data.examples
    before = table.declared if isinstance(table, Table) else data.background
    world = tuple(fact for fact in before.world if fact.link not in names)
    background = replace(before, world=world, rules=tuple(rule for rule in before.rules if rule.name not in names))
    if isinstance(table, Table):
        left_out = {**table.left_out, **{name: "it is ignored" for name in table.cells if name in names}}
        table = replace(table, left_out=left_out, declared=background)
        return dataset_of_table(table.aimed(table.concept, table.outcome, table.positive))
    examples = [
        replace(e, facts=tuple(fact for fact in e.facts if fact.link not in names), background=background)
        for e in data.examples
    ]
    return replace(data, examples=examples, background=background)
