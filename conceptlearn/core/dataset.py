"""Everything that some files say, read together."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from conceptlearn.core.background import Background
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import Problem
from conceptlearn.core.example import Example
from conceptlearn.core.phrasing import needs_format_3
from conceptlearn.core.saved_model import COLUMNS_FORMAT, FORMAT, NEWEST_FORMAT, SavedModel
from conceptlearn.core.table import Table, TableAndExamples
from conceptlearn.core.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples with their background. Whatever the same files define is apart, in `saved`."""

    examples: Sequence[Example] = ()
    background: Background = field(default_factory=Background)
    saved: SavedModel = field(default_factory=SavedModel)
    files: tuple[str, ...] = ()
    warnings: tuple[Problem, ...] = ()
    cache: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    """Where the data set's index is kept between uses."""

    def __post_init__(self) -> None:
        if self.saved.format is not None and (needed := self._lowest_format()) > self.saved.format:
            object.__setattr__(self, "saved", replace(self.saved, format=needed))

    def _lowest_format(self) -> int:
        """The first format in which all of this can be written."""
        conditions = chain(self.saved.conditions(), *(rule.body for rule in self.background.rules))
        if self.saved.rivals or self.vocabulary.orders or any(map(needs_format_3, conditions)):
            return NEWEST_FORMAT
        return COLUMNS_FORMAT if self.vocabulary.notations else FORMAT

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.saved.blocks

    @property
    def vocabulary(self) -> Vocabulary:
        return self.background.vocabulary

    @cached_property
    def concepts(self) -> list[str]:
        """The concepts that the examples are of, in order."""
        examples = self.examples
        if isinstance(examples, TableAndExamples):
            examples = [*examples.table[:1], *examples.others]
        elif isinstance(examples, Table):
            examples = examples[:1]
        return list(dict.fromkeys(example.concept for example in examples))

    @cached_property
    def has_rows(self) -> bool:
        """Whether any example is a row of a table."""
        return isinstance(self.examples, Table | TableAndExamples) or any(e.origin for e in self.examples)

    @property
    def names(self) -> list[str]:
        if isinstance(self.examples, Table):
            files, lines = self.examples.places
            return [f"{file}:{line}" for file, line in zip(files.terms(), lines.tolist(), strict=True)]
        return [example.name for example in self.examples]

    def with_functions(self, **functions: Callable[..., object]) -> Dataset:
        """The same data, with Python functions standing as background predicates.

        One that takes all a predicate's arguments says whether it holds. One that takes all but the last gives that.
        """
        background = self.background.joined(Background(self.vocabulary, functions=functions))
        if isinstance(self.examples, Table):
            declared = replace(self.examples.declared, functions=background.functions)
            return replace(
                self, examples=replace(self.examples, declared=declared, background=background), background=background
            )
        return replace(self, examples=[replace(e, background=background) for e in self.examples], background=background)

    def __getstate__(self) -> dict[str, object]:
        """A copy builds its own index."""
        return {**vars(self), "cache": {}}

    def __iter__(self) -> Iterator[Example]:
        return iter(self.examples)

    def __len__(self) -> int:
        return len(self.examples)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dataset):
            return False
        return (self.saved, self.background, list(self)) == (other.saved, other.background, list(other))

    __hash__ = object.__hash__

    def __str__(self) -> str:
        parts = [str(self.background), str(self.saved), "\n".join(map(str, self.examples))]
        if self.saved.format is not None:
            parts.insert(0, f"format {self.saved.format}")
            if self.examples:
                parts.insert(-1, "# The examples that this model keeps in order to go on learning.")
        return "\n\n".join(filter(None, parts))
