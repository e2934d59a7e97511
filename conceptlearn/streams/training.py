"""How a stream's models are learned and judged: the options, and the way from its items to a data set."""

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
from conceptlearn.streams.handover import undecided
from conceptlearn.streams.reservoir import Item

_SPREADS = 3
"""A number is missed if it is so many times further off than the training rows are."""


class Judgement(NamedTuple):
    """`is_wrong` is `None` where there is no label. `is_open` says that the examples so far did not decide it."""

    is_wrong: bool | None
    is_open: bool


@dataclass
class Course:
    """`blank` is the model that each learning starts from."""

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
        names = dict.fromkeys(name for own in dict.fromkeys(row.names for row in rows) for name in own)
        wanted = {**model.vocabulary.attributes, **model.targets}
        present = set(matched_names(names, wanted).values())
        if lacking := tuple(name for name in wanted if name not in present):
            rows = [
                rows[0]._replace(names=rows[0].names + lacking, cells=rows[0].cells + (None,) * len(lacking)),
                *rows[1:],
            ]
        return table_from(rows, self.background, model.vocabulary, self.conventions)

    def learned(self, items: Sequence[Item], method: str | None = None, **how: Any) -> Model:
        """`how` is passed to `Model.learn`. Another `method` stands in for the course's own."""
        data = self.data(items)
        if not self.is_target_chosen and isinstance(data.examples, Table) and self.target in data.examples.cells:
            check_learnable(with_target(data.examples, str(self.target)), is_chosen=False)
        model = self.blank.resumed(**({"method": method, "memory": self.choices["memory"]} if method else self.choices))
        model.learn(data, target=self.target, positive=self.positive, ignore=self.ignore, **how)
        model.notes[:0] = map(str, data.warnings)
        return model

    def judge(self, model: Model, items: Sequence[Item]) -> Callable[[Sequence[Item]], list[Judgement]]:
        """What judges other items by a model that was learned from these."""
        is_numeric = any(not target.classes for target in model.targets.values())
        tolerance = _SPREADS * (model.rmse(self.data(items, model)) or 0) if is_numeric else 0

        def judged(batch: Sequence[Item]) -> list[Judgement]:
            data = self.data(batch, model)
            if not data.has_rows and not set(data.concepts) & set(model.concepts):
                return [Judgement(None if self.target else True, False)] * len(data)
            labels, said = model.labels(data, typed=False), model.predict(data, typed=False).tolist()
            if is_numeric:
                pairs = zip(cast(list[float | None], labels), said, strict=True)
                return [Judgement(None if own is None else abs(own - it) > tolerance, False) for own, it in pairs]
            positive = next((target.positive for target in model.targets.values()), None)
            wrong = (
                None if own is None else own != it if positive is None else (own == positive) != (it == positive)
                for own, it in zip(labels, said, strict=True)
            )
            return list(map(Judgement, wrong, undecided(model, data).tolist()))

        return judged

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
            models = [self.learned([items[at] for at in training.tolist()], "tree") for training in trainings]
            if any(not target.classes for target in models[0].targets.values()):
                return None
            data = self.data(items, models[0])
            rare = set(compress(models[0].labels(data), is_rare))
            predictions = zip(*(model.predict(data).tolist() for model in models), strict=True)
            return np.array([not rare.isdisjoint(said) for said in predictions])
        except ConceptError:
            return np.zeros(len(items), bool)  # the working model reports what is wrong with the items

    def with_background(self, background: Background) -> bool:
        """Take in what an example brings with it, and say whether that was anything."""
        before, self.background = self.background, self.background.joined(background)
        return self.background is not before

    def with_notations(self, table: Dataset) -> None:
        """Remember how a table's columns were written, since its rows are kept in a standard spelling."""
        self.with_background(Background(Vocabulary(notations=table.vocabulary.notations)))

    def aimed_like(self, earlier: Model) -> Course:
        """A positive class that was only evident is looked for again, since new classes may have come."""
        target = next(iter(earlier.targets.values()), None)
        if target is None or self.target not in (None, target.column):
            return self
        stated = None if target.positive == evident_positive(target.classes) else target.positive
        return replace(self, target=target.column, positive=self.positive or stated)


@lru_cache(maxsize=1024)
def _column_of(target: str | None, names: tuple[str, ...]) -> int | None:
    name = matched_names([target], names)[target] if target else None
    return names.index(name) if name in names else None
