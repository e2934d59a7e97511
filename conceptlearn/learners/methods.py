"""The methods by name, and the choice between them."""

from collections.abc import Sequence
from typing import NamedTuple

from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.learners.base import Learner
from conceptlearn.learners.current_best import CurrentBest
from conceptlearn.learners.near_miss.learner import NearMiss
from conceptlearn.learners.version_space.learner import VersionSpace
from conceptlearn.learners.version_space.rows import RowSpace

METHODS: dict[str, type[Learner]] = {learner.method: learner for learner in (NearMiss, VersionSpace, CurrentBest)}


class Choice(NamedTuple):
    method: str
    why: str


def learner_for(method: str) -> type[Learner]:
    if method not in METHODS:
        hint = did_you_mean(method, METHODS) or f"; the methods are {', '.join(METHODS)}"
        raise InputError(f"there is no method '{method}'{hint}")
    return METHODS[method]


def default_method(examples: Sequence[Example]) -> Choice:
    if isinstance(examples, Table):
        if not RowSpace(examples, examples.background).has_collapsed:
            return Choice(VersionSpace.method, "one conjunction fits every row")
        return Choice(CurrentBest.method, "no one conjunction fits every row")
    return Choice(NearMiss.method, "it fits every example, and marks what the negatives show to matter")
