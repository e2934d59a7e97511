"""The methods by name, and the choice between them."""

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from conceptlearn.core.background import Background
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.learners.base import Learner

METHODS = {
    "near-miss": ("near_miss.learner", "NearMiss"),
    "version-space": ("version_space.learner", "VersionSpace"),
    "current-best": ("current_best", "CurrentBest"),
    "explain": ("explain", "Explain"),
}
"""Each method's module and class. A run imports only the one that it uses."""


class Choice(NamedTuple):
    method: str
    why: str


def learner_for(method: str) -> type[Learner]:
    if method not in METHODS:
        hint = did_you_mean(method, METHODS) or f"; the methods are {', '.join(METHODS)}"
        raise InputError(f"there is no method '{method}'{hint}")
    module, name = METHODS[method]
    learner: type[Learner] = getattr(import_module(f"conceptlearn.learners.{module}"), name)
    return learner


def default_method(concept: str, examples: Sequence[Example], background: Background) -> Choice:
    if any(rule.name == concept for rule in background.rules):
        return Choice("explain", "it has rules, which can explain the examples")
    if isinstance(examples, Table):
        from conceptlearn.learners.version_space.rows import RowSpace

        if not RowSpace(examples, examples.background).has_collapsed:
            return Choice("version-space", "one conjunction fits every row")
        return Choice("current-best", "no one conjunction fits every row")
    return Choice("near-miss", "it fits every example, and marks what the negatives show to matter")
