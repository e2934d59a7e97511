"""A graph before it has names. A node is an IRI, a blank node (`_:1`), a number or a `Text`."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from conceptlearn.core.terms import Number, magnitude, number
from conceptlearn.formats.rdf.standard import BOOLEAN, DATES, FLOATS, INTEGERS, NUMBERS, XSD
from conceptlearn.language.source import Source

BLANK = "_:"

_WHOLE = re.compile(r"[-+]?[0-9]+")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)")
_FLOAT = re.compile(rf"{_DECIMAL.pattern}([eE][-+]?[0-9]+)?|[-+]?INF|NaN")
_MOMENT = re.compile(r"(-?[0-9]{4,}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?)?)(Z|[-+][0-9:]{5})?")
_TRUTHS = {"true": "true", "1": "true", "false": "false", "0": "false"}


class Text(NamedTuple):
    text: str


Node: TypeAlias = str | Text | Number


@dataclass
class Graph:
    """Each predicate's subjects and objects, and how many blank nodes have been numbered."""

    files: list[str] = field(default_factory=list)
    pairs: dict[str, list[tuple[str, Node]]] = field(default_factory=dict)
    blanks: int = 0

    def blank(self) -> str:
        self.blanks += 1
        return f"{BLANK}{self.blanks}"


class Marked(NamedTuple):
    """Individuals with one label: the lines of a file, or names in memory."""

    label: bool
    listed: Source | Sequence[str]


def is_iri(node: Node) -> bool:
    return isinstance(node, str) and not node.startswith(BLANK)


def literal(text: str, datatype: str) -> Text | Number | None:
    """What a literal stands for, or `None` if it does not fit its type.

    >>> literal("3.0", XSD + "double"), literal("2020-01-05+02:00", XSD + "date"), literal("many", XSD + "int")
    (3, Text(text='2020-01-05'), None)
    """
    if datatype in NUMBERS:
        text = text.strip()
        if not (_WHOLE if datatype in INTEGERS else _FLOAT if datatype in FLOATS else _DECIMAL).fullmatch(text):
            return None
        if not math.isfinite(amount := float(text)):
            return Text(text)
        if datatype not in INTEGERS:
            return number(amount)
        low, high = INTEGERS[datatype]
        whole = int(amount) if abs(amount) < 2**53 else int(text.lstrip("+-0")) * (1 if amount > 0 else -1)
        return whole if low <= whole <= high else None
    if datatype == BOOLEAN:
        return Text(_TRUTHS[text.strip().lower()]) if text.strip().lower() in _TRUTHS else None
    if datatype in DATES:
        moment = _MOMENT.fullmatch(text.strip())
        if moment is None or bool(moment[2]) == (datatype == XSD + "date"):
            return None
        # Python has no year 0, no five-digit year and no 24:00, so those stay unordered.
        is_beyond = moment[1][4] != "-" or moment[1].startswith("0000") or "T24" in moment[1]
        return Text(moment[1]) if is_beyond or magnitude(moment[1]) else None
    return Text(text)
