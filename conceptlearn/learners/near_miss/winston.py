"""Winston's step: align one example with the model, list the differences, and apply an operator to each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from conceptlearn.core.conditions import Condition, Kind, Link, Not, OneOf, Test, is_prohibition, substituted
from conceptlearn.core.definitions import Block, Mark
from conceptlearn.core.description import Description
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.learners.near_miss.differences import negatives_differences
from conceptlearn.learners.near_miss.marks import marked
from conceptlearn.learners.near_miss.names import tidied
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.alignment import closest_alignment
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.reasons import evidence, stated
from conceptlearn.search.beam import Beam, Goal
from conceptlearn.search.budget import Budget
from conceptlearn.search.node import SearchNode
from conceptlearn.search.operators import add_link, generalize, implies, without_implied
from conceptlearn.search.refinement import RefinementOperator
from conceptlearn.search.trace import Step
from conceptlearn.search.training_set import TrainingSet, canonical_form

Revision = tuple[list[Block], list[Step]]

_WIDTH = 8
_LINK_COST = 4
"""A positive is aligned by its structure first: a link outweighs a few kinds and values."""


class Story:
    """`lesson` ends with `example`. With `keep_musts`, a `must` stays one though no negative asks for it."""

    def __init__(self, lesson: TrainingSet, refiner: RefinementOperator, example: Example, keep_musts: bool) -> None:
        self.lesson, self.refiner, self.example, self.keep_musts = lesson, refiner, example, keep_musts
        self.alone = indexed([example], lesson.background, example.concept)

    def revised(self, blocks: Sequence[Block]) -> Revision | None:
        """The blocks changed to fit the example, or `None` if no small change will do."""
        return self._generalized(blocks) if self.example.label else self._specialized(blocks)

    def differences(self, block: Block) -> dict[Condition, str]:
        """Each condition in which the example differs from the block, and in words how."""
        told: dict[Condition, str] = {}
        description, only = self._plain(block).whole, self.lesson.only(self.lesson.number(self.example))
        names = canonical_form(self.example, self.lesson.background, self.lesson.plain).names
        for attempt, lacking, extra in negatives_differences(
            self.refiner, description, only, self.lesson.true_positives(description)
        ):
            cast = {variable: names.get(term, term) for variable, term in attempt.spelled(self.lesson.index)[0].items()}
            columns = {v: self.alone.nodes_of(cast[v], attempt.goals * 0) for v in cast}
            row = Bindings.start(
                attempt.goals * 0, dict.fromkeys(attempt.columns, attempt.goals * 0 + self.alone.nobody) | columns
            )
            told |= {condition: self._told(row, condition) for condition in lacking}
            told |= {c: f"it has {substituted(c.conditions[0], cast)}" for c in extra if isinstance(c, Not)}
        return told

    def _told(self, attempt: Bindings, condition: Condition) -> str:
        why = evidence(self.alone, attempt, condition)[0]
        if isinstance(condition, Link | Not) and why:
            return f"it has {why}" if isinstance(condition, Not) else why
        return f"{why}, where the model has {condition}" if why else f"it breaks {condition}"

    def _plain(self, block: Block) -> Block:
        """Without the lines that only restate others, and that marking will work out again."""
        if self.keep_musts:
            return block
        kept = without_implied((c for c in block.whole.conditions if not isinstance(c, OneOf)), self.lesson.vocabulary)
        return replace(block, lines=tuple(line for line in block.lines if line.condition in kept))

    def _remarked(self, block: Block) -> Block | None:
        given = block.marked(Mark.MUST) if self.keep_musts else ()
        description = Description(block.head, block.whole.conditions)
        found = marked(self.lesson, self.refiner, block.concept, description, given)
        return found and tidied(found, self.lesson.vocabulary)

    def _specialized(self, blocks: Sequence[Block]) -> Revision | None:
        revised = list(blocks)
        steps: list[Step] = []
        for at, block in enumerate(blocks):
            if cover(self.alone, block.required, possibly=True).any():
                stricter = self._remarked(self._plain(block)) or self._with_new_conditions(block)
                if (
                    stricter is None
                    or (self.lesson.true_positives(block.whole) & ~self.lesson.true_positives(stricter.whole)).any()
                ):
                    return None
                revised[at] = stricter
                steps += new_demands(self.lesson, [block], stricter, self.example, self.differences(block))
        return revised, steps

    def _with_new_conditions(self, block: Block) -> Block | None:
        """A hand-written block leaves things unsaid, so its positives may show what the negative lacks."""
        positives = self.lesson.true_positives(block.whole)
        if not self.keep_musts:
            return None
        if not positives.any():
            raise NoAnswer(
                f"the negative {self.example.name} meets the hand-written concept {block.concept}, and no positive "
                "shows how it should differ. Add a positive, or change the concept",
                [self.example.name],
            )
        start = SearchNode.empty(self.lesson.index, block.head, positives | self.lesson.negative)
        start = start.meeting(block.whole.conditions)
        goal = Goal(positives, self.lesson.negative, int(positives.sum()))
        draft = Beam(self.refiner, goal, _WIDTH, Budget()).search(start)
        if draft is None or draft.count(self.lesson.negative):
            return None
        return self._remarked(reduce(add_link, draft.conditions[len(start.conditions) :], block))

    def _generalized(self, blocks: Sequence[Block]) -> Revision | None:
        attempts = []
        for at, block in enumerate(map(self._plain, blocks)):
            costs = [_LINK_COST if isinstance(condition, Link) else 1 for condition in block.whole.conditions]
            table, broken = closest_alignment(self.alone, block.whole, costs)
            if len(table):
                attempts.append((float(broken[0] @ costs), at, block, table, broken[0]))
        for _, at, block, attempt, broken in sorted(attempts, key=lambda entry: entry[:2])[:2]:
            steps = []
            for condition in [c for c, fails in zip(block.whole.conditions, broken, strict=True) if fails]:
                block, step = self._widen(block, condition, attempt)
                steps.append(step)
            wider = self._remarked(block)
            if wider and self._takes_in_more(blocks[at], wider):
                steps += new_demands(self.lesson, [blocks[at], block], wider, self.example, {})
                return [*blocks[:at], wider, *blocks[at + 1 :]], steps
        return None

    def _takes_in_more(self, block: Block, wider: Block) -> bool:
        lost = self.lesson.true_positives(block.whole) & ~self.lesson.true_positives(wider.whole)
        return not lost.any() and bool(cover(self.alone, wider.whole, possibly=True).any())

    def _widen(self, block: Block, condition: Condition, attempt: Bindings) -> tuple[Block, Step]:
        values = stated(self.alone, attempt, condition)[0] if isinstance(condition, Kind | Test) else []
        name, wider = generalize(block, condition, values, self.lesson.vocabulary)
        became = ", ".join(str(c) for c in wider.whole.conditions if c not in block.whole.conditions)
        change = f"{condition} becomes {became}" if became else f"{condition} is dropped"
        return wider, Step(name, self.example, change, condition, (self._told(attempt, condition),))


def new_demands(
    lesson: TrainingSet, before: Sequence[Block], after: Block, example: Example, differences: Mapping[Condition, str]
) -> Iterator[Step]:
    """A step for each `must` that has come or gone since the last of the blocks `before`."""
    new, told = after.marked(Mark.MUST), tuple(differences.values())
    known = [condition for block in before for condition in block.marked(Mark.MUST)]
    for condition in new:
        if any(implies(other, condition, lesson.vocabulary) for other in known):
            continue
        why = ""
        if example.label:
            why = ", as what is left to explain an earlier negative"
        elif differences and isinstance(condition, Link | Kind) and condition not in differences:
            why = ", or else other objects could play the parts"
        operator = "forbid-link" if is_prohibition(condition) else "require-link"
        yield Step(operator, example, f"must {condition}{why}", condition, told)
    for condition in before[-1].marked(Mark.MUST):
        if not isinstance(condition, OneOf) and not any(implies(condition, c, lesson.vocabulary) for c in new):
            yield Step("relax", example, f"{condition} is no longer a must: no negative needs it", condition)
