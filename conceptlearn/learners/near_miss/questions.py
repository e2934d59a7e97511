"""The near-miss learner's next question: which scenes are considered, who votes on them, and in what order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from conceptlearn.core.conditions import Among, Condition, OneOf, Test, breadth, inner
from conceptlearn.core.definitions import Mark
from conceptlearn.core.example import Example, content_of
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses.blocks import DOUBT, Blocks
from conceptlearn.learners.base import QUESTION, LearningTask
from conceptlearn.learners.near_miss.committee import kept_committee, searched_committee
from conceptlearn.learners.near_miss.membership_queries import probes
from conceptlearn.learners.near_miss.scene_variations import objects_in
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.alignment import closest_alignment
from conceptlearn.search.features.posterior import room_for
from conceptlearn.search.natural_variations import NaturalVariations
from conceptlearn.search.questions import near_misses
from conceptlearn.search.training_set import TrainingSet


@dataclass(frozen=True)
class QuestionTuning:
    short_lesson: int = 16
    """With fewer examples a new search finds the committee: the time of a question against the number of questions."""
    least_dissent: float = DOUBT / 2
    """The weight that must dispute a bold question: a longer dialogue against a rival that is never tried."""
    most_scenes: int = 200
    least_scenes: int = 30
    """How many are voted on, the fewer the larger they are: time against an even split."""
    few_changes: int = 2
    many_changes: int = 8
    redrawn_shares: tuple[float, ...] = (0.5, 1, 1)
    """Of a bold question's kinds and values. New ones rule out the hypotheses that rest on a coincidence."""
    extra_objects: int = 2
    """How much larger than the lesson's median scene a question may be."""
    several_objects: int = 3
    """A pair of smaller scenes is taken to be about its parts, not about all its objects."""
    fixed_size: int = 6
    """Where so many scenes or more all have one number of objects, as hands of cards do, so has a question."""


TUNING = QuestionTuning()


