"""Delimited text as records of cells. Files and streams share this, so that both find the same rows.

Quotes are those of RFC 4180, or have R's `\\"` inside. Any other quote is an ordinary character.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from conceptlearn.core.errors import InputError, Place

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""

_SEPARATORS = ",;\t|"
_SEPARATOR = re.compile(f"[{_SEPARATORS}]")
_WHOLE_CELL = re.compile(rf"(?! )(?:[^{_SEPARATORS}]|[,;] )*+|\W?[\d.]++(?:,\d++|(?:,\d{{3}})++(?:\.\d++)?)\W?")
"""Text in which a separator is only punctuation, or a number with a decimal comma or thousands."""
_DECIMAL_COMMA = re.compile(r"(?<!\S)-?\d+,\d+(?!\S)")
_ALIGNED_NUMBERS = re.compile(r"\d {2,}[-.\d]")
_NUMBER = re.compile(r" *-?[\d.]+")
_PROSE = re.compile(r"[^\W\d]{5}|\S \S")
_LINES_UNDER_A_TITLE = 5
_INSIDE = r'(?:[^"]++|"")*+'
_STILL_OPEN = re.compile(_INSIDE)


class Record(NamedTuple):
    """A row's cells, and the text that they were read from."""

    line: int
    cells: list[str]
    text: str = ""

    @property
    def filled(self) -> list[int]:
        return [at for at, cell in enumerate(self.cells) if cell.strip()]

    def place(self, file: str) -> Place:
        return Place(file, self.line, 1, self.text.partition("\n")[0] or ", ".join(self.cells))


def separator_of(opening: str, usual: str) -> str:
    """The separator that most of a table's opening lines have."""
    if stated := re.match(r'"?sep=(.)"?\n', opening):
        return stated[1]
    lines = [line for line in re.sub(r'(?<![^\s,;|])"[^"]*"(?![^\s,;|])', "x", opening).split("\n") if line.strip()]
    if _are_spaced([line for line in lines if not line.startswith("# ")]):
        return SPACES
    spread = {separator: sum(separator in line for line in lines) for separator in _SEPARATORS}
    # A separator is in the header too, which a decimal comma is not.
    likeliest = [separator for separator, count in spread.items() if count == max(spread.values())]
    if not max(spread.values()):
        return usual
    if len(likeliest) == 1:
        return likeliest[0]
    return max(likeliest, key=lambda separator: (*_consistency(lines, separator), separator == usual))


def _consistency(lines: list[str], separator: str) -> tuple[int, float]:
    """How many lines the separator cuts into the usual number of cells, and the share of cells that look whole.

    This is a short form of the measure of van den Burg, Nazábal and Sutton, "Wrangling messy CSV files" (2019).
    """
    rows = [line.split(separator) for line in lines]
    cells = [cell for row in rows for cell in row]
    return max(Counter(map(len, rows)).values()), sum(bool(_WHOLE_CELL.fullmatch(it)) for it in cells) / len(cells)


def _are_spaced(lines: list[str]) -> bool:
    """Whether spaces cut most lines into the same number of cells, and no other separator accounts for them."""
    if not lines:
        return False
    if all(_ALIGNED_NUMBERS.search(line) for line in lines):
        lines = [line.replace("\t", " ") for line in lines]
    first = lines[0]
    lines = [_DECIMAL_COMMA.sub("0", line) for line in lines]
    if len(first.split()) < 2 or any(map(_SEPARATOR.search, [first, *lines[:_LINES_UNDER_A_TITLE]])):
        return False
    width, count = Counter(len(line.split()) for line in lines if not _SEPARATOR.search(line)).most_common(1)[0]
    return width > 1 and 2 * count > len(lines)


