"""Target leakage: columns and properties that alone predict the label so well that they may restate it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.columns import Nominal
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.example import objects_of
from conceptlearn.core.table import Table
from conceptlearn.core.terms import Term, Variable, spell, spell_call
from conceptlearn.evaluation.duplicates import duplicate_groups
from conceptlearn.evaluation.sample import LabelledSample
from conceptlearn.evaluation.splits import label_codes
from conceptlearn.formats.rdf.target_class import without_target_class
from conceptlearn.matching.arrays import Floats, Ints
from conceptlearn.search.duplicates import row_keys

_MIN_EXAMPLES, _MIN_OUTSIDE_COMMONEST = 10, 4
"""With fewer, some property would often fit by luck."""
_MAX_VALUES = 50
_MAX_ERROR_SHARE = 0.02
"""The share of the baseline's errors, or of the variance, that a leaking feature may leave."""
_MAX_NEAR_ERROR_SHARE, _MIN_ERRORS_FOR_NEAR = 0.15, 30
"""A class is often a thresholded number with a few exceptions, so one far ahead of the rest may leave more."""


class _Feature(NamedTuple):
    """`values` are numbers if floats, and nominal codes if integers. `name` is what `ignore` would take."""

    text: str
    name: str | None
    values: NDArray[Any]


def target_leaks(sample: LabelledSample) -> list[str]:
    labels: NDArray[Any] = sample.labels if sample.is_numeric else label_codes(sample.labels)
    distinct = _without_copies(sample, labels)
    labels = labels[distinct]
    baseline_error = labels.var() * len(labels) if sample.is_numeric else len(labels) - np.bincount(labels).max()
    if (
        len(labels) < _MIN_EXAMPLES
        or not baseline_error
        or (not sample.is_numeric and baseline_error < _MIN_OUTSIDE_COMMONEST)
    ):
        return []
    error_of = _residual_squares if sample.is_numeric else _classification_errors
    leaks: dict[str | None, str] = {}
    best: dict[str | None, tuple[float, str, bool]] = {}
    for text, name, values in _features(sample.data):
        share = error_of(values[distinct], labels) / baseline_error
        best[name] = min(best.get(name, (np.inf, "", False)), (share, text, bool(values.dtype == float)))
        if share <= _MAX_ERROR_SHARE:
            leaks.setdefault(name, f"{text} alone gives the label away")
    if not leaks and best and not sample.is_numeric and baseline_error >= _MIN_ERRORS_FOR_NEAR:
        name, *others = sorted(best, key=best.__getitem__)
        share, text, is_numeric = best[name]
        if is_numeric and share <= _MAX_NEAR_ERROR_SHARE and all(best[other][0] > 2 * share for other in others):
            leaks[name] = f"{text} alone nearly gives the label away, in all but {share * baseline_error:,.0f} examples"
    advice = "; if it is not known beforehand, leave it out with --ignore {}"
    return [warning + ("" if name is None else advice.format(spell(name))) for name, warning in leaks.items()]


def _without_copies(sample: LabelledSample, labels: NDArray[Any]) -> Ints | slice:
    """The rows to count, since duplicates make any value look predictive. One is kept for each label."""
    if (copies := duplicate_groups(sample)) is None:
        return slice(None)
    return np.unique(row_keys([copies, labels]), return_index=True)[1]


def _features(data: Dataset) -> Iterator[_Feature]:
    if isinstance(data.examples, Table):
        for name, column in data.examples.columns.items():
            yield _Feature(
                f"the column '{name}'", name, column.codes if isinstance(column, Nominal) else column.amounts
            )
    else:
        yield from _of_scenes(data)
        yield from _of_arguments(data)


def _of_scenes(data: Dataset) -> Iterator[_Feature]:
    attributes = data.vocabulary.attributes
    counts: dict[str, Floats] = defaultdict(lambda: np.zeros(len(data)))
    values: dict[str, dict[int, set[Term]]] = defaultdict(lambda: defaultdict(set))
    for at, example in enumerate(data):
        for name, args in example.facts:
            if len(args) == 2 and name in attributes:
                values[name][at].add(args[1])
            else:
                counts[name][at] += 1
    yield from (_Feature(f"the number of '{name}' facts", name, held) for name, held in counts.items())
    for name, by_example in values.items():
        yield from _of_attribute(name, [frozenset(by_example.get(at, ())) for at in range(len(data))])
    objects = [len({name for fact in e.facts for name in objects_of(fact, attributes)}) for e in data]
    yield _Feature("the number of objects", None, np.array(objects, float))


