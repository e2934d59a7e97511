"""The near-miss learner's result for a whole lesson, and what it has to say about how far that can be trusted."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from conceptlearn.core.conditions import Condition, Kind, Test, breadth
from conceptlearn.core.definitions import Rival, phrases
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.quoting import abridged
from conceptlearn.hypotheses.blocks import DOUBT, Blocks
from conceptlearn.learners.base import Fit, LearningTask, name_and_place
from conceptlearn.learners.near_miss.search import searched_blocks
from conceptlearn.learners.near_miss.weighing import Weighed, Weighing
from conceptlearn.learners.near_miss.windowing import LONG_LESSON, is_promising, sample_of
from conceptlearn.logic.indexing import indexed
from conceptlearn.search.budget import Budget
from conceptlearn.search.features.enumerator import Enumerator
from conceptlearn.search.features.joins import MAX_EXAMPLES
from conceptlearn.search.features.links import MAX_PAIRS
from conceptlearn.search.features.posterior import label_bits, may_be_luck
from conceptlearn.search.features.prices import error_price
from conceptlearn.search.features.tuning import TUNING
from conceptlearn.search.training_set import TrainingSet

TrainingSets = Callable[[Sequence[Example]], TrainingSet]

_SAMPLED_A_CLASS = 150
_BITS_A_CONDITION = 5
"""What a condition of another method's definition is taken to cost."""
_MAX_NAMED = 5
_LEAST_LIST = 3
"""Two positives with a value each may well show the only two values that will do."""


def best_definition(task: LearningTask, training_set: TrainingSets, budget: Budget) -> Fit:
    """Winston's definition or a quantified one. Raises `NoAnswer` if there is neither."""
    examples = list(task.examples)
    try:
        if budget.wants_simple and len(examples) >= LONG_LESSON and any(example.label for example in examples):
            if not is_promising(examples, task.background, budget):
                raise NoAnswer("no short definition was found for a sample of the examples")
            budget.finds_noise = None  # the sample has shown that there is none
        blocks = searched_blocks(task.concept, training := training_set(examples), budget)
    except NoAnswer:
        if budget.wants_simple and (fit := _quantified_alone(task, training_set, budget)):
            return fit
        raise
    is_settled = len(blocks) == 1 and len(training.examples) > MAX_EXAMPLES
    if is_settled or not (training.positive.any() and training.negative.any()) or budget.is_spent:
        return Fit(Blocks(task.concept, blocks))
    before = len(budget.limits)
    weighed = Weighing(task.concept, training, budget).best(blocks)
    assert weighed is not None
    wrong = _errors(weighed, training.examples, task) if weighed.is_quantified else []
    if weighed.is_quantified and not _doubt(weighed, training):
        del budget.limits[:before]  # they are about a definition that has lost
    return _with_notes(weighed, wrong, training, task, budget)


def _quantified_alone(task: LearningTask, training_set: TrainingSets, budget: Budget) -> Fit | None:
    """A quantified definition that does better than the method which stands ready."""
    examples = task.examples
    training = training_set(sample_of(examples, _SAMPLED_A_CLASS))
    if budget.is_spent or not (training.positive.any() and training.negative.any()):
        return None
    weighed, price = Weighing(task.concept, training, budget).best(()), error_price(len(examples))
    if weighed is None or weighed.length > label_bits(training.positive) + price:
        return None
    wrong = _errors(weighed, examples, task)
    if (wrong or weighed.length > label_bits(training.positive) / 2) and budget.standby:
        errors, size = budget.standby()
        score = weighed.length + price * (len(wrong) - len(_errors(weighed, training.examples, task)))
        if price * errors + _BITS_A_CONDITION * size <= score:
            return None
    budget.limits.clear()
    return _with_notes(weighed, wrong, training, task, budget)


def _with_notes(
    weighed: Weighed, wrong: Sequence[Example], training: TrainingSet, task: LearningTask, budget: Budget
) -> Fit:
    hypothesis, notes = weighed.hypothesis, _exceptions(wrong, task.concept)
    if doubt := _doubt(weighed, training):
        notes.append(doubt)
        _name_limits(weighed.posterior.enumerator, budget)
        if training.positive.sum() >= _LEAST_LIST:
            unknown = Rival(DOUBT, replace(hypothesis.blocks[0], lines=()))
            hypothesis = replace(hypothesis, rivals=[*hypothesis.rivals, unknown], examples=task.examples)
    elif weighed.suspect:
        example, shorter = weighed.suspect
        reading = "; ".join(phrases(shorter.whole.conditions))
        notes.append(f"Only {name_and_place(example)} speaks against the much shorter `{reading}`. Check its label.")
    return Fit(hypothesis, notes=notes)


def _errors(weighed: Weighed, examples: Sequence[Example], task: LearningTask) -> list[Example]:
    predicted = weighed.hypothesis.predict(indexed(examples, task.background), None).tolist()
    return [it for it, said in zip(examples, predicted, strict=True) if said != it.label and not it.has_unknowns]


def _exceptions(wrong: Sequence[Example], concept: str) -> list[str]:
    if not wrong:
        return []
    names = abridged(sorted(map(name_and_place, wrong)), _MAX_NAMED)
    check = "its label, or add examples like it" if len(wrong) == 1 else "their labels, or add examples like them"
    return [
        f"The definition of {concept} does not fit {names}, since none that does is nearly as short. Check {check}."
    ]


def _doubt(weighed: Weighed, training: TrainingSet) -> str:
    """A note where the definition says no more than a list of the positives would."""
    concept, blocks = weighed.hypothesis.concept, weighed.hypothesis.blocks
    excess = weighed.length - label_bits(training.positive)
    listed = max([len(blocks), *(_choices(it) for block in blocks for it in block.expected.conditions)])
    if not weighed.is_quantified and excess >= TUNING.lucky_bits and listed > max(1, training.positive.sum() / 2):
        return f"Only a list of the positives fits the examples of {concept}, so little is known of any other case."
    # Where few of the rivals fit all the examples, as when they come from a window, they cannot show the doubt.
    has_rivals = sum(rival.weight for rival in weighed.hypothesis.rivals) >= 1 / 2
    is_hopeless = excess >= TUNING.hopeless_bits and weighed.length > TUNING.max_cost
    if may_be_luck(weighed.length, training.positive) and (is_hopeless or not has_rivals):
        return f"The definition of {concept} is longer than a list of the labels, so it may fit them by chance."
    return ""


def _choices(condition: Condition) -> int:
    if isinstance(condition, Kind):
        return len(condition.kinds)
    return breadth(condition) if isinstance(condition, Test) else 1


def _name_limits(enumerator: Enumerator, budget: Budget) -> None:
    if enumerator.is_spent:
        budget.cut_short(
            "The search for a quantified definition reached its limit of work, "
            f"so it did not try the more intricate ones.{budget.advice}"
        )
    if enumerator.universe.pair_count > MAX_PAIRS:
        budget.cut_short(
            f"The scenes have more than {MAX_PAIRS:,} pairs of objects, so the search for a quantified definition "
            "compared only objects that are linked, and followed no chains of links."
        )
