"""What an evaluation finds, as data and as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.quoting import counted, visible

Scores = Mapping[str, float | None]
"""`accuracy` and `balanced_accuracy`, or `r2` and `mean_error`."""

_HEADINGS = {"accuracy": "accuracy", "balanced_accuracy": "balanced", "r2": "R²", "mean_error": "mean error"}
_MAX_CLASSES_SHOWN = 30


class CurvePoint(NamedTuple):
    examples: int
    scores: Scores


class FoldFailure(NamedTuple):
    fold: int
    reason: str


@dataclass(frozen=True)
class Result:
    """One method's scores. On each fold in `failures`, the baseline's prediction is scored instead.

    `size` is the mean over the folds and `seconds` their total. `chosen` counts the methods that the default picked.
    `confusion` has a row for each true class and a column for each predicted one.
    """

    method: str
    scores: Scores
    size: float | None
    seconds: float
    chosen: Mapping[str, int]
    failures: tuple[FoldFailure, ...]
    confusion: list[list[int]] | None
    curve: tuple[CurvePoint, ...] = ()

    @property
    def has_answer(self) -> bool:
        return self.size is not None

    def report(self) -> dict[str, object]:
        record: dict[str, object] = {"method": self.method, **self.scores, "size": self.size}
        record |= {"seconds": round(self.seconds, 3), "chosen": dict(self.chosen), "confusion": self.confusion}
        record["failures"] = [failure._asdict() for failure in self.failures]
        if self.curve:
            record["curve"] = [{"examples": size, **scores} for size, scores in self.curve]
        return record


@dataclass(frozen=True)
class Evaluation:
    """`folds` is `None` with a test set. `examples` counts the training examples, and `tested` the test examples."""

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
        parts = [f"{_opening(self)}\n", _score_table(self), *_remarks(self)]
        if self.baseline.curve:
            parts.append(f"\n{_curve_table(self)}")
        if len(self.classes) > _MAX_CLASSES_SHOWN:
            parts.append(f"\nA confusion matrix of {len(self.classes):,} classes is given only as JSON.")
        elif self.classes:
            parts += [f"\n{_confusion_table(result, self.classes)}" for result in self.results if result.has_answer]
        return "\n".join(parts)


def prediction_scores(labels: NDArray[Any], predictions: NDArray[Any]) -> Scores:
    """Balanced accuracy is the mean of each class's accuracy. R² is `None` where the labels do not vary.

    >>> prediction_scores(np.array([*"aaab"]), np.array([*"aaaa"]))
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


def confusion_matrix(
    labels: NDArray[Any], predictions: NDArray[Any], classes: tuple[str | bool, ...]
) -> list[list[int]]:
    pairs = Counter(zip(labels.tolist(), predictions.tolist(), strict=True))
    return [[pairs[true, predicted] for predicted in classes] for true in classes]


def class_name(label: object) -> str:
    if isinstance(label, bool):
        return "positive" if label else "negative"
    return str(label)


def _opening(evaluation: Evaluation) -> str:
    how = f"{evaluation.folds} stratified folds"
    if evaluation.folds in (None, evaluation.examples):
        how = "leaving one out at a time" if evaluation.folds else f"tested on {evaluation.tested:,} others"
    return f"{evaluation.target}: {counted(evaluation.examples, 'example')}, {how}"


def _score_table(evaluation: Evaluation) -> str:
    lines = [["method", *map(_HEADINGS.__getitem__, evaluation.baseline.scores), "size", "seconds"]]
    for result in (*evaluation.results, evaluation.baseline):
        size = "-" if result.size is None else f"{result.size:,.1f}"
        lines.append([result.method, *map(_figure, result.scores.values()), size, f"{result.seconds:.2f}"])
    return _grid(lines)


def _remarks(evaluation: Evaluation) -> Iterator[str]:
    yield f"\nThe baseline always predicts the {'commonest class' if evaluation.classes else 'mean'} in training."
    for result in evaluation.results:
        if result.chosen:
            picks = (f"{name} ({count} of {evaluation.folds or 1})" for name, count in result.chosen.items())
            yield f"The default picked {', '.join(picks)}."
        if result.failures:
            where = f" on {len(result.failures)} of {evaluation.folds} folds" if evaluation.folds else ""
            instead = ", where the baseline stands in" if result.has_answer else ""
            yield f"{result.method} has no answer{where}{instead}: {result.failures[0].reason}"


def _curve_table(evaluation: Evaluation) -> str:
    results, measure = (*evaluation.results, evaluation.baseline), next(iter(evaluation.baseline.scores))
    lines = [["examples", *(result.method for result in results)]]
    for points in zip(*(result.curve for result in results), strict=True):
        lines.append([f"{points[0].examples:,}", *(_figure(point.scores[measure]) for point in points)])
    return f"Learning curve: {_HEADINGS[measure]} by the number of training examples\n{_grid(lines)}"


def _confusion_table(result: Result, classes: Sequence[str | bool]) -> str:
    names = [visible(class_name(label)) for label in classes]
    lines = [[name, *map("{:,}".format, counts)] for name, counts in zip(names, result.confusion or (), strict=True)]
    return f"{result.method}: true classes down, predictions across\n{_grid([['', *names], *lines])}"


def _figure(score: float | None) -> str:
    return "-" if score is None else f"{score:,.3f}"


def _grid(lines: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in lines)
