"""A disjunction of `concept` blocks, which is what the near-miss and current-best learners find."""

from collections.abc import Sequence
from dataclasses import dataclass

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.example import Example
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses.base import Hypothesis, RowTests, Statements
from conceptlearn.hypotheses.block_rules import rules_of
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching import verdicts
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover_any
from conceptlearn.matching.index import Index
from conceptlearn.matching.single_row import all_met, cells_of


@dataclass(frozen=True, eq=False)
class Blocks(Hypothesis):
    blocks: Sequence[Block] = ()

    @property
    def statements(self) -> Statements:
        return Statements(blocks=self.blocks)

    @property
    def conditions(self) -> list[Condition]:
        return [condition for block in self.blocks for condition in block.whole.conditions]

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)

    def predict(self, index: Index, among: Mask | None) -> Mask:
        return verdicts.predictions(index, self.blocks, among)

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        return verdicts.verdicts(index, self.blocks, among)

    def undecided(self, index: Index) -> Mask:
        return verdicts.answers(index, self.blocks)[1]

    def as_rules(self, vocabulary: Vocabulary) -> list[Rule]:
        return [rule for block in self.blocks for rule in rules_of(block, vocabulary)]

    def as_row_tests(self) -> RowTests:
        return RowTests([block.expected.conditions for block in self.blocks], possibly=True)

    def is_consistent_with(self, example: Example, background: Background) -> bool:
        """Whether it may cover the positive example, or is sure to exclude the negative one."""
        if self.is_consistent_with_row(example, background):
            return True
        index = indexed([example], background)
        if example.label:
            return bool(cover_any(index, (block.whole for block in self.blocks), possibly=True)[0])
        return not any(mask[0] for mask in verdicts.answers(index, self.blocks))

    def is_consistent_with_row(self, example: Example, background: Background) -> bool:
        """The fast path, which needs no index. It is false of any example that is not a plain row."""
        if (cells := cells_of(example, background)) is None:
            return False
        vocabulary = background.vocabulary
        if example.label:
            return any(not block.head and all_met(block.whole.conditions, cells, vocabulary) for block in self.blocks)
        return all(all_met(block.required.conditions, cells, vocabulary) is False for block in self.blocks)

    def __str__(self) -> str:
        text = "\n".join(map(str, self.blocks))
        return text or f"# Nothing is known to be {self.concept}: there is no positive example."
