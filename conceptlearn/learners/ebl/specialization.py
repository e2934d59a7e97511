"""Specializing rules that cover negatives, with the inductive operators."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Not
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.learners.base import name_and_place
from conceptlearn.learners.ebl.particulars import particulars
from conceptlearn.learners.near_miss.most_specific import refuse_indiscernible
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.search.beam import Beam, Goal
from conceptlearn.search.budget import Budget
from conceptlearn.search.node import SearchNode
from conceptlearn.search.operators import without_implied
from conceptlearn.search.refinement import RefinementOperator
from conceptlearn.search.trace import Step
from conceptlearn.search.training_set import TrainingSet
from conceptlearn.search.variable_names import lettered

_WIDTH = 8


def specialized(
    rules: Sequence[Rule], examples: Sequence[Example], background: Background, budget: Budget
) -> tuple[list[Rule], list[Step]]:
    """Each rule as it is or, if it covers a negative, as narrower rules that keep its positives."""
    training = TrainingSet(examples, background)
    refuse_indiscernible(training)
    refiner = RefinementOperator(training.index, training.positive, counting=True)
    found: list[Rule] = []
    steps = []
    for rule in rules:
        wrong = cover(training.index, rule.description, among=training.negative)
        if not wrong.any():
            found.append(rule)
            continue
        negative = training.examples[int(wrong.argmax())]
        positives = cover(training.index, rule.description, among=training.positive)
        if positives.any():
            narrower = list(_narrower(rule, training, refiner, positives, wrong, budget))
        else:
            narrower = [_with_exceptions(rule, training, background)]
        found += narrower
        steps += [Step("add-link", negative, f"{rule} covers it, and becomes {one}") for one in narrower]
    return found, steps


def _with_exceptions(rule: Rule, training: TrainingSet, background: Background) -> Rule:
    """With no positive to show what matters, exclude only what is just like a negative."""
    narrower = rule
    while (wrong := cover(training.index, narrower.description, among=training.negative)).any():
        negative = training.examples[int(wrong.argmax())]
        exception = Not(particulars(narrower, negative, background))
        if not exception.conditions or exception in narrower.body:
            raise NoAnswer(
                f"the learned `{rule}` covers the negative {name_and_place(negative)}, and no positive at hand "
                "shows how they differ; a saved model keeps none, so give its positives again",
                [negative.name],
            )
        narrower = replace(narrower, body=(*narrower.body, exception))
    return narrower


def _narrower(
    rule: Rule, training: TrainingSet, refiner: RefinementOperator, positives: Mask, negatives: Mask, budget: Budget
) -> Iterator[Rule]:
    while positives.any() and not budget.is_spent:
        start = SearchNode.empty(training.index, rule.head, positives | negatives, of_scene=False).meeting(rule.body)
        node = Beam(refiner, Goal(positives, negatives, 1), _WIDTH, budget).search(start)
        if node is None or cover(training.index, node.description, among=negatives).any():
            left = negatives if node is None else cover(training.index, node.description, among=negatives)
            positive, negative = (training.examples[int(mask.argmax())] for mask in (positives, left))
            raise NoAnswer(
                f"the theory proves both the positive {name_and_place(positive)} and the negative "
                f"{name_and_place(negative)}, and no condition was found that tells them apart. "
                "Correct a label, or add the fact in which they differ",
                [positive.name, negative.name],
            )
        body = without_implied([*rule.body, *node.conditions[len(rule.body) :]], training.vocabulary)
        yield lettered(replace(rule, body=tuple(body)), keep=rule.description.variables)
        positives = positives.copy()
        positives[node.covered] = False
