"""How a table is laid out, as its opening rows show: titles, a header or none, and rows that annotate the header.

Files, workbooks and streams all go by this one judgement.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, dropwhile

from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.spellings import matched_names, spell_list
from conceptlearn.formats.tables.annotations import Annotation, annotations_in, may_annotate, without_prefix
from conceptlearn.formats.tables.grid import Layout, column_name, unique_names
from conceptlearn.formats.tables.header import column_of, holds_amounts, is_amount, signs_of
from conceptlearn.formats.tables.records import SPACES, Record, Splitter, separator_of

OPENING_ROWS = 200
OPENING_CHARACTERS = 2**18
_ROWS_THAT_SETTLE = 20
"""A stream waits for at most so many rows, unless its header is still in doubt."""
MAX_SECOND_HEADER_ROWS = 2
_MIN_ROWS_UNDER_UNITS = 3
_MIN_CELLS_ALL_UNLIKE = 3
"""An example may have a rare value or two, but hardly in every one of so many columns."""
_QUALTRICS = '{"ImportId":'
"""Starts each cell in the last header row of a survey from Qualtrics."""
_NUMBERED = re.compile(r"column([1-9]\d*)")


@dataclass
class Opening:
    """The first rows of a table, and what its user and a model's vocabulary say of it."""

    file: str
    records: Sequence[Record]
    conventions: Conventions
    known: Vocabulary | None
    _warnings: list[Problem] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        rows = [record for record in self.records[:OPENING_ROWS] if record.filled]
        if not rows:
            raise InputError("the table is empty", Place(self.file))
        self._expected = {*(self.known.attributes if self.known else ())}
        self._wanted = self.conventions.wanted_columns(self.known)
        rows = [*map(_uncommented, rows, rows[1:]), rows[-1]]
        at = next(at for at, row in enumerate(rows) if not self._is_title(row, rows[at + 1 :]))
        self._titles, self._first, self._below = rows[:at], rows[at], rows[at + 1 :]
        if _lacks_name_of_row_names(self._first, self._below) and self.conventions.header != "no":
            self._first = self._first._replace(cells=["", *self._first.cells])
        self._signs = signs_of(self._first, self._below[annotations_in(self._below)[1] :])

    @property
    def is_settled(self) -> bool:
        """Whether a stream may go by these rows without waiting for more."""
        first, below, signs = self._first, self._below, self._signs
        has_header = self._has_header()
        if has_header is None:
            return False
        if len(below) >= _ROWS_THAT_SETTLE:
            return True
        # A title has fewer cells than the rows below it. So has a header above an index, but only by that.
        fits = all(len(row.cells) == len(first.cells) and {*row.filled} <= {0, *first.filled} for row in below)
        if not has_header:
            is_expected = self.conventions.header == "no" or (self._expects_no_header and signs.amounts > 0)
            return is_expected and fits and (len(first.filled) > 1 or bool(below))
        if all(map(may_annotate, below)):
            return False
        is_plain = self.conventions.header == "yes" or (signs.captions > 0 and not signs.values)
        return self._names_known_columns(first) or (is_plain and fits and len(first.filled) > 1)

    def layout(self) -> Layout:
        has_header = self._has_header()
        if has_header is None:
            raise InputError(self._doubt(), self._first.place(self.file))
        for title in self._titles:
            self._warn(f"this line is above the {'header' if has_header else 'table'}, and is not read", title)
        return self._under_a_header() if has_header else self._without_a_header()

    def _is_title(self, row: Record, below: Sequence[Record]) -> bool:
        if not below:
            return False
        width = Counter(len(other.cells) for other in reversed(below)).most_common(1)[0][0]
        fullest = max((other for other in below if len(other.cells) == width), key=lambda other: len(other.filled))
        if (row.text or row.cells[0]).startswith(("# ", '"# ')) and len(row.cells) != width:
            return True
        if self._is_comment(row, below):
            return True
        is_headerless = self.conventions.header == "no" or self._expects_no_header
        if len(row.cells) == width and (len(row.filled) >= len(fullest.filled) or is_headerless):
            return False
        if len(row.filled) == 1 and (len(fullest.filled) > 2 or row.filled[0] <= fullest.filled[0]):
            return not self._names_known_columns(row) or any(map(self._names_known_columns, below))
        # It may be a header that lacks a name, unless a better one follows.
        rest = [other for other in below if other.line > fullest.line]
        if may_annotate(fullest) or not rest:
            return False
        signs = signs_of(fullest, rest)
        may_be_above_an_index = row.text.startswith('"') or row.filled == [*range(1, width)]
        is_like_a_header = signs.names > 0 or (len(rest) > 1 and not signs.amounts and not may_be_above_an_index)
        return is_like_a_header and not signs.values and len(below) - len(rest) <= _ROWS_THAT_SETTLE

    def _is_comment(self, row: Record, below: Sequence[Record]) -> bool:
        """A line that starts with `#` and has as many cells as the table may be its header, unless another follows."""
        if not _has_comment_mark(row) or self._names_known_columns(row):
            return False
        if not (table := list(dropwhile(_has_comment_mark, below))):
            return False
        first, *rest = table
        signs = signs_of(first, rest)
        is_header = signs.names > 1 and not signs.values and signs.width == len(first.cells) and not may_annotate(first)
        is_headerless = self.conventions.header == "no" and row.cells[0].startswith("# ")
        return is_header or is_headerless or self._names_known_columns(first)

    def _has_header(self) -> bool | None:
        if self.conventions.header:
            return self.conventions.header == "yes"
        signs = self._signs
        if self._names_known_columns(self._first) or annotations_in(self._below)[1] or self._second_header_rows():
            return True
        if self._expects_no_header:
            return signs.names > 0 and signs.is_header is True
        if self._expected and not signs.names and self._wanted.isdisjoint(self._names_in(self._first)):
            return None
        # Above a table that seems to have no header, a title may well be one.
        has_titles = any(not title.cells[0].startswith("#") for title in self._titles)
        return None if signs.is_header is False and (has_titles or self._expected) else signs.is_header

    def _doubt(self) -> str:
        if self._expected and self._wanted.isdisjoint(self._names_in(self._first)):
            return (
                f"this row names none of the model's columns, which are {spell_list(sorted(self._expected))}; add a "
                "header, or give --header no if the columns are those that the model learned from, in the same order"
            )
        return "it is not evident whether this row names the columns or is an example; give --header yes or --header no"

    @property
    def _expects_no_header(self) -> bool:
        return bool(self._expected) and all(map(_NUMBERED.fullmatch, self._expected))

    def _names_in(self, row: Record) -> list[str]:
        names = {without_prefix(column_name(row.cells[at]))[0] for at in row.filled}
        return list(matched_names(names, self._wanted).values())

    def _names_known_columns(self, row: Record) -> bool:
        """Whether most of its cells are a model's columns, or it has most of those."""
        named = len(self._expected.intersection(self._names_in(row)))
        return 2 * named > min(len(self._expected), len(row.filled))

    def _second_header_rows(self) -> int:
        """How many more rows belong to the header: units, the names under a merged cell, or a survey's questions."""
        for count in range(MAX_SECOND_HEADER_ROWS, 0, -1):
            rows, rest = self._below[:count], self._below[count:]
            if len(rows) == count and all(rows[-1].cells[at].startswith(_QUALTRICS) for at in rows[-1].filled):
                return count
            are_words = len(rest) >= _MIN_ROWS_UNDER_UNITS and all(self._may_head(row, rest) for row in rows)
            if are_words and signs_of(self._first, rest).is_header is True:
                return count
        return 0

    def _may_head(self, row: Record, rest: Sequence[Record]) -> bool:
        row = row._replace(cells=[cell if cell.strip() != "-" else "" for cell in row.cells])
        signs = signs_of(row, rest)
        if signs.values or signs.amounts:
            return False
        if signs.captions + signs.outsiders == len(self._first.filled) >= _MIN_CELLS_ALL_UNLIKE:
            return True
        # One word among amounts may only stand for a missing value.
        is_plain = signs.captions > 1 or signs.width == 1 < len(row.cells) or not {*row.filled} <= {*self._first.filled}
        return is_plain and signs.captions > 0

    def _under_a_header(self) -> Layout:
        annotations, count = annotations_in(self._below)
        cells = list(map(column_name, self._first.cells))
        if not count and self._below and _is_all_dashes(self._below[0]):
            count = 1
            self._warn("this row has nothing but dashes, and is not read", self._below[0])
        elif not count and (count := self._second_header_rows()):
            for row in self._below[:count]:
                if {*row.filled} <= {*self._first.filled}:
                    self._warn("this row is unlike the others, so it is taken for units or titles and is not read", row)
                else:
                    cells = [column_name(low) or upper for upper, low in zip(cells, row.cells + cells, strict=False)]
        elif not count:
            cells, prefixes = map(list, zip(*map(without_prefix, cells), strict=True))
            annotations = dict(enumerate(prefixes))
        heading, rows = [self._first, *self._below[:count]], self._below[count:]
        names = dict(enumerate(unique_names(cells)))
        margins = [at for at, cell in enumerate(cells) if not cell and not column_of(rows, at)]
        margins = [at for at in margins if names[at] not in self._wanted]
        names = {at: name for at, name in names.items() if at not in margins}
        first = next(iter(names))
        if not cells[first] and names[first] not in self._wanted and _all_differ(column_of(rows, first)):
            self._warn(f"column {first + 1} has no name and differs in every row, so it is left out as an index")
            del names[first]
        if renamed := [name for at, name in names.items() if name != cells[at]]:
            self._warn(f"columns with a blank or repeated name are called {spell_list(renamed)}")
        # Notes beside a table have no name, and must not become its target.
        target = max(names, key=lambda at: (bool(cells[at]) or 2 * len(column_of(rows, at)) > len(rows), at))
        names = self._by_role(
            {**{at: it for at, it in names.items() if at != target}, target: names[target]}, annotations
        )
        types = tuple((names[at], it.type, it.values) for at, it in annotations.items() if at in names and it.type)
        first_line = heading[-1].line + heading[-1].text.count("\n") + 1
        return Layout(self.file, self._first, heading, first_line, names, margins, types, self._warnings)

    def _by_role(self, names: dict[int, str], annotations: dict[int, Annotation]) -> dict[int, str]:
        """The columns to read, with the class last. One that the user or a model asks for is read in any case."""
        roles = {at: annotations[at].role for at in names if at in annotations and annotations[at].role}
        if not self._expected and (weights := [names[at] for at, role in roles.items() if role == "weight"]):
            message = f"column '{weights[0]}' holds weights, but all rows count alike; mark it ignore, or repeat rows"
            raise InputError(message, self._first.place(self.file))
        matched = matched_names(names.values(), self._wanted)
        classes = [at for at, role in roles.items() if role == "class"]
        target = [at for at in roles if matched[names[at]] == self.conventions.concept] or classes[-1:]
        unread = [at for at in roles if at not in target and matched[names[at]] not in self._expected]
        if len(unread) == len(names):
            return names
        if unread and not self._expected:
            self._warn(f"the header marks {spell_list([names[at] for at in unread])} as not to be learned from")
        return {at: names[at] for at in sorted(names, key=target.__contains__) if at not in unread}

    def _without_a_header(self) -> Layout:
        rows = [self._first, *self._below]
        width = max(row.filled[-1] + 1 for row in rows if len(row.cells) == len(self._first.cells))
        if self._expected:
            names = self._names_by_position(width)
        else:
            names = unique_names([""] * width)
            if not self.conventions.header:
                called = f"so the columns are called {names[0]} to {names[-1]}; if it is a header, give --header yes"
                self._warn(f"this row is read as an example, {called}")
        margins = [*range(len(names), len(self._first.cells))]
        return Layout(self.file, self._first, [], self._first.line, dict(enumerate(names)), margins, (), self._warnings)

    def _names_by_position(self, filled: int) -> list[str]:
        """A model's columns in the order that it learned them in: all, all but the target, or its attributes alone."""
        notations = self.known.notations if self.known else {}
        named = {notation.position: name for name, notation in notations.items() if notation.position}
        target = next((name for name, notation in notations.items() if notation.columns), None)
        place = self._first.place(self.file)
        if target is None or not self._expected <= {*named.values()}:
            message = "the model does not record the order of its columns, so the table needs a header that names"
            raise InputError(f"{message} {spell_list(sorted(self._expected))}", place)
        order = unique_names(named.get(position, "") for position in range(1, notations[target].columns + 1))
        choices = order, [name for name in order if name != target], [name for name in order if name in self._expected]
        for names in choices:
            if filled <= len(names) <= len(self._first.cells):
                return names
        message = f"this row has {filled} cells, but the model learned from {len(order)} columns: {spell_list(order)}"
        raise InputError(f"{message}; add a header that says which these are", place)

    def _warn(self, message: str, row: Record | None = None) -> None:
        self._warnings.append(Problem(message, (row or self._first).place(self.file), True))


