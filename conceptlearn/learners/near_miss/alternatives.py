"""The wider search: as few descriptions as will cover every positive and no negative."""

from __future__ import annotations

from functools import cached_property
from itertools import combinations

import numpy as np

from conceptlearn.core.conditions import Link, variables
from conceptlearn.core.description import Description
from conceptlearn.core.terms import Term, Variable
from conceptlearn.learners.near_miss.exact import exact_description
from conceptlearn.matching.arrays import Mask
from conceptlearn.search.beam import Beam, Goal
from conceptlearn.search.budget import Budget
from conceptlearn.search.draft import Draft
from conceptlearn.search.lesson import Lesson
from conceptlearn.search.luck import ENOUGH_TO_TELL, TOO_REGULAR, chance
from conceptlearn.search.proposals import Proposer
from conceptlearn.search.tightening import tightened

_WIDTH = 8
_WIDE = 16
_WORK_FOR_WIDE_SEARCHES = 60_000_000
_MOST_TO_POLISH = 6


class Alternatives:
    def __init__(self, lesson: Lesson, proposer: Proposer, budget: Budget) -> None:
        self.lesson, self.proposer, self.budget, self.index = lesson, proposer, budget, lesson.index
        self._wide_until = budget.work + _WORK_FOR_WIDE_SEARCHES

    def covering(self, positives: Mask) -> list[Description]:
        found: list[Draft | Description] = []
        remaining = positives.copy()
        while remaining.any():
            found.append(self._for_all(remaining) or self._for_most(remaining) or self._for_first(remaining))
            remaining &= ~self._covers(found[-1])
        return self._tightened(self._merged(found, positives), positives)

    @cached_property
    def _counting_proposer(self) -> Proposer:
        return Proposer(self.index, self.lesson.positive, counting=True)

    @property
    def _may_search_widely(self) -> bool:
        return self.budget.work < self._wide_until and not self.budget.is_spent

    def _covers(self, found: Draft | Description) -> Mask:
        return self.lesson.taken_in(found.description if isinstance(found, Draft) else found)

    def _search(
        self, proposer: Proposer, positives: Mask, least: int, width: int
    ) -> Draft | Description | None:
        """A draft that excludes the negatives or, if the best one does so only once tightened, that."""
        head = _head(self.lesson.forms[int(positives.argmax())].anonymous.args)
        start = Draft.empty(self.index, head, positives | self.lesson.negative)
        draft = Beam(proposer, Goal(positives, self.lesson.negative, least), width, self.budget).search(start)
        if draft is None or not draft.count(self.lesson.negative):
            return draft
        description = tightened(self.proposer, draft.restricted(positives))
        return None if self.lesson.admitted(description).any() else description

    def _for_all(self, positives: Mask) -> Draft | Description | None:
        if not self._may_search_widely and positives.sum() > 1:
            return None
        count = int(positives.sum())
        return self._search(self.proposer, positives, count, _WIDTH) or self._search(
            self._counting_proposer, positives, count, _WIDE
        )

    def _for_most(self, positives: Mask) -> Draft | Description | None:
        if self.budget.is_spent:
            return None
        found = self._search(self.proposer, positives, 1, _WIDE if self._may_search_widely else 2)
        return self._loosened(found, positives) if isinstance(found, Draft) else found

    def _for_first(self, positives: Mask) -> Draft | Description:
        seed = int(positives.argmax())
        return self._for_all(self.lesson.only(seed)) or exact_description(self.lesson, seed)

    def _loosened(self, draft: Draft, positives: Mask) -> Draft:
        """Without the steps that the search took on its way, and that no negative needs."""
        steps = list(draft.steps)
        for step in reversed(draft.steps):
            rest = [other for other in steps if other is not step]
            conditions = [condition for other in rest for condition in other.conditions]
            used = {variable for condition in conditions for variable in variables(condition)}
            if (
                used.isdisjoint(step.fresh)
                and not self.lesson.admitted(draft.description.keeping(conditions)).any()
            ):
                steps = rest
        return draft.rebuilt(steps, draft.among | positives)

    def _merged(self, found: list[Draft | Description], positives: Mask) -> list[Draft | Description]:
        """Fewer alternatives: none that the others make needless, and no two that one could replace."""
        covers = [self._covers(alternative) & positives for alternative in found]
        times = np.sum(covers, axis=0)
        for at in sorted(range(len(found)), key=lambda at: covers[at].sum()):
            if (times[covers[at]] > 1).all():
                times, covers[at] = times - covers[at], np.zeros_like(positives)
        kept = [at for at in range(len(found)) if covers[at].any()]
        if 2 < len(kept) <= _MOST_TO_POLISH:
            for one, other in combinations(kept, 2):
                theirs = positives & (times == covers[one].astype(int) + covers[other])
                if both := self._for_all(theirs):
                    return self._merged(
                        [both, *(found[at] for at in kept if at not in (one, other))], positives
                    )
        return [found[at] for at in kept]

    def _tightened(self, found: list[Draft | Description], positives: Mask) -> list[Description]:
        """Each on the positives that no other covers: those that it shares may be another's kind."""
        covers = [self._covers(alternative) & positives for alternative in found]
        times = np.sum(covers, axis=0)
        descriptions = []
        for alternative, covered in zip(found, covers, strict=True):
            own = covered & (times == 1)
            if 1 < len(found) <= _MOST_TO_POLISH:
                alternative = self._for_all(own) or alternative
            if isinstance(alternative, Draft):
                alternative = self._second_look(
                    tightened(self.proposer, alternative.rebuilt(alternative.steps, own)), own
                )
            descriptions.append(alternative)
            times = times - covered + (self._covers(alternative) & positives)
        return descriptions

    def _second_look(self, description: Description, positives: Mask) -> Description:
        """Explain the negatives afresh, from what is too regular to be luck, now that the parts are known."""
        count, conditions = int(positives.sum()), description.conditions
        if count < ENOUGH_TO_TELL or not self._may_search_widely:
            return description
        links = [c for c in conditions if isinstance(c, Link)]
        regular = [
            c
            for c in conditions
            if c not in links and count * chance(self.index, c, conditions) < TOO_REGULAR
        ]
        start = Draft.empty(self.index, description.head, positives | self.lesson.negative).meeting(
            links + regular
        )
        draft = Beam(self.proposer, Goal(positives, self.lesson.negative, count), _WIDTH, self.budget).search(
            start
        )
        if draft is None or draft.count(self.lesson.negative):
            return description
        return tightened(self.proposer, draft.restricted(positives))


def _head(args: tuple[Term, ...]) -> tuple[Term, ...]:
    """A variable for each argument: the same one where a positive has one object twice."""
    return tuple(
        Variable(f"x{args.index(arg) if isinstance(arg, str) else at}") for at, arg in enumerate(args)
    )
