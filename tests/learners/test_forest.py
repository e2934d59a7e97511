"""Forests."""

import numpy as np
import pytest

import conceptlearn as cl
from conceptlearn.core.table import Nominal, Numeric, Table


def slope(seed, has_classes=True):
    a, b, noise = np.random.default_rng(seed).random((3, 300))
    outcome = Nominal(("low", "mid", "high"), ((a + b) * 1.5).astype(np.int32)) if has_classes else Numeric(a + b)
    return Table.of({"a": Numeric(a), "noise": Numeric(noise), "b": Numeric(b), "y": outcome})


def test_a_forest_beats_a_tree_on_a_slope():
    forest, tree = (cl.learn(slope(0), method=method).score(slope(1))[1] for method in ("forest", "tree"))
    assert forest < tree


@pytest.mark.parametrize("has_classes", [True, False])
def test_a_saved_forest_votes_alike(tmp_path, has_classes):
    model, fresh = cl.learn(slope(0, has_classes), method="forest", trees=7), slope(1, has_classes)
    model.save(tmp_path / "forest.concept")
    loaded = cl.load(tmp_path / "forest.concept")
    assert len(loaded.decisions) == 7 and str(loaded) == str(model) and loaded.report() == model.report()
    verdicts = loaded.classify_all(fresh)
    assert [it.prediction for it in verdicts] == model.predict(fresh).tolist() and "of 7 trees" in verdicts[0].reason
    assert not has_classes or model.rmse(fresh) is None
    assert has_classes or model.rmse(fresh) < 0.1


def test_importances_stand_in_for_the_trees():
    model = cl.learn(slope(0), method="forest", trees=20)
    shares = model.report()["importances"]
    assert list(shares)[-1] == "noise" and sum(shares.values()) == pytest.approx(1, abs=1e-3)
    assert "%  noise" in str(model) and "predict" not in str(model)


def test_the_seed_decides():
    first, again, other = (cl.learn(slope(0), method="forest", trees=3, seed=seed).decisions for seed in (1, 1, 2))
    assert first == again != other


def test_no_trees():
    with pytest.raises(cl.InputError, match="1 tree or more"):
        cl.learn(slope(0), method="forest", trees=0)
