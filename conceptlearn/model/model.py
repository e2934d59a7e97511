"""`Model`: the learners of one or more concepts, behind one set of verbs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from importlib import import_module

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import ConceptError, InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.exporters.storage import Destination
from conceptlearn.formats.in_memory import Examples, as_dataset, start_of
from conceptlearn.formats.rdf.names import with_known_names
from conceptlearn.formats.rdf.target_class import with_target_class
from conceptlearn.formats.target_selection import no_positive, target_of
from conceptlearn.learners.base import Learner, Start
from conceptlearn.learners.fallback import Fallback
from conceptlearn.learners.model_selection import MethodChoice
from conceptlearn.learners.options import as_term, check_names, option_values
from conceptlearn.learners.registry import are_plain_rows, default_methods, learner_for
from conceptlearn.learners.subsampling import MEMORY
from conceptlearn.model.persistence import learners_in, with_earlier
from conceptlearn.model.printing import implied_targets, printed
from conceptlearn.model.schema import Intake
from conceptlearn.model.tasks import (
    LearningTask,
    can_take,
    check_result,
    check_timed_out_result,
    notes_on_background,
    notes_on_task,
    still_to_ignore,
    tasks_of,
    without_ignored,
)
from conceptlearn.parallel import is_parallel, parallel_map
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step, trace_text

_WORTH_A_PROCESS = 2000
"""Examples."""


class Model(Intake):
    """Definitions that classify examples and go on learning. `Model()` knows nothing yet.

    >>> import conceptlearn as cl
    >>> model = cl.Model()
    >>> for example in cl.parse("positive sweet [colour = red]; negative sweet [colour = green]"):
    ...     steps = model.observe(example)
    >>> print(model)
    concept sweet {
      must [colour = red]
    }
    """

    def __init__(
        self, method: str | None = None, *, seed: int = 0, jobs: int = 1, memory: int | None = None, **options: object
    ) -> None:
        if method is not None:
            check_names(options, learner_for(method).options, method)
            option_values(learner_for(method).options, options)
        super().__init__(memory)
        self._method, self._seed, self._jobs = method, seed, jobs
        self._options = {name: as_term(value) for name, value in options.items()}
        self._asks: list[Sequence[Example]] = []
        self._answered: set[Example] = set()

    @classmethod
    def from_dataset(cls, data: Dataset, home: Destination | None = None) -> Model:
        """The model that a saved or hand-written file describes."""
        model = cls()
        model._home = home
        model._background = data.background
        is_saved = bool(data.methods)
        is_printed = data.format is None and not is_saved
        model._targets = {**(implied_targets(data.decisions) if is_printed else {}), **data.targets}
        model._decisions = {it.target: it for it in data.decisions if not (is_saved and it.target in data.methods)}
        model._own_world = Background() if is_saved else data.background
        model._learners = learners_in(data, is_saved)
        for concept, learner in model._learners.items():
            model._remember(concept, learner.kept if isinstance(learner.kept, Table) else learner.examples)
        model._recall(data.settings)
        if data.format is None and not data.examples:
            model._background = model._with_own_iris(data).background
        if not model.concepts and data.format is None:
            if data.examples:
                hint = "; to learn one from its examples, use `learn`"
            else:
                hint = ". The methods forest and nearest print only a summary; save them with `learn -o FILE`"
            raise InputError(f"this is not a model: it defines no concept{hint}", start_of(data))
        return model

    def resumed(
        self, method: str | None = None, *, seed: int = 0, jobs: int = 1, memory: int | None = None, **options: object
    ) -> Model:
        """A copy to go on learning with: by another method, if one is named."""
        self._refit()
        model = Model(method, seed=seed, jobs=jobs, memory=self.memory if memory is None else memory, **options)
        model._home, model._is_picked = self._home, self._is_picked and method is None
        model._ignored, model._lessons = dict(self._ignored), dict(self._lessons)
        model._tallies = {concept: replace(tally) for concept, tally in self._tallies.items()}
        model._background, model._own_world = self._background, self._own_world
        model._targets, model._decisions = dict(self._targets), dict(self._decisions)
        model._seen = {name: set(values) for name, values in self._seen.items()}
        for concept, old in self._learners.items():
            blocks = old.blocks if method in (None, old.method) else None
            check_names(options, learner_for(method or old.method).options, method or old.method)
            settings = {**old.settings, **model._options}
            start = Start(concept, old.background, old.given, old.kept, blocks, old.rules, settings, old.decisions)
            start = replace(start, target=old.target, seed=seed, jobs=jobs, weights=old.weights)
            start = replace(start, memory=model.memory or MEMORY, is_whole=old.is_whole)
            is_for_rows = (old.gives_classes and old.target is not None) or are_plain_rows(old.kept, old.background)
            model._learners[concept] = learner_for(method or old.method, is_for_rows)(start)
        return model

    @property
    def method(self) -> str:
        return ", ".join(dict.fromkeys(learner.method for learner in self._learners.values())) or self._method or ""

    @property
    def questions(self) -> Sequence[Example]:
        """The unlabelled examples of the data that it learned from, until they are observed. They are not saved."""
        if len(self._asks) == 1 and not self._answered:
            return self._asks[0]
        return [ask for asks in self._asks for ask in asks if _content(ask) not in self._answered]

    @property
    def size(self) -> int:
        """The number of conditions, plus one for each alternative."""
        with self._lock:
            return sum(it.size for it in self._learners.values()) + sum(it.size for it in self._decisions.values())

    @property
    def steps(self) -> list[Step]:
        """What `observe`, or learning with `trace`, has done so far."""
        self._refit()
        return [step for learner in self._learners.values() for step in learner.trace]

    @property
    def trace(self) -> str:
        """The `steps` as a story."""
        return trace_text(self.steps)

    def learn(
        self,
        data: Examples,
        *,
        target: str | None = None,
        positive: str | None = None,
        ignore: Sequence[str] = (),
        trace: bool = False,
        time_limit: float | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        """Learn from the labelled examples of the `target` concept, or of every concept.

        A table's `target` is a column, by default the last, and `positive` is the class to define.
        """
        data, budget = as_dataset(data), Budget(time_limit, progress)
        if data.vocabulary.iris:
            data, target = with_target_class(data, target)
            data = with_known_names(data, self.vocabulary, [*self.concepts, *data.concepts])
        if target is not None and self._takes_advice(data, target):
            background = self._joined(data.background, [])
            learner = self._learner(target, [], background)
            learner.take_advice()
            return self._adopt(learner, background, [])
        parts = self._to_learn_from(data, target, positive)
        ignore = [*ignore, *still_to_ignore(parts, self._ignored)]
        parts = without_ignored(parts, ignore)
        tables = [part.examples for part in parts if isinstance(part.examples, Table)]
        if positive is not None and not tables:
            raise InputError("--positive names a class of a table, but there is no table", start_of(data))
        lessons = tasks_of(parts, tables[0].concept if tables and target is not None else target)
        ready = {} if time_limit else self._learned_apart(lessons, trace)
        for lesson in lessons:
            if lesson.labelled:
                background = self._joined(lesson.background, lesson.labelled)
                self.notes += notes_on_task(lesson)
                is_ready = (
                    lesson.concept in ready and with_earlier(self._learners, lesson.concept, background) is background
                )
                if is_ready:
                    learner, limits = ready[lesson.concept]
                    budget.limits += limits
                else:
                    learner = self._taught(lesson, background, budget, trace)
                self.notes += notes_on_background(lesson, learner)
                is_new = lesson.concept not in self._learners
                if is_new and not budget.ran_out:
                    self.notes += check_result(lesson, learner, is_picked=self._method is None)
                elif is_new and not budget.was_interrupted:
                    check_timed_out_result(learner)
                self._adopt(learner, background, lesson.labelled)
                self._count(learner, len(lesson.labelled), is_whole=True)
                if self.memory and is_new and len(lesson.labelled) <= self.memory:
                    self._lessons[lesson.concept] = learner.count, lesson.labelled
            if lesson.unlabelled and lesson.concept in self._learners:
                self._asks.append(lesson.unlabelled)
        self._ignored |= dict.fromkeys(ignore)
        if ignore and data.background.individuals:
            self._background = self._joined(data.background, [])  # the axioms on what was ignored still hold
        if tables and not ignore:
            data.compiled.update(edition=self._revision, parts=parts)
        if budget.ran_out:
            cause = "Ctrl-C" if budget.was_interrupted else "The time limit"
            budget.cut_short(f"{cause} ended the search, so another run may give another model.")
        self.notes += dict.fromkeys(budget.limits)
        self.limits += dict.fromkeys(budget.limits)

    def _learned_apart(self, lessons: Sequence[LearningTask], trace: bool) -> dict[str, tuple[Learner, list[str]]]:
        """New concepts without arguments, each on a core of its own. One that may use an earlier is learned again."""
        apart = [it for it in lessons if it.labelled and not it.labelled[0].args]
        is_plain = not self._learners and len({it.concept for it in apart}) == len(apart) > 1
        if not (is_plain and is_parallel(self._jobs)):
            return {}
        results = parallel_map(
            _alone, (self, trace), apart, self._jobs, is_large=sum(len(it.labelled) for it in apart) > _WORTH_A_PROCESS
        )
        return {learner.concept: (learner, limits) for learner, limits in filter(None, results)}

    def _taught(self, lesson: LearningTask, background: Background, budget: Budget, trace: bool) -> Learner:
        """The concept's learner once it has taken the lesson: the first of the default methods that can."""
        known = with_earlier(self._learners, lesson.concept, background)
        *hopeful, last = self._choices(lesson.concept, lesson.labelled, background, budget)

        def fresh(choice: MethodChoice) -> Learner:
            return self._fresh(choice, lesson.concept, lesson.labelled, known)

        fallback = Fallback(self._learners.get(lesson.concept) or fresh(last), lesson.labelled, known, budget, trace)
        for choice in hopeful:
            learner, share = fresh(choice), budget.for_a_hopeful(fallback.finds_noise)
            has_answer = False
            with suppress(NoAnswer):
                learner.learn(lesson.labelled, known, share, trace=False)
                has_answer = True
            if share.ran_out:
                last = last._replace(why=f"{choice.method} did not finish in half of the time limit")
            elif has_answer:
                budget.limits += share.limits
                if trace:
                    (learner := fresh(choice)).learn(lesson.labelled, known, budget, trace)
                self._announce(lesson.concept, choice)
                return learner
        learner = fallback.taught()
        self._announce(lesson.concept, last)
        return learner

    def observe(self, example: Example) -> list[Step]:
        """Learn from one more example, and return what that did. After an error the model is as it was."""
        if example.origin and (row := self._row_ahead(*example.origin)):
            example, learner = row, self._learners[row.concept]
            steps, self._revision = learner.observe(row, learner.background), object()
        else:
            example, given = self._as_given(example)
            background = self._joined(example.background, given)
            learner = self._learner(example.concept, given if example.label is None else [example], background)
            steps = learner.observe(example, with_earlier(self._learners, example.concept, background))
            self._adopt(learner, background, given)
        self._count(learner, 1, is_whole=False)
        if self._asks:
            self._answered.add(_content(example))
        return steps

    def suggest(self, candidates: Examples | None = None) -> Example | None:
        """The example most worth labelling: one of the candidates (by default, `questions`), or one made up."""
        self._refit()
        asks = list(self.questions) if candidates is None else [e for part in self._parts(candidates) for e in part]
        for concept, learner in self._learners.items():
            if (question := learner.suggest([ask for ask in asks if ask.concept == concept])) is not None:
                return question
        return None

    def examples_needed(self, error: float, confidence: float = 0.95) -> int:
        """How many random examples make it this likely that whatever fits them errs on at most this share."""
        return self._only_learner().examples_needed(error, confidence)

    def error_bound(self, confidence: float = 0.95) -> float:
        """The error that the examples so far guarantee, if they were drawn at random."""
        return self._only_learner().error_bound(confidence)

    def report(self) -> dict[str, object]:
        """What the method has to add about its result, ready for JSON."""
        self._refit()
        return {key: value for learner in self._learners.values() for key, value in learner.report().items()}

    def in_words(self) -> str:
        """The definitions as English sentences, a line for each."""
        from conceptlearn.views.words.definitions import in_words

        self._refit()
        return "\n".join(in_words([*self._learners.values(), *self._decisions.values()], self.vocabulary))

    def __str__(self) -> str:
        """The definitions and what they depend on: text that reads back as a model with the same answers."""
        with self._lock:
            return printed(self._saved([]), [*self._learners.values()], [*self._decisions.values()])

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.concepts) or 'nothing'}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """For a notebook. The pictures are built on models, so they are found by name."""
        svg = import_module("conceptlearn").draw(self)._repr_svg_()
        return {"text/plain": str(self) or repr(self)} | ({"image/svg+xml": svg} if svg else {})

    def _parts(self, data: Examples) -> list[Dataset]:
        """Refuses data whose Prolog rule for something that the model uses had to be skipped."""
        data = as_dataset(data)
        if data.warnings and not data.has_rows and not data.vocabulary.iris:
            from conceptlearn.formats.prolog.program import called, refuse_needed

            used = {one for concept in self.concepts for one, _ in called(self._conditions(concept))}
            own = {(rule.name, len(rule.head)) for rule in (*self._background.rules, *self.rules)}
            refuse_needed(data.warnings, used - own, "the model")
        return super()._parts(data)

    def _learner(self, concept: str, examples: Sequence[Example], background: Background) -> Learner:
        choice = self._choices(concept, examples, background, Budget())[0]
        self._announce(concept, choice)
        return self._learners.get(concept) or self._fresh(choice, concept, examples, background)

    def _fresh(
        self, choice: MethodChoice, concept: str, examples: Sequence[Example], background: Background
    ) -> Learner:
        learner = learner_for(choice.method, are_plain_rows(examples, background))
        settings = {name: value for name, value in self._options.items() if name in learner.options}
        start = Start(concept, background, settings=settings, seed=self._seed, jobs=self._jobs)
        return learner(replace(start, memory=self.memory or MEMORY, is_doubtful=choice.is_doubtful))

    def _choices(
        self, concept: str, examples: Sequence[Example], background: Background, budget: Budget
    ) -> list[MethodChoice]:
        if concept in self._decisions:
            raise InputError(f"'{concept}' is defined by a hand-written `predict`, which cannot go on learning")
        if known := self._learners.get(concept):
            choices = [MethodChoice(known.method, "")] * can_take(type(known), examples)
        else:
            named = [MethodChoice(self._method, "")] if self._method else []
            choices = named or default_methods(concept, examples, background, budget, bool(self._options))
            is_for_rows = are_plain_rows(examples, background)
            choices = [choice for choice in choices if can_take(learner_for(choice.method, is_for_rows), examples)]
        if not choices and isinstance(examples, Table):
            raise no_positive(examples)
        if self._options:
            names = [name for choice in choices for name in learner_for(choice.method).options]
            check_names(self._options, names, choices[-1].method)
        return choices

    def _announce(self, concept: str, choice: MethodChoice) -> None:
        self.notes += [f"Learning {concept} by {choice.method}: {choice.why}."] * bool(choice.why)

    def _takes_advice(self, data: Dataset, target: str) -> bool:
        """Whether the target has rules to unfold, and no labelled example."""
        has_rules = any(rule.name == target for rule in (*data.background.rules, *self._background.rules))
        return has_rules and not data.has_rows and all(e.label is None or e.concept != target for e in data.examples)

    def _only_learner(self) -> Learner:
        if len(self._learners) != 1:
            raise InputError(f"a bound is for a model that has learned one concept, not {len(self._learners)}")
        return next(iter(self._learners.values()))

    def _adopt(self, learner: Learner, background: Background, examples: Sequence[Example]) -> None:
        self._learners[learner.concept], self._background, self._revision = learner, background, object()
        self.notes += learner.notes
        learner.notes.clear()
        if isinstance(examples, Table):
            learner.target = self._targets[learner.concept] = target_of(examples, self._targets.get(learner.concept))
        self._remember(learner.concept, examples)


def _alone(shared: tuple[Model, bool], lesson: LearningTask) -> tuple[Learner, list[str]] | None:
    """The learner, and the limits that its search met. Its errors and notes wait for the lesson's turn."""
    model, trace = copy(shared[0]), shared[1]
    model.notes = []
    with suppress(ConceptError):
        learner = model._taught(lesson, model._joined(lesson.background, lesson.labelled), budget := Budget(), trace)
        learner.notes[:0] = model.notes
        return learner, budget.limits
    return None


def _content(example: Example) -> Example:
    """What a question and its answer share."""
    return Example(example.concept, None, example.facts, example.args)
