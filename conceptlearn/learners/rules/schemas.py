"""Recursive programs made of a short rule and a step, which need no positive to follow from another one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, islice, product

from conceptlearn.core.conditions import Link, link, substituted
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.matching.coverage import cover

_MAX_STEPS = 24
_MAX_OFFERED = 3


def folded(space: SearchSpace, plain: Sequence[Rule]) -> list[list[Rule]]:
    """A short rule and a step, such as to the tail of a list, where the rule after one step also holds."""
    language, index, (positives, negatives, _) = space.language, space.index, space.scorer.classes
    found: list[tuple[int, list[Rule]]] = []
    for base in sorted(plain, key=lambda rule: len(rule.body))[: space.tuning.schema_bases]:
        others = ~cover(index, base.description)
        for moved, links in islice(_steps(language), _MAX_STEPS):
            if space.budget.is_spent:
                return []
            unfolded = replace(base, body=(*links, *(substituted(condition, moved) for condition in base.body)))
            gained = cover(index, unfolded.description, among=others) & others
            if (right := int(gained[positives].sum())) > 8 * gained[negatives].sum():
                call = link(base.name, *(moved.get(arg, arg) for arg in language.head))
                found.append((right, [base, replace(base, body=(*links, call))]))
    return [rules for _, rules in sorted(found, key=lambda pair: -pair[0])[:_MAX_OFFERED]]


def _steps(language: LanguageBias) -> Iterator[tuple[dict[Variable, Variable], tuple[Link, ...]]]:
    """One or two of the arguments, each moved along a link."""
    after = {arg: Variable(f"next{arg.name}") for arg in language.head}
    moves = {
        arg: [Link(name, ends) for name in links_within(language, arg) for ends in [(arg, new), (new, arg)]]
        for arg, new in after.items()
    }
    for args in chain(combinations(after, 1), combinations(after, 2)):
        for links in product(*(moves[arg] for arg in args)):
            yield {arg: after[arg] for arg in args}, links


def links_within(language: LanguageBias, argument: Variable) -> list[str]:
    sort = language.head_sorts[argument]
    roles = (role for role in language.roles.get(sort, ()) if role.sorts == (sort, sort) and role.position == 0)
    return [role.name for role in roles if role.name != language.concept]
