"""Weights and sparse matrices, against scikit-learn's own tree."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from conceptlearn.sklearn import RuleClassifier, TreeClassifier, TreeRegressor

TABLES = Path(__file__).parent / "faults" / "tables"
CLASSIFIERS = [RuleClassifier, TreeClassifier]


@pytest.mark.parametrize("estimator", CLASSIFIERS)
@pytest.mark.parametrize(("scale", "floor"), [(1, 0), (1e-9, 0), (1, 0.01), (1000, 1)])
def test_rows_of_little_or_no_weight_are_outweighed(estimator, scale, floor):
    frame = pd.read_csv(TABLES / "weighted.csv")
    fitted = estimator().fit(frame[["a", "b"]], frame.label, sample_weight=frame.weight * scale + floor)
    assert fitted.score(frame[["a", "b"]], frame.clean) > 0.99


@pytest.mark.parametrize("estimator", CLASSIFIERS)
@pytest.mark.parametrize("class_weight", ["balanced", {"yes": 10}])
def test_class_weights_turn_a_pocket_into_a_prediction(estimator, class_weight):
    train, test = (pd.read_csv(TABLES / f"rare-{part}.csv") for part in ("train", "test"))
    fitted = estimator(class_weight=class_weight).fit(train.iloc[:, :-1], train.sick)
    assert balanced_accuracy_score(test.sick, fitted.predict(test.iloc[:, :-1])) > 0.85
    assert fitted.model_.decisions[0].leaves == 2


@pytest.mark.parametrize("estimator", [*CLASSIFIERS, TreeRegressor])
def test_whole_weights_are_copies(estimator):
    random = np.random.default_rng(0)
    X, weights = random.random((120, 3)), random.integers(0, 4, 120)
    y = (X[:, 0] + random.normal(0, 0.2, 120) > 0.5).astype(int)
    weighted = estimator().fit(X, y, sample_weight=weights)
    assert str(weighted.model_) == str(estimator().fit(X.repeat(weights, axis=0), y.repeat(weights)).model_)


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10_000), st.sampled_from([0, 2, 3]))
def test_a_weighted_split_is_scikit_learns(seed, classes):
    random = np.random.default_rng(seed)
    X, weights = random.integers(0, 30, (150, 3)), random.lognormal(size=150)
    if classes:
        y = (X[:, 0] + random.integers(0, 10, 150)) * classes // 40
        ours, theirs = TreeClassifier(criterion="gini", prune=False, depth=1), DecisionTreeClassifier(max_depth=1)
    else:
        y = X[:, 0] + random.normal(0, 10, 150)
        ours, theirs = TreeRegressor(linear=False, prune=False, depth=1), DecisionTreeRegressor(max_depth=1)
    said, expected = (it.fit(X, y, sample_weight=weights).predict(X) for it in (ours, theirs))
    assert said == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize("weights", [[1, -1], [0, 0], [1], [1, np.nan]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weight"):
        TreeClassifier().fit([[0], [1]], [0, 1], sample_weight=weights)


@pytest.mark.parametrize("estimator", [*CLASSIFIERS, TreeRegressor])
def test_a_sparse_matrix_gives_the_dense_ones_answers(estimator):
    random = np.random.default_rng(0)
    X = random.random((200, 8)) * (random.random((200, 8)) < 0.3)
    y = ((X[:, 5] > 0.2) | (X[:, 2] > 0)).astype(int)
    fitted = estimator().fit(sparse.csr_matrix(X), y)
    assert str(fitted.model_) == str(estimator().fit(X, y).model_)
    assert fitted.predict(sparse.coo_array(X)).tolist() == fitted.predict(X).tolist()


def test_a_wide_sparse_matrix_is_screened(monkeypatch):
    monkeypatch.setattr("conceptlearn.sklearn.sparse.MAX_DENSE_CELLS", 1000)
    random = np.random.default_rng(0)
    y = random.random(300) < 0.3
    X = sparse.hstack([sparse.csr_array(random.random((300, 2000)) < 0.02), sparse.csr_array(y[:, None])]).astype(float)
    with pytest.warns(UserWarning, match="only the 200 that go most with y"):
        fitted = TreeClassifier().fit(X, y)
    assert fitted.score(X, y) == 1
