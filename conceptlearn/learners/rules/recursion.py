"""Programs that call themselves, or a helper that means "either of two links".

A second search takes the positives for the concept's facts, which is quick but may lean on examples
that the rules would never derive. So it only suggests rules; each program is judged by running it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Kind, Link, link, predicates, variables, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.directions import running_order
from conceptlearn.learners.rules.finishing import BITS_A_CONDITION, finished, program_bits, readable
from conceptlearn.learners.rules.language import Language
from conceptlearn.learners.rules.schemas import closures, folded
from conceptlearn.learners.rules.scoring import RULE_BITS
from conceptlearn.learners.rules.searching import MOST_WORK, Search
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover_any
from conceptlearn.matching.relation import WORLD, Relation

_MEMORIZING_BITS = 12
_SHORTEST_REUSE = 2 * RULE_BITS + 3 * BITS_A_CONDITION
_MOST_RUNS = 60
_MOST_SUGGESTED = 6
_MOST_FACTS = 300_000
_X, _Y = map(Variable, "xy")


def shorter_by_reuse(first: Search, plain: list[Rule]) -> list[Rule]:
    """The plain program, or a shorter one with recursion or helpers."""
    language, index = first.language, first.index
    target = language.concept, len(language.head)
    recursive = language.bias.recursion and bool(language.head) and not index.has_scene_facts
    pairs = language.alike_links() if language.bias.invention else []
    names = (name for n in range(1, 99) if ((name := f"{language.concept}_{n}"), 2) not in index.signatures)
    helpers = {next(names): pair for pair in pairs[:4]}
    is_settled = program_bits(plain) <= _SHORTEST_REUSE and not first.errors and not first.scorer.strangers
    if not (recursive or helpers) or first.budget.is_spent or is_settled:
        return plain
    extra: dict[Signature, Signature] = {(name, 2): (pair[0], 2) for name, pair in helpers.items()}
    for name, (one, other) in helpers.items():
        index.assume(name, 2, index.relation(one, 2, False).plus(index.relation(other, 2, False)).without_repeats())
    if recursive:
        examples = index.arguments(len(language.head), np.arange(first.scorer.positives))
        index.assume(
            *target, Relation(np.full(len(examples), WORLD), examples.columns, index.private).without_repeats()
        )
    second = _searched_again(first, extra | ({target: target} if recursive else {}))
    if first.budget.is_spent:
        index.assume(*target, None)
        return plain
    suggested = [second.rule(body) for body in second.best.bodies]
    runner_ups = [second.rule(body) for body in second.assembler.best_alone(50)]
    index.assume(*target, None)
    judge = _Judge(first, helpers)
    programs = [
        plain,
        suggested if any(map(judge.is_recursive, suggested)) else finished(index, first.scorer, suggested),
    ]
    programs += [*closures(second.language), *folded(first, plain)] if recursive else []
    spare = [*suggested, *[rule for rule in runner_ups if judge.is_recursive(rule)][:_MOST_SUGGESTED]]
    best = min(programs, key=judge.bits)
    if any(map(judge.is_recursive, [*spare, *best])):
        best = min(judge.improved(best, [*spare, *plain]), judge.improved(suggested, [*spare, *plain]), key=judge.bits)
    if helpers and any(map(judge.is_recursive, suggested)) and judge.bits(suggested) > judge.bits(best):
        # Leaning on other positives looked so good that it hid what the helpers can do.
        third = _searched_again(first, extra)
        best = min(best, finished(index, first.scorer, list(map(third.rule, third.best.bodies))), key=judge.bits)
    return [*best, *judge.definitions(best)]


def _searched_again(first: Search, extra: dict[Signature, Signature]) -> Search:
    language = Language(first.index, first.language.concept, len(first.language.head), extra)
    search = Search(language, first.scorer, first.budget)
    search.run(min(MOST_WORK // 4, 2 * first.work + MOST_WORK // 20))
    return search


def _can_be_derived(rule: Rule) -> bool:
    """Whether facts, or a constant, give a value to each argument."""
    binding = (c for c in readable(rule).body if isinstance(c, Link | Kind))
    return set(variables_in(*readable(rule).head)) <= {v for c in binding for v in variables(c)}


class _Judge:
    def __init__(self, search: Search, helpers: dict[str, tuple[str, str]]) -> None:
        self.search, self.index, self.helpers, self.concept = search, search.index, helpers, search.language.concept
        self._bits: dict[frozenset[Rule], float] = {}
        self._runs = 0

    def is_recursive(self, rule: Rule) -> bool:
        return self.concept in predicates(rule.body)

    def definitions(self, rules: Sequence[Rule]) -> list[Rule]:
        used = {name for rule in rules for name in predicates(rule.body)}
        pairs = ((name, pair) for name, pair in self.helpers.items() if name in used)
        return [Rule(name, (_X, _Y), (Link(either, (_X, _Y)),)) for name, pair in pairs for either in pair]

    def bits(self, rules: Sequence[Rule]) -> float:
        if (key := frozenset(rules)) not in self._bits:
            whole = [*rules, *self.definitions(rules)]
            bias = self.search.language.bias
            is_allowed = not bias.inputs or all(running_order(rule, bias) is not None for rule in rules)
            covered = self._covered(rules) if is_allowed and len(whole) <= self.search.assembler.most_rules else None
            self._bits[key] = np.inf if covered is None else program_bits(whole) + self.search.scorer.bits_of(covered)
            self._bits[key] += _MEMORIZING_BITS * self._memorized(rules)
        return self._bits[key]

    def _memorized(self, rules: Sequence[Rule]) -> int:
        """With no negatives, a rule that serves one positive and no other rule only restates it."""
        scorer = self.search.scorer
        if scorer.negatives or any(map(self.is_recursive, rules)):
            return 0
        return sum(cover_any(self.index, [rule.description])[: scorer.positives].sum() == 1 for rule in rules)

    def _covered(self, rules: Sequence[Rule]) -> Mask | None:
        index = self.index
        if not any(map(self.is_recursive, rules)):
            return cover_any(index, (rule.description for rule in rules))
        if (
            not all(map(_can_be_derived, rules))
            or all(map(self.is_recursive, rules))
            or self._runs >= _MOST_RUNS
            or self.search.budget.is_spent
        ):
            return None
        from conceptlearn.logic.deriving import TooManyFacts
        from conceptlearn.logic.knowledge import Knowledge
        from conceptlearn.logic.theory import Theory

        self._runs += 1
        known, head = index.knowledge, self.search.language.head
        index.knowledge = Knowledge(
            index,
            Theory(replace(index.background, rules=(*index.background.rules, *map(readable, rules)))),
            _MOST_FACTS,
        )
        try:
            return cover_any(index, [Rule(self.concept, head, (link(self.concept, *head),)).description])
        except TooManyFacts:
            self._runs += _MOST_RUNS // 6
            return None
        finally:
            index.knowledge = known
            index.memo.clear()

    def improved(self, rules: list[Rule], spare: Sequence[Rule]) -> list[Rule]:
        """Drop a rule or add one, while that saves bits."""
        while True:
            fewer = [[rule for rule in rules if rule is not dropped] for dropped in rules]
            more = [[*rules, rule] for rule in dict.fromkeys(spare) if rule not in rules]
            better = next((other for other in [*fewer, *more] if self.bits(other) < self.bits(rules) - 1e-6), None)
            if better is None:
                return rules
            rules = better
