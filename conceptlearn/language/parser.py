"""Text to statements. A statement with a syntax error is reported and skipped, also inside braces."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from conceptlearn.core.terms import Fact
from conceptlearn.core.vocabulary import AttributeDomain
from conceptlearn.language import recovery
from conceptlearn.language.decision_fast_path import DecisionFastPath
from conceptlearn.language.fast_path import FastPath
from conceptlearn.language.grammar import FINISH, Automaton
from conceptlearn.language.lexer import ENDINGS, Lexer
from conceptlearn.language.page import Page
from conceptlearn.language.repair import Mender, Unreadable
from conceptlearn.language.source import Source
from conceptlearn.language.statements import (
    AttributeDeclaration,
    DefinitionStatement,
    ExampleStatement,
    Facts,
    SkippedStatement,
    Spot,
    Statement,
)
from conceptlearn.language.tokens import GAP, Token, shown
from conceptlearn.language.transformer import StatementTransformer

MAX_DEPTH = 100
"""Braces, brackets, `not`s and arithmetic signs all count, for each is a level to whatever recurses."""

_DEEPENING = dict.fromkeys(["NOT", "EVERY", "PLUS", "MINUS", "STAR", "SLASH", "PERCENT"], 1)
_DEEPENING |= dict.fromkeys(["FUNCTION", "MORE", "FEWER", "MANY", "HAS", "ALL"], 3)
"""The levels that a token adds. An aggregate, however it is spelled, takes more of Python's stack than a `not`."""
_OPENING_WORD = r'([a-z]+)[^\S\n]+[\w"]'


def statements(page: Page, span: tuple[int, int] | None = None, fast: bool = True) -> Iterator[Statement]:
    """The statements of a page, or of a span of it. Without `fast` the grammar alone reads them.

    A name met in square brackets for the first time is announced by a declaration of its own.
    """
    return _Parser(page, *(span or (0, len(page.text))), fast).statements()


def goal(page: Page) -> DefinitionStatement | None:
    """A page that holds only conditions, as the body of a rule, unless it cannot be read."""
    return _GoalParser(page, 0, len(page.text), fast=False).goal()


def located(facts: Facts, page: Page) -> Iterator[tuple[Fact, Spot]]:
    """Each fact with its spot. A run from the fast path is read again, by the grammar, to find them."""
    if facts.span is None:
        yield from zip(facts.facts, facts.spots, strict=True)
        return
    for statement in statements(page, facts.span, fast=False):
        for part in statement.changes if isinstance(statement, ExampleStatement) else [statement]:
            if isinstance(part, Facts):
                yield from located(part, page)


@dataclass(slots=True)
class _Level:
    """The top of the file or a pair of braces, and the statement that is being read there."""

    brace: int = 0
    height: int = 1  # of the parser's stack between statements
    outer_depth: int = 0
    is_scene: bool = False
    holds_cases: bool = False
    start: int | None = None
    is_corrected: bool = False
    is_in_leaf: bool = False  # a formula is flat, however long
    operators: int = 0
    max_brackets: int = 0
    open_brackets: list[Token] = field(default_factory=list)  # round the braces that are being read

    @property
    def depth(self) -> int:
        return self.outer_depth + self.operators + self.max_brackets


class _Refused(Exception):
    def __init__(self, token: Token, message: str = "") -> None:
        self.token, self.message = token, message


