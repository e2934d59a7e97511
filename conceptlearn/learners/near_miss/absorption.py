"""Absorption, as in inverse resolution (Muggleton and Buntine 1988): a known concept takes the place of its parts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Kind,
    Link,
    Test,
    predicates,
    terms_of,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.description import Description
from conceptlearn.core.reachability import reachable_from
from conceptlearn.core.terms import IT, Variable
from conceptlearn.logic.subsumption import subsumes
from conceptlearn.search.operators import both_ways, implies
from conceptlearn.search.training_set import TrainingSet


def absorbed(training: TrainingSet, description: Description) -> Description:
    """Without the conditions that only spell out a rule whose head the description has too.

    Objects that only the rule speaks of go with their kinds and values, unless a negative needs them.
    """
    background, excluded = training.background, None
    for condition in sorted(description.conditions, key=lambda c: len(foundations(c, background))):
        rules = _rules_for(condition, background)
        # With several rules, the head does not imply any one body.
        if len(rules) != 1 or condition not in description.conditions or not isinstance(condition, Kind | Link):
            continue
        parts = _parts(training, description, condition, rules[0])
        excluded = ~training.false_positives(description) if excluded is None else excluded
        for gone in _removals(description, condition, parts):
            shorter = replace(description, conditions=tuple(c for c in description.conditions if c not in gone))
            is_fit = not (training.false_positives(shorter) & excluded).any()
            if is_fit and training.true_positives(shorter)[training.true_positives(description)].all():
                description = shorter
    return description


def foundations(condition: Condition, background: Background) -> set[str]:
    """The links, kinds and attributes by which rules define the condition, at any depth."""
    if not (rules := _rules_for(condition, background)):
        return set()
    uses: dict[str, list[str]] = {}
    for rule in background.rules:
        uses.setdefault(rule.name, []).extend(predicates(rule.body))
    return set(reachable_from([rules[0].name], uses)) - {rules[0].name}


def without_consequences(differences: Sequence[Condition], background: Background) -> list[Condition]:
    """A negative that is not a known concept also lacks some part of that concept. The two are one difference."""
    known = [(set(variables(c)), parts) for c in differences if (parts := foundations(c, background))]
    return [
        condition
        for condition in differences
        if not any(
            about.intersection(variables(condition)) and (used := set(predicates([condition]))) and used <= parts
            for about, parts in known
        )
    ] or list(differences)


def _rules_for(condition: Condition, background: Background) -> list[Rule]:
    match condition:
        case Link(name, args):
            signature = name, len(args)
        case Kind(_, kinds) if len(kinds) == 1:
            signature = min(kinds), 1
        case _:
            return []
    return [rule for rule in background.rules if (rule.name, len(rule.head)) == signature]


def _parts(training: TrainingSet, description: Description, head: Kind | Link, rule: Rule) -> list[Condition]:
    """The fewest of the description's conditions that make up the rule's body for this head. Empty if none do."""
    vocabulary, used = training.vocabulary, set(predicates(rule.body))
    others = [c for c in description.conditions if c != head]
    understood: list[Condition] = [Comparison(a, "!=", b) for a, b in combinations(description.variables, 2)]
    for wide in (c for c in rule.body if isinstance(c, Kind | Test)):
        for narrow in (c for c in others if isinstance(c, Kind | Test)):
            if (same := replace(wide, subject=narrow.subject)) != narrow and implies(narrow, same, vocabulary):
                understood.append(same)

    def make_it_up(conditions: Iterable[Condition]) -> bool:
        body = *sorted(both_ways(conditions, vocabulary), key=str), *understood
        return subsumes(rule, Rule(rule.name, terms_of(head), body), vocabulary)

    parts = [c for c in others if used.issuperset(predicates([c]))]
    if not make_it_up(parts):
        return []
    # Where the description has a part twice over, the one that it says most about stays in sight.
    for part in sorted(parts, key=lambda part: -sum(not set(variables(part)).isdisjoint(variables(c)) for c in others)):
        if make_it_up(rest := [c for c in parts if c != part]):
            parts = rest
    return parts


def _removals(description: Description, head: Condition, parts: Sequence[Condition]) -> Iterator[set[Condition]]:
    """The parts that speak of the head's objects alone; then all of the rule's own objects; then each by itself."""
    outer = {IT, *variables(head)}
    yield {part for part in parts if outer.issuperset(variables(part))}
    inner: dict[Variable, set[Condition]] = {}
    for variable in dict.fromkeys(v for part in parts for v in variables(part) if v not in outer):
        about = {c for c in description.conditions if variable in variables(c)}
        if variable not in variables_in(*description.head) and all(
            c in parts or isinstance(c, Kind | Test) for c in about
        ):
            inner[variable] = about
    yield set().union(*inner.values())
    yield from inner.values()
