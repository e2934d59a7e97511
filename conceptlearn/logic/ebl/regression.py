"""Goal regression (Waldinger 1977): a condition is exchanged for the body of a rule that concludes it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import count
from typing import assert_never

from conceptlearn.core.conditions import (
    Allowed,
    Among,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    IsUnknown,
    Kind,
    Link,
    OneOf,
    Test,
    has_value,
    inner,
    outside_aggregates,
    shared_variables,
    substituted,
    terms_of,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import IT, Term, Variable, replaced, sort_key
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.logic.unification import Environment, Slot, external, internal, slot, unify, walked

Atom = Link | Kind | Test
Head = tuple[Term, ...]
Body = tuple[Condition, ...]


class Regression:
    """Rules renamed apart, and what unifying them has bound. Until `named`, a variable is called by its number.

    `chosen` lists the variables that were not local to a `not` or a count where they came from.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.chosen: list[Variable] = []
        self._names: list[str] = []
        self._env: Environment = []

    def branch(self) -> Regression:
        other = copy(self)
        other.chosen, other._names, other._env = self.chosen[:], self._names[:], self._env[:]
        return other

    def fresh(self, head: Sequence[Term], body: Sequence[Condition]) -> tuple[Head, Body]:
        """The head and body, renamed apart from everything so far."""
        used = dict.fromkeys((*variables_in(*head), *(v for condition in body for v in variables(condition))))
        used.pop(IT, None)
        renaming = {variable: _numbered(index) for index, variable in enumerate(used, len(self._env))}
        self._names += [variable.name for variable in used]
        self._env += [None] * len(used)
        self.chosen += [renaming[v] for v in (*variables_in(*head), *shared_variables(body)) if v != IT]
        return tuple(replaced(term, renaming) for term in head), tuple(substituted(c, renaming) for c in body)

    def unify(self, terms: Sequence[Term], others: Sequence[Term]) -> bool:
        pairs = zip(terms, others, strict=True)
        return all(unify(internal(b, _slot_of), internal(a, _slot_of), self._env) for a, b in pairs)

    def resolved(self, atom: Atom, rule: Rule) -> Body | None:
        """One step of resolution: the body of the rule once its head is unified with the atom, if it can be.

        Where the atom tests a value that the rule concludes, comparisons of that value follow the body.
        """
        head, body = self.fresh(rule.head, rule.body)
        if isinstance(atom, Link) and atom.name in self.vocabulary.attributes and len(atom.args) == 2:
            atom = atom if variables_in(atom.args[1]) else has_value(atom.args[0], atom.name, atom.args[1])
        terms = terms_of(atom)
        if not self.unify(terms, head[: len(terms)]):
            return None
        return (*body, *self._tests(head[1], atom.allowed)) if isinstance(atom, Test) else body

    def _tests(self, value: Term, allowed: Allowed) -> list[Condition]:
        match allowed:
            case Among(kinds):
                values = sorted(self.vocabulary.below_any(kinds), key=sort_key)
                options = tuple((Comparison(value, "=", one),) for one in values)
                return [OneOf(options)] if len(options) != 1 else [*options[0]]
            case Between(low, high):
                return [Comparison(value, ">=", low), Comparison(value, "<=", high)]
            case Compared("!=", bound):
                return [Comparison(value, "!=", one) for one in sorted(self.vocabulary.below(bound), key=sort_key)]
            case Compared(sign, bound):
                return [Comparison(value, sign, bound)]
            case IsUnknown():
                return [OneOf(())]  # no rule concludes an unknown
            case _:
                assert_never(allowed)

    def term(self, term: Term) -> Term:
        return external(internal(term, _slot_of), self._env, _numbered)

    def condition(self, condition: Condition) -> Condition:
        return substituted(condition, {variable: self.term(variable) for variable in variables(condition)})

    def named(self, head: Sequence[Term], body: Sequence[Condition]) -> tuple[Head, Body]:
        """With the names that the variables had where they first appeared, numbered where two would clash."""
        first_names: dict[Variable, str] = {}
        for index, name in enumerate(self._names):
            if type(root := walked(slot(index), self._env)) is Slot:
                first_names.setdefault(_numbered(root.index), name)
        used = dict.fromkeys((*variables_in(*head), *(v for condition in body for v in variables(condition))))
        used.pop(IT, None)
        wished = {variable: first_names.get(variable) or self._names[_slot_of(variable).index] for variable in used}
        taken = {IT.name, *_counted(body)}
        reserved = set(wished.values())
        suffixes = {name: count(2) for name in reserved}
        naming: dict[Variable, Term] = {}
        outer = {*variables_in(*head), *(v for condition in body for v in outside_aggregates(condition))}
        for variable, wish in wished.items():
            # Two aggregates may call their own variables alike. A quantifier is recognized by those names.
            if variable not in outer and all(wished[other] != wish for other in wished.keys() & outer):
                naming[variable] = Variable(wish)
                continue
            name = wish
            while name in taken or (name != wish and name in reserved):
                name = f"{wish}{next(suffixes[wish])}"
            taken.add(name)
            naming[variable] = Variable(name)
        return tuple(replaced(term, naming) for term in head), tuple(substituted(c, naming) for c in body)


def _numbered(index: int) -> Variable:
    return Variable(f" {index}")  # the space keeps it apart from a counted variable, which is never renamed


def _slot_of(variable: Variable) -> Slot:
    return slot(int(variable.name))


def _counted(conditions: Iterable[Condition]) -> Iterable[str]:
    for condition in conditions:
        if isinstance(condition, Count):
            yield condition.variable.name
        yield from _counted(inner(condition))
