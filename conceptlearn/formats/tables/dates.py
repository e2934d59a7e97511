"""A column of dates, with or without times, as days since 1970."""

import re
from collections.abc import Mapping
from functools import cached_property

import polars as pl

from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.terms import magnitude
from conceptlearn.formats.conventions import DateOrder
from conceptlearn.formats.tables.texts import Texts
from conceptlearn.language.dates import iso_date

_TIME = (
    r"(?i)(?:T|,? +)(?<hour>[01]?[0-9]|2[0-3]):(?<minute>[0-5][0-9])(?::(?<second>[0-5][0-9](?:\.[0-9]+)?))?"
    r" ?(?<half>[ap]m)? ?(?:Z|UTC|(?<sign>[+-])(?<zone_hour>[0-9]{2}):?(?<zone_minute>[0-9]{2})?)?$"
)
_DAY = r"^(\w{1,9}[-/., ]{1,3}\w{1,9}[-/., ]{1,3}[0-9]{4}|[0-9]{4}[-/., ]{1,3}\w{1,9}[-/., ]{1,3}\w{1,4})$"
_YEAR = r"(?<year>(?:19|20)[0-9]{2})"
_MONTHS = rf"^{_YEAR}[-/](?<month>0[1-9]|1[0-2])$", rf"^(?<month>0?[1-9]|1[0-2])[-/]{_YEAR}$"
_QUARTERS = {
    pattern: f"$year-{3 * quarter - 2}-01"
    for quarter in range(1, 5)
    for pattern in (rf"^{_YEAR}[- ]?Q{quarter}$", rf"^Q{quarter}[-/ ]?{_YEAR}$")
}
_NAMED_MONTH = r"^[A-Za-z]{3,9}[- ](19|20)[0-9]{2}$"
_WEEKDAY = r"^(?i:mon|tue|wed|thu|fri|sat|sun)[A-Za-z]*,? +"
_SHORT_YEAR = r"^([0-9]{1,2}[-/.][0-9]{1,2}[-/.]|[0-9]{1,2}[- ][A-Za-z]{3,9}[- ])"
_THREE_SHORT = r"^([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{2})(?:[^0-9]|$)"
_SERIAL = r"^[2-6][0-9]{4}(\.[0-9]+)?$"
"""A spreadsheet's count of days, from 1954 to 2091: what a date becomes when it loses its format."""
_SERIAL_OF_1970 = 25569
_CALENDAR = -719_162, 2_932_897
"""The start of the year 1 and the end of 9999, in days since 1970."""
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4})")
_ORDERS: Mapping[DateOrder, str] = {"day-first": r"\3-\2-\1", "month-first": r"\3-\1-\2"}


