"""What stands in braces, and comparisons, as English: "every triangle is inside a circle".

A variable becomes a noun phrase under its quantifier. A condition that fits no verb phrase or relative clause is
still said, as a clause of its own after "for which".
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, assert_never

from conceptlearn.core import conditions as said
from conceptlearn.core import english
from conceptlearn.core.conditions import (
    Aggregate,
    Arithmetic,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
)
from conceptlearn.core.english import Verb, listed, plural, value, words
from conceptlearn.core.quantifiers import Extreme, as_all, as_count, as_extreme, as_more
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.views.words import traits
from conceptlearn.views.words.nesting import as_measure, is_attribute, nested, opposite
from conceptlearn.views.words.relations import Relation, is_date, relation

_BE, _HAVE = Verb("be", "is"), Verb("have", "has")
_PRONOUNS = {"a": "something", "some": "something", "any": "anything", "no": "nothing", "every": "everything"}
_FUNCTIONS = {"sum": "total", "mean": "mean", "least": "least", "greatest": "greatest"}
_MORE = {">": ("more", "than"), "<": ("fewer", "than"), "=": ("as many", "as")}
_TOTALS = {**traits.SIGNS, "<": "less than ", ">": "more than ", "!=": "anything but "}
_RELATIVE = re.compile(r" (?=(that|for which) (?!of ))")


class Determiner(NamedTuple):
    text: str
    is_plural: bool = False


_BARE, _THE = Determiner("", True), Determiner("the", True)


@dataclass(frozen=True)
class Scope:
    """`names` are the words for things outside all braces, and `nouns` say what each quantified variable is."""

    vocabulary: Vocabulary
    names: Mapping[Term, str]
    has_it: bool
    """Whether "it" already means the thing that is being defined."""
    nouns: Mapping[Term, str] = field(default_factory=dict)
    pronoun: Term | None = None
    """The quantified variable that "it" means."""
    dates: Collection[Term] = ()
    """Those of the named things that are dates."""

    def clause(self, condition: Condition) -> str:
        if extreme := as_extreme(condition):
            return f"{self._name(extreme.subject)} has {self._extreme(extreme)}"
        match condition:
            case Count():
                return self._counted(condition)
            case Comparison():
                return self._comparison(condition)
            case OneOf(options):
                return _either([self._clauses(option) for option in options])
            case Not(conditions):
                match self._nested(conditions):
                    case [Count("least" | "most", limit) as count] if limit or count.side == "most":
                        return self.clause(opposite(count))
                return self._predication(condition) or f"it is not so that ({self._clauses(conditions)})"
            case Link(name, args):
                things = listed(map(self._name, args))
                return self._predication(condition) or f"{words(name)} holds" + (things and f" of {things}")
            case Kind(subject) | Test(subject):
                return f"{self._name(subject)} {self.verb_phrase(subject, condition)}"
            case _:
                assert_never(condition)

    def verb_phrase(self, subject: Term, condition: Condition, is_plural: bool = False, is_denied: bool = False) -> str:
        """The clause without its subject, or nothing if it cannot be said so."""
        if (extreme := as_extreme(condition)) and extreme.subject == subject:
            return f"{_HAVE.said(is_plural, is_denied)} {self._extreme(extreme)}"
        if found := relation(subject, condition, self.vocabulary):
            other = "itself" if found.other == subject and not is_plural else self._name(found.other)
            return f"{found.verb.said(is_plural, is_denied)} {other}{self._role(found.verb, found.other)}"
        match condition:
            case Kind(owner, kinds) if owner == subject:
                nouns = map(plural if is_plural else english.a, sorted(map(words, kinds)))
                return f"{_BE.said(is_plural, is_denied)} {listed(nouns, 'or')}"
            case Test(owner) if owner == subject:
                word = traits.adjective(condition)
                return f"{(_BE if word else _HAVE).said(is_plural, is_denied)} {word or traits.possession(condition)}"
            case Not(conditions) if len(inner := self._nested(conditions)) == 1:
                return self.verb_phrase(subject, inner[0], is_plural, not is_denied)
            case OneOf(options) if options and not is_denied:
                ways = [self._verb_phrases(subject, self._nested(option), is_plural) for option in options]
                return _either(ways) if all(ways) else ""
            case Count() if not is_denied:
                return self._related(subject, condition, is_plural)
            case Count() if isinstance(denial := opposite(condition), Count):
                return self._related(subject, denial, is_plural)
            case Link() | Kind() | Test() | Comparison() | Not() | Count() | OneOf():
                return ""
            case _:
                assert_never(condition)

    def _clauses(self, conditions: Sequence[Condition]) -> str:
        return _all_of([self.clause(condition) for condition in self._nested(conditions)]) or "anything holds"

    def _verb_phrases(self, subject: Term, conditions: Sequence[Condition], is_plural: bool) -> str:
        phrases = [self.verb_phrase(subject, condition, is_plural) for condition in conditions]
        return _all_of(phrases) if all(phrases) else ""

    def _predication(self, condition: Condition) -> str:
        """The condition as a clause about one of the things that have a name already."""
        terms = (
            term for atom in said.atoms([condition]) if not isinstance(atom, Comparison) for term in said.terms_of(atom)
        )
        for subject in dict.fromkeys([*terms, *said.variables(condition)]):
            is_named = subject in self.names or subject in self.nouns or not isinstance(subject, Variable)
            is_own = isinstance(condition, Count) and subject == condition.variable
            if is_named and not is_own and (phrase := self.verb_phrase(subject, condition)):
                return f"{self._name(subject)} {phrase}"
        return ""

    def _counted(self, count: Count) -> str:
        it, determiner = count.variable, _determiner(count)
        if phrase := self._predication(count) or self._variety(count):
            return phrase
        inside, conditions = self._opened(it, count.conditions, is_singular=not determiner.is_plural)
        if determiner.text == "no" and conditions and (body := inside._required(conditions[-1])):
            if len(body) == 1 and (forbidden := inside._required(body[0])):
                return self._counted(replace(count, conditions=(*conditions[:-1], *forbidden)))
            every = self._noun_phrase(it, conditions[:-1], Determiner("every"))
            phrase = inside._verb_phrases(it, body, False)
            is_clear = phrase and " not " not in phrase  # "every cube is not red" has two readings
            return f"{every} {phrase}" if is_clear else f"for {every}, {inside._clauses(body)}"
        before = [c for c in conditions if _is_before_noun(c, it) or self._is_other(c, it)]
        rest = [c for c in conditions if c not in before]
        top = as_extreme(rest[0]) if determiner.text == "a" and len(rest) == 1 else None
        if top and top.subject == it and (phrase := inside._verb_phrases(it, before, False)):
            member = self._noun_phrase(top.other, top.restriction, Determiner("the"))
            if " with " not in member and not _RELATIVE.search(member):
                return f"{member} with {self._extreme(top._replace(restriction=()))} {phrase}"
        if phrase := inside._verb_phrases(it, rest, determiner.is_plural):
            if determiner.text == "no" and not _RELATIVE.search(phrase):
                phrase = re.sub(r"\bsomething( else)?$", r"anything\1", phrase)
            determiner = Determiner("some") if determiner.text == "a" else determiner
            return f"{self._noun_phrase(it, before, determiner, inside.nouns[it])} {phrase}"
        return f"there {_BE.said(determiner.is_plural)} {self._noun_phrase(it, count.conditions, determiner)}"

    def _required(self, condition: Condition) -> list[Condition]:
        """What holds of everything, if nothing meets this negative condition."""
        if isinstance(condition, Not):
            return self._nested(condition.conditions)
        return [opposite(condition)] if isinstance(condition, Count) and _determiner(condition).text == "no" else []

    def _variety(self, count: Count) -> str:
        """A count of the values that some things have."""
        if count.limit < 2 and count.side == "least":
            return ""
        if not (found := self._values(count.variable, count.conditions)):
            return ""
        attribute, owners = found
        how_many = _determiner(count)
        values = (
            f"{how_many.text} different {plural(attribute)}" if how_many.is_plural else f"{how_many.text} {attribute}"
        )
        return f"{owners} have {values} between them" if owners else f"there {_BE.said(how_many.is_plural)} {values}"

    def _related(self, subject: Term, count: Count, is_plural: bool) -> str:
        """A count of the things to which the subject is related: "touches at least three cubes"."""
        it, determiner = count.variable, _determiner(count)
        _, conditions = self._opened(it, count.conditions)
        if it == subject or not (tie := self._tie(subject, it, conditions)):
            return ""
        conditions.remove(tie[0])
        verb, is_denied = tie[1].verb, False
        match conditions:
            case [Not(inner)] if determiner.text == "no" and inner and all(_is_before_noun(c, it) for c in inner):
                conditions, determiner = list(inner), Determiner("only", True)
            case [] if verb.noun:
                verb = _HAVE._replace(role=f"{verb.noun} link")
            case _ if determiner.text == "no" and not verb.role:
                is_denied, determiner = True, Determiner("any")
        role = ""
        if verb.role and any(isinstance(c, Kind) and c.subject == it for c in conditions):
            role = f" as {plural(verb.role) if determiner.is_plural else verb.role}"
        things = self._noun_phrase(it, conditions, determiner, verb.role, subject, role)
        return f"{verb.said(is_plural, is_denied)} {things}"

    def _tie(self, subject: Term, other: Term, conditions: Sequence[Condition]) -> tuple[Condition, Relation] | None:
        """A link from the subject to the other thing or, if there is none either way, a comparison of the two."""
        links = [c for c in conditions if isinstance(c, Link) and {subject, other} == set(c.args)]
        found = ((c, relation(subject, c, self.vocabulary)) for c in links or conditions)
        return next(((c, way) for c, way in found if way and way.other == other), None)

    def _noun_phrase(
        self,
        it: Variable,
        conditions: Sequence[Condition],
        determiner: Determiner,
        noun: str = "",
        like: Term | None = None,
        role: str = "",
    ) -> str:
        """`noun` serves if it has no kind. `like` is what "the same" refers to, and `role` follows the noun."""
        inside, left = self._opened(it, conditions, noun, is_singular=not determiner.is_plural)
        kinds = [c for c in left if isinstance(c, Kind) and c.subject == it]
        tests = [c for c in left if isinstance(c, Test) and c.subject == it]
        others = [c for c in left if self._is_other(c, it)]
        qualities, rest = [traits.possession(test) for test in tests if not traits.adjective(test)], []
        for condition in (c for c in left if c not in [*kinds, *tests, *others]):
            found, extreme = relation(it, condition, self.vocabulary), as_extreme(condition)
            if found and found.quality and found.other == like:
                qualities.append(found.quality)
            elif extreme and extreme.subject == it:
                qualities.append(inside._extreme(extreme))
            else:
                rest.append(condition)
        head = traits.described(kinds, tests, inside.nouns[it], determiner.is_plural)
        phrase = _determined(determiner, f"other {head}" if others else head) + role
        if qualities:
            phrase += f" with {listed(qualities)}"
        return f"{phrase} {inside._relative(it, rest, determiner.is_plural)}" if rest else phrase

    def _relative(self, it: Variable, conditions: Sequence[Condition], is_plural: bool) -> str:
        phrases, clauses = [], []
        for condition in conditions:
            if phrase := self.verb_phrase(it, condition, is_plural):
                phrases.append(phrase)
            else:
                clauses.append(self._done_to(it, condition) or f"for which {self.clause(condition)}")
        return _all_of([f"that {_all_of(phrases)}", *clauses] if phrases else clauses)

    def _done_to(self, it: Variable, condition: Condition) -> str:
        """A relative clause in which the thing is the object: "that a source feeds"."""
        if isinstance(condition, Link) and condition.args[1:] == (it,):
            link, agent, is_plural = condition, self._name(condition.args[0]), False
        elif isinstance(condition, Count) and condition.variable != it:
            other, determiner = condition.variable, _determiner(condition)
            _, rest = self._opened(other, condition.conditions)
            if not (links := [c for c in rest if isinstance(c, Link) and c.args == (other, it)]):
                return ""
            rest.remove(link := links[0])
            agent, is_plural = self._noun_phrase(other, rest, determiner, like=it), determiner.is_plural
        else:
            return ""
        found = relation(link.args[0], link, self.vocabulary)
        if not found or _RELATIVE.search(agent):
            return ""
        return f"that {agent} {found.verb.said(is_plural)}{self._role(found.verb, it)}"

    def _comparison(self, comparison: Comparison) -> str:
        if found := as_all(comparison):
            determiner = Determiner("all" if found.are_same else "no two", True)
            things = self._noun_phrase(found.variable, found.restriction, determiner)
            return f"{things} have the same {words(found.attribute)}"
        if counts := as_more(comparison):
            first, second = (self._counted_things(count) for count in (counts[0], counts[2]))
            return "there are {} {first} {} {second}".format(*_MORE[counts[1]], first=first, second=second)
        left, sign, right = comparison.left, comparison.sign, comparison.right
        if isinstance(right, Aggregate) and not isinstance(left, Aggregate | Arithmetic) and not as_measure(left):
            left, sign, right = right, said.MIRRORED.get(sign, sign), left
        if count := as_count(comparison):
            return self._counted(count)
        if isinstance(left, Aggregate) and left.function == "sum" and (values := self._aggregated(left)):
            whose = f" of {values[1]}" if values[1] else ""
            return f"the {plural(values[0])}{whose} add up to {_TOTALS[sign]}{self._amount(right)}"
        first, second = self._amount(left, is_whole=True), self._amount(right, is_whole=True)
        return self._predication(comparison) or self._days(comparison) or f"{first} is {traits.SIGNS[sign]}{second}"

    def _days(self, comparison: Comparison) -> str:
        """The days from one date to another: "its end is more than 30 days after its start"."""
        match comparison:
            case Comparison(Arithmetic(later, "-" | "abs" as way, earlier), sign, int() | float() as days):
                pass
            case Comparison(later, sign, Arithmetic(earlier, "+" as way, int() | float() as days)):
                pass
            case _:
                return ""
        if days <= 0 or not (self._is_date(later) and self._is_date(earlier)):
            return ""
        span = f"{_TOTALS[sign]}{value(days)} {'day' if days == 1 else 'days'}"
        return f"{self._amount(later)} is {span} {'from' if way == 'abs' else 'after'} {self._amount(earlier)}"

    def _is_date(self, expression: said.Expression) -> bool:
        measure = as_measure(expression)
        return is_date(measure.attribute, self.vocabulary) if measure else expression in self.dates

    def _amount(self, expression: said.Expression, is_whole: bool = False) -> str:
        match expression:
            case Arithmetic(left, "abs", 0):
                return f"the absolute value of {self._amount(left)}"
            case Arithmetic(left, "abs", right):
                return f"the gap between {_closed(self._amount(left))} and {self._amount(right)}"
            case Arithmetic(Aggregate() as left, "+" | "-" as sign, Aggregate() as right) if is_whole:
                return f"{_closed(self._amount(left))} {'plus' if sign == '+' else 'minus'} {self._amount(right)}"
            case Arithmetic(left, sign, right):
                return f"({self._amount(left)} {sign} {self._amount(right)})"
            case Aggregate("count"):
                return f"the number of {self._counted_things(expression)}"
            case Aggregate(function, it, conditions):
                if values := self._aggregated(expression):
                    return f"the {_FUNCTIONS[function]} {values[0]}" + (values[1] and f" of {values[1]}")
                each = ", once for each match," if function in ("sum", "mean") else ""
                return f"the {_FUNCTIONS[function]}{each} of {self._noun_phrase(it, conditions, _THE, 'value')}"
        return self._name(expression)

    def _counted_things(self, count: Aggregate) -> str:
        if values := self._values(count.variable, count.conditions):
            return f"different {plural(values[0])}" + (values[1] and f" among {values[1]}")
        return self._noun_phrase(count.variable, count.conditions, _BARE)

    def _aggregated(self, aggregate: Aggregate) -> tuple[str, str] | None:
        """As `_values`, unless further variables make a sum or a mean take one owner several times."""
        values = {c.args[1] for c in aggregate.conditions if isinstance(c, Link) and self._gives_value(c, aggregate)}
        own = set(said.shared_variables(aggregate.conditions)).difference(self.names, self.nouns, values)
        is_repeated = aggregate.function in ("sum", "mean") and len(own) > 1
        return None if is_repeated else self._values(aggregate.variable, aggregate.conditions, is_amount=True)

    def _gives_value(self, link: Link, aggregate: Aggregate) -> bool:
        return link.args[1:] == (aggregate.variable,) or is_attribute(link, aggregate.conditions, self.vocabulary)

    def _values(self, it: Variable, conditions: Sequence[Condition], is_amount: bool = False) -> tuple[str, str] | None:
        """The attribute, and the words for its owners or none if they are anything, where the variable is just that."""
        match [c for c in conditions if it in said.variables(c)]:
            case [Link(name, (Variable() as owner, _)) as link] if owner not in {it, *self.names, *self.nouns}:
                if is_amount or is_attribute(link, conditions, self.vocabulary):
                    rest = [c for c in conditions if c != link]
                    return words(name), self._noun_phrase(owner, rest, _THE) if rest else ""
        return None

    def _extreme(self, extreme: Extreme) -> str:
        among = f" among {self._noun_phrase(extreme.other, extreme.restriction, _THE)}" if extreme.restriction else ""
        ends = ("earliest", "latest") if is_date(extreme.attribute, self.vocabulary) else ("least", "greatest")
        return f"the {ends[extreme.is_greatest]} {words(extreme.attribute)}{among}"

    def _opened(
        self, it: Variable, conditions: Sequence[Condition], noun: str = "", is_singular: bool = False
    ) -> tuple[Scope, list[Condition]]:
        """The scope inside a quantifier's braces, and the conditions as they are said there."""
        kinds = [c for c in conditions if isinstance(c, Kind) and c.subject == it]
        links = (c for c in said.atoms(conditions) if isinstance(c, Link) and c.args[1:] == (it,))
        attribute = next((words(c.name) for c in links if is_attribute(c, conditions, self.vocabulary)), "")
        names = {term: name for term, name in self.names.items() if term != it}
        nouns = {**self.nouns, it: traits.noun(kinds, attribute or noun or "thing")}
        outer = None if self.pronoun == it else self.pronoun
        is_taken = self.has_it or self.nouns or IT in said.all_variables(conditions)
        inside = replace(self, names=names, nouns=nouns, pronoun=it if is_singular and not is_taken else outer)
        return inside, inside._nested(conditions)

    def _nested(self, conditions: Sequence[Condition]) -> list[Condition]:
        return nested(conditions, {*self.names, *self.nouns}, self.vocabulary)

    def _is_other(self, condition: Condition, it: Variable) -> bool:
        """Whether it only sets the thing apart from the one other thing that is spoken of."""
        others = {*self.nouns, *self.names} - {IT, it}
        return len(others) == 1 and any(
            condition == Comparison(a, "!=", b) for o in others for a, b in [(it, o), (o, it)]
        )

    def _role(self, verb: Verb, other: Term) -> str:
        return f" as {verb.role}" if verb.role and self.nouns.get(other) != verb.role else ""

    def _name(self, term: Term) -> str:
        if measure := as_measure(term):
            owner, attribute = self._name(measure.owner), words(measure.attribute)
            return f"its {attribute}" if owner == "it" else f"the {attribute} of {owner}"
        if term == self.pronoun:
            return "it"
        if term in self.nouns:
            alike = [other for other, noun in self.nouns.items() if noun == self.nouns[term]]
            place = f"{english.ordinal(alike.index(term))} " if alike[1:] else ""
            return f"the {place}{self.nouns[term]}"
        return self.names.get(term) or value(term)


