"""The text of SPARQL's group patterns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from textwrap import indent

from conceptlearn.core.terms import Variable
from conceptlearn.exporters.sparql_owl.filters import NEVER


@dataclass
class GroupPattern:
    """A group being written. `sources` gave the `bound` variables their values, here or further out."""

    bound: set[Variable] = field(default_factory=set)
    sources: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    is_in_exists: bool = False

    def add(self, line: str, binds: Iterable[Variable]) -> None:
        self.lines.append(line)
        if fresh := set(binds) - self.bound:
            self.sources.append(line)
            self.bound |= fresh

    def inner(self) -> GroupPattern:
        return GroupPattern(set(self.bound), list(self.sources), is_in_exists=self.is_in_exists)

    def in_exists(self) -> GroupPattern:
        return replace(self, is_in_exists=True)

    def __str__(self) -> str:
        return "\n".join([*self.lines, *map(filtered, dict.fromkeys(self.tests))])


def exists(pattern: GroupPattern, wanted: bool = True) -> str:
    if pattern.lines:
        return f"{'' if wanted else 'NOT '}EXISTS {braced(str(pattern))}"
    return f"{'' if wanted else '!'}({' && '.join(f'({test})' for test in pattern.tests) or '1 = 1'})"


def filtered(test: str) -> str:
    is_one_group = test.startswith(("EXISTS", "NOT EXISTS")) and not any(
        "} ||" in line for line in test.split("\n") if not line.startswith(" ")
    )
    return f"FILTER {test}" if is_one_group else f"FILTER({test})"


def union(branches: Iterable[str]) -> str:
    listed = list(branches)
    return listed[0] if len(listed) == 1 else " UNION ".join(map(braced, listed)) or filtered(NEVER)


def braced(*lines: str) -> str:
    text = "\n".join(lines)
    return f"{{\n{indent(text, '  ')}\n}}" if "\n" in text else f"{{ {text} }}"
