"""Two-valued tests on a row. A test of an unknown cell fails, and nothing is ever negated."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from conceptlearn.core.conditions import Sign
from conceptlearn.core.terms import Number

Scale: TypeAlias = Literal["name", "number", "date"]

GROUPED = r"[-+]?[1-9][0-9]{0,2}[.][0-9]{3}"
"""Text whose point may be decimal or mark the thousands."""


@dataclass(frozen=True)
class Cell:
    """A column of numbers that `may_be_bits` is only ever told 0 from 1, so yes and no may stand for those.

    In one that `groups_by_points`, the model takes the text `8.500` for 8500, so an export must not read it as 8.5.
    """

    column: str
    scale: Scale
    may_be_bits: bool = False
    groups_by_points: bool = False


@dataclass(frozen=True)
class Constant:
    value: str | Number
    scale: Scale


@dataclass(frozen=True)
class Calculation:
    """Dates count in days. The sign `abs` gives the distance between the two."""

    left: Value
    sign: str
    right: Value
    scale: Scale = "number"


Value: TypeAlias = Cell | Constant | Calculation


@dataclass(frozen=True)
class CellComparison:
    left: Value
    sign: Sign
    right: Value


@dataclass(frozen=True)
class Member:
    """The cell is known, and is one of the `values` or, if not `wanted`, none of them."""

    cell: Cell
    values: tuple[Constant, ...]
    wanted: bool


@dataclass(frozen=True)
class Blank:
    cell: Cell
    wanted: bool


@dataclass(frozen=True)
class Junction:
    word: Literal["and", "or"]
    parts: tuple[Check, ...]


Check: TypeAlias = bool | CellComparison | Member | Blank | Junction


def all_of(checks: Iterable[Check]) -> Check:
    return _joined("and", checks)


def any_of(checks: Iterable[Check]) -> Check:
    return _joined("or", checks)


def _joined(word: Literal["and", "or"], checks: Iterable[Check]) -> Check:
    neutral = word == "and"
    flat = (part for it in checks for part in (it.parts if isinstance(it, Junction) and it.word == word else [it]))
    parts = tuple(dict.fromkeys(part for part in flat if part is not neutral))
    if any(isinstance(part, bool) for part in parts):
        return not neutral
    if not parts:
        return neutral
    return parts[0] if len(parts) == 1 else Junction(word, parts)


def within(value: Value) -> list[Value]:
    """The value, and all that it is calculated from."""
    return [value, *within(value.left), *within(value.right)] if isinstance(value, Calculation) else [value]
