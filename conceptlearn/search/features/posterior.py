"""The quantified definitions that fit a few examples, with their weights.

This is a version space with a preference for simplicity: Bayesian concept learning with a grammar as the prior
(Goodman, Tenenbaum, Feldman and Griffiths 2008). A hypothesis is known by its place in order of weight.
"""

from collections.abc import Mapping, Sequence
from math import comb, log2

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import OneOf
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Variable
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.search.budget import Budget
from conceptlearn.search.features.enumerator import Enumerator
from conceptlearn.search.features.joins import Evidence, good_joins
from conceptlearn.search.features.levels import packed
from conceptlearn.search.features.phrases import Bound, Names, SentencePhrase
from conceptlearn.search.features.tuning import TUNING
from conceptlearn.search.features.universe import Universe
from conceptlearn.search.variations import Variations

_CERTAIN = 60
"""A lead of so many bits leaves no weight to the other side."""
_FORBIDDING = 1000
"""The price of an error where every label is trusted."""


class Posterior:
    """There are at most `MAX_EXAMPLES` examples. With no `error_price`, every label is trusted.

    Hypotheses that agree on the examples are told apart on the `unlabelled` scenes, which are by default made up.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        background: Background,
        error_price: int | None,
        budget: Budget,
        unlabelled: Sequence[Example] = (),
    ) -> None:
        self.concept, self.budget = examples[0].concept, budget
        self.head = tuple(Variable(name) for name in _head_names(len(examples[0].args)))
        size = int(np.clip(room_for(examples) - len(examples), len(examples) // 2, TUNING.variations))
        variations = unlabelled or Variations(examples, background.vocabulary).made(size, TUNING.max_changes)
        self.universe = Universe(
            indexed([*examples, *variations], background, self.concept), len(examples), self.concept
        )
        factor = np.clip(self.universe.is_shown.sum() / TUNING.few_objects, 1, TUNING.max_work_factor)
        factor *= max(1, len(unlabelled) / TUNING.variations)
        self.enumerator = Enumerator(self.universe, budget.scaled(int(TUNING.work * factor)))
        self.labels = np.array([example.label for example in examples], bool)
        positives, negatives = packed(np.column_stack([self.labels, ~self.labels]))[:, 0]
        self.evidence = Evidence(positives, negatives, error_price or _FORBIDDING)

    def search(self, to_beat: float) -> None:
        """It stops once no further sentence could rival the best hypothesis, or one that costs `to_beat`."""
        first = self.enumerator
        self._enumerators, to_beat = [first], self._enumerate(first, to_beat)
        if first.reach < min(to_beat, TUNING.max_cost) and self.universe.attributes:
            # Tests on attributes take most of the work, so kinds and links alone reach much further.
            second = Enumerator(self.universe.without_attributes(), int(first.max_work * TUNING.structure_share))
            self._enumerators.append(second)
            to_beat = self._enumerate(second, to_beat)
        costs, truths = (
            np.concatenate(it) for it in zip(*((it.costs, it.truths) for it in self._enumerators), strict=True)
        )
        self.joins = good_joins(costs, truths, self.evidence)
        self._shortest = min([to_beat, *self.joins.scores[:1]])

    def _enumerate(self, enumerator: Enumerator, to_beat: float) -> float:
        while enumerator.reach < min(to_beat + TUNING.margin, TUNING.max_cost):
            if enumerator.is_spent or self.budget.is_spent:
                break
            enumerator.deepen()
            scores = enumerator.costs + self.evidence.surprise(enumerator.truths)
            to_beat = min(to_beat, scores.min()) if len(scores) else to_beat
        return to_beat

    def _phrase(self, sentence: int) -> SentencePhrase:
        first, last = self._enumerators[0], self._enumerators[-1]
        return first.phrase(sentence) if sentence < len(first.costs) else last.phrase(sentence - len(first.costs))

    def __len__(self) -> int:
        return len(self.joins.scores)

    def errors(self, at: int) -> int:
        truths = self.joins.truths[at]
        return int(self.evidence.missed(truths) + self.evidence.admitted(truths))

    def share_of(self, length: float) -> float:
        """The weight that one more hypothesis, of this length, would have beside all of these.

        A list of the labels competes too. It stands for the concepts that no search has found.
        """
        lengths = self.joins.scores.astype(float)
        if len(self.labels) >= TUNING.enough_for_luck:
            lengths = np.append(lengths, label_bits(self.labels) + TUNING.lucky_bits)
        leads = (length - lengths) / self._temperature(TUNING.trusted_length)
        return float(1 / (1 + np.exp2(leads.clip(max=_CERTAIN)).sum()))

    def _temperature(self, trusted_length: float) -> float:
        """Most of a long definition's rivals are beyond the search's reach, so those that were found stand for them."""
        return float(np.clip(self._shortest / trusted_length, 1, TUNING.max_temperature))

    @property
    def _weights(self) -> Floats:
        vouched_for = max(TUNING.trusted_share * label_bits(self.labels), TUNING.least_trusted_length)
        temperature = self._temperature(min(vouched_for, TUNING.trusted_length))
        if may_be_luck(self._shortest, self.labels):
            temperature = TUNING.lucky_temperature
        return np.asarray(np.exp2((self.joins.scores[0] - self.joins.scores) / temperature))

    def sample(self) -> dict[int, float]:
        """A few hypotheses that stand for all, each with its share of the weight."""
        places, times = np.unique(systematic_sample(self._weights, TUNING.rivals), return_counts=True)
        return dict(zip(places.tolist(), (times / TUNING.rivals).tolist(), strict=True))

    def votes(self, temperature: float, size: int) -> tuple[Mask, Floats]:
        """What each of a sample of hypotheses says of each unlabelled scene, and its share of the weight."""
        weights = np.exp2((self.joins.scores[0] - self.joins.scores) / temperature)
        places, times = np.unique(systematic_sample(weights, size), return_counts=True)
        truths = np.unpackbits(self.joins.truths[places].view(np.uint8), axis=1, bitorder="little")
        return truths[:, len(self.labels) : self.universe.index.size].astype(bool), times / size

    def block(self, at: int, moved: Mapping[int, Bound] = {}) -> Block:
        return self._spelled(at, Names(self.head, moved))

    def bounds(self, at: int) -> list[Bound]:
        self._spelled(at, names := Names(self.head))
        return names.bounds

    def _spelled(self, at: int, names: Names) -> Block:
        parts = tuple(self._phrase(sentence)(names) for sentence in self.joins.sentences(at))
        conditions = [OneOf(parts)] if self.joins.is_disjunction[at] else [it for part in parts for it in part]
        return Block(self.concept, self.head, tuple(Line(Mark.MUST, it) for it in dict.fromkeys(conditions)))


def room_for(examples: Sequence[Example]) -> float:
    """How many scenes of their size the enumerator works on with ease."""
    objects = np.mean([len({fact.args[:1] for fact in example.facts}) for example in examples])
    return float(TUNING.max_objects / (objects + 1))


def label_bits(labels: Mask) -> float:
    """What it would take just to list which examples are positive."""
    return log2(comb(len(labels), int(labels.sum())))


def may_be_luck(length: float, labels: Mask) -> bool:
    """Whether a definition is so long that one like it would fit any labels."""
    return len(labels) >= TUNING.enough_for_luck and length >= max(
        label_bits(labels) + TUNING.lucky_bits, TUNING.least_lucky_length
    )


def systematic_sample(weights: Floats, size: int) -> Ints:
    """Places in proportion to their weights, at equal steps along the weights' running total (Kitagawa 1996).

    >>> systematic_sample(np.array([6.0, 1, 1]), 4).tolist()
    [0, 0, 0, 1]
    """
    totals = weights.cumsum()
    return np.asarray(totals.searchsorted((np.arange(size) + 1 / 2) * totals[-1] / size))


def _head_names(arity: int) -> Sequence[str]:
    return "abcde"[:arity] if arity <= len("abcde") else [f"a{n}" for n in range(1, arity + 1)]
