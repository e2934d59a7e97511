"""What an evaluation finds, as data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = Mapping[str, float | None]
"""`accuracy` and `balanced_accuracy`, or `r2` and `mean_error`."""


class Point(NamedTuple):
    examples: int
    scores: Scores


class FoldFailure(NamedTuple):
    fold: int
    reason: str


@dataclass(frozen=True)
class Result:
    """One method's showing. The baseline's guess stands in on each fold in `failures`.

    `size` is the mean over the folds and `seconds` their total. `chosen` counts the methods that the default picked.
    `confusion` has a line for each true class and a column for each predicted one.
    """

    method: str
    scores: Scores
    size: float | None
    seconds: float
    chosen: Mapping[str, int]
    failures: tuple[FoldFailure, ...]
    confusion: list[list[int]] | None
    curve: tuple[Point, ...] = ()

    @property
    def has_answer(self) -> bool:
        return self.size is not None

    def report(self) -> dict[str, object]:
        record: dict[str, object] = {"method": self.method, **self.scores, "size": self.size}
        record |= {"seconds": round(self.seconds, 3), "chosen": dict(self.chosen), "confusion": self.confusion}
        record["failures"] = [failure._asdict() for failure in self.failures]
        return record | ({"curve": [{"examples": size, **scores} for size, scores in self.curve]} if self.curve else {})


@dataclass(frozen=True)
class Evaluation:
    """`folds` is `None` with a test set. `examples` counts those there are to learn from, and `tested` those asked."""

    target: str
    examples: int
    tested: int
    folds: int | None
    classes: tuple[str | bool, ...]
    baseline: Result
    results: tuple[Result, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    def __getitem__(self, method: str) -> Result:
        return {result.method: result for result in (self.baseline, *self.results)}[method]

    def report(self) -> dict[str, object]:
        """Ready for JSON."""
        record: dict[str, object] = {"target": self.target, "examples": self.examples, "tested": self.tested}
        record |= {"folds": self.folds, "classes": list(self.classes), "baseline": self.baseline.report()}
        return record | {"results": [result.report() for result in self.results], "warnings": list(self.warnings)}

    def __str__(self) -> str:
        from conceptlearn.evaluation.summary import told

        return told(self)


def scores_of(labels: NDArray[Any], predictions: NDArray[Any]) -> Scores:
    """Balanced accuracy is the mean of each class's accuracy. R² is `None` where the labels do not vary.

    >>> scores_of(np.array([*"aaab"]), np.array([*"aaaa"]))
    {'accuracy': 0.75, 'balanced_accuracy': 0.5}
    """
    if labels.dtype == float:
        errors = predictions - labels
        r2 = float(1 - np.mean(errors**2) / labels.var()) if np.ptp(labels) else None
        return {"r2": r2, "mean_error": float(np.abs(errors).mean())}
    is_right = labels == predictions
    counts, right = Counter(labels.tolist()), Counter(labels[is_right].tolist())
    balanced = sum(right[label] / count for label, count in counts.items()) / len(counts)
    return {"accuracy": float(is_right.mean()), "balanced_accuracy": balanced}


def confusion_of(labels: NDArray[Any], predictions: NDArray[Any], classes: tuple[str | bool, ...]) -> list[list[int]]:
    pairs = Counter(zip(labels.tolist(), predictions.tolist(), strict=True))
    return [[pairs[own, said] for said in classes] for own in classes]
