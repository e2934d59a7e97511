"""Classifiers and a regressor over `learn`."""

from __future__ import annotations

from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar, Self
from warnings import warn

import numpy as np
from narwhals.dependencies import is_into_dataframe
from numpy.typing import NDArray
from scipy.sparse import issparse  # type: ignore[import-untyped]
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from conceptlearn.api import learn
from conceptlearn.core.columns import Column, Nominal, Numeric
from conceptlearn.core.conditions import predicates
from conceptlearn.core.decision import Formula
from conceptlearn.core.errors import InputError
from conceptlearn.core.table import Places, Table
from conceptlearn.formats.in_memory import dataset_of_table
from conceptlearn.formats.target_selection import classes_by_frequency, evident_positive
from conceptlearn.learners.sample_weights import weighted, weights_of
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Floats, Ints
from conceptlearn.matching.decisions import outcomes
from conceptlearn.model import Model
from conceptlearn.model.unseen import notes_on_unseen
from conceptlearn.sklearn.cells import arrays_of, column_of, name_of, row_hashes
from conceptlearn.sklearn.sparse import correlated_columns, dense_columns, max_columns, varying_columns

_TIE_BREAK = 1e-6


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Parameters other than `random_state` and `class_weight` go to `learn`, unless they are `None`."""

    _method: ClassVar[str]
    model_: Model
    random_state: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _validated(self, X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
        """The checked columns, or a sparse matrix; and the targets."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        arrays = self._arrays(X, reset=True)
        targets = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y", estimator=self)
        check_consistent_length(arrays if issparse(arrays) else arrays[0], targets)
        self._names = list(getattr(self, "feature_names_in_", (f"x{at}" for at in range(self.n_features_in_))))
        self._target = str(getattr(y, "name", None) or "target")
        while self._target in self._names:
            self._target += "_"
        return arrays, targets

    def _rows(self, arrays: Any, outcome: Column, weights: Floats) -> Table:
        columns = self._screened(arrays, outcome, weights) if issparse(arrays) else np.arange(len(arrays))
        arrays = dense_columns(arrays, columns) if issparse(arrays) else arrays
        names = [self._names[at] for at in columns]
        cells = {name: column_of(name, array) for name, array in zip(names, arrays, strict=True)}
        self._nominal = {name for name, column in cells.items() if isinstance(column, Nominal)}
        return _table(cells)

    def _screened(self, matrix: Any, outcome: Column, weights: Floats) -> Ints:
        columns, most = varying_columns(matrix), max_columns(matrix.shape[0])
        if len(columns) <= most:
            return columns
        warn(
            f"Of the sparse matrix's {len(columns):,} columns, only the {most:,} that go most with y are learned from.",
            stacklevel=2,
        )
        if isinstance(outcome, Nominal):
            goals = (outcome.codes == np.arange(len(outcome.values))[:, None]).astype(float)
        else:
            goals = outcome.amounts[None]
        return columns[correlated_columns(matrix[:, columns], goals, weights, most)]

    def _test_table(self, X: Any) -> Table:
        check_is_fitted(self, "model_")
        arrays, columns = self._arrays(X, reset=False), np.arange(len(self._names))
        if issparse(arrays):
            columns = self._columns_in_use()
            arrays = dense_columns(arrays, columns)
        named = zip((self._names[at] for at in columns), arrays, strict=True)
        cells = {name: column_of(name, array, name in self._nominal) for name, array in named}
        return _table(cells).aimed(self._target, None, None)

    def _columns_in_use(self) -> Ints:
        """Those that the model reads, and the first, so that there is one."""
        [decision] = self.model_.decisions
        used = {name for _, case in decision.walk() for name in predicates(case.conditions)}
        formulas = (leaf.value for leaf in decision.outcomes if isinstance(leaf.value, Formula))
        used |= {addend.attribute for formula in formulas for addend in formula.addends}
        return np.array([at for at, name in enumerate(self._names) if at == 0 or name in used])

    def _arrays(self, X: Any, reset: bool) -> Any:
        if is_into_dataframe(X) and all(X.shape):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return arrays_of(X)
        # NumPy would turn the numbers in lists of mixed cells into text.
        X = np.array(X, object) if isinstance(X, list) else X
        X = validate_data(self, X, reset=reset, accept_sparse="csc", dtype=None, ensure_all_finite=False)
        return X if issparse(X) else list(X.T)

    def _training_table(
        self, arrays: Any, outcome: Column, weights: Floats, costs: Floats, positive: str | None
    ) -> Table:
        """In an order that depends on the rows alone, so that a weight of 2 and a copy give the same model."""
        if not (weights * costs).any():
            raise ValueError("Sample weights must contain at least one non-zero number.")
        rows = self._rows(arrays, outcome, weights * costs)
        table = replace(rows, cells={**rows.cells, self._target: outcome}).aimed(self._target, outcome, positive)
        order = np.argsort(row_hashes(table.cells.values()), kind="stable")
        return weighted(table.take(order), weights[order], costs[order])

    def _learned(self, table: Table) -> Model:
        options = {name: it for name, it in self.get_params().items() if it is not None and name != "class_weight"}
        seed = options.pop("random_state", 0)
        seed = seed if isinstance(seed, int) else int(check_random_state(seed).randint(2**31 - 1))
        try:
            return learn(table, method=self._method, seed=seed, **options)
        except InputError as error:
            raise ValueError(str(error)) from error

    def _predictions(self, rows: Table) -> NDArray[Any]:
        data = dataset_of_table(rows)
        try:
            predictions = self.model_.predict(data)
        except InputError as error:
            raise ValueError(str(error)) from error
        for note in notes_on_unseen(self.model_.unseen_values(data)):
            warn(note, stacklevel=2)
        return predictions


