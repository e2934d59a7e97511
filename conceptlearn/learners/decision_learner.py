"""The base of the batch learners, which choose among any number of classes or predict a number."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace

from conceptlearn.core.attribute_value import are_rows, as_table
from conceptlearn.core.conditions import Condition
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.table import Nominal, Table
from conceptlearn.hypotheses.base import Hypothesis, Statements
from conceptlearn.hypotheses.decision import DecisionList
from conceptlearn.learners.base import Fit, Learner, LearningTask, Tags
from conceptlearn.learners.example_store import ExampleBatches, of_one_arity
from conceptlearn.learners.significance import constant_if_lucky
from conceptlearn.learners.subsampling import some_of_each
from conceptlearn.learners.table_bias import with_allowed_columns
from conceptlearn.matching.arrays import Mask
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step


class BatchLearner(Learner):
    tags = Tags(is_batch=True, takes_classes=True)
    store_type = ExampleBatches

    def restore(self, task: LearningTask, saved: Statements) -> Hypothesis:
        return DecisionList(task.concept, task.target)

    def is_whole(self, task: LearningTask) -> bool:
        return not task.prior.decisions

    def check_resumable(self, task: LearningTask) -> None:
        if task.prior.decisions:
            message = f"a saved {self.method} model keeps no examples, so learn {task.concept} afresh"
            raise InputError(f"{message} from all the files; with --memory N it keeps them, and can be resumed")

    def refits_from_scratch(self, task: LearningTask) -> bool:
        return True

    def pivotal(self, task: LearningTask, hypothesis: Hypothesis) -> Iterable[int]:
        examples = task.examples
        if not isinstance(examples, Table):
            return some_of_each(example.label for example in examples)
        return some_of_each(examples.outcome.codes.tolist()) if isinstance(examples.outcome, Nominal) else ()


class DecisionLearner(BatchLearner):
    """A learner of `predict` blocks. A subclass gives `fit_rows`, and `fit_scenes` if it can."""

    @abstractmethod
    def fit_rows(self, task: LearningTask, table: Table, budget: Budget) -> Fit:
        """The table has the task's examples. Their `outcome` is classes or numbers, and none is unknown."""

    def fit_scenes(self, task: LearningTask, examples: Sequence[Example], budget: Budget) -> Fit:
        """For examples that are more than rows. Their classes are yes and no."""
        example = next(example for example in examples if not are_rows([example]))
        message = f"{self.method} learns from rows of attributes, but {example.name} has objects or arguments"
        raise InputError(f"{message}; try --method rules", example.place)

    def restore(self, task: LearningTask, saved: Statements) -> Hypothesis:
        return DecisionList(task.concept, task.target, saved.decisions)

    def fit(self, task: LearningTask, budget: Budget) -> Fit:
        batches, background = task.store.batches, task.background
        if not batches:
            return Fit(self.restore(task, Statements()))
        if not all(map(are_rows, batches)):
            return self.fit_scenes(task, of_one_arity(task.examples), budget)
        table = replace(as_table(batches, task.concept, background), background=background)
        table = with_allowed_columns(table, background)
        fit = self.fit_rows(task, table, budget)
        if self.is_doubtful and (constant := constant_if_lucky(fit.hypothesis.statements.decisions[0], table)):
            step = Step("prune", None, "every case goes, since chance explains them")
            return Fit(self.restore(task, Statements(decisions=[constant])), [*fit.steps, step])
        return fit if task.is_complete else fit._replace(notes=())

    def update(self, task: LearningTask, current: Hypothesis, example: Example, budget: Budget) -> Fit:
        hypothesis = self.fit(task, budget).hypothesis
        if _without_counts(hypothesis) == _without_counts(current):
            return Fit(hypothesis, [Step("no change", example, "the model stands, with new counts")])
        return Fit(hypothesis, [Step("revise", example, f"\n{hypothesis}")])


def background_features(
    task: LearningTask, table: Table, budget: Budget
) -> Sequence[tuple[tuple[Condition, ...], Mask]]:
    """What the background says of the rows, as conditions and the rows that meet them."""
    if not (task.background.rules or task.background.world or task.background.functions):
        return ()
    from conceptlearn.learners.propositionalization import background_flags

    return background_flags(table, task.background, budget)


def _without_counts(hypothesis: Hypothesis) -> list[object]:
    decisions = hypothesis.statements.decisions
    return [(path.conditions, path.leaf.value) for decision in decisions for path in decision.rules()]
