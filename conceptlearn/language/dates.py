"""Dates as people write them, turned into ISO 8601."""

import re
from datetime import date, datetime

from conceptlearn.core.terms import magnitude

DATE = (
    r"(?:[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2})"
)
"""What looks like a date in digits, whether or not there is such a day."""

_MONTHS = "january february march april may june july august september october november december"
_PARTS = r"(\w{1,9})[-/., ]{1,3}(\w{1,9})[-/., ]{1,3}(\w{1,9})"


def iso_date(text: str) -> str:
    """The ISO spelling of a date that can be read in only one way; else a `ValueError` with the cause.

    >>> iso_date("2020/1/5"), iso_date("5 Jan 2020"), iso_date("25/12/2020")
    ('2020-01-05', '2020-01-05', '2020-12-25')
    """
    if magnitude(iso := text.replace(" ", "T")):
        return datetime.fromisoformat(iso).isoformat().removesuffix("T00:00:00")  # as a table's cell is spelled
    found = re.fullmatch(_PARTS, text.strip().lower(), re.ASCII)
    if found is None:
        raise ValueError("write it as year-month-day")
    parts = [re.sub(r"(?<=\d)(st|nd|rd|th)$", "", part) for part in found.groups()]
    readings = sorted({day for order in _orders(parts) if (day := _date(*order))})
    if len(readings) > 1:
        raise ValueError(f"it could be {readings[0]} or {readings[1]}; write the one that you mean")
    if not readings:
        raise ValueError("there is no such day in the calendar")
    return readings[0]


def _orders(parts: list[str]) -> list[tuple[str, str, str]]:
    """The ways to take the parts as year, month and day."""
    first, second, third = parts
    if re.fullmatch(r"\d{4}", first):
        return [(first, second, third)]
    if re.fullmatch(r"\d{4}", third):
        return [(third, second, first), (third, first, second)]
    raise ValueError("write it as year-month-day, with four digits for the year")


def _date(year: str, month: str, day: str) -> str | None:
    named = (i for i, name in enumerate(_MONTHS.split(), 1) if len(month) >= 3 and name.startswith(month))
    try:
        return date(int(year), next(named, None) or int(month), int(day)).isoformat()
    except ValueError:
        return None
