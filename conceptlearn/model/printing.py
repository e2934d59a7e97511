"""A model as text: its definitions, and then whatever else their answers depend on.

The text reads back as a model that predicts as this one does. It holds no example or rival, and no declaration or
background rule that the definitions do not lead to.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Among, Condition, IsUnknown, Link, Test, atoms, predicates
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Decision, Formula, Target
from conceptlearn.core.definitions import Rule
from conceptlearn.core.notation import Notation
from conceptlearn.core.renaming import names_in
from conceptlearn.core.saved_model import SavedModel
from conceptlearn.core.terms import IT, Term
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.rdf.names import with_names_in_use
from conceptlearn.formats.rdf.standard import is_standard
from conceptlearn.formats.schema import mentioned_values
from conceptlearn.formats.spellings import KnownValues
from conceptlearn.formats.target_selection import evident_positive
from conceptlearn.hypotheses.base import Hypothesis

_SETTINGS_THAT_ANSWER = "function-", "theory", "vote"
_ANSWERS = "yes", "no", "true", "false", "y", "n", "t", "f", "1", "0"


def printed(data: Dataset, hypotheses: Sequence[Hypothesis]) -> str:
    """`data` is the model of the hypotheses, as it would be saved without examples."""
    definitions, saved = "\n".join(map(str, hypotheses)), data.saved
    if not (defining := [hypothesis for hypothesis in hypotheses if not hypothesis.is_summarized]):
        return definitions
    conditions = [condition for hypothesis in defining for condition in hypothesis.conditions]
    shown = [rule for hypothesis in defining for rule in hypothesis.printed_rules]
    theories = [hypothesis.concept for hypothesis in defining if hypothesis.has_theory]
    needed = _needed(data, conditions + _columns_in_formulas(saved), shown, theories)
    settings = {
        concept: {name: it for name, it in own.items() if name.startswith(_SETTINGS_THAT_ANSWER)}
        for concept, own in saved.settings.items()
    }
    if any(settings.values()) or any(hypothesis.needs_its_method for hypothesis in defining):
        if shown:
            definitions = str(replace(saved, methods={}, targets={}, given=(), rivals=()))
        return f"{definitions}\n\n{Dataset((), needed, SavedModel(None, saved.methods, settings, saved.targets))}"
    rest = replace(needed, rules=tuple(rule for rule in needed.rules if rule not in shown))
    targets = [str(target) for target in saved.targets.values() if not _is_implied(target, saved.decisions)]
    heading = "# The background that the answers depend on.\n" if rest.rules else ""
    return "\n\n".join(filter(None, [definitions, "\n".join(targets), heading + str(rest)]))


def _columns_in_formulas(saved: SavedModel) -> list[Condition]:
    formulas = (leaf.value for it in saved.decisions for leaf in it.outcomes if isinstance(leaf.value, Formula))
    return [Test(IT, addend.attribute, IsUnknown()) for formula in formulas for addend in formula.addends]


def implied_targets(decisions: Iterable[Decision]) -> dict[str, Target]:
    """What a printed rule list or tree, which has counts, predicts where no `target` statement says."""
    targets = {}
    for decision in decisions:
        if all(leaf.rows is not None for leaf in decision.outcomes):
            classes = tuple(dict.fromkeys(leaf.value for leaf in decision.outcomes if isinstance(leaf.value, str)))
            targets[decision.target] = Target(decision.target, classes, evident_positive(classes) if classes else None)
    return targets


def _is_implied(target: Target, decisions: Sequence[Decision]) -> bool:
    implied = implied_targets(decisions).get(target.column)
    if implied is None or implied.positive != target.positive:
        return False
    return target.positive is None or len(target.classes) <= 2


def _needed(data: Dataset, conditions: list[Condition], shown: Sequence[Rule], theories: Iterable[str]) -> Background:
    """The part of the background that the conditions lead to, through kinds and rules."""
    background, vocabulary, saved = data.background, data.vocabulary, data.saved
    rules_of: dict[str, list[Rule]] = {}
    for rule in background.rules:
        rules_of.setdefault(rule.name, []).append(rule)
    conditions, used = list(conditions), set[str]()
    # The exports allow for what a graph says under the W3C's own names, such as `owl:sameAs`.
    standard = (name for name, iri in vocabulary.iris.items() if is_standard(iri))
    waiting = {*theories, *_names(conditions, shown), *standard}
    while waiting:
        used |= waiting
        rules = [rule for name in waiting for rule in rules_of.get(name, ())]
        conditions += [condition for rule in rules for condition in rule.body]
        below = {kind for name in waiting for kind in vocabulary.children.get(name, ()) if isinstance(kind, str)}
        waiting = (below | _names([], rules)) - used
    world = tuple(fact for fact in background.world if fact.link in used)
    declared = Vocabulary(
        {kind: children for kind, children in vocabulary.children.items() if kind in used},
        {name: vocabulary.attributes[name] for name in _attributes_to_declare(conditions, vocabulary, saved.targets)},
        vocabulary.symmetric & used,
        vocabulary.transitive & used,
        iris=vocabulary.iris,
        texts=vocabulary.texts,
        notations=_notations(data, conditions, used),
    )
    if vocabulary.iris:
        declared = with_names_in_use(declared, {*used, *saved.methods})
    return Background(declared, world, tuple(rule for rule in background.rules if rule.name in used))


def _notations(data: Dataset, conditions: Sequence[Condition], used: set[str]) -> dict[str, Notation]:
    """What a reader would not assume of each column, with its list of values only where that can change an answer."""
    saved, vocabulary, tested, notations = data.saved, data.vocabulary, mentioned_values(conditions), {}
    minding = _minding_unknowns(conditions) if saved.decisions else tested.keys()
    for name, notation in vocabulary.notations.items():
        part = notation.unusual() or Notation()
        if notation.values and name in tested:
            settles_unknowns = name in minding and not notation.more
            if settles_unknowns or _list_settles_spellings(notation, {*tested[name], *vocabulary.kinds}):
                part = replace(part, values=notation.values, more=notation.more)
        if (name in used or name in saved.targets) and part != Notation():
            notations[name] = part
    return notations


def _minding_unknowns(conditions: Sequence[Condition]) -> set[str]:
    """The columns in which a decision may tell an unknown cell from a name that it does not mention.

    Only a column's whole list of values makes a mark such as `n/a` unknown.
    """
    return set(predicates(it for it in conditions if not (isinstance(it, Test) and isinstance(it.allowed, Among))))


def _list_settles_spellings(notation: Notation, tested: set[Term]) -> bool:
    """Whether some cell is a tested value with the column's list and not without it, or the other way round."""
    with_list, without = KnownValues({*notation.values, *tested}, not notation.more), KnownValues(tested)
    cells = {
        spelling
        for value in (*notation.values, *_ANSWERS)
        for spelling in (value, value.lower(), value.upper(), value.title(), value.lstrip("0"))
    }
    readings = ({with_list.of(cell, cell), without.of(cell, cell)} for cell in cells)
    return any(len(both) > 1 and not both.isdisjoint(tested) for both in readings)


def _names(conditions: Iterable[Condition], rules: Iterable[Rule]) -> set[str]:
    """The predicates, kinds and constants that are asked about. A rule's own name is not."""
    unnamed = tuple(replace(rule, name="") for rule in rules)
    return names_in(Dataset(saved=SavedModel(learned=unnamed)), conditions) - {""}


def _attributes_to_declare(
    conditions: Sequence[Condition], vocabulary: Vocabulary, targets: Mapping[str, Target]
) -> list[str]:
    """Those whose declaration says more than the conditions do.

    Square brackets, or being a table's column, already make a link an attribute, and a number needs no declaration.
    """
    evident = {atom.attribute for atom in atoms(conditions) if isinstance(atom, Test)}
    if targets:
        evident |= {atom.name for atom in atoms(conditions) if isinstance(atom, Link) and atom.args[:1] == (IT,)}
    return [
        name
        for name in dict.fromkeys(predicates(conditions))
        if name in vocabulary.attributes
        and (name not in evident or str(vocabulary.attributes[name]) not in ("any", "number"))
    ]
