"""Several texts read as one data set."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from conceptlearn.core.conditions import Condition
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, Problem
from conceptlearn.core.saved_model import NEWEST_FORMAT
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.language.builder import Builder
from conceptlearn.language.lint import lint
from conceptlearn.language.page import Page, problems_of
from conceptlearn.language.parser import goal, statements
from conceptlearn.language.source import Source
from conceptlearn.language.statements import (
    DecisionStatement,
    DefinitionStatement,
    ExampleStatement,
    Facts,
    WeightsStatement,
)
from conceptlearn.language.tokens import GAP, shortened
from conceptlearn.language.values import Values

_FORMAT_LINE = rf"{GAP}format[^\S\n]+([0-9]+(?:\.[0-9]+)?)"

_STAGES: dict[type, int] = {
    Facts: 1,
    DefinitionStatement: 1,
    DecisionStatement: 1,
    WeightsStatement: 1,
    ExampleStatement: 2,
}
"""Declarations come first, then the background that they check, then the examples that share it."""


class _Reading(NamedTuple):
    pages: list[Page]
    dataset: Dataset


def parse(text: str, name: str = "<text>") -> Dataset:
    """The data set that a `.concept` text describes.

    >>> print(parse("positive arch a { top: wedge; on(top, left) }"))
    positive arch a {
      top: wedge
      on(top, left)
    }
    """
    return read_sources([Source(name, text)])


def parse_goal(text: str, name: str = "<goal>", vocabulary: Vocabulary | None = None) -> tuple[Condition, ...]:
    """The conditions of a text written as a rule's body. It may end with a full stop or `?`.

    Only a `vocabulary` that orders an attribute allows a test such as `[size > small]`.

    >>> [str(condition) for condition in parse_goal("on(?a, table), brick(?a)?")]
    ['on(?a, table)', '?a: brick']
    """
    page = Page(Source(name, text))
    written = goal(page)
    known = vocabulary or Vocabulary()
    ordered = Vocabulary(known.children, {key: domain for key, domain in known.attributes.items() if domain.is_ordered})
    rule = None if written is None else Values(ordered, ()).definition(written, page)
    if page.errors or not isinstance(rule, Rule):
        raise InputError(problems_of([page]))
    return rule.body


def read_sources(sources: Iterable[Source], known: Vocabulary | None = None, *, fast: bool = True) -> Dataset:
    """The sources as one data set, or an `InputError` that lists every error in them.

    The data set's `warnings` tell of likely slips.

    `known` is a model's vocabulary, which is joined in and checks the values. Without `fast`, the
    grammar alone reads the text: the result is the same.
    """
    reading = _read(sources, known, fast)
    if any(page.errors for page in reading.pages):
        raise InputError([problem for problem in problems_of(reading.pages) if not problem.is_warning])
    return reading.dataset


def check_sources(sources: Iterable[Source], known: Vocabulary | None = None) -> list[Problem]:
    """Every error and warning in the sources, likely slips included, in the order of the text."""
    return problems_of(_read(sources, known, fast=True).pages)


def _read(sources: Iterable[Source], known: Vocabulary | None, fast: bool) -> _Reading:
    pages = [Page(source) for source in sources]
    for page in pages:
        refuse_future_format(page)
    if any(page.errors for page in pages):
        return _Reading(pages, Dataset())
    said = [(statement, page) for page in pages for statement in statements(page, fast=fast)]
    builder = Builder(known)
    in_stages = sorted(said, key=lambda pair: _STAGES.get(type(pair[0]), 0))
    examples = [example for statement, page in in_stages if (example := builder.add(statement, page))]
    if not any(page.is_hopeless for page in pages):
        lint(said, builder.vocabulary)
    warnings = [problem for problem in problems_of(pages) if problem.is_warning]
    return _Reading(pages, builder.dataset(examples, [page.name for page in pages], warnings))


def refuse_future_format(page: Page) -> None:
    found = re.match(_FORMAT_LINE, page.text)
    if found and float(found[1]) > NEWEST_FORMAT:
        page.error(
            found.start(1),
            f"this file is in format {shortened(found[1])}, but this release reads only up to format "
            f"{NEWEST_FORMAT}; upgrade conceptlearn to read it",
        )