class Questioner:
    def __init__(self, task: LearningTask, hypothesis: Blocks, training: TrainingSet) -> None:
        self.task, self.hypothesis, self.training = task, hypothesis, training
        self.examples = list(task.examples)
        self.is_bold = _is_one_pair(self.examples, task.background.vocabulary) or not varies_one_scene(self.examples)
        """Whether a question may be far from every example. A teacher who varies one scene is asked in that style."""
        self.is_short = len(training.examples) < TUNING.short_lesson
        # Many variations on one scene leave a crowd of light rivals that fit by chance, and new ones after each answer.
        least_weight = 0 if self.is_bold or self.is_short else DOUBT
        self.rivals = [rival for rival in hypothesis.rivals if rival.block.lines and rival.weight >= least_weight]
        has_both_labels = training.positive.any() and training.negative.any()
        self.searches = bool(self.is_bold and self.is_short and has_both_labels and not task.given)

    def best(self, candidates: Sequence[Example]) -> Example | None:
        """A candidate that is in doubt comes before any made-up scene."""
        if not self.hypothesis.blocks:
            return candidates[0] if candidates else None
        if chosen := self._most_disputed(candidates) or self._nearest_miss(candidates):
            return chosen
        if self.is_bold:
            made = self._disputed_variation() or self._near_miss()
        else:
            made = self._probe() or self._near_miss() or self._disputed_variation()
        return None if made is None else self.task.as_question(made)

    def _most_disputed(self, scenes: Sequence[Example]) -> Example | None:
        least_dissent = TUNING.least_dissent if self.is_bold else DOUBT
        if scenes and self.searches:
            some = scenes[:: -(-len(scenes) // self._room())]
            committee = searched_committee(self.hypothesis, some, self.training)
            if (at := committee.most_disputed(least_dissent)) is not None:
                return some[at]
        if not scenes or not self.rivals:
            return None
        at = kept_committee(self.hypothesis, self.rivals, scenes, self.task.background).most_disputed(least_dissent)
        return None if at is None else scenes[at]

    def _room(self) -> int:
        return int(np.clip(room_for(self.training.examples), TUNING.least_scenes, TUNING.most_scenes))

    def _disputed_variation(self) -> Example | None:
        """A tie goes to the smaller scene."""
        examples, vocabulary = self.training.examples, self.task.background.vocabulary
        if not examples or not (self.searches or self.rivals):
            return None
        variations = NaturalVariations(examples, vocabulary, seed=len(examples))
        made = variations.made(self._room(), TUNING.many_changes if self.is_bold else TUNING.few_changes)
        if self.is_bold:
            made = [variations.redrawn(it, variations.random.choice(TUNING.redrawn_shares)) for it in made]
        sizes = _natural_sizes([len(objects_in(it.facts, vocabulary)) for it in examples])
        small = (it for it in self._unseen(made) if len(objects_in(it.facts, vocabulary)) in sizes)
        chosen = self._most_disputed(sorted(small, key=lambda it: len(it.facts)))
        return None if chosen is None else variations.renamed(chosen)

    def _probe(self) -> Example | None:
        """Many changes at once to a large scene. They find a forbidden link or an interval, which no rival may hold."""
        if len(self.hypothesis.blocks) != 1 or self.task.given:
            return None
        return next(self._unseen(probes(self.examples, self.task.background.vocabulary)), None)

    def _near_miss(self) -> Example | None:
        """A positive with one `usually` broken."""
        first, made = next((it.facts for it in self.examples if it.label), ()), list[Example]()
        for block in self.hypothesis.blocks:
            unsettled = {c for choice in block.marked(Mark.MUST) if isinstance(choice, OneOf) for c in inner(choice)}
            # A list of values comes early, since a few more positives that share it would pass it off as chance.
            usual = block.marked(Mark.USUALLY, Mark.EXPECTED)
            for condition in sorted(usual, key=lambda c: (c not in unsettled, not _lists_values(c))):
                made += near_misses(self.training, block.whole, condition, first)
        return self._nearest_miss(list(self._unseen(made)))

    def _nearest_miss(self, scenes: Sequence[Example]) -> Example | None:
        """Of the scenes that are `maybe`, the first that comes nearest to breaking just one line."""
        index = indexed(scenes, self.task.background)
        if not (maybe := self.hypothesis.undecided(index)).any():
            return None
        differences = np.where(maybe, np.finfo(float).max, np.inf)
        for block in self.hypothesis.blocks:
            table, broken = closest_alignment(index, block.whole, [1] * len(block.lines), maybe)
            differences[table.goals] = np.minimum(differences[table.goals], np.abs(broken.sum(axis=1) - 1))
        return scenes[int(differences.argmin())]

    def _unseen(self, scenes: Iterable[Example]) -> Iterator[Example]:
        known = {content_of(it) for it in self.examples}
        return (it for it in scenes if content_of(it) not in known)


def varies_one_scene(examples: Sequence[Example]) -> bool:
    """Whether the lesson begins as Winston's do: with one example, or with two that differ little."""
    facts = [set(example.facts) for example in examples[:2]]
    return len(facts) < 2 or 2 * len(facts[0] & facts[1]) > min(map(len, facts)) or len(facts[0] ^ facts[1]) <= 2


def _is_one_pair(examples: Sequence[Example], vocabulary: Vocabulary) -> bool:
    """Whether the teacher gave just one positive and one negative, with objects enough for a quantifier."""
    labels = [example.label for example in examples if not (example.own_name or "").startswith(QUESTION)]
    is_pair = labels in ([True, False], [False, True])
    return is_pair and len(objects_in(examples[0].facts, vocabulary)) >= TUNING.several_objects


def _natural_sizes(sizes: Sequence[int]) -> range:
    if len(sizes) >= TUNING.fixed_size and len(set(sizes)) == 1:
        return range(sizes[0], sizes[0] + 1)
    return range(int(median(sizes)) + TUNING.extra_objects + 1)


def _lists_values(condition: Condition) -> bool:
    return isinstance(condition, Test) and isinstance(condition.allowed, Among) and breadth(condition) > 1
