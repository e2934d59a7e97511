"""Programs that call themselves, or a helper that means "either of two links".

A second search takes the positives for the concept's facts, which is quick but may lean on examples
that the rules would never derive. So it only suggests rules; each program is judged by running it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Link, link, predicates, variables
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.finishing import finished, program_bits
from conceptlearn.learners.rules.language import Language
from conceptlearn.learners.rules.searching import MOST_WORK, Search
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover_any
from conceptlearn.matching.relation import WORLD, Relation

_MEMORIZING_BITS = 12
_MOST_RUNS = 60
_MOST_SUGGESTED = 6
_MOST_FACTS = 300_000
_X, _Y, _Z = map(Variable, "xyz")


def shorter_by_reuse(first: Search, plain: list[Rule]) -> list[Rule]:
    """The plain program, or a shorter one with recursion or helpers."""
    language, index = first.language, first.index
    target = language.concept, len(language.head)
    recursive = language.bias.recursion and bool(language.head) and not index.has_scene_facts
    pairs = language.alike_links() if language.bias.invention else []
    names = (name for n in range(1, 99) if ((name := f"{language.concept}_{n}"), 2) not in index.signatures)
    helpers = {next(names): pair for pair in pairs[:4]}
    if not (recursive or helpers) or (len(plain) == 1 and not first.errors and not first.scorer.strangers):
        return plain
    extra: dict[Signature, Signature] = {(name, 2): (pair[0], 2) for name, pair in helpers.items()}
    for name, (one, other) in helpers.items():
        index.assume(name, 2, index.relation(one, 2, False).plus(index.relation(other, 2, False)).without_repeats())
    if recursive:
        examples = index.arguments(len(language.head), np.arange(first.scorer.positives))
        index.assume(
            *target, Relation(np.full(len(examples), WORLD), examples.columns, index.private).without_repeats()
        )
        extra[target] = target
    second = Search(Language(index, *target, extra), first.scorer, first.budget)
    second.run(min(MOST_WORK // 4, 2 * first.work + MOST_WORK // 20))
    suggested = [second.rule(body) for body in second.best.bodies]
    runner_ups = [second.rule(body) for body in second.assembler.best_alone(50)]
    index.assume(*target, None)
    judge = _Judge(first, helpers)
    programs = [
        plain,
        suggested if any(map(judge.is_recursive, suggested)) else finished(index, first.scorer, suggested),
    ]
    programs += _closures(second.language) if recursive else []
    spare = [*suggested, *[rule for rule in runner_ups if judge.is_recursive(rule)][:_MOST_SUGGESTED]]
    best = min(programs, key=judge.bits)
    if any(map(judge.is_recursive, spare)):
        best = min(judge.improved(best, [*spare, *plain]), judge.improved(suggested, [*spare, *plain]), key=judge.bits)
    return [*best, *judge.definitions(best)]


def _closures(language: Language) -> Iterator[list[Rule]]:
    """For a concept between two things of one sort: a link between such things, or either of two, followed any number of times."""
    sorts, name = tuple(language.head_sorts.values()), language.concept
    roles = language.roles.get(sorts[0], []) if len(sorts) == 2 and sorts[0] == sorts[1] else []
    links = [role.name for role in roles if role.sorts == sorts and role.name != name and role.position == 0]
    for one in links[:_MOST_SUGGESTED]:
        for step in Link(one, (_X, _Y)), Link(one, (_Y, _X)):
            yield [Rule(name, (_X, _Y), (step,)), Rule(name, (_X, _Z), (step, Link(name, (_Y, _Z))))]
    chained = Rule(name, (_X, _Z), (Link(name, (_X, _Y)), Link(name, (_Y, _Z))))
    for pair in combinations(links if len(links) <= 3 else [], 2):
        yield [*(Rule(name, (_X, _Y), (Link(one, (_X, _Y)),)) for one in pair), chained]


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
            covered = self._covered(rules) if len(whole) <= self.search.assembler.most_rules else None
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
        linked = (
            set(rule.head) <= {v for c in rule.body if isinstance(c, Link) for v in variables(c)} for rule in rules
        )
        if (
            not all(linked)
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
            index, Theory(replace(index.background, rules=(*index.background.rules, *rules))), _MOST_FACTS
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
