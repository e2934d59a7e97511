"""A model as the statements of a `.concept` file, and back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from conceptlearn.core.attribute_value import are_rows, restored_table
from conceptlearn.core.background import Background
from conceptlearn.core.conditions import predicates
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.renaming import names_in
from conceptlearn.core.saved_model import FORMAT, SavedModel
from conceptlearn.core.table import Table
from conceptlearn.core.terms import Term
from conceptlearn.formats.in_memory import start_of
from conceptlearn.formats.rdf.names import with_names_in_use
from conceptlearn.hypotheses.base import Statements
from conceptlearn.hypotheses.decision import WrittenDecision
from conceptlearn.learners.registry import learner_for
from conceptlearn.model.concept import ConceptModel
from conceptlearn.model.definitions import Definitions
from conceptlearn.model.printing import implied_targets
from conceptlearn.model.schema import Schema
from conceptlearn.model.selection import MethodSelector
from conceptlearn.model.store import ExampleCounts

_OF_THE_MODEL = ("memory", "seen", "picked", "ignored", "function")
"""The settings that belong neither to the learner nor to the hypothesis."""


def as_saved(selector: MethodSelector, schema: Schema, examples: Sequence[Example] = ()) -> Dataset:
    """The model as it is saved with these of its examples."""
    definitions = selector.definitions
    concepts, statements = definitions.learned.values(), [it.statements for it in definitions.hypotheses]
    world = (definitions.background if examples else definitions.own_world).world
    background = replace(definitions.background, vocabulary=schema.saved_vocabulary(bool(examples)), world=world)
    model = SavedModel(
        FORMAT,
        methods={it.name: it.learner.method for it in concepts},
        settings={it.name: own for it in concepts if (own := _settings(it, selector, schema))},
        targets=definitions.targets,
        blocks=tuple(block for it in statements for block in it.blocks),
        rivals=tuple(rival for it in statements for rival in it.rivals),
        given=tuple(block for it in concepts for block in it.task.given),
        learned=tuple(rule for it in statements for rule in it.rules),
        decisions=tuple(definitions.decisions),
        weights=tuple(weights for it in statements for weights in it.weights),
    )
    # An example that goes by its file and line keeps that name.
    named = [
        replace(e, background=background, own_name=e.own_name if e.args or not e.place else e.name) for e in examples
    ]
    saved = Dataset(named, background, model)
    return replace(saved, background=_with_own_iris(saved, definitions)) if background.vocabulary.iris else saved


def load_into(selector: MethodSelector, schema: Schema, data: Dataset) -> None:
    """Fill the parts of a new model from a saved, printed or hand-written file."""
    _refuse_missing_functions(data)
    definitions, retention, saved = selector.definitions, selector.retention, data.saved
    definitions.background = data.background
    definitions.own_world = Background() if saved.methods else data.background
    is_printed = saved.format is None and not saved.methods
    definitions.targets = {**(implied_targets(saved.decisions) if is_printed else {}), **saved.targets}
    for decision in saved.decisions:
        if (name := decision.target) not in saved.methods:
            definitions.written[name] = WrittenDecision(name, definitions.targets.get(name), [decision])
    _load_concepts(definitions, data)
    for name, concept in definitions.learned.items():
        kept = concept.task.examples
        schema.remember(name, kept if isinstance(kept, Table) else concept.store.distinct)
    for own in saved.settings.values():
        if isinstance(memory := own.get("memory"), int) and memory > 0:
            retention.memory, selector.is_picked = memory, own.get("picked") == "by-default"
        schema.ignored |= {str(it): None for name, it in own.items() if name.startswith("ignored-")}
    for name, concept in definitions.learned.items():
        seen, kept_count = saved.settings.get(name, {}).get("seen"), len(concept.store)
        if isinstance(seen, int):
            retention.counts[name] = ExampleCounts(seen, sampled=kept_count)
        else:
            retention.counts[name] = ExampleCounts(kept_count, whole=0 if retention.memory else kept_count)
    if saved.format is None and not data.examples:
        definitions.background = _with_own_iris(data, definitions)
    if not definitions.names and saved.format is None:
        if data.examples:
            hint = "; to learn one from its examples, use `learn`"
        else:
            hint = ". The methods forest and nearest print only a summary; save them with `learn -o FILE`"
        raise InputError(f"this is not a model: it defines no concept{hint}", start_of(data))


def _settings(concept: ConceptModel, selector: MethodSelector, schema: Schema) -> dict[str, Term]:
    settings, retention = concept.settings, selector.retention
    if retention.memory:
        settings["memory"] = retention.memory
    settings |= {f"ignored-{n}": name for n, name in enumerate(schema.ignored, 1)}
    settings |= {f"function-{n}": name for n, name in enumerate(_functions_used(selector.definitions, concept), 1)}
    if (counts := retention.counts.get(concept.name)) and counts.sampled:
        settings["seen"] = counts.seen
    if selector.is_picked:
        settings["picked"] = "by-default"
    return settings


def _functions_used(definitions: Definitions, concept: ConceptModel) -> list[str]:
    if not (functions := definitions.background.functions):
        return []
    bodies = (condition for rule in (*definitions.background.rules, *definitions.rules) for condition in rule.body)
    return sorted(functions.keys() & predicates([*definitions.conditions(concept.name), *bodies]))


def _with_own_iris(data: Dataset, definitions: Definitions) -> Background:
    """The data's background, without the IRIs that nothing in the model uses."""
    used = names_in(data, definitions.all_conditions)
    return replace(data.background, vocabulary=with_names_in_use(data.vocabulary, used))


