"""The built-ins for the text of atoms, strings and numbers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from conceptlearn.core.clauses import CONS, NIL, STRING
from conceptlearn.core.terms import Compound, Number
from conceptlearn.logic.prolog.builtins import Outcome, all_equal, builtin, equal, function
from conceptlearn.logic.prolog.terms import (
    Ref,
    deref,
    error,
    has_form,
    is_string,
    items,
    list_of,
    refs_in,
    term,
    whole,
    wrong_type,
)
from conceptlearn.logic.unification import EvaluationError, Value

MAX_TEXT = 10_000_000
"""The characters of a text that a rule joins together."""

_Maker = Callable[[str], Value]
_NUMBER = re.compile(r"[-+]?(?:(\d+)|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|(0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+))", re.ASCII)
_CHARACTER_TYPES: dict[str, Callable[[str], bool]] = {
    "alnum": str.isalnum,
    "alpha": lambda letter: letter.isalnum() or letter == "_",
    "csym": lambda letter: letter.isalnum() or letter == "_",
    "csymf": lambda letter: letter.isalpha() or letter == "_",
    "digit": "0123456789".__contains__,
    "upper": str.isupper,
    "lower": str.islower,
    "space": str.isspace,
    "white": " \t".__contains__,
    "punct": lambda letter: letter.isprintable() and not letter.isalnum() and not letter.isspace(),
}


def _text(value: Value) -> str:
    """Of an atom, a string or a number."""
    if isinstance(value, float):
        return re.sub(r"^(-?\d+)e", r"\1.0e", repr(value))
    if isinstance(value, str | int):
        return str(value)
    if is_string(value):
        return str(deref(value.args[0]))
    raise wrong_type("atom", value, "an atom, a string or a number")


def _any_text(value: Value) -> str:
    """The same, or of a list of characters or codes."""
    if value != NIL and not has_form(value, CONS, 2):
        return _text(value)
    return "".join(map(_character, items(value)))


def _character(value: Value) -> str:
    if isinstance(value, int) and 0 <= value <= 0x10FFFF:
        return chr(value)
    if isinstance(value, str) and len(value) == 1:
        return value
    raise wrong_type("character", value, "a character")


def _string(text: str) -> Value:
    return Compound(STRING, (text,))


def _codes(text: str) -> Value:
    return list_of([ord(letter) for letter in text])


def _number_or_none(text: str) -> Number | None:
    if not (found := _NUMBER.fullmatch(text)):
        return None
    try:
        if found[1]:
            return int(text)
        return int(text, 0) if found[2] else float(text)
    except ValueError:
        raise EvaluationError("a number is too large to hold") from None


def _number(text: str) -> Number:
    if (value := _number_or_none(text.lstrip())) is None:
        raise error(term("syntax_error", "illegal_number"), f"{text!r} is not a number")
    return value


def _number_or_atom(text: str) -> Value:
    return text if (value := _number_or_none(text)) is None else value


def _conversion(names: str, make_left: _Maker, make_right: _Maker) -> None:
    def convert(left: Value, right: Value) -> Outcome:
        if type(left) is Ref:
            unbound, made = left, make_left(_any_text(right))
        else:
            unbound, made = right, make_right(_text(left))
        return made is not None and equal(unbound, made)

    builtin(names)(convert)


_conversion("atom_chars", str, list_of)
_conversion("atom_codes", str, _codes)
_conversion("atom_string", str, _string)
_conversion("atom_number", str, _number_or_none)
_conversion("number_chars", _number, list_of)
_conversion("number_codes", _number, _codes)
_conversion("number_string", _number_or_none, _string)
_conversion("string_chars", _string, list_of)
_conversion("string_codes", _string, _codes)
_conversion("string_to_atom", _string, str)
_conversion("name", _number_or_atom, _codes)
function("atom_length string_length")(lambda value: len(_any_text(value)))
function("upcase_atom")(lambda value: _text(value).upper())
function("downcase_atom")(lambda value: _text(value).lower())
function("string_upper")(lambda value: _string(_text(value).upper()))
function("string_lower")(lambda value: _string(_text(value).lower()))


@builtin("char_code")
def _char_code(letter: Value, code: Value) -> Outcome:
    return equal(letter, _character(code)) if type(letter) is Ref else equal(code, ord(_character(letter)))


@builtin("char_type code_type")
def _char_type(letter: Value, kind: Value) -> Outcome:
    if has_form(kind, "digit", 1):
        return _character(letter) in "0123456789" and equal(kind.args[0], int(_character(letter)))
    if not isinstance(kind, str) or kind not in _CHARACTER_TYPES:
        raise EvaluationError(f"conceptlearn runs char_type/2 only for digit(W), {', '.join(_CHARACTER_TYPES)}")
    return _CHARACTER_TYPES[kind](_character(letter))


def _joined(parts: list[Value], separator: str = "") -> str:
    texts = list(map(_text, parts))
    if sum(map(len, texts)) > MAX_TEXT:
        raise EvaluationError(f"it would make a text of over {MAX_TEXT:,} characters")
    return separator.join(texts)


def _matches(value: Value, text: str, make: _Maker) -> Outcome:
    """An argument that has a value is compared by its text, whatever its type."""
    return equal(value, make(text)) if type(value) is Ref else _text(value) == text


def _concatenation(name: str, make: _Maker) -> None:
    def concat(front: Value, back: Value, both: Value) -> Outcome:
        if type(front) is not Ref and type(back) is not Ref:
            return _matches(both, _joined([front, back]), make)
        text = _text(both)
        ends = range(len(text) + 1)
        return (term(",", _matches(front, text[:at], make), _matches(back, text[at:], make)) for at in ends)

    builtin(name)(concat)


def _substrings(name: str, make: _Maker) -> None:
    def sub(value: Value, before: Value, length: Value, after: Value, part: Value) -> Iterator[Value]:
        text = _text(value)
        known, size, left = (None if type(one) is Ref else whole(one) for one in (before, length, after))
        if type(part) is not Ref:
            size = len(_text(part))
        for start in range(len(text) + 1) if known is None else [known]:
            if size is not None or left is not None:
                ends = range(end := start + size if size is not None else len(text) - (left or 0), end + 1)
            else:
                ends = range(start, len(text) + 1)
            for end in (end for end in ends if 0 <= start <= end <= len(text)):
                places = all_equal([before, length, after], [start, end - start, len(text) - end])
                yield term(",", _matches(part, text[start:end], make), places)

    builtin(name)(sub)


_concatenation("atom_concat", str)
_concatenation("string_concat", _string)
_substrings("sub_atom", str)
_substrings("sub_string", _string)
builtin("atomic_list_concat")(lambda parts, both: _matches(both, _joined(items(parts)), str))


@builtin("atomic_list_concat")
def _join_or_split(parts: Value, separator: Value, both: Value) -> Outcome:
    if refs_in(parts) and _text(separator):
        return equal(parts, list_of(_text(both).split(_text(separator))))
    return _matches(both, _joined(items(parts), _text(separator)), str)


@function("split_string")
def _split_string(value: Value, separators: Value, padding: Value) -> Value:
    cuts, pad = _any_text(separators), _any_text(padding)
    text = _any_text(value).strip(pad)
    parts: list[Value] = []
    while True:
        # Padding is skipped first, so a run of separators that are also padding counts as one.
        text = text.lstrip(pad) if parts and set(cuts) & set(pad) else text
        end = next((at for at, letter in enumerate(text) if letter in cuts), len(text))
        parts.append(_string(text[:end].strip(pad)))
        if end == len(text):
            return list_of(parts)
        text = text[end + 1 :]
