"""Dates as numbers of days since 1970, and back, since SPARQL 1.1 cannot subtract them.

The formulas are `days_from_civil` and `civil_from_days` in Howard Hinnant's "chrono-Compatible Low-Level Date
Algorithms". Their year starts in March, so that a leap day comes last.
"""

from collections.abc import Callable

from conceptlearn.core.terms import Variable

FIRST_DAY, END_OF_DAYS = -719162, 2932897
"""The years 1 to 9999."""
_MARCH_TO_1970 = 719468
_DAYS_IN_400_YEARS = 146097


def days_of(it: Variable) -> str:
    """For a literal that is spelled as a date or a time. A day is its midnight, and has no zone."""
    text = f"STR({it})"

    def digits(start: int | str, length: int = 2) -> str:
        return f"xsd:integer(SUBSTR({text}, {start}, {length}))"

    year = f"({digits(1, 4)} - IF({digits(6)} < 3, 1, 0))"
    month = f"({digits(6)} + IF({digits(6)} < 3, 9, -3))"
    leaps = f"FLOOR({year} / 4) - FLOOR({year} / 100) + FLOOR({year} / 400)"
    days = f"365 * {year} + {leaps} + FLOOR((153 * {month} + 2) / 5) + {digits(9)} - {_MARCH_TO_1970 + 1}"
    east = f"{digits(f'STRLEN({text}) - 4')} * 60 + {digits(f'STRLEN({text}) - 1')}"
    offset = f'IF(REGEX({text}, "[+-]..:..$"), IF(CONTAINS({text}, "+"), 1, -1) * ({east}), 0)'
    seconds = f'xsd:decimal(CONCAT("0", REPLACE({text}, "^.*T..:..:?([0-9.]*).*$", "$1")))'
    time = f'IF(CONTAINS({text}, "T"), ({digits(12)} * 60 + {digits(15)} - {offset}) * 60 + {seconds}, 0)'
    return f"(xsd:double(({days}) * 86400 + {time}) / 86400e0)"


def date_of(days: str, fresh: Callable[[str], Variable]) -> tuple[list[str], str]:
    """Some BINDs, and the text of the date, to the second."""
    moment, day, era, of_era, year, of_year, month, time = map(
        fresh, ["moment", "day", "era", "day_of_era", "year", "day_of_year", "month", "time"]
    )
    leaps = f"FLOOR({of_era} / 1460) - FLOOR({of_era} / 36524) + FLOOR({of_era} / {_DAYS_IN_400_YEARS - 1})"
    steps = {
        moment: f"xsd:integer(ROUND({days} * 86400e0)) + {_MARCH_TO_1970 * 86400}",
        day: f"FLOOR({moment} / 86400)",
        time: f"{moment} - {day} * 86400",
        era: f"FLOOR({day} / {_DAYS_IN_400_YEARS})",
        of_era: f"{day} - {era} * {_DAYS_IN_400_YEARS}",
        year: f"FLOOR(({of_era} - ({leaps})) / 365)",
        of_year: f"{of_era} - (365 * {year} + FLOOR({year} / 4) - FLOOR({year} / 100))",
        month: f"FLOOR((5 * {of_year} + 2) / 153)",
    }
    date = [
        _padded(f"{year} + {era} * 400 + IF({month} < 10, 0, 1)", 4),
        _padded(f"{month} + IF({month} < 10, 3, -9)"),
        _padded(f"{of_year} - FLOOR((153 * {month} + 2) / 5) + 1"),
    ]
    minutes = f"FLOOR({time} / 60)"
    clock = map(
        _padded, [f"FLOOR({time} / 3600)", f"{minutes} - FLOOR({time} / 3600) * 60", f"{time} - {minutes} * 60"]
    )
    dashed, with_colons = ', "-", '.join(date), ', ":", '.join(clock)
    text = f'CONCAT({dashed}, IF({time} = 0, "", CONCAT("T", {with_colons})))'
    return [f"BIND({formula} AS {variable})" for variable, formula in steps.items()], text


def _padded(number: str, width: int = 2) -> str:
    return f"SUBSTR(STR(xsd:integer({10**width} + {number})), 2)"
