"""A parser for one of the outside formats in `grammars/`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lark import Lark


def parser_of(grammar: str, transformer: Any) -> Lark:
    from importlib.resources import files

    from lark import Lark

    text = files("conceptlearn.grammars").joinpath(grammar).read_text(encoding="utf-8")
    return Lark(text, parser="lalr", lexer="basic", transformer=transformer)
