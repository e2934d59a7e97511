"""`.concept` text, a few whole statements at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.example import Example
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.streaming.text import MAX_LENGTH
from conceptlearn.language.builder import Builder
from conceptlearn.language.lint import lint
from conceptlearn.language.page import Page, problems_of
from conceptlearn.language.parser import statements
from conceptlearn.language.reader import refuse_future_format
from conceptlearn.language.source import Source
from conceptlearn.language.statements import Statement
from conceptlearn.language.tokens import GAP, NAME_CHARACTER, without_quotes_and_comments

MAX_NAMES = 10_000
"""The latest named examples, which are all that `like` can refer to."""
MAX_LINTED = 1000
"""The first statements, which are searched for likely slips once they have all come."""

_GOES_ON = re.compile(rf"(?:,|(?<!{NAME_CHARACTER})if)\Z")
_HEADING = r'(?:positive|negative|ask)[^\S\n]+[\w"]'
_STARTS_AN_EXAMPLE = re.compile(GAP + _HEADING)
_LINE_OF_AN_EXAMPLE = re.compile(rf"^{_HEADING}", re.MULTILINE)


def scene_batches(
    blocks: Iterable[str], name: str, beside: Dataset | None, known: Vocabulary | None
) -> Iterator[Dataset]:
    """Each data set has one background: that of all its examples."""
    builder = Builder(known, None if beside is None else beside.background, MAX_NAMES)
    for named in () if beside is None or beside.has_rows else beside:
        builder.remember(named)
    latest = builder.dataset(())
    is_first = True
    warnings: list[Problem] = []
    opening = _Opening()
    for page in _pages(blocks, name):
        if is_first:
            refuse_future_format(page)
            is_first = re.fullmatch(GAP, page.text) is not None
        runs = _runs(page, builder, opening)
        warnings += [problem for problem in problems_of([page]) if problem.is_warning]
        if opening.is_full and not page.errors:
            warnings += opening.slips(builder.vocabulary)
        for run in runs:
            latest = replace(builder.dataset((), [name]), background=run[0].background)
            yield replace(latest, examples=tuple(run), warnings=tuple(warnings))
            warnings = []
        if page.errors:
            at, message = min(page.errors)
            raise InputError(message, page.place(at))
    warnings += opening.slips(builder.vocabulary)
    if (last := builder.dataset((), [name], warnings)) != latest or warnings:
        yield last


class _Opening:
    def __init__(self) -> None:
        self._statements: list[tuple[Statement, Page]] = []
        self.is_full = False

    def add(self, statement: Statement, page: Page) -> None:
        if not self.is_full:
            self._statements.append((statement, page))
            self.is_full = len(self._statements) == MAX_LINTED

    def slips(self, vocabulary: Vocabulary) -> list[Problem]:
        """The warnings that have not been given yet. The statements are then let go."""
        said, self._statements = self._statements, []
        pages = list(dict.fromkeys(page for _, page in said))
        for page in pages:
            page.warnings.clear()
        if said:
            lint(said, vocabulary)
        return problems_of(pages)


def _runs(page: Page, builder: Builder, opening: _Opening) -> list[list[Example]]:
    """The examples up to the page's first error, parted wherever the background changes."""
    runs: list[list[Example]] = []
    background = None
    for statement in statements(page):
        example = builder.add(statement, page)
        if page.errors:
            break
        opening.add(statement, page)
        if example is not None:
            if example.background is not background:
                background = example.background
                runs.append([])
            runs[-1].append(example)
    builder.vocabulary  # noqa: B018 - reports a cycle of kinds while its page is at hand
    return runs


def _pages(blocks: Iterable[str], name: str) -> Iterator[Page]:
    """Pages that end where a statement does."""
    held: list[str] = []
    lines_before = size = depth = 0
    for block in blocks:
        bare = without_quotes_and_comments(block) if '"' in block or "#" in block else block
        depth += _net_depth(bare)
        end = len(block) if not held and not bare.strip() else _end_of_statements(block, bare, depth)
        if end:
            text = "".join([*held, block[:end]])
            yield Page(Source(name, text), lines_before)
            lines_before += text.count("\n")
            held, size = [], 0
        if rest := block[end:]:
            held.append(rest)
            size += len(rest)
            if _runs_into_another(held):
                break
        if size > MAX_LENGTH:
            message = f"this statement is longer than {MAX_LENGTH:,} characters; is a brace or a bracket never closed?"
            raise InputError(message, Place(name, lines_before + 1))
    if held:
        yield Page(Source(name, "".join(held)), lines_before)


def _net_depth(bare: str) -> int:
    return sum(map(bare.count, "{([")) - sum(map(bare.count, "})]"))


def _end_of_statements(block: str, bare: str, depth: int) -> int:
    """Where the block's first unfinished statement starts. `bare` lacks quotes and comments, and ends at `depth`."""
    end, lines = len(block), 0
    start = len(bare)
    while start:
        stop, start = start, bare.rfind("\n", 0, start - 1) + 1
        lines += 1
        if line := bare[start:stop].rstrip():
            if depth <= 0 and not _GOES_ON.search(line[-3:]):
                return end
            depth -= _net_depth(line)
            for _ in range(lines):
                end = block.rfind("\n", 0, end - 1) + 1
            lines = 0
    return 0


def _runs_into_another(held: list[str]) -> bool:
    """Whether an example's brace is still open where the next example begins, so that more input cannot close it."""
    first = _STARTS_AN_EXAMPLE.match(held[0])
    if first is None or not _LINE_OF_AN_EXAMPLE.search(held[-1], first.end() if len(held) == 1 else 0):
        return False
    return _net_depth(without_quotes_and_comments("".join(held))) > 0
