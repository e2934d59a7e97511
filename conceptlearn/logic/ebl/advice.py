"""Taking advice (Mostow, 1983): a goal is unfolded into operational rules, with no example at all."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Condition, Kind, Link, OneOf, Test, link, terms_of
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.logic.ebl.operationality import Operationality
from conceptlearn.logic.ebl.regression import Atom, Body, Head, Regression
from conceptlearn.logic.ebl.simplification import simplified
from conceptlearn.logic.subsumption import reduced, without_subsumed
from conceptlearn.logic.theory import Theory, direct, user_name

MAX_RULES = 1_000
_STEPS_A_RULE = 200


class _Branch(NamedTuple):
    """`pending` holds the conditions still to unfold, each with the predicates that it was reached through."""

    regression: Regression
    head: Head
    pending: tuple[tuple[Condition, frozenset[Signature]], ...]
    leaves: Body = ()


def operationalize(theory: Theory, signature: Signature, *, limit: int = MAX_RULES) -> list[Rule]:
    """Every way to unfold the predicate's rules, less those that are contradictory or subsumed.

    A recursive call stays as it is, as does a chain, a `not`, a count, an aggregate, or a predicate with neither
    rules nor facts in the world. More than `limit` ways is an `InputError`.
    """
    name, arity = signature
    if signature not in theory.rules:
        nearest = did_you_mean(name, {user_name(other) for other, _ in theory.rules} - {name})
        noun = "argument" if arity == 1 else "arguments"
        raise InputError(f"no rule concludes '{name}' with {arity} {noun}{nearest}")
    unfolder = _Unfolder(theory)
    branches = list(unfolder.starts(signature))[::-1]
    rules: list[Rule] = []
    for _ in range(limit * _STEPS_A_RULE):
        if not branches or len(rules) > limit:
            break
        branch = branches.pop()
        if branch.pending:
            branches += list(unfolder.advanced(branch))[::-1]
        elif rule := simplified(branch.regression, name, branch.head, branch.leaves):
            rules.append(reduced(rule, theory.vocabulary)[0])
    if branches or len(rules) > limit:
        raise InputError(f"'{name}' unfolds in more than {limit:,} ways; declare more of its predicates operational")
    return without_subsumed(rules, theory.vocabulary)


class _Unfolder:
    def __init__(self, theory: Theory) -> None:
        self._theory, self._operational = theory, Operationality(theory)
        self._facts: dict[Signature, list[Rule]] = {}
        for name, args in theory.background.world:
            is_pair = len(args) == 2
            stored = direct(name) if is_pair and name in theory.vocabulary.transitive else name
            ways = dict.fromkeys([args, args[::-1]] if is_pair and name in theory.vocabulary.symmetric else [args])
            self._facts.setdefault((stored, len(args)), []).extend(Rule(name, way, ()) for way in ways)

    def starts(self, signature: Signature) -> Iterator[_Branch]:
        for rule in self._theory.rules[signature]:
            regression = Regression(self._theory.vocabulary)
            head, body = regression.fresh(rule.head, rule.body)
            yield _Branch(regression, head, tuple((condition, frozenset({signature})) for condition in body))

    def advanced(self, branch: _Branch) -> Iterator[_Branch]:
        """The branches in which the next condition has been dealt with."""
        (condition, path), rest = branch.pending[0], branch.pending[1:]
        branch = branch._replace(pending=rest)
        if isinstance(condition, OneOf):
            for option in condition.options:
                pending = (*((part, path) for part in option), *rest)
                yield branch._replace(regression=branch.regression.branch(), pending=pending)
        elif isinstance(condition, Link | Kind | Test) and not self._keeps(condition):
            for signature, _ in self._theory.mentioned([condition]):
                yield from self._through(branch, condition, signature, path)
        else:
            yield branch._replace(leaves=(*branch.leaves, condition))

    def _keeps(self, atom: Atom) -> bool:
        if isinstance(atom, Link) and atom.name != user_name(atom.name):
            return atom.repeated is not None
        used = [signature for signature, _ in self._theory.mentioned([atom])]
        return self._operational.keeps(atom) or not any(map(self._can_unfold, used))

    def _can_unfold(self, signature: Signature) -> bool:
        return self._operational.has_rules(signature) or signature in self._facts

    def _through(self, branch: _Branch, atom: Atom, used: Signature, path: frozenset[Signature]) -> Iterator[_Branch]:
        name = user_name(used[0])
        is_step = name != used[0]
        if used in path or not self._can_unfold(used) or (self._operational.allows(used) and not is_step):
            leaf = atom if isinstance(atom, Test) else link(name, *terms_of(atom))
            # A kind that is unfolded must not come back whole as one of its own alternatives.
            if used in path or not isinstance(leaf, Kind) or self._keeps(leaf):
                yield branch._replace(regression=branch.regression.branch(), leaves=(*branch.leaves, leaf))
            return
        for rule in (*self._facts.get(used, ()), *self._theory.rules.get(used, ())):
            regression = branch.regression.branch()
            if (body := regression.resolved(atom, rule)) is not None:
                pending = (*((condition, path | {used}) for condition in body), *branch.pending)
                yield branch._replace(regression=regression, pending=pending)
