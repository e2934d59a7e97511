"""The text of one Prolog clause as a term, by `prolog.lark`, and a `prolog` statement as a rule. Nothing is run."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from conceptlearn.core.clauses import BUILT_IN, NIL, PrologClause, with_named_blanks
from conceptlearn.core.definitions import Rule, as_rule
from conceptlearn.core.prolog_operators import STRINGS, Item, Misread, OperatorTable
from conceptlearn.core.prolog_syntax import MAX_DEPTH, nesting_of, number_of, unquoted
from conceptlearn.core.terms import Compound, Term, Variable
from conceptlearn.language.grammar import lalr_parser
from conceptlearn.language.page import Page
from conceptlearn.language.tokens import Token

if TYPE_CHECKING:
    import lark

_OPENINGS = {"'": "quote", '"': "quote", "`": "quote", "/": "comment"}
_OPERATORS = OperatorTable()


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
def _parser() -> lark.Lark:
    return lalr_parser("prolog.lark", _Items())


class _Items:
    """A method for each rule of the grammar."""

    def start(self, parts: Sequence[Any]) -> list[Item]:
        return [item for part in parts for item in (part if isinstance(part, list) else [_separator(part)])]

    def phrase(self, parts: Sequence[Item | lark.Token]) -> list[Item]:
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


def _separator(token: lark.Token) -> Item:
    return Item("name", token.start_pos or 0, str(token))


def _item(token: lark.Token) -> Item:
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


def prolog_rule(page: Page, keyword: Token, role: Token, number: Token | None, text: Token) -> Rule:
    """The rule that holds the clause. A fault is reported to the page."""
    place, order = page.place(keyword.at), BUILT_IN if number is None else number.value
    is_numbered = role.value in ("clause", "copy") and isinstance(order, int) and order > 0
    if not is_numbered and (role.value != "builtin" or number is not None):
        page.error(role.at, "expected 'clause' or 'copy' and the clause's number, from 1, or else 'builtin'")
        return Rule(role.value, (), (), place)
    try:
        head, body = _parts(text.value)
    except Misread as error:
        page.error(text.at, f"this is not a Prolog clause: {error.message}")
        return Rule(role.value, (), (), place)
    return as_rule(with_named_blanks(PrologClause(order, head, body, place, role.value == "copy")))


def _parts(text: str) -> tuple[Compound, Term]:
    head = term_of(text.rstrip().removesuffix("."), _OPERATORS)
    body: Term = "true"
    if nesting_of(head) > MAX_DEPTH:
        raise Misread(0, f"it is nested more than {MAX_DEPTH} deep")
    if isinstance(head, Compound) and head.functor == ":-" and len(head.args) == 2:
        head, body = head.args
    if isinstance(head, str):
        return Compound(head, ()), body
    if not isinstance(head, Compound) or head.functor in (":-", "?-", "-->"):
        raise Misread(0, "it does not start with the name of a predicate")
    return head, body
