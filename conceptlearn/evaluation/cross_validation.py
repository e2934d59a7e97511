"""`evaluate`: cross-validation or a held-out test, with every method and a baseline on the same splits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.api import learn, read_noting
from conceptlearn.core.errors import ConceptError, InputError, NoAnswer
from conceptlearn.evaluation.duplicates import duplicate_groups, overlap
from conceptlearn.evaluation.results import (
    CurvePoint,
    Evaluation,
    FoldFailure,
    Result,
    class_name,
    confusion_matrix,
    prediction_scores,
)
from conceptlearn.evaluation.sample import LabelledSample, as_test_sample, labelled_sample, one_vs_rest
from conceptlearn.evaluation.splits import cross_validation_folds, with_fewer_examples
from conceptlearn.evaluation.target_leakage import target_leaks
from conceptlearn.formats.in_memory import Examples
from conceptlearn.learners.options import check_names
from conceptlearn.learners.registry import learner_for
from conceptlearn.parallel import check_jobs, on_cluster, parallel_map
from conceptlearn.search.folds import Fold

DEFAULT, BASELINE = "default", "baseline"

_FOLDS = 5
_HALVINGS = 5
_MANY_EXAMPLES = 100_000
"""With this many training examples over all runs, the workers are started at once."""


def evaluate(
    data: Examples,
    *,
    method: str | Iterable[str] | None = None,
    folds: int | str | None = None,
    test: Examples | None = None,
    curve: bool = False,
    target: str | None = None,
    positive: str | None = None,
    ignore: str | Iterable[str] = (),
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Callable[[str], None] | None = None,
    **options: object,
) -> Evaluation:
    """How well one method or several predict: on the `test` data, or on stratified `folds` (5, a number or "loo").

    Each of the `options` goes to the methods that have it, and `time_limit` is for each model.
    The models are learned by so many `jobs`, or on the Dask cluster of the `scheduler`, with the same result.

    >>> import conceptlearn as cl
    >>> data = cl.parse("; ".join(f"positive ripe r{n} [skin = soft]; negative ripe u{n} [skin = hard]" for n in "123"))
    >>> cl.evaluate(data, method="near-miss", folds="loo")["near-miss"].scores
    {'accuracy': 1.0, 'balanced_accuracy': 1.0}
    """
    check_jobs(jobs)
    methods = list(dict.fromkeys(_names(method))) or [DEFAULT]
    settings = _options_by_method(options, methods)
    notes: list[str] = []
    sample = labelled_sample(
        read_noting(data, notes), target, None if positive is None else str(positive), _names(ignore)
    )
    notes += sample.notes
    warnings = target_leaks(sample)
    if test is None:
        test_sample, copies = sample, duplicate_groups(sample)
        splits = cross_validation_folds(sample.labels, _fold_count(folds, len(sample)), seed, copies)
        _refuse_one_class(sample, test_sample)
        if copies is not None:
            distinct = len(np.unique(copies))
            notes.append(f"Only {distinct:,} of the {len(sample):,} examples are distinct; copies stay in one fold.")
    elif folds is None:
        sample, test_sample = one_vs_rest(sample, as_test_sample(read_noting(test, notes), sample))
        splits = [Fold(np.arange(len(sample)), np.arange(len(test_sample)))]
        _refuse_one_class(sample, test_sample)
        notes += [f"In the test data, {note}" for note in test_sample.notes]
        warnings += _test_warnings(sample, test_sample)
    else:
        raise InputError("give --folds or --test, not both")
    experiment, names = _Experiment(sample, test_sample, settings, seed, time_limit), (BASELINE, *methods)
    with on_cluster(scheduler):
        runs = experiment.runs(names, splits, jobs, progress)
        errors = [run.error for name in methods for run in runs[name]]
        if errors[0] is not None and all(isinstance(error, InputError) for error in errors):
            raise errors[0]
        classes = () if sample.is_numeric else _classes(sample, test_sample, runs.values())
        results = [experiment.result(name, splits, runs[name], classes) for name in runs]
        notes += _limits_reached(runs)
        if curve:
            results = experiment.with_curves(results, splits, jobs, progress)
    return Evaluation(
        target=sample.concept,
        examples=len(sample),
        tested=len(test_sample),
        folds=len(splits) if test is None else None,
        classes=classes,
        baseline=results[0],
        results=tuple(results[1:]),
        warnings=tuple(warnings),
        notes=tuple(notes),
    )


def _refuse_one_class(sample: LabelledSample, test_sample: LabelledSample) -> None:
    """With one class, a constant prediction would get a perfect score."""
    labels = {*sample.labels.tolist(), *test_sample.labels.tolist()}
    if len(labels) == 1:
        raise NoAnswer(
            f"every example of '{sample.concept}' is {_spelled(*labels)}, so a model that always says so would be "
            "perfect, and a score would mean nothing; give examples with another label, among the files or with --test"
        )


def _test_warnings(sample: LabelledSample, test_sample: LabelledSample) -> Iterator[str]:
    if repeated := overlap(sample, test_sample):
        yield (
            f"the training data also holds {repeated:,} of the {len(test_sample):,} test examples; "
            "if they are copies, the scores are too high"
        )
    if not test_sample.is_numeric and len(labels := set(test_sample.labels.tolist())) == 1:
        yield f"every test example is {_spelled(*labels)}, so the scores say nothing of the other classes"


def _limits_reached(runs: Mapping[str, Sequence[_FoldResult]]) -> Iterator[str]:
    """A low score may be due to a search that was cut short. Only the first such run's limits are quoted."""
    for method, own in runs.items():
        if cut_short := [run for run in own if run.limits]:
            yield f"{method}, in {len(cut_short)} of {len(own)} runs: {' '.join(cut_short[0].limits)}"


