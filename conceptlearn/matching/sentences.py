"""Short English sentences for reasons: "t2 is inside no circle", "there are 2 squares (a, b)"."""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import assert_never, cast

from conceptlearn.core import english
from conceptlearn.core.aggregation import Bounds
from conceptlearn.core.calculation import result_of
from conceptlearn.core.conditions import (
    Aggregate,
    Among,
    Arithmetic,
    Comparison,
    Condition,
    Count,
    Expression,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    spell_expression,
    variables_in,
)
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import IT, Binding, Term, Variable, magnitude, replaced, spell
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.matching.reasons import MAX_LISTED, shortened, spell_bounds

DEMANDS = {"=": "", "!=": "other than ", "<": "less than ", "<=": "at most ", ">": "more than ", ">=": "at least "}

_DEMANDS_OF_DATES = {**DEMANDS, "<": "before ", "<=": "on or before ", ">": "after ", ">=": "on or after "}
_ONE = Bounds(1, 1)


def name_of(term: Term) -> str:
    return "it" if term == IT else spell(term)


def reworded(sentence: str, term: Term, subject: str) -> str | None:
    """The sentence with a fuller subject, if it starts with the term."""
    return subject + sentence.removeprefix(spell(term)) if sentence.startswith(f"{spell(term)} ") else None


def ending_in(sentence: str, term: Term, ending: str) -> str | None:
    """The sentence with a fuller object, if it ends with the term."""
    return sentence.removesuffix(spell(term)) + ending if sentence.endswith(f" {spell(term)}") else None


def has(subject: Term, attribute: str, value: Term) -> str:
    return f"{name_of(subject)} has {spell_name(attribute)} {spell(value)}"


def in_spite_of(known: str, fault: str) -> str:
    """A fact and then what is wrong, with one "but" however many facts lead up to that.

    >>> in_spite_of("a has width 3", "a has height 4, but 3 is not more than 4")
    'a has width 3 and height 4, but 3 is not more than 4'
    """
    if ", but " not in fault:
        return f"{known}, but {fault}"
    subject, verb, _ = known.partition(" has ")
    is_one_value = bool(verb) and known.count(" has ") == 1 and " " not in subject
    return f"{known} and {fault.removeprefix(subject + verb) if is_one_value else fault}"


def falsehood(comparison: Comparison) -> str:
    """That a comparison is false, with its arithmetic worked out.

    >>> falsehood(Comparison(8, ">", 9)), falsehood(Comparison(Arithmetic(9, "-", 2), "=", 4))
    ('8 is not more than 9', '9 - 2 is 7, not 4')
    """
    left, right = _worked_out(comparison.left), _worked_out(comparison.right)
    if left is None or right is None or comparison.is_identity:
        return f"it is false that {comparison}"
    size = magnitude(left)
    demand = (_DEMANDS_OF_DATES if size and size.is_date else DEMANDS)[comparison.sign]
    first, second = (spell_bounds(Bounds(it, it)) for it in (left, right))
    if isinstance(comparison.right, Arithmetic):
        second = f"{comparison.right} = {second}"
    denial = f"{first}, not" if isinstance(comparison.left, Arithmetic) else "not"
    return f"{spell_expression(comparison.left)} is {denial} {demand}{second}"


def _worked_out(expression: Expression) -> Term | None:
    if isinstance(expression, Arithmetic):
        left, right = _worked_out(expression.left), _worked_out(expression.right)
        return None if left is None or right is None else result_of(left, expression.sign, right)
    return None if isinstance(expression, Aggregate) or variables_in(expression) else expression


def fact(link: Link, vocabulary: Vocabulary) -> str:
    """A link between given things, as a sentence if its name makes a verb."""
    if len(link.args) == 2 and link.name in vocabulary.attributes:
        return has(link.args[0], link.name, link.args[1])
    if len(link.args) == 2 and not link.repeated and (verb := _verb(link.name)):
        return f"{name_of(link.args[0])} {verb.said()} {name_of(link.args[1])}"
    return str(link)


def path(name: str, stops: Sequence[Term]) -> str:
    """
    >>> path("inside", "abc"), path("parent", "abcdefghijk")
    ('a is inside b, which is inside c', 'parent leads from a through b, c, d and 6 more to k')
    """
    first, *between, last = map(name_of, stops)
    if (verb := _verb(name)) and len(between) < 3:
        return f"{first} {verb.said()} " + f", which {verb.said()} ".join([*between, last])
    shown = [*between[:3], f"{len(between) - 3:,} more"] if len(between) > 4 else between
    through = f" through {', '.join(shown[:-1])}{' and ' if shown[1:] else ''}{shown[-1]}" if shown else ""
    return f"{spell_name(name)} leads from {first}{through} to {last}"


@lru_cache(maxsize=256)
def _verb(link: str) -> english.Verb | None:
    verb = english.verb(link)
    return None if verb.noun or verb.role else verb


