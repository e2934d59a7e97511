"""Blocks, rules and decisions as one kind of program: branches, of which the first that applies decides."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from conceptlearn.core.attribute_value import NO, YES
from conceptlearn.core.conditions import Condition
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Case, Decision, Formula, Leaf
from conceptlearn.core.definitions import Mark
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.terms import Number
from conceptlearn.exporters.rowwise.checks import Cell, Check, Value
from conceptlearn.exporters.rowwise.spellings import Reader
from conceptlearn.exporters.rowwise.translation import CERTAINLY, POSSIBLY, Question, Scope, Translator
from conceptlearn.formats.spellings import case_variants, spell_list

Answer: TypeAlias = bool | str | Number | Formula

_BY_RULES = ("rules", "genetic")
_BY_BLOCKS = ("near-miss", "current-best")
_INSTEAD = "learn with --method rules or tree"


class Branch(NamedTuple):
    check: Check
    then: Answer | list[Branch]


class RowProgram(NamedTuple):
    """The last branch of each run always applies. `names` are each column's tested values, which `readers` spell.

    Several trees vote among the `classes`, of which the earlier wins a tie. With no classes they give their mean.
    `typed` gives the classes that were numbers or Booleans in a data frame.
    """

    target: str
    trees: list[list[Branch]]
    cells: Mapping[str, Cell]
    names: Mapping[str, set[str]]
    readers: Mapping[str, Reader]
    typed: Mapping[str, str | Number]
    classes: tuple[bool | str, ...] = ()

    def kept_apart(self, *values: Value) -> list[str]:
        """In lower case, the names of these columns that differ from another only in letter case."""
        columns = (value.column for value in values if isinstance(value, Cell))
        return sorted({group[0].lower() for column in columns for group in case_variants(self.names[column])})


def program_of(model: Dataset) -> RowProgram:
    """Raises `NotExpressible`."""
    concepts = list(dict.fromkeys([*model.methods, *(decision.target for decision in model.decisions)]))
    if len(concepts) != 1:
        raise NotExpressible(f"it defines {spell_list(concepts) or 'nothing'}, and an export predicts one thing")
    if any(it.head for it in model.decisions) or any(it.head for it in model.blocks):
        raise NotExpressible(f"'{concepts[0]}' has arguments, so it is not about a table's rows; try --to prolog")
    if model.decisions:
        return _of_decisions(model, model.decisions)
    return _of_alternatives(model, concepts[0])


def _of_decisions(model: Dataset, decisions: Sequence[Decision]) -> RowProgram:
    conditions = [condition for it in decisions for _, case in it.walk() for condition in case.conditions]
    formulas = (leaf.value for it in decisions for leaf in it.outcomes if isinstance(leaf.value, Formula))
    weighed = list(dict.fromkeys(addend.attribute for formula in formulas for addend in formula.addends))
    translator = Translator(model.background, conditions, weighed)
    for column in weighed:
        if translator.cell(column).scale == "name":
            raise NotExpressible(f"a formula weighs '{column}', which holds names")
    concept = decisions[0].target
    # Learned from examples rather than a table, the leaves yes and no stand for true and false.
    said: dict[Answer, Answer] = {YES: True, NO: False} if concept in model.methods.keys() - model.targets else {}
    trees = [_branches(decision.cases, translator, {}, said) for decision in decisions]
    classes = model.targets[concept].classes if concept in model.targets else (True, False) if said else ()
    return RowProgram(
        concept, trees, translator.cells, translator.names, translator.readers, _typed(model, concept), classes
    )


def _branches(
    cases: Sequence[Case], translator: Translator, above: Scope, said: Mapping[Answer, Answer]
) -> list[Branch]:
    branches = []
    for case in cases:
        scope = dict(above)
        check = translator.conjunction(case.conditions, scope)
        if isinstance(case.then, Leaf):
            branches.append(Branch(check, said.get(case.then.value, case.then.value)))
        else:
            branches.append(Branch(check, _branches(case.then, translator, scope, said)))
    return _reachable(branches)


def _reachable(branches: list[Branch]) -> list[Branch]:
    last = next(at for at, branch in enumerate(branches) if branch.check is True)
    return [branch for branch in branches[: last + 1] if branch.check is not False]


def _of_alternatives(model: Dataset, concept: str) -> RowProgram:
    bodies, question = _bodies(model, concept)
    conditions = [condition for block in model.blocks for condition in block.whole.conditions]
    translator = Translator(model.background, [*conditions, *(condition for body in bodies for condition in body)])
    no, yes = _outcomes(model, concept)
    branches = [*(Branch(translator.conjunction(body, {}, question), yes) for body in bodies), Branch(True, no)]
    return RowProgram(
        concept, [_reachable(branches)], translator.cells, translator.names, translator.readers, _typed(model, concept)
    )


def _typed(model: Dataset, concept: str) -> dict[str, str | Number]:
    notation, target = model.vocabulary.notations.get(concept), model.targets.get(concept)
    return {name: notation.typed(name) for name in target.classes} if notation and notation.type and target else {}


def _bodies(model: Dataset, concept: str) -> tuple[list[tuple[Condition, ...]], Question]:
    """The alternatives, and how surely one must be met for the method to predict true."""
    method = model.methods[concept]
    given = [rule for rule in model.background.rules if rule.name == concept]
    if any(rule.head or rule.name != concept for rule in (*model.learned, *given)):
        raise NotExpressible("its rules have arguments, so they are not about a table's rows; try --to prolog")
    if method in _BY_RULES:
        return [rule.body for rule in model.learned], CERTAINLY
    if method in _BY_BLOCKS:
        return [block.expected.conditions for block in model.blocks], POSSIBLY
    if method == "explain" and not model.learned:
        is_printed = any(rule.rows is not None for rule in given)  # the rule learner's, which go by what is certain
        return [rule.body for rule in given], CERTAINLY if is_printed else POSSIBLY
    if method != "version-space":
        raise NotExpressible(f"a model learned by {method} is not a set of tests on columns; {_INSTEAD}")
    if len(model.blocks) != 1 or model.blocks[0].marked(Mark.USUALLY):
        raise NotExpressible(f"a version space that has not converged predicts by a vote; {_INSTEAD}")
    return [model.blocks[0].whole.conditions], CERTAINLY


def _outcomes(model: Dataset, concept: str) -> tuple[Answer, Answer]:
    target = model.targets.get(concept)
    if target is None or target.positive is None:
        return False, True
    return next((name for name in target.classes if name != target.positive), f"not {target.positive}"), target.positive
