"""Why a goal has no proof: the rule that comes closest, and what it lacks."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import assert_never, cast

import numpy as np

from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    shared_variables,
    substituted,
    terms_of,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, Binding, Term, Variable, replaced, spell
from conceptlearn.logic.ebl.regression import Regression
from conceptlearn.logic.evidence import with_user_names
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.proof import indented
from conceptlearn.logic.prover import MAX_INFERENCES, Answer, Prover, TooManyInferences
from conceptlearn.logic.theory import direct
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.evidence import evidence
from conceptlearn.matching.index import Index
from conceptlearn.matching.matches import open_variables
from conceptlearn.matching.reasons import shortened
from conceptlearn.matching.support import is_quantified

MAX_DEPTH = 12
"""Rules within rules that are looked into."""

MAX_ATTEMPTS = 300
"""Rules that are looked into, at all depths together."""

MAX_GOALS = 5_000
"""Conditions that are put to the prover, after which each rule keeps the best attempt that it has."""

MAX_LISTING = 50_000
"""Inferences that go into listing one condition's answers, which may be endless."""

MAX_INFERENCES_A_VERDICT = 20_000
"""Far fewer than a query gets, since a verdict's reason is needed for every example."""

_CUT_SHORT = "the search for a nearer failure reached its limit"


@dataclass(frozen=True)
class Lack:
    """A condition that fails, with a `remark` on why, or the `nearest` that its rules or options come."""

    condition: Condition
    remark: str = ""
    nearest: ProofFailure | None = None
    is_circular: bool = False


@dataclass(frozen=True)
class ProofFailure:
    """The conditions of a goal, or of a `rule`: those `met`, those that fail, and those that wait on them."""

    met: tuple[Condition, ...]
    lacks: tuple[Lack, ...]
    untried: tuple[Condition, ...] = ()
    rule: Rule | None = None
    is_cut_short: bool = False

    @property
    def missing(self) -> tuple[Condition, ...]:
        """The deepest conditions that fail."""
        return tuple(dict.fromkeys(lack.condition for lack in self._deepest()))

    @property
    def reason(self) -> str:
        remarks = {lack.condition: lack.remark for lack in self._deepest()}
        said = [
            f"{shortened(condition)} does not hold{remark and f' ({remark})'}" for condition, remark in remarks.items()
        ]
        reason = " and ".join(said) or "every condition that could be tried holds"
        return f"{reason}; {_CUT_SHORT}" if self.is_cut_short else reason

    @property
    def closeness(self) -> float:
        """The share of the conditions that are met. One whose own rule comes close counts for part."""
        if any(lack.is_circular for lack in self.lacks):
            return -1
        partly = sum(max(lack.nearest.closeness, 0) / 2 for lack in self.lacks if lack.nearest)
        return (len(self.met) + partly) / max(1, len(self.met) + len(self.lacks) + len(self.untried))

    def _deepest(self) -> Iterator[Lack]:
        for lack in self.lacks:
            yield from lack.nearest._deepest() if lack.nearest else [lack]

    def _lines(self, depth: int, nearest: str) -> Iterator[tuple[int, str, str]]:
        yield from ((depth, str(condition), "holds") for condition in self.met)
        for lack in self.lacks:
            remark, rule = lack.remark, lack.nearest and lack.nearest.rule
            if rule:
                remark = f"{nearest} is {f'the rule at {rule.place.file}:{rule.place.line}' if rule.place else rule}"
            yield depth, str(lack.condition), f"fails{remark and f': {remark}'}"
            yield from lack.nearest._lines(depth + 1, nearest) if lack.nearest else ()
        yield from ((depth, str(condition), "not reached") for condition in self.untried)

    def __str__(self) -> str:
        lines = indented(self._lines(0, "the nearest found" if self.is_cut_short else "nearest"))
        return f"{lines}\n# {_CUT_SHORT.capitalize()}." if self.is_cut_short else lines


