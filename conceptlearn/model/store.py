"""`Keeper`: the part of a model that keeps its examples within bounds, has second thoughts on them, and saves."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from conceptlearn.core.attribute_value import examples_at, with_outcome
from conceptlearn.core.conditions import predicates
from conceptlearn.core.dataset import FORMAT, Dataset
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.renaming import names_in
from conceptlearn.core.terms import Term
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.exporters.registry import exporter_for
from conceptlearn.exporters.storage import Destination
from conceptlearn.formats.files import PathLike
from conceptlearn.formats.rdf.names import with_names_in_use
from conceptlearn.formats.spellings import matched_names
from conceptlearn.learners.base import Learner
from conceptlearn.learners.rare_classes import classes_of, quotas_for_rare_classes, tree_pilot
from conceptlearn.learners.subsampling import MEMORY, SLACK, subsample
from conceptlearn.model.prediction import Predictor
from conceptlearn.model.relabelling import relabelled

SAMPLED = "Past its memory of {:,}, the model keeps those that its conditions rest on, and a sample of the rest."


@dataclass
class ExampleCounts:
    """Of one concept's examples, how many were `seen`; how many of those kept are a sample; and how many came whole."""

    seen: int = 0
    sampled: int = 0
    whole: int = 0


class Keeper(Predictor):
    def __init__(self, memory: int | None = None) -> None:
        if memory is not None and not (isinstance(memory, int) and memory > 0):
            raise InputError(f"the memory is a number of examples, 1 or more, not {memory}")
        super().__init__()
        self.memory = memory
        """How many examples it keeps and saves, whatever its method. `None` leaves that to the method."""
        self.notes: list[str] = []
        """What a user should know about how the model was learned, such as the method that was picked."""
        self.limits: list[str] = []
        """Those of the notes that name a limit which cut a search short."""
        self.saved_examples = 0
        """How many training examples the latest `save` wrote into the file."""
        self._tallies: dict[str, ExampleCounts] = {}
        self._is_picked = False
        """Whether the default picked the methods for a stream, and so may pick others when it goes on."""
        self._ignored: dict[str, None] = {}
        self._lessons: dict[str, tuple[object, Sequence[Example]]] = {}
        """With a memory, what a learner was taught and its count then, since some keep a repeated example once."""
        self._home: Destination | None = None

    @property
    def examples(self) -> list[Example]:
        """The examples that the model keeps in order to go on learning."""
        return [example for learner in self._learners.values() for example in learner.examples]

    def retract(self, name: str) -> None:
        """Forget the examples of this name, as if they had never been seen. They may be ones that did not fit."""
        holders, self._lessons = self._holding(name), {}
        self._revision = object()
        for learner, named in holders:
            learner.retract(named)

    def relabel(self, name: str, label: bool | str | float) -> None:
        """Give the examples of this name another label: true or false, or a table's class or number.

        After an error the model is as it was.
        """
        changed = {}
        for learner, _ in self._holding(name):
            examples = relabelled(
                [*learner.kept, *learner.refused] if learner.refused else learner.kept, name, label, learner
            )
            changed[learner.concept] = learner.sequential_covering(examples)
        self._learners, self._lessons = self._learners | changed, {}
        self._targets |= {concept: learner.target for concept, learner in changed.items() if learner.target}
        self._revision = object()

    def save(self, path: PathLike) -> None:
        """Write the model as `.concept` text. The file is replaced whole, or not at all.

        Only a saved model is replaced, and only a writable one. `saved_examples` then counts the examples in the file.
        If it was loaded from that file and someone else has saved there since, it goes beside theirs, with an error.
        """
        self._refit()
        kept: list[Example] = []
        for learner in self._learners.values():
            if learner.saves_examples or (self.memory and learner.is_whole):
                self._thin(learner, slack=1)
                kept += self._to_save(learner)
        text = f"{self._saved(kept)}\n"
        if not isinstance(path, Destination):
            path = self._home if self._home and self._home.path == os.path.realpath(path) else Destination(path)
        path.write(text)
        self.saved_examples = len(kept)

    def export(self, to: str) -> str:
        """The definitions in another language. They hold no example."""
        for method in (it.method for it in self._learners.values() if it.method in ("perceptron", "nearest")):
            raise InputError(f"a {method} model has no rules to export; learn one with --method rules or tree")
        return exporter_for(to)(self._saved([]))

    def _with_repeats(self, learner: Learner) -> Sequence[Example]:
        count, lesson = self._lessons.get(learner.concept, (None, ()))
        return lesson if count == learner.count and len(lesson) <= (self.memory or 0) else learner.kept

    def _to_save(self, learner: Learner) -> Iterable[Example]:
        if not learner.saves_examples:
            return map(with_outcome, self._with_repeats(learner))
        return self._with_repeats(learner) if learner.can_thin else learner.examples

    def _refit(self) -> None:
        with self._lock:
            for learner in self._learners.values():
                learner.refit()

    def _holding(self, name: str) -> list[tuple[Learner, list[Example]]]:
        held = [(learner, [*learner.kept, *learner.refused]) for learner in self._learners.values()]
        names = [example.name for _, examples in held for example in examples]
        if name not in names:
            hint = did_you_mean(name, names) if names else "; it keeps none unless it is learned with --memory"
            raise InputError(f"the model keeps no example called '{name}'{hint}")
        named = ((learner, [example for example in examples if example.name == name]) for learner, examples in held)
        return [(learner, examples) for learner, examples in named if examples]

    def _count(self, learner: Learner, new: int, is_whole: bool) -> None:
        """Note some new examples. A file is learned from whole, and stays so unless the model is to save it."""
        tally = self._tallies.get(learner.concept) or self._tallies.setdefault(learner.concept, ExampleCounts())
        tally.seen += new
        self._lessons.pop(learner.concept, None)
        if is_whole and not self.memory and not (learner.saves_examples and learner.can_thin):
            tally.whole = learner.count
        self._thin(learner, 1 if is_whole else SLACK)

    def _thin(self, learner: Learner, slack: float) -> None:
        tally = self._tallies.get(learner.concept) or ExampleCounts()
        most = max(self.memory or MEMORY, tally.whole)
        if len(learner.trace) > SLACK * most and slack > 1:
            del learner.trace[:-most]
        if learner.count > slack * most:
            kept = learner.kept
            weights = np.ones(len(kept))
            weights[: tally.sampled] += max(0, tally.seen - len(kept)) / max(1, tally.sampled)
            quotas = quotas_for_rare_classes(
                classes_of(kept), weights, partial(tree_pilot, learner, kept), learner.seed
            )
            numbers = subsample(weights, most, learner.seed, learner.pivotal(), quotas).numbers
            learner.keep_only(examples_at(kept, numbers))
            if not tally.sampled:
                self.notes.append(SAMPLED.format(most))
            tally.sampled = len(numbers)

    def _recall(self, settings: Mapping[str, Mapping[str, Term]]) -> None:
        """Take up what `_settings` saved."""
        for concept, own in settings.items():
            if isinstance(memory := own.get("memory"), int) and memory > 0:
                self.memory, self._is_picked = memory, own.get("picked") == "by-default"
            self._ignored |= {str(it): None for name, it in own.items() if name.startswith("ignored-")}
            if isinstance(seen := own.get("seen"), int) and concept in self._learners:
                self._tallies[concept] = ExampleCounts(seen, self._learners[concept].count)
        for concept, learner in self._learners.items():
            self._tallies.setdefault(concept, ExampleCounts(learner.count, 0, 0 if self.memory else learner.count))

    def _settings(self, learner: Learner) -> dict[str, Term]:
        settings, tally = dict(learner.settings), self._tallies.get(learner.concept, ExampleCounts())
        settings |= {"memory": self.memory} if self.memory else {}
        settings |= {f"ignored-{n}": name for n, name in enumerate(self._ignored, 1)}
        settings |= {f"function-{n}": name for n, name in enumerate(self._functions_used(learner.concept), 1)}
        settings |= {"seen": tally.seen} if tally.sampled else {}
        return settings | ({"picked": "by-default"} if self._is_picked else {})

    def _functions_used(self, concept: str) -> list[str]:
        if not self._background.functions:
            return []
        bodies = (condition for rule in (*self._background.rules, *self.rules) for condition in rule.body)
        return sorted(self._background.functions.keys() & predicates([*self._conditions(concept), *bodies]))

    def _saved(self, kept: Sequence[Example]) -> Dataset:
        learners = self._learners.values()
        background = self._background if kept else replace(self._background, world=self._own_world.world)
        background = replace(background, vocabulary=self._without_ignored(background.vocabulary))
        saved = Dataset(
            # An example that goes by its file and line keeps that name.
            [replace(e, background=background, own_name=e.own_name if e.args or not e.place else e.name) for e in kept],
            background,
            tuple(self.blocks),
            FORMAT,
            {learner.concept: learner.method for learner in learners},
            tuple(block for learner in learners for block in learner.given),
            learned=tuple(rule for learner in learners for rule in learner.rules),
            settings={learner.concept: own for learner in learners if (own := self._settings(learner))},
            targets=self._targets,
            decisions=tuple(self.decisions),
            weights=tuple(it for learner in learners for it in learner.weights),
        )
        return self._with_own_iris(saved) if self.vocabulary.iris else saved

    def _without_ignored(self, vocabulary: Vocabulary) -> Vocabulary:
        """The declaration of an ignored attribute may list its values."""
        if not self._ignored:
            return vocabulary
        ignored = set(matched_names(self._ignored, {*vocabulary.attributes, *vocabulary.notations}).values())
        ignored -= set(predicates(condition for concept in self.concepts for condition in self._conditions(concept)))
        return replace(
            vocabulary,
            attributes={
                name: AttributeDomain() if name in ignored else it for name, it in vocabulary.attributes.items()
            },
            notations={name: it for name, it in vocabulary.notations.items() if name not in ignored},
        )

    def _with_own_iris(self, data: Dataset) -> Dataset:
        used = names_in(data, (condition for concept in self.concepts for condition in self._conditions(concept)))
        return replace(data, background=replace(data.background, vocabulary=with_names_in_use(data.vocabulary, used)))
