"""Estimators for scikit-learn, whose `model_` is a readable model."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        "conceptlearn.sklearn needs scikit-learn: pip install 'conceptlearn[sklearn]'", name="sklearn"
    )

from conceptlearn.sklearn.estimators import RuleClassifier, TreeClassifier, TreeRegressor
from conceptlearn.sklearn.transformer import RelationalFeatures

__all__ = ["RelationalFeatures", "RuleClassifier", "TreeClassifier", "TreeRegressor"]