class _Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    class_weight: Any

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        arrays, targets = self._validated(X, y)
        check_classification_targets(targets)
        self.classes_, codes = np.unique(targets, return_inverse=True)
        self._places = {name_of(label): at for at, label in enumerate(self.classes_.tolist())}
        outcome = Nominal(tuple(self._places), codes.astype(np.int32))
        positive = evident_positive(classes_by_frequency(outcome)) if len(self.classes_) == 2 else None
        costs = None if self.class_weight is None else compute_sample_weight(self.class_weight, targets)
        weights, costs = _weights(sample_weight, len(targets)), _weights(costs, len(targets))
        table = self._training_table(arrays, outcome, weights, costs, positive)
        self.model_ = self._learned(table)
        assert isinstance(table.outcome, Nominal)
        leaves, count = self._leaves(table)
        keys = leaves * len(self.classes_) + table.outcome.codes
        counts = np.bincount(keys, weights_of(table), count * len(self.classes_)).reshape(count, -1)
        # Smoothing: each leaf gets one more row, shared out as the classes are.
        self._counts = counts + counts.sum(axis=0) / counts.sum()
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        codes = self._codes(self._test_table(X))
        labels: NDArray[Any] = self.classes_[codes]
        return labels

    def predict_proba(self, X: Any) -> Floats:
        """The classes' shares of the training rows that reached the same leaf or rule."""
        rows = self._test_table(X)
        counts, predicted = self._counts[self._leaves(rows)[0]], self._codes(rows)
        # The predicted class wins any tie.
        counts[np.arange(len(rows)), predicted] = counts.max(axis=1) + _TIE_BREAK
        shares: Floats = counts / counts.sum(axis=1, keepdims=True)
        return shares

    def _codes(self, rows: Table) -> Ints:
        return np.array([self._places[name] for name in self._predictions(rows).tolist()], np.int64)

    def _leaves(self, rows: Table) -> tuple[Ints, int]:
        """Each row's leaf or first rule, and how many of those there are."""
        [decision] = self.model_.decisions
        return outcomes(indexed(rows, rows.background), decision).leaves, decision.leaves


class RuleClassifier(_Classifier):
    """A short, ordered list of rules."""

    _method = "rules"

    def __init__(self, *, time_limit: float | None = None, class_weight: Any = None, random_state: Any = None) -> None:
        self.time_limit, self.class_weight, self.random_state = time_limit, class_weight, random_state


class TreeClassifier(_Classifier):
    """A decision tree. The parameters are the options of the method `tree`, and `None` keeps its default."""

    _method = "tree"

    def __init__(
        self,
        *,
        criterion: str | None = None,
        split: str | None = None,
        prune: bool = True,
        depth: int | None = None,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.criterion, self.split, self.prune, self.depth = criterion, split, prune, depth
        self.class_weight, self.random_state = class_weight, random_state


class TreeRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A regression tree, with `linear` leaves where they help."""

    _method = "tree"

    def __init__(
        self, *, linear: bool = True, prune: bool = True, depth: int | None = None, random_state: Any = None
    ) -> None:
        self.linear, self.prune, self.depth, self.random_state = linear, prune, depth, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        arrays, targets = self._validated(X, y)
        outcome = Numeric(check_array(targets, ensure_2d=False, dtype=float, input_name="y"))
        weights = _weights(sample_weight, len(targets))
        self.model_ = self._learned(self._training_table(arrays, outcome, weights, np.ones(len(targets)), None))
        return self

    def predict(self, X: Any) -> Floats:
        return self._predictions(self._test_table(X)).astype(float)


def _weights(given: Any, count: int) -> Floats:
    if given is None or isinstance(given, Real):
        given = np.full(count, 1 if given is None else given)
    weights: Floats = check_array(given, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but there are {count} rows")
    if (weights < 0).any():
        raise ValueError("Negative values in data passed to `sample_weight` or `class_weight`")
    return weights


def _table(cells: dict[str, Column]) -> Table:
    count = len(next(iter(cells.values())))
    return Table(cells, Places.within("<X>", np.arange(1, count + 1, dtype=np.int32)))
