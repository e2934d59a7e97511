"""A concept's examples, with another label for those of one name."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

from conceptlearn.core.attribute_value import are_rows, restored_table, with_outcome
from conceptlearn.core.decision import Target
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, Fact, Term, number
from conceptlearn.model.concept import ConceptModel

_TRUTHS = {"positive": True, "yes": True, "true": True, "negative": False, "no": False, "false": False}


def relabelled(concept: ConceptModel, name: str, label: bool | str | float) -> Sequence[Example]:
    task, target = concept.task, concept.task.target
    examples = [*task.examples, *concept.refused] if concept.refused else task.examples
    if target is None or not concept.latest.gives_classes or not are_rows(examples):
        truth = _truth(label, target)
        return [replace(example, label=truth) if example.name == name else example for example in examples]
    outcome = Fact(target.column, (IT, _outcome(label, target)))
    rows = [
        replace(row, facts=(*(fact for fact in row.facts if fact.link != target.column), outcome))
        if row.name == name
        else row
        for row in map(with_outcome, examples)
    ]
    return restored_table(rows, target, task.background)


def _truth(label: bool | str | float, target: Target | None) -> bool:
    if target and label in target.classes:
        return label == target.positive
    if (truth := _TRUTHS.get(str(label).lower())) is None:
        raise InputError(f"the label must be positive or negative, not '{label}'")
    return truth


def _outcome(label: bool | str | float, target: Target) -> Term:
    text = str(label)
    if not target.classes:
        try:
            if isfinite(amount := float(text)):
                return number(amount)
        except ValueError:
            pass
        raise InputError(f"'{target.column}' holds numbers, so the label cannot be '{text}'")
    if alike := [name for name in target.classes if name.casefold() == text.casefold()]:
        return text if text in alike else alike[0]
    if target.positive is not None and text.lower() in _TRUTHS:
        return next(name for name in target.classes if (name == target.positive) == _TRUTHS[text.lower()])
    raise InputError(f"'{text}' is not a class of '{target.column}'{did_you_mean(text, target.classes)}")
