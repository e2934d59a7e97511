"""Sorting data into what a learner is given: one concept's labelled examples, and its open questions."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Formula
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import InputError, NoAnswer, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.table import Numeric, Table
from conceptlearn.core.terms import IT, Variable, magnitude, spell_call
from conceptlearn.formats.in_memory import dataset_of_table, start_of
from conceptlearn.formats.rdf.target_class import ignored_names, without_names
from conceptlearn.formats.schema import mentioned_values
from conceptlearn.formats.spellings import matched_names, spell_list
from conceptlearn.formats.target_selection import no_positive
from conceptlearn.learners.base import Learner
from conceptlearn.learners.table_bias import stated_limits

_ENOUGH_TO_TELL_AN_ID = 20
_OBEY_LIMITS = "rules", "tree", "genetic"
_READ_COLUMNS_ALONE = "perceptron", "nearest"


class LearningTask(NamedTuple):
    concept: str
    labelled: Sequence[Example]
    unlabelled: Sequence[Example]
    background: Background


def tasks_of(parts: Sequence[Dataset], target: str | None) -> list[LearningTask]:
    """The lessons on the `target` concept, or on every concept. A table stays a table."""
    concepts = list(dict.fromkeys(concept for part in parts for concept in part.concepts))
    ruled = [rule.name for part in parts for rule in part.background.rules]
    if target is not None and target not in concepts:
        hint = (
            did_you_mean(target, [*concepts, *ruled]) or f"; there are examples of {', '.join(concepts) or 'nothing'}"
        )
        raise InputError(f"there are no examples of '{target}'{hint}", start_of(parts[0]))
    lessons = [_lesson(part, concept) for part in parts for concept in part.concepts if target in (None, concept)]
    if not any(lesson.labelled for lesson in lessons):
        message = "there are no examples to learn from: write some that start with `positive` or `negative`"
        message += f", or unfold a concept's rules with --target, as in --target {ruled[0]}" if ruled else ""
        raise InputError(message, start_of(parts[0]))
    return sorted(lessons, key=lambda lesson: not lesson.labelled)


def _lesson(data: Dataset, concept: str) -> LearningTask:
    table = data.examples
    if not isinstance(table, Table):
        examples = [example for example in data.examples if example.concept == concept]
        labelled = [example for example in examples if example.label is not None]
        return LearningTask(
            concept, labelled, [example for example in examples if example.label is None], data.background
        )
    known = np.zeros(len(table), bool) if table.outcome is None else ~table.outcome.unknown
    if not known.any():
        raise no_positive(table)
    if known.all():
        return LearningTask(concept, table, (), data.background)
    return LearningTask(concept, table.take(known), table.take((~known).nonzero()[0]), data.background)


def can_take(learner: type[Learner], examples: Sequence[Example]) -> bool:
    """Only some methods learn a table with no positive class."""
    if not isinstance(examples, Table) or examples.positive is not None:
        return True
    return learner.takes_numbers if isinstance(examples.outcome, Numeric) else learner.takes_classes


def without_ignored(parts: Sequence[Dataset], names: Collection[str]) -> list[Dataset]:
    """The data without these columns, attributes, kinds or links."""
    if not names:
        return list(parts)
    if len(parts) == 1 and (data := parts[0]).background.individuals:
        background = without_names(data.background, ignored_names(data.background, names))
        return [replace(data, examples=[replace(e, background=background) for e in data], background=background)]
    known = dict.fromkeys(name for part in parts for name in _predicates(part))
    matched = matched_names(names, known).values()
    for name in matched:
        if any(name in part.concepts for part in parts):
            raise InputError(f"'{name}' is the target, so it cannot be ignored; name another with --target")
        if name not in known:
            hint = did_you_mean(name, known) or f"; the data has {spell_list(known)}"
            raise InputError(f"there is no '{name}' to ignore{hint}", start_of(parts[0]))
    return [_without(part, set(matched)) for part in parts]


def still_to_ignore(parts: Sequence[Dataset], earlier: Collection[str]) -> list[str]:
    """Of the names that a model was told to ignore before, those that these parts have too."""
    if not earlier:
        return []
    known = {name for part in parts for name in _predicates(part)}.difference(*(part.concepts for part in parts))
    return [name for name, own in matched_names(earlier, known).items() if own in known]


def _predicates(data: Dataset) -> list[str]:
    shared = [*(fact.link for fact in data.background.world), *(rule.name for rule in data.background.rules)]
    if isinstance(data.examples, Table):
        return [*data.examples.cells, *shared]
    return [*(fact.link for example in data.examples for fact in example.facts), *shared]


def _without(data: Dataset, names: set[str]) -> Dataset:
    table = data.examples
    before = table.declared if isinstance(table, Table) else data.background
    world = tuple(fact for fact in before.world if fact.link not in names)
    background = replace(before, world=world, rules=tuple(rule for rule in before.rules if rule.name not in names))
    if isinstance(table, Table):
        left_out = {**table.left_out, **{name: "it is ignored" for name in table.cells if name in names}}
        table = replace(table, left_out=left_out, declared=background)
        return dataset_of_table(table.aimed(table.concept, table.outcome, table.positive))
    examples = [
        replace(e, facts=tuple(fact for fact in e.facts if fact.link not in names), background=background)
        for e in data.examples
    ]
    return replace(data, examples=examples, background=background)


def check_result(lesson: LearningTask, learner: Learner, is_picked: bool) -> list[str]:
    """Refuse a definition that says nothing of its examples, or give a note on it.

    A table's constant is only refused where the method `is_picked` by default and there was nothing to learn from.
    Otherwise it is the best guess that the rows allow, which a fold or an estimator must be able to give.
    """
    examples, concept = lesson.labelled, lesson.concept
    is_table = isinstance(examples, Table)
    if not is_table and learner.needs_negatives and all(it.label and not it.origin for it in examples):
        raise NoAnswer(
            f"every example of {concept} is positive, so --method {learner.method} would say yes to everything. "
            "Add negatives, or try --method rules or near-miss, which can learn from positives alone"
        )
    if learner.method == "nearest":
        return []  # it has no definition to check
    if learner.blocks and not learner.given and learner.method != "version-space":
        _check_blocks(learner.blocks, examples)
    if isinstance(examples, Table) and not examples.columns and (is_picked or examples.left_out):
        causes = "".join(f"; '{name}' is left out: {why}" for name, why in examples.left_out.items())
        raise NoAnswer(f"the table has no column to learn {concept} from{causes}")
    if len(learner.decisions) != 1 or learner.decisions[0].leaves > 1:
        return []
    [leaf] = learner.decisions[0].outcomes
    if isinstance(leaf.value, Formula) or learner.background.bias is not None:
        return []
    one = "row" if is_table else "example"
    if not isinstance(leaf.value, str) or leaf.right != leaf.rows:
        return [f"No condition was found that predicts {concept} better than chance, so every {one} gets one answer."]
    if not is_table:
        return []
    if is_picked:
        raise NoAnswer(f"every row has {concept} = {leaf.value}, so nothing is told apart. Add rows of another class")
    return [f"Every row has {concept} = {leaf.value}, so the model says that of any row."]


def check_timed_out_result(learner: Learner) -> None:
    """Refuse a definition that gives every example one answer because the search had no time to find a condition."""
    leaves = (leaf for decision in learner.decisions for leaf in decision.outcomes)
    has_formula = any(isinstance(leaf.value, Formula) for leaf in leaves)
    holds_of_everything = any(not block.lines for block in learner.blocks)
    if holds_of_everything or not (learner.conditions or has_formula):
        raise NoAnswer(f"the time limit ended the search before it found a definition of {learner.concept}; allow more")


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


def notes_on_background(lesson: LearningTask, learner: Learner) -> list[str]:
    """What of the background the method does not heed."""
    background, notes = lesson.background, []
    if (limits := stated_limits(background)) and learner.method not in _OBEY_LIMITS:
        notes.append(f"{learner.method} does not keep to {', '.join(limits)}; --method rules and tree do.")
    has_knowledge = background.rules or background.world
    if isinstance(lesson.labelled, Table) and has_knowledge and learner.method in _READ_COLUMNS_ALONE:
        notes.append(f"{learner.method} does not use the background's rules and facts; --method rules and tree do.")
    return notes


def notes_on_task(lesson: LearningTask) -> list[str]:
    """What of a table is not learned from."""
    table = lesson.labelled
    if not isinstance(table, Table):
        return []
    notes = [f"The column '{name}' is left out: {why}." for name, why in table.left_out.items()]
    if count := len(lesson.unlabelled):
        rows = "1 row has no label and is" if count == 1 else f"{count:,} rows have no label and are"
        notes.append(f"{rows} not learned from; the first is {lesson.unlabelled[0].name}.")
    return notes