def opening_of(file: str, text: str, conventions: Conventions, known: Vocabulary | None) -> tuple[str, Opening]:
    """The separator and the opening of some delimited text. A bad row ends the opening, and is reported later."""
    lines = text.split("\n", OPENING_ROWS + 1)
    sizes = accumulate(map(len, lines[:OPENING_ROWS]))
    count = max(_ROWS_THAT_SETTLE, sum(size <= OPENING_CHARACTERS for size in sizes))
    usual = "\t" if conventions.format == "tsv" else ","
    separator = separator_of("\n".join(lines[:count]), usual)
    attributes = known.attributes if known else {}
    if column_name(lines[0]) in attributes:
        separator = "\t"  # a lone column, whose cells may hold spaces and decimal commas
    elif separator == SPACES and attributes == {"column1": AttributeDomain()}:
        separator = usual
    splitter, records = Splitter(file, separator), list[Record]()
    try:
        records += splitter.records("\n".join(lines[:count]))
        records += splitter.rest() if count >= len(lines) or not records else ()
    except InputError:
        if not records:
            raise
    return separator, Opening(file, records, conventions, known)


def _has_comment_mark(row: Record) -> bool:
    """A colour such as `#ff0000`, a rank such as `#1` and a spreadsheet's `#N/A` are cells."""
    return re.match(r"#(?![0-9A-Fa-f]{3,8}$|\d|N/A|\S+[!?]$).", row.cells[0]) is not None


