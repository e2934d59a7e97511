"""`Predictor`: a model's answers for a data set, in the terms in which its labels were written."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.background import Background
from conceptlearn.core.clauses import holds_goals
from conceptlearn.core.conditions import Link, Test, atoms, mentioned, predicates
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import labels_for
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.table import NO_LABEL, Numeric, Table
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.core.verdict import Verdict
from conceptlearn.formats.in_memory import Examples, as_dataset, dataset_of_table, parts_of
from conceptlearn.formats.rdf.aliases import with_canonical_examples, with_canonical_individuals
from conceptlearn.formats.rdf.names import with_known_names
from conceptlearn.formats.rdf.target_class import with_every_individual
from conceptlearn.hypotheses.base import Hypothesis
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.world_cache import WorldCache
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.matching.locks import PicklableLock
from conceptlearn.model.definitions import Definitions
from conceptlearn.model.schema import Schema
from conceptlearn.model.unseen import remarks_on_unseen

MAX_VERDICTS_A_BATCH = 10_000

_Result = TypeVar("_Result")


class Predictor:
    """Its methods take one of the `parts` of the data, and `each` runs them over all the parts."""

    def __init__(self, definitions: Definitions, schema: Schema) -> None:
        self._definitions, self._schema, self._world_cache = definitions, schema, WorldCache()

    def each(self, data: Examples, work: Callable[[Dataset], _Result]) -> list[_Result]:
        """The work's result for each part, with no other thread at the model or at that part's index."""
        # A caller's iterator may be slow, so it is read before the lock is taken.
        data, results = as_dataset(data, self._definitions.vocabulary), []
        with self._definitions.lock, np.errstate(over="ignore", invalid="ignore"):  # a huge weight would warn
            for part in self.parts(data):
                with _lock_of(part):
                    results.append(work(part))
        return results

    def parts(self, data: Examples) -> list[Dataset]:
        """The data in order and in the model's words, with each table as a part of its own."""
        data, revision = as_dataset(data), self._definitions.revision
        if not data.has_rows:
            if data.warnings and not data.vocabulary.iris:
                self._refuse_skipped_rules(data)
            return [with_canonical_examples(self.posed(data))]
        with self._definitions.lock, _lock_of(data):
            cache = data.cache.copy()  # another model may learn from the data meanwhile
            if cache.get("revision") is revision:
                return list(cache["parts"])
            parts = [
                dataset_of_table(self._schema.for_prediction(it)) if isinstance(it, Table) else it
                for it in parts_of(data)
            ]
            self.cache_parts(data, parts)
            return list(parts)

    def cache_parts(self, data: Dataset, parts: list[Dataset]) -> None:
        data.cache.update(revision=self._definitions.revision, parts=parts)

    def posed(self, data: Dataset) -> Dataset:
        """A graph under the model's names, and with a question for each individual if it has no examples."""
        if not data.vocabulary.iris:
            return data
        definitions = self._definitions
        with definitions.lock, _lock_of(data):
            if data.cache.get("posed for") is not definitions.revision:
                revision, vocabulary = self._world_cache.agreed
                is_agreed = revision is definitions.revision and vocabulary is data.vocabulary
                posed = data if is_agreed else with_known_names(data, definitions.vocabulary, definitions.names)
                if posed is data:
                    self._world_cache.agreed = definitions.revision, data.vocabulary
                if posed.background.aliases:
                    rules = [*definitions.rules, *definitions.background.rules]
                    posed = with_canonical_individuals(posed, definitions.all_conditions, rules)
                if not posed.examples:
                    posed = with_every_individual(posed, self._unary_concepts())
                data.cache.update({"posed for": definitions.revision, "posed": posed})
            cached: Dataset = data.cache["posed"]
        return cached

    def index(self, part: Dataset) -> Index:
        """The part's own facts, under the model's vocabulary and rules as well as its own."""
        own = self._definitions.background
        world, rules = self._definitions.own_world.world, (*own.rules, *self._called_rules())
        known = Background(own.vocabulary, world, rules, own.functions)
        if part.cache.get("for") != known:
            if shared := self._world_cache.index(part.examples, part.background, known):
                return shared
            part.cache.update({"for": known, "index": indexed(part.examples, part.background.joined(known))})
        index: Index = part.cache["index"]
        return index

    def verdicts(self, data: Examples) -> Iterator[Verdict]:
        """They are worked out in batches, so that they need not all fit in memory."""
        for part in self.each(data, lambda part: part):
            for start in range(0, len(part), MAX_VERDICTS_A_BATCH):
                with self._definitions.lock, np.errstate(over="ignore", invalid="ignore"), _lock_of(part):
                    verdicts = self._verdicts(part, slice(start, start + MAX_VERDICTS_A_BATCH))
                yield from verdicts

    def predictions(self, part: Dataset) -> NDArray[Any]:
        index = self.index(part)
        predicted: NDArray[Any] = np.zeros(len(part), bool)
        for hypothesis, among in self._asked(part):
            if hypothesis.gives_classes:
                values = hypothesis.outcomes(index, among)
            else:
                values = hypothesis.predict(index, among)
                if target := self._definitions.targets.get(hypothesis.concept):
                    values = np.array(labels_for(target), object)[values.astype(np.intp)]
            predicted = values if among is None else np.where(among, values, predicted)
        return predicted

    def typed_predictions(self, part: Dataset) -> NDArray[Any]:
        predicted = self.predictions(part)
        if not (typed := self.typed_classes(part)):
            return predicted
        is_uniform = len(part.concepts) == 1 and len(set(map(type, typed.values()))) == 1
        values = [typed.get(name, name) for name in predicted.tolist()]
        return np.array(values) if is_uniform else np.array(values, object)

    def typed_classes(self, part: Dataset) -> dict[Any, Any]:
        """Each class as the value that it was in the data frame that the model learned from, if that was no text."""
        typed: dict[Any, Any] = {}
        for concept in part.concepts:
            target, notation = (
                self._definitions.targets.get(concept),
                self._definitions.vocabulary.notations.get(concept),
            )
            if target and notation and notation.type:
                typed |= {name: notation.typed(name) for name in target.classes}
        return typed

    def labels(self, part: Dataset) -> list[Term | None]:
        table, targets = part.examples, self._definitions.targets
        if not isinstance(table, Table):
            return [None if e.label is None else labels_for(targets.get(e.concept))[e.label] for e in table]
        if table.outcome is None or self._definitions.target(table.concept) is None:
            return [None if label == NO_LABEL else bool(label) for label in table.labels.tolist()]
        return [None if value is UNKNOWN else value for value in table.outcome.terms()]

    def mistakes(self, part: Dataset) -> Mask:
        """For each labelled example of the model's concepts, whether it is predicted wrongly."""
        table, concepts = part.examples, set(self._definitions.names)
        if not isinstance(table, Table):
            triples = zip(table, self.labels(part), self.predictions(part).tolist(), strict=True)
            return np.array([own != it for e, own, it in triples if e.concept in concepts and own is not None], bool)
        if table.concept not in concepts:
            return np.zeros(0, bool)
        hypothesis, is_learned = self._definitions.hypothesis(table.concept), table.concept in self._definitions.learned
        if hypothesis.gives_classes and table.outcome is not None and not (is_learned and table.positive is not None):
            return np.asarray((table.outcome.as_array() != self.predictions(part))[~table.outcome.unknown])
        if not is_learned:
            return np.zeros(0, bool)
        labelled = table.labels != NO_LABEL
        return np.asarray((hypothesis.predict(self.index(part), labelled) != table.labels)[labelled])

    def residuals(self, part: Dataset) -> NDArray[Any]:
        """How far off the prediction is, for each row that has a number to predict."""
        if not (isinstance(table := part.examples, Table) and isinstance(table.outcome, Numeric)):
            return np.zeros(0)
        return np.asarray(table.outcome.amounts - self.predictions(part))[~table.outcome.unknown]

    def undecided(self, part: Dataset) -> Mask:
        """The examples that would teach the model something even if it guessed them rightly."""
        undecided = np.zeros(len(part), bool)
        for hypothesis, among in self._asked(part):
            undecided |= hypothesis.undecided(self.index(part)) & (True if among is None else among)
        return undecided

    def missing_links(self, data: Examples) -> list[str]:
        definitions = self._definitions
        stated = set().union(*self.each(data, lambda part: {name for name, _ in self.index(part).signatures}))
        stated |= {*definitions.names, *definitions.background.functions}
        stated |= {rule.name for rule in (*definitions.background.rules, *definitions.rules)}
        used = (atom for atom in atoms(definitions.all_conditions) if isinstance(atom, Link | Test))
        return sorted(set(predicates(it for it in used if not holds_goals(it))) - stated)

    def _verdicts(self, part: Dataset, batch: slice) -> list[Verdict]:
        # Rows on their own are quick to index. A world is indexed once, and asked about a batch at a time.
        if isinstance(part.examples, Table) and len(part) > MAX_VERDICTS_A_BATCH and not part.background.world:
            part, batch = replace(part, examples=part.examples[batch]), slice(None)
        index, in_batch = self.index(part), np.zeros(len(part), bool)
        in_batch[batch] = True
        verdicts: dict[int, Verdict] = {}
        for hypothesis, among in self._asked(part):
            own = hypothesis.verdicts(index, in_batch if among is None else among & in_batch)
            if not hypothesis.gives_classes and (target := self._definitions.targets.get(hypothesis.concept)):
                labels = labels_for(target)
                own = {at: replace(it, prediction=labels[bool(it.prediction)]) for at, it in own.items()}
            verdicts |= own
        for at, remark in remarks_on_unseen(part.examples, self._schema.known_names(part), in_batch).items():
            verdicts[at] = replace(verdicts[at], reason=f"{verdicts[at].reason}; {remark}")
        if typed := self.typed_classes(part):
            verdicts = {
                at: replace(it, prediction=typed.get(it.prediction, it.prediction)) for at, it in verdicts.items()
            }
        return [verdicts[at] if at in verdicts else _undefined(part, at) for at in range(len(part))[batch]]

    def _asked(self, part: Dataset) -> Iterator[tuple[Hypothesis, Mask | None]]:
        """The hypothesis for each concept that the part has examples of, and which examples those are if not all."""
        definitions, names = self._definitions, self._definitions.names
        defined = list(dict.fromkeys([*names, *(rule.name for rule in definitions.background.rules)]))
        concepts = [concept for concept in part.concepts if concept in defined]
        if part.concepts and defined and not concepts:
            example = part.examples[0]
            hint = did_you_mean(example.concept, defined) or f"; it defines {', '.join(defined)}"
            raise InputError(f"the model does not define '{example.concept}'{hint}", example.place)
        for concept in concepts:
            among = None if len(part.concepts) == 1 else np.array([e.concept == concept for e in part.examples])
            if concept in names:
                yield definitions.hypothesis(concept), among
            else:
                from conceptlearn.hypotheses.theory import DomainTheory

                yield DomainTheory(concept, (), definitions.background), among

    def _unary_concepts(self) -> list[str]:
        definitions = self._definitions
        heads = [(block.concept, block.head) for block in definitions.blocks]
        heads += [(rule.name, rule.head) for rule in (*definitions.rules, *definitions.background.rules)]
        others = {name for name, head in heads if len(head) != 1}
        return [concept for concept in definitions.names if concept not in others]

    def _called_rules(self) -> list[Rule]:
        """The learned definitions that a definition asks about: invented predicates, itself, and earlier concepts."""
        hypotheses = [concept.hypothesis for concept in self._definitions.learned.values()]
        if len(hypotheses) == 1 and not hypotheses[0].statements.rules:
            return []
        called = {name for hypothesis in hypotheses for name in predicates(hypothesis.conditions)}
        return [rule for hypothesis in hypotheses for rule in hypothesis.as_background if rule.name in called]

    def _refuse_skipped_rules(self, data: Dataset) -> None:
        """Refuse data whose Prolog rule for something that the model uses had to be skipped."""
        from conceptlearn.formats.prolog.program import refuse_needed

        definitions = self._definitions
        used = {signature for signature, _ in mentioned(definitions.all_conditions)}
        own = {(rule.name, len(rule.head)) for rule in (*definitions.background.rules, *definitions.rules)}
        refuse_needed(data.warnings, used - own, "the model")


def _undefined(part: Dataset, at: int) -> Verdict:
    return Verdict("maybe", False, f"the model has no definition of {part.examples[at].concept}")


def _lock_of(data: Dataset) -> PicklableLock:
    lock: PicklableLock = data.cache.get("lock") or data.cache.setdefault("lock", PicklableLock())
    return lock
