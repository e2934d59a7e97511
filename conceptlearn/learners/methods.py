"""The methods by name, and the choice between them."""

from collections.abc import Sequence
from typing import NamedTuple

from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.learners.base import Learner
from conceptlearn.learners.near_miss.learner import NearMiss

METHODS: dict[str, type[Learner]] = {learner.method: learner for learner in [NearMiss]}


class Choice(NamedTuple):
    method: str
    why: str


def learner_for(method: str) -> type[Learner]:
    if method not in METHODS:
        hint = did_you_mean(method, METHODS) or f"; the methods are {', '.join(METHODS)}"
        raise InputError(f"there is no method '{method}'{hint}")
    return METHODS[method]


def default_method(examples: Sequence[Example]) -> Choice:
    return Choice(NearMiss.method, "it fits every example, and marks what the negatives show to matter")
