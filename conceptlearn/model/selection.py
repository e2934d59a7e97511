"""Which method learns each concept: the one that the user named, or the first of the defaults that can."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.table import Numeric, Table
from conceptlearn.core.terms import Term
from conceptlearn.formats.target_selection import no_positive
from conceptlearn.learners.base import Learner
from conceptlearn.learners.model_selection import MethodChoice
from conceptlearn.learners.options import check_names
from conceptlearn.learners.registry import are_plain_rows, default_methods, learner_for
from conceptlearn.learners.subsampling import MEMORY
from conceptlearn.logic.indexing import indexed
from conceptlearn.model.concept import ConceptModel
from conceptlearn.model.definitions import Definitions
from conceptlearn.model.store import Retention
from conceptlearn.search.budget import Budget

NOISY_SHARE = 1 / 6
"""A lesson is noisy if the fallback's errors number more than this share of its rarer class."""


@dataclass
class MethodSelector:
    """It adds to the `notes` which method it picked, and why."""

    definitions: Definitions
    retention: Retention
    notes: list[str]
    method: str | None
    options: Mapping[str, Term]
    seed: int
    jobs: int
    is_picked: bool = False
    """Whether the default picked the methods for a stream, and so may pick others when it goes on."""

    def resumed(self, old: ConceptModel) -> ConceptModel:
        """A copy of another model's concept, which goes on with this model's method and options."""
        task, hypothesis, method = old.task, old.hypothesis, self.method or old.learner.method
        check_names(self.options, learner_for(method).options, method)
        examples, saved = task.examples, hypothesis.statements._replace(settings=old.settings)
        if not (is_same_method := method == old.learner.method):
            saved = saved._replace(blocks=task.given, rivals=())
        learner = self._learner(
            method, hypothesis.gives_classes or are_plain_rows(examples, task.background), saved.settings
        )
        new = ConceptModel(learner, old.name, task.background, task.target, task.given, saved, examples, old.is_whole)
        if examples and not is_same_method:
            new.is_fitted = False
        return new

    def _learner(self, method: str, is_for_rows: bool, settings: Mapping[str, Term] = {}) -> Learner:
        memory = self.retention.memory or MEMORY
        return learner_for(method, is_for_rows)({**settings, **self.options}, self.seed, self.jobs, memory)

    def first_choice(self, concept: str, examples: Sequence[Example], background: Background) -> ConceptModel:
        """The model's own state of the concept, or else a new one with the likeliest method for these examples."""
        choice = self._choices(concept, examples, background, Budget())[0]
        self._announce(concept, choice)
        return self.definitions.learned.get(concept) or self._new(choice, concept, examples, background)

    def learn(
        self, concept: str, examples: Sequence[Example], background: Background, budget: Budget, trace: bool
    ) -> ConceptModel:
        """The concept, once it has taken the examples. Each method but the last gives way if it cannot fit them."""
        *trials, last = self._choices(concept, examples, background, budget)
        background = self.definitions.background_for(concept, background)
        standby = self.definitions.learned.get(concept) or self._new(last, concept, examples, background)
        fallback = _Fallback(standby, examples, background, budget, trace)
        for choice in trials:
            trial, share = self._new(choice, concept, examples, background), budget.for_a_hopeful(fallback.finds_noise)
            has_answer, share.standby = False, fallback.errors_and_size
            with suppress(NoAnswer):
                trial.learn(examples, background, share, trace=False)
                has_answer = True
            if share.ran_out:
                last = last._replace(why=f"{choice.method} did not finish in half of the time limit")
            elif has_answer:
                budget.limits += share.limits
                if trace:
                    (trial := trial.blank()).learn(examples, background, budget, trace)
                self._announce(concept, choice)
                return trial
        learned = fallback.result()
        self._announce(concept, last)
        return learned

    def _new(
        self, choice: MethodChoice, name: str, examples: Sequence[Example], background: Background
    ) -> ConceptModel:
        learner = self._learner(choice.method, are_plain_rows(examples, background))
        learner.is_doubtful = choice.is_doubtful
        return ConceptModel(learner, name, background)

    def _choices(
        self, concept: str, examples: Sequence[Example], background: Background, budget: Budget
    ) -> list[MethodChoice]:
        if concept in self.definitions.written:
            raise InputError(f"'{concept}' is defined by a hand-written `predict`, which cannot go on learning")
        if known := self.definitions.learned.get(concept):
            choices = [MethodChoice(known.learner.method, "")] if _can_take(type(known.learner), examples) else []
        else:
            named = [MethodChoice(self.method, "")] if self.method else []
            choices = named or default_methods(concept, examples, background, budget, bool(self.options))
            is_for_rows = are_plain_rows(examples, background)
            choices = [choice for choice in choices if _can_take(learner_for(choice.method, is_for_rows), examples)]
        if not choices and isinstance(examples, Table):
            raise no_positive(examples)
        if self.options:
            names = [name for choice in choices for name in learner_for(choice.method).options]
            check_names(self.options, names, choices[-1].method)
        return choices

    def _announce(self, concept: str, choice: MethodChoice) -> None:
        if choice.why:
            self.notes.append(f"Learning {concept} by {choice.method}: {choice.why}.")


def _can_take(learner: type[Learner], examples: Sequence[Example]) -> bool:
    """Only some methods learn a table with no positive class."""
    if not isinstance(examples, Table) or examples.positive is not None:
        return True
    return learner.tags.takes_numbers if isinstance(examples.outcome, Numeric) else learner.tags.takes_classes


@dataclass
class _Fallback:
    """The method that stands ready while an exact one has its trial. It learns at most once."""

    concept: ConceptModel
    examples: Sequence[Example]
    background: Background
    budget: Budget
    trace: bool
    _is_noisy: bool | None = None
    _failure: NoAnswer | None = None
    _limits: Sequence[str] = ()

    def finds_noise(self) -> bool:
        if self._is_noisy is None:
            # The limits that it meets are named only if it is picked.
            earlier, self.budget.limits = self.budget.limits, []
            try:
                self.concept.learn(self.examples, self.background, self.budget, self.trace)
            except NoAnswer as error:
                self._failure = error
            self._limits, self.budget.limits = self.budget.limits, earlier
            self._is_noisy = self._failure is not None or self.budget.ran_out or self._errs_often()
        return self._is_noisy

    def _errs_often(self) -> bool:
        positives = sum(bool(example.label) for example in self.examples)
        return self._errors > NOISY_SHARE * min(positives, len(self.examples) - positives)

    def errors_and_size(self) -> tuple[int, int]:
        self.finds_noise()
        return (len(self.examples), 0) if self._failure else (self._errors, self.concept.hypothesis.size)

    @cached_property
    def _errors(self) -> int:
        labels = np.array([example.label for example in self.examples], bool)
        predicted = self.concept.hypothesis.predict(indexed(self.examples, self.background), None)
        return int(np.count_nonzero(predicted != labels))

    def result(self) -> ConceptModel:
        if self._failure:
            raise self._failure
        if self._is_noisy is None:
            self.concept.learn(self.examples, self.background, self.budget, self.trace)
        self.budget.limits += self._limits
        return self.concept
