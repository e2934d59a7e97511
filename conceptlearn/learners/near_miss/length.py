"""The description length of Winston's definition, on the scale of the quantified ones.

Winston's learner picks its conditions from what the positives have in common, so it names a kind or a link among those
that they all have. Where a teacher varies one scene, that scene gives the whole structure, which then costs nothing.
"""

from collections.abc import Sequence

from conceptlearn.core.conditions import Condition, Kind, Link, atoms
from conceptlearn.core.definitions import Block
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.search.features.description_length import Choices, description_length
from conceptlearn.search.features.prices import PRICES
from conceptlearn.search.features.tuning import TUNING
from conceptlearn.search.features.universe import Universe
from conceptlearn.search.training_set import TrainingSet


def winstons_length(blocks: Sequence[Block], training: TrainingSet, universe: Universe) -> int:
    """A single block's `usually` lines are free, since it is no coincidence that all the positives meet them."""
    positives = [example for example in training.examples if example.label]
    vocabulary, choices = training.vocabulary, Choices(len(universe.kinds), len(universe.links))
    if len(blocks) == 1:
        common = set.intersection(*(_names(example, vocabulary) for example in positives))
        choices = Choices(len(common & universe.kinds.keys()), len(common & universe.links.keys()))
    total = PRICES.either * (len(blocks) - 1)
    for block in blocks:
        conditions = block.expected.conditions
        # The `usually` lines of an alternative that covers a few positives would hold all their links.
        if _is_one_scene(block.whole if len(blocks) == 1 else block.required, positives, vocabulary):
            conditions = tuple(it for it in conditions if not _is_structure(it, training))
        total += PRICES.quantifier + description_length(conditions, universe, choices)
    return total


def _names(example: Example, vocabulary: Vocabulary) -> set[str]:
    return {str(name) for fact in example.facts for name in vocabulary.above(fact.link)}


def _is_one_scene(description: Description, positives: Sequence[Example], vocabulary: Vocabulary) -> bool:
    """Whether there is one positive, or the description has most of the positives' links."""
    count = sum(_is_link(condition, vocabulary) for condition in description.conditions)
    own = [_link_count(example, vocabulary) for example in positives]
    return len(own) == 1 or count > TUNING.one_scene_share * sum(own) / len(own)


def _link_count(example: Example, vocabulary: Vocabulary) -> int:
    links = (fact for fact in example.facts if len(fact.args) > 1 and fact.link not in vocabulary.attributes)
    return len({(name, frozenset(args) if name in vocabulary.symmetric else args) for name, args in links})


def _is_structure(condition: Condition, training: TrainingSet) -> bool:
    """Whether it speaks of a link, or of a concept that was learned earlier and so stands for links."""
    return any(
        all(training.index.is_derived(kind, 1) for kind in atom.kinds)
        if isinstance(atom, Kind)
        else _is_link(atom, training.vocabulary)
        for atom in atoms([condition])
    )


def _is_link(condition: Condition, vocabulary: Vocabulary) -> bool:
    return isinstance(condition, Link) and condition.name not in vocabulary.attributes