def _determiner(count: Count) -> Determiner:
    if count.limit == 0 and count.side != "least":
        return Determiner("no")
    if count.limit == 1 and count.side == "least":
        return Determiner("a")
    side = "exactly" if count.side == "exactly" else f"at {count.side}"
    return Determiner(f"{side} {english.count(count.limit)}", count.limit != 1)


def _determined(determiner: Determiner, head: str) -> str:
    if head in ("thing", "other thing") and determiner.text in _PRONOUNS:
        return _PRONOUNS[determiner.text] + ("" if head == "thing" else " else")
    if determiner.text == "a":
        return f"an{head}" if head.startswith("other ") else english.a(head)
    return f"{determiner.text} {head}".lstrip()


def _is_before_noun(condition: Condition, it: Variable) -> bool:
    is_word = isinstance(condition, Kind) or (isinstance(condition, Test) and bool(traits.adjective(condition)))
    return is_word and isinstance(condition, Kind | Test) and condition.subject == it


def _closed(phrase: str) -> str:
    """The phrase with its relative clause in brackets, so that what follows is not taken for a part of that."""
    found = _RELATIVE.search(phrase)
    if found and phrase[: found.start()].count("(") == phrase[: found.start()].count(")"):
        return f"{phrase[: found.end()]}({phrase[found.end() :]})"
    return phrase


def _all_of(parts: Sequence[str]) -> str:
    """Short parts first, since what ends a long one would seem to go on into the next."""
    *first, last = sorted(parts, key=lambda part: bool(_RELATIVE.search(part)) or " or " in part) or [""]
    return listed([*map(_closed, first), last])


def _either(options: Sequence[str]) -> str:
    *first, last = options or ["nothing holds"]
    return f"either {listed([*map(_closed, first), last], 'or')}" if first else last
