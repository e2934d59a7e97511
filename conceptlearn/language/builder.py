"""Statements to examples and a data set."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Decision, Target
from conceptlearn.core.definitions import Block, Rival, Rule
from conceptlearn.core.errors import Problem
from conceptlearn.core.example import Example
from conceptlearn.core.saved_model import SavedModel
from conceptlearn.core.terms import IT, Fact, Term
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.core.weights import Weights
from conceptlearn.language import likeness
from conceptlearn.language.declarations import Declarations
from conceptlearn.language.page import Page
from conceptlearn.language.statements import (
    DecisionStatement,
    DefinitionStatement,
    ExampleKey,
    ExampleStatement,
    Facts,
    Format,
    Learned,
    Removal,
    SkippedStatement,
    Statement,
    TargetDeclaration,
    WeightsStatement,
    Without,
)
from conceptlearn.language.tokens import shortened, shown
from conceptlearn.language.values import Values, resolved_decision, resolved_weights, suggestion


class Builder:
    """Takes statements one at a time, and reports what is wrong with each to its page.

    A statement is checked against those before it, and an example gets the background as it stands.
    The builder keeps only the examples that a later `like` could name, and of those the latest `max_originals`.
    """

    def __init__(
        self, known: Vocabulary | None = None, start: Background | None = None, max_originals: int | None = None
    ) -> None:
        self._latest = start or Background(known or Vocabulary())
        self._has_built, self._max_originals = start is not None, max_originals
        vocabulary = self._latest.vocabulary
        self._declarations = Declarations(known.joined(vocabulary) if known and start else vocabulary)
        self._world = dict.fromkeys(self._latest.world)
        self._rules = dict.fromkeys(self._latest.rules)
        self._blocks: dict[Block, None] = {}
        self._given: dict[Block, None] = {}
        self._rivals: dict[Rival, None] = {}
        self._first_blocks: dict[str, Block] = {}
        self._methods: dict[str, str] = {}
        self._settings: dict[str, dict[str, Term]] = {}
        self._learned: list[Rule] = []
        self._targets: dict[str, Target] = {}
        self._decisions: list[Decision] = []
        self._weights: list[Weights] = []
        self._format: int | None = None
        self._originals: OrderedDict[ExampleKey, Example] = OrderedDict()
        # What an error has left in doubt, about which no second error is reported.
        self._skipped_names: set[Term] = set()
        self._incomplete: set[ExampleKey] = set()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self._declarations.vocabulary()

    @cached_property
    def background(self) -> Background:
        """The same object for as long as statements only repeat what is known."""
        latest = self._latest
        has_grown = len(self._world) > len(latest.world) or len(self._rules) > len(latest.rules)
        if has_grown or self.vocabulary != latest.vocabulary or not self._has_built:
            self._latest = replace(latest, vocabulary=self.vocabulary, world=(*self._world,), rules=(*self._rules,))
        self._has_built = True
        return self._latest

    @cached_property
    def _values(self) -> Values:
        return Values(self.vocabulary, self._skipped_names)

    def add(self, statement: Statement, page: Page) -> Example | None:
        """Takes the statement in, and gives the example if it is one."""
        match statement:
            case ExampleStatement():
                return self._example(statement, page)
            case Facts():
                self._add_to_world(statement, page)
            case DefinitionStatement():
                self._define(statement, page)
            case DecisionStatement(decision):
                known = self._targets.get(decision.target)
                self._decisions.append(resolved_decision(statement, known, self._values, page))
            case WeightsStatement(weights):
                known = self._targets.get(weights.target)
                self._weights.append(resolved_weights(statement, known, self._values, page))
            case TargetDeclaration(target, at):
                if (first := self._targets.setdefault(target.column, target)) != target:
                    page.error(at, f"{shown(target.column)} is already declared as '{shortened(str(first))}'")
            case Removal() | Without():
                _refuse_removal(statement, page)
            case Format(version):
                self._format = version
            case Learned():
                self._note_method(statement, page)
            case SkippedStatement(names):
                self._skipped_names |= names
            case _:
                self._declarations.add(statement, page)
                self._outdate("vocabulary", "_values", "background")
        return None

    def dataset(
        self, examples: Iterable[Example], files: Iterable[str] = (), warnings: Iterable[Problem] = ()
    ) -> Dataset:
        saved = SavedModel(
            self._format,
            methods=dict(self._methods),
            settings=self._settings,
            targets=dict(self._targets),
            blocks=tuple(self._blocks),
            given=tuple(self._given),
            learned=tuple(self._learned),
            decisions=tuple(self._decisions),
            weights=tuple(self._weights),
            rivals=tuple(self._rivals),
        )
        return Dataset(tuple(examples), self.background, saved, tuple(files), tuple(warnings))

    def _outdate(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)

    def _note_method(self, written: Learned, page: Page) -> None:
        concept = written.concept
        if (earlier := self._methods.setdefault(concept, written.method)) != written.method:
            page.error(written.at, f"{shown(concept)} is already said to be learned by {shown(earlier)}")
            return
        for (name, at), value in written.settings:
            if (first := self._settings.setdefault(concept, {}).setdefault(name, value)) != value:
                page.error(at, f"the setting {shown(name)} of {shown(concept)} is already {shown(first)}")

    def _add_to_world(self, written: Facts, page: Page) -> None:
        if written.spots and written.facts[0].args[:1] == (IT,):
            page.error(written.spots[0].link, "outside an example, a fact must name its object")
        self._world.update(dict.fromkeys(self._values.facts(written, page)))
        self._outdate("background")

    def _define(self, written: DefinitionStatement, page: Page) -> None:
        defined = self._values.definition(written, page)
        if isinstance(defined, Rule):
            if written.is_learned:
                self._learned.append(defined)
            else:
                self._rules.setdefault(defined)
                self._outdate("background")
            return
        first = self._first_blocks.setdefault(defined.concept, defined)
        if len(first.head) != len(defined.head):
            counts = f"{len(defined.head)} here, but {len(first.head)} at {first.place}"
            page.error(written.at, f"the blocks of {shown(first.concept)} differ in arguments: {counts}")
        for at in written.notes.absent_links if self._format is None else ():
            page.warn(at, "an absent link is never 'usually'; did you mean 'must not'?")
        if written.rival_weight is not None:
            self._rivals.setdefault(Rival(written.rival_weight, defined))
        else:
            (self._given if written.is_given else self._blocks).setdefault(defined)

    def _example(self, written: ExampleStatement, page: Page) -> Example:
        facts: list[Fact] = []
        removals: list[Removal | Without] = []
        for change in written.changes:
            if isinstance(change, Facts):
                facts += self._values.facts(change, page)
            elif written.like is None:
                _refuse_removal(change, page)
            else:
                removals.append(self._resolved(change, page))
        args, is_incomplete = written.args, written.has_gaps
        if written.like is not None:
            original = self._original(*written.like, page)
            inherits_gaps = original is None or written.like[0] in self._incomplete
            is_incomplete |= inherits_gaps
            if original is not None:
                if removals and not inherits_gaps:
                    self._check_removals(original, removals, page)
                facts = likeness.changed(original.facts, facts, removals, self.vocabulary)
                args = original.args if args is None else args
        name = written.own_name.name if written.own_name else None
        concept, scene, place = written.concept.name, tuple(dict.fromkeys(facts)), page.place(written.at)
        example = Example(concept, written.label, scene, args or (), name, self.background, place)
        self.remember(example, is_incomplete)
        return example

    def remember(self, example: Example, is_incomplete: bool = False) -> None:
        """Keeps the example for a later `like`, if it can be named."""
        if example.own_name is None and not example.args:
            return
        key = Fact(example.concept, example.args) if example.own_name is None else example.own_name
        self._originals[key] = example
        self._originals.move_to_end(key)
        (self._incomplete.add if is_incomplete else self._incomplete.discard)(key)
        if self._max_originals is not None and len(self._originals) > self._max_originals:
            self._originals.popitem(last=False)

    def _resolved(self, removal: Removal | Without, page: Page) -> Removal | Without:
        if isinstance(removal, Without):
            return removal
        errors_before = len(page.errors)
        facts = self._values.facts(removal.removed, page)
        is_sound = len(page.errors) == errors_before
        return removal._replace(removed=removal.removed._replace(facts=facts) if is_sound else Facts([]))

    def _check_removals(self, original: Example, removals: list[Removal | Without], page: Page) -> None:
        lacking = likeness.lacking(original.facts, original.name, removals, self.vocabulary)
        while not page.is_hopeless and (found := next(lacking, None)):
            page.error(*found)

    def _original(self, key: ExampleKey, at: int, page: Page) -> Example | None:
        original = self._originals.get(key)
        word = key if isinstance(key, str) else key.link
        if original is None and word not in self._skipped_names and not page.is_hopeless:
            hint = suggestion(str(key), map(str, reversed(self._originals)))
            if len(self._originals) == self._max_originals:
                hint = f"; a stream remembers only the latest {self._max_originals:,} names"
            page.error(at, f"no earlier example is called {shown(str(key))}{hint}")
        return original


def _refuse_removal(removal: Removal | Without, page: Page) -> None:
    word = "without" if isinstance(removal, Without) else "not"
    reason = "what is not stated is false already"
    page.error(removal.at, f"'{word}' belongs only in an example that is 'like' another; {reason}")
