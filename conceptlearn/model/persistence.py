"""The learners that a saved or hand-written model describes."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile

from conceptlearn.core.attribute_value import are_rows, restored_table
from conceptlearn.core.background import Background
from conceptlearn.core.conditions import predicates
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.formats.in_memory import start_of
from conceptlearn.formats.rdf.target_class import without_target_class
from conceptlearn.learners.base import Learner, Start
from conceptlearn.learners.registry import learner_for

_OF_THE_MODEL = ("memory", "seen", "picked", "ignored", "function")
"""The settings that are not the learner's own."""


def learners_in(data: Dataset, is_saved: bool) -> dict[str, Learner]:
    """One for each concept, but none for a hand-written `predict`."""
    _refuse_missing_functions(data)
    learners: dict[str, Learner] = {}
    for concept in dict.fromkeys([*data.methods, *(block.concept for block in data.blocks)]):
        if is_saved and concept in data.methods:
            start = _saved_start(data, concept, with_earlier(learners, concept, data.background))
            learner = learner_for(data.methods[concept], bool(start.decisions))
            if start.examples and start.target and not learner.saves_examples and are_rows(start.examples):
                start = replace(start, examples=restored_table(start.examples, start.target, start.background))
            learners[concept] = learner(replace(start, is_whole=bool(start.examples)))
        else:
            blocks = [block for block in data.blocks if block.concept == concept]
            learners[concept] = learner_for("near-miss")(Start(concept, data.background, blocks))
    defined = {*learners, *(decision.target for decision in data.decisions)}
    for concept in dict.fromkeys(it.target for it in data.weights if it.target not in defined):
        weights = [it for it in data.weights if it.target == concept]
        start = Start(concept, data.background, target=data.targets.get(concept), weights=weights)
        learners[concept] = learner_for("perceptron")(start)
    for concept in () if is_saved or data.weights else _defined_by_rules_alone(data):
        learners[concept] = learner_for("explain")(Start(concept, data.background))
    return learners


def _refuse_missing_functions(data: Dataset) -> None:
    """Without its function a predicate would be false."""
    used = {str(it) for own in data.settings.values() for name, it in own.items() if name.startswith("function-")}
    if missing := sorted(used - data.background.functions.keys()):
        given = ", ".join(f"{name}=..." for name in missing)
        raise InputError(
            f"the model needs a Python function for {', '.join(missing)}, and a file cannot hold one; "
            f"load it from Python with cl.load(cl.read(path).with_functions({given}))",
            start_of(data),
        )


def with_earlier(learners: Mapping[str, Learner], concept: str, background: Background) -> Background:
    """With the concepts that were learned before this one, as rules; and without a graph's class of its name."""
    if background.vocabulary.iris:
        background = without_target_class(background, concept)
    earlier = takewhile(lambda learner: learner.concept != concept, learners.values())
    rules = [rule for learner in earlier for rule in learner.as_background]
    return replace(background, rules=(*background.rules, *rules)) if rules else background


def _saved_start(data: Dataset, concept: str, background: Background) -> Start:
    return Start(
        concept,
        background,
        given=[block for block in data.given if block.concept == concept],
        examples=[e for e in data.examples if e.concept == concept and e.label is not None],
        blocks=[block for block in data.blocks if block.concept == concept],
        rules=[rule for rule in data.learned if _belongs(rule, concept, data)],
        settings={
            name: it for name, it in data.settings.get(concept, {}).items() if name.split("-")[0] not in _OF_THE_MODEL
        },
        decisions=[decision for decision in data.decisions if decision.target == concept],
        target=data.targets.get(concept),
        weights=[it for it in data.weights if it.target == concept],
    )


def _defined_by_rules_alone(data: Dataset) -> list[str]:
    """The predicates that have rules, and that no other definition rests on. A graph's axioms define nothing."""
    bodies = [(rule.name, rule.body) for rule in data.background.rules]
    bodies += [(block.concept, block.whole.conditions) for block in data.blocks]
    used = {name for own, body in bodies for name in predicates(body) if name != own}
    used |= {*(block.concept for block in data.blocks), *(decision.target for decision in data.decisions)}
    names = list(dict.fromkeys(rule.name for rule in data.background.rules if rule.name not in data.vocabulary.iris))
    return [name for name in names if name not in used] or ([] if data.blocks or data.decisions else names)


def _belongs(rule: Rule, concept: str, data: Dataset) -> bool:
    """A learned rule is its own concept's or, if it defines a helper, that of the concept it is named after."""
    return rule.name == concept or (rule.name not in data.methods and rule.name.rpartition("_")[0] == concept)
