"""Stratification and modes: each predicate's level of negation, and the arguments that it needs as inputs.

A predicate negates and aggregates only lower levels (Apt, Blair and Walker, "Towards a theory of declarative
knowledge", 1988).
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import assert_never

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import (
    Aggregate,
    Arithmetic,
    Comparison,
    Condition,
    Count,
    Expression,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    inner,
    is_negation,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Variable
from conceptlearn.logic.functions import inputs
from conceptlearn.logic.theory import Theory, is_chain, user_name


def without_choices(conditions: Iterable[Condition]) -> Iterator[Condition]:
    """The conditions, with each `one of` replaced by those of all its options."""
    for condition in conditions:
        if isinstance(condition, OneOf):
            yield from without_choices(inner(condition))
        else:
            yield condition


class Stratification:
    def __init__(self, theory: Theory) -> None:
        self._theory = theory
        self.levels: dict[Signature, int] = {}
        self._input_places: dict[Signature, set[int]] = {}
        for group in dict.fromkeys(theory.groups.values()):
            rules = [(member, rule) for member in group for rule in theory.rules.get(member, ())]
            level = max((self.level(rule.body) for _, rule in rules), default=0)
            self.levels |= dict.fromkeys(group, level)
            while new := [(one, i) for one, rule in rules for i in self._needed(rule) - self.input_places(one)]:
                for member, place in new:
                    self._input_places.setdefault(member, set()).add(place)

    def level(self, conditions: Iterable[Condition]) -> int:
        """How many negations and aggregates deep the conditions go, through the rules too."""
        level = 0
        for condition in conditions:
            if isinstance(condition, Not | Count | OneOf | Comparison):
                level = max(level, self.level(inner(condition)) + is_negation(condition))
            elif isinstance(condition, Link | Kind | Test):
                level = max([level, *(self.levels.get(used, 0) for used, _ in self._theory.mentioned([condition]))])
            else:
                assert_never(condition)
        return level

    def input_places(self, signature: Signature) -> set[int]:
        """The arguments that a call must bind, since some rule or function only tests or calculates with them."""
        name, arity = signature
        if is_chain(name) and signature not in self._theory.rules:
            return self.input_places((user_name(name), arity))
        if name in self._theory.functions:
            return set(range(inputs(self._theory.functions[name], arity)))
        if signature in self._theory.procedures:
            return set(range(arity))
        return self._input_places.get(signature, set())

    def _needed(self, rule: Rule) -> set[int]:
        needed: set[Variable] = set()
        given: set[Variable] = set()
        for condition in without_choices(rule.body):
            wanted = set(variables_in(*self.inputs_of(condition)))
            needed |= wanted
            if not isinstance(condition, Comparison) or wanted:
                given |= set(variables(condition)) - wanted
        return {place for place, term in enumerate(rule.head) if (needed - given).intersection(variables_in(term))}

    def inputs_of(self, condition: Condition) -> Iterable[Expression]:
        """The parts of a condition that should have values before it is tried."""
        match condition:
            case Link(name, args):
                return [args[place] for place in self.input_places((name, len(args)))]
            case Test(subject, attribute):
                return [subject] if 0 in self.input_places((attribute, 2)) else []
            case Kind(subject, kinds):
                used = [one for one, _ in self._theory.mentioned([condition])]
                # Values can be tested against a kind of values, but are not listed by it.
                return [subject] if len(used) > len(kinds) or any(map(self.input_places, used)) else []
            case Comparison(left, "=", right):
                return [side for side in (left, right) if isinstance(side, Arithmetic | Aggregate)]
            case Comparison() | Not() | Count() | OneOf():
                return variables(condition)
            case _:
                assert_never(condition)
