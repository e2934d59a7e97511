"""Grounding: rules whose facts cannot be listed, such as `tail([_|T], T)`, become those that a search could reach."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product
from math import prod

from conceptlearn.core.background import Background
from conceptlearn.core.bias import Bias, Signature
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Fact, Term, Variable
from conceptlearn.logic.prover import Prover, TooManyInferences
from conceptlearn.logic.theory import Theory
from conceptlearn.search.budget import Budget

MAX_CALLS = 16_000
"""Of one predicate, beyond one for each stated term. A round that would pass this is not begun."""

MAX_ROUNDS = 50
MAX_FACTS = 2_000_000
MAX_INFERENCES = 25_000
"""Of one call, beyond ten for each stated fact."""

MAX_OVERRUNS = 3
"""A predicate is given up once so many of its calls have passed that limit."""

_TIMED = 20
"""With a time limit, the clock ends the calls, and the limits on them are so many times higher."""

_TRIAL_CALLS = 40
_TRIAL_TESTS = 200
_NEAREST = 3

Arguments = tuple[Term, ...]


def with_calls_made(background: Background, concept: str, examples: Sequence[Example], budget: Budget) -> Background:
    """Each such predicate is called on the examples' arguments and the world's terms, then on the results."""
    theory, bias = Theory(background), background.bias or Bias()
    if not theory.on_request:
        return background
    usable = sorted(theory.rules.keys() - theory.resting_on_name(concept))
    usable = [one for one in usable if bias.body is None or one in bias.body]
    if theory.on_request.isdisjoint(usable):
        return background
    replaced = theory.resting_on(theory.on_request)
    caller = _Caller(theory, bias, budget, [Fact(concept, example.args) for example in examples])
    inputs = {one: caller.inputs_of(one) for one in usable if one in replaced and not caller.is_threshold(one)}
    facts = caller.facts(inputs)
    return replace(
        background,
        world=(*background.world, *facts),
        rules=tuple(rule for rule in background.rules if (rule.name, len(rule.head)) not in replaced),
        bias=replace(bias, inputs={**bias.inputs, **inputs}),
    )


class _Caller:
    def __init__(self, theory: Theory, bias: Bias, budget: Budget, examples: Sequence[Fact]) -> None:
        self._prover, self._theory, self._bias, self._budget = Prover(theory), theory, bias, budget
        self._examples, self._found = examples, list[Fact]()
        self._terms: dict[str | None, dict[Term, None]] = {None: {}}
        """By declared type, and all of them under `None`."""
        self._meet([*examples, *theory.background.world])
        scale = _TIMED if budget.is_timed else 1
        self._max_calls = scale * MAX_CALLS + len(self._terms[None])
        self._max_inferences = scale * MAX_INFERENCES + 10 * len(theory.background.world)
        self._overruns: Counter[Signature] = Counter()
        self._errors: dict[Signature, str] = {}

    def _meet(self, facts: Iterable[Fact]) -> None:
        for name, args in facts:
            self._terms[None] |= dict.fromkeys(args)
            for sort, term in zip(self._bias.types.get((name, len(args)), ()), args, strict=False):
                self._terms.setdefault(sort, {})[term] = None

    def inputs_of(self, one: Signature) -> frozenset[int]:
        """As declared, or else the fewest leading arguments with which a call gives answers."""
        if one in self._bias.inputs:
            return self._bias.inputs[one]
        for count in range(1, one[1]):
            choices = self._choices(one, inputs := frozenset(range(count)))
            near = self._nearby(choices, _TRIAL_CALLS * len(self._examples))[0]
            trials = [*_spread(near, _TRIAL_CALLS), *_spread([*islice(product(*choices), MAX_CALLS)], _TRIAL_CALLS)]
            gives_answers = any(self._answers(one, args) for args in trials)
            del self._overruns[one]
            if gives_answers:
                return inputs
        return frozenset(range(one[1]))

    def is_threshold(self, one: Signature) -> bool:
        """Whether it tests a number against a constant, as Aleph's `gteq(+size, #float)` does."""
        if one not in self._theory.on_request or not (self._bias.constants or {}).get(one):
            return False
        trials = list(islice(product(*self._choices(one, self.inputs_of(one))), _TRIAL_CALLS))
        answers = (fact.args for args in trials for fact in self._answers(one, args))
        return all(isinstance(term, int | float | Variable) for args in chain(trials, answers) for term in args)

    def facts(self, inputs: dict[Signature, frozenset[int]]) -> list[Fact]:
        asked: dict[Signature, set[Arguments]] = {one: set() for one in inputs}
        is_local = {one for one in inputs if self._count(one, inputs[one]) > self._max_calls}
        for _ in range(MAX_ROUNDS):
            before = len(self._found)
            for one, seen in asked.items():
                self._ask(one, self._questions(one, inputs[one], one in is_local, len(seen)), seen)
            if len(self._found) == before:
                break
            self._meet(self._found[before:])
        else:
            self._budget.cut_short(f"the background rules were called on their own results only {MAX_ROUNDS} deep")
        for one in inputs:
            if one in self._theory.procedures and len(inputs[one]) < one[1]:
                self._test_whole(one)
        for one in sorted((self._errors.keys() & inputs.keys()) - {(name, len(args)) for name, args in self._found}):
            self._budget.cut_short(f"{_spelled(one)} gave no answer, and a call of it failed {self._errors[one]}")
        return list(dict.fromkeys(self._found))

    def _questions(self, one: Signature, inputs: frozenset[int], is_local: bool, asked: int) -> Iterable[Arguments]:
        choices = self._choices(one, inputs)
        if prod(map(len, choices)) <= self._max_calls:
            return product(*choices)
        where = "near the examples" if is_local else "on some of the values that the rules make"
        self._budget.cut_short(f"{_spelled(one)} was tried only {where}, at the limit of {self._max_calls:,} calls")
        return self._nearby(choices, self._max_calls)[0] if is_local and asked <= self._max_calls else ()

    def _test_whole(self, one: Signature) -> None:
        """After a cut, a goal with every argument given may hold although the call with some open did not give it."""
        rows = {args: None for name, args in self._found if (name, len(args)) == one}
        choices: list[Collection[Term]] = [dict.fromkeys(column) for column in zip(*rows, strict=True)]
        everything = self._choices(one, frozenset(range(one[1])))
        small = list(product(*choices)) if rows and prod(map(len, choices)) <= self._max_calls else []
        near, own = self._nearby(everything, self._max_calls)
        trials = (args for its in (own, small, near) for args in _spread(its, _TRIAL_TESTS) if args not in rows)
        if any(self._answers(one, args) for args in trials):
            self._ask(one, chain(small, self._questions(one, frozenset(range(one[1])), True, 0)), set(rows))

    def _count(self, one: Signature, inputs: frozenset[int]) -> int:
        return prod(map(len, self._choices(one, inputs)))

    def _choices(self, one: Signature, inputs: frozenset[int]) -> list[Collection[Term]]:
        sorts: Sequence[str | None] = self._bias.types.get(one) or [None] * one[1]
        return [self._terms.get(sort, {}) if at in inputs else [Variable(f"v{at}")] for at, sort in enumerate(sorts)]

    def _nearby(self, choices: Sequence[Collection[Term]], limit: int) -> tuple[list[Arguments], list[Arguments]]:
        """The calls on terms near one example, as in a bottom clause: within as many links as fit, and within none."""
        mentions: dict[Term, list[Arguments]] = {}
        for _, args in chain(self._theory.background.world, self._found):
            for term in args:
                mentions.setdefault(term, []).append(args)
        regions = [dict.fromkeys(example.args) for example in self._examples]
        levels: list[list[Arguments]] = [[]]
        for _ in range(_NEAREST):
            local = [
                [its if isinstance(its, list) else [term for term in region if term in its] for its in choices]
                for region in regions
            ]
            if sum(prod(map(len, its)) for its in local) > limit:
                break
            levels.append(list(dict.fromkeys(chain.from_iterable(product(*its) for its in local))))
            # A number leads to whatever else happens to have it.
            ends = [[term for term in region if not isinstance(term, int | float)] for region in regions]
            if sum(len(mentions.get(term, ())) for its in ends for term in its) > limit:
                break
            for region, its in zip(regions, ends, strict=True):
                region |= dict.fromkeys(other for term in its for args in mentions.get(term, ()) for other in args)
        return levels[-1], levels[:2][-1]

    def _ask(self, one: Signature, questions: Iterable[Arguments], seen: set[Arguments]) -> None:
        for args in questions:
            if self._budget.is_spent:
                return
            if len(self._found) > MAX_FACTS:
                return self._budget.cut_short(
                    f"the background rules were called only until they gave {MAX_FACTS:,} facts"
                )
            if args not in seen:
                seen.add(args)
                self._found += self._answers(one, args)
        if self._overruns[one]:
            rest = "it was given up" if self._overruns[one] >= MAX_OVERRUNS else "its answers were lost"
            self._budget.cut_short(f"a call of {_spelled(one)} passed {self._max_inferences:,} inferences, so {rest}")

    def _answers(self, one: Signature, args: Arguments) -> list[Fact]:
        """A call that fails with an error, or leaves an argument open, has none."""
        if self._overruns[one] < MAX_OVERRUNS:
            try:
                return [Fact(one[0], row) for row in self._prover.instances(one[0], args, self._max_inferences)]
            except TooManyInferences:
                self._overruns[one] += 1
            except InputError as error:
                self._errors.setdefault(one, error.problems[0].message)
        return []


def _spread(questions: Sequence[Arguments], count: int) -> Iterator[Arguments]:
    return islice(questions, 0, None, len(questions) // count + 1)


def _spelled(one: Signature) -> str:
    return f"{one[0]}/{one[1]}"
