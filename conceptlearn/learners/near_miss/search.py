"""The search over all the examples: sequential covering finds descriptions, and marking makes blocks of them."""

from collections.abc import Sequence
from contextlib import suppress

from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import NoAnswer
from conceptlearn.learners.near_miss.crowds import with_exact_counts
from conceptlearn.learners.near_miss.marks import marked
from conceptlearn.learners.near_miss.most_specific import refuse_indiscernible
from conceptlearn.learners.near_miss.names import readable_names
from conceptlearn.learners.near_miss.revision import Revision
from conceptlearn.learners.near_miss.rote import is_better, memorized_attributes, without_attributes
from conceptlearn.learners.near_miss.sequential_covering import SequentialCovering
from conceptlearn.matching.coverage import cover_any
from conceptlearn.search.budget import Budget
from conceptlearn.search.refinement import RefinementOperator
from conceptlearn.search.training_set import TrainingSet


def searched_blocks(concept: str, training: TrainingSet, budget: Budget) -> list[Block]:
    """The definition that the examples give, whatever their order. A list of their own values is the last resort."""
    if not training.positive.any():
        return []
    blocks = _blocks(concept, training, budget)
    if (attributes := memorized_attributes(blocks, training)) and not budget.is_spent:
        with suppress(NoAnswer):
            others = _blocks(concept, without_attributes(training, attributes), budget)
            if is_better(others, blocks, training):
                return others
    return blocks


def _blocks(concept: str, training: TrainingSet, budget: Budget) -> list[Block]:
    refiner = RefinementOperator(training.index, training.positive)
    return [revision.block for revision in new_alternatives(concept, training, refiner, budget)]


def new_alternatives(
    concept: str, training: TrainingSet, refiner: RefinementOperator, budget: Budget, kept: Sequence[Block] = ()
) -> list[Revision]:
    """Blocks for the positives that the `kept` ones miss. The one that covers most is first."""
    refuse_indiscernible(training)
    missed = training.positive & ~cover_any(training.index, (block.whole for block in kept), possibly=True)
    descriptions = SequentialCovering(training, refiner, budget).covering(missed)
    revisions = []
    for description in sorted(descriptions, key=lambda it: -int(training.true_positives(it).sum())):
        revision = None if budget.is_spent else marked(training, refiner, concept, description)
        if revision is None:
            revision = Revision(Block(concept, description.head, ()))
            revision.require(*description.conditions)
        revision.block = with_exact_counts(revision.block)
        revisions.append(revision.renamed(readable_names(training, revision.block), training.vocabulary))
    return revisions
