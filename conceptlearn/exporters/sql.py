"""A table model as one SQL expression over the table's columns, for SQLite, DuckDB and PostgreSQL.

The three agree on little about types, so every cell is read by way of its text. SQLite needs more: it takes a quoted
name that is no column for a string, reads any text as the number 0, and has no type for dates. What only SQLite is to
read stands in a nested comment, which it ends at the first `*/` and the others at the last.
"""

from collections.abc import Iterator, Sequence

from conceptlearn.core.decision import Formula
from conceptlearn.core.errors import InputError, NotExpressible
from conceptlearn.core.quoting import visible
from conceptlearn.core.terms import magnitude
from conceptlearn.exporters.registry import ExportedModel
from conceptlearn.exporters.rowwise.checks import (
    GROUPED,
    Blank,
    Calculation,
    Cell,
    CellComparison,
    Check,
    Constant,
    Junction,
    Member,
    Value,
    all_of,
)
from conceptlearn.exporters.rowwise.program import Answer, Branch, RowProgram, program_of
from conceptlearn.exporters.rowwise.spellings import Spelled
from conceptlearn.formats.spellings import ANSWERS

# SQLite's parser holds 100 symbols, of which a CASE takes five and a bracket three; a chain may have 1,000 links.
MAX_CASE_DEPTH = 6
MAX_BRACKET_DEPTH = 12
MAX_CHAIN = 100
_EXACT_DIGITS = 15
_JULIAN_1970 = 2440587.5
_SECONDS_A_DAY = 86400
_BITS = {"true": "1", "false": "0"}
"""How SQLite stores truth values."""
_SQLITE_ONLY = "/* /* */"


def expression_of(model: ExportedModel) -> str:
    try:
        program = program_of(model)
        text = _SqlWriter(program).expression()
        if program.cells:
            cells = ",\n".join(f"  {_in_sqlite(cell)} AS {_name(cell)}" for cell in program.cells.values())
            opening = "(/* SQLite alone reads what stands in a nested comment: /* */ SELECT -- */"
            text = f"{opening}\n{text}\n{_SQLITE_ONLY} FROM (SELECT\n{cells}\n) -- */\n)"
        return text + "\n"
    except NotExpressible as reason:
        raise InputError(f"the model cannot be written in SQL: {reason}") from None


def _in_sqlite(cell: Cell) -> str:
    """The cell, checked. A name in backticks must be a column, and a bad JSON path is the one way to raise an error."""
    if "/*" in cell.column or "*/" in cell.column:
        raise NotExpressible(f"the column name '{cell.column}' holds the mark of a comment")
    it = _quoted(cell.column, "`")
    if cell.scale == "name":
        return f"TRIM({it}, CHAR(9, 10, 13, 32))"
    if cell.scale == "number":
        # Only QUOTE writes all of a double's digits.
        good = f"{it} = CAST({it} AS NUMERIC) THEN QUOTE(MAX(-1e100, MIN(1e100, CAST({it} AS REAL))))"
        for ways, bit in zip(ANSWERS, "10", strict=True) if cell.may_be_bits else ():
            good += f"\n    WHEN {_among(f'LOWER({it})', list(map(_literal, ways)), True)} THEN {bit}"
    else:
        seconds = f"ROUND((julianday({it}) - {_JULIAN_1970}) * {_SECONDS_A_DAY}, 3)"
        good = f"{it} GLOB '*-*' AND julianday({it}) THEN {seconds}"
    error = f"json_extract('0', 'not {'a plain number' if cell.scale == 'number' else 'an ISO date'}: ' || {it})"
    if cell.groups_by_points:
        digits = f"LTRIM(TRIM({it}), '+-')"
        is_grouped = f"{digits} GLOB '[1-9]*.[0-9][0-9][0-9]' AND LENGTH({digits}) <= 7"
        good = f"TYPEOF({it}) = 'text' AND {is_grouped} THEN {error}\n    WHEN {good}"
    return f"CASE WHEN {good}\n    WHEN {it} GLOB '*[0-9]*' OR {it} LIKE '%inf' THEN {error} END"


