"""One run from a search space to a finished program, and the restarts that follow a poor one."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from conceptlearn.core.attribute_value import examples_at
from conceptlearn.core.conditions import variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.example import Example
from conceptlearn.learners.rules import complement
from conceptlearn.learners.rules.covering import CoveringSearch
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.program_score import is_recursive
from conceptlearn.learners.rules.pruning import program_bits, pruned_program, readable
from conceptlearn.learners.rules.recursion import RecursiveSearch
from conceptlearn.learners.rules.search import SearchFactory, SearchSpace
from conceptlearn.learners.rules.significance import choice_bits, significant_rules
from conceptlearn.search.budget import Budget

LATER_SEARCHES: Sequence[SearchFactory] = (RecursiveSearch,)
"""Each may improve on the program so far. OWL has none, since a class expression cannot recurse."""

SpaceFactory = Callable[[Sequence[Example], int], SearchSpace]
"""Makes the space for some examples, of which so many are positive and come first."""


class SearchRun:
    """A first search, pruning, the later searches, and a test of significance."""

    def __init__(self, space: SearchSpace, search: SearchFactory, space_for: SpaceFactory) -> None:
        self.space, self._search, self._space_for = space, search(space), space_for
        self._of_negatives: tuple[SearchSpace, list[Rule]] | None = None
        """The space and the rules for the negatives, if the program negates those."""
        self._plain: list[Rule] | None = None
        """The first search's rules, pruned."""
        self.was_pruned = self.may_be_chance = False
        self.widest: SearchSpace | None = None
        """That of a later run within wider limits, if there was one. Its limits are the ones to report."""

    @property
    def program(self) -> list[Rule]:
        """As it is printed, with its helpers."""
        rules = self.space.program
        return [readable(rule, self.space.language.bias) for rule in (*rules, *self.space.cost.definitions(rules))]

    @property
    def bits(self) -> float:
        return self.space.cost.bits(self.space.program)

    def run(self, budget: Budget) -> None:
        """The first search has the space's budget, which may end sooner than this one."""
        found = self._search.run()
        self.space.budget = self.space.cost.budget = budget
        if trusting := _trusting_search(self.space):
            self._search, self.space, found = trusting, trusting.space, trusting.space.program
        space, only_trees = self.space, self.space.language.only_trees
        space.improved = found
        if not budget.is_spent:
            space.improved = self._plain = pruned_program(space.index, space.scorer, found, only_trees)
            for search in () if only_trees else LATER_SEARCHES:
                space.improved = search(space).run()
            space.improved = self._by_the_negatives() or space.improved
        self._drop_insignificant_rules()

    def _drop_insignificant_rules(self) -> None:
        """Leave out the rules that chance explains, which may be all. A recursive program stands or falls whole."""
        space, rules = self._of_negatives or (self.space, self.space.program)
        searched = rules if self._of_negatives or self._plain is None else self._plain
        bodies = dict(zip(searched, space.best.bodies, strict=True))
        groups = [rules] if any(map(is_recursive, rules)) else [[rule] for rule in rules]
        covers, costs = [], []
        for group in groups:
            if len(group) == 1 and (body := bodies.get(group[0])):
                covers.append(space.components.unpacked(space.combiner.pool[body][0]))
                costs.append(choice_bits(space, body))
            elif all(rule.body for rule in group) and (covered := self.space.cost.covered(group)) is not None:
                covers.append(covered)
                costs.append(program_bits(group))
        if not groups or len(covers) < len(groups):
            return
        places, self.may_be_chance = significant_rules(space.scorer, np.array(covers), costs)
        kept = [rule for at in places for rule in groups[at]]
        self.was_pruned = len(kept) < len(rules)
        self.space.improved = [complement.negated(kept)] if self._of_negatives and kept else kept

    def relaxed(self) -> SearchRun | None:
        """Another run, if the result is poor and a guess about the language may be to blame."""
        space = self.space
        if not self._may_go_on() or not self._is_poor() or (language := space.language.relaxed()) is None:
            return None
        return self._restarted(language, 1 / 2)

    def widened(self) -> SearchRun | None:
        """Another run, if errors remain and the user has given time, or a limit may explain a poor result."""
        space, language, budget = self.space, self.space.language, self.space.budget
        is_full = len(space.best.bodies) == language.effort.rules and not language.bias.max_clauses
        is_limited = space.is_out_of_work or space.idle_rounds or language.too_wide or language.limits
        if not self._may_go_on() or not (budget.is_timed or is_full or (is_limited and self._is_poor())):
            return None
        wider = language.within(effort=language.effort.widened(budget.seconds_left))
        return self._restarted(wider, 2 / 3)

    def _restarted(self, language: LanguageBias, share_of_time: float) -> SearchRun:
        space = SearchSpace(language, self.space.scorer, self.space.budget.share(share_of_time), self.space.tuning)
        return SearchRun(space, CoveringSearch, self._space_for)

    def _may_go_on(self) -> bool:
        space = self.space
        if not self._search.may_restart or space.budget.is_spent:
            return False
        return not any(space.best.bodies) or self.was_pruned or bool(space.errors and space.cost.errors(space.program))

    def _is_poor(self) -> bool:
        combiner = self.space.combiner
        return self.bits > self.space.tuning.poor_share * min(combiner.program([]), combiner.program([()])).bits

    def _by_the_negatives(self) -> list[Rule]:
        """One rule that negates a program for the negatives, if that program is the shorter."""
        space, scorer = self.space, self.space.scorer
        rules = space.program
        is_plain = not any(map(is_recursive, rules)) and not space.cost.definitions(rules)
        is_as_searched = is_plain and len(rules) == len(space.best.bodies)
        if not self._search.may_restart or not is_as_searched or not complement.is_worth_trying(space):
            return []
        turned = examples_at(space.index.examples, np.roll(np.arange(space.index.size), scorer.negatives))
        other = self._space_for(turned, scorer.negatives)
        found = CoveringSearch(other).run()
        if not other.best.bodies or not all(other.best.bodies) or other.best.bits >= space.best.bits:
            return []
        found = [*map(readable, pruned_program(other.index, other.scorer, found, space.language.only_trees))]
        head = found[0].head
        is_negatable = len(head) == len(variables_in(*head)) and all(rule.body and rule.head == head for rule in found)
        if not is_negatable:
            return []
        self._of_negatives = other, found
        return [complement.negated(found)]


def _trusting_search(failed: SearchSpace) -> CoveringSearch | None:
    """A few examples of a class cost so little to list that no rule pays. One rule that fits all is still an answer."""
    scorer = failed.scorer
    misjudged = scorer.negatives if failed.best.bodies else scorer.positives
    if any(failed.best.bodies) or not 0 < misjudged <= failed.tuning.few_of_a_class or failed.budget.is_spent:
        return None
    space = SearchSpace(failed.language, scorer.trusting(), failed.budget, failed.tuning)
    search = CoveringSearch(space)
    search.run()
    return search if len(space.best.bodies) == 1 and not space.errors else None
