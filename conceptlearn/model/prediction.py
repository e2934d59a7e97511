"""`Predictor`: the half of a model that answers, for examples and for the rows of a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.attribute_value import YES
from conceptlearn.core.background import Background
from conceptlearn.core.clauses import COPY, PROCEDURE
from conceptlearn.core.columns import negated_class
from conceptlearn.core.conditions import Condition, Link, Test, atoms, predicates
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Decision, Formula, Target
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.notation import Notation
from conceptlearn.core.table import NO_LABEL, Numeric, Table
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.in_memory import Examples, as_dataset, dataset_of_table, parts_of
from conceptlearn.formats.rdf.aliases import with_canonical_examples, with_canonical_individuals
from conceptlearn.formats.rdf.names import with_known_names
from conceptlearn.formats.rdf.target_class import with_every_individual
from conceptlearn.formats.schema import TableSchema, fit_to_schema, mentioned_values
from conceptlearn.formats.spellings import confusable, matched_names, spell_list
from conceptlearn.formats.target_selection import start_of_table
from conceptlearn.learners.base import Learner, Start
from conceptlearn.learners.registry import learner_for
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.world_cache import WorldCache
from conceptlearn.matching import decisions
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index
from conceptlearn.matching.locks import PicklableLock
from conceptlearn.model.unseen import Unseen, count_unseen, remarks_on_unseen

MAX_VERDICTS_A_BATCH = 10_000
MAX_VALUES_LISTED = 1000
"""A model does not list the names of a column that had more, and so cannot say of a value there that it is new."""
FEW_VALUES, MIN_ROWS_A_VALUE = 12, 3
"""Nor does it list more than a few names that seldom recur, since those may identify rows."""

_Result = TypeVar("_Result")


class Predictor:
    def __init__(self) -> None:
        self._learners: dict[str, Learner] = {}
        self._helpers: dict[str, Learner] = {}
        """For the background predicates that have been asked about."""
        self._decisions: dict[str, Decision] = {}
        self._targets: dict[str, Target] = {}
        self._background = Background()
        self._own_world = Background()
        self._seen: dict[str, set[Term]] = {}
        """Each column that was learned from, with its names as they were spelled there."""
        self._revision = object()
        """Replaced at each change, so that a table is aimed anew."""
        self._expected: tuple[object, TableSchema] | None = None
        """An edition and a concept, and what that expects of a table."""
        self._last_world = WorldCache()
        self._lock = PicklableLock()
        """Held while a learner is asked, since it may settle then. It is taken before a data set's."""

    @property
    def concepts(self) -> list[str]:
        return list(dict.fromkeys([*self._learners, *self._decisions]))

    @property
    def blocks(self) -> list[Block]:
        with self._lock:
            return [block for learner in self._learners.values() for block in learner.blocks]

    @property
    def rules(self) -> list[Rule]:
        """The learned rules."""
        with self._lock:
            return [rule for learner in self._learners.values() for rule in learner.rules]

    @property
    def decisions(self) -> list[Decision]:
        """The `predict` blocks. Each reads as `rules()`."""
        with self._lock:
            return [decision for concept in self.concepts for decision in self._decisions_of(concept)]

    @property
    def targets(self) -> Mapping[str, Target]:
        """The classes of each concept that is a table's column."""
        return dict(self._targets)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._background.vocabulary

    def classify(self, example: Example) -> Verdict:
        return self.classify_all([example])[0]

    def classify_all(self, data: Examples) -> list[Verdict]:
        """Every example's verdict, with its reason."""
        return list(self.classify_each(data))

    def classify_each(self, data: Examples) -> Iterator[Verdict]:
        """The same verdicts one by one, worked out in batches, so that they need not all fit in memory."""
        for part in self._each(data, lambda part: part):
            for start in range(0, len(part), MAX_VERDICTS_A_BATCH):
                with self._lock, np.errstate(over="ignore", invalid="ignore"), _lock_of(part):
                    verdicts = self._verdicts(part, slice(start, start + MAX_VERDICTS_A_BATCH))
                yield from verdicts

    def predict(self, data: Examples, *, typed: bool = True) -> NDArray[Any]:
        """Every example's prediction: the fast path. A data set is indexed once, on first use.

        A table model gives its target's values, and any other true or false. Classes are text, unless they were
        learned from numbers or Booleans in a data frame and are wanted so `typed`.
        """
        parts = self._each(data, self._typed_predictions if typed else self._predictions)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def labels(self, data: Examples, *, typed: bool = True) -> list[Term | None]:
        """Every example's own label, in the form of a prediction."""
        parts = self._each(data, lambda part: (self._labels(part), self._typed(part) if typed else {}))
        return [values.get(label, label) for labels, values in parts for label in labels]

    def unseen_values(self, data: Examples) -> Unseen:
        """How many rows have each pair of a tested column and a name that the model has never seen there."""
        return sum(self._each(data, lambda part: count_unseen(part.examples, self._names_known(part))), Unseen())

    def score(self, data: Examples) -> tuple[int, int]:
        """How many labelled examples of its concepts the data has, and how many of them it predicts wrongly."""
        wrong = np.concatenate(self._each(data, self._mistakes))
        return len(wrong), int(wrong.sum())

    def rmse(self, data: Examples) -> float | None:
        """The root mean squared error on the rows that have a number to predict, if there are any."""
        gaps = self._each(data, self._gaps)
        count = sum(map(len, gaps))
        return float(np.hypot.reduce(np.concatenate([[0], *gaps]) / count**0.5)) if count else None

    def missing_links(self, data: Examples) -> list[str]:
        """The links and attributes that the model uses, and of which the data has no fact at all."""
        stated = set().union(*self._each(data, lambda part: {name for name, _ in self._index(part).signatures}))
        stated |= {
            PROCEDURE,
            COPY,
            *self.concepts,
            *self._background.functions,
            *(rule.name for rule in (*self._background.rules, *self.rules)),
        }
        used = (
            atom for name in self.concepts for atom in atoms(self._conditions(name)) if isinstance(atom, Link | Test)
        )
        return sorted({atom.name if isinstance(atom, Link) else atom.attribute for atom in used} - stated)

    def posed(self, data: Dataset) -> Dataset:
        """A graph under the model's names, and with a question for each individual if it has no examples."""
        if not data.vocabulary.iris:
            return data
        with self._lock, _lock_of(data):
            if data.compiled.get("posed for") is not self._revision:
                edition, vocabulary = self._last_world.agreed
                is_agreed = edition is self._revision and vocabulary is data.vocabulary
                if (posed := data if is_agreed else with_known_names(data, self.vocabulary, self.concepts)) is data:
                    self._last_world.agreed = self._revision, data.vocabulary
                if posed.background.aliases:
                    conditions = (condition for name in self.concepts for condition in self._conditions(name))
                    posed = with_canonical_individuals(posed, conditions, [*self.rules, *self._background.rules])
                posed = posed if posed.examples else with_every_individual(posed, self._classes())
                data.compiled.update({"posed for": self._revision, "posed": posed})
            found: Dataset = data.compiled["posed"]
        return found

    def _each(self, data: Examples, work: Callable[[Dataset], _Result]) -> list[_Result]:
        """The work's result for each part, with no other thread at the model or at that part's index."""
        # A caller's iterator may be slow, so it is read out of turn.
        data, results = as_dataset(data, self.vocabulary), []
        with self._lock, np.errstate(over="ignore", invalid="ignore"):  # or a huge weight would print a warning
            for part in self._parts(data):
                with _lock_of(part):
                    results.append(work(part))
        return results

    def _classes(self) -> list[str]:
        """The concepts that take one argument."""
        heads = [(block.concept, block.head) for block in self.blocks]
        heads += [(rule.name, rule.head) for rule in (*self.rules, *self._background.rules)]
        wider = {name for name, head in heads if len(head) != 1}
        return [concept for concept in self.concepts if concept not in wider]

    def _parts(self, data: Examples) -> list[Dataset]:
        """The data in order, with each table aimed at the model's target."""
        data = as_dataset(data)
        if not data.has_rows:
            return [with_canonical_examples(self.posed(data))]
        with self._lock, _lock_of(data):
            compiled = data.compiled.copy()  # another model may learn from the data meanwhile
            if compiled.get("edition") is self._revision:
                return list(compiled["parts"])
            parts = [dataset_of_table(self._conformed(it)) if isinstance(it, Table) else it for it in parts_of(data)]
            data.compiled.update(edition=self._revision, parts=parts)
            return list(parts)

    def _conformed(self, table: Table) -> Table:
        concept = self._concept_of(table)
        if concept is None:
            return table
        return fit_to_schema(table, self._expected_of(concept))

    def _expected_of(self, concept: str) -> TableSchema:
        if self._expected is None or self._expected[0] != (self._revision, concept):
            self._expected = (self._revision, concept), self._expectations(concept)
        return self._expected[1]

    def _expectations(self, concept: str) -> TableSchema:
        tested = mentioned_values(self._conditions(concept))
        for leaf in (leaf for decision in self._decisions_of(concept) for leaf in decision.outcomes):
            if isinstance(leaf.value, Formula):
                tested |= {addend.attribute: {0} for addend in leaf.value.addends if addend.attribute not in tested}
        needed = tested.keys() - {rule.name for rule in self._background.rules}
        seen = self._values_seen()
        values = seen | {name: named | seen.get(name, set()) for name, named in tested.items()}
        complete = {name for name, notation in self._value_lists(concept, tested).items() if not notation.more}
        return TableSchema(concept, self._target(concept), self.vocabulary, values, needed, complete)

    def _values_seen(self) -> dict[str, set[Term]]:
        """The names of each column, from the examples and from the lists of a saved model."""
        saved = {name: it.values for name, it in self.vocabulary.notations.items() if it.values}
        return self._seen | {name: {*values, *self._seen.get(name, ())} for name, values in saved.items()}

    def _value_lists(self, concept: str, tested: Mapping[str, set[Term]] | None = None) -> dict[str, Notation]:
        """For each column that is tested for a name, the names seen. Of very many, only those like the tested ones."""
        lists, seen, learner = {}, self._values_seen(), self._learners.get(concept)
        rows, is_nearest = (learner.count, learner.method == "nearest") if learner else (0, False)
        most = min(MAX_VALUES_LISTED, max(FEW_VALUES, rows // MIN_ROWS_A_VALUE))
        for name, named in (mentioned_values(self._conditions(concept)) if tested is None else tested).items():
            own = {value for value in named if isinstance(value, str)}
            values = {value for value in seen.get(name, ()) if isinstance(value, str)}
            if (own or is_nearest) and values and name not in self.vocabulary.listed:
                saved = self.vocabulary.notations.get(name, Notation())
                shown = values if len(values) <= max(most, len(saved.values)) else confusable(values, own)
                lists[name] = Notation(values=tuple(sorted(shown)), more=max(saved.more, len(values) - len(shown)))
        return lists

    def _names_known(self, data: Dataset) -> dict[str, set[Term]]:
        """For a table, all the names that the model knows in each column of which it has a whole list."""
        if not isinstance(table := data.examples, Table) or table.concept not in self.concepts:
            return {}
        expected = self._expected_of(table.concept)
        return {name: {*expected.values[name], *self.vocabulary.kinds} for name in sorted(expected.complete)}

    def _typed(self, data: Dataset) -> dict[Any, Any]:
        """Each class as the value that it was in the data frame that the model learned from, if that was no text."""
        typed: dict[Any, Any] = {}
        for concept in data.concepts:
            if concept in self._targets and (notation := self.vocabulary.notations.get(concept)) and notation.type:
                typed |= {name: notation.typed(name) for name in self._targets[concept].classes}
        return typed

    def _decisions_of(self, concept: str) -> list[Decision]:
        return [self._decisions[concept]] if concept in self._decisions else self._learners[concept].decisions

    def _gives_classes(self, concept: str) -> bool:
        """Whether its predictions come as a table's classes or numbers already."""
        is_learned = concept in self._targets and concept in self._learners
        return concept in self._decisions or (is_learned and self._learners[concept].gives_classes)

    def _concept_of(self, table: Table) -> str | None:
        concepts = [name for name in self.concepts if name in self._targets] or self.concepts
        if len(concepts) < 2:
            return next(iter(concepts), None)
        columns = [name for name in matched_names(table.cells, concepts).values() if name in concepts]
        if not columns:
            message = (
                f"the model defines {spell_list(concepts)}; give the table a column named after the one to predict"
            )
            raise InputError(message, start_of_table(table))
        return columns[-1]

    def _target(self, concept: str) -> Target | None:
        """A `predict` with no `target` statement has the classes of its leaves."""
        if concept in self._targets or concept not in self._decisions:
            return self._targets.get(concept)
        values = (leaf.value for leaf in self._decisions[concept].outcomes)
        return Target(concept, tuple(dict.fromkeys(value for value in values if isinstance(value, str))))

    def _conditions(self, concept: str) -> list[Condition]:
        """Those of its definition, and of the background rules that they lead to."""
        if concept in self._decisions:
            found = [condition for _, case in self._decisions[concept].walk() for condition in case.conditions]
        else:
            found = list(self._learners[concept].conditions)
        waiting = [rule for rule in self._background.rules if rule.name != concept]
        while waiting and not (used := set(predicates(found))).isdisjoint(rule.name for rule in waiting):
            found += [condition for rule in waiting if rule.name in used for condition in rule.body]
            waiting = [rule for rule in waiting if rule.name not in used]
        return found

    def _answering(self, concept: str) -> Learner:
        if concept in self._learners:
            return self._learners[concept]
        if concept not in self._helpers or self._helpers[concept].background is not self._background:
            self._helpers[concept] = learner_for("explain")(Start(concept, self._background))
        return self._helpers[concept]

    def _outcomes(self, concept: str) -> tuple[bool | str, bool | str]:
        """How false and true are said: false is the class that is not the positive one, or the first of several."""
        target = self._targets.get(concept)
        if target is None or target.positive is None:
            return False, True
        others = (name for name in target.classes if name != target.positive)
        return next(others, negated_class(target.positive)), target.positive

    def _verdicts(self, data: Dataset, batch: slice) -> list[Verdict]:
        # Rows on their own are quick to index. A world is indexed once, and asked about a batch at a time.
        if isinstance(data.examples, Table) and len(data) > MAX_VERDICTS_A_BATCH and not data.background.world:
            data, batch = replace(data, examples=data.examples[batch]), slice(None)
        index, in_batch = self._index(data), np.zeros(len(data), bool)
        in_batch[batch] = True
        found: dict[int, Verdict] = {}
        for concept, among in self._asked(data):
            among = in_batch if among is None else among & in_batch
            if concept in self._decisions:
                found |= decisions.verdicts(index, self._decisions[concept], among, self._targets.get(concept))
                continue
            verdicts = self._answering(concept).verdicts(index, among)
            if self._answering(concept).gives_classes:
                if concept not in self._targets:
                    verdicts = {at: replace(it, prediction=it.prediction in (YES, True)) for at, it in verdicts.items()}
            elif concept in self._targets:
                said = self._outcomes(concept)
                verdicts = {at: replace(it, prediction=said[bool(it.prediction)]) for at, it in verdicts.items()}
            found |= verdicts
        for at, remark in remarks_on_unseen(data.examples, self._names_known(data), in_batch).items():
            found[at] = replace(found[at], reason=f"{found[at].reason}; {remark}")
        if typed := self._typed(data):
            found = {at: replace(it, prediction=typed.get(it.prediction, it.prediction)) for at, it in found.items()}
        return [found[at] if at in found else _undefined(data.examples[at]) for at in range(len(data))[batch]]

    def _typed_predictions(self, data: Dataset) -> NDArray[Any]:
        predicted = self._predictions(data)
        if not (typed := self._typed(data)):
            return predicted
        is_uniform = len(data.concepts) == 1 and len(set(map(type, typed.values()))) == 1
        values = [typed.get(name, name) for name in predicted.tolist()]
        return np.array(values) if is_uniform else np.array(values, object)

    def _predictions(self, data: Dataset) -> NDArray[Any]:
        index = self._index(data)
        predicted: NDArray[Any] = np.zeros(len(data), bool)
        for concept, among in self._asked(data):
            if concept in self._decisions:
                values = decisions.outcomes(index, self._decisions[concept], among).predictions
            elif self._gives_classes(concept):
                values = self._learners[concept].outcomes(index, among)
            else:
                values = self._answering(concept).predictions(index, among)
                if concept in self._targets:
                    values = np.array(self._outcomes(concept), object)[values.astype(np.intp)]
            predicted = values if among is None else np.where(among, values, predicted)
        return predicted

    def _labels(self, data: Dataset) -> list[Term | None]:
        table = data.examples
        if not isinstance(table, Table):
            return [None if e.label is None else self._outcomes(e.concept)[e.label] for e in data.examples]
        if table.outcome is None or self._target(table.concept) is None:
            return [None if label == NO_LABEL else bool(label) for label in table.labels.tolist()]
        return [None if value is UNKNOWN else value for value in table.outcome.terms()]

    def _mistakes(self, data: Dataset) -> Mask:
        """For each labelled example of the model's concepts, whether it is predicted wrongly."""
        table = data.examples
        if not isinstance(table, Table):
            concepts = set(self.concepts)
            triples = zip(data.examples, self._labels(data), self._predictions(data).tolist(), strict=True)
            return np.array(
                [own != said for e, own, said in triples if e.concept in concepts and own is not None], bool
            )
        wrong: Mask = np.zeros(0, bool)
        is_two_sided = table.positive is not None and table.concept in self._learners
        if self._gives_classes(table.concept) and table.outcome is not None and not is_two_sided:
            wrong = (table.outcome.as_array() != self._predictions(data))[~table.outcome.unknown]
        elif table.concept in self._learners:
            labelled = table.labels != NO_LABEL
            wrong = (self._learners[table.concept].predictions(self._index(data), labelled) != table.labels)[labelled]
        return wrong

    def _gaps(self, data: Dataset) -> NDArray[Any]:
        """How far off the prediction is, for each row that has a number to predict."""
        if not (isinstance(table := data.examples, Table) and isinstance(table.outcome, Numeric)):
            return np.zeros(0)
        gaps: NDArray[Any] = (table.outcome.amounts - self._predictions(data))[~table.outcome.unknown]
        return gaps

    def _index(self, data: Dataset) -> Index:
        """The data's own facts, under the model's vocabulary and rules as well as its own."""
        rules = (*self._background.rules, *self._called_rules())
        known = Background(self.vocabulary, self._own_world.world, rules, self._background.functions)
        if data.compiled.get("for") != known:
            if lone := self._last_world.index(data.examples, data.background, known):
                return lone
            data.compiled.update({"for": known, "index": indexed(data.examples, data.background.joined(known))})
        index: Index = data.compiled["index"]
        return index

    def _called_rules(self) -> list[Rule]:
        """The learned definitions that a definition asks about: helpers, recursive ones, and earlier concepts."""
        if len(self._learners) == 1 and not self.rules:
            return []
        called = {name for learner in self._learners.values() for name in predicates(learner.conditions)}
        return [rule for learner in self._learners.values() for rule in learner.as_background if rule.name in called]

    def _asked(self, data: Dataset) -> Iterator[tuple[str, Mask | None]]:
        """Each of its concepts that the data has examples for, and which those are if not all."""
        defined = list(dict.fromkeys([*self.concepts, *(rule.name for rule in self._background.rules)]))
        concepts = [concept for concept in data.concepts if concept in defined]
        if data.concepts and defined and not concepts:
            example = data.examples[0]
            hint = did_you_mean(example.concept, defined) or f"; it defines {', '.join(defined)}"
            raise InputError(f"the model does not define '{example.concept}'{hint}", example.place)
        for concept in concepts:
            yield concept, None if len(data.concepts) == 1 else np.array([e.concept == concept for e in data.examples])


def _undefined(example: Example) -> Verdict:
    return Verdict("maybe", False, f"the model has no definition of {example.concept}")


def _lock_of(data: Dataset) -> PicklableLock:
    turns: PicklableLock = data.compiled.get("turns") or data.compiled.setdefault("turns", PicklableLock())
    return turns
