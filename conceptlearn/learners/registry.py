"""The methods by name, and the choice between them."""

from collections.abc import Callable, Sequence
from functools import cache
from pkgutil import resolve_name

from conceptlearn.core.background import Background
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.table import Numeric, Table
from conceptlearn.learners.base import Learner
from conceptlearn.learners.model_selection import MethodChoice, rules_or_tree
from conceptlearn.learners.table_bias import stated_limits
from conceptlearn.search.budget import Budget
from conceptlearn.search.folds import FEW_ROWS

METHODS = {
    "near-miss": "conceptlearn.learners.near_miss.learner:NearMiss",
    "version-space": "conceptlearn.learners.candidate_elimination:CandidateElimination",
    "current-best": "conceptlearn.learners.current_best:CurrentBest",
    "explain": "conceptlearn.learners.ebl.learner:Explain",
    "rules": "conceptlearn.learners.rules.learner:Rules",
    "tree": "conceptlearn.learners.trees.learner:TreeLearner",
    "forest": "conceptlearn.learners.trees.forest:RandomForest",
    "genetic": "conceptlearn.learners.genetic.learner:Genetic",
    "perceptron": "conceptlearn.learners.perceptron.learner:Perceptron",
    "nearest": "conceptlearn.learners.nearest:Nearest",
}
"""Each method's class. A run imports only the one that it uses."""

_FOR_ROWS = {"rules": "conceptlearn.learners.rules.table_learner:RuleList"}
"""The form that a method takes for plain rows, where it has one of its own."""

_ENOUGH_TO_STAY_NOISY = 100
"""A stream that needed the noise-tolerant method for so many examples will go on needing it."""

_ENOUGH_FOR_NOISE = 40
"""In a shorter lesson a wrong label cannot be told from an exception, so contradictions are reported."""


def learner_for(method: str, is_for_rows: bool = False) -> type[Learner]:
    if method not in METHODS:
        hint = did_you_mean(method, METHODS) or f"; the methods are {', '.join(METHODS)}"
        raise InputError(f"there is no method '{method}'{hint}")
    return _learner_class(_FOR_ROWS[method] if is_for_rows and method in _FOR_ROWS else METHODS[method])


_learner_class: Callable[[str], type[Learner]] = cache(resolve_name)


def quick_default(is_plain_table: bool, count: int, previous: str | None) -> str | None:
    """A method that can stand in for the default's trials, where a stream learns from so many examples again."""
    if is_plain_table:
        return "tree" if count >= FEW_ROWS else None
    return "rules" if previous == "rules" and count >= _ENOUGH_TO_STAY_NOISY else None


def are_plain_rows(examples: Sequence[Example], background: Background) -> bool:
    """Whether they are a table for a rule list. With a background and a positive class, the rules are relational."""
    return isinstance(examples, Table) and (examples.positive is None or not (background.rules or background.world))


def default_methods(
    concept: str, examples: Sequence[Example], background: Background, budget: Budget, has_options: bool
) -> list[MethodChoice]:
    """The methods to try in turn: each but the last gives way if it cannot fit the examples simply."""
    if any(rule.name == concept for rule in background.rules):
        return [MethodChoice("explain", "it has rules, which can explain the examples")]
    if isinstance(examples, Table):
        return _for_a_table(examples, background, budget, has_options)
    if any(example.args for example in examples) and not any(example.facts for example in examples):
        return [MethodChoice("rules", "the examples are tuples over a shared world")]
    if stated_limits(background):
        return [MethodChoice("rules", "the bias sets limits on rules")]
    if has_options:
        return [MethodChoice("rules", "options are set, and near-miss takes none")]
    exact = MethodChoice("near-miss", "it finds a short definition, and says maybe where the examples do not decide")
    tolerant = MethodChoice("rules", "a quick search found no short definition that fits every example")
    return [exact, tolerant] if len(examples) >= _ENOUGH_FOR_NOISE else [exact]


def _for_a_table(table: Table, background: Background, budget: Budget, has_options: bool) -> list[MethodChoice]:
    if isinstance(table.outcome, Numeric):
        return [MethodChoice("tree", "the target is a number")]
    if has_options:
        return [MethodChoice("tree", "options are set, and rules take none")]
    if stated_limits(background):
        return [MethodChoice("rules", "the bias sets limits on rules")]
    is_plain = are_plain_rows(table, background)
    if len(table) < FEW_ROWS:
        exact = MethodChoice(
            "version-space", "the rows are too few to hold some out, and one conjunction fits them all"
        )
        return [exact, MethodChoice("tree" if is_plain else "rules", "the rows are too few to hold some out")]
    if not is_plain:
        return [MethodChoice("rules", "they can use the background knowledge")]
    return [rules_or_tree(table, budget.for_a_hopeful())]
