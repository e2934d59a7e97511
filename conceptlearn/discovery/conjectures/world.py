"""The facts as one indexed world: the concepts that it starts with, and the extension of any other."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import has_value, link
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.example import Example, objects_of
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, Fact, Term, replaced, sort_key
from conceptlearn.discovery.conjectures.concepts import VARIABLES, Concept, X, given
from conceptlearn.formats.in_memory import parts_of
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.theory import Theory, user_name
from conceptlearn.matching.arrays import NO_INTS, Ints, distinct
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.executor import solutions
from conceptlearn.matching.planner import plans
from conceptlearn.matching.relation import WORLD, Relation

MAX_EXAMPLES = 5_000
MAX_PLACES = 4
MAX_VALUES = 12
"""An attribute with more values than this is a measure or a name, and gives no concepts."""


class World:
    def __init__(self, data: Dataset) -> None:
        self.notes: list[str] = []
        self.measures: list[str] = []
        self.background = self._merged(data)
        self.index = indexed([], self.background)
        self.theory = Theory(self.background)
        derived = {one for one in self.theory.rules.keys() - self.theory.on_request if one[0] == user_name(one[0])}
        kinds = {(kind, 1) for kind in self.background.vocabulary.children}
        signatures = sorted({*self.index.stated_signatures, *derived, *kinds})
        self._names = {name for name, _ in signatures}
        for signature in derived:
            self.index.relation(*signature)  # rules may make new terms, which need room below the radix
        self._radix = len(self.index.symbols) + 1
        self.given = [concept for signature in signatures for concept in self._given(*signature)]
        self.things = np.unique(np.concatenate([NO_INTS, *(column for one in self.given for column in one.columns)]))

    def _merged(self, data: Dataset) -> Background:
        """Each scene and row joins the world, under names of its own."""
        background, examples = data.background, list[Example]()
        stride = max(1, -(-len(data) // MAX_EXAMPLES))
        if stride > 1:
            self.notes.append(f"Only one example in {stride} was used, since the limit is {MAX_EXAMPLES:,}.")
        for part in parts_of(data):
            if isinstance(part, Table):
                part = part.aimed("", None, None)
                background = background.joined(part.background)
            examples += part[::stride] if isinstance(part, Table) else part.examples[::stride]
        facts, uses = list(background.world), Counter[str]()
        for example in examples:
            uses[example.name] += 1
            name = example.name + (f" #{uses[example.name]}" if uses[example.name] > 1 else "")
            own = {thing for fact in example.facts for thing in objects_of(fact, background.vocabulary.attributes)}
            names: dict[Term, Term] = {thing: f"{thing} of {name}" for thing in own - background.names}
            names[IT] = name
            facts += (Fact(fact.link, tuple(replaced(arg, names) for arg in fact.args)) for fact in example.facts)
        return replace(background, world=tuple(facts))

    def _given(self, name: str, arity: int) -> Iterator[Concept]:
        index = self.index
        if arity == 2 and name in index.vocabulary.attributes:
            values = np.unique(index.relation(name, 2, False).columns[1])
            if not index.is_object.mask.take(values, mode="clip").any():
                if len(values) > MAX_VALUES:
                    self.measures.append(name)
                    return
                for value in sorted(index.terms(values), key=sort_key):
                    yield self.extended(given(f"{name}_{value}", has_value(X, name, value)))
                return
        if arity > MAX_PLACES or self._radix**arity >= 2**63:
            self.notes.append(f"'{name}' was left out, since a link of {arity} places is past the limit.")
        elif arity:
            yield self.extended(given(name, link(name, *VARIABLES[:arity])))

    def extended(self, concept: Concept) -> Concept:
        """The concept with the cases that the matcher finds, under a name that nothing else has."""
        cases = self._cases(concept, False)
        possible = np.union1d(cases, self._cases(concept, True)) if self.index.has_unknowns else cases
        name = concept.name
        while concept.origin != "given" and name in self._names:
            name += "_"
        self._names.add(name)
        rule = replace(concept.rule, name=name)
        concept = replace(concept, rule=rule, radix=self._radix, cases=cases, possible=possible)
        if concept.origin == "counted":
            self.index.assume(name, 1, Relation(np.full(len(cases), WORLD), [cases], self.index.private))
        return concept

    def _cases(self, concept: Concept, possibly: bool) -> Ints:
        start, rule = Bindings.start(np.zeros(1, np.int64), {}), concept.rule
        chosen, shape = rule.description.variables, (self._radix,) * concept.arity
        head = chosen[: concept.arity]
        found = (
            np.ravel_multi_index([part[variable] for variable in head], shape)
            for steps in plans(self.index, rule.body, (), chosen, possibly, needed=head)
            for part in solutions(steps, start, head)
        )
        return distinct(np.concatenate([NO_INTS, *found]))

    def terms(self, cases: Ints, arity: int) -> tuple[tuple[Term, ...], ...]:
        """The cases as tuples of terms, in order."""
        rows = zip(*map(self.index.terms, np.unravel_index(cases, (self._radix,) * arity)), strict=True)
        return tuple(sorted(rows, key=lambda row: [*map(sort_key, row)]))
