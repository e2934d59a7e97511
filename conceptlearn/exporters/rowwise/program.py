"""Blocks, rules and decisions as one kind of program: branches, of which the first that applies decides."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from conceptlearn.core.attribute_value import NO, YES
from conceptlearn.core.decision import Case, Formula, Leaf, labels_for
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.terms import Number
from conceptlearn.exporters.registry import ExportedModel
from conceptlearn.exporters.rowwise.checks import Cell, Check, Value
from conceptlearn.exporters.rowwise.spellings import Reader
from conceptlearn.exporters.rowwise.translation import CERTAINLY, POSSIBLY, Scope, Translator
from conceptlearn.formats.spellings import case_variants, spell_list
from conceptlearn.hypotheses.base import Hypothesis

Answer: TypeAlias = bool | str | Number | Formula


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


def program_of(model: ExportedModel) -> RowProgram:
    """Raises `NotExpressible`."""
    if len(concepts := model.by_concept) != 1:
        raise NotExpressible(f"it defines {spell_list(concepts) or 'nothing'}, and an export predicts one thing")
    [hypothesis] = concepts.values()
    blocks, decisions = hypothesis.statements.blocks, hypothesis.statements.decisions
    if any(it.head for it in decisions) or any(it.head for it in blocks):
        raise NotExpressible(
            f"'{hypothesis.concept}' has arguments, so it is not about a table's rows; try --to prolog"
        )
    return _of_decisions(model, hypothesis) if decisions else _of_alternatives(model, hypothesis)


def _of_decisions(model: ExportedModel, hypothesis: Hypothesis) -> RowProgram:
    concept, decisions = hypothesis.concept, hypothesis.statements.decisions
    formulas = (leaf.value for it in decisions for leaf in it.outcomes if isinstance(leaf.value, Formula))
    weighed = list(dict.fromkeys(addend.attribute for formula in formulas for addend in formula.addends))
    translator = Translator(model.background, hypothesis.conditions, weighed)
    for column in weighed:
        if translator.cell(column).scale == "name":
            raise NotExpressible(f"a formula weighs '{column}', which holds names")
    # Learned from examples rather than a table, the leaves yes and no stand for true and false.
    said: dict[Answer, Answer] = {} if hypothesis.gives_classes else {YES: True, NO: False}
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


def _of_alternatives(model: ExportedModel, hypothesis: Hypothesis) -> RowProgram:
    concept, statements = hypothesis.concept, hypothesis.statements
    rules = [*statements.rules, *(rule for rule in model.background.rules if rule.name == concept)]
    if any(rule.head or rule.name != concept for rule in rules):
        raise NotExpressible("its rules have arguments, so they are not about a table's rows; try --to prolog")
    bodies, possibly = hypothesis.as_row_tests()
    conditions = [condition for block in statements.blocks for condition in block.whole.conditions]
    translator = Translator(model.background, [*conditions, *(condition for body in bodies for condition in body)])
    (no, yes), question = labels_for(model.targets.get(concept)), POSSIBLY if possibly else CERTAINLY
    branches = [*(Branch(translator.conjunction(body, {}, question), yes) for body in bodies), Branch(True, no)]
    return RowProgram(
        concept, [_reachable(branches)], translator.cells, translator.names, translator.readers, _typed(model, concept)
    )


def _typed(model: ExportedModel, concept: str) -> dict[str, str | Number]:
    notation, target = model.vocabulary.notations.get(concept), model.targets.get(concept)
    return {name: notation.typed(name) for name in target.classes} if notation and notation.type and target else {}
