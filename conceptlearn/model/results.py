"""Refusing a result that says nothing, and the notes on what a result did not use."""

from collections.abc import Sequence

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Formula
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, Variable, magnitude, spell_call
from conceptlearn.formats.schema import mentioned_values
from conceptlearn.hypotheses.base import Hypothesis
from conceptlearn.hypotheses.blocks import Blocks
from conceptlearn.learners.base import Learner
from conceptlearn.learners.table_bias import stated_limits
from conceptlearn.model.concept import ConceptModel
from conceptlearn.model.tasks import Lesson

_ENOUGH_TO_TELL_AN_ID = 20


def check_result(lesson: Lesson, learned: ConceptModel, is_picked: bool) -> list[str]:
    """Refuse a definition that says nothing of its examples, or give a note on it.

    A table's constant is only refused where the method `is_picked` by default and there was nothing to learn from.
    Otherwise it is the best guess that the rows allow, which a fold or an estimator must be able to give.
    """
    examples, concept = lesson.labelled, lesson.concept
    learner, task, hypothesis, is_table = learned.learner, learned.task, learned.hypothesis, isinstance(examples, Table)
    needs_negatives = task.target is None and learner.refits_from_scratch(task)
    if not is_table and needs_negatives and all(it.label and not it.origin for it in examples):
        raise NoAnswer(
            f"every example of {concept} is positive, so --method {learner.method} would say yes to everything. "
            "Add negatives, or try --method rules or near-miss, which can learn from positives alone"
        )
    if learner.tags.needs_all_examples:
        return []  # it has no definition to check
    if isinstance(hypothesis, Blocks) and hypothesis.blocks and not task.given:
        _check_blocks(hypothesis.blocks, examples)
    if isinstance(examples, Table) and not examples.columns and (is_picked or examples.left_out):
        causes = "".join(f"; '{name}' is left out: {why}" for name, why in examples.left_out.items())
        raise NoAnswer(f"the table has no column to learn {concept} from{causes}")
    decisions = hypothesis.statements.decisions
    if len(decisions) != 1 or decisions[0].leaves > 1:
        return []
    [leaf] = decisions[0].outcomes
    if isinstance(leaf.value, Formula) or task.background.bias is not None:
        return []
    one = "row" if is_table else "example"
    if not isinstance(leaf.value, str) or leaf.right != leaf.rows:
        return [f"No condition was found that predicts {concept} better than chance, so every {one} gets one answer."]
    if not is_table:
        return []
    if is_picked:
        raise NoAnswer(f"every row has {concept} = {leaf.value}, so nothing is told apart. Add rows of another class")
    return [f"Every row has {concept} = {leaf.value}, so the model says that of any row."]


def check_timed_out_result(hypothesis: Hypothesis) -> None:
    """Refuse a definition that gives every example one answer because the search had no time to find a condition."""
    leaves = (leaf for decision in hypothesis.statements.decisions for leaf in decision.outcomes)
    has_formula = any(isinstance(leaf.value, Formula) for leaf in leaves)
    holds_of_everything = any(not block.lines for block in hypothesis.statements.blocks)
    if holds_of_everything or not (hypothesis.conditions or has_formula):
        message = f"the time limit ended the search before it found a definition of {hypothesis.concept}"
        raise NoAnswer(f"{message}; allow more")


def _check_blocks(blocks: Sequence[Block], examples: Sequence[Example]) -> None:
    opening = f"no definition of {blocks[0].concept} was found"
    for block in blocks:
        if not block.lines and any(not isinstance(term, Variable) for term in block.head):
            raise NoAnswer(
                f"{opening} that does not name the example {spell_call(block.concept, block.head)} itself. "
                "--method rules can leave an example unfitted"
            )
        if not block.lines and len(set(block.head)) == len(block.head):
            raise NoAnswer(f"{opening} but one that holds of everything. Add negatives to show what it excludes")
    if len(examples) < _ENOUGH_TO_TELL_AN_ID or isinstance(examples, Table):
        return
    for attribute, named in mentioned_values(c for block in blocks for c in block.required.conditions).items():
        values = [args[1] for it in examples for name, args in it.facts if name == attribute and args[:1] == (IT,)]
        is_id = len(set(values)) == len(values) == len(examples) and all(magnitude(it) is None for it in values)
        if is_id and not named.isdisjoint(values):
            raise NoAnswer(
                f"{opening} that does not name examples by '{attribute}', which differs in every one of them. "
                f"Leave it out with --ignore {attribute}"
            )


def notes_on_background(lesson: Lesson, learner: Learner) -> list[str]:
    """What of the background the method does not heed."""
    background, notes = lesson.background, []
    if (limits := stated_limits(background)) and not learner.tags.obeys_bias:
        notes.append(f"{learner.method} does not keep to {', '.join(limits)}; --method rules and tree do.")
    has_knowledge = background.rules or background.world
    if isinstance(lesson.labelled, Table) and has_knowledge and not learner.tags.uses_background:
        notes.append(f"{learner.method} does not use the background's rules and facts; --method rules and tree do.")
    return notes


def notes_on_blocks(data: Dataset, known: Sequence[str]) -> list[str]:
    """The hand-written concepts among a lesson's files, which their author may take for background knowledge."""
    names = dict.fromkeys(block.concept for block in data.saved.blocks if data.saved.format is None)
    return [
        f"The hand-written concept {name} is not used. To build on it, write it as a rule, or give it with --resume."
        for name in names
        if name not in known and name not in data.concepts
    ]


def notes_on_table(lesson: Lesson) -> list[str]:
    """What of a table is not learned from."""
    table = lesson.labelled
    if not isinstance(table, Table):
        return []
    notes = [f"The column '{name}' is left out: {why}." for name, why in table.left_out.items()]
    if count := len(lesson.unlabelled):
        rows = "1 row has no label and is" if count == 1 else f"{count:,} rows have no label and are"
        notes.append(f"{rows} not learned from; the first is {lesson.unlabelled[0].name}.")
    return notes
