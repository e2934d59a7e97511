"""A parser for one of the outside formats in `grammars/`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from conceptlearn.language.grammar import grammar_text

if TYPE_CHECKING:
    from lark import Lark


def parser_of(grammar: str, transformer: Any) -> Lark:
    from lark import Lark

    text = grammar_text(grammar)
    return Lark(text, parser="lalr", lexer="basic", transformer=transformer)
