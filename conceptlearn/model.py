"""`Model`: the learners of one or more concepts, behind one set of verbs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from conceptlearn.classes import aimed_at_class
from conceptlearn.core.background import Background
from conceptlearn.core.dataset import FORMAT, Dataset
from conceptlearn.core.errors import InputError, NoAnswer, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.renaming import names_in
from conceptlearn.core.table import Table, Words
from conceptlearn.core.terms import IT
from conceptlearn.formats.aiming import aimed_at, no_positive, target_of
from conceptlearn.formats.conforming import Expectations, comparable, conformed
from conceptlearn.formats.exports import exporter_for
from conceptlearn.formats.files import PathLike
from conceptlearn.formats.memory import Examples, as_dataset, of_table, parts_of, start_of
from conceptlearn.formats.rdf.naming import under_names, with_names_in_use
from conceptlearn.formats.spellings import Spellings, matched_names
from conceptlearn.formats.storage import write_atomically
from conceptlearn.language.values import check_values
from conceptlearn.learners.base import Learner, Start
from conceptlearn.learners.methods import Choice, are_plain_rows, default_methods, learner_for
from conceptlearn.learners.options import as_term, check_names, chosen
from conceptlearn.lessons import Lesson, can_take, ignoring, lessons_of, notes_on
from conceptlearn.loading import learners_in, with_earlier
from conceptlearn.predictor import Predictor
from conceptlearn.search.budget import Budget
from conceptlearn.search.record import Step, story


class Model(Predictor):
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

    def __init__(self, method: str | None = None, *, seed: int = 0, jobs: int = 1, **options: object) -> None:
        if method is not None:
            check_names(options, learner_for(method).options, method)
            chosen(learner_for(method).options, options)
        super().__init__()
        self._method, self._seed, self._jobs = method, seed, jobs
        self._options = {name: as_term(value) for name, value in options.items()}
        self._asks: list[Sequence[Example]] = []
        self._answered: set[Example] = set()
        self.notes: list[str] = []
        """What a user should know about how the model was learned, such as the method that was picked."""

    @classmethod
    def from_dataset(cls, data: Dataset) -> Model:
        """The model that a saved or hand-written file describes."""
        model = cls()
        model._background = data.background
        model._targets = dict(data.targets)
        is_saved = data.format is not None and bool(data.methods)
        model._decisions = {it.target: it for it in data.decisions if not (is_saved and it.target in data.methods)}
        model._own_world = Background() if is_saved else data.background
        model._learners = learners_in(data, is_saved)
        for concept, learner in model._learners.items():
            model._remember(concept, learner.examples)
        if data.format is None and not data.examples:
            model._background = model._with_own_iris(data).background
        if not model.concepts and data.format is None:
            hint = "; to learn one from its examples, use `learn`" if data.examples else ""
            raise InputError(f"this is not a model: it defines no concept{hint}", start_of(data))
        return model

    def resumed(self, method: str | None = None, *, seed: int = 0, jobs: int = 1, **options: object) -> Model:
        """A copy to go on learning with: by another method, if one is named."""
        model = Model(method, seed=seed, jobs=jobs, **options)
        model._background, model._own_world = self._background, self._own_world
        model._targets, model._decisions = dict(self._targets), dict(self._decisions)
        model._seen = {name: set(values) for name, values in self._seen.items()}
        for concept, old in self._learners.items():
            blocks = old.blocks if method in (None, old.method) else None
            check_names(options, learner_for(method or old.method).options, method or old.method)
            settings = {**old.settings, **model._options}
            start = Start(concept, old.background, old.given, old.kept, blocks, old.rules, settings, old.decisions)
            start = replace(start, target=old.target, seed=seed, jobs=jobs, weights=old.weights)
            is_for_rows = (old.gives_classes and old.target is not None) or are_plain_rows(old.kept, old.background)
            model._learners[concept] = learner_for(method or old.method, is_for_rows)(start)
        return model

    @property
    def method(self) -> str:
        return ", ".join(dict.fromkeys(learner.method for learner in self._learners.values())) or self._method or ""

    @property
    def examples(self) -> list[Example]:
        """The examples that the model keeps in order to go on learning."""
        return [example for learner in self._learners.values() for example in learner.examples]

    @property
    def questions(self) -> Sequence[Example]:
        """The unlabelled examples of the data that it learned from, until they are observed. They are not saved."""
        if len(self._asks) == 1 and not self._answered:
            return self._asks[0]
        return [ask for asks in self._asks for ask in asks if _content(ask) not in self._answered]

    @property
    def size(self) -> int:
        """The number of conditions, plus one for each alternative."""
        return sum(it.size for it in self._learners.values()) + sum(it.size for it in self._decisions.values())

    @property
    def steps(self) -> list[Step]:
        """What `observe`, or learning with `trace`, has done so far."""
        for learner in self._learners.values():
            learner.settle()
        return [step for learner in self._learners.values() for step in learner.trace]

    @property
    def trace(self) -> str:
        """The `steps` as a story."""
        return story(self.steps)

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
            data, target = aimed_at_class(data, target)
            data = under_names(data, self.vocabulary, [*self.concepts, *data.concepts])
        if target is not None and self._takes_advice(data, target):
            background = self._joined(data.background, [])
            learner = self._learner(target, [], background)
            learner.take_advice()
            return self._adopt(learner, background, [])
        parts = ignoring(self._to_learn_from(data, target, positive), ignore)
        tables = [part.examples for part in parts if isinstance(part.examples, Table)]
        if positive is not None and not tables:
            raise InputError("--positive names a class of a table, but there is no table", start_of(data))
        for lesson in lessons_of(parts, tables[0].concept if tables and target is not None else target):
            if lesson.labelled:
                background = self._joined(lesson.background, lesson.labelled)
                self.notes += notes_on(lesson)
                self._adopt(self._taught(lesson, background, budget, trace), background, lesson.labelled)
            if lesson.unlabelled and lesson.concept in self._learners:
                self._asks.append(lesson.unlabelled)
        if ignore and data.background.individuals:
            self._background = self._joined(data.background, [])  # the axioms on what was ignored still hold
        if tables and not ignore:
            data.compiled.update(edition=self._edition, parts=parts)
        if budget.ran_out:
            cause = "Ctrl-C" if budget.was_interrupted else "The time limit"
            self.notes.append(f"{cause} ended the search, so another run may give another model.")

    def _taught(self, lesson: Lesson, background: Background, budget: Budget, trace: bool) -> Learner:
        """The concept's learner once it has taken the lesson: the first of the default methods that can."""
        known = with_earlier(self._learners, lesson.concept, background)
        *hopeful, last = self._choices(lesson.concept, lesson.labelled, background, budget)
        was_cut_short = False
        for choice in hopeful:
            learner, share = self._fresh(choice, lesson.concept, lesson.labelled, known), budget.for_a_hopeful()
            with suppress(NoAnswer):
                learner.learn(lesson.labelled, known, share, trace=False)
                if not share.ran_out:
                    last = choice
                    break
            was_cut_short |= share.ran_out
        if last not in hopeful or trace:
            learner = self._learners.get(lesson.concept) or self._fresh(last, lesson.concept, lesson.labelled, known)
            learner.learn(lesson.labelled, known, budget, trace)
        if was_cut_short and last not in hopeful:
            last = last._replace(why=f"{hopeful[-1].method} did not finish in half of the time limit")
        self._announce(lesson.concept, last)
        return learner

    def observe(self, example: Example) -> list[Step]:
        """Learn from one more example, and return what that did. After an error the model is as it was."""
        given: Sequence[Example] = [example]
        if example.origin:
            given = table = self._aimed(example.origin[0].take([example.origin[1]]), None, None)
            if table.outcome is None or table.outcome.unknown.all():
                raise InputError(f"{example.name} has no label, so nothing can be learned from it", example.place)
            example = table[0]
        elif example.background.vocabulary.iris:
            given = [example] = under_names(as_dataset(given), self.vocabulary, [example.concept]).examples
        background = self._joined(example.background, given)
        learner = self._learner(example.concept, given if example.label is None else [example], background)
        steps = learner.observe(example, with_earlier(self._learners, example.concept, background))
        self._adopt(learner, background, given)
        self._answered.update([_content(example)] if self._asks else [])
        return steps

    def retract(self, name: str) -> None:
        """Forget the examples of this name, as if they had never been seen. They may be ones that did not fit."""
        held = [(learner, [*learner.examples, *learner.refused]) for learner in self._learners.values()]
        names = [example.name for _, examples in held for example in examples]
        if name not in names:
            raise InputError(f"the model keeps no example called '{name}'{did_you_mean(name, names)}")
        self._edition = object()
        for learner, examples in held:
            if named := [example for example in examples if example.name == name]:
                learner.retract(named)

    def suggest(self, candidates: Examples | None = None) -> Example | None:
        """The example most worth labelling: one of the candidates (by default, `questions`), or one made up."""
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
        return {key: value for learner in self._learners.values() for key, value in learner.report().items()}

    def save(self, path: PathLike) -> None:
        """Write the model as `.concept` text. The file is replaced whole, or not at all."""
        learners = self._learners.values()
        kept = [example for learner in learners if learner.saves_examples for example in learner.examples]
        write_atomically(path, f"{self._saved(kept)}\n")

    def export(self, to: str) -> str:
        """The definitions in another language. They hold no example."""
        for method in (it.method for it in self._learners.values() if it.method in ("perceptron", "nearest")):
            raise InputError(f"a {method} model has no rules to export; learn one with --method rules or tree")
        return exporter_for(to)(self._saved([]))

    def _saved(self, kept: Sequence[Example]) -> Dataset:
        learners = self._learners.values()
        # An example that goes by its file and line keeps that name.
        examples = [e if e.args or e.place is None else replace(e, own_name=e.name) for e in kept]
        background = self._background if kept else replace(self._background, world=self._own_world.world)
        saved = Dataset(
            [replace(example, background=background) for example in examples],
            background,
            tuple(self.blocks),
            FORMAT,
            {learner.concept: learner.method for learner in learners},
            tuple(block for learner in learners for block in learner.given),
            learned=tuple(rule for learner in learners for rule in learner.rules),
            settings={learner.concept: learner.settings for learner in learners if learner.settings},
            targets=self._targets,
            decisions=tuple(self.decisions),
            weights=tuple(it for learner in learners for it in learner.weights),
        )
        return self._with_own_iris(saved) if self.vocabulary.iris else saved

    def _with_own_iris(self, data: Dataset) -> Dataset:
        used = names_in(data, (condition for concept in self.concepts for condition in self._conditions(concept)))
        return replace(data, background=replace(data.background, vocabulary=with_names_in_use(data.vocabulary, used)))

    def __str__(self) -> str:
        return "\n".join(map(str, [*self._learners.values(), *self._decisions.values()]))

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.concepts) or 'nothing'}>"

    def _parts(self, data: Examples) -> list[Dataset]:
        """Refuses data whose Prolog rule for something that the model uses had to be skipped."""
        data = as_dataset(data)
        if data.warnings and not data.has_rows and not data.vocabulary.iris:
            from conceptlearn.formats.prolog.program import called, refuse_needed

            used = {one for concept in self.concepts for one, _ in called(self._conditions(concept))}
            own = {(rule.name, len(rule.head)) for rule in (*self._background.rules, *self.rules)}
            refuse_needed(data.warnings, used - own, "the model")
        return super()._parts(data)

    def _joined(self, background: Background, examples: Sequence[Example]) -> Background:
        joined = self._background.joined(background)
        if not isinstance(examples, Table):
            check_values(examples, joined.vocabulary)
        if joined.vocabulary is not self.vocabulary:
            check_values(self.examples, joined.vocabulary)
        return joined

    def _learner(self, concept: str, examples: Sequence[Example], background: Background) -> Learner:
        choice = self._choices(concept, examples, background, Budget())[0]
        self._announce(concept, choice)
        return self._learners.get(concept) or self._fresh(choice, concept, examples, background)

    def _fresh(self, choice: Choice, concept: str, examples: Sequence[Example], background: Background) -> Learner:
        learner = learner_for(choice.method, are_plain_rows(examples, background))
        settings = {name: value for name, value in self._options.items() if name in learner.options}
        return learner(Start(concept, background, settings=settings, seed=self._seed, jobs=self._jobs))

    def _choices(
        self, concept: str, examples: Sequence[Example], background: Background, budget: Budget
    ) -> list[Choice]:
        if concept in self._decisions:
            raise InputError(f"'{concept}' is defined by a hand-written `predict`, which cannot go on learning")
        if known := self._learners.get(concept):
            choices = [Choice(known.method, "")] * can_take(type(known), examples)
        else:
            named = [Choice(self._method, "")] if self._method else []
            choices = named or default_methods(concept, examples, background, budget, bool(self._options))
            is_for_rows = are_plain_rows(examples, background)
            choices = [choice for choice in choices if can_take(learner_for(choice.method, is_for_rows), examples)]
        if not choices and isinstance(examples, Table):
            raise no_positive(examples)
        if self._options:
            names = [name for choice in choices for name in learner_for(choice.method).options]
            check_names(self._options, names, choices[-1].method)
        return choices

    def _announce(self, concept: str, choice: Choice) -> None:
        self.notes += [f"Learning {concept} by {choice.method}: {choice.why}."] * bool(choice.why)

    def _takes_advice(self, data: Dataset, target: str) -> bool:
        """Whether the target has rules to unfold, and no labelled example."""
        has_rules = any(rule.name == target for rule in (*data.background.rules, *self._background.rules))
        return has_rules and not data.has_rows and all(e.label is None or e.concept != target for e in data.examples)

    def _only_learner(self) -> Learner:
        if len(self._learners) != 1:
            raise InputError(f"a bound is for a model that has learned one concept, not {len(self._learners)}")
        return next(iter(self._learners.values()))

    def _to_learn_from(self, data: Dataset, target: str | None, positive: str | None) -> list[Dataset]:
        parts = parts_of(data)
        others = [part for part in parts if isinstance(part, Dataset)]
        columns = [name for part in parts if isinstance(part, Table) for name in part.cells]
        if target not in columns and any(target in part.concepts for part in others):
            return others
        aimed = [comparable(self._aimed(it, target, positive)) if isinstance(it, Table) else it for it in parts]
        return [of_table(it) if isinstance(it, Table) else it for it in aimed]

    def _aimed(self, rows: Table, target: str | None, positive: str | None) -> Table:
        """The rows aimed as is asked, or as the model's earlier rows were."""
        concept = self._concept_of(rows) if target is None else matched_names([target], self.concepts)[target]
        known = self._targets.get(concept or "")
        if known is None and target is None:
            concept = next((name for name in self._learners if name in rows.cells), None)
        if concept not in self._learners:
            return rows if target is None and positive is None else aimed_at(rows, target or rows.concept, positive)
        if known and positive is not None and Spellings(known.classes).of(positive, positive) != known.positive:
            raise InputError(f"the model's positive class is '{known.positive}', so it cannot be '{positive}'")
        if known is None:
            rows = aimed_at(rows, concept, positive)
        table = conformed(rows, Expectations(concept, known, self.vocabulary, self._seen, self._seen if known else ()))
        if table.outcome is None:
            raise InputError(f"the table has no column '{concept}' to learn from", table.places.of(0))
        return table if known else table.aimed(concept, rows.outcome, rows.positive)

    def _adopt(self, learner: Learner, background: Background, examples: Sequence[Example]) -> None:
        self._learners[learner.concept], self._background, self._edition = learner, background, object()
        self.notes += learner.notes
        learner.notes.clear()
        if not isinstance(examples, Table):
            return self._remember(learner.concept, examples)
        learner.target = self._targets[learner.concept] = target_of(examples, self._targets.get(learner.concept))
        for name, column in examples.columns.items():
            self._seen.setdefault(name, set()).update(column.values if isinstance(column, Words) else ())

    def _remember(self, concept: str, examples: Iterable[Example]) -> None:
        """Note the spellings in a table model's examples."""
        for example in examples if concept in self._targets else ():
            for name, args in example.facts:
                if len(args) == 2 and args[0] == IT:
                    self._seen.setdefault(name, set()).update(args[1:] if isinstance(args[1], str) else ())


def _content(example: Example) -> Example:
    """What a question and its answer share."""
    return Example(example.concept, None, example.facts, example.args)
