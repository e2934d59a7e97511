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
from conceptlearn.core.quantifiers import as_extreme
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.views.words.nesting import without_named_results
from conceptlearn.views.words.quantified import Scope
from conceptlearn.views.words.relations import is_date, link_verb
from conceptlearn.views.words.traits import adjective, allowed, described, noun


class Speaker:
    """`known` gives the words for the head's variables. In a scene, things that play one part become a plural."""

    def __init__(self, description: Description, vocabulary: Vocabulary, known: Mapping[Term, str]) -> None:
        conditions, self._are_distinct = without_named_results(description.conditions, known), description.of_scene
        self._chosen = {IT, *description.variables}
        self.conditions, self.vocabulary, self.names = list(conditions), vocabulary, {IT: "it", **known}
        self.twins: dict[Term, list[Variable]] = (
            _twins(self.conditions, vocabulary, self.names) if self._are_distinct else {}
        )
        self._two_way_links = set() if self.twins else _two_way_links(self.conditions)
        self.conditions = [c for c in self.conditions if _reversed(c) not in self._two_way_links]
        self._has_it = "it" in known.values()
        self._nouns: dict[Term, str] = {}
        self._measures: dict[Term, Link] = {}
        self._records: Counter[str] = Counter()
        self._uses = Counter(variable for condition in conditions for variable in said.variables(condition))

    def clauses(self, conditions: Sequence[Condition] | None = None) -> list[str]:
        """What one subject does in several conditions in a row is said in one clause."""
        left = list(self.conditions if conditions is None else conditions)
        spare = {twin for group in self.twins.values() for twin in group[1:]}
        left = [c for c in left if spare.isdisjoint(said.variables(c)) or self._is_mutual(c)]
        found: list[str] = []
        while left:
            # What is denied, counted or compared comes last, when its things have been introduced.
            condition = min(left, key=lambda c: (not isinstance(c, Link | Kind | Test), self._is_trait(c)))
            subject = self._grammatical_subject(condition)
            if subject is None or self._is_measure(condition) or (subject == IT and not isinstance(condition, Link)):
                left.remove(condition)
                found += filter(None, [self._clause(condition, left)])
                continue
            is_new = self._is_new(subject)
            thing = self.thing(subject, left)
            own = [c for c in left if self._grammatical_subject(c) == subject and not self._is_measure(c)]
            own = [c for c in own if c is condition or not isinstance(c, Not | Count) or self._are_introduced(c, own)]
            left = [c for c in left if c not in own]
            verb_phrases = listed([self._verb_phrase(c, left) for c in sorted(own, key=lambda c: isinstance(c, Not))])
            if is_new:
                opening = f"there {'are' if subject in self.twins else 'is'} {thing}"
                found.append(f"{opening} that {verb_phrases}" if own else opening)
            else:
                found.append(f"{thing} {verb_phrases}")
        return found

    def thing(self, term: Term, left: list[Condition], role: str = "", how_many: str = "") -> str:
        """The noun phrase for a term. At its first mention, its kinds and tests are taken out of `left` and said."""
        if not isinstance(term, Variable):
            return value(term)
        if term in self.names:
            return self.names[term]
        if term in self._nouns:
            name = self._nouns[term]
            alike = [other for other, own in self._nouns.items() if own == name]
            name = english.plural(name) if term in self.twins else name
            return f"the {english.ordinal(alike.index(term))} {name}" if alike[1:] else f"the {name}"
        traits = [c for c in left if isinstance(c, Kind | Test) and c.subject == term]
        left[:] = [c for c in left if c not in traits]
        kinds = [c for c in traits if isinstance(c, Kind)]
        tests = [c for c in traits if isinstance(c, Test)]
        how_many = how_many or (english.count(len(self.twins[term])) if term in self.twins else "")
        is_plural = bool(how_many) and not how_many.endswith("one")
        is_another = noun(kinds, role or "thing") in self._nouns.values()
        self._nouns[term] = noun(kinds, role or "thing")
        phrase = described(kinds, tests, role or "thing", is_plural)
        if how_many:
            phrase = f"{how_many} {phrase}"
        else:
            phrase = f"another {phrase}" if is_another and self._are_distinct else english.a(phrase)
        details = listed(f"{words(test.attribute)} {allowed(test)}" for test in tests if not adjective(test))
        return f"{phrase} ({details})" if details else phrase

    def _are_introduced(self, condition: Condition, beside: Sequence[Condition]) -> bool:
        coming = {v for c in beside if isinstance(c, Link) for v in c.args} | {
            v for it in self.twins.values() for v in it
        }
        return all(v in coming or v not in self._chosen or not self._is_new(v) for v in said.variables(condition))

    def _grammatical_subject(self, condition: Condition) -> Term | None:
        """The clause's grammatical subject, if it has one. A variable that is local to a `not` cannot be one."""
        subject = _subject(condition)
        if isinstance(condition, Count) and subject is not None:
            is_alone = self._chosen.intersection(said.variables(condition)) == {subject}
            return subject if is_alone and self._counted(subject, condition, "it") else None
        is_local = isinstance(condition, Not) and self._is_new(subject or IT) and subject not in self._chosen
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
            case Link(_, [owner, _]) if owner in self.twins or condition.repeated:
                return False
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
                    f"{english.Verb('have', 'has').said(is_plural, is_denied)} {words(attribute)} {allowed(condition)}"
                )
            case Not([Kind() | Test() as trait]):
                return self._verb_phrase(trait, left, not is_denied)
            case Not([Link() as link, Not([trait])]) if self._is_trait(trait):
                return self._linked(link, [trait], False, "only")
            case Not([Link() as link, *traits]):
                return self._linked(link, traits, True)
            case Count() if (subject := _subject(condition)) is not None:
                return self._counted(subject, condition, self.thing(subject, left))
            case Link():
                return self._linked(condition, left, is_denied)
            case Comparison() | Not() | Count() | OneOf():
                raise AssertionError(f"{condition} has no subject")
            case _:
                assert_never(condition)

    def _linked(self, link: Link, left: list[Condition], is_denied: bool, how_many: str = "") -> str:
        subject, other = link.args
        verb, is_plural = link_verb(link, self.vocabulary), subject in self.twins
        conjugated = verb.said(is_plural, is_denied)
        if self._is_mutual(link):
            return f"{conjugated} each other" if verb.rest or verb.role or not is_denied else conjugated
        if verb.noun and not how_many and self._is_anything(other):
            name = f"{verb.noun} link"
            return f"{'have' if is_plural else 'has'} {f'no {name}' if is_denied else english.a(name)}"
        if is_plural and verb.role and not (is_denied or how_many) and self._is_plain(other):
            self.names[other] = f"their {verb.role}"
            return f"have the same {verb.role}"
        if (first := self._measures.get(other)) and first.name == link.name and verb.role:
            return f"{conjugated} the same {verb.role} as {self.thing(first.args[0], left)}"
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
                return f"{words(attribute)} is {allowed(condition)}"
            case Not([Test(subject, attribute) as test]) if subject == IT:
                return f"{words(attribute)} is not {allowed(test)}"
            case Link(name, [subject, Variable() as amount]):
                opening = f"there is {self.thing(subject, left)}" if self._is_new(subject) else ""
                owner = self.thing(subject, left)
                self._measures[amount] = condition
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
            case OneOf(options):
                if lenient := condition.lenient_test:
                    return f"{self.clauses([lenient])[0]} or unknown"
                return f"either {listed((listed(self.clauses(option)) for option in options), 'or')}"
            case Comparison() | Not() | Count():
                return self._enclosed(condition, left)
            case Kind():
                return f"it {self._verb_phrase(condition, left)}"
            case _:
                assert_never(condition)

    def _enclosed(self, condition: Comparison | Not | Count, left: list[Condition]) -> str:
        """The things that it shares with other conditions are introduced first, outside its quantifiers."""
        shared = [variable for variable in said.variables(condition) if variable in self._chosen]
        new = listed([self.thing(variable, left) for variable in shared if self._is_new(variable)])
        names: dict[Term, str] = {variable: self.thing(variable, left) for variable in [IT, *shared]}
        dates = [term for term, link in self._measures.items() if term in names and is_date(link.name, self.vocabulary)]
        clause = Scope(self.vocabulary, names, self._has_it, dates=dates).clause(condition)
        return f"there is {new} for which {clause}" if new else clause

    def _counted(self, subject: Term, count: Count, name: str) -> str:
        return Scope(self.vocabulary, {IT: "it", subject: name}, self._has_it).verb_phrase(subject, count)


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
    if extreme := as_extreme(condition):
        return extreme.subject
    match condition:
        case Kind(subject) | Test(subject) | Link(_, [subject, _]) | Not([Kind(subject) | Test(subject)]):
            return subject
        case Not([Link(_, [subject, other]), *traits]):
            plain = traits[0].conditions if len(traits) == 1 and isinstance(traits[0], Not) else traits
            is_single = plain is traits or len(plain) == 1
            describes_other = all(isinstance(c, Kind | Test) and c.subject == other for c in plain)
            return subject if is_single and describes_other else None
        case Count(_, _, counted, inner):
            return next((c.args[0] for c in inner if isinstance(c, Link) and c.args[1:] == (counted,)), None)
        case Link() | Comparison() | Not() | OneOf():
            return None
        case _:
            assert_never(condition)


