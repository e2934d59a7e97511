"""Between a stream and its models. A stream keeps the examples itself, so it takes a model apart to go on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from conceptlearn.core.attribute_value import are_rows, restored_table, with_outcome
from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.formats.spellings import matched_names
from conceptlearn.formats.streaming import RawRow, rows_of
from conceptlearn.model.concept import ConceptModel
from conceptlearn.model.model import Model
from conceptlearn.model.store import ExampleCounts

Item: TypeAlias = Example | RawRow


class ModelParts(NamedTuple):
    """A model taken apart. `blank` has what cannot be learned again from its `items`, such as hand-written blocks."""

    blank: Model
    choices: dict[str, Any]
    background: Background
    items: list[Item]
    seen: int


def taken_apart(model: Model, method: str | None, choices: Mapping[str, Any]) -> ModelParts:
    blank, items, options = model.resumed(), list[Item](), dict[str, Any]()
    for name, concept in model.definitions.learned.items():
        learner, task = concept.learner, concept.task
        if not concept.is_whole:
            if not learner.tags.goes_on_without_examples:
                message = f"this {learner.method} model keeps no examples, so it cannot go on"
                raise InputError(f"{message}; learn {name} afresh with --memory N, or from a stream")
            continue
        kept = model.retention.with_repeats(concept)
        if task.target and len(kept) > 0 and are_rows(kept):
            items += rows_of(restored_table([*map(with_outcome, kept)], task.target, task.background))
        else:
            items += kept
        if method in (None, learner.method):
            options |= learner.settings
        del blank.definitions.learned[name]
        blank.definitions.targets.pop(name, None)
        if task.given:
            blank.definitions.learned[name] = ConceptModel(type(learner)(), name, task.background, given=task.given)
    blank.retention.counts.clear()
    if not blank.definitions.targets:
        blank.schema.columns.clear()
    methods = {concept.learner.method for concept in model.definitions.learned.values()}
    if method is None and len(methods) == 1 and not model.selector.is_picked:
        method = methods.pop()
    choices = {"method": method, **options, **choices}
    Model(**choices)  # for its errors, which should not wait for the stream's end
    seen = sum(counts.seen for counts in model.retention.counts.values())
    return ModelParts(blank, choices, model.definitions.background, items, seen if items else 0)


def can_start_over(model: Model, data: Dataset) -> bool:
    """Whether it keeps, by request, all that it was learned from, and more data is of the same sort."""
    is_alike = isinstance(data.examples, Table) if model.targets else not data.has_rows
    is_whole = all(concept.is_whole for concept in model.definitions.learned.values())
    return bool(model.memory) and is_whole and is_alike and not (data.vocabulary.iris or model.vocabulary.iris)


def trusts_labels(model: Model) -> bool:
    """Whether all its concepts are learned by one method, which fits every example."""
    learners = {type(concept.learner) for concept in model.definitions.learned.values()}
    return len(learners) == 1 and learners.pop().tags.trusts_labels


def columns_learned_from(model: Model, target: str | None, ignore: Sequence[str]) -> set[str]:
    """The columns that a table needs for the model to go on with it, the target among them."""
    if target is None or target not in model.targets:
        return set()
    ignored = matched_names([*ignore, *model.schema.ignored], model.schema.columns).values()
    return {target, *model.schema.columns}.difference(ignored)


def rested_on(model: Model, items: Sequence[Item]) -> list[Item]:
    """Those of the items that the conditions of a model of them rest on."""
    concepts = model.definitions.learned.values()
    examples = [kept[at] for it in concepts if (kept := it.task.examples) for at in it.pivotal()]
    names, same = {example.name for example in examples}, set(map(id, examples))
    return [it for it in items if (f"{it.file}:{it.line}" in names if isinstance(it, RawRow) else id(it) in same)]


def as_sample_of(model: Model, seen: int, is_picked: bool) -> Model:
    """Tell a model how many examples its own stand for."""
    sizes = {name: len(concept.store) for name, concept in model.definitions.learned.items()}
    model.selector.is_picked = is_picked
    if seen > (kept := sum(sizes.values())):
        model.retention.counts |= {
            name: ExampleCounts(seen * size // max(1, kept), size) for name, size in sizes.items()
        }
    return model