def _spelled(label: object) -> str:
    return class_name(label) if isinstance(label, bool) else f"labelled '{label}'"


class _FoldResult(NamedTuple):
    """One method on one split."""

    predictions: NDArray[Any]
    seconds: float
    size: int = 1
    method: str = BASELINE
    error: ConceptError | None = None
    limits: Sequence[str] = ()


@dataclass(frozen=True)
class _Experiment:
    sample: LabelledSample
    test_sample: LabelledSample
    settings: Mapping[str, Mapping[str, Any]]
    seed: int
    time_limit: float | None

    def runs(
        self, methods: Sequence[str], splits: Sequence[Fold], jobs: int, progress: Callable[[str], None] | None
    ) -> dict[str, list[_FoldResult]]:
        tasks = [(method, split) for method in methods if method != BASELINE for split in splits]
        is_large = sum(len(split.training) for _, split in tasks) >= _MANY_EXAMPLES
        runs: dict[str, list[_FoldResult]] = {method: [] for method in methods}
        with closing(parallel_map(_Experiment._fit_and_predict, self, tasks, jobs, is_large=is_large)) as learned:
            for method, (number, split) in product(methods, enumerate(splits, 1)):
                if progress:
                    progress(f"{method}: fold {number} of {len(splits)}, {len(split.training):,} examples")
                runs[method].append(
                    _FoldResult(self._baseline_predictions(split), 0) if method == BASELINE else next(learned)
                )
        return runs

    def result(
        self, method: str, splits: Sequence[Fold], runs: list[_FoldResult], classes: tuple[str | bool, ...]
    ) -> Result:
        labels = np.concatenate([self.test_sample.labels[split.test] for split in splits])
        predictions = np.concatenate([run.predictions for run in runs])
        answered = [run for run in runs if run.error is None]
        scores = prediction_scores(labels, predictions)
        return Result(
            method,
            scores if answered else dict.fromkeys(scores),
            fmean(run.size for run in answered) if answered else None,
            sum(run.seconds for run in runs),
            Counter(run.method for run in answered if method == DEFAULT),
            tuple(FoldFailure(number, str(run.error)) for number, run in enumerate(runs, 1) if run.error),
            confusion_matrix(labels, predictions, classes) if classes and answered else None,
        )

    def with_curves(
        self, results: list[Result], splits: Sequence[Fold], jobs: int, progress: Callable[[str], None] | None
    ) -> list[Result]:
        """Add learning curves: the scores on the same test examples, as the training set is halved repeatedly."""
        full_size = min(len(split.training) for split in splits)
        points: dict[str, list[CurvePoint]] = {result.method: [] for result in results}
        for size in (size for halvings in range(_HALVINGS, 0, -1) if (size := full_size >> halvings) > 1):
            fewer = [with_fewer_examples(split, self.sample.labels, size, self.seed) for split in splits]
            for method, runs in self.runs(list(points), fewer, jobs, progress).items():
                points[method].append(CurvePoint(size, self.result(method, fewer, runs, ()).scores))
        return [replace(it, curve=(*points[it.method], CurvePoint(full_size, it.scores))) for it in results]

    def _fit_and_predict(self, task: tuple[str, Fold]) -> _FoldResult:
        method, split = task
        training, questions = self.sample.training_set(split.training), self.test_sample.test_set(split.test)
        named, began = None if method == DEFAULT else method, perf_counter()
        try:
            model = learn(training, method=named, seed=self.seed, time_limit=self.time_limit, **self.settings[method])
            predictions = model.predict(questions, typed=False).astype(self.sample.labels.dtype)
        except ConceptError as error:
            return _FoldResult(self._baseline_predictions(split), perf_counter() - began, error=error)
        if any(note.startswith("Ctrl-C") for note in model.notes):
            raise KeyboardInterrupt  # the learner took it as a time limit, which would spoil the comparison
        return _FoldResult(predictions, perf_counter() - began, model.size, model.method, limits=model.limits)

    def _baseline_predictions(self, split: Fold) -> NDArray[Any]:
        labels = self.sample.labels[split.training]
        guess = labels.mean() if self.sample.is_numeric else _commonest_first(labels.tolist())[0]
        return np.full(len(split.test), guess, labels.dtype)


def _names(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _options_by_method(options: Mapping[str, object], methods: Sequence[str]) -> dict[str, dict[str, object]]:
    known = {method: options if method == DEFAULT else learner_for(method).options for method in methods}
    check_names(options, [name for names in known.values() for name in names], " or ".join(methods))
    return {method: {name: value for name, value in options.items() if name in known[method]} for method in methods}


def _fold_count(folds: int | str | None, examples: int) -> int:
    if examples < 2:
        raise InputError("one labelled example cannot be split into folds; give more, or --test")
    if folds is None:
        return min(_FOLDS, examples)
    if folds == "loo":
        return examples
    if not str(folds).isdecimal() or not 2 <= int(folds) <= examples:
        raise InputError(f"the folds must be 'loo' or a number from 2 to {examples:,} (the examples), not '{folds}'")
    return int(folds)


def _classes(
    sample: LabelledSample, test_sample: LabelledSample, runs: Iterable[list[_FoldResult]]
) -> tuple[str | bool, ...]:
    predicted = {label for own in runs for run in own for label in run.predictions.tolist()}
    others = sorted({*predicted, *test_sample.labels.tolist()})
    return tuple(dict.fromkeys([*_commonest_first(sample.labels.tolist()), *others]))


def _commonest_first(labels: Iterable[str | bool]) -> list[str | bool]:
    counts = Counter(labels)
    return sorted(counts, key=lambda label: (-counts[label], label))