def _load_concepts(definitions: Definitions, data: Dataset) -> None:
    """A hand-written definition gets the method that can go on from it."""
    saved, background, learned = data.saved, data.background, definitions.learned
    for name in dict.fromkeys([*saved.methods, *(block.concept for block in saved.blocks)]):
        if name in saved.methods:
            learned[name] = _saved_concept(data, name, definitions.background_for(name, background))
        else:
            learned[name] = ConceptModel(
                learner_for("near-miss")(), name, background, given=_statements(saved, name).blocks
            )
    defined = {*learned, *(decision.target for decision in saved.decisions)}
    for name in dict.fromkeys(it.target for it in saved.weights if it.target not in defined):
        weights = Statements(weights=_statements(saved, name).weights)
        learned[name] = ConceptModel(
            learner_for("perceptron")(), name, background, saved.targets.get(name), (), weights
        )
    for name in () if saved.methods or saved.weights else _defined_by_rules_alone(data):
        learned[name] = ConceptModel(learner_for("explain")(), name, background)


def _saved_concept(data: Dataset, name: str, background: Background) -> ConceptModel:
    saved, statements = data.saved, _statements(data.saved, name)
    learner = learner_for(saved.methods[name], bool(statements.decisions))(statements.settings)
    target, given = saved.targets.get(name), [block for block in saved.given if block.concept == name]
    examples: Sequence[Example] = [e for e in data.examples if e.concept == name and e.label is not None]
    if examples and target and not learner.tags.saves_examples and are_rows(examples):
        examples = restored_table(examples, target, background)
    return ConceptModel(learner, name, background, target, given, statements, examples)


def _statements(saved: SavedModel, concept: str) -> Statements:
    settings = saved.settings.get(concept, {})
    return Statements(
        [block for block in saved.blocks if block.concept == concept],
        [rule for rule in saved.learned if _belongs(rule, concept, saved)],
        [decision for decision in saved.decisions if decision.target == concept],
        [weights for weights in saved.weights if weights.target == concept],
        {name: value for name, value in settings.items() if name.split("-")[0] not in _OF_THE_MODEL},
        [rival for rival in saved.rivals if rival.block.concept == concept],
    )


def _belongs(rule: Rule, concept: str, saved: SavedModel) -> bool:
    """A learned rule is its own concept's or, for an invented predicate, that of the concept it is named after."""
    return rule.name == concept or (rule.name not in saved.methods and rule.name.rpartition("_")[0] == concept)


def _defined_by_rules_alone(data: Dataset) -> list[str]:
    """The predicates that have rules, and that no other definition rests on. A graph's axioms define nothing."""
    blocks, decisions = data.saved.blocks, data.saved.decisions
    bodies = [(rule.name, rule.body) for rule in data.background.rules]
    bodies += [(block.concept, block.whole.conditions) for block in blocks]
    used = {name for own, body in bodies for name in predicates(body) if name != own}
    used |= {*(block.concept for block in blocks), *(decision.target for decision in decisions)}
    names = list(dict.fromkeys(rule.name for rule in data.background.rules if rule.name not in data.vocabulary.iris))
    return [name for name in names if name not in used] or ([] if blocks or decisions else names)


def _refuse_missing_functions(data: Dataset) -> None:
    """Without its function a predicate would be false."""
    used = {str(it) for own in data.saved.settings.values() for name, it in own.items() if name.startswith("function-")}
    if missing := sorted(used - data.background.functions.keys()):
        given = ", ".join(f"{name}=..." for name in missing)
        raise InputError(
            f"the model needs a Python function for {', '.join(missing)}, and a file cannot hold one; "
            f"load it from Python with cl.load(cl.read(path).with_functions({given}))",
            start_of(data),
        )
