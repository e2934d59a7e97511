"""Prolog's terms as the library's own, and their spelling.

A list is a chain of `"[|]"(head, tail)` that ends in `"[]"`, as in SWI-Prolog, so that rules can
take it apart. A string is `"$string"(text)`, because it is not the atom of the same letters.
"""

import re
from collections.abc import Iterator, Sequence

from conceptlearn.core.clauses import NIL, STRING, items_of
from conceptlearn.core.terms import Compound, Number, Term, Variable, number

MAX_DEPTH = 200
"""Most of what walks a term recurses. Only the Prolog interpreter takes a list that has more items than this."""

_ESCAPES = dict(zip("abefnrstv\\'\"`", "\a\b\x1b\f\n\r \t\v\\'\"`", strict=True))
_ESCAPE = r"\\(?:x([0-9a-fA-F]+)\\?|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|([0-7]+)\\?|(c\s*|\n[^\S\n]*)|(.))"


def parts_of(term: Term) -> Iterator[Term]:
    """The goals of a conjunction, or the members of a tuple."""
    waiting = [term]
    while waiting:
        term = waiting.pop()
        if isinstance(term, Compound) and term.functor == ",":
            waiting += reversed(term.args)
        else:
            yield term


def subterms(term: Term) -> Iterator[Compound]:
    """Each nested term in it, itself too."""
    waiting = [term]
    while waiting:
        if isinstance(term := waiting.pop(), Compound):
            waiting += term.args
            yield term


def depth_of(term: Term) -> int:
    depth, level = 0, [term]
    while level := [arg for one in level if isinstance(one, Compound) for arg in one.args]:
        depth += 1
    return depth


def nesting_of(term: Term) -> int:
    """The depth if a whole list counts as one level."""
    depth, level = 0, [term]
    while level := [part for one in level if isinstance(one, Compound) for part in _parts(one)]:
        depth += 1
    return depth


def _parts(term: Compound) -> Sequence[Term]:
    items, tail = items_of(term)
    return [*items, tail] if items else term.args


def unquoted(text: str) -> str:
    r"""What stands between quotes. Raises `ValueError` for a bad escape.

    >>> unquoted(r"'it''s \x41\'")
    "it's A"
    """

    def meaning(found: re.Match[str]) -> str:
        *hexadecimal, octal, nothing, letter = found.groups()
        if digits := "".join(filter(None, hexadecimal)) or octal:
            code = int(digits, 8 if octal else 16)
            if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
                raise ValueError(f"{found[0]} is not a character")
            return chr(code)
        if letter is not None and letter not in _ESCAPES:
            raise ValueError(f"unknown escape {found[0]}; write a backslash as \\\\")
        return "" if nothing else _ESCAPES[letter or text[0]]

    return re.sub(f"{_ESCAPE}|{text[0] * 2}", meaning, text[1:-1])


def number_of(text: str) -> Number:
    """Raises `ValueError` for a number that cannot be held."""
    if text.startswith("0'"):
        if len(letter := text[2] if text[2] != "\\" else unquoted(f"'{text[2:]}'")) != 1:
            raise ValueError(f"{text[2:]} is not one character")
        return ord(letter)
    if "'" in text:
        radix, digits = text.split("'")
        if max(int(digit, 36) for digit in digits) >= int(radix):
            raise ValueError(f"{digits} is not a number in base {radix}")
        return int(digits, int(radix))
    text = re.sub(r"[_\s]", "", text)
    try:
        if text[:2] in ("0x", "0o", "0b"):
            return int(text, 0)
        value = int(text) if text.lstrip("-").isdigit() else float(text)
    except ValueError:
        value = float("inf")
    if abs(value) == float("inf"):
        raise ValueError("this number is too large")
    return number(value)


def spell_atom(name: str) -> str:
    """
    >>> print(spell_atom("red"), spell_atom("Ann"), spell_atom("it's"))
    red 'Ann' 'it\\'s'
    """
    return name if re.fullmatch(r"[a-z][a-zA-Z0-9_]*", name) else _quoted(name, "'")


def spell_term(term: Term) -> str:
    if isinstance(term, str):
        return term if term == NIL else spell_atom(term)
    if isinstance(term, Variable):
        return term.name
    if not isinstance(term, Compound):
        return re.sub(r"^(-?\d+)e", r"\1.0e", repr(term))
    if term.functor == STRING and len(term.args) == 1 and isinstance(term.args[0], str):
        return _quoted(term.args[0], '"')
    items, tail = items_of(term)
    if items:
        return f"[{', '.join(map(spell_term, items))}{'' if tail == NIL else ' | ' + spell_term(tail)}]"
    return f"{spell_atom(term.functor)}({', '.join(map(spell_term, term.args))})"


def _quoted(text: str, quote: str) -> str:
    # ASCII alone, so that the program reads the same in any locale.
    escaped = (f"\\{c}" if c in (quote, "\\") else c if " " <= c <= "~" else f"\\x{ord(c):x}\\" for c in text)
    return f"{quote}{''.join(escaped)}{quote}"
