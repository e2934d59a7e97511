"""A concept as whatever its negatives are not. Where they are the tidier class, that is the shorter thing to say."""

from collections.abc import Sequence

from conceptlearn.core.conditions import Condition, Not, all_variables
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import IT, Variable
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.search.variable_names import with_renamed_variables

_MIN_OF_A_CLASS = 10


def is_worth_trying(space: SearchSpace) -> bool:
    """It doubles the work, so only where that was little. An unknown would leave every negation undecided."""
    scorer, index = space.scorer, space.index
    is_free = index.background.bias is None and not index.has_unknowns and not scorer.unlabelled
    is_ample = min(scorer.positives, scorer.negatives) >= _MIN_OF_A_CLASS
    return (
        is_free
        and is_ample
        and space.language.may_negate_groups
        and space.errors > 0
        and space.work < space.tuning.complement_work
        and not space.budget.is_spent
    )


def negated(rules: Sequence[Rule]) -> Rule:
    """One rule that holds where none of these does."""
    body: list[Condition] = []
    for at, rule in enumerate(rules):
        apart = {v: v if v in (IT, *rule.head) else Variable(f"n{at}{v.name}") for v in all_variables(rule.body)}
        match [with_renamed_variables(condition, apart) for condition in rule.body]:
            case [Not(conditions)] if len(conditions) == 1:
                body += conditions
            case group:
                body.append(Not(tuple(group)))
    return Rule(rules[0].name, rules[0].head, tuple(body))
