"""The text of one clause to a term, by `prolog.lark`. Lark is loaded when a clause first needs it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from conceptlearn.core.clauses import NIL
from conceptlearn.core.prolog_operators import STRINGS, Item, Misread, OperatorTable
from conceptlearn.core.prolog_syntax import number_of, unquoted
from conceptlearn.core.terms import Term, Variable
from conceptlearn.language.grammar import grammar_text

if TYPE_CHECKING:
    from lark import Lark, Token

_OPENINGS = {"'": "quote", '"': "quote", "`": "quote", "/": "comment"}


def term_of(text: str, operators: OperatorTable) -> Term:
    """Raises `Misread`. Each `_` is `Variable("_")`, for the caller to tell apart."""
    from lark.exceptions import UnexpectedCharacters, UnexpectedToken

    try:
        items: Any = _parser().parse(text)
        return operators.term(items)
    except UnexpectedCharacters as error:
        opening = _OPENINGS.get(error.char)
        message = f"this {opening} is never closed" if opening else f"{error.char!r} cannot stand outside quotes"
        raise Misread(error.pos_in_stream or 0, message) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            what = "a bracket is still open" if "NAME" not in error.expected or "COMMA" in error.expected else ""
            raise Misread(len(text), f"the clause ends here, but {what or 'a term is missing'}") from None
        raise Misread(error.token.start_pos or 0, f"unexpected '{error.token}'") from None
    except RecursionError:
        raise Misread(0, "this clause is nested too deeply") from None


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark(grammar_text("prolog.lark"), parser="lalr", lexer="basic", transformer=_Items())


class _Items:
    """A method for each rule of the grammar."""

    def start(self, parts: Sequence[Any]) -> list[Item]:
        return [item for part in parts for item in (part if isinstance(part, list) else [_separator(part)])]

    def phrase(self, parts: Sequence[Item | Token]) -> list[Item]:
        return [part if isinstance(part, Item) else _item(part) for part in parts]

    def arguments(self, phrases: list[list[Item]]) -> list[list[Item]]:
        return phrases

    def compound(self, parts: Sequence[Any]) -> Item:
        name = _item(parts[0])
        if isinstance(name.value, Variable):
            raise Misread(name.at, f"{parts[0]} is a variable, and cannot have arguments; write '{parts[0]}' in quotes")
        return Item("call", name.at, name.value, parts[1])

    def group(self, parts: Sequence[Any]) -> Item:
        opening, *inside, comma = parts
        return Item("group", opening.start_pos, "," if comma and len(inside) == 1 else "", [self.start(inside)])

    def braces(self, parts: Sequence[Any]) -> Item:
        at = parts[0].start_pos
        return Item("group", at, "{}", [self.start(parts[1:])]) if parts[1:] else Item("value", at, "{}")

    def row(self, parts: Sequence[Any]) -> Item:
        opening, phrases, tail = parts
        return Item("list", opening.start_pos, "", [*(phrases or ()), tail or [Item("value", 0, NIL)]])


def _separator(token: Token) -> Item:
    return Item("name", token.start_pos or 0, str(token))


def _item(token: Token) -> Item:
    text, at = str(token), token.start_pos or 0
    try:
        if token.type == "NUMBER":
            return Item("number", at, number_of(text))
        if text[0] == "'":
            return Item("value", at, unquoted(text))
        if text[0] == '"':
            return Item("string", at, unquoted(text))
        if text[0] == "`":
            return Item("value", at, STRINGS["codes"](unquoted(text)))
    except ValueError as error:
        raise Misread(at, str(error)) from None
    return Item("value", at, Variable(text)) if text[0] == "_" or text[0].isupper() else Item("name", at, text)
