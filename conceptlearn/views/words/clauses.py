"""Conditions as English clauses. A thing is described where it is first mentioned, and is "the brick" after that."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import assert_never

from conceptlearn.core import conditions as said
from conceptlearn.core import english
from conceptlearn.core.conditions import Comparison, Condition, Count, Kind, Link, Not, OneOf, Test
from conceptlearn.core.description import Description
from conceptlearn.core.english import listed, value, words
from conceptlearn.core.terms import IT, Term, Variable, sort_key
from conceptlearn.core.vocabulary import Vocabulary

_SIGNS = {"=": "", "!=": "not ", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
_NO_ADJECTIVES = {"yes", "no", "true", "false", "y", "n", "t", "f", "none"}
_AS_ADJECTIVES = {"colour", "color", "pose", "shape", "size", "material", "orientation", "texture"}
"""The attributes whose values can stand before a noun."""


class Speaker:
    """`known` gives the words for the head's variables. In a scene, things that play one part become a plural."""

    def __init__(self, description: Description, vocabulary: Vocabulary, known: Mapping[Term, str]) -> None:
        conditions, self._are_distinct = description.conditions, description.of_scene
        self._chosen = {IT, *description.variables}
        self.conditions, self.vocabulary, self.names = list(conditions), vocabulary, {IT: "it", **known}
        self.twins: dict[Term, list[Variable]] = (
            _twins(self.conditions, vocabulary, self.names) if self._are_distinct else {}
        )
        self._two_way_links = set() if self.twins else _two_way_links(self.conditions)
        self.conditions = [c for c in self.conditions if _reversed(c) not in self._two_way_links]
        self._nouns: dict[Term, str] = {}
        self._records: Counter[str] = Counter()
        self._uses = Counter(variable for condition in conditions for variable in said.variables(condition))

    def clauses(self, conditions: Sequence[Condition] | None = None) -> list[str]:
        """What one subject does in several conditions in a row is said in one clause."""
        left = list(self.conditions if conditions is None else conditions)
        spare = {twin for group in self.twins.values() for twin in group[1:]}
        left = [c for c in left if spare.isdisjoint(said.variables(c)) or self._is_mutual(c)]
        found: list[str] = []
        while left:
            # What is denied or counted comes last, when the things that it speaks of have been introduced.
            condition = min(left, key=lambda c: (isinstance(c, Not | Count | OneOf), self._is_trait(c)))
            subject = self._grammatical_subject(condition)
            if subject is None or self._is_measure(condition) or (subject == IT and not isinstance(condition, Link)):
                left.remove(condition)
                found += filter(None, [self._clause(condition, left)])
                continue
            is_new = self._is_new(subject)
            noun = self.thing(subject, left)
            own = [c for c in left if self._grammatical_subject(c) == subject and not self._is_measure(c)]
            own = [c for c in own if c is condition or not isinstance(c, Not | Count) or self._are_introduced(c, own)]
            left = [c for c in left if c not in own]
            verb_phrases = listed([self._verb_phrase(c, left) for c in sorted(own, key=lambda c: isinstance(c, Not))])
            if is_new:
                opening = f"there {'are' if subject in self.twins else 'is'} {noun}"
                found.append(f"{opening} that {verb_phrases}" if own else opening)
            else:
                found.append(f"{noun} {verb_phrases}")
        return found

    def thing(self, term: Term, left: list[Condition], role: str = "", how_many: str = "") -> str:
        """The noun phrase for a term. At its first mention, its kinds and tests are taken out of `left` and said."""
        if not isinstance(term, Variable):
            return value(term)
        if term in self.names:
            return self.names[term]
        if term in self._nouns:
            noun = self._nouns[term]
            alike = [other for other, own in self._nouns.items() if own == noun]
            noun = english.plural(noun) if term in self.twins else noun
            return f"the {english.ordinal(alike.index(term))} {noun}" if alike[1:] else f"the {noun}"
        traits = [c for c in left if isinstance(c, Kind | Test) and c.subject == term]
        left[:] = [c for c in left if c not in traits]
        kinds = [sorted(map(words, c.kinds)) for c in traits if isinstance(c, Kind)]
        tests = [c for c in traits if isinstance(c, Test)]
        adjectives = [word for test in tests if (word := _adjective(test))]
        how_many = how_many or (english.count(len(self.twins[term])) if term in self.twins else "")
        is_plural = bool(how_many) and not how_many.endswith("one")
        *before, nouns = kinds or [[role or "thing"]]
        is_another = listed(nouns, "or") in self._nouns.values()
        self._nouns[term] = listed(nouns, "or")
        noun = listed(map(english.plural, nouns) if is_plural else nouns, "or")
        phrase = " ".join([*adjectives, *(listed(one, "or") for one in before), noun])
        if how_many:
            phrase = f"{how_many} {phrase}"
        else:
            phrase = f"another {phrase}" if is_another and self._are_distinct else english.a(phrase)
        details = listed(f"{words(test.attribute)} {_allowed(test)}" for test in tests if not _adjective(test))
        return f"{phrase} ({details})" if details else phrase

    def _are_introduced(self, condition: Condition, beside: Sequence[Condition]) -> bool:
        coming = {v for c in beside if isinstance(c, Link) for v in c.args} | {
            v for it in self.twins.values() for v in it
        }
        return all(v in coming or v not in self._chosen or not self._is_new(v) for v in said.variables(condition))

    def _grammatical_subject(self, condition: Condition) -> Term | None:
        """The clause's grammatical subject, if it has one. A variable that is local to a `not` cannot be one."""
        subject = _subject(condition)
        is_local = isinstance(condition, Not | Count) and self._is_new(subject or IT) and subject not in self._chosen
        match condition:
            case Not([Link(_, [_, other]), _, *_]) if other in self._chosen or not self._is_new(other):
                return None  # its traits would be lost on a thing that has been described already
        return None if is_local else subject

    def _is_new(self, term: Term) -> bool:
        return isinstance(term, Variable) and term not in self.names and term not in self._nouns

    def _is_plain(self, term: Term) -> bool:
        """Whether it is new, and has no kind or value of its own."""
        traits = (c for c in said.atoms(self.conditions) if isinstance(c, Kind | Test))
        return self._is_new(term) and term not in self.twins and all(c.subject != term for c in traits)

    def _is_anything(self, term: Term) -> bool:
        mentions = sum(term in said.variables(c) for c in said.atoms(self.conditions))
        return mentions == 1 and self._is_plain(term) and not (self._are_distinct and term in self._chosen)

    def _is_trait(self, condition: Condition) -> bool:
        return isinstance(condition, Kind | Test) and self._is_new(condition.subject)

    def _is_measure(self, condition: Condition) -> bool:
        """Whether it only gives a name to a value, for a comparison."""
        match condition:
            case Link(name, [_, Variable() as amount]) if self._is_new(amount) and self._uses[amount] > 1:
                orders = (c for c in said.atoms(self.conditions) if isinstance(c, Comparison) and c.sign != "!=")
                return name in self.vocabulary.attributes or any(amount in said.variables(c) for c in orders)
        return False

    def _is_mutual(self, condition: Condition) -> bool:
        used = said.variables(condition)
        return len(used) == 2 and list(used) == self.twins.get(used[0], [])[:2]

    def _verb_phrase(self, condition: Condition, left: list[Condition], is_denied: bool = False) -> str:
        """The clause without its subject."""
        is_plural = _subject(condition) in self.twins
        be = english.Verb("be", "is").said(is_plural, is_denied)
        match condition:
            case Kind(_, kinds):
                nouns = map(english.plural if is_plural else english.a, sorted(map(words, kinds)))
                return f"{be} {listed(nouns, 'or')}"
            case Test(_, attribute):
                return (
                    f"{english.Verb('have', 'has').said(is_plural, is_denied)} {words(attribute)} {_allowed(condition)}"
                )
            case Not([Kind() | Test() as trait]):
                return self._verb_phrase(trait, left, not is_denied)
            case Not([Link() as link, Not([trait])]) if self._is_trait(trait):
                return self._linked(link, [trait], False, "only")
            case Not([Link() as link, *traits]):
                return self._linked(link, traits, True)
            case Count(side, limit, _, [Link() as link, *traits]):
                return self._linked(link, traits, False, f"at {side} {english.count(limit)}")
            case Link():
                return self._linked(condition, left, is_denied)
            case Comparison() | Not() | Count() | OneOf():
                raise AssertionError(f"{condition} has no subject")
            case _:
                assert_never(condition)

    def _linked(self, link: Link, left: list[Condition], is_denied: bool, how_many: str = "") -> str:
        subject, other = link.args
        verb, is_plural = english.verb(link.name), subject in self.twins
        if link.name in self.vocabulary.attributes:
            verb = english.Verb("have", "has", role=words(link.name))
        conjugated = verb.said(is_plural, is_denied)
        if self._is_mutual(link):
            return f"{conjugated} each other" if verb.rest or verb.role or not is_denied else conjugated
        if verb.noun and how_many != "only" and self._is_anything(other):
            noun = f"{verb.noun} link"
            noun = english.plural(noun) if how_many and not how_many.endswith("one") else noun
            quantifier = "no" if is_denied else how_many
            some = f"{quantifier} {noun}" if quantifier else english.a(noun)
            return f"{'have' if is_plural else 'has'} {some}"
        has_kind = any(isinstance(c, Kind) and c.subject == other for c in left)
        is_called_so = self._is_new(other) and not has_kind
        is_particular = is_denied and self._is_new(other) and other in self._chosen
        thing = self.thing(other, left, verb.role, how_many)
        thing = re.sub(r"^(an?|another) ", "a certain ", thing) if is_particular else thing
        role = english.plural(verb.role) if how_many else verb.role
        both_ways = " and back" if link in self._two_way_links and not is_denied else ""
        return f"{conjugated} {thing}" + (f" as {role}" if verb.role and not is_called_so else "") + both_ways

    def _record(self, link: Link, left: list[Condition]) -> str:
        """A link of many places, as something that the thing in its first place has."""
        owner, *others = link.args
        opening = f"there is {self.thing(owner, left)} that" if self._is_new(owner) else self.thing(owner, left)
        name, details = words(link.name), []
        self._records[name] += 1
        is_one_of_many = sum(isinstance(c, Link) and c.name == link.name for c in said.atoms(self.conditions)) > 1
        own = f"{english.ordinal(self._records[name] - 1)} {name}" if is_one_of_many else name
        for place, term in enumerate(others, 2):
            if self._is_plain(term):
                self.names[term] = f"place {place} of the {own}"
            else:
                details.append(f"{self.thing(term, left)} in place {place}")
        return f"{opening} has {english.a(own)}" + (f" with {listed(details)}" if details else "")

    def _clause(self, condition: Condition, left: list[Condition]) -> str:
        match condition:
            case Test(_, attribute):
                return f"{words(attribute)} is {_allowed(condition)}"
            case Not([Test(subject, attribute) as test]) if subject == IT:
                return f"{words(attribute)} is not {_allowed(test)}"
            case Link(name, [subject, Variable() as amount]):
                opening = f"there is {self.thing(subject, left)}" if self._is_new(subject) else ""
                owner = self.thing(subject, left)
                self.names[amount] = f"its {words(name)}" if owner == "it" else f"the {words(name)} of {owner}"
                return opening
            case Link(_, [Variable() as owner, _, _, _, *_]) if owner not in self.twins:
                return self._record(condition, left)
            case Link(name, [one, other, int() | float() as amount]):
                ends = self.thing(one, left), self.thing(other, left)
                way = "between {} and {}" if condition in self._two_way_links else "from {} to {}"
                return f"{words(name)} is {value(amount)} {way.format(*ends)}"
            case Link(name, args):
                things = listed([self.thing(arg, left) for arg in args])
                return f"{words(name)} holds" + (things and f" of {things}")
            case Comparison(one, sign, other):
                return f"{self._amount(one, left)} is {_SIGNS[sign]}{self._amount(other, left)}"
            case OneOf(options):
                if lenient := condition.lenient_test:
                    return f"{self.clauses([lenient])[0]} or unknown"
                return f"either {listed((listed(self.clauses(option)) for option in options), 'or')}"
            case Not(inner):
                first, *others = self._within(inner) or ["anything holds"]
                if not others and (there := re.match(r"there is (an?|another) ", first)):
                    return f"there is no {first[there.end() :]}".replace("there is no thing", "there is nothing", 1)
                return f"it is not so that ({listed([first, *others])})"
            case Count(side, limit, counted, inner):
                rest = list(inner)
                things = self.thing(counted, rest, how_many=f"at {side} {english.count(limit)}")
                such = f" for which ({listed(self.clauses(rest))})" if rest else ""
                return f"there {'is' if limit == 1 else 'are'} {things}{such}"
            case Kind():
                return f"it {self._verb_phrase(condition, left)}"
            case _:
                assert_never(condition)

    def _within(self, conditions: Sequence[Condition]) -> list[str]:
        """The clauses inside a `not`. Things that they introduce cannot be referred to afterwards."""
        self._chosen.update(said.shared_variables(conditions))
        before = dict(self._nouns)
        clauses = self.clauses(conditions)
        self._nouns = before
        return clauses

    def _amount(self, expression: said.Expression, left: list[Condition]) -> str:
        if not isinstance(expression, said.Arithmetic):
            return self.thing(expression, left)
        sides = (self._amount(side, left) for side in (expression.left, expression.right))
        return "(" + f" {expression.sign} ".join(sides) + ")"


