"""Why a goal has no proof: the rule that comes closest, and what it lacks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from conceptlearn.core.conditions import (
    Condition,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    shared_variables,
    substituted,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, Binding, Compound, Variable, spell
from conceptlearn.logic.evidence import spoken_rule
from conceptlearn.logic.proof import indented
from conceptlearn.logic.prover import MOST_INFERENCES, Answer, Prover
from conceptlearn.logic.regression import Regression
from conceptlearn.logic.theory import direct

DEEPEST = 12
MOST_ATTEMPTS = 300


@dataclass(frozen=True)
class Lack:
    """A condition that fails, with a `remark` on why, or the `nearest` that its rules or options come."""

    condition: Condition
    remark: str = ""
    nearest: Failure | None = None
    is_circular: bool = False


@dataclass(frozen=True)
class Failure:
    """The conditions of a goal, or of a `rule`: those `met`, those that fail, and those that wait on them."""

    met: tuple[Condition, ...]
    lacks: tuple[Lack, ...]
    untried: tuple[Condition, ...] = ()
    rule: Rule | None = None

    @property
    def missing(self) -> tuple[Condition, ...]:
        """The deepest conditions that fail."""
        return tuple(dict.fromkeys(lack.condition for lack in self._deepest()))

    @property
    def reason(self) -> str:
        remarks = {lack.condition: lack.remark for lack in self._deepest()}
        said = [f"{condition} does not hold{remark and f' ({remark})'}" for condition, remark in remarks.items()]
        return " and ".join(said) or "every condition that could be tried holds"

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

    def _lines(self, depth: int) -> Iterator[tuple[int, str, str]]:
        yield from ((depth, str(condition), "holds") for condition in self.met)
        for lack in self.lacks:
            remark, rule = lack.remark, lack.nearest and lack.nearest.rule
            if rule:
                remark = f"nearest is {f'the rule at {rule.place.file}:{rule.place.line}' if rule.place else rule}"
            yield depth, str(lack.condition), f"fails{remark and f': {remark}'}"
            yield from lack.nearest._lines(depth + 1) if lack.nearest else ()
        yield from ((depth, str(condition), "not reached") for condition in self.untried)

    def __str__(self) -> str:
        return indented(self._lines(0))


def nearest_failure(prover: Prover, conditions: Sequence[Condition], scene: Example | None = None) -> Failure:
    """How near a goal with no proof comes to one. The search is greedy, and bounded in depth and work."""
    return _Inquiry(prover, scene).attempt(conditions, shared_variables(conditions), ())


class _Inquiry:
    def __init__(self, prover: Prover, scene: Example | None) -> None:
        self._prover, self._theory, self._scene = prover, prover.theory, scene
        self._last_inference = prover.inferences + MOST_INFERENCES
        self._attempts = 0

    def attempt(self, conditions: Sequence[Condition], scope: Sequence[Variable], path: tuple[Rule, ...]) -> Failure:
        """Each condition in turn is kept if it can be met along with those kept so far."""
        self._attempts += 1
        pending = list(conditions)
        met: list[Condition] = []
        failed: list[Condition] = []
        untried: list[Condition] = []
        binding: Binding = {}
        while pending:
            unbound = {v for v in scope if v != IT and variables_in(binding.get(v, v))}
            wanted_by = self._prover.program.demands.wanted_by
            ready = [c for c in pending if unbound.isdisjoint(variables_in(*wanted_by(c)))]
            if failed and not ready:
                break
            condition = (ready or pending)[0]
            pending.remove(condition)
            try:
                answer = self._first([*met, condition], scope)
            except InputError:
                untried.append(condition)
                continue
            if failed and answer and any(isinstance(t, Compound) and variables_in(t) for t in answer.binding.values()):
                # It was left to invent a term that the failed condition should have given it.
                untried.append(condition)
                continue
            (met if answer else failed).append(condition)
            binding = answer.binding if answer else binding
        lacks = tuple(self._lack(substituted(condition, binding), scope, path) for condition in failed)
        rest = tuple(substituted(condition, binding) for condition in (*untried, *pending))
        return Failure(tuple(substituted(condition, binding) for condition in met), lacks, rest)

    def _first(self, goal: Sequence[Condition], scope: Sequence[Variable], possibly: bool = False) -> Answer | None:
        head = [variable for variable in scope if any(variable in variables(condition) for condition in goal)]
        limit = max(self._last_inference - self._prover.inferences, 0) // 4 + 1000
        answers = self._prover.solve(goal, self._scene, first=True, head=head, limit=limit, possibly=possibly)
        return answers[0] if answers else None

    def _lack(self, condition: Condition, scope: Sequence[Variable], path: tuple[Rule, ...]) -> Lack:
        # As the body of a rule, a condition is equal to one that differs only in its variables' names.
        asked = Rule("", (), (condition,))
        if asked in path:
            return Lack(condition, "it would rest on itself", is_circular=True)
        tries = []
        for rule, body, inner_scope in self._alternatives(condition, scope):
            if len(path) < DEEPEST and self._attempts < MOST_ATTEMPTS:
                tries.append(replace(self.attempt(body, inner_scope, (*path, asked)), rule=rule))
        nearest = max((one for one in tries if one.lacks), key=lambda one: one.closeness, default=None)
        if nearest and nearest.closeness >= 0:
            return Lack(condition, nearest=nearest)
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
        if not isinstance(condition, Link | Kind | Test):
            return
        for (name, arity), _ in self._theory.mentioned([condition]):
            # A transitive link is looked into by its own rules: those that join steps say nothing new.
            is_transitive = arity == 2 and name in self._theory.vocabulary.transitive
            for rule in map(spoken_rule, self._theory.rules.get((direct(name) if is_transitive else name, arity), ())):
                regression = Regression(self._theory.vocabulary)
                _, (atom,) = regression.fresh((), [condition])
                body = regression.entered(atom, rule) if isinstance(atom, Link | Kind | Test) else None
                if body is not None:
                    chosen = variables_in(*map(regression.term, regression.chosen))
                    head, body = regression.named(chosen, [regression.condition(part) for part in body])
                    yield rule, body, variables_in(*head)

    def _remark(self, condition: Condition, scope: Sequence[Variable]) -> str:
        if self._first([condition], scope, possibly=True):
            return "it turns on an unknown"
        if isinstance(condition, Not) and (found := self._first(condition.conditions, scope)):
            return f"in fact {', '.join(str(proof.condition) for proof in found.proofs)}"
        if isinstance(condition, Test) and not set(variables(condition)) - {IT}:
            value = Variable("value")
            if found := self._first([Link(condition.attribute, (condition.subject, value))], [value]):
                return f"it is {spell(found.binding[value])}"
        return ""
