"""How many examples a model keeps: all of them up to its memory, and after that a sample."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from conceptlearn.core.attribute_value import examples_at, with_outcome
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.learners.rare_classes import classes_of, quotas_for_rare_classes, tree_pilot
from conceptlearn.learners.subsampling import MEMORY, SLACK, subsample
from conceptlearn.model.concept import ConceptModel

SAMPLED = "Past its memory of {:,}, the model keeps those that its conditions rest on, and a sample of the rest."


@dataclass
class ExampleCounts:
    """Of one concept's examples, how many were `seen`; how many of those kept are a sample; and how many came whole."""

    seen: int = 0
    sampled: int = 0
    whole: int = 0


@dataclass
class Retention:
    """`memory` is how many examples of each concept to keep and save. `None` leaves that to the method."""

    memory: int | None
    notes: list[str]
    counts: dict[str, ExampleCounts] = field(default_factory=dict)
    lessons: dict[str, tuple[int, Sequence[Example]]] = field(default_factory=dict)
    """With a memory, each concept's only lesson and the size of its store then, since some stores drop repeats."""

    def __post_init__(self) -> None:
        if self.memory is not None and not (isinstance(self.memory, int) and self.memory > 0):
            raise InputError(f"the memory is a number of examples, 1 or more, not {self.memory}")

    def after_lesson(self, concept: ConceptModel, examples: Sequence[Example], is_first: bool) -> None:
        """A file is learned from whole, and stays so unless the model is to save it."""
        counts, tags = self._count(concept, len(examples)), concept.learner.tags
        if not self.memory and (tags.needs_all_examples or not tags.saves_examples):
            counts.whole = len(concept.store)
        self._thin(concept, slack=1)
        if self.memory and is_first and len(examples) <= self.memory:
            self.lessons[concept.name] = len(concept.store), examples

    def after_example(self, concept: ConceptModel) -> None:
        self._count(concept, 1)
        self._thin(concept, SLACK)

    def with_repeats(self, concept: ConceptModel) -> Sequence[Example]:
        size, lesson = self.lessons.get(concept.name, (None, ()))
        return lesson if size == len(concept.store) and len(lesson) <= (self.memory or 0) else concept.task.examples

    def to_save(self, concept: ConceptModel) -> Iterable[Example]:
        tags = concept.learner.tags
        if not (tags.saves_examples or (self.memory and concept.is_whole)):
            return ()
        self._thin(concept, slack=1)
        if not tags.saves_examples:
            return map(with_outcome, self.with_repeats(concept))
        return concept.store.distinct if tags.needs_all_examples else self.with_repeats(concept)

    def _count(self, concept: ConceptModel, new: int) -> ExampleCounts:
        counts = self.counts.get(concept.name) or self.counts.setdefault(concept.name, ExampleCounts())
        counts.seen += new
        self.lessons.pop(concept.name, None)
        return counts

    def _thin(self, concept: ConceptModel, slack: float) -> None:
        """Cut the store down to the memory, if it holds more than `slack` times that."""
        counts, seed = self.counts.get(concept.name) or ExampleCounts(), concept.learner.seed
        limit = max(self.memory or MEMORY, counts.whole)
        if slack > 1 and len(concept.trace) > slack * limit:
            del concept.trace[:-limit]
        if len(concept.store) <= slack * limit:
            return
        kept = concept.task.examples
        weights = np.ones(len(kept))
        weights[: counts.sampled] += max(0, counts.seen - len(kept)) / max(1, counts.sampled)
        quotas = quotas_for_rare_classes(classes_of(kept), weights, partial(tree_pilot, concept.task, seed, kept), seed)
        numbers = subsample(weights, limit, seed, concept.pivotal(), quotas).numbers
        concept.keep_only(examples_at(kept, numbers))
        if not counts.sampled:
            self.notes.append(SAMPLED.format(limit))
        counts.sampled = len(numbers)