class Splitter:
    """Takes a table's text in blocks of whole lines, with newlines for line ends.

    A quoted cell may span lines, but never takes in lines that are rows themselves. Between tabs, where most
    programs do not quote at all, such a stray quote is an ordinary character. Elsewhere it is an error.
    """

    def __init__(self, file: str, separator: str) -> None:
        self._file, self._separator = file, separator
        if separator == SPACES:
            start, end, plain = r"[ \t]+", r"(?=[ \t]|\Z)", r"([^ \t]+)"
        else:
            start, end = re.escape(separator), rf" *(?={re.escape(separator)}|\Z)"
            plain = rf"([^{start}]*)"
        quoted = rf' *"({_INSIDE})"{end}| *"((?:[^"\\]++|\\.)*+)"{end}'
        self._cell = re.compile(rf"{start}(?:{quoted}|{plain})")
        self._open = re.compile(rf'(?>{start}(?! *"{_INSIDE}\Z)(?:{quoted}|{plain}))*+{start} *"{_INSIDE}')
        self._closing = re.compile(rf'{_INSIDE}"{end}')
        self._line = 0
        self._previous = Record(0, [])
        self._held: list[str] = []
        """The lines of a record whose quote is still open."""
        self.held_size = 0

    def records(self, block: str) -> Iterator[Record]:
        """Those that the block completes, without the blank lines."""
        for line in block.removesuffix("\n").split("\n") if block else ():
            self._line += 1
            if self._held:
                yield from self._continued(line)
            elif line.count('"') % 2 and self._open.fullmatch(self._separator + line):
                self._held, self.held_size = [line], len(line)
            elif line and not line.isspace():
                yield self._record(self._line, line)

    @property
    def open_since(self) -> int:
        """The line of the quote that is still open."""
        return self._line - len(self._held) + 1

    def rest(self) -> Iterator[Record]:
        """What is left when the text ends."""
        while self._held:
            yield from self._despite_a_stray_quote()

    def _continued(self, line: str) -> Iterator[Record]:
        self._held.append(line)
        self.held_size += len(line) + 1
        closing = self._closing.match(line)
        is_open = self._open.fullmatch(line, closing.end()) if closing else _STILL_OPEN.fullmatch(line)
        is_time_to_judge = not is_open or (self._separator == "\t" and len(self._held) == 2)
        if not (closing or is_open) or (is_time_to_judge and self._holds_rows()):
            yield from self._despite_a_stray_quote()
        elif not is_open:
            lines, self._held, self.held_size = self._held, [], 0
            yield self._record(self._line - len(lines) + 1, "\n".join(lines))

    def _holds_rows(self) -> bool:
        """Whether most of the held lines, each read by itself, are like a row."""
        if self._held[0].count(self._separator) + 1 < len(self._previous.cells):
            return False  # the usual case, and quick to see
        rows = [self._as_a_row(line) for line in self._held if line.strip()]
        first = rows[0]
        if len(rows) < 2 or len(first) < max(2, len(self._previous.cells)):
            return False
        numeric = [at for at, cell in enumerate(first) if _NUMBER.fullmatch(cell) and self._separator != "\t"]
        alike = sum(len(row) == len(first) and not any(_PROSE.search(row[at]) for at in numeric) for row in rows)
        return 2 * alike > len(rows)

    def _as_a_row(self, line: str) -> list[str]:
        """A comma before a space is taken for punctuation, unless the row above is written in that way."""
        cells, above = self._cells(line), re.sub('"[^"]*"', "x", self._previous.text)
        if self._separator == "\t" or 0 < above.count(self._separator) == above.count(f"{self._separator} "):
            return cells
        return [cell for at, cell in enumerate(cells) if not (at and cell.startswith(" "))]

    def _despite_a_stray_quote(self) -> Iterator[Record]:
        first, *others = self._held
        line = self.open_since
        if self._separator != "\t" or len(self._cells(first)) < len(self._previous.cells):
            message = "a quote in this row is not closed, or would take in the rows below it"
            advice = 'remove it, or write the cell in quotes with each of its own doubled, as in """Hello"'
            raise InputError(f"{message}; {advice}", Place(self._file, line, 1, first))
        self._held, self.held_size, self._line = [], 0, line
        yield self._record(line, first)
        yield from self.records("".join(f"{other}\n" for other in others))

    def _record(self, line: int, text: str) -> Record:
        self._previous = Record(line, self._cells(text), text)
        return self._previous

    def _cells(self, text: str) -> list[str]:
        if '"' not in text:
            return text.split(None if self._separator == SPACES else self._separator)
        found = self._cell.findall(self._separator + text)
        return [plain or doubled.replace('""', '"') or escaped.replace('\\"', '"') for doubled, escaped, plain in found]
