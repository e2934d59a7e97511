"""When two spellings are one value, or one column."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from conceptlearn.core.terms import Term
from conceptlearn.core.vocabulary import Domain, Vocabulary

_MOST_LISTED = 12
NARROW = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
"""The usual form of each full-width character, which East Asian keyboards type."""
_NARROWING = str.maketrans(NARROW)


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


def matched_names(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """For each column, the known name that differs from its own only in letter case, or else its own."""
    free = Spellings(name for name in known if name not in names)
    matches = {name: name if name in known else str(free.of(name, name)) for name in names}
    return matches if len(set(matches.values())) == len(matches) else {name: name for name in names}


def listed(names: Collection[object]) -> str:
    shown = ", ".join(f"'{name}'" for name in list(names)[:_MOST_LISTED])
    return shown + (f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else "")
