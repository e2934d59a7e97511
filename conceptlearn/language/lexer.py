"""Cutting the text into tokens, with keywords only where the parser could take one."""

import re
from contextlib import suppress
from typing import get_args

from conceptlearn.core.conditions import AggregateFunction
from conceptlearn.core.terms import UNKNOWN, Term, Variable
from conceptlearn.language.grammar import Automaton
from conceptlearn.language.tokens import (
    BLANKS,
    BREAK,
    DURATION,
    GAP,
    LETTER,
    NAME_CHARACTER,
    QUOTED,
    BadWord,
    Token,
    term_of,
)

ENDINGS = frozenset({"\n", ";", "}", ""})
FUNCTIONS: dict[str, AggregateFunction] = {name: name for name in get_args(AggregateFunction)}
FUNCTIONS |= {"largest": "greatest", "smallest": "least"}
_TOLD_BY_CONTEXT = {"+": "_CHAIN", "abs": "_ABS"} | dict.fromkeys(FUNCTIONS, "FUNCTION")

_BARE = rf"{NAME_CHARACTER}++(?:(?:\.|(?<=[0-9][eE])\+){NAME_CHARACTER}++)*+"
_TOKEN = (
    rf"{BLANKS}(?:#.*+)?+(({DURATION}(?!{NAME_CHARACTER})|{_BARE}|{QUOTED}|\?{LETTER}*+)|\.\.|[!<>]=|\\[\\\"]|[\s\S]|)"
)
_AFTER_A_NAME = rf"{BLANKS}(?:[(:,=!<>+*/%]|-\s|(\[))"
_COUNTS = rf"\({BREAK}{_BARE}{BREAK}(?:of|rows?)(?!{NAME_CHARACTER})"
_BY_A_METHOD = rf'{BLANKS}by(?!{NAME_CHARACTER}){BLANKS}(?:"|{NAME_CHARACTER})'
_BEFORE_A_VARIABLE = rf"[^\S\n]++\?{LETTER}"
_OPERAND = rf"(?:{DURATION}|{_BARE}|{QUOTED}|\?{LETTER}*+)"
_ARITHMETIC_IN_BRACKETS = (
    rf"{BLANKS}\({BREAK}(?:abs{BLANKS}\({BREAK})*+(?:\(|{_OPERAND}(?:{BREAK}[-+*/%]|{_BEFORE_A_VARIABLE}))"
)
_FIRST_CASE = rf"\{{{GAP}(?:if|else)(?:[^\S\n]*+[\[{{]|\s++[^\s:,=!<>])"


class Lexer:
    """`corrections` holds, by offset, the keywords to read in place of misspelt ones."""

    def __init__(self, text: str, end: int, automaton: Automaton) -> None:
        self._text, self._end, self._automaton = text, end, automaton
        self._match_token = re.compile(_TOKEN).match
        self._match_break = re.compile(BREAK).match
        self._match_after_a_name = re.compile(_AFTER_A_NAME).match
        self._match_counts = re.compile(_COUNTS).match
        self._match_by_a_method = re.compile(_BY_A_METHOD).match
        self.corrections: dict[int, str] = {}

    def token(self, at: int, line_may_break: bool) -> Token:
        """The next token. Its text is empty at the end; a `BAD_WORD` has the reason as its value."""
        if line_may_break and (skipped := self._match_break(self._text, at, self._end)):
            at = skipped.end()
        found = self._match_token(self._text, at, self._end)
        assert found is not None  # the pattern's last choice is the empty text
        text, at = found[1], found.start(1)
        word = self.corrections.get(at, text)
        terminal = self._automaton.literals.get(word)
        if text == "(" and self._match_counts(self._text, at, self._end) and self._automaton.accepts("_COUNTS"):
            return Token("_COUNTS", text, at, text)
        if (special := _TOLD_BY_CONTEXT.get(text)) and self._stands_as(special, at, found.end()):
            return Token(special, text, at, text)
        if found[2] is None:
            return Token(terminal or "STRAY", text, at, text)
        if terminal and self._is_keyword(word, terminal, found.end()):
            return Token(terminal, word, at, text)
        try:
            term = term_of(text)
        except BadWord as reason:
            return Token("BAD_WORD", str(reason), at, text)
        return Token(_terminal_of(term), term, at, text)

    def names(self, start: int, end: int) -> frozenset[Term]:
        """The names and numbers in a stretch of text, up to its first brace."""
        terms = set()
        for found in re.compile(_TOKEN).finditer(self._text, start, end):
            if found[1] == "{":
                break
            if found[2]:
                with suppress(BadWord):
                    terms.add(term_of(found[2]))
        return frozenset(terms)

    def opens_cases(self, brace: Token) -> bool:
        """Whether a decision's cases follow the brace, which could otherwise open a quantifier's conditions."""
        return re.compile(_FIRST_CASE).match(self._text, brace.at, self._end) is not None

    def _stands_as(self, terminal: str, at: int, after: int) -> bool:
        """What follows decides, so that `[sum = 3]`, `abs(?x)` and `a + (b)` are what they seem."""
        if terminal == "_CHAIN":
            fits = self._text.startswith("(", after, self._end) and not self._text[at - 1].isspace()
        else:
            pattern = _ARITHMETIC_IN_BRACKETS if terminal == "_ABS" else _BEFORE_A_VARIABLE
            fits = re.compile(pattern).match(self._text, after, self._end) is not None
        return fits and self._automaton.accepts(terminal)

    def _is_keyword(self, word: str, terminal: str, after: int) -> bool:
        if not self._automaton.accepts(terminal):
            return False
        if word == "rule" and self._automaton.accepts("NAME", "BY"):  # `learned rule by explain` names a concept
            return not self._match_by_a_method(self._text, after, self._end)
        # Where a name could stand too, what follows decides: `kind block: ...` but `kind: brick`.
        follower = self._match_after_a_name(self._text, after, self._end)
        if follower is None or (word == "not" and follower[1]):
            return True
        return not self._automaton.accepts("NAME")


def _terminal_of(term: Term) -> str:
    if isinstance(term, str):
        return "NAME"
    if isinstance(term, Variable):
        return "VARIABLE"
    return "UNKNOWN_VALUE" if term is UNKNOWN else "NUMERAL"
