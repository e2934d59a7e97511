"""Between a stream and its models. A stream keeps the examples itself, so only this module looks inside a model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from conceptlearn.core.attribute_value import are_rows, restored_table, with_outcome
from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.table import Table
from conceptlearn.formats.spellings import matched_names
from conceptlearn.formats.streaming import RawRow, rows_of
from conceptlearn.learners.base import Start
from conceptlearn.matching.arrays import Mask
from conceptlearn.model import Model
from conceptlearn.model.store import ExampleCounts
from conceptlearn.streams.reservoir import Item

_GO_ON_WITHOUT_EXAMPLES = ("perceptron", "explain")


class Heritage(NamedTuple):
    """A model taken apart. `blank` has what cannot be learned again from its `items`, such as hand-written blocks."""

    blank: Model
    choices: dict[str, Any]
    background: Background
    items: list[Item]
    seen: int


def taken_apart(model: Model, method: str | None, choices: Mapping[str, Any]) -> Heritage:
    blank, items, options = model.resumed(), list[Item](), dict[str, Any]()
    methods = {learner.method for learner in model._learners.values()}
    for concept, learner in model._learners.items():
        if not learner.is_whole:
            if learner.method not in _GO_ON_WITHOUT_EXAMPLES:
                message = f"this {learner.method} model keeps no examples, so it cannot go on"
                raise InputError(f"{message}; learn {concept} afresh with --memory N, or from a stream")
            continue
        kept = model._with_repeats(learner)
        is_table = learner.target is not None and len(kept) > 0 and are_rows(kept)
        own: list[Item] = [*kept]
        if is_table and learner.target:
            own = [*rows_of(restored_table([*map(with_outcome, kept)], learner.target, learner.background))]
        items += own
        options |= learner.chosen_by_user if method in (None, learner.method) else {}
        del blank._learners[concept]
        blank._targets.pop(concept, None)
        if learner.given:
            blank._learners[concept] = type(learner)(Start(concept, learner.background, learner.given))
    blank._seen, blank._tallies = blank._seen if blank._targets else {}, {}
    if method is None and len(methods) == 1 and not model._is_picked:
        method = methods.pop()
    choices = {"method": method, **options, **choices}
    Model(**choices)  # for its errors, which should not wait for the stream's end
    seen = sum(tally.seen for tally in model._tallies.values())
    return Heritage(blank, choices, model._background, items, seen if items else 0)


def can_start_over(model: Model, data: Dataset) -> bool:
    """Whether it keeps, by request, all that it was learned from, and more data is of the same sort."""
    is_alike = isinstance(data.examples, Table) if model.targets else not data.has_rows
    is_whole = all(learner.is_whole for learner in model._learners.values())
    return bool(model.memory) and is_whole and is_alike and not (data.vocabulary.iris or model.vocabulary.iris)


def columns_learned_from(model: Model, target: str | None, ignore: Sequence[str]) -> set[str]:
    """The columns that a table needs for the model to go on with it, the target among them."""
    if target is None or target not in model.targets:
        return set()
    ignored = matched_names([*ignore, *model._ignored], model._seen).values()
    return {target, *model._seen}.difference(ignored)


def rested_on(model: Model, items: Sequence[Item]) -> list[Item]:
    """Those of the items that the conditions of a model of them rest on."""
    examples = [kept[at] for it in model._learners.values() if (kept := it.kept) for at in it.pivotal()]
    names, same = {example.name for example in examples}, set(map(id, examples))
    return [it for it in items if (f"{it.file}:{it.line}" in names if isinstance(it, RawRow) else id(it) in same)]


def as_sample_of(model: Model, seen: int, is_picked: bool) -> Model:
    """Tell a model how many examples its own stand for."""
    kept = sum(learner.count for learner in model._learners.values())
    model._is_picked = is_picked
    for concept, learner in model._learners.items() if seen > kept else ():
        model._tallies[concept] = ExampleCounts(seen * learner.count // max(1, kept), learner.count)
    return model


def undecided(model: Model, data: Dataset) -> Mask:
    """The examples that would teach the model something even if it guessed them rightly."""
    [part] = model._parts(data)
    found = np.zeros(len(part), bool)
    for concept, among in model._asked(part):
        if concept in model._learners:
            found |= model._learners[concept].undecided(model._index(part)) & (True if among is None else among)
    return found
