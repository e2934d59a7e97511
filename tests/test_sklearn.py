import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import conceptlearn as cl
from conceptlearn.sklearn import RelationalFeatures, RuleClassifier, TreeClassifier, TreeRegressor


def weather(count=80):
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "sky": random.choice(np.array(["sunny", "rainy", None]), count),
            "wind": pd.array(random.choice(np.array([1, 2, 30, None]), count), "Int64"),
            "zone": pd.Categorical(random.choice([1, 2, 3], count)),
            "dry": random.random(count) > 0.5,
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 4, count), "D"),
        }
    )
    return X, (X.sky == "sunny") & (X.zone != 2) | (X.day > "2020-01-03")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [RuleClassifier, TreeClassifier, TreeRegressor])
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator())


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (RuleClassifier, {"it__time_limit": [None, 60]}),
        (TreeClassifier, {"it__depth": [1, None]}),
        (TreeRegressor, {"it__depth": [1, None]}),
    ],
)
def test_a_grid_search_on_a_frame_with_text(estimator, grid):
    X, y = weather(160)
    search = GridSearchCV(Pipeline([("it", estimator())]), grid, cv=2, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.8
    assert "sky" in str(search.best_estimator_["it"].model_)


@pytest.mark.parametrize("estimator", [RuleClassifier, TreeClassifier])
@pytest.mark.parametrize("labels", [[False, True], [7, -3], ["a", "A"], [2.0, 1.0]])
def test_labels_come_back_as_they_were_given(estimator, labels):
    X, truth = weather()
    y = np.array(labels)[truth.to_numpy(int)]
    fitted = pickle.loads(pickle.dumps(estimator().fit(X, y)))
    predicted = fitted.predict(X)
    assert predicted.dtype == y.dtype
    assert (predicted == y).mean() > 0.9
    assert (fitted.classes_[fitted.predict_proba(X).argmax(axis=1)] == predicted).all()


def test_shares_are_those_of_the_leaf():
    X = pl.DataFrame({"sky": ["sunny"] * 100 + ["rainy"] * 100})
    fitted = TreeClassifier().fit(X, ["a"] * 80 + ["b"] * 20 + ["c"] * 100)
    assert fitted.predict_proba(X[:1])[0] == pytest.approx([0.8, 0.2, 0], abs=0.01)


def test_rows_of_mixed_cells_and_a_column_of_blanks():
    fitted = RuleClassifier().fit([["x", n] for n in range(40)], [n > 25 for n in range(40)])
    assert fitted.predict([[None, 30.5], [None, 3]]).tolist() == [True, False]


def test_where_no_rule_is_found_the_commonest_class_is_predicted():
    assert RuleClassifier().fit([[1]] * 5, list("aabab")).predict([[2]]).tolist() == ["a"]


def test_bad_input_is_a_value_error():
    with pytest.raises(ValueError, match="infinity"):
        TreeClassifier().fit([[1.0], [np.inf]], [0, 1])
    with pytest.raises(ValueError, match="criterion"):
        TreeClassifier(criterion="luck").fit([[1], [2]], [0, 1])


def towers(count):
    random = np.random.default_rng(0)
    for kinds in random.choice(["brick", "wedge", "ball"], (count, 3)).tolist():
        graph = nx.DiGraph([(0, 1, {"link": "on"}), (1, 2, {"link": "on"})])
        nx.set_node_attributes(graph, dict(enumerate(kinds)), "kind")
        yield graph, kinds[1]


def test_any_model_learns_from_scenes():
    graphs, middles = zip(*towers(90), strict=True)
    pipeline = make_pipeline(RelationalFeatures(10), LogisticRegression())
    assert cross_val_score(pipeline, graphs, middles, cv=2, error_score="raise").mean() > 0.95


def test_features_of_examples_are_named_in_the_language():
    examples = [cl.Example.from_graph(graph, concept="firm", label=kind != "ball") for graph, kind in towers(60)]
    features = RelationalFeatures(8, background="kind block: brick, wedge").set_output(transform="pandas")
    frame = features.fit_transform(examples)
    assert frame.shape == (60, 8)
    assert "block" in frame.columns[0]
    for name in frame:
        assert cl.load(cl.parse(f"kind block: brick, wedge; rule firm if {name}")).predict(examples).tolist() == list(
            frame[name] == 1
        )


def test_without_scikit_learn_the_import_says_what_to_install():
    code = "import sys; sys.modules['sklearn'] = None; import conceptlearn.sklearn"
    assert (
        "conceptlearn[sklearn]" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
