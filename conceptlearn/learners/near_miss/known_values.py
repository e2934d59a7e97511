"""Preferring a known value to an unknown one, where either could play a part.

An unknown meets any bound, so the search fits its bounds to the other positives. But a patient with one reading of
38.0 and one that is unknown is better explained by the 38.0, if the negatives allow it.
"""

from bisect import bisect_left
from dataclasses import replace

from conceptlearn.core.conditions import Compared, Test
from conceptlearn.core.description import Description
from conceptlearn.core.terms import magnitude, sort_key
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.search.bounds import bounds_of, ordered_values
from conceptlearn.search.node import SearchNode
from conceptlearn.search.training_set import TrainingSet


def with_known_values(training: TrainingSet, node: SearchNode) -> SearchNode:
    """A node of positives, with each bound moved out as far as makes more of them certain."""
    steps, positives = list(node.steps), training.only(*node.covered.tolist())
    if not (positives & training.vague).any():
        return node
    for at, step in enumerate(steps):
        match step.conditions:
            case [Test(allowed=Compared()) as test]:
                description = replace(node, steps=tuple(steps)).description
                steps[at] = replace(step, conditions=(_moved_out(training, description, test, positives),))
    return node if tuple(steps) == node.steps else node.rebuilt(steps, positives)


def _moved_out(training: TrainingSet, description: Description, test: Test, positives: Mask) -> Test:
    index, others = training.index, [it for it in description.conditions if it != test]
    if len(bounds := bounds_of(test, training.vocabulary)) != 1:
        return test
    (bound,), stated = bounds, index.terms(index.relation(test.attribute, 2).values[0])
    values = ordered_values(test.attribute, training.vocabulary) or sorted(filter(magnitude, stated), key=sort_key)
    beyond = [it for it in values if not bound.allows(it) and bound.at(it).allows(bound.value)]
    wider = [test, *(replace(test, allowed=Compared(bound.sign, it)) for it in beyond[:: -1 if bound.is_lower else 1])]

    def lets_in_a_negative(instead: Test) -> bool:
        return bool(training.false_positives(description.keeping([*others, instead])).any())

    def certain(instead: Test) -> int:
        return int(cover(index, description.keeping([*others, instead]), among=positives).sum())

    safe = wider[: bisect_left(wider, True, lo=1, key=lets_in_a_negative)]
    return safe[bisect_left(safe, certain(safe[-1]), key=certain)]
