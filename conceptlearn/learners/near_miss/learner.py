"""Winston's near-miss learner (Winston 1970; 1992, ch. 16), made independent of the examples' order.

`observe` takes Winston's step. But an alignment can be wrong, so before the model is used a search
over all the kept examples settles it. What is learned depends on the set of examples alone.
"""

from collections.abc import Sequence
from functools import partial

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Kind, Test, atoms
from conceptlearn.core.definitions import Block
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT
from conceptlearn.hypotheses.base import Hypothesis, Statements
from conceptlearn.hypotheses.blocks import Blocks
from conceptlearn.learners.base import Fit, Learner, LearningTask, Tags
from conceptlearn.learners.near_miss.choice import best_definition
from conceptlearn.learners.near_miss.winston import revised
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step
from conceptlearn.search.training_set import CanonicalForm, TrainingSet


class NearMiss(Learner):
    method = "near-miss"
    tags = Tags(trusts_labels=True, is_incremental=True, traces_updates=True, saves_examples=True)
    _forms: tuple[Background, dict[Example, CanonicalForm]] | None = None
    """The canonical forms that have been worked out under one background."""

    def restore(self, task: LearningTask, saved: Statements) -> Blocks:
        return Blocks(task.concept, saved.blocks, saved.rivals, task.examples)

    def fit(self, task: LearningTask, budget: Budget) -> Fit:
        if not task.given:
            return best_definition(task, partial(self._training_set, task), budget)
        training = self._training_set(task, task.examples)
        # Steps in a fixed order keep the author's lines where they can.
        model, ordered = Blocks(task.concept, task.given), sorted(training.examples, key=lambda it: not it.label)
        for taken, example in enumerate(ordered, 1):
            if not model.is_consistent_with(example, task.background):
                so_far = self._training_set(task, ordered[:taken])
                blocks, _ = revised(task.concept, model.blocks, example, so_far, budget, keep_musts=True)
                model = Blocks(task.concept, blocks)
        return Fit(model)

    def update(self, task: LearningTask, current: Hypothesis, example: Example, budget: Budget) -> Fit:
        assert isinstance(current, Blocks)
        if self.is_consistent(current, example, task.background):
            why = "it is covered already" if example.label else "it is excluded already"
            step = Step("no change", example, why if current.blocks else "it is kept until there is a positive")
            return Fit(current, [step], is_provisional=True)
        if not task.given and any(map(_is_quantified, current.blocks)):
            fit = self.fit(task, budget)
            change = f"no small change fits a quantified definition, so a search replaces it\n{fit.hypothesis}"
            return fit._replace(steps=[Step("search", example, change)])
        training = self._training_set(task, task.examples)
        blocks, steps = revised(task.concept, current.blocks, example, training, budget, keep_musts=bool(task.given))
        return Fit(Blocks(task.concept, blocks), steps, is_provisional=True)

    def is_consistent(self, current: Blocks, example: Example, background: Background) -> bool:
        return current.is_consistent_with(example, background)

    def suggest(self, task: LearningTask, hypothesis: Blocks, candidates: Sequence[Example]) -> Example | None:
        from conceptlearn.learners.near_miss.questions import Questioner

        return Questioner(task, hypothesis, self._training_set(task, task.examples)).best(candidates)

    def _training_set(self, task: LearningTask, examples: Sequence[Example]) -> TrainingSet:
        background, forms = self._forms or (None, {})
        if background is not task.background:
            forms = {}
        elif len(forms) > len(task.store):
            forms = {example: forms[example] for example in task.store.distinct if example in forms}
        self._forms = task.background, forms
        return TrainingSet(list(examples), task.background, forms)


def _is_quantified(block: Block) -> bool:
    """Whether it speaks of objects without giving any a part to play, so that an example cannot be aligned with it."""
    is_of_the_example = (
        isinstance(it, Kind | Test) and it.subject in (IT, *block.head) for it in atoms(block.whole.conditions)
    )
    return set(block.whole.variables) <= set(block.head) and not all(is_of_the_example)
