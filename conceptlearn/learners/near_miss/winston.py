"""Winston's procedure for learning from near misses (Winston 1970; Artificial Intelligence, 3rd ed., 1992, ch. 16).

It departs from the book in two ways. The earlier examples are kept, so each change is checked against them, and the
marks are worked out afresh from all the negatives. And where no small change fits, a search replaces the model.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import compress
from typing import NamedTuple

from conceptlearn.core.conditions import Condition, Kind, Link, Not, OneOf, Test, substituted
from conceptlearn.core.definitions import Block, Mark
from conceptlearn.core.description import Description
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.learners.near_miss.differences import negatives_differences
from conceptlearn.learners.near_miss.idle_lines import without_implied_lines, without_restatements
from conceptlearn.learners.near_miss.marks import marked
from conceptlearn.learners.near_miss.revision import Revision
from conceptlearn.learners.near_miss.search import new_alternatives
from conceptlearn.learners.near_miss.tuning import TUNING
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.alignment import closest_alignment
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.evidence import evidence
from conceptlearn.matching.reasons import stated
from conceptlearn.search.beam import Beam, Goal
from conceptlearn.search.bounds import bounds_of, is_within
from conceptlearn.search.budget import Budget
from conceptlearn.search.node import SearchNode
from conceptlearn.search.operators import add_alternative, add_link, drop_link, generalize, implies, name_of, relax
from conceptlearn.search.refinement import RefinementOperator
from conceptlearn.search.trace import Step
from conceptlearn.search.training_set import TrainingSet, canonical_form

Update = tuple[list[Block], list[Step]]

_LINK_COST = 4
"""A positive is aligned by its structure first: a link outweighs a few kinds and values."""
_MATCHES_TRIED = 2
"""How many of the alternatives, the closest first, a positive may generalize before a search takes over."""


def winstons_procedure(model: Sequence[Block], sample: Sample) -> Update | None:
    """Match the example with the model, list the differences, and generalize or specialize.

    The model has a block for each alternative. The result is `None` if no small change fits the earlier examples.
    """
    blocks, steps = list(model), list[Step]()
    if sample.example.label:
        for match in sample.closest_matches(model)[:_MATCHES_TRIED]:
            # close-interval, climb-tree, enlarge-set or drop-link, for each difference
            if generalized := sample.generalize(model[match.at], match.differences, match.attempt):
                blocks[match.at], steps = generalized
                return blocks, steps
        return None
    for at, block in enumerate(model):
        if sample.matches(block):
            # require-link or forbid-link for a single difference, and require-one-of for several
            specialized = sample.specialize(block, sample.differences(block))
            if specialized is None:
                return None
            blocks[at], more = specialized
            steps += more
    return blocks, steps


def revised(
    concept: str, model: Sequence[Block], example: Example, training: TrainingSet, budget: Budget, keep_musts: bool
) -> Update:
    """The model changed to fit an example that it gets wrong: by Winston's procedure, or else by a search."""
    sample = Sample(example, training, keep_musts)
    blocks, steps = winstons_procedure(model, sample) or sample.search(concept, model, budget)
    return blocks, steps or [Step("no change", example, "it turns on an unknown")]


class Match(NamedTuple):
    """A positive's closest `attempt` at one of the model's blocks, and the conditions that it breaks there."""

    cost: float
    at: int
    attempt: Bindings
    differences: list[Condition]


