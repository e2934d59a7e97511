"""Everything that some files say, read together."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from conceptlearn.core.background import Background
from conceptlearn.core.decision import Decision, Target
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.errors import Problem
from conceptlearn.core.example import Example
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.table import Table, TableAndExamples
from conceptlearn.core.terms import Term, spell
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.core.weights import Weights

FORMAT = 1
"""The format of a saved model that needs no later one, so that earlier releases can still read it."""
NEWEST_FORMAT = 2
"""It adds the `column` statement."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Examples with their background, and any `concept` blocks.

    A saved model also has its `format`, the method that learned each concept (`methods`), and the
    hand-written blocks that the learning started from (`given`). `targets` says, by column, what a
    table model predicts, and `decisions` are the `predict` blocks, in order. `learned` are the rules
    that a learner found, in order, and `settings` are those of each concept in `methods`.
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
    learned: tuple[Rule, ...] = ()
    settings: Mapping[str, Mapping[str, Term]] = field(default_factory=dict)
    weights: tuple[Weights, ...] = ()
    compiled: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    """Where the data set's index is kept between uses."""

    def __post_init__(self) -> None:
        if self.format is not None and self.vocabulary.notations:
            object.__setattr__(self, "format", NEWEST_FORMAT)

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
        return {**vars(self), "compiled": {}}

    def __iter__(self) -> Iterator[Example]:
        return iter(self.examples)

    def __len__(self) -> int:
        return len(self.examples)

    def _content(self) -> tuple[object, ...]:
        definitions = self.blocks, self.methods, self.given, self.targets, self.decisions, self.weights
        settings = {concept: dict(chosen) for concept, chosen in self.settings.items() if chosen}
        return self.format, self.background, definitions, self.learned, settings, list(self.examples)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dataset) and self._content() == other._content()

    __hash__ = object.__hash__

    def __str__(self) -> str:
        parts = [
            "" if self.format is None else f"format {self.format}",
            str(self.background),
            "\n".join(map(str, self.targets.values())),
            "\n".join(_spell_method(name, by, self.settings.get(name, {})) for name, by in self.methods.items()),
            "\n".join(map(_spell_learned, self.learned)),
            *map(str, self.blocks),
            *map(str, self.decisions),
            *map(str, self.weights),
            *(f"given {block}" for block in self.given),
        ]
        if self.format is not None and self.examples:
            parts.append("# The examples that this model keeps in order to go on learning.")
        return "\n\n".join(filter(None, [*parts, "\n".join(map(str, self.examples))]))


def _spell_method(concept: str, method: str, settings: Mapping[str, Term]) -> str:
    chosen = ", ".join(f"{spell_name(name)} = {spell(value)}" for name, value in settings.items())
    return f"learned {spell_name(concept)} by {spell_name(method)}" + (chosen and f" [{chosen}]")


def _spell_learned(rule: Rule) -> str:
    text = f"learned {rule}"
    # Unquoted, `learned rule by if` would give the method of a concept called `rule`.
    return text.replace("by", '"by"', 1) if rule.name == "by" and not rule.head else text
