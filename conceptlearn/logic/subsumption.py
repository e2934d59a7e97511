"""Theta-subsumption (Plotkin, 1970): one rule, with terms for its variables, is part of another.

The question is NP-complete, so the search is bounded. Past the bound the answer is no, which at worst
keeps a rule that was not needed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import assert_never

from conceptlearn.core.conditions import (
    MIRRORED,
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
    shared_variables,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import IT, Compound, Term, Variable, replaced
from conceptlearn.core.vocabulary import Vocabulary

MAX_TRIES = 10_000
_Theta = dict[Variable, Term]


def subsumes(general: Rule, specific: Rule, vocabulary: Vocabulary | None = None) -> bool:
    """Whether the first rule concludes all that the second does, by its form alone.

    Give the vocabulary if an attribute's value may be a kind of values.
    """
    return _Pattern(general, vocabulary).covers(_Pattern(specific, vocabulary))


def without_subsumed(rules: Iterable[Rule], vocabulary: Vocabulary | None = None) -> list[Rule]:
    """The rules in order, less those that another subsumes. Of equivalent ones, the first stays."""
    kept: list[_Pattern] = []
    for pattern in (_Pattern(rule, vocabulary) for rule in rules):
        if not any(other.covers(pattern) for other in kept):
            kept = [*(other for other in kept if not pattern.covers(other)), pattern]
    return [pattern.rule for pattern in kept]


def reduced(rule: Rule, vocabulary: Vocabulary | None = None) -> tuple[Rule, int]:
    """An equivalent rule without the conditions that others stand in for, and the tries that it took."""
    pattern = _Pattern(rule, vocabulary)
    needed = set(range(len(rule.body)))
    in_head = {IT, *variables_in(*rule.head)}
    for index in reversed(range(len(rule.body))):
        has_rivals = len(pattern.by_functor[pattern.body[index].functor]) > 1
        if index in needed and has_rivals and not in_head.issuperset(variables(rule.body[index])):
            image = pattern.image_in(pattern, left_out=set(range(len(rule.body))) - needed | {index})
            if image is not None and _keeps_scope(rule, [rule.body[i] for i in sorted(image)]):
                needed = image
        if pattern.tries > MAX_TRIES:
            break
    return replace(rule, body=tuple(rule.body[index] for index in sorted(needed))), pattern.tries


def _keeps_scope(rule: Rule, body: list[Condition]) -> bool:
    """Whether no variable turns local to a `not` for want of the conditions that went."""
    lost = set(shared_variables(rule.body)) - {*shared_variables(body), *variables_in(*rule.head)}
    return not any(lost.intersection(variables(condition)) for condition in body)


class _Pattern:
    """A rule with each condition as a term, in which a local variable is a constant that only its like matches."""

    def __init__(self, rule: Rule, vocabulary: Vocabulary | None) -> None:
        self.rule, self._vocabulary = rule, vocabulary or Vocabulary()
        self.head = Compound(rule.name, rule.head)
        self.tries = 0
        scope = {IT, *variables_in(*rule.head), *shared_variables(rule.body)}
        self.body: list[Compound] = []
        self.by_functor: dict[str, list[tuple[int, Compound]]] = {}
        for index, condition in enumerate(rule.body):
            local = [variable for variable in variables(condition) if variable not in scope]
            term = self._term(condition, {v: Compound("\0local", (i,)) for i, v in enumerate(local)}, 0)
            self.body.append(term)
            forms = [term, Compound(term.functor, term.args[::-1])] if term.functor in ("=", "!=") else [term]
            self.by_functor.setdefault(term.functor, []).extend((index, form) for form in forms)

    def _term(self, condition: Condition, local: Mapping[Variable, Term], depth: int) -> Compound:
        def braces(functor: str, parts: Iterable[Condition]) -> Compound:
            return Compound(functor, tuple(self._term(part, local, depth + 1) for part in parts))

        match condition:
            case Link(name, args):
                is_test = name in self._vocabulary.attributes and args and args[-1] in self._vocabulary.children
                return Compound(
                    f"link {name}\0" if is_test else f"link {name}", tuple(replaced(arg, local) for arg in args)
                )
            case Kind(subject):
                return Compound(f"kind {condition.choices}", (replaced(subject, local),))
            case Test(subject):
                return Compound(f"test {condition.demand}", (replaced(subject, local),))
            case Comparison(left, sign, right):
                sides = self._side(left, local, depth), self._side(right, local, depth)
                return Compound(MIRRORED[sign], sides[::-1]) if sign in (">", ">=") else Compound(sign, sides)
            case Not(parts):
                return braces("not", parts)
            case Count(side, limit, counted, parts):
                local = {**local, counted: Compound("\0counted", (depth,))}
                return braces(f"at {side} {limit}", parts)
            case OneOf(options):
                return Compound("one of", tuple(braces("all of", option) for option in options))
            case _:
                assert_never(condition)

    def _side(self, expression: Expression, local: Mapping[Variable, Term], depth: int) -> Term:
        match expression:
            case Arithmetic(left, sign, right):
                return Compound(f"\0{sign}", (self._side(left, local, depth), self._side(right, local, depth)))
            case Aggregate(function, own, parts):
                local = {**local, own: Compound("\0counted", (depth,))}
                return Compound(f"\0{function}", tuple(self._term(part, local, depth + 1) for part in parts))
        return replaced(expression, local)

    def covers(self, other: _Pattern) -> bool:
        return self.by_functor.keys() <= other.by_functor.keys() and self.image_in(other, set()) is not None

    def image_in(self, other: _Pattern, left_out: set[int]) -> set[int] | None:
        """The numbers of the other's conditions that this rule's can all become at once."""
        start = _matched(self.head, other.head, {})
        if start is None or not self.body:
            return None if start is None else set()
        last_try = self.tries + MAX_TRIES

        def matches(term: Compound, theta: _Theta) -> Iterator[tuple[int, _Theta]]:
            for index, candidate in other.by_functor.get(term.functor, ()):
                self.tries += 1
                if index not in left_out and (wider := _matched(term, candidate, theta)) is not None:
                    yield index, wider

        image: list[int] = []
        pending = [matches(self.body[0], start)]
        while pending and self.tries < last_try:
            found = next(pending[-1], None)
            if found is None:
                pending.pop()
                continue
            image[len(pending) - 1 :] = [found[0]]
            if len(pending) == len(self.body):
                return set(image)
            pending.append(matches(self.body[len(pending)], found[1]))
        return None


def _matched(pattern: Term, term: Term, theta: _Theta) -> _Theta | None:
    """The substitution, extended so that the pattern is the term."""
    if isinstance(pattern, Variable) and pattern != IT:
        if pattern in theta:
            return theta if theta[pattern] == term else None
        # A variable stands for a term: not for a sum, nor for what is local to a `not`.
        return None if _is_marked(term) else {**theta, pattern: term}
    if not (isinstance(pattern, Compound) and isinstance(term, Compound)):
        return theta if pattern == term else None
    if pattern.functor != term.functor or len(pattern.args) != len(term.args):
        return None
    for part, other in zip(pattern.args, term.args, strict=True):
        wider = _matched(part, other, theta)
        if wider is None:
            return None
        theta = wider
    return theta


def _is_marked(term: Term) -> bool:
    return isinstance(term, Compound) and (term.functor.startswith("\0") or any(map(_is_marked, term.args)))
