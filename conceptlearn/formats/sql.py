"""A table model as one SQL expression over the table's columns, in which NULL is unknown."""

from collections import Counter
from collections.abc import Iterator, Sequence

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Formula
from conceptlearn.core.errors import InputError
from conceptlearn.formats.rowwise.checks import Blank, Cell, Check, Compare, Constant, Junction, Member, Value, all_of
from conceptlearn.formats.rowwise.program import Answer, Branch, Program, program_of
from conceptlearn.formats.rowwise.translating import Unsayable
from conceptlearn.formats.spellings import folded

# SQLite's parser holds 100 symbols, of which a CASE takes five and a bracket three; a chain may have 1,000 links.
_DEEPEST_CASE = 8
_DEEPEST_BRACKETS = 12
_LONGEST_CHAIN = 100
_JULIAN_1970 = 2440587.5
_DATES_ELSEWHERE = f"""\
/* julianday is SQLite's. Elsewhere, define it first.
   PostgreSQL: CREATE FUNCTION julianday(d timestamp) RETURNS float8
     RETURN extract(epoch FROM d) / 86400 + {_JULIAN_1970}
   DuckDB: CREATE MACRO julianday(d) AS epoch(d::timestamp) / 86400 + {_JULIAN_1970} */
"""
_BITS = {"true": "1", "false": "0"}
"""How SQLite stores truth values."""


def expression_of(model: Dataset) -> str:
    try:
        program = program_of(model)
        has_dates = any(cell.scale == "date" for cell in program.cells.values())
        return _DATES_ELSEWHERE * has_dates + _Writer(program).expression() + "\n"
    except Unsayable as reason:
        raise InputError(f"the model cannot be written in SQL: {reason}") from None


class _Writer:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._caseless = {column: _caseless(names) for column, names in program.names.items()}

    def expression(self) -> str:
        trees, classes = self._program.trees, self._program.classes
        if len(trees) == 1:
            return self._case(trees[0], 0)
        votes = [f"\n    ({self._case(tree, 2)})" for tree in trees]
        if not classes:
            return f"(({_chain(' +', votes)}\n) / {len(trees)}.0)"
        ranks = " ".join(f"WHEN {_literal(name)} THEN {rank}" for rank, name in enumerate(classes))
        order = f"ORDER BY COUNT(*) DESC, CASE vote {ranks} END"
        return (
            f"(WITH votes (vote) AS (VALUES{','.join(votes)}\n) SELECT vote FROM votes GROUP BY vote {order} LIMIT 1)"
        )

    def _case(self, branches: Sequence[Branch], depth: int) -> str:
        *tested, last = branches if depth < _DEEPEST_CASE else _flattened(branches, True)
        if not tested:
            return self._then(last.then, depth)
        lines = [f"WHEN {self._check(check)} THEN {self._then(then, depth + 1)}" for check, then in tested]
        lines.append(f"ELSE {self._then(last.then, depth + 1)}")
        margin = "\n" + "  " * depth
        return "CASE" + "".join(f"{margin}  {line}" for line in lines) + f"{margin}END"

    def _then(self, then: Answer | list[Branch], depth: int) -> str:
        if isinstance(then, list):
            return self._case(then, depth)
        if not isinstance(then, Formula):
            return _literal(then)
        terms = [_literal(then.constant)]
        for weight, column, fallback in then.addends:
            cell = self._program.cells[column]
            amount = _value(cell) + (f" - {_JULIAN_1970}" if cell.scale == "date" else "")
            terms.append(f"{_literal(float(weight))} * COALESCE({amount}, {_literal(fallback or 0)})")
        return f"({_chain(' + ', terms)})"

    def _check(self, check: Check, depth: int = 0) -> str:
        if depth > _DEEPEST_BRACKETS:
            raise Unsayable("its conditions are nested more deeply than SQLite can read")
        match check:
            case Junction(word, parts):
                text = _chain(f" {word.upper()} ", [self._check(part, depth + 1) for part in parts])
                return f"({text})" if depth else text
            case Blank(cell, wanted):
                return f"{_name(cell)} IS {'' if wanted else 'NOT '}NULL"
            case Member():
                return self._member(check)
            case Compare(left, sign, right):
                sides = [f"LOWER(TRIM({_value(it)}))" if it.scale == "name" else _value(it) for it in (left, right)]
                return f" {sign.replace('!=', '<>')} ".join(sides)
        return _literal(check)

    def _member(self, check: Member) -> str:
        cell, caseless = _value(check.cell), self._caseless[check.cell.column]
        exact = [_value(value) for value in check.values if value.value not in caseless]
        lowered = [one for value in check.values if value.value in caseless for one in _lowered(str(value.value))]
        if lowered and all(name.lower() in _BITS for name in self._program.names[check.cell.column]):
            cell, lowered = f"CAST({cell} AS TEXT)", [*lowered, *(_BITS[name] for name in lowered)]
        elif any(any(map(str.isalpha, name)) for name in self._program.names[check.cell.column]):
            cell = f"TRIM({cell})"  # names that are all digits may be stored as numbers
        tests = [
            _among(text, values, check.wanted)
            for text, values in [(cell, exact), (f"LOWER({cell})", list(map(_literal, lowered)))]
            if values
        ]
        return tests[0] if len(tests) == 1 else f"({(' OR ' if check.wanted else ' AND ').join(tests)})"


def _among(text: str, values: Sequence[str], wanted: bool) -> str:
    if len(values) == 1:
        return f"{text} {'=' if wanted else '<>'} {values[0]}"
    return f"{text} {'IN' if wanted else 'NOT IN'} ({', '.join(values)})"


def _caseless(names: set[str]) -> set[str]:
    """Those that the model reads in any letter case: not single letters, nor names that are settled apart."""
    alike = Counter(map(folded, names))
    return {name for name in names if len(name) > 1 and name.lower() != name.upper() and alike[folded(name)] == 1}


def _lowered(name: str) -> list[str]:
    """What LOWER makes of a name's usual spellings. In SQLite it changes only ASCII."""
    spellings = name.lower(), name, name.upper(), name.title(), name.capitalize()
    return sorted({name.upper().lower(), *(it.encode().lower().decode() for it in spellings)})


def _flattened(branches: Sequence[Branch], above: Check) -> Iterator[Branch]:
    """Each leaf with all the checks above it. No run is left without an answer, so the first match still decides."""
    for check, then in branches:
        path = all_of([above, check])
        yield from _flattened(then, path) if isinstance(then, list) else [Branch(path, then)]


def _chain(link: str, parts: Sequence[str]) -> str:
    if len(parts) <= _LONGEST_CHAIN:
        return link.join(parts)
    starts = range(0, len(parts), _LONGEST_CHAIN)
    return _chain(link, [f"({link.join(parts[at : at + _LONGEST_CHAIN])})" for at in starts])


def _value(value: Value) -> str:
    if isinstance(value, Cell | Constant):
        text = _name(value) if isinstance(value, Cell) else _literal(value.value)
        return f"julianday({text})" if value.scale == "date" else text
    left, right = _value(value.left), _value(value.right)
    return f"(1.0 * {left} / NULLIF({right}, 0))" if value.sign == "/" else f"({left} {value.sign} {right})"


def _literal(value: bool | str | float) -> str:
    if isinstance(value, str):
        return _quoted(value, "'")
    return str(value).upper() if isinstance(value, bool) else str(value)


def _quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise Unsayable(f"{text!r} holds a null character")
    return quote + text.replace(quote, quote * 2) + quote


def _name(cell: Cell) -> str:
    return _quoted(cell.column, '"')