class Dates:
    """What each of a column's cells would be with the day first, and with the month first."""

    def __init__(self, texts: Texts) -> None:
        self.texts = texts
        written = texts.cells.str.replace(_TIME, "")
        # A year from 40 to 68 could be of either century, and stays no date.
        written = written.str.replace(_SHORT_YEAR + "([0-3][0-9])$", "${1}20$2")
        written = written.str.replace(_SHORT_YEAR + "(69|[7-9][0-9])$", "${1}19$2")
        for month in _MONTHS:
            written = written.str.replace(month, "$year-$month-01")
        if written.str.contains("Q", literal=True).any():
            for quarter, start in _QUARTERS.items():
                written = written.str.replace(quarter, start)
        written = written.str.replace(_NAMED_MONTH, "1 $0").str.replace(_WEEKDAY, "")
        serials = texts.cells.str.extract(_SERIAL, 0).cast(pl.Float64) - _SERIAL_OF_1970
        distinct = written.filter(written.str.contains(_DAY)).unique().to_list()
        self._days = {
            order: written.replace_strict(
                distinct, [_days(text, order) for text in distinct], default=None, return_dtype=pl.Float64
            ).fill_null(serials)
            for order in _ORDERS
        }
        self.unparsed = written.is_not_null() & self._days["day-first"].is_null() & self._days["month-first"].is_null()
        """The known cells that are no date."""

    @cached_property
    def shown(self) -> set[DateOrder]:
        """The orders that some cell can be read only in."""
        return {order for order in _ORDERS if self._only(order).any()}

    @cached_property
    def doubtful(self) -> pl.Series:
        """The cells, such as `01/02/2020`, that the order decides."""
        return self._days["day-first"].ne(self._days["month-first"]).fill_null(False)

    @property
    def have_points(self) -> bool:
        return bool(self.texts.cells.str.contains(r"^[0-9]{1,2}\.").any())

    def doubt(self, stated: DateOrder | None) -> tuple[str, Place] | None:
        """Cells such as `24/01/15` may have the year first, or be no dates at all. A year varies less than a day."""
        is_short = self.texts.cells.str.contains(_THREE_SHORT)
        if stated or not is_short.any():
            return None
        parts = self.texts.cells.filter(is_short).str.extract_groups(_THREE_SHORT).struct.unnest().cast(pl.Int32)
        first, middle, last = parts.get_columns()
        may_start_with_year = (middle <= 12).all() and (last <= 31).all() and first.n_unique() <= last.n_unique()
        # With points the day comes first, so `1.13.10` is more likely a version.
        may_be_version = "month-first" in self.shown and self.have_points
        if len(self.shown) == 1 and not may_start_with_year and not may_be_version:
            return None
        cell, place = self.texts.first(is_short)
        return f"'{cell}' could be several dates; write the whole year, or give --dates", place

    def refusal(self) -> InputError:
        cell, place = self.texts.first(self.doubtful)
        problem = f"'{cell}' in column '{self.texts.name}' could have the day or the month first"
        return InputError(f"{problem}; write year-month-day, or give --dates day-first or --dates month-first", place)

    def amounts(self, settled: DateOrder | None) -> pl.Series:
        """Without a `settled` order, the cells must show one or need none."""
        orders, name = {settled} if settled else self.shown, self.texts.name
        if len(orders) > 1:
            (cell, place), (other, elsewhere) = (self.texts.first(self._only(order)) for order in _ORDERS)
            message = (
                f"in column '{name}', '{cell}' has the day first, but '{other}' on line {elsewhere.line} the month"
            )
            raise InputError(message, place)
        if not orders and self.doubtful.any():
            raise self.refusal()
        order: DateOrder = "month-first" if "month-first" in orders else "day-first"
        if (wrong := self._days[order].is_null() & self.texts.cells.is_not_null()).any():
            cell, place = self.texts.first(wrong)
            raise InputError(f"'{cell}' in column '{name}' is not a {order} date", place)
        days = pl.Series((self._days[order] * 86400 + _seconds(self.texts.cells)).to_numpy() / 86400)
        if (wrong := ~days.is_between(*_CALENDAR, closed="left") & self.texts.cells.is_not_null()).any():
            cell, place = self.texts.first(wrong)
            raise InputError(f"in UTC, '{cell}' in column '{name}' is outside the years 1 to 9999", place)
        return days

    def _only(self, order: DateOrder) -> pl.Series:
        other = next(days for its_order, days in self._days.items() if its_order != order)
        return self._days[order].is_not_null() & other.is_null()


def doubt_of_century(cell: str) -> str | None:
    """What to tell the user of a cell that lacks only its century to be a date."""
    found = re.match(_SHORT_YEAR + r"([4-5][0-9]|6[0-8])(?![0-9])", cell)
    if found and any(_days(f"{found[1]}19{found[2]}", order) is not None for order in _ORDERS):
        return f"the century of '{cell}' is in doubt; write the years with four digits"
    return None


def _days(text: str, order: DateOrder) -> float | None:
    found = _YEAR_LAST.fullmatch(text)
    try:
        size = magnitude(iso_date(found.expand(_ORDERS[order]) if found else text))
    except ValueError:
        return None
    return None if size is None else float(size.amount)


def _seconds(cells: pl.Series) -> pl.Series:
    """The time of day, in UTC where a zone is given."""

    def part(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64).fill_null(0)

    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(part("hour")).otherwise(part("hour") % 12 + 12 * (half == "pm"))
    zone = (part("zone_hour") * 60 + part("zone_minute")) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    seconds = (hour * 60 + part("minute") - zone) * 60 + part("second").round(3)
    return cells.str.extract_groups(_TIME).struct.unnest().select(seconds).to_series()