class _SqlWriter:
    def __init__(self, program: RowProgram) -> None:
        self._program = program
        # A column has one type, so `3` beside `not 3` stays text.
        is_uniform = len(set(map(type, program.typed.values()))) == 1
        self._typed = program.typed if is_uniform else {}
        self._gives_numbers = False

    def expression(self) -> str:
        trees, classes = self._program.trees, self._program.classes
        if len(trees) == 1:
            text = self._case(trees[0], 0)
        else:
            votes = [f"\n    ({self._case(tree, 2)})" for tree in trees]
            text = self._vote(votes) if classes else f"({_chain(' +', votes)}\n) / {len(trees)}.0"
        return f"CAST({text} AS FLOAT8)" if self._gives_numbers else text

    def _vote(self, votes: Sequence[str]) -> str:
        ranks = " ".join(f"WHEN {self._then(name, 0)} THEN {rank}" for rank, name in enumerate(self._program.classes))
        order = f"ORDER BY COUNT(*) DESC, CASE vote {ranks} END"
        return (
            f"(WITH votes (vote) AS (VALUES{','.join(votes)}\n) SELECT vote FROM votes GROUP BY vote {order} LIMIT 1)"
        )

    def _case(self, branches: Sequence[Branch], depth: int) -> str:
        *tested, last = branches if depth < MAX_CASE_DEPTH else _flattened(branches, True)
        if not tested:
            return self._then(last.then, depth)
        lines = [f"WHEN {self._check(check)} THEN {self._then(then, depth + 1)}" for check, then in tested]
        lines.append(f"ELSE {self._then(last.then, depth + 1)}")
        margin = "\n" + "  " * depth
        return "CASE" + "".join(f"{margin}  {line}" for line in lines) + f"{margin}END"

    def _then(self, then: Answer | list[Branch], depth: int) -> str:
        if isinstance(then, list):
            return self._case(then, depth)
        answer = self._typed.get(then, then) if isinstance(then, str) else then
        self._gives_numbers |= isinstance(answer, float | Formula)
        if not isinstance(answer, Formula):
            return _literal(answer)
        terms = [_literal(answer.constant)]
        for weight, column, fallback in answer.addends:
            cell = self._program.cells[column]
            amount = _value(cell) + (f" / {_SECONDS_A_DAY}.0" if cell.scale == "date" else "")
            terms.append(f"{_literal(float(weight))} * COALESCE({amount}, {_literal(fallback or 0)})")
        return f"({_chain(' + ', terms)})"

    def _check(self, check: Check, depth: int = 0) -> str:
        if depth > MAX_BRACKET_DEPTH:
            raise NotExpressible("its conditions are nested more deeply than SQLite can read")
        match check:
            case Junction(word, parts):
                text = _chain(f" {word.upper()} ", [self._check(part, depth + 1) for part in parts])
                return f"({text})" if depth else text
            case Blank(cell, wanted) if cell.scale == "name":
                return _spelled(f"COALESCE({_value(cell)}, '')", self._program.readers[cell.column].blank, wanted)
            case Blank(cell, wanted):
                return f"{_value(cell)} IS {'' if wanted else 'NOT '}NULL"
            case Member(cell, values, wanted) if cell.scale == "name":
                return _spelled(_value(cell), self._spellings(check), wanted)
            case Member(cell, values, wanted):
                return _among(_value(cell), list(map(_value, values)), wanted)
            case CellComparison(left, sign, right) if left.scale == "name":
                return f"{'' if sign == '=' else 'NOT '}{self._same(left, right)}"
            case CellComparison(left, sign, right):
                spelled = _in_days if isinstance(left, Calculation) or isinstance(right, Calculation) else _value
                return f"{spelled(left)} {sign.replace('!=', '<>')} {spelled(right)}"
        return _literal(check)

    def _spellings(self, check: Member) -> Spelled:
        """The cells that are among the values or, where those are not wanted, also the unknown ones."""
        reader = self._program.readers[check.cell.column]
        spelled = Spelled().plus(*(reader.spelled(str(value.value)) for value in check.values))
        bits = [bit for word, bit in _BITS.items() if word in spelled.caseless and not reader.knows(bit)]
        return spelled.plus(Spelled(tuple(bits)), Spelled() if check.wanted else reader.blank)

    def _same(self, left: Value, right: Value) -> str:
        one, other = _value(left), _value(right)
        alike = [f"LENGTH({one}) > 1", f"LOWER({one}) = LOWER({other})"]
        if apart := self._program.kept_apart(left, right):
            alike.append(_among(f"LOWER({one})", list(map(_literal, apart)), False))
        return f"({one} = {other} OR {' AND '.join(alike)})"


def _spelled(text: str, spelled: Spelled, wanted: bool) -> str:
    """Whether the text is one of the spellings. A whole number may come from a column with decimals, as `1.00`."""
    lowered = [one for name in spelled.caseless for one in _lowered(name)]
    exact = list(spelled.exact)
    whole = [f"{name}." for name in exact if name.removeprefix("-").isdecimal() and name == str(int(name))]
    if lowered and all(name.lower() == name.upper() for name in exact):
        lowered, exact = [*lowered, *exact], []
    ways = [(text, exact), (f"LOWER({text})", lowered), (f"RTRIM({text}, '0')", whole)]
    tests = [_among(side, list(map(_literal, names)), wanted) for side, names in ways if names]
    return tests[0] if len(tests) == 1 else f"({(' OR ' if wanted else ' AND ').join(tests)})"


