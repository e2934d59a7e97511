"""What the author of an unreadable statement may have meant.

As in Burke and Fisher's (1987) error repair, small changes are tried, and one is kept if the parser then reads
further. A repair is offered only once the whole statement can be read, and it is never applied.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from conceptlearn.language.recovery import statement_end
from conceptlearn.language.rewrites import Draft, Rewrite, rewrites
from conceptlearn.language.tokens import QUOTED

_MAX_LENGTH = 300
_MAX_TEXT = 3000
"""Characters that are looked at around a statement, of which it may take up `_MAX_LENGTH`."""
_MAX_DEPTH = 10
_MAX_CHANGES = 8
_MAX_TRIALS = 80
_MAX_TRIALS_IN_A_TEXT = 600
"""Each trial is a parse, so a text that is in another language altogether must not get them for every error."""

_BODY = "{ ... }"
_FIRST_MASK = 0xF0000
"""Private-use characters stand for the quoted names, so that no rewrite looks inside one."""


class Unreadable(NamedTuple):
    """A statement from `start`, refused `at` a token. `around` has the spans of the headings of its open braces."""

    around: Sequence[tuple[int, int]]
    start: int
    at: int
    is_goal: bool = False


class Mender:
    """`first_fault` parses a text, and gives the offset at which that fails."""

    def __init__(self, text: str, end: int, first_fault: Callable[[str], int | None]) -> None:
        self._text, self._end, self._first_fault = text, end, first_fault
        self._trials_left = _MAX_TRIALS_IN_A_TEXT

    def advised(self, statement: Unreadable, message: str) -> str:
        """The parser's message, with a repair if there is one. A known slip is named in its place."""
        statement = self._with_prolog_head(statement)
        if (repair := self._repair(statement, self._written(statement))) is None:
            return message
        opening = repair.reason or message
        return f"{opening}; did you mean '{repair.text}'?" if repair.text else opening

    def has_better_repair(self, statement: Unreadable, at: int, word: str, keyword: str) -> bool:
        """Whether a word only looks like the keyword, as `pot` does in `pot on stove`."""
        if (written := self._written(statement)) is None or at < statement.start:
            return False
        corrected = written[: at - statement.start] + written[at - statement.start :].replace(word, keyword, 1)
        trial = _Trial(self._opening(statement), len(statement.around), self._first_fault)
        if word.lower() == keyword or trial.fault(corrected) is None:
            return False
        return (repair := self._repair(statement, written)) is not None and bool(repair.reason)

    def _with_prolog_head(self, statement: Unreadable) -> Unreadable:
        """A line that ends in `:-` passes for a fact, with `-` as a kind, so the fault is found only in the next."""
        head = re.compile(r"^[^\n#]*:-\s*\Z", re.MULTILINE).search(
            self._text, max(0, statement.start - _MAX_LENGTH), statement.start
        )
        return statement._replace(start=head.start()) if head and not statement.around else statement

    def _written(self, statement: Unreadable) -> str | None:
        """The statement, without braces that come after the fault, since their lines are checked apart."""
        text, limit = self._text, min(self._end, statement.start + _MAX_TEXT)
        written = text[statement.start : statement_end(text, statement.start, limit)].rstrip()
        body = re.compile(rf"{QUOTED}|#.*|(\{{(?=[^:(\n]*+[:(\n])[\s\S]*\}}$)")
        for found in body.finditer(written):
            if found[1] and found.start() >= statement.at - statement.start and not statement.around:
                written = written[: found.start()] + _BODY
                break
        is_whole = not text[statement.start + len(written) : statement.at].strip()
        return written if is_whole and len(written) <= _MAX_LENGTH else None

    def _opening(self, statement: Unreadable) -> str:
        headings = "".join(f"{self._text[start:end]}\n" for start, end in statement.around)
        return f"rule goal if {headings}" if statement.is_goal else headings

    def _repair(self, statement: Unreadable, written: str | None) -> Rewrite | None:
        opening = self._opening(statement)
        if not written or self._trials_left <= 0 or len(statement.around) > _MAX_DEPTH or len(opening) > _MAX_TEXT:
            return None
        trial = _Trial(opening, len(statement.around), self._first_fault)
        text = trial.masked(written)
        repair = None
        if (at := trial.fault(text)) is not None:
            repair = self._search(trial, Draft(text, at, opening, self._text), _MAX_CHANGES)
        self._trials_left -= trial.count
        if repair is None or not (shown := trial.unmasked(repair.text)).isprintable():
            return None
        return repair._replace(text=shown)

    def _search(self, trial: "_Trial", draft: Draft, changes: int) -> Rewrite | None:
        """Depth first, among the rewrites after which less of the statement is left unread."""
        for rewrite, at in self._steps(trial, draft) if changes else ():
            if at is None:
                return rewrite
            rest = self._search(trial, draft._replace(text=rewrite.text, at=at), changes - 1)
            if rest and rest.text:  # Advice alone would be about a text that the author never wrote.
                return rest._replace(reason=rewrite.reason or rest.reason)
        return None

    def _steps(self, trial: "_Trial", draft: Draft) -> Iterator[tuple[Rewrite, int | None]]:
        """A rewrite that mends all comes before those that mend a part. No guess is followed by another change."""
        partial: list[tuple[Rewrite, int]] = []
        for rewrite in rewrites(draft):
            if trial.count >= _MAX_TRIALS or (partial and rewrite.is_guess):
                break
            if rewrite.text == draft.text:
                continue
            if not rewrite.text or (at := trial.fault(rewrite.text)) is None:
                yield rewrite, None
            elif not rewrite.is_guess and len(rewrite.text) - at < len(draft.text) - draft.at:
                partial.append((rewrite, at))
        yield from sorted(partial, key=lambda step: len(step[0].text) - step[1])


class _Trial:
    """Parses versions of one statement, inside the braces that are open around it."""

    def __init__(self, opening: str, depth: int, first_fault: Callable[[str], int | None]) -> None:
        self._opening, self._closing, self._first_fault = opening, "\n}" * depth, first_fault
        self._quoted: dict[int, str] = {}
        self.count = 0

    def masked(self, text: str) -> str:
        """On one line, without comments, and with one character inside each pair of quotes."""
        codes = count(_FIRST_MASK)

        def mask(found: re.Match[str]) -> str:
            if not found[1]:
                return ""
            self._quoted[code := next(codes)] = found[1][1:-1]
            return f'"{chr(code)}"'

        return " ".join(re.sub(rf"({QUOTED})|#.*", mask, text).split())

    def unmasked(self, text: str) -> str:
        return text.translate(self._quoted)

    def fault(self, text: str) -> int | None:
        self.count += 1
        at = self._first_fault(self._opening + text.replace(_BODY, "{     }") + self._closing)
        return None if at is None else max(0, min(at - len(self._opening), len(text)))
