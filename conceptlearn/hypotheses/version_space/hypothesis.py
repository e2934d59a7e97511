"""A version space as a hypothesis: it says yes or no where all its members agree, and otherwise they vote."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from conceptlearn.core.attribute_value import are_rows
from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition
from conceptlearn.core.definitions import Block, Mark, Rule
from conceptlearn.core.errors import InputError, NotExpressible
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term
from conceptlearn.core.verdict import Answer, Verdict
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses.base import INSTEAD, Hypothesis, RowTests, Statements
from conceptlearn.hypotheses.blocks import Blocks
from conceptlearn.hypotheses.version_space import boundary_text, pac, printed
from conceptlearn.hypotheses.version_space.rows import RowSpace
from conceptlearn.hypotheses.version_space.scenes import space_of_scenes
from conceptlearn.hypotheses.version_space.space import Electorate, Space, Vote, VoteBasis
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching import verdicts
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.index import Index

_MAX_EXPLAINING = 8


def space_of(concept: str, examples: Sequence[Example], background: Background) -> Space:
    """The conjunctions that are consistent with the examples."""
    if not are_rows(examples):
        return space_of_scenes(examples, background)
    if background.rules and len(examples):
        # Only the space of scenes can use what rules say of the rows.
        index = indexed(examples, background, concept)
        if index.knowledge and any(len(index.relation(*one).scene_rows) for one in index.knowledge.offered):
            return space_of_scenes(examples, background)
    return RowSpace(examples, background)


@dataclass(frozen=True, eq=False)
class VersionSpace(Hypothesis):
    """The space is built from the `examples` when it is first needed."""

    examples: Sequence[Example] = field(repr=False)
    background: Background

    def __getstate__(self) -> dict[str, object]:
        """A space holds an index, so a copy builds its own."""
        return {name: value for name, value in vars(self).items() if name != "space"}

    @cached_property
    def space(self) -> Space:
        return space_of(self.concept, self.examples, self.background)

    def with_sufficient(self, examples: Sequence[Example]) -> VersionSpace:
        """The same space, holding on to only some examples that suffice to build it again."""
        smaller = replace(self, examples=examples)
        vars(smaller)["space"] = self.space
        return smaller

    @cached_property
    def boundary(self) -> Blocks:
        """A block for each member of S, whose `must` lines say what G demands."""
        return Blocks(self.concept, self.space.blocks(self.concept))

    @property
    def blocks(self) -> Sequence[Block]:
        return self.boundary.blocks

    @property
    def electorate(self) -> Electorate:
        return self.space

    @property
    def basis(self) -> VoteBasis:
        return self.space.basis

    @property
    def count(self) -> int | None:
        return self.space.count

    @property
    def statements(self) -> Statements:
        return Statements(blocks=self.blocks)

    @property
    def settings(self) -> Mapping[str, Term]:
        return printed.settings_of(self.basis) if self.blocks else {}

    @property
    def conditions(self) -> list[Condition]:
        return [*self.boundary.conditions, *self.electorate.wider_kinds] if self.blocks else []

    @property
    def size(self) -> int:
        return self.boundary.size

    @property
    def is_vote(self) -> bool:
        return True

    @property
    def needs_its_method(self) -> bool:
        """Hand-written blocks are alternatives, but `yes` needs every member of S; and they guess without a vote."""
        return bool(self.blocks)

    def examples_needed(self, error: float, confidence: float) -> int:
        return pac.examples_needed(self.space.capacity, error, confidence)

    def error_bound(self, examples: int, confidence: float) -> float:
        return pac.error_bound(self.space.capacity, examples, confidence)

    def undecided(self, index: Index) -> Mask:
        return self.space.answers(index, np.ones(index.size, bool))[1]

    def predict(self, index: Index, among: Mask | None) -> Mask:
        yes, maybe = self.electorate.answers(index, np.ones(index.size, bool) if among is None else among)
        yes[maybe] = [vote.is_yes for vote in self.electorate.votes(index, maybe)]
        return yes

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        yes, maybe = self.electorate.answers(index, among)
        votes = dict(zip(np.flatnonzero(maybe).tolist(), self.electorate.votes(index, maybe), strict=True))
        details: dict[int, Verdict] = {}
        with suppress(InputError):  # The blocks only add to the reasons, and may have too many choices to match.
            details = verdicts.verdicts(index, self.blocks[:_MAX_EXPLAINING], among) if self.blocks else {}
        found = {}
        for at in np.flatnonzero(among).tolist():
            answer: Answer = "yes" if yes[at] else "maybe" if maybe[at] else "no"
            vote, detail = votes.get(at), details.get(at)
            reason = _tally(answer, vote, self.count)
            if detail is not None and detail.answer == answer:
                reason += f": {detail.reason}"
            prediction = vote.is_yes if vote else answer == "yes"
            if detail is None:
                found[at] = Verdict(answer, prediction, reason)
            else:
                broken = detail.broken if detail.answer == answer else ()
                found[at] = replace(detail, answer=answer, prediction=prediction, reason=reason, broken=broken)
        return found

    def as_rules(self, vocabulary: Vocabulary) -> list[Rule]:
        if self.boundary.as_rules(vocabulary):
            raise NotExpressible("a version space predicts by a vote")
        return []

    def as_row_tests(self) -> RowTests:
        if len(self.blocks) != 1 or self.blocks[0].marked(Mark.USUALLY):
            raise NotExpressible(f"a version space that has not converged predicts by a vote; {INSTEAD}")
        return RowTests([self.blocks[0].whole.conditions], possibly=False)

    def report(self) -> dict[str, object]:
        general = boundary_text.first_of_g(self.space, boundary_text.MAX_LISTED)
        return {
            "specific": list(map(boundary_text.said, self.space.specific)),
            "general": list(map(boundary_text.said, general.members)),
            "more_general": general.goes_on,
            "count": self.space.count,
            "converged": boundary_text.has_converged(self.space),
        }

    def __str__(self) -> str:
        return "".join(f"# {line}\n" for line in boundary_text.summary(self.space)) + str(self.boundary)


@dataclass(frozen=True, eq=False)
class PrintedVersionSpace(VersionSpace):
    """One that was read from its printed form. It has no examples, so its members are rebuilt from its blocks."""

    text: Statements
    rebuilt: Electorate

    @classmethod
    def read(cls, concept: str, text: Statements, background: Background) -> PrintedVersionSpace:
        rebuilt = printed.electorate(text.blocks, background, printed.basis_in(text.settings))
        return cls(concept, (), background, text, rebuilt)

    @cached_property
    def boundary(self) -> Blocks:
        return Blocks(self.concept, self.text.blocks)

    @property
    def electorate(self) -> Electorate:
        return self.rebuilt

    @property
    def basis(self) -> VoteBasis:
        return printed.basis_in(self.text.settings)

    @property
    def count(self) -> None:
        return None

    def __str__(self) -> str:
        return str(self.boundary)


def _tally(answer: Answer, vote: Vote | None, count: int | None) -> str:
    if vote and vote.is_exact and count is not None:
        undecided = count - vote.yes - vote.no
        rest = f", and {undecided:,} turn on an unknown" if undecided else ""
        return f"{vote.yes:,} of the {count:,} hypotheses cover it{rest}"
    if answer == "maybe":
        return "the hypotheses disagree"
    if count is None or count == 1:
        return "every hypothesis covers it" if answer == "yes" else "no hypothesis covers it"
    return f"all {count:,} hypotheses cover it" if answer == "yes" else f"none of the {count:,} hypotheses covers it"
