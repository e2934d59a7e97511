"""Which conditions of a description the negatives demand: `must`, `must one of`, or only `usually`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import floor, prod

import numpy as np

from conceptlearn.core.conditions import (
    Between,
    Condition,
    Kind,
    Link,
    OneOf,
    Test,
    breadth,
    is_prohibition,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, Number, number
from conceptlearn.learners.near_miss.differences import as_one, negatives_differences
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.search.refinement import RefinementOperator
from conceptlearn.search.significance import ENOUGH_TO_TELL, TOO_REGULAR, is_insignificant, log_chance
from conceptlearn.search.training_set import TrainingSet

_MAX_ALIGNED = 128
_MAX_UNSETTLED = 12
_MAX_CASES = 64
_MAX_IDLE_SET_LENGTH = 4


def marked(
    lesson: TrainingSet,
    refiner: RefinementOperator,
    concept: str,
    description: Description,
    given: Iterable[Condition] = (),
) -> Block | None:
    """The description as a block that excludes the negatives, or `None` if it lets one in for good.

    The `given` conditions are `must` whatever the negatives say.
    """
    marking = _Marking(lesson, refiner, description, given)
    marking.drop_what_says_nothing()
    marking.require_single_differences()
    marking.weigh_several_differences()
    if not marking.tie_parts():
        return None
    block = Block(concept, description.head, tuple(marking.lines()))
    is_sound = (
        not lesson.false_positives(block.whole).any() and lesson.true_positives(block.whole)[marking.positives].all()
    )
    return block if is_sound else None


class _Marking:
    def __init__(
        self, lesson: TrainingSet, refiner: RefinementOperator, description: Description, given: Iterable[Condition]
    ) -> None:
        self.lesson, self.refiner, self.index, self.description = lesson, refiner, lesson.index, description
        self.conditions = list(description.conditions)
        self.positives = lesson.true_positives(description)
        self.undecided = cover(self.index, description, True, lesson.negative & lesson.vague) & ~lesson.false_positives(
            description
        )
        self.negatives = lesson.negative & ~self.undecided
        self.given = list(given)
        self.must = list(self.given)
        self.unsettled: list[list[Condition]] = []
        count = max(1, int(self.positives.sum()))
        self.luck = {c: count * log_chance(self.index, c, self.conditions) for c in self.conditions}

    def _admitted(self, conditions: Iterable[Condition]) -> Mask:
        return cover(self.index, self.description.keeping(conditions), True, self.negatives)

    def _without(self, *conditions: Condition) -> list[Condition]:
        gone = set(conditions)
        return [other for other in self.conditions if other not in gone]

    def drop_what_says_nothing(self) -> None:
        """An absent link is never `usually`, nor is plain luck: they stay only if a negative needs them."""
        false_positives, count = self.lesson.false_positives(self.description), max(1, int(self.positives.sum()))
        tests = [
            c
            for c in self.conditions
            if isinstance(c, Kind | Test) and is_insignificant(c, self.luck[c] / count, count)
        ]
        prohibitions = [c for c in reversed(self.conditions) if is_prohibition(c)]
        # A run that can go as a whole could go one by one, so a wide table's idle columns go in a few tries.
        runs = [[c for c in sorted(tests, key=lambda c: -self.luck[c]) + prohibitions if c not in self.given]]
        while runs:
            run = runs.pop()
            rest = self._without(*run)
            if (self.lesson.false_positives(self.description.keeping(rest)) == false_positives).all():
                self.conditions = rest
            elif half := len(run) // 2:
                runs += [run[half:], run[:half]]
        self.description = self.description.keeping(self.conditions)

    def require_single_differences(self) -> None:
        """Prohibitions wait, since the negative that breaks one may have other extra links."""
        false_positives = self._admitted(self.conditions)
        self.singles = {c: self._admitted(self._without(c)) & ~false_positives for c in self.conditions}

    def weigh_several_differences(self) -> None:
        """Align negatives with the description, to see all that each of them differs in."""
        pending = [c for c, negatives in self.singles.items() if negatives.any() and c not in self.must]
        asked = _first(self._admitted(self.must + pending), _MAX_ALIGNED)
        for condition in pending:
            asked |= _first(self.singles[condition], 8)
        found = negatives_differences(self.refiner, self.description, asked, self.positives) if asked.any() else ()
        several = []
        for attempt, lacking, extra in found:
            alone = [c for c in pending if self.singles[c][attempt.goals[0]]]
            several.append((alone[:1] if len(alone) == 1 else lacking) + extra)
        for differences in sorted(filter(None, several), key=lambda listed: (not as_one(listed), len(listed))):
            if any(c in self.must for c in differences):
                continue
            if as_one(differences):
                self.must += as_one(differences)
            elif not any(set(earlier) <= set(differences) for earlier in self.unsettled):
                self.unsettled.append(differences)
        self._keep_few_unsettled()

    def _keep_few_unsettled(self) -> None:
        """Past a few open questions, the simplest reading of the negatives serves a reader better."""
        linked = {IT, *variables_in(*self.description.head)}
        linked |= {variable for c in self.must if isinstance(c, Link) for variable in variables(c)}
        del self.unsettled[_MAX_UNSETTLED:]
        while (
            prod(
                len(options) for options in self.unsettled if not all(linked.issuperset(variables(c)) for c in options)
            )
            > _MAX_CASES
        ):
            self.unsettled.pop()

    def _choices(self) -> list[Condition]:
        return [OneOf(tuple((option,) for option in options)) for options in self.unsettled]

    def tie_parts(self) -> bool:
        """Add the fewest `must`s with which no other casting of a negative's objects slips through."""
        pool = [condition for condition in self.conditions if condition not in self.must]
        if self._admitted(self.must + self._choices() + pool).any():
            return False
        for condition in sorted(pool, key=lambda c: (isinstance(c, Link), not is_prohibition(c), -self.luck[c])):
            rest = [other for other in pool if other != condition]
            if self._can_do_with(self.must + self._choices() + rest, condition):
                pool = rest
        self.must += pool
        for options in list(self.unsettled):
            others = [choice for choice, kept in zip(self._choices(), self.unsettled, strict=True) if kept != options]
            if not self._admitted(self.must + others).any():
                self.unsettled.remove(options)
        return True

    def _can_do_with(self, conditions: list[Condition], dropped: Condition) -> bool:
        if self._admitted(conditions).any() or (is_prohibition(dropped) and self.undecided.any()):
            return False
        # Without its link, a variable no longer reaches a value or a thing of the world.
        looser = self.description.keeping(conditions)
        return not isinstance(dropped, Link) or bool(
            (cover(self.index, looser, True, self.positives) == self.positives).all()
        )

    def lines(self) -> Iterable[Line]:
        options = {option for options in self.unsettled for option in options}
        for condition in dict.fromkeys(self.conditions + self.must):
            if condition in self.must or self._is_believed(condition):
                mark = Mark.MUST if condition in self.must else Mark.EXPECTED
                wider = self._with_margin(condition)
                self.must = [wider if other == condition else other for other in self.must]
                yield Line(mark, wider)
                if wider != condition:
                    yield Line(Mark.USUALLY, condition)
            elif not is_prohibition(condition) and (
                condition in options or self.undecided.any() or breadth(condition) <= _MAX_IDLE_SET_LENGTH
            ):
                yield Line(Mark.USUALLY, condition)
        yield from (Line(Mark.MUST, choice) for choice in self._choices())

    def _is_believed(self, condition: Condition) -> bool:
        """Whether to guess by it. With few positives, only by the links that hold a `must` to its part."""
        if self.positives.sum() >= ENOUGH_TO_TELL:
            return self.luck[condition] < TOO_REGULAR and not is_prohibition(condition)
        linked = {v for c in self.must if isinstance(c, Link) for v in variables(c)} | {*self.description.head}
        loose = {v for c in self.must if isinstance(c, Kind | Test) for v in variables(c)} - linked - {IT}
        return isinstance(condition, Link) and not loose.isdisjoint(condition.args)

    def _with_margin(self, condition: Condition) -> Condition:
        """The positives' interval falls short of the true one, by about its length over their number."""
        count = int(self.positives.sum())
        if not isinstance(condition, Test) or count < ENOUGH_TO_TELL or condition in self.given:
            return condition
        match condition.allowed:
            case Between(int() | float() as low, int() | float() as high):
                ends = [low, high]
            case _:
                return condition
        nodes = self.index.relation(condition.attribute, 2).values[0]
        amounts = self.index.symbols.measure(self.index.symbols_of(nodes))[1]
        amounts = amounts[np.isfinite(amounts)]
        places = next((places for places in range(12) if (amounts.round(places) == amounts).all()), 12)
        room = [low - amounts.min(), amounts.max() - high]
        others = [other for other in self.must if other != condition] + self._choices()
        for side, sign in enumerate((-1, 1)):
            steps = min(floor(2.5 * (high - low) / count * 10**places - 0.5), round(room[side] * 10**places))
            while steps > 0 and condition in self.must:
                halfway = _moved(ends, side, sign * 2 * steps, places)
                if not self._admitted([*others, replace(condition, allowed=Between(*halfway))]).any():
                    break
                steps //= 2
            ends = _moved(ends, side, sign * steps, places) if steps > 0 else ends
        return replace(condition, allowed=Between(*ends))


def _moved(ends: Sequence[Number], side: int, steps: int, places: int) -> list[Number]:
    return [number(round(end + steps / 10**places, places)) if at == side else end for at, end in enumerate(ends)]


def _first(examples: Mask, most: int) -> Mask:
    return examples & (examples.cumsum() <= most)