def _among(text: str, values: Sequence[str], wanted: bool) -> str:
    if len(values) == 1:
        return f"{text} {'=' if wanted else '<>'} {values[0]}"
    return f"{text} {'IN' if wanted else 'NOT IN'} ({', '.join(values)})"


def _lowered(name: str) -> list[str]:
    """What LOWER makes of a name's usual spellings. In SQLite it changes only ASCII."""
    spellings = name.lower(), name, name.upper(), name.title(), name.capitalize()
    return sorted({name, name.upper().lower(), *(it.encode().lower().decode() for it in spellings)})


def _flattened(branches: Sequence[Branch], above: Check) -> Iterator[Branch]:
    """Each leaf with all the checks above it. No run is left without an answer, so the first match still decides."""
    for check, then in branches:
        path = all_of([above, check])
        yield from _flattened(then, path) if isinstance(then, list) else [Branch(path, then)]


def _chain(link: str, parts: Sequence[str]) -> str:
    if len(parts) <= MAX_CHAIN:
        return link.join(parts)
    starts = range(0, len(parts), MAX_CHAIN)
    return _chain(link, [f"({link.join(parts[at : at + MAX_CHAIN])})" for at in starts])


def _value(value: Value) -> str:
    if isinstance(value, Cell):
        return _cell(value)
    if isinstance(value, Constant):
        size = magnitude(value.value) if value.scale == "date" else None
        if size is None:
            return _literal(value.value)
        seconds = round(size.amount * _SECONDS_A_DAY, 5)
        return f"{int(seconds) if seconds % 1 == 0 else seconds} /* {value.value} */"
    left, right = _in_days(value.left), _in_days(value.right)
    if value.sign == "abs":
        return f"ABS({left} - {right})"
    return f"(1e0 * {left} / NULLIF({right}, 0))" if value.sign == "/" else f"({left} {value.sign} {right})"


def _in_days(value: Value) -> str:
    """A value to calculate with. Dates count in days, and so round as they do in the model."""
    is_seconds = value.scale == "date" and not isinstance(value, Calculation)
    return f"(CAST({_value(value)} AS FLOAT8) / {_SECONDS_A_DAY})" if is_seconds else _value(value)


def _cell(cell: Cell) -> str:
    """By way of its text, a `real` 0.1 is 0.1, and an enum or a Boolean is a name. A date is seconds since 1970."""
    it = _name(cell)
    text = f"CAST({it} AS TEXT)"
    if cell.scale == "name":
        return f"TRIM({text})"
    if "\n" in it and (cell.scale == "date" or cell.groups_by_points):
        raise NotExpressible(f"the name of the column {cell.column!a} holds a line break")
    if cell.scale == "number":
        if cell.groups_by_points:
            is_text = f"CAST(pg_typeof({it}) AS TEXT) ~ '.*(char|text).*'"
            checked = f"WHEN {is_text} AND {text} ~ '^ *{GROUPED} *$' THEN 'not a plain number: ' || {text}"
            text = f"({_SQLITE_ONLY} {text} -- */ CASE {checked} ELSE {text} END\n    )"
        if cell.may_be_bits:
            text = f"REPLACE(REPLACE({text}, 'true', '1'), 'false', '0')"
        return f"NULLIF(CAST({text} AS FLOAT8), 'NaN')"
    zoned, plain = (f"EXTRACT(EPOCH FROM CAST({it} AS {type}))" for type in ("TIMESTAMPTZ", "TIMESTAMP"))
    return f"({_SQLITE_ONLY} {it} -- */ CASE WHEN {text} ~ '.*:.*[Z+-].*' THEN {zoned} ELSE {plain} END\n    )"


def _literal(value: bool | str | float) -> str:
    if isinstance(value, str):
        return _quoted(value, "'")
    if isinstance(value, bool):
        return str(value).upper()
    # Without an exponent DuckDB reads a decimal, and does not always round a long one to the nearest double.
    return f"{value}e0" if len(str(value)) > _EXACT_DIGITS and "e" not in str(value) else str(value)


def _quoted(text: str, quote: str) -> str:
    if visible(text) != text:
        raise NotExpressible(f"{text!a} holds a control character, for which the databases share no escape")
    return quote + text.replace(quote, quote * 2) + quote


def _name(cell: Cell) -> str:
    return _quoted(cell.column, '"')
