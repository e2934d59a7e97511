"""Checking the leaves of a `predict`, and the class of some `weights`, against its target."""

from collections.abc import Container
from dataclasses import replace

from conceptlearn.core.decision import Case, Decision, Formula, Leaf, Target
from conceptlearn.core.terms import Term
from conceptlearn.core.weights import Measure, Weight, Weights
from conceptlearn.language.page import Page
from conceptlearn.language.statements import DecisionStatement, Named, WeightsStatement
from conceptlearn.language.tokens import shortened, shown
from conceptlearn.language.values import Values, suggestion


def resolved_decision(
    written: DecisionStatement, target: Target | None, values: Values, excused: Container[Term], page: Page
) -> Decision:
    """The decision with its classes as text and its dates in ISO form. Faults are reported to the page.

    Without a `target`, the leaves are classes if any of them is a name.
    """
    decision, words = written.defined, iter(written.notes.leaves)
    has_classes = bool(target.classes) if target else any(isinstance(it.value, str) for it in decision.outcomes)
    classes = dict.fromkeys(target.classes if target else ())
    name = shown(decision.target)

    def leaf(found: Leaf, word: Named) -> Leaf:
        if not has_classes:
            if isinstance(found.value, str):
                page.error(word.at, f"the target {name} is a number, but {shown(word.name)} is not one")
            elif found.right is not None and target:
                page.error(word.at, f"the target {name} is a number, so count its rows as '({found.rows} rows)'")
            return found
        if isinstance(found.value, Formula):
            page.error(word.at, f"the target {name} has classes, which a formula cannot give")
        elif classes and word.name not in classes and word.name not in excused and not page.is_hopeless:
            hint = suggestion(word.name, classes) or f"; its classes are {shortened(', '.join(classes))}"
            page.error(word.at, f"{shown(word.name)} is not a class of {name}{hint}")
        return found if found.value == word.name else replace(found, value=word.name)

    def case(found: Case) -> Case:
        then = leaf(found.then, next(words)) if isinstance(found.then, Leaf) else tuple(map(case, found.then))
        return Case(values.conditions(found.conditions, written, page), then)

    _check_weighted(written.notes.weighted, values, page)
    return replace(decision, cases=tuple(map(case, decision.cases)))


def resolved_weights(written: WeightsStatement, target: Target | None, values: Values, page: Page) -> Weights:
    """The weights with their dates in ISO form. Faults are reported to the page."""
    for name, at in written.notes.leaves:
        if target is None:
            page.error(at, f"{shown(name)} is not declared as a class; list the classes in a 'target' statement")
        elif name not in target.classes:
            page.error(at, f"{shown(name)} is not a class of {shown(target.column)}{suggestion(name, target.classes)}")
    _check_weighted(written.notes.weighted, values, page)
    terms = (
        Weight(amount, on if isinstance(on, Measure) else values.conditions(on, written, page))
        for amount, on in written.defined.terms
    )
    return replace(written.defined, terms=tuple(terms))


def _check_weighted(attributes: list[Named], values: Values, page: Page) -> None:
    for attribute, at in attributes:
        if not values.may_be_weighted(attribute):
            page.error(at, f"a formula needs numbers, but {shown(attribute)} is declared with other values")
