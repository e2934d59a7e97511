"""A table model as a Python module that needs only the standard library, and has `predict(row)`."""

import re
from collections.abc import Iterator, Sequence

from conceptlearn.core.decision import Formula
from conceptlearn.core.errors import InputError, NotExpressible
from conceptlearn.core.terms import Number
from conceptlearn.exporters.registry import ExportedModel
from conceptlearn.exporters.rowwise.checks import (
    GROUPED,
    Blank,
    Cell,
    CellComparison,
    Check,
    Constant,
    Junction,
    Member,
    Scale,
    Value,
)
from conceptlearn.exporters.rowwise.program import Answer, Branch, RowProgram, program_of

_OPENING = '''\
"""Written by conceptlearn. `predict(row)` takes a mapping from column names to cells.

None, NaN, empty text and "?" are unknown. Numbers and ISO dates may be given as text;
text without a digit, such as "n/a", is an unknown one.
"""
'''
_READERS = {
    "name": """\
def _name(cell, exact, caseless):
    if not isinstance(cell, str) and str(cell) in ("None", "nan", "NaT", "<NA>"):
        return None
    text = str(cell).lower() if str(cell) in ("True", "False") and not isinstance(cell, str) else str(cell).strip()
    text = normalize("NFC", text)
    for spellings, key in (exact, text), (exact, _plain(text)), (caseless, " ".join(text.lower().split())):
        if key in spellings:
            return spellings[key]
    return caseless.get(text.lower(), text)


def _plain(text):
    whole, _, fraction = text.partition(".")
    return whole if whole.lstrip("-").isdecimal() and set(fraction) == {"0"} else text


def _same(one, other, apart):
    if one is None or other is None:
        return False
    return _plain(one) == _plain(other) or len(one) > 1 and one.lower() == other.lower() and one.lower() not in apart
""",
    "number": """\
def _number(cell):
    if hasattr(cell, "total_seconds"):
        return cell.total_seconds()
    if getattr(getattr(cell, "dtype", None), "kind", None) == "m":  # a duration of NumPy's
        return float(cell / type(cell)(1, "s"))
    text = str(cell).strip().lower()  # by way of the text, a 32-bit 0.1 is 0.1
    if text.lstrip("+-") in ("inf", "infinity"):
        return -1e100 if text.startswith("-") else 1e100
    if text in ("yes", "true", "y", "no", "false", "n"):
        return float(text in ("yes", "true", "y"))
    return float(text) if any(map(str.isdigit, text)) else nan
""",
    "date": """\
def _date(cell):
    if not any(map(str.isdigit, str(cell))):
        return nan
    moment = datetime.fromisoformat(str(cell).strip())
    return (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp() / 86400
""",
}
_UNGROUPED = f"""\
def _ungrouped(cell):
    if isinstance(cell, str) and fullmatch("{GROUPED}", cell.strip()):
        raise ValueError(f"not a plain number: {{cell!r}}; the model learned from decimal commas, so give a number")
    return cell
"""
_IMPORTS = {
    "date": "from datetime import datetime, timezone",
    "number": "from math import isnan, nan",
    "name": "from unicodedata import normalize",
}
_MAX_SUM_LENGTH = 50
_NOT_ALWAYS_TEXT = re.compile(r"-?\d|\(|(True|False)$")
"""A frame's columns may be named by numbers, dates, tuples or Booleans, which the model knows as text."""


def module_of(model: ExportedModel) -> str:
    try:
        program = program_of(model)
    except NotExpressible as reason:
        raise InputError(f"the model cannot be written in Python: {reason}") from None
    functions = _PythonWriter(program).functions()
    constants: set[Scale] = {"date"} if any("_date(" in function for function in functions) else set()
    scales = sorted(constants.union(cell.scale for cell in program.cells.values()))
    imports = "".join(f"{line}\n" for scale, line in _IMPORTS.items() if scale in {*scales, "number"})
    readers = [_READERS[scale] for scale in scales]
    if any(cell.groups_by_points for cell in program.cells.values()):
        imports += "from re import fullmatch\n"
        readers.append(_UNGROUPED)
    opening = f"{_OPENING}\n{imports}\nTARGET = {program.target!a}\n"
    return "\n\n".join([opening + _spellings(program), *functions, _reader(program), *readers])


