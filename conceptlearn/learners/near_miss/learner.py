"""Winston's near-miss learner (Winston 1970; 1992, ch. 16), made independent of the examples' order.

`observe` takes Winston's step. But an alignment can be wrong, so before the model is used a search
over all the kept examples settles it. What is learned depends on the set of examples alone.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import OneOf, inner
from conceptlearn.core.definitions import Block, Mark
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.learners.base import Learner, Start
from conceptlearn.learners.near_miss.search import searched_blocks
from conceptlearn.learners.near_miss.windowing import LONG_LESSON, is_promising
from conceptlearn.learners.near_miss.winston import revised
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.alignment import closest_alignment
from conceptlearn.matching.verdicts import answers
from conceptlearn.search.questions import near_misses
from conceptlearn.search.trace import Step
from conceptlearn.search.training_set import CanonicalForm, TrainingSet


class NearMiss(Learner):
    method = "near-miss"

    def __init__(self, start: Start) -> None:
        super().__init__(start)
        self._forms: dict[Example, CanonicalForm] = {}
        self._forms_background: Background = self.background

    def _lesson(self, examples: Iterable[Example]) -> TrainingSet:
        if self._forms_background is not self.background:
            self._forms, self._forms_background = {}, self.background
        return TrainingSet(list(examples), self.background, self._forms)

    def keep_only(self, examples: Sequence[Example]) -> None:
        super().keep_only(examples)
        self._forms = {example: self._forms[example] for example in examples if example in self._forms}

    def _step(self, example: Example) -> list[Step]:
        if self._fits(self._blocks, example):
            why = "it is covered already" if example.label else "it is excluded already"
            return [Step("no change", example, why if self._blocks else "it is kept until there is a positive")]
        training = self._lesson(self.examples)
        self._blocks, steps = revised(self.concept, self._blocks, example, training, self.budget, bool(self.given))
        return steps

    def suggest(self, asks: Sequence[Example]) -> Example | None:
        """An undecided one of the `asks`; else a probe, while the lesson is one scene varied; else a near miss."""
        if (
            len(self.blocks) == 1
            and not self.given
            and not answers(indexed(asks, self.background), self.blocks)[1].any()
        ):
            from conceptlearn.learners.near_miss.membership_queries import probes

            seen = {frozenset(example.facts) for example in self.examples}
            for probe in probes(list(self.examples), self.background.vocabulary):
                if frozenset(probe.facts) not in seen:
                    return self._as_question(probe)
        return self._near_miss(asks)

    def _near_miss(self, asks: Sequence[Example]) -> Example | None:
        """A near miss in one `usually`, first among those that a `must one of` leaves open.

        One of the `asks` is preferred if it is such a near miss, and taken anyway if none can be made.
        """
        lesson, made = self._lesson(self.examples), []
        for block in self.blocks:
            unsettled = {c for choice in block.marked(Mark.MUST) if isinstance(choice, OneOf) for c in inner(choice)}
            usual = sorted(block.marked(Mark.USUALLY, Mark.EXPECTED), key=lambda c: c not in unsettled)
            made += [question for condition in usual for question in near_misses(lesson, block.whole, condition)]
        index = indexed([*asks, *made], self.background)
        maybe = answers(index, self.blocks)[1]
        differences = np.full(index.size, np.inf)
        for block in self.blocks if maybe.any() else ():
            table, broken = closest_alignment(index, block.whole, [1] * len(block.lines), maybe)
            differences[table.goals] = np.minimum(differences[table.goals], np.abs(broken.sum(axis=1) - 1))
        if not maybe.any():
            return asks[0] if asks and not self.blocks else None
        at = int(differences.argmin())
        return asks[at] if at < len(asks) else self._as_question(made[at - len(asks)])

    def _settled(self) -> list[Block]:
        is_long = self.budget.wants_simple and self.count >= LONG_LESSON and any(it.label for it in self.examples)
        if is_long and not is_promising(list(self.examples), self.background, self.budget):
            raise NoAnswer("no short definition was found for a sample of the examples")
        if is_long:
            self.budget.finds_noise = None  # the sample has shown that there is none
        lesson = self._lesson(self.examples)
        if not self.given:
            return searched_blocks(self.concept, lesson, self.budget)
        blocks = list(self.given)
        ordered = sorted(lesson.examples, key=lambda example: not example.label)
        for taken, example in enumerate(ordered, 1):
            if not self._fits(blocks, example):
                so_far = self._lesson(ordered[:taken])
                blocks, _ = revised(self.concept, blocks, example, so_far, self.budget, keep_musts=True)
        return blocks
