"""The smallest pieces of the text, and the terms that they stand for."""

from __future__ import annotations

import json
import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from conceptlearn.core.quoting import is_name_character
from conceptlearn.core.terms import UNKNOWN, Duration, Number, Term, Variable, number, spell

# `re` has no class for combining marks, so these take all but ASCII's signs, and `term_of` is exact.
LETTER = r"[^\s\x00-/:-@\[-^`{-\x7f]"
NAME_CHARACTER = r"[^\s\x00-,./:-@\[-^`{-\x7f]"
QUOTED = r'"(?:[^"\\\n]++|\\.)*+"'
BLANKS = r"[^\S\n]*+"
BREAK = r"\s*+(?:#.*+\s*+)*+"
GAP = r"[\s;]*+(?:#.*+[\s;]*+)*+"

DURATION = r"[0-9]{1,9}+(?::[0-5][0-9]){1,2}+(?:\.[0-9]++)?+"

_NUMBER = r"-?[0-9]++(\.[0-9]++)?([eE][+-]?[0-9]++)?"
_MAX_SHOWN_LENGTH = 60


class BadWord(Exception):
    """A word that stands for no term. The message says why."""


@dataclass(slots=True)
class Token:
    """A piece of the text that starts at offset `at`. A call keeps its arguments as `parts`."""

    type: str
    value: Any
    at: int
    text: str = ""
    parts: tuple[Token, ...] = ()


def term_of(word: str) -> Term:
    """What a bare or quoted word stands for.

    >>> [term_of(word) for word in ("007", '"007"', "2nd", "1e3")]
    [7, '007', '2nd', 1000]
    """
    if word.isascii() and word.isidentifier():
        return word
    if word[0] == '"':
        return _unquoted(word)
    if word == "?":
        return UNKNOWN
    if numeral := re.fullmatch(_NUMBER, word):
        return _number(word, is_whole=numeral.lastindex is None)
    if ":" in word and re.fullmatch(DURATION, word):
        return Duration.parse(word)
    name = _composed(word.removeprefix("?"))
    return Variable(name) if word[0] == "?" else name


def _number(word: str, is_whole: bool) -> Number:
    if not math.isfinite(float(word)):
        raise BadWord(f"the number {shortened(word)} is too large")
    if not is_whole:
        return number(float(word))
    digits = word.lstrip("-0") or "0"  # `int` counts leading zeros towards its limit
    return -int(digits) if word[0] == "-" else int(digits)


def _unquoted(word: str) -> str:
    try:
        name: str = json.loads(word, strict=False)
    except ValueError:
        raise BadWord(r"a backslash in quotes starts an escape such as \n or \"; write \\ for one") from None
    # The writer escapes a name that is not composed, and so gets it back exactly.
    return name if "\\u" in word else unicodedata.normalize("NFC", name)


def _composed(word: str) -> str:
    name = unicodedata.normalize("NFC", word)
    if name.replace("-", "").replace("_", "").isalnum():
        return name
    for character in name:
        if character in "\u201c\u201d\u2018\u2019":
            raise BadWord(f'{shown_character(character)} is a curly quote; put the name in plain quotes (")')
        if not is_name_character(character):
            raise BadWord(f"a name with {shown_character(character)} in it goes in double quotes")
    return name


def without_quotes_and_comments(text: str) -> str:
    """With an `x` for each quoted name, so that every brace and bracket that is left is syntax."""
    return re.sub(rf"({QUOTED})|#.*", lambda found: "x" if found[1] else "", text)


def shown_character(character: str) -> str:
    return f"'{character}'" if character.isprintable() else f"the character U+{ord(character):04X}"


def shown(term: Term) -> str:
    """A term as a message names it."""
    return f"'{shortened(term if isinstance(term, str) and term.isprintable() else spell(term))}'"


def shortened(text: str) -> str:
    return text if len(text) <= _MAX_SHOWN_LENGTH else f"{text[:_MAX_SHOWN_LENGTH]}..."