def nearest_failure(prover: Prover, conditions: Sequence[Condition], scene: Example | None = None) -> ProofFailure:
    """How near a goal with no proof comes to one. The search is bounded in depth and work."""
    index = functools.cache(lambda: indexed([scene or Example("")], prover.theory.background))
    search = _FailureSearch(prover, scene, MAX_INFERENCES, lambda condition: _evidence(index(), 0, condition))
    failure = search.attempt(conditions, shared_variables(conditions), (), frozenset())
    return replace(failure, is_cut_short=search.is_cut_short)


def why_unproved(prover: Prover, goal: Condition, index: Index, example: int) -> str:
    """The reason for a verdict on a goal that is known to have no proof. It is quick, since examples are many."""
    tell = functools.partial(_evidence, index, example)
    search = _FailureSearch(prover, index.examples[example], MAX_INFERENCES_A_VERDICT, tell, gives_up=True)
    lack = search.lack(goal, shared_variables([goal]), ())
    return f"the rules do not prove {goal}" if search.is_cut_short else ProofFailure((), (lack,)).reason


def _evidence(index: Index, example: int, condition: Condition) -> str:
    """What a verdict's reason would say against the condition."""
    return evidence(index, Bindings.start(np.array([example]), {}), condition)[0]


@dataclass(frozen=True)
class _Partial:
    """An attempt under way. Conditions go by their numbers, and a failed one may have a remark."""

    pending: tuple[int, ...]
    binding: Binding = field(default_factory=dict)
    met: tuple[int, ...] = ()
    failed: Mapping[int, str] = field(default_factory=dict)
    untried: tuple[int, ...] = ()

    @property
    def faults(self) -> int:
        return len(self.failed) + len(self.untried)

    @property
    def known(self) -> Binding:
        """The values that are settled. One that holds a variable may yet be narrowed."""
        return {variable: term for variable, term in self.binding.items() if not set(variables_in(term)) - {IT}}


