"""The search for recursive programs, and for invented predicates that mean "either of two links".

A second covering search takes the positives for the concept's facts, as FOIL does. That is quick but may lean on
examples that the rules would never derive. So it only suggests rules, and each program is scored by running it.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import count, takewhile

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.core.definitions import Rule
from conceptlearn.learners.rules.covering import CoveringSearch
from conceptlearn.learners.rules.effort import Effort
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.mdl import RULE_BITS
from conceptlearn.learners.rules.program_score import QUICK_FACTS, is_recursive
from conceptlearn.learners.rules.pruning import BITS_A_CONDITION, program_bits, pruned_program
from conceptlearn.learners.rules.schemas import closures, folded
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import WORLD, Relation

_SHORTEST_PROGRAM = 2 * RULE_BITS + 3 * BITS_A_CONDITION
"""No program with recursion or a helper is shorter."""

_MAX_HELPERS = 4
_TOLERATED_ERRORS = 0.05
"""As a share of the positives. With fewer errors than this, a slow program is not worth running."""


def may_recurse(language: LanguageBias) -> bool:
    return (
        language.bias.recursion and bool(language.head) and not (language.index.has_scene_facts or language.only_trees)
    )


class RecursiveSearch:
    """It follows another search, whose program is the plain one to beat."""

    may_restart = False

    def __init__(self, space: SearchSpace) -> None:
        self.space, self.cost, self.language = space, space.cost, space.language

    def run(self) -> list[Rule]:
        space, cost, plain = self.space, self.cost, self.space.program
        is_settled = program_bits(plain) <= _SHORTEST_PROGRAM and not space.errors and not space.scorer.unlabelled
        if is_settled or space.budget.is_spent:
            return plain
        is_allowed = may_recurse(self.language)
        if is_allowed and (closure := self._exact_closure()) and cost.bits(closure) < cost.bits(plain):
            return closure
        self._invent_helpers()
        if is_allowed:
            return self._with_recursion(plain)
        return self._with_helpers(plain) if cost.helpers else plain

    def _with_helpers(self, rival: list[Rule]) -> list[Rule]:
        program = self._searched_again(self.cost.index, {}).program
        if self.space.budget.is_spent:
            return rival
        return min(rival, self._pruned(program), key=self.cost.bits)

    def _with_recursion(self, plain: list[Rule]) -> list[Rule]:
        space, cost, second = self.space, self.cost, self._searched_with_the_positives()
        if space.budget.is_spent:
            return plain
        suggested = second.program
        is_suggested = any(map(is_recursive, suggested))
        # Sorting scores these two, before the closures use up the runs.
        programs = sorted([plain, suggested if is_suggested else self._pruned(suggested)], key=cost.bits)
        shaped = list(closures(cost, second.language))
        best = self._with_slow_programs(min([*programs, *shaped, *folded(space, plain)], key=cost.bits))
        spare = [*suggested, *plain]
        if any(map(is_recursive, [*spare, *best])):
            best = min(cost.local_search(best, spare), cost.local_search(suggested, spare), key=cost.bits)
        if cost.helpers and is_suggested and cost.bits(suggested) > cost.bits(best):
            best = self._with_helpers(best)  # leaning on other positives looked so good that it hid them
        best = self._with_slow_programs(best)
        if shaped and any(map(is_recursive, best)):
            closure = min(shaped, key=cost.bits)
            is_as_good = cost.errors(closure) <= cost.errors(best)
            if is_as_good and cost.bits(closure) < cost.bits(best) + space.tuning.closure_bonus:
                best = closure
        if cost.put_off:
            slow = f"some recursive programs that derive over {QUICK_FACTS:,} facts, or take as long, were not run"
            self.language.hit_limit(slow)
        return best

    def _pruned(self, rules: list[Rule]) -> list[Rule]:
        return pruned_program(self.cost.index, self.space.scorer, rules)

    def _exact_closure(self) -> list[Rule] | None:
        """The shortest closure that fits every example, which makes a second search needless."""
        cost = self.cost
        if self.space.scorer.unlabelled or cost.has_own_facts:
            return None
        tried = takewhile(lambda _: cost.runs < self.language.effort.programs // 2, closures(cost, self.language))
        return min((rules for rules in tried if not cost.errors(rules)), key=cost.bits, default=None)

    def _with_slow_programs(self, best: list[Rule]) -> list[Rule]:
        """While many errors remain, run the programs that were put off, the shortest first."""
        space, cost = self.space, self.cost
        tolerated = 0 if space.budget.is_timed else _TOLERATED_ERRORS * space.scorer.positives
        for rules in sorted(cost.put_off, key=program_bits):
            errors = cost.errors(best)
            # An exact program may still be only the first few steps of a closure, written out.
            is_good = errors <= tolerated if errors else program_bits(best) <= 2 * program_bits(rules)
            if is_good or space.budget.is_spent or not cost.run_in_full(rules):
                break
            best = min(best, rules, key=cost.bits)
        return best

    def _invent_helpers(self) -> None:
        language = self.language
        pairs = language.alike_links() if language.bias.invention else []
        if len(pairs) > _MAX_HELPERS:
            language.hit_limit(f"only {_MAX_HELPERS} helper predicates were tried")
        names = (name for n in count(1) if ((name := f"{language.concept}_{n}"), 2) not in language.index.signatures)
        self.cost.define_helpers({next(names): pair for pair in pairs[:_MAX_HELPERS]})

    def _searched_with_the_positives(self) -> SearchSpace:
        """They stand as facts of the concept, beside those that the background states."""
        index, target = self.cost.index.fork(), (self.language.concept, len(self.language.head))
        examples = index.arguments(target[1], np.arange(self.space.scorer.positives))
        positives = Relation(np.full(len(examples), WORLD), examples.columns, index.private)
        index.assume(*target, positives.plus(index.stated(*target, False)).without_repeats())
        return self._searched_again(index, {target: target})

    def _searched_again(self, index: Index, assumed: dict[Signature, Signature]) -> SearchSpace:
        """A short covering search that may also use the helpers. Each takes the declarations of its first link."""
        first, known = self.space, self.language
        extra = {(name, 2): (pair[0], 2) for name, pair in self.cost.helpers.items()} | assumed
        effort = replace(known.effort, matches=Effort.matches, fan_out=Effort.fan_out, idle_work=0)
        language = LanguageBias(index, known.concept, len(known.head), extra, effort=effort, bias=known.bias)
        space = SearchSpace(language, first.scorer, first.budget, first.tuning)
        CoveringSearch(space, min(effort.work // 4, 2 * first.work + effort.work // 20)).run()
        return space