class Things:
    """What a variable stands for under some conditions, in words. The `known` variables have values in each row.

    Its kind, its tests and one link to a known thing are said in full. Anything further makes it "such" a thing.
    """

    def __init__(
        self, variable: Variable, conditions: Sequence[Condition], known: Collection[Variable], vocabulary: Vocabulary
    ) -> None:
        self.variable, self._vocabulary = variable, vocabulary
        self._known = {IT, *known} - {variable}
        self.kind: Kind | None = None
        self.attribute: str | None = None
        """The attribute whose values the variable stands for."""
        self._traits: list[Test | Link] = []
        self._link: Link | None = None
        self._is_other = False
        self._is_such = bool([condition for condition in conditions if not self._takes_in(condition)])
        nouns = [english.words(kind) for kind in sorted(self.kind.kinds)] if self.kind else ["object"]
        nouns = ["value"] if self.attribute else nouns
        self.noun, self.plural = " or ".join(nouns), " or ".join(map(english.plural, nouns))

    @property
    def is_plain(self) -> bool:
        """Whether to say that there is none is the whole story, since nothing can be nearer to it than the rest."""
        has_bound = any(isinstance(trait, Test) and not isinstance(trait.allowed, Among) for trait in self._traits)
        return not self._is_such and not has_bound

    def _takes_in(self, condition: Condition) -> bool:
        variable, is_attribute = self.variable, getattr(condition, "name", None) in self._vocabulary.attributes
        match condition:
            case Kind(subject, kinds) if subject == variable and not self.kind and len(kinds) <= MAX_LISTED:
                self.kind = condition
            case Test(subject) if subject == variable:
                self._traits.append(condition)
            case Link(name, (subject, value)) if is_attribute and value == variable and not self.attribute:
                self.attribute = name
                return self._is_known(subject)
            case Link(_, (subject, value)) if is_attribute and subject == variable and self._is_known(value):
                self._traits.append(condition)
            case Link(name, (first, last)) if not (is_attribute or self._link):
                if variable not in (first, last) or not self._is_known(last if first == variable else first):
                    return False
                self._link = condition
            case Comparison(Variable() as left, "!=", Variable() as right) if {left, right} - self._known == {variable}:
                self._is_other = True
            case Link() | Kind() | Test() | Comparison() | Not() | Count() | OneOf():
                return False
            case _:
                assert_never(condition)
        return True

    def _is_known(self, term: Term) -> bool:
        return self._known.issuperset(variables_in(term))

    def the(self, term: Term) -> str:
        """A phrase such as "the triangle t2"."""
        return f"the {self.noun} {spell(term)}" if self.kind and len(self.kind.kinds) == 1 else spell(term)

    def is_one(self, term: Term, binding: Binding) -> str:
        """A sentence such as "o3 is a cube with colour = blue"."""
        if self._is_such or self._link:
            return f"{spell(term)} is such {english.a(self.noun)}"
        return f"{spell(term)} is {english.a(self.noun)}{self._details(binding)}"

    def so_many(self, number: Bounds | None, binding: Binding) -> str:
        """A phrase such as "2 squares" or, with no number, "no other card". A link is left to `there_are`."""
        noun = self.noun if number in (None, _ONE) else self.plural
        if self.attribute:
            return f"{_quantity(number)} {noun} of {spell_name(self.attribute)}"
        if self._is_such:
            return f"{_quantity(number)} such {noun}"
        return f"{_quantity(number)} {'other ' if self._is_other else ''}{noun}{self._details(binding)}"

    @property
    def has_link(self) -> bool:
        return self._link is not None and not self._is_such and not self.attribute

    def there_is_none(self, binding: Binding) -> str:
        return self.there_are(None, binding)

    def there_are(self, number: Bounds | None, binding: Binding, names: str = "") -> str:
        """A sentence that says how many there are. The `names` follow the things that they name."""
        things, is_plural = self.so_many(number, binding) + names, number not in (None, _ONE)
        if not (self.has_link and (link := self._link)):
            return f"there {'are' if is_plural else 'is'} {things}"
        things = {"no object": "nothing", "no other object": "nothing else"}.get(things, things)
        first, last = (name_of(replaced(arg, binding)) for arg in link.args)
        reach = ", directly or through others" if link.repeated else ""
        if not (verb := _verb(name := link.repeated or link.name)):
            ends = f"from {first} to {things}" if link.args[1] == self.variable else f"to {last} from {things}"
            return f"{spell_name(name)} leads {ends}{reach}"
        if link.args[1] == self.variable:
            return f"{first} {verb.said()} {things}{reach}"
        if link.name in self._vocabulary.symmetric:
            return f"{last} {verb.said()} {things}"
        return f"{things} {verb.said(is_plural)} {last}{reach}"

    def _details(self, binding: Binding) -> str:
        demands = [
            cast(Test, shortened(trait)).demand
            if isinstance(trait, Test)
            else f"{spell_name(trait.name)} = {spell(replaced(trait.args[1], binding))}"
            for trait in self._traits
        ]
        return f" with {' and '.join(demands)}" if demands else ""


def _quantity(number: Bounds | None) -> str:
    if number is None:
        return "no"
    if number.low == 0 and number.high != 0:
        return "perhaps some" if number.high == math.inf else f"at most {spell(number.high)}"
    return spell_bounds(number)
