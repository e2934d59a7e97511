"""The usual program search: sequential covering with a beam, in turns with refining the components that it points to.

Covering is as in CN2 (Clark and Niblett 1989). Choosing the program from a pool of rules is as in Popper's combine
stage (Cropper and Hocquette 2023), but by local search.
"""

from __future__ import annotations

from itertools import count, islice, zip_longest

import numpy as np

from conceptlearn.core.conditions import Comparison, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.learners.rules.beam_search import Body, Lead
from conceptlearn.learners.rules.search import SearchSpace

_STRICT = 1000
"""What a negative weighs against a positive when rules have to be pure."""

_OVERRUN = 1.2
"""A round that has begun may pass the limit of work by this factor."""


class CoveringSearch:
    """Unless `max_work` is given, the language's effort says how much it may do."""

    may_restart = True

    def __init__(self, space: SearchSpace, max_work: int = 0) -> None:
        self.space, self.tuning = space, space.tuning
        self.max_work = self._allowed_work = max_work or space.language.effort.work
        self._idle_rounds = self._work_at_gain = 0

    def run(self) -> list[Rule]:
        space = self.space
        space.refine()
        space.components.close_round()
        classes = self._classes()
        for number in count():
            if not len(space.components) or space.budget.is_spent:
                break
            before = space.best.bits
            is_strict = number % 2 == 0 or not (space.errors or space.scorer.unlabelled)
            leads = self._cover(_STRICT if is_strict else self.tuning.lenient_weight, classes)
            errors = space.errors
            space.budget.tell(f"{len(space.best.bodies)} rules, {errors} errors, {len(space.components):,} parts tried")
            if self._gives_up(before, errors):
                break
            # The first round always gains, since it starts from no rule.
            is_gaining = errors > 0 and number > 0 and space.best.bits < self.tuning.much_better * before
            if not self._has_work_left(is_gaining):
                if errors and not is_strict:
                    space.best = space.combiner.revised(space.best, _STRICT, space.budget.is_left)[0]
                space.is_out_of_work, space.was_gaining = space.errors > 0, is_gaining
                break
            if not self._refine(leads, self.tuning.unexplored if number else self.tuning.first_unexplored):
                break
        return space.program

    def _cover(self, weight: float, classes: list[int]) -> list[list[Lead]]:
        """Revise the best program with the components so far, and return each beam's leads."""
        space, combiner = self.space, self.space.combiner
        space.best, leads = combiner.revised(space.best, weight, space.budget.is_left)
        space.best, more = combiner.by_class(space.best, classes)
        if any(len(body) >= combiner.shape.depth for body in space.best.bodies):
            combiner.shape = combiner.shape._replace(depth=combiner.shape.depth + self.tuning.extra_depth)
        return leads + more

    def _refine(self, leads: list[list[Lead]], unexplored: int) -> bool:
        """Whether there was anything to refine."""
        space = self.space
        # The only use of a pair is to link its two sides, which would close a cycle.
        pairs = 0 if space.language.only_trees else self.tuning.pair_leads
        chosen = [*self._best_leads(leads, 1, self.tuning.leads), *self._best_leads(leads, 2, pairs)]
        space.refined.update(chosen)
        space.components.is_open[[numbers[0] for numbers in chosen if len(numbers) == 1]] = False
        chosen += space.take_unexplored(unexplored)
        for numbers in chosen:
            if not space.budget.is_spent and space.work < _OVERRUN * self._allowed_work:
                space.refine(numbers)
        space.components.close_round()
        return bool(chosen)

    def _best_leads(self, leads: list[list[Lead]], length: int, limit: int) -> list[Body]:
        """The best of each beam in turn, among those of so many components."""
        ranked = ([lead for lead in sorted(own, reverse=True) if len(lead.components) == length] for own in leads)
        in_turn = (lead.components for rank in zip_longest(*ranked) for lead in rank if lead)
        return list(islice(filter(self.space.can_refine, dict.fromkeys(in_turn)), limit))

    def _classes(self) -> list[int]:
        """The components that put a constant in the head."""
        language, components = self.space.language, self.space.components
        if len(language.head) < 2 or not language.is_constant.any():
            return []
        short = np.flatnonzero((components.sizes == 1) & (components.variables == 0) & ~components.is_redundant)
        said = ((number, components[number].added[0]) for number in short.tolist())
        return [n for n, c in said if isinstance(c, Comparison) and c.sign == "=" and not variables_in(c.right)]

    def _gives_up(self, bits_before: float, errors: int) -> bool:
        """Count a round, and say whether too many have passed without a gain."""
        space = self.space
        is_poor = errors > 0 or self._lists_its_cases()
        if space.best.bits < bits_before - 1:
            self._idle_rounds, self._work_at_gain, self._allowed_work = 0, space.work, self.max_work
            if not is_poor:
                self._allowed_work = min(self.max_work, 2 * space.work + self.tuning.shortening_work)
            return False
        self._idle_rounds += 1
        has_time = is_poor and space.work < self._work_at_gain + space.language.effort.idle_work
        if has_time or self._idle_rounds < self._patience(is_poor):
            return False
        space.idle_rounds = self._idle_rounds
        return True

    def _lists_its_cases(self) -> bool:
        """Whether the program is so long that a short rule for all its cases may yet be found."""
        best = self.space.best
        return len(best.bodies) >= self.tuning.many_rules and best.bits > self.space.combiner.program([]).bits / 4

    def _patience(self, is_poor: bool) -> int:
        """How many rounds may pass without a gain: more while the program is poor, and while rounds are cheap."""
        work, cheap = self.space.work, self.tuning.cheap_share * self.max_work
        if is_poor:
            return 2 * self.tuning.patience if work < cheap else self.tuning.patience
        if self.space.scorer.unlabelled:
            return self.tuning.patience
        return 2 if work < cheap / 2 else 1

    def _has_work_left(self, is_gaining: bool) -> bool:
        work = self.space.work
        if is_gaining and self._allowed_work < work < self.tuning.overtime * self.max_work:
            self._allowed_work = work + self.max_work // 2
        return work <= self._allowed_work
