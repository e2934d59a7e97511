"""Scenes as rows of learned features, for any scikit-learn model."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any, Self

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import spell_conjunction
from conceptlearn.core.definitions import Rule
from conceptlearn.core.example import Example
from conceptlearn.formats.in_memory import as_dataset
from conceptlearn.language import parse
from conceptlearn.learners.rules.features import discriminating_components, run_feature_search
from conceptlearn.learners.rules.pruning import readable
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.matching.arrays import Floats
from conceptlearn.search.budget import Budget

_CONCEPT = "learned feature"
_TRIED_FOR_EACH = 4

Scenes = Iterable["Example | nx.Graph[Any]"]


class RelationalFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns networkx graphs or examples into columns of 0 and 1, one for each description in `rules_`.

    `background` is `.concept` text with kinds, declarations or rules.
    """

    def __init__(self, n_features: int = 30, *, background: str = "", time_limit: float | None = None) -> None:
        self.n_features, self.background, self.time_limit = n_features, background, time_limit

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def fit(self, X: Scenes, y: Any = None) -> Self:
        """Without `y`, the examples' own labels are used."""
        if self.n_features < 1:
            raise ValueError(f"n_features must be 1 or more, not {self.n_features}")
        data = _dataset(X)
        classes = _classes(data, y)
        self._background = background = parse(self.background, "<background>").background.joined(data.background)
        budget, index = Budget(self.time_limit), indexed(data.examples, background)
        rankings = [_ranked_rules(run_feature_search(data.examples, wanted, background, budget)) for wanted in classes]
        in_turn = (rule for rank in zip_longest(*rankings) for rule in rank if rule)
        by_cover: dict[bytes, Rule] = {}
        for rule in islice(in_turn, _TRIED_FOR_EACH * self.n_features):
            if len(by_cover) < self.n_features:
                covered = derived_by(index, [rule])
                by_cover.setdefault((covered ^ covered[0]).tobytes(), rule)  # a feature's opposite adds nothing
        if not by_cover:
            raise ValueError("no description was found that holds of some of the scenes and not of others")
        self.rules_ = list(by_cover.values())
        return self

    def transform(self, X: Scenes) -> Floats:
        check_is_fitted(self, "rules_")
        data = _dataset(X)
        index = indexed(data.examples, data.background.joined(self._background))
        return np.column_stack([derived_by(index, [rule]) for rule in self.rules_]).astype(float)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self, "rules_")
        return np.array([spell_conjunction(rule.body) for rule in self.rules_], object)


def _dataset(scenes: Scenes) -> Dataset:
    examples = []
    for scene in scenes:
        if isinstance(scene, Example):
            examples.append(replace(scene, concept=_CONCEPT))
        elif isinstance(scene, nx.Graph):
            examples.append(Example.from_graph(scene, concept=_CONCEPT))
        else:
            raise TypeError(f"expected networkx graphs or examples, not {type(scene).__name__}")
    return as_dataset(examples)


def _classes(data: Dataset, y: Any) -> list[NDArray[np.bool_]]:
    """The members of each class."""
    if y is None and any(example.label is None for example in data):
        raise ValueError("features are learned from labels, so give y")
    labels = column_or_1d([example.label for example in data] if y is None else y)
    check_consistent_length(data.examples, labels)
    check_classification_targets(labels)
    if len(classes := np.unique(labels)) < 2:
        raise ValueError("features are learned from two classes or more")
    return [labels == label for label in classes[::-1]]


def _ranked_rules(search: SearchSpace) -> Iterator[Rule]:
    """The best rules, and then the best components."""
    for body in (*search.best.bodies, *((number,) for number in discriminating_components(search))):
        if (rule := readable(search.rule(body))).body:
            yield rule
