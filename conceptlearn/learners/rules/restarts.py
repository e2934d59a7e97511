"""From a search to a finished program; and a second, wider search where the limits of the first may be to blame."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from conceptlearn.core.attribute_value import examples_at
from conceptlearn.core.conditions import variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.example import Example
from conceptlearn.learners.rules import complement
from conceptlearn.learners.rules.program_score import ProgramScorer, is_recursive
from conceptlearn.learners.rules.pruning import program_bits, pruned_program, readable
from conceptlearn.learners.rules.recursion import shorter_by_reuse
from conceptlearn.learners.rules.search import RuleSearch
from conceptlearn.learners.rules.significance import choice_bits, significant_rules
from conceptlearn.search.budget import Budget

Searcher = Callable[[Sequence[Example], int], RuleSearch]
"""Starts a search on some examples, of which so many are positive and come first."""

_FEW_OF_A_CLASS = 8
_POOR = 0.75
"""A program is poor if, with its errors, it takes this share of the bits that the labels take with no rule."""


class SearchRun:
    """`rules` is always the best program so far, as the concept's own rules, so Ctrl-C may end `run` at any point."""

    def __init__(self, search: RuleSearch, searcher: Searcher) -> None:
        self.search, self.judge, self._searcher = search, ProgramScorer(search), searcher
        self._finished: list[Rule] | None = None
        self._of_negatives: tuple[RuleSearch, list[Rule]] | None = None
        """The search and the rules for the negatives, if the program denies those."""
        self._plain: list[Rule] | None = None
        """The search's own best rules, finished."""
        self.was_pruned = self.may_be_luck = False
        self.widest: RuleSearch | None = None
        """A later search within wider limits, if there was one. Its limits are the ones to report."""

    @property
    def rules(self) -> list[Rule]:
        return list(map(self.search.rule, self.search.best.bodies)) if self._finished is None else self._finished

    @property
    def program(self) -> list[Rule]:
        """As it is printed, with its helpers."""
        return [
            readable(rule, self.search.language.bias) for rule in (*self.rules, *self.judge.definitions(self.rules))
        ]

    def run(self, budget: Budget) -> None:
        """The search has a budget of its own, which may end sooner than this one."""
        self.search.run()
        self.search.budget = budget
        if exact := _if_exact(self.search):
            self.search, self.judge = exact, ProgramScorer(exact)
        search = self.search
        if not budget.is_spent:
            plain = pruned_program(search.index, search.scorer, self.rules, only_trees=search.language.only_trees)
            self._finished = self._plain = plain
            self._finished = shorter_by_reuse(self.judge, plain)
            self._finished = self._by_the_negatives() or self._finished
        self._drop_lucky_rules()

    def _drop_lucky_rules(self) -> None:
        """Leave out the rules that chance explains, which may be all. A recursive program stands or falls whole."""
        search, rules = self._of_negatives or (self.search, self.rules)
        searched = rules if self._of_negatives or self._plain is None else self._plain
        bodies = dict(zip(searched, search.best.bodies, strict=True))
        groups = [rules] if any(map(is_recursive, rules)) else [[rule] for rule in rules]
        covers, costs = [], []
        for group in groups:
            if len(group) == 1 and (body := bodies.get(group[0])):
                covers.append(search.parts.unpacked(search.assembler.pool[body][0]))
                costs.append(choice_bits(search, body))
            elif all(rule.body for rule in group) and (covered := self.judge.covered(group)) is not None:
                covers.append(covered)
                costs.append(program_bits(group))
        if not groups or len(covers) < len(groups):
            return
        places, self.may_be_luck = significant_rules(search.scorer, np.array(covers), costs)
        kept = [rule for at in places for rule in groups[at]]
        self.was_pruned = len(kept) < len(rules)
        self._finished = [complement.denied(kept)] if self._of_negatives and kept else kept

    def loosened(self) -> SearchRun | None:
        """Another attempt, if the result is poor and a guess about the language may be to blame."""
        search = self.search
        if not self._may_go_on() or not self._is_poor() or (language := search.language.loosened()) is None:
            return None
        return SearchRun(RuleSearch(language, search.scorer, search.budget.share(1 / 2)), self._searcher)

    def widened(self) -> SearchRun | None:
        """Another attempt, if errors remain and the user has given time, or a limit may explain a poor result."""
        search, language, budget = self.search, self.search.language, self.search.budget
        is_full = len(search.best.bodies) == language.effort.rules and not language.bias.max_clauses
        is_limited = search.is_out_of_work or search.idle_rounds or language.too_wide or language.limits
        if not self._may_go_on() or not (budget.is_timed or is_full or (is_limited and self._is_poor())):
            return None
        wider = language.within(effort=language.effort.widened(budget.seconds_left))
        return SearchRun(RuleSearch(wider, search.scorer, budget.share(2 / 3)), self._searcher)

    def _may_go_on(self) -> bool:
        search = self.search
        if type(search) is not RuleSearch or search.budget.is_spent:
            return False
        return not any(search.best.bodies) or self.was_pruned or bool(search.errors and self.judge.errors(self.rules))

    @property
    def bits(self) -> float:
        return self.judge.bits(self.rules)

    def _is_poor(self) -> bool:
        assembler = self.search.assembler
        return self.bits > _POOR * min(assembler.program([]), assembler.program([()])).bits

    def _by_the_negatives(self) -> list[Rule]:
        """One rule that denies a program for the negatives, if that program is the shorter."""
        search, scorer = self.search, self.search.scorer
        is_as_searched = len(self.rules) == len(search.best.bodies) and not (
            any(map(is_recursive, self.rules)) or self.judge.definitions(self.rules)
        )
        if type(search) is not RuleSearch or not is_as_searched or not complement.is_worth_trying(search):
            return []
        turned = examples_at(search.index.examples, np.roll(np.arange(search.index.size), scorer.negatives))
        other = self._searcher(turned, scorer.negatives)
        other.run()
        if not other.best.bodies or not all(other.best.bodies) or other.best.bits >= search.best.bits:
            return []
        found = [*map(other.rule, other.best.bodies)]
        found = [
            *map(readable, pruned_program(other.index, other.scorer, found, only_trees=search.language.only_trees))
        ]
        head = found[0].head
        is_deniable = len(head) == len(variables_in(*head)) and all(rule.body and rule.head == head for rule in found)
        if not is_deniable:
            return []
        self._of_negatives = other, found
        return [complement.denied(found)]


def _if_exact(failed: RuleSearch) -> RuleSearch | None:
    """A few examples of a class cost so little to list that no rule pays. One rule that fits all is still an answer."""
    scorer = failed.scorer
    misjudged = scorer.negatives if failed.best.bodies else scorer.positives
    if any(failed.best.bodies) or not 0 < misjudged <= _FEW_OF_A_CLASS or failed.budget.is_spent:
        return None
    search = RuleSearch(failed.language, scorer.trusting(), failed.budget)
    search.run()
    return search if len(search.best.bodies) == 1 and not search.errors else None
