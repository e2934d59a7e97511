"""A disjunction of `concept` blocks, which is what the near-miss and current-best learners find."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition
from conceptlearn.core.definitions import Block, Rival, Rule, phrases
from conceptlearn.core.example import Example, content_of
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

DOUBT = 0.1
"""A verdict is `maybe` where rivals of so much weight in all would give the other."""
_NOISE = 1e-9


@dataclass(frozen=True, eq=False)
class Blocks(Hypothesis):
    blocks: Sequence[Block] = ()
    rivals: Sequence[Rival] = ()
    """Other definitions that fit the examples, the weightiest first. They change no prediction.

    One with no lines stands for a concept that the search did not find, and so disputes every verdict
    but those on the training `examples`.
    """
    examples: Sequence[Example] = ()

    @property
    def statements(self) -> Statements:
        return Statements(blocks=self.blocks, rivals=self.rivals)

    @property
    def conditions(self) -> list[Condition]:
        return [condition for block in self.blocks for condition in block.whole.conditions]

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks)

    def predict(self, index: Index, among: Mask | None) -> Mask:
        return verdicts.predictions(index, self.blocks, among)

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        found = verdicts.verdicts(index, self.blocks, among)
        firm, guesses = np.zeros(index.size, bool), np.zeros(index.size, bool)
        for example, verdict in found.items() if self.rivals else ():
            firm[example], guesses[example] = verdict.answer != "maybe", bool(verdict)
        for example, rival in self._contested(index, guesses, firm).items():
            found[example] = _doubted(found[example], rival.block)
        return found

    def undecided(self, index: Index) -> Mask:
        yes, maybe = verdicts.answers(index, self.blocks)
        maybe[list(self._contested(index, yes, ~maybe))] = True
        return maybe

    def _contested(self, index: Index, guesses: Mask, among: Mask) -> dict[int, Rival]:
        """The examples on which enough rivals disagree with the guess, each with the weightiest of those."""
        dissent, first = np.zeros(index.size), np.full(index.size, len(self.rivals))
        left = sum(rival.weight for rival in self.rivals)
        for at, rival in enumerate(self.rivals):
            if not (open_ := among & (dissent < DOUBT - _NOISE) & (dissent + left >= DOUBT - _NOISE)).any():
                break
            differs = open_ & self._disputed(rival, index, guesses, open_)
            dissent[differs], first[differs] = dissent[differs] + rival.weight, first[differs].clip(max=at)
            left -= rival.weight
        return {example: self.rivals[first[example]] for example in np.flatnonzero(dissent >= DOUBT - _NOISE).tolist()}

    def _disputed(self, rival: Rival, index: Index, guesses: Mask, among: Mask | None) -> Mask:
        if rival.block.lines:
            return np.asarray(verdicts.predictions(index, [rival.block], among) != guesses)
        known = {content_of(example) for example in self.examples}
        return np.array([content_of(example) not in known for example in index.examples], bool)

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


def _doubted(verdict: Verdict, rival: Block) -> Verdict:
    other = "no" if verdict.prediction else "yes"
    if rival.lines:
        doubt = f"the examples also fit `{'; '.join(phrases(rival.as_printed))}`, which says {other}"
    else:
        doubt = "the definition says no more than a list of the examples would"
    return replace(verdict, answer="maybe", reason=f"{verdict.reason}; but {doubt}")