def _reversed(condition: Condition) -> Link | None:
    match condition:
        case Link(name, [Variable() as one, Variable() as other, *rest]) if one != other:
            if not rest or (len(rest) == 1 and isinstance(rest[0], int | float)):
                return Link(name, (other, one, *rest))
    return None


def _two_way_links(conditions: Sequence[Condition]) -> set[Condition]:
    """The first of each two links that run opposite ways, as an undirected edge's do."""
    return {c for at, c in enumerate(conditions) if _reversed(c) in conditions[at + 1 :]}


def _subject(condition: Condition) -> Term | None:
    """The term that the condition is about, if it can be said as a subject and a verb phrase."""
    match condition:
        case Kind(subject) | Test(subject) | Link(_, [subject, _]) | Not([Kind(subject) | Test(subject)]):
            return subject
        case Not([Link(_, [subject, other]), *traits]) | Count(conditions=[Link(_, [subject, other]), *traits]):
            is_counted = not isinstance(condition, Count) or condition.variable == other
            plain = (
                traits[0].conditions
                if len(traits) == 1 and isinstance(traits[0], Not) and isinstance(condition, Not)
                else traits
            )
            is_single = plain is traits or len(plain) == 1
            describes_other = all(isinstance(c, Kind | Test) and c.subject == other for c in plain)
            return subject if is_counted and is_single and describes_other else None
        case Link() | Comparison() | Not() | Count() | OneOf():
            return None
        case _:
            assert_never(condition)


