"""`Model`: the learners of one or more concepts, behind one set of verbs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Link, Test, atoms
from conceptlearn.core.dataset import FORMAT, Dataset
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import InputError, Place, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.files import PathLike
from conceptlearn.formats.storage import write_atomically
from conceptlearn.language.values import check_values
from conceptlearn.learners.base import Learner, Start
from conceptlearn.learners.methods import default_method, learner_for
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget
from conceptlearn.search.record import Step
from conceptlearn.views.trace import story

Examples = Dataset | Iterable[Example]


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

    def __init__(self, method: str | None = None) -> None:
        if method is not None:
            learner_for(method)
        self._method = method
        self._learners: dict[str, Learner] = {}
        self._background = Background()
        self._own_world: Background = Background()
        self.notes: list[str] = []
        """What a user should know about how the model was learned, such as the method that was picked."""

    @classmethod
    def from_dataset(cls, data: Dataset) -> Model:
        """The model that a saved or hand-written file describes."""
        model = cls()
        model._background = data.background
        is_saved = data.format is not None and bool(data.methods)
        model._own_world = Background() if is_saved else data.background
        for concept in dict.fromkeys([*data.methods, *(block.concept for block in data.blocks)]):
            blocks = [block for block in data.blocks if block.concept == concept]
            if is_saved and concept in data.methods:
                given = [block for block in data.given if block.concept == concept]
                examples = [e for e in data.examples if e.concept == concept and e.label is not None]
                start = Start(concept, data.background, given, examples, blocks)
                model._learners[concept] = learner_for(data.methods[concept])(start)
            else:
                model._learners[concept] = learner_for("near-miss")(Start(concept, data.background, blocks))
        if not model._learners and data.format is None:
            hint = "; to learn one from its examples, use `learn`" if data.examples else ""
            raise InputError(f"this is not a model: it defines no concept{hint}", start_of(data))
        return model

    def resumed(self, method: str | None = None) -> Model:
        """A copy to go on learning with: by another method, if one is named."""
        model = Model(method)
        model._background, model._own_world = self._background, self._own_world
        for concept, old in self._learners.items():
            blocks = old.blocks if method in (None, old.method) else None
            start = Start(concept, old.background, old.given, list(old.examples), blocks)
            model._learners[concept] = learner_for(method or old.method)(start)
        return model

    @property
    def method(self) -> str:
        return ", ".join(dict.fromkeys(learner.method for learner in self._learners.values())) or self._method or ""

    @property
    def concepts(self) -> list[str]:
        return list(self._learners)

    @property
    def blocks(self) -> list[Block]:
        return [block for learner in self._learners.values() for block in learner.blocks]

    @property
    def examples(self) -> list[Example]:
        """The examples that the model keeps in order to go on learning."""
        return [example for learner in self._learners.values() for example in learner.examples]

    @property
    def vocabulary(self) -> Vocabulary:
        return self._background.vocabulary

    @property
    def size(self) -> int:
        """The number of conditions, plus one for each alternative."""
        return sum(learner.size for learner in self._learners.values())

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
        self, data: Examples, *, target: str | None = None, trace: bool = False, time_limit: float | None = None
    ) -> None:
        """Learn from the labelled examples of the `target` concept, or of every concept."""
        data = as_dataset(data)
        if target is not None and target not in data.concepts:
            hint = (
                did_you_mean(target, data.concepts)
                or f"; there are examples of {', '.join(data.concepts) or 'nothing'}"
            )
            raise InputError(f"there are no examples of '{target}'{hint}", start_of(data))
        lessons: dict[str, list[Example]] = {}
        for example in data.examples:
            if example.label is not None and target in (None, example.concept):
                lessons.setdefault(example.concept, []).append(example)
        if not lessons:
            message = "there are no examples to learn from: write some that start with `positive` or `negative`"
            raise InputError(message, start_of(data))
        background, budget = self._joined(data.background, data.examples), Budget(time_limit)
        for concept, examples in lessons.items():
            learner = self._learner(concept, examples, background)
            learner.learn(examples, background, budget, trace)
            self._learners[concept], self._background = learner, background
        if budget.ran_out:
            self.notes.append("The time limit ended the search, so another run may give another model.")

    def observe(self, example: Example) -> list[Step]:
        """Learn from one more example, and return what that did. After an error the model is as it was."""
        background = self._joined(example.background, [example])
        learner = self._learner(example.concept, [example], background)
        steps = learner.observe(example, background)
        self._learners[example.concept], self._background = learner, background
        return steps

    def retract(self, name: str) -> None:
        """Forget the examples of this name, as if they had never been seen."""
        names = [example.name for example in self.examples]
        if name not in names:
            raise InputError(f"the model keeps no example called '{name}'{did_you_mean(name, names)}")
        for learner in self._learners.values():
            if named := [example for example in learner.examples if example.name == name]:
                learner.retract(named)

    def classify(self, example: Example) -> Verdict:
        return self.classify_all([example])[0]

    def classify_all(self, data: Examples) -> list[Verdict]:
        """Every example's verdict, with its reason."""
        data = as_dataset(data)
        index = self._index(data)
        found: dict[int, Verdict] = {}
        for learner, among in self._asked(data):
            found |= learner.verdicts(index, np.ones(len(data), bool) if among is None else among)
        return [
            found.get(at) or Verdict("maybe", False, f"the model has no definition of {data.examples[at].concept}")
            for at in range(len(data))
        ]

    def predict(self, data: Examples) -> Mask:
        """Every example's prediction: the fast path. A data set is indexed once, on first use."""
        data = as_dataset(data)
        index = self._index(data)
        predicted = np.zeros(len(data), bool)
        for learner, among in self._asked(data):
            predicted |= learner.predictions(index, among)
        return predicted

    def score(self, data: Examples) -> tuple[int, int]:
        """How many labelled examples of its concepts the data has, and how many of them it predicts wrongly."""
        data = as_dataset(data)
        pairs = zip(data.examples, self.predict(data).tolist(), strict=True)
        wrong = [e.label != predicted for e, predicted in pairs if e.label is not None and e.concept in self._learners]
        return len(wrong), sum(wrong)

    def missing_links(self, data: Examples) -> list[str]:
        """The links and attributes that the model uses, and of which the data has no fact at all."""
        stated = {name for name, _ in self._index(as_dataset(data)).signatures}
        used = (
            atom for block in self.blocks for atom in atoms(block.whole.conditions) if isinstance(atom, Link | Test)
        )
        return sorted({atom.name if isinstance(atom, Link) else atom.attribute for atom in used} - stated)

    def save(self, path: PathLike) -> None:
        """Write the model as `.concept` text. The file is replaced whole, or not at all."""
        learners = self._learners.values()
        # An example that goes by its file and line keeps that name.
        examples = [e if e.args or e.place is None else replace(e, own_name=e.name) for e in self.examples]
        saved = Dataset(
            [replace(example, background=self._background) for example in examples],
            self._background,
            tuple(self.blocks),
            FORMAT,
            {learner.concept: learner.method for learner in learners},
            tuple(block for learner in learners for block in learner.given),
        )
        write_atomically(path, f"{saved}\n")

    def __str__(self) -> str:
        return "\n".join(map(str, self._learners.values()))

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self._learners) or 'nothing'}>"

    def _joined(self, background: Background, examples: Sequence[Example]) -> Background:
        joined = self._background.joined(background)
        check_values(examples, joined.vocabulary)
        if joined.vocabulary is not self.vocabulary:
            check_values(self.examples, joined.vocabulary)
        return joined

    def _learner(self, concept: str, examples: Sequence[Example], background: Background) -> Learner:
        if concept in self._learners:
            return self._learners[concept]
        method = self._method
        if method is None:
            method, why = default_method(examples)
            self.notes.append(f"Learning {concept} by {method}: {why}.")
        return learner_for(method)(Start(concept, background))

    def _index(self, data: Dataset) -> Index:
        """The data's own facts, under the model's vocabulary and rules as well as its own."""
        known = Background(self.vocabulary, self._own_world.world, self._background.rules)
        if data.compiled.get("for") != known:
            data.compiled.update({"for": known, "index": Index(data.examples, data.background.joined(known))})
        index: Index = data.compiled["index"]
        return index

    def _asked(self, data: Dataset) -> Iterator[tuple[Learner, Mask | None]]:
        """Each learner that the data has examples for, and which those are if not all."""
        concepts = [concept for concept in data.concepts if concept in self._learners]
        if data.concepts and self._learners and not concepts:
            example = data.examples[0]
            hint = did_you_mean(example.concept, self._learners) or f"; it defines {', '.join(self._learners)}"
            raise InputError(f"the model does not define '{example.concept}'{hint}", example.place)
        for concept in concepts:
            among = None if len(data.concepts) == 1 else np.array([e.concept == concept for e in data.examples])
            yield self._learners[concept], among


def as_dataset(data: Examples) -> Dataset:
    if isinstance(data, Dataset):
        return data
    examples = list(data) if isinstance(data, Iterable) and not isinstance(data, str) else [data]
    if strangers := [example for example in examples if not isinstance(example, Example)]:
        kind = type(strangers[0]).__name__
        raise InputError(f"expected a data set or examples, not {kind}; use `read`, `parse` or `Example.from_graph`")
    backgrounds = list({id(example.background): example.background for example in examples}.values())
    return Dataset(examples, reduce(Background.joined, backgrounds) if backgrounds else Background())


def start_of(data: Dataset) -> Place | None:
    return Place(data.files[0]) if data.files else None
