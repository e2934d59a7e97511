"""Lint: warnings about text that is valid, but probably not what was meant.

`usage` counts the names of a text, and each of the other modules looks for one family of slips in it.
"""

from collections.abc import Sequence

from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.language.lint import headings, names, objects, values, variables
from conceptlearn.language.lint.usage import Usage
from conceptlearn.language.page import Page
from conceptlearn.language.statements import Format, Statement


def lint(statements: Sequence[tuple[Statement, Page]], vocabulary: Vocabulary) -> None:
    """Adds the warnings to the statements' pages. Saved models are passed over, since nobody typed them."""
    saved = {page.name for statement, page in statements if isinstance(statement, Format)}
    usage = Usage([it for it in statements if it[1].name not in saved] if saved else statements, vocabulary)
    for family in headings, names, objects, values, variables:
        family.warn(usage)