def _of_attribute(name: str, sets: list[frozenset[Term]]) -> Iterator[_Feature]:
    """`sets` holds each example's values."""
    text = f"the attribute '{name}'"
    yield _Feature(text, name, label_codes(np.fromiter(sets, object)))
    numbers = [[value for value in own if isinstance(value, int | float)] or [np.nan] for own in sets]
    yield from (_Feature(text, name, np.array(list(map(end, numbers)), float)) for end in (min, max))
    # A value that few have cannot be a class in disguise.
    for value, count in Counter(value for own in sets for value in own).most_common(_MAX_VALUES):
        if count >= _MIN_OUTSIDE_COMMONEST:
            yield _Feature(text, name, np.array([value in own for own in sets], np.int64))


def _of_arguments(data: Dataset) -> Iterator[_Feature]:
    """Facts of the world about one argument, or about them all in order."""
    tuples = [example.args for example in data]
    arity = min(map(len, tuples))
    world: dict[tuple[str, int], set[tuple[Term, ...]]] = defaultdict(set)
    firsts = {arg for args in tuples for arg in args}
    for name, args in without_target_class(data.background, data.concepts[0]).world if arity else ():
        if args and args[0] in firsts:
            world[name, len(args)].add(args)
    head = tuple(Variable(f"arg{at + 1}") for at in range(arity))
    for (name, length), facts in world.items():
        for part in (slice(at, at + length) for at in range(arity - length + 1)):
            held = np.array([args[part] in facts for args in tuples], np.int64)
            yield _Feature(f"the fact {spell_call(name, head[part])}", name, held)
        if length == 2 and name in data.vocabulary.attributes:
            values: dict[Term, set[Term]] = defaultdict(set)
            for subject, value in facts:
                values[subject].add(value)
            for at in range(arity):
                yield from _of_attribute(name, [frozenset(values.get(args[at], ())) for args in tuples])


def _classification_errors(values: NDArray[Any], labels: Ints) -> int:
    groups = np.unique(values, return_inverse=True)[1]
    by_value = _errors_within(groups, labels)
    return min(by_value, _errors_within(_intervals(values, labels), labels)) if values.dtype == float else by_value


def _errors_within(groups: Ints, labels: Ints) -> int:
    """The errors of predicting each group's commonest class. A class seen once in a group counts as an error."""
    classes = labels.max() + 1
    pairs, counts = np.unique(groups * classes + labels, return_counts=True)
    right = np.zeros(groups.max() + 1, np.int64)
    np.maximum.at(right, pairs // classes, counts)
    return len(labels) - int(right[right > 1].sum())


def _intervals(amounts: Floats, labels: Ints) -> Ints:
    """Discretize into an interval for each class, cut where it is best told from the next, and one for unknowns."""
    known = ~np.isnan(amounts)
    order = np.argsort(labels[known], kind="stable")
    parts = np.split(amounts[known][order], np.flatnonzero(np.diff(labels[known][order])) + 1)
    ranked = sorted((np.sort(part) for part in parts if len(part)), key=lambda part: part[len(part) // 2])
    cuts = [low[np.argmax(np.arange(len(low)) - high.searchsorted(low, "right"))] for low, high in pairwise(ranked)]
    return np.where(known, np.sort(cuts).searchsorted(amounts), len(cuts) + 1)


def _residual_squares(values: NDArray[Any], labels: Floats) -> float:
    """The sum of squares left by the rank correlation with a number, or by the mean for each recurring name."""
    total = float(labels.var() * len(labels))
    if values.dtype != float:
        counts = np.bincount(values)[values]
        means = np.where(counts > 1, np.bincount(values, labels)[values] / counts, labels.mean())
        return float(((labels - means) ** 2).sum())
    known = ~np.isnan(values)
    ranks = [np.sort(side[known]).searchsorted(side[known]) for side in (values, labels)]
    if not all(side.any() for side in ranks):
        return total
    return total * float(1 - np.corrcoef(*ranks)[0, 1] ** 2 * known.mean())
