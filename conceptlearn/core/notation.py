"""How the cells of a column were written, which a model keeps so that it reads new data the same way."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import Number, spell

TimeForm: TypeAlias = Literal["m:ss", "h:mm", "clock", "either"]
"""What `02:10` is in a column of seconds. `clock` is a time of day, and `either` is read as m:ss for want of a sign."""

SETTINGS = ("decimal", "unit", "largest", "dates", "time", "type", "more", "position", "columns")
_LOOKS_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True, slots=True)
class Notation:
    """What is `None` or empty is not known."""

    decimal: Literal["point", "comma", "none"] | None = None
    """The decimal mark. It is `none` in a column of whole numbers that shows neither."""
    unit: str | None = None
    """A percent sign, a currency or a unit of measurement."""
    largest: Number | None = None
    """For numbers up to 1, a bound on their size. It tells whether 0.5 may stand for 50%, and `yes` for 1."""
    dates: Literal["day-first", "month-first"] | None = None
    time: TimeForm | None = None
    type: Literal["boolean", "integer", "float"] | None = None
    """The type that a target's classes had in a data frame, and that predictions get."""
    values: tuple[str, ...] = ()
    """The names that the column held."""
    more: int = 0
    """How many other names it held, where they are too many to list."""
    position: int = 0
    """The column's place in the table, counted from 1, by which it is found in a file without a header."""
    columns: int = 0
    """For the target, how many columns the table had."""

    def joined(self, later: Notation) -> Notation:
        """This notation, with its gaps filled from a later one."""
        if self.decimal is None or later.decimal is None:
            largest = self.largest or later.largest
        else:
            largest = self.largest and later.largest and max(self.largest, later.largest)
        return Notation(
            later.decimal or self.decimal if self.decimal in (None, "none") else self.decimal,
            self.unit or later.unit,
            largest,
            self.dates or later.dates,
            later.time if (self.time, later.time) == ("either", "m:ss") else self.time or later.time,
            self.type or later.type,
            tuple(dict.fromkeys(self.values + later.values)),
            max(self.more, later.more),
            self.position or later.position,
            self.columns or later.columns,
        )

    def unusual(self) -> Notation | None:
        """What a reader would not assume, if anything: the part that a printed model shows."""
        minds_case = len({value.casefold() for value in self.values}) < len(self.values)
        part = replace(self, position=0, columns=0)
        if not minds_case:
            part = replace(part, values=(), more=0)
        if self.decimal != "comma" and not self.unit:
            part = replace(part, decimal=None, largest=None)
        return None if part == Notation() else part

    def cell(self, plain: str) -> str:
        """A plainly written number as a cell in this notation, in a form that cannot be misread.

        >>> Notation("comma", "%").cell("0.171"), Notation().cell("1.234")
        ('17,1 %', '1.2340')
        """
        if self.unit == "%":
            from decimal import Decimal

            plain = f"{Decimal(plain).scaleb(2):f}"
        if _LOOKS_GROUPED.fullmatch(plain):
            plain += "0"
        if self.decimal == "comma":
            plain = plain.replace(".", ",")
        return f"{plain} {self.unit}" if self.unit else plain

    def typed(self, name: str) -> str | Number:
        """A class as a value of the column's `type`. One that is no such value, as `not 3` is not, stays text."""
        if self.type == "boolean":
            return {"true": True, "false": False}.get(name.lower(), name)
        try:
            return int(name) if self.type == "integer" else float(name)
        except ValueError:
            return name

    def statement(self, column: str) -> str:
        """
        >>> Notation("comma", "€").statement("price"), Notation(values=("no", "yes")).statement("member")
        ('column price [decimal = comma, unit = "€"]', 'column member: no, yes')
        """
        text = f"column {spell_name(column)}"
        if self.values:
            text += f": {', '.join(map(spell_name, self.values))}"
        settings = [f"{name} = {spell(value)}" for name in SETTINGS if (value := getattr(self, name))]
        return f"{text} [{', '.join(settings)}]" if settings else text


def joined_notations(earlier: Mapping[str, Notation], later: Mapping[str, Notation]) -> Mapping[str, Notation]:
    if not earlier or not later or earlier is later:
        return earlier or later
    return {**earlier, **{name: earlier[name].joined(it) if name in earlier else it for name, it in later.items()}}
