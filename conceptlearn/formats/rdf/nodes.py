"""A graph before it has names. A node is an IRI, a blank node (`_:1`), a number or a `TextLiteral`."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple, TypeAlias, TypeGuard

import numpy as np

from conceptlearn.core.terms import Number, number
from conceptlearn.formats.rdf.standard import (
    BOOLEAN,
    DATES,
    DURATIONS,
    FLOATS,
    INTEGERS,
    NORMALIZED,
    NUMBERS,
    TOKEN,
    UNORDERED,
    XSD,
    YEAR,
    is_standard,
)
from conceptlearn.language.source import Source

BLANK = "_:"

_WHOLE = re.compile(r"[-+]?[0-9]+")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)")
_FLOAT = re.compile(rf"{_DECIMAL.pattern}([eE][-+]?[0-9]+)?|[-+]?INF|NaN")
_MOMENT = re.compile(r"(-?\d{4,}-\d\d-\d\d)(T\d\d:\d\d:\d\d)?((?<=:\d\d)\.\d+)?(Z|[-+][01]\d:[0-5]\d)?", re.ASCII)
YEAR_FORM = "(-?[0-9]{4,15})(Z|[+-][0-9]{2}:[0-9]{2})?"
_YEAR = re.compile(YEAR_FORM)
_PLAIN_CALENDAR = re.compile(r"(?!24:)\d\d:\d\d:\d\d|[-\d]+")
_NOTABLE = frozenset({*UNORDERED, YEAR, TOKEN, NORMALIZED, XSD + "float"})
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*?\sencoding\s*=\s*["'](?!utf-?(?:8|16))([\w.:-]+)""", re.IGNORECASE)
_TRUTHS = {"true": "true", "1": "true", "false": "false", "0": "false"}


class TextLiteral(NamedTuple):
    text: str


Node: TypeAlias = str | TextLiteral | Number


@dataclass
class Graph:
    """Each predicate's subjects and objects, and how many blank nodes have been numbered.

    `documents` gives each that a relative IRI leads to its name among the `shortened` ones.
    `respelled` gives, by datatype, the properties with a literal that SPARQL engines do not all load alike.
    `typed` gives likewise those with a year, or with a literal whose order is not used.
    """

    files: list[str] = field(default_factory=list)
    pairs: dict[str, list[tuple[str, Node]]] = field(default_factory=dict)
    blanks: int = 0
    documents: dict[str, str] = field(default_factory=dict)
    shortened: set[str] = field(default_factory=set)
    respelled: dict[str, set[str]] = field(default_factory=dict)
    typed: dict[str, set[str]] = field(default_factory=dict)

    def subjects(self, predicate: str) -> dict[Node, list[str]]:
        """Those of each object of the predicate."""
        grouped: dict[Node, list[str]] = {}
        for subject, thing in self.pairs.get(predicate, ()):
            grouped.setdefault(thing, []).append(subject)
        return grouped

    def peculiar(self, text: str, datatype: str, found: Node) -> list[set[str]]:
        """The sets that a property belongs in if it has this literal."""
        if datatype not in _NOTABLE:
            return []
        sets = [self.respelled.setdefault(datatype, set())] if _is_respelled(text, datatype, found) else []
        if datatype in UNORDERED or (datatype == YEAR and isinstance(found, int)):
            sets.append(self.typed.setdefault(datatype, set()))
        return sets

    def blank(self) -> str:
        self.blanks += 1
        return f"{BLANK}{self.blanks}"


class LabelledIndividuals(NamedTuple):
    """Individuals with one label: the lines of a file, or names in memory."""

    label: bool
    listed: Source | Sequence[str]


def declared_encoding(data: bytes) -> str | None:
    """The encoding that an XML declaration names. UTF-8 and UTF-16 are left to be told from the bytes."""
    found = _DECLARATION.match(data)
    return found[1].decode() if found else None


def is_iri(node: Node) -> bool:
    return isinstance(node, str) and not node.startswith(BLANK)


def is_own(node: object) -> TypeGuard[str]:
    """Whether it is an IRI of the graph's own, and so may be a class or a property."""
    return isinstance(node, str) and not node.startswith(BLANK) and not is_standard(node)


def literal(text: str, datatype: str) -> TextLiteral | Number | None:
    """What a literal stands for, or `None` if it does not fit its type.

    >>> literal("3.0", XSD + "double"), literal("2020-01-05+02:00", XSD + "date"), literal("many", XSD + "int")
    (3, TextLiteral(text='2020-01-05'), None)
    """
    if datatype in NUMBERS:
        text = text.strip()
        if not (_WHOLE if datatype in INTEGERS else _FLOAT if datatype in FLOATS else _DECIMAL).fullmatch(text):
            return None
        if not math.isfinite(amount := float(text)):
            return TextLiteral(text)
        if datatype not in INTEGERS:
            return number(amount)
        low, high = INTEGERS[datatype]
        whole = int(amount) if abs(amount) < 2**53 else int(text.lstrip("+-0")) * (1 if amount > 0 else -1)
        return whole if low <= whole <= high else None
    if datatype == YEAR and (year := _YEAR.fullmatch(text.strip())):
        return int(year[1])
    if datatype == BOOLEAN:
        return TextLiteral(_TRUTHS[text.strip().lower()]) if text.strip().lower() in _TRUTHS else None
    if datatype in DATES:
        moment = _MOMENT.fullmatch(text.strip())
        if moment is None or bool(moment[2]) == (datatype == XSD + "date"):
            return None
        return _moment(*moment.groups(""))
    if datatype in (TOKEN, NORMALIZED):
        text = re.sub(r"[\t\n\r]", " ", text)
        return TextLiteral(re.sub(" +", " ", text).strip(" ") if datatype == TOKEN else text)
    return TextLiteral(text)


def _is_respelled(text: str, datatype: str, found: Node) -> bool:
    """Whether some engines load the literal as another: they round an `xsd:float`, or tidy a token or a time."""
    if datatype in UNORDERED:
        return datatype in DURATIONS or not _PLAIN_CALENDAR.fullmatch(text)
    if isinstance(found, TextLiteral):
        return datatype in (TOKEN, NORMALIZED) and found.text != text
    if datatype != XSD + "float":
        return False
    with np.errstate(over="ignore"):
        return float(str(np.float32(found))) != float(found)


def _moment(day: str, time: str, fraction: str, zone: str) -> TextLiteral | None:
    """A day as it is written, and a time in UTC."""
    fraction = fraction.rstrip("0").rstrip(".")
    is_end_of_day = time + fraction == "T24:00:00"
    if day[4] != "-" or day.startswith("0000"):
        return TextLiteral(day + time + fraction)  # Python has no such year, so it stays unordered
    try:
        moment = datetime.fromisoformat(day + ("T00:00:00" if is_end_of_day or not time else time) + zone)
        in_utc = moment + timedelta(is_end_of_day) - (moment.utcoffset() or timedelta()) if time else moment
    except ValueError:
        return None
    except OverflowError:
        return TextLiteral(day + time + fraction)
    return TextLiteral(in_utc.replace(tzinfo=None).isoformat() + fraction if time else day)