def _allowed(test: Test) -> str:
    match test.allowed:
        case said.Among(values):
            return listed(map(value, sorted(values, key=sort_key)), "or")
        case said.Between(low, high):
            return f"from {value(low)} to {value(high)}"
        case said.Compared(sign, bound):
            return f"{_SIGNS[sign]}{value(bound)}"
        case said.IsUnknown():
            return "unknown"
        case _:
            assert_never(test.allowed)


def _adjective(test: Test) -> str:
    only = [*said.listed(test)]
    is_word = (
        len(only) == 1 and isinstance(only[0], str) and only[0].isalpha() and only[0].lower() not in _NO_ADJECTIVES
    )
    return str(only[0]) if is_word and test.attribute.lower() in _AS_ADJECTIVES else ""


def _twins(conditions: list[Condition], vocabulary: Vocabulary, named: Collection[Term]) -> dict[Term, list[Variable]]:
    """A pair of interchangeable variables, under its first, to be said as one plural. More would need "each"."""

    def plain(condition: Condition) -> object:
        if isinstance(condition, Link) and condition.name in vocabulary.symmetric:
            return condition.name, frozenset(condition.args)
        return tuple(map(plain, condition.conditions)) if isinstance(condition, Not) else condition

    things = [variable for variable in said.shared_variables(conditions) if variable not in named]
    for one, other in combinations(things, 2):
        about = [c for c in conditions if {one, other} & {*said.variables(c)}]
        swapped = {plain(said.substituted(c, {one: other, other: one})) for c in about}
        is_simple = all(
            isinstance(c, Kind | Test | Link) or (isinstance(c, Not) and len(c.conditions) == 1) for c in about
        )
        is_ordered = all(
            said.variables(c) != (other, one) or said.substituted(c, {one: other, other: one}) in about for c in about
        )
        is_linked = all(len(c.args) == 2 for c in said.atoms(about) if isinstance(c, Link))
        if is_simple and is_ordered and is_linked and swapped == set(map(plain, about)):
            return {one: [one, other]}
    return {}
