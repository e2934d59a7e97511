"""Terms and facts, as in logic programming.

A term is a name (`str`), a number, `UNKNOWN`, a `Variable` or a `Compound`. A date is a name
spelled as in ISO 8601. A kind is a one-place fact and an attribute a two-place one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from enum import Enum
from typing import Final, NamedTuple, TypeAlias

from conceptlearn.core.quoting import spell_name


class Unknown(Enum):
    """The type of `?`."""

    UNKNOWN = "?"


class Variable(NamedTuple):
    name: str

    def __str__(self) -> str:
        return f"?{self.name}"


class Compound(NamedTuple):
    """A nested term, such as `plus(0, x)`."""

    functor: str
    args: tuple[Term, ...]


class Duration(float):
    """A number of seconds that `.concept` text spells as `m:ss` or `h:mm:ss`. It is an ordinary number otherwise.

    >>> spell(Duration(4530)), spell(Duration(3723.5, has_hours=True)), Duration.parse("75:30")
    ('75:30', '1:02:03.5', 4530)
    """

    __slots__ = ("has_hours",)
    has_hours: bool

    def __new__(cls, seconds: float, has_hours: bool = False) -> Duration:
        made = super().__new__(cls, seconds)
        made.has_hours = has_hours
        return made

    @classmethod
    def parse(cls, text: str) -> Duration:
        whole, _, fraction = text.partition(".")
        parts = whole.split(":")
        seconds = sum(int(part) * 60**power for power, part in enumerate(reversed(parts)))
        return cls(float(f"{seconds}.{fraction}"), len(parts) == 3)

    def __repr__(self) -> str:
        return repr(number(float(self)))

    def spelled(self) -> str:
        whole, point, fraction = repr(self).partition(".")
        if not whole.isdecimal() or "e" in fraction:
            return repr(self)
        minutes, seconds = divmod(int(whole), 60)
        start = f"{minutes // 60}:{minutes % 60:02}" if self.has_hours else minutes
        return f"{start}:{seconds:02}{point}{fraction}"


Number: TypeAlias = int | float
Term: TypeAlias = str | int | float | Unknown | Variable | Compound
Binding: TypeAlias = Mapping[Variable, Term]

UNKNOWN: Final = Unknown.UNKNOWN
IT: Final = Variable("it")
"""The example itself: the subject of its own attributes, in facts as in conditions."""


class Fact(NamedTuple):
    link: str
    args: tuple[Term, ...]

    def __str__(self) -> str:
        return spell_call(self.link, self.args)


def spell(term: Term) -> str:
    """A term as `.concept` text.

    >>> spell(Compound("plus", (0, "very high", Variable("u"))))
    'plus(0, "very high", ?u)'
    """
    if isinstance(term, str):
        return spell_name(term)
    if isinstance(term, Compound):
        return spell_call(*term)
    if isinstance(term, Duration):
        return term.spelled()
    return "?" if term is UNKNOWN else str(term)


def spell_call(name: str, args: tuple[Term, ...]) -> str:
    return f"{spell_name(name)}({', '.join(map(spell, args))})"


def spell_head(name: str, args: tuple[Term, ...]) -> str:
    """The head of a definition or example, which has no brackets if it has no arguments."""
    return spell_call(name, args) if args else spell_name(name)


def number(value: Number) -> Number:
    """The one form of a number: `3.0` is `3`."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?)?", re.ASCII)


class Magnitude(NamedTuple):
    """Where a term stands in an order. Numbers and dates are never compared with each other."""

    is_date: bool
    amount: Number


def magnitude(term: Term) -> Magnitude | None:
    """A number's own size, a date's in days, and `None` for what has no order."""
    if isinstance(term, int | float):
        return Magnitude(False, term)
    if isinstance(term, str) and _ISO_DATE.fullmatch(term):
        try:
            return Magnitude(True, (datetime.fromisoformat(term) - datetime(1970, 1, 1)).total_seconds() / 86400)
        except ValueError:
            return None
    return None


def sort_key(term: Term) -> tuple[int, Number, str]:
    """A total order on terms: numbers by size, then names, then the rest."""
    if isinstance(term, str):
        return 1, 0, term
    return (0, term, "") if isinstance(term, int | float) else (2, 0, spell(term))


def leaves(term: Term) -> Iterator[Term]:
    """The term itself or, if it is nested, the plain terms inside it."""
    waiting = [term]
    while waiting:
        if isinstance(term := waiting.pop(), Compound):
            waiting += reversed(term.args)
        else:
            yield term


def replaced(term: Term, replacements: Mapping[Term, Term] | Binding) -> Term:
    """The term with each of its leaves exchanged for its replacement, if it has one."""
    if isinstance(term, Compound):
        return Compound(term.functor, tuple(replaced(arg, replacements) for arg in term.args))
    return replacements.get(term, term)  # type: ignore[arg-type]
