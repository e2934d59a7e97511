"""Marking: which conditions the negatives show to be a `must` or a `must one of`, and which are only `usually`.

As in Winston (1992, ch. 16), a near miss's one difference gets require-link or forbid-link. Winston passes over a
negative with several differences; here it gets require-one-of.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from conceptlearn.core.conditions import Condition, Kind, Link, OneOf, Test, is_prohibition, variables, variables_in
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT
from conceptlearn.learners.near_miss.absorption import foundations, without_consequences
from conceptlearn.learners.near_miss.differences import as_one, negatives_differences
from conceptlearn.learners.near_miss.gaps import Conjunction, Gaps
from conceptlearn.learners.near_miss.idle_lines import is_incidental, is_owed_to_the_match, without_implied_lines
from conceptlearn.learners.near_miss.like_parts import are_alike, like_parts, to_the_middle
from conceptlearn.learners.near_miss.margins import Margins
from conceptlearn.learners.near_miss.prohibitions import narrowings
from conceptlearn.learners.near_miss.revision import Revision
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.search.bounds import bounds_of
from conceptlearn.search.operators import add_link, forbidden_by, joined_bounds
from conceptlearn.search.refinement import RefinementOperator
from conceptlearn.search.significance import ENOUGH_TO_TELL, TOO_REGULAR, is_insignificant, is_memorized, log_chance
from conceptlearn.search.training_set import TrainingSet
from conceptlearn.search.variable_names import unused_variables

_MAX_ALIGNED = 128
_ALIGNED_A_CONDITION = 8
_MAX_UNSETTLED = 12
_MAX_CASES = 64


def marked(
    training: TrainingSet,
    refiner: RefinementOperator,
    concept: str,
    description: Description,
    given: Iterable[Condition] = (),
) -> Revision | None:
    """The description as a block that excludes the negatives, or `None` if it lets one in for good.

    The `given` conditions are `must` whatever the negatives say.
    """
    marking = _Marking(training, refiner, concept, description, given)
    marking.drop_insignificant()
    unsettled = marking.require_differences()
    if not marking.require_what_ties_the_parts(unsettled):
        return None
    marking.require_choices(unsettled)
    marking.relax_spare_parts()
    marking.widen_bounds()
    marking.mark_the_rest()
    whole = marking.revision.block.whole
    if training.false_positives(whole).any() or not training.true_positives(whole)[marking.positives].all():
        return None
    return marking.revision


class _Marking:
    def __init__(
        self,
        training: TrainingSet,
        refiner: RefinementOperator,
        concept: str,
        description: Description,
        given: Iterable[Condition],
    ) -> None:
        self.training, self.refiner, self.index, self.description = training, refiner, training.index, description
        self.conditions = list(description.conditions)
        self.positives = training.true_positives(description)
        self.undecided = cover(
            self.index, description, True, training.negative & training.vague
        ) & ~training.false_positives(description)
        self.negatives = training.negative & ~self.undecided
        self.given = list(given)
        self.revision = Revision(Block(concept, description.head, tuple(Line(Mark.MUST, c) for c in self.given)))
        self.options: set[Condition] = set()
        self.widened: dict[Condition, tuple[Conjunction, Conjunction]] = {}
        """For each `must` that gave way, the `must`s that took its place and the conditions of the guess."""
        count = max(1, int(self.positives.sum()))
        self.log_p = {c: count * log_chance(self.index, c, self.conditions) for c in self.conditions}

    @property
    def must(self) -> tuple[Condition, ...]:
        return self.revision.block.marked(Mark.MUST)

    def _covered_negatives(self, conditions: Iterable[Condition]) -> Mask:
        return cover(self.index, self.description.keeping(conditions), True, self.negatives)

    def _without(self, *conditions: Condition) -> list[Condition]:
        gone = set(conditions)
        return [other for other in self.conditions if other not in gone]

    def drop_insignificant(self) -> None:
        """Prohibitions, memorized lists and tests that chance explains stay only if some negative needs them."""
        false_positives, count = self.training.false_positives(self.description), max(1, int(self.positives.sum()))
        tests = [
            c
            for c in self.conditions
            if isinstance(c, Kind | Test) and is_insignificant(c, self.log_p[c] / count, count)
        ]
        lists = [c for c in self.conditions if isinstance(c, Test) and is_memorized(c, count)]
        prohibitions = [c for c in reversed(self.conditions) if is_prohibition(c)]
        # A number that is ruled out by name goes first, where an interval does the same.
        numbers = [
            c
            for c in prohibitions
            if any(bounds_of(it, self.index.vocabulary) for it in forbidden_by(c) if isinstance(it, Test))
        ]
        idle = dict.fromkeys([*numbers, *lists, *sorted(tests, key=lambda c: -self.log_p[c]), *prohibitions])
        # A run that can go as a whole could go one by one, so a wide table's idle columns go in a few tries.
        runs = [[c for c in idle if c not in self.given]]
        while runs:
            run = runs.pop()
            rest = self._without(*run)
            if (self.training.false_positives(self.description.keeping(rest)) == false_positives).all():
                self.conditions = rest
            elif half := len(run) // 2:
                runs += [run[half:], run[:half]]
        self.description = self.description.keeping(self.conditions)

    def require_differences(self) -> list[list[Condition]]:
        """Require each near miss's one difference. Return the differences of the negatives that have several."""
        unsettled: list[list[Condition]] = []
        for differences in sorted(self._differences(), key=lambda listed: (not as_one(listed), len(listed))):
            if not set(differences).isdisjoint(self.must):
                continue
            if single := as_one(differences):
                self.revision.require(*single)
            elif not any(set(earlier) <= set(differences) for earlier in unsettled):
                unsettled.append(differences)
        return self._first_few(unsettled)

    def _differences(self) -> Iterator[list[Condition]]:
        """For some of the negatives, all that each differs in once it is aligned with the description."""
        false_positives = self._covered_negatives(self.conditions)
        excluded_only_by = {c: self._covered_negatives(self._without(c)) & ~false_positives for c in self.conditions}
        needed = [c for c, negatives in excluded_only_by.items() if negatives.any() and c not in self.given]
        aligned = _first(self._covered_negatives([*self.must, *needed]), _MAX_ALIGNED)
        for condition in needed:
            aligned |= _first(excluded_only_by[condition], _ALIGNED_A_CONDITION)
        if not aligned.any():
            return
        for attempt, lacking, extra in negatives_differences(self.refiner, self.description, aligned, self.positives):
            decisive = [c for c in needed if excluded_only_by[c][attempt.goals[0]]]
            if differences := (decisive if len(decisive) == 1 else lacking) + extra:
                yield without_consequences(differences, self.training.background)

    def _first_few(self, unsettled: list[list[Condition]]) -> list[list[Condition]]:
        """Past a few `must one of` lines, the simplest reading of the negatives serves a reader better."""
        linked = {IT, *variables_in(*self.description.head)}
        linked |= {variable for c in self.must if isinstance(c, Link) for variable in variables(c)}
        kept, cases = [], 1
        for options in unsettled[:_MAX_UNSETTLED]:
            if not all(linked.issuperset(variables(c)) for c in options):
                cases *= len(options)
            if cases > _MAX_CASES:
                break
            kept.append(options)
        return kept

    def require_what_ties_the_parts(self, unsettled: list[list[Condition]]) -> bool:
        """Add the fewest `must`s with which no other choice of a negative's objects matches, if there are such."""
        demands = [*self.must, *_choices(unsettled)]
        pool = self._without(*self.must)
        if self._covered_negatives(demands + pool).any():
            return False
        known = {c: len(foundations(c, self.training.background)) for c in pool}
        pool.sort(key=lambda c: (known[c], isinstance(c, Link), not is_prohibition(c), -self.log_p[c]))
        for condition in pool.copy():
            rest = [other for other in pool if other != condition]
            if self._is_enough(demands + rest, condition):
                pool = rest
        self.revision.require(*(c for c in self.conditions if c in pool))
        return True

    def require_choices(self, unsettled: list[list[Condition]]) -> None:
        """A `must one of` for each set of differences that some negative still needs."""
        groups = like_parts(self.conditions, self.description.head)
        for at, options in enumerate(unsettled):
            if not self._covered_negatives([*self.must, *_choices(unsettled[at + 1 :])]).any():
                continue
            said = [*self.must, *self.options, *(c for later in unsettled[at + 1 :] for c in later)]
            if are_alike(options, groups, said):
                self.revision.require(options[0])
            else:
                self.revision.require_one_of(options)
                self.options.update(options)

    def _is_enough(self, conditions: list[Condition], dropped: Condition) -> bool:
        if self._covered_negatives(conditions).any() or (is_prohibition(dropped) and self.undecided.any()):
            return False
        # Without its link, a variable no longer reaches a value or a thing of the world.
        looser = self.description.keeping(conditions)
        return not isinstance(dropped, Link) or bool(
            (cover(self.index, looser, True, self.positives) == self.positives).all()
        )

    def relax_spare_parts(self) -> None:
        """Parts that are all alike are a count. A negative with one leg shows that two are needed, and not four."""
        for group in like_parts(self.must, self.description.head):
            for part in (list(part.values()) for part in reversed(group[1:])):
                rest = [condition for condition in self.must if condition not in part]
                if not any(c in self.given for c in part) and self._is_enough(rest, part[0]):
                    self.revision.withdraw(*part)

    def widen_bounds(self) -> None:
        """Each learned `must` gives way to the widest that excludes the negatives."""
        gaps = Gaps(self.index, int(self.positives.sum()), unused_variables("value", self.description))
        others_names = unused_variables("other", self.description)
        for condition in (c for c in self.must if c not in self.given):
            others = [other for other in self.must if other != condition]

            def excludes(instead: Conjunction, others: list[Condition] = others) -> bool:
                return not self._covered_negatives([*others, *instead]).any()

            must, guess = gaps.widened(condition, excludes)
            if must == (condition,):
                narrower = narrowings(self.index, self.positives, self.description, condition, others_names)
                must = guess = (next((it for it in narrower if excludes((it,))), condition),)
            if must != (condition,):
                self.revision.withdraw(condition)
                self.revision.require(*must)
                self.widened[condition] = must, guess

    def mark_the_rest(self) -> None:
        """Add the `usually` lines and the guesses, and put the lines in the description's order."""
        block, order = self.revision.block, list[Condition]()
        halfway = [c for group in like_parts(self.conditions, block.head) for c in to_the_middle(group, self.must)]
        margins = Margins(self.index, int(self.positives.sum()), self.conditions)
        choices = (c for c in self.widened if c not in self.conditions)
        for condition in [*self.conditions, *choices]:
            must, guess = self.widened.get(condition, ((), ()))
            if condition in self.widened:
                guess = margins.guess(condition, guess)
            elif condition not in self.must and (condition in halfway or self._is_believed(condition)):
                guess = (margins.with_margin(condition),)
            for expected in joined_bounds(guess):
                block = add_link(block, expected, Mark.EXPECTED)
            if must or guess or self._is_worth_showing(condition):
                block = block if isinstance(condition, OneOf) and must else add_link(block, condition)
            order += [*must, *joined_bounds(guess), condition]
        places = {condition: at for at, condition in enumerate(dict.fromkeys(order))}
        lines = sorted(block.lines, key=lambda line: places.get(line.condition, len(order)))
        self.revision.block = without_implied_lines(replace(block, lines=tuple(lines)), self.index.vocabulary)

    def _is_worth_showing(self, condition: Condition) -> bool:
        if is_prohibition(condition):
            return False
        if condition in self.options or self.undecided.any():
            return True
        log_p = self.log_p[condition]
        return not (
            is_incidental(self.training, condition, int(self.positives.sum()), log_p)
            or is_owed_to_the_match(self.training, self.description, self.positives, condition, log_p)
        )

    def _is_believed(self, condition: Condition) -> bool:
        """Whether a `maybe` that breaks it is guessed false: if it is too regular to be chance.

        With few positives, only if it is a link that ties down an object of which a `must` speaks.
        """
        if self.positives.sum() >= ENOUGH_TO_TELL:
            return self.log_p[condition] < TOO_REGULAR and not is_prohibition(condition)
        links = [c for c in self.must if isinstance(c, Link)]
        compared = [c.args[0] for c in links if c.name in self.index.vocabulary.attributes]
        linked = {v for c in links if c.name not in self.index.vocabulary.attributes for v in variables(c)}
        described = {*compared, *(c.subject for c in self.must if isinstance(c, Kind | Test))}
        loose = described - linked - {IT, *self.description.head}
        return isinstance(condition, Link) and not loose.isdisjoint(condition.args)


def _choices(unsettled: Iterable[list[Condition]]) -> list[Condition]:
    return [OneOf(tuple((option,) for option in options)) for options in unsettled]


def _first(examples: Mask, most: int) -> Mask:
    return examples & (examples.cumsum() <= most)
