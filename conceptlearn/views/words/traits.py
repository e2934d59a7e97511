"""A thing's kinds and tests, as the words of a noun phrase."""

import re
from collections.abc import Sequence
from typing import assert_never

from conceptlearn.core import english
from conceptlearn.core.conditions import Among, Between, Compared, IsUnknown, Kind, Test, listed
from conceptlearn.core.english import value, words
from conceptlearn.core.terms import magnitude, sort_key

SIGNS = {"=": "", "!=": "not ", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
_FOR_DATES = {"<": "before", "<=": "no later than", ">": "after", ">=": "no earlier than"}
_YES, _NO = {"yes", "true", "y", "t"}, {"no", "false", "n", "f"}
_AS_ADJECTIVES = {"colour", "color", "pose", "shape", "size", "material", "orientation", "texture", "state", "status"}
"""The attributes whose values can stand before a noun."""
_LIKE_AN_ADJECTIVE = re.compile(r"[a-z]{3,}(ile|[^e]ed|ful|less|ous|[ai]ble|ive|ish)")


def allowed(test: Test) -> str:
    match test.allowed:
        case Among(values):
            return english.listed(map(value, sorted(values, key=sort_key)), "or")
        case Between(low, high):
            return f"from {value(low)} to {value(high)}"
        case Compared(sign, bound):
            return f"{SIGNS[sign]}{value(bound)}"
        case IsUnknown():
            return "unknown"
        case _:
            assert_never(test.allowed)


def adjective(test: Test) -> str:
    """The test as one word, or nothing: "red" for `colour = red`, and "fragile" for `fragile = yes`."""
    match [*listed(test)]:
        case [str(word)] if word.lower() in _YES | _NO:
            if _LIKE_AN_ADJECTIVE.fullmatch(test.attribute):
                return test.attribute if word.lower() in _YES else f"non-{test.attribute}"
        case [str(word)] if word.isalpha() and word.lower() != "none" and test.attribute.lower() in _AS_ADJECTIVES:
            return word
    return ""


def possession(test: Test) -> str:
    """What follows "has" or "with": "height 6", or "a price of at least 28"."""
    name = words(test.attribute)
    match test.allowed:
        case Among():
            return f"{name} {allowed(test)}"
        case IsUnknown():
            return f"an unknown {name}"
        case Compared("!=", bound):
            return f"{english.a(name)} other than {value(bound)}"
        case Compared(sign, bound) if (size := magnitude(bound)) and size.is_date:
            return f"{english.a(name)} {_FOR_DATES[sign]} {value(bound)}"
        case Compared("<=" | ">="):
            return f"{english.a(name)} of {allowed(test)}"
        case Compared() | Between():
            return f"{english.a(name)} {allowed(test)}"
        case _:
            assert_never(test.allowed)


def noun(kinds: Sequence[Kind], otherwise: str, is_plural: bool = False) -> str:
    """The last of the kinds, which is the one that a noun phrase ends in."""
    names = sorted(map(words, kinds[-1].kinds)) if kinds else [otherwise]
    return english.listed(map(english.plural, names) if is_plural else names, "or")


def described(kinds: Sequence[Kind], tests: Sequence[Test], otherwise: str, is_plural: bool) -> str:
    """The noun, after the other kinds and those of the tests that are adjectives."""
    before = [*filter(None, map(adjective, tests)), *(noun([kind], otherwise) for kind in kinds[:-1])]
    return " ".join([*before, noun(kinds, otherwise, is_plural)])