class _FailureSearch:
    """A search that `gives_up` stops at the first limit that it reaches, since its result will then not be used.

    `tell` gives the evidence against a count, an aggregate or a chain.
    """

    def __init__(
        self,
        prover: Prover,
        scene: Example | None,
        inferences: int,
        tell: Callable[[Condition], str],
        gives_up: bool = False,
    ) -> None:
        self._gives_up, self._tell = gives_up, tell
        self._prover, self._theory, self._scene = prover, prover.theory, scene
        self._last_inference = prover.inferences + inferences
        self._attempts = self._goals = 0
        self.is_cut_short = False

    def attempt(
        self, conditions: Sequence[Condition], scope: Sequence[Variable], path: tuple[Rule, ...], own: Set[Term]
    ) -> ProofFailure:
        """The attempt that leaves the fewest conditions unmet, by depth-first branch and bound.

        It follows the conditions outwards from the goal's `own` terms.
        """
        self._attempts += 1
        best: _Partial | None = None
        branches = [iter([_Partial(tuple(range(len(conditions))))])]
        while branches and (best is None or best.faults > 1):
            if (partial := next(branches[-1], None)) is None:
                branches.pop()
            elif best is not None and partial.faults >= best.faults:
                continue
            elif not partial.pending:
                best = partial
            elif best is not None and self._is_spent:
                self.is_cut_short = True
                break
            else:
                branches.append(self._continued(partial, conditions, scope, own))
        assert best is not None
        filled = [substituted(condition, best.binding) for condition in conditions]
        lacks = (
            Lack(filled[at], remark) if remark else self.lack(filled[at], scope, path)
            for at, remark in sorted(best.failed.items())
        )
        met, untried = (tuple(filled[at] for at in sorted(numbers)) for numbers in (best.met, best.untried))
        return ProofFailure(met, tuple(lacks), untried)

    def _continued(
        self, partial: _Partial, conditions: Sequence[Condition], scope: Sequence[Variable], own: Set[Term]
    ) -> Iterator[_Partial]:
        """The attempt with one more condition settled, in each way that it can be."""
        known = partial.known
        filled = [substituted(condition, known) for condition in conditions]
        unbound = [set(variables(condition)).intersection(scope) - {IT} for condition in filled]
        near = {IT, *own, *known.values()}
        far = {at for at in partial.pending if near.isdisjoint(_terms(filled[at]))}
        reached = _reached(partial, unbound, far)
        inputs_of = self._prover.program.stratification.inputs_of
        ready = [at for at in reached if unbound[at].isdisjoint(variables_in(*inputs_of(filled[at])))]
        if not ready and partial.faults:
            yield replace(partial, pending=(), untried=partial.untried + partial.pending)
            return
        at = min(ready or reached, key=lambda at: (bool(unbound[at]), at in far))
        rest = replace(partial, pending=tuple(other for other in partial.pending if other != at))
        try:
            answers = self._answers([*(filled[it] for it in partial.met if unbound[it]), filled[at]], scope)
        except InputError as error:
            self.is_cut_short |= isinstance(error, TooManyInferences)
            yield replace(rest, untried=(*rest.untried, at))
            return
        used, unequal = {filled[it] for it in partial.met}, [filled[it] for it in rest.pending]
        taken: list[Term] = []
        for answer in answers:
            # The same child twice is no attempt at two children.
            if substituted(filled[at], answer.binding) in used and (same := _same_twice(unequal, answer.binding)):
                taken += same[:1]
            else:
                yield replace(rest, binding={**known, **answer.binding}, met=(*rest.met, at))
        if len(taken) == len(answers):
            remark = f"there is none other than {' and '.join(map(spell, taken))}" if taken else ""
            yield replace(rest, failed={**rest.failed, at: remark})

    def _answers(self, goal: Sequence[Condition], scope: Sequence[Variable]) -> list[Answer]:
        """All the goal's answers or, if they are too much work to list, its first."""
        self._goals += 1
        if head := _head(goal, scope):
            try:
                return self._prover.solve(goal, self._scene, head=head, limit=min(self._limit, MAX_LISTING))
            except TooManyInferences:
                first = self._first(goal, scope)
                self.is_cut_short |= first is not None
        else:
            first = self._first(goal, scope)
        return [first] if first else []

    def _first(self, goal: Sequence[Condition], scope: Sequence[Variable], possibly: bool = False) -> Answer | None:
        head = _head(goal, scope)
        answers = self._prover.solve(goal, self._scene, first=True, head=head, limit=self._limit, possibly=possibly)
        return answers[0] if answers else None

    @property
    def _has_given_up(self) -> bool:
        return self._gives_up and self.is_cut_short

    @property
    def _is_spent(self) -> bool:
        return self._goals >= MAX_GOALS or self._prover.inferences >= self._last_inference or self._has_given_up

    @property
    def _limit(self) -> int:
        """One goal gets a share of the inferences that are left, so that it cannot starve the rest."""
        return max(self._last_inference - self._prover.inferences, 0) // 4 + 1000

    def lack(self, condition: Condition, scope: Sequence[Variable], path: tuple[Rule, ...]) -> Lack:
        # As the body of a rule, a condition is equal to one that differs only in its variables' names.
        asked = Rule("", (), (condition,))
        if asked in path:
            return Lack(condition, "it would rest on itself", is_circular=True)
        tries = []
        for rule, body, inner_scope in self._alternatives(condition, scope):
            if len(path) >= MAX_DEPTH or self._attempts >= MAX_ATTEMPTS or self._has_given_up:
                self.is_cut_short = True
                break
            tries.append(replace(self.attempt(body, inner_scope, (*path, asked), set(_terms(condition))), rule=rule))
        nearest = max((one for one in tries if one.lacks), key=lambda one: one.closeness, default=None)
        if nearest and nearest.closeness >= 0:
            return Lack(condition, nearest=nearest)
        if self._has_given_up:
            return Lack(condition)
        try:
            return Lack(condition, self._remark(condition, scope))
        except InputError:
            return Lack(condition)

    def _alternatives(
        self, condition: Condition, scope: Sequence[Variable]
    ) -> Iterator[tuple[Rule | None, Sequence[Condition], Sequence[Variable]]]:
        """The options, or the bodies of the rules whose heads fit, each with its variables that are not local."""
        if isinstance(condition, OneOf):
            yield from ((None, option, scope) for option in condition.options)
        elif isinstance(condition, Link | Kind | Test) and not is_quantified(condition):
            yield from self._rule_bodies(condition)
        elif not isinstance(condition, Link | Kind | Test | Comparison | Not | Count):
            assert_never(condition)

    def _rule_bodies(
        self, condition: Link | Kind | Test
    ) -> Iterator[tuple[Rule, Sequence[Condition], Sequence[Variable]]]:
        for (name, arity), _ in self._theory.mentioned([condition]):
            # A transitive link is looked into by its own rules: those that join steps say nothing new.
            is_transitive = arity == 2 and name in self._theory.vocabulary.transitive
            for rule in map(
                with_user_names, self._theory.rules.get((direct(name) if is_transitive else name, arity), ())
            ):
                regression = Regression(self._theory.vocabulary)
                _, (atom,) = regression.fresh((), [condition])
                body = regression.resolved(atom, rule) if isinstance(atom, Link | Kind | Test) else None
                if body is not None:
                    chosen = variables_in(*map(regression.term, regression.chosen))
                    head, body = regression.named(chosen, [regression.condition(part) for part in body])
                    yield rule, body, variables_in(*head)

    def _remark(self, condition: Condition, scope: Sequence[Variable]) -> str:
        told = self._tell(condition) if is_quantified(condition) and not isinstance(condition, OneOf) else ""
        if self._first([condition], scope, possibly=True):
            return f"it turns on an unknown{told and f': {told}'}"
        if told:
            return told
        if _same_twice([condition], {}):
            return "the two must differ"
        if isinstance(condition, Not):
            denied = condition.conditions
            not_example = [Comparison(local, "!=", IT) for local in open_variables(denied, scope)]
            if found := self._first([*denied, *not_example], scope):
                return f"in fact {', '.join(str(proof.condition) for proof in found.proofs[: len(denied)])}"
        if isinstance(condition, Test) and not set(variables(condition)) - {IT}:
            value = Variable("value")
            if found := self._first([Link(condition.attribute, (condition.subject, value))], [value]):
                return f"it is {spell(found.binding[value])}"
        return ""


