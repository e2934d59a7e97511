"""One concept of a model: its learner, its examples and its hypothesis. Only this knows when to fit again."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.decision import Target
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term
from conceptlearn.hypotheses.base import Hypothesis, Statements
from conceptlearn.learners.base import ActiveLearner, AdviceTaker, Fit, Learner, LearningTask, TableCondenser
from conceptlearn.learners.example_store import ExampleSet, ExampleStore
from conceptlearn.logic.indexing import indexed
from conceptlearn.model.contrast import contrasted
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step, trace_text


class ConceptModel:
    """The hypothesis is fitted when it is next needed. A change that raises an error leaves everything as it was.

    It starts with nothing, with `given` hand-written blocks, or with what was `saved` and any `examples` kept with it.
    `is_whole` says that those examples are all that the saved statements came from.
    """

    def __init__(
        self,
        learner: Learner,
        name: str,
        background: Background,
        target: Target | None = None,
        given: Sequence[Block] = (),
        saved: Statements | None = None,
        examples: Sequence[Example] = (),
        is_whole: bool = True,
    ) -> None:
        prior = saved = saved or Statements(blocks=given)
        if examples:
            prior = Statements(rules=() if is_whole else saved.rules, settings=saved.settings)
        store = learner.store_type(name, examples, len(given[0].head) if given else None)
        self.name, self.learner = name, learner
        self.task = LearningTask(name, store, background, target, tuple(given), prior)
        self.latest = learner.restore(self.task, saved)
        """The hypothesis as the last change left it, which may be waiting to be fitted."""
        self.is_fitted = not (examples and learner.tags.is_lazy)
        self.trace: list[Step] = []
        self.refused: dict[Example, None] = {}
        """The examples that `observe` could not fit. Retracting another gives them a new chance."""
        self.budget = Budget()
        self._others: Sequence[Collection[Example]] = ()
        self._notes: dict[str, bool] = {}
        """Each note so far, and whether it has been passed on."""

    @property
    def store(self) -> ExampleStore:
        return self.task.store

    @property
    def hypothesis(self) -> Hypothesis:
        self.refit()
        return self.latest

    @property
    def is_whole(self) -> bool:
        return self.learner.is_whole(self.task)

    @property
    def settings(self) -> dict[str, Term]:
        """Those of its learner and of its hypothesis that are saved."""
        options = self.learner.settings if self.learner.tags.is_batch else {}
        return {**options, **self.hypothesis.settings}

    def new_notes(self) -> list[str]:
        notes = [note for note, is_passed_on in self._notes.items() if not is_passed_on]
        self._notes.update(dict.fromkeys(notes, True))
        return notes

    def refit(self, is_complete: bool = False) -> None:
        if self.is_fitted:
            return
        before, task = self.latest, self.task._replace(is_complete=is_complete)
        fit = self.learner.fit(task, self.budget)
        if self._others:
            fit = contrasted(self.learner, task, fit, self._others, self.budget)
        self._accept(fit._replace(steps=()))
        if self.trace and self.learner.tags.trusts_labels:
            blocks = self.latest.statements.blocks
            if set(before.statements.blocks) != set(blocks):
                text = "\n".join(map(str, blocks))
                self.trace.append(Step("search", None, f"a search over all the examples replaces the model\n{text}"))

    def contrast_with(self, others: Sequence[Collection[Example]], budget: Budget | None = None) -> None:
        """Name the other concepts' examples, from which it may borrow negatives. With a budget, it is fitted now."""
        if others or self._others:
            self._others, self.is_fitted = others, False
        if others and budget is not None:
            with self._undone_on_error():
                self.budget = budget
                self.refit(is_complete=True)
                self.budget = Budget()

    def learn(self, examples: Sequence[Example], background: Background, budget: Budget, trace: bool) -> None:
        """Take a whole lesson. With `trace`, the steps say what its examples did."""
        with self._undone_on_error():
            self.budget = budget
            self._rest_on(background, is_complete=True)
            task = self.task._replace(is_complete=True, traced=examples if trace else None)
            if isinstance(self.learner, TableCondenser):
                examples = self._condensed(self.learner, task, examples)
            if trace and self.learner.tags.traces_updates:
                for example in examples:
                    self._update(example)
            elif trace:
                self._accept(self.learner.fit(task._replace(traced=self.store.extend(examples, True)), budget))
            elif self.store.extend(examples):
                self.is_fitted = False
            self.refit(is_complete=True)
            self.budget = Budget()

    def observe(self, example: Example, background: Background) -> Sequence[Step]:
        if self.learner.refits_from_scratch(self.task) and self._has_outcome(example) and self.store.defer(example):
            self._rest_on(background)
            self.is_fitted = False
            self.trace.append(step := Step("keep", example, "it counts when the model is next used"))
            return [step]
        try:
            with self._undone_on_error():
                if self.learner.tags.is_batch and not self.learner.tags.is_lazy:
                    self.refit()  # so that the steps tell of this example's effect alone
                self._rest_on(background)
                return self._update(example)
        except NoAnswer:
            self.refused[example] = None
            raise

    def retract(self, examples: Collection[Example]) -> None:
        self.store.remove(examples)
        self.refused = {example: None for example in self.refused if example not in examples}
        self.is_fitted = False
        self.refit()
        for example in list(self.refused):
            del self.refused[example]
            with suppress(NoAnswer):
                self.observe(example, self.task.background.joined(example.background))

    def take_advice(self) -> None:
        if not isinstance(self.learner, AdviceTaker):
            raise InputError(f"{self.learner.method} needs examples to learn from")
        self._accept(self.learner.take_advice(self.task)._replace(is_provisional=not self.is_fitted))
        self.task = self.task._replace(prior=self.task.prior._replace(rules=self.latest.statements.rules))

    def suggest(self, candidates: Sequence[Example]) -> Example | None:
        """The example most worth labelling: the learner's choice, or else the first candidate that is undecided."""
        if isinstance(self.learner, ActiveLearner):
            return self.learner.suggest(self.task, self.hypothesis, candidates)
        verdicts = self.hypothesis.verdicts(indexed(candidates, self.task.background), np.ones(len(candidates), bool))
        return next((candidates[at] for at, verdict in verdicts.items() if verdict.answer == "maybe"), None)

    def set_target(self, target: Target) -> None:
        if target != self.task.target:
            self.task, self.latest = self.task._replace(target=target), self.latest.with_target(target)

    def keep_only(self, examples: Sequence[Example]) -> None:
        self.store.keep_only(examples)
        if self.learner.tags.needs_all_examples:
            self.is_fitted = False

    def pivotal(self) -> list[int]:
        """The places among the task's examples of those that the hypothesis rests on."""
        return list(self.learner.pivotal(self.task, self.latest))

    def blank(self) -> ConceptModel:
        """The concept as it was before its first example."""
        own, task = self.learner, self.task
        learner = type(own)(own.settings, own.seed, own.jobs, own.memory)
        return ConceptModel(learner, self.name, task.background, task.target, task.given)

    def _has_outcome(self, example: Example) -> bool:
        """Whether it gives a class or number. A bare label does so only where there is a positive class."""
        target = self.task.target
        if example.origin or target is None or target.positive is not None:
            return True
        return any(fact.link == self.name for fact in example.facts)

    def _update(self, example: Example) -> Sequence[Step]:
        if self.store.add(example):
            return self._accept(self.learner.update(self.task, self.latest, example, self.budget))
        self.trace.append(step := Step("no change", example, "it has been seen before"))
        return [step]

    def _accept(self, fit: Fit) -> Sequence[Step]:
        self.trace += fit.steps
        if fit.failure:
            raise fit.failure
        self.latest, self.is_fitted = fit.hypothesis, not fit.is_provisional
        for note in fit.notes:
            self._notes.setdefault(note, False)
        return fit.steps

    def _condensed(self, learner: TableCondenser, task: LearningTask, examples: Sequence[Example]) -> Sequence[Example]:
        """The examples that are still to be added, once the learner has chosen those of a table that it needs."""
        if (condensed := learner.condense(task, examples)) is None:
            return examples
        kept, fit = condensed
        self.store.dropped += len(examples) - len(kept)
        if task.is_traced or len(self.store) or not isinstance(self.store, ExampleSet):
            self._notes.update(dict.fromkeys(fit.notes, False))
            return kept
        self.store.hold(kept)
        self._accept(fit)
        return ()

    def _rest_on(self, background: Background, is_complete: bool = False) -> None:
        """A new kind or a new fact of the world may change what the kept examples mean."""
        self.learner.check_resumable(self.task)
        if (before := self.task.background) is background:
            return
        self.task = self.task._replace(background=background)
        if not self.learner.tags.is_batch and len(self.store) and _changes_meaning(before, background):
            self.is_fitted = False
            self.refit(is_complete)

    @contextmanager
    def _undone_on_error(self) -> Iterator[None]:
        state, steps, undo = dict(vars(self)), len(self.trace), self.store.checkpoint()
        try:
            yield
        except BaseException as error:
            if isinstance(error, NoAnswer):
                error.trace = trace_text(self.trace[steps:])
            vars(self).update(state)
            del self.trace[steps:]
            undo()
            raise


def _changes_meaning(before: Background, after: Background) -> bool:
    """New attributes alone, which most new examples bring, are not worth a search."""
    return replace(before.vocabulary, attributes={}) != replace(after.vocabulary, attributes={}) or (
        (len(before.world), len(before.rules)) != (len(after.world), len(after.rules))
    )
