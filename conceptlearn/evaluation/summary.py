"""An evaluation as text."""

from collections.abc import Iterator, Sequence

from conceptlearn.core.quoting import visible
from conceptlearn.evaluation.results import Evaluation, Result

_HEADINGS = {"accuracy": "accuracy", "balanced_accuracy": "balanced", "r2": "R²", "mean_error": "mean error"}
_MAX_CLASSES_SHOWN = 30


def told(evaluation: Evaluation) -> str:
    parts = [f"{_opening(evaluation)}\n", _scores(evaluation), *_remarks(evaluation)]
    parts += [f"\n{_curve(evaluation)}"] if evaluation.baseline.curve else []
    if len(evaluation.classes) > _MAX_CLASSES_SHOWN:
        parts.append(f"\nA confusion matrix of {len(evaluation.classes):,} classes is given only as JSON.")
    elif evaluation.classes:
        parts += [f"\n{_confusion(result, evaluation.classes)}" for result in evaluation.results if result.has_answer]
    return "\n".join(parts)


def _opening(evaluation: Evaluation) -> str:
    how = f"{evaluation.folds} stratified folds"
    if evaluation.folds in (None, evaluation.examples):
        how = "leaving one out at a time" if evaluation.folds else f"tested on {evaluation.tested:,} others"
    return f"{evaluation.target}: {evaluation.examples:,} example{'s' * (evaluation.examples != 1)}, {how}"


def _scores(evaluation: Evaluation) -> str:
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


def _curve(evaluation: Evaluation) -> str:
    results, measure = (*evaluation.results, evaluation.baseline), next(iter(evaluation.baseline.scores))
    lines = [["examples", *(result.method for result in results)]]
    for points in zip(*(result.curve for result in results), strict=True):
        lines.append([f"{points[0].examples:,}", *(_figure(point.scores[measure]) for point in points)])
    return f"Learning curve: {_HEADINGS[measure]} by the number of training examples\n{_grid(lines)}"


def _confusion(result: Result, classes: Sequence[str | bool]) -> str:
    names = [visible(name) if isinstance(name, str) else "positive" if name else "negative" for name in classes]
    lines = [[name, *map("{:,}".format, counts)] for name, counts in zip(names, result.confusion or (), strict=True)]
    return f"{result.method}: true classes down, predictions across\n{_grid([['', *names], *lines])}"


def _figure(score: float | None) -> str:
    return "-" if score is None else f"{score:,.3f}"


def _grid(lines: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in lines)
