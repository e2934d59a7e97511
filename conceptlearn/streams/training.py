"""Fitting and scoring a stream's models: the options, and how its items become a data set."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple, cast

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import ConceptError
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.spellings import matched_names
from conceptlearn.formats.streaming import RawRow, table_from
from conceptlearn.formats.target_selection import check_learnable, evident_positive, with_target
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.model import Model
from conceptlearn.model.handover import Item

_TOLERANCE_IN_RMSE = 3
"""A numeric prediction counts as an error if it is off by more than this multiple of the training RMSE."""


class Judgement(NamedTuple):
    """`is_wrong` is `None` where there is no label. `is_undecided` says that the examples so far did not decide it."""

    is_wrong: bool | None
    is_undecided: bool


@dataclass
class StreamTrainer:
    """`blank` is the model that each fit starts from."""

    blank: Model
    choices: Mapping[str, Any]
    target: str | None
    positive: str | None
    ignore: Sequence[str]
    conventions: Conventions
    name: str
    background: Background
    is_target_chosen: bool = True

    def data(self, items: Sequence[Item], model: Model | None = None) -> Dataset:
        if not items or not isinstance(items[0], RawRow):
            return Dataset(cast(Sequence[Example], items), self.background, files=(self.name,))
        rows = cast(Sequence[RawRow], items)
        if model is None:
            return table_from(rows, self.background, None, self.conventions)
        # A key that these rows all lack is unknown in them, not missing from the table.
        names = dict.fromkeys(name for header in dict.fromkeys(row.names for row in rows) for name in header)
        wanted = {**model.vocabulary.attributes, **model.targets}
        present = set(matched_names(names, wanted).values())
        if lacking := tuple(name for name in wanted if name not in present):
            padded = rows[0]._replace(names=rows[0].names + lacking, cells=rows[0].cells + (None,) * len(lacking))
            rows = [padded, *rows[1:]]
        return table_from(rows, self.background, model.vocabulary, self.conventions)

    def fit(self, items: Sequence[Item], method: str | None = None, **how: Any) -> Model:
        """`how` is passed to `Model.learn`. Another `method` replaces the chosen one."""
        data = self.data(items)
        if not self.is_target_chosen and isinstance(data.examples, Table) and self.target in data.examples.cells:
            check_learnable(with_target(data.examples, str(self.target)), is_chosen=False)
        model = self.blank.resumed(**({"method": method, "memory": self.choices["memory"]} if method else self.choices))
        model.learn(data, target=self.target, positive=self.positive, ignore=self.ignore, **how)
        model.notes[:0] = map(str, data.warnings)
        return model

    def scorer(self, model: Model, items: Sequence[Item]) -> Callable[[Sequence[Item]], list[Judgement]]:
        """A function that judges the model's predictions on new items. The model was fitted to `items`."""
        is_numeric = any(not target.classes for target in model.targets.values())
        tolerance = _TOLERANCE_IN_RMSE * (model.rmse(self.data(items, model)) or 0) if is_numeric else 0

        def score(batch: Sequence[Item]) -> list[Judgement]:
            data = self.data(batch, model)
            if not data.has_rows and not set(data.concepts) & set(model.concepts):
                return [Judgement(None if self.target else True, False)] * len(data)
            labels, predicted = model.labels(data, typed=False), model.predict(data, typed=False).tolist()
            if is_numeric:
                pairs = zip(cast(list[float | None], labels), predicted, strict=True)
                return [Judgement(None if label is None else abs(label - it) > tolerance, False) for label, it in pairs]
            positive = next((target.positive for target in model.targets.values()), None)
            wrong = (_is_wrong(label, it, positive) for label, it in zip(labels, predicted, strict=True))
            return list(
                map(Judgement, wrong, np.concatenate(model.predictor.each(data, model.predictor.undecided)).tolist())
            )

        return score

    def labels(self, items: Sequence[Item]) -> list[Hashable]:
        """As they were written. A row without one has `None`."""
        labels: list[Hashable] = []
        for item in items:
            if isinstance(item, RawRow):
                at = _column_of(self.target, item.names)
                labels.append(None if at is None else item.cells[at] or None)
            else:
                labels.append((item.concept, item.label))
        return labels

    def without_label(self, item: Item) -> Hashable:
        if not isinstance(item, RawRow):
            return replace(item, label=None)
        at = _column_of(self.target, item.names)
        return item.cells if at is None else item.cells[:at] + item.cells[at + 1 :]

    def pilot(self, items: Sequence[Item], trainings: Sequence[Ints], is_rare: Mask) -> Mask | None:
        """The items for which a tree, learned from some of them, predicts a rare class. `None` for numbers."""
        try:
            models = [self.fit([items[at] for at in training.tolist()], "tree") for training in trainings]
            if any(not target.classes for target in models[0].targets.values()):
                return None
            data = self.data(items, models[0])
            rare = set(compress(models[0].labels(data), is_rare))
            predictions = zip(*(model.predict(data).tolist() for model in models), strict=True)
            return np.array([not rare.isdisjoint(predicted) for predicted in predictions])
        except ConceptError:
            return np.zeros(len(items), bool)  # the working model reports what is wrong with the items

    def add_background(self, background: Background) -> bool:
        """Join an example's background to the stream's, and return whether that changed it."""
        before, self.background = self.background, self.background.joined(background)
        return self.background is not before

    def add_notations(self, table: Dataset) -> None:
        """Remember how a table's columns were written, since its rows are kept in a standard spelling."""
        self.add_background(Background(Vocabulary(notations=table.vocabulary.notations)))

    def with_target_of(self, earlier: Model) -> StreamTrainer:
        """Take the earlier model's target. An inferred positive class is inferred again, as new classes may come."""
        target = next(iter(earlier.targets.values()), None)
        if target is None or self.target not in (None, target.column):
            return self
        stated = None if target.positive == evident_positive(target.classes) else target.positive
        return replace(self, target=target.column, positive=self.positive or stated)


def _is_wrong(label: object, prediction: object, positive: object) -> bool | None:
    """With a positive class, all the other classes count as one."""
    if label is None:
        return None
    return label != prediction if positive is None else (label == positive) != (prediction == positive)


@lru_cache(maxsize=1024)
def _column_of(target: str | None, names: tuple[str, ...]) -> int | None:
    name = matched_names([target], names)[target] if target else None
    return names.index(name) if name in names else None
