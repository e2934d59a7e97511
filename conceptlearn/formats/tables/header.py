"""Whether a row names the columns or is an example, judged by how each cell compares with those below it."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from math import prod
from typing import NamedTuple

from conceptlearn.formats.tables.records import Record

_UNKNOWN = frozenset({"", "?", "-", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "\\N"})
_MAY_BE_UNKNOWN = frozenset({"unknown", "missing", "none", "inf", "-inf", "."})
_AMOUNT = re.compile(r"[\W_]*+\d(?:[\d\W]|[eET][-+]?\d)*+Z?")
"""A number, a date or a time, however it is written."""
_YEARS = range(1800, 2101)
_MOSTLY = 0.9
_UNLIKELY = 0.2
"""The chance of a new value up to which one is a sign of a header. More would take examples for headers."""
_MIN_EVEN_SERIES, _MIN_RISING_SERIES = 4, 7
_MIN_ROWS_FOR_A_RANGE = 10
_MIN_ROWS_OF_WORDS = 8
_MIN_WORDS_A_SENTENCE = 4
_ANSWERS = frozenset({"yes", "no", "true", "false"})


class Signs(NamedTuple):
    """How many of a row's cells show each sign. A cell may show none.

    `captions` are words above amounts, and `outsiders` differ in another way from all that is below them.
    `values` are like what is below them. `amounts` counts the numbers and dates in the row.
    `lookalikes` have the form of the codes, addresses or sentences below them.
    `chance` estimates how likely an example is to have so many words that never recur.
    """

    captions: int
    outsiders: int
    values: int
    amounts: int
    width: int
    lookalikes: int = 0
    chance: float = 0

    @property
    def names(self) -> int:
        """The weight of the signs of a header. A rare value is an outsider too, so a caption counts double."""
        return 2 * self.captions + self.outsiders

    @property
    def is_header(self) -> bool | None:
        """`None` if the cells leave it in doubt. In a few rows of words with no sign either way, it is a header."""
        if not self.captions and not self.values and (self.lookalikes >= max(1, self.names) or self.chance > _UNLIKELY):
            return None
        if self.names > (self.values if self.captions else 3 * self.values) or not (self.values or self.amounts):
            return True
        return False if not self.names and 2 * self.values > self.width else None


def signs_of(row: Record, below: Sequence[Record]) -> Signs:
    others = [other for other in below if other.cells != row.cells]
    signs = _signs_among(row, others)
    if len(others) == len(below) or signs.captions:
        return signs
    # The row recurs, as an example may, but so does the header where files were joined.
    with_copies = _signs_among(row, below)
    return with_copies if signs.amounts or signs.values else with_copies._replace(outsiders=signs.outsiders)


def _signs_among(row: Record, below: Sequence[Record]) -> Signs:
    cells = {at: row.cells[at].strip() for at in row.filled}
    signs = {at: _sign(cell, column_of(below, at)) for at, cell in cells.items()}
    amounts = [at for at, cell in cells.items() if is_amount(cell)]
    # Years and question numbers are names, unless the rows below count up too, or hold the same numbers.
    if _counts_up(row, amounts) and not any(_counts_up(other, amounts) for other in below):
        all_recur = all(cells[at] in column_of(below, at) for at in amounts)
        signs |= dict.fromkeys(amounts, None if all_recur else "outsider")
    found = Counter(signs.values())
    if len(below) < _MIN_ROWS_OF_WORDS or found["caption"] or found["value"]:
        return Signs(found["caption"], found["outsider"], found["value"], len(amounts), len(cells))
    columns = {at: column_of(below, at) for at in cells}
    lookalikes = sum(signs[at] is None and _looks_like(cell, columns[at]) for at, cell in cells.items())
    chance = 0 if found["outsider"] else prod(map(_chance_of_a_new_value, columns.values()))
    return Signs(0, found["outsider"], 0, len(amounts), len(cells), lookalikes, chance)


def column_of(rows: Sequence[Record], at: int) -> list[str]:
    """The known cells at one position."""
    return [cell for row in rows if at < len(row.cells) and (cell := row.cells[at].strip()) not in _UNKNOWN]


def is_amount(cell: str) -> bool:
    return _AMOUNT.fullmatch(cell) is not None


def holds_amounts(column: Sequence[str]) -> bool:
    return bool(column) and sum(map(is_amount, column)) >= _MOSTLY * len(column)


def _sign(cell: str, column: list[str]) -> str | None:
    if cell in _UNKNOWN or cell in column:
        return "value"
    if holds_amounts(column):
        if not is_amount(cell):
            return None if cell.lower() in _MAY_BE_UNKNOWN else "caption"
        if _is_in_range(cell, column):
            return "value"
        return "outsider" if len(column) >= _MIN_ROWS_FOR_A_RANGE or _number(cell) in _YEARS else None
    if is_amount(cell) and len(column) >= _MIN_ROWS_FOR_A_RANGE and not any(map(is_amount, column)):
        return "outsider"
    if cell.lower() in _ANSWERS and column and _ANSWERS.issuperset(map(str.lower, column)):
        return "value"
    return "outsider" if _chance_of_a_new_value(column) <= _UNLIKELY else None


def _chance_of_a_new_value(column: list[str]) -> float:
    """Estimated by the share of values seen once (Good, 1953)."""
    seen_once = sum(count == 1 for count in Counter(column).values())
    return (seen_once + 1) / (len(column) + 1)


def _looks_like(cell: str, column: list[str]) -> bool:
    form = _form(cell)
    return form is not None and 2 * sum(_form(other) == form for other in column) > len(column)


def _form(cell: str) -> str | None:
    """What a cell shows that a column's name seldom does. A survey's question is a name."""
    if "@" in cell or "://" in cell:
        return "address"
    if len(cell.split()) >= _MIN_WORDS_A_SENTENCE:
        return None if cell.endswith(("?", ":")) else "sentence"
    return re.sub(r"[^\W\d]", "a", re.sub(r"\d+", "0", cell)) if re.search(r"\d", cell) else None


def _is_in_range(cell: str, column: list[str]) -> bool:
    """Within the column's range, widened by its own length at each end. Dates are compared by their form."""
    numbers = [number for number in map(_number, column) if number is not None]
    if (own := _number(cell)) is None or not numbers:
        return re.sub(r"\d+", "0", cell) in {re.sub(r"\d+", "0", other) for other in column}
    low, high = min(numbers), max(numbers)
    return 2 * low - high <= own <= 2 * high - low


def _counts_up(row: Record, positions: list[int]) -> bool:
    """Whether the cells are years in order, a long rising series, or the 0, 1, 2 that pandas calls columns."""
    numbers = [_number(row.cells[at]) for at in positions if at < len(row.cells)]
    if len(known := [number for number in numbers if number is not None]) < max(2, len(positions)):
        return False
    steps = {round(second - first, 6) for first, second in pairwise(known)}
    if all(number in _YEARS for number in known):
        return min(steps) > 0 or max(steps) < 0
    least = _MIN_EVEN_SERIES if len(steps) == 1 else _MIN_RISING_SERIES
    return known == [*range(len(row.cells))] or (len(known) >= least and min(steps) > 0)


def _number(cell: str) -> float | None:
    with suppress(ValueError):
        return float(cell.replace(",", "."))
    return None