def _uncommented(row: Record, following: Record) -> Record:
    """NumPy's `savetxt` writes the header as a comment, whose mark is a cell of its own between spaces."""
    is_header = row.cells[0] == "#" and row.text.startswith("# ") and len(row.cells) == len(following.cells) + 1
    return row._replace(cells=row.cells[1:]) if is_header and all(map(is_amount, following.cells)) else row


def _lacks_name_of_row_names(header: Record, rows: Sequence[Record]) -> bool:
    """R's `write.table` starts each row with its name, and leaves that column out of the header."""
    width = len(header.cells) + 1
    if not rows or any(len(row.cells) != width for row in rows) or not column_of(rows, width - 1):
        return False
    names = [row.cells[0].strip() for row in rows]
    start = 0 if len(rows) > 1 and names[0] == "0" else 1  # pandas prints a frame in the same way
    are_numbered = names == [str(number) for number in range(start, start + len(rows))]
    are_names = len(rows) > 1 and (are_numbered or not holds_amounts(names))
    return _all_differ(names) and (are_names or rows[0].text.startswith('"'))


def _is_all_dashes(row: Record) -> bool:
    """As under the header of a query's result, or where no column has a unit."""
    return len(row.cells) > 1 and not "".join(row.cells).strip("- ")


def _all_differ(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)
