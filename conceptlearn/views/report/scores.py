"""A definition's parts (blocks, rules or leaves), each with the examples that it decides and those it gets wrong."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Decision, Path
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.terms import Term
from conceptlearn.formats.spellings import matched_names
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.matching import decisions, verdicts
from conceptlearn.matching.arrays import Floats, Mask
from conceptlearn.matching.index import Index
from conceptlearn.model import Model

MAX_PARTS = 200
MAX_MISTAKES = 8
"""Listed for each part."""


class Mistake(NamedTuple):
    example: Example
    label: Term | None
    prediction: Term
    gap: float


@dataclass
class PartScore:
    """Of so many `examples`, those that are `wrong`, and the worst `mistakes`: the first, or the furthest off."""

    examples: int = 0
    wrong: int = 0
    distance: float = 0
    mistakes: list[Mistake] = field(default_factory=list)

    @property
    def rmse(self) -> float:
        return self.distance / sqrt(self.examples or 1)


class Scores(NamedTuple):
    """`rest` are the examples that no listed part decides. `decision` is the one whose leaves are the parts."""

    parts: list[tuple[Block | Rule | Path, PartScore]]
    unlisted: int
    whole: PartScore
    rest: PartScore
    decision: Decision | None
    is_numeric: bool


def scores_of(model: Model, concept: str, data: Dataset) -> Scores:
    statements, target = model.definitions.hypothesis(concept).statements, model.targets.get(concept)
    # A forest decides by a vote, so no one leaf is right or wrong.
    decision = statements.decisions[0] if len(statements.decisions) == 1 else None
    found: list[Block | Rule | Path] = [*statements.blocks, *statements.rules, *(decision.rules() if decision else ())]
    is_numeric = target is not None and not target.classes
    is_numeric |= decision is not None and not isinstance(decision.outcomes[0].value, str)
    parts = [(part, PartScore()) for part in found[:MAX_PARTS]]
    scores = Scores(parts, len(found) - len(parts), PartScore(), PartScore(), decision, is_numeric)
    for some in model.predictor.parts(data) if len(data) else ():
        if concept not in some.concepts:
            continue
        marks = _Marks(model, concept, some, is_numeric)
        rest = marks.labelled.copy()
        for (_, tally), met in zip(
            parts, _decided(scores, concept, model.predictor.index(some), marks.labelled), strict=False
        ):
            marks.add_to(tally, met)
            rest &= ~met
        marks.add_to(scores.whole, marks.labelled)
        marks.add_to(scores.rest, rest)
    return scores


def _decided(scores: Scores, concept: str, index: Index, among: Mask) -> Iterator[Mask]:
    """The examples that each part decides. A helper's rule decides none by itself."""
    if scores.decision:
        leaves = decisions.outcomes(index, scores.decision, among).leaves
        yield from (leaves == at for at in range(len(scores.parts)))
    for part, _ in scores.parts:
        if isinstance(part, Block):
            yield verdicts.predictions(index, [part], among) & among
        elif isinstance(part, Rule):
            yield derived_by(index, [part] if part.name == concept else [], among) & among


class _Marks:
    """How far off the model is on each example: by so much for a number, else by 0 or 1."""

    def __init__(self, model: Model, concept: str, data: Dataset, is_numeric: bool) -> None:
        self._examples, self._labels = data.examples, model.labels(data, typed=False)
        self._model = model
        self._said = model.predict(data, typed=False).tolist()
        self.labelled: Mask = np.array([label is not None for label in self._labels], bool)
        if len(data.concepts) > 1:
            self.labelled &= np.array([example.concept == concept for example in data], bool)
        positive = (
            data.examples.positive
            if isinstance(data.examples, Table) and concept in model.definitions.learned
            else None
        )
        own, said = (np.array(values, object)[self.labelled] for values in (self._labels, self._said))
        self._gaps: Floats = np.zeros(len(data))
        if is_numeric:
            self._gaps[self.labelled] = abs(own - said)
        elif positive is not None and concept in model.targets:
            self._gaps[self.labelled] = (own == positive) != (said == positive)
        else:
            self._gaps[self.labelled] = own != said

    def add_to(self, tally: PartScore, met: Mask) -> None:
        wrong = np.flatnonzero(met & (self._gaps > 0))
        tally.examples += int(met.sum())
        tally.wrong += len(wrong)
        tally.distance = hypot(tally.distance, np.hypot.reduce(self._gaps[wrong], initial=0))
        worst = wrong[np.argsort(-self._gaps[wrong], kind="stable")[:MAX_MISTAKES]].tolist()
        new = [Mistake(self._shown(at), self._labels[at], self._said[at], self._gaps[at]) for at in worst]
        tally.mistakes = sorted(tally.mistakes + new, key=lambda mistake: -mistake.gap)[:MAX_MISTAKES]

    def _shown(self, at: int) -> Example:
        """The example without what the model ignores, and a row without the columns that it was not learned from."""
        example, model = self._examples[at], self._model
        links = {fact.link for fact in example.facts}
        if example.origin and example.concept in model.definitions.learned and example.concept in model.targets:
            links &= model.vocabulary.attributes.keys()
        links -= set(matched_names(model.schema.ignored, links).values())
        return replace(example, facts=tuple(fact for fact in example.facts if fact.link in links))
