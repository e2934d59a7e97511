"""Just enough English to make phrases of users' names. It goes by spelling, and knows no words but the small ones."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from conceptlearn.core.terms import UNKNOWN, Term, spell

_PLAIN = re.compile(r"[^\W\d_]+([_-][^\W_]+)*")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PLACES = """about above across after against along around aboard at before behind below beneath beside between by for
from in inside into near of on onto outside over than through to under upon with within"""
_PREPOSITIONS = frozenset(_PLACES.split())
_COUNTS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]


def words(name: Term) -> str:
    """A kind, link or attribute as words. What is no plain name keeps its spelling, so it stays text.

    >>> words("hasChild"), words("end_table"), words("a\\nb")
    ('has child', 'end table', '"a\\\\nb"')
    """
    if not isinstance(name, str) or not _PLAIN.fullmatch(name):
        return value(name)
    return " ".join(part if part.isupper() else part.lower() for part in _HUMP.sub("_", name).split("_"))


def value(term: Term) -> str:
    return "unknown" if term is UNKNOWN else spell(term)


def listed(parts: Iterable[str], joiner: str = "and") -> str:
    *first, last = list(parts) or [""]
    comma = "," if any(" and " in part or " or " in part or "," in part for part in first) or first[1:] else ""
    return f"{', '.join(first)}{comma} {joiner} {last}" if first else last


def a(phrase: str) -> str:
    return f"{'an' if re.match(r'[aeio]|u(?!ni|se|su)', phrase, re.IGNORECASE) else 'a'} {phrase}"


def plural(noun: str) -> str:
    if noun.endswith("child"):
        return f"{noun}ren"
    if noun.endswith("person"):
        return noun.removesuffix("person") + "people"
    if re.search(r"[^aiosu]s$", noun):
        return noun  # a plural already, such as "goods"
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return noun + ("es" if re.search(r"(s|x|z|ch|sh)$", noun) else "s")


def count(number: int) -> str:
    return _COUNTS[number] if 0 <= number < len(_COUNTS) else f"{number:,}"


def ordinal(place: int) -> str:
    return _ORDINALS[place] if place < len(_ORDINALS) else f"number {place + 1}"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


class Verb(NamedTuple):
    """`stem` is "be", "have" or a plain verb, and `rest` follows it. `role` is what a "has" link calls its object.

    `noun` is the name of a link that makes no verb. `adverb` stands before a plain verb, and after "be".
    """

    stem: str
    third_person: str
    rest: str = ""
    role: str = ""
    noun: str = ""
    adverb: str = ""

    def said(self, is_plural: bool = False, is_denied: bool = False) -> str:
        if self.stem == "be":
            parts = ["are" if is_plural else "is", "not" if is_denied else "", self.adverb]
        elif is_denied:
            parts = ["do not" if is_plural else "does not", self.adverb, self.stem]
        else:
            parts = [self.adverb, self.stem if is_plural else self.third_person]
        return " ".join(filter(None, [*parts, self.rest]))


def verb(link: str) -> Verb:
    """A bare noun does not say which way it runs, so it is only said to link.

    >>> [verb(link).said(is_plural=True) for link in ["touches", "rests_on", "left_of", "parent"]]
    ['touch', 'rest on', 'are left of', 'are linked by parent to']
    """
    first, _, rest = (whole := words(link)).partition(" ")
    if first == "has" and rest and rest.rpartition(" ")[2] not in _PREPOSITIONS:
        return Verb("have", "has", role=rest)
    if first in ("is", "has"):
        return Verb("be" if first == "is" else "have", first, rest)
    if first.isalpha() and first not in _PREPOSITIONS and re.search(r"[^sui]s$", first):
        if first.endswith("ies") and len(first) > 4:
            return Verb(re.sub(r"(?<=[^aeiou])ies$", "y", first), first, rest)
        return Verb(re.sub(r"((?<=ch|sh|ss)|(?<=[xo]))es$|s$", "", first), first, rest)
    if whole.rpartition(" ")[2] in _PREPOSITIONS:
        return Verb("be", "is", whole)
    if whole.endswith("ed") or whole == "link":
        return Verb("be", "is", "linked to" if whole == "link" else f"{whole} to")
    return Verb("be", "is", f"linked by {whole} to", noun=whole)
