"""A table model as a Python module that needs only the standard library, and has `predict(row)`."""

from collections.abc import Iterator, Sequence

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Formula
from conceptlearn.core.errors import InputError
from conceptlearn.formats.rowwise.checks import Blank, Cell, Check, Compare, Constant, Junction, Member, Value
from conceptlearn.formats.rowwise.program import Answer, Branch, Program, program_of
from conceptlearn.formats.rowwise.translating import Unsayable

_OPENING = '''\
"""Written by conceptlearn. `predict(row)` takes a mapping from column names to cells.

None, NaN, empty text and "?" are unknown. Numbers and ISO dates may be given as text;
text without a digit, such as "n/a", is an unknown one.
"""
'''
_READERS = {
    "name": """\
def _name(cell, known):
    if str(cell).strip() in ("", "?") or not isinstance(cell, str) and str(cell) in ("None", "nan", "NaT", "<NA>"):
        return None
    text = str(cell).lower() if str(cell) in ("True", "False") and not isinstance(cell, str) else str(cell).strip()
    if text in known:
        return text
    alike = [name for name in known if _plain(name) == _plain(text)]
    return alike[0] if len(alike) == 1 else text


def _plain(text):
    whole, _, fraction = text.partition(".")
    if whole.lstrip("-").isdecimal() and set(fraction) == {"0"}:
        return whole
    return text.casefold() if len(text) > 1 else text
""",
    "number": """\
def _number(cell):
    return float(cell) if any(map(str.isdigit, str(cell))) else nan
""",
    "date": """\
def _date(cell):
    if not any(map(str.isdigit, str(cell))):
        return nan
    moment = datetime.fromisoformat(str(cell).strip())
    return (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp() / 86400
""",
}
_LONGEST_SUM = 50


def module_of(model: Dataset) -> str:
    try:
        program = program_of(model)
    except Unsayable as reason:
        raise InputError(f"the model cannot be written in Python: {reason}") from None
    scales = sorted({cell.scale for cell in program.cells.values()})
    imports = "from datetime import datetime, timezone\n" * ("date" in scales) + "from math import isnan, nan\n"
    opening = f"{_OPENING}\n{imports}\nTARGET = {program.target!a}\n"
    return "\n\n".join([opening, *_functions(program), _reader(program), *map(_READERS.__getitem__, scales)])


def _functions(program: Program) -> list[str]:
    if len(program.trees) == 1:
        return [_function("predict", ["row = _read(row)", *_statements(program.trees[0])])]
    trees = {f"_tree_{number}": tree for number, tree in enumerate(program.trees, 1)}
    result = f"max({list(program.classes)!a}, key=votes.count)" if program.classes else "sum(votes) / len(votes)"
    lines = ["row = _read(row)", f"votes = [tree(row) for tree in ({', '.join(trees)})]", f"return {result}"]
    return [_function("predict", lines), *(_function(name, list(_statements(tree))) for name, tree in trees.items())]


def _function(name: str, lines: Sequence[str]) -> str:
    return f"def {name}(row):\n" + "".join(f"    {line}\n" for line in lines)


def _reader(program: Program) -> str:
    """An unknown name is read as None, and an unknown amount as NaN, which is neither less nor more than any."""
    lines = []
    for column, cell in program.cells.items():
        known = f", {sorted(program.names[column])!a}" if cell.scale == "name" else ""
        lines.append(f"    {column!a}: _{cell.scale}(row[{column!a}]{known}),")
    return _function("_read", ["return {", *lines, "}"])


def _statements(branches: Sequence[Branch]) -> Iterator[str]:
    """Every branch returns, so none needs an `elif`, a long run of which would overflow Python's compiler."""
    for check, then in branches:
        lines = _statements(then) if isinstance(then, list) else [f"return {_answer(then)}"]
        if check is not True:
            yield f"if {_check(check)}:"
        yield from lines if check is True else (f"    {line}" for line in lines)


def _answer(answer: Answer) -> str:
    if not isinstance(answer, Formula):
        return ascii(answer) if isinstance(answer, str) else str(answer)
    terms = [str(answer.constant)]
    for weight, column, fallback in answer.addends:
        terms.append(f"{weight} * ({fallback or 0} if isnan(row[{column!a}]) else row[{column!a}])")
    return " + ".join(terms) if len(terms) <= _LONGEST_SUM else f"sum([{', '.join(terms)}])"


def _check(check: Check, is_inner: bool = False) -> str:
    match check:
        case Junction(word, parts):
            text = f" {word} ".join(_check(part, True) for part in parts)
            return f"({text})" if is_inner else text
        case Blank(cell, wanted):
            return _blank(cell, wanted)
        case Member(cell, values, True):
            texts = ", ".join(map(_value, values))
            return f"{_value(cell)} == {texts}" if len(values) == 1 else f"{_value(cell)} in ({texts})"
        case Member(cell, values, _):
            return f"{_blank(cell, False)} and {_value(cell)} not in [{', '.join(map(_value, values))}]"
        case Compare(left, sign, right) if left.scale == "name":
            one, other = _value(left), _value(right)
            return f"None not in ({one}, {other}) and _plain({one}) {'==' if sign == '=' else sign} _plain({other})"
        case Compare(left, "!=", right):
            return f"abs({_value(left)} - {_value(right)}) > 0"
        case Compare(left, sign, right):
            return f"{_value(left)} {'==' if sign == '=' else sign} {_value(right)}"
    return str(check)


def _blank(cell: Cell, wanted: bool) -> str:
    denial = "" if wanted else "not "
    return f"{_value(cell)} is {denial}None" if cell.scale == "name" else f"{denial}isnan({_value(cell)})"


def _value(value: Value) -> str:
    if isinstance(value, Cell):
        return f"row[{value.column!a}]"
    if isinstance(value, Constant):
        return f"_date({value.value!a})" if value.scale == "date" else _answer(value.value)
    left, right = _value(value.left), _value(value.right)
    return f"({left} / ({right} or nan))" if value.sign == "/" else f"({left} {value.sign} {right})"
