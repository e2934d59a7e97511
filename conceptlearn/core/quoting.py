"""Spelling for output: when a name needs quotes, how to show control characters, counts, and long lists."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_NUMBER = re.compile(r"\d+([eE]-?\d+)?")
_AMBIGUOUS_KEYWORDS = frozenset({"not", "like"})
_JOINERS = "\u200c\u200d"  # part of the spelling of words in Persian and the scripts of India

CHAIN_MARK = "\u2060+"
"""Ends the name of a link's transitive closure. The word joiner keeps it apart from a user's name such as "c+"."""

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
"""All but the tab and the newline, with the characters that reverse the direction of a line."""


@lru_cache(maxsize=4096)
def spell_name(name: str) -> str:
    """The name as it stands where that reads back as the same name, else in quotes.

    >>> print(spell_name("arch-1"), spell_name("007"), spell_name("very high"))
    arch-1 "007" "very high"
    """
    is_word = (name[:1].isalnum() or name[:1] == "_") and all(map(is_name_character, name))
    if is_word and _is_composed(name) and not _NUMBER.fullmatch(name) and name not in _AMBIGUOUS_KEYWORDS:
        return name
    if name.endswith(CHAIN_MARK):
        return f"{spell_name(name.removesuffix(CHAIN_MARK))}+"
    return quoted(name)


def quoted(name: str) -> str:
    """The name in quotes. The reader composes accents except in escapes, so loose ones are escaped."""
    return json.dumps(name, ensure_ascii=not (name.isprintable() and _is_composed(name)))


def visible(text: str) -> str:
    r"""The text with its control characters escaped. In a JSON or `.concept` string, an escape reads back the same.

    >>> print(visible("a\x1b[2Jb"))
    a\u001b[2Jb
    """
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def counted(count: float, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(2000, "row")
    ('1 row', '2,000 rows')
    """
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def abridged(items: Sequence[str], max_shown: int) -> str:
    shown = ", ".join(items[:max_shown])
    return f"{shown} and {len(items) - max_shown:,} more" if len(items) > max_shown else shown


def is_name_character(character: str) -> bool:
    if character.isalnum() or character in "_-":
        return True
    return character in _JOINERS or unicodedata.category(character).startswith("M")


def _is_composed(name: str) -> bool:
    return unicodedata.is_normalized("NFC", name)
