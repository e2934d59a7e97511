"""ARFF, as Weka reads it: words and quoted texts, between which commas and spaces are alike."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.vocabulary import AttributeDomain
from conceptlearn.formats.tables.sheet import Sheet
from conceptlearn.language.page import Page
from conceptlearn.language.source import Source

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|[^\s,'"{{}}%]++|%.*|[^\s,]""", re.ASCII)
_EMPTY = re.compile(rf"({_QUOTED}|%.*)|(?:^|(?<=,))\s*+(?=[,%]|$)")
_NOT_PLAIN = re.compile(r"""['"{}%]""")
_ESCAPE = re.compile(r"\\(?:([0-3][0-7]{2}|[0-7]{1,2})|u([0-9a-fA-F]{4})|(.))")
_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_QUOTED_MARK = "\0?"
"""Stands for a quoted `?`, which is a value, until the bare ones have become null."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "SSS": "%f"}
_FIELDS |= {letter: f"%{code}" for letter, code in zip("yMdDEHhmsaZX", "YmdjaHIMSpzz", strict=True)}
"""The parts of a Java date pattern, for `strptime`."""


class _Invalid(Exception):
    """What is wrong with a line."""


class _Unread(_Invalid):
    """What Weka takes, and has no meaning here."""


class _Attribute(NamedTuple):
    """`zero` is what a sparse row means by leaving it out."""

    type: str
    zero: str
    values: tuple[str, ...] = ()
    pattern: str = ""


def read_arff(source: Source) -> Sheet:
    lines = Page(source).text.split("\n")
    attributes: dict[str, _Attribute] = {}
    rows: list[list[str]] = []
    numbers: list[int] = []
    zeros: list[str] | None = None
    for number, line in enumerate(lines, 1):
        try:
            if zeros is None:
                zeros = _declare(_tokens(line), attributes)
            elif row := _row(line, zeros):
                rows.append(row)
                numbers.append(number)
        except _Invalid as why:
            message = str(why) if isinstance(why, _Unread) else f"this is not valid ARFF: {why}"
            raise InputError(message, Place(source.name, number, 1, line)) from None
    if zeros is None:
        raise InputError("this is not valid ARFF: it has no @data line", Place(source.name))
    columns, verbatim = {}, set()
    for (name, attribute), texts in zip(attributes.items(), _transposed(rows, len(zeros)), strict=True):
        if (texts == _QUOTED_MARK).any():
            is_value = attribute.type == "string" or "?" in attribute.values
            texts = texts.replace({"?": None, _QUOTED_MARK: "?" if is_value else None})
            verbatim.add(name)
        columns[name] = _typed(texts, attribute)
        if (wrong := columns[name].is_null() & ~texts.is_in(["", "?"])).any():
            at = int(wrong.arg_true()[0])
            wanted = f"dates as {attribute.pattern}" if attribute.pattern else "numbers"
            place = Place(source.name, numbers[at], 1, lines[numbers[at] - 1])
            raise InputError(f"column '{name}' holds {wanted}, but '{texts[at]}' is not one", place)
    declared = {name: AttributeDomain("values", it.values) for name, it in attributes.items() if it.values}
    declared |= {name: AttributeDomain("date") for name, it in attributes.items() if it.type == "date"}
    texts_only = frozenset(name for name, it in attributes.items() if it.type == "string")
    return Sheet(
        Place(source.name), columns, np.array(numbers, np.int32), declared, texts_only, verbatim=frozenset(verbatim)
    )


def _tokens(line: str) -> list[str]:
    tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise _Invalid("a quote is never closed")
    return tokens


def _text(token: str) -> str:
    return _ESCAPE.sub(_escaped, token[1:-1]) if token[0] in "'\"" else token


def _value(token: str) -> str:
    text = _text(token)
    return _QUOTED_MARK if text == "?" != token else text


def _escaped(found: re.Match[str]) -> str:
    octal, hexadecimal, letter = found.groups()
    if letter:
        return _LETTERS.get(letter, letter)
    if 0xD800 <= (code := int(octal, 8) if octal else int(hexadecimal, 16)) <= 0xDFFF:
        raise _Invalid(f"{found[0]} is not a character")
    return chr(code)


def _declare(tokens: list[str], attributes: dict[str, _Attribute]) -> list[str] | None:
    """Takes in a line of the header. After the last, gives the row that `{}` stands for."""
    match [token.lower() for token in tokens[:1]] + tokens[1:]:
        case ["@attribute", name, type, *rest] if _text(name).strip() and name not in "{}":
            if _text(name) in attributes:
                raise _Invalid(f"the attribute {name} is declared twice")
            attributes[_text(name)] = _attribute(type.lower().partition("[")[0], rest)
        case ["@data"] if attributes:
            return [attribute.zero for attribute in attributes.values()]
        case [] | ["@relation", _, *_]:
            pass
        case _:
            raise _Invalid("expected `@relation NAME`, `@attribute NAME TYPE` or, after those, `@data`")
    return None


def _attribute(type: str, rest: list[str]) -> _Attribute:
    if type == "{":
        if rest[-1:] != ["}"] or len(rest) < 2 or not {"{", "}"}.isdisjoint(rest[:-1]):
            raise _Invalid("a list holds at least one value and ends in }, and a value with a brace needs quotes")
        values = [_value(token).strip() for token in rest[:-1]]
        listed = dict.fromkeys(it.replace(_QUOTED_MARK, "?") for it in values if it not in ("", "?"))
        return _Attribute("nominal", values[0], tuple(listed))
    if type == "date":
        pattern = _text(rest[0]) if rest and rest[0] != "{" else ""
        return _Attribute(type, _EPOCH.strftime(_for_strptime(pattern) or "%Y-%m-%d"), pattern=pattern)
    if type in ("numeric", "real", "integer", "string"):  # Weka ignores a range after the type
        return _Attribute("string", "?") if type == "string" else _Attribute("numeric", "0")
    if type == "relational":
        raise _Unread("a relational attribute is not read; give its bags as scenes in a .concept file")
    raise _Invalid(f"a type is numeric, string, date or a list in braces, not {type}; a name with a space needs quotes")


def _row(line: str, zeros: list[str]) -> list[str] | None:
    if not _NOT_PLAIN.search(line) and len(cells := line.split(",")) == len(zeros):
        return cells if line.strip() else None
    tokens = _tokens(line)
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
        if not re.fullmatch(r"1(\.0*)?", tokens[-2]):
            raise _Unread(f"this row has the weight {tokens[-2]}, but all rows count alike; repeat the row instead")
        del tokens[-3:]
    if (is_sparse := tokens[:1] == ["{"] and tokens[-1] == "}") and len(tokens) % 2 == 0:
        return _filled(tokens[1:-1], zeros)
    if is_sparse or "{" in tokens or "}" in tokens:
        raise _Invalid("a sparse row is a list of places and values in braces, such as {0 yes, 3 1.5}")
    if 0 < len(tokens) < len(zeros):
        tokens = _tokens(_EMPTY.sub(lambda found: found[1] or "?", line))
    if tokens and len(tokens) != len(zeros):
        raise _Invalid(f"expected {len(zeros)} values, not {len(tokens)}; a value with a space needs quotes")
    return list(map(_value, tokens))


def _filled(tokens: list[str], zeros: list[str]) -> list[str]:
    row, seen = list(zeros), set()
    for place, value in zip(tokens[::2], tokens[1::2], strict=True):
        if not (place.isdecimal() and len(place) < 10 and int(place) < len(row)) or int(place) in seen:
            raise _Invalid(f"a sparse row's places go from 0 to {len(row) - 1}, each once, so {place} cannot be here")
        seen.add(int(place))
        row[int(place)] = _value(value)
    return row


def _transposed(rows: list[list[str]], width: int) -> Iterator[pl.Series]:
    for cells in zip(*rows, strict=True) if rows else [()] * width:
        yield pl.Series(cells, dtype=pl.String).str.strip_chars()


def _typed(texts: pl.Series, attribute: _Attribute) -> pl.Series:
    """Null where a cell does not fit."""
    if attribute.type == "numeric":
        return texts.cast(pl.Float64, strict=False)
    if not attribute.pattern:
        return texts
    pattern = _for_strptime(attribute.pattern)
    return texts.replace_strict({text: _iso(text, pattern) for text in texts.unique()}, return_dtype=pl.String)


def _iso(text: str, pattern: str) -> str | None:
    if "%y" not in pattern.lower():
        text, pattern = f"1970 {text}", f"%Y {pattern}"
    try:
        return datetime.strptime(text, pattern).isoformat()
    except (ValueError, re.error):
        return None


def _for_strptime(pattern: str) -> str:
    def field(found: re.Match[str]) -> str:
        if not found[2]:
            return (found[1] or "'").replace("%", "%%") if found[0] != "%" else "%%"
        letter = "H" if found[2] == "h" and "a" not in pattern else found[2]
        if not (code := _FIELDS.get(found[0], _FIELDS.get(letter))):
            raise _Unread(f"{found[0]} in a date's pattern is not read")
        return code

    return re.sub(r"'([^']*)'|([a-zA-Z])\2*|%", field, pattern)
