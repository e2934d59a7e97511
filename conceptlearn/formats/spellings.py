"""When two spellings are one value, or one column."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from conceptlearn.core.columns import Words
from conceptlearn.core.terms import Term
from conceptlearn.core.vocabulary import Domain, Vocabulary

_MOST_LISTED = 12
NARROW = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
"""The usual form of each full-width character, which East Asian keyboards type."""
_NARROWING = str.maketrans(NARROW)
ANSWERS = ("yes", "true", "y"), ("no", "false", "n")
"""The ways to say each, the best first."""
_MOST_WITH_ANSWERS = 50


def folded(text: str) -> str:
    """What spellings of one value share. Single letters stay apart, since codes often use both cases."""
    return text if len(text) == 1 else (text if text.isascii() else text.translate(_NARROWING)).casefold()


class Spellings:
    """Values whose spelling is settled, by a declaration or by a model."""

    def __init__(self, values: Iterable[Term]) -> None:
        self._exact = {str(value): value for value in values if isinstance(value, str | int | float)}
        self._alike: dict[str, list[Term]] = {}
        for text, value in self._exact.items():
            self._alike.setdefault(_likeness(text), []).append(value)

    @classmethod
    def declared(cls, attribute: str, vocabulary: Vocabulary, others: Iterable[Term] = ()) -> Spellings:
        """An attribute's listed values or, if it has none, every name in the taxonomy and the `others`."""
        return cls(vocabulary.attributes.get(attribute, Domain()).values or [*vocabulary.kinds, *others])

    def __bool__(self) -> bool:
        return bool(self._exact)

    def of(self, text: str, otherwise: str) -> Term:
        """The settled value that the text spells."""
        if text in self._exact:
            return self._exact[text]
        alike = self._alike.get(_likeness(text), [])
        return alike[0] if len(alike) == 1 else text if alike else otherwise


def _likeness(text: str) -> str:
    """`1.0` is the settled `1`, but `01` is not."""
    whole, point, fraction = text.partition(".")
    return whole if point and whole.lstrip("-").isdecimal() and set(fraction) == {"0"} else folded(text)


def with_one_yes_and_no(words: Words, settled: Collection[Term] = ()) -> Words:
    """`Y`, `true` and `Yes` as one value, unless they are `settled` apart.

    Beside other letters, or where nothing says the opposite, `Y` is only a code.
    """
    if len(words.values) > _MOST_WITH_ANSWERS or len(settled) > _MOST_WITH_ANSWERS:
        return words
    names = sorted(name for name in {*words.values, *settled} if isinstance(name, str))
    are_codes = any(len(name) == 1 and name.isalpha() and name not in "yYnN" for name in names)
    are_codes |= not all(any(name.lower() in ways for name in names) for ways in ANSWERS)
    meant: dict[Term, str] = {}
    for ways in ANSWERS:
        alike = [name for way in ways if len(way) > 1 or not are_codes for name in names if name.lower() == way]
        alike.sort(key=lambda name: name not in settled)
        meant |= {name: alike[0] for name in alike[1:] if name not in settled}
    return words.renamed([meant.get(value, value) for value in words.values]) if meant else words


def matched_names(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """For each column, the known name that differs from its own only in letter case, or else its own."""
    free = Spellings(name for name in known if name not in names)
    matches = {name: name if name in known else str(free.of(name, name)) for name in names}
    return matches if len(set(matches.values())) == len(matches) else {name: name for name in names}


def listed(names: Collection[object]) -> str:
    shown = ", ".join(f"'{name}'" for name in list(names)[:_MOST_LISTED])
    return shown + (f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else "")
