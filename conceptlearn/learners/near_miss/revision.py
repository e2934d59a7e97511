"""A block under revision, with a record of the operators that changed its marks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from conceptlearn.core.conditions import Condition
from conceptlearn.core.definitions import Block
from conceptlearn.core.terms import Binding
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.learners.near_miss.names import renamed, tidied, tidied_condition
from conceptlearn.search.operators import (
    Operator,
    drop_link,
    forbid_link,
    forbidden_by,
    relax,
    require_link,
    require_one_of,
)
from conceptlearn.search.variable_names import with_renamed_variables


@dataclass
class Revision:
    """`required` has each `must` that an operator made, with that operator. `relaxed` has those that were undone."""

    block: Block
    required: dict[Condition, Operator] = field(default_factory=dict)
    relaxed: list[Condition] = field(default_factory=list)

    def require(self, *conditions: Condition) -> None:
        """By forbid-link for a prohibition, and by require-link for anything else."""
        for condition in conditions:
            if forbidden := forbidden_by(condition):
                self._apply(forbid_link, *forbidden)
            else:
                self._apply(require_link, condition)

    def require_one_of(self, conditions: Sequence[Condition]) -> None:
        self._apply(require_one_of, conditions)

    def _apply(self, operator: Callable[..., Block], *arguments: object) -> None:
        self.block = operator(self.block, *arguments)
        self.required[self.block.lines[-1].condition] = operator  # each of the three puts its line last

    def withdraw(self, *conditions: Condition) -> None:
        """Take back requirements that went further than the negatives."""
        for condition in conditions:
            self.block = drop_link(self.block, condition)
            self.required.pop(condition, None)

    def relax(self, *conditions: Condition) -> None:
        for condition in conditions:
            self.block = relax(self.block, condition)
            self.relaxed.append(condition)

    def tidied(self, vocabulary: Vocabulary) -> Revision:
        required = {tidied_condition(c, vocabulary): operator for c, operator in self.required.items()}
        return Revision(tidied(self.block, vocabulary), required)

    def renamed(self, renaming: Binding, vocabulary: Vocabulary) -> Revision:
        required = {with_renamed_variables(c, renaming): operator for c, operator in self.required.items()}
        return Revision(renamed(self.block, renaming, vocabulary), required).tidied(vocabulary)
