"""Current-best-hypothesis search (Russell and Norvig, section 20.1): one hypothesis, repaired example by example.

The hypothesis is a list of alternatives. A missed positive generalizes one of them or adds another;
a covered negative specializes those that cover it. Where no repair fits the earlier examples, the
search backs up to the last choice that had another way.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, product
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Compared, Condition, Kind, Test, compares
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term
from conceptlearn.hypotheses.base import Hypothesis, Statements
from conceptlearn.hypotheses.blocks import Blocks
from conceptlearn.learners.base import Fit, Learner, LearningTask, Tags
from conceptlearn.learners.near_miss.most_specific import most_specific_description, refuse_indiscernible
from conceptlearn.learners.near_miss.names import with_readable_names
from conceptlearn.matching.alignment import closest_alignment
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.reasons import stated
from conceptlearn.matching.single_row import cells_of
from conceptlearn.search.beam import Beam, Goal
from conceptlearn.search.budget import Budget
from conceptlearn.search.node import SearchNode, head_for
from conceptlearn.search.operators import (
    Operator,
    add_alternative,
    add_link,
    close_interval,
    drop_link,
    generalize,
    name_of,
    without_implied,
)
from conceptlearn.search.refinement import RefinementOperator
from conceptlearn.search.trace import Step
from conceptlearn.search.training_set import TrainingSet

_AGREES = "the hypothesis agrees with it"
_LONG, _GROWTH = 200, 2
"""A search goes over every example, so in a long lesson it waits until they have doubled."""


class CurrentBest(Learner):
    method = "current-best"
    tags = Tags(trusts_labels=True, is_incremental=True, saves_examples=True)
    _searched_at = 0

    def restore(self, task: LearningTask, saved: Statements) -> Blocks:
        return Blocks(task.concept, saved.blocks)

    def fit(self, task: LearningTask, budget: Budget) -> Fit:
        examples = list(task.examples)
        training = TrainingSet(examples, task.background)
        blocks, steps = _BacktrackingSearch(task.concept, examples, training, budget, task.given).run()
        new = set(map(id, task.traced or ()))
        return Fit(Blocks(task.concept, blocks), list(dropwhile(lambda step: id(step.example) not in new, steps)))

    def update(self, task: LearningTask, current: Hypothesis, example: Example, budget: Budget) -> Fit:
        assert isinstance(current, Blocks)
        if current.is_consistent_with(example, task.background):
            return Fit(current, [Step("no change", example, _AGREES)], is_provisional=True)
        if _LONG < len(task.store) < self._searched_at * _GROWTH and _is_new_row(example, task):
            step = Step("keep", example, "the hypothesis is repaired when it is next used")
            return Fit(current, [step], is_provisional=True)
        fit, self._searched_at = self.fit(task._replace(traced=[example]), budget), len(task.store)
        return fit


def _is_new_row(example: Example, task: LearningTask) -> bool:
    """Whether it is a row that no other contradicts, so that a search cannot fail on it."""
    facts = set(example.facts)
    rivals = (other for other in task.store.distinct if other.label != example.label and facts.issubset(other.facts))
    return cells_of(example, task.background) is not None and not example.has_unknowns and not any(rivals)


@dataclass(frozen=True)
class BacktrackingTuning:
    branches: int = 3
    """The specializations that are kept to back up to, for one negative: work against the need to split."""
    max_backtracks: int = 40
    """Work against the number of alternatives. A time limit raises it."""
    width: int = 3
    """Of the beam that finds a new alternative: work against its length."""


TUNING = BacktrackingTuning()


class _Repair(NamedTuple):
    blocks: list[Block]
    operator: Operator
    change: str


class _BacktrackingSearch:
    def __init__(
        self, concept: str, examples: list[Example], training: TrainingSet, budget: Budget, given: Sequence[Block]
    ) -> None:
        refuse_indiscernible(training)
        self.concept, self.examples, self.budget, self.given = concept, examples, budget, given
        self.training, self.index = training, training.index
        self.order = np.array([training.number(example) for example in examples], int)
        self.refiner = RefinementOperator(training.index, training.positive)
        self.seen: Mask = np.zeros(training.index.size, bool)
        self.choices: list[tuple[int, Iterator[_Repair]]] = []
        """The examples that have been repaired, each with the repairs that are still untried."""
        self.backtracks_left = budget.scaled(TUNING.max_backtracks)
        self._covers: dict[tuple[object, ...], Mask] = {}

    def run(self) -> tuple[list[Block], list[Step]]:
        blocks, steps, at = list(self.given), list[Step](), 0
        while at < len(self.order) and not self.budget.is_spent:
            if agreeing := self._agreeing(blocks, at):
                steps += (Step("no change", it, _AGREES) for it in self.examples[at : at + agreeing])
                at += agreeing
                continue
            stuck, (at, repair) = at, self._repair(blocks, at)
            if at != stuck:
                why = f"no repair fits, so back to {self.examples[at].name}"
                steps.append(Step("backtrack", self.examples[stuck], why))
            blocks = repair.blocks
            text = "\n  or ".join(str(block.whole) for block in blocks) or "nothing"
            steps.append(Step(name_of(repair.operator), self.examples[at], f"{repair.change}\nhypothesis: {text}"))
            at += 1
        return [with_readable_names(self.training, block) for block in blocks], steps

    def _repair(self, blocks: list[Block], stuck: int) -> tuple[int, _Repair]:
        """A repair for this example, or else the next one for an earlier example, with that example's place."""
        number = int(self.order[stuck])
        repairs = self._generalized if self.training.positive[number] else self._specialized
        self.choices.append((stuck, repairs(blocks, number)))
        while self.choices:
            at, untried = self.choices[-1]
            self._see(at)
            if repair := next(untried, None):
                return at, repair
            self.choices.pop()
            self.backtracks_left = max(0, self.backtracks_left - 1)
            if self.choices and not self.backtracks_left:
                self.budget.cut_short(
                    f"The search reached its limit of {self.budget.scaled(TUNING.max_backtracks)} backtracks, so it "
                    "may have more alternatives than it needs. --method near-miss searches more widely."
                    + self.budget.advice
                )
                self.choices.clear()
        self._see(stuck)
        return stuck, self.split(blocks, number)

    def _see(self, last: int) -> None:
        self.seen = np.zeros_like(self.seen)
        self.seen[self.order[: last + 1]] = True

    def _agreeing(self, blocks: Sequence[Block], start: int) -> int:
        """How many examples in a row, from this one, the hypothesis gets right."""
        covered = np.any([np.zeros_like(self.seen), *map(self._cover, blocks)], axis=0)
        wrong = (covered != self.training.positive)[self.order[start:]]
        return int(wrong.argmax()) if wrong.any() else len(wrong)

    def _cover(self, block: Block) -> Mask:
        """The block's true and false positives."""
        key = block.head, block.lines
        if key not in self._covers:
            self._covers[key] = self.training.true_positives(block.whole) | self.training.false_positives(block.whole)
        return self._covers[key]

    def _excludes(self, block: Block) -> bool:
        return not (self._cover(block) & self.seen & self.training.negative).any()

    def _block(self, description: Description) -> Block:
        conditions = without_implied(description.conditions, self.training.vocabulary)
        return Block(self.concept, description.head, tuple(Line(Mark.MUST, c) for c in conditions))

    def _generalized(self, blocks: list[Block], number: int) -> Iterator[_Repair]:
        for at, block in enumerate(blocks):
            table, broken = closest_alignment(
                self.index, block.whole, [1] * len(block.lines), self.training.only(number)
            )
            failing = [line.condition for line, fails in zip(block.lines, broken.sum(axis=0), strict=True) if fails]
            dropped = widened = block
            operator: Operator = drop_link
            for condition in failing:
                values = stated(self.index, table, condition)[0] if isinstance(condition, Kind | Test) else []
                operator, widened = self._widened(widened, condition, values)
                dropped = drop_link(dropped, condition)
            repairs: dict[Operator, Block] = {drop_link: dropped, operator: widened}
            for operator, wider in repairs.items():
                if (
                    self._excludes(wider)
                    and self._cover(wider)[number]
                    and not (self._cover(block) & ~self._cover(wider)).any()
                ):
                    change = f"it is missed, so {block.whole} becomes {wider.whole}"
                    before, after = (self._beside(wider, others) for others in (blocks[:at], blocks[at + 1 :]))
                    yield _Repair([*before, wider, *after], operator, change)
        new = self._alternative(self.training.only(number))
        yield _Repair(add_alternative(blocks, new), add_alternative, f"it is missed, so {new.whole} is added")

    def _beside(self, wider: Block, others: list[Block]) -> list[Block]:
        """Those that cover some positive so far that `wider` does not. Of an author's alternatives, none goes."""
        missed = self.seen & self.training.positive & ~self._cover(wider)
        return [block for block in others if self.given or (self._cover(block) & missed).any()]

    def _widened(self, block: Block, condition: Condition, values: Sequence[Term]) -> tuple[Operator, Block]:
        """A bound that a negative called for moves as far as the positive, where `generalize` would drop it."""
        orders = self.training.vocabulary.orders
        match condition, values:
            case Test(allowed=Compared("<=" | ">=")) as bound, [value] if compares(value, "<=", value, orders):
                return close_interval, close_interval(block, bound, value, orders)
        return generalize(block, condition, values, self.training.vocabulary)

    def _alternative(self, positives: Mask) -> Block:
        """A short description of some of the positives, as many as can be, that excludes the negatives so far."""
        number, negatives = int(positives.argmax()), self.seen & self.training.negative
        start = SearchNode.empty(
            self.index, head_for(self.training.forms[number].anonymous.args), positives | negatives
        )
        node = Beam(self.refiner, Goal(positives, negatives, 1), TUNING.width, Budget()).search(start)
        if node is not None:
            block = self._block(node.description)
            if self._excludes(block) and self._cover(block)[positives].any():
                return block
        return self._block(most_specific_description(self.training, number))

    def _specialized(self, blocks: list[Block], number: int) -> Iterator[_Repair]:
        guilty = [at for at, block in enumerate(blocks) if self._cover(block)[number]]
        for narrower in islice(product(*(self._narrower(blocks[at], number) for at in guilty)), TUNING.branches):
            changes = dict(zip(guilty, narrower, strict=True))
            told = " and ".join(f"{blocks[at].whole} becomes {block.whole}" for at, block in changes.items())
            yield _Repair(
                [changes.get(at, block) for at, block in enumerate(blocks)], add_link, f"it is covered, so {told}"
            )

    def _narrower(self, block: Block, number: int) -> list[Block]:
        """The block with one more condition, which keeps its positives so far and excludes the negative."""
        positives = self._cover(block) & self.seen & self.training.positive
        node = SearchNode.empty(self.index, block.head, positives | self.training.only(number)).meeting(
            block.whole.conditions
        )
        offers = [
            (family.cost[at], -family.surprise[at], order, at, family)
            for order, family in enumerate(self.refiner.refinements(node))
            for at in np.flatnonzero((family.kept[0] == positives.sum()) & (family.kept[1] == 0)).tolist()
        ]
        refined = (
            node.refined(family.refinement(at)) for *_, at, family in sorted(offers, key=lambda offer: offer[:4])
        )
        candidates = (self._with_last_step(found) for found in refined if found.says_more(positives))
        fitting = (c for c in candidates if not self._cover(c)[number] and self._cover(c)[positives].all())
        return list(islice(fitting, TUNING.branches))

    def _with_last_step(self, node: SearchNode) -> Block:
        added = node.steps[-1].conditions
        block = self._block(node.description.keeping(node.conditions[: -len(added)]))
        for condition in added:
            block = add_link(block, condition, Mark.MUST)
        return self._block(block.whole)

    def split(self, blocks: list[Block], number: int) -> _Repair:
        """The last resort: the alternatives that cover the negative go, and their positives get new ones."""
        kept = [block for block in blocks if not self._cover(block)[number]]
        missed = self.seen & self.training.positive
        for block in kept:
            missed &= ~self._cover(block)
        while missed.any():
            kept.append(self._alternative(missed))
            missed &= ~self._cover(kept[-1])
        return _Repair(
            kept, self.split, "it is covered and no one condition excludes it, so its alternatives are replaced"
        )
