"""Everything that some files say, read together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from conceptlearn.core.background import Background
from conceptlearn.core.decision import Decision, Target
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import Problem
from conceptlearn.core.example import Example
from conceptlearn.core.spelling import spell_name
from conceptlearn.core.vocabulary import Vocabulary

FORMAT = 1
"""The newest format of saved models that this release reads, and the one that it writes."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples with their background, and any `concept` blocks.

    A saved model also has its `format`, the method that learned each concept (`methods`), and the
    hand-written blocks that the learning started from (`given`). `targets` says, by column, what a
    table model predicts, and `decisions` are the `predict` blocks, in order.
    """

    examples: Sequence[Example] = ()
    background: Background = field(default_factory=Background)
    blocks: tuple[Block, ...] = ()
    format: int | None = None
    methods: Mapping[str, str] = field(default_factory=dict)
    given: tuple[Block, ...] = ()
    files: tuple[str, ...] = ()
    warnings: tuple[Problem, ...] = ()
    targets: Mapping[str, Target] = field(default_factory=dict)
    decisions: tuple[Decision, ...] = ()
    compiled: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    """Where the data set's index is kept between uses."""

    @property
    def vocabulary(self) -> Vocabulary:
        return self.background.vocabulary

    @cached_property
    def concepts(self) -> list[str]:
        """The concepts that the examples are of, in order."""
        return list(dict.fromkeys(example.concept for example in self.examples))

    def __iter__(self) -> Iterator[Example]:
        return iter(self.examples)

    def __len__(self) -> int:
        return len(self.examples)

    def _content(self) -> tuple[object, ...]:
        definitions = self.blocks, self.methods, self.given, self.targets, self.decisions
        return self.format, self.background, definitions, list(self.examples)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self._content() == other._content()

    __hash__ = object.__hash__

    def __str__(self) -> str:
        parts = [
            "" if self.format is None else f"format {self.format}",
            str(self.background),
            "\n".join(map(str, self.targets.values())),
            "\n".join(f"learned {spell_name(name)} by {spell_name(by)}" for name, by in self.methods.items()),
            *map(str, self.blocks),
            *map(str, self.decisions),
            *(f"given {block}" for block in self.given),
        ]
        if self.format is not None and self.examples:
            parts.append("# The examples that this model keeps in order to go on learning.")
        return "\n\n".join(filter(None, [*parts, "\n".join(map(str, self.examples))]))
