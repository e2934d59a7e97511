"""How likely it is that two names were meant to be one, and finding such pairs without comparing them all.

A typo is one edit in Damerau's (1964) sense: a letter added, dropped, changed, or swapped with the next. But many
different words are one edit apart too, so the edits are graded, and a weaker grade needs more evidence from the text.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum

from conceptlearn.core.quoting import CHAIN_MARK

_MAX_LENGTH = 60
_MIN_LENGTH = 3
_LONG_WORD = 5
"""Shorter words have so many neighbours, such as `cat`, `car` and `cart`, that one edit says little."""

_MAX_REPEATS = 3
"""A typo may be copied into so many examples, if the right spelling is `_MIN_RATIO` times as common."""
_MIN_RATIO = 3

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SOUND_ALIKE = ("aeiy", "ou", "ck", "csz", "gj")


class Nearness(IntEnum):
    APART = 0
    REMOTE = 1
    """One edit, of a sort that usually gives another word: `cat` and `hat`."""
    POSSIBLE = 2
    """`plan` and `plant`"""
    LIKELY = 3
    """`suports` and `supports`, or `lfet` and `left`"""
    FORM = 4
    """Forms of one word: singular and plural, or British and American."""
    VARIANT = 5
    """They differ only in capitals, accents, `-` and `_`."""


def nearness(name: str, other: str) -> Nearness:
    """Names that differ in a number, or in a letter that stands for one, are meant to differ.

    >>> [nearness("brick", it).name for it in ("Brick", "bricks", "brcik", "trick", "brick2")]
    ['VARIANT', 'FORM', 'LIKELY', 'REMOTE', 'APART']
    """
    near = _of_spellings(name, other)
    words, other_words = re.split("[_ -]", name), re.split("[_ -]", other)
    if Nearness.APART < near < Nearness.VARIANT and len(words) == len(other_words) > 1:
        # The words that they share make neither name longer: `element_ba` and `element_na` are as far as `ba` and `na`.
        differing = [pair for pair in zip(words, other_words, strict=True) if _folded(pair[0]) != _folded(pair[1])]
        if len(differing) == 1:
            return min(near, _of_spellings(*differing[0]))
    return near


def _of_spellings(name: str, other: str) -> Nearness:
    short, long = sorted((_folded(name), _folded(other)), key=len)
    if name.removesuffix(CHAIN_MARK) == other.removesuffix(CHAIN_MARK):
        return Nearness.APART
    if re.findall(r"\d+", name) != re.findall(r"\d+", other):
        return Nearness.APART
    if short == long:
        return Nearness.VARIANT if _letters(short) >= _MIN_LENGTH else Nearness.REMOTE
    if _letters(long) < _MIN_LENGTH or _folded(_stem(name)) == _folded(_stem(other)):
        return Nearness.APART
    if _letters(short) >= _MIN_LENGTH and long in (f"{short}s", f"{short}es", f"{short.removesuffix('y')}ies"):
        return Nearness.FORM
    if _american(short) == _american(long):
        return Nearness.FORM
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    if short[at:] == long[at + 1 :]:
        return _of_a_gap(long, at)
    if short[at + 1 :] == long[at + 1 :] and len(short) == len(long):
        return _of_a_change(long, at, short[at])
    is_swap = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    return Nearness.LIKELY if is_swap else Nearness.APART


def _of_a_gap(word: str, at: int) -> Nearness:
    if word[at] == word[at - 1 : at] and len(word) > _MIN_LENGTH:
        return Nearness.LIKELY
    if at == 0 or len(word) == _MIN_LENGTH:
        return Nearness.POSSIBLE if len(word) > _LONG_WORD else Nearness.REMOTE
    is_inner = at < len(word) - 1
    return Nearness.LIKELY if len(word) >= (_LONG_WORD if is_inner else _LONG_WORD + 2) else Nearness.POSSIBLE


def _of_a_change(word: str, at: int, letter: str) -> Nearness:
    if at == 0 or len(word) == _MIN_LENGTH:
        return Nearness.REMOTE
    pair = word[at] + letter
    is_beside = any(pair in row or pair[::-1] in row for row in _KEYBOARD)
    is_easy = is_beside or any(set(pair) <= set(letters) for letters in _SOUND_ALIKE)
    if len(word) < _LONG_WORD:
        return Nearness.POSSIBLE if is_easy else Nearness.REMOTE
    if at == len(word) - 1 or (len(word) == _LONG_WORD and set(pair) <= set("aeiou")):
        return Nearness.POSSIBLE  # `employer` and `employee`, or `lives` and `loves`
    return Nearness.LIKELY if is_easy or len(word) > _LONG_WORD + 1 else Nearness.POSSIBLE


def _american(word: str) -> str:
    return re.sub(r"(?<=\w{3})our", "or", word).replace("grey", "gray")


def _folded(name: str) -> str:
    if not name.isascii():
        name = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))
    return name.casefold().removesuffix(CHAIN_MARK).replace("_", "").replace("-", "").replace(" ", "")


def _letters(name: str) -> int:
    return sum(map(str.isalpha, name))


def _stem(name: str) -> str:
    """The name without a letter that stands alone, as in `leg_a`, `legB` or `x_min`."""
    return re.sub(r"(?<![^\W_])[^\W\d_](?![^\W_])|(?<=[a-z0-9])[A-Z](?![a-z])|(?<=[0-9])[a-z](?![a-z])", "", name)


def is_slip(near: Nearness, uses: int, other_uses: int) -> bool:
    """Whether a name that is used so often is probably a slip for one that is so near, and used so often."""
    if near >= Nearness.FORM:
        return uses <= other_uses
    if near == Nearness.LIKELY:
        return uses == 1 or (uses <= _MAX_REPEATS and other_uses >= _MIN_RATIO * uses)
    return near == Nearness.POSSIBLE and uses == 1 and other_uses > 1


class Speller:
    """Finds the names near a given one. Names one edit apart share a deletion (Mor and Fraenkel 1982)."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_deletion: dict[str, list[str]] = {}
        for name in names:
            for key in _keys(name):
                self._by_deletion.setdefault(key, []).append(name)

    def near(self, name: str) -> dict[str, Nearness]:
        others = {other for key in _keys(name) for other in self._by_deletion.get(key, ())}
        return {other: near for other in sorted(others - {name}) if (near := nearness(name, other))}


def _keys(name: str) -> Iterator[str]:
    yield (name := _folded(name))
    if _MIN_LENGTH <= len(name) <= _MAX_LENGTH:
        yield from (name[:at] + name[at + 1 :] for at, letter in enumerate(name) if not letter.isdigit())
        if name.endswith("ies"):
            yield name[:-3]
        if name.endswith("es"):
            yield name[:-2]


def likeliest(near: Mapping[str, Nearness], uses: Mapping[str, int]) -> str | None:
    return max(near, key=lambda other: (near[other], uses.get(other, 0)), default=None)
