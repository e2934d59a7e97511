"""The concepts of a model, and the background that they share."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import takewhile

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition, predicates
from conceptlearn.core.decision import Decision, Target
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.rdf.target_class import without_target_class
from conceptlearn.hypotheses.base import Hypothesis
from conceptlearn.hypotheses.decision import WrittenDecision
from conceptlearn.matching.locks import PicklableLock
from conceptlearn.model.concept import ConceptModel


@dataclass(eq=False)
class Definitions:
    learned: dict[str, ConceptModel] = field(default_factory=dict)
    """The concepts that can go on learning, in the order in which they were first learned."""
    written: dict[str, WrittenDecision] = field(default_factory=dict)
    """The hand-written `predict` blocks, which cannot."""
    targets: dict[str, Target] = field(default_factory=dict)
    """The classes of each concept that is a table's column."""
    background: Background = field(default_factory=Background)
    own_world: Background = field(default_factory=Background)
    """The background of a hand-written model, whose facts hold wherever it is used."""
    revision: object = field(default_factory=object)
    """Replaced at each change, so that whatever was cached for the model is made again."""
    lock: PicklableLock = field(default_factory=PicklableLock)
    """Held while a hypothesis is asked for, since it may be fitted then. It is taken before a data set's lock."""

    def changed(self) -> None:
        self.revision = object()

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.learned, *self.written]))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.background.vocabulary

    def hypothesis(self, concept: str) -> Hypothesis:
        with self.lock:
            return self.written.get(concept) or self.learned[concept].hypothesis

    def refit(self) -> None:
        with self.lock:
            for concept in self.learned.values():
                concept.refit()

    @property
    def hypotheses(self) -> list[Hypothesis]:
        with self.lock:
            return [*(concept.hypothesis for concept in self.learned.values()), *self.written.values()]

    @property
    def blocks(self) -> list[Block]:
        return [block for it in self.hypotheses for block in it.statements.blocks]

    @property
    def rules(self) -> list[Rule]:
        return [rule for it in self.hypotheses for rule in it.statements.rules]

    @property
    def decisions(self) -> list[Decision]:
        return [decision for name in self.names for decision in self.hypothesis(name).statements.decisions]

    def target(self, concept: str) -> Target | None:
        """A `predict` with no `target` statement has the classes of its leaves."""
        if concept in self.targets or concept not in self.written:
            return self.targets.get(concept)
        values = (leaf.value for leaf in self.written[concept].decisions[0].outcomes)
        return Target(concept, tuple(dict.fromkeys(value for value in values if isinstance(value, str))))

    def conditions(self, concept: str) -> list[Condition]:
        """Those of the concept's hypothesis, and of the background rules that they lead to."""
        conditions = list(self.hypothesis(concept).conditions)
        waiting = [rule for rule in self.background.rules if rule.name != concept]
        while waiting and not (used := set(predicates(conditions))).isdisjoint(rule.name for rule in waiting):
            conditions += [condition for rule in waiting if rule.name in used for condition in rule.body]
            waiting = [rule for rule in waiting if rule.name not in used]
        return conditions

    @property
    def all_conditions(self) -> list[Condition]:
        return [condition for name in self.names for condition in self.conditions(name)]

    def background_for(self, concept: str, background: Background) -> Background:
        """With the concepts that were learned before this one as rules, and without a graph's class of its name."""
        if background.vocabulary.iris:
            background = without_target_class(background, concept)
        earlier = takewhile(lambda other: other.name != concept, self.learned.values())
        rules = [rule for other in earlier for rule in other.hypothesis.as_background]
        return replace(background, rules=(*background.rules, *rules)) if rules else background