class Sample:
    """The new example, which `training` holds with the earlier ones.

    With `keep_musts`, as for a hand-written model, a `must` stays one though no negative asks for it.
    """

    def __init__(self, example: Example, training: TrainingSet, keep_musts: bool) -> None:
        self.example, self.training, self.keep_musts = example, training, keep_musts
        self.refiner = RefinementOperator(training.index, training.positive)
        self.alone = indexed([example], training.background, example.concept)

    def matches(self, block: Block) -> bool:
        """Whether it breaks no `must`."""
        return bool(cover(self.alone, block.required, possibly=True).any())

    def closest_matches(self, model: Sequence[Block]) -> list[Match]:
        matches = []
        for at, block in enumerate(map(self._plain, model)):
            conditions = block.whole.conditions
            costs = [_LINK_COST if isinstance(condition, Link) else 1 for condition in conditions]
            attempt, broken = closest_alignment(self.alone, block.whole, costs)
            if len(attempt):
                matches.append(Match(float(broken[0] @ costs), at, attempt, list(compress(conditions, broken[0]))))
        return sorted(matches, key=lambda match: match.cost)

    def differences(self, block: Block) -> dict[Condition, str]:
        """Each condition in which the example differs from the block, and in words how."""
        training, description = self.training, self._plain(block).whole
        only, positives = training.only(training.number(self.example)), training.true_positives(description)
        names = canonical_form(self.example, training.background, training.plain).names
        told: dict[Condition, str] = {}
        for attempt, lacking, extra in negatives_differences(self.refiner, description, only, positives):
            objects = {variable: names.get(term, term) for variable, term in attempt.spelled(training.index)[0].items()}
            scenes = attempt.goals * 0
            columns = dict.fromkeys(attempt.columns, scenes + self.alone.nobody)
            columns |= {variable: self.alone.nodes_of(name, scenes) for variable, name in objects.items()}
            told |= {condition: self._in_words(condition, Bindings.start(scenes, columns)) for condition in lacking}
            told |= {c: f"it has {substituted(c.conditions[0], objects)}" for c in extra if isinstance(c, Not)}
        return told

    def generalize(
        self, block: Block, differences: Sequence[Condition], attempt: Bindings
    ) -> tuple[Block, list[Step]] | None:
        wider, steps, results = self._plain(block), [], []
        for condition in differences:
            values = stated(self.alone, attempt, condition)[0] if isinstance(condition, Kind | Test) else []
            before = wider.whole.conditions
            operator, wider = generalize(wider, condition, values, self.training.vocabulary)
            results.append([c for c in wider.whole.conditions if c not in before])
            became = ", ".join(map(str, results[-1]))
            change = f"{condition} becomes {became}" if became else f"{condition} is dropped"
            difference = self._in_words(condition, attempt)
            steps.append(Step(name_of(operator), self.example, change, condition, (difference,)))
        unmarked = self._unmarked(wider)
        revision = self._marked(unmarked.block)
        if revision is None or self._loses_a_positive(block, revision.block):
            return None
        if not cover(self.alone, revision.block.whole, possibly=True).any():
            return None
        steps = [self._with_outcome(step, new, revision.block) for step, new in zip(steps, results, strict=True)]
        earlier = [*block.marked(Mark.MUST), *wider.marked(Mark.MUST)]
        steps += [*self._requirements(revision, earlier, {}), *self._relaxations(unmarked, revision.block)]
        return revision.block, steps

    def specialize(self, block: Block, differences: Mapping[Condition, str]) -> tuple[Block, list[Step]] | None:
        unmarked = self._unmarked(block)
        revision = self._marked(self._plain(unmarked.block))
        if revision is None and self.keep_musts:
            revision = self._with_new_conditions(block)
        if revision is None or self._loses_a_positive(block, revision.block):
            return None
        requirements = self._requirements(revision, block.marked(Mark.MUST), differences)
        return revision.block, [*requirements, *self._relaxations(unmarked, revision.block)]

    def search(self, concept: str, model: Sequence[Block], budget: Budget) -> Update:
        """A new model from all the examples. Hand-written blocks stay if they exclude the negatives."""
        kept = [it for it in model if self.keep_musts and not self.training.false_positives(it.required).any()]
        new = new_alternatives(concept, self.training, self.refiner, budget, kept)
        blocks = reduce(add_alternative, (revision.block for revision in new), kept)
        text = "\n".join(map(str, blocks))
        if not model:
            return blocks, [Step("start", self.example, f"the first positive becomes the model\n{text}")]
        differences = tuple(self.differences(model[0]).values()) if len(model) == 1 else ()
        if len(blocks) > len(model):
            change = f"no single description takes it in, and a search over all the examples finds\n{text}"
            return blocks, [Step(name_of(add_alternative), self.example, change, differences=differences)]
        change = f"no small change fits, so a search over all the examples replaces the model\n{text}"
        steps = [Step("search", self.example, change, differences=differences)]
        # Where the search only added conditions, its marking reads as a continuation of the old model's.
        if len(model) == len(new) == 1 and set(model[0].whole.conditions) <= set(blocks[0].whole.conditions):
            steps += self._requirements(new[0], model[0].marked(Mark.MUST), {})
            steps += self._relaxations(self._unmarked(model[0]), blocks[0])
        return blocks, steps

    def _with_outcome(self, step: Step, results: Sequence[Condition], block: Block) -> Step:
        """A generalization may leave a line that says nothing, and that marking leaves out."""
        vocabulary = self.training.vocabulary
        if not results or any(_is_akin(new, c, vocabulary) for new in results for c in block.whole.conditions):
            return step
        return replace(step, change=f"{step.change}, which is too wide to be worth saying")

    def _plain(self, block: Block) -> Block:
        """Without the lines that only restate others, and that marking will work out again."""
        if self.keep_musts:
            return block
        conditions = (c for c in block.whole.conditions if not isinstance(c, OneOf))
        kept = without_restatements(list(conditions), self.training.vocabulary)
        return replace(block, lines=tuple(line for line in block.lines if line.condition in kept))

    def _unmarked(self, block: Block) -> Revision:
        """With every learned `must` relaxed, since a later example may explain a negative better."""
        revision = Revision(block)
        if not self.keep_musts:
            revision.relax(*block.marked(Mark.MUST))
        return revision

    def _marked(self, block: Block) -> Revision | None:
        description = Description(block.head, block.whole.conditions)
        revision = marked(self.training, self.refiner, block.concept, description, block.marked(Mark.MUST))
        if revision and self.keep_musts:
            revision.block = self._with_earlier_guesses(revision.block, block)
        return revision and revision.tidied(self.training.vocabulary)

    def _with_earlier_guesses(self, block: Block, earlier: Block) -> Block:
        """A `must` that is kept is not worked out again, so its guess is kept too. A nearer bound replaces it."""
        vocabulary, must = self.training.vocabulary, block.marked(Mark.MUST)
        for guess in earlier.marked(Mark.EXPECTED):
            if bounds_of(guess, vocabulary):
                block = add_link(block, guess, Mark.EXPECTED)
        for old in earlier.marked(Mark.MUST):
            if any(is_within(new, old, vocabulary) for new in must if new not in earlier.marked(Mark.MUST)):
                block = drop_link(block, old)
        return without_implied_lines(block, vocabulary)

    def _with_new_conditions(self, block: Block) -> Revision | None:
        """A hand-written block leaves things unsaid, so its positives may show what the negative lacks."""
        positives, negatives = self.training.true_positives(block.whole), self.training.negative
        if not positives.any():
            raise NoAnswer(
                f"the negative {self.example.name} meets the hand-written concept {block.concept}, and no positive "
                "shows how it should differ. Add a positive, or change the concept",
                [self.example.name],
            )
        start = SearchNode.empty(self.training.index, block.head, positives | negatives).meeting(block.whole.conditions)
        node = Beam(self.refiner, Goal(positives, negatives, int(positives.sum())), TUNING.width, Budget()).search(
            start
        )
        if node is None or node.count(negatives):
            return None
        return self._marked(reduce(add_link, node.conditions[len(start.conditions) :], block))

    def _loses_a_positive(self, before: Block, after: Block) -> bool:
        return bool((self.training.true_positives(before.whole) & ~self.training.true_positives(after.whole)).any())

    def _in_words(self, condition: Condition, attempt: Bindings) -> str:
        why = evidence(self.alone, attempt, condition)[0]
        if not why:
            return f"it breaks {condition}"
        if isinstance(condition, Not):
            return f"it has {why}"
        return why if isinstance(condition, Link) else f"{why}, where the model has {condition}"

    def _requirements(
        self, revision: Revision, earlier: Sequence[Condition], differences: Mapping[Condition, str]
    ) -> Iterator[Step]:
        """The operators that marking applied, but for those that only restored one of the `earlier` musts."""
        for condition in revision.block.marked(Mark.MUST):
            operator = revision.required.get(condition)
            if operator is None or any(implies(old, condition, self.training.vocabulary) for old in earlier):
                continue
            why = ""
            if self.example.label:
                why = ", as what is left to explain an earlier negative"
            elif differences and _ties_a_part(condition) and condition not in differences:
                why = ", or else other objects could play the parts"
            yield Step(name_of(operator), self.example, f"must {condition}{why}", condition, (*differences.values(),))

    def _relaxations(self, unmarked: Revision, block: Block) -> Iterator[Step]:
        """The musts that were relaxed, but for those that marking restored in the block."""
        for condition in unmarked.relaxed:
            is_restored = any(_is_akin(condition, c, self.training.vocabulary) for c in block.marked(Mark.MUST))
            if not is_restored and not isinstance(condition, OneOf):
                change = f"{condition} is no longer a must: no negative needs it"
                yield Step(name_of(relax), self.example, change, condition)


def _is_akin(one: Condition, other: Condition, vocabulary: Vocabulary) -> bool:
    """Whether the second is the first made wider, or its bound moved."""
    return implies(one, other, vocabulary) or is_within(other, one, vocabulary)


def _ties_a_part(condition: Condition) -> bool:
    return isinstance(condition, Kind) or (isinstance(condition, Link) and not condition.is_attribute)
