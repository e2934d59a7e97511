"""Checking values and classes against their declarations, and giving dates their one spelling."""

from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import islice
from typing import assert_never

from conceptlearn.core.conditions import (
    Aggregate,
    Allowed,
    Among,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    IsUnknown,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    compares,
    variables_in,
    with_inner,
)
from conceptlearn.core.decision import Case, Decision, Formula, Leaf, Target
from conceptlearn.core.definitions import Block, Line, Rule
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.example import Example
from conceptlearn.core.terms import UNKNOWN, Fact, Term, magnitude, spell
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.core.weights import Measure, Weight, Weights
from conceptlearn.language.dates import iso_date
from conceptlearn.language.page import Page
from conceptlearn.language.parser import located
from conceptlearn.language.statements import (
    DecisionStatement,
    DefinitionStatement,
    Facts,
    Named,
    StatementWithConditions,
    WeightsStatement,
)
from conceptlearn.language.tokens import shortened, shown

_MAX_COMPARED = 2000
_MAX_LISTED = 8


class _BadValue(Exception):
    pass


def suggestion(term: Term, choices: Iterable[Term]) -> str:
    """`did_you_mean` at a bounded cost: only the first choices are compared."""
    names = (shortened(choice) for choice in islice(choices, _MAX_COMPARED) if isinstance(choice, str))
    return did_you_mean(shortened(term), names) if isinstance(term, str) else ""


def check_values(examples: Iterable[Example], vocabulary: Vocabulary) -> None:
    """Refuse a value that the vocabulary rules out, in any example that was read under another vocabulary."""
    values = Values(vocabulary, ())
    for example in examples:
        try:
            for link, args in example.facts if example.background.vocabulary is not vocabulary else ():
                if len(args) == 2:
                    values.stated(link, args[1])
        except _BadValue as reason:
            raise InputError(f"in {example.name}, {reason}", example.place) from None


class Values:
    """A value in `excused` may have been declared by a statement that could not be read."""

    def __init__(self, vocabulary: Vocabulary, excused: Container[Term]) -> None:
        self._vocabulary, self.excused, self.orders = vocabulary, excused, vocabulary.orders
        self._domains = {name: it for name, it in vocabulary.attributes.items() if it.type != "any"}
        self._good = {name: {UNKNOWN, *domain.values} for name, domain in self._domains.items()}
        self._checked: dict[tuple[Condition, ...], tuple[Condition, ...]] = {}

    def facts(self, written: Facts, page: Page) -> list[Fact]:
        """The facts with their dates in ISO form. Bad values are reported to the page."""
        good, facts = self._good, written.facts
        new = [fact for fact in facts if fact[0] in good and fact[1] and fact[1][-1] not in good[fact[0]]]
        respelt: dict[Fact, Fact] = {}
        bad: dict[Fact, str] = {}
        for fact in new:
            if len(fact.args) != 2 or page.is_hopeless:
                continue
            subject, value = fact.args
            try:
                if (resolved := self.stated(fact.link, value)) == value:
                    good[fact.link].add(value)
                else:
                    respelt[fact] = Fact(fact.link, (subject, resolved))
            except _BadValue as reason:
                bad[fact] = str(reason)
        for fact, spot in located(written, page) if bad else ():
            if fact in bad:
                page.error(spot.value, bad[fact])
        return [respelt.get(fact, fact) for fact in facts] if respelt else facts

    def definition(self, written: DefinitionStatement, page: Page) -> Block | Rule:
        """The rule or block with its dates in ISO form. Bad values are reported to the page."""
        check, defined = _ConditionCheck(self, written, page), written.defined
        if isinstance(defined, Block):
            return replace(defined, lines=tuple(Line(mark, check.one(it)) for mark, it in defined.lines))
        return replace(defined, head=check.args(defined.name, defined.head), body=check.all(defined.body))

    def conditions(
        self, said: tuple[Condition, ...], written: StatementWithConditions, page: Page
    ) -> tuple[Condition, ...]:
        """The same for the conditions of one case. They are cached, since a forest repeats most of them."""
        if (checked := self._checked.get(said)) is None:
            checked = _ConditionCheck(self, written, page).all(said)
            if not page.errors:
                self._checked[said] = checked
        return checked

    def may_be_weighted(self, attribute: str) -> bool:
        """Whether the attribute can have a value with a size."""
        domain = self._domains.get(attribute)
        return domain is None or domain.type != "values" or any(map(magnitude, domain.values))

    def stated(self, attribute: str, value: Term, or_kind: bool = False) -> Term:
        """A value that the attribute can have or, with `or_kind`, a kind of such values."""
        domain = self._domains.get(attribute)
        if domain is None or value in self._good[attribute]:
            return value
        if domain.type == "values":
            self._check_listed(attribute, domain, value, or_kind)
            return value
        value = self._typed(attribute, domain, value)
        is_ranged = domain.type == "range" and isinstance(value, int | float)
        if is_ranged and not (isinstance(value, int) and domain.low <= value <= domain.high):
            raise _BadValue(f"{shown(attribute)} is a whole number in {domain}, but {shown(value)} is not")
        return value

    def bound(self, attribute: str, value: Term) -> Term:
        """An end of an interval, which may lie outside a declared range."""
        domain = self._domains.get(attribute)
        if domain is not None and domain.type != "values":
            return self._typed(attribute, domain, value)
        if domain is not None and domain.is_ordered and not (magnitude(value) and all(map(magnitude, domain.values))):
            return self.stated(attribute, value)
        if value is not UNKNOWN and magnitude(value) is None:
            raise _BadValue(f"{shown(value)} is neither a number nor a date, {_no_order(attribute)}")
        return value

    def check_aggregated(self, function: str, attribute: str) -> None:
        """Refuse to add up, or to rank, an attribute whose declared values do not allow it."""
        domain = self._domains.get(attribute)
        if function == "count" or domain is None:
            return
        if function in ("sum", "mean") and (domain.type == "date" or not self.may_be_weighted(attribute)):
            raise _BadValue(f"a {function} needs numbers, but {shown(attribute)} is declared with other values")
        if not (domain.is_ordered or self.may_be_weighted(attribute)):
            raise _BadValue(f"none of these values is the {function}, {_no_order(attribute)}")

    def _typed(self, attribute: str, domain: AttributeDomain, value: Term) -> Term:
        if value is UNKNOWN or (domain.type != "date" and isinstance(value, int | float)):
            return value
        if variables_in(value):
            return value
        if domain.type != "date":
            raise _BadValue(f"{shown(attribute)} is declared as a number, but {shown(value)} is not one")
        try:
            return iso_date(value if isinstance(value, str) else spell(value))
        except ValueError as cause:
            raise _BadValue(f"{shown(value)} will not do as a date for {shown(attribute)}: {cause}") from None

    def _check_listed(self, attribute: str, domain: AttributeDomain, value: Term, or_kind: bool) -> None:
        kinds = self._vocabulary.children if or_kind else {}
        if value in self.excused or variables_in(value):
            return
        if value in kinds and not self._good[attribute].isdisjoint(self._vocabulary.below(value)):
            return
        listed = ", ".join(shortened(spell(it)) for it in domain.values[:_MAX_LISTED])
        more = ", ..." if len(domain.values) > _MAX_LISTED else ""
        others = (*domain.values[:_MAX_COMPARED], *(kind for kind in kinds if kind != value))
        hint = suggestion(value, others) or f"; its values are {listed}{more}"
        if len(domain.values) == 1 and (meant := suggestion(domain.values[0], ["number", "date"])):
            hint = f"; it is declared with the one value {listed}{meant}"
        raise _BadValue(f"{shown(value)} is not a value of {shown(attribute)}{hint}")


