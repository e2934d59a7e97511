"""Settling the decimal mark and the order of dates for the cells that could be read either way.

The user's option comes first, then what the column's own cells show, then what a model remembers of the column.
Numbers then go by the table's other columns, and last by a guess. What none of these settles is refused.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from conceptlearn.core.columns import Numeric
from conceptlearn.core.notation import Notation
from conceptlearn.formats.conventions import Conventions, DateOrder, Decimal
from conceptlearn.formats.tables.dates import Dates
from conceptlearn.formats.tables.numbers import Numbers

_ROWS_TO_JUDGE_BY = 1000


class DecimalMark(NamedTuple):
    """`decimal` is `None` where no cell shows or needs one."""

    decimal: Decimal | None
    is_guessed: bool = False


class Locale:
    """Call `observe` on every column of the table before settling any."""

    def __init__(self, conventions: Conventions, learned: Mapping[str, Notation], separator: str | None) -> None:
        self._conventions, self._learned, self._separator = conventions, learned, separator
        self._learned_marks = {it.decimal for it in learned.values()} - {None, "none"}
        self._marks: set[Decimal] = set()
        self._orders: set[DateOrder] = set()
        self._departures: set[str] = set()
        """The marks in which columns depart from the model: a sign that the table is from elsewhere."""

    def observe(self, name: str, reading: object) -> None:
        learned = self._learned.get(name, Notation())
        if isinstance(reading, Numbers):
            self._observe_marks(reading.shown, learned)
            if reading.suggests_point and not reading.shown and learned.decimal != "comma":
                self._marks.add("point")
        elif isinstance(reading, Numeric) and self._separator:
            # A long file's plain numbers are parsed as it is split, so these had a decimal point.
            first = reading.amounts[:_ROWS_TO_JUDGE_BY]
            self._observe_marks({"point"} if (first > np.floor(first)).any() else set(), learned)
        elif isinstance(reading, Dates):
            self._orders |= reading.shown

    def mark_of(self, numbers: Numbers) -> DecimalMark:
        stated, shown = self._conventions.decimal, numbers.shown
        if not numbers.doubtful.any():
            return DecimalMark(min(shown) if len(shown) == 1 else None if not shown else stated)
        if stated:
            return DecimalMark(stated)
        learned = self._learned.get(numbers.texts.name, Notation()).decimal
        if len(shown) == 1:
            if learned not in (None, "none", *shown) and numbers.is_mostly_doubtful:
                raise numbers.refusal()
            return DecimalMark(min(shown))
        has_semicolons = self._separator == ";"
        if learned == "comma" and "point" not in self._departures:
            return self._remembered("comma", numbers)
        # Semicolons part the cells where the comma is decimal.
        may_be_point = not (has_semicolons and numbers.has_doubtful_comma) or self._marks == {"point"}
        if learned == "point" and "comma" not in self._departures and may_be_point:
            return self._remembered("point", numbers)
        if shown or learned in ("point", "comma"):
            raise numbers.refusal()
        if len(self._marks) == 1:
            return DecimalMark(min(self._marks))
        if learned and not self._marks and self._learned_marks == {"comma"} and not numbers.has_doubtful_comma:
            return self._remembered("comma", numbers)
        if learned and self._learned_marks == {"point"} and numbers.has_doubtful_comma and may_be_point:
            return DecimalMark("point")
        guess = numbers.guessed_mark(has_semicolons)
        # A column that was learned from whole numbers is as likely to have thousands as three decimals.
        if guess is None or (learned and guess == "point" and not numbers.suggests_point):
            raise numbers.refusal()
        return DecimalMark(guess, is_guessed=True)

    def order_of(self, dates: Dates) -> DateOrder | None:
        """`None` if no cell needs an order, or nothing settles it."""
        if not dates.shown and not dates.doubtful.any():
            return None
        if self._conventions.dates or dates.shown:
            return self._conventions.dates or (min(dates.shown) if len(dates.shown) == 1 else None)
        learned = self._learned.get(dates.texts.name, Notation()).dates
        is_from_elsewhere = "point" in self._departures and "comma" in self._learned_marks
        return None if is_from_elsewhere or self.suggested_order(dates) not in (None, learned) else learned

    def suggested_order(self, dates: Dates) -> DateOrder | None:
        """What the rest of the table points to. It is too little to settle the order, but enough to doubt a model's."""
        if self._orders:
            return min(self._orders) if len(self._orders) == 1 else None
        # Where the month comes first, dates have no points, and the comma is not decimal.
        return "day-first" if self._separator == ";" or "comma" in self._marks or dates.have_points else None

    def _remembered(self, mark: Decimal, numbers: Numbers) -> DecimalMark:
        """The model's mark, unless the table's own signs point against it and no other column bears it out."""
        if self._marks == {mark}:
            return DecimalMark(mark)
        if mark == "point":
            is_opposed = self._separator == ";" or numbers.guessed_mark(has_semicolons=False) == "comma"
        else:
            # A frame, a workbook or JSON has no separator, and writes its own numbers with a point.
            suggests_point = self._separator == "," or (self._separator is None and not numbers.has_doubtful_comma)
            is_opposed = suggests_point and numbers.guessed_mark(has_semicolons=False) != "comma"
        if is_opposed:
            raise numbers.refusal()
        return DecimalMark(mark)

    def _observe_marks(self, shown: set[Decimal], learned: Notation) -> None:
        self._marks |= shown
        if learned.decimal:
            self._departures |= shown - (self._learned_marks if learned.decimal == "none" else {learned.decimal})