def _twins(conditions: list[Condition], vocabulary: Vocabulary, named: Collection[Term]) -> dict[Term, list[Variable]]:
    """A pair of interchangeable variables, under its first, to be said as one plural. More would need "each"."""

    def plain(condition: Condition) -> object:
        if isinstance(condition, Link) and (condition.repeated or condition.name) in vocabulary.symmetric:
            return condition.name, frozenset(condition.args)
        return tuple(map(plain, condition.conditions)) if isinstance(condition, Not) else condition

    things = [variable for variable in said.shared_variables(conditions) if variable not in named]
    for one, other in combinations(things, 2):
        about = [c for c in conditions if {one, other} & {*said.variables(c)}]
        swapped = {plain(said.substituted(c, {one: other, other: one})) for c in about}
        denied = (c.conditions if isinstance(c, Not) else (c,) for c in about)
        is_simple = all(len(parts) == 1 and isinstance(parts[0], Kind | Test | Link) for parts in denied)
        is_ordered = all(
            said.variables(c) != (other, one) or said.substituted(c, {one: other, other: one}) in about for c in about
        )
        is_linked = all(len(c.args) == 2 for c in said.atoms(about) if isinstance(c, Link))
        if is_simple and is_ordered and is_linked and swapped == set(map(plain, about)):
            return {one: [one, other]}
    return {}
