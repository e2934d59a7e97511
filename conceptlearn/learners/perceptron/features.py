"""Inputs for scenes and tuples: the parts that the rule search finds, each met or not."""

from collections.abc import Sequence
from itertools import chain

from conceptlearn.core.background import Background
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term
from conceptlearn.core.weights import Input
from conceptlearn.learners.rules.features import discriminating_components, run_feature_search
from conceptlearn.learners.rules.pruning import readable
from conceptlearn.learners.rules.sampling import labels_of
from conceptlearn.search.budget import Budget
from conceptlearn.search.variable_names import lettered

_MAX_FEATURES = 12
_MAX_FEATURE_LENGTH = 2


def features(
    examples: Sequence[Example], background: Background, budget: Budget
) -> tuple[tuple[Term, ...], list[Input]]:
    """The head, and on it the parts of the best rules and those that go most with the label."""
    search = run_feature_search(examples, labels_of(examples), background, budget)
    best, sizes = search.best.bodies, search.components.sizes
    short = [part for part in discriminating_components(search) if sizes[part] <= _MAX_FEATURE_LENGTH]
    # The best rules are inputs too. If they fit every example, no further input is needed.
    if len(short) > (most := budget.scaled(_MAX_FEATURES)) and search.errors:
        sentence = f"Besides the parts of the best rules, only {most} of {len(short):,} short descriptions are inputs."
        budget.cut_short(sentence + budget.advice)
    bodies = [*best] if len(best) > 1 else []
    bodies += [(component,) for component in (*chain(*best), *short[:most])]
    rules = [(search.rule(body), readable(search.rule(body))) for body in dict.fromkeys(bodies) if body]
    # The inputs share one head, so a rule that put a constant there keeps its comparison instead.
    head = readable(search.rule(())).head
    found = (neat.body if neat.head == head else lettered(raw).body for raw, neat in rules)
    return head, list(dict.fromkeys(found))
