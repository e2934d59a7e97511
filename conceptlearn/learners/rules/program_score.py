"""The cost by which whole programs are compared, whichever search found them: their description length when run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from conceptlearn.core.conditions import Kind, Link, predicates, variables, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Variable
from conceptlearn.hypotheses import own_facts
from conceptlearn.learners.rules.directions import running_order
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.mdl import Scorer
from conceptlearn.learners.rules.pruning import program_bits, readable
from conceptlearn.learners.rules.tuning import Tuning
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover_any
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget

QUICK_FACTS = 300_000
"""A program that derives more facts than this is put off until the quicker ones have been judged."""

_JOINED_ROWS_A_FACT = 40
_WORK_A_JOINED_ROW = 30
_X, _Y = map(Variable, "xy")


class _TooManyRows(Exception):
    pass


def is_recursive(rule: Rule) -> bool:
    return rule.name in predicates(rule.body)


class ProgramScorer:
    """A program is given as the concept's own rules. `helpers` has the two links that each helper stands for."""

    def __init__(self, language: LanguageBias, scorer: Scorer, budget: Budget, tuning: Tuning) -> None:
        self.language, self.scorer, self.budget, self._tuning = language, scorer, budget, tuning
        self.index = language.index
        self.helpers: dict[str, tuple[str, str]] = {}
        self.has_own_facts = len(self.index.stated(self.language.concept, len(self.language.head))) > 0
        self.put_off: list[list[Rule]] = []
        self._covers: dict[frozenset[Rule], Mask | None] = {}
        self.runs = self._slow_runs = 0
        self._least_bits = np.inf

    def define_helpers(self, helpers: dict[str, tuple[str, str]]) -> None:
        """From now on `index` has their facts. The search space's own index is left as it was."""
        self.helpers, self.index = helpers, self.index.fork()
        for name, pair in helpers.items():
            one, other = (self.index.relation(link, 2, possibly=False) for link in pair)
            self.index.assume(name, 2, one.plus(other).without_repeats())

    def definitions(self, rules: Sequence[Rule]) -> list[Rule]:
        used = {name for rule in rules for name in predicates(rule.body)}
        pairs = ((name, pair) for name, pair in self.helpers.items() if name in used)
        return [Rule(name, (_X, _Y), (Link(either, (_X, _Y)),)) for name, pair in pairs for either in pair]

    def bits(self, rules: Sequence[Rule]) -> float:
        """Infinite for a program that the bias forbids, or that has not been run."""
        bias = self.language.bias
        is_allowed = not bias.inputs or all(running_order(rule, bias) is not None for rule in rules)
        if not is_allowed or len(rules) + len(self.definitions(rules)) > self.language.max_rules:
            return np.inf
        if (covered := self.covered(rules)) is None:
            return np.inf
        bits = self._bits(rules, covered)
        self._least_bits = min(self._least_bits, bits)
        return bits

    def _bits(self, rules: Sequence[Rule], covered: Mask) -> float:
        length = program_bits([*rules, *self.definitions(rules)])
        return length + self.scorer.bits_of(covered) + self._tuning.memorizing_bits * self._memorized(rules)

    def _memorized(self, rules: Sequence[Rule]) -> int:
        """With no negatives, a rule that serves one positive and no other rule only restates it."""
        scorer = self.scorer
        if scorer.negatives or any(map(is_recursive, rules)):
            return 0
        covers = (self.covered([rule]) for rule in rules)
        return sum(cover is not None and cover[: scorer.positives].sum() == 1 for cover in covers)

    def errors(self, rules: Sequence[Rule]) -> int:
        positives, negatives, _ = self.scorer.classes
        if (covered := self.covered(rules)) is None:
            return self.scorer.positives
        return int((~covered[positives]).sum() + covered[negatives].sum())

    def covered(self, rules: Sequence[Rule]) -> Mask | None:
        if (key := frozenset(rules)) not in self._covers:
            if any(map(is_recursive, rules)):
                self._covers[key] = self._derived(rules, QUICK_FACTS) if self._may_run(rules) else None
            else:
                self._covers[key] = cover_any(self.index, (rule.description for rule in rules))
        return self._covers[key]

    def run_in_full(self, rules: list[Rule]) -> bool:
        """Judge a program that was put off, within a far higher limit; unless too many have been."""
        if self._slow_runs >= self.language.effort.slow_programs:
            return False
        self._slow_runs += 1
        self.put_off.remove(rules)
        self._covers[frozenset(rules)] = self._derived(rules, self.language.effort.derived_facts)
        return True

    def _may_run(self, rules: Sequence[Rule]) -> bool:
        has_base = self.has_own_facts or not all(map(is_recursive, rules))
        if not has_base or not all(map(_can_be_derived, rules)) or self.budget.is_spent:
            return False
        if self.runs >= (limit := self.language.effort.programs):
            self.language.hit_limit(f"only {limit} recursive programs were run")
            return False
        return True

    def _derived(self, rules: Sequence[Rule], max_facts: int) -> Mask | None:
        from conceptlearn.logic.semi_naive import TooManyFacts

        self.runs += 1
        program = list(map(readable, rules))
        index = self._index_with(program, max_facts)
        try:
            if self.has_own_facts and self._bits(rules, derived_by(index, program)) > self._least_bits:
                return None  # it loses even with the examples' own facts, and hiding those takes many runs
            return own_facts.predictions(index, program)
        except TooManyFacts:
            excess, may_finish = f"deriving over {max_facts:,} facts", max_facts == QUICK_FACTS
        except _TooManyRows:
            max_rows = self._max_rows(max_facts)
            excess = f"joining over {max_rows:,} rows"
            may_finish = max_rows < self._max_rows(self.language.effort.derived_facts)
        if max_facts == QUICK_FACTS:
            self.runs += 4  # it took as long as several that finish
        if may_finish:
            self.put_off.append(list(rules))
        else:
            self.language.hit_limit(f"a recursive program was dropped for {excess}")
        return None

    def _max_rows(self, max_facts: int) -> int:
        """How many rows the joins of one program may make. A few facts can take a great many to derive.

        A closure joins each link with at most as many facts as there are things, so it stays within the square.
        """
        links = sum(map(len, {role.relation for roles in self.language.roles.values() for role in roles}))
        ample = self.language.effort.work // _WORK_A_JOINED_ROW + (4 * links) ** 2
        return min(ample, _JOINED_ROWS_A_FACT * max_facts)

    def _index_with(self, program: Sequence[Rule], max_facts: int) -> Index:
        from conceptlearn.logic.knowledge import Knowledge
        from conceptlearn.logic.theory import Theory

        index, rows_left = self.index.fork(), self._max_rows(max_facts)

        def charge(rows: int) -> None:
            nonlocal rows_left
            rows_left -= rows
            if rows_left < 0:
                raise _TooManyRows

        index.background = replace(index.background, rules=(*index.background.rules, *program))
        index.knowledge = Knowledge(index, Theory(index.background), max_facts, charge)
        return index

    def local_search(self, rules: list[Rule], spare: Sequence[Rule]) -> list[Rule]:
        """Drop a rule or add one, while that saves bits."""
        while True:
            fewer = [[rule for rule in rules if rule is not dropped] for dropped in rules]
            more = [[*rules, rule] for rule in dict.fromkeys(spare) if rule not in rules]
            least = self.bits(rules) - 1e-6
            better = next((other for other in [*fewer, *more] if self.bits(other) < least), None)
            if better is None:
                return rules
            rules = better


def _can_be_derived(rule: Rule) -> bool:
    """Whether facts, or a constant, give a value to each argument."""
    rule = readable(rule)
    binding = (c for c in rule.body if isinstance(c, Link | Kind))
    return set(variables_in(*rule.head)) <= {v for c in binding for v in variables(c)}
