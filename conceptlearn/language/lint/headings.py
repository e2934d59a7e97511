"""Slips in the headings of examples: a name used twice, no concept, or a scene without its braces."""

import re
from collections import Counter
from itertools import islice, pairwise

from conceptlearn.language.lint.usage import MAX_WARNINGS_OF_A_KIND, Usage
from conceptlearn.language.page import Page
from conceptlearn.language.tokens import shown


def warn(usage: Usage) -> None:
    _warn_of_shared_names(usage)
    _warn_of_missing_concept(usage)
    _warn_of_missing_braces(usage)
    _warn_of_number_signs(usage)


def _warn_of_shared_names(usage: Usage) -> None:
    """Examples of different concepts may share a name, unless a `like` has to choose between them."""
    firsts: dict[tuple[str, str], tuple[Page, int]] = {}
    copied = {example.like[0] for example, _ in usage.examples if example.like}
    warnings = 0
    for example, page in usage.examples:
        if example.own_name and warnings < MAX_WARNINGS_OF_A_KIND:
            name, at = example.own_name
            first_page, first_at = firsts.setdefault((name, "" if name in copied else example.concept.name), (page, at))
            if (first_page, first_at) != (page, at):
                page.warn(at, f"the example at {first_page.place(first_at)} is also called {shown(name)}")
                warnings += 1


def _warn_of_missing_concept(usage: Usage) -> None:
    """`positive first { … }` and `negative second { … }` are examples of two concepts."""
    if usage.definitions or any(it.own_name or it.args for it, _ in usage.examples):
        return
    counts = Counter(it.concept.name for it, _ in usage.examples)
    if len(counts) == len(usage.examples) > 1 and any(it.label is False for it, _ in usage.examples):
        example, page = usage.examples[0]
        page.warn(
            example.concept.at,
            f"each example is of another concept; if {shown(example.concept.name)} is the example's own name, "
            "write the concept before it",
        )


def _warn_of_missing_braces(usage: Usage) -> None:
    bare = (
        (example, heading.page)
        for heading, following in pairwise(usage.passages)
        if (example := heading.example) and following.example is None and following.page is heading.page
        if not (heading.facts or example.args or example.like or example.has_gaps)
    )
    for example, page in islice(bare, MAX_WARNINGS_OF_A_KIND):
        if "{" not in page.place(example.at).text:
            page.warn(
                example.at,
                "this example is empty, and the facts after it hold in every example; "
                "to make them its scene, put them in braces, with the '{' on this line",
            )


def _warn_of_number_signs(usage: Usage) -> None:
    """`positive arch #1 { … }`"""
    empty = ((it.example, it.page) for it in usage.passages if it.example and not it.facts and not it.example.args)
    for example, page in islice(empty, MAX_WARNINGS_OF_A_KIND):
        if found := re.compile(r"[^\n{#;]*(#)[0-9]+ *\{").match(page.text, example.at):
            page.warn(found.start(1), "'#' starts a comment, so this example has no scene; name it without '#'")