class _Parser:
    whole = "file"

    def __init__(self, page: Page, start: int, end: int, fast: bool) -> None:
        self.page, self.at, self.end = page, start, end
        self.transformer = StatementTransformer(page)
        self.automaton = Automaton(self.transformer)
        self.lexer = Lexer(page.text, end, self.automaton)
        self.fast_path = FastPath(page.text, end, self.transformer.bracketed.setdefault) if fast else None
        self.decisions = DecisionFastPath(page, end, self.transformer.bracketed.setdefault)
        self.match_gap = re.compile(GAP).match
        self.levels: list[_Level] = []
        self.brackets: list[Token] = []
        self.previous: Token | None = None
        self.states_before_previous: list[int] = []
        self.braces_supplied = 0
        self.mender = Mender(page.text, end, _first_fault)

    def statements(self) -> Iterator[Statement]:
        bracketed, announced = self.transformer.bracketed, 0
        while self._skip_gap() < self.end and not self.page.is_hopeless:
            start = self.at
            statement: Statement
            if self.fast_path and (
                read := self.fast_path.example(start) or self.fast_path.facts(start) or self.decisions.decision(start)
            ):
                statement, self.at = read
            else:
                statement = self._statement()
            if len(bracketed) > announced:
                new = list(islice(reversed(bracketed), len(bracketed) - announced))
                yield from (AttributeDeclaration(name, AttributeDomain(), start) for name in reversed(new))
                announced = len(bracketed)
            yield statement

    def _skip_gap(self) -> int:
        if gap := self.match_gap(self.page.text, self.at, self.end):
            self.at = gap.end()
        return self.at

    def _prepare(self) -> None:
        self.automaton.rewind(1)

    def _ends_statement(self, token: Token) -> bool:
        return token.text in ENDINGS

    def _statement(self) -> Statement:
        self._prepare()
        self.transformer.begin_statement()
        self.levels = [_Level(height=len(self.automaton.states))]
        self._begin()
        statement = None
        while statement is None:
            try:
                statement = self._step()
            except _Refused as refused:
                statement = self._recover(refused.token, refused.message)
        if isinstance(statement, ExampleStatement):
            statement.has_gaps = self.transformer.has_gaps
        return statement

    def _begin(self, is_corrected: bool = False) -> None:
        level = self.levels[-1]
        level.start, level.is_corrected, level.operators, level.max_brackets = None, is_corrected, 0, 0
        level.is_in_leaf = False
        self.brackets, self.previous = [], None

    def _step(self) -> Statement | None:
        """Reads one token, and gives the statement if that completes it."""
        level = self.levels[-1]
        if level.start is None:
            self._skip_gap()
            if self.fast_path and level.is_scene and (run := self.fast_path.facts(self.at)):
                self._feed(Token("PLAIN_FACTS", run[0], self.at))
                self._feed(Token("_END", None, self.at))
                self.at = run[1]
                return None
        goes_on = self.previous is not None and self.previous.type in ("COMMA", "IF")
        token = self.lexer.token(self.at, line_may_break=goes_on or bool(self.brackets))
        if self._ends_statement(token):
            return self._end(token)
        if (
            token.text == "{"
            and level.holds_cases
            and self.lexer.opens_cases(token)
            and self.automaton.accepts("_CASES")
        ):
            self._feed(Token("_CASES", None, token.at))
        states = self.automaton.states.copy()
        self._feed(token)
        if level.start is None:
            level.start = token.at
        self._nest(token)
        self.at = token.at + len(token.text)
        self.previous, self.states_before_previous = token, states
        if token.text == "{":
            is_scene, holds_cases = self.automaton.accepts("PLAIN_FACTS"), self.automaton.accepts("IF")
            # Further cases stand beside the conditions that lead to them, not within those.
            depth = level.outer_depth + 1 if holds_cases else level.depth
            level.open_brackets = self.brackets
            self.levels.append(_Level(token.at, len(self.automaton.states) + 1, depth, is_scene, holds_cases))
            self._begin()
        return None

    def _feed(self, token: Token) -> None:
        if not self.automaton.feed(token):
            raise _Refused(token, token.value if token.type == "BAD_WORD" else "")

    def _nest(self, token: Token) -> None:
        level = self.levels[-1]
        if token.text in ("(", "["):
            self.brackets.append(token)
            level.max_brackets = max(level.max_brackets, len(self.brackets))
        elif token.text in (")", "]"):
            self.brackets.pop()
        elif token.text == "," and not self.brackets:
            level.operators = level.max_brackets = 0
        elif level.holds_cases and token.type in ("THEN", "ELSE"):
            level.is_in_leaf = True
        elif token.type in _DEEPENING and not level.is_in_leaf:
            level.operators += _DEEPENING[token.type]
        elif token.type == "OF" and self.previous is not None and self.previous.type == "ALL":
            level.operators -= _DEEPENING["ALL"]  # `all of` is no aggregate
        elif token.text == "{" and self.previous is not None and self.previous.type != "NOT":
            level.operators += 1
        if level.depth > MAX_DEPTH:
            if token.text in ("(", "["):
                self.brackets.pop()
            what = "braces, brackets, 'not's and arithmetic signs"
            raise _Refused(token, f"this is nested too deeply: the limit is {MAX_DEPTH} levels of {what}")

    def _end(self, token: Token) -> Statement | None:
        level = self.levels[-1]
        if len(self.levels) == 1:
            statement: Statement | None = None if level.start is None else self.automaton.finish()
            if statement is None:
                raise _Refused(token)
            self.at = token.at
            return statement
        if level.start is not None:
            self._feed(Token("_END", None, token.at, token.text))
            self._begin()
        self.at = token.at + len(token.text)
        if token.text == "}":
            self._close_brace(token)
        elif not token.text:
            return self._supply_braces()
        return None

    def _close_brace(self, token: Token) -> None:
        self._feed(token)
        self.levels.pop()
        self.previous, self.brackets = token, self.levels[-1].open_brackets

    def _supply_braces(self, complain: bool = True) -> Statement:
        """Closes all open braces, so that what they hold is still checked."""
        if complain:
            self.page.error(self.levels[-1].brace, "this '{' is never closed")
        self.transformer.has_gaps |= any(level.holds_cases for level in self.levels)
        while len(self.levels) > 1:
            if self.levels[-1].start is not None and self.automaton.accepts("_END"):
                self._feed(Token("_END", None, self.at))
            else:
                self._forget(resume=self.at)  # the braces were only part of it, as an aggregate's are
            self._close_brace(Token("RBRACE", "}", self.at, "}"))
            self.braces_supplied += 1
        statement: Statement | None = self.automaton.finish()
        return SkippedStatement() if statement is None else statement

    def _recover(self, token: Token, message: str) -> Statement | None:
        level = self.levels[-1]
        start = token.at if level.start is None else level.start
        if not message and (keyword := self._stranded_keyword(start)):
            if self._unclosed_braces > self.braces_supplied:
                self._forget(resume=start)
                return self._supply_braces()
            self.page.error(start, f"{shown(keyword)} cannot start a statement inside braces")
        elif not message and not level.is_corrected and self._correct_keyword(token):
            self._forget(resume=start, is_corrected=True)
            return None
        elif not level.is_corrected:
            self._report(token, message)
        self._forget(resume=self._resumption(token))
        self.transformer.has_gaps = True
        if len(self.levels) == 1:
            return SkippedStatement(self.lexer.names(start, self.at))
        if self.page.is_hopeless or self.at == self.end:
            return self._supply_braces(complain=self._unclosed_braces > 0 and not self.page.is_hopeless)
        return None

    def _forget(self, resume: int, is_corrected: bool = False) -> None:
        if self.levels[-1].start is not None:
            self.automaton.rewind(self.levels[-1].height)
        self._begin(is_corrected)
        self.at = resume

    @cached_property
    def _unclosed_braces(self) -> int:
        return self.page.text.count("{") - self.page.text.count("}")

    def _stranded_keyword(self, start: int) -> str | None:
        """The first word of a statement in braces, if it is one that belongs outside them."""
        opening = re.compile(_OPENING_WORD).match(self.page.text, start, self.end)
        if len(self.levels) == 1 or opening is None or opening[1] in ("not", "without"):
            return None
        terminal = self.automaton.literals.get(opening[1], "")
        return opening[1] if self.automaton.accepts(terminal, states=self.automaton.states[:1]) else None

    def _correct_keyword(self, token: Token) -> bool:
        """Looks for a misspelt keyword: the refused word, or the one before it that passed for a name."""
        literals, accepts = self.automaton.literals, self.automaton.accepts
        keywords = {word: terminal for word, terminal in literals.items() if word.isalpha()}
        suspects = [(token, [word for word, terminal in keywords.items() if accepts(terminal)])]
        if self.previous is not None:
            readings, states = (token.type, literals.get(token.text, "")), self.states_before_previous
            fitting = [k for k in keywords if any(accepts(keywords[k], r, states=states) for r in readings)]
            suspects.append((self.previous, fitting))
        for word, choices in suspects:
            if word.at not in self.lexer.corrections and (keyword := recovery.nearest_keyword(word, choices)):
                if self.mender.has_better_repair(self._unreadable(token), word.at, word.text, keyword):
                    continue
                self.page.error(word.at, f"unknown keyword {shown(word.text)}; did you mean '{keyword}'?")
                self.lexer.corrections[word.at] = keyword
                return True
        return False

    def _after_brackets(self, token: Token) -> int | None:
        if not self.brackets:
            return token.at
        return recovery.after_brackets(self.page.text, token.at, self.end, len(self.brackets))

    def _follows_statement(self, token: Token) -> bool:
        return token.text in ENDINGS or "\n" in self.page.text[self.at : token.at]

    def _report(self, token: Token, message: str) -> None:
        if not message and self._after_brackets(token) is None and self._follows_statement(token):
            self.page.error(self.brackets[-1].at, f"this '{self.brackets[-1].text}' is never closed")
            return
        expected, literals = self.automaton.expected(), self.automaton.literals
        message = message or recovery.syntax_error_message(token, self.previous, expected, literals, self.whole)
        self.page.error(token.at if token.text else self.at, self.mender.advised(self._unreadable(token), message))

    def _unreadable(self, token: Token) -> Unreadable:
        starts = [token.at if level.start is None else level.start for level in self.levels]
        around = [(start, level.brace + 1) for start, level in zip(starts, self.levels[1:], strict=False)]
        return Unreadable(around, starts[-1], token.at, is_goal=isinstance(self, _GoalParser))

    def _resumption(self, token: Token) -> int:
        if token.text == "}" and len(self.levels) == 1:
            return token.at + 1
        after = self._after_brackets(token)
        if after is None and self._follows_statement(token):
            return token.at
        return recovery.statement_end(self.page.text, after or token.at, self.end)


class _TrialParser(_Parser):
    def _recover(self, token: Token, message: str) -> Statement | None:
        raise _Refused(token)


def _first_fault(text: str) -> int | None:
    """The offset of the first token that the grammar refuses."""
    try:
        list(_TrialParser(Page(Source("", text)), 0, len(text), fast=False).statements())
    except _Refused as refused:
        return refused.token.at
    return None


class _GoalParser(_Parser):
    whole = "goal"

    def goal(self) -> DefinitionStatement | None:
        statement = self._statement()
        if not isinstance(statement, DefinitionStatement):
            return None
        if self.page.text.startswith((".", "?"), self.at):
            self.at += 1
        if self._skip_gap() < self.end:
            self.page.error(self.at, "expected the end of the goal; join its conditions with ','")
        return statement

    def _prepare(self) -> None:
        self._feed(Token("_GOAL", None, 0))

    def _ends_statement(self, token: Token) -> bool:
        # A `?` that the conditions still need, as in `?x = ?`, is the unknown value.
        is_stop = token.text in (".", "?") and self.automaton.accepts(FINISH)
        is_last = is_stop and re.compile(GAP).fullmatch(self.page.text, token.at + 1) is not None
        return is_last or super()._ends_statement(token)
