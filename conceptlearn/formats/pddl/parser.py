"""Text to nested groups of words, by `pddl.lark`, and the place of each for messages."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from lark import Lark, Token
from lark.exceptions import UnexpectedInput

from conceptlearn.core.errors import InputError
from conceptlearn.language.grammar import lalr_parser
from conceptlearn.language.page import Page
from conceptlearn.language.source import Source

_FLAT = re.compile(r"\(([^()]*)\)")
_BRACKET = re.compile(r";.*|\(\s*:?|\)")


class SExpression(NamedTuple):
    """What stands in a pair of brackets, and the offset of the opening one."""

    items: Sequence[str | SExpression]
    at: int

    @property
    def head(self) -> str:
        """The first word in lower case, or nothing."""
        return self.items[0].lower() if self.items and isinstance(self.items[0], str) else ""


class Document:
    """A text of S-expressions, and the errors that point into it."""

    def __init__(self, source: Source) -> None:
        self.page = Page(source)
        self.name, self.text, self.place = source.name, self.page.text, self.page.place

    @cached_property
    def top(self) -> SExpression:
        """Whatever stands outside all brackets."""
        try:
            items: Any = _parser().parse(self.text)
        except UnexpectedInput:
            raise self._unbalanced() from None
        return SExpression(items, 0)

    def error(self, message: str, group: SExpression, item: str | SExpression | None = None) -> InputError:
        """An error at the group, or at one of its items."""
        at = item.at if isinstance(item, SExpression) else group.at
        if isinstance(item, str):
            word = re.compile(rf";.*|(?<![^\s()])({re.escape(item)})(?![^\s();?])")
            at = next((found.start() for found in word.finditer(self.text, at) if found[1]), at)
        return InputError(message, self.place(at))

    def group(self, item: str | SExpression, within: SExpression, expected: str) -> SExpression:
        if isinstance(item, str):
            raise self.error(f"expected {expected} in brackets, not '{item}'", within, item)
        return item

    def words(self, group: SExpression) -> Sequence[str]:
        for item in group.items:
            if not isinstance(item, str):
                raise self.error("expected a name here, not a bracket", group, item)
        return group.items  # type: ignore[return-value]

    def definition(self, kind: str) -> tuple[str, list[SExpression]]:
        """The name and the sections of `(define (KIND name) …)`."""
        forms = [item for item in self.top.items if isinstance(item, str) or item.head != "in-package"]
        match forms:
            case [SExpression([_, SExpression([str(found), str(name)]), *sections]) as whole, *rest] if (
                whole.head == "define"
            ):
                if found.lower() != kind:
                    raise self.error(f"expected a {kind}, but this defines a {found.lower()}", whole, found)
                if rest:
                    raise self.error(f"this stands after the end of the {kind}", whole, rest[0])
                return name, [self.group(section, whole, "a section") for section in sections]
        raise self.error(f"expected a PDDL {kind}, which starts (define ({kind} NAME)", self.top, *forms[:1])

    def _unbalanced(self) -> InputError:
        """Sections do not nest, which tells where a bracket is missing or spare better than the count does."""
        opened: list[int] = []
        early_end = None
        for bracket in _BRACKET.finditer(self.text):
            if bracket[0][0] == "(":
                if bracket[0][-1] == ":" and len(opened) > 1:
                    message = f"this bracket is not closed before line {self.place(bracket.start()).line}"
                    return InputError(message, self.place(opened[-1]))
                if bracket[0][-1] == ":" and not opened and early_end is not None:
                    return InputError("this bracket closes the whole definition too early", self.place(early_end))
                opened.append(bracket.start())
            elif bracket[0] == ")":
                if not opened:
                    return InputError("this bracket closes nothing", self.place(bracket.start()))
                opened.pop()
                early_end = bracket.start()
        return InputError("this bracket is never closed", self.place(opened[-1] if opened else 0))


@cache
def _parser() -> Lark:
    return lalr_parser("pddl.lark", _Groups())


class _Groups:
    """A method for each rule of the grammar."""

    def start(self, parts: Sequence[Token | SExpression]) -> list[str | SExpression]:
        items: list[str | SExpression] = []
        for part in parts:
            if isinstance(part, SExpression):
                items.append(part)
            elif part.type == "WORD":
                items.append(part.value)
            else:
                at = part.start_pos or 0
                flat = _FLAT.finditer(part.value)
                items += [SExpression(found[1].replace("?", " ?").split(), at + found.start()) for found in flat]
        return items

    def group(self, parts: Sequence[Any]) -> SExpression:
        return SExpression(self.start(parts[1:]), parts[0].start_pos)
