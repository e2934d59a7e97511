"""`Model`: one or more concepts behind one set of verbs. Its parts do the work."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Decision, Target
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.exporters.registry import ExportedModel, exporter_for
from conceptlearn.exporters.storage import Destination
from conceptlearn.formats.files import PathLike
from conceptlearn.formats.in_memory import Examples, as_dataset
from conceptlearn.hypotheses.base import PacBounded
from conceptlearn.learners.options import as_term, check_names, option_values
from conceptlearn.learners.registry import learner_for
from conceptlearn.model.definitions import Definitions
from conceptlearn.model.persistence import as_saved, load_into
from conceptlearn.model.prediction import Predictor
from conceptlearn.model.printing import printed
from conceptlearn.model.schema import Schema
from conceptlearn.model.selection import MethodSelector
from conceptlearn.model.store import Retention
from conceptlearn.model.training import Trainer
from conceptlearn.model.unseen import Unseen, count_unseen
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step, trace_text


class Model:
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
        self.notes: list[str] = []
        """What a user should know about how the model was learned, such as the method that was picked."""
        self.limits: list[str] = []
        """Those of the notes that name a limit which cut a search short."""
        self.saved_examples = 0
        """How many training examples the latest `save` wrote into the file."""
        self.definitions = Definitions()
        self.schema = Schema(self.definitions)
        self.predictor = Predictor(self.definitions, self.schema)
        settings = {name: as_term(value) for name, value in options.items()}
        self.retention = Retention(memory, self.notes)
        self.selector = MethodSelector(self.definitions, self.retention, self.notes, method, settings, seed, jobs)
        self.trainer = Trainer(self.selector, self.schema, self.predictor)
        self._home: Destination | None = None

    @classmethod
    def from_dataset(cls, data: Dataset, home: Destination | None = None) -> Model:
        """The model that a saved or hand-written file describes."""
        model = cls()
        model._home = home
        load_into(model.selector, model.schema, data)
        return model

    def resumed(
        self, method: str | None = None, *, seed: int = 0, jobs: int = 1, memory: int | None = None, **options: object
    ) -> Model:
        """A copy to go on learning with: by another method, if one is named."""
        self.definitions.refit()
        model = Model(method, seed=seed, jobs=jobs, memory=self.memory if memory is None else memory, **options)
        model._home, model.selector.is_picked = self._home, self.selector.is_picked and method is None
        model.retention.lessons = dict(self.retention.lessons)
        model.retention.counts = {concept: replace(counts) for concept, counts in self.retention.counts.items()}
        model.schema.ignored = dict(self.schema.ignored)
        model.schema.columns = {name: set(values) for name, values in self.schema.columns.items()}
        old, new = self.definitions, model.definitions
        new.background, new.own_world = old.background, old.own_world
        new.targets, new.written = dict(old.targets), dict(old.written)
        # Another method would have nothing to make of a hand-written concept, until that gets examples.
        as_written = replace(model.selector, method=None, options={}) if method else model.selector
        for name, concept in old.learned.items():
            is_only_written = concept.task.given and not len(concept.store)
            new.learned[name] = (as_written if is_only_written else model.selector).resumed(concept)
        return model

    @property
    def concepts(self) -> list[str]:
        return self.definitions.names

    @property
    def method(self) -> str:
        methods = dict.fromkeys(concept.learner.method for concept in self.definitions.learned.values())
        return ", ".join(methods) or self.selector.method or ""

    @property
    def memory(self) -> int | None:
        """How many examples it keeps and saves, whatever its method. `None` leaves that to the method."""
        return self.retention.memory

    @memory.setter
    def memory(self, memory: int | None) -> None:
        self.retention.memory = memory

    @property
    def blocks(self) -> list[Block]:
        return self.definitions.blocks

    @property
    def rules(self) -> list[Rule]:
        """The learned rules."""
        return self.definitions.rules

    @property
    def decisions(self) -> list[Decision]:
        """The `predict` blocks. Each reads as `rules()`."""
        return self.definitions.decisions

    @property
    def targets(self) -> Mapping[str, Target]:
        """The classes of each concept that is a table's column."""
        return dict(self.definitions.targets)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.definitions.vocabulary

    @property
    def size(self) -> int:
        """The number of conditions, plus one for each alternative."""
        return sum(hypothesis.size for hypothesis in self.definitions.hypotheses)

    @property
    def examples(self) -> list[Example]:
        """The examples that the model keeps in order to go on learning."""
        return [example for concept in self.definitions.learned.values() for example in concept.store.distinct]

    @property
    def questions(self) -> Sequence[Example]:
        """The unlabelled examples of the data that it learned from, until they are observed. They are not saved."""
        return self.trainer.questions

    @property
    def steps(self) -> list[Step]:
        """What `observe`, or learning with `trace`, has done so far."""
        self.definitions.refit()
        return [step for concept in self.definitions.learned.values() for step in concept.trace]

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
        self.trainer.learn(data, target, positive, ignore, budget, trace)
        if budget.ran_out:
            cause = "Ctrl-C" if budget.was_interrupted else "The time limit"
            budget.cut_short(f"{cause} ended the search, so another run may give another model.")
        self.notes += dict.fromkeys(budget.limits)
        self.limits += dict.fromkeys(budget.limits)

    def observe(self, example: Example) -> list[Step]:
        """Learn from one more example, and return what that did. After an error the model is as it was."""
        return list(self.trainer.observe(example))

    def retract(self, name: str) -> None:
        """Forget the examples of this name, as if they had never been seen. They may be ones that did not fit."""
        self.trainer.retract(_checked_name(name, "retract"))

    def relabel(self, name: str, label: bool | str | float) -> None:
        """Give the examples of this name another label: true or false, or a table's class or number.

        After an error the model is as it was.
        """
        self.trainer.relabel(_checked_name(name, "relabel"), label)

    def suggest(self, candidates: Examples | None = None) -> Example | None:
        """The example most worth labelling: one of the candidates (by default, `questions`), or one made up."""
        self.definitions.refit()
        asks = self.questions if candidates is None else [e for it in self.predictor.parts(candidates) for e in it]
        for name, concept in self.definitions.learned.items():
            if (question := concept.suggest([ask for ask in asks if ask.concept == name])) is not None:
                return question
        return None

    def classify(self, example: Example) -> Verdict:
        return self.classify_all([example])[0]

    def classify_all(self, data: Examples) -> list[Verdict]:
        """Every example's verdict, with its reason."""
        return list(self.classify_each(data))

    def classify_each(self, data: Examples) -> Iterator[Verdict]:
        """The same verdicts one by one, worked out in batches, so that they need not all fit in memory."""
        return self.predictor.verdicts(data)

    def predict(self, data: Examples, *, typed: bool = True) -> NDArray[Any]:
        """Every example's prediction: the fast path. A data set is indexed once, on first use.

        A table model gives its target's values, and any other true or false. Classes are text, unless they were
        learned from numbers or Booleans in a data frame and are wanted so `typed`.
        """
        parts = self.predictor.each(data, self.predictor.typed_predictions if typed else self.predictor.predictions)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def labels(self, data: Examples, *, typed: bool = True) -> list[Term | None]:
        """Every example's own label, in the form of a prediction."""
        predictor = self.predictor
        parts = predictor.each(data, lambda it: (predictor.labels(it), predictor.typed_classes(it) if typed else {}))
        return [values.get(label, label) for labels, values in parts for label in labels]

    def score(self, data: Examples) -> tuple[int, int]:
        """How many labelled examples of its concepts the data has, and how many of them it predicts wrongly."""
        wrong = np.concatenate(self.predictor.each(data, self.predictor.mistakes))
        return len(wrong), int(wrong.sum())

    def rmse(self, data: Examples) -> float | None:
        """The root mean squared error on the rows that have a number to predict, if there are any."""
        residuals = self.predictor.each(data, self.predictor.residuals)
        count = sum(map(len, residuals))
        return float(np.hypot.reduce(np.concatenate([[0], *residuals]) / count**0.5)) if count else None

    def unseen_values(self, data: Examples) -> Unseen:
        """How many rows have each pair of a tested column and a name that the model has never seen there."""
        return sum(
            self.predictor.each(data, lambda it: count_unseen(it.examples, self.schema.known_names(it))), Unseen()
        )

    def missing_links(self, data: Examples) -> list[str]:
        """The links and attributes that the model uses, and of which the data has no fact at all."""
        return self.predictor.missing_links(data)

    def posed(self, data: Dataset) -> Dataset:
        """A graph under the model's names, and with a question for each individual if it has no examples."""
        return self.predictor.posed(data)

    def examples_needed(self, error: float, confidence: float = 0.95) -> int:
        """How many random examples make it this likely that whatever fits them errs on at most this share."""
        return self._bounded()[0].examples_needed(error, confidence)

    def error_bound(self, confidence: float = 0.95) -> float:
        """The error that the examples so far guarantee, if they were drawn at random."""
        hypothesis, seen = self._bounded()
        return hypothesis.error_bound(seen, confidence)

    def report(self) -> dict[str, object]:
        """What the method has to add about its result, ready for JSON."""
        return {key: value for it in self.definitions.hypotheses for key, value in it.report().items()}

    def in_words(self) -> str:
        """The definitions as English sentences, a line for each."""
        from conceptlearn.views.words.definitions import in_words

        return "\n".join(line for it in self.definitions.hypotheses for line in in_words(it, self.vocabulary))

    def save(self, path: PathLike) -> None:
        """Write the model as `.concept` text. The file is replaced whole, or not at all.

        Only a saved model is replaced, and only a writable one. `saved_examples` then counts the examples in the file.
        If it was loaded from that file and someone else has saved there since, it goes beside theirs, with an error.
        """
        self.definitions.refit()
        kept = [example for it in self.definitions.learned.values() for example in self.retention.to_save(it)]
        text = f"{as_saved(self.selector, self.schema, kept)}\n"
        if not isinstance(path, Destination):
            path = self._home if self._home and self._home.path == os.path.realpath(path) else Destination(path)
        path.write(text)
        self.saved_examples = len(kept)

    def export(self, to: str) -> str:
        """The definitions in another language. They hold no example."""
        for learner in (concept.learner for concept in self.definitions.learned.values()):
            if not learner.tags.has_rules:
                raise InputError(
                    f"a {learner.method} model has no rules to export; learn one with --method rules or tree"
                )
        exporter, background = exporter_for(to), as_saved(self.selector, self.schema).background
        return exporter(ExportedModel(self.definitions.hypotheses, background, self.targets))

    def __str__(self) -> str:
        """The definitions and what they depend on: text that reads back as a model with the same answers."""
        with self.definitions.lock:
            return printed(as_saved(self.selector, self.schema), self.definitions.hypotheses)

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.concepts) or 'nothing'}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """For a notebook. The pictures are built on models, so they are found by name."""
        svg = import_module("conceptlearn").draw(self)._repr_svg_()
        return {"text/plain": str(self) or repr(self)} | ({"image/svg+xml": svg} if svg else {})

    def _bounded(self) -> tuple[PacBounded, int]:
        """The only hypothesis, if PAC bounds hold of it, and the number of examples that it was learned from."""
        if len(concepts := list(self.definitions.learned.values())) != 1:
            raise InputError(f"a bound is for a model that has learned one concept, not {len(concepts)}")
        [concept] = concepts
        if not isinstance(hypothesis := concept.hypothesis, PacBounded):
            raise InputError(f"the PAC bound is for a version space; {concept.learner.method} has no bounded language")
        return hypothesis, len(concept.store.distinct) + concept.store.dropped


def _checked_name(name: object, verb: str) -> str:
    """An example cannot stand for its name, since others may have the same one."""
    if isinstance(name, str):
        return name
    hint = f"; pass {name.name!r} for all the examples of that name" if isinstance(name, Example) else ""
    raise InputError(f"{verb} takes an example's name, not {type(name).__name__}{hint}")