def _no_order(attribute: str) -> str:
    return f"and {shown(attribute)} has no order; declare one as in 'attribute size: small < medium < large'"


class _ConditionCheck:
    def __init__(self, values: Values, written: StatementWithConditions, page: Page) -> None:
        self._values, self._written, self._page = values, written, page

    def all(self, conditions: Iterable[Condition]) -> tuple[Condition, ...]:
        return tuple([self.one(condition) for condition in conditions])

    def one(self, condition: Condition) -> Condition:
        match condition:
            case Link(name, args):
                return Link(name, self.args(name, args), condition.is_attribute)
            case Test(subject, attribute, allowed):
                return Test(subject, attribute, self._allowed(attribute, allowed))
            case Not() | Count() | OneOf():
                return with_inner(condition, self.all)
            case Comparison():
                for aggregate in condition.aggregates:
                    self._check_aggregate(aggregate)
                return with_inner(condition, self.all)
            case Kind():
                return condition
            case _:
                assert_never(condition)

    def _check_aggregate(self, aggregate: Aggregate) -> None:
        for link in aggregate.conditions:
            if not isinstance(link, Link) or link.args[1:] != (aggregate.variable,):
                continue
            try:
                self._values.check_aggregated(aggregate.function, link.name)
            except _BadValue as reason:
                places = (mention.at for mention in self._written.notes.mentions if mention.name == link.name)
                self._page.error(next(places, self._written.at), str(reason))

    def args(self, name: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
        return (args[0], self._value(name, args[1])) if len(args) == 2 else args

    def _allowed(self, attribute: str, allowed: Allowed) -> Allowed:
        match allowed:
            case Among(values):
                return Among(frozenset(self._value(attribute, value) for value in values))
            case Compared(sign, bound):
                return Compared(sign, self._value(attribute, bound, is_bound=sign != "!="))
            case Between(written_low, written_high):
                low, high = (self._value(attribute, it, is_bound=True) for it in (written_low, written_high))
                first, last = magnitude(low), magnitude(high)
                if first and last and first.is_date != last.is_date:
                    self._report(attribute, written_low, "an interval cannot join a number and a date")
                elif compares(low, ">", high, self._values.orders):
                    meant = shortened(f"{spell(high)}..{spell(low)}")
                    self._report(attribute, written_low, f"the interval is empty; did you mean '{meant}'?")
                return Between(low, high)
            case IsUnknown():
                return allowed
            case _:
                assert_never(allowed)

    def _value(self, attribute: str, value: Term, is_bound: bool = False) -> Term:
        if self._page.is_hopeless:
            return value
        try:
            if is_bound:
                return self._values.bound(attribute, value)
            return self._values.stated(attribute, value, or_kind=True)
        except _BadValue as reason:
            self._report(attribute, value, str(reason))
            return value

    def _report(self, attribute: str, value: Term, message: str) -> None:
        for at in self._written.notes.values.get((attribute, value), [self._written.at]):
            self._page.error(at, message)


def resolved_decision(written: DecisionStatement, target: Target | None, values: Values, page: Page) -> Decision:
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
        elif classes and word.name not in classes and word.name not in values.excused and not page.is_hopeless:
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
