"""Lark's LALR parsers for `grammars/`. That of `concept.lark` is fed one token at a time, by Lark's internals."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

from conceptlearn.language.tokens import Token

if TYPE_CHECKING:
    from lark import Lark

FINISH = "$END"


class _Grammar(NamedTuple):
    table: Any
    tree_builder: Any
    shift: object
    literals: dict[str, str]
    reductions: frozenset[str]


def lalr_parser(grammar: str, transformer: Any = None) -> Lark:
    from pkgutil import get_data  # quicker to import than `importlib.resources`

    from lark import Lark

    text = (get_data("conceptlearn.grammars", grammar) or b"").decode()
    return Lark(text, parser="lalr", lexer="basic", transformer=transformer)


@cache
def _grammar() -> _Grammar:
    from lark import Tree
    from lark.parse_tree_builder import ParseTreeBuilder
    from lark.parsers.lalr_analysis import Shift

    lark = lalr_parser("concept.lark")
    return _Grammar(
        lark.parse_interactive("").parser_state.parse_conf.parse_table,
        ParseTreeBuilder(lark.rules, Tree, maybe_placeholders=True),  # type: ignore[no-untyped-call]
        Shift,
        {terminal.pattern.value: terminal.name for terminal in lark.terminals},
        frozenset(str(rule.alias or rule.origin.name) for rule in lark.rules),
    )


class Automaton:
    """The parser of one statement. A rule of the grammar calls the `transformer`'s method of the same name.

    `literals` gives the terminal of each keyword and sign. `states` is the parser's own stack.
    """

    def __init__(self, transformer: object) -> None:
        from lark.exceptions import UnexpectedToken
        from lark.parsers.lalr_parser_state import ParseConf, ParserState

        self._grammar = grammar = _grammar()
        names = (name for name in grammar.reductions if name[0] != "_" and hasattr(transformer, name))
        callbacks = SimpleNamespace(**{name: _spread(getattr(transformer, name)) for name in names})
        configuration = ParseConf(grammar.table, grammar.tree_builder.create_callback(callbacks), "start")
        self._parser: Any = ParserState(configuration, None)  # type: ignore[arg-type]
        self._refusal = UnexpectedToken
        self.states: list[int] = self._parser.state_stack
        self.literals = grammar.literals

    def feed(self, token: Token) -> bool:
        """Takes the token in, or says that it cannot stand here."""
        try:
            self._parser.feed_token(token)
        except self._refusal:
            return False
        return True

    def finish(self) -> Any:
        """The transformed statement, or `None` if it is not complete."""
        try:
            return self._parser.feed_token(Token(FINISH, None, 0), is_end=True)
        except self._refusal:
            return None

    def rewind(self, height: int) -> None:
        """Forgets all but the first `height` states."""
        del self.states[height:]
        del self._parser.value_stack[height - 1 :]

    def accepts(self, *terminals: str, states: Sequence[int] = ()) -> bool:
        """Whether these could come next, now or after an earlier stack of `states`.

        A row of an LALR table also lists terminals that fit only elsewhere, hence the dry run.
        """
        rows, stack = self._grammar.table.states, list(states or self.states)
        for terminal in terminals:
            while True:
                if terminal not in rows[stack[-1]]:
                    return False
                action, target = rows[stack[-1]][terminal]
                if action is self._grammar.shift:
                    stack.append(target)
                    break
                if terminal == FINISH and target.origin.name == "start":
                    return True
                del stack[len(stack) - len(target.expansion) :]
                stack.append(rows[stack[-1]][target.origin.name][1])
        return True

    def expected(self, states: Sequence[int] = ()) -> set[str]:
        row = self._grammar.table.states[(states or self.states)[-1]]
        return {str(name) for name in row if name.isupper() and self.accepts(name, states=states)}


def _spread(method: Callable[..., object]) -> Callable[[list[object]], object]:
    return lambda children: method(*children)
