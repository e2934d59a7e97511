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
    "rules": ("rules.learner", "Rules"),
    "tree": ("trees.learner", "TreeLearner"),
    "forest": ("trees.forest", "Forest"),
    "genetic": ("genetic.learner", "Genetic"),
    "perceptron": ("perceptron.learner", "Perceptron"),
    "nearest": ("nearest.learner", "Nearest"),
}
"""Each method's module and class. A run imports only the one that it uses."""

_ENOUGH_FOR_NOISE = 40
"""In a shorter lesson a wrong label cannot be told from an exception, so contradictions are reported."""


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


def default_methods(concept: str, examples: Sequence[Example], background: Background) -> list[Choice]:
    """The methods to try in turn: each but the last gives way if it cannot fit the examples simply."""
    if any(rule.name == concept for rule in background.rules):
        return [Choice("explain", "it has rules, which can explain the examples")]
    if isinstance(examples, Table):
        return [
            Choice("version-space", "one conjunction fits every row"),
            Choice("rules", "no one conjunction fits every row"),
        ]
    if any(example.args for example in examples) and not any(example.facts for example in examples):
        return [Choice("rules", "the examples are tuples over a shared world")]
    exact = Choice("near-miss", "it fits every example, and marks what the negatives show to matter")
    tolerant = Choice("rules", "no short definition fits every example, so some labels may be wrong")
    return [exact, tolerant] if len(examples) >= _ENOUGH_FOR_NOISE else [exact]
