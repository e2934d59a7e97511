"""Background rules whose facts cannot be listed, such as `tail([_|T], T)`, as the facts that a search could reach."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from conceptlearn.core.background import Background
from conceptlearn.core.bias import Bias, Signature
from conceptlearn.core.conditions import link, variables_in
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Fact, Term, Variable
from conceptlearn.logic.prover import Prover
from conceptlearn.logic.theory import Theory
from conceptlearn.search.budget import Budget

_MOST_CALLS = 16_000
"""Of one predicate. A round that would pass this is not begun, since half of its answers would mislead."""

_MOST_ROUNDS = 50
_MOST_ANSWERS = 200
_TRIAL_CALLS = 40


def with_calls_made(background: Background, concept: str, examples: Sequence[Example], budget: Budget) -> Background:
    """Each such predicate is called on the examples' arguments and the world's terms, then on the results."""
    theory, bias = Theory(background), background.bias or Bias()
    needs = {one: set(theory.needed_by([one])) for one in theory.rules}
    usable = [one for one in sorted(needs) if all(name != concept for name, _ in needs[one])]
    usable = [one for one in usable if bias.body is None or one in bias.body]
    # A test against a constant, such as Aleph's `gteq(+size, #float)`, is said by a threshold.
    usable = [one for one in usable if one not in theory.on_request or not (bias.constants or {}).get(one)]
    if theory.on_request.isdisjoint(usable):
        return background
    replaced = {one for one in needs if not needs[one].isdisjoint(theory.on_request)}
    caller = _Caller(theory, bias, budget)
    for fact in (*(Fact(concept, example.args) for example in examples), *background.world):
        caller.meet(fact)
    inputs = {one: caller.inputs_of(one) for one in usable if one in replaced}
    facts = caller.facts(inputs)
    return replace(
        background,
        world=(*background.world, *facts),
        rules=tuple(rule for rule in background.rules if (rule.name, len(rule.head)) not in replaced),
        bias=replace(bias, inputs={**bias.inputs, **inputs}),
    )


class _Caller:
    def __init__(self, theory: Theory, bias: Bias, budget: Budget) -> None:
        self.prover, self.bias, self.budget = Prover(theory), bias, budget
        self.terms: dict[str | None, dict[Term, None]] = {None: {}}
        """By declared type, and all of them under `None`."""

    def meet(self, fact: Fact) -> None:
        name, args = fact
        self.terms[None] |= dict.fromkeys(args)
        for sort, term in zip(self.bias.types.get((name, len(args)), ()), args, strict=False):
            self.terms.setdefault(sort, {})[term] = None

    def inputs_of(self, one: Signature) -> frozenset[int]:
        """As declared, or else the fewest leading arguments with which a call gives answers."""
        if one in self.bias.inputs:
            return self.bias.inputs[one]
        for count in range(1, one[1]):
            inputs = frozenset(range(count))
            questions = list(islice(self._questions(one, inputs), _MOST_CALLS))
            if any(self._answers(one[0], args) for args in questions[:: len(questions) // _TRIAL_CALLS + 1]):
                return inputs
        return frozenset(range(one[1]))

    def facts(self, inputs: dict[Signature, frozenset[int]]) -> list[Fact]:
        asked: dict[Signature, set[tuple[Term, ...]]] = {one: set() for one in inputs}
        found: list[Fact] = []
        for _ in range(_MOST_ROUNDS):
            before = len(found)
            for one, seen in asked.items():
                questions = list(islice(self._questions(one, inputs[one]), _MOST_CALLS + 1))
                for args in [args for args in questions if args not in seen and len(questions) <= _MOST_CALLS]:
                    if self.budget.is_spent:
                        return found
                    seen.add(args)
                    found += self._answers(one[0], args)
            if len(found) == before:
                break
            for fact in found[before:]:
                self.meet(fact)
        return found

    def _questions(self, one: Signature, inputs: frozenset[int]) -> Iterator[tuple[Term, ...]]:
        sorts: Sequence[str | None] = self.bias.types.get(one) or [None] * one[1]
        return product(
            *(self.terms.get(sort, {}) if at in inputs else [Variable(f"v{at}")] for at, sort in enumerate(sorts))
        )

    def _answers(self, name: str, args: tuple[Term, ...]) -> list[Fact]:
        """A call that fails with an error, or leaves an argument open, has none."""
        try:
            bindings = [answer.binding for answer in islice(self.prover.solve([link(name, *args)]), _MOST_ANSWERS)]
        except InputError:
            return []
        rows = (tuple(found.get(arg, arg) if isinstance(arg, Variable) else arg for arg in args) for found in bindings)
        return [Fact(name, row) for row in rows if not set(variables_in(*row))]