class _PythonWriter:
    def __init__(self, program: RowProgram) -> None:
        self._program = program

    def functions(self) -> list[str]:
        program = self._program
        if len(program.trees) == 1:
            return [_function("predict", ["row = _read(row)", *self._statements(program.trees[0])])]
        trees = {f"_tree_{number}": tree for number, tree in enumerate(program.trees, 1)}
        classes = ", ".join(map(self._answer, program.classes))
        result = f"max([{classes}], key=votes.count)" if classes else "sum(votes) / len(votes)"
        lines = ["row = _read(row)", f"votes = [tree(row) for tree in ({', '.join(trees)})]", f"return {result}"]
        return [_function("predict", lines), *(_function(name, [*self._statements(it)]) for name, it in trees.items())]

    def _statements(self, branches: Sequence[Branch]) -> Iterator[str]:
        """Every branch returns, so none needs an `elif`, a long run of which would overflow Python's compiler."""
        for check, then in branches:
            lines = self._statements(then) if isinstance(then, list) else [f"return {self._answer(then)}"]
            if check is not True:
                yield f"if {self._check(check)}:"
            yield from lines if check is True else (f"    {line}" for line in lines)

    def _answer(self, answer: Answer) -> str:
        if not isinstance(answer, Formula):
            return _literal(self._program.typed.get(answer, answer) if isinstance(answer, str) else answer)
        terms = [str(answer.constant)]
        for weight, column, fallback in answer.addends:
            terms.append(f"{weight} * ({fallback or 0} if isnan(row[{column!a}]) else row[{column!a}])")
        return " + ".join(terms) if len(terms) <= _MAX_SUM_LENGTH else f"sum([{', '.join(terms)}])"

    def _check(self, check: Check, is_inner: bool = False) -> str:
        match check:
            case Junction(word, parts):
                text = f" {word} ".join(self._check(part, True) for part in parts)
                return f"({text})" if is_inner else text
            case Blank(cell, wanted):
                return _blank(cell, wanted)
            case Member(cell, values, True):
                texts = ", ".join(map(_value, values))
                return f"{_value(cell)} == {texts}" if len(values) == 1 else f"{_value(cell)} in ({texts})"
            case Member(cell, values, _):
                return f"{_blank(cell, False)} and {_value(cell)} not in [{', '.join(map(_value, values))}]"
            case CellComparison(left, sign, right) if left.scale == "name":
                same = f"_same({_value(left)}, {_value(right)}, {self._program.kept_apart(left, right)!a})"
                return same if sign == "=" else f"not {same}"
            case CellComparison(left, "!=", right):
                return f"abs({_value(left)} - {_value(right)}) > 0"
            case CellComparison(left, sign, right):
                return f"{_value(left)} {'==' if sign == '=' else sign} {_value(right)}"
        return str(check)


def _function(name: str, lines: Sequence[str]) -> str:
    return f"def {name}(row):\n" + "".join(f"    {line}\n" for line in lines)


def _spellings(program: RowProgram) -> str:
    lines = []
    for column in (column for column, cell in program.cells.items() if cell.scale == "name"):
        reader = program.readers[column]
        ways = [(None, reader.blank), *((name, reader.spelled(name)) for name in sorted(program.names[column]))]
        exact = {cell: name for name, spelled in ways for cell in spelled.exact}
        caseless = {cell: name for name, spelled in ways for cell in spelled.caseless}
        lines.append(f"    {column!a}: (\n        {exact!a},\n        {caseless!a},\n    ),\n")
    comment = "# For each column, what a cell stands for: if it is written just so, and in any letter case."
    return f"\n{comment}\n_SPELLINGS = {{\n{''.join(lines)}}}\n" if lines else ""


def _reader(program: RowProgram) -> str:
    """An unknown name is read as None, and an unknown amount as NaN, which is neither less nor more than any."""
    lines = []
    for column, cell in program.cells.items():
        spellings = f", *_SPELLINGS[{column!a}]" if cell.scale == "name" else ""
        text = f"_ungrouped(row[{column!a}])" if cell.groups_by_points else f"row[{column!a}]"
        lines.append(f"    {column!a}: _{cell.scale}({text}{spellings}),")
    lines = ["return {", *lines, "}"]
    if any(map(_NOT_ALWAYS_TEXT.match, program.cells)):
        lines.insert(0, "row = {str(name): row[name] for name in row.keys()}")
    return _function("_read", lines)


def _literal(value: str | Number) -> str:
    return ascii(value) if isinstance(value, str) else str(value)


def _blank(cell: Cell, wanted: bool) -> str:
    denial = "" if wanted else "not "
    return f"{_value(cell)} is {denial}None" if cell.scale == "name" else f"{denial}isnan({_value(cell)})"


def _value(value: Value) -> str:
    if isinstance(value, Cell):
        return f"row[{value.column!a}]"
    if isinstance(value, Constant):
        return f"_date({value.value!a})" if value.scale == "date" else _literal(value.value)
    left, right = _value(value.left), _value(value.right)
    if value.sign == "abs":
        return f"abs({left} - {right})"
    return f"({left} / ({right} or nan))" if value.sign == "/" else f"({left} {value.sign} {right})"