def _reached(partial: _Partial, unbound: Sequence[set[Variable]], far: Set[int]) -> list[int]:
    """The pending conditions that do not wait on a failed one. Those that are `far` name none of the goal's objects.

    What a failed condition should have given is not looked for elsewhere, among other examples' objects.
    """
    orphans = {variable for at in (*partial.failed, *partial.untried) for variable in unbound[at]}
    stranded = set(orphans)
    while more := {v for at in partial.pending if unbound[at] & stranded for v in unbound[at]} - stranded:
        stranded |= more
    return [at for at in partial.pending if unbound[at].isdisjoint(stranded if at in far else orphans)]


def _head(goal: Sequence[Condition], scope: Sequence[Variable]) -> list[Variable]:
    return [v for v in scope if v != IT and any(v in variables(condition) for condition in goal)]


def _terms(condition: Condition) -> tuple[Term, ...]:
    return terms_of(condition) if isinstance(condition, Link | Kind | Test) else ()


def _same_twice(conditions: Iterable[Condition], binding: Binding) -> list[Term]:
    """The terms that the binding would put on both sides of a `!=`."""
    unequal = [it for it in conditions if isinstance(it, Comparison) and it.sign == "!=" and it.is_identity]
    plain = [(cast(Term, it.left), cast(Term, it.right)) for it in unequal]
    return [term for left, right in plain if (term := replaced(left, binding)) == replaced(right, binding)]
